//! The intrinsics of the matrix instructions. The rows of the instruction table give their names,
//! and `isa::matrix::Matrix` their meaning.

use eggfold_engine::op::{Effect, Op};
use eggfold_engine::op_prelude::*;

use crate::target::isa::{self, Opcode, matrix_rows};

/// How an intrinsic's operands become those of its instruction.
#[derive(Clone, Copy)]
pub(crate) struct MatrixIntrinsic {
    pub(crate) opcode: Opcode,
    /// The positions of A, B and C among its operands. The others are its controls.
    pub(crate) sources: [usize; 3],
}

macro_rules! declare_intrinsics {
    ($($kind:ident { $($instruction:ident $name:ident $text:literal $shape:tt $number:literal $(, $old:literal $was:literal)?;)* })*) => {
        $($(intrinsic!($kind $instruction $name $text);)*)*

        const INSTRUCTIONS: &[(Op, Opcode)] = &[
            (wmma_f16_16x16x16_f16_tied::OP, isa::v_wmma_f16_16x16x16_f16::OPCODE),
            (wmma_bf16_16x16x16_bf16_tied::OP, isa::v_wmma_bf16_16x16x16_bf16::OPCODE),
            $($(($name::OP, isa::$instruction::OPCODE),)*)*
        ];
    };
}

macro_rules! intrinsic {
    (mfma $($row:tt)*) => {
        intrinsic!(@op $($row)* [cbsz, abid, blgp] (a: A, b: A, c: C, cbsz: I32, abid: I32, blgp: I32));
    };
    (wmma $($row:tt)*) => {
        intrinsic!(@op $($row)* [] (a: A, b: A, c: C));
    };
    (short_wmma $($row:tt)*) => {
        intrinsic!(@op $($row)* [high] (a: A, b: A, c: C, high: I1));
    };
    (integer_wmma $($row:tt)*) => {
        intrinsic!(@op $($row)* [a_signed, b_signed, clamp]
            (a_signed: I1, a: A, b_signed: I1, b: A, c: C, clamp: I1));
    };
    (@op $instruction:ident $name:ident $text:literal $immediates:tt $operands:tt) => {
        #[doc = concat!("`a * b + c` on matrices that a wave shares, as `", stringify!($instruction), "` has them.")]
        #[op(intrinsic = $text, effect = Convergent, variance = Divergent, shape = Whole,
             immediates = $immediates, cost = 4)]
        pub fn $name<A: AnyType, C: AnyType> $operands -> C {}
    };
}

matrix_rows!(declare_intrinsics);

// These promise that the other half of each register stays as `c` has it, which it always does here.
intrinsic!(short_wmma v_wmma_f16_16x16x16_f16 wmma_f16_16x16x16_f16_tied
    "llvm.amdgcn.wmma.f16.16x16x16.f16.tied.{r}.{0}");
intrinsic!(short_wmma v_wmma_bf16_16x16x16_bf16 wmma_bf16_16x16x16_bf16_tied
    "llvm.amdgcn.wmma.bf16.16x16x16.bf16.tied.{r}.{0}");

impl MatrixIntrinsic {
    pub(crate) fn of(op: Op) -> Option<MatrixIntrinsic> {
        if op.effect() != Effect::Convergent || op.arity() < 3 {
            return None;
        }
        let &(_, opcode) = INSTRUCTIONS.iter().find(|row| row.0 == op)?;
        let sources = if op.is_immediate(0) { [1, 3, 4] } else { [0, 1, 2] };
        Some(MatrixIntrinsic { opcode, sources })
    }

    /// Each control that it has, with the position of its operand.
    pub(crate) fn controls(self) -> impl Iterator<Item = (isa::matrix::Control, usize)> {
        let fields = self.opcode.matrix().map_or(&[][..], |matrix| matrix.controls());
        fields.iter().copied().zip((0..).filter(move |index| !self.sources.contains(index)))
    }
}
