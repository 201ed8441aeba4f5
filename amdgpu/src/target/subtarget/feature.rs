//! The facts in which chips differ, and sets of them.
//!
//! A feature means one thing. Two facts get two features even if the same chips have both, because
//! the next chip may have only one of them. [`chips`](super::chips) says which chip has which.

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
    /// The chip can run with error correction in its SRAM, and a target id says whether code minds.
    #[doc(hidden)]
    SramEcc,
    /// A `scratch_*` instruction may have no address register.
    #[doc(hidden)]
    ScratchWithoutBase,
    /// A `scratch_*` instruction may have both address registers.
    #[doc(hidden)]
    ScratchTwoBases,
    /// A scalar load may have both a register offset and a constant one.
    #[doc(hidden)]
    ScalarTwoOffsets,
    /// Wait states are due before vector memory reads an SGPR that the vector unit has just written.
    #[doc(hidden)]
    VmemReadsSgprHazard,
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
    /// A wait state is due between a scalar write of `m0` and an implicit read of it.
    #[doc(hidden)]
    M0WriteHazard,
    /// Two writes of one hardware register need two wait states between them, not one.
    #[doc(hidden)]
    SlowSetreg,
    /// Only an ALU write of all of `vcc` updates the flag that says whether it is zero.
    #[doc(hidden)]
    StaleVccz,
    /// `v_sin_f32` and `v_cos_f32` take an angle of only a few turns.
    #[doc(hidden)]
    TrigReducedRange,
    /// A SIMD holds 1024 VGPRs of 32 lanes, not 256 of 64.
    #[doc(hidden)]
    LargeVgprFile,
    /// A SIMD holds half as many VGPRs again: 1536.
    #[doc(hidden)]
    LargerVgprFile,
    /// A wave may issue an instruction while the ALU still works on its last ones.
    #[doc(hidden)]
    PipelinedAlu,
    /// A tuple of VGPRs must start at an even register.
    #[doc(hidden)]
    AlignedVgprTuples,
    /// Every wave gets all SGPRs, so a program does not say how many it needs.
    #[doc(hidden)]
    FixedSgprAllocation,
    /// Instructions are fetched some cache lines ahead, also past the end of the code.
    #[doc(hidden)]
    InstructionPrefetch,
    /// `v_cmpx_*` writes `exec` and no other mask.
    #[doc(hidden)]
    CmpxWritesOnlyExec,
    /// `ds_permute_b32` and `ds_bpermute_b32` reach only within a run of 32 lanes.
    #[doc(hidden)]
    HalfWaveCrossbar,
    /// `v_xnor_b32`.
    #[doc(hidden)]
    VectorXnor,
    /// `clamp` makes integer arithmetic saturate.
    #[doc(hidden)]
    IntegerClamp,
    /// `ds_add_f32`.
    #[doc(hidden)]
    LdsFloatAdd,
    /// Memory instructions have the `dlc` bit, which bypasses the shader array's cache.
    #[doc(hidden)]
    DlcBit,
    /// A shader has a mode bit that makes its loads and samples return in order.
    #[doc(hidden)]
    OrderedMemoryMode,
    /// `flat_*` instructions take a constant offset.
    #[doc(hidden)]
    FlatOffsets,
    /// Instructions can name `flat_scratch` as a pair of SGPRs.
    #[doc(hidden)]
    FlatScratchRegister,
    /// The scratch base is a 64-bit address, not a size and an offset.
    #[doc(hidden)]
    FlatScratchIsAddress,
    /// Buffer instructions have the `addr64` mode.
    #[doc(hidden)]
    BufferAddress64,
    /// A scratch access checks the range of its register before it adds its constant offset.
    #[doc(hidden)]
    ScratchChecksBaseAlone,
    /// One access to scratch memory may be wider than a dword.
    #[doc(hidden)]
    WideScratchAccess,
    /// Global accesses need no alignment under [`Feature::UnalignedAccessMode`].
    #[doc(hidden)]
    UnalignedGlobalAccess,
    /// LDS accesses need no alignment under [`Feature::UnalignedAccessMode`].
    #[doc(hidden)]
    UnalignedLdsAccess,
    /// Exports have the `vm` bit.
    #[doc(hidden)]
    ExportValidMask,
    /// The export target `null`.
    #[doc(hidden)]
    NullExport,
    /// The export targets `param0` to `param31`.
    #[doc(hidden)]
    ParameterExports,
    /// The export target `prim`.
    #[doc(hidden)]
    PrimitiveExport,
    /// The export target `pos4`.
    #[doc(hidden)]
    FifthPositionExport,
    /// The chip can run with [`Feature::Xnack`], and a target id says whether code minds.
    #[doc(hidden)]
    XnackSupport,
    /// It stands for a family of chips, and its code runs on each of them.
    #[doc(hidden)]
    Generic,
    /// Shaders can export, with no further care.
    #[doc(hidden)]
    Exports,
    /// A wave has up to 256 accumulator registers, which come from the same file as its VGPRs.
    #[doc(hidden)]
    Accumulators,
    /// Arithmetic on pairs of floats, and `v_pk_mov_b32`.
    #[doc(hidden)]
    PackedF32,
    /// `v_fmac_f64`, which takes the 32-bit encoding of `v_mul_legacy_f32`.
    #[doc(hidden)]
    FmacF64,
    /// `v_fmaak_f32` and `v_fmamk_f32`.
    #[doc(hidden)]
    FmaLiterals,
    /// `v_mov_b64`.
    #[doc(hidden)]
    WideMove,
    /// `v_lshl_add_u64`.
    #[doc(hidden)]
    WideShiftAdd,
    /// `v_bitop3_b32` and `v_bitop3_b16`.
    #[doc(hidden)]
    TruthTables,
    /// `v_minimum3_f32` and `v_maximum3_f32`.
    #[doc(hidden)]
    Minimum3,
    /// The scalar unit computes with floats and halves.
    #[doc(hidden)]
    ScalarFloat,
    /// `global_atomic_add_f32`.
    #[doc(hidden)]
    GlobalFloatAdd,
    /// `flat_atomic_add_f32`.
    #[doc(hidden)]
    FlatFloatAdd,
    /// The DPP control `row_newbcast`, which is `row_share` by another name.
    #[doc(hidden)]
    DppRowBroadcast,
    /// A workgroup may have 160 KiB of LDS.
    #[doc(hidden)]
    LargeLds,
    /// Hardware can put a kernel's first arguments in SGPRs.
    #[doc(hidden)]
    KernargPreload,
    /// The workgroup's coordinates are in two of the trap handler's registers.
    #[doc(hidden)]
    ArchitectedSgprs,
    /// The second-level cache may hold stores back until `buffer_wbl2`.
    #[doc(hidden)]
    CacheWriteback,
    /// Memory instructions have `sc0`, `sc1` and `nt` in place of `glc` and `slc`.
    #[doc(hidden)]
    ScopeBits,
    /// Memory instructions have a scope and a temporal hint in place of cache bits.
    #[doc(hidden)]
    ScopeField,
    /// Loads, stores, LDS and scalar memory each have a counter and a wait instruction.
    #[doc(hidden)]
    SplitCounters,
    /// A wave signals a barrier by one instruction, and waits for it by another.
    #[doc(hidden)]
    SplitBarrier,
    /// Loads count down in order, but may write their VGPRs in another.
    #[doc(hidden)]
    UnorderedLoadWrites,
    /// The mode register has no IEEE bit and no bit for `clamp`: a NaN is always clamped to zero.
    #[doc(hidden)]
    NoIeeeMode,
    /// `s_getpc_b64` gives 48 bits, and does not extend their sign.
    #[doc(hidden)]
    ShortProgramCounter,
    /// The registers of a scratch address may be negative.
    #[doc(hidden)]
    SignedScratchBase,
    /// Erratum: with two scratch bases, a carry out of the low two bits goes astray.
    #[doc(hidden)]
    ScratchSwizzleBug,
    /// Erratum: a 64-bit shift misreads an amount in the wave's last VGPR.
    #[doc(hidden)]
    ShiftAmountBug,
    /// Wait states are due before the vector ALU reads its own SGPRs, transcendentals or parts.
    #[doc(hidden)]
    SlowForwarding,
    /// Erratum: `v_permlane16` may not come right after `v_cmpx`.
    #[doc(hidden)]
    CmpxPermlaneHazard,
    /// Erratum: once the vector ALU has read an SGPR, later writes of it must be awaited.
    #[doc(hidden)]
    SgprReadHazard,
    /// The scalar offset of a buffer access cannot be a constant.
    #[doc(hidden)]
    RegisterBufferOffset,
    /// The matrix instructions of CDNA 2.
    #[doc(hidden)]
    Mfma,
    /// Those of them on few bytes or bfloats, which CDNA 3 has dropped.
    #[doc(hidden)]
    NarrowMfma,
    /// The matrix instructions of CDNA 3, with its names, numbers and timing for the older ones.
    #[doc(hidden)]
    Cdna3Mfma,
    /// The matrix instructions of CDNA 4, with its timing.
    #[doc(hidden)]
    Cdna4Mfma,
    /// Matrix instructions on floats with a shortened fraction.
    #[doc(hidden)]
    Xf32Mfma,
    /// Eight-bit floats have no negative zero and no infinity, unlike those of the OCP standard.
    #[doc(hidden)]
    UnsignedZeroFp8,
    /// Dot products of halves, and of unsigned bytes and nibbles.
    #[doc(hidden)]
    DotProducts,
    /// Those of signed bytes and nibbles, and of 16-bit integers.
    #[doc(hidden)]
    SignedDots,
    /// `v_dot2_f32_bf16`.
    #[doc(hidden)]
    BfloatDot,
    /// Dot products in 32 bits, which add to their result.
    #[doc(hidden)]
    AccumulatingDots,
    /// Those of them on nibbles and on 16-bit integers.
    #[doc(hidden)]
    NarrowAccumulatingDots,
    /// Conversions between floats and 8-bit floats.
    #[doc(hidden)]
    Fp8Conversions,
    /// Those with a scale, and rounding to `bfloat`.
    #[doc(hidden)]
    Cdna4Conversions,
    /// `v_permlane16_swap_b32` and `v_permlane32_swap_b32`.
    #[doc(hidden)]
    RowSwaps,
    /// Loads of three and four dwords go straight to LDS, and loads from there can transpose.
    #[doc(hidden)]
    Cdna4Lds,
    /// Global and buffer atomics that add two halves.
    #[doc(hidden)]
    PackedHalfAdd,
    /// Flat and LDS atomics that do, and those and global ones that add two `bfloat`s.
    #[doc(hidden)]
    PackedFloatAdds,
    /// The buffer atomic that adds two `bfloat`s.
    #[doc(hidden)]
    BufferBfloatAdd,
    /// Float atomics work on fine-grained memory up to the scope of the device.
    #[doc(hidden)]
    RemoteFloatAtomics,
}

/// A set of features. It has room for 192.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FeatureSet([u64; 3]);

impl FeatureSet {
    #[inline]
    pub(crate) const fn contains(&self, feature: Feature) -> bool {
        self.0[feature as usize / 64] >> (feature as u32 % 64) & 1 == 1
    }

    /// The same set with a feature added or removed.
    pub(crate) fn with(mut self, feature: Feature, is_member: bool) -> FeatureSet {
        let (word, bit) = (&mut self.0[feature as usize / 64], feature as u32 % 64);
        *word = *word & !(1 << bit) | u64::from(is_member) << bit;
        self
    }
}

impl FromIterator<Feature> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> FeatureSet {
        features.into_iter().fold(FeatureSet::default(), |set, feature| set.with(feature, true))
    }
}
