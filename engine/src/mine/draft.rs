//! A rule in the making, and the same as a [`Rule`] that the matcher and the prover can run.

use smallvec::SmallVec;

use super::condition::{Bound, Condition, samples};
use super::expr::{Expr, Form, Run};
use super::formula::Formula;
use crate::ir::Type;
use crate::op::{TypeClass, TypeExpr};
use crate::pattern::{Term, TermId, TermKind};
use crate::rule::guard::Match;
use crate::rule::{Arm, Matched, Rule, Stage};
use crate::semantics::{Bits, FloatMode};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Draft {
    pub(super) pattern: Expr,
    pub(super) guard: Vec<Condition>,
    pub(super) result: Expr,
    /// What the named constants are in the cut that it comes from.
    pub(super) constants: Vec<Bits>,
    /// The types of that cut that stand for any of their kind.
    pub(super) generic: Vec<Type>,
}

impl Draft {
    /// Whether it is right on some inputs, with these constants. There is no answer if the pattern is
    /// poison or undefined on them all.
    pub(super) fn holds(&self, constants: &[Bits], mode: FloatMode, count: usize) -> Option<bool> {
        let mut answer = None;
        for inputs in samples(&self.pattern, constants, &self.guard).take(count) {
            let Some(mut run) = Run::new(&self.pattern, &inputs, constants, mode) else { continue };
            if !run.allows(&self.result) {
                return Some(false);
            }
            answer = answer.or((!run.root().poison.is_true()).then_some(true));
        }
        answer
    }

    /// The parts that have a name, since they are used again.
    pub(super) fn named_parts(&self) -> Vec<usize> {
        let is_used = |&part: &usize| {
            self.pattern.count(&Form::Part(part)) + self.result.count(&Form::Part(part)) > 0
        };
        (1..self.pattern.parts().len()).filter(is_used).collect()
    }

    /// The same, with a result that computes again what it takes from the pattern.
    pub(super) fn with_parts_rebuilt(&self) -> Draft {
        let (parts, mut rebuilt) = (self.pattern.parts(), self.clone());
        rebuilt.result.edit(&mut |node| {
            if let Form::Part(part) = node.form {
                *node = parts[part].clone();
            }
        });
        rebuilt
    }

    fn type_expr(&self, ty: Type) -> TypeExpr {
        let class = if ty.is_float() { TypeClass::Float } else { TypeClass::Int };
        let index = self.generic.iter().position(|&generic| generic == ty);
        index.map_or(TypeExpr::Exact(ty), |index| TypeExpr::Variable(index as u8, class))
    }

    /// The arm that the attribute would make of its text.
    pub(super) fn rule(
        &self,
        stage: Stage,
        is_scalar: Option<fn(Matched<'_>) -> Bits>,
    ) -> &'static Rule {
        let (inputs, parts) = (self.pattern.inputs(), self.pattern.parts());
        let mut builder = Builder {
            draft: self,
            first_constant: 1 + inputs.len(),
            named_parts: self.named_parts(),
            terms: Vec::new(),
            parts: 0,
            bound: Vec::new(),
            computed: Vec::new(),
        };
        let constants = self.constants.iter().map(|bits| Type::int(bits.width()));
        let named = builder.named_parts.iter().map(|&part| parts[part].ty);
        let names: Vec<Type> =
            [self.pattern.ty].into_iter().chain(inputs).chain(constants).chain(named).collect();
        for (slot, &ty) in names.iter().enumerate() {
            builder.push(TermKind::Variable(slot as u8), ty);
        }
        let (pattern, result) =
            (builder.term(&self.pattern, true), builder.term(&self.result, false));
        let Builder { terms, computed, first_constant, .. } = builder;
        let (conditions, end) = (self.guard.clone(), first_constant + self.constants.len());
        let guard = move |found: &mut Match<'_>| {
            let root = found.value(0);
            let inputs: Vec<Matched<'_>> = (1..first_constant).map(|it| found.value(it)).collect();
            let constants: Vec<Bits> = (first_constant..end).map(|it| found.constant(it)).collect();
            let bound = Bound { root, inputs: &inputs, constants: &constants, is_scalar };
            if !conditions.iter().all(|condition| found.assume(condition.ask(&bound))) {
                return false;
            }
            for (slot, formula) in computed.iter().enumerate() {
                found.set(slot, formula.value(root.width(), &constants));
            }
            true
        };
        Rule::made(stage, Arm::made(names.len(), terms.into(), [pattern, result], Box::new(guard)))
    }
}

/// The names are the root, the inputs, the constants and the named parts, in that order.
struct Builder<'a> {
    draft: &'a Draft,
    first_constant: usize,
    named_parts: Vec<usize>,
    terms: Vec<Term>,
    /// How many parts have been met, and which constants.
    parts: usize,
    bound: Vec<usize>,
    computed: Vec<Formula>,
}

impl Builder<'_> {
    fn push(&mut self, kind: TermKind, ty: Type) -> TermId {
        self.terms.push(Term { kind, ty: self.draft.type_expr(ty), flags_if: Vec::new() });
        TermId(self.terms.len() as u16 - 1)
    }

    fn part_name(&self, part: usize) -> Option<TermId> {
        let rank = self.named_parts.iter().position(|&named| named == part)?;
        Some(TermId((self.first_constant + self.draft.constants.len() + rank) as u16))
    }

    fn term(&mut self, expr: &Expr, is_pattern: bool) -> TermId {
        let kind = match &expr.form {
            &Form::Input(index) => return TermId(1 + index as u16),
            &Form::Part(part) => {
                return self.part_name(part).expect("a part that is used has a name");
            }
            &Form::Named(index) => {
                let name = TermId((self.first_constant + index) as u16);
                if self.bound.contains(&index) {
                    return name;
                }
                self.bound.push(index);
                TermKind::Both(name, self.push(TermKind::AnyConstant, expr.ty))
            }
            &Form::Literal(bits) => literal(expr.ty, bits),
            &Form::Computed(formula) => {
                self.computed.push(formula);
                TermKind::Computed(self.computed.len() as u8 - 1)
            }
            Form::Apply(op, flags, operands) => {
                let name = self.part_name(self.parts).filter(|_| is_pattern);
                self.parts += 1;
                let operands: SmallVec<_> =
                    operands.iter().map(|operand| self.term(operand, is_pattern)).collect();
                let applied = TermKind::Apply { op: *op, operands, flags: (*flags).into() };
                match name {
                    Some(name) => TermKind::Both(name, self.push(applied, expr.ty)),
                    None => applied,
                }
            }
        };
        self.push(kind, expr.ty)
    }
}

/// An integer is signed, unless it is a truth value or a predicate.
pub(super) fn literal(ty: Type, bits: u128) -> TermKind {
    let value = Bits::new(ty.scalar_bits(), bits);
    match ty {
        _ if ty.is_float() => TermKind::Float(value.known_float().unwrap_or(0.0).to_bits()),
        _ if ty.is_int() && ty != Type::I1 => TermKind::Int(value.known_signed().unwrap_or(0)),
        _ => TermKind::Int(bits as i128),
    }
}
