//! The search for inputs, and choices of the later function, that no choices of the earlier excuse.
//!
//! An excuse gives each choice of the earlier function as a term of the later one, so one that is
//! found for a sampled run often covers many others, and gives the solver a start.

use super::encode::{Choice, Origin, Role};
use super::inputs::Inputs;
use super::refinement::{Pair, Rounding};
use super::tape::Tape;
use crate::ir::Type;
use crate::prove::decide::{self, Claim, Decision};
use crate::prove::solver::{Answer, Assignment, Solver};
use crate::semantics::Bits;
use crate::semantics::term::Dag;

/// The most steps spent on trying every choice, for one run.
const MAX_STEPS: usize = 1 << 22;
const GUESSES: usize = 100;
/// How many runs an excuse is measured on.
const RANKING_RUNS: usize = 96;
/// The most runs that may be left without an answer before sampling stops.
const MAX_DOUBTS: usize = 200;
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

pub(super) struct Search<'a> {
    pair: &'a Pair,
    differs: Bits,
    pub(super) tape: Tape,
    inputs: Inputs,
    /// The variable of each choice of the earlier function.
    open: Vec<Bits>,
    /// The steps that depend on those.
    open_steps: Vec<usize>,
    excuses: Vec<Excuse>,
    is_tame: bool,
}

impl<'a> Search<'a> {
    pub(super) fn new(pair: &'a Pair, rounding: Rounding, inputs: Inputs) -> Search<'a> {
        let differs = pair.differs(rounding);
        let open: Vec<Bits> = pair.before.choices.iter().map(|choice| choice.variable).collect();
        let (excuses, is_tame) = (vec![in_order(pair)], rounding == Rounding::Close);
        let tape = Tape::new();
        let open_steps = tape.users(&open);
        Search { pair, differs, tape, inputs, open, open_steps, excuses, is_tame }
    }

    /// Tries some inputs. The first half have no poison or the like, and so are easier to read.
    pub(super) fn sample(&mut self, count: usize, mut solver: Option<&Solver>) -> Finding {
        let (mut finding, mut doubts) = (Finding::Right, 0);
        for index in 0..count {
            self.draw(index >= count / 2);
            let few = self.few_later_choices();
            for mut setting in 0..1u128 << few.iter().map(|it| it.width()).sum::<u32>() {
                for &variable in &few {
                    self.tape.set(variable, setting);
                    setting >>= variable.width();
                }
                match self.judge(solver) {
                    Finding::Right => {}
                    Finding::Wrong => return self.simplify(),
                    Finding::Unknown => {
                        (finding, solver, doubts) = (Finding::Unknown, None, doubts + 1)
                    }
                }
            }
            if doubts > MAX_DOUBTS {
                break;
            }
        }
        finding
    }

    /// The later function's choices that matter to this input, if they are few enough to try all.
    fn few_later_choices(&mut self) -> Vec<Bits> {
        let later: Vec<Bits> =
            self.pair.after.choices.iter().map(|choice| choice.variable).collect();
        if later.is_empty() {
            return later;
        }
        self.tape.evaluate();
        let (_, matters) = self.tape.residue(self.differs, &[&later[..], &self.open].concat());
        let few: Vec<Bits> =
            later.into_iter().zip(matters).filter(|it| it.1).map(|it| it.0).collect();
        if few.iter().map(|it| it.width()).sum::<u32>() <= FEW_BITS { few } else { Vec::new() }
    }

    fn draw(&mut self, has_mishaps: bool) {
        self.inputs.restart();
        let mishaps =
            self.pair.world.inputs.iter().filter(|it| matches!(it.1, Role::Mishap)).count();
        for &(variable, role) in &self.pair.world.inputs {
            let value = match role {
                Role::Value(ty) if self.is_tame => self.inputs.tame(ty, variable.width()),
                Role::Value(ty) => self.inputs.any(ty, variable.width()),
                Role::Undef => (!has_mishaps || self.inputs.below(2) == 0).into(),
                Role::Mishap => (has_mishaps && self.inputs.below(mishaps.max(2)) == 0).into(),
            };
            self.tape.set(variable, value);
        }
        for Choice { variable, .. } in &self.pair.after.choices {
            self.tape
                .set(*variable, self.inputs.any(Type::int(variable.width()), variable.width()));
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
        let choices =
            self.pair.before.choices.iter().zip(&self.excuses[0]).map(|(&choice, &first)| {
                let [near, far] = self.candidates(choice);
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
                self.givens().into_iter().for_each(|it| self.tape.set(it, value(it)));
                self.simplify()
            }
        }
    }

    /// An excuse that suits one run may do so by chance, and the solver would have to refute each
    /// such. This climbs towards the one that covers the most runs.
    fn widest_excuse(&mut self) -> Excuse {
        let run = |index: usize| {
            self.draw(index.is_multiple_of(4));
            self.tape.evaluate();
            self.tape.values().clone()
        };
        let mut runs: Vec<Vec<u128>> = (0..RANKING_RUNS).map(run).collect();
        let candidates: Vec<_> =
            self.pair.before.choices.iter().map(|&it| self.candidates(it)).collect();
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
                let is_missed = tape.holds_with(*differs, open, &excuse, open_steps);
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

    fn givens(&self) -> Vec<Bits> {
        let inputs = self.pair.world.inputs.iter().map(|input| input.0);
        inputs.chain(self.pair.after.choices.iter().map(|choice| choice.variable)).collect()
    }

    /// Whether the run on the tape has an excuse. A new one is kept.
    fn judge(&mut self, solver: Option<&Solver>) -> Finding {
        self.tape.evaluate();
        if self.open.is_empty() {
            return if self.tape.holds(self.differs) { Finding::Wrong } else { Finding::Right };
        }
        let Search { tape, open, open_steps, differs, .. } = self;
        let covers = |excuse: &Excuse| !tape.holds_with(*differs, open, excuse, open_steps);
        if self.excuses.iter().any(covers) {
            return Finding::Right;
        }
        self.find_excuse(solver)
    }

    fn find_excuse(&mut self, solver: Option<&Solver>) -> Finding {
        let (steps, matters) = self.tape.residue(self.differs, &self.open);
        let bits = self.bits_that(&matters);
        let guesses = if bits > FEW_BITS { GUESSES } else { 0 };
        let candidates: Vec<_> =
            self.pair.before.choices.iter().map(|&it| self.candidates(it)).collect();
        let mut excuse = (0..guesses).find_map(|_| {
            let guess = self.guess(self.excuses[0].clone(), &candidates, &matters);
            self.covers(&guess, &steps).then_some(guess)
        });
        if excuse.is_none() && bits < 24 && steps.len() << bits <= MAX_STEPS {
            let Some(setting) =
                (0..1 << bits).find(|&it| self.covers(&self.numbered(&matters, it), &steps))
            else {
                return Finding::Wrong;
            };
            excuse = Some(self.generalize(self.numbered(&matters, setting), &matters));
        } else if let (None, Some(solver)) = (&excuse, solver) {
            let givens = self.givens().into_iter().map(|it| (it, self.tape.constant(it)));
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

    fn covers(&mut self, excuse: &[Bits], steps: &[usize]) -> bool {
        !self.tape.holds_with(self.differs, &self.open, excuse, steps)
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

    /// The terms that a choice may follow: its counterparts, then any value of its width.
    fn candidates(&self, choice: Choice) -> [Vec<Bits>; 2] {
        let (after, width) = (&self.pair.after, choice.variable.width());
        let others = after.choices.iter().map(|it| it.variable).chain(after.values.iter().copied());
        let constants = [Bits::new(width, 0), Bits::ones(width)];
        [
            counterparts(self.pair, choice),
            others.filter(|it| it.width() == width).chain(constants).collect(),
        ]
    }

    fn guess(
        &mut self,
        mut guess: Excuse,
        candidates: &[[Vec<Bits>; 2]],
        matters: &[bool],
    ) -> Excuse {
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
                excuse[index] = self
                    .candidates(choice)
                    .concat()
                    .into_iter()
                    .find(is_equal)
                    .unwrap_or(excuse[index]);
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
