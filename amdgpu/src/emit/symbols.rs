//! Refuses the names of functions and variables that the assembler or the linker would reject, or
//! take for something else. It is given what a module defines and uses, before that is written.

use rustc_hash::{FxHashMap, FxHashSet};

use super::EmitError;
use crate::target::abi::Linkage;

/// The current address, the sections of an object file, and the linker's own symbol.
const RESERVED: &[&str] = &[
    ".",
    ".bss",
    ".data",
    ".data.rel.ro",
    ".note",
    ".note.GNU-stack",
    ".rodata",
    ".strtab",
    ".symtab",
    ".text",
    "_GLOBAL_OFFSET_TABLE_",
];

/// The sections of relocations, and the families of symbols that the assembler defines.
const RESERVED_PREFIXES: &[&str] = &[".rela.", ".amdgcn.", ".kernel.", ".option.", "UC_VERSION_"];

/// The assembler looks for these, in any case and even in quotes, before it looks for a label.
const CONDITIONALS: &[&str] = &[
    ".if",
    ".ifb",
    ".ifc",
    ".ifdef",
    ".ifeq",
    ".ifeqs",
    ".ifge",
    ".ifgt",
    ".ifle",
    ".iflt",
    ".ifnb",
    ".ifnc",
    ".ifndef",
    ".ifne",
    ".ifnes",
    ".ifnotdef",
    ".else",
    ".elseif",
    ".endif",
];

/// `described` has the kernels that get a descriptor, whose symbol is the kernel's name and `.kd`.
/// `sections` are those that the user has named, each of which is a symbol too.
pub(super) fn check<'a>(
    defined: impl Iterator<Item = (&'a str, Linkage)> + Clone,
    used: impl Iterator<Item = &'a str>,
    mut described: impl Iterator<Item = &'a str>,
    sections: FxHashSet<&str>,
) -> Result<(), EmitError> {
    let refuse = |name: &str, cause| Err(EmitError::Name { name: name.to_owned(), cause });
    let mut linkages = FxHashMap::default();
    for (name, linkage) in defined.clone() {
        if linkages.insert(name, linkage).is_some() {
            return refuse(name, "an unnamed global gets the same name");
        }
    }
    for name in defined.map(|(name, _)| name).chain(used) {
        if let Some(cause) = obstacle(name, linkages.get(name) == Some(&Linkage::Internal)) {
            return refuse(name, cause);
        } else if sections.contains(name) {
            return refuse(name, "a section has that name");
        }
    }
    described.try_for_each(|kernel| match format!("{kernel}.kd") {
        name if linkages.contains_key(&*name) || sections.contains(&*name) => {
            refuse(&name, "a kernel's descriptor has that name")
        }
        _ => Ok(()),
    })
}

fn obstacle(name: &str, is_internal: bool) -> Option<&'static str> {
    // Not all directives know escapes, and the linker takes what follows `@` for a version.
    let is_unwritable = |letter: char| letter.is_control() || matches!(letter, '"' | '\\' | '@');
    let is_block =
        |(function, block): (&str, &str)| !function.is_empty() && block.parse::<u32>().is_ok();
    if name.is_empty() || name.contains(is_unwritable) {
        Some("assembly cannot spell an empty name, a control character, `\"`, `\\` or `@`")
    } else if RESERVED.contains(&name)
        || RESERVED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || CONDITIONALS.iter().any(|word| word.eq_ignore_ascii_case(name))
    {
        Some("the assembler or the linker reserves it")
    } else if !is_internal && name.starts_with(".L") {
        Some("a name that starts with `.L` is local to the assembly")
    } else if name.strip_prefix(".L").and_then(|rest| rest.split_once('.')).is_some_and(is_block) {
        Some("the labels of blocks have that form")
    } else {
        None
    }
}
