//! Instruction selection: combines, legalization and selection in one e-graph, chosen together by cost.
//!
//! It takes a body, a target's rules and its [`Selector`], and gives the same body with machine ops
//! in place of all others, or the first op that no rule takes.

use std::fmt;

use egg::Id;

use crate::cfg::{Cfg, Loops};
use crate::egraph::{
    Context, Cost, Experiment, Extraction, Failure, Freedom, FunctionGraph, Problem, Settings,
    Stats, Sweep,
};
use crate::graph::{Graph, Node, Uniformity};
use crate::ir::{BlockId, Body, Position, Type};
use crate::op::Op;
use crate::rule::RuleSet;
use crate::semantics::FloatMode;
use crate::trace::Times;

/// What selection asks of a target about one function.
pub trait Selector {
    /// The cost of a node whose op [is a machine op](Op::is_machine); `None` if it is not legal.
    /// Extraction multiplies it by eight for each [loop](Graph::loop_depth) around the node.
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

    /// A wrapper in which a machine node can also take its operand at `index`: an op that means its
    /// one operand, and has selection rules of its own. The node is then offered in that form too.
    fn operand_form(&self, _graph: &Graph, _node: &Node, _index: usize) -> Option<Op> {
        None
    }

    /// What the user has added to the e-graph, with the name of the function for it.
    fn experiment(&self) -> Option<(&Experiment, &str)> {
        None
    }
}

/// An op that no enabled rule turns into machine instructions, or choices that cannot be followed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unselected {
    /// Where the instruction was read.
    pub position: Position,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Cause {
    NoRule {
        needed: Typed,
        source_op: Option<Typed>,
        /// A rule that kept applying to its own results, and so may have used up the budget.
        runaway: Option<&'static str>,
    },
    ImpossibleChoice(Id),
    CyclicChoices,
}

impl fmt::Display for Unselected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Cause::NoRule { needed, source_op, runaway } => {
                if let Some(rule) = runaway {
                    write!(f, "the rule `{rule}` expands its own results without end, and ")?;
                }
                write!(f, "no enabled rule selects or legalizes {}", describe(needed))?;
                source_op.iter().try_for_each(|op| write!(f, ", which {} needs", describe(op)))
            }
            Cause::ImpossibleChoice(class) => write!(
                f,
                "the choice for class {class} is not in that class of this e-graph, or cannot be emitted"
            ),
            Cause::CyclicChoices => {
                f.write_str("the choices form a cycle, or need a class that cannot be emitted")
            }
        }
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

/// How often a loop is taken to run, and the depth past which a further loop changes no cost.
const TRIPS: u32 = 8;
const DEEPEST_PRICED: u32 = 5;

struct MachineCost<'a>(&'a dyn Selector);

impl Cost for MachineCost<'_> {
    fn cost(&self, graph: &Graph, node: Id) -> Option<u32> {
        let cost = graph.node(node).op().is_machine().then(|| self.0.cost(graph, node))??;
        Some(cost.saturating_mul(TRIPS.pow(graph.loop_depth(node).min(DEEPEST_PRICED))))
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
    let mut selection = Selection::new(body, cfg, loops, selector, rules, settings)?;
    let is_guarded = settings.guards_against_loss()
        && selector.experiment().is_none_or(|(experiment, _)| experiment.is_empty())
        && selection.function.has_users_result();
    // A directed rule may hide a node from a better one, so what users add must prove its worth.
    if let Some(built_in) = rules.without_users_rules().filter(|_| is_guarded)
        && let Ok(without) = Selection::new(body, cfg, loops, selector, built_in, settings)
        && without.stats.cost < selection.stats.cost
    {
        selection.stats.give_way_to(without.stats);
        (selection.function, selection.extraction) = (without.function, without.extraction);
    }
    let Selection { function, extraction, mut stats } = selection;
    observe(function.graph(), &extraction);
    let sinks = |from, to| selector.sinks(from, to);
    stats.times.measure("placement", || {
        function.write(&extraction, body, cfg, Some(Freedom { loops, sinks: &sinks }))
    });
    Ok(stats)
}

/// The instructions that one set of rules gives for a function.
struct Selection<'r> {
    function: FunctionGraph<'r>,
    extraction: Extraction,
    stats: Stats,
}

impl<'r> Selection<'r> {
    fn new(
        body: &Body,
        cfg: &Cfg,
        loops: &Loops,
        selector: &dyn Selector,
        rules: &'r RuleSet,
        settings: Settings,
    ) -> Result<Selection<'r>, Unselected> {
        let mut graph = Graph::new(selector.mode(), body.values.len() * 4);
        (graph.is_machine, graph.uniformity) = (true, selector.uniformity_rule());
        let (mut times, plain) = (Times::default(), Experiment::default());
        let (experiment, name) = selector.experiment().unwrap_or((&plain, ""));
        let mut function = times.measure("combining", || {
            let (uniformities, loops) = (selector.uniformities(), Some(loops));
            let is_private = experiment.is_empty();
            let context = Context { uniformities, loops, is_private, ..Context::default() };
            let mut function = FunctionGraph::load(body, cfg, graph, context, rules, settings);
            experiment.saturate(name, 0, &mut function);
            function
        });
        let form = |graph: &Graph, node: &Node, index| selector.operand_form(graph, node, index);
        times.measure("legalization and selection", || function.lower(&form));

        let (cost, extractor, sweeps) =
            (&MachineCost(selector), settings.extractor, Sweep::all(&settings));
        if sweeps.is_empty() {
            function.keep_only_index();
        }
        let mut extraction = times
            .measure("extraction", || {
                Extraction::new(function.graph(), &function.roots, cost, extractor)
            })
            .map_err(|failure| blame(&function, body, failure))?;
        for (number, &sweep) in sweeps.iter().enumerate() {
            if !times.measure("exploration", || function.explore(&extraction, sweep, &form)) {
                // The sweeps after the first have more rules.
                if number == 0 { continue } else { break }
            }
            let before = extraction.total_cost();
            extraction = times
                .measure("extraction", || {
                    extraction.improve(function.graph(), &function.roots, cost, extractor)
                })
                .map_err(|failure| blame(&function, body, failure))?;
            if number > 0 && extraction.total_cost() >= before {
                break;
            }
        }

        let (graph, roots) = (function.graph(), &function.roots[..]);
        if let Some(choices) =
            experiment.choose(&Problem { function: name, round: 0, graph, roots, cost })
        {
            extraction =
                Extraction::following(graph, roots, cost, &choices).map_err(|failure| {
                    let cause = match failure {
                        Failure::Impossible(class) => Cause::ImpossibleChoice(class),
                        Failure::Stuck(_) => Cause::CyclicChoices,
                    };
                    Unselected { position: Position::UNKNOWN, cause }
                })?;
        }
        let mut stats = Stats { times, cost: extraction.total_cost(), ..function.stats() };
        stats.count(&extraction);
        stats.traces.extend(settings.trace.then(|| function.trace(&extraction, cost, body)));
        Ok(Selection { function, extraction, stats })
    }
}

/// Finds the first instruction that cannot be computed, and the op under it that no rule takes.
fn blame(function: &FunctionGraph<'_>, body: &Body, failure: Failure) -> Unselected {
    let stuck = match failure {
        Failure::Stuck(classes) => classes,
        Failure::Impossible(class) => vec![class],
    };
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
    let cause = Cause::NoRule {
        needed: typed(needed),
        source_op: (needed != instruction).then(|| typed(instruction)),
        runaway: function.runaway_rule(),
    };
    Unselected { position, cause }
}
