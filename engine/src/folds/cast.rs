//! Casts of casts.

use super::forms::*;

/// Two integer casts are one, or none.
#[combine(cleanup, each(extend = [zext, sext]))]
fn merge_casts<T: Int, U: Int, W: Int>(root: V<T>) -> V<T> {
    match root {
        extend(extend::<U>(x @ W)) => extend(x),
        trunc(extend::<U>(x @ W)) if x.width() <= root.width() => extend(x),
        trunc(extend::<U>(x @ W)) if x.width() > root.width() => trunc(x),
    }
}

/// Two bitcasts are one, or none.
#[combine(cleanup)]
fn merge_bitcasts<T: AnyType, U: AnyType, W: AnyType>(root: V<T>) -> V<T> {
    match root {
        bitcast(bitcast::<U>(x @ W)) => bitcast(x),
    }
}

/// An extension restores what a truncation did not lose.
#[combine]
fn lossless_round_trip<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        zext(trunc::<U>(x @ T, [Nuw])) | sext(trunc::<U>(x @ T, [Nsw])) => x,
        zext(t @ trunc::<U>(x @ T)) if fits_unsigned(x, t.width()) => x,
        sext(t @ trunc::<U>(x @ T)) if fits_signed(x, t.width()) => x,
    }
}

/// Other casts in turn.
#[combine]
fn casts_in_turn<T: Int, U: Int, W: Int>(root: V<T>) -> V<T> {
    match root {
        trunc(trunc::<U>(x @ W)) => trunc(x),
        sext(zext::<U>(x @ W)) => zext(x),
        zext(t @ trunc::<U>(x @ W)) if fits_unsigned(x, t.width()) && x.width() < root.width() => {
            zext(x)
        }
        zext(t @ trunc::<U>(x @ W)) if fits_unsigned(x, t.width()) && x.width() > root.width() => {
            trunc(x)
        }
        sext(t @ trunc::<U>(x @ W)) if fits_signed(x, t.width()) && x.width() < root.width() => {
            sext(x)
        }
        sext(t @ trunc::<U>(x @ W)) if fits_signed(x, t.width()) && x.width() > root.width() => {
            trunc(x)
        }
        trunc(lshr(e @ sext::<U>(x @ W), c @ Const))
            if c <= e.width() - root.width() && root.width() <= x.width() =>
        {
            trunc(ashr(x, const { c.umin(x.width() - 1) }))
        }
        trunc(lshr(e @ sext::<U>(x @ W), c @ Const))
            if c <= e.width() - root.width() && root.width() > x.width() =>
        {
            sext(ashr(x, const { c.umin(x.width() - 1) }))
        }
    }
}

/// An extension of narrow work on a truncated value is wide work under a mask.
#[combine(predicates = [WritesIr])]
fn widen<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        sext(x @ U) if nonnegative(x) => zext(x, [Nneg]),
        zext(t @ trunc::<U>(x @ T)) => and(x, const { Bits::ones(t.width()) }),
        zext(and(trunc::<U>(x @ T), c @ Const)) => and(x, const { c }),
        zext(xor(and(trunc::<U>(x @ T), c @ Const), d @ Const)) => {
            xor(and(x, const { c }), const { d })
        }
        ashr(shl(zext(x @ U), c @ Const), c) if c == root.width() - x.width() => sext(x),
        add(xor(zext(x @ U), a @ Const), b @ Const)
            if a == least(x).zext(root.width()) && a == -b =>
        {
            sext(x)
        }
        add(zext(xor(x @ U, a @ Const)), b @ Const)
            if a == least(x) && a.sext(root.width()) == b =>
        {
            sext(x)
        }
        add(zext(sub(x @ U, y, [Nuw])), zext(y)) | sub(zext(y @ U), zext(sub(y, x, [Nuw]))) => {
            zext(x)
        }
        add(sext(sub(x @ U, y, [Nsw])), sext(y)) | sub(sext(y @ U), sext(sub(y, x, [Nsw]))) => {
            sext(x)
        }
        lshr(trunc(lshr(x @ U, a @ Const)), b @ Const)
            if let sum = a + b.zext(x.width())
                && a >= x.width() - root.width()
                && a < x.width()
                && b < root.width()
                && sum < x.width() =>
        {
            trunc(lshr(x, const { sum }))
        }
        add(zext(add(x @ U, a @ Const, [Nuw])), b @ Const) => {
            add(zext(x), const { a.zext(root.width()) + b })
        }
        add(sext(add(x @ U, a @ Const, [Nsw])), b @ Const) => {
            add(sext(x), const { a.sext(root.width()) + b })
        }
    }
}

/// Low bits depend on low bits alone, so the work can be done narrow.
#[combine(predicates = [WritesIr], each(op = [add, sub, mul, and, or, xor]))]
fn narrow<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        trunc(op(x @ U, y)) if truncates_freely(x) || truncates_freely(y) => op(trunc(x), trunc(y)),
    }
}

/// So can some shifts, and a choice.
#[combine(predicates = [WritesIr], when = truncates_freely(x))]
fn narrow_shifts<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        trunc(shl(x @ U, y)) if greatest_unsigned(y) < root.width() => shl(trunc(x), trunc(y)),
        trunc(lshr(x @ U, y))
            if greatest_unsigned(y) < root.width() && fits_unsigned(x, root.width()) =>
        {
            lshr(trunc(x), trunc(y))
        }
        trunc(ashr(x @ U, y))
            if greatest_unsigned(y) < root.width() && fits_signed(x, root.width()) =>
        {
            ashr(trunc(x), trunc(y))
        }
        trunc(select(c, x @ U, y)) => select(c, trunc(x), trunc(y)),
        trunc(select(c, y, x @ U)) => select(c, trunc(y), trunc(x)),
    }
}

/// An extended test of one bit is that bit, moved.
#[combine(predicates = [WritesIr])]
fn extended_tests<T: Int>(root: V<T>) -> V<T> {
    match root {
        zext(icmp(Slt, x @ T, 0)) => lshr(x, const { root.width() - 1 }),
        sext(icmp(Slt, x @ T, 0)) => ashr(x, const { root.width() - 1 }),
        zext(icmp(Ne, x @ T, 0)) if unsigned_max(x).is_power_of_two() => {
            lshr(x, const { unsigned_max(x).log2() })
        }
        zext(icmp(Eq, x @ T, 0)) if fits_unsigned(x, 1) => xor(x, 1),
        sext(icmp(Eq, x @ T, 0)) if fits_unsigned(x, 1) => add(x, -1),
        sext(icmp(Ne, x @ T, 0)) if sign_bits(x) == root.width() => x,
        zext(icmp(Ne, and(x @ T, shl(1, n)), 0)) => and(lshr(x, n), 1),
    }
}

/// Conversions to and from floats.
#[combine(predicates = [WritesIr])]
fn extended_conversions<F: Float, T: Int, U: Int>(root: V<F>) -> V<F> {
    match root {
        sitofp(sext::<T>(x @ U)) => sitofp(x),
        sitofp(zext::<T>(x @ U)) | uitofp(zext::<T>(x @ U)) => uitofp(x),
    }
}

/// A cast that changes nothing. Mined.
#[combine(predicates = [WritesIr])]
fn idle_bitcast<T: Int>(root: V<T>) -> V<T> {
    match root {
        bitcast(x @ T) => x,
    }
}

/// A magnitude needs no wider type. Mined.
#[combine(predicates = [WritesIr])]
fn narrow_magnitude<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        trunc(abs(sext::<U>(x @ T), true)) => abs(x, false),
    }
}

/// Extensions of sums that cannot wrap, and of fields that the wide type can cut out itself.
#[combine(predicates = [WritesIr])]
fn widen_further<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        add(zext(x @ U), zext(not(x))) => const { Bits::ones(x.width()) },
        add(sext(x @ U), sext(not(x))) => -1,
        add(zext(add(x @ U, -1)), 1) if nonzero(x) => zext(x),
        or(zext(or(x @ U, a @ Const)), b @ Const) => {
            or(zext(x), const { a.zext(root.width()) | b })
        }
        zext(and(trunc::<U>(x @ T), k)) if is_constant(k) => and(x, zext(k)),
        zext(select(c, t @ trunc::<U>(x @ T), a @ Const)) => {
            select(c, and(x, const { Bits::ones(t.width()) }), const { a })
        }
        sext(ashr(shl(t @ trunc::<U>(x @ T), n @ Const), n))
            if let by = n.zext(root.width()) + (root.width() - t.width()) =>
        {
            ashr(shl(x, const { by }), const { by })
        }
        sext(ashr(t @ trunc::<U>(x @ T), n @ Const)) if let by = root.width() - t.width() => {
            ashr(shl(x, const { by }), const { n.zext(root.width()) + by })
        }
        and(sext(ashr(x @ U, n @ Const)), m @ Const)
            if m == root.bits(-1) >> n.zext(root.width()) =>
        {
            lshr(sext(x), const { n })
        }
        shl(zext(and(x @ U, m @ Const)), n @ Const)
            if n < x.width() && m == x.bits(-1) >> n.zext(x.width()) =>
        {
            zext(shl(x, const { n }))
        }
        zext(lshr(not(x @ U), n @ Const)) | trunc(lshr(not(x @ U), n @ Const))
            if n == x.width() - 1 =>
        {
            zext(icmp(Sgt, x, -1))
        }
    }
}

/// A shift is done on the narrow side of a cast.
#[combine(predicates = [WritesIr])]
fn shift_across_cast<T: Int, U: Int, W: Int>(root: V<T>) -> V<T> {
    match root {
        shl(trunc(shl(x @ U, a @ Const)), b @ Const) if a < root.width() => {
            shl(shl(trunc(x), const { a }), b)
        }
        trunc(ashr(sext::<U>(x @ T), n @ Const)) => ashr(x, const { n.umin(root.width() - 1) }),
        trunc(lshr(e @ sext::<U>(x @ T), n))
            if greatest_unsigned(n) < root.width() && e.width() >= 2 * root.width() =>
        {
            ashr(x, trunc(n))
        }
        trunc(lshr(zext::<U>(x @ W), n @ Const)) if n < x.width() && root.width() < x.width() => {
            trunc(lshr(x, const { n }))
        }
    }
}

/// A test of one bit that is extended is that bit, moved or spread.
#[combine(predicates = [WritesIr])]
fn spread_bit<T: Int>(root: V<T>) -> V<T> {
    match root {
        sext(icmp(Ne, and(x @ T, m @ Const), 0)) if m.is_power_of_two() => {
            ashr(shl(x, const { m.leading_zeros() }), const { root.width() - 1 })
        }
        zext(icmp(Eq, and(x @ T, shl(1, n)), 0)) => and(lshr(not(x), n), 1),
    }
}
