//! Searches for a counterexample to refinement. It takes two encoded functions, and looks for
//! inputs and choices of the later one such that no choices of the earlier one give the same
//! behaviour.
//!
//! A *witness* shows that a run is no counterexample. It gives each choice of the earlier function
//! as a term of the later one. So a witness that was found for one sampled run often covers many
//! others, and gives the solver a start.

mod sampling;

use std::cell::OnceCell;
use std::rc::Rc;

use super::encode::{Choice, Origin, Role};
use super::inputs::Inputs;
use super::refinement::{Pair, Rounding};
use super::tape::{BATCH_ROWS, Batch, Tape};
use crate::prove::decide::{self, Claim, Decision};
use crate::prove::solver::{Answer, Assignment, Solver};
use crate::semantics::Bits;
use crate::semantics::term::Dag;

/// The most steps spent on trying every choice, for one run.
const MAX_STEPS: usize = 1 << 22;
const GUESSES: usize = 104;
/// How many candidates for a witness are tried one at a time. Most searches end within those,
/// before a batch would pay for itself.
const TRIED_SINGLY: usize = 8;
/// How many runs a witness is measured on.
const RANKING_RUNS: usize = 96;
/// The most witnesses that are kept, and the most of those that the solver is given.
const MAX_WITNESSES: usize = 16;
const FIRST_WITNESSES: usize = 4;
/// Up to this many bits of choices, trying them all is quicker than guessing.
const FEW_BITS: u32 = 6;

/// What a search came to. After `Wrong`, the tape holds the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Finding {
    Right,
    Wrong,
    Unknown,
}

type Witness = Vec<Bits>;
/// The terms that a witness may give to one choice. First come the corresponding choices of the
/// later function, and then any of its values of that width.
type Candidates = [Vec<Bits>; 2];

pub(super) struct Search<'a> {
    pair: &'a Pair,
    differs: Bits,
    pub(super) tape: Tape,
    /// Evaluates many runs at a time. Only the runs that it cannot clear are loaded onto the tape.
    batch: Option<Batch>,
    inputs: Inputs,
    /// The variables of a run: the inputs, then the choices of the later function.
    givens: Vec<Bits>,
    /// The steps that `differs` or a witness needs.
    steps: Vec<usize>,
    /// The variable of each choice of the earlier function.
    open: Vec<Bits>,
    /// The steps that depend on those.
    open_steps: Vec<usize>,
    candidates: OnceCell<Rc<[Candidates]>>,
    witnesses: Vec<Witness>,
    is_tame: bool,
}

impl<'a> Search<'a> {
    pub(super) fn new(pair: &'a Pair, rounding: Rounding, inputs: Inputs) -> Search<'a> {
        let differs = pair.differs(rounding);
        let open: Vec<Bits> = pair.before.choices.iter().map(|choice| choice.variable).collect();
        let (witnesses, is_tame) = (vec![in_order(pair)], rounding == Rounding::Close);
        let tape = Tape::new();
        let roots = pair.after.values.iter().chain(&pair.after.nans).copied().chain([differs]);
        let (steps, choices) = (tape.cone(roots), pair.after.choices.iter());
        let givens = pair.world.inputs.iter().map(|it| it.0).chain(choices.map(|it| it.variable));
        Search {
            pair,
            differs,
            batch: tape.batch(),
            inputs,
            givens: givens.collect(),
            open_steps: tape.users(&open, &steps),
            tape,
            steps,
            open,
            candidates: OnceCell::new(),
            witnesses,
            is_tame,
        }
    }

    /// Decides for all inputs, unless the solver reaches its limit.
    pub(super) fn solve(&mut self, solver: &Solver) -> Finding {
        if self.witnesses.len() > 1 {
            let best = self.widest_witness();
            self.witnesses.insert(0, best);
        }
        let fails = |witness: &Witness| {
            self.differs_with(self.open.iter().copied().zip(witness.iter().copied()).collect())
        };
        let assumed = self
            .witnesses
            .iter()
            .take(FIRST_WITNESSES)
            .map(fails)
            .fold(Bits::TRUE, |all, it| all & it);
        let candidates = self.candidates();
        let choices = self.pair.before.choices.iter().zip(&self.witnesses[0]).zip(&*candidates);
        let choices = choices.map(|((&choice, &first), both)| {
            let [near, far] = both.clone();
            let strays = near.is_empty() || !matches!(choice.origin, Origin::Parameter(..));
            let candidates =
                [first].into_iter().chain(near).chain(far.into_iter().filter(|_| strays));
            decide::Choice { variable: choice.variable, candidates: candidates.collect() }
        });
        match (Claim { assumed, goal: !self.differs, choices: choices.collect() })
            .decide(solver, true)
        {
            Decision::Holds => Finding::Right,
            Decision::Open(_) => Finding::Unknown,
            Decision::Fails(values) => {
                let value = |variable| values.get(&variable).and_then(|it| it.known()).unwrap_or(0);
                self.givens.iter().for_each(|&it| self.tape.set(it, value(it)));
                self.simplify()
            }
        }
    }

    /// Looks for the witness that covers the most sampled runs, by hill climbing. A witness may
    /// suit one run by chance, and the solver would have to refute each such witness in turn.
    fn widest_witness(&mut self) -> Witness {
        let run = |index: usize| {
            let run = self.draw(index.is_multiple_of(4));
            self.load(&run);
            self.tape.evaluate();
            self.tape.values().clone()
        };
        let mut runs: Vec<_> = (0..RANKING_RUNS).map(run).collect();
        let candidates = self.candidates();
        let (mut best, mut fewest) = (self.witnesses[0].clone(), usize::MAX);
        let attempts = (MAX_STEPS / self.open_steps.len().max(1) / 4).min(1000);
        for attempt in 0..attempts {
            let witness = self.witnesses.get(attempt).cloned().unwrap_or_else(|| {
                // One choice changes, or the few next to it, or all of them.
                let (at, reach) =
                    (self.inputs.below(best.len()), [0, 1, 3, usize::MAX][attempt % 4]);
                let changes: Vec<bool> =
                    (0..best.len()).map(|it| it.abs_diff(at) <= reach).collect();
                self.guess(best.clone(), &candidates, &changes)
            });
            let Search { tape, open, open_steps, differs, .. } = self;
            let misses = runs.iter_mut().filter_map(|run| {
                std::mem::swap(tape.values(), run);
                let is_missed = tape.rows_with(*differs, open, &witness, open_steps) != 0;
                std::mem::swap(tape.values(), run);
                is_missed.then_some(())
            });
            let misses = misses.take(fewest.saturating_add(1)).count();
            if misses <= fewest {
                (best, fewest) = (witness, misses);
            }
            if fewest == 0 {
                break;
            }
        }
        best
    }

    fn differs_with(&self, values: Assignment) -> Bits {
        Dag::of(&[self.differs]).rebuild([self.differs], |old, _, _| values.get(&old).copied())[0]
    }

    /// Whether the run on the tape has a witness. If that is a new one, it is kept.
    fn judge(&mut self, solver: Option<&Solver>) -> Finding {
        self.tape.run(&self.steps);
        if self.open.is_empty() {
            return if self.tape.holds(self.differs) { Finding::Wrong } else { Finding::Right };
        }
        let Search { tape, open, open_steps, differs, .. } = self;
        let covers = |witness: &Witness| tape.rows_with(*differs, open, witness, open_steps) == 0;
        if self.witnesses.iter().any(covers) {
            return Finding::Right;
        }
        self.find_witness(solver)
    }

    /// Looks for a witness for the run on the tape, which none of the known ones covers.
    fn find_witness(&mut self, solver: Option<&Solver>) -> Finding {
        let (steps, matters) = self.tape.residue(self.differs, &self.open, &self.open_steps);
        let matters: Vec<bool> = matters.into_iter().map(|rows| rows != 0).collect();
        let bits = self.bits_that(&matters);
        let guesses = if bits > FEW_BITS { GUESSES } else { 0 };
        let candidates = self.candidates();
        let guess = |search: &mut Search, _| {
            search.guess(search.witnesses[0].clone(), &candidates, &matters)
        };
        let mut witness = self.first_that_covers(guesses, guess, &steps);
        if witness.is_none() && bits < 24 && steps.len() << bits <= MAX_STEPS {
            let numbered = |search: &mut Search, it| search.numbered(&matters, it as u128);
            let Some(found) = self.first_that_covers(1 << bits, numbered, &steps) else {
                return Finding::Wrong;
            };
            witness = Some(self.generalize(found, &matters));
        } else if let (None, Some(solver)) = (&witness, solver) {
            let givens = self.givens.iter().map(|&it| (it, self.tape.constant(it)));
            let values = match solver.satisfy(!self.differs_with(givens.collect())) {
                Answer::Never => return Finding::Wrong,
                Answer::When(values) => values,
                Answer::GaveUp | Answer::Failed(_) => return Finding::Unknown,
            };
            let constants = self
                .open
                .iter()
                .map(|it| values.get(it).copied().unwrap_or(Bits::new(it.width(), 0)));
            witness = Some(self.generalize(constants.collect(), &matters));
        }
        let Some(witness) = witness else { return Finding::Unknown };
        if self.witnesses.len() < MAX_WITNESSES {
            self.witnesses.push(witness);
        }
        Finding::Right
    }

    /// The first of so many witnesses that covers the run on the tape.
    fn first_that_covers(
        &mut self,
        count: usize,
        mut make: impl FnMut(&mut Self, usize) -> Witness,
        steps: &[usize],
    ) -> Option<Witness> {
        let (mut batch, mut next) = (None, 0);
        while next < count {
            if next == TRIED_SINGLY && count > BATCH_ROWS {
                batch = self.tape.batch();
            }
            let Some(batch) = &mut batch else {
                let witness = make(self, next);
                if self.tape.rows_with(self.differs, &self.open, &witness, steps) == 0 {
                    return Some(witness);
                }
                next += 1;
                continue;
            };
            let numbers = next..count.min(next + BATCH_ROWS);
            let witnesses: Vec<Witness> = numbers.map(|number| make(self, number)).collect();
            for (row, witness) in witnesses.iter().enumerate() {
                let pairs = self.open.iter().zip(witness);
                pairs.for_each(|(&open, &term)| batch.set_in(row, open, self.tape.get(term)));
            }
            let first = batch.rows_with(self.differs, &[], &[], steps).trailing_ones();
            if let found @ Some(_) = witnesses.into_iter().nth(first as usize) {
                return found;
            }
            next += BATCH_ROWS;
        }
        None
    }

    fn bits_that(&self, matters: &[bool]) -> u32 {
        self.open.iter().zip(matters).filter(|it| *it.1).map(|it| it.0.width()).sum()
    }

    /// The witness that takes the choices that matter from the bits of a number. Counting up tries
    /// them all.
    fn numbered(&self, matters: &[bool], mut setting: u128) -> Witness {
        let choice = |(&plain, &matters): (&Bits, &bool)| {
            if !matters {
                return plain;
            }
            let chosen = Bits::new(plain.width(), setting);
            setting >>= plain.width();
            chosen
        };
        self.witnesses[0].iter().zip(matters).map(choice).collect()
    }

    /// Those of each choice of the earlier function.
    fn candidates(&self) -> Rc<[Candidates]> {
        let Pair { before, after, .. } = self.pair;
        let of = |&choice: &Choice| {
            let width = choice.variable.width();
            let others = after.choices.iter().map(|it| it.variable);
            let others = others.chain(after.values.iter().copied());
            let constants = [Bits::new(width, 0), Bits::ones(width)];
            let alike = others.filter(|it| it.width() == width).chain(constants);
            [counterparts(self.pair, choice), alike.collect()]
        };
        self.candidates.get_or_init(|| before.choices.iter().map(of).collect()).clone()
    }

    fn guess(
        &mut self,
        mut guess: Witness,
        candidates: &[Candidates],
        matters: &[bool],
    ) -> Witness {
        for (index, &choice) in
            self.pair.before.choices.iter().enumerate().filter(|it| matters[it.0])
        {
            let [near, far] = &candidates[index];
            let strays = near.is_empty()
                || self.inputs.below(8) == 0 && !matches!(choice.origin, Origin::Parameter(..));
            guess[index] =
                self.inputs.pick(if strays { far } else { near }).expect("neither is empty");
        }
        guess
    }

    /// Makes a witness more general: each constant in it becomes a term that has this value in the
    /// current run.
    fn generalize(&self, mut witness: Witness, matters: &[bool]) -> Witness {
        for (index, &choice) in self.pair.before.choices.iter().enumerate() {
            let is_equal = |it: &Bits| self.tape.constant(*it) == witness[index];
            if !matters[index] {
                witness[index] = self.witnesses[0][index];
            } else if choice.variable.width() > 1 {
                let equal = self.candidates()[index].iter().flatten().copied().find(is_equal);
                witness[index] = equal.unwrap_or(witness[index]);
            }
        }
        witness
    }

    /// Makes a counterexample easier to read, by removing the poison and undef inputs that it does
    /// not need.
    fn simplify(&mut self) -> Finding {
        for &(variable, role) in &self.pair.world.inputs {
            let old = self.tape.get(variable);
            if matches!(role, Role::Exception | Role::Undef) && old != 0 {
                self.tape.set(variable, 0);
                if self.judge(None) != Finding::Wrong {
                    self.tape.set(variable, old);
                }
            }
        }
        self.open.iter().for_each(|&variable| self.tape.set(variable, 0));
        self.tape.evaluate();
        Finding::Wrong
    }
}

fn counterparts(pair: &Pair, choice: Choice) -> Vec<Bits> {
    if choice.origin == Origin::Nan {
        let nans = pair.after.nans.iter().copied();
        return nans.filter(|it| it.width() == choice.variable.width()).collect();
    }
    pair.after.choices.iter().filter(|it| is_like(**it, choice)).map(|it| it.variable).collect()
}

fn is_like(a: Choice, b: Choice) -> bool {
    a.origin == b.origin && a.variable.width() == b.variable.width()
}

/// The witness in which each choice copies the corresponding choice of the later function: the one
/// with the same origin and the same place in order.
fn in_order(pair: &Pair) -> Witness {
    let choices = &pair.before.choices;
    let follow = |(index, &choice): (usize, &Choice)| {
        let (others, place) = (
            counterparts(pair, choice),
            choices[..index].iter().filter(|it| is_like(**it, choice)).count(),
        );
        others
            .get(place)
            .or(others.last())
            .copied()
            .unwrap_or(Bits::new(choice.variable.width(), 0))
    };
    choices.iter().enumerate().map(follow).collect()
}
