//! Chips as sets of features. Code asks for a feature, never for a chip.

use std::ops::RangeInclusive;

use crate::target::features::Chosen;
use crate::target::isa::Format;

/// A family of chips that share their instruction names and encodings. A later one is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Generation {
    /// GCN 2.
    Gfx7,
    /// GCN 5.
    Gfx9,
    /// RDNA 2.
    Gfx10,
    /// RDNA 3.
    Gfx11,
}

/// Something that only some chips have.
// The hidden ones matter to the passes after selection alone, and change with them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// `v_min_legacy_f32` and `v_max_legacy_f32`.
    FminFmaxLegacy,
    /// 16-bit integer and float arithmetic.
    Alu16,
    /// Arithmetic on pairs of 16-bit values.
    PackedMath,
    /// 16-bit results clear the high half of their register, but for a few instructions.
    ZeroesHighHalf,
    /// The 32-bit encodings of 16-bit instructions name halves, and so reach only 128 registers.
    #[doc(hidden)]
    True16,
    /// 1/(2π) is an inline constant.
    InlineInv2Pi,
    /// Vector addition without a carry-out.
    AddNoCarry,
    /// `v_mad_f32`, `v_mac_f32`, `v_madak_f32` and `v_madmk_f32`.
    MadMacF32,
    /// `v_fmac_f32`.
    FmacF32,
    /// `v_fma_f32` runs at full rate.
    FastFmaF32,
    /// `v_mad_mix_f32` and its kin.
    MadMix,
    /// `v_fma_mix_f32` and its kin.
    FmaMix,
    /// Minimum, maximum and median obey the denormal mode.
    MinMaxFlush,
    /// `s_denorm_mode` and `s_round_mode`.
    DenormModeInst,
    /// Sub-dword addressing.
    Sdwa,
    /// Data-parallel primitives.
    Dpp,
    /// The DPP controls that cross rows: broadcasts and whole-wave shifts.
    DppBroadcasts,
    /// The DPP controls `row_share` and `row_xmask`.
    DppRowShare,
    /// DPP on the 64-bit encodings.
    Vop3Dpp,
    /// A literal in the 64-bit encodings.
    Vop3Literal,
    /// Two scalar values on the constant bus.
    WideConstantBus,
    /// Waves of 32 lanes.
    Wave32,
    /// Two vector operations in one instruction.
    DualIssue,
    /// The `null` register.
    #[doc(hidden)]
    NullRegister,
    /// `global_*` and `scratch_*` instructions.
    GlobalInsts,
    /// `src_shared_base` and `src_private_base`.
    ApertureRegisters,
    /// Hardware sets up the scratch base, and scratch is reached by `scratch_*` instructions.
    ArchitectedFlatScratch,
    /// The scratch base is a hardware register that `s_setreg_b32` writes.
    #[doc(hidden)]
    FlatScratchBySetreg,
    /// LDS accesses are checked against the limit in `m0`.
    #[doc(hidden)]
    LdsLimitInM0,
    /// Loads into one half of a register keep the other.
    D16Loads,
    /// Stores have a counter of their own, `vscnt`.
    #[doc(hidden)]
    StoreCounter,
    /// A barrier may be entered with memory operations outstanding.
    #[doc(hidden)]
    BackOffBarrier,
    /// The waves of a workgroup may sit behind different first-level caches.
    #[doc(hidden)]
    WorkgroupProcessors,
    /// The three work-item ids share `v0`.
    #[doc(hidden)]
    PackedWorkitemIds,
    /// Exports of two pairs of halves.
    CompressedExport,
    /// A workgroup is kept to one compute unit, and so to one first-level cache.
    #[doc(hidden)]
    CuMode,
    /// Memory takes accesses that are not aligned, since the runtime has turned that mode on.
    #[doc(hidden)]
    UnalignedAccessMode,
    /// The runtime installs a handler for `s_trap`.
    #[doc(hidden)]
    TrapHandler,
    /// The trap handler can ask hardware which queue the wave came from.
    #[doc(hidden)]
    QueueDoorbell,
    /// Callers reach their stack by `scratch_*` instructions, and so pass no scratch resource.
    #[doc(hidden)]
    FlatScratchCalls,
    /// Erratum: `s_trap 2` does nothing in a privileged wave.
    #[doc(hidden)]
    TrapMayBeIgnored,
    /// Software must count wait states between some instructions.
    #[doc(hidden)]
    WaitStates,
    /// A run of memory instructions may be replayed after a page fault.
    #[doc(hidden)]
    Xnack,
    /// A `scratch_*` instruction may have no address register.
    #[doc(hidden)]
    ScratchWithoutBase,
    /// A `scratch_*` instruction may have both address registers.
    #[doc(hidden)]
    ScratchTwoBases,
    /// A scalar load may have both a register offset and a constant one.
    #[doc(hidden)]
    ScalarTwoOffsets,
    /// Wait states are also due before vector memory reads a fresh SGPR, and after writing `m0`.
    #[doc(hidden)]
    MoreWaitStates,
    /// Erratum: a scalar load in flight may corrupt the flag that says whether `vcc` is zero.
    #[doc(hidden)]
    VcczBug,
    /// Erratum: a wave of 32 needs sixteen preloaded SGPRs.
    #[doc(hidden)]
    UserSgprInitBug,
    /// Erratum: the result of `v_mad_u64_u32` may not overlap its sources.
    #[doc(hidden)]
    MadForwardingBug,
    /// Erratum: a transcendental's result is not forwarded to the next few vector instructions.
    #[doc(hidden)]
    TransUseHazard,
    /// Erratum: in waves of 64, results and masks are forwarded to only half of the lanes.
    #[doc(hidden)]
    Wave64ForwardingHazards,
}

use Feature::*;

impl Feature {
    pub(crate) const fn bit(self) -> u64 {
        1 << self as u32
    }
}

const fn set(features: &[Feature]) -> u64 {
    match features {
        [] => 0,
        [first, rest @ ..] => first.bit() | set(rest),
    }
}

const GFX7: u64 = set(&[FminFmaxLegacy, MadMacF32, ZeroesHighHalf, LdsLimitInM0])
    | set(&[CompressedExport, WaitStates, VcczBug, TrapHandler]);
const SINCE_GFX9: u64 =
    set(&[Alu16, PackedMath, InlineInv2Pi, AddNoCarry, FastFmaF32, MinMaxFlush])
        | set(&[Dpp, GlobalInsts, ApertureRegisters, ScalarTwoOffsets])
        | set(&[UnalignedAccessMode, TrapHandler, QueueDoorbell]);
const GFX9: u64 = SINCE_GFX9
    | set(&[ZeroesHighHalf, MadMacF32, Sdwa, DppBroadcasts, CompressedExport, WaitStates, Xnack])
    | set(&[MoreWaitStates]);
const SINCE_GFX10: u64 = SINCE_GFX9
    | set(&[FmacF32, FmaMix, DenormModeInst, DppRowShare, Vop3Literal, WideConstantBus, Wave32])
    | set(&[NullRegister, D16Loads, StoreCounter, BackOffBarrier, WorkgroupProcessors])
    | set(&[ScratchWithoutBase]);
const GFX10: u64 = SINCE_GFX10 | set(&[Sdwa, FlatScratchBySetreg, CompressedExport]);
const GFX11: u64 = SINCE_GFX10
    | set(&[True16, Vop3Dpp, DualIssue, ArchitectedFlatScratch, PackedWorkitemIds])
    | set(&[MadForwardingBug, TransUseHazard, Wave64ForwardingHazards, ScratchTwoBases])
    | set(&[TrapMayBeIgnored]);

/// Chips that differ in nothing that we use share a row.
const CHIPS: &[(&[&str], Generation, u64)] = &[
    (&["gfx700", "gfx703", "gfx704", "gfx705"], Generation::Gfx7, GFX7),
    (&["gfx701", "gfx702"], Generation::Gfx7, GFX7 | set(&[FastFmaF32])),
    (&["gfx900", "gfx902", "gfx909", "gfx90c"], Generation::Gfx9, GFX9 | set(&[MadMix, D16Loads])),
    (&["gfx904"], Generation::Gfx9, GFX9 | set(&[FmaMix, D16Loads])),
    (&["gfx906"], Generation::Gfx9, GFX9 | set(&[FmaMix, FmacF32])),
    (
        &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"],
        Generation::Gfx10,
        GFX10,
    ),
    (&["gfx1100", "gfx1102"], Generation::Gfx11, GFX11 | set(&[UserSgprInitBug])),
    (&["gfx1101", "gfx1103"], Generation::Gfx11, GFX11),
];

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
    features: u64,
    pub(crate) wave_size: u8,
    pub(crate) chosen: Chosen,
}

impl Subtarget {
    /// The chip of this name, with its default wave size.
    pub fn new(chip: &str) -> Result<Subtarget, SubtargetError> {
        let found = CHIPS.iter().find_map(|&(names, generation, features)| {
            let name = names.iter().find(|name| **name == chip)?;
            let wave_size = if features & set(&[Wave32]) != 0 { 32 } else { 64 };
            Some(Subtarget { name, generation, features, wave_size, chosen: Chosen::default() })
        });
        found.ok_or_else(|| SubtargetError::UnknownChip(chip.to_owned()))
    }

    /// The names of all known chips.
    pub fn chips() -> impl Iterator<Item = &'static str> {
        CHIPS.iter().flat_map(|(names, ..)| names.iter().copied())
    }

    /// The same with a feature turned on or off.
    pub(crate) fn with(self, feature: Feature, is_on: bool) -> Subtarget {
        let features = self.features & !feature.bit() | if is_on { feature.bit() } else { 0 };
        Subtarget { features, ..self }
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
        self.features >> feature as u32 & 1 == 1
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
            Generation::Gfx10 | Generation::Gfx11 => 106,
        }
    }

    /// The most VGPRs that a wave may use if a workgroup of this many work-items is to fit.
    pub(crate) fn vgpr_limit(&self, workgroup_size: u32) -> u32 {
        const SIMDS: u32 = 4;
        let waves = workgroup_size.div_ceil(self.wave_size()).div_ceil(SIMDS).max(1);
        let (file, granule) = match (self.has(Wave32), self.wave_size) {
            (false, _) => (256, 4),
            (true, 32) => (1024, 16),
            (true, _) => (512, 8),
        };
        (file / waves / granule * granule).min(256)
    }

    /// The most LDS bytes that a workgroup may use.
    pub(crate) const fn lds_limit(&self) -> u32 {
        65536
    }

    /// The most scratch bytes that a work-item may use.
    pub(crate) const fn scratch_limit(&self) -> u32 {
        8191 * 1024 / self.wave_size()
    }

    /// The byte offsets that a memory format holds. A scalar load's is also a multiple of four.
    ///
    /// Negative scratch offsets are left out: several generations mishandle them.
    pub(crate) const fn offset_range(&self, format: Format) -> RangeInclusive<i32> {
        match (format, self.generation) {
            (Format::Smem, Generation::Gfx7) => 0..=i32::MAX,
            (Format::Smem, _) => 0..=0xf_ffff,
            (Format::Ds, _) => 0..=0xffff,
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
