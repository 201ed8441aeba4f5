//! Assembly text, written and read.
//!
//! Writing takes functions that have been through every pass. [`Finished`] is one function's text,
//! and [`join`] makes a module of those, with its descriptors, data and metadata. [`read`] takes
//! such text, ours or llc's, and gives the program that the simulator runs.

pub(crate) mod print;
pub(crate) mod read;
mod resources;
mod sections;
mod symbols;
mod syntax;

pub(crate) use resources::Resources;
use sections::Sections;

use rustc_hash::FxHashSet;

use crate::emit::print::text::{Symbol, Text};
use crate::emit::print::{Printer, data, descriptor, metadata, pal};
use crate::target::abi::{Data, Description, Kind, Os, Platform, Visibility};
use crate::target::mir::{BlockId, Function};
use crate::target::subtarget::{Feature, Subtarget};

/// Why machine code could not be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub(crate) enum EmitError {
    /// The chip has too little of something.
    #[error("it needs {needed} {resource}, and {chip} allows {limit}")]
    Exceeds {
        /// What.
        resource: &'static str,
        /// How much is needed.
        needed: u32,
        /// How much there is.
        limit: u32,
        /// On which chip.
        chip: &'static str,
    },
    /// A function or a variable cannot have its name.
    #[error("the name {name:?} cannot be a symbol: {cause}")]
    Name {
        /// The name.
        name: String,
        /// Why not.
        cause: &'static str,
    },
    /// The user has put a function and a variable in one section.
    #[error("code and data together in the section {0:?} are not supported")]
    MixedSection(String),
}

/// A function as text, ready for [`join`].
#[derive(Clone, Debug)]
pub(crate) struct Finished {
    code: String,
    description: Description,
    used: Resources,
    /// The globals whose addresses its code takes.
    symbols: Vec<String>,
    instructions: usize,
}

impl Finished {
    /// `instructions` is their number without waits and nops.
    pub(crate) fn new(
        function: &Function,
        description: &Description,
        used: Resources,
        instructions: usize,
        subtarget: &Subtarget,
    ) -> Finished {
        let Description { name, linkage, visibility, alignment, .. } = description;
        let mut printer = Printer::new(name, &function.symbols, subtarget);
        let symbol = Symbol {
            name,
            linkage: *linkage,
            visibility: *visibility,
            alignment: *alignment,
            kind: "@function",
        };
        printer.out.define(&symbol);
        printer.blocks(function);
        let end = BlockId(function.blocks.len() as u32);
        printer.label(end).put(":\n\t.size ").symbol(name).put(", ");
        printer.label(end).put("-").symbol(name).put("\n");
        let (description, symbols) = (description.clone(), function.symbols.clone());
        Finished { code: printer.out.0, description, used, instructions, symbols }
    }

    pub(crate) fn instructions(&self) -> usize {
        self.instructions
    }

    /// Its symbol's directives and its instructions.
    #[cfg(test)]
    pub(crate) fn code(&self) -> &str {
        &self.code
    }
}

fn check_names(functions: &[Finished], globals: &[Data], os: Os) -> Result<(), EmitError> {
    let descriptions = functions.iter().map(|one| &one.description);
    let defined = descriptions.clone().map(|it| (&*it.name, it.linkage));
    let by_data = globals.iter().flat_map(|it| &it.relocations).map(|it| &it.symbol);
    let sections =
        descriptions.clone().map(|it| &it.section).chain(globals.iter().map(|it| &it.section));
    symbols::check(
        defined.chain(globals.iter().map(|it| (&*it.name, it.linkage))),
        functions.iter().flat_map(|one| &one.symbols).chain(by_data).map(String::as_str),
        descriptions.filter(|it| os == Os::Hsa && it.kind == Kind::Kernel).map(|it| &*it.name),
        sections.flatten().map(String::as_str).collect(),
    )
}

/// The assembly of a module, with the descriptors and metadata that its runtime reads.
pub(crate) fn join(
    functions: &[Finished],
    globals: &[Data],
    printf_formats: &[String],
    subtarget: &Subtarget,
    Platform { os, code_object }: Platform,
) -> Result<String, EmitError> {
    check_names(functions, globals, os)?;
    let sections = Sections::new(functions.iter().map(|one| &one.description), globals)?;
    let mut out =
        Text(String::with_capacity(functions.iter().map(|one| one.code.len() + 4096).sum()));
    out.put("\t.amdgcn_target \"amdgcn-amd-").put(if os == Os::Hsa {
        "amdhsa--"
    } else {
        "amdpal--"
    });
    out.put(subtarget.name()).put("\"\n");
    if os == Os::Hsa {
        out.put("\t.amdhsa_code_object_version ").number(code_object as u8).put("\n");
    }
    let addressed: FxHashSet<&String> = functions.iter().flat_map(|one| &one.symbols).collect();
    for Finished { code, description, used, .. } in functions {
        // Code addresses a function relative to the program counter. That distance is not known at
        // link time if the symbol can be preempted.
        if description.visibility == Visibility::Default && addressed.contains(&description.name) {
            out.put("\t.protected ").symbol(&description.name).put("\n");
        }
        sections.enter(&mut out, description.section.as_deref(), ".text");
        out.put(code);
        if os == Os::Hsa && description.kind == Kind::Kernel {
            descriptor::write(&mut out, description, used, subtarget);
        }
    }
    if subtarget.has(Feature::InstructionPrefetch) {
        // These chips prefetch past the last instruction, so `s_code_end` pads three cache lines.
        out.put("\t.text\n\t.p2alignl 7, 0xbf9f0000\n\t.fill 96, 4, 0xbf9f0000\n");
    }
    for global in globals {
        if global.aliasee.is_none() {
            sections.enter(&mut out, global.section.as_deref(), global.usual_section());
        }
        data::write(&mut out, global);
    }
    let entries = functions.iter().map(|one| (&one.description, &one.used));
    match os {
        Os::Hsa => metadata::write(&mut out, entries, printf_formats, subtarget, code_object),
        Os::Pal => pal::write(&mut out, entries, subtarget),
    }
    Ok(out.0)
}
