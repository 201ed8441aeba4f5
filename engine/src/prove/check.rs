//! The verdict on one arm: a few tests, then the solver, then many tests of what it left open.

use super::abstraction::EASY_PRODUCT;
use super::decide::Decision;
use super::form::Form;
use super::instance::Instance;
use super::methods::{Excuse, Methods};
use super::real::gained_flag;
use super::solver::{Answer, Solver};
use super::symbolic::Guard;
use super::tester::{Refutation, Tester};
use super::{Counterexample, Model, Status, Verdict};
use crate::rule::set::problem;
use crate::rule::{Accuracy, Arm, Rule, Stage};
use crate::semantics::Bits;

const FIRST_SAMPLES: usize = 48;
/// The widest type at which the solver looks at an arm backwards, for the hint that it is `equal`.
const HINT_WIDTH: u32 = 4;
/// An arm for IR counts as proved if it is up to this width. Wider types get less effort.
const CLAIMED_WIDTH: u32 = 32;
/// Likewise for an arm that is proved lane by lane, unless it has no types that narrow.
const CLAIMED_LANE_WIDTH: u32 = 4;
/// The lanes to try in turn, until the guard can hold.
const LANES: [Option<u32>; 6] = [None, Some(2), Some(3), Some(4), Some(8), Some(16)];
/// How many times the usual number of inputs an arm gets if the solver is there and cannot prove it.
const UNPROVABLE: usize = 16;
/// How many times the usual number of inputs are shared among all the types that an arm may meet.
const SWEEP: usize = 3;

/// An arm to check, or a mutant of one.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) rule: &'static Rule,
    pub(super) arm: &'a Arm,
    /// The conjunct of the guard that a mutant lacks.
    pub(super) dropped: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Check<'a> {
    pub(super) solver: Option<&'a Solver>,
    pub(super) model: Option<Model>,
    pub(super) samples: usize,
}

/// Why an arm cannot be trusted.
enum Fault {
    Wrong(Counterexample),
    /// The result has this flag, which allows other rounding, and the pattern does not.
    Gains(&'static str),
    Unchecked(String),
}

/// What the solver made of some instances.
#[derive(Default)]
struct Proof<'a> {
    proved: Vec<Instance<'a>>,
    open: Vec<Instance<'a>>,
    reason: Option<String>,
    /// What is open is more than the wide types that are not claimed.
    has_failed: bool,
}

impl Verdict {
    pub(super) fn unknown(rule: &'static Rule, index: usize, reason: Option<String>) -> Verdict {
        Verdict {
            rule,
            index,
            status: Status::Unknown,
            proved_types: Vec::new(),
            tested_types: Vec::new(),
            reason,
            counterexample: None,
            could_be_equal: false,
        }
    }

    /// Sums up an arm in which no fault was found.
    fn record(&mut self, proof: &Proof<'_>) {
        self.tested_types = types(&proof.open);
        self.proved_types = types(&proof.proved);
        self.proved_types.retain(|it| !self.tested_types.contains(it));
        let is_proved = !proof.has_failed && !self.proved_types.is_empty();
        (self.status, self.reason) = match self.rule.accuracy() {
            Accuracy::OverReals => {
                (Status::Approximate, Some("as an identity of real numbers".into()))
            }
            Accuracy::Ulps(bound) => (Status::Approximate, Some(format!("to within {bound} ulps"))),
            _ if is_proved => (Status::Proved, proof.reason.clone()),
            _ => (Status::Tested, proof.reason.clone()),
        };
    }
}

impl Check<'_> {
    /// The verdict on a subject, which is or was made from the arm at `index`.
    pub(super) fn arm(&self, subject: Subject<'_>, index: usize) -> Verdict {
        let rule = subject.rule;
        let blank = Verdict::unknown(rule, index, None);
        let refuted = Verdict { status: Status::Refuted, ..blank.clone() };
        match self.judge(subject, blank) {
            Ok(verdict) => verdict,
            Err(Fault::Wrong(found)) => Verdict { counterexample: Some(found), ..refuted },
            Err(Fault::Gains(flag)) => {
                let reason =
                    format!("its result has `{flag}`, which no op of its pattern requires");
                Verdict { reason: Some(reason), ..refuted }
            }
            Err(Fault::Unchecked(reason)) => Verdict::unknown(rule, index, Some(reason)),
        }
    }

    fn judge(&self, subject: Subject<'_>, mut verdict: Verdict) -> Result<Verdict, Fault> {
        let Subject { rule, arm, .. } = subject;
        if let Some(problem) = problem(arm) {
            return Err(Fault::Unchecked(problem.into()));
        }
        let (forms, is_exact) = (Form::all(arm), rule.accuracy() == Accuracy::Exact);
        let (both_ways, dictionary) = self.instances(subject, &forms);
        let (mut instances, reversed): (Vec<_>, Vec<_>) = both_ways.into_iter().unzip();
        if rule.is_equal() {
            instances.extend(&reversed);
        }
        let wrong = |refutation: Refutation<'_>| match refutation.0.opaque_op() {
            Some(op) => Fault::Unchecked(format!("`{op}` has no meaning to check it against")),
            None => Fault::Wrong(refutation.1),
        };
        let passes = |outcome: Result<(), Refutation<'_>>| outcome.map_err(wrong);
        let mut tester = Tester::new(rule.accuracy(), dictionary, 0);
        passes(tester.sample(&instances, FIRST_SAMPLES.min(self.samples)))?;
        let proof = self.prove(&instances, is_exact).map_err(wrong)?;
        let fires = tester.judged > 0 || self.can_fire(&proof.proved);
        passes(tester.exhaust(&proof.open))?;
        if proof.has_failed && (self.solver.is_some() || !is_exact) {
            passes(tester.cross_edges(&proof.open))?;
        }
        let samples = match (proof.has_failed, self.solver) {
            (true, Some(_)) => UNPROVABLE * self.samples,
            (true, None) => self.samples,
            (false, _) => self.samples / 4,
        };
        passes(tester.sample(&proof.open, samples))?;
        let starved = self.sweep(&mut tester, subject, &forms).map_err(wrong)?;
        passes(self.try_to_refute(&starved, is_exact))?;
        if tester.judged == 0 && !fires {
            passes(tester.sample(&proof.open, 4 * self.samples))?;
        }
        if tester.judged == 0 && (!fires || proof.has_failed) {
            return Err(Fault::Unchecked(match proof.open.is_empty() {
                true if arm.source.guard.is_none() => "its types never work out".into(),
                true => "its guard can never hold".into(),
                false => "its guard held on no input that was tried".into(),
            }));
        }
        if let Some(found) = tester.inexact.as_mut().and_then(|it| it.late_refutation()) {
            return Err(Fault::Wrong(found));
        }
        instances.iter().find_map(gained_flag).map_or(Ok(()), |it| Err(Fault::Gains(it)))?;
        if tester.inexact.as_ref().is_some_and(|it| it.is_undecided(tester.judged)) {
            let reason = "its sides differ, and could not be compared as real numbers";
            return Err(Fault::Unchecked(reason.into()));
        }
        verdict.record(&proof);
        let is_candidate =
            rule.stage() == Stage::Combine && !rule.is_equal() && proof.open.is_empty();
        verdict.could_be_equal = is_candidate
            && forms.iter().all(|form| form.built().next().is_some())
            && tester.sample(&reversed, 4 * FIRST_SAMPLES).is_ok()
            && self.holds_where_narrow(&reversed);
        Ok(verdict)
    }

    /// Tests an arm at every type at which it may fire. Returns the instances at which no input that
    /// was drawn met the guard.
    pub(super) fn sweep<'a>(
        &self,
        tester: &mut Tester,
        subject: Subject<'a>,
        forms: &'a [Form],
    ) -> Result<Vec<Instance<'a>>, Refutation<'a>> {
        let (samples, is_equal) = (SWEEP * self.samples, subject.rule.is_equal());
        let mut starved = Vec::new();
        for form in forms.iter().filter(|_| samples > 0) {
            // An input with many lanes is worth several with one.
            let weight = forms.len().min(4) * if subject.arm.domain().moves_lanes { 3 } else { 1 };
            let (base, share) = (self.base(subject, form), samples.div_ceil(weight));
            let typings = base.tested();
            // Where there are few types, the proofs and their tests have met most of them.
            starved.extend(tester.sweep(&typings, share.min(64 * typings.len()), is_equal)?);
            if form.reads_types.get() {
                starved.extend(tester.sweep(&base.tested_for_guard(), share, is_equal)?);
            }
        }
        Ok(starved)
    }

    /// Has the solver look briefly at a few of the instances at which tests could not meet the guard.
    fn try_to_refute<'a>(
        &self,
        starved: &[Instance<'a>],
        is_exact: bool,
    ) -> Result<(), Refutation<'a>> {
        let Some(solver) = self.solver.filter(|_| is_exact).map(Solver::hurried) else {
            return Ok(());
        };
        for instance in [0, starved.len() / 2].iter().filter_map(|&index| starved.get(index)) {
            if let Some(symbolic) = instance.symbolic().filter(|it| !it.claim.has_wide_products())
                && let Decision::Fails(inputs) = symbolic.claim.decide(&solver, true)
            {
                return Err(Box::new((*instance, symbolic.counterexample(instance, &inputs))));
            }
        }
        Ok(())
    }

    fn base<'a>(&self, subject: Subject<'a>, form: &'a Form) -> Instance<'a> {
        Instance {
            dropped: subject.dropped,
            ..Instance::new(subject.rule, subject.arm, form, self.model)
        }
    }

    /// Enough for a hint, since an arm that takes it is then checked in full.
    fn holds_where_narrow(&self, instances: &[Instance<'_>]) -> bool {
        let widest = instances.first().map_or(0, Instance::width).max(HINT_WIDTH);
        let narrow = &instances[..instances.partition_point(|it| it.width() <= widest)];
        let solver = self.solver.map(Solver::hurried);
        let check = Check { solver: solver.as_ref(), ..*self };
        check.prove(narrow, true).is_ok_and(|proof| proof.open.is_empty())
    }

    /// The instances at which the guard may hold, narrowest first and each with its reverse, and
    /// the constants in it.
    pub(super) fn instances<'a>(
        &self,
        subject: Subject<'a>,
        forms: &'a [Form],
    ) -> (Vec<(Instance<'a>, Instance<'a>)>, Vec<Bits>) {
        let (mut live, mut dictionary) = (Vec::new(), Vec::new());
        for form in forms {
            let (base, before) = (self.base(subject, form), live.len());
            let can_fire = |it: &Instance<'_>| {
                it.with_each_setting().iter().any(|it| matches!(it.guard(), Guard::Maybe { .. }))
            };
            // Longer vectors are proved only for an arm that takes no shorter ones.
            let attempts: Vec<Box<dyn Fn() -> Vec<Instance<'a>>>> =
                match subject.arm.domain().moves_lanes {
                    true => [false, true]
                        .map(|long| Box::new(move || base.proved_by_lane(long, &can_fire)) as _)
                        .into(),
                    false => {
                        LANES.map(|lanes| Box::new(move || base.proved_alike(lanes)) as _).into()
                    }
                };
            for attempt in attempts {
                for instance in attempt()
                    .into_iter()
                    .flat_map(Instance::with_each_setting)
                    .flat_map(Instance::with_each_mask)
                {
                    if let Guard::Maybe { constants, related } = instance.guard() {
                        let reversed = Instance { is_reversed: true, ..instance };
                        live.push((instance.relating(&related), reversed.relating(&related)));
                        dictionary.extend(constants);
                    }
                }
                if live.len() > before {
                    break;
                }
            }
        }
        live.sort_by_key(|both| both.0.width());
        dictionary.sort_by_key(|bits| bits.known());
        dictionary.dedup_by_key(|bits| bits.known());
        (live, dictionary)
    }

    fn prove<'a>(
        &self,
        instances: &[Instance<'a>],
        is_exact: bool,
    ) -> Result<Proof<'a>, Refutation<'a>> {
        let mut proof = Proof::default();
        let Some(mut methods) = self.solver.filter(|_| is_exact).map(Methods::new) else {
            let reason = Some("z3 was not used".into());
            return Ok(Proof { open: instances.into(), reason, has_failed: true, ..proof });
        };
        let is_claimed = claimed_by_lane(instances);
        let (first, rest): (Vec<&Instance<'a>>, Vec<&Instance<'a>>) =
            instances.iter().partition(|it| is_claimed(it));
        for instance in first.into_iter().chain(rest) {
            let narrowest = proof.proved.first().map_or(u32::MAX, Instance::width);
            let is_wide = !instance.is_machine
                && (!is_claimed(instance)
                    || instance.width() > CLAIMED_WIDTH && narrowest <= CLAIMED_WIDTH);
            if is_wide && !proof.open.is_empty() {
                proof.open.push(*instance);
                continue;
            }
            let symbolic = if proof.has_failed { None } else { instance.symbolic() };
            let Some(symbolic) = symbolic else {
                if !std::mem::replace(&mut proof.has_failed, true) {
                    proof.reason = Some("it escapes to plain Rust".into());
                }
                proof.open.push(*instance);
                continue;
            };
            // Where narrow types vouch for the algebra, wide ones get a cheap attempt only.
            let is_wide_product = instance.width() > EASY_PRODUCT
                && narrowest <= EASY_PRODUCT
                && symbolic.claim.has_wide_products();
            let is_extra = is_wide_product || is_wide;
            if is_extra && !proof.open.is_empty() {
                proof.open.push(*instance);
                continue;
            }
            let excuse = match is_wide_product {
                true => Some(Excuse::WideProduct),
                false => is_wide.then_some(Excuse::WideType),
            };
            match methods.decide(&symbolic.claim, excuse, instance.is_machine) {
                Decision::Holds => proof.proved.push(*instance),
                // An arm may rely on addresses having the widths that real ones do.
                Decision::Fails(_) if instance.is_toy() => {
                    let real: Vec<Instance<'a>> =
                        instances.iter().copied().filter(|it| !it.is_toy()).collect();
                    return self.prove(&real, is_exact);
                }
                Decision::Fails(inputs) => {
                    return Err(Box::new((*instance, symbolic.counterexample(instance, &inputs))));
                }
                Decision::Open(reason) => {
                    proof.open.push(*instance);
                    proof.has_failed = !is_extra;
                    let beyond = "wide products and quotients are beyond z3";
                    proof.reason = Some(if is_wide_product { beyond.into() } else { reason });
                }
            }
        }
        Ok(proof)
    }

    fn can_fire(&self, instances: &[Instance<'_>]) -> bool {
        instances.iter().any(|instance| {
            let both = self.solver.zip(instance.symbolic());
            both.is_some_and(|(solver, it)| {
                matches!(solver.satisfy(it.claim.assumed), Answer::When(_))
            })
        })
    }
}

/// Which of the instances that are proved lane by lane must hold for an arm to count as proved: the
/// narrowest, and if those have floats, only the shortest whose lanes can change places.
fn claimed_by_lane(instances: &[Instance<'_>]) -> impl Fn(&Instance<'_>) -> bool {
    let width = instances.iter().map(Instance::width).min().unwrap_or(0).max(CLAIMED_LANE_WIDTH);
    let narrow = instances.iter().filter(|it| it.width() <= width);
    let lanes = narrow.map(Instance::most_lanes).filter(|&lanes| lanes > 1).min().unwrap_or(1);
    move |it| {
        !it.is_by_lane() || (it.width() <= width && (it.most_lanes() <= lanes || !it.has_floats()))
    }
}

fn types(instances: &[Instance<'_>]) -> Vec<String> {
    let mut names = Vec::new();
    for name in instances.iter().map(Instance::describe_types) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
