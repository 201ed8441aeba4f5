//! Cuts small expressions out of an e-graph.
//!
//! It takes a function's e-graph after all rules have run, and what was extracted from it. For each
//! value that the code computes, it gives the connected sets of generic ops that end in that value,
//! with what is known of their inputs. These are just what a pattern would see there.

use std::collections::VecDeque;

use smallvec::{SmallVec, smallvec};

use super::condition::Condition;
use super::expr::{Expr, Form};
use crate::egraph::Extraction;
use crate::graph::{Graph, Id, Uniformity};
use crate::ir::{Type, TypeKind};
use crate::op::{Commute, Effect, Flags, Op, Shape};
use crate::ops;
use crate::semantics::FloatMode;

const MOST_OPS: usize = 7;
pub(super) const MOST_INPUTS: usize = 4;
/// How many sets of ops are tried at one root, the smallest first.
const MOST_SETS: usize = 96;
/// An op with other users stays whatever becomes of the cut, so several seldom leave a gain.
const MOST_SHARED: usize = 1;

/// An expression, and all that the search may rely on or must pay for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Cut {
    pub(super) pattern: Expr,
    pub(super) facts: Vec<Condition>,
    /// By input.
    pub(super) uniformities: Vec<Uniformity>,
    /// The parts that have users outside it.
    pub(super) shared: Vec<usize>,
    pub(super) is_scalar: bool,
    pub(super) mode: FloatMode,
}

type Classes = SmallVec<[Id; 8]>;

/// The cuts of one function. `is_nameable` says which of a target's ops they may have.
pub(super) fn cuts(
    graph: &Graph,
    extraction: &Extraction,
    is_nameable: &dyn Fn(Op) -> bool,
) -> Vec<Cut> {
    let ids = || (0..graph.node_count()).map(Id::from);
    let is_open: Vec<bool> = ids().map(|id| can_be_inside(graph, id, is_nameable)).collect();
    let is_open = |id: &Id| is_open[usize::from(*id)];
    let operands = |id: Id| graph.node(id).operands().iter().map(|&it| graph.find(it));
    let is_computed = |&id: &Id| graph.best(id) == id && extraction.node(graph, id).is_some();
    let mut cuts = Vec::new();
    for root in ids().filter(is_open).filter(is_computed) {
        // Each entry has the ops inside, those that may still join, and all that were ever offered.
        let mut sets =
            VecDeque::<[Classes; 3]>::from([[smallvec![], smallvec![root], smallvec![]]]);
        let mut made = 0;
        while let Some([inside, frontier, seen]) = sets.pop_front() {
            for (index, &added) in frontier.iter().enumerate().take(MOST_SETS - made) {
                let (mut inside, mut seen) = (inside.clone(), seen.clone());
                let mut frontier = Classes::from(&frontier[index + 1..]);
                inside.push(added);
                for operand in operands(added).filter(is_open) {
                    if operand != root && !seen.contains(&operand) {
                        seen.push(operand);
                        frontier.push(operand);
                    }
                }
                made += 1;
                cuts.extend(Cutter::cut(graph, &inside));
                sets.extend((inside.len() < MOST_OPS).then_some([inside, frontier, seen]));
            }
        }
    }
    cuts
}

fn is_small_number(ty: Type) -> bool {
    (ty.is_int() || ty.is_float()) && ty.scalar_bits() <= u64::BITS
}

/// Whether a node is an exact function of numbers, lane by lane.
fn can_be_inside(graph: &Graph, id: Id, is_nameable: &dyn Fn(Op) -> bool) -> bool {
    let node = graph.node(id);
    let (op, definition) = (node.op(), node.op().definition());
    let is_operand = |&operand: &Id| match graph.node(operand).ty() {
        ty if ty.kind() == TypeKind::Condition => graph.bits(operand).is_some(),
        ty => is_small_number(ty),
    };
    // What is dear among the float ops is expanded to within some error, which no search can match.
    let is_expanded = op.is_arithmetic() && op.cost() > 1;
    (definition.module.starts_with(ops::MODULE) || is_nameable(op))
        && op.has_meaning()
        && op.shape() == Shape::Lanewise
        && matches!(op.effect(), Effect::Pure | Effect::Traps)
        && (!definition.hides_poison || op == ops::select::OP)
        && !is_expanded
        && op != ops::anyext::OP
        && op.result_of().is_none()
        && (1..=3).contains(&op.arity())
        && node.operands().len() == op.arity()
        && is_small_number(node.ty())
        && node.operands().iter().all(is_operand)
}

/// Whether a pattern of several ops rounds the result of arithmetic on an input that it uses nowhere
/// else. Only the same op gives those bits, so the cuts above and below that op have all there is to find.
fn rounds_anything(pattern: &Expr) -> bool {
    const ROUNDING: [Op; 5] =
        [ops::fadd::OP, ops::fsub::OP, ops::fmul::OP, ops::fma::OP, ops::fmuladd::OP];
    let is_loose = |operand: &Expr| {
        let source = match operand.operands() {
            [source] if operand.op() == Some(ops::bitcast::OP) => source,
            _ => operand,
        };
        matches!(source.form, Form::Input(_)) && pattern.count(&source.form) == 1
    };
    let rounds = |part: &&&Expr| part.op().is_some_and(|op| ROUNDING.contains(&op));
    let parts = pattern.parts();
    let loose = parts.iter().filter(rounds).filter(|part| part.operands().iter().any(is_loose));
    loose.count() > usize::from(parts.len() <= 3)
}

struct Cutter<'a> {
    graph: &'a Graph,
    inside: &'a [Id],
    inputs: Classes,
    /// Each with how often the cut uses it.
    parts: SmallVec<[(Id, u32); 8]>,
}

impl Cutter<'_> {
    /// The first of the ops is the root.
    fn cut(graph: &Graph, inside: &[Id]) -> Option<Cut> {
        let mut cutter = Cutter { graph, inside, inputs: Classes::new(), parts: SmallVec::new() };
        let pattern = cutter.expression(inside[0]);
        let Cutter { inputs, parts, .. } = cutter;
        let is_shared = |&part: &usize| graph.uses(parts[part].0) > parts[part].1;
        let shared: Vec<usize> = (1..parts.len()).filter(is_shared).collect();
        if !(1..=MOST_INPUTS).contains(&inputs.len())
            || shared.len() > MOST_SHARED
            || rounds_anything(&pattern)
        {
            return None;
        }
        let known = |(index, &id): (usize, &Id)| Condition::known(index, graph.facts(id));
        // To the vector unit it is all one whether the lanes of a register agree.
        let uniformity = |&id: &Id| match graph.facts(id).uniformity {
            Uniformity::Scalar => Uniformity::Scalar,
            _ => Uniformity::Divergent,
        };
        Some(Cut {
            pattern,
            facts: inputs.iter().enumerate().flat_map(known).collect(),
            uniformities: inputs.iter().map(uniformity).collect(),
            shared,
            is_scalar: graph.facts(inside[0]).uniformity == Uniformity::Scalar,
            mode: graph.mode(),
        })
    }

    fn expression(&mut self, id: Id) -> Expr {
        let (graph, node) = (self.graph, self.graph.node(id));
        let ty = node.ty().element();
        // A rule has no literal for an infinity or a NaN.
        let is_literal =
            graph.bits(id).is_some_and(|it| !ty.is_float() || it.is_finite().is_true());
        if let Some(bits) = node.bits().filter(|_| is_literal) {
            return Expr::literal(ty, bits);
        }
        if !self.inside.contains(&id) {
            let known = self.inputs.iter().position(|&input| input == id);
            self.inputs.extend(known.is_none().then_some(id));
            return Expr::new(ty, Form::Input(known.unwrap_or(self.inputs.len() - 1)));
        }
        if let Some(part) = self.parts.iter().position(|part| part.0 == id) {
            self.parts[part].1 += 1;
            return Expr::new(ty, Form::Part(part));
        }
        self.parts.push((id, 1));
        let mut operands: Classes = node.operands().iter().map(|&it| graph.find(it)).collect();
        if node.op().commute() == Commute::Operands {
            // Mirror images should be one cut.
            operands[..2].sort_by_key(|operand| {
                let inner = self.inside.contains(operand).then(|| graph.node(*operand).op());
                (graph.node(*operand).is_constant(), inner.is_none(), inner)
            });
        }
        let operands = operands.into_iter().map(|operand| self.expression(operand)).collect();
        let flags = node.flags().without(Flags::INEXACT | Flags::NPO);
        Expr::new(ty, Form::Apply(node.op(), flags, operands))
    }
}
