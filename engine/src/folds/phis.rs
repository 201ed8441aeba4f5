//! Phis of two values. An arm does not fire where a value would be used before it exists.

use super::forms::*;

/// A phi that has nothing to choose.
#[combine(predicates = [WritesIr])]
fn settled_phi<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        phi(_, x, x) | phi(_, x, Poison) | phi(_, Poison, x) => x,
        phi(_, x, Undef) | phi(_, Undef, x) if never_poison(x) => x,
    }
}

/// What both sides do is done once, after they meet.
#[combine(predicates = [WritesIr], each(op = [add, sub, and, or, xor, shl, lshr, ashr]))]
fn sink_arithmetic<T: Int>(root: V<T>) -> V<T> {
    match root {
        phi(e, a @ op(x, z, [f @ ..]), b @ op(y, z, [f @ ..])) if one_use(a) && one_use(b) => {
            op(phi(e, x, y), z, [f])
        }
    }
}

/// The same, where the left operands are alike and the op does not commute.
#[combine(predicates = [WritesIr], each(op = [sub, shl, lshr, ashr]))]
fn sink_with_left_operand<T: Int>(root: V<T>) -> V<T> {
    match root {
        phi(e, a @ op(z, x, [f @ ..]), b @ op(z, y, [f @ ..])) if one_use(a) && one_use(b) => {
            op(z, phi(e, x, y), [f])
        }
    }
}

/// So is a cast.
#[combine(predicates = [WritesIr], each(cast = [zext, sext, trunc]))]
fn sink_cast<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        phi(e, a @ cast(x @ U, [f @ ..]), b @ cast(y @ U, [f @ ..]))
            if one_use(a) && one_use(b) =>
        {
            cast(phi(e, x, y), [f])
        }
    }
}

/// And a comparison.
#[combine(predicates = [WritesIr])]
fn sink_comparison<T: Int>(root: I1) -> I1 {
    match root {
        phi(e, a @ icmp(p, x @ T, z), b @ icmp(p, y, z)) if one_use(a) && one_use(b) => {
            icmp(p, phi(e, x, y), z)
        }
    }
}

/// And a step from one base.
#[combine(predicates = [WritesIr])]
fn sink_step<P: Pointer, I: Int>(root: P) -> P {
    match root {
        phi(
            e,
            a @ getelementptr::<P, I>(p, i, s, [f @ ..]),
            b @ getelementptr(p, j, s, [f @ ..]),
        ) if one_use(a) && one_use(b) => getelementptr(p, phi(e, i, j), s, [f]),
    }
}

/// Arithmetic on a phi of constants is done on each constant.
#[combine(predicates = [WritesIr], each(op = [add, mul, and, or, xor, shl, lshr, ashr]))]
fn fold_into_phi<T: Int>(root: V<T>) -> V<T> {
    match root {
        op(joined @ phi(e, a, b), c)
            if is_constant(a) && is_constant(b) && is_constant(c) && one_use(joined) =>
        {
            phi(e, op(a, c), op(b, c))
        }
    }
}

/// So is a cast.
#[combine(predicates = [WritesIr], each(cast = [zext, sext, trunc]))]
fn cast_into_phi<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        cast(joined @ phi::<U>(e, a @ Const, b @ Const)) if one_use(joined) => {
            phi(e, cast(a), cast(b))
        }
    }
}

/// And a comparison.
#[combine(predicates = [WritesIr])]
fn compare_into_phi<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p, joined @ phi::<T>(e, a @ Const, b @ Const), c @ Const) if one_use(joined) => {
            phi(e, icmp(p, a, c), icmp(p, b, c))
        }
    }
}

/// A condition that only tells the edge makes its `select` a phi.
#[combine(predicates = [WritesIr])]
fn select_by_edge<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        select(phi(e, true, false), x, y) | select(phi(e, false, true), y, x) => phi(e, x, y),
    }
}

/// So is a difference from a constant.
#[combine(predicates = [WritesIr])]
fn subtract_phi<T: Int>(root: V<T>) -> V<T> {
    match root {
        sub(c, joined @ phi(e, a, b))
            if is_constant(a) && is_constant(b) && is_constant(c) && one_use(joined) =>
        {
            phi(e, sub(c, a), sub(c, b))
        }
    }
}
