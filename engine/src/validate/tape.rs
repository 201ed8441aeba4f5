//! Terms as straight-line code, to be evaluated on many inputs.

use crate::interpret::mask;
use crate::semantics::Bits;
use crate::semantics::primitive::Primitive;
use crate::semantics::term::{self, Term};

struct Step {
    primitive: Primitive,
    /// That of the first operand; zero for a variable.
    from: u32,
    width: u32,
    /// Where the values of its operands are. The last stands in for any that it lacks.
    slots: [usize; 3],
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
            for (index, &operand) in term.args.iter().enumerate() {
                slots[index..].fill(slot(operand).unwrap_or_else(|| {
                    values.extend(operand.known());
                    values.len() - 1
                }));
            }
            let from = term.args.first().map_or(0, |first| first.width());
            Step { primitive: term.primitive, from, width: term.width, slots }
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

    /// The value of every term.
    pub(super) fn values(&mut self) -> &mut Vec<u128> {
        &mut self.values
    }

    /// Brings every term up to date with the variables.
    pub(super) fn evaluate(&mut self) {
        (0..self.steps.len()).for_each(|index| self.step(index));
    }

    /// Whether `truth` holds once variables have the values of terms and `steps` have run again.
    pub(super) fn holds_with(
        &mut self,
        truth: Bits,
        variables: &[Bits],
        terms: &[Bits],
        steps: &[usize],
    ) -> bool {
        variables
            .iter()
            .zip(terms)
            .for_each(|(&variable, &term)| self.set(variable, self.get(term)));
        steps.iter().for_each(|&index| self.step(index));
        self.holds(truth)
    }

    #[inline]
    fn step(&mut self, index: usize) {
        let Step { primitive, from, width, slots: [a, b, c] } = self.steps[index];
        if from != 0 {
            let operands = [self.values[a], self.values[b], self.values[c]];
            self.values[index] = primitive.compute(operands, from, width) & mask(width);
        }
    }

    /// The steps that depend on some variables.
    pub(super) fn users(&self, variables: &[Bits]) -> Vec<usize> {
        let varies = self.spread(variables, |step, _| step.slots);
        (0..self.steps.len()).filter(|&index| varies[index]).collect()
    }

    /// By slot, whether a change of the variables gets there through the operands that `paths` gives.
    fn spread(
        &self,
        variables: &[Bits],
        paths: impl Fn(&Step, &[bool]) -> [usize; 3],
    ) -> Vec<bool> {
        let mut varies = vec![false; self.values.len()];
        variables.iter().filter_map(|&it| slot(it)).for_each(|slot| varies[slot] = true);
        for (index, step) in self.steps.iter().enumerate() {
            if step.from != 0 {
                let [a, b, c] = paths(step, &varies);
                varies[index] = varies[a] | varies[b] | varies[c];
            }
        }
        varies
    }

    /// The steps that `root` needs when only the `open` variables change, and for each of those
    /// variables whether it matters.
    pub(super) fn residue(&self, root: Bits, open: &[Bits]) -> (Vec<usize>, Vec<bool>) {
        let varies = self.spread(open, |step, varies| self.deciding_operands(step, varies));
        let (mut is_needed, mut steps) = (vec![false; self.values.len()], Vec::new());
        slot(root).into_iter().for_each(|root| is_needed[root] = varies[root]);
        for (index, step) in self.steps.iter().enumerate().rev() {
            if is_needed[index] && step.from != 0 {
                steps.push(index);
                for operand in self.deciding_operands(step, &varies) {
                    is_needed[operand] = varies[operand];
                }
            }
        }
        steps.reverse();
        (steps, open.iter().map(|&it| slot(it).is_some_and(|slot| is_needed[slot])).collect())
    }

    /// The operands that decide a step, given the values of those that do not vary.
    #[inline]
    fn deciding_operands(&self, step: &Step, varies: &[bool]) -> [usize; 3] {
        let [a, b, c] = step.slots;
        let is_fixed_at = |slot: usize, value| !varies[slot] && self.values[slot] == value;
        let absorbing = match step.primitive {
            Primitive::Select if is_fixed_at(a, 1) => return [b; 3],
            Primitive::Select if is_fixed_at(a, 0) => return [c; 3],
            Primitive::And => 0,
            Primitive::Or => mask(step.width),
            _ => return step.slots,
        };
        match (is_fixed_at(a, absorbing), is_fixed_at(b, absorbing)) {
            (true, _) => [a; 3],
            (_, true) => [b; 3],
            _ => step.slots,
        }
    }
}
