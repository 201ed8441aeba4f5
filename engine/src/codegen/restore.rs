//! Keeps an intrinsic compiling once a user's crate has declared an op for it.
//!
//! A back end lowers some intrinsics by name, such as `llvm.lround` and `llvm.memcpy`. The reader
//! turns a call to one into the user's op, which no built-in rule knows. This pass takes a module,
//! and gives one in which those ops are calls again.
//!
//! A pure op on numbers also stays, so that the user's rules can match it. It gets the call as one
//! more operand, its *expansion*. The e-graph takes that operand as one way to compute the op, and
//! extraction chooses between it and whatever the rules offer.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::scalarize::is_lowered_by_name;
use crate::graph::Node;
use crate::ir::{Attributes, Body, Call, Callee, Function, Global, GlobalId, GlobalKind, Kind};
use crate::ir::{Module, Type, Value};
use crate::op::{Effect, Op, Shape};
use crate::text::intrinsic_name;

/// The intrinsics that are expanded while calls are inlined.
const EXPANDED: [&str; 5] =
    ["llvm.memcpy", "llvm.memmove", "llvm.memset", "llvm.stacksave", "llvm.stackrestore"];

/// The module with a call for each op that a user's crate has declared for an intrinsic which is
/// lowered by name. Those are the generic ones that [`expand_calls`](super::expand_calls()) and
/// [`scalarize`](super::scalarize()) know, and those whose full name `is_lowered` accepts.
///
/// The result is only for those two passes and for instruction selection: an op that rules may still
/// match has its call as a last, extra operand. A module that needs no change is borrowed.
pub fn restore_calls(module: &Module, is_lowered: impl Fn(&str) -> bool) -> Cow<'_, Module> {
    let mut restored = Cow::Borrowed(module);
    if Op::all().all(|op| op.users_intrinsic().is_none()) {
        return restored;
    }
    let mut declared = FxHashMap::<String, GlobalId>::default();
    for (function, _, body) in module.definitions() {
        for (index, block) in body.blocks.iter().enumerate() {
            let mut instructions = Vec::with_capacity(block.instructions.len());
            for &id in &block.instructions {
                let value = &body[id];
                let op = value.op().filter(|op| op.users_intrinsic().is_some());
                let Some(op) = op else {
                    instructions.push(id);
                    continue;
                };
                let types: Vec<Type> = value.operands.iter().map(|&it| body[it].ty).collect();
                let name = intrinsic_name(&module.types, op, &types, value.ty);
                let is_expanded = EXPANDED.iter().any(|prefix| name.starts_with(prefix));
                if is_expanded || is_lowered_by_name(&name) || is_lowered(&name) {
                    let restored = restored.to_mut();
                    let callee = *declared.entry(name.clone()).or_insert_with(|| {
                        let declaration = GlobalKind::Function(Function::new(&types, value.ty));
                        let new = Global::new(&name, declaration);
                        module.find(&name).unwrap_or_else(|| restored.add(new))
                    });
                    let (call, body) =
                        (call_for(value, callee, &name), body_of(restored, function));
                    if can_stay(op, &types, value.ty) {
                        let expansion = body.add(call);
                        body[id].operands.push(expansion);
                        instructions.push(expansion);
                    } else {
                        body[id] = call;
                    }
                }
                instructions.push(id);
            }
            if instructions.len() != block.instructions.len() {
                body_of(restored.to_mut(), function).blocks[index].instructions = instructions;
            }
        }
    }
    restored
}

fn body_of(module: &mut Module, function: GlobalId) -> &mut Body {
    module.body_mut(function).expect("it is a copy of a definition")
}

fn call_for(op: &Value, callee: GlobalId, name: &str) -> Value {
    let mut call = Call::new(Callee::Global(callee), op.operands.len());
    call.classify(name, [Attributes::NONE; 2]);
    let mut value = op.clone();
    value.kind = Kind::Call(Box::new(call));
    value
}

/// Whether an op can reach the e-graph as it is, with one more operand.
fn can_stay(op: Op, operands: &[Type], result: Type) -> bool {
    op.effect() == Effect::Pure
        && op.shape() == Shape::Lanewise
        && !op.is_machine()
        && op.arity() < Node::SLOTS
        && operands.iter().chain([&result]).all(|ty| ty.is_int() || ty.is_float())
}
