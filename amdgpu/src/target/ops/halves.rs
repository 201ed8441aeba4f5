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
