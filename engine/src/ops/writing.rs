//! Says how LLVM IR writes the ops that have no spelling of their own.
//!
//! It takes an op, and gives whether `opt` may put it in its output, and as what.

use super::*;
use crate::op::{Op, Shape, Spelling};

impl Op {
    /// Whether LLVM IR can write it, if only as a member of another op's result.
    pub(crate) fn is_writable(self) -> bool {
        self.result_of().map_or(self, |(whole, _)| whole).spelling() != Spelling::None
            || self.is_structural()
            || self.overflow_call().is_some()
    }

    /// Whether IR has a kind of instruction just for it, with other operands than
    /// the op takes. Only the e-graph of `opt` has these.
    #[inline]
    pub(crate) fn is_structural(self) -> bool {
        [getelementptr::OP, load::OP, store::OP, phi::OP, extractvalue::OP, insertvalue::OP]
            .contains(&self)
    }

    /// The `with.overflow` intrinsic whose second member it is.
    pub(crate) fn overflow_call(self) -> Option<Op> {
        const CALLS: [Op; 6] = [
            uadd_with_overflow::OP,
            sadd_with_overflow::OP,
            usub_with_overflow::OP,
            ssub_with_overflow::OP,
            umul_with_overflow::OP,
            smul_with_overflow::OP,
        ];
        CALLS.into_iter().find(|call| matches!(call.shape(), Shape::Pair(_, test) if test == self))
    }
}
