//! Evaluates an ALU instruction for one lane. It takes the sources' bits and gives the result's, by
//! calling the meaning in the instruction table, which is also what the prover uses.

use eggfold_engine::ir::Type;
use eggfold_engine::op::Op;
use eggfold_engine::semantics::{Bits, FloatMode};

use crate::target::isa::{Opcode, Role};

/// One of a row's ops, with all that is the same for each lane looked up.
#[derive(Clone, Copy)]
pub(super) struct Meaning {
    op: Op,
    widths: [u32; 4],
    result: Type,
    mode: FloatMode,
}

impl Meaning {
    pub(super) fn of(opcode: Opcode, role: Role, mode: FloatMode) -> Option<Meaning> {
        let op = opcode.op(role)?;
        let widths = [0, 1, 2, 3].map(|index| opcode.source_type(index).lane_bits().max(1));
        let result = if role == Role::Second { Type::I1 } else { opcode.result_type().element() };
        Some(Meaning { op, widths, result, mode })
    }

    #[inline]
    pub(super) fn apply(&self, sources: &[u64]) -> Option<u64> {
        let (mut operands, arity) = ([Bits::FALSE; 4], self.op.arity());
        for index in 0..arity {
            operands[index] = Bits::new(self.widths[index], sources[index].into());
        }
        Some(self.op.compute(&mut operands[..arity], self.result, self.mode)?.known()? as u64)
    }
}
