//! Puts loops into a canonical form. It takes a body without switches, and gives a reducible one in
//! loop-closed SSA form, in which each loop has a preheader, one latch and exit blocks of its own.

use rustc_hash::FxHashMap;

use super::Unsupported;
use super::reducible::make_reducible;
use super::ssa::{Renaming, Variable};
use crate::cfg::{Cfg, LoopId, Loops};
use crate::ir::{BlockId, Body, Kind, Type, Value, ValueId};
use crate::transform::edit::{phis, redirect, take_incoming, terminator};
use crate::transform::{Builder, remove_dead};

/// Makes the flow reducible, with one exit block that returns values of the types `results`. Each
/// loop gets a preheader that ends in a jump, one latch, at least one exit, and exit blocks that
/// only it goes to. A value that is used outside its loop passes through phis in those blocks.
///
/// Unreachable blocks must be empty, as [`simplify_flow`](crate::transform::simplify_flow) leaves them.
pub fn normalize_loops(body: &mut Body, results: &[Type]) -> Result<(), Unsupported> {
    let mut cfg = Cfg::new(body);
    let mut loops = Loops::new(body, &cfg);
    let analyse = |body: &Body| {
        let cfg = Cfg::new(body);
        (Loops::new(body, &cfg), cfg)
    };
    if !loops.is_reducible() {
        make_reducible(body);
        (loops, cfg) = analyse(body);
    }
    let before = body.blocks.len();
    let mut builder = Builder::new(body);
    if !loops.is_empty() {
        let exits = exit_blocks(&builder, &cfg, &loops);
        for &block in cfg.reverse_postorder() {
            separate_edges(&mut builder, &cfg, &loops, &exits, block);
        }
    }
    unify_exits(&mut builder, results);
    if !loops.is_empty() {
        if body.blocks.len() != before {
            (loops, cfg) = analyse(body);
        }
        close_loops(body, &cfg, &loops)?;
    }
    Ok(())
}

/// For each loop, the blocks outside it that it goes to.
fn exit_blocks(body: &Body, cfg: &Cfg, loops: &Loops) -> Vec<Vec<BlockId>> {
    let mut exits = vec![Vec::new(); loops.ids().len()];
    for &block in cfg.reverse_postorder() {
        for &source in cfg.predecessors(block) {
            let mut left = loops.innermost(source);
            while let Some(id) = left.filter(|&id| !loops.contains(id, block)) {
                if exits[id.index()].last() == Some(&block) {
                    break;
                }
                exits[id.index()].push(block);
                left = loops.parent(id);
            }
        }
    }
    debug_assert!(exits.iter().flatten().all(|block| !body[*block].instructions.is_empty()));
    exits
}

/// Splits the edges into `block`, so that those which leave a loop, enter one or repeat one each
/// arrive through a new block.
fn separate_edges(
    builder: &mut Builder,
    cfg: &Cfg,
    loops: &Loops,
    exits: &[Vec<BlockId>],
    block: BlockId,
) {
    let headed = loops.innermost(block).filter(|&id| loops.header(id) == block);
    let left = |source| loops.innermost(source).filter(|&id| !loops.contains(id, block));
    let predecessors = cfg.predecessors(block);
    if headed.is_none() && predecessors.iter().all(|&source| left(source) == left(predecessors[0]))
    {
        return;
    }
    let mut sources = predecessors.to_vec();
    sources.sort_by_key(|&source| left(source));
    let (staying, leaving) =
        sources.split_at(sources.partition_point(|&from| left(from).is_none()));
    let groups: Vec<&[BlockId]> = leaving.chunk_by(|&a, &b| left(a) == left(b)).collect();
    let exit_blocks = funnel(builder, block, &groups);
    let Some(id) = headed else { return };

    let (mut latches, mut entries) = (Vec::new(), Vec::new());
    let staying = staying.iter().map(|&source| (source, source));
    for (old, new) in staying.chain(groups.iter().map(|group| group[0]).zip(exit_blocks)) {
        if loops.contains(id, old) { &mut latches } else { &mut entries }.push(new);
    }
    if entries.len() > 1 || builder.successors(entries[0]).len() > 1 {
        funnel(builder, block, &[&entries]);
    }
    let is_endless = exits[id.index()].is_empty();
    if latches.len() > 1 || is_endless {
        builder.block = funnel(builder, block, &[&latches])[0];
    }
    if is_endless {
        let (latch, exit) = (builder.block, builder.add_block());
        builder[latch].instructions.pop();
        let always = builder.bits(Type::I1, 1);
        builder.branch(always, block, exit);
        builder.block = exit;
        builder.push(Value::new(Kind::Unreachable, Type::VOID, &[]));
    }
}

/// For each group of blocks, sends its edges to `target` through one new block. Returns the new
/// blocks.
fn funnel(builder: &mut Builder, target: BlockId, groups: &[&[BlockId]]) -> Vec<BlockId> {
    let blocks: Vec<BlockId> = groups.iter().map(|_| builder.add_block()).collect();
    let mut group_of = FxHashMap::default();
    for (group, sources) in groups.iter().enumerate() {
        for &source in *sources {
            redirect(builder, source, target, blocks[group]);
            group_of.insert(source, group);
        }
    }
    let mut moved = vec![Vec::new(); groups.len()];
    for phi in phis(builder, target) {
        for (from, value) in take_incoming(&mut builder[phi]) {
            match group_of.get(&from) {
                Some(&group) => moved[group].push((from, value)),
                None => builder.add_incoming(phi, from, value),
            }
        }
        for (incoming, &block) in moved.iter_mut().zip(&blocks) {
            builder.block = block;
            let value = merge(builder, incoming);
            builder.add_incoming(phi, block, value);
            incoming.clear();
        }
    }
    for &block in &blocks {
        builder.block = block;
        builder.jump(target);
    }
    blocks
}

/// The value that all predecessors give, or else a new phi.
fn merge(builder: &mut Builder, incoming: &[(BlockId, ValueId)]) -> ValueId {
    let (first, ty) = (incoming[0].1, builder[incoming[0].1].ty);
    if incoming.iter().all(|entry| entry.1 == first) { first } else { builder.phi(ty, incoming) }
}

fn unify_exits(builder: &mut Builder, results: &[Type]) {
    let ends = builder.block_ids().filter_map(|block| Some((block, terminator(builder, block)?)));
    let ends: Vec<_> = ends.filter(|&(_, last)| builder[last].successors().is_empty()).collect();
    for &(_, last) in &ends {
        if builder[last].kind == Kind::Unreachable {
            builder[last].operands = results.iter().map(|&ty| builder.undef(ty)).collect();
            builder[last].kind = Kind::Return;
        }
    }
    if ends.len() < 2 {
        return;
    }
    let exit = builder.add_block();
    builder.block = exit;
    let merged = (0..results.len()).map(|index| {
        let incoming = ends.iter().map(|&(block, last)| (block, builder[last].operands[index]));
        let incoming: Vec<_> = incoming.collect();
        merge(builder, &incoming)
    });
    let merged: Vec<ValueId> = merged.collect();
    builder.push(Value::new(Kind::Return, Type::VOID, &merged));
    for (_, last) in ends {
        builder[last] = Value::new(Kind::Jump(exit), Type::VOID, &[]);
    }
}

/// A use of a value outside a loop that defines it.
struct Escape {
    /// Where the use happens: for a phi's operand, the predecessor.
    block: BlockId,
    user: ValueId,
    operand: usize,
    variable: usize,
}

fn close_loops(body: &mut Body, cfg: &Cfg, loops: &Loops) -> Result<(), Unsupported> {
    let mut homes: Vec<Option<(BlockId, LoopId)>> = vec![None; body.values.len()];
    for &block in cfg.reverse_postorder() {
        if let Some(id) = loops.innermost(block) {
            body[block]
                .instructions
                .iter()
                .for_each(|value| homes[value.index()] = Some((block, id)));
        }
    }
    let exits = exit_blocks(body, cfg, loops);
    let (mut escapes, mut variables) = (Vec::new(), Vec::<Variable>::new());
    // For each value that is used outside its loop: its SSA variable, and the next enclosing loop
    // whose exits have no phi for it yet.
    let mut known = FxHashMap::default();
    for &place in cfg.reverse_postorder() {
        for &user in &body[place].instructions {
            for (operand, &value) in body[user].operands.iter().enumerate() {
                let Some((home, innermost)) = homes[value.index()] else { continue };
                let block =
                    if let Kind::Phi(from) = &body[user].kind { from[operand] } else { place };
                if loops.contains(innermost, block) {
                    continue;
                }
                let (variable, next) = known.entry(value).or_insert_with(|| {
                    variables.push(Variable::new(body[value].ty, value, home));
                    (variables.len() - 1, Some(innermost))
                });
                while let Some(id) = next.filter(|&id| !loops.contains(id, block)) {
                    variables[*variable].phis.extend(&exits[id.index()]);
                    *next = loops.parent(id);
                }
                escapes.push(Escape { block, user, operand, variable: *variable });
            }
        }
    }
    if escapes.is_empty() {
        return Ok(());
    }
    escapes.sort_by_key(|escape| escape.block);
    Renaming::new(body, cfg, &variables)?.run(body, cfg, |builder, scope| {
        let block = builder.block;
        let here = &escapes[escapes.partition_point(|escape| escape.block < block)..];
        for escape in here.iter().take_while(|escape| escape.block == block) {
            builder[escape.user].operands[escape.operand] = scope.get(escape.variable);
        }
    });
    remove_dead(body);
    Ok(())
}
