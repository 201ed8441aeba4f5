//! One instance of an arm as a claim for the solver.

use smallvec::smallvec;

use super::counterexample::Counterexample;
use super::decide::{Choice, Claim, evaluate};
use super::form::Kind;
use super::instance::Instance;
use super::meaning::lane;
use super::side::{Behaviour, Blank, Chooser, Copies, Given, Role};
use super::solver::Assignment;
use crate::ir::Type;
use crate::op::{Choices, Op, Scalar};
use crate::semantics::Bits;
use crate::semantics::term::{self, Dag, variable};

/// What a choice is about.
#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Bits(u32),
    Nan(u32),
    ZeroSign,
    Denormals,
}

/// Makes each choice a new variable.
#[derive(Default)]
struct Fresh {
    made: Vec<(Topic, Bits)>,
    applications: Vec<Application>,
}

/// An op on its operands, and the index of the first choice that it made.
struct Application {
    op: Op,
    operands: Vec<Bits>,
    first: usize,
}

impl Fresh {
    fn add(&mut self, topic: Topic, width: u32) -> Bits {
        self.made.push((topic, variable(width)));
        self.made[self.made.len() - 1].1
    }

    /// What the other side chose where it applied the same op to the same operands, as the choice at
    /// `index` was made for. Which lane that was may depend on a mask, so this is a term.
    fn counterpart(&self, index: usize, theirs: &Fresh) -> Option<Bits> {
        let own = self.applications.iter().rfind(|it| it.first <= index)?;
        let widths =
            |it: &Application| it.operands.iter().map(|bits| bits.width()).collect::<Vec<_>>();
        let alike =
            theirs.applications.iter().filter(|it| it.op == own.op && widths(it) == widths(own));
        let each = alike.filter_map(|other| {
            let &(topic, choice) = theirs.made.get(other.first + index - own.first)?;
            let pairs = own.operands.iter().zip(&other.operands);
            (topic == self.made[index].0)
                .then(|| (pairs.fold(Bits::TRUE, |all, (&a, &b)| all & a.equals(b)), choice))
        });
        let each: Vec<(Bits, Bits)> = each.collect();
        let certain = each.iter().find(|it| it.0.is_literally(1)).map(|it| it.1);
        let (&(_, last), others) = each.split_last()?;
        Some(
            certain.unwrap_or_else(|| others.iter().fold(last, |rest, it| it.0.select(it.1, rest))),
        )
    }

    fn about(&self, topic: Topic) -> Vec<Bits> {
        self.made.iter().filter(|it| it.0 == topic).map(|it| it.1).collect()
    }
}

impl Choices for Fresh {
    fn choose(&mut self, width: u32) -> Bits {
        self.add(Topic::Bits(width), width)
    }

    fn flip_zero(&mut self) -> Bits {
        self.add(Topic::ZeroSign, 1)
    }
}

impl Chooser for Fresh {
    fn begin(&mut self, op: Op, operands: &[Scalar]) {
        let operands = operands.iter().map(|it| it.bits).collect();
        self.applications.push(Application { op, operands, first: self.made.len() });
    }

    fn choose_nan(&mut self, width: u32) -> Bits {
        self.add(Topic::Nan(width), width)
    }

    fn keep_denormals(&mut self) -> Bits {
        self.add(Topic::Denormals, 1)
    }
}

/// What a run on symbolic constants shows of a guard.
pub(super) enum Guard {
    Never,
    Maybe {
        /// Those that it mentions.
        constants: Vec<Bits>,
        /// The nodes that it asks about together.
        related: Vec<usize>,
    },
}

pub(super) struct Symbolic {
    pub(super) claim: Claim,
    given: Given,
    sides: [Behaviour; 2],
}

impl Instance<'_> {
    /// Starts a new arena.
    fn symbolic_start(&self) -> (Given, Bits) {
        term::clear();
        let mut digits = self.masks.unwrap_or(0);
        let input = |node: usize, blank: Blank| -> Copies {
            let Scalar { ty, bits: zero, .. } = blank.lane;
            let lane = |poison: Bits| Scalar { ty, bits: variable(zero.width()), poison };
            let copies = |poison: Vec<Bits>, count| {
                (0..count).map(|_| poison.iter().copied().map(lane).collect()).collect()
            };
            let any_poison = || (0..blank.count).map(|_| variable(1)).collect();
            match self.form.nodes[node].kind {
                Kind::Constant(_) if ty.is_pointer() => smallvec![blank.filled(blank.lane)],
                Kind::Constant(_) => smallvec![blank.filled(lane(Bits::FALSE))],
                Kind::Mask(_) if self.masks.is_some() => {
                    let base = 2 * self.shuffled_lanes(node);
                    let entry = |_| {
                        let bits = zero | (digits % base);
                        digits /= base;
                        Scalar { ty, bits, poison: variable(1) }
                    };
                    smallvec![(0..blank.count).map(entry).collect()]
                }
                Kind::Mask(_) => copies(any_poison(), 1),
                _ if ty == Type::EDGE => copies(vec![Bits::FALSE], 1),
                _ if ty == Type::MEMORY => copies(vec![Bits::FALSE], self.copies()),
                _ => copies(any_poison(), self.copies()),
            }
        };
        let mut given = self.given(input, &mut Fresh::default());
        let assumed = self.assume(&mut given, &mut |width, _, _| variable(width));
        (given, assumed)
    }

    pub(super) fn guard(&self) -> Guard {
        if self.arm.source.guard.is_none() && !self.is_by_lane() {
            return Guard::Maybe { constants: Vec::new(), related: Vec::new() };
        }
        let (Given { related, .. }, assumed) = self.symbolic_start();
        if assumed.is_literally(0) && !term::has_escaped() {
            return Guard::Never;
        }
        let args = Dag::of(&[assumed]).0.into_iter().flat_map(|(_, term)| term.args);
        let constants = args.filter(|arg| arg.term().is_none() && arg.width() > 1).collect();
        Guard::Maybe { constants, related }
    }

    /// `None` if plain Rust has looked at a symbolic value.
    pub(super) fn symbolic(&self) -> Option<Symbolic> {
        let (given, assumed) = self.symbolic_start();
        if assumed.is_literally(0) {
            // The guard gave up on a symbolic value, so the result has no constants or lanes.
            return None;
        }
        let (mut theirs, mut ours) = (Fresh::default(), Fresh::default());
        let new = self.run(&given, Role::Replacement, &mut theirs);
        let old = self.run(&given, Role::Original, &mut ours);
        let goal = self.allows(&old, &new, &|a, b| a.bits.equals(b.bits));
        let mut choices = guesses(&ours, &theirs, &given, &new);
        if let ([old], [new]) = (&old.seen[0][..], &new.seen[0][..]) {
            match_signs(&mut choices, &ours, *old, *new);
        }
        let claim = Claim { assumed, goal, choices };
        (!term::has_escaped()).then_some(Symbolic { claim, given, sides: [old, new] })
    }
}

/// What the original might choose. Where the sides have one shape it can do as the replacement
/// does, and its last wide choice tends to be the result.
fn guesses(ours: &Fresh, theirs: &Fresh, given: &Given, new: &Behaviour) -> Vec<Choice> {
    let all_theirs: Vec<Bits> = theirs.made.iter().map(|it| it.1).collect();
    let guess = |(index, &(topic, variable)): (usize, &(Topic, Bits))| {
        let (own, other, width) = (ours.about(topic), theirs.about(topic), variable.width());
        let rank = own.iter().position(|&it| it == variable).unwrap_or(0);
        let (result, mut candidates) = (lane(&new.seen[0], rank).bits, Vec::new());
        if !given.lanes.is_empty() {
            candidates.extend(ours.counterpart(index, theirs));
        }
        // Lanes may have changed places, so there the twin of a NaN is the lane that it ends up in.
        let is_moved = matches!(topic, Topic::Nan(_)) || own.len() != other.len();
        if width > 1 && !given.lanes.is_empty() && result.width() == width && is_moved {
            candidates.push(result);
        } else if width > 1 && own.len() > 1 && result.width() == width * own.len() as u32 {
            candidates.push(result.extract(width * rank as u32, width));
        } else if width > 1 && rank + 1 == own.len() && new.seen[0].len() == 1 {
            candidates.push(result.zext(width));
        }
        let twin = if topic == Topic::Denormals {
            other.get(rank).or(other.last())
        } else {
            other.get(rank)
        };
        candidates.extend(twin.filter(|_| topic != Topic::ZeroSign || own.len() == other.len()));
        candidates.push(Bits::new(width, 0));
        candidates.extend(if width == 1 {
            [vec![Bits::TRUE], other].concat()
        } else {
            likely_choices(width, given, new, &all_theirs)
        });
        Choice { variable, candidates }
    };
    ours.made.iter().enumerate().map(guess).collect()
}

/// Lets the last zero and the last NaN take whichever sign makes the results agree.
fn match_signs(choices: &mut [Choice], ours: &Fresh, old: Scalar, new: Scalar) {
    if !old.ty.is_float() {
        return;
    }
    let first = |term: Bits, _, _: &[Bits]| {
        Some(choices.iter().find(|it| it.variable == term)?.candidates[0])
    };
    let [guessed] = Dag::of(&[old.bits]).rebuild([old.bits], first);
    let differs = (guessed ^ new.bits).sign();
    for topic in [Topic::ZeroSign, Topic::Nan(new.bits.width())] {
        if let Some(index) = ours.made.iter().rposition(|it| it.0 == topic) {
            let guess = choices[index].candidates[0];
            let flips =
                if topic == Topic::ZeroSign { differs & new.bits.is_zero() } else { differs };
            choices[index].candidates.insert(0, flips.select(guess.fneg(), guess));
        }
    }
}

/// The values that are worth trying for a choice of the original, given what the replacement did.
pub(super) fn likely_choices(
    width: u32,
    given: &Given,
    new: &Behaviour,
    theirs: &[Bits],
) -> Vec<Bits> {
    if width == 1 {
        return Vec::new();
    }
    let whole = new.seen[0][0].bits;
    let result = whole.zext(width);
    let inputs = new.seen[0][1..]
        .iter()
        .chain(given.values.iter().flatten().flatten())
        .map(|lane| lane.bits);
    let alike = theirs.iter().copied().chain(inputs).filter(|bits| bits.width() == width);
    let plain =
        [result, result.fneg(), Bits::new(width, 0), Bits::ones(width), Bits::new(width, 1)];
    let parts = (1..whole.width() / width).map(|index| whole.extract(index * width, width));
    plain.into_iter().chain(parts).chain(alike.flat_map(|bits| [bits, bits.fneg()])).collect()
}

impl Symbolic {
    pub(super) fn counterexample(
        mut self,
        instance: &Instance<'_>,
        at: &Assignment,
    ) -> Counterexample {
        let settle = |value: &mut Scalar| {
            [value.bits, value.poison] = evaluate([value.bits, value.poison], at)
        };
        self.given.values.iter_mut().flatten().flatten().for_each(settle);
        for side in &mut self.sides {
            side.seen.iter_mut().flatten().for_each(settle);
            [side.undefined, side.state] = evaluate([side.undefined, side.state], at);
        }
        Counterexample::new(instance, &self.given, &self.sides[0], &self.sides[1])
    }
}
