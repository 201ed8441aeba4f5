//! Legalizes square roots, as the hardware's approximation and steps that refine it. The result is
//! correctly rounded, unless a fast-math flag or `!fpmath` allows a shorter sequence.

use super::DENORMAL;
use super::float_division::exponent;
use crate::rules::prelude::*;

/// `x` as `m * 4^n`, with `m` near one, clear of denormals. Zeros, infinities and NaNs stay.
#[fragment]
fn reduce<T: Float>(x: T) -> (T, I32) {
    let n = ashr(exponent(x), 1);
    (ldexp(x, mul_i24::<I32>(n, -2)), n)
}

/// Whether `x` is never taken for a denormal.
fn needs_no_scaling(x: Matched) -> Bits {
    Bits::from(x.mode().flushes_inputs(32)) | never_in(x, DENORMAL)
}

/// The instruction is good to an ulp, but knows no denormals.
#[legalize(ulps = 1, first)]
fn float_square_root_to_a_bound(root: F32) -> F32 {
    match root {
        sqrt(x, [FpMath1]) if needs_no_scaling(x) => amdgcn_sqrt(x),
        sqrt(x, [FpMath1]) => {
            let (m, n) = reduce(x);
            ldexp(amdgcn_sqrt(m), n)
        }
    }
}

/// `afn` settles for the instruction, denormals or not.
#[legalize(approximate)]
fn approximate_square_root(root: F32) -> F32 {
    match root {
        sqrt(x, [Afn]) => amdgcn_sqrt(x),
    }
}

/// The instruction is good to an ulp, which `!fpmath` allows. As in LLVM, it is taken only if both
/// ops may be contracted too.
#[legalize(ulps = 1, first)]
fn reciprocal_square_root(root: F32) -> F32 {
    match root {
        fdiv(1.0, sqrt(x, [Contract]), [Contract, FpMath1]) if needs_no_scaling(x) => rsq(x),
        fdiv(1.0, sqrt(x, [Contract]), [Contract, FpMath1]) => {
            let (m, n) = reduce(x);
            ldexp(rsq(m), sub(0, n))
        }
        fdiv(-1.0, y @ sqrt(_, [Contract]), [Contract, FpMath1]) => {
            fneg(fdiv(1.0, y, [Contract, FpMath1]))
        }
    }
}

/// The sign of a residual says whether a neighbour of the instruction's result is nearer. For a
/// zero, an infinity or a NaN, neither test passes.
#[legalize]
fn float_square_root(root: F32) -> F32 {
    match root {
        sqrt(x, [flags @ ..]) if !flags.intersects(Afn | FpMath1) => {
            let (m, n) = reduce(x);
            let guess = v_sqrt_f32(m);
            let (below, above) =
                (bitcast(add::<I32>(bitcast(guess), -1)), bitcast(add::<I32>(bitcast(guess), 1)));
            let lowered = select(fcmp(Ole, fma(fneg(below), guess, m), 0.0), below, guess);
            ldexp(select(fcmp(Ogt, fma(fneg(above), guess, m), 0.0), above, lowered), n)
        }
    }
}

/// One of Goldschmidt's steps on the root and half its reciprocal, then two of Newton's on the root.
/// Zeros and the positive infinity are their own roots.
#[legalize]
fn double_square_root(root: F64) -> F64 {
    match root {
        sqrt(x) => {
            let (m, n) = reduce(x);
            let inverse = rsq(m);
            let (rough, half) = (fmul(m, inverse), fmul(inverse, 0.5));
            let error = fma(fneg(half), rough, 0.5);
            let (guess, half) = (fma(rough, error, rough), fma(half, error, half));
            let better = fma(fma(fneg(guess), guess, m), half, guess);
            let best = fma(fma(fneg(better), better, m), half, better);
            select(is_fpclass(m, 0x260), m, ldexp(best, n))
        }
    }
}

/// Halves have an instruction that rounds correctly.
#[legalize(predicates = [HasAlu16])]
fn half_square_root(root: F16) -> F16 {
    match root {
        sqrt(x) => amdgcn_sqrt(x),
    }
}
