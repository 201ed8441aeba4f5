//! Instructions that are kept as text. A template has holes where the instruction names values and
//! blocks, so passes can replace those without understanding the rest.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::BlockId;
use crate::op::{Effect, Flags, Op};

/// The text of an instruction. Its holes take the operands and the successors in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Template(pub(crate) Arc<str>);

impl Template {
    /// Stands for the next operand, without its type. The reader escapes it inside strings.
    pub(crate) const OPERAND: char = '\u{1}';
    /// Stands for the next successor.
    pub(crate) const SUCCESSOR: char = '\u{2}';
}

/// An instruction that is only passed through: an `invoke`, say, or arithmetic on `i256`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Other {
    /// Its keyword.
    pub opcode: &'static str,
    /// The blocks that it may go to.
    pub successors: Box<[BlockId]>,
    pub(crate) template: Template,
    pub(crate) is_terminator: bool,
    pub(crate) effect: Effect,
    /// The op that it would be, if an op could take its types.
    pub(crate) operation: Option<Operation>,
}

// An op's data may be of any type, but nothing here reaches it.
impl UnwindSafe for Other {}
impl RefUnwindSafe for Other {}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Operation {
    pub(crate) op: Op,
    pub(crate) flags: Flags,
    /// That of a comparison. It is not among the operands.
    pub(crate) predicate: Option<u128>,
}
