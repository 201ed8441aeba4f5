//! Judges the arms that may round differently: those marked `approximate` or `ulps`.
//!
//! The tester runs such an arm as it does any other. Where the two sides give different floats, this
//! takes the inputs, and says whether the difference is one that the pattern's flags allow.

mod boundaries;
mod evaluate;
mod interval;
mod number;
mod program;

use evaluate::{Case, Difference, Rounding};
use interval::Unsure;
use program::{Owner, Program};

use super::Counterexample;
use super::form::Kind;
use super::instance::Instance;
use super::side::{Copies, Given, Role};
use crate::op::sample::Random;
use crate::op::{Flags, Scalar};
use crate::rule::Accuracy;
use crate::semantics::Bits;
use crate::semantics::float::fraction_bits;
use crate::semantics::primitive::Primitive;

/// Inputs on which the two sides give different floats.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub(super) instance: &'a Instance<'a>,
    pub(super) given: &'a Given,
    /// Whether the floats are at most so many ulps apart.
    pub(super) is_within: &'a dyn Fn(f64) -> bool,
    /// What the original and the replacement give.
    pub(super) results: [&'a [Scalar]; 2],
    pub(super) counterexample: &'a dyn Fn() -> Counterexample,
    /// Random bits.
    pub(super) adversary: u128,
}

/// The judge of one arm.
pub(super) struct Inexact {
    accuracy: Accuracy,
    /// That of the present instance, with the lanes and conditional flags that it was built for.
    program: Option<(Program, Vec<Option<u32>>, Vec<Bits>)>,
    /// How many differences the reals have explained, and how many they could not judge.
    explained: usize,
    undecided: usize,
    /// The arm has been seen to round differently on finite inputs.
    has_rounded: bool,
    /// A difference at a NaN or an infinity, which only an arm that rearranges roundings may have.
    singular: Option<Counterexample>,
}

impl Inexact {
    /// There is none for an exact arm.
    pub(super) fn new(accuracy: Accuracy) -> Option<Inexact> {
        let (program, singular) = (None, None);
        let judge =
            Inexact { accuracy, program, explained: 0, undecided: 0, has_rounded: false, singular };
        (accuracy != Accuracy::Exact).then_some(judge)
    }

    /// What follows is about another instance.
    pub(super) fn next_instance(&mut self) {
        self.program = None;
    }

    fn program(&mut self, instance: &Instance<'_>, given: &Given) -> &Program {
        // Only the conditions that the result's flags depend on are truth values, but all are kept.
        let is_stale = |it: &mut (Program, Vec<_>, Vec<_>)| {
            it.1 != given.lanes || it.2[..] != given.conditions[..]
        };
        self.program.take_if(is_stale);
        let build =
            || (Program::new(instance, given), given.lanes.clone(), given.conditions.to_vec());
        &self.program.get_or_insert_with(build).0
    }

    /// Inputs, by node, at the boundaries of the arm's comparisons. `given` meets the guard.
    pub(super) fn boundaries(
        &mut self,
        instance: &Instance<'_>,
        given: &Given,
        random: &mut Random,
    ) -> Vec<Vec<Copies>> {
        boundaries::walk(self.program(instance, given), instance.form, &given.values, random)
    }

    /// Passes a difference that the flags allow.
    pub(super) fn judge(&mut self, sample: &Sample<'_>) -> Result<(), Counterexample> {
        let (Sample { instance, given, is_within, adversary, .. }, accuracy) =
            (*sample, self.accuracy);
        let refuted = |why: String| (sample.counterexample)().because(why);
        let program = self.program(instance, given);
        let allowed = allowed_ulps(program, instance, accuracy);
        let is_allowed = allowed.is_some_and(is_within);
        match accuracy {
            Accuracy::Ulps(bound) if !is_within(bound) => {
                return Err(refuted(format!("they are more than {bound} ulps apart")));
            }
            Accuracy::Ulps(_) if is_allowed => return Ok(()),
            _ => {}
        }

        let inputs = || instance.form.unknowns().map(|node| (node, &given.values[node]));
        let floats = || {
            inputs()
                .flat_map(|(node, it)| it[0].iter().map(move |lane| (node, lane)))
                .filter(|it| it.1.ty.is_float())
        };
        // Whether a denormal is flushed is no question about real numbers, and an undef is no number.
        let may_flush = |lane: &Scalar| {
            instance.mode.flushes(lane.bits.width()) || program.has(|it| it.is_approximable)
        };
        if floats().any(|(_, lane)| lane.bits.is_denormal().is_true() && may_flush(lane))
            || inputs().any(|it| it.1.len() > 1)
        {
            return Ok(());
        }
        let is_moderate =
            |lane: &Scalar| (lane.bits.fabs().fge(0.25) & lane.bits.fabs().fle(4.0)).is_true();
        if is_one_smooth_function(program)
            && floats().all(|it| is_moderate(it.1))
            && is_crude(sample.results)
        {
            return Err(refuted(
                "less than half of the digits agree, which is no approximation".into(),
            ));
        }
        let infinite = || floats().filter(|it| !it.1.bits.is_finite().is_true());
        let is_finite = infinite().next().is_none();
        let is_dropped = infinite().any(|(node, _)| {
            !program.is_read[node] && matches!(instance.form.nodes[node].kind, Kind::Input(_))
        });
        let reassociates = program.has(|it| it.flags.contains(Flags::REASSOC));
        let is_expansion = instance.is_machine && program.root.is_approximable;

        let case = Case { program, form: instance.form, given, adversary };
        let identity = case.compare(Rounding::Absent);
        let by_flags = match identity {
            Ok(None) | Err(Unsure) if !is_allowed => case.compare(Rounding::Visible),
            _ => Ok(None),
        };
        match (identity, by_flags) {
            (Ok(Some(it)), _) if is_expansion && is_of_zeros(&it) => {}
            (Ok(Some(it)), _) if reassociates && (it.is_singular || is_dropped) => {
                self.singular.get_or_insert_with(|| refuted(describe(&it)));
            }
            (Ok(Some(it)), _) => return Err(refuted(describe(&it))),
            // Scaling may move a sum onto zero, or out of a function's domain, on one side only.
            (_, Ok(Some(it)))
                if it.values.is_some_and(|both| both.iter().any(|it| !it.is_finite()))
                    || is_of_zeros(&it) => {}
            (_, Ok(Some(_))) => {
                return Err(refuted(match allowed {
                    Some(ulps) => format!(
                        "they differ by more than the {ulps} ulps that the pattern's flags allow"
                    ),
                    None => {
                        "they differ by a rounding that the pattern's flags do not allow".into()
                    }
                }));
            }
            (Ok(None), Ok(None)) => {
                self.explained += 1;
                self.has_rounded |= is_finite;
            }
            _ => self.undecided += 1,
        }
        Ok(())
    }

    /// What refutes the arm, once all its inputs have been judged.
    pub(super) fn late_refutation(&mut self) -> Option<Counterexample> {
        self.singular.take().filter(|_| !self.has_rounded)
    }

    /// Whether the sides differ on many of the inputs that were `judged`, and the reals never showed why.
    pub(super) fn is_undecided(&self, judged: usize) -> bool {
        self.explained == 0 && self.undecided > judged / 8
    }
}

/// The error that the root of the pattern may have, whatever causes it.
fn allowed_ulps(program: &Program, instance: &Instance<'_>, accuracy: Accuracy) -> Option<f64> {
    let (root, width) = (program.root, instance.ty(instance.root(Role::Original)).scalar_bits());
    match accuracy {
        // IR gives no bound for an approximate function, but one has half of its digits right.
        Accuracy::Ulps(_) if root.is_approximable => {
            Some(f64::from(1 << (fraction_bits(width) / 2)))
        }
        _ if root.flags.contains(Flags::FPMATH2) => Some(2.5),
        _ => root.flags.contains(Flags::FPMATH1).then_some(1.0),
    }
}

/// Whether the original is only a function that may be approximated, and that has no jumps.
fn is_one_smooth_function(program: &Program) -> bool {
    let is_more =
        |it: &Owner| it.flags.contains(Flags::REASSOC) || it.reads_floats && !it.is_approximable;
    let jumps = program.steps.iter().flatten().any(|it| it.term.primitive == Primitive::FRem);
    program.root.is_approximable && !program.has(is_more) && !jumps
}

/// Whether two results differ in the first half of their digits, or of their places below one. A half
/// has too few digits to judge by.
fn is_crude([old, new]: [&[Scalar]; 2]) -> bool {
    old.iter().zip(new).filter(|it| it.0.ty.is_float() && it.0.bits.width() > 16).any(
        |(old, new)| {
            let [a, b] = [old, new].map(|it| it.bits.known_float().unwrap_or(f64::NAN));
            let tolerance =
                a.abs().max(1.0) / f64::from(1 << (fraction_bits(old.bits.width()) / 2).min(20));
            !old.poison.is_true() && b.is_finite() && (a - b).abs() > tolerance
        },
    )
}

fn is_of_zeros(difference: &Difference) -> bool {
    difference.values.is_some_and(|[old, new]| old.is_zero() && new.is_zero())
}

fn describe(difference: &Difference) -> String {
    match difference.values {
        _ if is_of_zeros(difference) => {
            "even without rounding the zeros differ in sign, which only `nsz` allows".into()
        }
        Some([old, new]) if !old.is_finite() => {
            format!(
                "even without rounding they are {old} and {new}, which only `nnan` or `ninf` allows"
            )
        }
        Some([old, new]) => format!("it is no identity: without rounding they are {old} and {new}"),
        None => "it is no identity: they differ even without rounding".into(),
    }
}

/// A flag that allows other rounding, which the replacement has and no op of the original has.
pub(super) fn gained_flag(instance: &Instance<'_>) -> Option<&'static str> {
    if instance.kept_are_flagged {
        return None;
    }
    let form = instance.form;
    let of_node = |node: usize| {
        let conditional = instance.arm.term(form.nodes[node].term).flags_if.iter();
        conditional.fold(instance.flags(node), |all, it| all | it.1.fixed)
    };
    // An op that both sides share gives neither a flag that the other lacks.
    let flags = |is_pattern: bool| {
        let nodes = (0..form.nodes.len()).filter(|&it| (it <= form.pattern) == is_pattern);
        let nodes = nodes.filter(|&it| !(form.nodes[it].is_kept && instance.is_reversed));
        nodes.fold(Flags::NONE, |all, node| all | of_node(node)) & Flags::INEXACT
    };
    let old = flags(!instance.is_reversed);
    let implied = if old.contains(Flags::FPMATH2) { Flags::FPMATH1 } else { Flags::NONE };
    flags(instance.is_reversed).without(old | implied).keywords().next()
}

/// Whether a float is at most `bound` ulps from the real number that rounds to another.
pub(super) fn is_near(instance: &Instance<'_>, rounded: &Bits, found: &Bits, bound: f64) -> bool {
    let (fraction, flushes) =
        (fraction_bits(rounded.width()), instance.mode.flushes(rounded.width()));
    let [a, b] = [rounded, found].map(|it| it.known_float().unwrap_or(f64::NAN));
    if a.is_nan() || b.is_nan() {
        return a.is_nan() && b.is_nan();
    } else if a == 0.0 && b == 0.0 {
        return instance.is_machine || rounded == found;
    }
    let rank = |it: &Bits| {
        let steps = it.fabs().known_signed().unwrap_or(0);
        // Without denormals, zero is next to the least normal value.
        let steps = if flushes { (steps - (1 << fraction) + 1).max(0) } else { steps };
        if it.sign().is_true() { -steps } else { steps }
    };
    // The reference is itself up to half an ulp from the real value.
    rank(rounded).abs_diff(rank(found)) as f64 <= bound + 0.5
}
