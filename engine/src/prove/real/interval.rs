//! Real numbers, each held between two doubles.
//!
//! An operation takes intervals and gives one that contains its exact result, so two intervals that
//! do not meet hold different numbers. As in IEEE 754, zero has a sign, and there are infinities and
//! a NaN. Unlike there, nothing overflows: beyond the range of a double, the answer is [`Unsure`].

use std::cmp::Ordering;
use std::fmt;

use crate::semantics::RealFunction;
use crate::semantics::primitive::Primitive;

/// The intervals are too wide, or the numbers too large or too small, to tell.
#[derive(Clone, Copy)]
pub(super) struct Unsure;

/// Both ends are NaN, or the same infinity, or finite.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub(super) low: f64,
    pub(super) high: f64,
}

/// The relative error that is allowed for in the host's transcendental functions.
const LIBRARY_ERROR: f64 = 4.0 * f64::EPSILON;
/// Below this, the error of a rounded product may itself be lost.
const TINY: f64 = f64::MIN_POSITIVE / f64::EPSILON;

impl Interval {
    pub(super) fn point(value: f64) -> Interval {
        let value = if value.is_nan() { f64::NAN } else { value };
        Interval { low: value, high: value }
    }

    pub(super) fn is_point(self) -> bool {
        self.low.to_bits() == self.high.to_bits()
    }

    pub(super) fn is_nan(self) -> bool {
        self.low.is_nan()
    }

    pub(super) fn is_finite(self) -> bool {
        self.low.is_finite()
    }

    pub(super) fn is_zero(self) -> bool {
        self.low == 0.0 && self.high == 0.0
    }

    fn may_be_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }

    /// Whether the two may be one number. The two zeros are not.
    pub(super) fn meets(self, other: Interval) -> bool {
        self.low.total_cmp(&other.high).is_le() && other.low.total_cmp(&self.high).is_le()
    }

    pub(super) fn negated(self) -> Interval {
        if self.is_nan() { self } else { Interval { low: -self.high, high: -self.low } }
    }

    pub(super) fn widened(self, by: f64) -> Result<Interval, Unsure> {
        let (low, high) = ((self.low - by).next_down(), (self.high + by).next_up());
        (low.is_finite() && high.is_finite()).then_some(Interval { low, high }).ok_or(Unsure)
    }

    /// As floats compare: a NaN has no order.
    pub(super) fn compare(self, other: Interval) -> Result<Option<Ordering>, Unsure> {
        let least = self.low.partial_cmp(&other.high);
        (least == self.high.partial_cmp(&other.low)).then_some(least).ok_or(Unsure)
    }

    /// The exact result of a primitive on floats.
    pub(super) fn apply(primitive: Primitive, operands: &[Interval]) -> Result<Interval, Unsure> {
        use Primitive::*;
        use RealFunction::{Cos, CosTurns, Sin, SinTurns};
        match (primitive, operands) {
            (ConvertFloat, &[a]) => Ok(a),
            (Fma, &[a, b, c]) => Interval::apply(FAdd, &[Interval::apply(FMul, &[a, b])?, c]),
            (Real(function @ (Sin | Cos | SinTurns | CosTurns)), &[a])
                if a.is_finite() && !a.is_zero() =>
            {
                // None of them has a slope above a whole turn.
                let is_sine = matches!(function, Sin | SinTurns);
                let size = if is_sine { (7.0 * a.low.abs()).min(1.0) } else { 1.0 };
                let error = 7.0 * (a.high - a.low) + 4.0 * LIBRARY_ERROR * size;
                Interval::point(on_doubles(primitive, a.low, 0.0)).widened(error)
            }
            (FRem, &[a, b]) if !(a.is_point() && b.is_point()) => Err(Unsure),
            (FDiv, &[_, b]) if b.may_be_zero() && !b.is_point() => Err(Unsure),
            (Pow, &[a, b])
                if a.low <= 0.0 && (!b.is_point() || a.may_be_zero() && !a.is_point()) =>
            {
                Err(Unsure)
            }
            (Round(_), &[a]) => {
                Some(at_ends(primitive, a, a)?).filter(|it| it.is_point()).ok_or(Unsure)
            }
            (_, &[a]) => at_ends(primitive, a, a),
            (_, &[a, b]) => at_ends(primitive, a, b),
            _ => Err(Unsure),
        }
    }
}

fn on_doubles(primitive: Primitive, a: f64, b: f64) -> f64 {
    f64::from_bits(primitive.compute([a.to_bits().into(), b.to_bits().into(), 0], 64, 64) as u64)
}

/// The range of a primitive that is monotonic in each operand.
fn at_ends(primitive: Primitive, a: Interval, b: Interval) -> Result<Interval, Unsure> {
    let mut all = at(primitive, a.low, b.low)?;
    if a.is_point() && b.is_point() {
        return Ok(all);
    }
    for (a, b) in [(a.low, b.high), (a.high, b.low), (a.high, b.high)] {
        let next = at(primitive, a, b)?;
        if !(next.meets(all) || next.is_finite() && all.is_finite()) {
            return Err(Unsure);
        }
        all.low = std::cmp::min_by(all.low, next.low, f64::total_cmp);
        all.high = std::cmp::max_by(all.high, next.high, f64::total_cmp);
    }
    Ok(all)
}

/// A primitive on two numbers. One with a single operand ignores `b`.
fn at(primitive: Primitive, a: f64, b: f64) -> Result<Interval, Unsure> {
    use Primitive::*;
    use RealFunction::{Log, Log2, Log10};
    let rounded = on_doubles(primitive, a, b);
    let is_special = |it: f64| it == 0.0 || !it.is_finite();
    let is_exact = match primitive {
        _ if rounded.is_nan() || is_special(a) => true,
        FAdd => is_special(b) || rounded == 0.0,
        FMul | FDiv | Pow => is_special(b),
        Real(Log | Log2 | Log10) => a == 1.0,
        Sqrt | Real(_) => false,
        _ => true,
    };
    if is_exact {
        return Ok(Interval::point(rounded));
    } else if !rounded.is_finite() || primitive != FAdd && (rounded.abs() < TINY || a.abs() < TINY)
    {
        return Err(Unsure);
    }
    // This has the sign of what rounding has lost.
    let lost = match primitive {
        FAdd if a.abs() >= b.abs() => b - (rounded - a),
        FAdd => a - (rounded - b),
        FMul => a.mul_add(b, -rounded),
        FDiv => (-rounded).mul_add(b, a) * b.signum(),
        Sqrt => (-rounded).mul_add(rounded, a),
        _ => return Interval::point(rounded).widened(rounded.abs() * LIBRARY_ERROR),
    };
    let low = if lost < 0.0 { rounded.next_down() } else { rounded };
    let high = if lost > 0.0 { rounded.next_up() } else { rounded };
    (low.is_finite() && high.is_finite()).then_some(Interval { low, high }).ok_or(Unsure)
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let about = if self.is_point() { "" } else { "about " };
        write!(f, "{about}{:?}", self.low.midpoint(self.high))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Type;
    use crate::op::sample::Random;
    use Primitive::*;

    /// A wrong enclosure would make some identity fail.
    #[test]
    fn both_sides_of_an_identity_meet() {
        let (mut random, mut decided) = (Random::new(1), 0);
        for _ in 0..3000 {
            let ty = random.among(&[Type::F32, Type::F64]);
            let [x, y, z] = [0; 3].map(|_| random.value(ty, &[]).known_float().unwrap().abs());
            if [x, y, z].iter().any(|it| !it.is_normal()) {
                continue;
            }
            let [x, y, z] = [x, y, z].map(|it| Ok(Interval::point(it)));
            type Number = Result<Interval, Unsure>;
            let one = |primitive, a: Number| Interval::apply(primitive, &[a?]);
            let two = |primitive, a: Number, b: Number| Interval::apply(primitive, &[a?, b?]);
            let [log, sin, cos] =
                [RealFunction::Log, RealFunction::Sin, RealFunction::Cos].map(Real);
            let square = |a| two(FMul, a, a);
            for sides in [
                (two(FAdd, two(FAdd, x, y), y.map(Interval::negated)), x),
                (two(FMul, x, two(FAdd, y, z)), two(FAdd, two(FMul, x, y), two(FMul, x, z))),
                (two(FMul, two(FDiv, x, y), y), x),
                (square(one(Sqrt, x)), x),
                (one(log, two(Pow, x, y)), two(FMul, y, one(log, x))),
                (two(FAdd, square(one(sin, x)), square(one(cos, x))), Ok(Interval::point(1.0))),
            ] {
                if let (Ok(left), Ok(right)) = sides {
                    assert!(left.meets(right), "{left} and {right}");
                    decided += 1;
                }
            }
        }
        assert!(decided > 3000);
    }
}
