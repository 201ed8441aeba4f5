//! Rules that `eggfold mine` found in 15 expressions, and proved.
//!
//! Together they save 4 of 6 instructions, weighted by cost.

use eggfold::amdgpu::prelude::*;

/// Saves 3 instructions in 1 function. In `@convert_int_sat`:
///
/// ```text
/// fptosi(select(fcmp(Ole, x, -2147483648.0), -2147483648.0, x))
/// => fptosi_sat(x)
/// ```
#[select]
fn fptosi_of_select_fcmp_to_fptosi_sat(root: I32) -> I32 {
    match root {
        fptosi(select(fcmp(Ole, x @ F32, -2147483648.0), -2147483648.0, x)) => fptosi_sat(x),
    }
}

/// Saves 1 instruction in 1 function. In `@clear_bits`:
///
/// ```text
/// xor(and(x, 31), 31)
/// => v_bfi_b32(x, 0, 31)
/// ```
#[select]
fn xor_of_and_to_v_bfi_b32(root: I32) -> I32 {
    match root {
        xor(and(x, a @ Const), a) if !scalar(root) => v_bfi_b32(x, 0, a),
    }
}
