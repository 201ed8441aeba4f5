//! Our rules under egg's own runner, and egg's rewrites in our e-graph.

use std::sync::Arc;

use egg::{
    Applier, FromOp, FromOpError, Id, PatternAst, Rewrite, Runner, SearchMatches, Searcher, Subst,
    Symbol, Var,
};

use super::load::FunctionGraph;
use super::rewrite::Rewriter;
use super::settings::{Budget, Settings, Strategy};
use crate::graph::{EGraph, Graph, Node};
use crate::ir::Type;
use crate::op::{Flags, Op, conditions};
use crate::rule::search::{Matches, Query};
use crate::rule::{Phase, RuleSet};
use crate::semantics::{Bits, FloatMode};

/// A rewrite of egg's on our nodes.
pub type EggRewrite = Rewrite<Node, Graph>;

/// The trees that have every combine between them.
const COMBINES: [Phase; 2] = [Phase::Combine, Phase::Undirected];

/// One rule, as both halves of an egg rewrite. Its guards need the whole match, so the applier
/// matches again rather than reading a substitution.
#[derive(Clone)]
struct Exported(Arc<RuleSet>);

impl Searcher<Node, Graph> for Exported {
    fn search_eclass_with_limit(
        &self,
        egraph: &EGraph,
        eclass: Id,
        _: usize,
    ) -> Option<SearchMatches<'_, Node>> {
        let (graph, mut matches) = (&egraph.analysis, Matches::default());
        graph.members(eclass).for_each(|node| {
            for phase in COMBINES {
                if let Some(program) = self.0.program(phase, graph.node(node).op()) {
                    program.search(graph, Query::at(node), &mut matches);
                }
            }
        });
        (!matches.found.is_empty()).then(|| SearchMatches {
            eclass,
            substs: vec![Subst::default()],
            ast: None,
        })
    }

    fn search_with_limit(&self, egraph: &EGraph, limit: usize) -> Vec<SearchMatches<'_, Node>> {
        let mut classes: Vec<Id> = match COMBINES.map(|phase| self.0.tree(phase).root_ops()) {
            [Some(ops), Some(more)] => ops
                .iter()
                .chain(&more)
                .filter_map(|op| egraph.classes_for_op(op))
                .flatten()
                .collect(),
            _ => egraph.classes().map(|class| class.id).collect(),
        };
        classes.sort_unstable();
        classes.dedup();
        classes
            .into_iter()
            .filter_map(|class| self.search_eclass(egraph, class))
            .take(limit)
            .collect()
    }

    fn vars(&self) -> Vec<Var> {
        Vec::new()
    }
}

impl Applier<Node, Graph> for Exported {
    fn apply_one(
        &self,
        egraph: &mut EGraph,
        eclass: Id,
        _: &Subst,
        _: Option<&PatternAst<Node>>,
        _: Symbol,
    ) -> Vec<Id> {
        // Our own matcher leaves alone what has folded to a constant, too.
        if egraph.analysis.class(eclass).forward.is_some() {
            return Vec::new();
        }
        // egg's runner has limits of its own.
        let settings = Settings::default()
            .strategy(Strategy::Saturate)
            .budget(Budget::default().nodes_per_instruction(u32::MAX));
        let mut rewriter =
            Rewriter::new(Graph::new(FloatMode::default(), 0), &self.0, settings, usize::MAX);
        std::mem::swap(&mut rewriter.egraph, egraph);
        for node in rewriter.graph().members(eclass).collect::<Vec<_>>() {
            rewriter.combine(node, false);
        }
        std::mem::swap(&mut rewriter.egraph, egraph);
        Vec::from_iter((rewriter.fired > 0).then_some(eclass))
    }
}

impl RuleSet {
    /// One `egg::Rewrite` for each combine, for [`FunctionGraph::run_egg`].
    ///
    /// Equivalences are unions and refinements are edges, as ever. A rule does not fold a pinned op
    /// into a floating one there.
    pub fn to_egg(&self) -> Vec<EggRewrite> {
        let export = |(rule, alone): (&crate::rule::Rule, RuleSet)| {
            let exported = Exported(Arc::new(alone));
            Rewrite::new(format!("{rule:?}"), exported.clone(), exported).ok()
        };
        self.each_combine().filter_map(export).collect()
    }
}

impl FunctionGraph<'_> {
    /// The e-graph itself.
    pub fn egraph(&self) -> &EGraph {
        &self.rewriter.egraph
    }

    /// Lends the e-graph, which must be given back. Our rules look at all of it again afterwards.
    ///
    /// Whatever is united must be equal, poison included: nothing proves that for you.
    pub fn with_egraph(&mut self, change: impl FnOnce(EGraph) -> EGraph) {
        let empty = EGraph::new(Graph::new(FloatMode::default(), 0));
        let mut egraph = std::mem::replace(&mut self.rewriter.egraph, empty);
        egraph.rebuild();
        self.rewriter.egraph = change(egraph);
        self.forget_matches();
    }

    /// Runs rewrites under egg's own runner, which `configure` may give a scheduler, limits and
    /// hooks. Gives the runner's report.
    pub fn run_egg(
        &mut self,
        rewrites: &[EggRewrite],
        configure: impl FnOnce(Runner<Node, Graph>) -> Runner<Node, Graph>,
    ) -> egg::Report {
        let mut report = None;
        self.with_egraph(|egraph| {
            let runner = Runner::new(Graph::new(FloatMode::default(), 0)).with_egraph(egraph);
            let runner = configure(runner).run(rewrites);
            report = Some(runner.report());
            runner.egraph
        });
        report.expect("the e-graph was lent")
    }

    /// Applies plain egg rewrites once, within the budget of nodes, and says whether they changed anything.
    pub fn apply(&mut self, rewrites: &[EggRewrite]) -> bool {
        let room = self.rewriter.max_nodes.saturating_sub(self.graph().node_count());
        let egraph = &mut self.rewriter.egraph;
        egraph.rebuild();
        let matches: Vec<_> =
            rewrites.iter().map(|it| it.search_with_limit(egraph, room)).collect();
        let mut has_changed = false;
        for (rewrite, matches) in rewrites.iter().zip(matches) {
            has_changed |= !rewrite.apply(egraph, &matches).is_empty();
        }
        if has_changed {
            self.forget_matches();
        }
        has_changed
    }

    /// Something other than our rules has changed the e-graph.
    fn forget_matches(&mut self) {
        self.rewriter.egraph.rebuild();
        self.rewriter.is_shared = vec![true; self.graph().node_count()];
        self.rewriter.changed = (0..self.graph().node_count()).map(Id::from).collect();
        self.has_redundancy = true;
    }
}

/// In egg's patterns a node is `name.flag:type`, as in `(add.nsw:i32 ?x 1:i32)` or
/// `(icmp:i1 ult:icmp ?x ?y)`.
impl FromOp for Node {
    type Error = FromOpError;

    fn from_op(text: &str, children: Vec<Id>) -> Result<Node, FromOpError> {
        parse_node(text, &children).ok_or_else(|| FromOpError::new(text, children))
    }
}

fn parse_node(text: &str, operands: &[Id]) -> Option<Node> {
    let (head, ty) = text.rsplit_once(':')?;
    let ty = match ty {
        "half" => Type::F16,
        "float" => Type::F32,
        "double" => Type::F64,
        "icmp" => Type::INT_CONDITION,
        "fcmp" => Type::FLOAT_CONDITION,
        _ => Type::int(
            ty.strip_prefix('i')?
                .parse()
                .ok()
                .filter(|width| (1..=Bits::MAX_WIDTH).contains(width))?,
        ),
    };
    if operands.is_empty() {
        let bits = match ty {
            Type::INT_CONDITION | Type::FLOAT_CONDITION => {
                conditions(ty).find(|&(_, name)| name == head)?.0
            }
            _ if ty.is_float() => Bits::float(ty.scalar_bits(), head.parse().ok()?).known()?,
            _ => Bits::new(ty.scalar_bits(), head.parse::<i128>().ok()? as u128).known()?,
        };
        return Some(Node::constant(ty, bits));
    }
    let mut words = head.split('.');
    let name = words.next()?;
    let op = Op::all().find(|op| {
        let is_one_node = op.arity() <= Node::SLOTS
            && !op.is_structural()
            && op.result_of().is_none()
            && op.projections().is_none();
        op.name() == name && op.arity() == operands.len() && is_one_node
    })?;
    let flag = |word: &str| {
        Flags::KEYWORDS.iter().find(|(_, keyword)| *keyword == word).map(|&(flag, _)| flag)
    };
    let flags = words.try_fold(Flags::NONE, |flags, word| Some(flags | flag(word)?))?;
    op.flags().contains(flags).then(|| Node::new(op, ty, flags, operands))
}
