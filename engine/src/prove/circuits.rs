//! The primitives that SMT-LIB lacks, or that z3 builds large circuits for, in terms of the rest.

use crate::semantics::float::fraction_bits;
use crate::semantics::primitive::Primitive;
use crate::semantics::{Bits, Rounding};

/// Wide enough for any exponent, scaled or not.
const EXPONENT: u32 = 15;

/// The bits that a sum has below its operands, of which the last stands for all that is shifted out.
const SPARE_BITS: u32 = 3;

/// The result, `to` bits wide, if the primitive is one of those.
pub(super) fn expand(primitive: Primitive, args: &[Bits], to: u32) -> Option<Bits> {
    let &a = args.first()?;
    let width = a.width();
    let bits = || (0..width).map(|index| a.bit(index));
    let zero = Bits::new(EXPONENT, 0);
    Some(match (primitive, args) {
        (Primitive::CountOnes, _) => {
            let narrow = (width.ilog2() + 1).min(width);
            bits().map(|bit| bit.zext(narrow)).reduce(|sum, bit| sum + bit)?.zext(width)
        }
        (Primitive::ReverseBits, _) => bits().reduce(Bits::concat)?,
        (Primitive::LeadingZeros, _) => {
            a.equals(0).select(Bits::new(width, width.into()), normalize(a).1.zext(width))
        }
        (Primitive::FEqual, &[_, b]) => {
            let [_, is_as_large, _] = order(a.fabs(), b.fabs());
            ordered(a, b) & (both_zero(a, b) | (is_as_large & a.sign().equals(b.sign())))
        }
        (Primitive::FLess, &[_, b]) => {
            let [is_smaller, _, is_larger] = order(a.fabs(), b.fabs());
            let is_less = a.sign().select(!b.sign() | is_larger, !b.sign() & is_smaller);
            ordered(a, b) & !both_zero(a, b) & is_less
        }
        (Primitive::FloatToSigned, _) => float_to_integer(a, to, true),
        (Primitive::FloatToUnsigned, _) => float_to_integer(a, to, false),
        (Primitive::SignedToFloat, _) => pack(to, a.sign(), a.abs(), zero),
        (Primitive::UnsignedToFloat, _) => pack(to, Bits::FALSE, a, zero),
        (Primitive::ConvertFloat, _) => scale(a, zero, to),
        (Primitive::Scale, &[_, exponent]) => scale(a, exponent.zext(EXPONENT), to),
        (Primitive::Round(rounding), _) => round(a, rounding),
        (Primitive::FAdd, &[_, b]) => sum(a, b),
        (Primitive::FMul, &[_, b]) => product(a, b),
        (Primitive::Fma, &[_, b, c]) => fused(a, b, c),
        _ => return None,
    })
}

// These two must not be closures: see `.ci/closure-arguments`.
fn ordered(a: Bits, b: Bits) -> Bits {
    !a.is_nan() & !b.is_nan()
}

fn both_zero(a: Bits, b: Bits) -> Bits {
    a.is_zero() & b.is_zero()
}

/// Whether `a` is below, at or above `b`. One comparator serves both ways round, and that just one
/// of the three holds is plain without looking into it.
fn order(a: Bits, b: Bits) -> [Bits; 3] {
    let is_swapped = a.term() < b.term();
    let (equal, first) = (a.equals(b), if is_swapped { b.ult(a) } else { a.ult(b) });
    let [less, greater] = [first, !first].map(|it| it & !equal);
    if is_swapped { [greater, equal, less] } else { [less, equal, greater] }
}

/// An integer comparison, in a form that shares its circuit with the others of the same operands.
pub(super) fn shared_comparison(primitive: Primitive, args: &[Bits]) -> Option<Bits> {
    match (primitive, args) {
        (Primitive::ULess, &[a, b]) => Some(order(a, b)[0]),
        (Primitive::SLess, &[a, b]) => Some((a.sign() ^ b.sign()).select(a.sign(), order(a, b)[0])),
        _ => None,
    }
}

fn bias(width: u32) -> u32 {
    (1 << (width - fraction_bits(width) - 2)) - 1
}

/// The value with its highest set bit moved to the top, and how far that was.
fn normalize(mut value: Bits) -> (Bits, Bits) {
    let (width, mut count) = (value.width(), Bits::new(EXPONENT, 0));
    for step in (0..8).rev().map(|power| 1u32 << power).filter(|&step| step < width) {
        let is_clear = value.extract(width - step, step).equals(0);
        value = is_clear.select(value << step, value);
        count = count | is_clear.select(Bits::new(EXPONENT, step.into()), 0);
    }
    (value, count)
}

/// A finite magnitude as an integer and a power of two.
fn unpack(a: Bits) -> (Bits, Bits) {
    let (fraction, field) = (fraction_bits(a.width()), a.biased_exponent());
    let exponent = field.umax(1).zext(EXPONENT) - (bias(a.width()) + fraction);
    (field.differs(0).concat(a.extract(0, fraction)), exponent)
}

/// The float that is nearest to an integer times a power of two.
fn pack(width: u32, sign: Bits, integer: Bits, exponent: Bits) -> Bits {
    let (fraction, from) = (fraction_bits(width), integer.width());
    let (normal, moved) = normalize(integer);
    let field = exponent - moved + (from - 1 + bias(width));
    // The digits, then a rounding bit, then a bit for all the rest.
    let size = fraction + 3;
    let digits = match from.checked_sub(size) {
        None | Some(0) => normal.zext(size) << (size - from),
        Some(rest) => normal.extract(rest, size) | normal.extract(0, rest).differs(0).zext(size),
    };
    let is_tiny = field.slt(1);
    let shift = is_tiny.select((-field + 1).umin(size), 0).zext(size);
    let is_inexact = (digits & shift.low_mask()).differs(0);
    let digits = (digits >> shift) | is_inexact.zext(size);
    let rounds_up = digits.bit(1) & (digits.bit(0) | digits.bit(2));
    let above = is_tiny.select(Bits::new(width, 0), (field - 1).zext(width) << fraction);
    let magnitude = above + digits.extract(2, fraction + 1).zext(width) + rounds_up.zext(width);
    let magnitude = field.sgt(2 * bias(width)).select(Bits::float(width, f64::INFINITY), magnitude);
    sign.concat(integer.equals(0).select(Bits::new(width, 0), magnitude).zext(width - 1))
}

fn unless_special(finite: Bits, sign: Bits, is_infinite: Bits, is_nan: Bits) -> Bits {
    let width = finite.width();
    let infinity = sign.concat(Bits::float(width, f64::INFINITY).zext(width - 1));
    is_nan.select(Bits::float(width, f64::NAN), is_infinite.select(infinity, finite))
}

fn scale(a: Bits, by: Bits, to: u32) -> Bits {
    let (integer, exponent) = unpack(a);
    unless_special(
        pack(to, a.sign(), integer, exponent + by),
        a.sign(),
        a.is_infinite(),
        a.is_nan(),
    )
}

/// The sum or the difference of an integer and a lesser one that is `places` further right.
fn aligned_sum(x: Bits, y: Bits, places: Bits, subtracts: Bits) -> Bits {
    let size = 1 + x.width() + SPARE_BITS;
    let [x, y] = [x, y].map(|it| it.zext(size) << SPARE_BITS);
    let shift = places.umin(size).zext(size);
    let y = (y >> shift) | (y & shift.low_mask()).differs(0).zext(size);
    subtracts.select(x - y, x + y)
}

fn sum(a: Bits, b: Bits) -> Bits {
    let (is_swapped, differ) = (a.fabs().ult(b.fabs()), (a ^ b).sign());
    let (large, small) = (is_swapped.select(b, a), is_swapped.select(a, b));
    let ((x, m), (y, n)) = (unpack(large), unpack(small));
    let total = aligned_sum(x, y, m - n, differ);
    let sign = total.equals(0).select(a & b, large).sign();
    let is_nan = large.is_nan() | (small.is_infinite() & differ);
    unless_special(
        pack(a.width(), sign, total, m - SPARE_BITS),
        large.sign(),
        large.is_infinite(),
        is_nan,
    )
}

fn product(a: Bits, b: Bits) -> Bits {
    let ((x, m), (y, n), sign) = (unpack(a), unpack(b), (a ^ b).sign());
    let finite = pack(a.width(), sign, x.zext(2 * x.width()) * y.zext(2 * y.width()), m + n);
    let is_infinite = a.is_infinite() | b.is_infinite();
    let is_nan = a.is_nan() | b.is_nan() | (is_infinite & (a.is_zero() | b.is_zero()));
    unless_special(finite, sign, is_infinite, is_nan)
}

fn fused(a: Bits, b: Bits, c: Bits) -> Bits {
    let ((x, m), (y, n), (z, k), sign) = (unpack(a), unpack(b), unpack(c), (a ^ b).sign());
    let digits = 2 * x.width();
    let [(x, m), (y, n)] = [(x.zext(digits) * y.zext(digits), m + n), (z.zext(digits), k)].map(
        |(integer, exponent)| {
            let (normal, moved) = normalize(integer);
            // Less than any other, so that a zero never sets the scale.
            (normal, (integer.equals(0)).select(Bits::ones(EXPONENT) << 12, exponent - moved))
        },
    );
    let (is_swapped, differ) = (m.slt(n) | (m.equals(n) & x.ult(y)), sign ^ c.sign());
    let ordered = |a: Bits, b: Bits| (is_swapped.select(b, a), is_swapped.select(a, b));
    let ((x, y), (m, n)) = (ordered(x, y), ordered(m, n));
    let total = aligned_sum(x, y, m - n, differ);
    let own = total.equals(0).select(sign & c.sign(), ordered(sign, c.sign()).0);
    let overflows = a.is_infinite() | b.is_infinite();
    let is_invalid = overflows & (a.is_zero() | b.is_zero() | (c.is_infinite() & differ));
    unless_special(
        pack(a.width(), own, total, m - SPARE_BITS),
        overflows.select(sign, c.sign()),
        overflows | c.is_infinite(),
        a.is_nan() | b.is_nan() | c.is_nan() | is_invalid,
    )
}

fn round(a: Bits, rounding: Rounding) -> Bits {
    let (width, magnitude) = (a.width(), a.fabs());
    let (one, half) = (Bits::float(width, 1.0), Bits::float(width, 0.5));
    let places = -a.biased_exponent().zext(width) + (bias(width) + fraction_bits(width));
    let is_small = magnitude.ult(one);
    let unit = places.sgt(0).select(Bits::new(width, 1) << places, 1);
    let whole = is_small.select(Bits::new(width, 0), magnitude & -unit);
    let (rest, halfway) = (magnitude ^ whole, is_small.select(half, unit >> 1));
    let is_odd = !is_small & (places.equals(fraction_bits(width)) | (whole & unit).differs(0));
    let grows = rest.differs(0)
        & match rounding {
            Rounding::NearestEven => rest.ugt(halfway) | (rest.equals(halfway) & is_odd),
            Rounding::NearestAway => rest.uge(halfway),
            Rounding::TowardZero => Bits::FALSE,
            Rounding::Down => a.sign(),
            Rounding::Up => !a.sign(),
        };
    let rounded = grows.select(is_small.select(one, whole + unit), whole).copysign(a);
    a.is_nan().select(Bits::float(width, f64::NAN), rounded)
}

/// Truncates and saturates.
fn float_to_integer(a: Bits, to: u32, is_signed: bool) -> Bits {
    let (fraction, wide) = (fraction_bits(a.width()), to.max(a.width()));
    let exponent = a.biased_exponent().zext(EXPONENT) - bias(a.width());
    let mantissa = Bits::TRUE.concat(a.extract(0, fraction)).zext(wide);
    let amount = |places: Bits| places.zext(7).zext(wide);
    let (left, right) =
        (mantissa << amount(exponent - fraction), mantissa >> amount(-exponent + fraction));
    let magnitude = exponent.slt(fraction).select(right, left).zext(to);
    let overflows = a.is_infinite() | exponent.sge(to - u32::from(is_signed));
    let least = if is_signed { Bits::sign_mask(to) } else { Bits::new(to, 0) };
    let negative = if is_signed { overflows.select(least, -magnitude) } else { least };
    let value = a.sign().select(negative, overflows.select(!least, magnitude));
    (a.is_nan() | exponent.slt(0)).select(Bits::new(to, 0), value)
}
