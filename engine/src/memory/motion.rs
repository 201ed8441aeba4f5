//! Decides whether an op with an effect may be folded into its user.
//!
//! It takes the op's effect and how the two stand to each other, and gives yes or no.

use crate::op::Effect;

/// A pinned definition, and the user that a rule would fold it into.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fold {
    pub(crate) effect: Effect,
    /// The user is the definition's only one.
    pub(crate) is_only_user: bool,
    /// The user is in the definition's block. Ops carry no convergence token: a call with one
    /// stays in the skeleton, where no rule sees it.
    pub(crate) is_same_block: bool,
    /// The folded op needs a value that is computed after the definition.
    pub(crate) needs_later_value: bool,
}

impl Fold {
    /// May this definition fold into that user?
    ///
    /// The folded op runs where the definition did, so it crosses no memory access or side effect.
    /// Only a convergent op moves, down its own block, where the same lanes are active.
    pub(crate) fn is_allowed(self) -> bool {
        match self.effect {
            Effect::Pure => true,
            Effect::Traps => !self.needs_later_value,
            Effect::Reads => self.is_only_user && !self.needs_later_value,
            Effect::Convergent => self.is_same_block,
            Effect::Writes => false,
        }
    }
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
