//! Combines that turn a float comparison and a `select` of its operands into `fmin_legacy` or
//! `fmax_legacy`. They apply on the chips that have those instructions.

use crate::rules::prelude::*;

/// On a NaN or a tie each form returns its second operand, as these choices do.
#[combine(predicates = [HasFminFmaxLegacy])]
fn select_to_legacy_extreme(root: F32) -> F32 {
    match root {
        select(fcmp(Olt, a, b), a, b) | select(fcmp(Uge, a, b), b, a) => fmin_legacy(a, b),
        select(fcmp(Ogt, a, b), a, b) | select(fcmp(Ule, a, b), b, a) => fmax_legacy(a, b),
    }
}

/// These `select`s differ from the instructions when the operands compare equal. That is visible
/// only if they are zeros of different signs.
#[combine(predicates = [HasFminFmaxLegacy], when = !root.mode().flush_f32)]
fn select_with_ties_to_legacy_extreme(root: F32) -> F32 {
    match root {
        select(fcmp(Ole, a, b), a, b, [Nsz]) | select(fcmp(Ugt, a, b), b, a, [Nsz]) => {
            fmin_legacy(a, b)
        }
        select(fcmp(Oge, a, b), a, b, [Nsz]) | select(fcmp(Ult, a, b), b, a, [Nsz]) => {
            fmax_legacy(a, b)
        }
        select(fcmp(Ole, a, b @ Const), a, b) | select(fcmp(Ugt, a, b @ Const), b, a)
            if !b.is_zero() =>
        {
            fmin_legacy(a, b)
        }
        select(fcmp(Oge, a, b @ Const), a, b) | select(fcmp(Ult, a, b @ Const), b, a)
            if !b.is_zero() =>
        {
            fmax_legacy(a, b)
        }
    }
}

/// A `select` between negated values is made to compare the negated values too, so that the rules
/// above recognize a minimum or a maximum.
#[combine(predicates = [HasFminFmaxLegacy], when = k == c.fneg())]
fn compare_what_is_chosen(root: F32) -> F32 {
    match root {
        select(fcmp(p, a, c @ Const), fneg(a), k @ Const) => {
            let n = fneg(a);
            select(fcmp(p, k, n), n, k)
        }
        select(fcmp(p, a, c @ Const), k @ Const, fneg(a)) => {
            let n = fneg(a);
            select(fcmp(p, k, n), k, n)
        }
    }
}
