//! Minimum, maximum and absolute value.
//!
//! A `select` that spells one becomes the intrinsic, so each fold is written once and serves both.
//! Nothing goes back: the `select` reads each operand twice, which differs if one is undef.

use super::forms::*;

/// A choice of the lesser or the greater.
#[combine(each(
    extreme = [umin, umax, smin, smax], Strict = [Ult, Ugt, Slt, Sgt], Loose = [Ule, Uge, Sle, Sge],
    Opposite = [Ugt, Ult, Sgt, Slt],
))]
fn select_to_extreme<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(icmp(Strict | Loose, x, y), x, y) => extreme(x, y),
        select(icmp(Opposite, x, c @ Const), c, x) => extreme(x, c),
        select(icmp(p @ Const, x, a @ Const), x, b @ Const)
            if splits_at(Region::of(p, a), Strict.code(), b) =>
        {
            extreme(x, b)
        }
        select(icmp(p @ Const, x, a @ Const), b @ Const, x)
            if splits_at(Region::of(p, a).complement(), Strict.code(), b) =>
        {
            extreme(x, b)
        }
        select(icmp(p @ Const, x, a @ Const), add(x, k @ Const), b @ Const)
            if splits_at(Region::of(p, a), Strict.code(), b - k) =>
        {
            add(extreme(x, const { b - k }), k)
        }
        select(icmp(Opposite, x, y), a @ not(x), b @ not(y)) => extreme(a, b),
        select(icmp(Opposite, x, a @ Const), n @ not(x), b @ Const) if a == !b => extreme(n, b),
        select(icmp(Strict, x, a @ Const), b @ Const, n @ not(x)) if a == !b => extreme(n, b),
    }
}

/// Whether a region holds just the values that are beyond `bound` by a strict predicate, with or
/// without the bound itself.
fn splits_at(region: Region, strict: u128, bound: Bits) -> Bits {
    let is = |code: u128| {
        let other = Region::of(Bits::new(4, code), bound);
        region.low.equals(other.low) & region.size.equals(other.size)
    };
    region.is_proper() & (is(strict) | is(strict | 1))
}

/// An operand that is known to win, or that takes part twice.
#[combine(predicates = [WritesIr], each(min = [umin, smin], max = [umax, smax], at_most = [known_ule, known_sle]))]
fn settled_extreme<T: Int>(root: V<T>) -> V<T> {
    match root {
        min(x, y) if at_most(x, y) => x,
        max(x, y) if at_most(x, y) => y,
        min(min(x, y), max(x, y) | min(x, y)) => min(x, y),
        max(max(x, y), min(x, y) | max(x, y)) => max(x, y),
        min(min(x, y), min(x, z)) => min(min(x, y), z),
        max(max(x, y), max(x, z)) => max(max(x, y), z),
        min(m @ min(x, _), max(x, _)) | max(m @ max(x, _), min(x, _)) => m,
        min(max(x, y), max(x, z)) => max(x, min(y, z)),
        max(min(x, y), min(x, z)) => min(x, max(y, z)),
    }
}

/// A clamp whose second test looks at the value before the first limit.
#[combine(predicates = [WritesIr], each(
    inner = [umin, umax, smin, smax], outer = [umax, umin, smax, smin], Beyond = [Ult, Ugt, Slt, Sgt],
    Short = [Ugt, Ult, Sgt, Slt], ordered = [ule, uge, sle, sge],
))]
fn clamp<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(icmp(Beyond, x, a @ Const), a, m @ inner(x, b @ Const)) if a.ordered(b) => {
            outer(m, a)
        }
        select(icmp(Short, x, a @ Const), m @ inner(x, b @ Const), a) if a.ordered(b) => {
            outer(m, a)
        }
    }
}

/// What keeps the order can be done afterwards.
#[combine(predicates = [WritesIr], each(op = [umin, umax, smin, smax], unsigned = [umin, umax, umin, umax], Wrap = [Nuw, Nuw, Nsw, Nsw]))]
fn monotone_operands<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        op(zext(x @ U), zext(y @ U)) => zext(unsigned(x, y)),
        op(sext(x @ U), sext(y @ U)) => sext(op(x, y)),
        op(add(x, z, [Wrap]), add(y, z, [Wrap])) => add(op(x, y), z, [Wrap]),
    }
}

/// The ways to spell an absolute value, and what it ignores.
#[combine]
fn absolute_value<T: Int>(root: V<T>) -> V<T> {
    match root {
        if_negative(x, neg(x), x)
        | select(icmp(Sgt, x, 0), x, neg(x))
        | select(icmp(Slt, x, 1), neg(x), x)
        | smax(x, neg(x))
        | umin(x, neg(x)) => abs(x, false),
        if_negative(x, x, neg(x))
        | select(icmp(Sgt, x, 0), neg(x), x)
        | select(icmp(Slt, x, 1), x, neg(x)) => neg(abs(x, false)),
        xor(add(x, s @ ashr(x, c @ Const)), s) | sub(xor(x, s @ ashr(x, c @ Const)), s)
            if c == root.width() - 1 =>
        {
            abs(x, false)
        }
        mul(x, or(ashr(x, c @ Const), 1)) if c == root.width() - 1 => abs(x, false),
        smax(d @ sub(x, y), sub(y, x)) => abs(d, false),
        abs(x, _) if least_signed(x).sge(0) => x,
        abs(x, _) if greatest_signed(x).sle(0) => neg(x),
        abs(neg(x) | abs(x, _) | select(_, x, neg(x)) | select(_, neg(x), x), _) => abs(x, false),
        and(abs(x, _), 1) => and(x, 1),
    }
}

/// An extreme compares with its own operand as the other operand does.
#[combine(predicates = [WritesIr], each(
    op = [umin, umax, smin, smax], Toward = [Ult, Ugt, Slt, Sgt], Away = [Uge, Ule, Sge, Sle],
))]
fn compared_extreme<T: Int>(root: I1) -> I1 {
    match root {
        icmp(Eq | Away, op(x @ T, y), x) => icmp(Away, y, x),
        icmp(Ne | Toward, op(x @ T, y), x) => icmp(Toward, y, x),
        icmp(p @ Const, op(x @ T, a @ Const), b @ Const)
            if let r = Region::of(p, b)
                && let lost = Region::of(Bits::new(4, Away.code()), a)
                && r.is_proper()
                && lost.is_proper()
                && (r.misses(lost) || r.complement().misses(lost)) =>
        {
            icmp(p, x, b)
        }
    }
}

/// Extremes of negations, of other extremes, and under their own test. Mined.
#[combine(predicates = [WritesIr])]
fn related_extremes<T: Int>(root: V<T>) -> V<T> {
    match root {
        smax(neg(x, [Nsw]), neg(y, [Nsw])) => neg(smin(x, y)),
        smin(neg(x, [Nsw]), neg(y, [Nsw])) => neg(smax(x, y)),
        umin(t @ smin(x, y), umax(x, y)) => t,
        smin(umax(x, y), umin(x, y)) => smin(x, y),
        select(icmp(Sgt, x, y), t @ smax(y, x), y) => t,
        select(icmp(Ugt, x, y), t @ umax(y, x), y) => t,
        select(icmp(Ult, x, 2), neg(x), -1) => neg(umin(x, 1)),
    }
}

/// A limit that the test has settled is not applied again. Mined.
#[combine(predicates = [WritesIr])]
fn limit_under_test<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(t @ icmp(Sgt, x, a @ Const), b @ Const, smin(x, c @ Const)) if a.sle(c) => {
            select(t, b, x)
        }
        select(t @ icmp(Slt, x, a @ Const), b @ Const, smax(x, c @ Const)) if c.sle(a) => {
            select(t, b, x)
        }
        select(t @ icmp(Ult, x, a @ Const), b @ Const, umax(x, c @ Const)) if c <= a => {
            select(t, b, x)
        }
    }
}

/// The negation of a complement is the next number, and so is that of an extreme of complements.
#[combine(predicates = [WritesIr], each(op = [umin, umax, smin], dual = [umax, umin, smax]))]
fn negated_extreme<T: Int>(root: V<T>) -> V<T> {
    match root {
        neg(op(not(x), k)) if is_constant(k) => add(dual(x, not(k)), 1),
    }
}

/// Complements cancel in a difference, also where one is spread over extremes.
#[combine(predicates = [WritesIr], each(op = [umin, umax, smin, smax], dual = [umax, umin, smax, smin]))]
fn difference_of_complements<T: Int>(root: V<T>) -> V<T> {
    match root {
        sub(not(x), op(y, not(z))) if inverts_freely(y) => sub(dual(not(y), z), x),
        sub(op(y, not(z)), not(x)) if inverts_freely(y) => sub(x, dual(not(y), z)),
        op(y @ (smin(not(_), not(_)) | smax(not(_), not(_))), not(z)) => not(dual(not(y), z)),
    }
}

/// The rest of the limits that a test settles, and magnitudes of which little is read.
#[combine(predicates = [WritesIr])]
fn settled_limits<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(t @ icmp(Ugt, x, a @ Const), b @ Const, umin(x, c @ Const)) if a <= c => {
            select(t, b, x)
        }
        select(icmp(Sgt, y, x), x, smax(x, y)) | select(icmp(Ugt, y, x), x, umax(x, y)) => x,
        shl(abs(x, _), n @ Const) if n == root.width() - 1 => shl(x, n),
        mul(abs(x, true), abs(y, true), [Nsw]) => abs(mul(x, y), false),
    }
}

/// A choice between a cast and the cast of its bound is made before the cast.
#[combine(predicates = [WritesIr], each(cast = [zext, sext, trunc], apply = [zext, sext, zext]))]
fn limit_before_cast<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        select(t @ icmp(p @ Const, x @ U, a @ Const), cast(x), b @ Const)
            if !p.is_equality() && a.apply(root.width()) == b =>
        {
            cast(select(t, x, a))
        }
        select(t @ icmp(p @ Const, x @ U, a @ Const), b @ Const, cast(x))
            if !p.is_equality() && a.apply(root.width()) == b =>
        {
            cast(select(t, a, x))
        }
    }
}

/// Only the least value has itself as its magnitude with the sign set.
#[combine(predicates = [WritesIr])]
fn least_magnitude<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, abs(x @ T, _), c @ Const) if p.is_equality() && c == least(x) => {
            icmp(p, x, c)
        }
    }
}
