//! Chooses a block for each extracted node, under dominance.

use egg::Id;

use super::extract::Extraction;
use super::load::{FunctionGraph, graph_op};
use super::node::Pin;
use crate::cfg::{Cfg, Loops};
use crate::ir::{BlockId, Body, Kind};

/// Where floating nodes may go besides where their instructions were.
#[derive(Clone, Copy)]
pub(super) struct Freedom<'a> {
    /// They leave the loops that their operands do not depend on.
    pub(super) loops: &'a Loops,
    /// Whether to move one from its block to a later one that dominates all its uses.
    pub(super) sinks: &'a dyn Fn(BlockId, BlockId) -> bool,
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
    let block_at = |pin: Pin| function.rewriter.blocks[pin.index()];

    // Until a node's turn comes, its entry is the nearest block that dominates its uses so far.
    let mut blocks: Vec<Option<BlockId>> = vec![None; graph.node_count()];
    let add_use = |blocks: &mut [Option<BlockId>], node: Option<usize>, user: BlockId| {
        if let Some(block) = node.map(|node| &mut blocks[node]) {
            *block = Some(block.map_or(user, |block| cfg.common_dominator(block, user)));
        }
    };
    let mut homes: Vec<Option<BlockId>> = vec![None; graph.node_count()];
    for (pin, &id) in function.instructions.iter().enumerate().skip(1) {
        let (value, block) = (&body[id], block_at(Pin::new(pin)));
        let node_of = |id: crate::ir::ValueId| chosen(function.classes[id.index()]?);
        if graph_op(value).is_some() {
            node_of(id).into_iter().for_each(|node| _ = homes[node].get_or_insert(block));
            continue;
        }
        for (index, &operand) in value.operands.iter().enumerate() {
            let user = if let Kind::Phi(from) = &value.kind { from[index] } else { block };
            if cfg.is_reachable(user) {
                add_use(&mut blocks, node_of(operand), user);
            }
        }
    }

    let earliest = earliest_pins(function, extraction);
    for id in extraction.nodes().rev() {
        let (node, index) = (graph.node(id), usize::from(id));
        let last_input = &body[function.instructions[earliest[index].index()]];
        let early = match last_input.successors().first() {
            // The result of an `invoke` exists only on its normal edge.
            Some(&normal) if earliest[index] != Pin::NONE => normal,
            _ => block_at(earliest[index]),
        };
        let block = match blocks[index] {
            Some(late) if node.pin() == Pin::NONE && !node.is_given() => {
                between(cfg, early, homes[index], late, freedom)
            }
            _ => block_at(earliest[index]),
        };
        blocks[index] = Some(block);
        for &operand in node.operands() {
            add_use(&mut blocks, chosen(operand), block);
        }
    }
    blocks
}

/// For each needed node, the last position that it depends on as extracted.
fn earliest_pins(function: &FunctionGraph<'_>, extraction: &Extraction) -> Vec<Pin> {
    let graph = function.graph();
    let mut pins = vec![Pin::NONE; graph.node_count()];
    for id in extraction.nodes() {
        let node = graph.node(id);
        let own = if node.input().is_some() { graph.class(id).latest } else { node.pin() };
        let operands =
            node.operands().iter().filter_map(|&operand| extraction.node(graph, operand));
        pins[usize::from(id)] =
            operands.map(|operand| pins[usize::from(operand)]).fold(own, Pin::max);
    }
    pins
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
    let Some(Freedom { loops, sinks }) = freedom else { return home.unwrap_or(late) };
    let mut block = home.filter(|&home| home == late || !sinks(home, late)).unwrap_or(late);
    while let Some(inner) = loops.innermost(block).filter(|&inner| !loops.contains(inner, early)) {
        match cfg.immediate_dominator(loops.header(inner)) {
            Some(outside) => block = outside,
            None => break,
        }
    }
    block
}
