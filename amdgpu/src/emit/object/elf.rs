//! What an ELF file for AMDGPU says in its header, its notes and its relocations. The writers and
//! the reader share these numbers, which are those of LLVM's AMDGPU guide.

use object::write::elf::FileHeader;

use crate::target::abi::{Os, Platform};
use crate::target::mir::Relocation;
use crate::target::subtarget::{Feature, Setting, Subtarget};

pub(in crate::emit) const OS_HSA: u8 = 64;
const OS_PAL: u8 = 65;
/// The header's ABI version is the code object version less this.
pub(in crate::emit) const ABI_VERSION_BIAS: u8 = 2;

/// In the header's flags, by [`Setting`]: the lowest of two bits. They hold 1 if the code runs either
/// way, 2 if it needs the setting off, and 3 if on.
const SETTING_SHIFTS: [u32; 2] = [10, 8];
/// PAL keeps the flags of version 3, which have one bit for each.
const PAL_SETTING_SHIFTS: [u32; 2] = [9, 8];
/// The first version of a generic target.
const GENERIC_VERSION: u32 = 1 << 24;

pub(in crate::emit) const NOTE_OWNER: &[u8] = b"AMDGPU";
pub(in crate::emit) const NOTE_METADATA: u32 = 32;

pub(super) fn header(e_type: u16, subtarget: &Subtarget, platform: Platform) -> FileHeader {
    let (os_abi, abi_version) = match platform.os {
        Os::Hsa => (OS_HSA, platform.code_object as u8 - ABI_VERSION_BIAS),
        Os::Pal => (OS_PAL, 0),
    };
    let bits = |setting: Setting| match (platform.os, subtarget.setting(setting)) {
        _ if !subtarget.has(setting.support()) => 0,
        (Os::Hsa, is_on) => {
            is_on.map_or(1, |is_on| 2 + u32::from(is_on)) << SETTING_SHIFTS[setting as usize]
        }
        (Os::Pal, is_on) => u32::from(is_on != Some(false)) << PAL_SETTING_SHIFTS[setting as usize],
    };
    let is_versioned = subtarget.has(Feature::Generic) && platform.os == Os::Hsa;
    let e_flags = u32::from(subtarget.elf_number())
        | bits(Setting::SramEcc)
        | bits(Setting::Xnack)
        | if is_versioned { GENERIC_VERSION } else { 0 };
    FileHeader {
        os_abi,
        abi_version,
        e_type,
        e_machine: object::elf::EM_AMDGPU,
        e_entry: 0,
        e_flags,
    }
}

/// The chip with the settings that the flags of a header for HSA ask for.
pub(in crate::emit) fn with_settings(chip: Subtarget, flags: u32) -> Subtarget {
    let apply = |chip: Subtarget, setting| match flags >> SETTING_SHIFTS[setting as usize] & 3 {
        bits @ 2.. => chip.with_setting(setting, bits == 3),
        _ => chip,
    };
    Setting::ALL.into_iter().fold(chip, apply)
}

/// A type of relocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::emit) struct RelocationType {
    pub(in crate::emit) number: u32,
    /// The size of the place.
    pub(in crate::emit) bytes: usize,
    /// It counts from the place.
    pub(in crate::emit) is_relative: bool,
    /// It is about a table entry that holds the symbol's address.
    pub(in crate::emit) is_indirect: bool,
    is_high_half: bool,
}

impl RelocationType {
    const ABS32_LO: RelocationType = RelocationType::absolute(1, 4);
    const ABS32_HI: RelocationType = RelocationType::absolute(2, 4).high();
    pub(super) const ABS64: RelocationType = RelocationType::absolute(3, 8);
    pub(super) const REL32: RelocationType = RelocationType::relative(4, 4);
    pub(super) const REL64: RelocationType = RelocationType::relative(5, 8);
    pub(super) const ABS32: RelocationType = RelocationType::absolute(6, 4);
    const GOTPCREL32_LO: RelocationType = RelocationType::relative(8, 4).indirect();
    const GOTPCREL32_HI: RelocationType = RelocationType::relative(9, 4).indirect().high();
    const REL32_LO: RelocationType = RelocationType::relative(10, 4);
    const REL32_HI: RelocationType = RelocationType::relative(11, 4).high();
    /// It has no symbol, and adds the address at which the file is loaded.
    pub(in crate::emit) const RELATIVE64: RelocationType = RelocationType::absolute(13, 8);

    const fn absolute(number: u32, bytes: usize) -> RelocationType {
        RelocationType {
            number,
            bytes,
            is_relative: false,
            is_indirect: false,
            is_high_half: false,
        }
    }

    const fn relative(number: u32, bytes: usize) -> RelocationType {
        RelocationType { is_relative: true, ..RelocationType::absolute(number, bytes) }
    }

    const fn high(self) -> RelocationType {
        RelocationType { is_high_half: true, ..self }
    }

    const fn indirect(self) -> RelocationType {
        RelocationType { is_indirect: true, ..self }
    }

    pub(in crate::emit) fn numbered(number: u32) -> Option<RelocationType> {
        let data = [Self::ABS64, Self::REL32, Self::REL64, Self::ABS32, Self::RELATIVE64];
        let halves = [Self::ABS32_LO, Self::ABS32_HI, Self::REL32_LO, Self::REL32_HI];
        let indirect = [Self::GOTPCREL32_LO, Self::GOTPCREL32_HI];
        data.into_iter().chain(halves).chain(indirect).find(|it| it.number == number)
    }

    pub(super) fn of_literal(relocation: Relocation) -> RelocationType {
        match relocation {
            Relocation::Rel32Lo => Self::REL32_LO,
            Relocation::Rel32Hi => Self::REL32_HI,
            Relocation::GotRel32Lo => Self::GOTPCREL32_LO,
            Relocation::GotRel32Hi => Self::GOTPCREL32_HI,
            Relocation::Abs32Lo => Self::ABS32_LO,
            Relocation::Abs32Hi => Self::ABS32_HI,
        }
    }

    /// Fills in the place that starts `bytes` and has the address `place`, unless it does not fit.
    pub(in crate::emit) fn apply(self, bytes: &mut [u8], place: u64, target: u64) -> Option<()> {
        let value = target.wrapping_sub(if self.is_relative { place } else { 0 });
        let value = if self.is_high_half { value >> 32 } else { value };
        bytes.get_mut(..self.bytes)?.copy_from_slice(&value.to_le_bytes()[..self.bytes]);
        Some(())
    }
}
