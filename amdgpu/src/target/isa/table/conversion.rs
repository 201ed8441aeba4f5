//! The rows of the vector conversions between types, each with its meaning. Those to integers
//! truncate and saturate, and give zero for a NaN.

use super::vocabulary::*;

const DOUBLE: Row = VOP1.slow();
const HALF: Row = VOP1.needs(Alu16);
const PACK: Row = VOP3.short_before(Gfx9);

pub(super) fn half_toward_zero(eval: &Eval, a: Bits) -> Bits {
    let nearest = a.convert_float(16);
    eval.flush_result(nearest.convert_float(32).fabs().fgt(a.fabs()).select(nearest - 1, nearest))
}

fn byte_to_float(a: Bits, index: u32) -> Bits {
    a.extract(index * 8, 8).unsigned_to_float(32)
}

instructions! { [arithmetic]
    v_cvt_f32_i32(a: I32) -> F32, VOP1 => a.signed_to_float(32);
    v_cvt_f32_u32(a: I32) -> F32, VOP1 => a.unsigned_to_float(32);
    v_cvt_i32_f32(a: F32) -> I32, VOP1 => a.float_to_signed(32);
    v_cvt_u32_f32(a: F32) -> I32, VOP1 => a.float_to_unsigned(32);
    v_cvt_flr_i32_f32(a: F32) -> I32, VOP1.named(Gfx11, "v_cvt_floor_i32_f32")
        => a.round(Rounding::Down).float_to_signed(32);
    v_cvt_rpi_i32_f32(a: F32) -> I32, VOP1.named(Gfx11, "v_cvt_nearest_i32_f32")
        => a.convert_float(64).fadd(0.5).round(Rounding::Down).float_to_signed(32);
    v_cvt_f32_ubyte0(a: I32) -> F32, VOP1 => byte_to_float(a, 0);
    v_cvt_f32_ubyte1(a: I32) -> F32, VOP1 => byte_to_float(a, 1);
    v_cvt_f32_ubyte2(a: I32) -> F32, VOP1 => byte_to_float(a, 2);
    v_cvt_f32_ubyte3(a: I32) -> F32, VOP1 => byte_to_float(a, 3);

    v_cvt_f64_i32(a: I32) -> F64, DOUBLE => a.signed_to_float(64);
    v_cvt_f64_u32(a: I32) -> F64, DOUBLE => a.unsigned_to_float(64);
    v_cvt_i32_f64(a: F64) -> I32, DOUBLE => a.float_to_signed(32);
    v_cvt_u32_f64(a: F64) -> I32, DOUBLE => a.float_to_unsigned(32);
    v_cvt_f64_f32(a: F32) -> F64, DOUBLE => a.convert_float(64);
    v_cvt_f32_f64(a: F64) -> F32, DOUBLE => a.convert_float(32);

    v_cvt_f16_f32(a: F32) -> F16, VOP1 => a.convert_float(16);
    v_cvt_f32_f16(a: F16) -> F32, VOP1 => a.convert_float(32);
    v_cvt_f16_i16(a: I16) -> F16, HALF => a.signed_to_float(16);
    v_cvt_f16_u16(a: I16) -> F16, HALF => a.unsigned_to_float(16);
    v_cvt_i16_f16(a: F16) -> I16, HALF => a.float_to_signed(16);
    v_cvt_u16_f16(a: F16) -> I16, HALF => a.float_to_unsigned(16);
    v_cvt_i32_i16(a: I16) -> I32, VOP1.since(Gfx11) => a.sext(32);
    v_cvt_u32_u16(a: I16) -> I32, VOP1.since(Gfx11) => a.zext(32);

    /// Two halves, each rounded toward zero.
    v_cvt_pkrtz_f16_f32(eval: &mut Eval, low: F32, high: F32) -> I32,
        PACK.short_since(Gfx10).named(Gfx11, "v_cvt_pk_rtz_f16_f32")
        => half_toward_zero(eval, high).concat(half_toward_zero(eval, low));
    v_cvt_pk_u16_u32(low: I32, high: I32) -> I32, PACK
        => high.umin(0xffff).zext(16).concat(low.umin(0xffff).zext(16));
    v_cvt_pk_i16_i32(low: I32, high: I32) -> I32, PACK
        => high.smin(0x7fff).smax(-0x8000).zext(16).concat(low.smin(0x7fff).smax(-0x8000).zext(16));
    /// Two halves; it is arithmetic, and so flushes and quiets them.
    v_pack_b32_f16(low: F16, high: F16) -> I32, VOP3.needs(Alu16).with(Traits::OP_SEL)
        => high.quieted().concat(low.quieted());
}
