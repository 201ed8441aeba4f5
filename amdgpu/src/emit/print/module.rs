//! Writes what surrounds the instructions in a file of assembly: the target, sections, symbols,
//! kernel descriptors and padding.

use eggfold_engine::text::SourceLine;

use super::text::{Symbol, Text};
use super::{Printer, data, debug, metadata};
use crate::emit::sections::Holds;
use crate::emit::{Finished, Padding, Unit, descriptor};
use crate::target::abi::{Description, Os, PRELOAD_HEADER_BYTES, UsualSection};
use crate::target::isa;
use crate::target::mir::{BlockId, Function, Inst};
use crate::target::subtarget::Subtarget;

/// The labels of a function that are no block's. They are numbered after those.
#[derive(Clone, Copy, Debug)]
pub(in crate::emit) struct Labels {
    pub(super) end: BlockId,
    /// Where a kernel with preloaded arguments goes on after its header.
    body: BlockId,
    /// The address of its symbol. Only a function with lines has this label.
    pub(super) entry: BlockId,
}

impl Labels {
    pub(in crate::emit) fn of(function: &Function) -> Labels {
        let [end, body, entry] = [0, 1, 2].map(|it| BlockId(function.blocks.len() as u32 + it));
        Labels { end, body, entry }
    }
}

/// A function's directives and instructions, after the `header` of one with preloaded arguments.
pub(in crate::emit) fn function(
    header: &[Inst],
    function: &Function,
    description: &Description,
    mut lines: &[(usize, SourceLine)],
    subtarget: &Subtarget,
) -> String {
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
    let Labels { end, body, entry } = Labels::of(function);
    // The first line is that of the first instruction, and of the header before it.
    if let Some((_, first)) = lines.split_off_first() {
        printer.location(first);
        printer.label(entry).put(":\n");
    }
    if !header.is_empty() {
        for inst in header.iter().chain([&Inst::branch(isa::s_branch::OPCODE, body, subtarget)]) {
            printer.out.put("\t");
            printer.instruction(inst);
            printer.out.put("\n");
        }
        printer.out.put("\t.p2align ").number(PRELOAD_HEADER_BYTES.ilog2()).put("\n");
        printer.label(body).put(":\n");
    }
    printer.blocks_with_lines(function, lines);
    printer.label(end).put(":\n\t.size ").symbol(name).put(", ");
    printer.label(end).put("-").symbol(name).put("\n");
    printer.out.0
}

pub(in crate::emit) fn write(unit: &Unit<'_>) -> String {
    let Unit { functions, subtarget, platform, .. } = *unit;
    let mut out =
        Text(String::with_capacity(functions.iter().map(|one| one.code.len() + 4096).sum()));
    let os = if platform.os == Os::Hsa { "amdhsa--" } else { "amdpal--" };
    let id = if platform.os == Os::Hsa { subtarget.target_id() } else { subtarget.name().into() };
    out.put("\t.amdgcn_target \"amdgcn-amd-").put(os).put(&id).put("\"\n");
    if platform.os == Os::Hsa {
        out.put("\t.amdhsa_code_object_version ").number(platform.code_object as u8).put("\n");
    }
    debug::write_files(&mut out, unit.files);
    for one @ Finished { code, description, .. } in functions {
        if unit.must_protect(description) {
            out.put("\t.protected ").symbol(&description.name).put("\n");
        }
        enter(&mut out, unit, description.section.as_deref(), UsualSection::Code);
        out.put(code);
        one.summary.to_string().lines().for_each(|line| _ = out.put("; ").put(line).put("\n"));
        if unit.has_descriptor(description) {
            write_descriptor(&mut out, unit, one);
        }
    }
    if let Some(Padding { word, line_bytes, words }) = Padding::of(subtarget) {
        out.put("\t.text\n\t.p2alignl ").number(line_bytes.ilog2()).put(", ").hex(word.into());
        out.put("\n\t.fill ").number(words).put(", 4, ").hex(word.into()).put("\n");
    }
    for global in unit.globals {
        if global.aliasee.is_none() {
            enter(&mut out, unit, global.section.as_deref(), global.usual_section());
        }
        data::write(&mut out, global);
    }
    debug::write_unit(&mut out, unit);
    metadata::write(&mut out, &unit.metadata, platform.os);
    out.0
}

/// Writes the directive for a section, or for the `usual` one if there is no name.
fn enter(out: &mut Text, unit: &Unit<'_>, name: Option<&str>, usual: UsualSection) {
    let Some(name) = name else {
        out.put(match usual {
            UsualSection::Code => "\t.text\n",
            UsualSection::Constants => "\t.section .rodata,\"a\",@progbits\n",
            UsualSection::Relocated => "\t.section .data.rel.ro,\"aw\",@progbits\n",
            UsualSection::Variables => "\t.data\n",
            UsualSection::Zeros => "\t.section .bss,\"aw\",@nobits\n",
        });
        return;
    };
    let flags = match unit.sections.holds(name) {
        Holds::Constants => "a",
        Holds::Variables => "aw",
        Holds::Code => "ax",
    };
    out.put("\t.section ").quoted(name).put(",").quoted(flags).put(",@progbits\n");
}

fn write_descriptor(out: &mut Text, unit: &Unit<'_>, kernel: &Finished) {
    enter(out, unit, None, UsualSection::Constants);
    out.put("\t.p2align ").number(descriptor::BYTES.ilog2()).put("\n\t.amdhsa_kernel ");
    out.symbol(&kernel.description.name).put("\n");
    descriptor::describe(&kernel.description, &kernel.used, unit.subtarget, |field, value| {
        out.put("\t\t.amdhsa_").put(field.name).put(" ").number(value).put("\n");
    });
    out.put("\t.end_amdhsa_kernel\n");
}
