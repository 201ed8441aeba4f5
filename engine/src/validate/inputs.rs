//! Generates test inputs from a seed. It takes a type, and gives an edge case, a constant that one
//! of the functions uses, an earlier input, or random bits.

use super::Subject;
use crate::interpret::mask;
use crate::ir::{Constant, Type, Value};
use crate::op::Choices;
use crate::op::sample::Random;
use crate::semantics::Bits;

/// Few, so that pointers often alias.
const ADDRESSES: [u128; 8] = [0x1000, 0x1000, 0x1000, 0x2000, 0x2000, 0x3000, 0x1010, 0];

pub(super) struct Inputs {
    random: Random,
    constants: Vec<Bits>,
    /// The scalars of this input so far.
    earlier: Vec<Bits>,
}

fn scalars(value: &Value) -> Vec<Bits> {
    let lanes = match value.constant() {
        _ if !(value.ty.is_int() || value.ty.is_float()) => Vec::new(),
        Some(Constant::Elements(elements)) => elements.iter().map(|it| &it.value).collect(),
        other => other.into_iter().collect(),
    };
    let bits = |lane: &Constant| match *lane {
        Constant::Bits(bits) => Some(Bits::new(value.ty.scalar_bits(), bits)),
        _ => None,
    };
    lanes.into_iter().filter_map(bits).collect()
}

impl Inputs {
    pub(super) fn new(subjects: [Subject; 2]) -> Inputs {
        let constants = subjects.iter().flat_map(|it| &it.body.values).flat_map(scalars).collect();
        Inputs { random: Random::new(0), constants, earlier: Vec::new() }
    }

    /// Starts another input.
    pub(super) fn restart(&mut self) {
        self.earlier.clear();
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.random.below(bound as u32) as usize
    }

    pub(super) fn pick<T: Copy>(&mut self, options: &[T]) -> Option<T> {
        (!options.is_empty()).then(|| self.random.among(options))
    }

    /// A scalar of any kind.
    pub(super) fn any(&mut self, ty: Type, width: u32) -> u128 {
        if ty.is_pointer() {
            return self.random.among(&ADDRESSES) & mask(width);
        }
        let related = if self.random.one_in(2) { &self.constants } else { &self.earlier };
        let bits = self.random.value(ty, related);
        self.earlier.push(bits);
        bits.known().unwrap_or(0)
    }

    /// A *tame* scalar: a small one, which keeps rounding errors small, loops short and indices in
    /// bounds.
    pub(super) fn tame(&mut self, ty: Type, width: u32) -> u128 {
        if ty.is_float() {
            let value = (1.0 + self.below(64) as f64 / 32.0) * self.random.among(&[1.0, -1.0]);
            return Bits::float(width, value).known().unwrap_or(0);
        }
        if ty.is_pointer() { self.any(ty, width) } else { self.below(12) as u128 & mask(width) }
    }
}

impl Choices for Inputs {
    fn choose(&mut self, width: u32) -> Bits {
        Bits::new(width, self.any(Type::int(width), width))
    }
}
