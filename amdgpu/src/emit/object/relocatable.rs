//! Writes an [`Object`] as it stands, as an ELF file for a linker.

use std::borrow::Cow;

use object::Endianness;
use object::elf::STT_SECTION;
use object::write::elf::{FileHeader, Rel, Sym, Writer};

use super::elf::OS_HSA;
use super::{Object, Place, Relocation};
use crate::emit::EmitError;

pub(super) fn write(object: &Object<'_>, header: &FileHeader) -> Result<Vec<u8>, EmitError> {
    let Object { sections, symbols } = object;
    // For other runtimes the assembler puts each addend in the place that is to be relocated.
    let has_addends = header.os_abi == OS_HSA;
    let prefix = if has_addends { ".rela" } else { ".rel" };
    let table_names: Vec<_> = sections.iter().map(|it| format!("{prefix}{}", it.name)).collect();
    let mut bytes = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut bytes);

    // Each section is followed by the table of its relocations, if it has any.
    writer.reserve_file_header();
    let (mut indices, mut headers) = (Vec::new(), Vec::new());
    for (section, table_name) in sections.iter().zip(&table_names) {
        indices.push(writer.reserve_section_index());
        let name = writer.add_section_name(section.name.as_bytes());
        let offset = writer.reserve(section.bytes.len(), section.alignment);
        let table = (!section.relocations.is_empty()).then(|| {
            writer.reserve_section_index();
            let name = writer.add_section_name(table_name.as_bytes());
            (name, writer.reserve_relocations(section.relocations.len(), has_addends))
        });
        headers.push((section.header(Some(name), offset, 0), table));
    }

    // The sections' own symbols come first, and the local ones before the others.
    let of_sections: Vec<_> =
        indices.iter().map(|&it| writer.reserve_symbol_index(Some(it))).collect();
    let mut listed: Vec<usize> = (0..symbols.len()).filter(|&it| symbols[it].is_listed()).collect();
    listed.sort_by_key(|&it| !symbols[it].is_local());
    let (mut numbers, mut entries) = (vec![0; symbols.len()], Vec::new());
    for &index in &listed {
        let symbol = &symbols[index];
        let (section, value) =
            symbol.place.map(|it| (indices[it.section], it.offset as u64)).unzip();
        numbers[index] = writer.reserve_symbol_index(section).0;
        let name = writer.add_string(symbol.name.as_bytes());
        entries.push(symbol.entry(name, section, value.unwrap_or(0), symbol.is_local()));
    }
    let locals = 1 + sections.len() + listed.partition_point(|&it| symbols[it].is_local());
    let symtab = writer.reserve_symtab_section_index();
    writer.reserve_symtab();
    if writer.symtab_shndx_needed() {
        writer.reserve_symtab_shndx_section_index();
        writer.reserve_symtab_shndx();
    }
    writer.reserve_strtab_section_index();
    writer.reserve_strtab();
    writer.reserve_shstrtab_section_index();
    writer.reserve_shstrtab();
    writer.reserve_section_headers();

    // As the assembler does, this refers to a local symbol by way of its section.
    let entry = |&Relocation { offset, ty, symbol, addend }: &Relocation| {
        let (r_sym, r_addend) = match symbols[symbol].place {
            Some(Place { section, offset }) if symbols[symbol].is_local() && !ty.is_indirect => {
                (of_sections[section].0, addend.wrapping_add(offset))
            }
            _ => (numbers[symbol], addend),
        };
        Rel { r_offset: offset as u64, r_sym, r_type: ty.number, r_addend }
    };
    writer.write_file_header(header)?;
    for (section, (header, table)) in sections.iter().zip(&headers) {
        writer.pad_until(header.sh_offset as usize);
        let mut contents = Cow::from(&section.bytes);
        for it in section.relocations.iter().filter(|_| !has_addends) {
            let addend = &entry(it).r_addend.to_le_bytes()[..it.ty.bytes];
            contents.to_mut()[it.offset..][..addend.len()].copy_from_slice(addend);
        }
        writer.write(&contents);
        table.inspect(|&(_, offset)| writer.pad_until(offset));
        section.relocations.iter().for_each(|it| writer.write_relocation(has_addends, &entry(it)));
    }
    writer.write_null_symbol();
    for &index in &indices {
        let (section, st_info) = (Some(index), STT_SECTION);
        let (st_other, st_shndx, st_value, st_size) = (0, 0, 0, 0);
        writer.write_symbol(&Sym {
            name: None,
            section,
            st_info,
            st_other,
            st_shndx,
            st_value,
            st_size,
        });
    }
    entries.iter().for_each(|entry| writer.write_symbol(entry));
    writer.write_symtab_shndx();
    writer.write_strtab();
    writer.write_shstrtab();

    writer.write_null_section_header();
    for ((section, &index), (header, table)) in sections.iter().zip(&indices).zip(&headers) {
        writer.write_section_header(header);
        if let Some((name, offset)) = *table {
            let count = section.relocations.len();
            writer.write_relocation_section_header(name, index, symtab, offset, count, has_addends);
        }
    }
    writer.write_symtab_section_header(locals as u32);
    writer.write_symtab_shndx_section_header();
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    Ok(bytes)
}
