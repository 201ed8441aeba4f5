//! Replaces a branch around a few cheap ops by `select`s. It takes a body whose memory accesses are
//! lowered, and rewrites it in place.
//!
//! A wave runs both sides of a divergent branch anyway, and pays for narrowing and restoring `exec`.

use eggfold_engine::cfg::reverse_postorder;
use eggfold_engine::ir::{BlockId, Body, Kind, Value, ValueId};
use eggfold_engine::op::Effect;
use eggfold_engine::ops::select;
use eggfold_engine::transform::simplify_flow;

use crate::lower::uniformity::{Estimate, Uniformities};

/// What both sides together may cost, for a branch that may be uniform and for a divergent one.
const MOST_SPECULATED: [u32; 2] = [1, 5];
/// The most dwords that are chosen, and the most of those that a side computes or that must first
/// be copied from SGPRs. The others would have needed a copy, so their `select` is free.
const MOST_CHOSEN: [u32; 2] = [2, 8];
const MOST_COMPUTED: u32 = 2;
/// A block with more predecessors than this is left alone, since its phis are searched.
const MOST_EDGES: u32 = 16;

/// A branch whose edges meet again, each at once or after one block.
struct Fork {
    head: BlockId,
    condition: ValueId,
    /// The block from which each edge enters the join. It is the head if that side is empty.
    sides: [BlockId; 2],
    join: BlockId,
}

pub(super) fn run(body: &mut Body, is_divergent_parameter: impl Fn(usize) -> Option<bool>) {
    if body.blocks.len() < 3 {
        return;
    }
    let order = reverse_postorder(body);
    let (mut edges, mut positions) = (vec![0; body.blocks.len()], vec![0; body.blocks.len()]);
    for (position, &block) in order.iter().enumerate() {
        positions[block.index()] = position;
        body.successors(block).iter().for_each(|target| edges[target.index()] += 1);
    }
    let (mut uniformities, mut has_changed) = (None, false);
    for &head in order.iter().rev() {
        let is_forward = |fork: &Fork| positions[fork.join.index()] > positions[head.index()];
        let Some(fork) = Fork::at(body, &edges, head).filter(is_forward) else { continue };
        let known =
            uniformities.get_or_insert_with(|| estimate(body, &order, &is_divergent_parameter));
        if fork.pays(body, known.all()) {
            fork.flatten(body);
            edges[fork.join.index()] -= 1;
            has_changed = true;
        }
    }
    if has_changed {
        simplify_flow(body);
    }
}

fn estimate(
    body: &Body,
    order: &[BlockId],
    is_divergent_parameter: impl Fn(usize) -> Option<bool>,
) -> Uniformities<Estimate> {
    let mut uniformities = Uniformities::new(body, is_divergent_parameter, Estimate::Unknown);
    for &id in order.iter().flat_map(|&block| &body[block].instructions) {
        uniformities.visit(id, &body[id], Estimate::Uniform);
    }
    uniformities
}

fn dwords(value: &Value) -> u32 {
    value.ty.scalar_bits().div_ceil(32)
}

impl Fork {
    /// `edges` counts those into each block.
    fn at(body: &Body, edges: &[u32], head: BlockId) -> Option<Fork> {
        let branch = &body[*body[head].instructions.last()?];
        let Kind::Branch([then, otherwise]) = branch.kind else { return None };
        let after = |side: BlockId| match body.successors(side) {
            &[next] if edges[side.index()] == 1 => Some(next),
            _ => None,
        };
        let (sides, join) = match [then, otherwise].map(after) {
            [Some(join), Some(other)] if join == other => ([then, otherwise], join),
            [Some(join), _] if join == otherwise => ([then, head], join),
            [_, Some(join)] if join == then => ([head, otherwise], join),
            _ => return None,
        };
        (edges[join.index()] <= MOST_EDGES).then_some(Fork {
            head,
            condition: branch.operands[0],
            sides,
            join,
        })
    }

    fn speculated<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = ValueId> + 'a {
        let sides = self.sides.iter().filter(|&&side| side != self.head);
        sides.flat_map(|&side| body[side].instructions.iter().rev().skip(1).rev().copied())
    }

    /// Each phi of the join, with the position of each side among its operands.
    fn phis<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = (ValueId, [usize; 2])> + 'a {
        body[self.join].instructions.iter().map_while(|&id| {
            let Kind::Phi(sources) = &body[id].kind else { return None };
            let [then, otherwise] =
                self.sides.map(|side| sources.iter().position(|&it| it == side));
            Some((id, [then?, otherwise?]))
        })
    }

    fn pays(&self, body: &Body, known: &[Estimate]) -> bool {
        let is = |id: ValueId, estimate| known.get(id.index()) == Some(&estimate);
        let is_divergent = is(self.condition, Estimate::Divergent);
        let mut room = MOST_SPECULATED[usize::from(is_divergent)];
        for value in self.speculated(body).map(|id| &body[id]) {
            let op = value.op().filter(|op| op.effect() == Effect::Pure && op.cost() <= 1);
            match op.and_then(|op| room.checked_sub(op.cost() * dwords(value).pow(2))) {
                Some(left) => room = left,
                None => return false,
            }
        }
        let (mut chosen, mut computed) = (0, 0);
        for (phi, places) in self.phis(body) {
            let incoming = places.map(|place| body[phi].operands[place]);
            if body[phi].ty.lanes().is_some() {
                return false;
            } else if incoming[0] != incoming[1] {
                chosen += dwords(&body[phi]);
                let is_scalar =
                    |&id: &ValueId| is(id, Estimate::Uniform) && body[id].constant().is_none();
                let needs_copy = is_divergent && incoming.iter().any(is_scalar);
                let is_computed = self.speculated(body).any(|it| incoming.contains(&it));
                computed +=
                    dwords(&body[phi]) * (u32::from(is_computed) + 2 * u32::from(needs_copy));
            }
        }
        chosen <= MOST_CHOSEN[usize::from(is_divergent)] && computed <= MOST_COMPUTED
    }

    fn flatten(&self, body: &mut Body) {
        let (speculated, phis): (Vec<_>, Vec<_>) =
            (self.speculated(body).collect(), self.phis(body).collect());
        let Some(branch) = body[self.head].instructions.pop() else { return };
        for side in self.sides.into_iter().filter(|&side| side != self.head) {
            body[side].instructions.clear();
        }
        body[self.head].instructions.extend(speculated);
        for (phi, [first, second]) in phis {
            let [then, otherwise] = [first, second].map(|place| body[phi].operands[place]);
            if then != otherwise {
                let choice = Value::new(
                    Kind::Op(select::OP),
                    body[phi].ty,
                    &[self.condition, then, otherwise],
                );
                let choice = body.add(choice.located_at(&body[branch]));
                body[self.head].instructions.push(choice);
                body[phi].operands[first] = choice;
            }
            let phi = &mut body[phi];
            if let Kind::Phi(sources) = &mut phi.kind {
                sources[first] = self.head;
                sources.remove(second);
                phi.operands.remove(second);
            }
        }
        (body[branch].kind, body[branch].operands) = (Kind::Jump(self.join), Default::default());
        body[self.head].instructions.push(branch);
    }
}
