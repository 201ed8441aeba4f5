//! The ops that split a wide integer into halves and join them again. Rules use them to express
//! 64-bit and 128-bit ops in dwords. They only name registers, so they cost nothing.

use eggfold_engine::op_prelude::*;

/// Bits 0 to 31.
#[op(cost = 0)]
pub fn low(a: I64) -> I32 {
    a.extract(0, 32)
}

/// Bits 32 to 63.
#[op(cost = 0)]
pub fn high(a: I64) -> I32 {
    a.extract(32, 32)
}

/// The integer with these halves.
#[op(cost = 0)]
pub fn join(low: I32, high: I32) -> I64 {
    high.concat(low)
}

/// Bits 0 to 63.
#[op(cost = 0)]
pub fn low64(a: I128) -> I64 {
    a.extract(0, 64)
}

/// Bits 64 to 127.
#[op(cost = 0)]
pub fn high64(a: I128) -> I64 {
    a.extract(64, 64)
}

/// The integer with these halves.
#[op(cost = 0)]
pub fn join128(low: I64, high: I64) -> I128 {
    high.concat(low)
}

/// The bits of the `bfloat` nearest to a float.
pub(crate) fn nearest_bfloat(float: Bits) -> Bits {
    let op = eggfold_engine::ops::float_to_bfloat::OP;
    let (ty, mode) =
        (eggfold_engine::ir::Type::I16, eggfold_engine::semantics::FloatMode::default());
    op.compute(&mut [float], ty, mode).unwrap_or(float)
}

/// The sums of the halves of two dwords.
pub(crate) fn sum_of_halves(a: Bits, b: Bits) -> Bits {
    a.extract(16, 16).fadd(b.extract(16, 16)).concat(a.zext(16).fadd(b.zext(16)))
}

/// The sums of the `bfloat`s of two dwords.
pub(crate) fn sum_of_bfloats(a: Bits, b: Bits) -> Bits {
    let high = nearest_bfloat((a & -0x1_0000).fadd(b & -0x1_0000));
    high.concat(nearest_bfloat((a << 16).fadd(b << 16)))
}
