//! Loads a function: its ops enter the e-graph, and the rest stays as a skeleton around them.

use egg::Id;
use smallvec::SmallVec;

use super::extract::{Cost, Extraction};
use super::optimize::Printable;
use super::rewrite::Rewriter;
use super::settings::Settings;
use crate::cfg::Cfg;
use crate::graph::{EGraph, Graph, Node, Point, Uniformity, leaf};
use crate::ir::{Body, Constant, Kind, Value, ValueId};
use crate::op::{Effect, Op};
use crate::rule::{Phase, RuleSet};
use crate::semantics::FloatMode;

/// One function as an e-graph and a skeleton.
pub struct FunctionGraph<'r> {
    pub(super) rewriter: Rewriter<'r>,
    /// The class of each live value.
    pub(super) classes: Vec<Option<Id>>,
    /// The live instruction at each point.
    pub(crate) instructions: Vec<ValueId>,
    /// The first instruction that each node was made from.
    pub(super) origins: Vec<Option<ValueId>>,
    /// The classes that the skeleton uses, and those with side effects.
    pub(crate) roots: Vec<Id>,
    /// Some instruction is dead, or computes what another does.
    pub(super) has_redundancy: bool,
}

/// The op of an instruction that enters the e-graph. An `extractvalue` does if it reads one of an op's
/// several results.
#[inline]
pub(super) fn graph_op(body: &Body, value: &Value) -> Option<Op> {
    match &value.kind {
        &Kind::Op(op) => Some(op),
        Kind::ExtractValue(indices) => {
            body[value.operands[0]].op()?.projections()?.get(*indices.first()? as usize).copied()
        }
        _ => None,
    }
}

/// How many live instructions use each value. Debug records do not count.
fn live_uses(body: &Body, cfg: &Cfg) -> Vec<u32> {
    let mut uses = vec![0u32; body.values.len()];
    let instructions = cfg.reverse_postorder().iter().flat_map(|&block| &body[block].instructions);
    let mut work: Vec<ValueId> =
        instructions.copied().filter(|&id| body[id].has_side_effects()).collect();
    while let Some(user) = work.pop() {
        for operand in reachable_operands(&body[user], cfg) {
            uses[operand.index()] += 1;
            if uses[operand.index()] == 1 && !body[operand].has_side_effects() {
                work.push(operand);
            }
        }
    }
    uses
}

/// The operands, but for those of a phi that come from unreachable blocks.
fn reachable_operands(value: &Value, cfg: &Cfg) -> impl Iterator<Item = ValueId> {
    let counts = move |index: usize| match &value.kind {
        Kind::Phi(from) => cfg.is_reachable(from[index]),
        _ => true,
    };
    value.operands.iter().enumerate().filter(move |&(index, _)| counts(index)).map(|(_, &id)| id)
}

struct Loader<'a, 'r> {
    body: &'a Body,
    uses: Vec<u32>,
    uniformities: &'a [Uniformity],
    function: FunctionGraph<'r>,
}

impl<'r> FunctionGraph<'r> {
    /// Loads a function, to be stepped through by hand. An [`Optimizer`](super::Optimizer) does all of
    /// this, for several rounds.
    ///
    /// ```
    /// # extern crate eggfold_engine as eggfold;
    /// use eggfold::egraph::{FunctionGraph, InstructionCount, Settings, Strategy};
    /// use eggfold::rule::{RuleFilter, RuleSet};
    /// use eggfold::text::{parse, print};
    ///
    /// let mut module = parse("define i8 @f(i8 %x) {\n %y = add i8 %x, 0\n ret i8 %y\n}")?;
    /// let rules = RuleSet::generic(&RuleFilter::new())?;
    /// let settings = Settings::default().strategy(Strategy::Saturate);
    /// module.update_bodies(|_, _, function, body| {
    ///     let mut graph = FunctionGraph::new(body, function.float_mode(), &rules, settings);
    ///     while graph.step() {
    ///         println!("{} classes", graph.egraph().number_of_classes());
    ///     }
    ///     if let Some(extraction) = graph.extract(&InstructionCount) {
    ///         graph.write_back(&extraction, body);
    ///     }
    /// });
    /// assert!(print(&module).contains("ret i8 %x"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(
        body: &Body,
        mode: FloatMode,
        rules: &'r RuleSet,
        settings: Settings,
    ) -> FunctionGraph<'r> {
        FunctionGraph::load(
            body,
            &Cfg::new(body),
            Graph::new(mode, body.values.len()),
            &[],
            rules,
            settings,
        )
    }

    /// Chooses nodes with the extractor of the settings. There is no result if `cost` refuses every
    /// way to compute some value.
    pub fn extract(&self, cost: &dyn Cost) -> Option<Extraction> {
        let extractor = self.rewriter.settings.extractor;
        Extraction::new(self.graph(), &self.roots, &Printable(cost), extractor).ok()
    }

    /// Replaces the ops of `body`, which must be as it was loaded, by the extracted ones.
    ///
    /// Call it inside [`Module::update_bodies`](crate::ir::Module::update_bodies) if a rule may bring
    /// in an op with several results: only the module can give that op its struct type.
    pub fn write_back(&self, extraction: &Extraction, body: &mut Body) {
        self.write(extraction, body, &Cfg::new(body), None);
    }

    /// `uniformities` gives the uniformity of each parameter and skeleton instruction.
    pub(crate) fn load(
        body: &Body,
        cfg: &Cfg,
        graph: Graph,
        uniformities: &[Uniformity],
        rules: &'r RuleSet,
        settings: Settings,
    ) -> FunctionGraph<'r> {
        let uses = live_uses(body, cfg);
        let live = uses.iter().filter(|&&count| count > 0).count();
        let mut rewriter = Rewriter::new(graph, rules, settings, live);
        rewriter.blocks.push(Body::ENTRY);
        let function = FunctionGraph {
            rewriter,
            classes: vec![None; body.values.len()],
            instructions: vec![ValueId::default()],
            origins: Vec::new(),
            roots: Vec::new(),
            has_redundancy: false,
        };
        let mut loader = Loader { body, uses, uniformities, function };
        for &block in cfg.reverse_postorder() {
            for &id in &body[block].instructions {
                if loader.uses[id.index()] > 0 || body[id].has_side_effects() {
                    loader.function.rewriter.blocks.push(block);
                    loader.instruction(id);
                } else {
                    loader.function.has_redundancy |= !body[id].is_debug_record();
                }
            }
        }
        loader.function.rewriter.loading = Point::NONE;
        loader.find_roots(cfg);
        loader.function.rewriter.note_size();
        loader.function
    }

    /// Matches the nodes that are new or changed, and says whether there were any.
    pub fn step(&mut self) -> bool {
        self.rewriter.iterate()
    }

    /// Steps until nothing changes or the budget is spent.
    pub fn saturate(&mut self) {
        for _ in 0..self.rewriter.settings.budget.iterations {
            if !self.step() {
                break;
            }
        }
    }

    /// Applies legalization and selection rules to every class that the skeleton may need.
    pub(crate) fn lower(&mut self) {
        let rewriter = &mut self.rewriter;
        // An expansion may rebuild a node that a combine replaced, and must then get that node.
        for id in std::mem::take(&mut rewriter.replaced_early) {
            rewriter.graph_mut().class_mut(id).forward = None;
        }
        rewriter.phase = Phase::Cleanup;
        rewriter.settings.strategy = super::Strategy::Eager;
        let limit = rewriter.graph().node_count().saturating_mul(MAX_EXPANSION);
        let (mut work, mut is_done) = (self.roots.clone(), Vec::new());
        while let Some(class) = work.pop() {
            if is_done.len() < rewriter.graph().node_count() {
                is_done.resize(2 * rewriter.graph().node_count(), false);
            }
            let class = rewriter.graph().find(class);
            if std::mem::replace(&mut is_done[usize::from(class)], true) {
                continue;
            }
            // No classes merge from here on, so the ring of members stays as it is.
            let mut next = Some(class);
            while let Some(member) = next {
                next = Some(rewriter.graph().next_member(member)).filter(|&next| next != class);
                let node = rewriter.graph().node(member);
                if node.op().is_machine() || node.is_operand_list() {
                    node.operands().iter().for_each(|&operand| work.push(operand));
                } else if node.input().is_none() && rewriter.graph().node_count() < limit {
                    rewriter.lower(member);
                }
            }
            rewriter.graph().refinements(class).for_each(|target| work.push(target));
        }
        rewriter.note_size();
    }

    /// Frees egg's own tables, once no more nodes will be added. Extraction reuses their memory.
    pub(crate) fn keep_only_index(&mut self) {
        let graph =
            std::mem::replace(self.rewriter.graph_mut(), Graph::new(FloatMode::default(), 0));
        self.rewriter.egraph = EGraph::new(graph);
    }

    /// Every node and class, with its facts and refinements.
    pub fn graph(&self) -> &Graph {
        self.rewriter.graph()
    }

    /// The class of a live value of the function.
    pub fn class_of(&self, value: ValueId) -> Option<Id> {
        self.classes.get(value.index()).copied().flatten().map(|class| self.graph().find(class))
    }

    pub(super) fn origin(&self, node: Id) -> Option<ValueId> {
        self.origins.get(usize::from(node)).copied().flatten()
    }
}

/// Stops legalization rules that would expand each other's results for ever.
const MAX_EXPANSION: usize = 4096;

impl Loader<'_, '_> {
    fn instruction(&mut self, id: ValueId) {
        let value = &self.body[id];
        let point = Point::new(self.function.instructions.len());
        self.function.instructions.push(id);
        self.function.rewriter.loading = point;
        let class = match graph_op(self.body, value) {
            Some(op) => self.apply(id, op, point),
            None if self.uses[id.index()] > 0 => self.input(id, point),
            None => return,
        };
        let entry = self.function.rewriter.graph_mut().class_mut(class);
        self.function.has_redundancy |= entry.home != Point::NONE;
        entry.home = if entry.home == Point::NONE { point } else { entry.home };
        entry.uses += self.uses[id.index()];
        entry.fresh = 0;
        self.function.classes[id.index()] = Some(class);
    }

    fn apply(&mut self, id: ValueId, op: Op, point: Point) -> Id {
        let value = &self.body[id];
        let operands: SmallVec<[Id; 4]> =
            value.operands.iter().map(|&operand| self.operand(op, operand)).collect();
        let shared = self.point_of_sibling(value).unwrap_or(point);
        let rewriter = &mut self.function.rewriter;
        let mut node = rewriter.node(op, value.ty, value.flags, &operands);
        rewriter.fill_open_lanes(&mut node);
        let is_pinned = rewriter.must_be_pinned(&node);
        if is_pinned {
            node = node.pinned(shared);
        }
        let own = if op.projections().is_some() {
            rewriter.add_whole(node.as_whole(op))
        } else if value.op().is_none() {
            let result = rewriter.projection(op, value.ty, operands[0]);
            rewriter.add(result)
        } else {
            rewriter.add(node)
        };
        rewriter.own_nodes.extend(rewriter.settings.trace.then_some((point, own)));
        if is_pinned {
            rewriter.graph_mut().class_mut(own).facts.learn_from(value);
        }
        self.function.origins.resize(rewriter.graph().node_count(), None);
        self.function.origins[usize::from(own)].get_or_insert(id);
        rewriter.graph().best(own)
    }

    /// Scalarization writes the results of one op as instructions in a row. They share the position of
    /// the first, so that an op with an effect still runs once. This gives it for the later ones.
    fn point_of_sibling(&self, value: &Value) -> Option<Point> {
        let (whole, mut index) = value.op()?.result_of()?;
        let earlier = self.function.instructions.iter().enumerate().skip(1).rev().skip(1);
        let siblings = earlier.take_while(|&(_, &id)| {
            let other = &self.body[id];
            other.op().and_then(Op::result_of).is_some_and(|(op, at)| {
                op == whole
                    && other.operands == value.operands
                    && at < std::mem::replace(&mut index, at)
            })
        });
        siblings.last().map(|(point, _)| Point::new(point))
    }

    fn input(&mut self, id: ValueId, point: Point) -> Id {
        let (value, rewriter) = (&self.body[id], &mut self.function.rewriter);
        let class = rewriter.egraph.add(Node::leaf(leaf::input::OP, value.ty, id.index() as u128));
        let entry = rewriter.graph_mut().class_mut(class);
        (entry.latest, entry.own_latest) = (point, point);
        entry.facts.learn_from(value);
        entry.facts.uniformity = self.uniformities.get(id.index()).copied().unwrap_or_default();
        rewriter.graph_mut().ranges.extend(value.range().map(|range| (class, range)));
        class
    }

    /// The class of an op's operand.
    fn operand(&mut self, user: Op, id: ValueId) -> Id {
        match self.body[id].constant() {
            // Two undefined registers can differ, and an expansion may use its operand twice. An
            // access uses each once.
            Some(Constant::Undef)
                if self.function.graph().is_machine() && user.effect() != Effect::Writes =>
            {
                self.function.rewriter.add_bits(self.body[id].ty, 0)
            }
            _ => self.class(id),
        }
    }

    fn class(&mut self, id: ValueId) -> Id {
        if let Some(class) = self.function.classes[id.index()] {
            return class;
        }
        let class = match self.body[id].constant() {
            Some(constant) => self.function.rewriter.add_constant(self.body[id].ty, constant),
            None => self.input(id, Point::NONE),
        };
        self.function.rewriter.graph_mut().class_mut(class).uses += self.uses[id.index()];
        self.function.classes[id.index()] = Some(class);
        class
    }

    fn find_roots(&mut self, cfg: &Cfg) {
        for index in 1..self.function.instructions.len() {
            let id = self.function.instructions[index];
            let value = &self.body[id];
            if graph_op(self.body, value).is_none() {
                let ops = reachable_operands(value, cfg)
                    .filter(|&operand| graph_op(self.body, &self.body[operand]).is_some());
                self.function
                    .roots
                    .extend(ops.filter_map(|operand| self.function.classes[operand.index()]));
            } else if value.has_side_effects() {
                let class = self.class(id);
                self.function.roots.push(class);
            }
        }
    }
}
