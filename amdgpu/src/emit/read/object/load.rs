//! Does what a linker and a loader do with an ELF file. It takes an object or a code object, and
//! gives the sections that belong in memory, with their addresses and their relocations applied.

use object::LittleEndian as Little;
use object::elf::{self, FileHeader64, Rela64, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{SectionIndex, SymbolIndex};

use crate::emit::object::elf::{
    ABI_VERSION_BIAS, NOTE_METADATA, NOTE_OWNER, OS_HSA, RelocationType,
};
use crate::emit::read::{MAX_DATA, Parsed, Section};
use crate::target::abi::CodeObject;
use crate::target::subtarget::Subtarget;

type Header = FileHeader64<Little>;
type Symbols<'a> = SymbolTable<'a, Header>;

/// Every section ends below this address.
const ADDRESSES: u64 = 1 << 32;
const MAX_METADATA: usize = 16 << 20;

/// A symbol that the file defines.
pub(super) struct Symbol<'a> {
    pub(super) name: &'a str,
    pub(super) address: u64,
    pub(super) size: u64,
    pub(super) is_function: bool,
}

/// A file in memory. Its addresses count from where it is loaded.
pub(super) struct Image<'a> {
    pub(super) subtarget: Subtarget,
    /// In the order of their addresses.
    pub(super) sections: Vec<Section>,
    pub(super) symbols: Vec<Symbol<'a>>,
    /// The metadata of each note. A linker keeps a note for each object that it was given.
    pub(super) metadata: Vec<&'a [u8]>,
}

fn damaged(error: object::Error) -> String {
    format!("the ELF file is damaged: {}", error.to_string().replace("Invalid", "invalid"))
}

fn has(section: &SectionHeader64<Little>, flag: u32) -> bool {
    section.sh_flags(Little) & u64::from(flag) != 0
}

/// Loads a file at the address `base`.
pub(super) fn load(file: &[u8], base: u64) -> Parsed<Image<'_>> {
    if !file.starts_with(&elf::ELFMAG) {
        return Err("this is not an ELF file; unbundle what clang has bundled first".to_owned());
    }
    let header = Header::parse(file).map_err(damaged)?;
    let subtarget = subtarget(header)?;
    let is_linked = match header.e_type(Little) {
        elf::ET_DYN => true,
        elf::ET_REL => false,
        _ => return Err("the ELF file is neither an object nor a code object".to_owned()),
    };
    let table = header.sections(Little, file).map_err(damaged)?;
    let symbols = |ty| table.symbols(Little, file, ty).map_err(damaged);
    let (all, dynamic) = (symbols(elf::SHT_SYMTAB)?, symbols(elf::SHT_DYNSYM)?);
    let addresses = vec![None; table.len()];
    let mut loader = Loader { file, table, is_linked, base, sections: Vec::new(), addresses };
    loader.place_sections()?;
    loader.relocate(if is_linked { &dynamic } else { &all })?;
    let (symbols, metadata) =
        (loader.defined(if all.is_empty() { &dynamic } else { &all })?, loader.notes()?);
    Ok(Image { subtarget, sections: loader.sections, symbols, metadata })
}

fn subtarget(header: &Header) -> Parsed<Subtarget> {
    let identity = header.e_ident();
    let version = identity.abi_version.saturating_add(ABI_VERSION_BIAS);
    if !header.is_little_endian() || header.e_machine(Little) != elf::EM_AMDGPU {
        return Err("the ELF file is not for AMDGPU".to_owned());
    } else if identity.os_abi != OS_HSA {
        return Err(
            "the ELF file is not for the HSA runtime, and so has no kernel to run".to_owned()
        );
    } else if !(CodeObject::V4 as u8..=CodeObject::V6 as u8).contains(&version) {
        return Err(format!("code object version {version} is not supported; 4 to 6 are"));
    }
    let number = header.e_flags(Little) as u8;
    let chip = Subtarget::of_elf_number(number);
    chip.map(|chip| crate::emit::object::elf::with_settings(chip, header.e_flags(Little)))
        .ok_or_else(|| {
            let known = Subtarget::chips().collect::<Vec<_>>().join(", ");
            format!("the ELF file is for the unknown chip {number:#x}; the known ones are {known}")
        })
}

struct Loader<'a> {
    file: &'a [u8],
    table: SectionTable<'a, Header>,
    /// A linker has given the sections and symbols their addresses.
    is_linked: bool,
    base: u64,
    sections: Vec<Section>,
    /// By section of the file: its address, if it is loaded.
    addresses: Vec<Option<u64>>,
}

impl<'a> Loader<'a> {
    fn place_sections(&mut self) -> Parsed<()> {
        let (mut end, mut total) = (0u64, 0u64);
        for (index, header) in self.table.enumerate().filter(|(_, it)| has(it, elf::SHF_ALLOC)) {
            let name = self.table.section_name(Little, header).map_err(damaged)?;
            let (name, size) = (String::from_utf8_lossy(name).into_owned(), header.sh_size(Little));
            let address = match self.is_linked {
                true => Some(header.sh_addr(Little)),
                false => end.checked_next_multiple_of(header.sh_addralign(Little).max(256)),
            };
            let fits = |address: &u64| address.saturating_add(size) < ADDRESSES;
            let address =
                address.filter(fits).ok_or(format!("the section {name:?} lies beyond 4 GiB"))?;
            (end, total) = (address + size, total + size + name.len() as u64);
            if total > MAX_DATA as u64 {
                return Err(format!("the sections take more than {MAX_DATA} bytes"));
            }
            let mut bytes = header.data(Little, self.file).map_err(damaged)?.to_vec();
            bytes.resize(size as usize, 0);
            // The loader protects these once it has written them.
            let is_fixed = name.starts_with(".data.rel.ro") || name == ".got" || name == ".dynamic";
            let is_writable = has(header, elf::SHF_WRITE) && !is_fixed;
            let (is_code, offset) =
                (has(header, elf::SHF_EXECINSTR), header.sh_offset(Little) as usize);
            self.addresses[index.0] = Some(address);
            let section = Section { name, address, offset, bytes, is_writable, is_code };
            self.sections.extend((size > 0).then_some(section));
        }
        self.sections.sort_by_key(|section| section.address);
        match self.sections.windows(2).find(|pair| pair[0].end() > pair[1].address) {
            Some(pair) => {
                Err(format!("the sections {:?} and {:?} overlap", pair[0].name, pair[1].name))
            }
            None => Ok(()),
        }
    }

    fn section_address(&self, index: SectionIndex) -> Option<u64> {
        *self.addresses.get(index.0)?
    }

    fn address(
        &self,
        symbols: &Symbols<'a>,
        index: SymbolIndex,
        symbol: &Sym64<Little>,
    ) -> Option<u64> {
        let start = self.section_address(symbols.symbol_section(Little, symbol, index).ok()??)?;
        Some(symbol.st_value(Little).wrapping_add(if self.is_linked { 0 } else { start }))
    }

    fn defined(&self, symbols: &Symbols<'a>) -> Parsed<Vec<Symbol<'a>>> {
        let (mut defined, mut total) = (Vec::new(), 0);
        for (index, symbol) in symbols.enumerate() {
            let name = symbols.symbol_name(Little, symbol).map_err(damaged)?;
            // Names may share their bytes, so the file's size does not limit this.
            total += name.len();
            if total > MAX_DATA {
                return Err(format!("the names of the symbols take more than {MAX_DATA} bytes"));
            }
            let (size, is_function) = (symbol.st_size(Little), symbol.st_type() == elf::STT_FUNC);
            if let (Ok(name), Some(address)) =
                (str::from_utf8(name), self.address(symbols, index, symbol))
            {
                defined.push(Symbol { name, address, size, is_function });
            }
        }
        Ok(defined)
    }

    fn notes(&self) -> Parsed<Vec<&'a [u8]>> {
        let mut found = Vec::new();
        for section in self.table.iter().filter(|it| has(it, elf::SHF_ALLOC)) {
            let Some(mut notes) = section.notes(Little, self.file).map_err(damaged)? else {
                continue;
            };
            while let Some(note) = notes.next().map_err(damaged)? {
                let is_metadata = note.name() == NOTE_OWNER && note.n_type(Little) == NOTE_METADATA;
                found.extend(is_metadata.then(|| note.desc()));
            }
        }
        match found.iter().map(|note| note.len()).sum::<usize>() > MAX_METADATA {
            true => Err(format!("the metadata takes more than {MAX_METADATA} bytes")),
            false => Ok(found),
        }
    }

    fn relocate(&mut self, symbols: &Symbols<'a>) -> Parsed<()> {
        // An object has no table of addresses yet, so one is made after its last section.
        let address = self.sections.last().map_or(0, Section::end).next_multiple_of(256);
        let mut table = Section { name: ".got".to_owned(), address, ..Section::default() };
        let mut total = 0;
        for header in self.table.iter() {
            let start = match self.is_linked {
                true => has(header, elf::SHF_ALLOC).then_some(0),
                false => self.section_address(header.info_link(Little)),
            };
            let Some(start) = start else { continue };
            if matches!(header.sh_type(Little), elf::SHT_REL | elf::SHT_RELR | elf::SHT_CREL) {
                return Err("only relocations with addends are supported".to_owned());
            }
            let entries =
                header.rela(Little, self.file).map_err(damaged)?.map_or(&[][..], |it| it.0);
            total += size_of_val(entries);
            if total > self.file.len() {
                return Err("the tables of relocations overlap".to_owned());
            }
            entries.iter().try_for_each(|entry| self.apply(entry, start, symbols, &mut table))?;
        }
        self.sections.push(table);
        Ok(())
    }

    fn apply(
        &mut self,
        entry: &Rela64<Little>,
        start: u64,
        symbols: &Symbols<'a>,
        table: &mut Section,
    ) -> Parsed<()> {
        let number = entry.r_type(Little, false);
        let ty = RelocationType::numbered(number)
            .ok_or_else(|| format!("relocations of type {number} are not supported"))?;
        let mut target = 0;
        if let Some(index) = entry.symbol(Little, false) {
            let symbol = symbols.symbol(index).map_err(damaged)?;
            target = self.address(symbols, index, symbol).ok_or_else(|| {
                let name = symbols.symbol_name(Little, symbol).unwrap_or_default();
                format!("the file does not define {:?}", String::from_utf8_lossy(name))
            })?;
        }
        if ty.is_indirect {
            // The two halves of a reference are neighbours, and must find the same entry.
            let address = self.base.wrapping_add(target).to_le_bytes();
            if !table.bytes.ends_with(&address) {
                table.bytes.extend(address);
            }
            target = table.end() - 8;
        }
        let target = self.base.wrapping_add(target).wrapping_add_signed(entry.r_addend(Little));
        let place = start.wrapping_add(entry.r_offset(Little));
        let found = Section::find(&self.sections, place);
        let bytes = found.map(|(index, offset)| &mut self.sections[index].bytes[offset..]);
        bytes
            .and_then(|bytes| ty.apply(bytes, self.base + place, target))
            .ok_or_else(|| "a relocation lies outside its section".to_owned())
    }
}
