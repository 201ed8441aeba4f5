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
