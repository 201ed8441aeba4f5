//! The cost model of selection. It takes a machine node in the e-graph, and gives the cost of its
//! instruction plus that of the copies that its operands will need. Extraction minimizes the total.

use eggfold_engine::egraph::{Graph, Id, Node};
use eggfold_engine::ir::Type;
use eggfold_engine::ops::select;
use smallvec::SmallVec;

use crate::rules::bank::SCALAR;
use crate::target::isa::{Class, ConstantKind, Opcode, Role, Traits};
use crate::target::ops::pseudo::Pseudo;
use crate::target::ops::{fmax_legacy, fmin_legacy};
use crate::target::subtarget::{Feature, Subtarget};

/// The cost of a full-rate instruction.
const INSTRUCTION: u32 = 8;
/// A copy into another register file, which other users may share.
const COPY: u32 = 5;
/// Breaks ties in favour of fewer modifiers and pseudo ops.
const TRACE: u32 = 1;

/// The cost of a negation modifier. If its user turns out to take no modifier, it needs an
/// instruction after all. So this is high enough to prefer a negation that is folded into the op
/// below it, and too low to pay for a literal.
const LATE_NEGATION: u32 = COPY - TRACE;

pub(crate) fn of(graph: &Graph, id: Id, subtarget: &Subtarget) -> u32 {
    let node = graph.node(id);
    let own = node.op().cost() * INSTRUCTION;
    match Opcode::with_role(node.op()) {
        // A second result, such as a carry, is nearly free: its instruction is almost always there
        // already for the first result.
        Some((_, Role::Second)) => TRACE,
        Some((opcode, _)) if opcode.format().is_valu() && opcode.matrix().is_none() => {
            let is_scalar = |&operand: &Id| graph.facts(operand).uniformity == SCALAR;
            // Where either unit could do it, the scalar one saves a VGPR.
            let wastes_vgpr =
                subtarget.has(Feature::ScalarFloat) && node.operands().iter().all(is_scalar);
            own + bus_copies(graph, node, opcode, subtarget)
                + long_form_penalty(opcode, subtarget)
                + u32::from(wastes_vgpr) * TRACE
        }
        Some(_) => own,
        None => match Pseudo::of(node.op()) {
            Some(Pseudo::Negate) if is_private_result(graph, node.operands()[0]) => LATE_NEGATION,
            Some(Pseudo::Negate | Pseudo::Absolute | Pseudo::Swizzle | Pseudo::NegateHalves) => {
                TRACE
            }
            Some(Pseudo::Packed(opcode, _)) => own + bus_copies(graph, node, opcode, subtarget),
            _ => own,
        },
    }
}

fn is_private_result(graph: &Graph, class: Id) -> bool {
    let (node, is_vector) = (graph.node(class), graph.facts(class).uniformity != SCALAR);
    let chooses = [fmin_legacy::OP, fmax_legacy::OP, select::OP].contains(&node.op());
    let takes_signs = node.op().is_arithmetic() || chooses && is_vector && node.ty() == Type::F32;
    graph.uses(class) == 1 && takes_signs
}

fn long_form_penalty(opcode: Opcode, subtarget: &Subtarget) -> u32 {
    if opcode.has_e32(subtarget) { 0 } else { TRACE }
}

/// The cost of the operands that do not fit on the constant bus or in the encoding.
fn bus_copies(graph: &Graph, node: &Node, opcode: Opcode, subtarget: &Subtarget) -> u32 {
    let mut on_bus = SmallVec::<[Id; 4]>::new();
    let mut literals = 0;
    let sources = if opcode.has(Traits::TRUTH_TABLE) { 3 } else { usize::MAX };
    for (index, &operand) in node.operands().iter().enumerate().take(sources) {
        let operand = graph.find(operand);
        let kind = graph
            .node(operand)
            .bits()
            .map(|bits| opcode.source_type(index).constant_kind(bits as u64, subtarget));
        let is_mask = matches!(opcode.source_class(index), Class::Mask | Class::Vcc);
        let needs_bus = is_mask
            || (graph.facts(operand).uniformity == SCALAR && kind != Some(ConstantKind::Inline));
        if needs_bus && !on_bus.contains(&operand) {
            on_bus.push(operand);
            literals += u32::from(kind.is_some());
        }
    }
    let literal_room = u32::from(subtarget.has(Feature::Vop3Literal) || opcode.has_e32(subtarget));
    let over_bus = (on_bus.len() as u32).saturating_sub(opcode.constant_bus_limit(subtarget));
    let is_shared = |&id: &Id| graph.uses(id) > 1 || graph.node(id).is_constant();
    let copies = over_bus.max(literals.saturating_sub(literal_room));
    copies * if copies == 0 || on_bus.iter().any(is_shared) { COPY } else { INSTRUCTION }
}
