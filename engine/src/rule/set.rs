//! The rules that are enabled for one job, compiled for matching.

use std::any::Any;
use std::sync::OnceLock;

use wildmatch::WildMatch;

use super::arm::Arm;
use super::predicate::{is_supported, owner};
use super::search::Program;
use super::tree::Tree;
use super::{Accuracy, Offered, Rule, Stage};
use crate::dialect;
use crate::op::{Op, TypeClass, TypeExpr};
use crate::ops::{extractvalue, insertvalue};
use crate::pattern::{Term, TermKind};
use crate::types::Type;

crate::index_type! {
    /// An arm of one [`RuleSet`]. Arms are numbered in the order of their rules' names.
    pub(crate) ArmId
}

/// Why a rule set could not be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleSetError {
    /// A glob matches no rule.
    #[error("no rule matches `{}`{}", .0, suggestion(.0))]
    NoSuchRule(String),
    /// An arm cannot be applied as written.
    #[error("{position}: in rule `{rule}`: {problem}")]
    #[non_exhaustive]
    Malformed {
        /// The arm's file and line.
        position: String,
        /// The rule's name.
        rule: &'static str,
        /// What is wrong.
        problem: &'static str,
    },
}

/// Offers the rule whose name is nearest, if any is near.
fn suggestion(misspelt: &str) -> String {
    let likeness = |rule: &Rule| (strsim::jaro_winkler(misspelt, rule.name()), rule.name());
    let nearest = Rule::all().iter().map(likeness).max_by(|a, b| a.0.total_cmp(&b.0));
    nearest
        .filter(|&(likeness, _)| likeness > 0.85)
        .map_or(String::new(), |(_, name)| format!("; did you mean `{name}`?"))
}

/// Chooses rules by glob.
///
/// A glob is tried on a rule's name, on `stage::name`, and on each tail of `module::name`, so
/// `select::*` and `folds::shift::*` name groups.
#[derive(Clone, Debug, Default)]
pub struct RuleFilter {
    disabled: Vec<WildMatch>,
    only: Vec<WildMatch>,
}

impl RuleFilter {
    /// Lets every rule through.
    pub fn new() -> RuleFilter {
        RuleFilter::default()
    }

    /// Turns off the rules that match.
    pub fn disable(mut self, glob: &str) -> RuleFilter {
        self.disabled.push(WildMatch::new(glob));
        self
    }

    /// Turns off the combines that match none of the globs given this way. Legalization and
    /// selection rules stay on unless one of those globs matches a rule of their stage.
    pub fn only(mut self, glob: &str) -> RuleFilter {
        self.only.push(WildMatch::new(glob));
        self
    }

    /// The rules that it lets through, by name.
    pub fn rules(&self) -> Result<Vec<&'static Rule>, RuleSetError> {
        let mut narrowed = vec![Stage::Combine];
        for glob in self.disabled.iter().chain(&self.only) {
            let named = Rule::all().iter().filter(|rule| matches(glob, rule));
            let stages: Vec<Stage> = named.map(Rule::stage).collect();
            if stages.is_empty() {
                return Err(RuleSetError::NoSuchRule(glob.to_string()));
            }
            narrowed.extend(stages.into_iter().filter(|_| self.only.contains(glob)));
        }
        let any = |globs: &[WildMatch], rule: &Rule| globs.iter().any(|glob| matches(glob, rule));
        let is_chosen = |rule: &Rule| {
            self.only.is_empty() || !narrowed.contains(&rule.stage()) || any(&self.only, rule)
        };
        Ok(Rule::all()
            .iter()
            .filter(|rule| is_chosen(rule) && !any(&self.disabled, rule))
            .collect())
    }
}

pub(crate) fn matches(glob: &WildMatch, rule: &Rule) -> bool {
    if !glob.pattern_chars().contains(&':') {
        return glob.matches(rule.name());
    }
    let path = format!("::{}::{}", rule.module(), rule.name());
    path.match_indices("::").any(|(at, _)| glob.matches(&path[at + 2..]))
        || glob.matches(&format!("{}::{}", rule.stage(), rule.name()))
}

/// An enabled arm.
#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) rule: &'static Rule,
    pub(crate) arm: &'static Arm,
    pub(crate) is_built_in: bool,
    pub(crate) offered: Offered,
    /// What its rule declares, kept at hand for matching.
    pub(crate) is_combine: bool,
    pub(crate) is_equal: bool,
    pub(crate) is_exact: bool,
    pub(crate) is_first: bool,
}

/// Which arms are looking at nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// The directed combines.
    Combine,
    /// Those of them that cannot undo legalization: the target's own, those that only remove ops,
    /// and those marked `cleanup`.
    Cleanup,
    /// Legalization and selection, and the alternatives beside them.
    Lower,
    /// The exploratory combines.
    Explore,
    /// The alternatives and the exploratory combines, where those run with the directed ones.
    Undirected,
}

/// Enabled rules as decision trees. Predicates and filters cost nothing once it is built.
pub struct RuleSet {
    entries: Vec<Entry>,
    /// By `Phase`.
    trees: [OnceLock<Tree>; 5],
    normalizes: bool,
    /// The built-in rules among these, if there are others.
    built_in: OnceLock<Option<Box<RuleSet>>>,
}

impl RuleSet {
    /// The combines that need no target and whose results LLVM IR can write.
    pub fn generic(filter: &RuleFilter) -> Result<RuleSet, RuleSetError> {
        let set =
            RuleSet::new(filter, &(), |rule| rule.stage() == Stage::Combine, Op::is_writable)?;
        Ok(RuleSet { normalizes: filter.only.is_empty() && !set.entries.is_empty(), ..set })
    }

    /// The rules of every stage that are enabled for a subtarget.
    pub fn for_subtarget(
        subtarget: &dyn Any,
        filter: &RuleFilter,
    ) -> Result<RuleSet, RuleSetError> {
        RuleSet::new(filter, subtarget, |_| true, |_| true)
    }

    fn new(
        filter: &RuleFilter,
        subtarget: &dyn Any,
        wanted: fn(&Rule) -> bool,
        may_introduce: fn(Op) -> bool,
    ) -> Result<RuleSet, RuleSetError> {
        let is_ours =
            |module: &str| owner(module).is_none_or(|target| (target.recognizes)(subtarget));
        let exists = |op: Op| match owner(op.definition().module) {
            Some(target) => (target.supports)(subtarget, op),
            // A machine op outside any target is an instruction that a user has added to one.
            None => !op.is_machine() || is_supported(subtarget, op),
        };
        let available: Vec<bool> = Op::all().map(|op| may_introduce(op) && exists(op)).collect();
        let mut entries = Vec::new();
        for rule in filter.rules()? {
            let holds = rule.predicates().iter().all(|predicate| predicate.holds(subtarget));
            if !(holds && wanted(rule) && is_ours(rule.module())) {
                continue;
            }
            let is_built_in = dialect::is_built_in(rule.module());
            for arm in rule.arms() {
                // The tests have seen the built-in arms.
                let is_checked = cfg!(debug_assertions) || !is_built_in;
                if let Some(problem) = is_checked.then(|| problem(arm)).flatten() {
                    let position = format!("{}:{}", rule.file(), arm.line());
                    return Err(RuleSetError::Malformed { position, rule: rule.name(), problem });
                }
                let is_allowed =
                    |op: Op| available[op.index()] || arm.pattern_ops().any(|seen| seen == op);
                if arm.result_ops().all(is_allowed) {
                    entries.push(Entry::new(rule, arm, is_built_in));
                }
            }
        }
        Ok(RuleSet::of_entries(entries))
    }

    /// Each enabled combine, with a set that has it alone.
    pub(crate) fn each_combine(&self) -> impl Iterator<Item = (&'static Rule, RuleSet)> {
        let rules = self.entries.chunk_by(|a, b| std::ptr::eq(a.rule, b.rule));
        rules
            .filter(|arms| arms[0].rule.stage() == Stage::Combine)
            .map(|arms| (arms[0].rule, RuleSet::of_entries(arms.to_vec())))
    }

    /// The same rules, and perhaps one more, as a user's would be added.
    pub(crate) fn with(&self, more: Option<&'static Rule>) -> RuleSet {
        let entry = |rule: &'static Rule| Entry {
            offered: Offered::Directed,
            ..Entry::new(rule, &rule.arms()[0], false)
        };
        let entries = self.entries.iter().cloned().chain(more.map(entry)).collect();
        RuleSet { normalizes: self.normalizes, ..RuleSet::of_entries(entries) }
    }

    fn of_entries(entries: Vec<Entry>) -> RuleSet {
        RuleSet { entries, trees: Default::default(), normalizes: false, built_in: OnceLock::new() }
    }

    /// The same set without the rules of other crates, if it has any of those.
    pub(crate) fn without_users_rules(&self) -> Option<&RuleSet> {
        let make = || {
            let entries = self.entries.iter().filter(|entry| entry.is_built_in).cloned().collect();
            Box::new(RuleSet { normalizes: self.normalizes, ..RuleSet::of_entries(entries) })
        };
        let has_others = || self.entries.iter().any(|entry| !entry.is_built_in);
        self.built_in.get_or_init(|| has_others().then(make)).as_deref()
    }

    /// Whether normal forms are sought beside the rules: for IR, unless only some rules may run.
    pub(crate) fn normalizes(&self) -> bool {
        self.normalizes
    }

    /// Whether any arm of a rule is enabled.
    pub fn contains(&self, rule: &Rule) -> bool {
        self.entries.iter().any(|entry| std::ptr::eq(entry.rule, rule))
    }

    /// The decision trees as indented text, with `%n` for the values that they look at.
    #[doc(hidden)]
    pub fn draw(&self) -> String {
        let mut text = String::new();
        for phase in [Phase::Combine, Phase::Explore, Phase::Lower] {
            // Writing to a string cannot fail.
            let _ = self.tree(phase).draw(self, &mut text);
        }
        text
    }

    #[inline]
    pub(crate) fn arm(&self, id: ArmId) -> &Entry {
        &self.entries[id.index()]
    }

    /// What matches the arms of a phase at a node of this op, if there are any.
    #[inline]
    pub(crate) fn program(&self, phase: Phase, op: Op) -> Option<&Program> {
        self.tree(phase).program(op, self)
    }

    #[inline]
    pub(crate) fn tree(&self, phase: Phase) -> &Tree {
        self.trees[phase as usize].get_or_init(|| {
            let running = self.entries.iter().enumerate().filter(|(_, entry)| entry.runs_in(phase));
            Tree::new(running.map(|(index, entry)| (ArmId::new(index), entry.arm)))
        })
    }
}

impl Entry {
    fn new(rule: &'static Rule, arm: &'static Arm, is_built_in: bool) -> Entry {
        Entry {
            rule,
            arm,
            is_built_in,
            offered: rule.offers(arm),
            is_combine: rule.stage() == Stage::Combine,
            is_equal: rule.is_equal(),
            is_exact: rule.accuracy() == Accuracy::Exact,
            is_first: rule.declaration.first,
        }
    }

    pub(crate) fn runs_in(&self, phase: Phase) -> bool {
        let rule = self.rule;
        match phase {
            _ if rule.stage() != Stage::Combine => phase == Phase::Lower,
            Phase::Lower => self.offered == Offered::Alternative,
            Phase::Explore => self.offered == Offered::Exploratory,
            Phase::Undirected => self.offered != Offered::Directed,
            _ if self.offered != Offered::Directed => false,
            Phase::Combine => true,
            Phase::Cleanup => {
                rule.declaration.cleanup
                    || self.arm.result_ops().next().is_none()
                    || owner(rule.module()).is_some()
            }
        }
    }
}

/// What rustc cannot see to be wrong with an arm.
pub(crate) fn problem(arm: &Arm) -> Option<&'static str> {
    let pattern = &arm.terms[..=arm.pattern.index()];
    let is_matched = |wanted: u8| {
        pattern
            .iter()
            .any(|seen| matches!(seen.ty, TypeExpr::Variable(found, _) if found == wanted))
    };
    let is_pattern_only = |term: &Term| {
        matches!(term.kind, TermKind::Wildcard | TermKind::AnyConstant | TermKind::Both(..))
    };
    if arm.result_terms().iter().any(is_pattern_only) {
        return Some("the result uses a fragment that is only a pattern");
    }
    // A name's term has the type of its uses, so names need no look of their own.
    arm.terms[arm.source.names.len()..].iter().find_map(|term| match term.ty {
        TypeExpr::Variable(index, _) | TypeExpr::Computed { variable: index, .. } => {
            if usize::from(index) >= Arm::MAX_TYPES {
                Some("it has too many generic types")
            } else if !is_matched(index) {
                Some("it uses a generic type that no value in the pattern has")
            } else {
                misplaced_operand(arm, term)
            }
        }
        _ => misplaced_operand(arm, term),
    })
}

/// `Memory`, `Edge` and aggregates are types to rustc like any other, but few ops can take them.
fn misplaced_operand(arm: &Arm, term: &Term) -> Option<&'static str> {
    let is_special = |ty: TypeExpr| [Type::MEMORY, Type::EDGE].map(TypeExpr::Exact).contains(&ty);
    let TermKind::Apply { op, operands, .. } = &term.kind else {
        let is_constant =
            !matches!(term.kind, TermKind::Wildcard | TermKind::Both(..) | TermKind::Either(..));
        return (is_constant && is_special(term.ty))
            .then_some("memory and edges cannot be constants");
    };
    let types = operands.iter().map(|&it| arm.term(it).ty).chain([term.ty]);
    types.zip(op.signature()).find_map(|(given, &declared)| {
        let is_member = [extractvalue::OP, insertvalue::OP].contains(op)
            && declared.class() == TypeClass::AnyType;
        if is_special(given) && given != declared {
            Some("only `load` and `store` take memory, and only `phi` takes an edge")
        } else {
            (is_member && given.class() == TypeClass::Aggregate)
                .then_some("it looks into a member of a member")
        }
    })
}
