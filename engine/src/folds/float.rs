//! Float arithmetic and signs, under their flags.

use super::forms::*;
use crate::graph::float_class::{DENORMAL, NAN, NEGATIVE, NEGATIVE_ZERO, SIGNALLING};

/// Whether arithmetic on the root's type keeps denormals.
fn keeps_denormals(root: Matched<'_>) -> bool {
    !root.mode().flushes(root.width())
}

/// Only the last change of sign counts.
#[combine]
fn signs<T: Float>(root: V<T>) -> V<T> {
    match root {
        fneg(fneg(x)) => x,
        fabs(fneg(x) | fabs(x) | copysign(x, _)) => fabs(x),
    }
}

/// What is canonical already stays as it is.
#[combine]
fn needless_canonicalize<T: Float>(root: V<T>) -> V<T> {
    match root {
        canonicalize(x)
            if never_in(x, SIGNALLING) && (keeps_denormals(root) || never_in(x, DENORMAL)) =>
        {
            x
        }
    }
}

/// Signs that are known, chosen or copied.
#[combine]
fn copied_signs<T: Float>(root: V<T>) -> V<T> {
    match root {
        fabs(x) if never_in(x, NEGATIVE | NAN) => x,
        copysign(x, x) => x,
        copysign(x, c @ Const) if !c.sign() => fabs(x),
        copysign(x, fabs(_)) => fabs(x),
        copysign(fneg(x) | fabs(x) | copysign(x, _), y) | copysign(x, copysign(_, y)) => {
            copysign(x, y)
        }
        fneg(copysign(x, fneg(y))) => copysign(x, y),
        fabs(select(_, x, fneg(x)) | select(_, fneg(x), x)) => fabs(x),
        select(c, fneg(x), fneg(y)) => fneg(select(c, x, y)),
        fneg(select(c, fneg(x), y)) => select(c, x, fneg(y)),
        fneg(select(c, x, fneg(y))) => select(c, fneg(x), y),
        fneg(select(c, x @ Const, y @ Const)) => select(c, fneg(x), fneg(y)),
        fabs(select(c, x @ Const, y @ Const)) => select(c, fabs(x), fabs(y)),
    }
}

/// Operands that change nothing. IR need not quiet a NaN, but a flushed denormal would show.
#[combine(when = keeps_denormals(root))]
fn float_identities<T: Float>(root: V<T>) -> V<T> {
    match root {
        fadd(x, -0.0) | fsub(x, 0.0) | fmul(x, 1.0) | fdiv(x, 1.0) => x,
        fadd(x, 0.0, [Nsz]) | fsub(x, -0.0, [Nsz]) => x,
        fadd(x, 0.0) if never_in(x, NEGATIVE_ZERO) => x,
        fsub(-0.0, x) | fsub(0.0, x, [Nsz]) | fmul(x, -1.0) | fdiv(x, -1.0) => fneg(x),
        fmul(_, 0.0 | -0.0, [Nnan, Nsz]) | fdiv(0.0, _, [Nnan, Nsz]) => 0.0,
        fsub(x, x, [Nnan]) | fadd(x, fneg(x), [Nnan]) => 0.0,
        fdiv(x, x, [Nnan]) => 1.0,
        fdiv(x, fneg(x), [Nnan]) | fdiv(fneg(x), x, [Nnan]) => -1.0,
        select(fcmp(Ole, x, 0.0), fsub(0.0, x), x, [Nnan])
        | select(fcmp(Ogt, x, 0.0), x, fsub(0.0, x), [Nnan]) => fabs(x),
        select(fcmp(Olt | Ole | Ult | Ule, x, 0.0 | -0.0), fneg(x), x, [Nnan, Nsz]) => fabs(x),
        select(fcmp(Ogt | Oge | Ugt | Uge, x, 0.0 | -0.0), x, fneg(x), [Nnan, Nsz]) => fabs(x),
        select(c @ fcmp(Oeq, x, 1.0), fmul(y, x) | fdiv(y, x), z) => select(c, y, z),
        select(c @ fcmp(Une, x, 1.0), z, fmul(y, x) | fdiv(y, x)) => select(c, z, y),
        select(c @ fcmp(Oeq, x, 0.0 | -0.0), fadd(y, x, [Nsz]) | fsub(y, x, [Nsz]), z) => {
            select(c, y, z)
        }
        select(c @ fcmp(Une, x, 0.0 | -0.0), z, fadd(y, x, [Nsz]) | fsub(y, x, [Nsz])) => {
            select(c, z, y)
        }
    }
}

/// A negation goes into a neighbouring sum.
#[combine(predicates = [WritesIr])]
fn negated_sums<T: Float>(root: V<T>) -> V<T> {
    match root {
        fadd(x, fneg(y), [f @ ..]) => fsub(x, y, [f]),
        fsub(x, fneg(y), [f @ ..]) => fadd(x, y, [f]),
        fneg(fsub(x, y), [Nsz]) | fneg(fsub(x, y, [Nsz])) => fsub(y, x),
        fneg(fadd(x, c @ Const), [Nsz]) => fsub(const { c.fneg() }, x),
    }
}

/// The sign of a product or a quotient comes from either operand.
#[combine(predicates = [WritesIr], each(op = [fmul, fdiv]))]
fn negated_products<T: Float>(root: V<T>) -> V<T> {
    match root {
        op(fneg(x), fneg(y), [f @ ..]) => op(x, y, [f]),
        op(fneg(x), y, [f @ ..]) if is_constant(y) => op(x, fneg(y), [f]),
        op(x, fneg(y), [f @ ..]) if is_constant(x) => op(fneg(x), y, [f]),
        fneg(op(x, y, [f @ ..])) if is_constant(y) => op(x, fneg(y), [f]),
        fneg(op(x, y, [f @ ..])) if is_constant(x) => op(fneg(x), y, [f]),
        fneg(op(fneg(x), y, [f @ ..]) | op(x, fneg(y), [f @ ..])) => op(x, y, [f]),
        fadd(z, op(fneg(x), y, [f @ ..]) | op(x, fneg(y), [f @ ..]), [g @ ..]) => {
            fsub(z, op(x, y, [f]), [g])
        }
        fsub(z, op(fneg(x), y, [f @ ..]) | op(x, fneg(y), [f @ ..]), [g @ ..]) => {
            fadd(z, op(x, y, [f]), [g])
        }
        op(fabs(x), fabs(y), [f @ ..]) => fabs(op(x, y, [f])),
        op(fabs(x), fabs(x), [f @ ..]) if never_undef(x) => op(x, x, [f]),
    }
}

/// A fused operation with a trivial part.
#[combine(predicates = [WritesIr], each(op = [fma, fmuladd]))]
fn fused_identities<T: Float>(root: V<T>) -> V<T> {
    match root {
        op(fneg(x), fneg(y), z, [f @ ..]) => op(x, y, z, [f]),
        op(fneg(x), c @ Const, z, [f @ ..]) => op(x, const { c.fneg() }, z, [f]),
        op(fabs(x), fabs(x), z, [f @ ..]) if never_undef(x) => op(x, x, z, [f]),
        op(x, 1.0, z, [f @ ..]) => fadd(x, z, [f]),
        op(x, -1.0, z, [f @ ..]) => fsub(z, x, [f]),
        op(x, y, -0.0, [f @ ..]) => fmul(x, y, [f]),
        op(c @ Const, _, _) | op(_, _, c @ Const) if c.is_nan() => const { f64::NAN },
        op(Undef, _, _) | op(_, _, Undef) => const { f64::NAN },
        op(_, 0.0 | -0.0, z, [Nnan, Nsz]) if keeps_denormals(root) => z,
    }
}

/// Arithmetic on a NaN gives one.
#[combine(predicates = [WritesIr], each(op = [fadd, fsub, fmul, fdiv, frem]))]
fn nan_operand<T: Float>(root: V<T>) -> V<T> {
    match root {
        op(_, c @ Const) | op(c @ Const, _) if c.is_nan() => const { f64::NAN },
        op(_, Undef) | op(Undef, _) => const { f64::NAN },
    }
}

/// Extremes of the same value, of constants, or of negations.
#[combine(predicates = [WritesIr], each(op = [minnum, maxnum, minimum, maximum], dual = [maxnum, minnum, maximum, minimum]), when = keeps_denormals(root))]
fn float_extremes<T: Float>(root: V<T>) -> V<T> {
    match root {
        op(x, x) | op(x, Undef) => x,
        op(fneg(x), fneg(y)) => fneg(dual(x, y)),
    }
}

/// A quiet NaN loses to any other operand.
#[combine(predicates = [WritesIr], each(op = [minnum, maxnum]), when = keeps_denormals(root))]
fn ignored_nan<T: Float>(root: V<T>) -> V<T> {
    match root {
        op(x, c @ Const) if c.is_nan() && !c.is_signalling() => x,
    }
}

/// What is whole needs no rounding.
#[combine(predicates = [WritesIr], each(op = [ffloor, fceil, ftrunc, frint, fround]))]
fn needless_rounding<T: Float>(root: V<T>) -> V<T> {
    match root {
        op(whole @ (ffloor(_) | fceil(_) | ftrunc(_) | frint(_) | fround(_))) => whole,
    }
}

/// A negation goes through a change of precision into a sum. Mined.
#[combine(predicates = [WritesIr], when = !root.mode().flush_f32 && !root.mode().flush_f16_f64)]
fn negated_conversions<T: Float, U: Float>(root: V<T>) -> V<T> {
    match root {
        fsub(x, fpext(fneg(y @ U))) => fadd(fpext(y), x),
        fsub(x, fptrunc(fneg(y @ U))) => fadd(fptrunc(y), x),
    }
}

/// An unsigned integer converts to a float without a sign. Mined.
#[combine(predicates = [WritesIr])]
fn sign_of_unsigned<T: Float, U: Int>(root: V<T>) -> V<T> {
    match root {
        copysign(x, uitofp(_y @ U)) => fabs(x),
    }
}

/// Two constant limits on one side are one.
#[combine(predicates = [WritesIr], each(op = [minnum, maxnum], within = [fle, fge]), when = keeps_denormals(root))]
fn float_limits<T: Float>(root: V<T>) -> V<T> {
    match root {
        op(op(x, a @ Const), b @ Const) if a.within(b) => op(x, a),
    }
}

/// A zero adds nothing to what is not -0.
#[combine(predicates = [WritesIr], when = keeps_denormals(root) && never_in(y, NEGATIVE_ZERO))]
fn zero_in_arm<T: Float>(root: V<T>) -> V<T> {
    match root {
        select(c @ fcmp(Oeq, x, 0.0 | -0.0), fadd(y, x), z) => select(c, y, z),
        select(c @ fcmp(Une, x, 0.0 | -0.0), z, fadd(y, x)) => select(c, z, y),
    }
}

/// Signs move to constants, and a factor of one or zero is a choice.
#[combine(predicates = [WritesIr])]
fn float_constants<T: Float>(root: V<T>) -> V<T> {
    match root {
        fsub(fneg(x), c @ Const) => fsub(const { c.fneg() }, x),
        fmul(select(c, 1.0, 0.0), x, [Nnan, Nsz]) if keeps_denormals(root) => select(c, x, 0.0),
        select(fcmp(Ogt, x, -0.0), x, fsub(0.0, x), [Nnan]) if keeps_denormals(root) => fabs(x),
        if_negative(bitcast::<IntOf<T>>(x @ T), a @ Const, b @ Const)
            if a == b.fneg() && a.sign() =>
        {
            copysign(b, x)
        }
        if_negative(bitcast::<IntOf<T>>(x @ T), a @ Const, b @ Const)
            if a == b.fneg() && b.sign() =>
        {
            copysign(a, fneg(x))
        }
    }
}

/// A choice between constants is widened as constants.
#[combine(predicates = [WritesIr], when = !root.mode().flush_f32 && !root.mode().flush_f16_f64)]
fn widened_choice<T: Float, U: Float>(root: V<T>) -> V<T> {
    match root {
        fpext(select(c, a @ Const::<U>, b @ Const)) => select(c, fpext(a), fpext(b)),
    }
}
