//! Links an [`Object`] by itself, and writes it as the shared object that a runtime loads. It gives
//! the sections their addresses, settles the relocations that it can, and leaves the addresses in
//! data to the loader.
//!
//! The file has the segments that `ld.lld -shared` makes: what is only read, the code, what only the
//! loader writes, and the variables.

use object::Endianness;
use object::elf::{self, PF_R, PF_W, PF_X};
use object::write::StringId;
use object::write::elf::{FileHeader, ProgramHeader, Rel, SectionHeader, SectionIndex, Writer};

use super::elf::RelocationType;
use super::{Contents, Object, Relocation, Symbol};
use crate::emit::EmitError;
use crate::target::abi::Visibility;

const PAGE: usize = 0x1000;
const HEADER_BYTES: usize = 64;
const PROGRAM_HEADER_BYTES: usize = 56;
/// Of a symbol, and also of a relocation.
const ENTRY_BYTES: usize = 24;
const BLOOM_SHIFT: u32 = 26;

/// What lies in a segment: a section of the object, or a table for the loader.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece {
    Section(usize),
    Symbols,
    GnuHash,
    Hash,
    Strings,
    Relocations,
    Dynamic,
}

/// A range of the file, and of memory.
#[derive(Clone, Copy, Default)]
struct Extent {
    offset: usize,
    address: usize,
    file_bytes: usize,
    bytes: usize,
}

impl Extent {
    /// From its start to the end of `last`.
    fn through(self, last: Extent) -> Extent {
        let file_bytes = last.offset + last.file_bytes - self.offset;
        Extent { file_bytes, bytes: last.address + last.bytes - self.address, ..self }
    }

    fn segment(self, p_type: u32, p_flags: u32, alignment: usize) -> ProgramHeader {
        let [p_offset, p_vaddr, p_filesz, p_memsz, p_align] =
            [self.offset, self.address, self.file_bytes, self.bytes, alignment].map(|it| it as u64);
        let p_paddr = p_vaddr;
        ProgramHeader { p_type, p_flags, p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align }
    }
}

/// A piece that has its place.
#[derive(Clone, Copy)]
struct Placed {
    piece: Piece,
    extent: Extent,
    index: SectionIndex,
    /// The writer names the sections that it knows.
    name: Option<StringId>,
}

struct Linker<'a> {
    object: &'a Object<'a>,
    writer: Writer<'a>,
    /// The symbols that the loader sees: those of other modules, and then ours by hash bucket.
    dynamic: Vec<usize>,
    imports: usize,
    /// By symbol: its index in the loader's table, or zero.
    numbers: Vec<u32>,
    /// The relocations that are left to the loader, each with its section.
    deferred: Vec<(usize, &'a Relocation)>,
    placed: Vec<Placed>,
    /// By section: its index in `placed`.
    positions: Vec<usize>,
    segments: Vec<ProgramHeader>,
}

pub(super) fn write(object: &Object<'_>, header: &FileHeader) -> Result<Vec<u8>, EmitError> {
    // The loader's table has only 16 bits for a symbol's section.
    if object.sections.len() + 16 > elf::SHN_LORESERVE.into() {
        return Err(EmitError::Elf("it has too many sections".to_owned()));
    }
    let mut bytes = Vec::new();
    let mut linker = Linker::new(object, Writer::new(Endianness::Little, true, &mut bytes));
    linker.lay_out();
    linker.write(header)?;
    Ok(bytes)
}

fn is_dynamic(symbol: &Symbol<'_>) -> bool {
    !symbol.is_local() && symbol.visibility != Visibility::Hidden
}

/// Whether the loader may find another definition of it.
fn is_preemptible(symbol: &Symbol<'_>) -> bool {
    !symbol.is_local() && symbol.visibility == Visibility::Default
}

fn buckets(symbols: usize) -> u32 {
    (symbols as u32 / 4).max(1)
}

fn bloom_words(symbols: usize) -> u32 {
    (symbols as u32 / 4).next_power_of_two()
}

impl<'a> Linker<'a> {
    fn new(object: &'a Object<'a>, mut writer: Writer<'a>) -> Linker<'a> {
        let symbols = &object.symbols;
        let mut dynamic: Vec<_> =
            (0..symbols.len()).filter(|&it| is_dynamic(&symbols[it])).collect();
        let imports = dynamic.iter().filter(|&&it| symbols[it].place.is_none()).count();
        let buckets = buckets(dynamic.len() - imports);
        dynamic.sort_by_cached_key(|&it| {
            symbols[it].place.map(|_| elf::gnu_hash(symbols[it].name.as_bytes()) % buckets)
        });
        let mut numbers = vec![0; symbols.len()];
        writer.reserve_null_dynamic_symbol_index();
        writer.require_dynstr();
        for &index in &dynamic {
            numbers[index] = writer.reserve_dynamic_symbol_index().0;
            writer.add_dynamic_string(symbols[index].name.as_bytes());
        }
        let mut deferred = Vec::new();
        for (index, section) in
            object.sections.iter().enumerate().filter(|it| it.1.contents.is_loaded())
        {
            let addresses = section.relocations.iter().filter(|it| it.ty == RelocationType::ABS64);
            deferred.extend(addresses.map(|relocation| (index, relocation)));
        }
        deferred.sort_by_key(|(_, it)| is_preemptible(&symbols[it.symbol]));
        let (placed, segments, positions) =
            (Vec::new(), Vec::new(), vec![0; object.sections.len()]);
        Linker { object, writer, dynamic, imports, numbers, deferred, placed, positions, segments }
    }

    /// The pieces of each segment, with its permissions.
    fn plan(&self) -> Vec<(u32, Vec<Piece>)> {
        let all = |contents| {
            let sections = self.object.sections.iter().enumerate();
            sections.filter(move |it| it.1.contents == contents).map(|it| Piece::Section(it.0))
        };
        let tables = [Piece::Symbols, Piece::GnuHash, Piece::Hash, Piece::Strings].into_iter();
        let tables = tables.chain((!self.deferred.is_empty()).then_some(Piece::Relocations));
        let mut plan: Vec<(u32, Vec<Piece>)> = vec![
            (PF_R, all(Contents::Note).chain(tables).chain(all(Contents::Constants)).collect()),
            (PF_R | PF_X, all(Contents::Code).collect()),
            (PF_R | PF_W, all(Contents::Relocated).chain([Piece::Dynamic]).collect()),
            (PF_R | PF_W, all(Contents::Variables).chain(all(Contents::Zeros)).collect()),
        ];
        plan.retain(|(_, pieces)| !pieces.is_empty());
        plan
    }

    fn lay_out(&mut self) {
        let (plan, sections) = (self.plan(), &self.object.sections);
        let is_empty =
            |it: &Piece| matches!(*it, Piece::Section(index) if sections[index].size == 0);
        let loads = plan.iter().filter(|(_, pieces)| !pieces.iter().all(is_empty)).count();
        let note = sections.iter().position(|section| section.contents == Contents::Note);
        // There are also the headers' own, and those of `.dynamic`, what is protected, and the stack.
        let count = loads + 4 + usize::from(note.is_some());
        self.writer.reserve_file_header();
        self.writer.reserve_program_headers(count as u32);
        let bytes = count * PROGRAM_HEADER_BYTES;
        let headers =
            Extent { offset: HEADER_BYTES, address: HEADER_BYTES, file_bytes: bytes, bytes };
        self.segments.push(headers.segment(elf::PT_PHDR, PF_R, 8));
        // Addresses run ahead of offsets by more in each segment, so that no two share a page.
        let (mut lead, mut fixed) = (0, Extent::default());
        for (number, (flags, pieces)) in plan.into_iter().enumerate() {
            let alignment = pieces.iter().map(|&it| self.alignment(it)).fold(PAGE, usize::max);
            lead = if number == 0 { 0 } else { (lead + PAGE).next_multiple_of(alignment) };
            let extents: Vec<_> =
                pieces.iter().map(|&piece| self.place(piece, Some(lead))).collect();
            let start = if number == 0 { Extent::default() } else { extents[0] };
            let mut extent = start.through(extents[extents.len() - 1]);
            if pieces.contains(&Piece::Dynamic) {
                // A loader protects whole pages once it has written them.
                extent.bytes =
                    (extent.address + extent.bytes).next_multiple_of(PAGE) - extent.address;
                fixed = extent;
            }
            if !pieces.iter().all(is_empty) {
                self.segments.push(extent.segment(elf::PT_LOAD, flags, alignment));
            }
        }
        self.segments.extend([
            self.table(Piece::Dynamic).extent.segment(elf::PT_DYNAMIC, PF_R | PF_W, 8),
            fixed.segment(elf::PT_GNU_RELRO, PF_R, 1),
            Extent::default().segment(elf::PT_GNU_STACK, PF_R | PF_W, 0),
        ]);
        let note = note.map(|index| self.placed[self.positions[index]].extent);
        self.segments.extend(note.map(|it| it.segment(elf::PT_NOTE, PF_R, super::note::ALIGNMENT)));
        for index in (0..sections.len()).filter(|&it| !sections[it].contents.is_loaded()) {
            self.place(Piece::Section(index), None);
        }
    }

    fn alignment(&self, piece: Piece) -> usize {
        if let Piece::Section(index) = piece { self.object.sections[index].alignment } else { 8 }
    }

    fn exports(&self) -> usize {
        self.dynamic.len() - self.imports
    }

    /// Reserves room in the file for a piece. If it is loaded, its address is `lead` more than its
    /// offset.
    fn place(&mut self, piece: Piece, lead: Option<usize>) -> Extent {
        let (symbols, exports) = (self.dynamic.len() as u32 + 1, self.exports());
        let entries = if piece == Piece::Dynamic { self.dynamic_entries().len() } else { 0 };
        let writer = &mut self.writer;
        let (mut name, mut bytes) = (None, 0);
        let (index, offset) = match piece {
            Piece::Section(index) => {
                let section = &self.object.sections[index];
                (name, bytes) =
                    (Some(writer.add_section_name(section.name.as_bytes())), section.size);
                self.positions[index] = self.placed.len();
                (
                    writer.reserve_section_index(),
                    writer.reserve(section.bytes.len(), section.alignment),
                )
            }
            Piece::Symbols => (writer.reserve_dynsym_section_index(), writer.reserve_dynsym()),
            Piece::GnuHash => (
                writer.reserve_gnu_hash_section_index(),
                writer.reserve_gnu_hash(bloom_words(exports), buckets(exports), exports as u32),
            ),
            Piece::Hash => {
                (writer.reserve_hash_section_index(), writer.reserve_hash(symbols, symbols))
            }
            Piece::Strings => (writer.reserve_dynstr_section_index(), writer.reserve_dynstr()),
            Piece::Relocations => {
                name = Some(writer.add_section_name(b".rela.dyn"));
                (
                    writer.reserve_section_index(),
                    writer.reserve_relocations(self.deferred.len(), true),
                )
            }
            Piece::Dynamic => {
                (writer.reserve_dynamic_section_index(), writer.reserve_dynamic(entries))
            }
        };
        let file_bytes = writer.reserved_len() - offset;
        let extent = Extent {
            offset,
            address: lead.map_or(0, |lead| offset + lead),
            file_bytes,
            bytes: bytes.max(file_bytes),
        };
        self.placed.push(Placed { piece, extent, index, name });
        extent
    }

    /// One of the loader's tables. It is at zero until it has been placed.
    fn table(&self, piece: Piece) -> Placed {
        let unplaced =
            Placed { piece, extent: Extent::default(), index: SectionIndex(0), name: None };
        self.placed.iter().copied().find(|it| it.piece == piece).unwrap_or(unplaced)
    }

    /// A symbol's section and address, if we define it.
    fn locate(&self, symbol: &Symbol<'_>) -> Option<(SectionIndex, u64)> {
        let place = symbol.place?;
        let Placed { index, extent, .. } = self.placed[self.positions[place.section]];
        Some((index, (extent.address as u64).wrapping_add_signed(place.offset)))
    }

    fn dynamic_entries(&self) -> Vec<(u32, usize)> {
        let extent = |piece| self.table(piece).extent;
        let is_ours =
            |(_, it): &(usize, &Relocation)| !is_preemptible(&self.object.symbols[it.symbol]);
        let (mut entries, ours) = (Vec::new(), self.deferred.partition_point(is_ours));
        if !self.deferred.is_empty() {
            let Extent { address, bytes, .. } = extent(Piece::Relocations);
            entries.extend([
                (elf::DT_RELA, address),
                (elf::DT_RELASZ, bytes),
                (elf::DT_RELAENT, ENTRY_BYTES),
            ]);
            entries.extend((ours > 0).then_some((elf::DT_RELACOUNT, ours)));
        }
        entries.extend([
            (elf::DT_SYMTAB, extent(Piece::Symbols).address),
            (elf::DT_SYMENT, ENTRY_BYTES),
            (elf::DT_STRTAB, extent(Piece::Strings).address),
            (elf::DT_STRSZ, extent(Piece::Strings).bytes),
            (elf::DT_GNU_HASH, extent(Piece::GnuHash).address),
            (elf::DT_HASH, extent(Piece::Hash).address),
            (elf::DT_NULL, 0),
        ]);
        entries
    }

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

    fn write(mut self, header: &FileHeader) -> Result<(), EmitError> {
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
