//! What the e-graph records of memories and of the objects that pointers point into.
//!
//! The loader fills it in. The rewriter reads it to place accesses, and guards to tell them apart.

use super::Point;

/// How the accesses of a run use one memory.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    /// The earliest point of a store on it, if there is one.
    end: Point,
    /// Some load takes it.
    pub(crate) is_read: bool,
    /// Some result leaves it out of the chain of stores.
    pub(crate) is_dropped: bool,
}

impl Span {
    /// The point up to which memory is this one, whichever stores are chosen.
    pub(crate) fn end(self) -> Option<Point> {
        Some(self.end).filter(|&end| end != Point::NONE)
    }

    pub(crate) fn end_by(&mut self, store: Point) {
        self.end = self.end().map_or(store, |end| end.min(store));
    }

    /// Adds what is recorded of an equal memory.
    pub(crate) fn combine(&mut self, other: Span) {
        other.end().into_iter().for_each(|end| self.end_by(end));
        self.is_read |= other.is_read;
        self.is_dropped |= other.is_dropped;
    }
}

/// Where a pointer that is a leaf comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Stack,
    Variable,
    /// A global that is never written, which may share its bytes with another.
    Constant,
    /// A parameter that is marked `noalias`.
    Restricted,
    Parameter,
}
