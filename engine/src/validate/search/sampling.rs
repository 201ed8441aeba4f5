//! Tests two encoded functions on edge cases and random inputs, and gives the first run that has no
//! witness. If the later function has few choices, each input is tried with every setting of them.

use super::{FEW_BITS, Finding, Search};
use crate::ir::Type;
use crate::prove::solver::Solver;
use crate::semantics::Bits;
use crate::validate::encode::Role;
use crate::validate::tape::{BATCH_ROWS, Rows};

/// The most runs that may be left without an answer before sampling stops.
const MAX_DOUBTS: usize = 200;

/// A value for each of the givens.
type Run = Vec<u128>;

impl Search<'_> {
    /// Tries some inputs. The first half have no poison or the like, and so are easier to read.
    pub(in crate::validate) fn sample(
        &mut self,
        count: usize,
        mut solver: Option<&Solver>,
    ) -> Finding {
        let mut doubts = 0;
        for first in (0..count).step_by(BATCH_ROWS) {
            let indices = first..count.min(first + BATCH_ROWS);
            let inputs: Vec<Run> = indices.map(|index| self.draw(index >= count / 2)).collect();
            let runs = self.with_every_setting(&inputs);
            for runs in runs.chunks(self.givens.len().max(1) * BATCH_ROWS) {
                let runs: Vec<&[u128]> = runs.chunks(self.givens.len().max(1)).collect();
                if self.judge_all(&runs, &mut solver, &mut doubts) == Finding::Wrong {
                    return self.simplify();
                } else if doubts > MAX_DOUBTS {
                    return Finding::Unknown;
                }
            }
        }
        if doubts == 0 { Finding::Right } else { Finding::Unknown }
    }

    /// Stops with the first wrong run on the tape, and counts those that it cannot decide.
    fn judge_all(
        &mut self,
        runs: &[&[u128]],
        solver: &mut Option<&Solver>,
        doubts: &mut usize,
    ) -> Finding {
        self.load_batch(runs);
        let (mut suspects, mut tried) = (Rows::MAX >> (BATCH_ROWS - runs.len()), 0);
        while suspects != 0 {
            if let (Some(batch), Some(witness)) = (&mut self.batch, self.witnesses.get(tried)) {
                suspects &= batch.rows_with(self.differs, &self.open, witness, &self.open_steps);
                tried += 1;
                continue;
            }
            self.load(runs[suspects.trailing_zeros() as usize]);
            suspects &= suspects - 1;
            let finding = if self.batch.is_some() {
                self.tape.run(&self.steps);
                self.find_witness(*solver)
            } else {
                self.judge(*solver)
            };
            match finding {
                Finding::Right => {}
                Finding::Wrong => return Finding::Wrong,
                Finding::Unknown => (*solver, *doubts) = (None, *doubts + 1),
            }
        }
        Finding::Right
    }

    pub(super) fn load(&mut self, run: &[u128]) {
        self.givens.iter().zip(run).for_each(|(&given, &value)| self.tape.set(given, value));
    }

    fn load_batch(&mut self, runs: &[impl AsRef<[u128]>]) {
        let Some(batch) = &mut self.batch else { return };
        for (index, &given) in self.givens.iter().enumerate() {
            let values = runs.iter().map(|run| run.as_ref()[index]).enumerate();
            values.for_each(|(row, value)| batch.set_in(row, given, value));
        }
        batch.run(&self.steps);
    }

    /// The runs of some inputs, end to end.
    fn with_every_setting(&mut self, inputs: &[Run]) -> Vec<u128> {
        let (matters, first) =
            (self.later_choices_that_matter(inputs), self.pair.world.inputs.len());
        let mut runs = Vec::new();
        for (row, input) in inputs.iter().enumerate() {
            let places = (first..).zip(&matters).filter(|(_, rows)| *rows >> row & 1 == 1);
            let mut few: Vec<_> = places.map(|(at, _)| (at, self.givens[at].width())).collect();
            let bits = |few: &[(usize, u32)]| few.iter().map(|it| it.1).sum::<u32>();
            if bits(&few) > FEW_BITS {
                few.clear();
            }
            for mut setting in 0..1u128 << bits(&few) {
                let start = runs.len();
                runs.extend(input);
                for &(at, width) in &few {
                    runs[start + at] = setting;
                    setting >>= width;
                }
            }
        }
        runs
    }

    /// For each choice of the later function, the inputs on which it can change the verdict.
    fn later_choices_that_matter(&mut self, inputs: &[Run]) -> Vec<Rows> {
        let count = self.pair.after.choices.len();
        if count == 0 {
            return Vec::new();
        }
        let all: Vec<Bits> = [&self.givens[self.givens.len() - count..], &self.open].concat();
        let users = self.tape.users(&all, &self.steps);
        self.load_batch(inputs);
        let mut matters = vec![0; count];
        let mut note = |found: Vec<Rows>, first: usize| {
            matters.iter_mut().zip(found).for_each(|(rows, more)| *rows |= more << first);
        };
        if let Some(batch) = &self.batch {
            note(batch.residue(self.differs, &all, &users).1, 0);
        } else {
            for (row, input) in inputs.iter().enumerate() {
                self.load(input);
                self.tape.run(&self.steps);
                note(self.tape.residue(self.differs, &all, &users).1, row);
            }
        }
        matters
    }

    /// An input, with one way for the later function to choose.
    pub(super) fn draw(&mut self, has_mishaps: bool) -> Run {
        let (given, inputs) = (&self.pair.world.inputs, &mut self.inputs);
        inputs.restart();
        let mishaps = given.iter().filter(|it| matches!(it.1, Role::Exception)).count();
        let mut run = Vec::with_capacity(self.givens.len().max(1));
        run.extend(given.iter().map(|&(variable, role)| match role {
            Role::Value(ty) if self.is_tame => inputs.tame(ty, variable.width()),
            Role::Value(ty) => inputs.any(ty, variable.width()),
            Role::Undef => (!has_mishaps || inputs.below(2) == 0).into(),
            Role::Exception => (has_mishaps && inputs.below(mishaps.max(2)) == 0).into(),
        }));
        let widths = self.givens[given.len()..].iter().map(|choice| choice.width());
        run.extend(widths.map(|width| inputs.any(Type::int(width), width)));
        // A function without inputs still has a run.
        run.resize(run.len().max(1), 0);
        run
    }
}
