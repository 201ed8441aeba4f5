//! Executes instructions on integers that are wider than 128 bits. Such a value has one cell for
//! each 32-bit limb. This takes the limbs of the operands, and gives those of the result.

use super::access::Operand;
use super::cell::{for_each_scalar, scalar_types};
use super::error::{Run, unsupported};
use super::{Cell, Machine};
use crate::ir::{Body, Constant, Other, Type, Value};
use crate::op::{Flags, Op};
use crate::transform::limbs::{self, Scalars, Wide};

impl Scalars for Machine<'_> {
    type Scalar = (Type, Cell);

    fn type_of(&self, (ty, _): (Type, Cell)) -> Type {
        ty
    }

    fn known(&self, (_, cell): (Type, Cell)) -> Option<u128> {
        cell.known()
    }

    fn constant(&mut self, ty: Type, bits: u128) -> (Type, Cell) {
        (ty, Cell::new(bits))
    }

    fn apply(&mut self, op: Op, ty: Type, operands: &[(Type, Cell)]) -> (Type, Cell) {
        let rows = operands
            .iter()
            .map(|(ty, cell)| Operand { ty: *ty, cells: std::slice::from_ref(cell) });
        let mut out = Vec::new();
        self.steps += 1;
        // None of the ops on limbs can have undefined behaviour.
        let outcome = self.compute(op, Flags::NONE, &rows.collect::<Vec<_>>(), ty, &mut out);
        (ty, outcome.map_or(Cell::POISON, |()| out[0]))
    }
}

impl Machine<'_> {
    /// Refuses an instruction that cannot take its wide operands as limbs. A [trial](super::trial)
    /// refuses all wide integers, because limbs do not track poison exactly.
    pub(super) fn check_wide(&self, body: &Body, value: &Value) -> Run {
        if self.outside.is_none() && !limbs::needs_whole_operands(value) {
            return Ok(());
        }
        let mut types = value.operands.iter().map(|&id| body[id].ty).filter(|ty| ty.is_compound());
        types.try_for_each(|ty| for_each_scalar(&self.module.types, ty, 0, &mut |_, _| {}))
    }

    /// Runs an instruction that the reader has kept as text, if it is one on wide integers.
    pub(super) fn on_wide_integers(
        &mut self,
        instruction: &Other,
        operands: &[Operand],
        ty: Type,
        out: &mut Vec<Cell>,
    ) -> Run {
        let types = &self.module.types;
        let typed = |operand: &Operand| -> Run<Vec<(Type, Cell)>> {
            let cells = operand.cells.iter().copied();
            Ok(match Wide::of(types, operand.ty) {
                Some(wide) => wide.limbs().map(|(ty, _)| ty).zip(cells).collect(),
                None => scalar_types(types, operand.ty)?.into_iter().zip(cells).collect(),
            })
        };
        let cells: Vec<_> = operands.iter().map(typed).collect::<Run<_>>()?;
        let rows: Vec<_> =
            operands.iter().zip(&cells).map(|(it, cells)| (it.ty, &cells[..])).collect();
        match limbs::expand(self, types, instruction, &rows, ty) {
            Some(result) if !types.layout().is_big_endian() => {
                out.extend(result.into_iter().map(|(_, cell)| cell));
                Ok(())
            }
            _ => unsupported(format_args!("this `{}`", instruction.opcode)),
        }
    }

    /// The constant for the next cells, which are the limbs of one integer.
    pub(super) fn wide_constant(
        &mut self,
        wide: Wide,
        cells: &mut std::slice::Iter<Cell>,
    ) -> Constant {
        let settle = |((ty, _), cell): ((Type, u64), &Cell)| {
            cell.settled(ty.scalar_bits(), self.choices).known()
        };
        let limbs: Vec<Option<u128>> = wide.limbs().zip(cells).map(settle).collect();
        let digits = limbs.into_iter().rev().map(|limb| limb.map(|bits| format!("{bits:08X}")));
        let digits: Option<String> = digits.collect();
        digits.map_or(Constant::Poison, |digits| Constant::Opaque(format!("u0x{digits}").into()))
    }
}
