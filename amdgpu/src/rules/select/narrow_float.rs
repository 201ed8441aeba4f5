//! Selects conversions to and from 8-bit floats and `bfloat`s. A chip has the rows of its own formats only.

use crate::rules::prelude::*;

/// Two floats become two bytes.
#[select(each(
    FORMAT = [0, 1, 2, 3],
    instruction = [v_cvt_pk_fp8_f32, v_cvt_pk_bf8_f32, v_cvt_pk_fp8_f32_fnuz, v_cvt_pk_bf8_f32_fnuz],
))]
fn pack_bytes(root: I16) -> I16 {
    match root {
        pack_fp8(a, b, FORMAT) => instruction(a, b),
    }
}

/// The same with a scale.
#[select(each(
    FORMAT = [0, 1],
    instruction = [v_cvt_scalef32_pk_fp8_f32, v_cvt_scalef32_pk_bf8_f32],
))]
fn pack_scaled_bytes(root: I16) -> I16 {
    match root {
        pack_scaled_fp8(a, b, scale, FORMAT) => instruction(a, b, scale),
    }
}

/// A byte becomes a float.
#[select(each(
    FORMAT = [0, 1, 2, 3],
    instruction = [v_cvt_f32_fp8, v_cvt_f32_bf8, v_cvt_f32_fp8_fnuz, v_cvt_f32_bf8_fnuz],
))]
fn widen_byte(root: F32) -> F32 {
    match root {
        fp8_to_float(a, FORMAT) => instruction(a),
    }
}

/// Two bytes become two floats.
#[select(each(
    FORMAT = [0, 1, 2, 3],
    instruction = [v_cvt_pk_f32_fp8, v_cvt_pk_f32_bf8, v_cvt_pk_f32_fp8_fnuz, v_cvt_pk_f32_bf8_fnuz],
))]
fn unpack_bytes(root: I64) -> I64 {
    match root {
        unpack_fp8(a, FORMAT) => instruction(a),
    }
}

/// The same with a scale.
#[select(each(
    FORMAT = [0, 1],
    instruction = [v_cvt_scalef32_pk_f32_fp8, v_cvt_scalef32_pk_f32_bf8],
))]
fn unpack_scaled_bytes(root: I64) -> I64 {
    match root {
        unpack_scaled_fp8(a, scale, FORMAT) => instruction(a, scale),
    }
}

/// One instruction rounds two floats to halves.
#[select]
fn round_to_halves(root: I32) -> I32 {
    match root {
        pack(bitcast(fptrunc::<F16>(x @ F32)), bitcast(fptrunc::<F16>(y @ F32))) => {
            v_cvt_pk_f16_f32(x, y)
        }
    }
}

/// One instruction rounds two floats.
#[select]
fn round_to_bfloats(root: I32) -> I32 {
    match root {
        pack(float_to_bfloat(x), float_to_bfloat(y)) => v_cvt_pk_bf16_f32(x, y),
        shl(zext(float_to_bfloat(x)), 16) => v_cvt_pk_bf16_f32(0.0, x),
    }
}

/// It can round one too.
#[legalize]
fn round_to_one_bfloat(root: I16) -> I16 {
    match root {
        float_to_bfloat(x) => trunc(v_cvt_pk_bf16_f32(x, 0.0)),
    }
}
