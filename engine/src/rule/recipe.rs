//! An arm's result as a flat list of steps, so that building it needs no recursion and no search.

use smallvec::SmallVec;

use super::Arm;
use crate::op::{Op, Shape, TypeExpr};
use crate::ops;
use crate::pattern::{FlagsExpr, TermId, TermKind};

/// Makes the value of one term.
pub(crate) struct Step {
    pub(crate) term: TermId,
    pub(crate) ty: TypeExpr,
    pub(crate) action: Action,
}

pub(crate) enum Action {
    /// Takes the name in this slot.
    Name(u8),
    /// Takes the value of this earlier step a second time.
    Again(u16),
    /// Adds the term's literal or `const` block.
    Constant,
    /// Applies an op to the values of earlier steps.
    Apply { op: Op, operands: SmallVec<[u16; 4]>, flags: FlagsExpr, has_conditional_flags: bool },
}

pub(crate) struct Recipe {
    /// The last one gives the result.
    pub(crate) steps: Vec<Step>,
    /// A bit for each name that the result uses.
    pub(crate) names: u16,
    /// The result has the lanes of the root and its constants are scalars, whatever was matched.
    pub(crate) has_known_lanes: bool,
}

impl Recipe {
    pub(super) fn of(arm: &Arm) -> Recipe {
        let slots = 0..arm.source.names.len();
        let names =
            slots.filter(|&slot| arm.result_uses(slot)).fold(0, |all, slot| all | 1 << slot);
        let mut recipe = Recipe { steps: Vec::new(), names, has_known_lanes: has_known_lanes(arm) };
        recipe.add(arm, arm.result);
        recipe
    }

    /// Adds the steps for a term, operands first, and gives the number of the last.
    fn add(&mut self, arm: &Arm, id: TermId) -> u16 {
        let term = arm.term(id);
        let earlier = || self.steps.iter().position(|step| step.term == id);
        let action = match &term.kind {
            &TermKind::Either(first, _) => return self.add(arm, first),
            TermKind::Variable(_) | TermKind::Apply { .. } if let Some(step) = earlier() => {
                Action::Again(step as u16)
            }
            &TermKind::Variable(slot) => Action::Name(slot),
            &TermKind::Apply { op, ref operands, flags } => {
                let operands = operands.iter().map(|&operand| self.add(arm, operand)).collect();
                Action::Apply {
                    op,
                    operands,
                    flags,
                    has_conditional_flags: !term.flags_if.is_empty(),
                }
            }
            _ => Action::Constant,
        };
        self.steps.push(Step { term: id, ty: term.ty, action });
        self.steps.len() as u16 - 1
    }
}

/// That is so of one op with a type of its own, on names and immediates.
fn has_known_lanes(arm: &Arm) -> bool {
    let TermKind::Apply { op, operands, .. } = &arm.term(arm.result).kind else { return false };
    let is_settled = |(index, &operand): (usize, &TermId)| match arm.term(operand).kind {
        TermKind::Variable(_) => true,
        TermKind::Int(_) | TermKind::Float(_) => op.is_immediate(index),
        _ => false,
    };
    op.shape() == Shape::Whole
        && ![ops::phi::OP, ops::reshape::OP].contains(op)
        && operands.iter().enumerate().all(is_settled)
}
