//! The table of chips. It gives the generation and the features that go with each name.

use super::Feature::{self, *};
use super::FeatureSet;
use super::Generation::{self, *};

#[rustfmt::skip]
const GFX7: &[Feature] = &[
    FminFmaxLegacy, LdsLimitInM0, VcczBug, BufferAddress64, ScratchChecksBaseAlone,
    TrigReducedRange,
];

#[rustfmt::skip]
const GFX9: &[Feature] = &[
    Sdwa, DppBroadcasts, Xnack, VmemReadsSgprHazard, M0WriteHazard, SlowSetreg,
];

#[rustfmt::skip]
const GFX10: &[Feature] = &[
    Sdwa, FlatScratchBySetreg,
];

#[rustfmt::skip]
const GFX11: &[Feature] = &[
    True16, Vop3Dpp, DualIssue, ArchitectedFlatScratch, PackedWorkitemIds, MadForwardingBug,
    TransUseHazard, Wave64ForwardingHazards, ScratchTwoBases, TrapMayBeIgnored,
];

#[rustfmt::skip]
const UNTIL_GFX9: &[Feature] = &[
    MadMacF32, ZeroesHighHalf, WaitStates, StaleVccz, FlatScratchRegister,
];

#[rustfmt::skip]
const UNTIL_GFX10: &[Feature] = &[
    CompressedExport, ExportValidMask, NullExport, ParameterExports,
];

#[rustfmt::skip]
const SINCE_GFX7: &[Feature] = &[
    TrapHandler,
];

#[rustfmt::skip]
const SINCE_GFX9: &[Feature] = &[
    Alu16, PackedMath, InlineInv2Pi, AddNoCarry, FastFmaF32, MinMaxFlush, IntegerClamp, Dpp,
    GlobalInsts, ApertureRegisters, ScalarTwoOffsets, FlatOffsets, FlatScratchIsAddress,
    WideScratchAccess, LdsFloatAdd, UnalignedAccessMode, UnalignedGlobalAccess, UnalignedLdsAccess,
    QueueDoorbell,
];

#[rustfmt::skip]
const SINCE_GFX10: &[Feature] = &[
    FmacF32, FmaMix, VectorXnor, DenormModeInst, DppRowShare, Vop3Literal, WideConstantBus, Wave32,
    LargeVgprFile, FixedSgprAllocation, NullRegister, CmpxWritesOnlyExec, HalfWaveCrossbar,
    InstructionPrefetch, D16Loads, StoreCounter, BackOffBarrier, WorkgroupProcessors, DlcBit,
    OrderedMemoryMode, ScratchWithoutBase, PrimitiveExport, FifthPositionExport, PipelinedAlu,
];

/// The lists of features that all chips of a generation have.
const fn common(generation: Generation) -> &'static [&'static [Feature]] {
    match generation {
        Gfx7 => &[SINCE_GFX7, GFX7, UNTIL_GFX9, UNTIL_GFX10],
        Gfx9 => &[SINCE_GFX7, SINCE_GFX9, GFX9, UNTIL_GFX9, UNTIL_GFX10],
        Gfx10 => &[SINCE_GFX7, SINCE_GFX9, SINCE_GFX10, GFX10, UNTIL_GFX10],
        Gfx11 => &[SINCE_GFX7, SINCE_GFX9, SINCE_GFX10, GFX11],
    }
}

/// The features of a chip that has `own` besides those of its generation.
pub(super) fn features(generation: Generation, own: &[Feature]) -> FeatureSet {
    common(generation).iter().copied().flatten().chain(own).copied().collect()
}

/// What the flags in the header of an ELF file call each chip.
#[rustfmt::skip]
pub(super) const ELF_NUMBERS: &[(&str, u8)] = &[
    ("gfx700", 0x22), ("gfx701", 0x23), ("gfx702", 0x24), ("gfx703", 0x25), ("gfx704", 0x26),
    ("gfx705", 0x3b),
    ("gfx900", 0x2c), ("gfx902", 0x2d), ("gfx904", 0x2e), ("gfx906", 0x2f), ("gfx909", 0x31),
    ("gfx90c", 0x32),
    ("gfx1030", 0x36), ("gfx1031", 0x37), ("gfx1032", 0x38), ("gfx1033", 0x39), ("gfx1034", 0x3e),
    ("gfx1035", 0x3d), ("gfx1036", 0x45),
    ("gfx1100", 0x41), ("gfx1101", 0x46), ("gfx1102", 0x47), ("gfx1103", 0x44),
];

/// Each row has names, their generation, and their features beyond those of that generation. Chips
/// that differ in nothing that we use share a row.
pub(super) const CHIPS: &[(&[&str], Generation, &[Feature])] = &[
    (&["gfx700", "gfx703", "gfx704", "gfx705"], Gfx7, &[]),
    (&["gfx701", "gfx702"], Gfx7, &[FastFmaF32]),
    (&["gfx900", "gfx902", "gfx909", "gfx90c"], Gfx9, &[MadMix, D16Loads]),
    (&["gfx904"], Gfx9, &[FmaMix, D16Loads]),
    (&["gfx906"], Gfx9, &[FmaMix, FmacF32, VectorXnor, SramEcc]),
    (&["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"], Gfx10, &[]),
    (&["gfx1100"], Gfx11, &[UserSgprInitBug, LargerVgprFile]),
    (&["gfx1101"], Gfx11, &[LargerVgprFile]),
    (&["gfx1102"], Gfx11, &[UserSgprInitBug]),
    (&["gfx1103"], Gfx11, &[]),
];
