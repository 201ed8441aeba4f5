//! The metadata of modules and globals that a back end may read.
//!
//! The printer writes metadata back from its text, so what is here is a read-only view of it.

use std::sync::Arc;

use super::{Global, Module, Type};

/// One element of a metadata tuple.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum MetadataItem {
    /// An integer or a float, as its bits, such as `i32 7`.
    Number(Type, u128),
    /// A string, such as `!"read_only"`, without its escapes.
    Text(Arc<[u8]>),
    /// Another constant of this type, such as `<4 x i32> poison`.
    Constant(Type),
    /// `null`, or a reference to another node.
    Other,
}

impl MetadataItem {
    /// Its bits, if it is a number.
    pub fn number(&self) -> Option<u128> {
        match *self {
            MetadataItem::Number(_, bits) => Some(bits),
            _ => None,
        }
    }

    /// Its bytes, if it is a string.
    pub fn text(&self) -> Option<&[u8]> {
        match self {
            MetadataItem::Text(bytes) => Some(bytes),
            _ => None,
        }
    }
}

/// The elements of a node such as `!{i32 1, !"two"}`. Other kinds of node have none.
pub(crate) type Tuple = Arc<[MetadataItem]>;

impl Module {
    /// The elements of each node that a line such as `!opencl.ocl.version = !{!0}` lists, or
    /// `None` if the module has no such line. The name has no `!`.
    pub fn named_metadata(&self, name: &str) -> Option<impl Iterator<Item = &[MetadataItem]>> {
        let mut lines = self.named_metadata.iter().filter(move |line| &*line.0 == name).peekable();
        lines.peek()?;
        Some(lines.flat_map(|(_, nodes)| nodes).map(|node| &node[..]))
    }

    /// The value of an integer module flag, such as `wchar_size`.
    pub fn flag(&self, name: &str) -> Option<u64> {
        self.named_metadata("llvm.module.flags")?.find_map(|flag| match flag {
            [_, key, value] if key.text() == Some(name.as_bytes()) => Some(value.number()? as u64),
            _ => None,
        })
    }
}

impl Global {
    /// The elements of its metadata of this kind, such as `absolute_symbol`.
    pub fn metadata(&self, kind: &str) -> Option<&[MetadataItem]> {
        let attached = self.spelling.metadata.iter().find(|(found, _)| &**found == kind);
        attached.map(|(_, node)| &node[..])
    }
}
