//! Writes debug information as directives: the source files that `.loc` refers to, and the unit.

use gimli::SectionId;

use super::Printer;
use super::module::Labels;
use super::text::Text;
use crate::emit::debug::{self, Field};
use crate::emit::{Finished, Unit};

pub(super) fn write_files(out: &mut Text, paths: &[String]) {
    for (path, number) in paths.iter().zip(1u32..) {
        let (directory, name) = debug::split_path(path);
        out.put("\t.file ").number(number).put(" ");
        if let Some(directory) = directory {
            out.string(directory).put(" ");
        }
        out.string(name).put("\n");
    }
}

pub(super) fn write_unit(out: &mut Text, unit: &Unit<'_>) {
    let Some(main) = unit.files.first() else { return };
    let enter = |out: &mut Text, id: SectionId| {
        out.put("\t.section ").put(id.name()).put(",\"\",@progbits");
    };
    let labels = |function: &Finished| {
        let Labels { entry, end, .. } = function.labels;
        [entry, end].map(|block| {
            let mut printer = Printer::new(&function.description.name, &[], unit.subtarget);
            printer.label(block);
            printer.out.0
        })
    };
    for (id, fields) in debug::unit(unit.functions, main) {
        enter(out, id);
        let mut last = "";
        for field in fields {
            let directive = match (field, field.bytes()) {
                (Field::String(_), _) => ".asciz",
                (_, 1) => ".byte",
                (_, 2) => ".short",
                (_, 4) => ".long",
                _ => ".quad",
            };
            match std::mem::replace(&mut last, directive) == directive && directive == ".byte" {
                true => out.put(", "),
                false => out.put("\n\t").put(directive).put(" "),
            };
            match field {
                Field::Number(value, _) => out.number(value),
                Field::String(text) => out.string(text),
                Field::Section(id) => out.put(id.name()),
                Field::Start(function) => out.put(&labels(function)[0]),
                Field::End(function) => out.put(&labels(function)[1]),
                Field::Size(function) => {
                    let [start, end] = labels(function);
                    out.put(&end).put("-").put(&start)
                }
            };
        }
        out.put("\n");
    }
    // The assembler fills this one.
    enter(out, SectionId::DebugLine);
    out.put("\n");
}
