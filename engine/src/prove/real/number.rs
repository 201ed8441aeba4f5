//! The value of a term when floats are real numbers.
//!
//! A meaning mixes arithmetic with work on the bits of floats: it flips a sign, or tests for a NaN.
//! So a value has both a real number, for the arithmetic, and the bits of a float that is like it.

use super::interval::{Interval, Unsure};
use crate::semantics::Bits;
use crate::semantics::float::fraction_bits;
use crate::semantics::primitive::Primitive;
use crate::semantics::term::Term;

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// It depends on an input.
    Input,
    /// It depends on the pattern's constants alone.
    Constant,
    /// A literal, which may be the nearest float to what its author meant, such as 1/3 or log 2.
    Literal,
    /// Plain Rust has computed it, and has rounded it.
    Computed,
}

/// A product or a quotient that the flags of its op let a user take apart.
#[derive(Clone, Copy)]
pub(super) enum Parts {
    Product(Interval, Interval),
    Quotient(Interval, Interval),
}

#[derive(Clone, Copy)]
pub(super) struct Number {
    /// Its bits, from each end of the intervals that it depends on.
    pub(super) ends: [Bits; 2],
    /// Its value, if arithmetic has made it.
    real: Option<Interval>,
    pub(super) origin: Origin,
    pub(super) parts: Option<Parts>,
}

impl Number {
    pub(super) fn known(bits: Bits, origin: Origin) -> Number {
        Number { ends: [bits; 2], real: None, origin, parts: None }
    }

    /// Its bits are those of a normal float unless it is zero, so that nothing overflows or is flushed.
    pub(super) fn of_real(real: Interval, width: u32, origin: Origin) -> Number {
        let ends = [real.low, real.high].map(|end| {
            let nearest = Bits::float(width, end);
            let (least, greatest) =
                (1u64 << fraction_bits(width), Bits::float(width, f64::INFINITY) - 1);
            match end == 0.0 || !end.is_finite() {
                true => nearest,
                false => nearest.fabs().umax(least).umin(greatest).copysign(nearest),
            }
        });
        Number { ends, real: Some(real), origin, parts: None }
    }

    pub(super) fn bits(&self) -> Result<Bits, Unsure> {
        (self.ends[0] == self.ends[1]).then_some(self.ends[0]).ok_or(Unsure)
    }

    pub(super) fn real(&self) -> Result<Interval, Unsure> {
        match self.real {
            Some(real) => Ok(real),
            None => self.bits()?.known_float().map(Interval::point).ok_or(Unsure),
        }
    }

    /// Its value as arithmetic takes it: a rounded constant is any number that rounds to it.
    pub(super) fn factor(&self) -> Result<Interval, Unsure> {
        let (real, bits) = (self.real()?, self.ends[0]);
        let is_short = bits.extract(0, fraction_bits(bits.width()) / 2).is_literally(0);
        let ulps = match self.origin {
            Origin::Literal if real.is_finite() && !is_short => 0.5,
            Origin::Computed => 1.0,
            _ => return Ok(real),
        };
        let next = (bits.fabs() + 1).known_float().ok_or(Unsure)?;
        real.widened((next - real.low.abs()) * ulps)
    }

    /// The result of a primitive on bits. One that changes at most the sign keeps the real number.
    pub(super) fn on_bits(term: &Term, operands: &[Number]) -> Result<Number, Unsure> {
        let ends = [0, 1].map(|end| {
            let bits: smallvec::SmallVec<[Bits; 3]> =
                operands.iter().map(|it| it.ends[end]).collect();
            Term::build(term.primitive, term.width, &bits)
        });
        let plain = Number { ends, real: None, origin: Number::origin_of(operands), parts: None };
        let is_logic = matches!(term.primitive, Primitive::And | Primitive::Or | Primitive::Xor);
        let is_like = |it: &&Number| {
            is_logic
                && (it.real.is_some() || it.origin == Origin::Computed)
                && (0..2).all(|end| it.ends[end].fabs() == ends[end].fabs())
        };
        let Some(&like) = operands.iter().find(is_like) else { return Ok(plain) };
        match [0, 1].map(|end| like.ends[end] == ends[end]) {
            [true, true] => Ok(like),
            [false, false] => {
                let parts = like.parts.map(|parts| match parts {
                    Parts::Product(a, b) => Parts::Product(a.negated(), b),
                    Parts::Quotient(a, b) => Parts::Quotient(a.negated(), b),
                });
                Ok(Number { ends, real: like.real.map(Interval::negated), parts, ..like })
            }
            _ => Err(Unsure),
        }
    }

    /// The origin of what is computed from some values.
    pub(super) fn origin_of(operands: &[Number]) -> Origin {
        let varies = operands.iter().any(|it| it.origin == Origin::Input);
        if varies { Origin::Input } else { Origin::Constant }
    }
}
