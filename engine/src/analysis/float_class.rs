//! Works out the classes that a float may be in from those of its operands.

use crate::graph::float_class::*;
use crate::graph::{Applied, Facts, Graph, Node};
use crate::ops::*;

fn negated(classes: u16) -> u16 {
    (classes & NAN) | (classes & !NAN).reverse_bits() >> 4
}

fn magnitudes(classes: u16) -> u16 {
    (classes | negated(classes)) & !NEGATIVE
}

/// Whether an operand is 0 or ±1, so that a fold may yet remove the op and leave its other operand
/// neither quieted nor flushed.
pub fn may_fold_away(graph: &Graph, node: &Node) -> bool {
    let operands = graph.operands(node);
    let mut constants = operands.iter().filter_map(|&operand| graph.bits(operand));
    constants.any(|bits| (bits.is_zero() | bits.fabs().feq(1.0)).is_true())
}

/// Hardware quiets and flushes what it computes. In IR that is only certain of `canonicalize`.
fn arithmetic(out: &mut Facts, x: Applied<'_>) {
    if x.node.op() == canonicalize::OP || x.graph.is_machine() && !may_fold_away(x.graph, x.node) {
        let (mode, width) = (x.graph.mode(), out.width());
        let passes_operand = x.node.op() == canonicalize::OP;
        let is_flushed =
            mode.flushes_outputs(width) || passes_operand && mode.flushes_inputs(width);
        out.classes &= !(SIGNALLING | if is_flushed { DENORMAL } else { 0 });
    }
}

crate::transfer! {
    fneg => |out, x| out.classes &= negated(x[0].classes),
    fabs => |out, x| out.classes &= magnitudes(x[0].classes),
    copysign => |out, x| out.classes &= x[0].classes | negated(x[0].classes),
    select | phi => |out, x| out.classes &= x[1].classes | x[2].classes,
    sitofp => |out, _| out.classes &= !(NAN | DENORMAL | NEGATIVE_ZERO),
    uitofp => |out, _| out.classes &= !(NAN | DENORMAL | NEGATIVE),
    sitofp | uitofp => |out, x| {
        if x[0].width() < out.width() {
            out.classes &= !INFINITE;
        }
    },
    // A sum is -0 only if both terms are, or if it is flushed.
    fadd => |out, x| {
        if x[0].classes & x[1].classes & NEGATIVE_ZERO == 0 && !x.graph.mode().flushes(out.width()) {
            out.classes &= !NEGATIVE_ZERO;
        }
    },
    sqrt => |out, _| out.classes &= !NEGATIVE | NEGATIVE_ZERO,
    fadd | fsub | fmul | fma | fmuladd | canonicalize => arithmetic,
    fpext | fptrunc | ffloor | fceil | ftrunc | frint => arithmetic,
    fpext | frexp_mantissa => |out, _| out.classes &= !DENORMAL,
}
