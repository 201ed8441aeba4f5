//! Writes a module as an ELF file. It takes the encoded functions, the globals and the metadata, and
//! gives what LLVM's assembler makes of their assembly, or what its linker then makes of that.
//!
//! Both start from one [`Object`], whose sections have their bytes but no addresses yet.

mod assemble;
pub(super) mod elf;
mod line_table;
mod loadable;
mod note;
mod relocatable;

use std::borrow::Cow;

use object::elf as standard;
use object::write::StringId;
use object::write::elf::{SectionHeader, SectionIndex, Sym};

use self::elf::RelocationType;
use super::{EmitError, Unit};
use crate::target::abi::{Linkage, Visibility};

pub(super) fn relocatable(unit: &Unit<'_>) -> Result<Vec<u8>, EmitError> {
    let header = elf::header(standard::ET_REL, unit.subtarget, unit.platform);
    relocatable::write(&assemble::object(unit)?, &header)
}

pub(super) fn loadable(unit: &Unit<'_>) -> Result<Vec<u8>, EmitError> {
    let header = elf::header(standard::ET_DYN, unit.subtarget, unit.platform);
    loadable::write(&assemble::object(unit)?, &header)
}

#[derive(Default)]
struct Object<'a> {
    sections: Vec<Section<'a>>,
    symbols: Vec<Symbol<'a>>,
}

/// What a section holds, in the order in which a code object has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Contents {
    Note,
    Constants,
    Code,
    /// Constants that the loader writes.
    Relocated,
    Variables,
    Zeros,
    /// A note that is not loaded, as PAL's is.
    FileNote,
    Debug,
}

impl Contents {
    fn is_loaded(self) -> bool {
        self <= Contents::Zeros
    }
}

struct Section<'a> {
    name: &'a str,
    contents: Contents,
    alignment: usize,
    /// It stays empty for [`Contents::Zeros`].
    bytes: Vec<u8>,
    size: usize,
    relocations: Vec<Relocation>,
}

impl Section<'_> {
    fn header(&self, name: Option<StringId>, offset: usize, address: usize) -> SectionHeader {
        let (sh_type, flags) = match self.contents {
            Contents::Note | Contents::FileNote => (standard::SHT_NOTE, 0),
            Contents::Constants | Contents::Debug => (standard::SHT_PROGBITS, 0),
            Contents::Code => (standard::SHT_PROGBITS, standard::SHF_EXECINSTR),
            Contents::Relocated | Contents::Variables => {
                (standard::SHT_PROGBITS, standard::SHF_WRITE)
            }
            Contents::Zeros => (standard::SHT_NOBITS, standard::SHF_WRITE),
        };
        SectionHeader {
            name,
            sh_type,
            sh_flags: (flags | if self.contents.is_loaded() { standard::SHF_ALLOC } else { 0 })
                .into(),
            sh_addr: address as u64,
            sh_offset: offset as u64,
            sh_size: self.size as u64,
            sh_link: 0,
            sh_info: 0,
            sh_addralign: self.alignment as u64,
            sh_entsize: 0,
        }
    }
}

struct Relocation {
    /// Where it is in its section.
    offset: usize,
    ty: RelocationType,
    /// An index of [`Object::symbols`].
    symbol: usize,
    addend: i64,
}

/// A byte of a section, which is an index of [`Object::sections`].
#[derive(Clone, Copy)]
struct Place {
    section: usize,
    offset: i64,
}

struct Symbol<'a> {
    name: Cow<'a, str>,
    /// It has none if another module is to define it.
    place: Option<Place>,
    size: usize,
    /// Its `STT_*`.
    ty: u8,
    linkage: Linkage,
    visibility: Visibility,
}

impl Symbol<'_> {
    fn is_local(&self) -> bool {
        self.linkage == Linkage::Internal
    }

    /// Whether a symbol table has it. The assembler keeps some names to itself.
    fn is_listed(&self) -> bool {
        !(self.is_local() && self.name.starts_with(".L"))
    }

    /// Its entry in a table, in which it may be local though others could link to it.
    fn entry(
        &self,
        name: StringId,
        section: Option<SectionIndex>,
        value: u64,
        is_local: bool,
    ) -> Sym {
        let binding = match self.linkage {
            _ if is_local => standard::STB_LOCAL,
            Linkage::Weak => standard::STB_WEAK,
            _ => standard::STB_GLOBAL,
        };
        let st_other = match self.visibility {
            Visibility::Default => standard::STV_DEFAULT,
            Visibility::Protected => standard::STV_PROTECTED,
            Visibility::Hidden => standard::STV_HIDDEN,
        };
        let (st_info, st_size) = (binding << 4 | self.ty, self.size as u64);
        Sym { name: Some(name), section, st_info, st_other, st_shndx: 0, st_value: value, st_size }
    }
}

impl From<object::write::Error> for EmitError {
    fn from(error: object::write::Error) -> EmitError {
        EmitError::Elf(error.to_string())
    }
}
