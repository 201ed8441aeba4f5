//! The cost model of selection. It takes a machine node in the e-graph, and gives the cost of its
//! instruction plus that of the copies that its operands will need. Extraction minimizes the total.

use eggfold_engine::egraph::{Graph, Id};
use eggfold_engine::ir::Type;
use eggfold_engine::ops::select;
use smallvec::SmallVec;

use crate::rules::bank::SCALAR;
use crate::target::isa::{Class, ConstantKind, Opcode, Role, Traits, s_cselect_b64};
use crate::target::ops::pseudo::Pseudo;
use crate::target::ops::{fmax_legacy, fmin_legacy, sub_dword};
use crate::target::subtarget::{Feature, Subtarget};

/// The cost of a full-rate instruction.
const INSTRUCTION: u32 = 8;
/// A copy into another register file, which other users may share.
const COPY: u32 = 5;
/// The same where it is made before the loop, whose every iteration it then costs a register.
const HOISTED_COPY: u32 = 2;
/// Breaks ties in favour of fewer modifiers and pseudo ops.
const TRACE: u32 = 1;

/// The cost of a negation modifier. If its user turns out to take no modifier, it needs an
/// instruction after all. So this is high enough to prefer a negation that is folded into the op
/// below it, and too low to pay for a literal.
const LATE_NEGATION: u32 = COPY - TRACE;

/// A scalar instruction issues beside the vector instructions of other waves, and its result takes no VGPR.
const SCALAR_INSTRUCTION: u32 = 7;

/// The costs of one function.
#[derive(Clone, Copy)]
pub(crate) struct Prices<'a> {
    pub(crate) subtarget: &'a Subtarget,
    /// Some loop holds so many values that one more may cost a wave.
    pub(crate) is_crowded: bool,
}

impl Prices<'_> {
    pub(crate) fn of(self, graph: &Graph, id: Id) -> u32 {
        let (node, subtarget) = (graph.node(id), self.subtarget);
        let own = node.op().cost() * INSTRUCTION;
        match Opcode::with_role(node.op()) {
            // A second result, such as a carry, is nearly free: its instruction is almost always there
            // already for the first result.
            Some((_, Role::Second)) => TRACE,
            Some((opcode, _)) if opcode.format().is_valu() && opcode.matrix().is_none() => {
                own + bus_copies(graph, id, opcode, subtarget)
                    + long_form_penalty(opcode, subtarget)
                    + self.held_operands(graph, id)
            }
            // A comparison on the vector unit can narrow `exec` for nothing, which this form forgoes.
            Some(_) if node.op() == s_cselect_b64::OP && node.ty() == Type::I1 => own + TRACE,
            Some((opcode, _)) if opcode.format().is_salu() => node.op().cost() * SCALAR_INSTRUCTION,
            Some(_) => own,
            None => match Pseudo::of(node.op()) {
                Some(Pseudo::Negate) if is_private_result(graph, node.operands()[0]) => {
                    LATE_NEGATION
                }
                Some(
                    Pseudo::Negate | Pseudo::Absolute | Pseudo::Swizzle | Pseudo::NegateHalves,
                ) => TRACE,
                Some(Pseudo::Part { .. }) => TRACE,
                Some(Pseudo::Clamp | Pseudo::Scale)
                    if !takes_modifier(graph, node.operands()[0]) =>
                {
                    INSTRUCTION
                }
                Some(Pseudo::Sequence) => tuple_copies(graph, id),
                Some(Pseudo::Packed(opcode, _)) => own + bus_copies(graph, id, opcode, subtarget),
                _ => own,
            },
        }
    }

    /// The cost of the VGPRs that a rule has filled before a loop, for this node to read in it.
    fn held_operands(self, graph: &Graph, id: Id) -> u32 {
        let depth = graph.loop_depth(id);
        let is_held = |&&operand: &&Id| {
            graph.loop_depth(operand) < depth
                && graph.uses(operand) == 0
                && graph.facts(operand).uniformity != SCALAR
                && graph.node(operand).op().cost() > 0
        };
        let held =
            if depth > 0 { graph.node(id).operands().iter().filter(is_held).count() } else { 0 };
        held as u32 * if self.is_crowded { INSTRUCTION } else { TRACE }
    }
}

/// Whether the instruction that computes a class can take an output modifier, which no other user wants.
fn takes_modifier(graph: &Graph, class: Id) -> bool {
    graph.uses(class) <= 1 && !graph.node(class).is_given()
}

/// The cost of copying the scalar parts of a tuple to VGPRs, if it has vector parts too.
fn tuple_copies(graph: &Graph, id: Id) -> u32 {
    let is_scalar = |class: Id| graph.facts(class).uniformity == SCALAR;
    let parts = graph.node(id).operands().iter().filter(|&&part| is_scalar(part));
    if is_scalar(id) { 0 } else { parts.count() as u32 * COPY }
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
fn bus_copies(graph: &Graph, id: Id, opcode: Opcode, subtarget: &Subtarget) -> u32 {
    let node = graph.node(id);
    // Only a scalar or a mask is read over the bus, and a single register always fits.
    let may_need_bus =
        |&&it: &&Id| graph.facts(it).uniformity == SCALAR || graph.facts(it).ty == Type::I1;
    let mut readers = node.operands().iter().filter(may_need_bus);
    match (readers.next(), readers.next()) {
        (None, _) => return 0,
        (Some(&only), None) if graph.node(graph.find(only)).bits().is_none() => return 0,
        _ => {}
    }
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
    let has_part = node.operands().iter().any(|&it| graph.node(it).op() == sub_dword::OP);
    let has_room = (subtarget.has(Feature::Vop3Literal) || opcode.has_e32(subtarget)) && !has_part;
    let over_bus = (on_bus.len() as u32).saturating_sub(opcode.constant_bus_limit(subtarget));
    let copies = over_bus.max(literals.saturating_sub(has_room.into()));
    // What does not change in a loop is copied before it.
    let is_invariant = |&operand: &Id| {
        graph.loop_depth(operand) < graph.loop_depth(id) && graph.node(operand).ty() != Type::I1
    };
    copies
        * match () {
            _ if copies == 0 => 0,
            _ if on_bus.iter().any(is_invariant) => HOISTED_COPY,
            _ if on_bus.iter().any(|&id| graph.node(id).is_constant()) => COPY,
            _ if on_bus.iter().any(|&id| graph.uses(id) > 2) => COPY,
            _ => INSTRUCTION,
        }
}
