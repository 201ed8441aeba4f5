//! Instruction selection: combines, legalization and selection in one e-graph, chosen together by cost.
//!
//! It takes a body, a target's rules and its [`Selector`], and gives the same body with machine ops
//! in place of all others, or the first op that no rule takes.

use std::fmt;

use egg::Id;

use crate::cfg::{Cfg, Loops};
use crate::egraph::{Cost, Extraction, Freedom, FunctionGraph, Settings, Stats};
use crate::graph::{Graph, Node, Uniformity};
use crate::ir::{BlockId, Body, Position, Type};
use crate::op::Op;
use crate::rule::RuleSet;
use crate::semantics::FloatMode;
use crate::trace::Times;

/// What selection asks of a target about one function.
pub trait Selector {
    /// The cost of a node whose op [is a machine op](Op::is_machine); `None` if it is not legal.
    fn cost(&self, graph: &Graph, node: Id) -> Option<u32> {
        Some(graph.node(node).op().cost())
    }

    /// The function's floating-point mode.
    fn mode(&self) -> FloatMode {
        FloatMode::default()
    }

    /// The uniformity of each value, by id. Only those of parameters and of instructions that are
    /// not ops are read. A missing one counts as [`Uniformity::Scalar`].
    fn uniformities(&self) -> &[Uniformity] {
        &[]
    }

    /// A function that gives a node's uniformity from the greatest among its operands.
    fn uniformity_rule(&self) -> fn(&Node, Uniformity) -> Uniformity {
        |_, operands| operands
    }

    /// Whether to move a value from its block to a later one that dominates all its uses.
    fn sinks(&self, _from: BlockId, _to: BlockId) -> bool {
        false
    }
}

/// An op that no enabled rule turns into machine instructions.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unselected {
    /// Where the instruction was read.
    pub position: Position,
    needed: Typed,
    source_op: Option<Typed>,
    /// A rule that kept applying to its own results, and so may have used up the budget.
    runaway: Option<&'static str>,
}

impl fmt::Display for Unselected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(rule) = self.runaway {
            write!(f, "the rule `{rule}` expands its own results without end, and ")?;
        }
        write!(f, "no enabled rule selects or legalizes {}", describe(&self.needed))?;
        self.source_op.iter().try_for_each(|op| write!(f, ", which {} needs", describe(op)))
    }
}

impl std::error::Error for Unselected {}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Typed {
    op: Op,
    operands: Vec<Type>,
    result: Type,
}

fn describe(typed: &Typed) -> String {
    let operands: Vec<String> = typed.operands.iter().map(Type::to_string).collect();
    format!("`{}({}) -> {}`", typed.op, operands.join(", "), typed.result)
}

struct MachineCost<'a>(&'a dyn Selector);

impl Cost for MachineCost<'_> {
    fn cost(&self, graph: &Graph, node: Id) -> Option<u32> {
        graph.node(node).op().is_machine().then(|| self.0.cost(graph, node)).flatten()
    }
}

/// Replaces every op of a function by machine ops. Its other instructions keep their ids.
///
/// An op with several results becomes one instruction, and an `extractvalue` for each that is used.
pub fn select_instructions(
    body: &mut Body,
    cfg: &Cfg,
    loops: &Loops,
    selector: &dyn Selector,
    rules: &RuleSet,
    settings: Settings,
) -> Result<Stats, Unselected> {
    select_observed(body, cfg, loops, selector, rules, settings, &mut |_, _| {})
}

/// The same, and shows `observe` the e-graph with what was extracted from it.
pub(crate) fn select_observed(
    body: &mut Body,
    cfg: &Cfg,
    loops: &Loops,
    selector: &dyn Selector,
    rules: &RuleSet,
    settings: Settings,
    observe: &mut dyn FnMut(&Graph, &Extraction),
) -> Result<Stats, Unselected> {
    let mut graph = Graph::new(selector.mode(), body.values.len() * 3);
    (graph.is_machine, graph.uniformity) = (true, selector.uniformity_rule());
    let mut times = Times::default();
    let mut function = times.measure("combining", || {
        let mut function =
            FunctionGraph::load(body, cfg, graph, selector.uniformities(), rules, settings);
        function.saturate();
        function
    });
    times.measure("legalization and selection", || function.lower());
    function.keep_only_index();
    let extraction = times.measure("extraction", || {
        Extraction::new(
            function.graph(),
            &function.roots,
            &MachineCost(selector),
            settings.extractor,
        )
    });
    let extraction = extraction.map_err(|stuck| blame(&function, body, &stuck))?;
    observe(function.graph(), &extraction);
    let mut stats = function.stats();
    stats.count(&extraction);
    stats
        .traces
        .extend(settings.trace.then(|| function.trace(&extraction, &MachineCost(selector), body)));
    let sinks = |from, to| selector.sinks(from, to);
    times.measure("placement", || {
        function.write(&extraction, body, cfg, Some(Freedom { loops, sinks: &sinks }))
    });
    Ok(Stats { times, cost: extraction.total_cost(), ..stats })
}

/// Finds the first instruction that cannot be computed, and the op under it that no rule takes.
fn blame(function: &FunctionGraph<'_>, body: &Body, stuck: &[Id]) -> Unselected {
    let graph = function.graph();
    let typed = |id: Id| {
        let node = graph.node(id);
        let operands =
            graph.operands(node).iter().map(|&operand| graph.node(operand).ty()).collect();
        Typed { op: node.op(), operands, result: node.ty() }
    };
    let home = |class: Id| graph.class(class).home.index();
    let instruction = stuck
        .iter()
        .copied()
        .filter(|&class| home(class) > 0)
        .min_by_key(|&class| home(class))
        .unwrap_or(stuck[0]);
    let mut remaining: rustc_hash::FxHashSet<Id> = stuck.iter().copied().collect();
    let mut needed = instruction;
    loop {
        remaining.remove(&needed);
        let node = graph.node(needed);
        let classes = graph.operands(node);
        let operands =
            classes.iter().filter(|_| node.op().is_machine()).map(|&operand| graph.find(operand));
        match graph.refinements(needed).chain(operands).find(|next| remaining.contains(next)) {
            Some(next) => needed = next,
            None => break,
        }
    }
    needed = if graph.node(needed).op().is_machine() { instruction } else { needed };
    let position = body[function.instructions[home(instruction)]].position;
    Unselected {
        position,
        needed: typed(needed),
        source_op: (needed != instruction).then(|| typed(instruction)),
        runaway: function.runaway_rule(),
    }
}
