//! Legalizes the conversions between integers and floats that no one instruction does, such as
//! `i64` to `float` or `double` to `half`. Each becomes a sequence of narrower conversions that
//! still rounds only once, unless a flag allows more.

use super::integer_division::with_sign;
use super::overflow::{clamped, greatest};
use super::promotion::grows_to;
use crate::rules::prelude::*;

/// A truth value picks one of two floats.
#[legalize]
fn float_from_truth<T: Float>(root: V<T>) -> V<T> {
    match root {
        uitofp(x @ I1) => select(x, 1.0, 0.0),
        sitofp(x @ I1) => select(x, -1.0, 0.0),
    }
}

/// Other odd widths are extended.
#[legalize(when = x.width() > 1, each(Wide = [I32, I64, I128], bits = [32, 64, 128]))]
fn float_from_odd_width<T: Float, U: Int>(root: V<T>) -> V<T> {
    match root {
        uitofp(x @ U) if grows_to(x, bits) => uitofp(zext::<Wide>(x)),
        sitofp(x @ U) if grows_to(x, bits) => sitofp(sext::<Wide>(x)),
    }
}

/// A float that does not fit the narrow type gives poison, so converting to a wider type and
/// truncating is right.
#[legalize(when = grows_to(root, bits), each(Wide = [I32, I64, I128], bits = [32, 64, 128]))]
fn odd_width_from_float<T: Int, U: Float>(root: V<T>) -> V<T> {
    match root {
        fptoui(x @ U) => trunc(fptoui::<Wide>(x)),
        fptosi(x @ U) => trunc(fptosi::<Wide>(x)),
    }
}

/// The integer is normalized and its leading dword is converted. All the bits below that are
/// collapsed into one sticky bit, so the rounding is still correct.
#[legalize(first)]
fn float_from_pair(root: F32) -> F32 {
    match root {
        uitofp(x) | sitofp(x) if fits_unsigned(x, 32) => uitofp(low(x)),
        sitofp(x) if fits_signed(x, 32) => sitofp(low(x)),
        uitofp(x) => leading_dword(x, ctlz(high(x), false), uitofp),
        sitofp(x) => {
            // The low half's top bit may become the sign only if the two agree.
            let most = add(ashr(xor(high(x), low(x)), 31), 32);
            leading_dword(x, umin(add(sffbh(high(x)), -1), most), sitofp)
        }
    }
}

#[fragment]
fn leading_dword(x: I64, spare: I32, convert: fn(I32) -> F32) -> F32 {
    let normal = shl(x, zext(spare));
    ldexp(convert(or(high(normal), umin(low(normal), 1))), sub::<I32>(32, spare))
}

/// A double holds each half exactly, so only their sum rounds.
#[legalize(first)]
fn double_from_pair(root: F64) -> F64 {
    match root {
        uitofp(x) | sitofp(x) if fits_unsigned(x, 32) => uitofp(low(x)),
        sitofp(x) if fits_signed(x, 32) => sitofp(low(x)),
        uitofp(x) => fma(uitofp(high(x)), 4_294_967_296.0, uitofp(low(x))),
        sitofp(x) => fma(sitofp(high(x)), 4_294_967_296.0, uitofp(low(x))),
    }
}

/// The conversion goes through a float. That would round twice only for integers of more than 24
/// bits, and those overflow a half anyway.
#[legalize(each(convert = [uitofp, sitofp]))]
fn half_from_wide<T: Int>(root: F16) -> F16 {
    match root {
        convert(x @ T) if x.width() == 64 || x.width() == 128 => fptrunc(convert::<F32>(x)),
    }
}

/// The leading pair is converted, with one sticky bit for all that is below it.
#[legalize(when = root.width() > 16)]
fn float_from_quad<T: Float>(root: V<T>) -> V<T> {
    match root {
        uitofp(x) => {
            let spare = low(ctlz(high64(x), false));
            let normal = shl(x, zext(spare));
            let leading = or(high64(normal), zext(icmp(Ne, low64(normal), 0)));
            ldexp(uitofp(leading), sub::<I32>(64, spare))
        }
        sitofp(x @ I128) => {
            let magnitude = uitofp(abs(x, false));
            select(icmp(Slt, x, 0), fneg(magnitude), magnitude)
        }
    }
}

/// The float is scaled down and converted to give the high half. Subtracting that back is exact,
/// and the rest converts to the low half.
#[legalize(first, when = root.width() == bits, each(
    Half = [I32, I64], bits = [64, 128], both = [join, join128], convert = [fptoui_sat, fptoui],
))]
fn wide_from_float<T: Int, U: Float>(root: V<T>) -> V<T> {
    match root {
        fptoui(x @ F16) => zext(fptoui::<I32>(x)),
        fptosi(x @ F16) => sext(fptosi::<I32>(x)),
        fptoui(x @ U) if x.width() > 16 => {
            let top = ftrunc(fmul(x, const { 0.5f64.powi(bits / 2) }));
            trunc(both(convert::<Half>(fma(top, const { -2f64.powi(bits / 2) }, x)), convert(top)))
        }
        fptosi(x @ U) if x.width() < bits => with_sign(fptoui(fabs(x)), sext(fcmp(Olt, x, 0.0))),
    }
}

/// With a negative high half, the rest that is left for the low half can need more bits than a
/// float has. So this form is for doubles only.
#[legalize]
fn signed_pair_from_double(root: I64) -> I64 {
    match root {
        fptosi(x @ F64) => {
            let whole = ftrunc(x);
            let top = ffloor(fmul(whole, literal(0.5f64.powi(32))));
            join(fptoui_sat(fma(top, -4_294_967_296.0, whole)), fptosi_sat(top))
        }
    }
}

/// The hardware's conversion to a dword saturates already, and a narrower result is clamped after
/// it. For a wider result, comparisons with the limits choose the saturated values.
#[legalize(first, when = root.width() != 32)]
fn saturating_conversions<T: Int, U: Float>(root: V<T>) -> V<T> {
    match root {
        fptoui_sat(x @ U) if root.width() < 32 => {
            trunc(umin(fptoui_sat::<I32>(x), const { root.bits(-1) }))
        }
        fptosi_sat(x @ U) if root.width() < 32 => {
            trunc(clamped(fptosi_sat(x), const { greatest(root) }))
        }
        fptoui_sat(x @ F16) => fptoui_sat(v_cvt_f32_f16(x)),
        fptosi_sat(x @ F16) => fptosi_sat(v_cvt_f32_f16(x)),
        fptoui_sat(x @ U) => {
            let is_large = fcmp(Oge, x, const { 2f64.powi(root.width() as i32) });
            select(is_large, -1, select(fcmp(Ogt, x, 0.0), fptoui(x), 0))
        }
        fptosi_sat(x @ U) => {
            let limit =
                select(fcmp(Olt, x, 0.0), const { !greatest(root) }, const { greatest(root) });
            let is_inside = fcmp(Olt, fabs(x), const { 2f64.powi(root.width() as i32 - 1) });
            select(is_inside, fptosi(x), select(fcmp(Uno, x, x), 0, limit))
        }
    }
}

/// `afn` allows rounding twice.
#[legalize(ulps = 1)]
fn half_from_double_approximately(root: F16) -> F16 {
    match root {
        fptrunc(x @ F64, [Afn]) => v_cvt_f16_f32(v_cvt_f32_f64(x)),
    }
}

/// Rounding twice can give the wrong half. It does not if the first rounding, to a float, is
/// round-to-odd.
#[legalize]
fn half_from_double(root: F16) -> F16 {
    match root {
        fptrunc(x @ F64, [flags @ ..]) if !flags.contains(Afn) => {
            let nearest = v_cvt_f32_f64(x);
            let back = v_cvt_f64_f32(nearest);
            let inward = sub(bitcast::<I32>(nearest), zext(fcmp(Ogt, fabs(back), fabs(x))));
            v_cvt_f16_f32(bitcast(or(inward, zext(fcmp(One, back, x)))))
        }
    }
}

/// The instructions take a 32-bit exponent. A wider one is clamped first, to a range that already
/// takes every float to zero or infinity.
#[legalize(first)]
fn exponent_operands<T: Float, U: Int>(root: V<T>) -> V<T> {
    match root {
        ldexp(x, n @ U) if n.width() < 32 => ldexp(x, sext::<I32>(n)),
        ldexp(x, n @ U) if n.width() > 32 => ldexp(x, trunc::<I32>(smin(smax(n, -65536), 65536))),
    }
}

/// The same for an exponent that is read.
#[legalize(first, each(exponent = [frexp_exponent, frexp_exp]))]
fn exponent_results<T: Int, U: Float>(root: V<T>) -> V<T> {
    match root {
        exponent(x @ U) if root.width() < 32 => trunc(exponent::<I32>(x)),
        exponent(x @ U) if root.width() > 32 => sext(exponent::<I32>(x)),
        exponent(x @ F16) => exponent(v_cvt_f32_f16(x)),
    }
}
