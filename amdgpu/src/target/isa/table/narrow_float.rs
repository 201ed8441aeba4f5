//! The rows of conversions to and from 8-bit floats and `bfloat`s. Where one name means another
//! format on CDNA 3, that has a row of its own, which ends in `_fnuz`.

use super::vocabulary::*;
use crate::target::ops::fp8::Fp8::*;
use crate::target::ops::halves::nearest_bfloat;

const PACK: Row = VOP3.needs(Fp8Conversions).with(Traits::OP_SEL).with(Traits::SATURATES_BY_MODE);
const WIDEN: Row =
    VOP1.needs(Fp8Conversions).with(Traits::PLAIN).with(Traits::SHORT_ONLY).source(0, Class::Vgpr);
const SCALED: Row = VOP3.needs(Cdna4Conversions);

instructions! { [effect = Reads]
    v_cvt_pk_fp8_f32(a: F32, b: F32) -> I16, PACK.unless(UnsignedZeroFp8)
        => E4M3.pack([a, b], None, false),
        Clamped v_cvt_pk_fp8_f32_saturated => E4M3.pack([a, b], None, true);
    v_cvt_pk_fp8_f32_fnuz(a: F32, b: F32) -> I16, PACK.needs(UnsignedZeroFp8).named(Gfx7, "v_cvt_pk_fp8_f32")
        => E4M3UnsignedZero.pack([a, b], None, false),
        Clamped v_cvt_pk_fp8_f32_fnuz_saturated => E4M3UnsignedZero.pack([a, b], None, true);
    v_cvt_pk_bf8_f32(a: F32, b: F32) -> I16, PACK.unless(UnsignedZeroFp8)
        => E5M2.pack([a, b], None, false),
        Clamped v_cvt_pk_bf8_f32_saturated => E5M2.pack([a, b], None, true);
    v_cvt_pk_bf8_f32_fnuz(a: F32, b: F32) -> I16, PACK.needs(UnsignedZeroFp8).named(Gfx7, "v_cvt_pk_bf8_f32")
        => E5M2UnsignedZero.pack([a, b], None, false),
        Clamped v_cvt_pk_bf8_f32_fnuz_saturated => E5M2UnsignedZero.pack([a, b], None, true);
    v_cvt_scalef32_pk_fp8_f32(a: F32, b: F32, scale: F32) -> I16, PACK.needs(Cdna4Conversions)
        => E4M3.pack([a, b], Some(scale), false),
        Clamped v_cvt_scalef32_pk_fp8_f32_saturated => E4M3.pack([a, b], Some(scale), true);
    v_cvt_scalef32_pk_bf8_f32(a: F32, b: F32, scale: F32) -> I16, PACK.needs(Cdna4Conversions)
        => E5M2.pack([a, b], Some(scale), false),
        Clamped v_cvt_scalef32_pk_bf8_f32_saturated => E5M2.pack([a, b], Some(scale), true);
}

instructions! { []
    v_cvt_f32_fp8(a: I32) -> F32, WIDEN.unless(UnsignedZeroFp8)
        => E4M3.decode(a);
    v_cvt_pk_f32_fp8(a: I16) -> I64, WIDEN.unless(UnsignedZeroFp8)
        => E4M3.unpack(a, None);
    v_cvt_f32_fp8_fnuz(a: I32) -> F32, WIDEN.needs(UnsignedZeroFp8).named(Gfx7, "v_cvt_f32_fp8")
        => E4M3UnsignedZero.decode(a);
    v_cvt_pk_f32_fp8_fnuz(a: I16) -> I64, WIDEN.needs(UnsignedZeroFp8).named(Gfx7, "v_cvt_pk_f32_fp8")
        => E4M3UnsignedZero.unpack(a, None);
    v_cvt_f32_bf8(a: I32) -> F32, WIDEN.unless(UnsignedZeroFp8)
        => E5M2.decode(a);
    v_cvt_pk_f32_bf8(a: I16) -> I64, WIDEN.unless(UnsignedZeroFp8)
        => E5M2.unpack(a, None);
    v_cvt_f32_bf8_fnuz(a: I32) -> F32, WIDEN.needs(UnsignedZeroFp8).named(Gfx7, "v_cvt_f32_bf8")
        => E5M2UnsignedZero.decode(a);
    v_cvt_pk_f32_bf8_fnuz(a: I16) -> I64, WIDEN.needs(UnsignedZeroFp8).named(Gfx7, "v_cvt_pk_f32_bf8")
        => E5M2UnsignedZero.unpack(a, None);
    v_cvt_scalef32_pk_f32_fp8(a: I16, scale: F32) -> I64, SCALED.source(0, Class::Vgpr)
        => E4M3.unpack(a, Some(scale));
    v_cvt_scalef32_pk_f32_bf8(a: I16, scale: F32) -> I64, SCALED.source(0, Class::Vgpr)
        => E5M2.unpack(a, Some(scale));
    v_cvt_pk_f16_f32(eval: &mut Eval, a: F32, b: F32) -> I32, SCALED
        => eval.flush_result(b.convert_float(16)).concat(eval.flush_result(a.convert_float(16)));
    v_cvt_pk_bf16_f32(a: F32, b: F32) -> I32, SCALED => nearest_bfloat(b).concat(nearest_bfloat(a));
}
