//! Chooses a block for each extracted node, under dominance.

use egg::Id;

use super::extract::Extraction;
use super::load::FunctionGraph;
use crate::cfg::{Cfg, LoopId, Loops};
use crate::graph::Point;
use crate::ir::{BlockId, Body, Kind};
use crate::ops::phi;

/// Where floating nodes may go besides where their instructions were.
#[derive(Clone, Copy)]
pub(crate) struct Freedom<'a> {
    /// They leave the loops that their operands do not depend on.
    pub(crate) loops: &'a Loops,
    /// Whether to move one from its block to a later one that dominates all its uses.
    pub(crate) sinks: &'a dyn Fn(BlockId, BlockId) -> bool,
}

/// Where the users of a node are.
#[derive(Clone, Copy)]
struct Uses {
    /// The nearest block that dominates them all.
    late: BlockId,
    /// The innermost loop that has them all.
    within: Option<LoopId>,
}

impl Uses {
    fn and(self, user: BlockId, cfg: &Cfg, loops: Option<&Loops>) -> Uses {
        let within = loops.and_then(|loops| {
            std::iter::successors(self.within, |&it| loops.parent(it))
                .find(|&it| loops.contains(it, user))
        });
        Uses { late: cfg.common_dominator(self.late, user), within }
    }
}

/// The block of each needed node, by id.
pub(super) fn place(
    function: &FunctionGraph<'_>,
    extraction: &Extraction,
    body: &Body,
    cfg: &Cfg,
    freedom: Option<Freedom<'_>>,
) -> Vec<Option<BlockId>> {
    let graph = function.graph();
    if body.blocks.len() == 1 {
        let mut blocks = vec![None; graph.node_count()];
        extraction.nodes().for_each(|id| blocks[usize::from(id)] = Some(Body::ENTRY));
        return blocks;
    }
    let chosen = |class: Id| extraction.node(graph, class).map(usize::from);
    let block_at = |point: Point| function.rewriter.blocks[point.index()];

    let loops = freedom.map(|it| it.loops);
    let mut uses: Vec<Option<Uses>> = vec![None; graph.node_count()];
    let add_use = |uses: &mut [Option<Uses>], node: Option<usize>, user: BlockId| {
        if let Some(known) = node.map(|node| &mut uses[node]) {
            let first = || Uses { late: user, within: loops.and_then(|it| it.innermost(user)) };
            *known = Some(known.map_or_else(first, |known| known.and(user, cfg, loops)));
        }
    };
    let mut homes: Vec<Option<BlockId>> = vec![None; graph.node_count()];
    for (point, &id) in function.instructions.iter().enumerate().skip(1) {
        let (value, block) = (&body[id], block_at(Point::new(point)));
        let node_of = |id: crate::ir::ValueId| chosen(function.classes[id.index()]?);
        if function.op_of(id).is_some() {
            node_of(id).into_iter().for_each(|node| _ = homes[node].get_or_insert(block));
            continue;
        }
        for (index, &operand) in value.operands.iter().enumerate() {
            let user = if let Kind::Phi(from) = &value.kind { from[index] } else { block };
            if cfg.is_reachable(user) {
                add_use(&mut uses, node_of(operand), user);
            }
        }
    }

    let earliest = earliest_points(function, extraction);
    let (mut blocks, mut hoister) = (vec![None; graph.node_count()], loops.map(Hoister::new));
    for id in extraction.nodes().rev() {
        let (node, index) = (graph.node(id), usize::from(id));
        let last_input = &body[function.instructions[earliest[index].index()]];
        let early = match last_input.successors().first() {
            // The result of an `invoke` exists only on its normal edge.
            Some(&normal) if earliest[index] != Point::NONE => normal,
            _ => block_at(earliest[index]),
        };
        let block = match uses[index] {
            Some(uses) if node.point() == Point::NONE && !node.is_given() => {
                let block = between(cfg, early, homes[index], uses.late, freedom);
                hoister.as_mut().map_or(block, |it| it.hoist(cfg, block, early, uses))
            }
            _ => block_at(earliest[index]),
        };
        blocks[index] = Some(block);
        if node.op() == phi::OP {
            for (&operand, &side) in node.operands()[1..].iter().zip(cfg.predecessors(block)) {
                add_use(&mut uses, chosen(operand), side);
            }
            continue;
        }
        for &operand in &*graph.instruction_operands(node) {
            add_use(&mut uses, chosen(operand), block);
        }
    }
    blocks
}

/// For each needed node, the last position that it depends on as extracted.
fn earliest_points(function: &FunctionGraph<'_>, extraction: &Extraction) -> Vec<Point> {
    let graph = function.graph();
    let mut points = vec![Point::NONE; graph.node_count()];
    for id in extraction.nodes() {
        let node = graph.node(id);
        let own = if node.input().is_some() { graph.class(id).latest } else { node.point() };
        let classes = graph.instruction_operands(node);
        let operands = classes.iter().filter_map(|&operand| extraction.node(graph, operand));
        points[usize::from(id)] =
            operands.map(|operand| points[usize::from(operand)]).fold(own, Point::max);
    }
    points
}

/// A block on the dominator path from `early` to `late`.
fn between(
    cfg: &Cfg,
    early: BlockId,
    home: Option<BlockId>,
    late: BlockId,
    freedom: Option<Freedom<'_>>,
) -> BlockId {
    let home = home.filter(|&home| cfg.dominates(early, home) && cfg.dominates(home, late));
    let sinks = |home| home != late && freedom.is_some_and(|it| (it.sinks)(home, late));
    home.filter(|&home| !sinks(home)).unwrap_or(late)
}

/// Each value that leaves a loop and is used in it holds a register throughout. Past this many,
/// computing one again costs less than the spills would.
const MAX_HOISTED: u32 = 48;

/// Moves nodes out of loops.
struct Hoister<'a> {
    loops: &'a Loops,
    /// By loop: how many values it uses that have left it.
    held: Vec<u32>,
}

impl Hoister<'_> {
    fn new(loops: &Loops) -> Hoister<'_> {
        Hoister { loops, held: vec![0; loops.ids().len()] }
    }

    /// Where a node of `block` goes, whose operands are there from `early` on.
    fn hoist(&mut self, cfg: &Cfg, mut block: BlockId, early: BlockId, uses: Uses) -> BlockId {
        let loops = self.loops;
        while let Some(inner) = loops.innermost(block).filter(|&it| !loops.contains(it, early))
            && let Some(outside) = cfg.immediate_dominator(loops.header(inner))
        {
            // A value that is used after the loop must leave it: it has no phi at the exit.
            let may_stay = uses.within.is_some_and(|it| loops.contains(inner, loops.header(it)));
            let held = &mut self.held[inner.index()];
            if may_stay && *held >= MAX_HOISTED {
                break;
            }
            *held += u32::from(loops.contains(inner, uses.late));
            block = outside;
        }
        block
    }
}
