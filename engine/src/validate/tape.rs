//! Terms as straight-line code, to be evaluated on many inputs.

use smallvec::SmallVec;

use crate::interpret::mask;
use crate::semantics::Bits;
use crate::semantics::primitive::Primitive;
use crate::semantics::term::{self, Term};

struct Step {
    term: Term,
    /// Where the values of its operands are.
    slots: [u32; 3],
}

/// The terms that had been built when it was made, each with a value.
pub(super) struct Tape {
    steps: Vec<Step>,
    /// Those of the terms, and then the constants.
    values: Vec<u128>,
}

fn slot(bits: Bits) -> Option<usize> {
    bits.term().map(|id| id.0 as usize)
}

impl Tape {
    pub(super) fn new() -> Tape {
        let terms = term::all();
        let mut values = vec![0; terms.len()];
        let step = |term: Term| {
            let mut slots = [0; 3];
            for (place, &operand) in slots.iter_mut().zip(&term.args) {
                *place = slot(operand).unwrap_or_else(|| {
                    values.extend(operand.known());
                    values.len() - 1
                }) as u32;
            }
            Step { term, slots }
        };
        Tape { steps: terms.into_iter().map(step).collect(), values }
    }

    pub(super) fn get(&self, bits: Bits) -> u128 {
        slot(bits).map_or_else(|| bits.known().unwrap_or(0), |slot| self.values[slot])
    }

    pub(super) fn holds(&self, truth: Bits) -> bool {
        self.get(truth) != 0
    }

    /// The present value of a term, as a constant.
    pub(super) fn constant(&self, bits: Bits) -> Bits {
        Bits::new(bits.width(), self.get(bits))
    }

    pub(super) fn set(&mut self, variable: Bits, value: u128) {
        if let Some(slot) = slot(variable) {
            self.values[slot] = value & mask(variable.width());
        }
    }

    /// Brings every term up to date with the variables.
    pub(super) fn evaluate(&mut self) {
        (0..self.steps.len()).for_each(|index| self.step(index));
    }

    pub(super) fn evaluate_only(&mut self, steps: &[usize]) {
        steps.iter().for_each(|&index| self.step(index));
    }

    #[inline]
    fn step(&mut self, index: usize) {
        let Step { term, slots: [a, b, c] } = &self.steps[index];
        if let Some(first) = term.args.first() {
            let operands =
                [self.values[*a as usize], self.values[*b as usize], self.values[*c as usize]];
            self.values[index] =
                term.primitive.compute(operands, first.width(), term.width) & mask(term.width);
        }
    }

    /// The steps that `root` needs when only the `open` variables change, and for each of those
    /// variables whether it matters.
    pub(super) fn residue(&self, root: Bits, open: &[Bits]) -> (Vec<usize>, Vec<bool>) {
        let mut varies = vec![false; self.values.len()];
        open.iter().filter_map(|&it| slot(it)).for_each(|slot| varies[slot] = true);
        for index in 0..self.steps.len() {
            varies[index] |= !self.varying_operands(index, &varies).is_empty();
        }
        let mut is_needed = vec![false; self.steps.len()];
        slot(root).into_iter().for_each(|root| is_needed[root] = varies[root]);
        for index in (0..self.steps.len()).rev() {
            if is_needed[index] {
                self.varying_operands(index, &varies)
                    .into_iter()
                    .for_each(|it| is_needed[it] = true);
            }
        }
        let matters = open.iter().map(|&it| slot(it).is_some_and(|slot| is_needed[slot])).collect();
        ((0..self.steps.len()).filter(|&index| is_needed[index]).collect(), matters)
    }

    /// The operands through which a change can reach a step.
    fn varying_operands(&self, index: usize, varies: &[bool]) -> SmallVec<[usize; 3]> {
        let Step { term, slots } = &self.steps[index];
        let slots = slots.map(|slot| slot as usize);
        let is_fixed_at = |slot: usize, value| !varies[slot] && self.values[slot] == value;
        let absorbs = |value| slots[..2].iter().any(|&slot| is_fixed_at(slot, value));
        let reaching = match term.primitive {
            Primitive::Select if is_fixed_at(slots[0], 1) => &slots[1..2],
            Primitive::Select if is_fixed_at(slots[0], 0) => &slots[2..],
            Primitive::And if absorbs(0) => &[],
            Primitive::Or if absorbs(mask(term.width)) => &[],
            _ => &slots[..term.args.len()],
        };
        reaching.iter().copied().filter(|&slot| varies[slot]).collect()
    }
}
