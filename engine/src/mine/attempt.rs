//! From one cut to a proved rule.
//!
//! It takes a cut with some functions that have it. It prices the cut, searches, and tries the
//! cheapest results as rules on those functions. The first that pays is generalized, and the most
//! general form that is proved and still pays is the answer.

use super::condition::Condition;
use super::cut::Cut;
use super::draft::Draft;
use super::expr::{Expr, Form};
use super::generalize::{is_unit, with_fewer_premises, with_named_constants};
use super::machine::Machine;
use super::price::Function;
use super::search::{Depth, search};
use super::vocabulary::{Template, templates};
use super::write::can_be_written;
use crate::graph::Uniformity;
use crate::op::Op;
use crate::ops;
use crate::prove::Prover;
use crate::rule::{Rule, RuleSet, Stage};

/// How many of the search's results are tried.
const MOST_TRIED: usize = 3;

/// What all attempts share.
pub(super) struct Bench<'a> {
    pub(super) machine: Option<&'a dyn Machine>,
    pub(super) functions: &'a [Function],
    pub(super) prover: Prover,
    /// For values that are computed in each lane, and for the others.
    pub(super) instructions: [Vec<Template>; 2],
    /// The cost of a plain instruction.
    pub(super) unit: u64,
    /// The given rules and those found so far, and by function its cost under them.
    pub(super) rules: RuleSet,
    pub(super) costs: Vec<Option<u64>>,
}

/// A proved rule.
pub(super) struct Discovery {
    pub(super) draft: Draft,
    /// The same for just the cut.
    pub(super) example: Draft,
    pub(super) rule: &'static Rule,
}

impl Bench<'_> {
    pub(super) fn stage(&self) -> Stage {
        if self.machine.is_some() { Stage::Select } else { Stage::Combine }
    }

    fn rule(&self, draft: &Draft) -> &'static Rule {
        draft.rule(self.stage(), self.machine.and_then(Machine::scalar))
    }

    /// Whether a change of cost is half an instruction or more.
    pub(super) fn is_worth(&self, saving: i64) -> bool {
        2 * saving >= self.unit as i64
    }

    /// What a function would cost under other rules, and how much less that is.
    pub(super) fn saving(&self, function: usize, rules: &RuleSet) -> Option<(u64, i64)> {
        let before = self.costs[function]?;
        let after = self.functions[function].cost(rules, &mut |_, _| {})?;
        Some((after, before as i64 - after as i64))
    }

    fn pays(&self, rule: &'static Rule, functions: &[usize]) -> bool {
        let rules = self.rules.with(Some(rule));
        let savings = functions.iter().filter_map(|&function| self.saving(function, &rules));
        self.is_worth(savings.map(|it| it.1).sum())
    }

    pub(super) fn attempt(
        &self,
        cut: &Cut,
        functions: &[usize],
        depth: Depth,
    ) -> Option<Discovery> {
        let results = self.results(cut, &self.functions[*functions.first()?], depth)?;
        results.into_iter().take(MOST_TRIED).find_map(|result| {
            let (pattern, guard) = (cut.pattern.clone(), cut.facts.clone());
            let found =
                Draft { pattern, guard, result, constants: Vec::new(), generic: Vec::new() };
            self.pays(self.rule(&self.guarded(cut, found.clone())), functions).then_some(())?;
            self.most_general(cut, &found, functions)
        })
    }

    /// The results that are cheaper than what the rules make of a cut, the cheapest first.
    fn results(&self, cut: &Cut, function: &Function, depth: Depth) -> Option<Vec<Expr>> {
        let parts = cut.pattern.parts();
        let part = |index: usize| Expr::new(parts[index].ty, Form::Part(index));
        let stays = function.price(cut, &[], &self.rules)?;
        let price =
            |it: &Expr| Some(function.price(cut, &[it], &self.rules)?.saturating_sub(stays));
        let limit = price(&part(0))?.checked_sub(self.unit.div_ceil(2))?;
        let part_costs: Vec<u64> =
            (0..parts.len()).map(|it| price(&part(it))).collect::<Option<_>>()?;
        let uniformity = if cut.is_scalar { Uniformity::Scalar } else { Uniformity::Divergent };
        let priced = |template: Template| {
            let cost = function.price_op(&template.0, uniformity, &self.rules)?;
            // A free op is still one more to read.
            (cost <= limit).then_some((template, cost.max(1)))
        };
        let templates = templates(&cut.pattern, &self.instructions[usize::from(cut.is_scalar)]);
        let templates: Vec<(Template, u64)> = templates.into_iter().filter_map(priced).collect();
        let results = search(cut, &templates, &part_costs, limit, depth).into_iter();
        let mut results: Vec<(u64, Expr)> = results
            .filter_map(|it| Some((price(&it).filter(|&cost| cost <= limit)?, it)))
            .collect();
        results.sort_by_key(|(cost, result)| (*cost, strangeness(&cut.pattern, result)));
        Some(results.into_iter().map(|it| it.1).collect())
    }

    /// Keeps an instruction to the unit that it was found for.
    fn guarded(&self, cut: &Cut, mut draft: Draft) -> Draft {
        let has_units = self.machine.and_then(Machine::scalar).is_some();
        if has_units && draft.result.parts().iter().any(|it| it.op().is_some_and(Op::is_machine)) {
            draft.guard.insert(0, Condition::Scalar(cut.is_scalar));
        }
        draft
    }

    /// The premises that tests here cannot see the need for, to be tried in turn.
    fn last_resorts(&self, cut: &Cut, draft: &Draft) -> Vec<Vec<Condition>> {
        let mut resorts = vec![Vec::new()];
        let result = draft.with_parts_rebuilt().result;
        let is_repeated = |&input: &usize| result.count(&Form::Input(input)) > 1;
        let repeated = (0..cut.uniformities.len()).filter(is_repeated).map(Condition::NeverUndef);
        resorts.extend(Some(repeated.collect::<Vec<_>>()).filter(|it| !it.is_empty()));
        let floats = draft.pattern.types().into_iter().filter(|ty| ty.is_float());
        let denormals = floats
            .map(|ty| ty.scalar_bits())
            .map(|width| Condition::Denormals { width, are_flushed: cut.mode.flushes(width) });
        let denormals: Vec<Condition> = denormals.collect();
        if !denormals.is_empty() {
            let ieee = vec![Condition::Ieee(cut.mode.ieee)];
            let both = [&denormals[..], &ieee].concat();
            resorts.push(denormals);
            resorts.extend([ieee, both].into_iter().filter(|_| self.machine.is_some()));
        }
        resorts
    }

    fn most_general(&self, cut: &Cut, found: &Draft, functions: &[usize]) -> Option<Discovery> {
        let with = |draft: &Draft, premises: &[Condition]| {
            let guard = [&draft.guard[..], premises].concat();
            self.guarded(cut, Draft { guard, ..draft.clone() })
        };
        // The prover gives all the parts that a result keeps one value of an undef, but each may see its own.
        let is_proved = |draft: &Draft| {
            let rebuilt =
                self.machine.is_none().then(|| draft.with_parts_rebuilt()).filter(|it| it != draft);
            rebuilt.iter().chain([draft]).all(|it| self.prover.proves(self.rule(it)))
        };
        let loose = with_fewer_premises(found.clone(), cut.mode);
        let bases = if loose == *found { vec![loose] } else { vec![loose, found.clone()] };
        let resorts = self.last_resorts(cut, found);
        let mut pairs = bases.iter().flat_map(|base| resorts.iter().map(move |it| (base, it)));
        let (base, premises) = pairs.find(|(base, premises)| is_proved(&with(base, premises)))?;

        let mut drafts = Vec::new();
        // A machine has few widths, and each costs something else.
        if self.machine.is_none() {
            let general = with_named_constants(base, cut.mode, true);
            let inputs = general.pattern.inputs();
            let input = inputs.iter().position(|ty| ty.is_int() && general.generic.contains(ty));
            drafts.push(with(&general, premises));
            for bits in [1, 4] {
                let wider =
                    input.map(|input| [&premises[..], &[Condition::Wider(input, bits)]].concat());
                drafts.extend(wider.map(|premises| with(&general, &premises)));
            }
        }
        let is_good = |draft: &Draft| {
            can_be_written(draft) && self.pays(self.rule(draft), functions) && is_proved(draft)
        };
        let exact =
            std::iter::once_with(|| with(&with_named_constants(base, cut.mode, false), premises));
        let draft = drafts.into_iter().chain(exact).chain([with(base, premises)]).find(is_good)?;
        Some(Discovery { rule: self.rule(&draft), draft, example: base.clone() })
    }
}

/// How much of a result the pattern does not suggest. The least strange is likeliest to generalize.
fn strangeness(pattern: &Expr, result: &Expr) -> usize {
    const PLAIN: [Op; 5] =
        [ops::add::OP, ops::and::OP, ops::or::OP, ops::select::OP, ops::icmp::OP];
    let known = pattern.nodes();
    let of = |node: &&Expr| match (node.op(), node.bits()) {
        (Some(op), _) if known.iter().any(|it| it.op() == Some(op)) => 1,
        (Some(op), _) => 2 + usize::from(!PLAIN.contains(&op)) * op.arity(),
        (_, Some(bits)) => 2 * usize::from(!is_unit(bits) && !known.contains(node)),
        _ => 0,
    };
    result.nodes().iter().filter(|node| node.ty.is_int() || node.ty.is_float()).map(of).sum()
}
