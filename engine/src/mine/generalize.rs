//! Makes a rule for one expression into a rule for many.
//!
//! It takes a draft with literals, and gives drafts that are likely to hold more widely. Nothing here
//! proves them. Facts and flags are dropped one by one while the draft passes tests. Then the
//! pattern's integers get names, and those of the result become formulas of them. Other values are
//! tried for the names, and the guard is a short list of tests that keeps out every wrong choice.

use super::condition::Condition;
use super::draft::Draft;
use super::expr::{Expr, Form};
use super::formula::{Formula, NAMES, Sort};
use crate::ir::Type;
use crate::op::Flags;
use crate::op::sample::Random;
use crate::semantics::{Bits, FloatMode};

/// On how many inputs a draft is tested: to drop a premise, to judge constants, to choose a formula.
const THOROUGH: usize = 3000;
const CAREFUL: usize = 128;
const QUICK: usize = 24;
/// How many other constants are tried in one round, and the most rounds that a guard gets.
const TRIALS: usize = 120;
const ROUNDS: usize = 5;
const MOST_FORMULAS: usize = 8;
const MOST_CONJUNCTS: usize = 5;

/// Drops or weakens each fact and flag that tests show no need for.
pub(super) fn with_fewer_premises(mut draft: Draft, mode: FloatMode) -> Draft {
    let passes = |draft: &Draft| draft.holds(&[], mode, THOROUGH) == Some(true);
    let inputs = draft.pattern.inputs();
    for index in (0..draft.guard.len()).rev() {
        let weaker = draft.guard[index].weaker(&|input| inputs[input].scalar_bits());
        let replaced = |by: Option<Condition>| {
            let mut changed = draft.clone();
            changed.guard.splice(index..=index, by);
            changed
        };
        let choices = [None].into_iter().chain(weaker.into_iter().map(Some));
        draft = choices.map(replaced).find(passes).unwrap_or(draft);
    }
    for part in 0..draft.pattern.parts().len() {
        for &(flag, _) in Flags::KEYWORDS {
            let (mut changed, mut parts) = (draft.clone(), 0..);
            changed.pattern.edit(&mut |node| {
                if let Form::Apply(_, flags, _) = &mut node.form
                    && parts.next() == Some(part)
                {
                    *flags = flags.without(flag);
                }
            });
            if changed != draft && passes(&changed) {
                draft = changed;
            }
        }
    }
    draft
}

/// Whether it is 0, 1 or -1, which every width has.
pub(super) fn is_unit(bits: Bits) -> bool {
    bits.known_signed().is_some_and(|value| value.abs() <= 1)
}

/// What becomes of one integer of the pattern.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Literal,
    Named,
    /// It has the name of this earlier one.
    Like(usize),
}

/// A test that a guard could make, or else that a constant has its first value.
#[derive(Clone, Copy, PartialEq)]
enum Conjunct {
    Test(Condition),
    Fixed(usize),
}

/// The draft with as many of its integers named as there is a guard for. With `at_any_width`, its
/// types are generic too, and constants follow the width where they seem to.
pub(super) fn with_named_constants(draft: &Draft, mode: FloatMode, at_any_width: bool) -> Draft {
    let mut roles = Vec::new();
    draft.pattern.clone().edit(&mut |node| {
        // Zero and all ones are the shape of an expression more than they are numbers.
        let is_number = |bits: Bits| (bits + 1).ugt(1).is_true() && roles.len() < NAMES.len();
        let role = |bits| if is_number(bits) { Role::Named } else { Role::Literal };
        let role = node.bits().filter(|_| node.ty.is_int()).map(role);
        roles.extend(role);
    });
    loop {
        let mut learner = Learner::new(draft, &roles, mode, at_any_width);
        let conjuncts = learner.learn();
        let (before, places) = (roles.clone(), learner.places);
        let mut general = learner.draft;
        for conjunct in conjuncts {
            match conjunct {
                Conjunct::Fixed(name) => roles[places[name]] = Role::Literal,
                Conjunct::Test(Condition::Is { name, value })
                    if let Some(other) = value.as_name() =>
                {
                    roles[places[name.max(other)]] = Role::Like(places[name.min(other)]);
                }
                Conjunct::Test(condition) => general.guard.push(condition),
            }
        }
        if roles == before {
            let types = general.pattern.types().into_iter();
            general.generic = types.filter(|&ty| at_any_width && ty != Type::I1).collect();
            return general;
        }
    }
}

/// Finds the formulas and the guard for one choice of roles.
struct Learner {
    draft: Draft,
    mode: FloatMode,
    /// By name: which of the pattern's integers it is.
    places: Vec<usize>,
    /// All that holds of the constants in the cut, the plainest first.
    conjuncts: Vec<Conjunct>,
    at_any_width: bool,
    random: Random,
}

impl Learner {
    fn new(draft: &Draft, roles: &[Role], mode: FloatMode, at_any_width: bool) -> Learner {
        let (mut draft, mut places) = (draft.clone(), Vec::new());
        let mut names: Vec<Option<usize>> = Vec::new();
        draft.pattern.edit(&mut |node| {
            let Some(bits) = node.bits().filter(|_| node.ty.is_int()) else { return };
            let name = match roles[names.len()] {
                Role::Literal => None,
                Role::Like(earlier) => names[earlier],
                Role::Named => {
                    places.push(names.len());
                    draft.constants.push(bits);
                    Some(places.len() - 1)
                }
            };
            names.push(name);
            node.form = name.map_or(node.form.clone(), Form::Named);
        });
        let (constants, width) = (&draft.constants, draft.pattern.ty.scalar_bits());
        let (mut tests, mut relations) = (Vec::new(), Vec::new());
        for value in Sort::Value.formulas(constants) {
            let is_defined = |&name: &usize| {
                matches!(*value.names(), [first] | [first, _] if constants[first].width() == constants[name].width())
                    && !value.names().contains(&name)
            };
            let each = (0..constants.len()).filter(is_defined);
            let list = if value.as_name().is_some() { &mut tests } else { &mut relations };
            list.extend(each.map(|name| Condition::Is { name, value }));
        }
        tests.extend(Sort::Test.formulas(constants).into_iter().map(Condition::Holds));
        let holds = |test: &Condition| test.of_constants(width, constants).is_true();
        let tests = tests.into_iter().chain(relations).filter(holds);
        // A test that only one value passes loses to a literal, unless it follows the width.
        let limits = Sort::Limit.formulas(constants).into_iter().filter(|_| at_any_width);
        let limits = limits.map(Condition::Holds).filter(holds).map(Conjunct::Test);
        let fixed = (0..constants.len()).map(Conjunct::Fixed);
        let conjuncts = limits.chain(fixed).chain(tests.map(Conjunct::Test)).collect();
        Learner { draft, mode, places, conjuncts, at_any_width, random: Random::new(0) }
    }

    fn meets(&self, conjunct: Conjunct, constants: &[Bits]) -> bool {
        match conjunct {
            Conjunct::Fixed(name) => constants[name] == self.draft.constants[name],
            Conjunct::Test(test) => {
                test.of_constants(self.draft.pattern.ty.scalar_bits(), constants).is_true()
            }
        }
    }

    /// Other constants near some of `seeds`. Often they keep relations that hold in the cut.
    fn neighbours(&mut self, seeds: &[Vec<Bits>], count: usize) -> Vec<Vec<Bits>> {
        let (names, root) =
            (self.draft.constants.len() as u32, self.draft.pattern.ty.scalar_bits());
        let (random, mut found) = (&mut self.random, Vec::new());
        for _ in 0..if names == 0 { 0 } else { count } {
            let mut constants = seeds[random.below(seeds.len() as u32) as usize].clone();
            let mut changed = Vec::new();
            for _ in 0..=random.below(2) {
                let name = random.below(names) as usize;
                let (old, width) = (constants[name], constants[name].width());
                constants[name] = match random.below(8) {
                    0 => old + 1,
                    1 => old - 1,
                    2 => old << 1,
                    3 => old ^ (1u128 << random.below(width)),
                    4 => Bits::new(width, random.below(width + 1).into()),
                    _ => random.value(Type::int(width), &constants),
                };
                changed.push(name);
            }
            let odds = 1 + random.below(4);
            for &conjunct in &self.conjuncts {
                if let Conjunct::Test(Condition::Is { name, value }) = conjunct
                    && !changed.contains(&name)
                    && value.names().iter().any(|it| changed.contains(it))
                    && random.one_in(2 * odds - 1)
                {
                    constants[name] = value.value(root, &constants);
                    changed.push(name);
                }
            }
            found.extend((!found.contains(&constants)).then_some(constants));
        }
        found
    }

    /// What one integer of the result could be, the plainest first.
    fn forms(&self, literal: &Expr, bits: Bits) -> Vec<Form> {
        let (constants, root) = (&self.draft.constants, self.draft.pattern.ty);
        let gives = |formula: &Formula| {
            let may_follow_width = self.at_any_width && literal.ty == root && !is_unit(bits);
            (!formula.names().is_empty() || may_follow_width)
                && formula.value(root.scalar_bits(), constants).zext(bits.width()) == bits
        };
        let form = |formula: Formula| match formula.as_name() {
            Some(name) if constants[name].width() == bits.width() => Form::Named(name),
            _ => Form::Computed(formula),
        };
        let formulas = Sort::Value.formulas(constants).into_iter().filter(gives);
        let mut forms: Vec<Form> = formulas.map(form).take(MOST_FORMULAS).collect();
        let is_plain = is_unit(bits) || !self.at_any_width;
        forms.insert(if is_plain { 0 } else { forms.len() }, literal.form.clone());
        forms
    }

    /// Gives each integer of the result the formula under which the draft is right most often.
    fn choose_formulas(&mut self) {
        let mut options = Vec::new();
        self.draft.result.clone().edit(&mut |node| {
            options.extend(node.bits().filter(|_| node.ty.is_int()).map(|it| self.forms(node, it)));
        });
        let known = [self.draft.constants.clone()];
        let trials = self.neighbours(&known, TRIALS);
        let with = |picks: &[usize]| {
            let (mut draft, mut forms) = (self.draft.clone(), options.iter().zip(picks));
            draft.result.edit(&mut |node| {
                if node.bits().is_some() && node.ty.is_int() {
                    node.form =
                        forms.next().map_or(node.form.clone(), |(all, &it)| all[it].clone());
                }
            });
            draft
        };
        let score = |picks: &[usize]| {
            let draft = with(picks);
            trials.iter().filter(|it| draft.holds(it, self.mode, QUICK) == Some(true)).count()
        };
        // Starting from literals, no one change would help where two constants must move together.
        let first_formula =
            |all: &Vec<Form>| all.iter().position(|it| !matches!(it, Form::Literal(_)));
        let mut picks: Vec<usize> =
            options.iter().map(|all| first_formula(all).unwrap_or(0)).collect();
        for place in (0..options.len()).chain(0..options.len().saturating_sub(1)) {
            let scored = (0..options[place].len()).rev().map(|pick| {
                picks[place] = pick;
                (score(&picks), pick)
            });
            picks[place] = scored.max_by_key(|it| it.0).map_or(0, |it| it.1);
        }
        self.draft = with(&picks);
    }

    /// The guard. Each round tries constants that the last round's guard lets through.
    fn learn(&mut self) -> Vec<Conjunct> {
        self.choose_formulas();
        let (mut right, mut wrong) = (vec![self.draft.constants.clone()], Vec::new());
        let mut guard = Vec::new();
        for round in 0..ROUNDS {
            let admits =
                |learner: &Learner, it: &[Bits]| guard.iter().all(|&c| learner.meets(c, it));
            let seeds: Vec<Vec<Bits>> =
                right.iter().filter(|it| admits(self, it)).cloned().collect();
            let mut trials = self.neighbours(&seeds, TRIALS * (round + 1));
            trials.retain(|it| (round < 2 || admits(self, it)) && !right.contains(it));
            for constants in trials.into_iter().take(TRIALS) {
                match self.draft.holds(&constants, self.mode, CAREFUL) {
                    Some(true) => right.push(constants),
                    Some(false) => wrong.push(constants),
                    None => {}
                }
            }
            guard = self.separate(&right, &wrong);
        }
        guard
    }

    /// A few conjuncts that no wrong constants meet, and as many right ones as possible do.
    fn separate(&self, right: &[Vec<Bits>], wrong: &[Vec<Bits>]) -> Vec<Conjunct> {
        let [mut kept, mut left] = [right, wrong].map(|all| all.iter().collect::<Vec<_>>());
        let mut guard: Vec<Conjunct> = Vec::new();
        while !left.is_empty() {
            let score = |conjunct: &&Conjunct| {
                let count = |all: &[&Vec<Bits>]| {
                    all.iter().filter(|it| self.meets(**conjunct, it)).count() as u64
                };
                (left.len() as u64 - count(&left)) * count(&kept).pow(3)
            };
            let Some(&best) = self.conjuncts.iter().rev().max_by_key(score) else { break };
            guard.push(best);
            for all in [&mut kept, &mut left] {
                all.retain(|constants| self.meets(best, constants));
            }
            if guard.len() > 2 * MOST_CONJUNCTS {
                break;
            }
        }
        let admits_wrong = |guard: &[Conjunct]| {
            wrong.iter().any(|constants| guard.iter().all(|&it| self.meets(it, constants)))
        };
        for index in (0..guard.len()).rev() {
            let conjunct = guard.remove(index);
            if admits_wrong(&guard) {
                guard.insert(index, conjunct);
            }
        }
        if guard.len() > MOST_CONJUNCTS || admits_wrong(&guard) {
            return (0..self.draft.constants.len()).map(Conjunct::Fixed).collect();
        }
        guard
    }
}
