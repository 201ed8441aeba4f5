//! `and` and `or` of integer comparisons.
//!
//! A disjunction is the complement of the conjunction of the complements, so each rule is written
//! for `and`, and flips the predicates with `flip` for `or`.

use std::ops::{BitAnd, BitOr, BitXor};

use super::forms::*;

/// One condition may settle another.
#[combine(predicates = [WritesIr])]
fn implied_conditions(root: I1) -> I1 {
    match root {
        and(a, b) if implies(a, b) => a,
        or(a, b) if subsumes(a, b) => a,
        both(a, b) if excludes(a, b) => false,
        any(a, b) if completes(a, b) => true,
        and(a, or(b, c)) if excludes(a, b) => and(a, c),
        or(a, and(b, c)) if completes(a, b) => or(a, c),
        and(a, select(b, c, _)) if implies(a, b) => and_then(a, c),
        and(a, select(b, _, c)) if excludes(a, b) => and_then(a, c),
        or(a, select(b, c, _)) if completes(a, b) => or_else(a, c),
        or(a, select(b, _, c)) if subsumes(a, b) => or_else(a, c),
        and(a, and(b, c)) if implies(a, b) => and(a, c),
        or(a, or(b, c)) if subsumes(a, b) => or(a, c),
        and_then(a, and_then(b, c) | and(b, c)) if implies(a, b) => and_then(a, c),
        or_else(a, or_else(b, c) | or(b, c)) if subsumes(a, b) => or_else(a, c),
        and_then(a, any(b, c)) if excludes(a, b) => and_then(a, c),
        or_else(a, both(b, c)) if completes(a, b) => or_else(a, c),
    }
}

/// Predicates on the same operands are sets of outcomes.
#[combine(predicates = [WritesIr], each(join = [both, any, xor], merge = [bitand, bitor, bitxor]))]
fn join_predicates<T: AnyType>(root: I1) -> I1 {
    match root {
        join(icmp(p @ Const, x @ T, y), icmp(q @ Const, x, y))
            if let set = p.merge(q) & 7
                && set != 0
                && set != 7
                && (p.is_equality() || q.is_equality() || p.bit(3) == q.bit(3)) =>
        {
            icmp(const { set.is_equality().select(set, set | ((p | q) & 8)) }, x, y)
        }
    }
}

/// Two regions of one value meet in one, or lack two that differ in one bit.
#[combine(predicates = [WritesIr], each(join = [both, any], flip = [0, 7], Inside = [Ult, Uge], Outside = [Uge, Ult]))]
fn join_regions<T: Int>(root: I1) -> I1 {
    match root {
        join(icmp(p @ Const, x @ T, a @ Const), icmp(q @ Const, x, b @ Const))
            if let (r, s) = (Region::of(p ^ flip, a), Region::of(q ^ flip, b))
                && meet_once(r, s) =>
        {
            icmp(Inside, sub(x, const { r.meet(s).low }), const { r.meet(s).size })
        }
        join(icmp(p @ Const, add(x @ T, i @ Const), a @ Const), icmp(q @ Const, x, b @ Const))
            if let (r, s) = (Region::of(p ^ flip, a).before_adding(i), Region::of(q ^ flip, b))
                && meet_once(r, s) =>
        {
            icmp(Inside, sub(x, const { r.meet(s).low }), const { r.meet(s).size })
        }
        join(
            icmp(p @ Const, add(x @ T, i @ Const), a @ Const),
            icmp(q @ Const, add(x, j @ Const), b @ Const),
        ) if let (r, s) = (
            Region::of(p ^ flip, a).before_adding(i),
            Region::of(q ^ flip, b).before_adding(j),
        ) && meet_once(r, s) =>
        {
            icmp(Inside, sub(x, const { r.meet(s).low }), const { r.meet(s).size })
        }
        join(icmp(p @ Const, x @ T, a @ Const), icmp(q @ Const, x, b @ Const))
            if (p ^ flip) == Ne && p == q && (a ^ b).is_power_of_two() =>
        {
            icmp(p, and(x, const { !(a ^ b) }), const { a & b })
        }
        join(
            icmp(p @ Const, add(x @ T, i @ Const), a @ Const),
            icmp(q @ Const, add(x, j @ Const), b @ Const),
        ) if let (r, s) = (
            Region::of(p ^ flip, a).before_adding(i).complement(),
            Region::of(q ^ flip, b).before_adding(j).complement(),
        ) && are_twins(r, s) =>
        {
            icmp(
                Outside,
                sub(and(x, const { !(r.low ^ s.low) }), const { r.low & s.low }),
                const { r.size },
            )
        }
    }
}

fn meet_once(a: Region, b: Region) -> Bits {
    a.is_proper() & b.is_proper() & !a.splits(b)
}

/// Whether two regions differ only in one bit, which is the same throughout each.
fn are_twins(a: Region, b: Region) -> Bits {
    let bit = a.low ^ b.low;
    let fits = (a.size - 1).ule(!a.low & (bit - 1));
    a.is_proper() & a.size.equals(b.size) & bit.is_power_of_two() & fits
}

/// Two tests of one value's bits are one.
#[combine(predicates = [WritesIr], each(join = [both, any], flip = [0, 7], Holds = [Eq, Ne], never = [false, true]))]
fn join_bit_tests<T: Int>(root: I1) -> I1 {
    match root {
        join(
            icmp(p @ Const, and(x @ T, m @ Const), a @ Const),
            icmp(q @ Const, and(x, n @ Const), b @ Const),
        ) if let (s, t) = (BitTest::of(p ^ flip, m, a), BitTest::of(q ^ flip, n, b))
            && s.is_exact
            && t.is_exact =>
        {
            select(
                const { s.conflicts(t) },
                never,
                icmp(Holds, and(x, const { s.mask | t.mask }), const { s.value | t.value }),
            )
        }
        join(icmp(p @ Const, and(x @ T, m @ Const), a @ Const), icmp(q @ Const, x, b @ Const))
            if let (s, t) = (BitTest::of(p ^ flip, m, a), BitTest::of(q ^ flip, x.bits(-1), b))
                && s.is_exact
                && t.is_exact =>
        {
            select(
                const { s.conflicts(t) },
                never,
                icmp(Holds, and(x, const { s.mask | t.mask }), const { s.value | t.value }),
            )
        }
        join(
            icmp(p @ Const, and(x @ T, m @ Const), a @ Const),
            icmp(q @ Const, and(x, n @ Const), b @ Const),
        ) if implies_test([p ^ flip, m, a], [q ^ flip, n, b]) => icmp(p, and(x, m), a),
        join(
            icmp(p @ Const, and(x @ T, m @ Const), a @ Const),
            icmp(q @ Const, and(x, n @ Const), b @ Const),
        ) if let (s, t) = (BitTest::of(p ^ flip, m, a), BitTest::of(q ^ flip ^ 7, n, b))
            && let rest = t.mask & !s.mask
            && s.is_exact
            && t.is_exact
            && !s.conflicts(t)
            && (rest & (rest - 1)) == 0 =>
        {
            select(
                const { rest == 0 },
                never,
                icmp(Holds, and(x, const { s.mask | rest }), const { s.value | (rest & !t.value) }),
            )
        }
    }
}

/// Whether one comparison of masked bits implies another, which wants some bit to differ. Each is a
/// predicate, a mask and a constant.
fn implies_test([p, m, a]: [Bits; 3], [q, n, b]: [Bits; 3]) -> Bits {
    let (holds, fails) = (BitTest::of(p, m, a), BitTest::of(p.inverse(), m, a));
    let excluded = BitTest::of(q.inverse(), n, b);
    let is_wider = !fails.conflicts(excluded) & (fails.mask & !excluded.mask).equals(0);
    excluded.is_exact & ((holds.is_exact & holds.conflicts(excluded)) | (fails.is_exact & is_wider))
}

/// Two masks of one value are one. If the second test need not be read, its mask is frozen.
#[combine(predicates = [WritesIr], each(join = [and, or], lazy = [and_then, or_else], Holds = [Eq, Ne]))]
fn join_masks<T: Int>(root: I1) -> I1 {
    match root {
        join(icmp(Holds, and(x @ T, m), m), icmp(Holds, and(x, n), n)) => {
            icmp(Holds, and(not(x), or(m, n)), 0)
        }
        lazy(icmp(Holds, and(x @ T, m), 0), icmp(Holds, and(x, n), 0)) => {
            icmp(Holds, and(x, or(m, freeze(n))), 0)
        }
    }
}

/// The same test of two values is one test of both. Each must be read, so `select` will not do.
#[combine(predicates = [WritesIr], each(join = [and, or], dual = [or, and], Holds = [Eq, Ne], Inside = [Ult, Uge], Signed = [Slt, Sge], UpTo = [Ule, Ugt], SignedUpTo = [Sle, Sgt], flip = [0, 7]))]
fn join_values<T: Int>(root: I1) -> I1 {
    match root {
        join(icmp(Holds, x @ T, 0), icmp(Holds, y @ T, 0)) => icmp(Holds, or(x, y), 0),
        join(icmp(Holds, x @ T, -1), icmp(Holds, y @ T, -1)) => icmp(Holds, and(x, y), -1),
        join(icmp(Slt, x @ T, 0), icmp(Slt, y @ T, 0)) => icmp(Slt, join(x, y), 0),
        join(icmp(Sgt, x @ T, -1), icmp(Sgt, y @ T, -1)) => icmp(Sgt, dual(x, y), -1),
        join(icmp(Slt, x @ T, 0), icmp(Sgt, y @ T, -1)) => icmp(Slt, join(x, not(y)), 0),
        join(icmp(p @ Const, x @ T, c @ Const), icmp(p, y @ T, c))
            if let r = Region::of(p ^ flip, c)
                && r.low == 0
                && r.size.is_power_of_two() =>
        {
            icmp(p, or(x, y), c)
        }
        join(icmp(p @ Const, x @ T, c @ Const), icmp(Signed, x, y))
            if let r = Region::of(p ^ flip, c)
                && r.low == 0
                && r.size == least(x)
                && nonnegative(y) =>
        {
            icmp(Inside, x, y)
        }
        join(icmp(p @ Const, x @ T, c @ Const), icmp(SignedUpTo, x, y))
            if let r = Region::of(p ^ flip, c)
                && r.low == 0
                && r.size == least(x)
                && nonnegative(y) =>
        {
            icmp(UpTo, x, y)
        }
        join(icmp(p @ Const, x @ T, 0), icmp(UpTo, x, y)) if (p ^ flip) == Ne => {
            icmp(Inside, add(x, -1), y)
        }
    }
}

/// Under an equality with a constant, the constant can stand for the value.
#[combine(predicates = [WritesIr], each(join = [and, or], Holds = [Eq, Ne]))]
fn constant_in_condition<T: Int>(root: I1) -> I1 {
    match root {
        join(e @ icmp(Holds, x @ T, c @ Const), o @ icmp(p, x, y))
            if one_use(o) && !is_constant(y) =>
        {
            join(e, icmp(p, c, y))
        }
    }
}

/// Signs differ where the sign of the `xor` is set.
#[combine(predicates = [WritesIr])]
fn differing_signs<T: Int>(root: I1) -> I1 {
    match root {
        xor(icmp(Slt, x @ T, 0), icmp(Slt, y @ T, 0))
        | xor(icmp(Sgt, x @ T, -1), icmp(Sgt, y @ T, -1)) => icmp(Slt, xor(x, y), 0),
        xor(icmp(Slt, x @ T, 0), icmp(Sgt, y @ T, -1)) => icmp(Sgt, xor(x, y), -1),
        xor(a @ icmp::<T>(_, _, _), b) if implies(b, a) && inverts_freely(b) => and(a, not(b)),
        xor(a @ icmp::<T>(_, _, _), b) if excludes(a, b) => or(a, b),
    }
}

/// A sign bit that is moved to the bottom is a comparison too.
#[combine(predicates = [WritesIr], each(op = [and, or, xor]))]
fn sign_bit_as_condition<T: Int>(root: V<T>) -> V<T> {
    match root {
        op(lshr(x, n @ Const), zext(c @ I1)) if n == root.width() - 1 => {
            zext(op(icmp(Slt, x, 0), c))
        }
    }
}

/// The greatest value is at least any other.
#[combine(predicates = [WritesIr])]
fn greatest_value<T: Int>(root: I1) -> I1 {
    match root {
        and(e @ icmp(Eq, x @ T, c @ Const), icmp(Sge, x, _)) if c == !least(x) => e,
    }
}
