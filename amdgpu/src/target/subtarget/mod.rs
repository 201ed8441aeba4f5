//! The chip that code is compiled for, and its limits.
//!
//! It takes a chip's name and gives a [`Subtarget`], which is a set of features and a wave size. Code
//! asks for a feature, never for a chip.

mod chips;
mod feature;
mod target_id;

use std::ops::RangeInclusive;

use self::chips::{CHIPS, ELF_NUMBERS};
pub use self::feature::Feature;
use self::feature::Feature::*;
pub(crate) use self::feature::FeatureSet;
pub(crate) use self::target_id::Setting;
use crate::target::features::Chosen;
use crate::target::isa::Format;

/// A family of chips that share their instruction names and encodings. A later one is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Generation {
    /// GCN 2.
    Gfx7,
    /// GCN 5, and CDNA, which grew from it.
    Gfx9,
    /// RDNA 2.
    Gfx10,
    /// RDNA 3.
    Gfx11,
    /// RDNA 4.
    Gfx12,
}

/// Why a chip or an attribute was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SubtargetError {
    /// No such chip is in the table.
    #[error("unknown chip `{0}`; {help}", help = known_chips(.0))]
    UnknownChip(String),
    /// No such attribute exists.
    #[error(
        "unknown attribute `{0}`; write LLVM's name for a target feature, as in +wavefrontsize64"
    )]
    UnknownAttribute(String),
    /// The attribute asks for code that we cannot make for this chip.
    #[error("the target feature `{0}` is not supported on {1}")]
    UnsupportedAttribute(String, &'static str),
    /// A part of a target id is not a setting of its chip.
    #[error(
        "`{0}` cannot be in a target id of {1}; the settings are `sramecc` and `xnack`, on the \
             chips that have them, once each and with `+` or `-` behind"
    )]
    UnknownSetting(String, &'static str),
    /// The chip has only waves of 64.
    #[error("{0} has no waves of 32 lanes")]
    NoWave32(&'static str),
}

fn known_chips(misspelt: &str) -> String {
    let distance = |chip: &&str| strsim::damerau_levenshtein(chip, &misspelt.to_lowercase());
    let known = Subtarget::chips().collect::<Vec<_>>().join(", ");
    match Subtarget::chips().min_by_key(distance).filter(|chip| distance(chip) <= 1) {
        Some(near) => format!("did you mean `{near}`? The known ones are {known}"),
        None => format!("the known ones are {known}"),
    }
}

/// A chip and its wave size.
///
/// ```
/// # mod eggfold { pub use eggfold_amdgpu as amdgpu; }
/// use eggfold::amdgpu::{Feature, Subtarget};
///
/// let chip = Subtarget::new("gfx1030")?.with_attributes("+wavefrontsize64")?;
/// assert!(chip.has(Feature::Vop3Literal));
/// assert_eq!(chip.wave_size(), 64);
/// # Ok::<(), eggfold::amdgpu::SubtargetError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subtarget {
    name: &'static str,
    generation: Generation,
    features: FeatureSet,
    pub(crate) wave_size: u8,
    /// By [`Setting`]: whether the code needs it on or off, if it minds.
    settings: [Option<bool>; 2],
    pub(crate) chosen: Chosen,
}

impl Subtarget {
    /// The chip of this name or target id, such as `gfx90a:sramecc+:xnack-`, with its default wave
    /// size.
    pub fn new(chip: &str) -> Result<Subtarget, SubtargetError> {
        let mut parts = chip.split(':');
        let chip = parts.next().unwrap_or(chip);
        let found = CHIPS.iter().find_map(|&(names, generation, own)| {
            let name = names.iter().find(|name| **name == chip)?;
            let features = chips::features(generation, own);
            let wave_size = if features.contains(Wave32) { 32 } else { 64 };
            let (settings, chosen) = ([None; 2], Chosen::default());
            Some(Subtarget { name, generation, features, wave_size, settings, chosen })
        });
        let plain = found.ok_or_else(|| SubtargetError::UnknownChip(chip.to_owned()))?;
        parts.try_fold(plain, Subtarget::with_part_of_id)
    }

    /// The names of all known chips.
    pub fn chips() -> impl Iterator<Item = &'static str> {
        CHIPS.iter().flat_map(|(names, ..)| names.iter().copied())
    }

    /// The chip that the header of an ELF file names by this number.
    pub(crate) fn of_elf_number(number: u8) -> Option<Subtarget> {
        Subtarget::new(ELF_NUMBERS.iter().find(|row| row.1 == number)?.0).ok()
    }

    /// What the header of an ELF file calls it.
    pub(crate) fn elf_number(&self) -> u8 {
        ELF_NUMBERS.iter().find(|row| row.0 == self.name).map_or(0, |row| row.1)
    }

    /// The same with a feature turned on or off.
    pub(crate) fn with(self, feature: Feature, is_on: bool) -> Subtarget {
        Subtarget { features: self.features.with(feature, is_on), ..self }
    }

    /// The chip's name, for messages and directives.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Which column of the instruction table applies.
    pub const fn generation(&self) -> Generation {
        self.generation
    }

    /// Whether the chip has a feature.
    #[inline]
    pub const fn has(&self, feature: Feature) -> bool {
        self.features.contains(feature)
    }

    /// The number of lanes in a wave.
    pub const fn wave_size(&self) -> u32 {
        self.wave_size as u32
    }

    /// The number of SGPRs in a lane mask.
    pub(crate) const fn mask_registers(&self) -> u8 {
        self.wave_size / 32
    }

    /// How many scalar values most vector instructions may read.
    /// [`Opcode::constant_bus_limit`](crate::target::isa::Opcode::constant_bus_limit) knows the exceptions.
    pub(crate) const fn constant_bus_limit(&self) -> u32 {
        if self.has(WideConstantBus) { 2 } else { 1 }
    }

    /// The number of SGPRs that code may name, `vcc` and the other special ones apart.
    pub(crate) const fn sgpr_limit(&self) -> u32 {
        match self.generation {
            Generation::Gfx7 => 100,
            Generation::Gfx9 => 102,
            _ => 106,
        }
    }

    /// The most VGPRs that a wave may use if a workgroup of this many work-items is to fit.
    pub(crate) fn vgpr_limit(&self, workgroup_size: u32) -> u32 {
        self.vector_register_limit(workgroup_size).min(256)
    }

    /// The same for VGPRs and accumulator registers together.
    pub(crate) fn vector_register_limit(&self, workgroup_size: u32) -> u32 {
        const SIMDS: u32 = 4;
        let waves = workgroup_size.div_ceil(self.wave_size()).div_ceil(SIMDS).max(1);
        let (file, granule, most) = match (self.has(LargeVgprFile), self.wave_size) {
            _ if self.has(Accumulators) => (512, 8, 512),
            (false, _) => (256, 4, 256),
            (true, 32) => (1024, 16, 256),
            (true, _) => (512, 8, 256),
        };
        (file / waves / granule * granule).min(most)
    }

    /// The most LDS bytes that a workgroup may use.
    pub(crate) const fn lds_limit(&self) -> u32 {
        if self.has(LargeLds) { 160 << 10 } else { 64 << 10 }
    }

    /// The most scratch bytes that a work-item may use.
    pub(crate) const fn scratch_limit(&self) -> u32 {
        8191 * 1024 / self.wave_size()
    }

    /// What the stack pointer grows by for each byte of a lane's frame.
    pub(crate) fn stack_scale(&self) -> u32 {
        if self.has(Feature::ArchitectedFlatScratch) { 1 } else { self.wave_size() }
    }

    /// The byte offsets that a memory format holds. A scalar load's is also a multiple of four.
    ///
    /// Negative scratch offsets are left out: several generations mishandle them.
    pub(crate) const fn offset_range(&self, format: Format) -> RangeInclusive<i32> {
        match (format, self.generation) {
            (Format::Smem, Generation::Gfx7) => 0..=i32::MAX,
            (Format::Ds, _) => 0..=0xffff,
            (Format::Global, Generation::Gfx12) => -0x80_0000..=0x7f_ffff,
            (_, Generation::Gfx12) => 0..=0x7f_ffff,
            (Format::Smem, _) => 0..=0xf_ffff,
            (Format::Buffer, _) => 0..=4095,
            (_, Generation::Gfx7) => 0..=0,
            (Format::Global, Generation::Gfx10) => -2048..=2047,
            (Format::Global, _) => -4096..=4095,
            (Format::Flat | Format::Scratch, Generation::Gfx10) => 0..=2047,
            (Format::Flat | Format::Scratch, _) => 0..=4095,
            _ => 0..=0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_chip_lists_the_known_ones() {
        let message = Subtarget::new("gfx1").unwrap_err().to_string();
        assert!(message.contains("`gfx1`") && message.contains("gfx900, "), "{message}");
    }

    #[test]
    fn each_chip_has_its_own_elf_number() {
        for chip in Subtarget::chips().map(|name| Subtarget::new(name).unwrap()) {
            assert_eq!(Subtarget::of_elf_number(chip.elf_number()), Some(chip));
        }
    }

    #[test]
    fn only_some_chips_have_waves_of_32() {
        let narrow = |chip| Subtarget::new(chip).unwrap().with_attributes("+wavefrontsize32");
        assert_eq!(narrow("gfx900"), Err(SubtargetError::NoWave32("gfx900")));
        assert_eq!(narrow("gfx1100").unwrap().mask_registers(), 1);
    }

    #[test]
    fn a_large_workgroup_leaves_fewer_vgprs() {
        let chip = Subtarget::new("gfx900").unwrap();
        assert_eq!([256, 512, 1024].map(|size| chip.vgpr_limit(size)), [256, 128, 64]);
    }
}
