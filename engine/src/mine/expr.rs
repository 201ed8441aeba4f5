//! Small expressions, as the two sides of a rule in the making, and their values.

use smallvec::SmallVec;

use super::formula::Formula;
use crate::ir::{Type, TypeKind};
use crate::op::{FirstChoice, Flags, Op, Scalar};
use crate::semantics::{Bits, FloatMode};

/// An expression on scalars.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Expr {
    pub(super) ty: Type,
    pub(super) form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// Any value. Inputs are numbered as they first occur in the pattern.
    Input(usize),
    Literal(u128),
    /// Any constant, in a pattern.
    Named(usize),
    /// A function of those constants, in a result.
    Computed(Formula),
    /// The op of the pattern that has this index in [`Expr::parts`], once more.
    Part(usize),
    Apply(Op, Flags, Vec<Expr>),
}

impl Expr {
    pub(super) fn new(ty: Type, form: Form) -> Expr {
        Expr { ty, form }
    }

    pub(super) fn literal(ty: Type, bits: u128) -> Expr {
        Expr::new(ty, Form::Literal(bits & crate::graph::low_bits(ty.scalar_bits())))
    }

    pub(super) fn apply(op: Op, ty: Type, operands: Vec<Expr>) -> Expr {
        Expr::new(ty, Form::Apply(op, Flags::NONE, operands))
    }

    pub(super) fn op(&self) -> Option<Op> {
        if let Form::Apply(op, ..) = self.form { Some(op) } else { None }
    }

    pub(super) fn operands(&self) -> &[Expr] {
        if let Form::Apply(_, _, operands) = &self.form { operands } else { &[] }
    }

    /// It and all that is under it, each before its operands.
    pub(super) fn nodes(&self) -> Vec<&Expr> {
        let (mut nodes, mut open) = (Vec::new(), vec![self]);
        while let Some(node) = open.pop() {
            nodes.push(node);
            open.extend(node.operands().iter().rev());
        }
        nodes
    }

    /// The nodes that apply an op, in the same order.
    pub(super) fn parts(&self) -> Vec<&Expr> {
        self.nodes().into_iter().filter(|node| node.op().is_some()).collect()
    }

    pub(super) fn count(&self, form: &Form) -> usize {
        self.nodes().iter().filter(|node| node.form == *form).count()
    }

    /// The type of each input.
    pub(super) fn inputs(&self) -> Vec<Type> {
        let mut types = Vec::new();
        for node in self.nodes() {
            types.extend((node.form == Form::Input(types.len())).then_some(node.ty));
        }
        types
    }

    /// The types of its values, as they first occur. A predicate is no value.
    pub(super) fn types(&self) -> Vec<Type> {
        let mut types = Vec::new();
        for ty in self.nodes().iter().map(|node| node.ty) {
            types.extend((ty.kind() != TypeKind::Condition && !types.contains(&ty)).then_some(ty));
        }
        types
    }

    /// Its bits, if it is a literal.
    pub(super) fn bits(&self) -> Option<Bits> {
        let Form::Literal(bits) = self.form else { return None };
        Some(Bits::new(self.ty.scalar_bits(), bits))
    }

    /// Lets `change` have each node, in the order of [`Expr::nodes`]. It does not see predicates and
    /// immediates, which belong to their op.
    pub(super) fn edit(&mut self, change: &mut dyn FnMut(&mut Expr)) {
        change(self);
        if let Form::Apply(op, _, operands) = &mut self.form {
            for (index, operand) in operands.iter_mut().enumerate() {
                if !op.is_immediate(index) && operand.ty.kind() != TypeKind::Condition {
                    operand.edit(change);
                }
            }
        }
    }
}

/// One evaluation of a pattern, and then of results for it.
pub(super) struct Run<'a> {
    inputs: &'a [Scalar],
    constants: &'a [Bits],
    mode: FloatMode,
    root: Type,
    /// The value of each part of the pattern.
    pub(super) parts: SmallVec<[Scalar; 8]>,
    /// The sign of a zero is open in the pattern.
    has_nsz: bool,
}

impl<'a> Run<'a> {
    /// Evaluates a pattern. There is no run if its behaviour is undefined.
    pub(super) fn new(
        pattern: &Expr,
        inputs: &'a [Scalar],
        constants: &'a [Bits],
        mode: FloatMode,
    ) -> Option<Run<'a>> {
        let mut run = Run {
            inputs,
            constants,
            mode,
            root: pattern.ty,
            parts: SmallVec::new(),
            has_nsz: false,
        };
        run.value(pattern, true)?;
        Some(run)
    }

    /// The pattern's value.
    pub(super) fn root(&self) -> Scalar {
        self.parts[0]
    }

    /// Whether a result may stand for the pattern here. The prover has the last word on NaNs and zeros.
    pub(super) fn allows(&mut self, result: &Expr) -> bool {
        let old = self.root();
        self.value(result, false).is_some_and(|new| {
            let both = |test: fn(Bits) -> Bits| (test(old.bits) & test(new.bits)).is_true();
            let is_alike =
                || old.ty.is_float() && (both(Bits::is_nan) || self.has_nsz && both(Bits::is_zero));
            old.poison.is_true() || !new.poison.is_true() && (old.bits == new.bits || is_alike())
        })
    }

    fn value(&mut self, expr: &Expr, is_pattern: bool) -> Option<Scalar> {
        let width = expr.ty.scalar_bits();
        let bits = match &expr.form {
            &Form::Input(index) => return Some(self.inputs[index]),
            &Form::Part(index) => return Some(self.parts[index]),
            &Form::Literal(bits) => Bits::new(width, bits),
            &Form::Named(index) => self.constants[index],
            Form::Computed(formula) => {
                formula.value(self.root.scalar_bits(), self.constants).zext(width)
            }
            Form::Apply(op, flags, operands) => {
                let index = self.parts.len();
                if is_pattern {
                    self.parts.push(Scalar::new(expr.ty, Bits::FALSE));
                    self.has_nsz |= flags.contains(Flags::NSZ);
                }
                let mut values = SmallVec::<[Scalar; 4]>::new();
                for operand in operands {
                    values.push(self.value(operand, is_pattern)?);
                }
                let outcome = op.evaluate(&values, expr.ty, *flags, self.mode, &mut FirstChoice)?;
                if is_pattern {
                    self.parts[index] = outcome.value;
                }
                return (!outcome.undefined.is_true()).then_some(outcome.value);
            }
        };
        Some(Scalar::new(expr.ty, bits))
    }
}
