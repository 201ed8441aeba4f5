//! The table of a body's local names. It takes a name, and gives the value or block that it stands for.

use rustc_hash::FxHashMap;

use super::index::Name;
use crate::ir::{BlockId, ValueId};

#[derive(Clone, Copy)]
pub(super) enum Local {
    Value(ValueId),
    /// Until the body ends, blocks are numbered in the order of their first mention.
    Block(BlockId),
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub(super) local: Local,
    pub(super) is_defined: bool,
}

#[derive(Default)]
pub(super) struct Locals<'a> {
    /// By number, for those below `limit`. A higher one would leave the list mostly empty.
    numbered: Vec<Option<Binding>>,
    limit: usize,
    named: FxHashMap<Name<'a>, Option<Binding>>,
}

impl<'a> Locals<'a> {
    /// Starts on a body that has at most about so many names.
    pub(super) fn reset(&mut self, limit: usize) {
        self.numbered.clear();
        self.limit = limit;
        self.named.clear();
        self.named.shrink_to(super::body::KEPT);
    }

    /// The place for a name's binding.
    #[inline]
    pub(super) fn entry(&mut self, name: Name<'a>) -> &mut Option<Binding> {
        match name {
            Name::Number(number) if (number as usize) < self.limit => {
                if number as usize >= self.numbered.len() {
                    self.numbered.resize(2 * number as usize + 64, None);
                }
                &mut self.numbered[number as usize]
            }
            _ => self.named_entry(name),
        }
    }

    fn named_entry(&mut self, name: Name<'a>) -> &mut Option<Binding> {
        self.named.entry(name).or_default()
    }
}
