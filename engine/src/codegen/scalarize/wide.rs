//! Scalarizes integers that are wider than 128 bits. It takes an instruction on them, and emits the
//! instructions on 32-bit limbs that [`limbs::expand`] asks for.

use super::{Outcome, Parts, Scalarizer};
use crate::ir::{Kind, Other, Type, Value, ValueId};
use crate::op::Op;
use crate::text::print_type;
use crate::transform::limbs::{self, Scalars, Wide};

impl Scalars for Scalarizer<'_> {
    type Scalar = ValueId;

    fn type_of(&self, scalar: ValueId) -> Type {
        self.builder[scalar].ty
    }

    fn known(&self, scalar: ValueId) -> Option<u128> {
        self.builder[scalar].bits()
    }

    fn constant(&mut self, ty: Type, bits: u128) -> ValueId {
        self.builder.bits(ty, bits)
    }

    fn apply(&mut self, op: Op, ty: Type, operands: &[ValueId]) -> ValueId {
        self.emit(Value::new(Kind::Op(op), ty, operands))
    }
}

impl Scalarizer<'_> {
    /// An instruction that the reader has kept as text. It stays whole unless we know it.
    pub(super) fn other(&mut self, instruction: &Other, value: &Value) -> Outcome<Parts> {
        let (parts, types) = (self.all_parts(&value.operands)?, &self.module.types);
        let rows =
            value.operands.iter().zip(&parts).map(|(&id, parts)| (self.source[id].ty, &parts[..]));
        let rows: Vec<_> = rows.collect();
        // This bounds the size of the result.
        self.leaves(value.ty)?;
        match limbs::expand(self, types, instruction, &rows, value.ty) {
            Some(result) => Ok(result.into()),
            None => self.keep_whole(value),
        }
    }

    /// Refuses an instruction that cannot take the limbs of its wide operands.
    pub(super) fn check_wide(&self, value: &Value) -> Outcome<()> {
        let types = &self.module.types;
        let mut operands = value.operands.iter().map(|&id| self.source[id].ty);
        match operands.find(|&ty| Wide::of(types, ty).is_some()) {
            Some(ty) => Err(self.refuse(&format!(
                "this `{}` on `{}`",
                value.opcode(),
                print_type(types, ty)
            ))),
            None => Ok(()),
        }
    }
}
