//! Selects conversions between floats, and between floats and integers of up to 32 bits. Wider
//! integers are left to legalization.

use crate::rules::prelude::*;

/// The hardware's conversions saturate, and give zero for NaN.
#[select]
fn to_dword(root: I32) -> I32 {
    match root {
        fptosi(x @ F32) | fptosi_sat(x @ F32) => v_cvt_i32_f32(x),
        fptoui(x @ F32) | fptoui_sat(x @ F32) => v_cvt_u32_f32(x),
        fptosi(x @ F64) | fptosi_sat(x @ F64) => v_cvt_i32_f64(x),
        fptoui(x @ F64) | fptoui_sat(x @ F64) => v_cvt_u32_f64(x),
        fptosi(x @ F16) | fptosi_sat(x @ F16) => v_cvt_i32_f32(v_cvt_f32_f16(x)),
        fptoui(x @ F16) | fptoui_sat(x @ F16) => v_cvt_u32_f32(v_cvt_f32_f16(x)),
        fptosi(ffloor(x @ F32)) => v_cvt_flr_i32_f32(x),
        fptosi(ftrunc(x @ F32)) => v_cvt_i32_f32(x),
        frexp_exponent(x @ F32) | frexp_exp(x @ F32) => v_frexp_exp_i32_f32(x),
        frexp_exponent(x @ F64) | frexp_exp(x @ F64) => v_frexp_exp_i32_f64(x),
    }
}

/// Any byte of a dword converts directly.
#[select]
fn to_float(root: F32) -> F32 {
    match root {
        sitofp(x @ I32) => v_cvt_f32_i32(x),
        uitofp(x @ I32) => v_cvt_f32_u32(x),
        fpext(x @ F16) => v_cvt_f32_f16(x),
        fptrunc(x @ F64) => v_cvt_f32_f64(x),
        uitofp(byte_of(x)) | sitofp(byte_of(x)) => v_cvt_f32_ubyte0(x),
        uitofp(byte_of(lshr(x, 8))) | sitofp(byte_of(lshr(x, 8))) => v_cvt_f32_ubyte1(x),
        uitofp(byte_of(lshr(x, 16))) | sitofp(byte_of(lshr(x, 16))) => v_cvt_f32_ubyte2(x),
        uitofp(trunc::<I8>(lshr(x, 8))) => v_cvt_f32_ubyte1(x),
        uitofp(trunc::<I8>(lshr(x, 16))) => v_cvt_f32_ubyte2(x),
        uitofp(trunc::<I8>(lshr(x, 24))) | uitofp(lshr(x, 24)) => v_cvt_f32_ubyte3(x),
    }
}

#[fragment]
fn byte_of(dword: I32) -> I32 {
    and(dword, 255)
}

/// A byte needs no extension first.
#[select]
fn byte_to_float(root: F32) -> F32 {
    match root {
        uitofp(x @ I8) => v_cvt_f32_ubyte0(reuse(x)),
    }
}

/// A double holds every dword, float and half.
#[select]
fn to_double(root: F64) -> F64 {
    match root {
        sitofp(x @ I32) => v_cvt_f64_i32(x),
        uitofp(x @ I32) => v_cvt_f64_u32(x),
        fpext(x @ F32) => v_cvt_f64_f32(x),
        fpext(x @ F16) => v_cvt_f64_f32(v_cvt_f32_f16(x)),
    }
}

/// A dword that a float cannot hold exactly is far beyond the range of a half.
#[select]
fn to_half(root: F16) -> F16 {
    match root {
        fptrunc(x @ F32) => v_cvt_f16_f32(x),
        sitofp(x @ I16) => v_cvt_f16_i16(x),
        uitofp(x @ I16) => v_cvt_f16_u16(x),
        sitofp(x @ I32) => v_cvt_f16_f32(v_cvt_f32_i32(x)),
        uitofp(x @ I32) => v_cvt_f16_f32(v_cvt_f32_u32(x)),
    }
}

/// Halves convert to 16 bits directly.
#[select]
fn to_short(root: I16) -> I16 {
    match root {
        fptosi(x @ F16) => v_cvt_i16_f16(x),
        fptoui(x @ F16) => v_cvt_u16_f16(x),
        frexp_exponent(x @ F16) | frexp_exp(x @ F16) => v_frexp_exp_i16_f16(x),
    }
}

/// A float from a truth value is a choice.
#[combine(alternative)]
fn float_from_mask<T: Float>(root: V<T>) -> V<T> {
    match root {
        uitofp(zext::<I32>(c @ I1)) | sitofp(zext::<I32>(c @ I1)) => select(c, 1.0, 0.0),
        sitofp(sext::<I32>(c @ I1)) => select(c, -1.0, 0.0),
    }
}

/// The hardware saturates, so a clamp before or after a conversion is idle. The first two arms are how
/// OpenCL's `convert_int_sat` is written. Mined.
#[select]
fn clamped_conversion(root: I32) -> I32 {
    match root {
        fptosi(select(fcmp(Ole, x @ F32, -2147483648.0), -2147483648.0, x)) => fptosi_sat(x),
        select(
            fcmp(Oge, x @ F32, 2147483648.0),
            0x7fff_ffff,
            fptosi(select(fcmp(Ole, x, -2147483648.0), -2147483648.0, x)),
        ) => fptosi_sat(x),
        smax(fptosi(x @ F32), 0) => fptoui_sat(x),
    }
}

/// The same for `convert_uint_sat`.
#[select]
fn clamped_unsigned_conversion(root: I32) -> I32 {
    match root {
        fptoui(select(fcmp(Ole, x @ F32, 0.0), 0.0, x)) => fptoui_sat(x),
        select(fcmp(Oge, x @ F32, 4294967296.0), -1, fptoui(select(fcmp(Ole, x, 0.0), 0.0, x))) => {
            fptoui_sat(x)
        }
    }
}
