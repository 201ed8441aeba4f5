//! Writes a code object whose pieces have their places, and applies the relocations on the way.

use object::elf;
use object::write::elf::{FileHeader, Rel, SectionHeader};

use super::{ENTRY_BYTES, Linker, Piece, Placed, bloom_words, buckets, is_dynamic, is_preemptible};
use crate::emit::EmitError;
use crate::emit::object::Relocation;
use crate::emit::object::elf::RelocationType;

const BLOOM_SHIFT: u32 = 26;

impl Linker<'_> {
    /// A section's bytes, with the distances in it filled in.
    fn relocated(&self, index: usize, start: usize) -> Result<Vec<u8>, EmitError> {
        let section = &self.object.sections[index];
        // Debug information counts addresses from the start of the file in memory.
        let (mut bytes, is_loaded) = (section.bytes.clone(), section.contents.is_loaded());
        for &Relocation { offset, ty, symbol, addend } in &section.relocations {
            let symbol = &self.object.symbols[symbol];
            let refuse = |cause| Err(EmitError::Link { name: symbol.name.to_string(), cause });
            match self.locate(symbol) {
                _ if is_loaded && ty == RelocationType::ABS64 => {}
                _ if is_loaded && !ty.is_relative || ty.is_indirect => {
                    return refuse("a loader fills in only addresses of 64 bits");
                }
                None => return refuse("another module defines it, so its distance is not known"),
                Some((_, address)) => {
                    let (place, target) =
                        ((start + offset) as u64, address.wrapping_add_signed(addend));
                    ty.apply(&mut bytes[offset..], place, target);
                }
            }
        }
        Ok(bytes)
    }

    fn for_loader(&self, section: usize, relocation: &Relocation) -> Rel {
        let &Relocation { offset, ty, symbol, addend } = relocation;
        let r_offset = (self.placed[self.positions[section]].extent.address + offset) as u64;
        match self.locate(&self.object.symbols[symbol]) {
            Some((_, address)) if !is_preemptible(&self.object.symbols[symbol]) => {
                let r_type = RelocationType::RELATIVE64.number;
                Rel { r_offset, r_sym: 0, r_type, r_addend: addend.wrapping_add(address as i64) }
            }
            _ => Rel { r_offset, r_sym: self.numbers[symbol], r_type: ty.number, r_addend: addend },
        }
    }

    pub(super) fn write(mut self, header: &FileHeader) -> Result<(), EmitError> {
        // What the loader does not see is local in the full table of symbols, and comes first.
        let mut listed: Vec<_> = self.object.symbols.iter().filter(|it| it.is_listed()).collect();
        listed.sort_by_key(|symbol| is_dynamic(symbol));
        self.writer.reserve_null_symbol_index();
        let mut entries = Vec::new();
        for &symbol in &listed {
            let (section, address) = self.locate(symbol).unzip();
            self.writer.reserve_symbol_index(section);
            let name = self.writer.add_string(symbol.name.as_bytes());
            entries.push(symbol.entry(name, section, address.unwrap_or(0), !is_dynamic(symbol)));
        }
        let writer = &mut self.writer;
        writer.reserve_symtab_section_index();
        writer.reserve_symtab();
        writer.reserve_strtab_section_index();
        writer.reserve_strtab();
        writer.reserve_shstrtab_section_index();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();

        writer.write_file_header(header)?;
        writer.write_align_program_headers();
        self.segments.iter().for_each(|segment| writer.write_program_header(segment));
        let placed = self.placed.clone();
        placed.iter().try_for_each(|piece| self.write_piece(piece))?;
        self.writer.write_null_symbol();
        entries.iter().for_each(|entry| self.writer.write_symbol(entry));
        self.writer.write_strtab();
        self.writer.write_shstrtab();

        self.writer.write_null_section_header();
        placed.iter().for_each(|piece| self.write_section_header(piece));
        let locals = 1 + listed.partition_point(|symbol| !is_dynamic(symbol));
        self.writer.write_symtab_section_header(locals as u32);
        self.writer.write_strtab_section_header();
        self.writer.write_shstrtab_section_header();
        Ok(())
    }

    fn write_piece(&mut self, &Placed { piece, extent, .. }: &Placed) -> Result<(), EmitError> {
        let (symbols, dynamic, imports) = (&self.object.symbols, &self.dynamic, self.imports);
        let name = |number: usize| symbols[dynamic[number]].name.as_bytes();
        self.writer.pad_until(extent.offset);
        match piece {
            Piece::Section(index) => self.writer.write(&self.relocated(index, extent.address)?),
            Piece::Symbols => {
                self.writer.write_null_dynamic_symbol();
                for symbol in dynamic.iter().map(|&index| &symbols[index]) {
                    let (section, address) = self.locate(symbol).unzip();
                    let name = self.writer.get_dynamic_string(symbol.name.as_bytes());
                    let entry = symbol.entry(name, section, address.unwrap_or(0), false);
                    self.writer.write_dynamic_symbol(&entry);
                }
            }
            Piece::GnuHash => {
                let (first, count) = (imports as u32 + 1, self.exports());
                let (words, buckets) = (bloom_words(count), buckets(count));
                let hash = |number| elf::gnu_hash(name(imports + number as usize));
                self.writer.write_gnu_hash(first, BLOOM_SHIFT, words, buckets, count as u32, hash);
            }
            Piece::Hash => {
                let count = dynamic.len() as u32 + 1;
                let hash = |number: u32| Some(elf::hash(name(number.checked_sub(1)? as usize)));
                self.writer.write_hash(count, count, hash);
            }
            Piece::Strings => self.writer.write_dynstr(),
            Piece::Relocations => {
                for &(section, relocation) in &self.deferred {
                    self.writer.write_relocation(true, &self.for_loader(section, relocation));
                }
            }
            Piece::Dynamic => {
                for (tag, value) in self.dynamic_entries() {
                    self.writer.write_dynamic(tag, value as u64);
                }
            }
        }
        Ok(())
    }

    fn write_section_header(&mut self, &Placed { piece, extent, name, .. }: &Placed) {
        let (address, writer) = (extent.address as u64, &mut self.writer);
        match piece {
            Piece::Section(index) => {
                let section = &self.object.sections[index];
                writer.write_section_header(&section.header(name, extent.offset, extent.address));
            }
            Piece::Symbols => writer.write_dynsym_section_header(address, 1),
            Piece::GnuHash => writer.write_gnu_hash_section_header(address),
            Piece::Hash => writer.write_hash_section_header(address),
            Piece::Strings => writer.write_dynstr_section_header(address),
            Piece::Dynamic => writer.write_dynamic_section_header(address),
            Piece::Relocations => {
                let sh_link = writer.dynsym_index().0;
                writer.write_section_header(&SectionHeader {
                    name,
                    sh_type: elf::SHT_RELA,
                    sh_flags: elf::SHF_ALLOC.into(),
                    sh_addr: address,
                    sh_offset: extent.offset as u64,
                    sh_size: extent.bytes as u64,
                    sh_link,
                    sh_info: 0,
                    sh_addralign: 8,
                    sh_entsize: ENTRY_BYTES as u64,
                });
            }
        }
    }
}
