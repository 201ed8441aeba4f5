//! Checks that a result which moves values across a phi uses each only where it exists.
//!
//! It takes a match that has looked through a phi, and gives whether the result may be built.
//!
//! Elsewhere an operand dominates its user, so a result may use any name. The operands of a phi need
//! only reach the end of their own predecessor: `phi(e, x, Poison) => x` is right as a formula, but
//! `x` may be computed on one side alone.

use egg::Id;

use super::instantiate::Instance;
use super::rewrite::Rewriter;
use crate::cfg::Cfg;
use crate::graph::Point;
use crate::ir::{BlockId, Body, Kind};
use crate::op::Effect;
use crate::ops::phi;
use crate::pattern::{TermId, TermKind};

/// The predecessors of a block whose phis are nodes: there are two, and no loop leads through either.
pub(super) fn sides(body: &Body, cfg: &Cfg, block: BlockId) -> Option<[BlockId; 2]> {
    let sides: [BlockId; 2] = cfg.predecessors(block).try_into().ok()?;
    // The result of an `invoke` does not exist yet at the end of its block.
    let is_plain = |side: BlockId| {
        let last = body[side].instructions.last();
        cfg.position(side) < cfg.position(block)
            && last.is_some_and(|&last| !matches!(body[last].kind, Kind::Other(_)))
    };
    (sides[0] != sides[1] && sides.into_iter().all(is_plain)).then_some(sides)
}

/// Where a term of a result is computed.
#[derive(Clone, Copy)]
enum Site {
    Root,
    EndOf(BlockId),
}

impl Instance {
    /// Whether each name in the result exists where it is used, and no pinned op is below a phi.
    pub(super) fn respects_phis(&self, rewriter: &Rewriter<'_>) -> bool {
        let is_valid = |cfg| self.exists_at(rewriter, cfg, self.arm.result, Site::Root);
        rewriter.cfg.as_ref().is_some_and(is_valid)
    }

    fn exists_at(&self, rewriter: &Rewriter<'_>, cfg: &Cfg, term: TermId, site: Site) -> bool {
        let latest = |class: Id| rewriter.graph().class(class).latest;
        let block = |point: Point| rewriter.blocks[point.index()];
        let named = |term: TermId| match self.arm.term(term).kind {
            TermKind::Variable(slot) => Some(latest(self.classes[usize::from(slot)])),
            _ => None,
        };
        match (&self.arm.term(term).kind, site) {
            (TermKind::Apply { op, operands, .. }, Site::Root) if *op == phi::OP => {
                named(operands[0]).is_some_and(|edge| {
                    let mut sides = operands[1..].iter().zip(cfg.predecessors(block(edge)));
                    sides.all(|(&it, &side)| self.exists_at(rewriter, cfg, it, Site::EndOf(side)))
                })
            }
            (TermKind::Apply { op, .. }, Site::EndOf(_))
                if *op == phi::OP || op.effect() != Effect::Pure =>
            {
                false
            }
            (TermKind::Apply { operands, .. }, _) => {
                operands.iter().all(|&operand| self.exists_at(rewriter, cfg, operand, site))
            }
            _ => named(term).is_none_or(|point| {
                let root = latest(self.classes[0]);
                rewriter.invokes.binary_search(&point).is_err()
                    && match site {
                        Site::Root => point <= root && cfg.dominates(block(point), block(root)),
                        Site::EndOf(side) => cfg.dominates(block(point), side),
                    }
            }),
        }
    }
}
