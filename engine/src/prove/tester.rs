//! The built-in checker: runs the real rule on every input at narrow widths, and on edge and
//! random inputs at the others.

use smallvec::smallvec;

use super::counterexample::Counterexample;
use super::form::Kind;
use super::inputs::{CORNERS, Draw};
use super::instance::Instance;
use super::side::{Behaviour, Blank, Chooser, Copies, Given, Role};
use super::symbolic::{Guard, likely_choices};
use crate::op::sample::Random;
use crate::op::{Choices, Scalar};
use crate::rule::Accuracy;
use crate::semantics::Bits;
use crate::semantics::float::fraction_bits;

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
/// Rounding can send one input in this many across a discontinuity of a real identity.
const OUTLIER_ODDS: usize = 16;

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
    accuracy: Accuracy,
    /// The constants that the guard mentions.
    dictionary: Vec<Bits>,
    /// By node, the constants that last met the guard.
    accepted: Vec<Option<Bits>>,
    /// How many inputs have met the guard and been judged.
    pub(super) judged: usize,
    outliers: Vec<Counterexample>,
}

/// An instance, and inputs that refute it.
pub(super) type Refutation<'a> = Box<(Instance<'a>, Counterexample)>;

impl Tester {
    pub(super) fn new(accuracy: Accuracy, dictionary: Vec<Bits>, seed: u64) -> Tester {
        let random = Random::new(seed);
        Tester {
            random,
            accuracy,
            dictionary,
            accepted: Vec::new(),
            judged: 0,
            outliers: Vec::new(),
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
        for _ in 0..tries {
            // The drawing and the judging each make choices, so they take turns with the generator.
            let mut random = Random::new(self.random.bits(64).known().unwrap_or(0) as u64);
            let (dictionary, accepted) =
                (std::mem::take(&mut self.dictionary), self.accepted.clone());
            let accepted = if random.one_in(2) { &accepted[..] } else { &[] };
            let is_moderate = self.accuracy == Accuracy::OverReals;
            let mut draw = Draw {
                instance,
                random: &mut random,
                dictionary: &dictionary,
                accepted,
                corner,
                drawn: Vec::new(),
            };
            let found =
                self.judge(instance, |node, blank| match is_moderate && blank.lane.ty.is_float() {
                    true => smallvec![blank.filled(Scalar::new(
                        blank.lane.ty,
                        draw.random.moderate(blank.lane.bits.width())
                    ))],
                    false => draw.input(node, blank),
                });
            self.dictionary = dictionary;
            found?;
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
        let is_wrong = self.outliers.len() > 2 + self.judged / OUTLIER_ODDS;
        match instances.first().filter(|_| is_wrong) {
            Some(&first) => Err(Box::new((first, self.outliers.swap_remove(0)))),
            None => Ok(()),
        }
    }

    /// Runs every input, poison included, of the instances that have few.
    pub(super) fn exhaust<'a>(&mut self, instances: &[Instance<'a>]) -> Result<(), Refutation<'a>> {
        for instance in instances.iter().filter(|it| !it.is_by_lane()) {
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

    fn judge<'a>(
        &mut self,
        instance: &Instance<'a>,
        input: impl FnMut(usize, Blank) -> Copies,
    ) -> Result<(), Refutation<'a>> {
        let mut adversary = Adversary { random: &mut self.random, made: Vec::new() };
        let mut given = instance.given(input, &mut adversary);
        let mut answerer =
            |width, of, keeps: &dyn Fn(Bits) -> Bits| answer(adversary.random, width, of, keeps);
        if !instance.assume(&mut given, &mut answerer).is_true() {
            return Ok(());
        }
        let constant = |(node, copies): (&super::form::Node, &Copies)| {
            matches!(node.kind, Kind::Constant(_)).then(|| copies[0][0].bits)
        };
        self.accepted = instance.form.nodes.iter().zip(&given.values).map(constant).collect();
        let new = instance.run(&given, Role::Replacement, &mut adversary);
        let theirs = adversary.made;
        let unexplained = self.explain(instance, &given, &new, &theirs);
        self.judged += 1;
        let Some(old) = unexplained else { return Ok(()) };
        let found = Counterexample::new(instance, &given, &old, &new);
        if self.accuracy == Accuracy::OverReals {
            self.outliers.push(found);
            return Ok(());
        }
        Err(Box::new((*instance, found)))
    }

    /// What the original does, if none of its choices allows what the replacement did.
    fn explain(
        &self,
        instance: &Instance<'_>,
        given: &Given,
        new: &Behaviour,
        theirs: &[Bits],
    ) -> Option<Behaviour> {
        let likely = |width| likely_choices(width, given, new, theirs);
        let mut explorer =
            Explorer { likely: &likely, path: Vec::new(), next: 0, is_complete: true };
        let same = |old: &Scalar, new: &Scalar| {
            let flushes = || instance.mode.flushes(old.bits.width());
            Bits::from(
                old.bits == new.bits
                    || (old.ty.is_float() && is_near(self.accuracy, old.bits, new.bits, flushes())),
            )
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

/// Whether a float is close enough to the correctly rounded one.
fn is_near(accuracy: Accuracy, exact: Bits, found: Bits, flushes: bool) -> bool {
    let fraction = fraction_bits(exact.width());
    let [a, b] = [exact, found].map(|it| it.known_float().unwrap_or(f64::NAN));
    match accuracy {
        Accuracy::Exact => false,
        _ if a.is_nan() || b.is_nan() => a.is_nan() && b.is_nan(),
        Accuracy::OverReals => {
            (a - b).abs() <= a.abs().max(1.0) / f64::from(1 << (fraction / 2).min(20))
        }
        Accuracy::Ulps(bound) => {
            let rank = |it: Bits| {
                let steps = it.fabs().known_signed().unwrap_or(0);
                // Without denormals, zero is next to the least normal value.
                let steps = if flushes { (steps - (1 << fraction) + 1).max(0) } else { steps };
                if it.sign().is_true() { -steps } else { steps }
            };
            // The reference is itself up to half an ulp from the real value.
            rank(exact).abs_diff(rank(found)) as f64 <= bound + 0.5
        }
    }
}
