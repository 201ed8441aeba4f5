//! Integer sums and products.

use super::forms::*;

/// Zero and one change nothing, or leave nothing.
#[combine]
fn arithmetic_identities<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(x, 0) | sub(x, 0) | mul(x, 1) | udiv(x, 1) | sdiv(x, 1) => x,
        mul(_, 0) | urem(_, 1) | srem(_, 1) => 0,
        sub(x, x) => 0,
        sub(add(x, y), y) | add(sub(x, y), y) => x,
    }
}

/// Constants that are applied in turn can be applied at once.
#[combine(cleanup)]
fn merge_constants<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(add(x, a @ Const), b @ Const) => add(x, const { a + b }),
        sub(x, c @ Const, [f @ ..]) if c != least(root) => add(x, const { -c }, [f & Nsw]),
        sub(x, c @ Const) if c == least(root) => add(x, c),
    }
}

/// A power of two is a shift.
#[combine(cleanup)]
fn powers_of_two<T: Int>(root: V<T>) -> V<T> {
    match root {
        mul(x, c @ Const, [f @ ..]) if c.is_power_of_two() && !c.sign() => {
            shl(x, const { c.log2() }, [f])
        }
        udiv(x, c @ Const, [f @ ..]) if c.is_power_of_two() => lshr(x, const { c.log2() }, [f]),
        urem(x, c @ Const) if c.is_power_of_two() => and(x, const { c - 1 }),
    }
}

/// An undefined operand may be whatever makes the result simplest.
#[combine(predicates = [WritesIr])]
fn undefined_operand<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(_, Undef) | sub(_, Undef) | sub(Undef, _) | xor(_, Undef) => Undef,
        mul(_, Undef)
        | and(_, Undef)
        | umin(_, Undef)
        | usub_sat(_, Undef)
        | usub_sat(Undef, _) => 0,
        shl(Undef, _) | lshr(Undef, _) | ashr(Undef, _) | udiv(Undef, _) | urem(Undef, _) => 0,
        or(_, Undef) | umax(_, Undef) | uadd_sat(_, Undef) | sadd_sat(_, Undef) => -1,
    }
}

/// One bit adds by `xor` and multiplies by `and`.
#[combine(predicates = [WritesIr])]
fn boolean_arithmetic(root: I1) -> I1 {
    match root {
        add(x, y) | sub(x, y) => xor(x, y),
        mul(x, y) | umin(x, y) | smax(x, y) => and(x, y),
        umax(x, y) | smin(x, y) => or(x, y),
        udiv(x, _) | sdiv(x, _) | shl(x, _) | lshr(x, _) | ashr(x, _) | ctpop(x) | abs(x, _) => x,
        urem(_, _) | srem(_, _) => false,
    }
}

/// `x + y` is `(x | y) + (x & y)`, and `x | y` is `(x ^ y) + (x & y)`.
#[combine(predicates = [WritesIr])]
fn sums_of_logic<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(x, y) if no_common_bits(x, y) => or(x, y, [Disjoint]),
        add(or(x, y), and(x, y)) => add(x, y),
        add(xor(x, y), and(x, y)) | sub(add(x, y), and(x, y)) | add(and(x, not(y)), y) => or(x, y),
        sub(add(x, y), or(x, y)) | sub(or(x, y), xor(x, y)) => and(x, y),
        add(xor(and(x, y), y), x) => or(x, y),
        sub(or(x, y), and(x, y)) => xor(x, y),
        sub(and(x, y), or(x, y)) => neg(xor(x, y)),
        sub(xor(x, y), or(x, y)) => neg(and(x, y)),
        sub(or(x, y), y) | sub(x, and(x, y)) if inverts_freely(y) => and(x, not(y)),
        add(or(x, neg(x)), x) if never_undef(x) => and(add(x, -1), x),
        add(a @ and(_, m), b @ and(_, not(m))) if never_undef(m) => or(a, b),
        add(or(x, a @ Const), b @ Const) if a == -b => and(x, const { !a }),
        sub(c @ Const, x) if (unsigned_max(x) & !c) == 0 && c.is_low_mask() => xor(x, c),
        add(xor(x, m @ Const), c @ Const) if (unsigned_max(x) & !m) == 0 => sub(const { m + c }, x),
        add(x, c @ Const) if c == least(root) => xor(x, c),
        add(umin(x, y), umax(x, y)) | add(smin(x, y), smax(x, y)) => add(x, y),
        sub(add(x, y), umin(x, y)) => umax(x, y),
        sub(add(x, y), umax(x, y)) => umin(x, y),
        sub(add(x, y), smin(x, y)) => smax(x, y),
        sub(add(x, y), smax(x, y)) => smin(x, y),
        add(neg(and(x, m @ Const)), x) => and(x, const { !m }),
        add(neg(xor(and(x, m @ Const), n @ Const)), y) if m == n => {
            add(add(or(x, const { !m }), 1), y)
        }
    }
}

/// A negation moves into what can take it for nothing.
#[combine(predicates = [WritesIr])]
fn negation<T: Int>(root: V<T>) -> V<T> {
    match root {
        mul(x, -1) | sdiv(x, -1) => neg(x),
        mul(neg(x), neg(y)) => mul(x, y),
        mul(mul(neg(x), y), neg(z)) => mul(mul(x, y), z),
        mul(shl(neg(x), y), neg(z)) => mul(shl(x, y), z),
        mul(neg(x), y) | neg(mul(x, y)) if is_constant(y) => mul(x, neg(y)),
        mul(n @ neg(x), y) if one_use(n) && !is_constant(y) => neg(mul(x, y)),
        neg(lshr(x, c @ Const)) if c == root.width() - 1 => ashr(x, c),
        neg(ashr(x, c @ Const)) if c == root.width() - 1 => lshr(x, c),
        neg(zext(b @ I1)) => sext(b),
        neg(sext(b @ I1)) => zext(b),
        neg(shl(x, y)) if is_constant(x) => shl(neg(x), y),
        neg(shl(sub(x, y), z)) => shl(sub(y, x), z),
        neg(sdiv(x, c @ Const)) if c != 1 && c != least(root) => sdiv(x, const { -c }),
        neg(select(c, neg(x), x)) => select(c, x, neg(x)),
        sub(x, sext(b @ I1)) => add(x, zext(b)),
        sub(x, mul(y, c @ Const)) => add(x, mul(y, const { -c })),
        add(zext(b @ I1), -1) if inverts_freely(b) => sext(not(b)),
        add(sext(b @ I1), 1) if inverts_freely(b) => zext(not(b)),
        add(zext(b @ I1), c @ Const) => select(b, const { c + 1 }, c),
        add(sext(b @ I1), c @ Const) => select(b, const { c - 1 }, c),
        sub(c @ Const, zext(b @ I1)) if c != 0 => select(b, const { c - 1 }, c),
        add(zext(b @ I1), sext(b)) => 0,
        add(ashr(shl(x, c @ Const), c), 1) if c == root.width() - 1 => and(not(x), 1),
    }
}

/// A factor that is zero or one is a choice, and one that is a power of two a shift.
#[combine(predicates = [WritesIr])]
fn special_factors<T: Int>(root: V<T>) -> V<T> {
    match root {
        mul(x, c @ Const) if c == least(root) => shl(x, const { c.log2() }),
        mul(x, shl(1, y)) => shl(x, y),
        mul(zext(a @ I1), zext(b @ I1)) | mul(sext(a @ I1), sext(b @ I1)) => zext(and(a, b)),
        mul(zext(a @ I1), sext(b @ I1)) => sext(and(a, b)),
        mul(x, zext(b @ I1)) | and(x, sext(b @ I1)) => select(b, x, 0),
        mul(sext(b @ I1), c @ Const) => select(b, const { -c }, 0),
        mul(x, y) if fits_unsigned(x, 1) && fits_unsigned(y, 1) => and(x, y),
        mul(abs(x, _), abs(x, _)) if never_undef(x) => mul(x, x),
        mul(umin(x, y), umax(x, y)) | mul(smin(x, y), smax(x, y)) => mul(x, y),
        mul(udiv(x, y, [Exact]), y) | mul(sdiv(x, y, [Exact]), y) => x,
        mul(shl(x, a @ Const), b @ Const) if a < root.width() => mul(x, const { b << a }),
    }
}

/// A common operand is applied once.
#[combine(predicates = [WritesIr], each(outer = [add, sub]))]
fn factor_sums<T: Int>(root: V<T>) -> V<T> {
    match root {
        outer(mul(x, y), mul(x, z)) => mul(x, outer(y, z)),
        outer(shl(x, z), shl(y, z)) => shl(outer(x, y), z),
    }
}

/// Constants meet and fold, also where they are vectors whose lanes differ.
#[combine(predicates = [WritesIr], each(op = [add, mul, and, or, xor, umin, umax, smin, smax]))]
fn gather_constants<T: Int>(root: V<T>) -> V<T> {
    match root {
        op(op(x, a), b) if is_constant(a) && is_constant(b) => op(x, op(a, b)),
        op(op(x, a), op(y, b)) if is_constant(a) && is_constant(b) => op(op(x, y), op(a, b)),
        op(op(op(x, a @ Const), y), b @ Const) => op(op(x, y), op(a, b)),
    }
}

/// The same for differences.
#[combine(predicates = [WritesIr], when = is_constant(a) && is_constant(b))]
fn gather_subtracted_constants<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(sub(a, x), b) => sub(add(a, b), x),
        sub(a, add(x, b)) => sub(sub(a, b), x),
        sub(a, sub(b, x)) => add(x, sub(a, b)),
    }
}

/// A sum goes into a choice whose arm cancels it, or takes over its negation. Mined.
#[combine(predicates = [WritesIr])]
fn sum_into_choice<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(select(c, not(y), z), y) => select(c, -1, add(y, z)),
        add(select(c, y, not(z)), z) => select(c, add(y, z), -1),
        add(select(c, sub(y, z), 0), z) => select(c, y, z),
        add(select(c, 0, neg(y)), z) => sub(z, select(c, 0, y)),
        add(select(c, neg(y), 0), z) => sub(z, select(c, y, 0)),
    }
}

/// A negation goes into a constant. Mined.
#[combine(predicates = [WritesIr])]
fn negated_constant<T: Int>(root: V<T>) -> V<T> {
    match root {
        neg(mul(mul(x, a @ Const), y)) => mul(mul(x, y), const { -a }),
        neg(smax(not(x), a @ Const)) => add(smin(x, const { !a }), 1),
    }
}

/// A sum or a product cancels what one arm of a choice does.
#[combine(predicates = [WritesIr])]
fn cancel_in_choice<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(select(c, 0, sub(y, z)), z) => select(c, z, y),
        mul(select(c, udiv(x, y, [Exact]), 1), y) => select(c, x, y),
    }
}

/// Complements and multiples meet constants whose lanes may differ.
#[combine(predicates = [WritesIr], when = is_constant(k))]
fn linear_with_vector<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(not(x), k) => sub(add(k, -1), x),
        sub(k, not(x)) => add(x, add(k, 1)),
        sub(x, mul(x, k)) => mul(x, sub(1, k)),
        sub(shl(x, k), x) => mul(x, add(shl(1, k), -1)),
        shl(mul(x, k), n @ Const) => mul(x, shl(k, n)),
    }
}

/// An `or` of values without a common bit is their sum.
#[combine(predicates = [WritesIr])]
fn disjoint_or_as_sum<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(or(x, a @ Const), b @ Const) if (unsigned_max(x) & a) == 0 => add(x, const { a + b }),
        xor(or(x, a @ Const), b @ Const) if (unsigned_max(x) & a) == 0 => xor(x, const { a ^ b }),
        or(p @ mul(x, a @ Const), x) if no_common_bits(p, x) => mul(x, const { a + 1 }),
        sub(add(x, a @ Const), and(x, m @ Const)) => add(and(x, const { !m }), a),
    }
}

/// A negation goes down to an operand that takes it for nothing.
#[combine(predicates = [WritesIr])]
fn negation_through_ops<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        neg(mul(sub(x, y), z)) => mul(sub(y, x), z),
        neg(shl(zext(b @ I1), y)) => shl(sext(b), y),
        neg(shl(sext(b @ I1), y)) => shl(zext(b), y),
        neg(trunc(shl(sub(x @ U, y), z))) => trunc(shl(sub(y, x), z)),
        neg(trunc(shl(ashr(x @ U, n @ Const), z))) if n == x.width() - 1 => {
            trunc(shl(lshr(x, n), z))
        }
        neg(trunc(shl(lshr(x @ U, n @ Const), z))) if n == x.width() - 1 => {
            trunc(shl(ashr(x, n), z))
        }
    }
}
