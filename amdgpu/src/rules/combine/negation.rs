//! Pushes a negation into the op under it, where it becomes source modifiers.
//!
//! These are alternatives for extraction to weigh, not replacements: the negation may be free
//! where it is, the op may have other users, and a negated constant may no longer be inline.

use crate::rules::prelude::*;

/// An odd function commutes with negation.
#[combine(alternative, each(odd = [ftrunc, frint, fnearbyint, rcp, amdgcn_sin, canonicalize]))]
fn fneg_through_odd_function<T: Float>(root: V<T>) -> V<T> {
    match root {
        fneg(inner @ odd(x, [f @ ..])) if one_use(inner) => odd(fneg(x), [f]),
    }
}

/// So does a change of precision.
#[combine(alternative, each(convert = [fpext, fptrunc]))]
fn fneg_through_conversion<T: Float, U: Float>(root: V<T>) -> V<T> {
    match root {
        fneg(inner @ convert(x @ U)) if one_use(inner) => convert(fneg(x)),
    }
}

/// One factor carries the sign. A choice negates both of its arms.
#[combine(alternative, when = one_use(inner))]
fn fneg_through_product<T: Float>(root: V<T>) -> V<T> {
    match root {
        fneg(inner @ fmul(x, y, [f @ ..])) => fmul(x, fneg(y), [f]),
        fneg(inner @ select(c, x, y)) => select(c, fneg(x), fneg(y)),
    }
}

/// `x - x` is +0 whatever the sign of `x`, so negating a sum's operands does not always negate its
/// result. The sum, or its one user, must have `nsz`.
#[combine(alternative, when = one_use(inner))]
fn fneg_through_sum<T: Float>(root: V<T>) -> V<T> {
    match root {
        fneg(inner @ fadd(x, y, [Nsz])) | fneg(inner @ fadd(x, y), [Nsz]) => fsub(fneg(x), y),
        fneg(inner @ fsub(x, y, [Nsz])) | fneg(inner @ fsub(x, y), [Nsz]) => fsub(y, x),
        fneg(inner @ fma(x, y, z, [Nsz])) | fneg(inner @ fma(x, y, z), [Nsz]) => {
            fma(x, fneg(y), fneg(z))
        }
        fneg(inner @ fmuladd(x, y, z, [Nsz])) => fmuladd(x, fneg(y), fneg(z)),
        fneg(inner @ fmad_ftz(x, y, z, [Nsz])) => fmad_ftz(x, fneg(y), fneg(z)),
    }
}

/// Negation turns an extreme into its opposite.
#[combine(alternative, each(
    extreme = [minnum, maxnum, minimum, maximum, minimumnum, maximumnum],
    opposite = [maxnum, minnum, maximum, minimum, maximumnum, minimumnum],
))]
fn fneg_through_extreme<T: Float>(root: V<T>) -> V<T> {
    match root {
        fneg(inner @ extreme(x, y, [f @ ..])) if one_use(inner) => opposite(fneg(x), fneg(y), [f]),
    }
}

/// The legacy product is +0 if either factor is a zero, and a median with a NaN is the minimum. So
/// neither is symmetric in the sign, and they need `nsz` or `nnan`.
#[combine(alternative, when = one_use(inner))]
fn fneg_through_legacy_op(root: F32) -> F32 {
    match root {
        fneg(inner @ fmin_legacy(x, y)) => fmax_legacy(fneg(x), fneg(y)),
        fneg(inner @ fmax_legacy(x, y)) => fmin_legacy(fneg(x), fneg(y)),
        fneg(inner @ fmul_legacy(x, y, [Nsz])) => fmul_legacy(x, fneg(y)),
        fneg(inner @ fmed3(x, y, z, [Nnan])) => fmed3(fneg(x), fneg(y), fneg(z)),
    }
}

/// Logic on the sign bit of a float is a modifier too.
#[combine(alternative)]
fn sign_logic_as_modifier<T: Float, U: Int>(root: V<T>) -> V<T> {
    match root {
        bitcast(xor(x @ U, c @ Const)) if c == Bits::sign_mask(c.width()) => fneg(bitcast(x)),
        bitcast(and(x @ U, c @ Const)) if !c == Bits::sign_mask(c.width()) => fabs(bitcast(x)),
        bitcast(or(x @ U, c @ Const)) if c == Bits::sign_mask(c.width()) => fneg(fabs(bitcast(x))),
    }
}

/// Arithmetic flushes its operands itself, so there a subtraction from -0 is a negation.
#[combine(when = root.mode().flushes_both_ways(root.width()))]
fn subtraction_as_modifier<T: Float>(root: V<T>) -> V<T> {
    match root {
        fmul(fsub(-0.0, x), y, [f @ ..]) => fmul(fneg(x), y, [f]),
        fadd(fsub(-0.0, x), y, [f @ ..]) => fadd(fneg(x), y, [f]),
        fma(fsub(-0.0, x), y, z, [f @ ..]) => fma(fneg(x), y, z, [f]),
        fma(x, y, fsub(-0.0, z), [f @ ..]) => fma(x, y, fneg(z), [f]),
    }
}

/// Elsewhere it still needs no literal.
#[combine(alternative)]
fn subtraction_from_negative_zero<T: Float>(root: V<T>) -> V<T> {
    match root {
        fsub(-0.0, x) => canonicalize(fneg(x)),
    }
}
