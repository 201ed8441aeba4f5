//! Refuses a function that would become too large, before selection spends memory on it. It takes a
//! scalarized body and adds up a weight for each op, which estimates how far the op will expand.

use eggfold_engine::ir::{Body, Position, Value};
use eggfold_engine::op::Op;
use eggfold_engine::ops::*;

use super::{Outcome, Unsupported};

/// The greatest weight of a function. A plain 32-bit instruction weighs 1, and takes about 3 KB.
const LIMIT: usize = 1 << 19;

/// What an op weighs at up to 32, 64 and 128 bits.
type Weights = [usize; 3];

const PLAIN: Weights = [1, 2, 6];
const EXPANDED: &[(&[Op], Weights)] = &[
    (&[udiv::OP, sdiv::OP, urem::OP, srem::OP], [8, 48, 64]),
    (&[mul::OP], [1, 12, 96]),
    (&[umul_high::OP, smul_high::OP, umul_overflows::OP, smul_overflows::OP], [2, 32, 256]),
    (&[shl::OP, lshr::OP, ashr::OP, ctlz::OP, cttz::OP], [1, 2, 16]),
    (&[fshl::OP, fshr::OP, ushl_sat::OP, sshl_sat::OP], [2, 8, 48]),
    (&[uitofp::OP, sitofp::OP, fptoui::OP, fptosi::OP, fptoui_sat::OP, fptosi_sat::OP], [1, 8, 32]),
    (&[fdiv::OP, sqrt::OP, frem::OP, fround::OP], [6, 12, 12]),
    (&[exp::OP, exp2::OP, exp10::OP, log::OP, log2::OP, log10::OP, pow::OP], [8, 8, 8]),
];

/// Checks a scalarized body.
pub(super) fn check(body: &Body) -> Outcome {
    let placed = || body.blocks.iter().flat_map(|block| &block.instructions).map(|&id| &body[id]);
    let heaviest = EXPANDED.iter().flat_map(|row| row.1).max().unwrap_or(0);
    let operands: usize = body.values.iter().map(|value| value.operands.len()).sum();
    // Most functions are too small to be worth weighing.
    if body.values.len() * heaviest + operands <= LIMIT {
        return Ok(());
    }
    match placed().map(|value| weight(body, value)).sum() {
        ..=LIMIT => Ok(()),
        total => Err(Unsupported::new(
            format!(
                "a function that expands to about {total} instructions, which is over {LIMIT},"
            ),
            Position::UNKNOWN,
        )),
    }
}

fn weight(body: &Body, value: &Value) -> usize {
    let first = value.operands.first().map_or(value.ty, |&operand| body[operand].ty);
    let bits = value.ty.scalar_bits().max(first.scalar_bits());
    let row = value.op().and_then(|op| EXPANDED.iter().find(|row| row.0.contains(&op)));
    let weights = row.map_or(PLAIN, |row| row.1);
    // A phi takes a copy on each of its edges.
    weights[usize::from(bits > 32) + usize::from(bits > 64)] + value.operands.len() / 4
}
