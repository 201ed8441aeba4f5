//! The ops and the constants from which the search builds results.
//!
//! It takes a cut, and gives the cheap generic ops at the cut's types, the cut's own ops, the
//! target's instructions that no generic op is the same as, and constants that are akin to the cut's.

use std::mem::swap;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::condition::samples;
use super::expr::{Expr, Form};
use super::formula::{NAMES, Sort};
use crate::ir::{Type, TypeKind};
use crate::op::condition::names::{Eq, Ne, Sle, Slt, Ule, Ult};
use crate::op::{Commute, Effect, FirstChoice, Flags, Op, Scalar, TypeExpr, conditions};
use crate::ops;
use crate::semantics::{Bits, FloatMode};

const ON_BITS: &[Op] = &[ops::and::OP, ops::or::OP, ops::xor::OP, ops::select::OP];

#[rustfmt::skip]
const ON_INTEGERS: &[Op] = &[
    ops::add::OP, ops::sub::OP, ops::and::OP, ops::or::OP, ops::xor::OP, ops::shl::OP, ops::lshr::OP,
    ops::ashr::OP, ops::mul::OP, ops::select::OP, ops::smin::OP, ops::smax::OP, ops::umin::OP,
    ops::umax::OP, ops::uadd_sat::OP, ops::usub_sat::OP, ops::fshl::OP,
];

#[rustfmt::skip]
const ON_FLOATS: &[Op] = &[
    ops::fneg::OP, ops::fabs::OP, ops::select::OP, ops::copysign::OP, ops::fadd::OP, ops::fsub::OP,
    ops::fmul::OP, ops::fma::OP,  ops::ftrunc::OP, ops::ffloor::OP,
];

#[rustfmt::skip]
const CASTS: &[Op] = &[
    ops::zext::OP, ops::sext::OP, ops::trunc::OP, ops::bitcast::OP, ops::fptosi_sat::OP,
    ops::fptoui_sat::OP, ops::sitofp::OP, ops::uitofp::OP, ops::fpext::OP, ops::fptrunc::OP,
];

/// An op at some types. Its operands are inputs, which the search fills in, and fixed literals.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Template(pub(super) Expr);

impl Template {
    /// `fixed` gives the operands that are literals.
    fn new(op: Op, ty: Type, operands: &[Type], fixed: &dyn Fn(usize) -> Option<u128>) -> Template {
        let mut holes = 0..;
        let operand = |(index, &ty): (usize, &Type)| match fixed(index) {
            Some(bits) => Expr::literal(ty, bits),
            None => Expr::new(ty, Form::Input(holes.next().unwrap_or(0))),
        };
        Template(Expr::apply(op, ty, operands.iter().enumerate().map(operand).collect()))
    }

    /// The op with `ty` for each of its generic types.
    fn at(op: Op, ty: Type, fixed: &dyn Fn(usize) -> Option<u128>) -> Option<Template> {
        let resolve = |it: &TypeExpr| if let TypeExpr::Exact(exact) = *it { exact } else { ty };
        let types: Vec<Type> = op.signature().iter().map(resolve).collect();
        let (&result, operands) = types.split_last()?;
        Some(Template::new(op, result, operands, fixed))
    }

    /// Whether its first two holes may change places.
    pub(super) fn commutes(&self) -> bool {
        self.0.op().is_some_and(|op| op.commute() == Commute::Operands)
    }

    pub(super) fn filled(&self, holes: &[Expr]) -> Expr {
        let operand = |operand: &Expr| match operand.form {
            Form::Input(hole) => holes[hole].clone(),
            _ => operand.clone(),
        };
        let mut operands: Vec<Expr> = self.0.operands().iter().map(operand).collect();
        let Some(op) = self.0.op() else { return self.0.clone() };
        // A constant goes on the right, as it does in the e-graph.
        match (op.commute(), &mut operands[..]) {
            (Commute::Operands, [left, right, ..]) if left.bits().is_some() => swap(left, right),
            (Commute::Comparison, [predicate, left, right]) if left.bits().is_some() => {
                let code = predicate.bits().and_then(|code| code.swapped().known());
                *predicate = Expr::literal(predicate.ty, code.unwrap_or(0));
                swap(left, right);
            }
            _ => {}
        }
        Expr::apply(op, self.0.ty, operands)
    }

    /// Its value, whether or not that is poison.
    #[inline]
    pub(super) fn compute(&self, holes: [u64; 3], mode: FloatMode) -> u64 {
        let Form::Apply(op, _, operands) = &self.0.form else { return 0 };
        if *op == ops::select::OP {
            return if holes[0] == 0 { holes[2] } else { holes[1] };
        }
        let mut bits = [Bits::FALSE; 3];
        for (bits, operand) in bits.iter_mut().zip(operands) {
            let value = match operand.form {
                Form::Input(hole) => holes[hole].into(),
                Form::Literal(value) => value,
                _ => 0,
            };
            *bits = Bits::new(operand.ty.scalar_bits(), value);
        }
        let value = if op.effect() == Effect::Pure {
            op.compute(&mut bits[..operands.len()], self.0.ty, mode)
        } else {
            let scalars = operands.iter().zip(bits).map(|(it, bits)| Scalar::new(it.ty, bits));
            let scalars: SmallVec<[Scalar; 4]> = scalars.collect();
            op.evaluate(&scalars, self.0.ty, Flags::NONE, mode, &mut FirstChoice)
                .map(|outcome| outcome.value.bits)
        };
        value.and_then(Bits::known).unwrap_or(0) as u64
    }

    /// Its types, and its values on some inputs. Either order of two operands gives the same.
    fn behaviour(&self) -> (Vec<Type>, Vec<u64>) {
        let holes = self.0.inputs();
        let values = |is_swapped: bool| -> Vec<u64> {
            let value = |sample: Vec<Scalar>| {
                let mut inputs = [0; 3];
                for (input, scalar) in inputs.iter_mut().zip(sample) {
                    *input = scalar.bits.known().unwrap_or(0) as u64;
                }
                inputs.swap(0, usize::from(is_swapped));
                self.compute(inputs, FloatMode::default())
            };
            samples(&self.0, &[], &[]).take(512).map(value).collect()
        };
        let mut both = [values(false), values(matches!(holes[..], [a, b] if a == b))];
        both.sort();
        ([&holes[..], &[self.0.ty]].concat(), both.concat())
    }
}

/// The cheap generic ops on some types.
fn generic(types: &[Type]) -> Vec<Template> {
    let mut all = Vec::new();
    for &ty in types {
        let plain = match ty {
            Type::I1 => ON_BITS,
            _ if ty.is_int() => ON_INTEGERS,
            _ => ON_FLOATS,
        };
        all.extend(plain.iter().filter_map(|&op| Template::at(op, ty, &|_| None)));
        let compare = |op: Op, code: u128| Template::at(op, ty, &|at| (at == 0).then_some(code));
        if ty.is_float() {
            // The others are these with swapped operands, or constant.
            let is_kept = |code: &u128| ![0, 2, 3, 10, 11, 15].contains(code);
            let codes = conditions(Type::FLOAT_CONDITION).map(|it| it.0).filter(is_kept);
            all.extend(codes.filter_map(|code| compare(ops::fcmp::OP, code)));
        } else if ty != Type::I1 {
            let codes = [Eq.code(), Ne.code(), Slt.code(), Ult.code(), Sle.code(), Ule.code()];
            all.extend(codes.into_iter().filter_map(|code| compare(ops::icmp::OP, code)));
            all.extend(Template::at(ops::abs::OP, ty, &|at| (at == 1).then_some(0)));
        }
        for &from in types.iter().filter(|&&from| from != ty) {
            let fits = |op: &&Op| op.accepts(&[from], ty) && op.as_built(&[from], ty).is_some();
            let casts = CASTS.iter().filter(fits);
            all.extend(casts.map(|&op| Template::new(op, ty, &[from], &|_| None)));
        }
    }
    all
}

/// The instructions that do what neither a generic op nor an earlier instruction does.
pub(super) fn distinct(mut instructions: Vec<Op>) -> Vec<Template> {
    const TYPES: [Type; 7] =
        [Type::I1, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];
    instructions.sort();
    let is_plain = |op: &Op| {
        let is_number = |it: &TypeExpr| !matches!(it, TypeExpr::Exact(ty) if !TYPES.contains(ty));
        (op.has_meaning() && op.effect() == Effect::Pure && !op.definition().hides_poison)
            && (1..=3).contains(&op.arity())
            && op.signature().iter().all(is_number)
            && !(0..op.arity()).any(|index| op.is_immediate(index))
    };
    let mut seen: FxHashSet<_> = generic(&TYPES).iter().map(Template::behaviour).collect();
    let plain = instructions.into_iter().filter(is_plain);
    let templates = plain.filter_map(|op| Template::at(op, Type::I32, &|_| None));
    templates.filter(|template| seen.insert(template.behaviour())).collect()
}

/// The ops to try for a pattern.
pub(super) fn templates(pattern: &Expr, instructions: &[Template]) -> Vec<Template> {
    let mut types = pattern.types();
    types.extend((!types.contains(&Type::I1)).then_some(Type::I1));
    let mut all = generic(&types);
    for part in pattern.parts() {
        let (Some(op), operands) = (part.op(), part.operands()) else { continue };
        let fixed = |at: usize| {
            let is_fixed = op.is_immediate(at) || operands[at].ty.kind() == TypeKind::Condition;
            operands[at].bits().filter(|_| is_fixed)?.known()
        };
        let operands: Vec<Type> = operands.iter().map(|operand| operand.ty).collect();
        let own = Template::new(op, part.ty, &operands, &fixed);
        all.extend((op.commute() != Commute::Comparison && !all.contains(&own)).then_some(own));
    }
    let fits = |it: &&Template| it.0.types().iter().all(|ty| types.contains(ty));
    all.extend(instructions.iter().filter(fits).cloned());
    all
}

/// The distinct integers of a pattern that a rule could name.
pub(super) fn nameable_constants(pattern: &Expr) -> Vec<Bits> {
    let mut found = Vec::new();
    pattern.clone().edit(&mut |node| {
        let bits =
            node.bits().filter(|it| node.ty.is_int() && it.width() > 1 && !found.contains(it));
        found.extend(bits);
    });
    found.truncate(NAMES.len());
    found
}

/// The constants of a type to try for a pattern: a few that go anywhere, and more for a lone op.
pub(super) fn constants(pattern: &Expr, ty: Type) -> [Vec<u128>; 2] {
    const FEW: usize = 14;
    const MORE: usize = 160;
    let width = ty.scalar_bits();
    let literals = pattern.nodes().into_iter().filter(|node| node.ty == ty).filter_map(Expr::bits);
    let mut likely: Vec<Bits> = literals.collect();
    let mut others = Vec::new();
    if ty.is_float() {
        likely.extend([0.0, 1.0].map(|value| Bits::float(width, value)));
        others.extend(likely.iter().map(|bits| bits.fneg()));
    } else {
        let own = nameable_constants(pattern);
        likely.extend([0, 1, u128::MAX].map(|value| Bits::new(width, value)));
        // Two shifts by one amount add up like any others.
        let twice = [&own[..], &own[..own.len().min(3)]].concat();
        let formulas = Sort::Value.formulas(&twice);
        others.extend(formulas.iter().map(|it| it.value(width, &twice).zext(width)));
        let is_amount = |bits: &Bits| bits.known().is_some_and(|it| it < width.into());
        let amounts: Vec<Bits> = own.iter().map(|it| it.zext(width)).filter(is_amount).collect();
        likely.extend(amounts.iter().flat_map(|&a| [a, -a + width]));
        for (index, &a) in amounts.iter().enumerate() {
            let sums = amounts[..=index].iter().flat_map(|&b| [a + b, -(a + b) + width]);
            likely.extend(sums.filter(is_amount));
        }
        likely.extend(others.iter().take(FEW * 4));
    }
    let mut seen = FxHashSet::default();
    let all = likely.iter().chain(&others).filter_map(|bits| bits.known());
    let mut few: Vec<u128> = all.filter(|&bits| seen.insert(bits)).take(FEW + MORE).collect();
    let more = few.split_off(few.len().min(if ty.is_float() { likely.len() } else { FEW }));
    [few, more]
}
