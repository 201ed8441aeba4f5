//! Takes `bfloat` out of a module, for the back end and the interpreter.
//!
//! A `bfloat` is the high half of a `float`. This pass turns each into an `i16`, and its arithmetic
//! into that of floats followed by [`float_to_bfloat`](ops::float_to_bfloat()). A float has over
//! twice the precision, so rounding twice changes no sum, product, quotient or square root. Where it
//! could matter, the first rounding is *to odd*: an inexact result gets its last bit set, and so is
//! never taken for a tie.
//!
//! An `atomicrmw` keeps its float operation, which on integers means one on `bfloat`s.

use std::borrow::Cow;
use std::convert::Infallible;

use smallvec::SmallVec;

use crate::ir::{Body, Compound, Constant, GlobalKind, Kind, Module, Operands, Operation};
use crate::ir::{Type, TypedConstant, Types, Value, ValueId};
use crate::op::condition::names::{Ne, Ogt, Olt, One, Ult};
use crate::op::{Condition, Flags, Op, Shape};
use crate::ops;
use crate::transform::{Builder, expand_each};
use crate::verify::is_op_call;

/// The ops whose float result is a `bfloat` already, if their operands are.
const EXACT: [Op; 14] = [
    ops::minnum::OP,
    ops::maxnum::OP,
    ops::minimum::OP,
    ops::maximum::OP,
    ops::minimumnum::OP,
    ops::maximumnum::OP,
    ops::ffloor::OP,
    ops::fceil::OP,
    ops::ftrunc::OP,
    ops::frint::OP,
    ops::fnearbyint::OP,
    ops::froundeven::OP,
    ops::fround::OP,
    ops::canonicalize::OP,
];

const SIGN: u128 = 0x8000;

/// The module with `i16` wherever it had `bfloat`. One that has none is borrowed.
pub fn lower_bfloat(module: &Module) -> Cow<'_, Module> {
    if !module.types.has_bfloat() {
        return Cow::Borrowed(module);
    }
    let mut lowered = module.clone();
    let retyping = Retyping::new(&mut lowered.types);
    for global in &mut lowered.globals {
        match &mut global.kind {
            GlobalKind::Variable(variable) => {
                variable.initializer.iter_mut().for_each(|it| retyping.constant(variable.ty, it));
                variable.ty = retyping.of(variable.ty);
            }
            GlobalKind::Function(function) => {
                function.result = retyping.of(function.result);
                function.params.iter_mut().for_each(|param| param.ty = retyping.of(param.ty));
            }
            GlobalKind::Alias(_) => {}
        }
    }
    lowered.update_bodies(|lowered, _, _, body| retyping.body(lowered, body));
    Cow::Owned(lowered)
}

/// For each compound type of the module: the same with `i16`, and whether it is a `bfloat` or a
/// vector of them.
struct Retyping(Vec<(Type, bool)>);

impl Retyping {
    /// A type's members come before it in the table.
    fn new(types: &mut Types) -> Retyping {
        let mut done = Retyping(Vec::new());
        for ty in (0..types.count()).map(Type::compound) {
            let entry = match types.get(ty).cloned() {
                _ if types.is_bfloat(ty) => (Type::I16, true),
                Some(Compound::Vector { element, lanes, scalable }) => (
                    types.vector(done.of(element), Some((lanes, scalable))),
                    types.is_bfloat(element),
                ),
                Some(Compound::Array { element, length }) => {
                    (types.intern(Compound::Array { element: done.of(element), length }), false)
                }
                Some(Compound::Struct { name, fields, packed }) => {
                    let fields = fields.iter().map(|&field| done.of(field)).collect();
                    (types.intern(Compound::Struct { name, fields, packed }), false)
                }
                _ => (ty, false),
            };
            done.0.push(entry);
        }
        done
    }

    fn of(&self, ty: Type) -> Type {
        ty.compound_index().and_then(|index| self.0.get(index)).map_or(ty, |entry| entry.0)
    }

    fn is_bfloat(&self, ty: Type) -> bool {
        ty.compound_index().and_then(|index| self.0.get(index)).is_some_and(|entry| entry.1)
    }

    /// The reader bounds how deeply constants nest, and writes each `bfloat` in one way.
    fn constant(&self, ty: Type, constant: &mut Constant) {
        let new = self.of(ty);
        match constant {
            _ if new == ty => {}
            Constant::Zero => *constant = Constant::zero(new),
            Constant::Opaque(text) if !new.is_compound() => {
                let scalar = text.trim_start_matches("splat (bfloat ").trim_end_matches(')');
                if let Some(Ok(bits)) =
                    scalar.strip_prefix("0xR").map(|it| u128::from_str_radix(it, 16))
                {
                    *constant = Constant::Bits(bits);
                }
            }
            Constant::Elements(elements) => {
                let retype = |TypedConstant { ty, mut value }| {
                    self.constant(ty, &mut value);
                    TypedConstant { ty: self.of(ty), value }
                };
                let elements: Vec<_> = elements.iter().cloned().map(retype).collect();
                *constant = match new.lanes() {
                    Some(_) => Constant::vector(elements),
                    None => Constant::Elements(elements.into()),
                };
            }
            _ => {}
        }
    }

    fn body(&self, module: &Module, body: &mut Body) {
        let was_bfloat: Vec<bool> = body.values.iter().map(|it| self.is_bfloat(it.ty)).collect();
        for value in &mut body.values {
            match &mut value.kind {
                Kind::Constant(constant) => self.constant(value.ty, constant),
                Kind::Phi(_) | Kind::Op(_) if self.of(value.ty) != value.ty => {
                    value.flags = value.flags.without(Flags::FAST_MATH);
                }
                _ => {}
            }
            value.ty = self.of(value.ty);
        }
        let Ok(()) = expand_each::<Infallible>(body, |builder, id| {
            if !builder[id].operands.iter().chain([&id]).any(|it| was_bfloat[it.index()]) {
                return Ok(None);
            }
            let (first_new, position) = (builder.values.len(), builder[id].position);
            let result = Lowering { builder, was_bfloat: &was_bfloat }.instruction(module, id);
            builder.values[first_new..].iter_mut().for_each(|new| new.position = position);
            Ok(result)
        });
    }
}

struct Lowering<'a, 'b> {
    builder: &'a mut Builder<'b>,
    was_bfloat: &'a [bool],
}

impl Lowering<'_, '_> {
    /// The value that replaces an instruction, if it is one that we know.
    fn instruction(&mut self, module: &Module, id: ValueId) -> Option<ValueId> {
        let value = self.builder[id].clone();
        let mut operands = value.operands.clone();
        if operands.iter().chain([&id]).any(|&it| self.builder[it].ty.is_compound()) {
            return None;
        }
        match &value.kind {
            Kind::Other(other) => {
                let Operation { op, flags, predicate } = other.operation?;
                if let Some(code) = predicate {
                    operands.insert(0, self.builder.bits(Type::FLOAT_CONDITION, code));
                }
                self.apply(op, flags, &operands, id)
            }
            Kind::Call(call) if call.bundles.is_empty() => {
                let name = module.callee_name(&value)?;
                let fits = |op: Op, as_type: &dyn Fn(ValueId) -> Type| {
                    let types: SmallVec<[Type; 4]> =
                        operands.iter().map(|&it| as_type(it)).collect();
                    let mut operands = operands.iter().enumerate();
                    is_op_call(&module.types, op, &types, as_type(id))
                        && operands.all(|(at, &it)| {
                            !op.is_immediate(at) || self.builder[it].bits().is_some()
                        })
                };
                let ops = Op::of_intrinsic(name);
                if let Some(&op) = ops.iter().find(|&&op| fits(op, &|it| self.builder[it].ty)) {
                    return Some(self.builder.op(op, value.ty, &operands));
                }
                let is_lanewise = |op: &&Op| op.shape() == Shape::Lanewise;
                let op = *ops
                    .iter()
                    .filter(is_lanewise)
                    .find(|&&op| fits(op, &|it| self.as_float(it)))?;
                self.apply(op, value.flags & op.flags(), &operands, id)
            }
            _ => None,
        }
    }

    fn is_bfloat(&self, id: ValueId) -> bool {
        self.was_bfloat.get(id.index()) == Some(&true)
    }

    /// A value's type, with `float` where it had `bfloat`.
    fn as_float(&self, id: ValueId) -> Type {
        let ty = self.builder[id].ty;
        if self.is_bfloat(id) { Type::F32.with_lanes(ty.lanes()) } else { ty }
    }

    fn apply(
        &mut self,
        op: Op,
        flags: Flags,
        operands: &[ValueId],
        id: ValueId,
    ) -> Option<ValueId> {
        let (ty, is) = (self.builder[id].ty, |other: Op| op == other);
        Some(match *operands {
            [from] if is(ops::bitcast::OP) || is(ops::reshape::OP) => match self.builder[from].ty {
                same if same == ty => from,
                other if other.lanes() == ty.lanes() => {
                    self.builder.op(ops::bitcast::OP, ty, &[from])
                }
                _ => self.builder.op(ops::reshape::OP, ty, &[from]),
            },
            _ if op.shape() != Shape::Lanewise || is(ops::select::OP) || is(ops::freeze::OP) => {
                self.builder.op(op, ty, operands)
            }
            [x] if is(ops::fneg::OP) => self.with(ops::xor::OP, x, SIGN),
            [x] if is(ops::fabs::OP) => self.with(ops::and::OP, x, SIGN - 1),
            [x, y] if is(ops::copysign::OP) => {
                let parts =
                    [self.with(ops::and::OP, x, SIGN - 1), self.with(ops::and::OP, y, SIGN)];
                self.binary(ops::or::OP, parts)
            }
            [x] if is(ops::fpext::OP) && ty.element() == Type::F32 => self.widened(x),
            [x] if is(ops::fptrunc::OP) => self.rounded(x),
            [x] if is(ops::sitofp::OP) || is(ops::uitofp::OP) => {
                let float = self.integer_as_float(op, x)?;
                self.rounded(float)
            }
            [a, b, c] if is(ops::fma::OP) => {
                let sum = self.fused([a, b, c]);
                self.rounded(sum)
            }
            [a, b, c] if is(ops::fmuladd::OP) => {
                let factors = [a, b].map(|it| self.widened(it));
                let product = self.builder.binary(ops::fmul::OP, flags, factors[0], factors[1]);
                let product = self.rounded(product);
                let terms = [product, c].map(|it| self.widened(it));
                let sum = self.builder.binary(ops::fadd::OP, flags, terms[0], terms[1]);
                self.rounded(sum)
            }
            _ => {
                let widen = |&it: &ValueId| if self.is_bfloat(it) { self.widened(it) } else { it };
                let floats: Operands = operands.iter().map(widen).collect();
                let value = Value::new(Kind::Op(op), self.as_float(id), &floats).with_flags(flags);
                let result = self.builder.push(value);
                match self.is_bfloat(id) {
                    false => result,
                    true if EXACT.contains(&op) => {
                        let word = self.cast(ops::bitcast::OP, Type::I32, result);
                        let high = self.with(ops::lshr::OP, word, 16);
                        self.cast(ops::trunc::OP, Type::I16, high)
                    }
                    true => self.rounded(result),
                }
            }
        })
    }

    fn cast(&mut self, op: Op, element: Type, x: ValueId) -> ValueId {
        let ty = element.with_lanes(self.builder[x].ty.lanes());
        self.builder.op(op, ty, &[x])
    }

    fn binary(&mut self, op: Op, [a, b]: [ValueId; 2]) -> ValueId {
        self.builder.binary(op, Flags::NONE, a, b)
    }

    fn with(&mut self, op: Op, a: ValueId, constant: u128) -> ValueId {
        self.builder.binary_with(op, Flags::NONE, a, constant)
    }

    fn compare<const INT: bool, const FLOAT: bool>(
        &mut self,
        predicate: Condition<INT, FLOAT>,
        [a, b]: [ValueId; 2],
    ) -> ValueId {
        let ty = self.builder[a].ty;
        let (op, kind) = match ty.is_float() {
            true => (ops::fcmp::OP, Type::FLOAT_CONDITION),
            false => (ops::icmp::OP, Type::INT_CONDITION),
        };
        let predicate = self.builder.bits(kind, predicate.code());
        self.builder.op(op, Type::I1.with_lanes(ty.lanes()), &[predicate, a, b])
    }

    fn zero_like(&mut self, x: ValueId) -> ValueId {
        let ty = self.builder[x].ty;
        self.builder.bits(ty, 0)
    }

    fn widened(&mut self, bits: ValueId) -> ValueId {
        let word = self.cast(ops::zext::OP, Type::I32, bits);
        let word = self.builder.binary_with(ops::shl::OP, Flags::NUW, word, 16);
        self.cast(ops::bitcast::OP, Type::F32, word)
    }

    /// The `bfloat` nearest to a float or a double.
    fn rounded(&mut self, exact: ValueId) -> ValueId {
        let mut float = exact;
        if self.builder[exact].ty.element() == Type::F64 {
            let nearest = self.cast(ops::fptrunc::OP, Type::F32, exact);
            let back = self.cast(ops::fpext::OP, Type::F64, nearest);
            let sizes = [back, exact].map(|it| self.cast(ops::fabs::OP, Type::F64, it));
            let (is_inexact, is_beyond) = (self.compare(One, sizes), self.compare(Ogt, sizes));
            float = self.made_odd(nearest, is_inexact, is_beyond);
        }
        self.cast(ops::float_to_bfloat::OP, Type::I16, float)
    }

    /// Turns a float that was rounded to nearest into the one that is rounded to odd. It
    /// `is_beyond` the exact value if it is further from zero.
    fn made_odd(&mut self, nearest: ValueId, is_inexact: ValueId, is_beyond: ValueId) -> ValueId {
        let float = self.builder[nearest].ty.element();
        let int = Type::int(float.scalar_bits());
        let bits = self.cast(ops::bitcast::OP, int, nearest);
        let [last, back] = [is_inexact, is_beyond].map(|it| self.cast(ops::zext::OP, int, it));
        let truncated = self.binary(ops::sub::OP, [bits, back]);
        let odd = self.binary(ops::or::OP, [truncated, last]);
        self.cast(ops::bitcast::OP, float, odd)
    }

    /// `a * b + c` as a double that is rounded to odd. The product is exact, and Knuth's two-sum
    /// gives the error of the sum.
    fn fused(&mut self, operands: [ValueId; 3]) -> ValueId {
        let [a, b, c] = operands.map(|bits| {
            let float = self.widened(bits);
            self.cast(ops::fpext::OP, Type::F64, float)
        });
        let product = self.binary(ops::fmul::OP, [a, b]);
        let sum = self.binary(ops::fadd::OP, [product, c]);
        let second = self.binary(ops::fsub::OP, [sum, product]);
        let first = self.binary(ops::fsub::OP, [sum, second]);
        let errors = [[product, first], [c, second]].map(|it| self.binary(ops::fsub::OP, it));
        let error = self.binary(ops::fadd::OP, errors);
        let (zero, direction) = (self.zero_like(sum), self.binary(ops::fmul::OP, [error, sum]));
        let (is_inexact, is_beyond) =
            (self.compare(One, [error, zero]), self.compare(Olt, [direction, zero]));
        self.made_odd(sum, is_inexact, is_beyond)
    }

    /// A float or a double that rounds to the same `bfloat` as an integer does.
    fn integer_as_float(&mut self, op: Op, x: ValueId) -> Option<ValueId> {
        let ty = self.builder[x].ty;
        match ty.scalar_bits() {
            ..=24 => Some(self.cast(op, Type::F32, x)),
            25..=53 => Some(self.cast(op, Type::F64, x)),
            54..=64 => {
                // One bit stands for the lowest twelve of an integer that no double may hold.
                let (low, zero) = (self.with(ops::and::OP, x, 0xfff), self.zero_like(x));
                let any = self.compare(Ne, [low, zero]);
                let any = self.cast(ops::zext::OP, ty.element(), any);
                let parts = [self.with(ops::and::OP, x, !0xfff), self.with(ops::shl::OP, any, 11)];
                let short = self.binary(ops::or::OP, parts);
                let bias = if op == ops::sitofp::OP { 1 << 50 } else { 0 };
                let biased = [self.with(ops::add::OP, x, bias), self.builder.bits(ty, 1 << 51)];
                let is_small = self.compare(Ult, biased);
                let exact = self.builder.select(is_small, x, short);
                Some(self.cast(op, Type::F64, exact))
            }
            _ => None,
        }
    }
}
