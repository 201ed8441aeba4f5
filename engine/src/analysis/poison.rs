//! Which values are never poison, and which are never undef.

use super::{Applied, Facts};
use crate::op::Flags;
use crate::prelude::*;

/// For an op that makes poison only through its flags.
fn inherit(out: &mut Facts, x: Applied<'_>) {
    let harmless = Flags::LICENCES | Flags::NSZ | Flags::NPO;
    out.never_poison |= x.node.flags().without(harmless).is_empty()
        && x.operands().all(|operand| operand.never_poison);
    out.never_undef |= x.operands().all(|operand| operand.never_undef);
}

fn inherit_if_in_range(out: &mut Facts, x: Applied<'_>) {
    inherit(out, x);
    out.never_poison &= x[1].max() < out.width().into();
}

crate::transfer! {
    add | sub | mul | and | or | xor | udiv | sdiv | urem | srem | icmp | umin | umax | smin | smax
    | fshl | fshr | ctpop | bswap | bitreverse | uadd_sat | sadd_sat | usub_sat | ssub_sat
    | trunc | zext | sext | bitcast | select | fneg | fabs | copysign | fcmp | fadd | fsub | fmul
    | fdiv | fma | fpext | fptrunc | uitofp | sitofp => inherit,
    shl | lshr | ashr => inherit_if_in_range,
    freeze => |out, _| (out.never_poison, out.never_undef) = (true, true),
}
