//! Settles the flags of sections that the user has named. It takes the module's functions and
//! variables, and refuses a section that would hold both.
//!
//! The assembler wants the same flags each time a section is entered, so they are settled first,
//! from everything that goes into it.

use rustc_hash::FxHashMap;

use super::EmitError;
use crate::target::abi::{Data, Description};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holds {
    Constants,
    /// Variables, or addresses that the loader writes.
    Variables,
    Code,
}

pub(super) struct Sections<'a>(FxHashMap<&'a str, Holds>);

impl<'a> Sections<'a> {
    pub(super) fn new(
        functions: impl Iterator<Item = &'a Description>,
        globals: &'a [Data],
    ) -> Result<Sections<'a>, EmitError> {
        let code = functions.map(|function| (&function.section, Holds::Code));
        let data = globals.iter().map(|global| {
            let is_written = global.writable || !global.relocations.is_empty();
            (&global.section, if is_written { Holds::Variables } else { Holds::Constants })
        });
        let mut sections = FxHashMap::default();
        for (name, holds) in code.chain(data) {
            let Some(name) = name.as_deref() else { continue };
            let known = sections.entry(name).or_insert(holds);
            if (*known == Holds::Code) != (holds == Holds::Code) {
                return Err(EmitError::MixedSection(name.to_owned()));
            }
            *known = holds.max(*known);
        }
        Ok(Sections(sections))
    }

    /// What a section that the user has named holds.
    pub(super) fn holds(&self, name: &str) -> Holds {
        self.0.get(name).copied().unwrap_or(Holds::Variables)
    }
}
