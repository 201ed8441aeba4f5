//! Selects packed math, which works on both 16-bit halves of a dword at once. Vectors have been
//! split into scalars by now. So the rules start where two halves are joined, look for the same op
//! on both, and join its operands in turn.

use crate::rules::prelude::*;

/// Two halves as floats.
#[fragment]
fn floats(low: F16, high: F16) -> I32 {
    pack(bitcast(low), bitcast(high))
}

#[fragment]
fn upper(pair: I32) -> I16 {
    trunc(lshr(pair, 16))
}

#[fragment]
fn source(low: I16, high: I16) -> I32 {
    pair_source(pack(low, high))
}

#[fragment]
fn float_source(low: F16, high: F16) -> I32 {
    signed_pair_source(floats(low, high))
}

/// Each lane of a packed instruction can read either half of a register.
#[select]
fn packed_sources(root: I32) -> I32 {
    match root {
        pair_source(x) => x,
        pair_source(pack(x, x)) => swizzle(anyext(x), 2),
        pair_source(pack(upper(x), upper(x))) => swizzle(x, 1),
        pair_source(pack(upper(x), trunc(x))) => swizzle(x, 3),
        signed_pair_source(x) => pair_source(x),
        signed_pair_source(floats(fneg(x), fneg(y))) => {
            neg_halves(pair_source(floats(x, y)), 0x8000_8000)
        }
        signed_pair_source(floats(fneg(x), y)) => neg_halves(pair_source(floats(x, y)), 0x8000),
        signed_pair_source(floats(x, fneg(y))) => {
            neg_halves(pair_source(floats(x, y)), 0x8000_0000)
        }
    }
}

/// This is how IR joins two halves.
#[legalize(predicates = [HasPackedMath])]
fn find_halves(root: I32) -> I32 {
    match root {
        or(zext(x @ I16), shl(zext(y @ I16), 16)) => pack(x, y),
        or(and(x, 0xffff), shl(zext(y @ I16), 16)) => pack(trunc(x), y),
        or(zext(x @ I16), and(y, -0x1_0000)) => pack(x, upper(y)),
    }
}

/// Packing freezes each half itself.
#[combine]
fn halves_need_no_freeze(root: I32) -> I32 {
    match root {
        pack(freeze(x), y) => pack(x, y),
        pack(x, freeze(y)) => pack(x, y),
    }
}

/// Halves that were never apart.
#[select]
fn halves_of_one_dword(root: I32) -> I32 {
    match root {
        pack(trunc(x), upper(x)) => reuse(x),
        pack(trunc(x @ I64), trunc(lshr(x, 16))) => reuse(x),
        pack(trunc(lshr(x @ I64, 32)), trunc(lshr(x, 48))) => subregister(x, 1),
    }
}

/// One instruction takes a half from each of two registers.
#[select]
fn join_halves(root: I32) -> I32 {
    match root {
        pack(x, y) if scalar(root) => s_pack_ll_b32_b16(anyext(x), anyext(y)),
        pack(x, upper(y)) if scalar(root) => s_pack_lh_b32_b16(anyext(x), y),
        pack(upper(x), upper(y)) if scalar(root) => s_pack_hh_b32_b16(x, y),
        pack(x, y) if !scalar(root) => v_perm_b32(anyext(y), anyext(x), 0x0504_0100),
        pack(x, y) if !scalar(root) => v_lshl_or_b32(anyext(y), 16, zext(freeze(x))),
        pack(x, upper(y)) if !scalar(root) => v_bfi_b32(0xffff, anyext(x), y),
        pack(upper(x), y) if !scalar(root) => v_alignbit_b32(anyext(y), x, 16),
        pack(upper(x), upper(y)) if !scalar(root) => v_perm_b32(y, x, 0x0706_0302),
    }
}

/// Logic and signs need no packed instruction.
#[legalize(each(op = [and, or, xor]))]
fn logic_on_halves(root: I32) -> I32 {
    match root {
        pack(op(a, b), op(c, d)) => op(pack(a, c), pack(b, d)),
    }
}

/// Both signs at once, and one choice for both halves.
#[legalize]
fn signs_of_halves(root: I32) -> I32 {
    match root {
        floats(fneg(x), fneg(y)) => xor(floats(x, y), 0x8000_8000),
        floats(fabs(x), fabs(y)) => and(floats(x, y), 0x7fff_7fff),
        floats(copysign(a, b), copysign(c, d)) => {
            v_bfi_b32(0x7fff_7fff, floats(a, c), floats(b, d))
        }
        floats(select(c, a, b), select(c, x, y)) => select(freeze(c), floats(a, x), floats(b, y)),
        pack(select(c, a, b), select(c, x, y)) => select(freeze(c), pack(a, x), pack(b, y)),
    }
}

/// Integer arithmetic.
#[select(predicates = [HasPackedMath], each(
    op = [add, sub, mul, umin, umax, smin, smax, uadd_sat, usub_sat, sadd_sat, ssub_sat],
    packed = [pk_add, pk_sub, pk_mul, pk_umin, pk_umax, pk_smin, pk_smax, pk_uadd_sat, pk_usub_sat, pk_sadd_sat, pk_ssub_sat],
))]
fn packed_integers(root: I32) -> I32 {
    match root {
        pack(op(a, b), op(c, d)) => packed(source(a, c), source(b, d)),
    }
}

/// The amounts come first.
#[select(predicates = [HasPackedMath], each(op = [shl, lshr, ashr], packed = [pk_shl, pk_lshr, pk_ashr]))]
fn packed_shifts(root: I32) -> I32 {
    match root {
        pack(op(a, b), op(c, d)) => packed(source(b, d), source(a, c)),
    }
}

/// Float arithmetic.
#[select(predicates = [HasPackedMath], each(op = [fadd, fmul, minnum, maxnum], packed = [pk_fadd, pk_fmul, pk_fmin, pk_fmax]))]
fn packed_floats(root: I32) -> I32 {
    match root {
        floats(op(a, b), op(c, d)) => packed(float_source(a, c), float_source(b, d)),
    }
}

/// Ops that take more than one packed instruction, or fill one with three operands.
#[select(predicates = [HasPackedMath])]
fn packed_compounds(root: I32) -> I32 {
    match root {
        floats(fma(a, b, c), fma(x, y, z)) | floats(fmuladd(a, b, c), fmuladd(x, y, z)) => {
            pk_fma(float_source(a, x), float_source(b, y), float_source(c, z))
        }
        floats(fsub(a, b), fsub(c, d)) => {
            pk_fadd(float_source(a, c), float_source(fneg(b), fneg(d)))
        }
        floats(canonicalize(x), canonicalize(y)) => pk_fmul(float_source(x, y), 0x3c00_3c00),
        floats(minnum(maxnum(x, 0.0), 1.0), minnum(maxnum(y, 0.0), 1.0)) => {
            clamp_halves(floats(x, y))
        }
        pack(add(x, c @ Const), y) => pk_add(source(x, y), pack(c, 0)),
        pack(x, add(y, c @ Const)) => pk_add(source(x, y), pack(0, c)),
        pack(add(mul(a, b), c), add(mul(x, y), z)) => {
            pk_mad(source(a, x), source(b, y), source(c, z))
        }
        pack(abs(x, _), abs(y, _)) => pk_smax(pack(x, y), pk_sub(0, pack(x, y))),
    }
}
