//! Looks up instructions and intrinsics by name. It takes a keyword or a function's name, and gives
//! the syntax to read or the ops that it may stand for. The tables cover the ops of every linked
//! crate.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::ir::Type;
use crate::op::{Commute, Op, Spelling};
use crate::ops;

/// How an instruction is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opcode {
    Unary(Op),
    Binary(Op),
    Cast(Op),
    Compare(Op),
    /// An op on vectors whose operands each have a type.
    Lanes(Op),
    Select,
    Phi,
    Call,
    Branch,
    Switch,
    Return,
    Unreachable,
    Load,
    Store,
    Alloca,
    GetElementPtr,
    AtomicRmw,
    CmpXchg,
    Fence,
    ExtractValue,
    InsertValue,
    PtrToAddr,
    /// Exceptions, computed jumps and `va_arg`.
    Other,
}

const FIXED: &[(&str, Opcode)] = &[
    ("select", Opcode::Select),
    ("fneg", Opcode::Unary(ops::fneg::OP)),
    ("freeze", Opcode::Unary(ops::freeze::OP)),
    ("bitcast", Opcode::Cast(ops::bitcast::OP)),
    ("extractelement", Opcode::Lanes(ops::extractelement::OP)),
    ("insertelement", Opcode::Lanes(ops::insertelement::OP)),
    ("shufflevector", Opcode::Lanes(ops::shufflevector::OP)),
    ("phi", Opcode::Phi),
    ("call", Opcode::Call),
    ("invoke", Opcode::Call),
    ("callbr", Opcode::Call),
    ("br", Opcode::Branch),
    ("switch", Opcode::Switch),
    ("ret", Opcode::Return),
    ("unreachable", Opcode::Unreachable),
    ("load", Opcode::Load),
    ("store", Opcode::Store),
    ("alloca", Opcode::Alloca),
    ("getelementptr", Opcode::GetElementPtr),
    ("atomicrmw", Opcode::AtomicRmw),
    ("cmpxchg", Opcode::CmpXchg),
    ("fence", Opcode::Fence),
    ("extractvalue", Opcode::ExtractValue),
    ("insertvalue", Opcode::InsertValue),
    ("ptrtoaddr", Opcode::PtrToAddr),
    ("va_arg", Opcode::Other),
    ("indirectbr", Opcode::Other),
    ("resume", Opcode::Other),
    ("landingpad", Opcode::Other),
    ("catchswitch", Opcode::Other),
    ("catchpad", Opcode::Other),
    ("cleanuppad", Opcode::Other),
    ("catchret", Opcode::Other),
    ("cleanupret", Opcode::Other),
];

static OPCODES: LazyLock<FxHashMap<&str, Opcode>> = LazyLock::new(|| {
    let of_op = |op: Op| match (op.spelling(), op.arity(), op.commute()) {
        (Spelling::Instruction(word), 3, Commute::Comparison) => Some((word, Opcode::Compare(op))),
        (Spelling::Instruction(word), 2, _) => Some((word, Opcode::Binary(op))),
        (Spelling::Instruction(word), 1, _) => Some((word, Opcode::Cast(op))),
        _ => None,
    };
    // A later entry replaces an earlier one, so a user's op cannot take a keyword from ours.
    let (ours, users): (Vec<Op>, Vec<Op>) = Op::all().partition(|op| op.is_built_in());
    users.into_iter().chain(ours).filter_map(of_op).chain(FIXED.iter().copied()).collect()
});

impl Opcode {
    #[inline]
    pub(super) fn find(word: &str) -> Option<(&'static str, Opcode)> {
        OPCODES.get_key_value(word).map(|(keyword, opcode)| (*keyword, *opcode))
    }

    /// Tells `reshape` from the `bitcast` that keeps the lanes.
    pub(super) fn cast(op: Op, from: Type, to: Type) -> Op {
        if op == ops::bitcast::OP && from.lanes() != to.lanes() { ops::reshape::OP } else { op }
    }
}

/// The ops that the keyword of an arithmetic instruction, or an intrinsic's name, may stand for.
pub(crate) fn op_named(name: &str) -> impl Iterator<Item = Op> + use<> {
    let instruction = match Opcode::find(name) {
        Some((_, Opcode::Binary(op) | Opcode::Cast(op))) => Some(op),
        _ => None,
    };
    instruction.into_iter().chain(Op::of_intrinsic(name))
}
