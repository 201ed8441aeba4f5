//! Finds the rules that a workload lacks.
//!
//! It takes modules, and gives a file of proved rules that would make them cheaper. `cut` lists the
//! small expressions of the optimized code, and `attempt` turns one into a rule, through `search`
//! and `generalize`. A rule is kept if it lowers the cost of the workload beside all earlier ones.

mod attempt;
mod condition;
mod cut;
mod draft;
mod expr;
mod formula;
mod generalize;
mod machine;
mod price;
mod search;
mod vocabulary;
mod write;

use std::cmp::Reverse;
use std::error::Error;
use std::fmt;
use std::ops::ControlFlow;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::egraph::Optimizer;
use crate::graph::{Id, Uniformity};
use crate::ir::{Module, Type};
use crate::op::Op;
use crate::ops;
use crate::prove::Prover;
use crate::rule::{Rule, RuleFilter, RuleSetError};
use crate::semantics::Denormal;
use attempt::{Bench, Discovery};
use cut::Cut;
use expr::{Expr, Form};
pub use machine::Machine;
use price::Function;
use search::Depth;

/// How many cuts are tried side by side, before the rules that they give are weighed in turn.
const BATCH: usize = 16;
/// On how many of the functions that have a cut its rule is tried before it is proved.
const WITNESSES: usize = 4;
/// How many functions are cut up at a time, which bounds the memory for cuts that are not yet counted.
const CHUNK: usize = 16;

/// Searches modules for rules that would make them cheaper.
///
/// ```
/// # extern crate eggfold_engine as eggfold;
/// use std::ops::ControlFlow;
///
/// use eggfold::mine::Miner;
/// use eggfold::rule::RuleFilter;
///
/// let source = "define i8 @f(i8 %x) {\n %y = add i8 %x, 0\n ret i8 %y\n}";
/// let mut miner = Miner::new(&RuleFilter::new().disable("*"))?;
/// miner.add(&eggfold::text::parse(source)?)?;
/// // It needs z3.
/// if let Ok(mined) = miner.run(|_| ControlFlow::Continue(())) {
///     assert!(mined.to_string().contains("add(x, 0) => x,"));
/// }
/// # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
/// ```
pub struct Miner<'a> {
    subject: Subject<'a>,
    functions: Vec<Function>,
    budget: usize,
}

enum Subject<'a> {
    Ir(Optimizer),
    Machine(&'a dyn Machine),
}

/// The miner writes only rules that are proved, and z3 is not on the `PATH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("z3 is not on the PATH, and the miner keeps only the rules that it can prove")]
#[non_exhaustive]
pub struct NoSolver;

/// What a miner has found so far. It prints as a Rust module, with the rules that save most first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mined {
    /// How many expressions have been searched in full. A glance at them all comes before that.
    pub searched: usize,
    /// How many are to be: the budget, or all if there are fewer.
    pub planned: usize,
    /// How many different ones the workload has.
    pub expressions: usize,
    /// The workload's cost without the new rules, where a plain instruction costs 1.
    pub cost: f64,
    /// The rules, in the order in which they were found.
    pub rules: Vec<MinedRule>,
    prelude: &'static str,
}

/// One proved rule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MinedRule {
    /// The name of its function.
    pub name: String,
    /// By how much it lowers the workload's cost, beside the rules that were found before it.
    pub saving: f64,
    /// The function, with its doc comment and its attribute.
    pub source: String,
}

/// A cut, how often it occurs, and the first functions that have it.
struct Tally {
    cut: Cut,
    count: usize,
    functions: Vec<usize>,
}

impl<'a> Miner<'a> {
    /// How many expressions are searched unless [`Miner::budget`] says otherwise.
    pub const DEFAULT_BUDGET: usize = 2000;

    /// A miner of `#[combine]` rules for `opt`, which has the rules that `filter` lets through.
    pub fn new(filter: &RuleFilter) -> Result<Miner<'a>, RuleSetError> {
        Ok(Miner::of(Subject::Ir(Optimizer::new(filter)?)))
    }

    /// A miner of `#[select]` rules for a back end.
    pub fn for_machine(machine: &'a dyn Machine) -> Miner<'a> {
        Miner::of(Subject::Machine(machine))
    }

    fn of(subject: Subject<'a>) -> Miner<'a> {
        Miner { subject, functions: Vec::new(), budget: Miner::DEFAULT_BUDGET }
    }

    /// Searches no more than so many expressions, the most frequent first.
    pub fn budget(self, budget: usize) -> Miner<'a> {
        Miner { budget, ..self }
    }

    /// Adds a module to the workload. On an error, which is the back end's, nothing is added.
    pub fn add(&mut self, module: &Module) -> Result<(), Box<dyn Error + Send + Sync>> {
        let mut added = Vec::new();
        match &self.subject {
            Subject::Ir(optimizer) => {
                let mut module = module.clone();
                optimizer.optimize(&mut module);
                for (id, function, body) in module.definitions() {
                    let (name, mode) = (module[id].name.to_string(), function.float_mode());
                    // No rule is applied in that mode.
                    if !mode.has(Denormal::PositiveZero) {
                        added.push(Function { name, body: body.clone(), mode, selector: None });
                    }
                }
            }
            Subject::Machine(machine) => {
                machine.functions(module, &mut |name, body, selector| {
                    let (name, mode) = (name.to_owned(), selector.mode());
                    added.push(Function { name, body, mode, selector: Some(selector) });
                })?
            }
        }
        self.functions.extend(added);
        Ok(())
    }

    /// Mines, in parallel on the current rayon pool. The result does not depend on the pool.
    ///
    /// `progress` is called every few expressions with all that has been found, and may break off the
    /// search. The rules that were tried stay in memory until the process ends.
    pub fn run(
        &self,
        mut progress: impl FnMut(&Mined) -> ControlFlow<()>,
    ) -> Result<Mined, NoSolver> {
        let (machine, rules) = match &self.subject {
            Subject::Ir(optimizer) => (None, optimizer.rules()),
            &Subject::Machine(machine) => (Some(machine), machine.rules()),
        };
        let instructions =
            |is_scalar| machine.map(|it| vocabulary::distinct(it.instructions(is_scalar)));
        let input = |index| Expr::new(Type::I32, Form::Input(index));
        let plain = Expr::apply(ops::xor::OP, Type::I32, vec![input(0), input(1)]);
        let unit =
            self.functions.iter().find_map(|it| it.price_op(&plain, Uniformity::Divergent, rules));
        let mut bench = Bench {
            machine,
            functions: &self.functions,
            prover: Prover::find(machine.and_then(Machine::model)).ok_or(NoSolver)?,
            instructions: [false, true].map(|it| instructions(it).unwrap_or_default()),
            unit: unit.unwrap_or(1).max(1),
            rules: rules.with(None),
            costs: Vec::new(),
        };
        let (tallies, ops) = bench.survey();
        let planned = tallies.len().min(self.budget);
        let mut mined = Mined {
            searched: 0,
            planned,
            expressions: tallies.len(),
            cost: bench.costs.iter().flatten().sum::<u64>() as f64 / bench.unit as f64,
            rules: Vec::new(),
            prelude: machine.map_or("eggfold::prelude", Machine::prelude),
        };
        // What a glance finds is found in the first seconds, however rare it is.
        let batches = |depth| tallies[..planned].chunks(BATCH).map(move |batch| (batch, depth));
        for (batch, depth) in batches(Depth::Glance).chain(batches(Depth::Full)) {
            let attempts = batch.par_iter().with_max_len(1);
            let found: Vec<_> =
                attempts.map(|it| bench.attempt(&it.cut, &it.functions, depth)).collect();
            for (tally, discovery) in batch.iter().zip(found) {
                let rule = discovery.and_then(|it| bench.adopt(&it, tally, &ops, &mined.rules));
                mined.rules.extend(rule);
            }
            mined.searched += if depth == Depth::Full { batch.len() } else { 0 };
            if progress(&mined).is_break() {
                break;
            }
        }
        Ok(mined)
    }
}

impl Bench<'_> {
    /// Prices the functions. Gives their cuts, and for each function the ops in its e-graph.
    ///
    /// The most frequent cuts come first, and among those the smallest. So a cut comes before all that
    /// contain it, which its rule may leave nothing to gain from.
    fn survey(&mut self) -> (Vec<Tally>, Vec<FxHashSet<Op>>) {
        let (mut tallies, mut ops) = (Vec::<Tally>::new(), Vec::new());
        let mut index = FxHashMap::<Cut, usize>::default();
        let (functions, machine) = (self.functions, self.machine);
        let is_nameable = |op: Op| machine.is_some_and(|it| it.is_nameable(op));
        for chunk in functions.chunks(CHUNK) {
            let look = |function: &Function| {
                let (mut cuts, mut ops) = (Vec::new(), FxHashSet::default());
                let cost = function.cost(&self.rules, &mut |graph, extraction| {
                    cuts = cut::cuts(graph, extraction, &is_nameable);
                    ops.extend((0..graph.node_count()).map(|id| graph.node(Id::from(id)).op()));
                });
                (cost, cuts, ops)
            };
            let seen: Vec<_> = chunk.par_iter().map(look).collect();
            for (cost, cuts, own) in seen {
                let function = self.costs.len();
                for cut in cuts {
                    let at = *index.entry(cut).or_insert_with_key(|cut| {
                        tallies.push(Tally { cut: cut.clone(), count: 0, functions: Vec::new() });
                        tallies.len() - 1
                    });
                    let Tally { count, functions, .. } = &mut tallies[at];
                    *count += 1;
                    if functions.len() < WITNESSES && functions.last() != Some(&function) {
                        functions.push(function);
                    }
                }
                self.costs.push(cost);
                ops.push(own);
            }
        }
        tallies.sort_by_cached_key(|it| (Reverse(it.count), it.cut.pattern.parts().len()));
        (tallies, ops)
    }

    /// Adds a rule to the others, if the workload as a whole gains by it.
    fn adopt(
        &mut self,
        discovery: &Discovery,
        tally: &Tally,
        ops: &[FxHashSet<Op>],
        earlier: &[MinedRule],
    ) -> Option<MinedRule> {
        let Discovery { draft, example, rule } = discovery;
        let rules = self.rules.with(Some(*rule));
        let wanted: Vec<Op> = draft.pattern.parts().iter().filter_map(|part| part.op()).collect();
        let may_match = |&function: &usize| wanted.iter().all(|op| ops[function].contains(op));
        let changes = (0..ops.len()).into_par_iter().filter(may_match);
        let changes: Vec<(usize, (u64, i64))> =
            changes.filter_map(|it| Some((it, self.saving(it, &rules)?))).collect();
        let saving: i64 = changes.iter().map(|(_, (_, saving))| saving).sum();
        let gains = || changes.iter().filter(|(_, (_, saving))| *saving > 0).map(|it| it.0);
        let witness = gains().find(|it| tally.functions.contains(it))?;
        self.is_worth(saving).then_some(())?;
        changes.iter().for_each(|&(function, (cost, _))| self.costs[function] = Some(cost));
        self.rules = rules;

        let is_free = |name: &String| {
            earlier.iter().all(|it| it.name != *name)
                && Rule::all().iter().all(|it| it.name() != name)
        };
        let stem = write::name(draft);
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let name = [stem.clone()].into_iter().chain(numbered).find(is_free)?;
        let saving = saving as f64 / self.unit as f64;
        let source = format!(
            "/// Saves {} in {}. In `@{}`:\n///\n{}{}",
            counted(saving.round().max(1.0) as usize, "instruction"),
            counted(gains().count(), "function"),
            self.functions[witness].name.escape_default().to_string().replace('`', "'"),
            write::example(example),
            write::function(draft, self.stage(), &name),
        );
        Some(MinedRule { name, saving, source })
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Mined {
    /// By how much all the rules lower the workload's cost.
    pub fn saving(&self) -> f64 {
        self.rules.iter().fold(0.0, |sum, rule| sum + rule.saving)
    }
}

impl fmt::Display for Mined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let searched = counted(self.planned, "expression");
        if self.rules.is_empty() {
            return writeln!(f, "//! `eggfold mine` found no rule in {searched}.");
        }
        let unfinished =
            if self.searched < self.planned { " The search is not finished." } else { "" };
        writeln!(
            f,
            "//! Rules that `eggfold mine` found in {searched}, and proved.{unfinished}\n//!"
        )?;
        writeln!(
            f,
            "//! Together they save {:.0} of {:.0} instructions, weighted by cost.\n",
            self.saving(),
            self.cost
        )?;
        writeln!(f, "use {}::*;", self.prelude)?;
        let mut rules: Vec<&MinedRule> = self.rules.iter().collect();
        rules.sort_by(|a, b| b.saving.total_cmp(&a.saving));
        rules.iter().try_for_each(|rule| write!(f, "\n{}", rule.source))
    }
}

impl fmt::Debug for Miner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Miner").field("budget", &self.budget).finish_non_exhaustive()
    }
}
