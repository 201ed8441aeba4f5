//! Makes operands to test ops and rules with.
//!
//! It takes a seed and a type, and gives values that favour the edges of that type.

use super::conditions;
use crate::semantics::Bits;
use crate::semantics::float::fraction_bits;
use crate::types::{Type, TypeKind};

/// A seeded source of operands.
pub(crate) struct Random(fastrand::Rng);

impl Random {
    pub(crate) fn new(seed: u64) -> Random {
        Random(fastrand::Rng::with_seed(seed))
    }

    pub(crate) fn below(&mut self, bound: u32) -> u32 {
        self.0.u32(..bound)
    }

    pub(crate) fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == 0
    }

    pub(crate) fn among<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.below(values.len() as u32) as usize]
    }

    pub(crate) fn bits(&mut self, width: u32) -> Bits {
        Bits::new(width, self.0.u128(..))
    }

    /// A value of a type, at times one that is akin to one of `related`.
    pub(crate) fn value(&mut self, ty: Type, related: &[Bits]) -> Bits {
        let width = ty.scalar_bits().max(1);
        match ty.kind() {
            TypeKind::Condition => {
                let codes: Vec<u128> = conditions(ty).map(|(code, _)| code).collect();
                Bits::new(width, self.among(&codes))
            }
            _ if !related.is_empty() && self.one_in(3) => {
                let other = self.among(related).zext(width);
                match self.below(if ty.is_float() { 5 } else { 9 }) {
                    0 => other + 1,
                    1 => other - 1,
                    2 if ty.is_float() => other.fneg(),
                    5 => -other,
                    6 => !other,
                    7 => -other + width,
                    8 => other * self.integer(width) - self.below(2),
                    _ => other,
                }
            }
            TypeKind::Float(_) => self.float(width),
            _ => self.integer(width),
        }
    }

    fn nudge(&mut self) -> i32 {
        self.among(&[0, 0, 0, 0, 1, -1, -1, 2, -2])
    }

    fn integer(&mut self, width: u32) -> Bits {
        let (any, place) = (self.bits(width), self.below(width));
        match self.below(10) {
            0 => Bits::new(width, 0) + self.nudge(),
            1 => Bits::sign_mask(width) + self.nudge(),
            2 | 3 => Bits::new(width, 1 << place) + self.nudge(),
            4 => Bits::new(width, self.below(width + 2).into()),
            5 => (Bits::ones(width) >> self.below(width)) << place,
            6 => any >> place,
            7 => any.ashr(place),
            _ => any,
        }
    }

    fn float(&mut self, width: u32) -> Bits {
        let (any, fraction) = (self.bits(width), fraction_bits(width));
        let magnitude = match self.below(12) {
            0 | 1 => Bits::new(width, 0),
            2 => Bits::float(width, self.among(&[f64::INFINITY, f64::NAN])) + self.nudge(),
            3 => Bits::new(width, self.among(&[2, 1 << fraction])) + self.nudge(),
            4 => any >> (width - fraction - self.below(2)),
            5 => Bits::float(width, 2f64.powi(self.below(2 * width + 4) as i32 - 2)) + self.nudge(),
            6 => Bits::float(width, f64::from(self.below(9)) / 2.0),
            7 => Bits::float(width, f64::from(self.below(640)) / 4.0) + self.nudge(),
            8 => self.moderate(width),
            9 => any & (Bits::ones(width) << self.below(fraction + 1)),
            _ => any,
        };
        magnitude.copysign(self.bits(width))
    }

    /// A float whose magnitude is between a quarter and four.
    pub(crate) fn moderate(&mut self, width: u32) -> Bits {
        let above = self.bits(fraction_bits(width) + 2).zext(width);
        (Bits::float(width, 0.25) + above).copysign(self.bits(width))
    }
}
