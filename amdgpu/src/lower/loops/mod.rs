//! Makes the counting in loops cheaper. It takes a prepared function, and rewrites it in place.
//!
//! A value that grows by the same amount in each iteration, such as an address, becomes a counter of
//! its own where that is cheaper than computing it. Exit tests then make do with what is left. No
//! rewrite rule can do either, since each adds a phi.

mod affine;
mod exits;
mod polynomial;
mod reduce;

use eggfold_engine::cfg::{Cfg, LoopId, Loops};
use eggfold_engine::ir::{BlockId, Body, Kind, Type, Value, ValueId};
use eggfold_engine::op::Op;
use eggfold_engine::ops::add;
use eggfold_engine::transform::{Builder, remove_dead, use_counts};

use super::flow::Plan;
use super::prepare::Prepared;
use crate::rules::bank::SCALAR;

/// One loop, in the form that preparation gives it.
struct Shape {
    id: LoopId,
    header: BlockId,
    preheader: BlockId,
    latch: BlockId,
    /// Its blocks that are in no inner loop, in reverse postorder.
    blocks: Vec<BlockId>,
    /// How many edges leave it.
    exits: u32,
}

/// A phi of a loop's header to which each iteration adds the same amount.
#[derive(Clone, Copy)]
struct Counter {
    phi: ValueId,
    start: ValueId,
    step: ValueId,
    next: ValueId,
}

/// A function whose loops are being rewritten.
struct Editor<'a> {
    builder: Builder<'a>,
    cfg: &'a Cfg,
    loops: &'a Loops,
    /// By value: its block, whether it is scalar, and how many uses it has.
    homes: Vec<Option<BlockId>>,
    is_scalar: Vec<bool>,
    uses: Vec<u32>,
}

pub(crate) fn improve(prepared: &mut Prepared) {
    let body = &mut prepared.body;
    // Blocks are numbered in reverse postorder.
    if body.block_ids().all(|block| body.successors(block).iter().all(|&next| next > block)) {
        return;
    }
    let cfg = Cfg::new(body);
    let loops = Loops::new(body, &cfg);
    let is_divergent = |number: usize| prepared.params.get(number).map(|it| it.is_divergent());
    let plan = Plan::new(body, &cfg, &loops, is_divergent);
    let shapes = shapes(body, &cfg, &loops);
    let mut editor = Editor {
        homes: homes(body),
        is_scalar: plan.uniformities.all().iter().map(|&it| it == SCALAR).collect(),
        uses: use_counts(body),
        builder: Builder::new(body),
        cfg: &cfg,
        loops: &loops,
    };
    let mut has_changed = false;
    shapes.iter().for_each(|shape| has_changed |= editor.reduce_strength(shape));
    if has_changed {
        remove_dead(&mut editor.builder);
        editor.uses = use_counts(&editor.builder);
    }
    shapes.iter().for_each(|shape| editor.improve_exit(shape));
}

fn homes(body: &Body) -> Vec<Option<BlockId>> {
    let mut homes = vec![None; body.values.len()];
    for block in body.block_ids() {
        body[block].instructions.iter().for_each(|id| homes[id.index()] = Some(block));
    }
    homes
}

/// Each loop, before the loops around it.
fn shapes(body: &Body, cfg: &Cfg, loops: &Loops) -> Vec<Shape> {
    let shape = |id: LoopId| {
        let header = loops.header(id);
        let sources = cfg.predecessors(header);
        let from = |is_inside| sources.iter().find(|&&it| loops.contains(id, it) == is_inside);
        let [preheader, latch] = [false, true].map(|it| from(it).copied().unwrap_or(header));
        Shape { id, header, preheader, latch, blocks: Vec::new(), exits: 0 }
    };
    let mut shapes: Vec<Shape> = loops.ids().map(shape).collect();
    for &block in cfg.reverse_postorder() {
        let Some(innermost) = loops.innermost(block) else { continue };
        shapes[innermost.index()].blocks.push(block);
        for &target in body.successors(block) {
            let around = std::iter::successors(Some(innermost), |&inner| loops.parent(inner));
            let left = around.take_while(|&id| !loops.contains(id, target));
            left.for_each(|id| shapes[id.index()].exits += 1);
        }
    }
    shapes
}

/// The most VGPRs that any loop holds throughout: its phis, and what it reads from before it.
pub(super) fn held_vgprs(body: &Body, loops: &Loops, plan: &Plan) -> u32 {
    if loops.is_empty() {
        return 0;
    }
    let (homes, mut held) = (homes(body), vec![0; loops.ids().len()]);
    let mut counted_for = vec![None; body.values.len()];
    for &block in &plan.order.blocks {
        let Some(id) = loops.innermost(block) else { continue };
        for &user in &body[block].instructions {
            let is_carried = loops.header(id) == block && matches!(body[user].kind, Kind::Phi(_));
            let is_older =
                |it: &&ValueId| !homes[it.index()].is_some_and(|it| loops.contains(id, it));
            let operands = body[user].operands.iter().filter(|it| !is_carried && is_older(it));
            for &value in operands.chain(is_carried.then_some(&user)) {
                let ty = body[value].ty;
                if plan.uniformities[value] != SCALAR
                    && ty != Type::I1
                    && counted_for[value.index()].replace(id) != Some(id)
                {
                    held[id.index()] += (ty.scalar_bits() * ty.lanes().unwrap_or(1)).div_ceil(32);
                }
            }
        }
    }
    held.into_iter().max().unwrap_or(0)
}

impl Editor<'_> {
    fn is_outside(&self, value: ValueId, shape: &Shape) -> bool {
        let home = self.homes.get(value.index()).copied().flatten();
        !home.is_some_and(|home| self.loops.contains(shape.id, home))
    }

    fn is_scalar(&self, value: ValueId) -> bool {
        self.is_scalar.get(value.index()).copied().unwrap_or(true)
    }

    fn uses(&self, value: ValueId) -> u32 {
        self.uses.get(value.index()).copied().unwrap_or(0)
    }

    fn counters(&self, shape: &Shape) -> Vec<Counter> {
        let body = &self.builder;
        let counter = |&phi: &ValueId| {
            let (Kind::Phi(sources), &[first, second]) = (&body[phi].kind, &body[phi].operands[..])
            else {
                return None;
            };
            let (start, next) =
                if sources[0] == shape.latch { (second, first) } else { (first, second) };
            let step = match body[next].operands[..] {
                [own, step] | [step, own] if own == phi && body[next].op() == Some(add::OP) => step,
                _ => return None,
            };
            let is_plain = [Type::I32, Type::I64].contains(&body[phi].ty)
                && self.is_outside(step, shape)
                && !body.is_undefined(start)
                && !body.is_undefined(step);
            is_plain.then_some(Counter { phi, start, step, next })
        };
        let instructions = body[shape.header].instructions.iter();
        let phis = instructions.take_while(|&&id| matches!(body[id].kind, Kind::Phi(_)));
        phis.filter_map(counter).collect()
    }

    /// Adds an instruction at the end of a block, before its terminator.
    fn append(&mut self, block: BlockId, op: Op, ty: Type, operands: &[ValueId]) -> ValueId {
        let last = self.builder[block].instructions.len() - 1;
        let terminator = &self.builder[self.builder[block].instructions[last]];
        let value = Value::new(Kind::Op(op), ty, operands).located_at(terminator);
        self.insert(block, last, value)
    }

    fn insert(&mut self, block: BlockId, index: usize, value: Value) -> ValueId {
        let is_scalar = value.operands.iter().all(|&operand| self.is_scalar(operand));
        let id = self.builder.add(value);
        self.builder[block].instructions.insert(index, id);
        self.homes.resize(id.index(), None);
        self.homes.push(Some(block));
        self.is_scalar.resize(id.index(), true);
        self.is_scalar.push(is_scalar);
        self.uses.resize(id.index() + 1, 0);
        self.builder[id].operands.iter().for_each(|operand| self.uses[operand.index()] += 1);
        id
    }

    /// Adds a counter whose step is taken at the end of the latch.
    fn add_counter(&mut self, shape: &Shape, start: ValueId, step: ValueId) -> Counter {
        let (ty, sources) = (self.builder[start].ty, [shape.preheader, shape.latch]);
        // The step stands in for the next value until there is one, and makes the phi vary as it does.
        let phi = self.insert(
            shape.header,
            0,
            Value::new(Kind::Phi(sources[..].into()), ty, &[start, step]),
        );
        let next = self.append(shape.latch, add::OP, ty, &[phi, step]);
        self.builder[phi].operands[1] = next;
        self.uses[next.index()] += 1;
        Counter { phi, start, step, next }
    }
}
