//! What may be folded into a user, and what may not be duplicated.

use egg::Id;

use super::node::{Node, Pin};
use super::rewrite::Rewriter;
use crate::op::{Effect, Flags};
use crate::ops;

/// Whether two evaluations of a node on the same operands may differ.
pub(super) fn is_nondeterministic(node: &Node) -> bool {
    let open = [ops::freeze::OP, ops::fmuladd::OP, ops::minnum::OP, ops::maxnum::OP];
    (node.flags().contains(Flags::NSZ) && node.ty().is_float()) || open.contains(&node.op())
}

/// A pinned definition, and the user that a rule would fold it into.
#[derive(Clone, Copy, Debug)]
struct Fold {
    effect: Effect,
    /// The user is the definition's only one.
    is_only_user: bool,
    /// The user is in the definition's block. Ops carry no convergence token: a call with one
    /// stays in the skeleton, where no rule sees it.
    is_same_block: bool,
    /// The folded op needs a value that is computed after the definition.
    needs_later_value: bool,
}

impl Fold {
    /// May this definition fold into that user?
    ///
    /// The folded op runs where the definition did, so it crosses no memory access or side effect.
    /// Only a convergent op moves, down its own block, where the same lanes are active.
    fn is_allowed(self) -> bool {
        match self.effect {
            Effect::Pure => true,
            Effect::Traps => !self.needs_later_value,
            Effect::Reads => self.is_only_user && !self.needs_later_value,
            Effect::Convergent => self.is_same_block,
            Effect::Writes => false,
        }
    }
}

/// The position for a result's pinned `node`, when the match at `root` includes the pinned `anchor`.
pub(super) fn pin_for(rewriter: &Rewriter<'_>, node: &Node, anchor: Id, root: Id) -> Option<Pin> {
    let graph = rewriter.graph();
    let definition = graph.node(anchor);
    if anchor == root {
        return Some(definition.pin());
    }
    let latest = node
        .operands()
        .iter()
        .map(|&operand| graph.class(operand).latest)
        .fold(definition.pin(), Pin::max);
    let user =
        Some(graph.class(root).home).filter(|&home| home != Pin::NONE).unwrap_or(rewriter.loading);
    let block = |pin: Pin| rewriter.blocks.get(pin.index());
    block(latest)?;
    let fold = Fold {
        effect: definition.op().effect(),
        is_only_user: graph.uses(anchor) <= 1,
        is_same_block: user != Pin::NONE
            && [user, latest].map(block) == [block(definition.pin()); 2],
        needs_later_value: latest > definition.pin(),
    };
    fold.is_allowed().then_some(latest)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEIGHBOUR: Fold = Fold {
        effect: Effect::Pure,
        is_only_user: true,
        is_same_block: true,
        needs_later_value: false,
    };

    #[test]
    fn only_a_side_effect_never_folds() {
        for effect in [Effect::Pure, Effect::Traps, Effect::Reads, Effect::Convergent] {
            assert!(Fold { effect, ..NEIGHBOUR }.is_allowed());
        }
        assert!(!Fold { effect: Effect::Writes, ..NEIGHBOUR }.is_allowed());
    }

    #[test]
    fn a_convergent_op_moves_within_its_block_only() {
        let convergent = Fold { effect: Effect::Convergent, ..NEIGHBOUR };
        assert!(Fold { needs_later_value: true, ..convergent }.is_allowed());
        assert!(!Fold { is_same_block: false, ..convergent }.is_allowed());
    }

    #[test]
    fn a_load_is_neither_moved_nor_repeated() {
        let load = Fold { effect: Effect::Reads, ..NEIGHBOUR };
        assert!(Fold { is_same_block: false, ..load }.is_allowed());
        assert!(!Fold { needs_later_value: true, ..load }.is_allowed());
        assert!(!Fold { is_only_user: false, ..load }.is_allowed());
    }

    #[test]
    fn a_trapping_op_may_be_repeated_but_not_moved() {
        let division = Fold { effect: Effect::Traps, ..NEIGHBOUR };
        assert!(Fold { is_only_user: false, ..division }.is_allowed());
        assert!(!Fold { needs_later_value: true, ..division }.is_allowed());
    }
}
