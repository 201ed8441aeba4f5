//! Drops branches that go nowhere, and brings far targets within reach.

use std::collections::BTreeMap;

use crate::isa::{self, Format};
use crate::mir::{Block, BlockId, Function, Inst, Operand};

/// How many instructions a branch may skip: each is at most three of its 2^15 words.
const REACH: usize = (1 << 15) / 3;
/// The instructions from one island to the next. The rest of the reach is for the islands.
const SPACING: usize = REACH / 3;

/// Drops each branch to where control would fall anyway.
pub(super) fn drop_needless(function: &mut Function) {
    // The blocks after the current one and up to this one all start at the same instruction.
    let mut last_alike = function.blocks.len();
    for (index, block) in function.blocks.iter_mut().enumerate().rev() {
        let falls_there = |target: BlockId| (index + 1..=last_alike).contains(&target.index());
        while block.insts.pop_if(|last| last.target().is_some_and(falls_there)).is_some() {}
        if !block.insts.is_empty() {
            last_alike = index;
        }
    }
}

/// Makes a far branch hop along islands of `s_branch`, which needs no register.
pub(super) fn shorten(function: &mut Function) {
    if function.blocks.iter().map(|block| block.insts.len()).sum::<usize>() < REACH {
        return;
    }
    let (mut pieces, starts) = cut(std::mem::take(&mut function.blocks));
    // Island `n` lies before stretch `n`, and has an entry for each far target that passes it.
    let stretches = pieces.last().map_or(0, |last| last.stretch + 1);
    let mut islands = vec![BTreeMap::<usize, usize>::new(); stretches];
    let stretch_of: Vec<usize> = pieces.iter().map(|piece| piece.stretch).collect();
    let next_island = |from: usize, to: usize, is_island: bool| match stretch_of[to] {
        far if far > from + 1 => Some(from + 1),
        far if far + 1 < from => Some(from - usize::from(is_island)),
        _ => None,
    };
    for piece in &pieces {
        for to in piece.insts.iter().filter_map(Inst::target).map(|target| starts[target.index()]) {
            let mut hop = next_island(piece.stretch, to, false);
            while let Some(island) = hop.filter(|&island| islands[island].insert(to, 0).is_none()) {
                hop = next_island(island, to, true);
            }
        }
    }
    // Number the blocks: each island is a jump over it, then its entries.
    let (mut ids, mut count) = (Vec::new(), 0);
    let opens = |index: usize| index > 0 && stretch_of[index - 1] != stretch_of[index];
    for index in 0..pieces.len() {
        let island = &mut islands[stretch_of[index]];
        if opens(index) && !island.is_empty() {
            island.values_mut().zip(count + 1..).for_each(|(id, number)| *id = number);
            count += 1 + island.len();
        }
        ids.push(count);
        count += 1;
    }
    let toward = |from: usize, to: usize, is_island: bool| {
        let id = next_island(from, to, is_island).map_or(ids[to], |island| islands[island][&to]);
        Operand::Block(BlockId(id as u32))
    };
    let jump = |to: Operand| Block { insts: vec![Inst::new(isa::s_branch::OPCODE, &[], &[to])] };
    for (index, Piece { stretch, insts }) in pieces.iter_mut().enumerate() {
        if opens(index) && !islands[*stretch].is_empty() {
            function.blocks.push(jump(BlockId(ids[index] as u32).into()));
            function
                .blocks
                .extend(islands[*stretch].keys().map(|&to| jump(toward(*stretch, to, true))));
        }
        for inst in insts.iter_mut() {
            if let Some(target) = inst.target() {
                inst.uses[0] = toward(*stretch, starts[target.index()], false);
            }
        }
        function.blocks.push(Block { insts: std::mem::take(insts) });
    }
}

/// A block, or the part of one that lies between two islands.
struct Piece {
    stretch: usize,
    insts: Vec<Inst>,
}

/// Cuts blocks where islands may go. Also returns the first piece of each block.
fn cut(blocks: Vec<Block>) -> (Vec<Piece>, Vec<usize>) {
    let (mut pieces, mut starts) = (Vec::new(), Vec::new());
    let (mut stretch, mut length) = (0, 0);
    for block in blocks {
        starts.push(pieces.len());
        if length + block.insts.len() <= SPACING {
            length += block.insts.len();
            pieces.push(Piece { stretch, insts: block.insts });
            continue;
        }
        let mut insts = Vec::new();
        for inst in block.insts {
            // A relative literal must keep its distance from the `s_getpc_b64` before it.
            let is_bound = inst.uses.iter().any(|source| matches!(source, Operand::Symbol { .. }))
                || inst.opcode.format() == Format::Sopp && inst.opcode.cost() == 0;
            if length >= SPACING && !is_bound {
                pieces.push(Piece { stretch, insts: std::mem::take(&mut insts) });
                (stretch, length) = (stretch + 1, 0);
            }
            insts.push(inst);
            length += 1;
        }
        pieces.push(Piece { stretch, insts });
    }
    (pieces, starts)
}
