//! What a value carries beside its kind and its operands: metadata, attributes and its position in
//! the source. The methods here read from those what is known of the value, such as its range.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Attribute, Attributes, CallAttributes, Value};

/// A range of integers. Its ends differ, and it wraps around if the start is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bounds {
    /// The first value in it.
    pub start: u128,
    /// The first value after it.
    pub end: u128,
}

/// A byte offset into the text that a module was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(u32);

impl Position {
    /// The position of what was not read from text.
    pub const UNKNOWN: Position = Position(u32::MAX);

    /// The position at this offset.
    pub(crate) fn new(offset: usize) -> Position {
        u32::try_from(offset).map_or(Position::UNKNOWN, Position)
    }

    /// The offset, if it is known.
    pub fn offset(self) -> Option<usize> {
        (self != Position::UNKNOWN).then_some(self.0 as usize)
    }
}

impl Default for Position {
    fn default() -> Position {
        Position::UNKNOWN
    }
}

/// A metadata node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub(crate) enum Metadata {
    /// The module's node with this number.
    Numbered(u32),
    /// A node that is written in place.
    Inline(Arc<str>),
}

/// Metadata on an instruction or a function, such as `!tbaa !3`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub(crate) struct Attachment {
    /// Its kind, without the `!`.
    pub kind: Arc<str>,
    /// Its node.
    pub node: Metadata,
}

/// The metadata and call-site attributes of a value. Most values have none.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub(crate) struct Notes {
    /// Its metadata.
    pub metadata: SmallVec<[Attachment; 1]>,
    /// A call's attributes, also when the call is an op.
    pub attributes: CallAttributes,
    pub(crate) range: Option<(u128, u128)>,
    pub(crate) fpmath: Option<f32>,
    pub(crate) unrolling: Option<Unrolling>,
}

/// What the `llvm.loop.unroll` metadata of a loop's latch asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unrolling {
    Never,
    By(u32),
    Fully,
}

impl Notes {
    /// The metadata of this kind.
    pub(crate) fn get(&self, kind: &str) -> Option<&Metadata> {
        self.metadata.iter().find(|it| &*it.kind == kind).map(|it| &it.node)
    }

    /// Notes with the debug location of these and nothing else, if there is one.
    pub(crate) fn only_location(&self) -> Option<Box<Notes>> {
        let location = self.metadata.iter().find(|it| &*it.kind == "dbg")?.clone();
        Some(Box::new(Notes { metadata: [location].into(), ..Notes::default() }))
    }
}

impl Value {
    /// Takes on the metadata of another value.
    pub fn copy_metadata(&mut self, other: &Value) {
        self.notes.clone_from(&other.notes);
    }

    /// Whether an attribute or metadata says that it is neither poison nor undef.
    #[inline]
    pub fn is_noundef(&self) -> bool {
        self.noundef
    }

    /// Records that it is neither poison nor undef. The printer does not write this.
    pub fn set_noundef(&mut self) {
        self.noundef = true;
    }

    /// What a `range` attribute or `!range` says of each lane that is not poison.
    pub fn bounds(&self) -> Option<Bounds> {
        self.range().map(|(start, end)| Bounds { start, end })
    }

    /// [`Value::bounds`], as a tuple of the start and the end.
    #[inline]
    pub fn range(&self) -> Option<(u128, u128)> {
        self.notes.as_ref()?.range
    }

    /// Records its [bounds](Value::bounds). The printer does not write them.
    pub fn set_range(&mut self, low: u128, high: u128) {
        self.notes_mut().range = (low != high).then_some((low, high));
    }

    /// Records what the attributes of a parameter or a call's result say about it.
    pub(crate) fn promise(&mut self, attributes: &Attributes) {
        self.noundef |= attributes.has("noundef");
        if let Some(&Attribute::Range(ty, low, high)) = attributes.get("range")
            && ty == self.ty.element()
        {
            self.set_range(low, high);
        }
    }

    pub(crate) fn unrolling(&self) -> Option<Unrolling> {
        self.notes.as_ref()?.unrolling
    }

    /// The error in ulps that `!fpmath` allows.
    pub fn fpmath(&self) -> Option<f32> {
        self.notes.as_ref()?.fpmath
    }

    /// The attributes that a call gives itself.
    pub fn call_attributes(&self) -> &Attributes {
        self.notes.as_ref().map_or(Attributes::NONE, |notes| &notes.attributes.function)
    }

    /// The attributes that a call gives one of its arguments.
    pub fn argument_attributes(&self, index: usize) -> &Attributes {
        self.notes.as_ref().map_or(Attributes::NONE, |notes| notes.attributes.argument(index))
    }

    /// Whether it has metadata of this kind, such as `invariant.load`.
    #[inline]
    pub fn has_metadata(&self, kind: &str) -> bool {
        self.notes.as_ref().is_some_and(|notes| notes.get(kind).is_some())
    }

    /// Whether it has attributes or metadata that can make it poison, or its behaviour undefined,
    /// where the bare instruction is neither. Such claims hold only at this place. So call
    /// `keep_only_location` before the instruction moves or replaces another.
    #[doc(hidden)]
    pub fn has_promises(&self) -> bool {
        self.noundef
            || self.notes.as_ref().is_some_and(|notes| {
                notes.range.is_some()
                    || notes.attributes.result.constrain_value()
                    || notes.attributes.arguments.iter().any(|list| list.constrain_value())
                    || ["range", "nonnull", "align"].iter().any(|kind| notes.get(kind).is_some())
            })
    }

    /// Drops every attribute and all metadata but the debug location.
    pub(crate) fn keep_only_location(&mut self) {
        self.noundef = false;
        self.notes = self.notes.as_ref().and_then(|notes| notes.only_location());
    }

    /// The same value with the source position and debug location of `original`.
    #[inline]
    pub fn located_at(self, original: &Value) -> Value {
        let notes = original.notes.as_ref().and_then(|notes| notes.only_location());
        Value { position: original.position, notes, ..self }
    }

    /// Its notes, which are made if it has none.
    pub(crate) fn notes_mut(&mut self) -> &mut Notes {
        self.notes.get_or_insert_default()
    }
}
