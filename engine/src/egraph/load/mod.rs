//! Loads a function: its ops enter the e-graph, and the rest stays as a skeleton around them.

mod context;
mod phis;
mod structure;

use egg::Id;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::addresses::Sizes;
use super::extract::{Cost, Extraction};
use super::lower::Lowered;
use super::optimize::Printable;
use super::rewrite::Rewriter;
use super::settings::Settings;
use crate::analysis::premises::Premises;
use crate::cfg::{Cfg, Loops};
use crate::graph::{Graph, Node, Point, Uniformity, leaf};
use crate::ir::{BlockId, Body, Constant, Kind, Param, Type, Value, ValueId};
use crate::op::{Effect, Op};
use crate::rule::RuleSet;
use crate::semantics::FloatMode;

/// One function as an e-graph and a skeleton.
pub struct FunctionGraph<'r> {
    pub(super) rewriter: Rewriter<'r>,
    /// The class of each live value.
    pub(super) classes: Vec<Option<Id>>,
    /// The op of each live instruction that is not in the skeleton.
    ops: Vec<Option<Op>>,
    /// The operands of the skeleton that are constants where they stand, by user and position.
    pub(super) settled: FxHashMap<(ValueId, usize), Id>,
    /// For each stride, a type of that size by which the function steps.
    pub(super) elements: FxHashMap<u64, Type>,
    /// The live instruction at each point.
    pub(crate) instructions: Vec<ValueId>,
    /// The first instruction that each node was made from.
    pub(super) origins: Vec<Option<ValueId>>,
    /// The classes that the skeleton uses, and those with side effects.
    pub(crate) roots: Vec<Id>,
    /// Some instruction is dead, or computes what another does.
    pub(super) has_redundancy: bool,
    pub(super) lowered: Lowered,
}

/// What surrounds a function in `opt`, without which its addresses and accesses stay in the skeleton.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'r> {
    pub(super) sizes: &'r Sizes<'r>,
    pub(super) params: &'r [Param],
}

/// What is known of a function beyond its body.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context<'a, 'r> {
    pub(crate) surroundings: Option<Surroundings<'r>>,
    /// For a back end: the uniformity of each parameter and skeleton instruction, and the loops.
    pub(crate) uniformities: &'a [Uniformity],
    pub(crate) loops: Option<&'a Loops>,
    /// No user's code will be handed the e-graph.
    pub(crate) is_private: bool,
}

/// The op that an instruction applies. An `extractvalue` does if it reads one of an op's several results.
#[inline]
fn graph_op(body: &Body, value: &Value) -> Option<Op> {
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
    cfg: &'a Cfg,
    uses: Vec<u32>,
    uniformities: &'a [Uniformity],
    params: &'a [Param],
    /// The block that is being loaded, with the leaf for its phis and the memory of its open run.
    block: BlockId,
    edge: Option<Id>,
    memory: Option<Id>,
    premises: Premises,
    /// For a block that one edge leads to: the terminator, and which of its successors the block is.
    entries: FxHashMap<BlockId, (ValueId, usize)>,
    function: FunctionGraph<'r>,
}

impl<'r> FunctionGraph<'r> {
    /// Loads a function, to be stepped through by hand. An [`Optimizer`](super::Optimizer) does all of
    /// this, for several rounds. It also knows the module, and so has nodes for addresses, loads and
    /// stores, which stay in the skeleton here.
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
        let graph = Graph::new(mode, body.values.len());
        FunctionGraph::load(body, &Cfg::new(body), graph, Context::default(), rules, settings)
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

    pub(crate) fn load(
        body: &Body,
        cfg: &Cfg,
        graph: Graph,
        context: Context<'_, 'r>,
        rules: &'r RuleSet,
        settings: Settings,
    ) -> FunctionGraph<'r> {
        let Context { surroundings, uniformities, loops, is_private } = context;
        let uses = live_uses(body, cfg);
        let live = uses.iter().filter(|&&count| count > 0).count();
        let mut rewriter = Rewriter::new(graph, rules, settings, live);
        if is_private {
            rewriter.defer_egg(if rewriter.graph().is_machine { 4 * live } else { 2 * live });
        }
        rewriter.blocks.push(Body::ENTRY);
        let loops = loops.filter(|loops| !loops.is_empty());
        rewriter.graph_mut().loop_depths.extend(loops.map(|_| 0));
        rewriter.cfg = (!rewriter.graph().is_machine && body.blocks.len() > 1).then(|| cfg.clone());
        rewriter.sizes = surroundings.map(|it| it.sizes);
        let function = FunctionGraph {
            rewriter,
            classes: vec![None; body.values.len()],
            ops: vec![None; body.values.len()],
            settled: FxHashMap::default(),
            elements: FxHashMap::default(),
            instructions: vec![ValueId::default()],
            origins: Vec::new(),
            roots: Vec::new(),
            has_redundancy: false,
            lowered: Lowered::default(),
        };
        let mut loader = Loader {
            body,
            cfg,
            uses,
            uniformities,
            params: surroundings.map_or(&[], |it| it.params),
            block: Body::ENTRY,
            edge: None,
            memory: None,
            premises: Premises::default(),
            entries: FxHashMap::default(),
            function,
        };
        for &block in cfg.reverse_postorder() {
            (loader.block, loader.edge) = (block, None);
            loader.learn_from_entry();
            let depth = loops.map(|loops| u8::try_from(loops.depth(block)).unwrap_or(u8::MAX));
            for &id in &body[block].instructions {
                if loader.uses[id.index()] > 0 || body[id].has_side_effects() {
                    loader.function.rewriter.blocks.push(block);
                    loader.function.rewriter.graph_mut().loop_depths.extend(depth);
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

    /// Every node and class, with its facts and refinements.
    #[inline]
    pub fn graph(&self) -> &Graph {
        self.rewriter.graph()
    }

    /// The class of a live value of the function.
    #[inline]
    pub fn class_of(&self, value: ValueId) -> Option<Id> {
        self.classes.get(value.index()).copied().flatten().map(|class| self.graph().find(class))
    }

    /// The op that an instruction was loaded as, unless it is dead or in the skeleton.
    #[inline]
    pub(super) fn op_of(&self, value: ValueId) -> Option<Op> {
        *self.ops.get(value.index())?
    }

    fn set_origin(&mut self, node: Id, value: ValueId) {
        if self.origins.len() <= usize::from(node) {
            self.origins.resize(2 * self.graph().node_count(), None);
        }
        self.origins[usize::from(node)].get_or_insert(value);
    }

    #[inline]
    pub(super) fn origin(&self, node: Id) -> Option<ValueId> {
        self.origins.get(usize::from(node)).copied().flatten()
    }
}

impl Loader<'_, '_> {
    fn instruction(&mut self, id: ValueId) {
        let value = &self.body[id];
        let point = Point::new(self.function.instructions.len());
        self.function.instructions.push(id);
        self.function.rewriter.loading = point;
        let is_machine = self.function.graph().is_machine;
        let loaded = match graph_op(self.body, value) {
            Some(op) => Some((op, self.apply(id, op, point))),
            None if is_machine => None,
            None => self.structure(id, point),
        };
        self.function.ops[id.index()] = loaded.map(|(op, _)| op);
        if loaded.is_none() && !is_machine {
            self.pass_by(id, point);
        }
        let class = match loaded {
            Some((_, class)) if self.premises.is_empty() || value.has_side_effects() => class,
            Some((_, class)) => self.simplify_here(class),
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

    /// Notes what an instruction of the skeleton means for the nodes around it.
    fn pass_by(&mut self, id: ValueId, point: Point) {
        let value = &self.body[id];
        if value.effect() != Effect::Pure {
            self.end_run(point);
        }
        if value.is_terminator() && value.ty != Type::VOID {
            self.function.rewriter.invokes.push(point);
        }
        // The operands of a phi are used elsewhere, and those of the others may have any meaning.
        let takes_values =
            matches!(value.kind, Kind::Branch(_) | Kind::Switch(_) | Kind::Return | Kind::Call(_));
        if takes_values && !self.premises.is_empty() {
            for (position, &operand) in value.operands.iter().enumerate() {
                let constant =
                    self.function.classes[operand.index()].and_then(|it| self.operand_here(it));
                self.function.settled.extend(constant.map(|constant| ((id, position), constant)));
            }
        }
        self.learn_from(id);
    }

    /// Records that an instruction was loaded as a node, and gives the class that its users get.
    fn adopt(&mut self, id: ValueId, own: Id, point: Point) -> Id {
        let rewriter = &mut self.function.rewriter;
        rewriter.own_nodes.extend(rewriter.settings.trace.then_some((point, own)));
        self.function.set_origin(own, id);
        self.function.graph().best(own)
    }

    fn apply(&mut self, id: ValueId, op: Op, point: Point) -> Id {
        let value = &self.body[id];
        let mut operands = SmallVec::<[Id; 4]>::new();
        value.operands.iter().for_each(|&operand| operands.push(self.operand(op, operand)));
        let shared = self.point_of_sibling(value).unwrap_or(point);
        let rewriter = &mut self.function.rewriter;
        let mut node = rewriter.node(op, value.ty, value.flags, &operands);
        rewriter.fill_open_lanes(&mut node);
        let is_pinned = rewriter.must_be_pinned(&node);
        if is_pinned {
            node = node.pinned(shared);
            self.end_run(point);
        }
        let rewriter = &mut self.function.rewriter;
        let own = if op.projections().is_some() {
            rewriter.add_whole(node.as_whole(op))
        } else if value.op().is_none() {
            let result = rewriter.projection(op, value.ty, operands[0]);
            rewriter.add(result)
        } else {
            rewriter.add(node)
        };
        if is_pinned {
            rewriter.graph_mut().class_mut(own).facts.learn_from(value);
        }
        self.adopt(id, own, point)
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
        let class =
            rewriter.class_of_node(Node::leaf(leaf::input::OP, value.ty, id.index() as u128));
        let entry = rewriter.graph_mut().class_mut(class);
        (entry.latest, entry.own_latest) = (point, point);
        entry.facts.learn_from(value);
        entry.facts.uniformity = self.uniformities.get(id.index()).copied().unwrap_or_default();
        rewriter.graph_mut().ranges.extend(value.range().map(|range| (class, range)));
        self.note_object(id, class);
        if self.function.graph().is_machine {
            self.learn_of_phi(id, class);
        }
        class
    }

    /// The class of an op's operand.
    #[inline]
    fn operand(&mut self, user: Op, id: ValueId) -> Id {
        match self.body[id].constant() {
            // Two undefined registers can differ, and an expansion may use its operand twice. An
            // access uses each once.
            Some(Constant::Undef)
                if self.function.graph().is_machine() && user.effect() != Effect::Writes =>
            {
                self.function.rewriter.add_bits(self.body[id].ty, 0)
            }
            _ => self.class_here(id),
        }
    }

    /// The class of a value, or the constant that it is at the instruction which is being loaded.
    #[inline]
    fn class_here(&mut self, id: ValueId) -> Id {
        let class = self.class(id);
        if self.premises.is_empty() { class } else { self.operand_here(class).unwrap_or(class) }
    }

    #[inline]
    fn class(&mut self, id: ValueId) -> Id {
        self.function.classes[id.index()].unwrap_or_else(|| self.add_given(id))
    }

    /// Adds a constant or a parameter at its first use.
    fn add_given(&mut self, id: ValueId) -> Id {
        let class = match self.body[id].constant() {
            Some(constant) => {
                let class = self.function.rewriter.add_constant(self.body[id].ty, constant);
                self.note_object(id, class);
                class
            }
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
            let function = &mut self.function;
            if function.op_of(id).is_none() {
                for (position, operand) in reachable_operands(value, cfg).enumerate() {
                    if function.op_of(operand).is_some()
                        && !function.settled.contains_key(&(id, position))
                    {
                        function.roots.extend(function.classes[operand.index()]);
                    }
                }
            } else if value.op().is_some() && value.has_side_effects() {
                let class = self.class(id);
                self.function.roots.push(class);
            }
        }
    }
}
