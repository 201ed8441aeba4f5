//! Selects the matrix instructions. Each intrinsic is one instruction, whose controls are packed
//! into one constant. Preparation has made a tuple of dwords of each matrix.

use crate::rules::prelude::*;
use crate::target::isa::matrix::Control;
use crate::target::isa::matrix_rows;

/// An operand in its place among the controls.
pub(crate) fn placed(Control(low, width): Control, operand: Bits) -> Bits {
    operand.zext(width).zext(32) << low
}

macro_rules! declare_rules {
    ($($kind:ident { $($instruction:ident $op:ident $text:literal $shape:tt $number:literal $(, $old:literal $was:literal)?;)* })*) => {
        $(rule!($kind [$($op),*] [$($instruction),*]);)*
    };
}

macro_rules! rule {
    (mfma $ops:tt $instructions:tt) => {
        /// The matrix cores of CDNA.
        #[select(predicates = [HasMfma], each(op = $ops, instruction = $instructions))]
        fn matrix_product(root: I32) -> I32 {
            match root {
                op(a @ I32, b, c, group @ Const, block @ Const, pattern @ Const) => instruction(a, b, c, const {
                    placed(Control::GROUP, group)
                        | placed(Control::SHARED_BLOCK, block)
                        | placed(Control::LANE_PATTERN, pattern)
                }),
            }
        }
    };
    (wmma $ops:tt $instructions:tt) => {
        /// Those of RDNA, with sums that are floats.
        #[select(each(op = $ops, instruction = $instructions))]
        fn wave_matrix_product(root: I32) -> I32 {
            match root {
                op(a @ I32, b, c) => instruction(a, b, c, 0),
            }
        }
    };
    (short_wmma [$($op:ident),*] [$($instruction:ident),*]) => {
        /// Sums of 16 bits may be in either half of their registers.
        #[select(each(
            op = [$($op,)* wmma_f16_16x16x16_f16_tied, wmma_bf16_16x16x16_bf16_tied],
            instruction = [$($instruction,)* $($instruction),*],
        ))]
        fn short_wave_matrix_product(root: I32) -> I32 {
            match root {
                op(a @ I32, b, c, high @ Const) => {
                    instruction(a, b, c, const { placed(Control::HIGH_HALF, high) })
                }
            }
        }
    };
    (integer_wmma $ops:tt $instructions:tt) => {
        /// Each factor is signed or not, and sums may saturate.
        #[select(each(op = $ops, instruction = $instructions))]
        fn integer_wave_matrix_product(root: I32) -> I32 {
            match root {
                op(a_signed @ Const, a @ I32, b_signed @ Const, b, c, clamp @ Const) => instruction(a, b, c, const {
                    placed(Control::SIGNED_A, a_signed)
                        | placed(Control::SIGNED_B, b_signed)
                        | placed(Control::CLAMP, clamp)
                }),
            }
        }
    };
}

matrix_rows!(declare_rules);
