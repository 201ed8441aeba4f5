//! Describes an ELF object as text, so that two can be compared. The text has all that a linker
//! reads, and nothing of the order in which the file keeps it.

use std::fmt::Write;

use object::elf::{SHF_ALLOC, SHT_NOTE};
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};

/// The header, the symbols, and the bytes and relocations of each section that is loaded, is a note
/// or has debug information.
pub fn describe(bytes: &[u8]) -> String {
    let file = ElfFile64::<LittleEndian>::parse(bytes).expect("an ELF file");
    let section_name = |index| file.section_by_index(index).unwrap().name().unwrap();
    let symbol_name = |index| match file.symbol_by_index(index).unwrap() {
        symbol if symbol.kind() == SymbolKind::Section => {
            section_name(symbol.section_index().unwrap())
        }
        symbol => symbol.name().unwrap(),
    };
    let mut parts = vec![format!("{:x?}\n", file.flags())];
    for symbol in file.symbols().filter(|it| it.kind() != SymbolKind::Section) {
        let (name, section) = (symbol.name().unwrap(), symbol.section_index().map(section_name));
        let (offset, size, flags) = (symbol.address(), symbol.size(), symbol.flags());
        parts.push(format!(
            "symbol {name}: {size} bytes at {offset:#x} of {section:?}, {flags:?}\n"
        ));
    }
    for section in file.sections() {
        let header = section.elf_section_header();
        let [ty, flags] =
            [header.sh_type.get(LittleEndian).into(), header.sh_flags.get(LittleEndian)];
        let (name, size, align) = (section.name().unwrap(), section.size(), section.align());
        let is_loaded = flags & u64::from(SHF_ALLOC) != 0;
        if !is_loaded && ty != u64::from(SHT_NOTE) && !name.starts_with(".debug_") {
            continue;
        }
        let mut text =
            format!("section {name}: type {ty}, flags {flags}, {size} bytes, align {align}\n");
        for (line, offset) in section.data().unwrap().chunks(16).zip((0..).step_by(16)) {
            _ = writeln!(text, "{offset:6x} {line:02x?}");
        }
        for (offset, it) in section.relocations() {
            let RelocationTarget::Symbol(symbol) = it.target() else { panic!("{it:?}") };
            let addend = (!it.has_implicit_addend()).then(|| it.addend());
            _ = writeln!(text, "{offset:6x} {:?} {} {addend:?}", it.flags(), symbol_name(symbol));
        }
        parts.push(text);
    }
    parts.sort();
    parts.concat()
}
