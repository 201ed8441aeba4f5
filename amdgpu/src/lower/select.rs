//! Selects instructions. It takes a prepared function, plans its control flow, and runs the
//! combines, legalization and selection rules in one e-graph under the target's costs. It gives the
//! same function with only machine ops, and the plan.

use std::cell::Cell;
use std::sync::Arc;

use eggfold_engine::cfg::{Cfg, Loops};
use eggfold_engine::codegen::{Selector, select_instructions};
use eggfold_engine::egraph::{Experiment, Graph, Id, Node, Settings, Stats};
use eggfold_engine::graph::Uniformity;
use eggfold_engine::ir::{BlockId, Body, Constant, Kind, Type, Value};
use eggfold_engine::op::{Effect, Op};
use eggfold_engine::ops::{and, ashr, bitcast, lshr, sext, trunc, xor, zext};
use eggfold_engine::rule::RuleSet;
use eggfold_engine::semantics::FloatMode;

use crate::lower::flow::{Arrival, Plan};
use crate::lower::legality::{Illegal, Offer, check_uses, explain_unknown, is_legal};
use crate::lower::loops::held_vgprs;
use crate::lower::prepare::Prepared;
use crate::rules::bank::{SCALAR, node_uniformity, with_scalar_floats};
use crate::rules::cost::Prices;
use crate::target::abi::Description;
use crate::target::isa::{Format, Opcode, Role};
use crate::target::occupancy::Occupancy;
use crate::target::ops::{sbfe, scc, sub_dword, ubfe};
use crate::target::subtarget::{Feature, Subtarget};

/// A function whose ops are all machine ops.
pub(crate) struct Selected {
    pub(crate) prepared: Prepared,
    pub(crate) cfg: Cfg,
    pub(crate) loops: Loops,
    pub(crate) plan: Plan,
    pub(crate) stats: Stats,
}

/// Gives the cost of a machine instruction from its built-in one.
pub(crate) type Adjustment = dyn Fn(&Graph, Id, u32) -> u32 + Send + Sync;

/// What the user has chosen about the e-graph.
#[derive(Default)]
pub(crate) struct Rewriting {
    pub(crate) settings: Settings,
    pub(crate) adjustment: Option<Arc<Adjustment>>,
    pub(crate) experiment: Experiment,
}

/// A loop needs about this many VGPRs for what it computes, beside those that it holds throughout.
const WORKING_VGPRS: u32 = 8;

struct Target<'a> {
    experiment: Option<(&'a Experiment, &'a str)>,
    adjustment: Option<&'a Adjustment>,
    prices: Prices<'a>,
    subtarget: &'a Subtarget,
    description: &'a Description,
    plan: &'a Plan,
    /// The first machine op on offer that is not one of ours.
    unknown: Cell<Option<Op>>,
}

impl<'a> Target<'a> {
    fn new(
        prices: Prices<'a>,
        adjustment: Option<&'a Adjustment>,
        description: &'a Description,
        plan: &'a Plan,
    ) -> Target<'a> {
        let (subtarget, unknown) = (prices.subtarget, Cell::new(None));
        Target { experiment: None, adjustment, prices, subtarget, description, plan, unknown }
    }
}

impl Selector for Target<'_> {
    fn cost(&self, graph: &Graph, node: Id) -> Option<u32> {
        let Target { description, subtarget, .. } = *self;
        let is_legal = is_legal(&Offer { graph, node: graph.node(node), description, subtarget });
        if is_legal.is_none() {
            self.unknown.set(self.unknown.get().or(Some(graph.node(node).op())));
        }
        is_legal?.then(|| {
            let cost = self.prices.of(graph, node);
            self.adjustment.map_or(cost, |adjust| adjust(graph, node, cost))
        })
    }

    fn mode(&self) -> FloatMode {
        self.description.float_mode
    }

    fn uniformities(&self) -> &[Uniformity] {
        self.plan.uniformities.all()
    }

    fn uniformity_rule(&self) -> fn(&Node, Uniformity) -> Uniformity {
        if self.subtarget.has(Feature::ScalarFloat) { with_scalar_floats } else { node_uniformity }
    }

    fn sinks(&self, from: BlockId, to: BlockId) -> bool {
        !self.plan.order.run_together(from, to)
    }

    fn operand_form(&self, graph: &Graph, node: &Node, index: usize) -> Option<Op> {
        if !self.subtarget.has(Feature::Sdwa) {
            return None;
        }
        let operand = node.operands()[index];
        let extends_sign = may_be_part(graph, graph.node(operand))?;
        let (opcode, Role::Result) = Opcode::with_role(node.op())? else { return None };
        let is_taken = opcode.reads_parts(index, self.subtarget)
            && !(extends_sign && opcode.takes_neg(index))
            && graph.facts(operand).uniformity != SCALAR;
        is_taken.then_some(sub_dword::OP)
    }

    fn experiment(&self) -> Option<(&Experiment, &str)> {
        self.experiment
    }
}

/// Spares the e-graph the SDWA forms that no rule would complete. If a node may be a byte or a half of
/// a register, this says whether that may be sign-extended.
fn may_be_part(graph: &Graph, node: &Node) -> Option<bool> {
    let (op, last) = (node.op(), graph.node(*node.operands().last()?));
    let is_part = match last.bits() {
        Some(0xff | 0xffff) => op == and::OP,
        Some(8 | 16) if op == ubfe::OP || op == sbfe::OP => true,
        Some(16 | 24) => op == lshr::OP || op == ashr::OP,
        Some(_) => false,
        None if op == zext::OP || op == sext::OP => [Type::I8, Type::I16].contains(&last.ty()),
        None => (op == trunc::OP || op == bitcast::OP) && node.ty().scalar_bits() == 16,
    };
    is_part.then(|| [ashr::OP, sbfe::OP, sext::OP].contains(&op))
}

pub(crate) fn select(
    mut prepared: Prepared,
    name: &str,
    subtarget: &Subtarget,
    rules: &RuleSet,
    rewriting: &Rewriting,
) -> Result<Selected, Illegal> {
    let Flow { cfg, loops, plan, is_crowded } = plan_flow(&mut prepared, subtarget);
    let (body, description) = (&mut prepared.body, &prepared.description);
    let adjustment = rewriting.adjustment.as_deref();
    let target = Target {
        experiment: Some((&rewriting.experiment, name)),
        ..Target::new(Prices { subtarget, is_crowded }, adjustment, description, &plan)
    };
    let stats = select_instructions(body, &cfg, &loops, &target, rules, rewriting.settings);
    if let Some(op) = target.unknown.get() {
        return Err(explain_unknown(op));
    }
    let stats =
        stats.map_err(|error| Illegal { message: error.to_string(), position: error.position })?;
    check_uses(body, subtarget)?;
    Ok(Selected { prepared, cfg, loops, plan, stats })
}

struct Flow {
    cfg: Cfg,
    loops: Loops,
    plan: Plan,
    is_crowded: bool,
}

/// Plans a function's control flow, and shapes its branches for that.
fn plan_flow(prepared: &mut Prepared, subtarget: &Subtarget) -> Flow {
    let body = &mut prepared.body;
    let cfg = Cfg::new(body);
    let loops = Loops::new(body, &cfg);
    let is_divergent = |number: usize| prepared.params.get(number).map(|it| it.is_divergent());
    let plan = Plan::new(body, &cfg, &loops, is_divergent);
    let spare = Occupancy::new(&prepared.description, subtarget).free_vgprs(1);
    let is_crowded = held_vgprs(body, &loops, &plan) + WORKING_VGPRS > spare;
    for &block in &plan.order.blocks {
        shape_branch(body, block, &plan);
    }
    Flow { cfg, loops, plan, is_crowded }
}

/// The selector of one function, with all that it needs, for the miner to select again and again.
pub(crate) struct Standalone {
    adjustment: Option<Arc<Adjustment>>,
    subtarget: Subtarget,
    description: Description,
    plan: Plan,
}

impl Standalone {
    /// The body as selection takes it, and its selector.
    pub(crate) fn new(
        mut prepared: Prepared,
        subtarget: Subtarget,
        adjustment: Option<Arc<Adjustment>>,
    ) -> (Body, Standalone) {
        let plan = plan_flow(&mut prepared, &subtarget).plan;
        let Prepared { body, description, .. } = prepared;
        (body, Standalone { adjustment, subtarget, description, plan })
    }

    fn target(&self) -> Target<'_> {
        let Standalone { adjustment, subtarget, description, plan } = self;
        let prices = Prices { subtarget, is_crowded: false };
        Target::new(prices, adjustment.as_deref(), description, plan)
    }
}

impl Selector for Standalone {
    fn cost(&self, graph: &Graph, node: Id) -> Option<u32> {
        self.target().cost(graph, node)
    }

    fn mode(&self) -> FloatMode {
        self.target().mode()
    }

    fn uniformities(&self) -> &[Uniformity] {
        self.plan.uniformities.all()
    }

    fn uniformity_rule(&self) -> fn(&Node, Uniformity) -> Uniformity {
        self.target().uniformity_rule()
    }

    fn operand_form(&self, graph: &Graph, node: &Node, index: usize) -> Option<Op> {
        self.target().operand_form(graph, node, index)
    }
}

/// Rewrites a branch's condition into the form that its lowering wants. A uniform branch wants it
/// in `scc`. A divergent branch can use one `s_and_saveexec` if its true side comes next in the
/// layout, so it is inverted if its false side does. So is one that repeats a loop on its false side,
/// which can then narrow `exec` by its comparison.
fn shape_branch(body: &mut Body, block: BlockId, plan: &Plan) {
    let Some(&branch) = body[block].instructions.last() else { return };
    let Kind::Branch([then, otherwise]) = body[branch].kind else { return };
    let position = |block| plan.order.position(block);
    let falls_through =
        || position(otherwise) == position(block) + 1 && plan.arrival(otherwise) == Arrival::Edge;
    let repeats =
        || position(otherwise) <= position(block) && plan.arrival(then) == Arrival::Anchor;
    let condition = body[branch].operands[0];
    let shaped = if !plan.is_divergent(branch) {
        Value::new(Kind::Op(scc::OP), Type::I1, &[condition])
    } else if falls_through() || repeats() {
        body[branch].successors_mut().reverse();
        let truth = body.add_constant(Type::I1, Constant::Bits(1));
        Value::new(Kind::Op(xor::OP), Type::I1, &[condition, truth])
    } else {
        return;
    };
    let shaped = body.add(shaped.located_at(&body[branch]));
    body[branch].operands[0] = shaped;
    let instructions = &mut body[block].instructions;
    instructions.insert(instructions.len() - 1, shaped);
}

impl Selected {
    /// Whether it has a scratch access, which it can have without a frame of its own.
    pub(crate) fn touches_private_memory(&self) -> bool {
        let body = &self.prepared.body;
        let mut accesses = body.values.iter().filter(|value| value.effect() != Effect::Pure);
        accesses.any(|value| match value.op().and_then(Opcode::of).map(Opcode::format) {
            Some(Format::Buffer) => body[value.operands[0]].ty != Type::I64,
            format => format == Some(Format::Scratch),
        })
    }
}
