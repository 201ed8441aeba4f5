//! Integer comparisons of two values.

use super::forms::*;

/// Truth values compare by logic.
#[combine(predicates = [WritesIr])]
fn compared_booleans(root: I1) -> I1 {
    match root {
        icmp(Ne, a, b) => xor(a, b),
        icmp(Eq, a, b) if inverts_freely(b) => xor(a, not(b)),
        icmp(Ugt | Slt, a, b) if inverts_freely(b) => and(a, not(b)),
        icmp(Uge | Sle, a, b) if inverts_freely(b) => or(a, not(b)),
    }
}

/// What is done to both sides, and can be undone, does not change whether they are equal.
#[combine(predicates = [WritesIr], when = p.is_equality())]
fn cancel_in_equality<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, add(x @ T, z), add(y, z)) | icmp(p @ Const, xor(x @ T, z), xor(y, z)) => {
            icmp(p, x, y)
        }
        icmp(p @ Const, sub(x @ T, z), sub(y, z)) | icmp(p @ Const, sub(z, x @ T), sub(z, y)) => {
            icmp(p, x, y)
        }
        icmp(p @ Const, add(x @ T, y) | sub(x @ T, y) | xor(x @ T, y), x) => icmp(p, y, 0),
        icmp(p @ Const, add(x @ T, a @ Const), add(y, b @ Const)) => {
            icmp(p, add(x, const { a - b }), y)
        }
        icmp(p @ Const, xor(x @ T, a @ Const), xor(y, b @ Const)) => {
            icmp(p, xor(x, const { a ^ b }), y)
        }
        icmp(p @ Const, and(x @ T, z), and(y, z)) => icmp(p, and(xor(x, y), z), 0),
        icmp(p @ Const, mul(x @ T, c @ Const), mul(y, c)) if c.bit(0) => icmp(p, x, y),
        icmp(p @ Const, lshr(x @ T, c @ Const), lshr(y, c))
        | icmp(p @ Const, ashr(x @ T, c @ Const), ashr(y, c)) => {
            icmp(p, and(xor(x, y), const { !c.low_mask() }), 0)
        }
        icmp(p @ Const, and(x @ T, m @ Const), x) => icmp(p, and(x, const { !m }), 0),
        icmp(p @ Const, or(x @ T, y), x) if inverts_freely(x) => icmp(p, and(y, not(x)), 0),
        icmp(p @ Const, ashr(shl(x @ T, c @ Const), c), x) if c != 0 && c < x.width() => icmp(
            const { p.equals(Eq).select(Bits::new(4, Ult.code()), Uge) },
            add(x, const { least(x) >> c }),
            const { least(x) >> (c - 1) },
        ),
    }
}

/// Nor does it change their order, if it does not wrap.
#[combine(predicates = [WritesIr], each(Wrap = [Nuw, Nsw], is_other = [is_signed, is_unsigned], right = [lshr, ashr]), when = !p.is_other())]
fn cancel_in_order<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, add(x @ T, z, [Wrap]), add(y, z, [Wrap]))
        | icmp(p @ Const, sub(x @ T, z, [Wrap]), sub(y, z, [Wrap])) => icmp(p, x, y),
        icmp(p @ Const, sub(z, x @ T, [Wrap]), sub(z, y, [Wrap])) => icmp(p, y, x),
        icmp(p @ Const, shl(x @ T, z, [Wrap]), shl(y, z, [Wrap]))
        | icmp(p @ Const, right(x @ T, z, [Exact]), right(y, z, [Exact])) => icmp(p, x, y),
        icmp(p @ Const, mul(x @ T, c @ Const, [Wrap]), mul(y, c, [Wrap])) if c.sgt(0) => {
            icmp(p, x, y)
        }
        icmp(p @ Const, add(x @ T, y, [Wrap]), x) => icmp(p, y, 0),
        icmp(p @ Const, sub(x @ T, y, [Wrap]), x) => icmp(p, 0, y),
        icmp(p @ Const, add(x @ T, a @ Const, [Wrap]), add(y, b @ Const, [Wrap]))
            if !a.sign() && b < a =>
        {
            icmp(p, add(x, const { a - b }, [Wrap]), y)
        }
        icmp(p @ Const, add(x @ T, 1, [Wrap]), y)
            if x.width() > 1 && ((p & 7) == 5 || (p & 7) == 2) =>
        {
            icmp(const { p ^ 1 }, x, y)
        }
    }
}

/// Comparisons that test for a wrap, or look through a complement.
#[combine(predicates = [WritesIr])]
fn compared_with_operand<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p, not(x @ T), y) if inverts_freely(y) => icmp(p, not(y), x),
        icmp(p @ Const, add(x @ T, -1, [Nsw]), y) if p == Slt || p == Sge => {
            icmp(const { p ^ 1 }, x, y)
        }
        icmp(p @ Const, add(x @ T, c @ Const), x) if p.is_unsigned() && c != 0 => {
            icmp(const { p.bit(2).select(Bits::new(4, Ugt.code()), Ule) }, x, const { !c })
        }
        icmp(p @ Const, add(x @ T, c @ Const), x) if p.is_signed() && c != 0 => icmp(
            const { p.bit(2).select(Bits::new(4, Sgt.code()), Sle) },
            x,
            const { !least(x) - c },
        ),
        icmp(p @ Const, sub(x @ T, y), x) if p == Ugt || p == Ule => icmp(p, y, x),
        icmp(p @ Const, xor(x @ T, c @ Const), xor(y, c)) if !p.is_equality() && c == least(x) => {
            icmp(const { p ^ 8 }, x, y)
        }
        icmp(p @ Const, xor(x @ T, c @ Const), xor(y, c)) if !p.is_equality() && c == !least(x) => {
            icmp(const { p ^ 8 }, y, x)
        }
        icmp(Ult, and(x @ T, m @ Const), x) if m.is_low_mask() => icmp(Ugt, x, m),
        icmp(Uge, and(x @ T, m @ Const), x) if m.is_low_mask() => icmp(Ule, x, m),
    }
}

/// An undefined operand may equal the other.
#[combine(predicates = [WritesIr])]
fn compared_with_undef<T: AnyType>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, x @ T, Undef) => const { p.bit(0) },
    }
}

/// Exact division keeps both orders.
#[combine(predicates = [WritesIr])]
fn cancel_exact_division<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, ashr(x @ T, z, [Exact]), ashr(y, z, [Exact])) if p.is_unsigned() => {
            icmp(p, x, y)
        }
        icmp(p, sdiv(x @ T, c @ Const, [Exact]), sdiv(y, c, [Exact])) if c.sgt(0) => icmp(p, x, y),
    }
}

/// A value that is compared with a test of itself is known in one of the two outcomes.
#[combine(predicates = [WritesIr], each(extend = [zext, sext], set = [1, -1]))]
fn compared_with_own_test<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p, extend::<T>(c @ icmp(Eq, x @ T, k @ Const)), x) => {
            select(c, icmp(p, set, k), icmp(p, 0, x))
        }
        icmp(p, extend::<T>(c @ icmp(Ne, x @ T, k @ Const)), x) => {
            select(c, icmp(p, set, x), icmp(p, 0, k))
        }
    }
}

/// Comparisons of a difference with an extended truth value, and of a masked predecessor. Mined.
#[combine(predicates = [WritesIr])]
fn compared_near_operand<T: Int>(root: I1) -> I1 {
    match root {
        icmp(Ult, sub(x @ T, y), zext(c @ I1)) => and(icmp(Eq, x, y), c),
        icmp(Ule, sub(x @ T, y), sext(c @ I1)) => or(icmp(Eq, x, y), c),
        icmp(Ult, and(add(x @ T, -1), _), x) => icmp(Ne, x, 0),
        icmp(Ugt, or(x @ T, 1, [Disjoint]), y) => icmp(Ule, y, x),
        icmp(Eq, select(_, y @ T, ashr(y, _, [Exact])), 0) => icmp(Eq, y, 0),
        select(c, icmp(Sgt, y @ T, 0), icmp(Sgt, z @ T, 0)) => icmp(Sgt, select(c, y, z), 0),
    }
}

/// An extended value compares with an extended truth value at its own width. Mined.
#[combine(predicates = [WritesIr])]
fn compared_with_truth_value<T: Int, U: Int>(root: I1) -> I1 {
    match root {
        icmp(Ult, zext::<T>(x @ U), zext(c @ I1)) => icmp(Ult, x, zext(c)),
        icmp(Ule, sext::<T>(x @ U), sext(c @ I1)) => icmp(Ule, x, sext(c)),
    }
}

/// A complement inside one side moves to the constant on the other.
#[combine(predicates = [WritesIr], when = is_constant(k))]
fn compared_complement<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p, xor(not(x @ T), y), k) => icmp(p, not(k), xor(x, y)),
        icmp(p, add(not(x @ T), y), k) => icmp(p, not(k), sub(x, y)),
        icmp(p, sub(not(x @ T), y), k) => icmp(p, not(k), add(x, y)),
    }
}

/// Constants on both sides meet on one.
#[combine(predicates = [WritesIr])]
fn gather_compared_constants<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, add(add(x @ T, y), k), x) if (p == Ult || p == Uge) && is_constant(k) => {
            icmp(p, sub(not(k), y), x)
        }
        icmp(p @ Const, add(x @ T, j), add(y, k))
            if p.is_equality() && is_constant(j) && is_constant(k) =>
        {
            icmp(p, add(x, sub(j, k)), y)
        }
        icmp(p @ Const, sub(j @ T, x), k)
            if p.is_equality() && is_constant(j) && is_constant(k) =>
        {
            icmp(p, x, sub(j, k))
        }
        icmp(p, or(and(x @ T, m @ Const), a @ Const), or(and(y, n @ Const), b @ Const))
            if (a & !b) == 0 =>
        {
            icmp(p, and(x, const { m & !a }), or(and(y, const { n & !a }), const { b & !a }))
        }
        icmp(Sgt, or(x @ T, 1, [Disjoint]), y) if x.width() > 1 => icmp(Sge, x, y),
    }
}

/// A sum without a wrap, or an `or`, is zero only if both operands are.
#[combine(predicates = [WritesIr], each(Holds = [Eq, Ne], join = [and, or]))]
fn both_zero<T: Int>(root: I1) -> I1 {
    match root {
        icmp(Holds, add(x @ T, y), 0) if adds_unsigned(x, y) => icmp(Holds, or(x, y), 0),
        icmp(Holds, or(xor(x @ T, y), xor(z, w)), 0) => join(icmp(Holds, x, y), icmp(Holds, z, w)),
    }
}
