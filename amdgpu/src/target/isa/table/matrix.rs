//! The rows of the matrix instructions: CDNA's MFMA and RDNA's WMMA.
//!
//! Each has an intrinsic of its own and a rule that selects it, which differ only in their names. So
//! the rows are in a macro, which hands them to the three files that declare those things.

use super::vocabulary::*;
use crate::target::isa::matrix::{Element, Matrix};
use crate::target::isa::row::GENERATIONS;
use crate::target::subtarget::{Feature, Generation};

/// Calls a macro with the rows. Each starts with the instruction, its intrinsic's op and that one's
/// name, and ends with its opcode number.
///
/// - An MFMA has its size, depth, blocks, elements, passes and feature. If CDNA 2 has it under another
///   name, that and its number there follow.
/// - A WMMA has its depth, elements and first generation. Those with 16-bit sums and those on
///   integers come apart, since their intrinsics have more operands.
macro_rules! matrix_rows {
    ($declare:ident) => {
        $declare! {
        mfma {
            v_mfma_f32_32x32x1_2b_f32 mfma_f32_32x32x1_2b_f32 "llvm.amdgcn.mfma.f32.32x32x1f32"
                (32, 1, 2, [F32, F32, F32], [16, 16], Mfma) 64, "v_mfma_f32_32x32x1f32" 64;
            v_mfma_f32_16x16x1_4b_f32 mfma_f32_16x16x1_4b_f32 "llvm.amdgcn.mfma.f32.16x16x1f32"
                (16, 1, 4, [F32, F32, F32], [8, 8], Mfma) 65, "v_mfma_f32_16x16x1f32" 65;
            v_mfma_f32_4x4x1_16b_f32 mfma_f32_4x4x1_16b_f32 "llvm.amdgcn.mfma.f32.4x4x1f32"
                (4, 1, 16, [F32, F32, F32], [2, 2], Mfma) 66, "v_mfma_f32_4x4x1f32" 66;
            v_mfma_f32_32x32x2_f32 mfma_f32_32x32x2_f32 "llvm.amdgcn.mfma.f32.32x32x2f32"
                (32, 2, 1, [F32, F32, F32], [16, 16], Mfma) 68, "v_mfma_f32_32x32x2f32" 68;
            v_mfma_f32_16x16x4_f32 mfma_f32_16x16x4_f32 "llvm.amdgcn.mfma.f32.16x16x4f32"
                (16, 4, 1, [F32, F32, F32], [8, 8], Mfma) 69, "v_mfma_f32_16x16x4f32" 69;
            v_mfma_f32_32x32x4_2b_f16 mfma_f32_32x32x4_2b_f16 "llvm.amdgcn.mfma.f32.32x32x4f16"
                (32, 4, 2, [F16, F16, F32], [16, 16], Mfma) 72, "v_mfma_f32_32x32x4f16" 72;
            v_mfma_f32_16x16x4_4b_f16 mfma_f32_16x16x4_4b_f16 "llvm.amdgcn.mfma.f32.16x16x4f16"
                (16, 4, 4, [F16, F16, F32], [8, 8], Mfma) 73, "v_mfma_f32_16x16x4f16" 73;
            v_mfma_f32_4x4x4_16b_f16 mfma_f32_4x4x4_16b_f16 "llvm.amdgcn.mfma.f32.4x4x4f16"
                (4, 4, 16, [F16, F16, F32], [2, 2], Mfma) 74, "v_mfma_f32_4x4x4f16" 74;
            v_mfma_f32_32x32x8_f16 mfma_f32_32x32x8_f16 "llvm.amdgcn.mfma.f32.32x32x8f16"
                (32, 8, 1, [F16, F16, F32], [16, 8], Mfma) 76, "v_mfma_f32_32x32x8f16" 76;
            v_mfma_f32_16x16x16_f16 mfma_f32_16x16x16_f16 "llvm.amdgcn.mfma.f32.16x16x16f16"
                (16, 16, 1, [F16, F16, F32], [8, 4], Mfma) 77, "v_mfma_f32_16x16x16f16" 77;
            v_mfma_f32_32x32x4_2b_bf16 mfma_f32_32x32x4_2b_bf16 "llvm.amdgcn.mfma.f32.32x32x4bf16.1k"
                (32, 4, 2, [Bf16, Bf16, F32], [16, 16], Mfma) 93, "v_mfma_f32_32x32x4bf16_1k" 99;
            v_mfma_f32_16x16x4_4b_bf16 mfma_f32_16x16x4_4b_bf16 "llvm.amdgcn.mfma.f32.16x16x4bf16.1k"
                (16, 4, 4, [Bf16, Bf16, F32], [8, 8], Mfma) 94, "v_mfma_f32_16x16x4bf16_1k" 100;
            v_mfma_f32_4x4x4_16b_bf16 mfma_f32_4x4x4_16b_bf16 "llvm.amdgcn.mfma.f32.4x4x4bf16.1k"
                (4, 4, 16, [Bf16, Bf16, F32], [2, 2], Mfma) 95, "v_mfma_f32_4x4x4bf16_1k" 101;
            v_mfma_f32_32x32x8_bf16 mfma_f32_32x32x8_bf16 "llvm.amdgcn.mfma.f32.32x32x8bf16.1k"
                (32, 8, 1, [Bf16, Bf16, F32], [16, 8], Mfma) 96, "v_mfma_f32_32x32x8bf16_1k" 102;
            v_mfma_f32_16x16x16_bf16 mfma_f32_16x16x16_bf16 "llvm.amdgcn.mfma.f32.16x16x16bf16.1k"
                (16, 16, 1, [Bf16, Bf16, F32], [8, 4], Mfma) 97, "v_mfma_f32_16x16x16bf16_1k" 103;
            v_mfma_i32_32x32x4_2b_i8 mfma_i32_32x32x4_2b_i8 "llvm.amdgcn.mfma.i32.32x32x4i8"
                (32, 4, 2, [I8, I8, I32], [16, 16], Mfma) 80, "v_mfma_i32_32x32x4i8" 80;
            v_mfma_i32_16x16x4_4b_i8 mfma_i32_16x16x4_4b_i8 "llvm.amdgcn.mfma.i32.16x16x4i8"
                (16, 4, 4, [I8, I8, I32], [8, 8], Mfma) 81, "v_mfma_i32_16x16x4i8" 81;
            v_mfma_i32_4x4x4_16b_i8 mfma_i32_4x4x4_16b_i8 "llvm.amdgcn.mfma.i32.4x4x4i8"
                (4, 4, 16, [I8, I8, I32], [2, 2], Mfma) 82, "v_mfma_i32_4x4x4i8" 82;
            v_mfma_i32_32x32x8i8 mfma_i32_32x32x8i8 "llvm.amdgcn.mfma.i32.32x32x8i8"
                (32, 8, 1, [I8, I8, I32], [16, 8], NarrowMfma) 84;
            v_mfma_i32_16x16x16i8 mfma_i32_16x16x16i8 "llvm.amdgcn.mfma.i32.16x16x16i8"
                (16, 16, 1, [I8, I8, I32], [8, 4], NarrowMfma) 85;
            v_mfma_f32_32x32x2bf16 mfma_f32_32x32x2bf16 "llvm.amdgcn.mfma.f32.32x32x2bf16"
                (32, 2, 2, [Bf16, Bf16, F32], [16, 16], NarrowMfma) 104;
            v_mfma_f32_16x16x2bf16 mfma_f32_16x16x2bf16 "llvm.amdgcn.mfma.f32.16x16x2bf16"
                (16, 2, 4, [Bf16, Bf16, F32], [8, 8], NarrowMfma) 105;
            v_mfma_f32_4x4x2bf16 mfma_f32_4x4x2bf16 "llvm.amdgcn.mfma.f32.4x4x2bf16"
                (4, 2, 16, [Bf16, Bf16, F32], [2, 2], NarrowMfma) 107;
            v_mfma_f32_32x32x4bf16 mfma_f32_32x32x4bf16 "llvm.amdgcn.mfma.f32.32x32x4bf16"
                (32, 4, 1, [Bf16, Bf16, F32], [16, 16], NarrowMfma) 108;
            v_mfma_f32_16x16x8bf16 mfma_f32_16x16x8bf16 "llvm.amdgcn.mfma.f32.16x16x8bf16"
                (16, 8, 1, [Bf16, Bf16, F32], [8, 8], NarrowMfma) 109;
            v_mfma_i32_32x32x16_i8 mfma_i32_32x32x16_i8 "llvm.amdgcn.mfma.i32.32x32x16.i8"
                (32, 16, 1, [I8, I8, I32], [8, 8], Cdna3Mfma) 86;
            v_mfma_i32_16x16x32_i8 mfma_i32_16x16x32_i8 "llvm.amdgcn.mfma.i32.16x16x32.i8"
                (16, 32, 1, [I8, I8, I32], [4, 4], Cdna3Mfma) 87;
            v_mfma_f32_16x16x32_bf8_bf8 mfma_f32_16x16x32_bf8_bf8 "llvm.amdgcn.mfma.f32.16x16x32.bf8.bf8"
                (16, 32, 1, [Bf8, Bf8, F32], [4, 4], Cdna3Mfma) 112;
            v_mfma_f32_16x16x32_bf8_fp8 mfma_f32_16x16x32_bf8_fp8 "llvm.amdgcn.mfma.f32.16x16x32.bf8.fp8"
                (16, 32, 1, [Bf8, Fp8, F32], [4, 4], Cdna3Mfma) 113;
            v_mfma_f32_16x16x32_fp8_bf8 mfma_f32_16x16x32_fp8_bf8 "llvm.amdgcn.mfma.f32.16x16x32.fp8.bf8"
                (16, 32, 1, [Fp8, Bf8, F32], [4, 4], Cdna3Mfma) 114;
            v_mfma_f32_16x16x32_fp8_fp8 mfma_f32_16x16x32_fp8_fp8 "llvm.amdgcn.mfma.f32.16x16x32.fp8.fp8"
                (16, 32, 1, [Fp8, Fp8, F32], [4, 4], Cdna3Mfma) 115;
            v_mfma_f32_32x32x16_bf8_bf8 mfma_f32_32x32x16_bf8_bf8 "llvm.amdgcn.mfma.f32.32x32x16.bf8.bf8"
                (32, 16, 1, [Bf8, Bf8, F32], [8, 8], Cdna3Mfma) 116;
            v_mfma_f32_32x32x16_bf8_fp8 mfma_f32_32x32x16_bf8_fp8 "llvm.amdgcn.mfma.f32.32x32x16.bf8.fp8"
                (32, 16, 1, [Bf8, Fp8, F32], [8, 8], Cdna3Mfma) 117;
            v_mfma_f32_32x32x16_fp8_bf8 mfma_f32_32x32x16_fp8_bf8 "llvm.amdgcn.mfma.f32.32x32x16.fp8.bf8"
                (32, 16, 1, [Fp8, Bf8, F32], [8, 8], Cdna3Mfma) 118;
            v_mfma_f32_32x32x16_fp8_fp8 mfma_f32_32x32x16_fp8_fp8 "llvm.amdgcn.mfma.f32.32x32x16.fp8.fp8"
                (32, 16, 1, [Fp8, Fp8, F32], [8, 8], Cdna3Mfma) 119;
            v_mfma_f32_16x16x8_xf32 mfma_f32_16x16x8_xf32 "llvm.amdgcn.mfma.f32.16x16x8.xf32"
                (16, 8, 1, [Xf32, Xf32, F32], [4, 4], Xf32Mfma) 62;
            v_mfma_f32_32x32x4_xf32 mfma_f32_32x32x4_xf32 "llvm.amdgcn.mfma.f32.32x32x4.xf32"
                (32, 4, 1, [Xf32, Xf32, F32], [8, 8], Xf32Mfma) 63;
            v_mfma_f32_16x16x32_f16 mfma_f32_16x16x32_f16 "llvm.amdgcn.mfma.f32.16x16x32.f16"
                (16, 32, 1, [F16, F16, F32], [4, 4], Cdna4Mfma) 84;
            v_mfma_f32_32x32x16_f16 mfma_f32_32x32x16_f16 "llvm.amdgcn.mfma.f32.32x32x16.f16"
                (32, 16, 1, [F16, F16, F32], [8, 8], Cdna4Mfma) 85;
            v_mfma_f32_16x16x32_bf16 mfma_f32_16x16x32_bf16 "llvm.amdgcn.mfma.f32.16x16x32.bf16"
                (16, 32, 1, [Bf16, Bf16, F32], [4, 4], Cdna4Mfma) 53;
            v_mfma_f32_32x32x16_bf16 mfma_f32_32x32x16_bf16 "llvm.amdgcn.mfma.f32.32x32x16.bf16"
                (32, 16, 1, [Bf16, Bf16, F32], [8, 8], Cdna4Mfma) 55;
            v_mfma_i32_16x16x64_i8 mfma_i32_16x16x64_i8 "llvm.amdgcn.mfma.i32.16x16x64.i8"
                (16, 64, 1, [I8, I8, I32], [4, 4], Cdna4Mfma) 54;
            v_mfma_i32_32x32x32_i8 mfma_i32_32x32x32_i8 "llvm.amdgcn.mfma.i32.32x32x32.i8"
                (32, 32, 1, [I8, I8, I32], [8, 8], Cdna4Mfma) 56;
        }
        wmma {
            v_wmma_f32_16x16x16_f16 wmma_f32_16x16x16_f16 "llvm.amdgcn.wmma.f32.16x16x16.f16.{r}.{0}"
                (16, [F16, F16, F32], Gfx11) 64;
            v_wmma_f32_16x16x16_bf16 wmma_f32_16x16x16_bf16 "llvm.amdgcn.wmma.f32.16x16x16.bf16.{r}.{0}"
                (16, [Bf16, Bf16, F32], Gfx11) 65;
            v_wmma_f32_16x16x16_fp8_fp8 wmma_f32_16x16x16_fp8_fp8 "llvm.amdgcn.wmma.f32.16x16x16.fp8.fp8.{r}.{0}"
                (16, [Fp8, Fp8, F32], Gfx12) 70;
            v_wmma_f32_16x16x16_fp8_bf8 wmma_f32_16x16x16_fp8_bf8 "llvm.amdgcn.wmma.f32.16x16x16.fp8.bf8.{r}.{0}"
                (16, [Fp8, Bf8, F32], Gfx12) 71;
            v_wmma_f32_16x16x16_bf8_fp8 wmma_f32_16x16x16_bf8_fp8 "llvm.amdgcn.wmma.f32.16x16x16.bf8.fp8.{r}.{0}"
                (16, [Bf8, Fp8, F32], Gfx12) 72;
            v_wmma_f32_16x16x16_bf8_bf8 wmma_f32_16x16x16_bf8_bf8 "llvm.amdgcn.wmma.f32.16x16x16.bf8.bf8.{r}.{0}"
                (16, [Bf8, Bf8, F32], Gfx12) 73;
        }
        short_wmma {
            v_wmma_f16_16x16x16_f16 wmma_f16_16x16x16_f16 "llvm.amdgcn.wmma.f16.16x16x16.f16.{r}.{0}"
                (16, [F16, F16, F16], Gfx11) 66;
            v_wmma_bf16_16x16x16_bf16 wmma_bf16_16x16x16_bf16 "llvm.amdgcn.wmma.bf16.16x16x16.bf16.{r}.{0}"
                (16, [Bf16, Bf16, Bf16], Gfx11) 67;
        }
        integer_wmma {
            v_wmma_i32_16x16x16_iu8 wmma_i32_16x16x16_iu8 "llvm.amdgcn.wmma.i32.16x16x16.iu8.{r}.{1}"
                (16, [I8, I8, I32], Gfx11) 68;
            v_wmma_i32_16x16x16_iu4 wmma_i32_16x16x16_iu4 "llvm.amdgcn.wmma.i32.16x16x16.iu4.{r}.{1}"
                (16, [I4, I4, I32], Gfx11) 69;
            v_wmma_i32_16x16x32_iu4 wmma_i32_16x16x32_iu4 "llvm.amdgcn.wmma.i32.16x16x32.iu4.{r}.{1}"
                (32, [I4, I4, I32], Gfx12) 74;
        }
        }
    };
}
pub(crate) use matrix_rows;

macro_rules! declare_instructions {
    ($($kind:ident { $($name:ident $op:ident $text:literal $shape:tt $number:literal $(, $old:literal $was:literal)?;)* })*) => {$($(
        instructions! { [effect = Convergent, variance = Divergent, shape = Whole, immediates = [controls]]
            $name(a: I32, b: I32, c: I32, controls: I32) -> I32,
                row!($shape $($old, stringify!($name), $number)?);
        }
        impl $name {
            const CODES: [Option<Code>; GENERATIONS] =
                [Some(Code::new(Family::Vop3p, [$($was,)? $number][0])); GENERATIONS];
        }
    )*)*};
}

macro_rules! row {
    (($size:literal, $depth:literal, $blocks:literal, [$($element:ident),*], $passes:expr, $feature:ident)
     $($old:literal, $name:expr, $number:literal)?) => {
        matrix_row(&Matrix {
            size: $size,
            depth: $depth,
            blocks: $blocks,
            elements: [$(Element::$element),*],
            passes: Some($passes),
        })
        .needs(Feature::$feature)
        $(.named(Gfx7, $old).but(&Exception {
            feature: Cdna3Mfma,
            name: $name,
            code: Code { family: Family::Vop3p, number: $number, variant: None },
        }))?
    };
    (($depth:literal, [$($element:ident),*], $first:ident)) => {
        matrix_row(&Matrix {
            size: 16,
            depth: $depth,
            blocks: 1,
            elements: [$(Element::$element),*],
            passes: None,
        })
        .since(Generation::$first)
    };
}

const fn matrix_row(matrix: &'static Matrix) -> Row {
    Row::new(Format::Matrix).does(Behaviour::Matrix(matrix)).slow().with(Traits::PLAIN)
}

matrix_rows!(declare_instructions);
