//! Float comparisons, and their `and` and `or`.

use std::ops::{BitAnd, BitOr, BitXor};

use super::forms::*;
use crate::graph::float_class::NAN;

/// A predicate is a set of outcomes, of which some may be impossible.
#[combine]
fn float_outcomes<T: Float>(root: I1) -> I1 {
    match root {
        fcmp::<T>(Never, _, _) => false,
        fcmp::<T>(Always, _, _) => true,
        not(c @ fcmp(p @ Const, x @ T, y, [f @ ..])) if one_use(c) => {
            fcmp(const { p.float_inverse() }, x, y, [f])
        }
        fcmp(p @ Const, x @ T, c @ Const) if c.is_nan() => const { p.bit(3) },
        fcmp(p @ Const, x @ T, x) => {
            fcmp(const { (p & 8) | p.bit(0).select(Bits::new(4, 7), 0) }, x, 0.0)
        }
        fcmp(p @ Const, x @ T, y)
            if (p == Ord || p == Uno) && never_in(x, NAN) && never_in(y, NAN) =>
        {
            const { p == Ord }
        }
        fcmp(p @ Const, x @ T, y, [Nnan]) if p == Ord || p == Uno => const { p == Ord },
        fcmp(p @ Const, fneg(x @ T) | fabs(x @ T), y) if p == Ord || p == Uno => fcmp(p, x, y),
        fcmp(p @ Const, x @ T, c @ Const)
            if c.is_infinite() && (p & c.sign().select(Bits::new(4, 11), 13)) == 0 =>
        {
            false
        }
        fcmp(p @ Const, x @ T, c @ Const)
            if c.is_infinite() && (!p & c.sign().select(Bits::new(4, 11), 13)) == 0 =>
        {
            true
        }
        fcmp(p, fneg(x @ T), fneg(y)) => fcmp(p, y, x),
        fcmp(p, fneg(x @ T), x) => fcmp(p, 0.0, x),
        fcmp(p @ Const, x @ T, Undef) => const { p.bit(3) },
        fcmp(p, fneg(x @ T), y) if is_constant(y) => fcmp(p, fneg(y), x),
        fcmp(p @ Const, fabs(x @ T), c @ Const) if c.is_zero() => {
            fcmp(const { (p & 11) | ((p & 2) << 1) }, x, c)
        }
        fcmp(p @ Const, fabs(x @ T), c @ Const) if c.flushed().flt(0.0) => {
            fcmp(const { (p & 8) | p.bit(1).select(Bits::new(4, 7), 0) }, x, 0.0)
        }
    }
}

/// Widening keeps the order, unless the narrow type's denormals count as zero.
#[combine(predicates = [WritesIr], when = !x.mode().flush_f32 && !x.mode().flush_f16_f64)]
fn compared_extensions<T: Float, U: Float>(root: I1) -> I1 {
    match root {
        fcmp(p, fpext::<T>(x @ U), fpext(y @ U)) => fcmp(p, x, y),
        fcmp(p, fpext::<T>(x @ U), c @ Const)
            if c.convert_float(x.width()).convert_float(c.width()) == c =>
        {
            fcmp(p, x, const { c.convert_float(x.width()) })
        }
    }
}

/// A converted integer has the sign of the integer.
#[combine(predicates = [WritesIr], when = c.is_zero() && (p & 7) != 0 && (p & 7) != 7)]
fn compared_conversion<T: Float, U: Int>(root: I1) -> I1 {
    match root {
        fcmp(p @ Const, sitofp::<T>(x @ U), c @ Const) => icmp(const { p & 7 }, x, 0),
        fcmp(p @ Const, uitofp::<T>(x @ U), c @ Const) => {
            icmp(const { (p & 7).is_equality().select(p & 7, p | 8) }, x, 0)
        }
    }
}

/// Predicates on the same operands join as sets.
#[combine(each(join = [both, any, xor], merge = [bitand, bitor, bitxor]))]
fn join_float_predicates<T: Float>(root: I1) -> I1 {
    match root {
        join(fcmp(p @ Const, x @ T, y), fcmp(q @ Const, x, y)) => fcmp(const { p.merge(q) }, x, y),
        join(fcmp(p @ Const, x @ T, a @ Const), fcmp(q @ Const, x, b @ Const))
            if (p == Ord || p == Uno) && !a.is_nan() && !b.is_nan() =>
        {
            fcmp(const { p.merge(q) }, x, b)
        }
        join(fcmp(p @ Const, x @ T, a @ Const), fcmp(q @ Const, fabs(x), b @ Const))
            if (p == Ord || p == Uno) && !a.is_nan() && !b.is_nan() =>
        {
            fcmp(const { p.merge(q) }, fabs(x), b)
        }
    }
}

/// One comparison can test two values for NaN, and two bounds can be one on the magnitude.
#[combine(predicates = [WritesIr], each(join = [and, or], either_form = [both, any], Test = [Ord, Uno], flip = [0, 15]))]
fn join_float_tests<T: Float>(root: I1) -> I1 {
    match root {
        join(fcmp(Test, x @ T, a @ Const), fcmp(Test, y @ T, b @ Const))
            if !a.is_nan() && !b.is_nan() =>
        {
            fcmp(Test, x, y)
        }
        join(fcmp(Test, x @ T, a @ Const), join(fcmp(Test, y @ T, b @ Const), z))
            if !a.is_nan() && !b.is_nan() =>
        {
            join(fcmp(Test, x, y), z)
        }
        join(fcmp(Test, x @ T, a @ Const), c @ fcmp(p @ Const, x, _))
            if !a.is_nan() && !(p ^ flip).bit(3) =>
        {
            c
        }
        either_form(fcmp(p @ Const, x @ T, a @ Const), fcmp(q @ Const, x, b @ Const))
            if q == p.swapped() && b == a.fneg() && ((p ^ flip) & 6) == 4 =>
        {
            fcmp(p, fabs(x), a)
        }
    }
}

/// A narrow float never equals a constant that it cannot hold, and casts keep the sign.
#[combine(predicates = [WritesIr], when = !x.mode().flush_f32 && !x.mode().flush_f16_f64)]
fn compared_across_precision<T: Float, U: Float>(root: I1) -> I1 {
    match root {
        fcmp(p @ Const, fpext::<T>(x @ U), c @ Const)
            if p.bit(1) == p.bit(2)
                && !c.is_nan()
                && c.convert_float(x.width()).convert_float(c.width()) != c =>
        {
            fcmp(const { (p & 8) | p.bit(1).select(Bits::new(4, 7), 0) }, x, 0.0)
        }
        icmp(Slt, bitcast::<IntOf<T>>(fpext::<T>(x @ U) | fptrunc::<T>(x @ U)), 0) => {
            icmp(Slt, bitcast::<IntOf<U>>(x), 0)
        }
        icmp(Sgt, bitcast::<IntOf<T>>(fpext::<T>(x @ U) | fptrunc::<T>(x @ U)), -1) => {
            icmp(Sgt, bitcast::<IntOf<U>>(x), -1)
        }
    }
}

/// Only a NaN is beyond infinity, or fails a test against a number.
#[combine(predicates = [WritesIr])]
fn ordered_tests<T: Float>(root: I1) -> I1 {
    match root {
        fcmp(Ole, fabs(x @ T), c @ Const) if c.is_infinite() && !c.sign() => fcmp(Ord, x, 0.0),
        and(fcmp(Ord, x @ T, a), fcmp(Ord, y @ T, b)) if never_in(a, NAN) && never_in(b, NAN) => {
            fcmp(Ord, x, y)
        }
        both(fcmp(p @ Const, x @ T, y, [Nnan]), fcmp(q @ Const, x, y, [Nnan]))
            if (p & q & 7) == 0 =>
        {
            false
        }
    }
}
