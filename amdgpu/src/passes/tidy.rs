//! Simplifies control flow after allocation, when coalescing has emptied many blocks. It takes
//! allocated machine code, threads branches through empty blocks, and drops unreachable code. It
//! also drops a branch that skips code which is cheaper to run with no lanes.

use crate::target::isa::{self, Behaviour, Format, Opcode};
use crate::target::mir::{Block, BlockId, Function, Inst, Reg};

/// If the code under a divergent branch costs no more than this, it is cheaper to run it with no
/// active lane than to branch over it.
const SKIP_THRESHOLD: u32 = 14;
/// How many empty blocks in a row are looked past.
const MAX_HOPS: usize = 16;

const OPPOSITES: [(Opcode, Opcode); 3] = [
    (isa::s_cbranch_scc0::OPCODE, isa::s_cbranch_scc1::OPCODE),
    (isa::s_cbranch_vccz::OPCODE, isa::s_cbranch_vccnz::OPCODE),
    (isa::s_cbranch_execz::OPCODE, isa::s_cbranch_execnz::OPCODE),
];

pub(crate) fn tidy(function: &mut Function) {
    if function.blocks.len() == 1 {
        return;
    }
    for block in &mut function.blocks {
        block.insts.retain(|inst| inst.opcode != Opcode::UNDEF);
    }
    for index in (0..function.blocks.len()).rev() {
        simplify_end(&mut function.blocks, index);
    }
    drop_unreachable(function);
    let is_target = function.branch_targets();
    for index in (0..function.blocks.len()).rev() {
        branch_the_other_way(&mut function.blocks, index, &is_target);
        simplify_end(&mut function.blocks, index);
    }
}

/// The first block from this one on that has an instruction.
fn first_occupied(blocks: &[Block], from: usize) -> usize {
    (from..blocks.len())
        .take(MAX_HOPS)
        .find(|&index| !blocks[index].insts.is_empty())
        .unwrap_or(from)
}

/// Where control ends up from the start of a block, past empty blocks and bare jumps.
fn destination(blocks: &[Block], mut index: usize) -> usize {
    for _ in 0..MAX_HOPS {
        index = first_occupied(blocks, index);
        match blocks.get(index).map(|block| &block.insts[..]) {
            Some([jump]) if jump.opcode == isa::s_branch::OPCODE => {
                index = jump.target().map_or(index, BlockId::index)
            }
            _ => break,
        }
    }
    index
}

fn simplify_end(blocks: &mut [Block], index: usize) {
    if let Some(target) = blocks[index].insts.last().and_then(Inst::target) {
        let target = destination(blocks, target.index());
        let is_skip = blocks[index]
            .insts
            .last()
            .is_some_and(|last| last.opcode == isa::s_cbranch_execz::OPCODE);
        if target == destination(blocks, index + 1)
            || (is_skip && is_cheap_without_lanes(blocks, index + 1, target))
        {
            blocks[index].insts.pop();
        } else if let Some(branch) = blocks[index].insts.last_mut() {
            branch.uses[0] = BlockId(target as u32).into();
            return;
        }
    }
    let next = blocks.get(destination(blocks, index + 1)).and_then(|block| block.insts.first());
    if next.is_some_and(ignores_exec) {
        let only_sets_exec =
            |inst: &mut Inst| inst.defs.first().is_some_and(|def| def.overlaps(Reg::EXEC));
        while blocks[index].insts.pop_if(only_sets_exec).is_some() {}
    }
}

/// Whether it does not matter what `exec` is just before an instruction.
fn ignores_exec(inst: &Inst) -> bool {
    let replaces = inst.defs.first().is_some_and(|def| def.overlaps(Reg::EXEC))
        && !inst.used_regs().any(|reg| reg.overlaps(Reg::EXEC));
    replaces || inst.opcode == isa::s_endpgm::OPCODE
}

/// Whether the code from one block up to another, or up to another skip to it, is short and
/// does nothing when no lane is active. A vector memory access would still make a round trip.
fn is_cheap_without_lanes(blocks: &[Block], from: usize, to: usize) -> bool {
    let mut cost = 0;
    for inst in blocks
        .get(from..to)
        .unwrap_or_default()
        .iter()
        .take(4 * MAX_HOPS)
        .flat_map(|block| &block.insts)
    {
        if inst.opcode == isa::s_cbranch_execz::OPCODE
            && inst.target().is_some_and(|target| destination(blocks, target.index()) == to)
        {
            return true;
        }
        let is_harmless = match inst.opcode.behaviour() {
            Behaviour::Alu | Behaviour::SaveExec => true,
            Behaviour::Special => inst.opcode == Opcode::COPY,
            Behaviour::Branch(_) => false,
            _ => inst.opcode.format() == Format::Ds,
        };
        cost += inst.opcode.cost();
        if !is_harmless || cost > SKIP_THRESHOLD {
            return false;
        }
    }
    from <= to && to - from <= 4 * MAX_HOPS
}

/// A conditional branch over a bare jump becomes the opposite branch to where that jump goes.
fn branch_the_other_way(blocks: &mut [Block], index: usize, is_target: &[bool]) {
    let Some(branch) = blocks[index].insts.last() else { return };
    let pair = OPPOSITES.iter().find(|(a, b)| [*a, *b].contains(&branch.opcode));
    let (Some(&(a, b)), Some(target)) = (pair, branch.target()) else { return };
    let (opposite, next) =
        (if branch.opcode == a { b } else { a }, first_occupied(blocks, index + 1));
    if let [jump] = &blocks[next].insts[..]
        && jump.opcode == isa::s_branch::OPCODE
        && !is_target[index + 1..=next].contains(&true)
        && first_occupied(blocks, next + 1) == first_occupied(blocks, target.index())
        && let Some(jump) = blocks[next].insts.pop()
        && let Some(branch) = blocks[index].insts.last_mut()
    {
        (branch.opcode, branch.uses[0]) = (opposite, jump.uses[0]);
    }
}

fn drop_unreachable(function: &mut Function) {
    let mut is_reached = vec![false; function.blocks.len()];
    let mut work = vec![BlockId(0)];
    while let Some(block) = work.pop() {
        if !std::mem::replace(&mut is_reached[block.index()], true) {
            work.extend(function.successors(block));
        }
    }
    function
        .blocks
        .iter_mut()
        .zip(is_reached)
        .filter(|(_, is_reached)| !is_reached)
        .for_each(|(block, _)| block.insts.clear());
}
