//! Selects dot products. The numbers are the bits of a [`dot_form`].

use crate::rules::prelude::*;

/// Factors that are both signed or both unsigned.
#[select(each(
    dot = [int_dot2, int_dot4, int_dot8],
    signed = [v_dot2_i32_i16, v_dot4_i32_i8, v_dot8_i32_i4],
    signed_clamp = [v_dot2_i32_i16_clamp, v_dot4_i32_i8_clamp, v_dot8_i32_i4_clamp],
    unsigned = [v_dot2_u32_u16, v_dot4_u32_u8, v_dot8_u32_u4],
    unsigned_clamp = [v_dot2_u32_u16_clamp, v_dot4_u32_u8_clamp, v_dot8_u32_u4_clamp],
))]
fn integer_dots(root: I32) -> I32 {
    match root {
        dot(a, b, c, 3) => signed(a, b, c),
        dot(a, b, c, 7) => signed_clamp(a, b, c),
        dot(a, b, c, 8) => unsigned(a, b, c),
        dot(a, b, c, 12) => unsigned_clamp(a, b, c),
    }
}

/// Factors that are each signed or not.
#[select(each(
    PLAIN = [0, 1, 2, 3],
    CLAMPED = [4, 5, 6, 7],
))]
fn dots_of_mixed_signs(root: I32) -> I32 {
    match root {
        int_dot4(a, b, c, PLAIN) => v_dot4_i32_iu8(a, b, c, PLAIN),
        int_dot4(a, b, c, CLAMPED) => v_dot4_i32_iu8_clamp(a, b, c, PLAIN),
        int_dot8(a, b, c, PLAIN) => v_dot8_i32_iu4(a, b, c, PLAIN),
        int_dot8(a, b, c, CLAMPED) => v_dot8_i32_iu4_clamp(a, b, c, PLAIN),
    }
}

/// Halves and `bfloat`s.
#[select]
fn float_dots(root: I32) -> I32 {
    match root {
        half_dot2(a, b, c, 0) => v_dot2_f32_f16(a, b, c),
        half_dot2(a, b, c, 4) => v_dot2_f32_f16_clamp(a, b, c),
        bfloat_dot2(a, b, c, 0) => v_dot2_f32_bf16(a, b, c),
        bfloat_dot2(a, b, c, 4) => v_dot2_f32_bf16_clamp(a, b, c),
    }
}
