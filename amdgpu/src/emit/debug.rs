//! Describes the DWARF unit by which profilers and debuggers find a module's line table. It takes
//! the functions, and gives the fields of three sections, from which both text and bytes are written.
//!
//! The line table is not among them. The assembler makes that of `.file` and `.loc`.

use gimli::SectionId;
use gimli::constants::*;

use super::Finished;

/// The version is the one that LLVM's assembler writes for `.loc`.
pub(super) const VERSION: u16 = 4;
pub(super) const SECTIONS: [SectionId; 4] =
    [SectionId::DebugAbbrev, SectionId::DebugInfo, SectionId::DebugRanges, SectionId::DebugLine];

#[derive(Clone, Copy)]
pub(super) enum Field<'a> {
    /// A value, and its size in bytes.
    Number(u32, usize),
    /// It ends with a zero byte.
    String(&'a str),
    /// The offset of this module's part of a section.
    Section(SectionId),
    /// The address of this very code, whatever may replace the function at link time.
    Start(&'a Finished),
    End(&'a Finished),
    Size(&'a Finished),
}

impl Field<'_> {
    pub(super) fn bytes(self) -> usize {
        match self {
            Field::Number(_, bytes) => bytes,
            Field::String(text) => text.len() + 1,
            Field::Section(_) | Field::Size(_) => 4,
            Field::Start(_) | Field::End(_) => 8,
        }
    }
}

/// A kind of entry. Its code is its place in [`ABBREVIATIONS`], counted from 1.
struct Abbreviation {
    tag: DwTag,
    children: DwChildren,
    attributes: &'static [(DwAt, DwForm)],
}

const ABBREVIATIONS: [Abbreviation; 2] = [
    Abbreviation {
        tag: DW_TAG_compile_unit,
        children: DW_CHILDREN_yes,
        attributes: &[
            (DW_AT_producer, DW_FORM_string),
            (DW_AT_name, DW_FORM_string),
            (DW_AT_stmt_list, DW_FORM_sec_offset),
            (DW_AT_low_pc, DW_FORM_addr),
            (DW_AT_ranges, DW_FORM_sec_offset),
        ],
    },
    Abbreviation {
        tag: DW_TAG_subprogram,
        children: DW_CHILDREN_no,
        attributes: &[
            (DW_AT_name, DW_FORM_string),
            (DW_AT_low_pc, DW_FORM_addr),
            (DW_AT_high_pc, DW_FORM_data4),
        ],
    },
];

const NULL: Field<'_> = Field::Number(0, 8);

/// Every code that is written here is below 128, and so is its own LEB128.
fn byte(value: u16) -> Field<'static> {
    Field::Number(value.into(), 1)
}

/// The unit of the functions that have lines. `name` is the path of its main source file.
pub(super) fn unit<'a>(
    functions: &'a [Finished],
    name: &'a str,
) -> [(SectionId, Vec<Field<'a>>); 3] {
    let mut abbreviations = Vec::new();
    for (Abbreviation { tag, children, attributes }, code) in ABBREVIATIONS.into_iter().zip(1..) {
        let pairs = attributes.iter().flat_map(|(name, form)| [name.0, form.0]);
        let codes = [code, tag.0, children.0.into()].into_iter().chain(pairs).chain([0, 0]);
        abbreviations.extend(codes.map(byte));
    }
    abbreviations.push(byte(0));

    let version = Field::Number(VERSION.into(), 2);
    let mut info = vec![version, Field::Section(SectionId::DebugAbbrev), byte(NULL.bytes() as u16)];
    info.extend([byte(1), Field::String("eggfold"), Field::String(name)]);
    info.extend([
        Field::Section(SectionId::DebugLine),
        NULL,
        Field::Section(SectionId::DebugRanges),
    ]);
    let mut ranges = Vec::new();
    for function in functions.iter().filter(|it| it.has_lines) {
        let name = Field::String(&function.description.name);
        info.extend([byte(2), name, Field::Start(function), Field::Size(function)]);
        ranges.extend([Field::Start(function), Field::End(function)]);
    }
    info.push(byte(0));
    info.insert(0, Field::Number(info.iter().map(|it| it.bytes() as u32).sum(), 4));
    ranges.extend([NULL, NULL]);
    [
        (SectionId::DebugAbbrev, abbreviations),
        (SectionId::DebugInfo, info),
        (SectionId::DebugRanges, ranges),
    ]
}

/// A path as a line table has it: a directory, if there is one, and a name, which is never empty.
pub(super) fn split_path(path: &str) -> (Option<&str>, &str) {
    match path.rsplit_once('/') {
        None => (None, path),
        Some((directory, name)) => (
            Some(if directory.is_empty() { "/" } else { directory }),
            if name.is_empty() { "." } else { name },
        ),
    }
}
