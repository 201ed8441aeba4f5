//! Shifts.

use super::forms::*;

/// Two shifts the same way are one, while the amounts add up to less than the width.
#[combine(cleanup, each(shift = [shl, lshr, ashr]))]
fn merge_shifts<T: Int>(root: V<T>) -> V<T> {
    match root {
        shift(x, 0) => x,
        shift(shift(x, a @ Const), b @ Const)
            if a <= root.width() - 1 && b <= -a + (root.width() - 1) =>
        {
            shift(x, const { a + b })
        }
    }
}

/// Shifts that leave nothing, or change nothing.
#[combine(predicates = [WritesIr], each(shift = [shl, lshr, ashr]))]
fn plain_shifts<T: Int>(root: V<T>) -> V<T> {
    match root {
        shift(_, y) if least_unsigned(y) >= root.width() => Poison,
        shift(x, y)
            if (unsigned_max(y)
                & root.bits(root.width() - 1).leading_zeros().low_mask().reverse_bits())
                == unsigned_max(y) =>
        {
            x
        }
        shift(shift(a, x), b) if is_constant(a) && is_constant(b) => shift(shift(a, b), x),
        shift(a @ Const, add(x, b @ Const, [Nuw])) => shift(shift(a, b), x),
        shift(and(shift(x, a @ Const), m @ Const), b @ Const) => {
            and(shift(shift(x, a), b), shift(m, b))
        }
        shift(or(shift(x, a @ Const), m @ Const), b @ Const) => {
            or(shift(shift(x, a), b), shift(m, b))
        }
        shift(xor(shift(x, a @ Const), m @ Const), b @ Const) => {
            xor(shift(shift(x, a), b), shift(m, b))
        }
    }
}

/// A shift back again loses only the bits that the first one did.
#[combine(predicates = [WritesIr])]
fn opposite_shifts<T: Int>(root: V<T>) -> V<T> {
    match root {
        lshr(shl(x, y, [Nuw]), y) | ashr(shl(x, y, [Nsw]), y) => x,
        shl(lshr(x, y, [Exact]), y) | shl(ashr(x, y, [Exact]), y) => x,
        ashr(shl(x, c @ Const), c) if c < sign_bits(x) => x,
        lshr(shl(x, c @ Const), c) => and(x, const { root.bits(-1) >> c }),
        shl(lshr(x, c @ Const) | ashr(x, c @ Const), c) => and(x, const { root.bits(-1) << c }),
        lshr(shl(x, a @ Const, [Nuw]), b @ Const) | ashr(shl(x, a @ Const, [Nsw]), b @ Const)
            if a > b =>
        {
            shl(x, const { a - b })
        }
        lshr(shl(x, a @ Const, [Nuw]), b @ Const) if a < b => lshr(x, const { b - a }),
        ashr(shl(x, a @ Const, [Nsw]), b @ Const) if a < b => ashr(x, const { b - a }),
        shl(lshr(x, a @ Const, [Exact]) | ashr(x, a @ Const, [Exact]), b @ Const) if a < b => {
            shl(x, const { b - a })
        }
        shl(lshr(x, a @ Const, [Exact]), b @ Const) if a > b => lshr(x, const { a - b }, [Exact]),
        shl(ashr(x, a @ Const, [Exact]), b @ Const) if a > b => ashr(x, const { a - b }, [Exact]),
        lshr(shl(x, a @ Const), b @ Const) if a > b => {
            and(shl(x, const { a - b }), const { root.bits(-1) >> b })
        }
        lshr(shl(x, a @ Const), b @ Const) if a < b => {
            and(lshr(x, const { b - a }), const { root.bits(-1) >> b })
        }
        shl(lshr(x, a @ Const) | ashr(x, a @ Const), b @ Const) if a < b => {
            and(shl(x, const { b - a }), const { root.bits(-1) << b })
        }
        shl(lshr(x, a @ Const), b @ Const) if a > b => {
            and(lshr(x, const { a - b }), const { root.bits(-1) << b })
        }
        shl(and(lshr(x, c @ Const) | ashr(x, c @ Const), m @ Const), c) => and(x, const { m << c }),
        lshr(and(shl(x, c @ Const), m @ Const), c) => and(x, const { m >> c }),
    }
}

/// The same across another op, whose other operand is shifted instead.
#[combine(predicates = [WritesIr], each(op = [add, and, or, xor]))]
fn shifts_around<T: Int>(root: V<T>) -> V<T> {
    match root {
        shl(op(and(lshr(x, c @ Const), m @ Const), y), c) => {
            op(and(x, const { m << c }), shl(y, c))
        }
        shl(op(lshr(x, c @ Const), y @ Const), c) => {
            op(and(x, const { root.bits(-1) << c }), shl(y, c))
        }
    }
}

/// Two left shifts meet across the sum of a constant.
#[combine(predicates = [WritesIr])]
fn shifts_around_sum<T: Int>(root: V<T>) -> V<T> {
    match root {
        shl(add(shl(x, a @ Const), y @ Const), b @ Const) => add(shl(shl(x, a), b), shl(y, b)),
    }
}

/// Shifts of the sign.
#[combine]
fn sign_shifts<T: Int>(root: V<T>) -> V<T> {
    match root {
        ashr(x, _) if sign_bits(x) == root.width() => x,
        ashr(x, y, [f @ ..]) if nonnegative(x) => lshr(x, y, [f]),
        ashr(ashr(x, a @ Const), b @ Const)
            if a < root.width() && b < root.width() && b > -a + (root.width() - 1) =>
        {
            ashr(x, const { root.width() - 1 })
        }
        lshr(ashr(x, _), c @ Const) if c == root.width() - 1 => lshr(x, c),
        lshr(sext(b @ I1), c @ Const) => select(b, const { root.bits(-1) >> c }, 0),
        shl(zext(b @ I1), c @ Const) => select(b, const { root.bits(1) << c }, 0),
        lshr(x, x) => 0,
        lshr(mul(x, m @ Const, [Nuw]), c @ Const) if (m & c.low_mask()) == 0 => {
            mul(x, const { m >> c }, [Nuw])
        }
    }
}

/// Two shifts whose amounts add up to the width are a funnel shift.
#[combine]
fn funnel_shifts<T: Int>(root: V<T>) -> V<T> {
    match root {
        or(shl(x, a @ Const), lshr(y, b @ Const)) if a + b == root.width() => fshl(x, y, a),
        add(shl(x, a @ Const), lshr(y, b @ Const)) if a + b == root.width() => fshl(x, y, a),
        or(shl(x, n), lshr(y, sub(w @ Const, n))) if w == root.width() => fshl(x, y, n),
        or(shl(x, sub(w @ Const, n)), lshr(y, n)) if w == root.width() => fshr(x, y, n),
        or(shl(x, and(n, m @ Const)), lshr(x, and(neg(n), m))) if is_amount_mask(m) => {
            fshl(x, x, n)
        }
        or(shl(x, and(neg(n), m @ Const)), lshr(x, and(n, m))) if is_amount_mask(m) => {
            fshr(x, x, n)
        }
        fshl(x, y, and(n, m @ Const)) if is_amount_mask(m) => fshl(x, y, n),
        fshr(x, y, and(n, m @ Const)) if is_amount_mask(m) => fshr(x, y, n),
        fshl(x, _, c @ Const) | fshr(_, x, c @ Const) if c.urem(root.width()) == 0 => x,
        fshl(x, _, Undef) | fshr(_, x, Undef) => x,
        fshr(x, y, c @ Const) if c != 0 && c < root.width() => {
            fshl(x, y, const { -c + root.width() })
        }
        fshl(x, 0 | Undef, c @ Const) if c < root.width() => shl(x, c),
        fshl(0 | Undef, x, c @ Const) if c != 0 && c < root.width() => {
            lshr(x, const { -c + root.width() })
        }
        fshl(c @ Const, c, _) | fshr(c @ Const, c, _) if c == 0 || c == -1 => c,
        if_equal(n, 0, x, r @ (fshl(x, x, n) | fshr(x, x, n))) => r,
    }
}

/// Whether a mask reduces an amount modulo the width.
fn is_amount_mask(mask: Bits) -> Bits {
    mask.equals(mask.width() - 1) & Bits::from(mask.width().is_power_of_two())
}

/// A shift there and back passes over a sum or a mask. Mined.
#[combine(predicates = [WritesIr])]
fn shift_back_over_op<T: Int>(root: V<T>) -> V<T> {
    match root {
        lshr(add(shl(x, a @ Const), b @ Const), a) => {
            and(add(x, const { b >> a }), const { root.bits(-1) >> a })
        }
        shl(and(lshr(x, a @ Const), y), a) => and(shl(y, a), x),
    }
}

/// Only the last amount is not poison.
#[combine(predicates = [WritesIr], each(shift = [shl, lshr, ashr]))]
fn greatest_shift<T: Int>(root: V<T>) -> V<T> {
    match root {
        shift(x, y) if !is_constant(y) && least_unsigned(y) == root.width() - 1 => {
            shift(x, const { root.width() - 1 })
        }
    }
}

/// A product that holds its factor twice, and a difference between shifts there and back.
#[combine(predicates = [WritesIr])]
fn shifted_out_again<T: Int>(root: V<T>) -> V<T> {
    match root {
        lshr(mul(x, m @ Const, [Nuw]), n @ Const)
            if root.width() > 2
                && n == root.width().div_ceil(2)
                && m == (root.bits(1) << n) + 1 =>
        {
            x
        }
        shl(sub(and(lshr(x, n @ Const), m @ Const), y), n) => {
            sub(and(x, const { m << n }), shl(y, n))
        }
    }
}
