//! Writes the directives for sections that the user has named. It takes the module's functions and
//! variables, and refuses a section that would hold both.
//!
//! The assembler wants the same flags each time a section is entered, so they are settled first,
//! from everything that goes into it.

use rustc_hash::FxHashMap;

use super::EmitError;
use crate::emit::print::text::Text;
use crate::target::abi::{Data, Description};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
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

    /// Writes the directive for a section, or the `usual` one if there is no name.
    pub(super) fn enter(&self, out: &mut Text, name: Option<&str>, usual: &str) {
        let Some((name, holds)) = name.and_then(|name| self.0.get_key_value(name)) else {
            out.put("\t").put(usual).put("\n");
            return;
        };
        let flags = match holds {
            Holds::Constants => "a",
            Holds::Variables => "aw",
            Holds::Code => "ax",
        };
        out.put("\t.section ").quoted(name).put(",").quoted(flags).put(",@progbits\n");
    }
}
