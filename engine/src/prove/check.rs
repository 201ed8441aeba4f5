//! The verdict on one arm: a few tests, then the solver, then many tests of what it left open.

use super::abstraction::EASY_PRODUCT;
use super::decide::{Decision, LIMIT};
use super::form::Form;
use super::instance::Instance;
use super::solver::{Answer, Solver};
use super::symbolic::Guard;
use super::tester::Tester;
use super::{Counterexample, Model, Status, Verdict};
use crate::op::{Flags, Op};
use crate::ops;
use crate::rule::set::problem;
use crate::rule::{Accuracy, Rule, Stage};
use crate::semantics::Bits;

const FIRST_SAMPLES: usize = 48;
/// The widest type at which the solver looks at an arm backwards, for the hint that it is `equal`.
const HINT_WIDTH: u32 = 4;
/// An arm for IR counts as proved if it is up to this width. Wider types get less effort.
const CLAIMED_WIDTH: u32 = 32;
/// The lanes to try for an arm whose guard takes no scalar.
const LANES: [u32; 5] = [2, 3, 4, 8, 16];
/// IR does not ask that these be correctly rounded.
const UNROUNDED: [Op; 9] = [
    ops::exp::OP,
    ops::exp2::OP,
    ops::exp10::OP,
    ops::log::OP,
    ops::log2::OP,
    ops::log10::OP,
    ops::sin::OP,
    ops::cos::OP,
    ops::pow::OP,
];

pub(super) struct Check<'a> {
    pub(super) solver: Option<&'a Solver>,
    pub(super) model: Option<Model>,
    pub(super) samples: usize,
}

/// Why an arm cannot be trusted.
enum Fault {
    Wrong(Counterexample),
    Unlicensed,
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
    pub(super) fn arm(&self, rule: &'static Rule, index: usize) -> Verdict {
        let blank = Verdict::unknown(rule, index, None);
        let refuted = Verdict { status: Status::Refuted, ..blank.clone() };
        match self.judge(blank) {
            Ok(verdict) => verdict,
            Err(Fault::Wrong(found)) => Verdict { counterexample: Some(found), ..refuted },
            Err(Fault::Unlicensed) => {
                let reason =
                    "it may round differently, but its pattern requires no flag that allows that";
                Verdict { reason: Some(reason.into()), ..refuted }
            }
            Err(Fault::Unchecked(reason)) => Verdict::unknown(rule, index, Some(reason)),
        }
    }

    fn judge(&self, mut verdict: Verdict) -> Result<Verdict, Fault> {
        let (rule, arm) = (verdict.rule, verdict.arm());
        if let Some(problem) = problem(arm) {
            return Err(Fault::Unchecked(problem.into()));
        }
        let (forms, is_exact) = (Form::all(arm), rule.accuracy() == Accuracy::Exact);
        if !is_exact && !forms.iter().all(is_licensed) {
            return Err(Fault::Unlicensed);
        }
        let (both_ways, dictionary) = self.instances(&verdict, &forms);
        let (mut instances, reversed): (Vec<_>, Vec<_>) = both_ways.into_iter().unzip();
        if rule.is_equal() {
            instances.extend(&reversed);
        }
        let wrong = |found| match instances.iter().find_map(Instance::opaque_op) {
            Some(op) => Fault::Unchecked(format!("`{op}` has no meaning to check it against")),
            None => Fault::Wrong(found),
        };
        let passes =
            |found: Option<Counterexample>| found.map_or(Ok(()), |found| Err(wrong(found)));
        let mut tester = Tester::new(rule.accuracy(), dictionary);
        passes(tester.sample(&instances, FIRST_SAMPLES.min(self.samples)))?;
        let proof = self.prove(&instances, is_exact).map_err(wrong)?;
        let fires = tester.judged > 0 || self.can_fire(&proof.proved);
        passes(tester.exhaust(&proof.open))?;
        let samples = if proof.has_failed { self.samples } else { self.samples / 4 };
        passes(tester.sample(&proof.open, samples))?;
        if tester.judged == 0 && !fires {
            passes(tester.sample(&proof.open, 4 * self.samples))?;
        }
        if tester.judged == 0 && (!fires || proof.has_failed) {
            return Err(Fault::Unchecked(match proof.open.is_empty() {
                true => "its guard can never hold".into(),
                false => "its guard held on no input that was tried".into(),
            }));
        }
        verdict.record(&proof);
        let is_candidate =
            rule.stage() == Stage::Combine && !rule.is_equal() && proof.open.is_empty();
        verdict.could_be_equal = is_candidate
            && forms.iter().all(|form| form.built().next().is_some())
            && tester.sample(&reversed, 4 * FIRST_SAMPLES).is_none()
            && self.holds_where_narrow(&reversed);
        Ok(verdict)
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
    fn instances<'a>(
        &self,
        verdict: &Verdict,
        forms: &'a [Form],
    ) -> (Vec<(Instance<'a>, Instance<'a>)>, Vec<Bits>) {
        let (mut live, mut dictionary) = (Vec::new(), Vec::new());
        for form in forms {
            let before = live.len();
            for lanes in [None].into_iter().chain(LANES.map(Some)) {
                for instance in Instance::all(verdict.rule, verdict.arm(), form, self.model, lanes)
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
    ) -> Result<Proof<'a>, Counterexample> {
        let mut proof = Proof::default();
        let Some(solver) = self.solver.filter(|_| is_exact).map(Solver::fresh) else {
            let reason = Some("z3 was not used".into());
            return Ok(Proof { open: instances.into(), reason, has_failed: true, ..proof });
        };
        for instance in instances {
            let symbolic = if proof.has_failed { None } else { instance.symbolic() };
            let Some(symbolic) = symbolic else {
                if !std::mem::replace(&mut proof.has_failed, true) {
                    proof.reason = Some("it escapes to plain Rust".into());
                }
                proof.open.push(*instance);
                continue;
            };
            // Where narrow types vouch for the algebra, wide ones get a cheap attempt only.
            let narrowest = proof.proved.first().map_or(u32::MAX, Instance::width);
            let is_wide_product = instance.width() > EASY_PRODUCT
                && narrowest <= EASY_PRODUCT
                && symbolic.claim.has_wide_products();
            let is_wide = instance.width() > CLAIMED_WIDTH && narrowest <= CLAIMED_WIDTH;
            let is_extra = is_wide_product || is_wide && !instance.is_machine;
            if is_extra && !proof.open.is_empty() {
                proof.open.push(*instance);
                continue;
            }
            let is_spent = solver.is_spent();
            let is_hurried = is_extra && !instance.is_machine;
            let solver = if is_hurried { &solver.hurried() } else { &solver };
            let decision = match is_spent && !instance.is_machine {
                true => Decision::Open(LIMIT.into()),
                false => symbolic.claim.decide(solver, !is_wide_product),
            };
            match decision {
                Decision::Holds => proof.proved.push(*instance),
                Decision::Fails(inputs) => return Err(symbolic.counterexample(instance, &inputs)),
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

fn is_licensed(form: &Form) -> bool {
    form.matched()
        .any(|(op, flags)| flags.fixed.intersects(Flags::LICENCES) || UNROUNDED.contains(&op))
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
