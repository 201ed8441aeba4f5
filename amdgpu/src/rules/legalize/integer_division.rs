//! Legalizes integer division and remainder by a variable, at up to 64 bits. The rules estimate the
//! quotient from a floating-point reciprocal, and then correct it in integers.

use crate::rules::prelude::*;

/// A dividend of up to this many bits can be divided in floating point. The quotient's error is
/// then below half the distance between the quotients of neighbouring dividends.
const FLOAT_EXACT_BITS: u32 = 21;

fn is_variable(x: Matched) -> Bits {
    static FACT: Fact = Fact::hint("is_variable", |graph, x| graph.bits(x[0]).is_none().into());
    FACT.ask([x])
}

/// For a small dividend, one half is added to it. The exact quotient then lies well between two
/// integers, so the truncated float quotient is right. A divisor that is too wide for a 24-bit
/// product gives a quotient of zero, so the product does not matter there.
#[legalize(first, when = is_variable(y))]
fn divide_dwords(root: I32) -> I32 {
    match root {
        udiv(x, y @ shl(1, n)) => lshr(x, n),
        urem(x, y @ shl(1, _)) => and(x, add(y, -1)),
        udiv(x, y) if fits_unsigned(x, FLOAT_EXACT_BITS) => small_quotient(x, y),
        urem(x, y) if fits_unsigned(x, FLOAT_EXACT_BITS) => {
            sub(x, mul_u24(small_quotient(x, y), y))
        }
        udiv(x, y) => {
            let guess = estimate(x, y);
            let rest = sub(x, mul(guess, y));
            add(add(guess, zext(icmp(Uge, rest, y))), zext(icmp(Uge, reduced(rest, y), y)))
        }
        urem(x, y) => reduced(reduced(sub(x, mul(estimate(x, y), y)), y), y),
        sdiv(x, y) if nonnegative(x) && nonnegative(y) => udiv(x, y),
        srem(x, y) if nonnegative(x) && nonnegative(y) => urem(x, y),
        sdiv(x, y) if fits_signed(x, FLOAT_EXACT_BITS + 1) => small_signed_quotient(x, y),
        srem(x, y) if fits_signed(x, FLOAT_EXACT_BITS + 1) => {
            sub(x, mul_i24(small_signed_quotient(x, y), y))
        }
        sdiv(x, y) if nonnegative(y) => with_sign(udiv(magnitude(x), y), ashr(x, 31)),
        srem(x, y) if nonnegative(y) => with_sign(urem(magnitude(x), y), ashr(x, 31)),
        sdiv(x, y) => with_sign(udiv(magnitude(x), magnitude(y)), ashr(xor(x, y), 31)),
        srem(x, y) => with_sign(urem(magnitude(x), magnitude(y)), ashr(x, 31)),
    }
}

#[fragment]
fn small_quotient(x: I32, y: I32) -> I32 {
    fptoui_sat(fmul(fadd(uitofp(x), 0.5), v_rcp_iflag_f32(uitofp(y))))
}

#[fragment]
fn small_signed_quotient(x: I32, y: I32) -> I32 {
    let x: F32 = sitofp(x);
    fptosi_sat(fmul(fadd(x, copysign(0.5, x)), v_rcp_iflag_f32(sitofp(y))))
}

/// An estimate of `x / y` that is at most two too small. It multiplies by a lower bound of
/// `2^32 / y`, which one Newton step in integers has refined.
#[fragment]
fn estimate(x: I32, y: I32) -> I32 {
    let scaled = fmul(v_rcp_iflag_f32(uitofp(y)), literal(2f64.powi(32) - 512.0));
    let inverse = scalar_if_uniform(fptoui_sat(scaled));
    umul_high(x, add(inverse, umul_high(inverse, mul(sub(0, y), inverse))))
}

/// `rest - y` if `rest` is at least `y`, and otherwise `rest`. A difference that wraps is greater
/// than `rest`, so a minimum chooses between them.
#[fragment]
fn reduced(rest: I32, y: I32) -> I32 {
    umin(rest, sub(rest, y))
}

#[fragment]
fn magnitude<T: Int>(x: T) -> T {
    abs(x, false)
}

/// `x`, negated if `sign` is all ones.
#[fragment]
pub(super) fn with_sign<T: Int>(x: T, sign: T) -> T {
    sub(xor(x, sign), sign)
}

/// Operands that fit in dwords divide as dwords. A signed quotient needs one bit to spare.
#[legalize(first, when = is_variable(y))]
fn divide_pairs(root: I64) -> I64 {
    match root {
        udiv(x, y @ shl(1, n)) => lshr(x, n),
        urem(x, y @ shl(1, _)) => and(x, add(y, -1)),
        udiv(x, y) | sdiv(x, y) if fits_unsigned(x, 32) && fits_unsigned(y, 32) => {
            zext(udiv(low(x), low(y)))
        }
        urem(x, y) | srem(x, y) if fits_unsigned(x, 32) && fits_unsigned(y, 32) => {
            zext(urem(low(x), low(y)))
        }
        sdiv(x, y) if fits_signed(x, 31) && fits_signed(y, 32) => sext(sdiv(low(x), low(y))),
        srem(x, y) if fits_signed(x, 31) && fits_signed(y, 32) => sext(srem(low(x), low(y))),
        udiv(x, y) if fits_unsigned(x, 32) => {
            zext(select(icmp(Eq, high(y), 0), udiv(low(x), nonzero_low(y)), 0))
        }
        urem(x, y) if fits_unsigned(x, 32) => {
            zext(select(icmp(Eq, high(y), 0), urem(low(x), nonzero_low(y)), low(x)))
        }
        udiv(x, y) => {
            let (guess, rest) = long_division(x, y);
            add(guess, zext(icmp(Uge, rest, y)))
        }
        urem(x, y) => {
            let (_, rest) = long_division(x, y);
            select(usub_overflows(rest, y), rest, sub(rest, y))
        }
        sdiv(x, y) => with_sign(udiv(magnitude(x), magnitude(y)), ashr(xor(x, y), 63)),
        srem(x, y) => with_sign(urem(magnitude(x), magnitude(y)), ashr(x, 63)),
    }
}

/// The low half of a divisor, made safe to divide by even where the result is not chosen.
#[fragment]
fn nonzero_low(y: I64) -> I32 {
    umax(low(y), 1)
}

/// An estimate of the quotient that is at most one too small, and the remainder that goes with it.
///
/// The quotient is found as two digits. The reciprocal is a double that is low by about `2^-44`, so
/// neither digit is ever too large. The first is short by at most `2^21`, which the second makes
/// up.
#[fragment]
fn long_division(x: I64, y: I64) -> (I64, I64) {
    let divisor: F64 = uitofp(y);
    let rough = rcp(divisor);
    let inverse = fma(rough, fma(fneg(divisor), rough, literal(1.0 - 0.5f64.powi(44))), rough);
    let first = scalar_if_uniform(fptoui(fmul(uitofp(x), inverse)));
    let rest = sub(x, mul(first, y));
    let second = zext(scalar_if_uniform::<I32>(fptoui_sat(fmul(uitofp(rest), inverse))));
    (add(first, second), sub(rest, mul(second, y)))
}
