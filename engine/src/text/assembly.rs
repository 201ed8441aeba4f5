//! Takes the text of an inline assembly callee apart.

use super::escape::unquote;
use crate::ir::{Call, Callee};

/// What stands between `asm` and the arguments of a call, without its escapes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InlineAssembly {
    /// The instructions, in which `$0` stands for the first operand.
    pub template: String,
    /// One for each result, argument and clobber, with commas between them.
    pub constraints: String,
    /// It is marked `sideeffect`.
    pub has_side_effects: bool,
}

impl InlineAssembly {
    /// That of a call, if it has any.
    pub fn of(call: &Call) -> Option<InlineAssembly> {
        let Callee::Asm(text) = &call.callee else { return None };
        // A string has no quote in it but as an escape.
        let mut parts = text.split('"');
        let has_side_effects = parts.next()?.contains("sideeffect");
        let mut strings = (parts.step_by(2))
            .map(|inner| String::from_utf8_lossy(&unquote(&format!("\"{inner}\""))).into_owned());
        let (template, constraints) = (strings.next()?, strings.next()?);
        Some(InlineAssembly { template, constraints, has_side_effects })
    }
}
