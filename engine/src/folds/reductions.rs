//! Reductions of a vector to a scalar.

use super::forms::*;

/// These ops give `x` for `x` and `x`, however often they are applied.
#[combine(predicates = [WritesIr], each(
    reduce = [reduce_and, reduce_or, reduce_umin, reduce_umax, reduce_smin, reduce_smax],
))]
fn reduce_equal_lanes<T: Int>(root: T) -> T {
    match root {
        reduce(splat(x)) => x,
    }
}

/// Equal lanes add up to a multiple, and cancel in pairs.
#[combine(predicates = [WritesIr])]
fn sum_equal_lanes<T: Int>(root: T) -> T {
    match root {
        reduce_add(v @ splat(x)) => mul(x, const { v.lanes() }),
        reduce_xor(v @ splat(x)) => and(x, const { -root.bits(v.lanes() % 2) }),
    }
}

/// Two reductions that are joined by their own op are one.
#[combine(predicates = [WritesIr], each(
    op = [add, and, or, xor],
    reduce = [reduce_add, reduce_and, reduce_or, reduce_xor],
))]
fn join_reductions<T: Int>(root: T) -> T {
    match root {
        op(a @ reduce(x), b @ reduce(y)) if one_use(a) && one_use(b) => reduce(op(x, y)),
    }
}

/// Logic can be done before the lanes are widened.
#[combine(predicates = [WritesIr], each(reduce = [reduce_and, reduce_or, reduce_xor]))]
fn reduce_before_extending<T: Int, U: Int>(root: T) -> T {
    match root {
        reduce(wide @ zext(x @ U)) if one_use(wide) => zext(reduce(x)),
        reduce(wide @ sext(x @ U)) if one_use(wide) => sext(reduce(x)),
    }
}
