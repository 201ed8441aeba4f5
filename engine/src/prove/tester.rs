//! The built-in checker: runs the real rule on every input at narrow widths, and on edge and
//! random inputs at the others.

use smallvec::{SmallVec, smallvec};

use super::counterexample::Counterexample;
use super::form::Kind;
use super::instance::Instance;
use super::side::{Behaviour, Chooser, Given, Role};
use super::symbolic::likely_choices;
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
    /// How many inputs have met the guard and been judged.
    pub(super) judged: usize,
    outliers: Vec<Counterexample>,
}

impl Tester {
    pub(super) fn new(accuracy: Accuracy, dictionary: Vec<Bits>) -> Tester {
        Tester { random: Random::new(0), accuracy, dictionary, judged: 0, outliers: Vec::new() }
    }

    /// Shares about `samples` inputs among the instances.
    pub(super) fn sample(
        &mut self,
        instances: &[Instance<'_>],
        samples: usize,
    ) -> Option<Counterexample> {
        let share = samples.div_ceil(instances.len().max(1));
        for instance in instances {
            let wanted = self.judged + share;
            for _ in 0..share * PATIENCE {
                let inputs = self.random_inputs(instance);
                let found = self.judge(instance, inputs);
                if found.is_some() {
                    return found;
                }
                if self.judged >= wanted {
                    break;
                }
            }
        }
        let is_wrong = self.outliers.len() > 2 + self.judged / OUTLIER_ODDS;
        is_wrong.then(|| self.outliers.swap_remove(0))
    }

    /// Runs every input, poison included, of the instances that have few.
    pub(super) fn exhaust(&mut self, instances: &[Instance<'_>]) -> Option<Counterexample> {
        for instance in instances {
            let form = instance.form;
            let values = |node| 1u64 << instance.ty(node).scalar_bits().min(32);
            let count = |node: usize| {
                values(node) + u64::from(matches!(form.nodes[node].kind, Kind::Input(_)))
            };
            let total = form.unknowns().map(count).fold(1, u64::saturating_mul);
            for mut index in (0..total).take_while(|_| total <= MAX_EXHAUSTIVE) {
                let inputs = form.unknowns().map(|node| {
                    let (ty, digit) = (instance.ty(node), index % count(node));
                    index /= count(node);
                    let bits = Bits::new(ty.scalar_bits().max(1), digit.into());
                    smallvec![Scalar { ty, bits, poison: (digit == values(node)).into() }]
                });
                let found = self.judge(instance, inputs.collect());
                if found.is_some() {
                    return found;
                }
            }
        }
        None
    }

    fn random_inputs(&mut self, instance: &Instance<'_>) -> Vec<SmallVec<[Scalar; 1]>> {
        let (random, copies) = (&mut self.random, instance.copies());
        let mut related = Vec::new();
        let inputs = instance.form.unknowns().map(|node| {
            let ty = instance.ty(node);
            if self.accuracy == Accuracy::OverReals && ty.is_float() {
                return smallvec![Scalar::new(ty, random.moderate(ty.scalar_bits()))];
            }
            let is_input = matches!(instance.form.nodes[node].kind, Kind::Input(_));
            let from_guard = !is_input && !self.dictionary.is_empty() && random.one_in(2);
            let bits = random.value(ty, if from_guard { &self.dictionary } else { &related });
            related.push(bits);
            let mut values =
                smallvec![Scalar { ty, bits, poison: (is_input && random.one_in(12)).into() }];
            if is_input && copies > 1 && random.one_in(4) {
                let first: Scalar = values[0];
                values.extend((1..copies).map(|_| Scalar { bits: random.value(ty, &[]), ..first }));
            }
            values
        });
        inputs.collect()
    }

    fn judge(
        &mut self,
        instance: &Instance<'_>,
        inputs: Vec<SmallVec<[Scalar; 1]>>,
    ) -> Option<Counterexample> {
        let mut inputs = inputs.into_iter();
        let mut adversary = Adversary { random: &mut self.random, made: Vec::new() };
        let mut given = instance.given(|_| inputs.next().unwrap_or_default(), &mut adversary);
        let mut answerer =
            |width, of, keeps: &dyn Fn(Bits) -> Bits| answer(adversary.random, width, of, keeps);
        if !instance.assume(&mut given, &mut answerer).is_true() {
            return None;
        }
        let new = instance.run(&given, Role::Replacement, &mut adversary);
        let theirs = adversary.made;
        let unexplained = self.explain(instance, &given, &new, &theirs);
        self.judged += 1;
        let found = Counterexample::new(instance, &given, &unexplained?, &new);
        if self.accuracy == Accuracy::OverReals {
            self.outliers.push(found);
            return None;
        }
        Some(found)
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
        let is_float = new.seen[0].ty.is_float();
        let same = |old: Bits, new: Bits| {
            let flushes = instance.mode.flushes(old.width());
            Bits::from(old == new || (is_float && is_near(self.accuracy, old, new, flushes)))
        };
        let (mut first, mut varies) = (None, false);
        for _ in 0..MAX_EXPLANATIONS {
            let old = instance.run(given, Role::Original, &mut explorer);
            if old.allows(new, same).is_true() {
                return None;
            }
            varies |= first.get_or_insert(old).seen != old.seen;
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
