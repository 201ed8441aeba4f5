//! The ops on two 16-bit values in one dword. They join halves, express the modifiers of packed
//! instructions, and lift such an instruction's meaning from one half to the whole dword, so that
//! the rules for packed math can be proved.

use eggfold_engine::ir::Type;
use eggfold_engine::op::Op;
use eggfold_engine::op_prelude::*;

use super::pseudo::Pseudo;
use crate::target::isa::{self, Role};

/// The dword with these halves, each frozen, so that poison in one leaves the other alone.
#[op(hides_poison)]
pub fn pack(eval: &mut Eval, low: I16, high: I16) -> I32 {
    let mut frozen =
        |operand: usize, half: Bits| eval.is_poison(operand).select(eval.choose(16), half);
    frozen(1, high).concat(frozen(0, low))
}

/// A packed instruction's meaning on each half of its operands.
fn on_each_half<const N: usize>(eval: &Eval, lane: Op, ty: Type, operands: [Bits; N]) -> Bits {
    let half = |low: u32| {
        let mut halves = operands.map(|pair| pair.extract(low, 16));
        lane.compute(&mut halves, ty, eval.mode()).unwrap_or(halves[0])
    };
    half(16).concat(half(0))
}

/// A source of a packed instruction. Selection replaces this by the form of that source.
#[op(cost = 0)]
pub fn pair_source(pair: I32) -> I32 {
    pair
}

/// The same for floats, whose signs can change too.
#[op(cost = 0)]
pub fn signed_pair_source(pair: I32) -> I32 {
    pair
}

/// The `op_sel` modifiers. Bits 0 and 1 of `crossed` give the low and the high lane the other half.
#[op(data = Pseudo::Swizzle, cost = 0, immediates = [crossed])]
pub fn swizzle(pair: I32, crossed: I32) -> I32 {
    let (low, high) = (pair.extract(0, 16), pair.extract(16, 16));
    crossed.bit(1).select(low, high).concat(crossed.bit(0).select(high, low))
}

/// The `neg_lo` and `neg_hi` modifiers, for the sign bits that are set in `signs`.
#[op(data = Pseudo::NegateHalves, cost = 0, immediates = [signs])]
pub fn neg_halves(pair: I32, signs: I32) -> I32 {
    pair ^ (signs & 0x8000_8000u32)
}

/// The `clamp` modifier on both halves.
#[op(data = Pseudo::Clamp, cost = 0)]
pub fn clamp_halves(eval: &mut Eval, pair: I32) -> I32 {
    on_each_half(eval, super::clamp_modifier::OP, Type::F16, [pair])
}

macro_rules! packed_ops {
    ($($name:ident($($operand:ident),*) = $lane:ident of $instruction:ident, $role:ident, $ty:ident;)*) => {$(
        #[doc = concat!("`", stringify!($lane), "` on both halves.")]
        #[op(data = Pseudo::Packed(isa::$instruction::OPCODE, Role::$role))]
        pub fn $name(eval: &mut Eval, $($operand: I32),*) -> I32 {
            on_each_half(eval, isa::$lane::OP, Type::$ty, [$($operand),*])
        }
    )*};
}

packed_ops! {
    pk_add(a, b) = v_pk_add_u16 of v_pk_add_u16, Result, I16;
    pk_sub(a, b) = v_pk_sub_u16 of v_pk_sub_u16, Result, I16;
    pk_mul(a, b) = v_pk_mul_lo_u16 of v_pk_mul_lo_u16, Result, I16;
    pk_mad(a, b, c) = v_pk_mad_u16 of v_pk_mad_u16, Result, I16;
    pk_umin(a, b) = v_pk_min_u16 of v_pk_min_u16, Result, I16;
    pk_umax(a, b) = v_pk_max_u16 of v_pk_max_u16, Result, I16;
    pk_smin(a, b) = v_pk_min_i16 of v_pk_min_i16, Result, I16;
    pk_smax(a, b) = v_pk_max_i16 of v_pk_max_i16, Result, I16;
    pk_uadd_sat(a, b) = v_pk_add_u16_clamp of v_pk_add_u16, Clamped, I16;
    pk_usub_sat(a, b) = v_pk_sub_u16_clamp of v_pk_sub_u16, Clamped, I16;
    pk_sadd_sat(a, b) = v_pk_add_i16_clamp of v_pk_add_i16, Clamped, I16;
    pk_ssub_sat(a, b) = v_pk_sub_i16_clamp of v_pk_sub_i16, Clamped, I16;
    pk_shl(count, a) = v_pk_lshlrev_b16 of v_pk_lshlrev_b16, Result, I16;
    pk_lshr(count, a) = v_pk_lshrrev_b16 of v_pk_lshrrev_b16, Result, I16;
    pk_ashr(count, a) = v_pk_ashrrev_i16 of v_pk_ashrrev_i16, Result, I16;
    pk_fadd(a, b) = v_pk_add_f16 of v_pk_add_f16, Result, F16;
    pk_fmul(a, b) = v_pk_mul_f16 of v_pk_mul_f16, Result, F16;
    pk_fma(a, b, c) = v_pk_fma_f16 of v_pk_fma_f16, Result, F16;
    pk_fmin(a, b) = v_pk_min_f16 of v_pk_min_f16, Result, F16;
    pk_fmax(a, b) = v_pk_max_f16 of v_pk_max_f16, Result, F16;
}
