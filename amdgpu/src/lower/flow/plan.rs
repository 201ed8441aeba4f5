//! Finds the blocks in which lanes wait, and with them the [uniformity](crate::lower::uniformity) of
//! each value.
//!
//! The two decide each other: a divergent branch makes lanes wait, and a phi is divergent where
//! they do. In loop-closed SSA that covers values which lanes carry out of a loop at different times.

use eggfold_engine::cfg::{Cfg, LoopId, Loops};
use eggfold_engine::graph::Uniformity;
use eggfold_engine::ir::{BlockId, Body, Kind, ValueId};
use smallvec::SmallVec;

use super::Order;
use super::waiting::{Sets, Waiting};
use crate::lower::uniformity::Uniformities;
use crate::rules::bank::{DIVERGENT, SCALAR};

/// After this many passes every loop-carried value counts as divergent, which bounds the work.
const MAX_PASSES: usize = 12;

/// How `exec` gets the right lanes at the start of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arrival {
    /// No lanes ever wait here. They all come together by a branch, so `exec` is already right.
    Direct,
    /// The lanes are those that ran the block's anchor, as at the join of an if-else. `exec` is
    /// restored from the copy that the anchor saved.
    Anchor,
    /// The block has one predecessor, and its lanes are those that took the edge from there, as in
    /// one side of an if-else. `exec` comes from the branch's condition.
    Edge,
    /// In any other case, each predecessor adds the lanes that it sends here to a mask, and `exec`
    /// is set from that mask.
    Gathered,
}

/// The positions of a loop's exits, from the last to the first.
type Exits = SmallVec<[u32; 6]>;

pub(crate) struct Plan {
    pub(crate) order: Order,
    pub(crate) uniformities: Uniformities<Uniformity>,
    /// By block: whether lanes ever wait in it.
    is_resumed: Vec<bool>,
    /// By block: the first other block in which lanes may be waiting while it runs.
    first_waiting: Vec<Option<BlockId>>,
    /// By block: the exits of the loop that it heads, if lanes leave that at different times.
    divergent_exits: Vec<Exits>,
    arrivals: Vec<Arrival>,
}

struct Pass<'a> {
    body: &'a Body,
    loops: &'a Loops,
    exits: &'a [Exits],
    plan: &'a mut Plan,
    sets: Sets,
    /// By position.
    waiting: Vec<Waiting>,
    /// This pass has learnt something that an earlier block depends on, so another pass is needed.
    is_stale: bool,
}

fn insert(exits: &mut Exits, position: u32) {
    if let Err(at) = exits.binary_search_by(|known| position.cmp(known)) {
        exits.insert(at, position);
    }
}

/// The loops that an edge leaves, innermost first.
fn loops_left(loops: &Loops, from: BlockId, to: BlockId) -> impl Iterator<Item = LoopId> {
    std::iter::successors(loops.innermost(from), |&inner| loops.parent(inner))
        .take_while(move |&inner| !loops.contains(inner, to))
}

impl Plan {
    pub(crate) fn new(
        body: &Body,
        cfg: &Cfg,
        loops: &Loops,
        is_divergent_parameter: impl Fn(usize) -> Option<bool>,
    ) -> Plan {
        let (order, count) = (Order::new(body, cfg, loops), body.blocks.len());
        let mut exits = vec![Exits::new(); count];
        for &block in &order.blocks {
            for &target in body.successors(block) {
                for left in loops_left(loops, block, target) {
                    insert(&mut exits[loops.header(left).index()], order.position(target));
                }
            }
        }
        let mut plan = Plan {
            order,
            uniformities: Uniformities::new(body, is_divergent_parameter, SCALAR),
            is_resumed: vec![false; count],
            first_waiting: vec![None; count],
            divergent_exits: vec![Exits::new(); count],
            arrivals: Vec::new(),
        };
        for number in 0.. {
            let (sets, waiting) = (Sets::default(), vec![Waiting::default(); count]);
            if (Pass {
                body,
                loops,
                exits: &exits,
                plan: &mut plan,
                sets,
                waiting,
                is_stale: false,
            })
            .run(number >= MAX_PASSES)
            {
                break;
            }
        }
        plan.arrivals = body.block_ids().map(|block| plan.classify(block, cfg)).collect();
        plan
    }

    fn classify(&self, block: BlockId, cfg: &Cfg) -> Arrival {
        let anchor = self.order.anchor(block);
        match cfg.predecessors(block) {
            _ if !self.is_resumed[block.index()] => Arrival::Direct,
            _ if self.order.run_together(anchor, block) => Arrival::Anchor,
            &[only] if only == anchor => Arrival::Edge,
            _ => Arrival::Gathered,
        }
    }

    pub(crate) fn arrival(&self, block: BlockId) -> Arrival {
        self.arrivals[block.index()]
    }

    /// Where the wave goes if it has no lanes in `block`.
    pub(crate) fn first_waiting(&self, block: BlockId) -> Option<BlockId> {
        self.first_waiting[block.index()]
    }

    /// The block that the wave runs next when its lanes go from `from` to `to`. That is `to`,
    /// unless other lanes may be waiting in an earlier block.
    pub(crate) fn next(&self, from: BlockId, to: BlockId) -> BlockId {
        let is_earlier =
            |waiting: &BlockId| self.order.position(*waiting) < self.order.position(to);
        self.first_waiting(from).filter(is_earlier).unwrap_or(to)
    }

    pub(crate) fn is_divergent(&self, value: ValueId) -> bool {
        self.uniformities[value] == DIVERGENT
    }
}

impl Pass<'_> {
    /// Says whether the plan is final.
    fn run(mut self, gives_up: bool) -> bool {
        for position in 0..self.plan.order.blocks.len() {
            let block = self.plan.order.blocks[position];
            let is_header =
                self.loops.innermost(block).is_some_and(|inner| self.loops.header(inner) == block);
            let is_split = self.plan.is_resumed[block.index()] || (is_header && gives_up);
            for &id in &self.body[block].instructions {
                let value = &self.body[id];
                let is_merge = is_split && matches!(value.kind, Kind::Phi(_));
                self.plan.uniformities.visit(id, value, if is_merge { DIVERGENT } else { SCALAR });
            }
            self.leave(block, position);
        }
        // The phis of a loop's header were visited before the values that reach them along the back
        // edge, so they may be more divergent than was thought.
        let headers = self.loops.ids().map(|inner| self.loops.header(inner));
        let mut phis = headers.flat_map(|header| {
            self.body[header]
                .instructions
                .iter()
                .take_while(|&&id| matches!(self.body[id].kind, Kind::Phi(_)))
        });
        let known = &self.plan.uniformities;
        !self.is_stale && phis.all(|&id| known.implied(&self.body[id]) <= known[id])
    }

    fn leave(&mut self, block: BlockId, position: usize) {
        let mut waiting = self.waiting[position];
        for exit in self.plan.divergent_exits[block.index()].clone() {
            waiting = self.wait(waiting, exit);
        }
        let first = self.sets.split(waiting).map(|(first, _)| first);
        self.plan.first_waiting[block.index()] =
            first.map(|first| self.plan.order.blocks[first as usize]);
        self.go_on(waiting);

        let is_divergent =
            self.body[block].instructions.last().is_some_and(|&last| self.plan.is_divergent(last));
        for &target in self.body.successors(block) {
            self.note_exit(block, target, is_divergent, first);
            let target = self.plan.order.position(target);
            if target as usize <= position {
            } else if is_divergent {
                waiting = self.wait(waiting, target);
            } else if first.is_some_and(|first| first <= target) {
                let deferred = self.wait(waiting, target);
                self.go_on(deferred);
            } else {
                self.reach(target, waiting);
            }
        }
        if is_divergent {
            self.go_on(waiting);
        }
    }

    /// Lanes leave a loop at different times if they can leave while others stay or wait in it.
    fn note_exit(
        &mut self,
        from: BlockId,
        to: BlockId,
        is_divergent: bool,
        first_waiting: Option<u32>,
    ) {
        for header in loops_left(self.loops, from, to).map(|left| self.loops.header(left)) {
            let others_stay = is_divergent
                || first_waiting.is_some_and(|first| first < self.plan.order.loop_end(header));
            let exits = &mut self.plan.divergent_exits[header.index()];
            if others_stay && exits.is_empty() {
                exits.clone_from(&self.exits[header.index()]);
                self.is_stale = true;
            }
        }
    }

    fn wait(&mut self, waiting: Waiting, position: u32) -> Waiting {
        self.plan.is_resumed[self.plan.order.blocks[position as usize].index()] = true;
        self.sets.with(waiting, position)
    }

    /// The wave moves to the first block in which lanes wait.
    fn go_on(&mut self, waiting: Waiting) {
        if let Some((first, rest)) = self.sets.split(waiting) {
            self.reach(first, rest);
        }
    }

    fn reach(&mut self, position: u32, waiting: Waiting) {
        let known = &mut self.waiting[position as usize];
        *known = self.sets.union(*known, waiting);
    }
}
