//! The legacy minimum and maximum, which are a comparison and a choice in one instruction.

use crate::prelude::*;

/// On a NaN or a tie each form returns its second operand, as these choices do.
#[combine(predicates = [HasFminFmaxLegacy])]
fn select_to_legacy_extreme(root: F32) -> F32 {
    match root {
        select(fcmp(Olt, a, b), a, b) | select(fcmp(Uge, a, b), b, a) => fmin_legacy(a, b),
        select(fcmp(Ogt, a, b), a, b) | select(fcmp(Ule, a, b), b, a) => fmax_legacy(a, b),
    }
}
