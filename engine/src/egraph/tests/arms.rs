//! Every arm of the folds fires, on an input that is made from its own pattern.
//!
//! The facts come from the real analyses, so a guard that they can never satisfy fails here.
//! An arm that moves lanes or touches memory needs a real function, and has a file test instead.

use rayon::prelude::*;

use super::*;
use crate::cfg::Cfg;
use crate::graph::Point;
use crate::ir::{BlockId, Body, Constant};
use crate::op::sample::Random;
use crate::op::{Flags, Op, TypeClass, TypeExpr};
use crate::ops::*;
use crate::pattern::{TermId, TermKind, literal_bits};
use crate::rule::{Arm, Phase, Rule, RuleFilter};
use crate::semantics::Bits;

const ATTEMPTS: u64 = 200_000;

/// These need pointers, widths or masked tests that are not drawn here. `tests/files/opt/rare_shapes.ll` has them.
const WITH_FILE_TESTS: [&str; 4] =
    ["compared_across_precision", "gather_bit_tests", "reversal_across_cast", "zero_address"];

struct Generator<'a, 'r> {
    rewriter: Rewriter<'r>,
    arm: &'a Arm,
    random: Random,
    types: [Option<Type>; Arm::MAX_TYPES],
    names: [Option<Id>; Arm::MAX_NAMES],
    /// The values and the constants so far, which later ones may be akin to.
    values: Vec<Id>,
    constants: Vec<Bits>,
}

impl Generator<'_, '_> {
    fn ty(&mut self, ty: TypeExpr) -> Type {
        match ty {
            TypeExpr::Exact(ty) => ty,
            TypeExpr::Computed { variable, .. } => {
                let generic =
                    [self.ty(TypeExpr::Variable(variable, TypeClass::Int)); Arm::MAX_TYPES];
                ty.resolve(&generic).unwrap_or(Type::I1)
            }
            TypeExpr::Variable(index, class) => {
                let any = match class {
                    TypeClass::Float => self.random.among(&[Type::F16, Type::F32]),
                    _ => Type::int(self.random.among(&[2, 3, 3, 4, 4, 16])),
                };
                *self.types[usize::from(index)].get_or_insert(any)
            }
        }
    }

    fn constant(&mut self, ty: Type) -> Option<Id> {
        let bits = self.random.value(ty, &self.constants);
        self.constants.push(bits);
        Some(self.rewriter.add_bits(ty, bits.known()?))
    }

    fn node(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Id]) -> Id {
        let node = Node::new(op, ty, flags, operands);
        let point = if self.rewriter.must_be_pinned(&node) || op == phi::OP { 1 } else { 0 };
        self.rewriter.egraph.add(node.pinned(Point::new(point)))
    }

    /// Something of which the analyses know a little, or nothing.
    fn value(&mut self, ty: Type) -> Option<Id> {
        if ty == Type::EDGE {
            let edge = input(&mut self.rewriter, ty);
            self.rewriter.graph_mut().class_mut(edge).latest = Point::new(1);
            return Some(edge);
        } else if !ty.is_int() && !ty.is_float() || self.random.one_in(4) {
            return self.constant(ty);
        }
        let earlier = (!self.values.is_empty()).then(|| self.random.among(&self.values));
        let fresh = input(&mut self.rewriter, ty);
        let facts = &mut self.rewriter.graph_mut().class_mut(fresh).facts;
        (facts.never_poison, facts.never_undef) = (true, true);
        let earlier_ty = earlier.map(|id| self.rewriter.graph().node(id).ty());
        let value = match self.random.below(6) {
            0 if earlier_ty == Some(ty) => earlier?,
            1 | 2 if ty == Type::I1 => {
                let tested = self
                    .values
                    .iter()
                    .copied()
                    .find(|&id| self.rewriter.graph().node(id).ty().scalar_bits() > 1);
                let tested = tested.unwrap_or_else(|| input(&mut self.rewriter, Type::int(2)));
                self.values.push(tested);
                let compared = self.rewriter.graph().node(tested).ty();
                let operands =
                    [self.constant(Type::INT_CONDITION)?, tested, self.constant(compared)?];
                self.node(icmp::OP, ty, Flags::NONE, &operands)
            }
            1 | 2 if ty.is_int() => {
                let operands = [fresh, self.constant(ty)?];
                let op = self.random.among(&[and::OP, or::OP, xor::OP, ashr::OP]);
                self.node(op, ty, Flags::NONE, &operands)
            }
            3 if ty.is_int() && ty != Type::I1 => {
                let narrow = input(&mut self.rewriter, Type::I1);
                self.node(zext::OP, ty, Flags::NONE, &[narrow])
            }
            _ => fresh,
        };
        self.values.push(value);
        Some(value)
    }

    fn term(&mut self, id: TermId) -> Option<Id> {
        let term = self.arm.term(id);
        let ty = self.ty(term.ty);
        Some(match &term.kind {
            &TermKind::Variable(slot) => {
                let known = self.names[usize::from(slot)].or_else(|| self.value(ty))?;
                *self.names[usize::from(slot)].insert(known)
            }
            &TermKind::Both(name, pattern) => {
                let known = self.names[name.index()].or_else(|| self.term(pattern))?;
                *self.names[name.index()].insert(known)
            }
            &TermKind::Either(a, b) => {
                let chosen = self.random.among(&[a, b]);
                self.term(chosen)?
            }
            TermKind::Wildcard => self.value(ty)?,
            TermKind::AnyConstant => self.constant(ty)?,
            TermKind::Poison => self.rewriter.add_constant(ty, &Constant::Poison),
            TermKind::Undef => self.rewriter.add_constant(ty, &Constant::Undef),
            TermKind::Apply { op, operands, flags } => {
                let operands = operands
                    .iter()
                    .map(|&operand| self.term(operand))
                    .collect::<Option<Vec<Id>>>()?;
                let from = self.rewriter.graph().node(operands[0]).ty().scalar_bits();
                let is_misfit =
                    op.resizing().is_some_and(|wanted| ty.scalar_bits().cmp(&from) != wanted);
                if is_misfit || (*op == bswap::OP && from != 16) {
                    return None;
                }
                self.node(*op, ty, flags.fixed, &operands)
            }
            literal => self.rewriter.add_bits(ty, literal_bits(literal, ty)?),
        })
    }
}

fn fires(rules: &RuleSet, arm: &Arm, triangle: &Cfg, seed: u64) -> bool {
    let (rewriter, random) = (rewriter(rules), Random::new(seed));
    let (types, names) = Default::default();
    let mut generator = Generator {
        rewriter,
        arm,
        random,
        types,
        names,
        values: Vec::new(),
        constants: Vec::new(),
    };
    let Some(root) = generator.term(arm.pattern) else { return false };
    generator.rewriter.blocks = vec![Body::ENTRY, BlockId::new(2)];
    generator.rewriter.cfg = arm.pattern_ops().any(|op| op == phi::OP).then(|| triangle.clone());
    let mut offers = Default::default();
    for phase in [Phase::Combine, Phase::Undirected] {
        generator.rewriter.offers(root, phase, &mut offers);
    }
    offers.iter().any(|offer| std::ptr::eq(rules.arm(offer.arm).arm, arm))
}

#[test]
fn every_arm_of_the_folds_fires() {
    let is_fold = |rule: &&Rule| {
        rule.module().contains("::folds::") && !WITH_FILE_TESTS.contains(&rule.name())
    };
    let folds: Vec<&Rule> = Rule::all().iter().filter(is_fold).collect();
    let source = "define void @f(i1 %c) {
        br i1 %c, label %side, label %join
        side: br label %join
        join: ret void }";
    let module = crate::text::parse(source).unwrap();
    let triangle = &Cfg::new(module.definitions().next().unwrap().2);
    let silent = folds.par_iter().flat_map_iter(|rule| {
        let rules = RuleSet::generic(&RuleFilter::new().only(rule.name())).unwrap();
        let silent = rule
            .arms()
            .iter()
            .filter(|arm| !arm.domain().moves_lanes)
            .filter(move |arm| !(0..ATTEMPTS).any(|seed| fires(&rules, arm, triangle, seed)));
        silent.map(|arm| format!("{}: {}", rule.name(), arm.text()))
    });
    let silent: Vec<String> = silent.collect();
    assert!(folds.len() > 50 && silent.is_empty(), "{silent:#?}");
}
