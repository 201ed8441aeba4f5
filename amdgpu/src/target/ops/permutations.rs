//! The ops that move values between the lanes of a wave in fixed patterns, and which lane each reads.

use eggfold_engine::op_prelude::*;

/// `value` from the lane that `pattern` names; zero if that is not active.
#[op(intrinsic = "llvm.amdgcn.ds.swizzle", effect = Convergent, variance = Divergent, immediates = [pattern], cost = 4)]
pub fn ds_swizzle(value: I32, pattern: I32) -> I32 {}

/// The lane that one reads under a pattern of [`ds_swizzle()`].
pub(crate) fn swizzled_lane(lane: usize, pattern: usize) -> usize {
    let (mask, second, third) = (pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31);
    let within = match pattern & 0xffff {
        ..0x8000 => (lane & mask | second) ^ third,
        0x8000..0xc000 => lane & !3 | pattern >> (lane % 4 * 2) & 3,
        0xc000..0xe000 => {
            lane & mask | (lane + if third & 1 == 1 { 32 - second } else { second }) & !mask
        }
        _ => usize::from((lane as u8).reverse_bits() >> 3) >> mask.count_ones() | lane & mask,
    };
    lane & 32 | within & 31
}

/// `source` from the lane of the same row of 16 that four bits of `high:low` name. If that lane is
/// not active it is read all the same, or else gives zero, or else `old`, as the flags say.
#[op(intrinsic = "llvm.amdgcn.permlane16.{r}", effect = Convergent, variance = Divergent,
    shape = LikeOperand(0), immediates = [fetches_inactive, bound_control])]
pub fn permlane16<T: AnyType>(
    old: T,
    source: T,
    low: I32,
    high: I32,
    fetches_inactive: I1,
    bound_control: I1,
) -> T {
}

/// The same from the neighbouring row.
#[op(intrinsic = "llvm.amdgcn.permlanex16.{r}", effect = Convergent, variance = Divergent,
    shape = LikeOperand(0), immediates = [fetches_inactive, bound_control])]
pub fn permlanex16<T: AnyType>(
    old: T,
    source: T,
    low: I32,
    high: I32,
    fetches_inactive: I1,
    bound_control: I1,
) -> T {
}

/// Either of those on a dword. `fields` has the two flags, and then whether it crosses rows.
#[op(effect = Convergent, variance = Divergent, immediates = [fields])]
pub fn permute_rows(old: I32, source: I32, selectors: I64, fields: I32) -> I32 {}

/// The lane that one reads under those selectors.
pub(crate) fn selected_lane(lane: usize, selectors: u64, crosses: bool) -> usize {
    (lane & !15) ^ if crosses { 16 } else { 0 } | (selectors >> (lane % 16 * 4)) as usize & 15
}

/// `source` from the other half of a wave of 64.
#[op(intrinsic = "llvm.amdgcn.permlane64.{r}", effect = Convergent, variance = Divergent)]
pub fn permlane64<T: AnyType>(source: T) -> T {}

/// The pair of `low` and `high`, after the odd runs of so many `lanes` in the one have changed places
/// with the even runs in the other.
#[op(effect = Convergent, variance = Divergent, immediates = [lanes])]
pub fn swap_rows(low: I32, high: I32, lanes: I32) -> I64 {}

/// Which operand of [`swap_rows()`] a half of the result comes from, and from which lane.
pub(crate) fn swapped_source(half: usize, lane: usize, lanes: usize) -> (usize, usize) {
    if (lane & lanes != 0) == (half == 0) { (1 - half, lane ^ lanes) } else { (half, lane) }
}
