//! Merges consecutive if-else diamonds that test the same condition, such as those of an inlined
//! sine and cosine. It takes a scalarized body and rewrites it in place.
//!
//! Suppose that the `then` sides of both diamonds compute the same value. The e-graph would compute
//! it once, in a block that dominates both, and so every wave would pay for it, even one that takes
//! neither side. Once the diamonds are merged, the shared value stays inside the one `then` block.

use eggfold_engine::cfg::reverse_postorder;
use eggfold_engine::ir::{BlockId, Body, Kind, Operands, Type, ValueId};
use eggfold_engine::op::{Effect, Flags, Op};
use eggfold_engine::transform::{self, Substitution};
use rustc_hash::{FxHashMap, FxHashSet};

/// The values of all merged diamonds are live together, so there may be no more than this.
const MAX_PHIS: usize = 16;

/// A branch whose two sides are single blocks that meet again.
#[derive(Clone, Copy)]
struct Diamond {
    head: BlockId,
    condition: ValueId,
    sides: [BlockId; 2],
    join: BlockId,
}

impl Diamond {
    /// `edges` counts those into each block.
    fn at(body: &Body, edges: &[u32], head: BlockId) -> Option<Diamond> {
        let branch = &body[*body[head].instructions.last()?];
        let Kind::Branch(sides) = branch.kind else { return None };
        let [&[join], &[other]] = sides.map(|side| body.successors(side)) else { return None };
        let is_closed =
            sides.iter().all(|side| edges[side.index()] == 1) && edges[join.index()] == 2;
        let diamond = Diamond { head, condition: branch.operands[0], sides, join };
        (is_closed && join == other && join != head).then_some(diamond)
    }

    /// What a side does before it jumps.
    fn side<'a>(&self, body: &'a Body, side: usize) -> &'a [ValueId] {
        body[self.sides[side]].instructions.split_last().map_or(&[], |(_, rest)| rest)
    }

    /// Each phi of the join, with its value from each side.
    fn phis(&self, body: &Body) -> Vec<(ValueId, [ValueId; 2])> {
        let incoming = |&id: &ValueId| {
            let Kind::Phi(sources) = &body[id].kind else { return None };
            let first = usize::from(sources[0] != self.sides[0]);
            Some((id, [first, 1 - first].map(|index| body[id].operands[index])))
        };
        body[self.join].instructions.iter().map_while(incoming).collect()
    }
}

pub(super) fn merge(body: &mut Body) {
    // Two diamonds in a row take at least seven blocks.
    if body.blocks.len() < 7 {
        return;
    }
    let mut edges = vec![0; body.blocks.len()];
    for block in body.block_ids() {
        body.successors(block).iter().for_each(|target| edges[target.index()] += 1);
    }
    let (mut substitution, mut has_merged) = (Substitution::default(), false);
    for head in reverse_postorder(body) {
        let Some(first) = Diamond::at(body, &edges, head) else { continue };
        let (mut merged, mut last) = (None, first);
        while let Some(next) = Diamond::at(body, &edges, last.join)
            && next.condition == first.condition
            && next.head != first.head
        {
            let merged = merged.get_or_insert_with(|| Merged::new(body, first));
            if !merged.absorb(body, next, &mut substitution) {
                break;
            }
            (last, has_merged) = (next, true);
        }
    }
    if has_merged {
        substitution.apply(body);
        transform::simplify_flow(body);
    }
}

type Computation = (Op, Type, Flags, Operands);

fn pure_computation(body: &Body, id: ValueId) -> Option<Computation> {
    let value = &body[id];
    let op = value.op().filter(|op| op.effect() == Effect::Pure)?;
    Some((op, value.ty, value.flags, value.operands.clone()))
}

/// A diamond into which the following diamonds are being merged.
struct Merged {
    diamond: Diamond,
    /// By side.
    computed: [FxHashMap<Computation, ValueId>; 2],
    incoming: FxHashMap<ValueId, [ValueId; 2]>,
    phis: FxHashMap<[ValueId; 2], ValueId>,
    /// The values that are computed after its join. Code that uses one cannot move up into a side.
    later: FxHashSet<ValueId>,
}

impl Merged {
    fn new(body: &Body, diamond: Diamond) -> Merged {
        let computed = [0, 1].map(|side| {
            let known = |&id: &ValueId| Some((pure_computation(body, id)?, id));
            diamond.side(body, side).iter().filter_map(known).collect()
        });
        let phis = diamond.phis(body);
        Merged {
            diamond,
            computed,
            incoming: phis.iter().copied().collect(),
            phis: phis.iter().map(|&(phi, incoming)| (incoming, phi)).collect(),
            later: FxHashSet::default(),
        }
    }

    /// Moves the sides and phis of `next` into this diamond, if they are pure and use no value in
    /// `later`.
    fn absorb(&mut self, body: &mut Body, next: Diamond, substitution: &mut Substitution) -> bool {
        let between = body[next.head].instructions.iter();
        self.later.extend(between.filter(|id| !self.incoming.contains_key(id)));
        let (phis, sides) = (next.phis(body), [0, 1].map(|side| next.side(body, side).to_vec()));
        let can_move = |id: ValueId| !body[id].operands.iter().any(|it| self.later.contains(it));
        if self.phis.len() + phis.len() > MAX_PHIS
            || !phis.iter().all(|&(phi, _)| can_move(phi))
            || !sides
                .iter()
                .flatten()
                .all(|&id| can_move(id) && pure_computation(body, id).is_some())
        {
            return false;
        }
        for (side, instructions) in sides.into_iter().enumerate() {
            instructions.into_iter().for_each(|id| self.take(body, side, id, substitution));
            body[next.sides[side]].instructions.clear();
        }
        body[next.join].instructions.drain(..phis.len());
        let mut moved = Vec::new();
        for (phi, incoming) in phis {
            let incoming = [0, 1].map(|side| self.on_side(side, incoming[side], substitution));
            self.incoming.insert(phi, incoming);
            match *self.phis.entry(incoming).or_insert(phi) {
                known if known != phi => substitution.replace(phi, known),
                _ => moved.push(phi),
            }
            body[phi].kind = Kind::Phi(self.diamond.sides[..].into());
            body[phi].operands = incoming[..].into();
        }
        body[self.diamond.join].instructions.splice(0..0, moved);
        if let Some(&branch) = body[next.head].instructions.last() {
            body[branch].kind = Kind::Jump(next.join);
            body[branch].operands.clear();
        }
        true
    }

    /// Appends an instruction to one side of the diamond, unless that side already computes the
    /// same value.
    fn take(&mut self, body: &mut Body, side: usize, id: ValueId, substitution: &mut Substitution) {
        for operand in &mut body[id].operands {
            *operand = self.on_side(side, *operand, substitution);
        }
        let Some(computation) = pure_computation(body, id) else { return };
        match *self.computed[side].entry(computation).or_insert(id) {
            known if known != id => substitution.replace(id, known),
            _ => {
                let instructions = &mut body[self.diamond.sides[side]].instructions;
                instructions.insert(instructions.len() - 1, id);
            }
        }
    }

    /// What a value is at the end of a side.
    fn on_side(&self, side: usize, value: ValueId, substitution: &mut Substitution) -> ValueId {
        substitution.resolve(self.incoming.get(&value).map_or(value, |incoming| incoming[side]))
    }
}
