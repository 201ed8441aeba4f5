//! Makes the DWARF sections by which profilers and debuggers find source lines. It takes the lines
//! of each function's code, and gives a line table and one unit that names the functions.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, Range, RangeList,
    RelocateWriter, Relocation, Sections,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian, SectionId};

use crate::emit::{EmitError, Finished};

/// The version is the one that LLVM's assembler writes for `.loc`.
const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };

/// A section's contents. The symbol of a relocation is the index of a function.
#[derive(Clone)]
pub(super) struct DebugSection {
    pub(super) bytes: EndianVec<LittleEndian>,
    pub(super) relocations: Vec<Relocation>,
}

impl RelocateWriter for DebugSection {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

/// There are none if no code has a line. `files` has the paths that the lines refer to.
pub(super) fn sections(
    functions: &[Finished],
    files: &[String],
) -> Result<Vec<(SectionId, DebugSection)>, EmitError> {
    let has_lines = |function: &Finished| !function.encoded.lines.is_empty();
    let Some(first) = files.first().filter(|_| functions.iter().any(has_lines)) else {
        return Ok(Vec::new());
    };
    let string = |text: &str| LineString::String(text.into());
    let mut program =
        LineProgram::new(ENCODING, LineEncoding::default(), string("."), None, string(first), None);
    let directory = program.default_directory();
    let files: Vec<_> =
        files.iter().map(|it| program.add_file(string(it), directory, None)).collect();
    let (mut dwarf, mut ranges) = (DwarfUnit::new(ENCODING), Vec::new());
    let root = dwarf.unit.root();
    for (symbol, function) in functions.iter().enumerate().filter(|(_, it)| has_lines(it)) {
        let Finished { description, encoded, .. } = function;
        let (begin, length) =
            (Address::Symbol { symbol, addend: 0 }, 4 * encoded.words.len() as u64);
        program.begin_sequence(Some(begin));
        for &(word, line) in &encoded.lines {
            let row = program.row();
            (row.address_offset, row.file) = (4 * word as u64, files[line.file as usize]);
            (row.line, row.column) = (line.line.into(), line.column.into());
            program.generate_row();
        }
        program.end_sequence(length);
        ranges.push(Range::StartLength { begin, length });
        let entry = dwarf.unit.add(root, gimli::DW_TAG_subprogram);
        let entry = dwarf.unit.get_mut(entry);
        entry.set(gimli::DW_AT_name, AttributeValue::String(description.name.as_str().into()));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(begin));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(length));
    }
    dwarf.unit.line_program = program;
    let ranges = dwarf.unit.ranges.add(RangeList(ranges));
    let unit = dwarf.unit.get_mut(root);
    unit.set(gimli::DW_AT_producer, AttributeValue::String("eggfold".into()));
    unit.set(gimli::DW_AT_name, AttributeValue::String(first.as_str().into()));
    unit.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    unit.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));

    let empty = DebugSection { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() };
    let (mut all, mut used) = (Sections::new(empty), Vec::new());
    dwarf.write(&mut all).map_err(|error| EmitError::Elf(error.to_string()))?;
    all.for_each(|id, section| {
        used.extend((!section.bytes.slice().is_empty()).then(|| (id, section.clone())));
        Ok::<(), EmitError>(())
    })?;
    Ok(used)
}
