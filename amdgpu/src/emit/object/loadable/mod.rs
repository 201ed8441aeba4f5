//! Links an [`Object`] by itself, and writes it as the shared object that a runtime loads. It gives
//! the sections their addresses, settles the relocations that it can, and leaves the addresses in
//! data to the loader.
//!
//! The file has the segments that `ld.lld -shared` makes: what is only read, the code, what only the
//! loader writes, and the variables.

mod layout;
mod write;

use object::write::StringId;
use object::write::elf::{FileHeader, ProgramHeader, SectionIndex, Writer};
use object::{Endianness, elf};

use super::elf::RelocationType;
use super::{Object, Relocation, Symbol};
use crate::emit::EmitError;
use crate::target::abi::Visibility;

/// The size of a symbol, and also of a relocation.
const ENTRY_BYTES: usize = 24;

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

    fn exports(&self) -> usize {
        self.dynamic.len() - self.imports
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
}
