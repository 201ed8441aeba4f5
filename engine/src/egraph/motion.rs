//! What may be folded into a user, and what may not be duplicated.

use egg::Id;

use super::rewrite::Rewriter;
use crate::graph::{Node, Point};
use crate::memory::Fold;
use crate::op::{Effect, Flags};
use crate::ops;

/// Whether two evaluations of a node on the same operands may differ.
#[inline]
pub(super) fn is_nondeterministic(node: &Node) -> bool {
    let open = [ops::freeze::OP, ops::fmuladd::OP, ops::minnum::OP, ops::maxnum::OP];
    let op = node.op().reduction_step().unwrap_or(node.op());
    (node.flags().contains(Flags::NSZ) && node.ty().is_float()) || open.contains(&op)
}

/// The position for a result's pinned `node`, when the match at `root` includes the pinned `anchor`.
pub(super) fn point_for(
    rewriter: &Rewriter<'_>,
    node: &Node,
    anchor: Id,
    root: Id,
) -> Option<Point> {
    let graph = rewriter.graph();
    let definition = graph.node(anchor);
    // Any other op that touched memory would have to end the run of accesses that it lands in.
    if definition.is_access() && node.op().effect() != Effect::Traps {
        return None;
    } else if anchor == root {
        return Some(definition.point());
    }
    let latest = node
        .operands()
        .iter()
        .map(|&operand| graph.class(operand).latest)
        .fold(definition.point(), Point::max);
    let user = Some(graph.class(root).home)
        .filter(|&home| home != Point::NONE)
        .unwrap_or(rewriter.loading);
    let block = |point: Point| rewriter.blocks.get(point.index());
    block(latest)?;
    let fold = Fold {
        effect: definition.op().effect(),
        is_only_user: graph.uses(anchor) <= 1,
        is_same_block: user != Point::NONE
            && [user, latest].map(block) == [block(definition.point()); 2],
        needs_later_value: latest > definition.point(),
    };
    fold.is_allowed().then_some(latest)
}
