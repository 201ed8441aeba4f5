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
    Sdwa, DppBroadcasts, Xnack, XnackSupport, VmemReadsSgprHazard, M0WriteHazard, SlowSetreg,
];
#[rustfmt::skip]
const GFX10: &[Feature] = &[
    Sdwa, FlatScratchBySetreg,
    SignedDots, AccumulatingDots,
];
#[rustfmt::skip]
const GFX11: &[Feature] = &[
    Wave64ForwardingHazards, ScratchSwizzleBug,
    AccumulatingDots,
];
#[rustfmt::skip]
const GFX12: &[Feature] = &[
    ScalarFloat, ArchitectedSgprs, ScopeField, SplitCounters, SplitBarrier, UnorderedLoadWrites,
    NoIeeeMode, ShortProgramCounter, SignedScratchBase, SgprReadHazard, LargerVgprFile, Minimum3,
    Exports, RegisterBufferOffset,
    Fp8Conversions, PackedHalfAdd, PackedFloatAdds, BufferBfloatAdd, RemoteFloatAtomics,
];
#[rustfmt::skip]
const UNTIL_GFX9: &[Feature] = &[
    ZeroesHighHalf, WaitStates, StaleVccz, FlatScratchRegister,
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
    FmaLiterals,
    DotProducts,
];
#[rustfmt::skip]
const SINCE_GFX11: &[Feature] = &[
    True16, Vop3Dpp, DualIssue, ArchitectedFlatScratch, PackedWorkitemIds, ScratchTwoBases,
    CmpxPermlaneHazard, GlobalFloatAdd, FlatFloatAdd,
    BfloatDot,
];

/// What the graphics chips before gfx11 have.
#[rustfmt::skip]
const OLD_EXPORTS: &[Feature] = &[
    Exports, CompressedExport, ExportValidMask, NullExport, ParameterExports,
];
#[rustfmt::skip]
const SINCE_GFX906: &[Feature] = &[
    FmaMix, FmacF32, VectorXnor, SramEcc,
    DotProducts, SignedDots,
];
#[rustfmt::skip]
const SINCE_CDNA2: &[Feature] = &[
    Accumulators, AlignedVgprTuples, PackedWorkitemIds, PackedF32, FmacF64, BackOffBarrier, Mfma,
    CacheWriteback, KernargPreload, DppRowBroadcast, GlobalFloatAdd, InstructionPrefetch,
    AccumulatingDots, NarrowAccumulatingDots, PackedHalfAdd,
];
#[rustfmt::skip]
const SINCE_CDNA3: &[Feature] = &[
    ArchitectedFlatScratch, ScratchWithoutBase, ScratchTwoBases, FmaLiterals, WideMove,
    WideShiftAdd, ScopeBits, SlowForwarding, Cdna3Mfma, FlatFloatAdd,
    Fp8Conversions, PackedFloatAdds, RemoteFloatAtomics,
];
#[rustfmt::skip]
const CDNA4: &[Feature] = &[
    Cdna4Mfma, LargeLds, Cdna4Lds, TruthTables, Minimum3,
    BfloatDot, Cdna4Conversions, RowSwaps, BufferBfloatAdd,
];
/// The errata that RDNA 3.5 has mended.
#[rustfmt::skip]
const RDNA3_ERRATA: &[Feature] = &[
    MadForwardingBug, TransUseHazard, TrapMayBeIgnored,
];

/// The lists of features that all chips of a generation have.
const fn common(generation: Generation) -> Lists {
    match generation {
        Gfx7 => &[SINCE_GFX7, GFX7, UNTIL_GFX9, OLD_EXPORTS, &[MadMacF32]],
        Gfx9 => &[SINCE_GFX7, SINCE_GFX9, GFX9, UNTIL_GFX9],
        Gfx10 => &[SINCE_GFX7, SINCE_GFX9, SINCE_GFX10, GFX10, OLD_EXPORTS],
        Gfx11 => &[SINCE_GFX7, SINCE_GFX9, SINCE_GFX10, SINCE_GFX11, GFX11],
        Gfx12 => &[SINCE_GFX7, SINCE_GFX9, SINCE_GFX10, SINCE_GFX11, GFX12],
    }
}

type Lists = &'static [&'static [Feature]];

/// The features of a chip that has `own` besides those of its generation.
pub(super) fn features(generation: Generation, own: Lists) -> FeatureSet {
    common(generation).iter().chain(own).copied().flatten().copied().collect()
}

/// What the flags in the header of an ELF file call each chip.
#[rustfmt::skip]
pub(super) const ELF_NUMBERS: &[(&str, u8)] = &[
    ("gfx700", 0x22), ("gfx701", 0x23), ("gfx702", 0x24), ("gfx703", 0x25), ("gfx704", 0x26),
    ("gfx705", 0x3b),
    ("gfx900", 0x2c), ("gfx902", 0x2d), ("gfx904", 0x2e), ("gfx906", 0x2f), ("gfx909", 0x31),
    ("gfx90c", 0x32), ("gfx90a", 0x3f), ("gfx942", 0x4c), ("gfx950", 0x4f),
    ("gfx1030", 0x36), ("gfx1031", 0x37), ("gfx1032", 0x38), ("gfx1033", 0x39), ("gfx1034", 0x3e),
    ("gfx1035", 0x3d), ("gfx1036", 0x45),
    ("gfx1100", 0x41), ("gfx1101", 0x46), ("gfx1102", 0x47), ("gfx1103", 0x44),
    ("gfx1150", 0x43), ("gfx1151", 0x4a), ("gfx1152", 0x55), ("gfx1153", 0x58),
    ("gfx1200", 0x48), ("gfx1201", 0x4e),
    ("gfx9-generic", 0x51), ("gfx10-3-generic", 0x53),
    ("gfx11-generic", 0x54), ("gfx12-generic", 0x59),
];

/// Each row has names, their generation, and their features beyond those of that generation. Chips
/// that differ in nothing that we use share a row.
#[rustfmt::skip]
pub(super) const CHIPS: &[(&[&str], Generation, Lists)] = &[
    (&["gfx700", "gfx703", "gfx704", "gfx705"], Gfx7, &[]),
    (&["gfx701", "gfx702"], Gfx7, &[&[FastFmaF32]]),
    (&["gfx900", "gfx902", "gfx909", "gfx90c"], Gfx9, &[OLD_EXPORTS, &[MadMacF32, MadMix, D16Loads]]),
    (&["gfx904"], Gfx9, &[OLD_EXPORTS, &[MadMacF32, FmaMix, D16Loads]]),
    (&["gfx906"], Gfx9, &[OLD_EXPORTS, SINCE_GFX906, &[MadMacF32]]),
    (&["gfx90a"], Gfx9, &[SINCE_GFX906, SINCE_CDNA2, &[MadMacF32, NarrowMfma, ShiftAmountBug]]),
    (&["gfx942"], Gfx9, &[SINCE_GFX906, SINCE_CDNA2, SINCE_CDNA3, &[Xf32Mfma, UnsignedZeroFp8]]),
    (&["gfx950"], Gfx9, &[SINCE_GFX906, SINCE_CDNA2, SINCE_CDNA3, CDNA4]),
    (&["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"], Gfx10, &[]),
    (&["gfx1100"], Gfx11, &[RDNA3_ERRATA, &[Exports, UserSgprInitBug, LargerVgprFile]]),
    (&["gfx1101"], Gfx11, &[RDNA3_ERRATA, &[Exports, LargerVgprFile]]),
    (&["gfx1102"], Gfx11, &[RDNA3_ERRATA, &[Exports, UserSgprInitBug]]),
    (&["gfx1103"], Gfx11, &[RDNA3_ERRATA, &[Exports]]),
    (&["gfx1150", "gfx1152", "gfx1153"], Gfx11, &[&[ScalarFloat]]),
    (&["gfx1151"], Gfx11, &[&[ScalarFloat, LargerVgprFile]]),
    (&["gfx1200", "gfx1201"], Gfx12, &[]),
    // A generic target has what all of its chips have, and the errata of any.
    (&["gfx9-generic"], Gfx9, &[OLD_EXPORTS, &[Generic, MadMacF32, D16Loads]]),
    (&["gfx10-3-generic"], Gfx10, &[&[Generic]]),
    (&["gfx11-generic"], Gfx11, &[RDNA3_ERRATA, &[Generic, UserSgprInitBug]]),
    (&["gfx12-generic"], Gfx12, &[&[Generic]]),
];
