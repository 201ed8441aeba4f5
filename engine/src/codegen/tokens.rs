//! Removes convergence tokens. It takes a body, and gives it without the tokens and their operand
//! bundles.
//!
//! This suits a back end that never moves or merges a convergent op, and whose lanes reconverge as
//! early as they can. That is all that tokens ask for.

use std::borrow::Cow;

use super::Unsupported;
use crate::cfg::{Cfg, Loops};
use crate::ir::{Body, Kind, Module, Type, Value, ValueId};
use crate::op::{Effect, Op};
use crate::text::op_named;
use crate::verify;

fn is_token(module: &Module, value: &Value) -> bool {
    module.callee_name(value).is_some_and(|name| name.starts_with("llvm.experimental.convergence."))
}

/// Removes the tokens, and makes ops of the calls that only a token kept from being one.
///
/// A token that is used outside its loop would have its user run once for each iteration, and is
/// refused.
pub fn drop_tokens(module: &Module, body: &mut Cow<'_, Body>) -> Result<(), Unsupported> {
    if !body.values.iter().any(|value| is_token(module, value)) {
        return Ok(());
    }
    let body = body.to_mut();
    let cfg = Cfg::new(body);
    let loops = Loops::new(body, &cfg);
    let mut token_loops = vec![None; body.values.len()];
    for &block in cfg.reverse_postorder() {
        for id in std::mem::take(&mut body[block].instructions) {
            let mut inner =
                body[id].operands.iter().filter_map(|operand| token_loops[operand.index()]);
            if inner.any(|inner| !loops.contains(inner, block)) {
                return Err(Unsupported::new(
                    "a convergence token that is used outside its loop",
                    body[id].position,
                ));
            }
            if is_token(module, &body[id]) {
                token_loops[id.index()] = loops.innermost(block);
            } else {
                unbundle(module, body, id);
                body[block].instructions.push(id);
            }
        }
    }
    Ok(())
}

fn unbundle(module: &Module, body: &mut Body, id: ValueId) {
    let value = &body[id];
    let Kind::Call(call) = &value.kind else { return };
    let (name, token) = (module.callee_name(value).unwrap_or_default(), call.arguments);
    if !matches!(&call.bundles[..], [only] if &*only.tag == "convergencectrl" && only.inputs == 1) {
        return;
    }
    let arguments = &value.operands[..token];
    let types: Vec<Type> = arguments.iter().map(|&argument| body[argument].ty).collect();
    let is_convergent = |op: Op| matches!(op.effect(), Effect::Convergent | Effect::Writes);
    let mut ops = op_named(name).filter(|&op| op.is_built_in() || is_convergent(op));
    let op = ops.find(|&op| verify::is_op_call(&module.types, op, &types, value.ty));
    let value = &mut body[id];
    value.operands.remove(token);
    match (op, &mut value.kind) {
        (Some(op), kind) => *kind = Kind::Op(op),
        (None, Kind::Call(call)) => call.bundles.clear(),
        _ => {}
    }
}
