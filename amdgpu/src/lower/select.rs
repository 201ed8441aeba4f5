//! Selects instructions. It takes a prepared function, plans its control flow, and runs the
//! combines, legalization and selection rules in one e-graph under the target's costs. It gives the
//! same function with only machine ops, and the plan.

use std::cell::Cell;
use std::sync::Arc;

use eggfold_engine::cfg::{Cfg, Loops};
use eggfold_engine::codegen::{Selector, select_instructions};
use eggfold_engine::egraph::{Graph, Id, Node, Settings, Stats};
use eggfold_engine::graph::Uniformity;
use eggfold_engine::ir::{BlockId, Body, Constant, Kind, Type, Value};
use eggfold_engine::op::Op;
use eggfold_engine::ops::xor;
use eggfold_engine::rule::RuleSet;
use eggfold_engine::semantics::FloatMode;

use crate::lower::flow::Plan;
use crate::lower::legality::{Illegal, Offer, check_uses, explain_unknown, is_legal};
use crate::lower::prepare::Prepared;
use crate::rules::bank::{node_uniformity, with_scalar_floats};
use crate::rules::cost;
use crate::target::abi::Description;
use crate::target::isa::{Format, Opcode};
use crate::target::ops::scc;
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

struct Target<'a> {
    adjustment: Option<&'a Adjustment>,
    subtarget: &'a Subtarget,
    description: &'a Description,
    plan: &'a Plan,
    /// The first machine op on offer that is not one of ours.
    unknown: Cell<Option<Op>>,
}

impl Selector for Target<'_> {
    fn cost(&self, graph: &Graph, node: Id) -> Option<u32> {
        let Target { description, subtarget, .. } = *self;
        let is_legal = is_legal(&Offer { graph, node: graph.node(node), description, subtarget });
        if is_legal.is_none() {
            self.unknown.set(self.unknown.get().or(Some(graph.node(node).op())));
        }
        is_legal?.then(|| {
            let cost = cost::of(graph, node, self.subtarget);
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
}

pub(crate) fn select(
    mut prepared: Prepared,
    subtarget: &Subtarget,
    rules: &RuleSet,
    settings: Settings,
    adjustment: Option<&Adjustment>,
) -> Result<Selected, Illegal> {
    let (cfg, loops, plan) = plan_flow(&mut prepared);
    let body = &mut prepared.body;
    let (description, unknown) = (&prepared.description, Cell::new(None));
    let target = Target { adjustment, subtarget, description, plan: &plan, unknown };
    let stats = select_instructions(body, &cfg, &loops, &target, rules, settings);
    if let Some(op) = target.unknown.get() {
        return Err(explain_unknown(op));
    }
    let stats =
        stats.map_err(|error| Illegal { message: error.to_string(), position: error.position })?;
    check_uses(body)?;
    Ok(Selected { prepared, cfg, loops, plan, stats })
}

/// Plans a function's control flow, and shapes its branches for that.
fn plan_flow(prepared: &mut Prepared) -> (Cfg, Loops, Plan) {
    let body = &mut prepared.body;
    let cfg = Cfg::new(body);
    let loops = Loops::new(body, &cfg);
    let is_divergent = |number: usize| prepared.params.get(number).map(|it| it.is_divergent());
    let plan = Plan::new(body, &cfg, &loops, is_divergent);
    for &block in &plan.order.blocks {
        shape_branch(body, block, &plan);
    }
    (cfg, loops, plan)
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
        let (.., plan) = plan_flow(&mut prepared);
        let Prepared { body, description, .. } = prepared;
        (body, Standalone { adjustment, subtarget, description, plan })
    }

    fn target(&self) -> Target<'_> {
        let Standalone { adjustment, subtarget, description, plan } = self;
        let (adjustment, unknown) = (adjustment.as_deref(), Cell::new(None));
        Target { adjustment, subtarget, description, plan, unknown }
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
}

/// Rewrites a branch's condition into the form that its lowering wants. A uniform branch wants it
/// in `scc`. A divergent branch can use one `s_and_saveexec` if its true side comes next in the
/// layout, so it is inverted if its false side does.
fn shape_branch(body: &mut Body, block: BlockId, plan: &Plan) {
    let Some(&branch) = body[block].instructions.last() else { return };
    let Kind::Branch([_, otherwise]) = body[branch].kind else { return };
    let condition = body[branch].operands[0];
    let shaped = if !plan.is_divergent(branch) {
        Value::new(Kind::Op(scc::OP), Type::I1, &[condition])
    } else if plan.order.position(otherwise) == plan.order.position(block) + 1
        && plan.arrival(otherwise) == crate::lower::flow::Arrival::Edge
    {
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
        body.values.iter().any(|value| match value.op().and_then(Opcode::of).map(Opcode::format) {
            Some(Format::Buffer) => body[value.operands[0]].ty != Type::I64,
            format => format == Some(Format::Scratch),
        })
    }
}
