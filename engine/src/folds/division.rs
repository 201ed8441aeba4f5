//! Division and remainder.

use super::forms::*;

/// A quotient or remainder that is plain from the operands.
#[combine(each(div = [udiv, sdiv], rem = [urem, srem], Wrap = [Nuw, Nsw]))]
fn plain_division<T: Int>(root: V<T>) -> V<T> {
    match root {
        div(_, 0) | rem(_, 0) => Poison,
        div(x, x) => 1,
        div(0, _) | rem(0, _) => 0,
        rem(x, x) => 0,
        div(x, y) if fits_unsigned(y, 1) => x,
        rem(_, y) if fits_unsigned(y, 1) => 0,
        div(mul(x, y, [Wrap]), y) => x,
        rem(mul(_, y, [Wrap]), y) | rem(shl(y, _, [Wrap]), y) | div(rem(_, y), y) => 0,
        rem(r @ rem(_, y), y) => r,
        div(shl(x, y, [Wrap]), x) => shl(1, y),
        div(sub(x, rem(x, y)), y) => div(x, y),
        div(x, select(_, y, 0)) | div(x, select(_, 0, y)) => div(x, y),
        rem(x, select(_, y, 0)) | rem(x, select(_, 0, y)) => rem(x, y),
        sub(x, mul(div(x, y), y)) => rem(x, y),
        add(mul(div(x, y), y), rem(x, y)) => x,
    }
}

/// Unsigned division by what is large, or a power of two.
#[combine(predicates = [WritesIr])]
fn unsigned_division<T: Int>(root: V<T>) -> V<T> {
    match root {
        udiv(x, y) if known_ult(x, y) => 0,
        urem(x, y) if known_ult(x, y) => x,
        udiv(x, shl(1, y)) => lshr(x, y),
        udiv(x, shl(c @ Const, y)) if c.is_power_of_two() => lshr(x, add(y, const { c.log2() })),
        urem(x, y) if power_of_two_or_zero(y) => and(x, add(y, -1)),
        udiv(x, c @ Const) if c.sign() => zext(icmp(Uge, x, c)),
        udiv(udiv(x, a @ Const), b @ Const) if !a.umul_overflows(b) => udiv(x, const { a * b }),
        udiv(lshr(x, a @ Const), b @ Const) if a < root.width() && ((b << a) >> a) == b => {
            udiv(x, const { b << a })
        }
        udiv(mul(x, a @ Const, [Nuw]), b @ Const) if b != 0 && a.urem(b) == 0 => {
            mul(x, const { a.udiv(b) }, [Nuw])
        }
        udiv(mul(x, a @ Const, [Nuw]), b @ Const) if a != 0 && b.urem(a) == 0 => {
            udiv(x, const { b.udiv(a) })
        }
        udiv(shl(x, a @ Const, [Nuw]), b @ Const)
            if a < root.width() && (b & a.low_mask()) == 0 =>
        {
            udiv(x, const { b >> a })
        }
        udiv(shl(x, z, [Nuw]), shl(y, z, [Nuw])) | udiv(mul(x, z, [Nuw]), mul(y, z, [Nuw])) => {
            udiv(x, y)
        }
    }
}

/// Signed division of what is not negative is unsigned.
#[combine(predicates = [WritesIr])]
fn signed_division<T: Int>(root: V<T>) -> V<T> {
    match root {
        sdiv(x, y, [f @ ..]) if nonnegative(x) && nonnegative(y) => udiv(x, y, [f]),
        srem(x, y) if nonnegative(x) && nonnegative(y) => urem(x, y),
        srem(_, -1) => 0,
        srem(x, c @ Const) if c.is_power_of_two() && (unsigned_max(x) & (c - 1)) == 0 => 0,
        srem(_, sext(b @ I1)) => 0,
    }
}

/// Signed division by a constant.
#[combine(predicates = [WritesIr])]
fn signed_constant_division<T: Int>(root: V<T>) -> V<T> {
    match root {
        sdiv(x, c @ Const, [Exact]) if c.is_power_of_two() && !c.sign() => {
            ashr(x, const { c.log2() }, [Exact])
        }
        sdiv(sub(0, x, [Nsw]), c @ Const) if c != 1 && c != least(root) => sdiv(x, const { -c }),
        sdiv(sub(0, x, [Nsw]), x) | sdiv(x, sub(0, x, [Nsw])) => -1,
        srem(neg(x), x) | srem(x, neg(x)) => 0,
        sdiv(sdiv(x, a @ Const), b @ Const) if a.sgt(0) && b.sgt(0) && !a.smul_overflows(b) => {
            sdiv(x, const { a * b })
        }
        sdiv(mul(x, a @ Const, [Nsw]), b @ Const) if b.sgt(0) && a.srem(b) == 0 => {
            mul(x, const { a.sdiv(b) }, [Nsw])
        }
        sdiv(mul(x, a @ Const, [Nsw]), b @ Const) if a.sgt(0) && b.sgt(0) && b.srem(a) == 0 => {
            sdiv(x, const { b.sdiv(a) })
        }
        sdiv(shl(x, a @ Const, [Nsw]), b @ Const) if b.sgt(0) && (b & a.low_mask()) == 0 => {
            sdiv(x, const { b >> a })
        }
        sdiv(x, c @ Const) if least_signed(x).sgt(-c) && greatest_signed(x).slt(c) && c.sgt(0) => 0,
    }
}

/// Extended operands divide at their own width.
#[combine(predicates = [WritesIr], each(op = [udiv, urem]))]
fn narrow_division<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        op(zext(x @ U), zext(y @ U)) => zext(op(x, y)),
    }
}

/// A remainder that is made positive is a mask, and some quotients have one value. Mined.
#[combine(predicates = [WritesIr])]
fn plain_remainders<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(icmp(Slt, t @ srem(x, a @ Const), 0), add(t, a), t) if a.is_power_of_two() => {
            and(x, const { a - 1 })
        }
        select(icmp(Slt, t @ srem(x, 2), 0), 1, t) => and(x, 1),
        select(icmp(Sgt, t @ srem(x, 2), -1), t, 1) => and(x, 1),
        abs(srem(x, 2), true) => and(x, 1),
        sdiv(neg(_, [Nsw]), a @ Const) if a == least(root) => 0,
        sdiv(x, sext(_c @ I1)) => neg(x),
        udiv(1, x) if known_zeros(x).bit(0) => 0,
    }
}

/// One division serves both arms of a choice. Mined.
#[combine(predicates = [WritesIr])]
fn division_after_choice<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(c, udiv(x, z), udiv(y, z)) => udiv(select(c, x, y), z),
        select(c, urem(x, z), urem(y, z)) => urem(select(c, x, y), z),
    }
}

/// A factor cancels across a sum, and one division serves a choice.
#[combine(predicates = [WritesIr], each(div = [udiv, sdiv], rem = [urem, srem], Wrap = [Nuw, Nsw], is_unsigned = [true, false]))]
fn cancel_in_division<T: Int>(root: V<T>) -> V<T> {
    match root {
        div(add(mul(x, c @ Const, [Wrap]), k @ Const, [Wrap]), c)
            if c.sgt(0) && (is_unsigned || k.srem(c) == 0) =>
        {
            add(x, const { k.div(c) })
        }
        select(c, div(z, x), div(z, y)) if never_poison(c) => div(z, select(c, x, y)),
        select(c, rem(z, x), rem(z, y)) if never_poison(c) => rem(z, select(c, x, y)),
    }
}

/// The corrections that make signed division round down, and quotients that need no division of their own.
#[combine(predicates = [WritesIr])]
fn rounded_division<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(c, sdiv(x, z), sdiv(y, z)) if never_poison(c) => sdiv(select(c, x, y), z),
        select(c, srem(x, z), srem(y, z)) if never_poison(c) => srem(select(c, x, y), z),
        add(sdiv(x, c @ Const), sext(icmp(Ugt, and(x, m @ Const), s @ Const)))
            if c.is_power_of_two() && c.sgt(1) && s == least(root) && m == (s | (c - 1)) =>
        {
            ashr(x, const { c.log2() })
        }
        add(sdiv(x, 2), sext(icmp(Eq, and(x, m @ Const), m)))
            if m == least(root) + 1 && root.width() > 2 =>
        {
            ashr(x, 1)
        }
        select(icmp(Sgt, t @ srem(x, c @ Const), -1), t, add(t, c)) if c.is_power_of_two() => {
            and(x, const { c - 1 })
        }
        select(icmp(Slt, t @ srem(x, m @ shl(1, _)), 0), add(t, m), t) if never_undef(m) => {
            and(x, add(m, -1))
        }
        sdiv(shl(x, a @ Const, [Nsw]), c @ Const)
            if c.is_power_of_two() && !c.sign() && c.log2() <= a =>
        {
            shl(x, const { a - c.log2() }, [Nsw])
        }
        sdiv(x, c @ Const) if c.sign() && least_signed(x).sgt(c) && greatest_signed(x).slt(-c) => 0,
        udiv(udiv(mul(x, y, [Nuw]), z), x) => udiv(y, z),
        udiv(x, lshr(shl(a @ Const, y), b @ Const)) if a.is_power_of_two() => {
            lshr(x, add(y, const { a.log2() - b }))
        }
        if_equal(x, 0, udiv(_, x), y) => y,
    }
}

/// A quotient is one value on a range, and a remainder is on the near side of its divisor.
#[combine(predicates = [WritesIr])]
fn compared_division<T: Int>(root: I1) -> I1 {
    match root {
        icmp(Eq, udiv(x @ T, a @ Const), c @ Const) if c != 0 && a != 0 && !a.umul_overflows(c) => {
            icmp(Ult, sub(x, const { a * c }), const { a.umin(-(a * c)) })
        }
        icmp(Ne, udiv(x @ T, a @ Const), c @ Const) if c != 0 && a != 0 && !a.umul_overflows(c) => {
            icmp(Uge, sub(x, const { a * c }), const { a.umin(-(a * c)) })
        }
        icmp(p @ Const, srem(_x @ T, y), y) if p.is_signed() => icmp(p, 0, y),
        icmp(p @ Const, sdiv(x @ T, z, [Exact]), sdiv(y, z, [Exact])) if p.is_equality() => {
            icmp(p, x, y)
        }
    }
}
