//! Rules that z3 alone cannot prove, each beside one that is nearly the same and is wrong.

use eggfold::prelude::*;

/// The solver's search does not get through sums this wide.
#[combine]
fn right_floors(root: I32) -> I32 {
    match root {
        usub_sat(usub_sat(x, a @ Const), b @ Const) => usub_sat(x, uadd_sat(a, b)),
    }
}

#[combine]
fn wrong_floors(root: I32) -> I32 {
    match root {
        usub_sat(usub_sat(x, a @ Const), b @ Const) => usub_sat(x, add(a, b)),
    }
}

/// No guess gives the value of the undef that explains each result.
#[combine]
fn right_choice(root: I16) -> I16 {
    match root {
        sub(_, mul(Undef, 3)) => Undef,
    }
}

#[combine]
fn wrong_choice(root: I16) -> I16 {
    match root {
        sub(_, mul(Undef, 6)) => Undef,
    }
}

#[combine]
fn right_remainder(root: I64) -> I64 {
    match root {
        sub(x, mul(sdiv(x, d), d)) => srem(x, d),
    }
}

#[combine]
fn wrong_remainder(root: I64) -> I64 {
    match root {
        sub(x, mul(udiv(x, d), d)) => srem(x, d),
    }
}

/// A root is tabulated.
#[combine]
fn right_root(root: I1) -> I1 {
    match root {
        fcmp(Ogt, sqrt(uitofp::<F64>(x @ I8)), 10.0) => icmp(Ugt, x, 100),
    }
}

#[combine]
fn wrong_root(root: I1) -> I1 {
    match root {
        fcmp(Ogt, sqrt(uitofp::<F64>(x @ I8)), 10.0) => icmp(Ugt, x, 101),
    }
}
