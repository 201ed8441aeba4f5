//! Lowers the generic intrinsics that are not ops. It takes a call, finds the intrinsic by name,
//! and gives the scalar ops that it comes down to. A hint gives none, and an unknown call is kept.

use smallvec::smallvec;

use super::{Outcome, Parts, Scalarizer};
use crate::ir::{Kind, Type, Value, ValueId};
use crate::op::{Flags, Op};
use crate::ops;
use crate::text::op_named;

#[derive(Clone, Copy)]
enum Lowering {
    /// A hint, whose result nothing but other hints uses.
    Nothing,
    /// Its first operand.
    Identity,
    /// Its first operand, but no fast-math flag may fuse or reassociate ops across it.
    Fence,
    /// The op over the lanes of all its operands, in order.
    Reduce(Op),
    /// The op, then a conversion to a signed integer. One that does not fit is arbitrary.
    RoundToInteger(Op),
    Reverse,
    PointerMask,
    /// "No", which is always allowed.
    IsConstant,
    /// "Unknown", which is always allowed.
    ObjectSize,
}

/// By the start of the name after `llvm.`.
const LOWERINGS: &[(&str, Lowering)] = &[
    ("assume", Lowering::Nothing),
    ("lifetime", Lowering::Nothing),
    ("dbg", Lowering::Nothing),
    ("invariant", Lowering::Nothing),
    ("donothing", Lowering::Nothing),
    ("sideeffect", Lowering::Nothing),
    ("prefetch", Lowering::Nothing),
    ("fake.use", Lowering::Nothing),
    ("var.annotation", Lowering::Nothing),
    ("experimental.noalias.scope.decl", Lowering::Nothing),
    ("expect", Lowering::Identity),
    ("annotation", Lowering::Identity),
    ("ptr.annotation", Lowering::Identity),
    ("launder.invariant.group", Lowering::Identity),
    ("strip.invariant.group", Lowering::Identity),
    ("ssa.copy", Lowering::Identity),
    ("arithmetic.fence", Lowering::Fence),
    ("vector.reduce.fadd", Lowering::Reduce(ops::fadd::OP)),
    ("vector.reduce.fmul", Lowering::Reduce(ops::fmul::OP)),
    ("lround", Lowering::RoundToInteger(ops::fround::OP)),
    ("llround", Lowering::RoundToInteger(ops::fround::OP)),
    ("lrint", Lowering::RoundToInteger(ops::frint::OP)),
    ("llrint", Lowering::RoundToInteger(ops::frint::OP)),
    ("vector.reverse", Lowering::Reverse),
    ("ptrmask", Lowering::PointerMask),
    ("is.constant", Lowering::IsConstant),
    ("objectsize", Lowering::ObjectSize),
];

fn lowering(name: &str) -> Option<Lowering> {
    let name = name.strip_prefix("llvm.")?;
    let fits = |prefix| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    LOWERINGS.iter().find(|(prefix, _)| fits(*prefix)).map(|row| row.1)
}

pub(in crate::codegen) fn is_lowered_by_name(name: &str) -> bool {
    lowering(name).is_some()
}

impl Scalarizer<'_> {
    /// A call whose types do not fit its intrinsic is kept, to be refused by name.
    pub(super) fn call(&mut self, value: &Value) -> Outcome<Parts> {
        // A reduction that is an op is still a call if it has a bundle or is `strictfp`.
        let reduction = |name| op_named(name).find_map(Op::reduction_step).map(Lowering::Reduce);
        let name = self.module.callee_name(value);
        let Some(lowering) = name.and_then(|name| lowering(name).or_else(|| reduction(name)))
        else {
            return self.keep_whole(value);
        };
        let types: Vec<Type> = value.operands.iter().map(|&id| self.source[id].ty).collect();
        let is_scalar_int = value.ty.is_int() && value.ty.lanes().is_none();
        Ok(match (lowering, &types[..]) {
            (Lowering::Nothing, _) => {
                self.leaves(value.ty)?.iter().map(|leaf| self.builder.undef(leaf.ty)).collect()
            }
            (Lowering::Identity, [ty, ..]) if *ty == value.ty => self.parts(value.operands[0])?,
            (Lowering::Fence, [ty]) if *ty == value.ty => {
                self.is_fenced = true;
                self.parts(value.operands[0])?
            }
            (Lowering::RoundToInteger(op), &[ty])
                if ty.is_float() && value.ty.is_int() && ty.lanes() == value.ty.lanes() =>
            {
                let lanes = self.parts(value.operands[0])?.into_iter();
                let convert = |lane| {
                    let whole = self.emit(Value::new(Kind::Op(op), ty.element(), &[lane]));
                    let integer =
                        Value::new(Kind::Op(ops::fptosi::OP), value.ty.element(), &[whole]);
                    let integer = self.emit(integer);
                    self.builder.frozen(integer)
                };
                lanes.map(convert).collect()
            }
            (Lowering::Reverse, [ty]) if *ty == value.ty && !ty.is_compound() => {
                self.parts(value.operands[0])?.into_iter().rev().collect()
            }
            (Lowering::Reduce(op), [_, ..])
                if types.iter().all(|ty| ty.element() == value.ty)
                    && op.accepts(&[value.ty; 2], value.ty) =>
            {
                self.reduce(op, value)?
            }
            (Lowering::PointerMask, [ty, mask])
                if *ty == value.ty
                    && ty.is_pointer()
                    && mask.is_int()
                    && mask.lanes() == ty.lanes() =>
            {
                let lanes =
                    self.parts(value.operands[0])?.into_iter().zip(self.parts(value.operands[1])?);
                lanes.map(|(pointer, mask)| self.masked(pointer, mask)).collect()
            }
            (Lowering::IsConstant, _) if is_scalar_int => smallvec![self.builder.bits(value.ty, 0)],
            (Lowering::ObjectSize, [_, _, ..]) if is_scalar_int => {
                let wants_least = self.source[value.operands[1]].bits() == Some(1);
                smallvec![self.builder.bits(value.ty, if wants_least { 0 } else { u128::MAX })]
            }
            _ => self.keep_whole(value)?,
        })
    }

    fn masked(&mut self, pointer: ValueId, mask: ValueId) -> ValueId {
        let ty = self.index_type(pointer);
        let (address, mask) =
            (self.builder.reinterpret(pointer, ty), self.builder.resize(mask, ty));
        let kept = self.builder.binary(ops::and::OP, Flags::NONE, address, mask);
        let ty = self.builder[pointer].ty;
        self.builder.reinterpret(kept, ty)
    }
}
