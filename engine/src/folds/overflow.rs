//! The tests for overflow that `with.overflow` intrinsics make.
//!
//! IR needs a call and an `extractvalue` for one, so a single comparison is smaller.

use super::forms::*;

/// The operands' ranges settle the test.
#[combine(predicates = [WritesIr])]
fn settled_overflow<T: Int>(root: I1) -> I1 {
    match root {
        uadd_overflows(x @ T, y) if adds_unsigned(x, y) => false,
        uadd_overflows(x @ T, y) if least_unsigned(x).uadd_overflows(least_unsigned(y)) => true,
        sadd_overflows(x @ T, y) if adds_signed(x, y) => false,
        usub_overflows(x @ T, y) if known_ule(y, x) => false,
        usub_overflows(x @ T, y) if known_ult(x, y) => true,
        ssub_overflows(x @ T, x) => false,
        ssub_overflows(x @ T, y)
            if !greatest_signed(x).ssub_overflows(least_signed(y))
                && !least_signed(x).ssub_overflows(greatest_signed(y)) =>
        {
            false
        }
        umul_overflows(x @ T, y) if multiplies_unsigned(x, y) => false,
        smul_overflows(_x @ T, c @ Const) if c == 0 || (c == 1 && !c.sign()) => false,
    }
}

/// Whether the highest bits that `x` and `y` may have leave room for their product.
fn multiplies_unsigned(x: Matched<'_>, y: Matched<'_>) -> Bits {
    let room = unsigned_max(x).leading_zeros().zext(8) + unsigned_max(y).leading_zeros().zext(8);
    room.uge(x.width()) | unsigned_max(y).ule(1)
}

/// Against a constant, or for an unsigned difference, the test is one comparison.
#[combine(equal, predicates = [WritesIr])]
fn overflow_is_comparison<T: Int>(root: I1) -> I1 {
    match root {
        usub_overflows(x @ T, y) => icmp(Ult, x, y),
        uadd_overflows(x @ T, c @ Const) => icmp(Ugt, x, const { !c }),
        sadd_overflows(x @ T, c @ Const) if c.sign() => icmp(Slt, x, const { least(x) - c }),
        sadd_overflows(x @ T, c @ Const) if !c.sign() => icmp(Sgt, x, const { !least(x) - c }),
        ssub_overflows(x @ T, c @ Const) if c.sign() => icmp(Sgt, x, const { !least(x) + c }),
        ssub_overflows(x @ T, c @ Const) if !c.sign() => icmp(Slt, x, const { least(x) + c }),
        ssub_overflows(0, x @ T) | smul_overflows(x @ T, -1) => icmp(Eq, x, const { least(x) }),
        umul_overflows(x @ T, c @ Const) if c != 0 => icmp(Ugt, x, const { x.bits(-1).udiv(c) }),
    }
}

/// A result that is replaced by its limit where it overflows is saturated.
#[combine(predicates = [WritesIr])]
fn overflow_saturates<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(uadd_overflows(x, y), -1, add(x, y)) => uadd_sat(x, y),
        select(usub_overflows(x, y), 0, sub(x, y)) => usub_sat(x, y),
        select(sadd_overflows(x, y), if_negative(x, low @ Const, high @ Const), add(x, y))
        | select(
            sadd_overflows(x, y),
            if_negative(add(x, y), high @ Const, low @ Const),
            add(x, y),
        ) if low == least(root) && high == !low => sadd_sat(x, y),
        select(ssub_overflows(x, y), if_negative(x, low @ Const, high @ Const), sub(x, y))
        | select(ssub_overflows(x, y), if_negative(y, high @ Const, low @ Const), sub(x, y))
        | select(
            ssub_overflows(x, y),
            if_negative(sub(x, y), high @ Const, low @ Const),
            sub(x, y),
        ) if low == least(root) && high == !low => ssub_sat(x, y),
    }
}

/// A product overflows only if no factor is zero.
#[combine(predicates = [WritesIr], each(test = [umul_overflows, smul_overflows]))]
fn overflow_needs_factors<T: Int>(root: I1) -> I1 {
    match root {
        and(icmp(Ne, x @ T, 0), wraps @ test(x, _)) if never_undef(x) => wraps,
    }
}
