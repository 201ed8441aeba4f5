//! The rows of dot products. Their operands are plain dwords, so they take no modifier.

use super::vocabulary::*;
use crate::target::ops::dots::dot_form::{CLAMPED, SIGNED, UNSIGNED};
use crate::target::ops::dots::{float_dot, integer_dot};

const DOT: Row = Row::new(Format::Vop3p).with(Traits::DOT).needs(DotProducts);
/// An inline constant would be read as 16 bits.
const DOT2: Row = DOT.source(0, Class::Vgpr).source(1, Class::Vgpr);
const MIXED_SIGNS: Row = DOT.since(Gfx11).with(Traits::SIGNS).source(3, Class::Immediate);
const ACCUMULATING: Row = VOP2
    .with(Traits::DOT)
    .with(Traits::SHORT_ONLY)
    .with(Traits::PLAIN)
    .needs(AccumulatingDots)
    .source(1, Class::Vgpr)
    .tied(2);

fn integers(operands: [Bits; 3], width: u32, form: u32) -> Bits {
    integer_dot(operands, width, Bits::new(32, form.into()))
}

instructions! { []
    v_dot2_f32_f16(a: I32, b: I32, c: I32) -> I32, DOT2 => float_dot([a, b, c], false, Bits::FALSE),
        Clamped v_dot2_f32_f16_clamp => float_dot([a, b, c], false, Bits::TRUE);
    v_dot2_f32_bf16(a: I32, b: I32, c: I32) -> I32, DOT2.needs(BfloatDot) => float_dot([a, b, c], true, Bits::FALSE),
        Clamped v_dot2_f32_bf16_clamp => float_dot([a, b, c], true, Bits::TRUE);
    v_dot2_i32_i16(a: I32, b: I32, c: I32) -> I32, DOT2.needs(SignedDots) => integers([a, b, c], 16, SIGNED),
        Clamped v_dot2_i32_i16_clamp => integers([a, b, c], 16, SIGNED | CLAMPED);
    v_dot2_u32_u16(a: I32, b: I32, c: I32) -> I32, DOT2.needs(SignedDots) => integers([a, b, c], 16, UNSIGNED),
        Clamped v_dot2_u32_u16_clamp => integers([a, b, c], 16, UNSIGNED | CLAMPED);
    v_dot4_i32_i8(a: I32, b: I32, c: I32) -> I32, DOT.needs(SignedDots) => integers([a, b, c], 8, SIGNED),
        Clamped v_dot4_i32_i8_clamp => integers([a, b, c], 8, SIGNED | CLAMPED);
    v_dot4_u32_u8(a: I32, b: I32, c: I32) -> I32, DOT => integers([a, b, c], 8, UNSIGNED),
        Clamped v_dot4_u32_u8_clamp => integers([a, b, c], 8, UNSIGNED | CLAMPED);
    v_dot8_i32_i4(a: I32, b: I32, c: I32) -> I32, DOT.needs(SignedDots) => integers([a, b, c], 4, SIGNED),
        Clamped v_dot8_i32_i4_clamp => integers([a, b, c], 4, SIGNED | CLAMPED);
    v_dot8_u32_u4(a: I32, b: I32, c: I32) -> I32, DOT => integers([a, b, c], 4, UNSIGNED),
        Clamped v_dot8_u32_u4_clamp => integers([a, b, c], 4, UNSIGNED | CLAMPED);
    v_dot4_i32_iu8(a: I32, b: I32, c: I32, signs: I32) -> I32, MIXED_SIGNS
        => integer_dot([a, b, c], 8, signs & SIGNED),
        Clamped v_dot4_i32_iu8_clamp => integer_dot([a, b, c], 8, signs & SIGNED | CLAMPED);
    v_dot8_i32_iu4(a: I32, b: I32, c: I32, signs: I32) -> I32, MIXED_SIGNS
        => integer_dot([a, b, c], 4, signs & SIGNED),
        Clamped v_dot8_i32_iu4_clamp => integer_dot([a, b, c], 4, signs & SIGNED | CLAMPED);
    v_dot2c_f32_f16(a: I32, b: I32, c: I32) -> I32, ACCUMULATING.with(Traits::DUAL).named(Gfx11, "v_dot2acc_f32_f16")
        => float_dot([a, b, c], false, Bits::FALSE);
    v_dot2c_i32_i16(a: I32, b: I32, c: I32) -> I32, ACCUMULATING.needs(NarrowAccumulatingDots)
        => integers([a, b, c], 16, SIGNED);
    v_dot4c_i32_i8(a: I32, b: I32, c: I32) -> I32, ACCUMULATING.before(Gfx11) => integers([a, b, c], 8, SIGNED);
    v_dot8c_i32_i4(a: I32, b: I32, c: I32) -> I32, ACCUMULATING.needs(NarrowAccumulatingDots)
        => integers([a, b, c], 4, SIGNED);
}
