//! Adds the nodes of a match's result, each only once its types are known to be right.

use egg::Id;
use smallvec::SmallVec;

use super::instantiate::Instance;
use super::rewrite::Rewriter;
use crate::graph::{Graph, Node};
use crate::ir::{Constant, Type, TypedConstant};
use crate::op::{Flags, Op};
use crate::ops::{self, typing::Built};
use crate::pattern::{Term, TermKind, literal_bits};
use crate::rule::ShuffleMask;
use crate::rule::guard::{Computed, is_constant_of, is_immediate_of};
use crate::rule::lanes::{LaneTable, Lanes, Settled};
use crate::rule::recipe::{Action, Step};
use crate::rule::search::vector_constant;
use crate::semantics::Bits;

/// Nearly all results take no more steps than this.
const FEW_STEPS: usize = 16;

impl Instance {
    /// There is no result if its types or lanes do not work out.
    #[inline]
    pub(super) fn add_result(&self, rewriter: &mut Rewriter<'_>) -> Option<Id> {
        let (graph, recipe) = (rewriter.graph(), self.arm.recipe());
        let names = &self.classes[..self.arm.source.names.len()];
        let is_vector = |&class: &Id| graph.node(class).ty().lanes().is_some();
        let is_scalar = match recipe.has_known_lanes {
            true => !is_vector(&names[0]),
            false => !self.arm.domain().moves_lanes && !names.iter().any(is_vector),
        };
        let table;
        let lanes: &[Lanes] = if is_scalar {
            &[]
        } else {
            table = self.lanes(graph);
            &table
        };
        Builder { instance: self, rewriter, lanes }.follow(&recipe.steps)
    }

    fn lanes(&self, graph: &Graph) -> LaneTable {
        let name = |slot: usize| graph.node(self.classes[slot]).ty();
        let computed = |slot: usize| match &self.computed[slot] {
            Computed::Mask(mask) => Some(mask.lanes().clamp(1, Type::MAX_LANES)),
            _ => None,
        };
        self.arm.result_lanes(&Settled { generic: &self.types, name: &name, computed: &computed })
    }
}

struct Builder<'a, 'r> {
    instance: &'a Instance,
    rewriter: &'a mut Rewriter<'r>,
    /// By term. It is empty if all is scalar.
    lanes: &'a [Lanes],
}

impl Builder<'_, '_> {
    fn follow(&mut self, steps: &[Step]) -> Option<Id> {
        let (mut few, mut many) = ([Id::default(); FEW_STEPS], Vec::new());
        let values = few.get_mut(..steps.len()).unwrap_or_else(|| {
            many.resize(steps.len(), Id::default());
            &mut many
        });
        for (number, step) in steps.iter().enumerate() {
            values[number] = self.step(step, values)?;
        }
        values.last().copied()
    }

    /// `values` has those of the earlier steps.
    #[inline]
    fn step(&mut self, step: &Step, values: &[Id]) -> Option<Id> {
        let instance = self.instance;
        let ty = || {
            let lanes = self.lanes.get(step.term.index()).copied().flatten();
            Some(step.ty.resolve(&instance.types)?.with_lanes(lanes))
        };
        match step.action {
            Action::Name(slot) if instance.frozen >> slot & 1 == 1 => {
                let value = instance.classes[usize::from(slot)];
                let ty = self.rewriter.graph().node(value).ty();
                Some(self.rewriter.add(Node::new(ops::freeze::OP, ty, Flags::NONE, &[value])))
            }
            Action::Name(slot) => Some(instance.classes[usize::from(slot)]),
            Action::Again(earlier) => {
                // The result uses it twice, so nothing in the result has it to itself.
                let class = self.rewriter.graph_mut().class_mut(values[usize::from(earlier)]);
                class.uses = class.uses.max(2);
                Some(values[usize::from(earlier)])
            }
            Action::Constant => self.constant(instance.arm.term(step.term), ty()?),
            Action::Apply { op, ref operands, flags, has_conditional_flags } => {
                let (ty, mut flags) = (ty()?, flags.evaluate(op, &instance.captured));
                if has_conditional_flags {
                    flags |= self.conditional_flags(op, instance.arm.term(step.term));
                }
                let value = |&step: &u16| values[usize::from(step)];
                let (operands, flags) = (&operands[..], op.flags_at(ty) & flags);
                if operands.len() > Node::SLOTS {
                    return self.apply(op, &Vec::from_iter(operands.iter().map(value)), ty, flags);
                }
                let mut classes = [Id::default(); Node::SLOTS];
                classes.iter_mut().zip(operands).for_each(|(class, step)| *class = value(step));
                self.apply(op, &classes[..operands.len()], ty, flags)
            }
        }
    }

    fn conditional_flags(&self, op: Op, term: &Term) -> Flags {
        let Instance { computed, captured, .. } = self.instance;
        let holds =
            |slot: u8| computed[usize::from(slot)].to_bits(Type::I1).is_some_and(Bits::is_true);
        let further = term.flags_if.iter().filter(|it| holds(it.0));
        further.map(|it| it.1.evaluate(op, captured)).fold(Flags::NONE, Flags::union)
    }

    fn constant(&mut self, term: &Term, ty: Type) -> Option<Id> {
        Some(match &term.kind {
            TermKind::Int(_) | TermKind::Float(_) => {
                self.rewriter.add_bits(ty, literal_bits(&term.kind, ty)?)
            }
            TermKind::Poison => self.rewriter.add_constant(ty, &Constant::Poison),
            TermKind::Undef => self.rewriter.add_constant(ty, &Constant::Undef),
            TermKind::Vector(lanes) => self.rewriter.add_constant(ty, &vector_constant(lanes, ty)?),
            &TermKind::Computed(slot) => {
                self.computed(&self.instance.computed[usize::from(slot)], ty)?
            }
            _ => return None,
        })
    }

    fn computed(&mut self, value: &Computed, ty: Type) -> Option<Id> {
        let Some(entries) = value.to_mask(self.instance.arm, ty) else {
            let bits = value.to_bits(ty).filter(|&bits| is_constant_of(ty, bits).is_true())?;
            return Some(self.rewriter.add_bits(ty, bits.known()?));
        };
        let lane = |&entry: &Bits| match entry.known().filter(|_| entry != ShuffleMask::POISON) {
            Some(index) => TypedConstant { ty: Type::I32, value: Constant::Bits(index) },
            None => TypedConstant { ty: Type::I32, value: Constant::Poison },
        };
        Some(self.rewriter.add_constant(ty, &Constant::vector(entries.iter().map(lane).collect())))
    }

    /// Whether the operands that IR writes as part of an instruction are constants that it can have.
    fn has_valid_immediates(&self, op: Op, operands: &[Id]) -> bool {
        let graph = self.rewriter.graph();
        if op == ops::shufflevector::OP {
            let [count, lanes] =
                [0, 2].map(|it| graph.node(operands[it]).ty().lanes().unwrap_or(0));
            let is_entry = |entry| match entry {
                Some(Constant::Bits(index)) => index < u128::from(2 * count),
                other => matches!(other, Some(Constant::Poison | Constant::Undef)),
            };
            let Some(mask) = graph.constant(operands[2]) else { return false };
            return (0..lanes as usize).all(|lane| is_entry(mask.element(lane, Type::I32)));
        }
        let mut immediates = operands.iter().enumerate().filter(|it| op.is_immediate(it.0));
        immediates.all(|(_, &operand)| {
            graph.bits(operand).is_some_and(|bits| is_immediate_of(op, bits).is_true())
        })
    }

    /// The op that is built for a generic one, if the types of its operands allow any.
    fn checked(&self, op: Op, classes: &[Id], ty: Type) -> Option<Built> {
        let graph = self.rewriter.graph();
        let mut types = SmallVec::<[Type; Node::SLOTS]>::new();
        classes.iter().for_each(|&class| types.push(graph.node(class).ty()));
        op.as_built(&types, ty).filter(|&built| match built {
            Built::Op(op) if !graph.is_machine() => {
                op.takes_values(&types, ty) && self.has_valid_immediates(op, classes)
            }
            _ => true,
        })
    }

    fn apply(&mut self, op: Op, classes: &[Id], ty: Type, flags: Flags) -> Option<Id> {
        let op = match if op.is_machine() { Built::Op(op) } else { self.checked(op, classes, ty)? }
        {
            Built::Operand => return Some(classes[0]),
            Built::Op(op) => op,
        };
        let node = self.rewriter.node(op, ty, flags, classes);
        let id = self.instance.add(self.rewriter, node)?;
        let graph = self.rewriter.graph();
        let best = graph.best(id);
        if best != graph.find(id) {
            self.instance.is_refined.set(true);
        }
        Some(best)
    }
}
