//! Gives each section and each of the loader's tables its place in the file and its address, and
//! describes the segments that hold them.

use object::elf::{self, PF_R, PF_W, PF_X};
use object::write::elf::ProgramHeader;

use super::{Extent, Linker, Piece, Placed, bloom_words, buckets};
use crate::emit::object::{Contents, note};

const PAGE: usize = 0x1000;
const HEADER_BYTES: usize = 64;
const PROGRAM_HEADER_BYTES: usize = 56;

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

impl Linker<'_> {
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

    pub(super) fn lay_out(&mut self) {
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
        self.segments.extend(note.map(|it| it.segment(elf::PT_NOTE, PF_R, note::ALIGNMENT)));
        for index in (0..sections.len()).filter(|&it| !sections[it].contents.is_loaded()) {
            self.place(Piece::Section(index), None);
        }
    }

    fn alignment(&self, piece: Piece) -> usize {
        if let Piece::Section(index) = piece { self.object.sections[index].alignment } else { 8 }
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
}
