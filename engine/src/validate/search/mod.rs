//! The search for inputs, and choices of the later function, that no choices of the earlier excuse.
//!
//! An excuse gives each choice of the earlier function as a term of the later one, so one that is
//! found for a sampled run often covers many others, and gives the solver a start.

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
/// Most searches for an excuse end before a batch would pay.
const TRIED_SINGLY: usize = 8;
/// How many runs an excuse is measured on.
const RANKING_RUNS: usize = 96;
/// The most excuses that are kept, and the most of those that the solver is given.
const MAX_EXCUSES: usize = 16;
const FIRST_EXCUSES: usize = 4;
/// Up to this many bits of choices, trying them all is quicker than guessing.
const FEW_BITS: u32 = 6;

/// What a search came to. After `Wrong`, the tape holds the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Finding {
    Right,
    Wrong,
    Unknown,
}

type Excuse = Vec<Bits>;
/// The terms that a choice may follow: its counterparts, then any value of its width.
type Candidates = [Vec<Bits>; 2];

pub(super) struct Search<'a> {
    pair: &'a Pair,
    differs: Bits,
    pub(super) tape: Tape,
    /// Passes most runs, many at a time. Only the rest come to the tape.
    batch: Option<Batch>,
    inputs: Inputs,
    /// The variables of a run: the inputs, then the choices of the later function.
    givens: Vec<Bits>,
    /// The steps that `differs` or an excuse needs.
    steps: Vec<usize>,
    /// The variable of each choice of the earlier function.
    open: Vec<Bits>,
    /// The steps that depend on those.
    open_steps: Vec<usize>,
    candidates: OnceCell<Rc<[Candidates]>>,
    excuses: Vec<Excuse>,
    is_tame: bool,
}

impl<'a> Search<'a> {
    pub(super) fn new(pair: &'a Pair, rounding: Rounding, inputs: Inputs) -> Search<'a> {
        let differs = pair.differs(rounding);
        let open: Vec<Bits> = pair.before.choices.iter().map(|choice| choice.variable).collect();
        let (excuses, is_tame) = (vec![in_order(pair)], rounding == Rounding::Close);
        let tape = Tape::new();
        let roots = pair.after.values.iter().copied().chain([differs]);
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
            excuses,
            is_tame,
        }
    }

    /// Decides for all inputs, unless the solver reaches its limit.
    pub(super) fn solve(&mut self, solver: &Solver) -> Finding {
        if self.excuses.len() > 1 {
            let best = self.widest_excuse();
            self.excuses.insert(0, best);
        }
        let fails = |excuse: &Excuse| {
            self.differs_with(self.open.iter().copied().zip(excuse.iter().copied()).collect())
        };
        let assumed =
            self.excuses.iter().take(FIRST_EXCUSES).map(fails).fold(Bits::TRUE, |all, it| all & it);
        let candidates = self.candidates();
        let choices = self.pair.before.choices.iter().zip(&self.excuses[0]).zip(&*candidates);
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

    /// An excuse that suits one run may do so by chance, and the solver would have to refute each
    /// such. This climbs towards the one that covers the most runs.
    fn widest_excuse(&mut self) -> Excuse {
        let run = |index: usize| {
            let run = self.draw(index.is_multiple_of(4));
            self.load(&run);
            self.tape.evaluate();
            self.tape.values().clone()
        };
        let mut runs: Vec<_> = (0..RANKING_RUNS).map(run).collect();
        let candidates = self.candidates();
        let (mut best, mut fewest) = (self.excuses[0].clone(), usize::MAX);
        let attempts = (MAX_STEPS / self.open_steps.len().max(1) / 4).min(1000);
        for attempt in 0..attempts {
            let excuse = self.excuses.get(attempt).cloned().unwrap_or_else(|| {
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
                let is_missed = tape.rows_with(*differs, open, &excuse, open_steps) != 0;
                std::mem::swap(tape.values(), run);
                is_missed.then_some(())
            });
            let misses = misses.take(fewest.saturating_add(1)).count();
            if misses <= fewest {
                (best, fewest) = (excuse, misses);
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

    /// Whether the run on the tape has an excuse. A new one is kept.
    fn judge(&mut self, solver: Option<&Solver>) -> Finding {
        self.tape.run(&self.steps);
        if self.open.is_empty() {
            return if self.tape.holds(self.differs) { Finding::Wrong } else { Finding::Right };
        }
        let Search { tape, open, open_steps, differs, .. } = self;
        let covers = |excuse: &Excuse| tape.rows_with(*differs, open, excuse, open_steps) == 0;
        if self.excuses.iter().any(covers) {
            return Finding::Right;
        }
        self.find_excuse(solver)
    }

    /// For a run on the tape that no excuse so far covers.
    fn find_excuse(&mut self, solver: Option<&Solver>) -> Finding {
        let (steps, matters) = self.tape.residue(self.differs, &self.open, &self.open_steps);
        let matters: Vec<bool> = matters.into_iter().map(|rows| rows != 0).collect();
        let bits = self.bits_that(&matters);
        let guesses = if bits > FEW_BITS { GUESSES } else { 0 };
        let candidates = self.candidates();
        let guess =
            |search: &mut Search, _| search.guess(search.excuses[0].clone(), &candidates, &matters);
        let mut excuse = self.first_that_covers(guesses, guess, &steps);
        if excuse.is_none() && bits < 24 && steps.len() << bits <= MAX_STEPS {
            let numbered = |search: &mut Search, it| search.numbered(&matters, it as u128);
            let Some(found) = self.first_that_covers(1 << bits, numbered, &steps) else {
                return Finding::Wrong;
            };
            excuse = Some(self.generalize(found, &matters));
        } else if let (None, Some(solver)) = (&excuse, solver) {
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
            excuse = Some(self.generalize(constants.collect(), &matters));
        }
        let Some(excuse) = excuse else { return Finding::Unknown };
        if self.excuses.len() < MAX_EXCUSES {
            self.excuses.push(excuse);
        }
        Finding::Right
    }

    /// The first of so many excuses that covers the run on the tape.
    fn first_that_covers(
        &mut self,
        count: usize,
        mut make: impl FnMut(&mut Self, usize) -> Excuse,
        steps: &[usize],
    ) -> Option<Excuse> {
        let (mut batch, mut next) = (None, 0);
        while next < count {
            if next == TRIED_SINGLY && count > BATCH_ROWS {
                batch = self.tape.batch();
            }
            let Some(batch) = &mut batch else {
                let excuse = make(self, next);
                if self.tape.rows_with(self.differs, &self.open, &excuse, steps) == 0 {
                    return Some(excuse);
                }
                next += 1;
                continue;
            };
            let numbers = next..count.min(next + BATCH_ROWS);
            let excuses: Vec<Excuse> = numbers.map(|number| make(self, number)).collect();
            for (row, excuse) in excuses.iter().enumerate() {
                let pairs = self.open.iter().zip(excuse);
                pairs.for_each(|(&open, &term)| batch.set_in(row, open, self.tape.get(term)));
            }
            let first = batch.rows_with(self.differs, &[], &[], steps).trailing_ones();
            if let found @ Some(_) = excuses.into_iter().nth(first as usize) {
                return found;
            }
            next += BATCH_ROWS;
        }
        None
    }

    fn bits_that(&self, matters: &[bool]) -> u32 {
        self.open.iter().zip(matters).filter(|it| *it.1).map(|it| it.0.width()).sum()
    }

    /// The excuse whose choices that matter are the bits of a number.
    fn numbered(&self, matters: &[bool], mut setting: u128) -> Excuse {
        let choice = |(&plain, &matters): (&Bits, &bool)| {
            if !matters {
                return plain;
            }
            let chosen = Bits::new(plain.width(), setting);
            setting >>= plain.width();
            chosen
        };
        self.excuses[0].iter().zip(matters).map(choice).collect()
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

    fn guess(&mut self, mut guess: Excuse, candidates: &[Candidates], matters: &[bool]) -> Excuse {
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

    /// Puts terms in place of the constants that they are equal to in this run.
    fn generalize(&self, mut excuse: Excuse, matters: &[bool]) -> Excuse {
        for (index, &choice) in self.pair.before.choices.iter().enumerate() {
            let is_equal = |it: &Bits| self.tape.constant(*it) == excuse[index];
            if !matters[index] {
                excuse[index] = self.excuses[0][index];
            } else if choice.variable.width() > 1 {
                let equal = self.candidates()[index].iter().flatten().copied().find(is_equal);
                excuse[index] = equal.unwrap_or(excuse[index]);
            }
        }
        excuse
    }

    /// Takes out of a counterexample the poison and the like that it does not need.
    fn simplify(&mut self) -> Finding {
        for &(variable, role) in &self.pair.world.inputs {
            let old = self.tape.get(variable);
            if matches!(role, Role::Mishap | Role::Undef) && old != 0 {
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
    pair.after.choices.iter().filter(|it| is_like(**it, choice)).map(|it| it.variable).collect()
}

fn is_like(a: Choice, b: Choice) -> bool {
    a.origin == b.origin && a.variable.width() == b.variable.width()
}

/// The excuse that makes each choice as the later function makes the like one in the same place.
fn in_order(pair: &Pair) -> Excuse {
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
