//! The metadata that a runtime reads, as a tree. Assembly spells the tree as YAML, and a code object
//! holds it as MessagePack.

pub(super) mod hsa;
pub(super) mod pal;

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::emit::Resources;
use crate::target::abi::Description;

/// A function and what its code uses.
type Entry<'a> = (&'a Description, &'a Resources);

/// Keys and their values, in the order in which assembly shows them.
pub(super) type Map<'a> = Vec<(&'static str, Node<'a>)>;

pub(super) enum Node<'a> {
    Number(u32),
    /// A flag. One that is false is left out.
    True,
    /// A string of our own, which YAML takes without quotes.
    Word(Cow<'static, str>),
    /// A string of the user's.
    Text(Cow<'a, str>),
    /// A few numbers.
    Numbers(Vec<u32>),
    List(Vec<Node<'a>>),
    Map(Map<'a>),
    /// A few entries, which assembly shows on one line.
    Record(Map<'a>),
    /// The values of hardware registers, by their numbers.
    Registers(BTreeMap<u32, u32>),
}

impl<'a> Node<'a> {
    fn word(word: &'static str) -> Node<'a> {
        Node::Word(word.into())
    }

    fn text(text: &'a str) -> Node<'a> {
        Node::Text(text.into())
    }
}
