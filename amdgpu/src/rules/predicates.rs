//! The named conditions that rules put on a subtarget.
//!
//! An arm needs none just to use an instruction: it is left out on the chips that lack one.

use eggfold_engine::prelude::*;

use crate::target::subtarget::{Feature, Subtarget};

macro_rules! feature_predicates {
    ($($name:ident = $feature:ident,)*) => {$(
        #[doc = concat!("The chip has [`Feature::", stringify!($feature), "`].")]
        #[predicate]
        pub fn $name(subtarget: &Subtarget) -> bool {
            subtarget.has(Feature::$feature)
        }
    )*};
}

feature_predicates! {
    has_fmin_fmax_legacy = FminFmaxLegacy,
    has_alu16 = Alu16,
    has_add_no_carry = AddNoCarry,
    has_packed_math = PackedMath,
    has_fast_fma_f32 = FastFmaF32,
    has_mad_mac_f32 = MadMacF32,
    has_min_max_flush = MinMaxFlush,
    has_global_insts = GlobalInsts,
    has_flat_offsets = FlatOffsets,
    has_architected_flat_scratch = ArchitectedFlatScratch,
    has_trig_reduced_range = TrigReducedRange,
    has_dpp = Dpp,
    has_mfma = Mfma,
    has_scalar_float = ScalarFloat,
    has_sdwa = Sdwa,
    has_vop3_literal = Vop3Literal,
    has_wide_constant_bus = WideConstantBus,
    zeroes_high_half = ZeroesHighHalf,
}

/// A wave has 32 lanes.
#[predicate]
pub fn is_wave32(subtarget: &Subtarget) -> bool {
    subtarget.wave_size() == 32
}

/// Global accesses take offsets of 13 bits, not 12.
#[predicate]
pub fn has_long_global_offsets(subtarget: &Subtarget) -> bool {
    subtarget.offset_range(crate::target::isa::Format::Global).contains(&4095)
}

/// They take offsets of 24 bits.
#[predicate]
pub fn has_huge_global_offsets(subtarget: &Subtarget) -> bool {
    subtarget.offset_range(crate::target::isa::Format::Global).contains(&0x7f_ffff)
}
