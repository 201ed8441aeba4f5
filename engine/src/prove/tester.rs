//! The built-in checker: runs the real rule on every input at narrow widths, and on edge and
//! random inputs at the others.

use smallvec::smallvec;

use super::counterexample::Counterexample;
use super::form::Kind;
use super::inputs::{CORNERS, Draw, FLOAT_EDGES, float_edge};
use super::instance::Instance;
use super::real::{Inexact, Sample, is_near};
use super::side::{Behaviour, Blank, Chooser, Copies, Given, Role};
use super::symbolic::{Guard, likely_choices};
use crate::op::sample::Random;
use crate::op::{Choices, Scalar};
use crate::rule::Accuracy;
use crate::semantics::Bits;

/// An instance with at most this many inputs is run on all of them.
const MAX_EXHAUSTIVE: u64 = 1100;
/// A choice of at most this many bits is tried in every way.
const MAX_ENUMERATED: u32 = 4;
/// How often the original is run to explain one result.
const MAX_EXPLANATIONS: usize = 600;
/// How many inputs may fail the guard for each that is wanted.
const PATIENCE: usize = 12;
/// How many inputs are run under one choice of flags and mode, when many types are tested.
const PER_SETTING: usize = 3;
/// How many inputs of an inexact arm are drawn for each walk along its boundaries.
const INPUTS_PER_WALK: u32 = 8;

/// Makes the replacement's choices at random, and remembers them.
struct Adversary<'a> {
    random: &'a mut Random,
    made: Vec<Bits>,
}

impl Choices for Adversary<'_> {
    fn choose(&mut self, width: u32) -> Bits {
        let bits = self.random.bits(width);
        self.made.push(bits);
        bits
    }
}

impl Chooser for Adversary<'_> {
    fn choose_nan(&mut self, width: u32) -> Bits {
        let bits = self.random.bits(width) | Bits::float(width, f64::NAN);
        self.made.push(bits);
        bits
    }
}

/// Goes through the original's ways of choosing, depth first.
struct Explorer<'a> {
    likely: &'a dyn Fn(u32) -> Vec<Bits>,
    /// For each choice, its values that have not been dealt with; the last is the present one.
    path: Vec<Vec<Bits>>,
    next: usize,
    is_complete: bool,
}

impl Explorer<'_> {
    fn take(&mut self, values: impl FnOnce() -> Vec<Bits>) -> Bits {
        if self.next == self.path.len() {
            let mut distinct = Vec::new();
            for value in values() {
                if !distinct.contains(&value) {
                    distinct.insert(0, value);
                }
            }
            self.path.push(distinct);
        }
        self.next += 1;
        self.path[self.next - 1].last().copied().unwrap_or(Bits::FALSE)
    }

    fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some(values) = self.path.last_mut() {
            values.pop();
            if !values.is_empty() {
                return true;
            }
            self.path.pop();
        }
        false
    }
}

impl Choices for Explorer<'_> {
    fn choose(&mut self, width: u32) -> Bits {
        if width <= MAX_ENUMERATED {
            return self.take(|| (0..1 << width).map(|value| Bits::new(width, value)).collect());
        }
        self.is_complete = false;
        let likely = self.likely;
        self.take(|| likely(width))
    }
}

impl Chooser for Explorer<'_> {
    fn choose_nan(&mut self, width: u32) -> Bits {
        let (likely, nan) = (self.likely, Bits::float(width, f64::NAN));
        let nans = || likely(width).into_iter().filter(|it| it.is_nan().is_true());
        self.take(|| nans().chain([nan, nan.fneg()]).collect())
    }
}

pub(super) struct Tester {
    random: Random,
    /// The judge of an arm that may round differently.
    pub(super) inexact: Option<Inexact>,
    /// The constants that the guard mentions.
    dictionary: Vec<Bits>,
    /// By node, the constants that last met the guard.
    accepted: Vec<Option<Bits>>,
    /// How many inputs have met the guard and been judged.
    pub(super) judged: usize,
}

/// An instance, and inputs that refute it.
pub(super) type Refutation<'a> = Box<(Instance<'a>, Counterexample)>;

impl Tester {
    pub(super) fn new(accuracy: Accuracy, dictionary: Vec<Bits>, seed: u64) -> Tester {
        let random = Random::new(seed);
        Tester {
            random,
            inexact: Inexact::new(accuracy),
            dictionary,
            accepted: Vec::new(),
            judged: 0,
        }
    }

    /// Runs one instance until `count` inputs have met the guard, or `tries` have been drawn.
    fn run<'a>(
        &mut self,
        instance: &Instance<'a>,
        count: usize,
        tries: usize,
        corner: Option<usize>,
    ) -> Result<(), Refutation<'a>> {
        // Only the solver has a use for pointers that no target has.
        let tries = if instance.is_toy() { 0 } else { tries };
        let wanted = self.judged + count;
        self.inexact.iter_mut().for_each(Inexact::next_instance);
        for _ in 0..tries {
            // The drawing and the judging each make choices, so they take turns with the generator.
            let mut random = Random::new(self.random.bits(64).known().unwrap_or(0) as u64);
            let (dictionary, accepted) =
                (std::mem::take(&mut self.dictionary), self.accepted.clone());
            let accepted = if random.one_in(2) { &accepted[..] } else { &[] };
            let mut draw = Draw {
                instance,
                random: &mut random,
                dictionary: &dictionary,
                accepted,
                corner,
                drawn: Vec::new(),
            };
            let found = self.judge(instance, |node, blank| draw.input(node, blank));
            self.dictionary = dictionary;
            if let (Some(given), Some(inexact)) = (found?, &mut self.inexact)
                && self.random.one_in(INPUTS_PER_WALK)
            {
                let judged = self.judged;
                for inputs in inexact.boundaries(instance, &given, &mut self.random) {
                    self.judge(instance, |node, _| inputs[node].clone())?;
                }
                self.judged = judged;
            }
            if self.judged >= wanted {
                break;
            }
        }
        Ok(())
    }

    /// Shares about `samples` inputs among very many typings, but gives each a few. Returns those at
    /// which the guard may hold but did not.
    pub(super) fn sweep<'a>(
        &mut self,
        typings: &[Instance<'a>],
        samples: usize,
        is_equal: bool,
    ) -> Result<Vec<Instance<'a>>, Refutation<'a>> {
        let share = samples.div_ceil(typings.len().max(1));
        let settings = share.div_ceil(PER_SETTING);
        let (mut starved, mut corner, mut turn) = (Vec::new(), 0, 0);
        let general = std::mem::take(&mut self.dictionary);
        for typing in typings {
            let (before, mut last) = (self.judged, None);
            for setting in 0..settings {
                let mut instance = typing.with_any_setting(&mut self.random);
                instance.is_reversed = is_equal && self.random.one_in(2);
                let Guard::Maybe { constants, related } = instance.guard() else { continue };
                let instance = *last.insert(instance.relating(&related));
                self.dictionary = constants;
                for run in 0..share.min(PER_SETTING) {
                    turn += 1;
                    let is_corner =
                        if share > 1 { run == 0 && setting < CORNERS } else { turn % 3 == 0 };
                    corner += usize::from(is_corner);
                    self.run(&instance, 1, PATIENCE / 2, is_corner.then_some(corner))?;
                }
            }
            starved.extend(last.filter(|_| self.judged == before));
        }
        self.dictionary = general;
        Ok(starved)
    }

    /// Shares about `samples` inputs among the instances.
    pub(super) fn sample<'a>(
        &mut self,
        instances: &[Instance<'a>],
        samples: usize,
    ) -> Result<(), Refutation<'a>> {
        let share = samples.div_ceil(instances.len().max(1));
        for instance in instances {
            self.run(instance, share, share * PATIENCE, None)?;
        }
        Ok(())
    }

    /// Runs every input, poison included, of the instances that have few.
    pub(super) fn exhaust<'a>(&mut self, instances: &[Instance<'a>]) -> Result<(), Refutation<'a>> {
        for instance in instances.iter().filter(|it| !it.is_by_lane()) {
            self.inexact.iter_mut().for_each(Inexact::next_instance);
            let form = instance.form;
            let values = |node| 1u64 << instance.bits_of(instance.ty(node)).min(32);
            let count = |node: usize| {
                values(node) + u64::from(matches!(form.nodes[node].kind, Kind::Input(_)))
            };
            let total = form.unknowns().map(count).fold(1, u64::saturating_mul);
            for mut index in (0..total).take_while(|_| total <= MAX_EXHAUSTIVE) {
                self.judge(instance, |node, Blank { lane, .. }| {
                    let digit = index % count(node);
                    index /= count(node);
                    let (bits, poison) = (lane.bits | digit, (digit == values(node)).into());
                    smallvec![smallvec![Scalar { bits, poison, ..lane }]]
                })?;
            }
        }
        Ok(())
    }

    /// Runs every pair of edge values on the instances whose inputs are one or two floats.
    pub(super) fn cross_edges<'a>(
        &mut self,
        instances: &[Instance<'a>],
    ) -> Result<(), Refutation<'a>> {
        for instance in instances.iter().filter(|it| !it.is_by_lane() && !it.has_lone_flag()) {
            let types: Vec<_> = instance.form.unknowns().map(|node| instance.ty(node)).collect();
            if types.len() > 2 || !types.iter().all(|ty| ty.is_float()) {
                continue;
            }
            self.inexact.iter_mut().for_each(Inexact::next_instance);
            for mut index in 0..FLOAT_EDGES.pow(types.len() as u32) {
                self.judge(instance, |_, Blank { lane, .. }| {
                    let bits = float_edge(lane.bits.width(), index % FLOAT_EDGES);
                    index /= FLOAT_EDGES;
                    smallvec![smallvec![Scalar { bits, ..lane }]]
                })?;
            }
        }
        Ok(())
    }

    /// Returns the inputs, if they met the guard.
    fn judge<'a>(
        &mut self,
        instance: &Instance<'a>,
        input: impl FnMut(usize, Blank) -> Copies,
    ) -> Result<Option<Given>, Refutation<'a>> {
        let mut adversary = Adversary { random: &mut self.random, made: Vec::new() };
        let mut given = instance.given(input, &mut adversary);
        let mut answerer =
            |width, of, keeps: &dyn Fn(Bits) -> Bits| answer(adversary.random, width, of, keeps);
        if !instance.assume(&mut given, &mut answerer).is_true() {
            return Ok(None);
        }
        let constant = |(node, copies): (&super::form::Node, &Copies)| {
            matches!(node.kind, Kind::Constant(_)).then(|| copies[0][0].bits)
        };
        self.accepted = instance.form.nodes.iter().zip(&given.values).map(constant).collect();
        let new = instance.run(&given, Role::Replacement, &mut adversary);
        let theirs = adversary.made;
        self.judged += 1;
        let Some(old) = Tester::explain(instance, &given, &new, &theirs, None) else {
            return Ok(Some(given));
        };
        let counterexample = || Counterexample::new(instance, &given, &old, &new);
        let verdict = match &mut self.inexact {
            None => Err(counterexample()),
            Some(inexact) => inexact.judge(&Sample {
                instance,
                given: &given,
                is_within: &|ulps| {
                    Tester::explain(instance, &given, &new, &theirs, Some(ulps)).is_none()
                },
                results: [&old.seen[0], &new.seen[0]],
                counterexample: &counterexample,
                adversary: self.random.bits(128).known().unwrap_or(0),
            }),
        };
        verdict.map_err(|found| Box::new((*instance, found)))?;
        Ok(Some(given))
    }

    /// What the original does, if none of its choices allows what the replacement did, exactly or
    /// to within some ulps.
    fn explain(
        instance: &Instance<'_>,
        given: &Given,
        new: &Behaviour,
        theirs: &[Bits],
        ulps: Option<f64>,
    ) -> Option<Behaviour> {
        let likely = |width| likely_choices(width, given, new, theirs);
        let mut explorer =
            Explorer { likely: &likely, path: Vec::new(), next: 0, is_complete: true };
        let same = |old: &Scalar, new: &Scalar| {
            let is_near = |ulps| old.ty.is_float() && is_near(instance, &old.bits, &new.bits, ulps);
            Bits::from(old.bits == new.bits || ulps.is_some_and(is_near))
        };
        let (mut first, mut varies) = (None::<Behaviour>, false);
        for _ in 0..MAX_EXPLANATIONS {
            let old = instance.run(given, Role::Original, &mut explorer);
            if instance.allows(&old, new, &same).is_true() {
                return None;
            }
            varies |= first.get_or_insert_with(|| old.clone()).seen != old.seen;
            if !explorer.advance() {
                // A wide choice that matters may have a value that was not tried.
                return first.filter(|_| explorer.is_complete || !varies);
            }
        }
        None
    }
}

/// An answer to a fact that keeps its promise, most often the boldest one.
fn answer(random: &mut Random, width: u32, of: Bits, keeps: &dyn Fn(Bits) -> Bits) -> Bits {
    if width == 1 {
        let yes = Bits::from(!random.one_in(3));
        return if keeps(yes).is_true() { yes } else { !yes };
    }
    let alike = of.sign().select(!of, of).leading_zeros();
    let mask = match random.below(3) {
        0 => Bits::ones(width),
        1 => alike.low_mask().reverse_bits(),
        _ => Bits::ones(width) << random.below(width),
    };
    let mut answers = [!of & mask, of & mask, alike];
    answers.rotate_left(random.below(3) as usize);
    answers.sort_by_key(|answer| answer.is_literally(0));
    answers.into_iter().find(|&it| keeps(it).is_true()).unwrap_or(Bits::new(width, 0))
}
