//! Chooses the order of a block's nodes, from the top down, with a clock.
//!
//! It takes the block's graph and gives the new order of its instructions. At each step it looks at the
//! next few nodes that are not issued, and takes the one on the longest path among those that can start.
//! Loads are looked for much further down, and come up with the nodes that compute their addresses.
//!
//! It keeps the register pressure at each node that is still in its old place. A node moves only if the
//! pressure stays within the budget at every node that it passes.

use smallvec::SmallVec;

use super::graph::{Graph, Node};
use crate::target::timing::Latencies;

/// How many nodes are candidates at each step, on a chip without and with a pipelined ALU.
const WINDOW: [usize; 2] = [16, 48];
/// How many loads ahead are considered at once.
const LOOKAHEAD: usize = 32;
/// The most nodes that one load may bring up with it.
const MAX_CONE: usize = 48;
/// The furthest that a load moves, in nodes.
const MAX_DISTANCE: usize = 1024;
/// The most SGPRs that may be live early because of loads, and because of other nodes.
const EARLY_LOADED_SGPRS: u32 = 32;
const EARLY_COMPUTED_SGPRS: u32 = 12;

/// The time of a node that has not been issued.
const UNISSUED: u32 = u32::MAX;
const NO_NODE: u32 = u32::MAX;

/// What the search for the next node needs to know of each.
#[derive(Clone, Copy)]
struct Candidate {
    /// The longest time from its issue to the end of the block.
    height: u32,
    /// When it could start, once all that it follows has been issued.
    ready: u32,
    /// Until then, a node that is not worth asking before. It is the node itself if that may not move.
    blocker: u32,
}

pub(super) struct Scheduler {
    graph: Graph,
    budget: u32,
    /// How many nodes that are not issued are candidates at each step.
    window: usize,
    /// By node: when its results are there.
    done: Vec<u32>,
    candidates: Vec<Candidate>,
    /// By node: whether a load needs it, or it is one.
    feeds_load: Vec<bool>,
    /// By node: when the last load that it waits for, if only through copies, comes back.
    loaded: Vec<u32>,
    /// The loads, in order.
    loads: Vec<usize>,
    /// The next nodes that are not issued, in order, and the first node beyond them.
    next: Vec<usize>,
    beyond: usize,
    /// The nodes that have moved up and write SGPRs, until their old place is reached.
    early: Vec<usize>,
    clock: u32,
    order: Vec<u32>,
}

impl Scheduler {
    pub(super) fn new(graph: Graph, budget: u32, latencies: Latencies) -> Scheduler {
        let count = graph.nodes.len();
        let (mut heights, mut feeds_load) = (vec![0; count], vec![false; count]);
        for (index, node) in graph.nodes.iter().enumerate().rev() {
            heights[index] += node.length + node.latency;
            feeds_load[index] |= node.is_load;
            for &read in &node.reads {
                heights[read as usize] = heights[read as usize].max(heights[index]);
                feeds_load[read as usize] |= feeds_load[index];
            }
        }
        let candidate = |((index, node), height): ((u32, &Node), u32)| {
            let may_move = node.is_movable && !node.is_best_left;
            Candidate { height, ready: UNISSUED, blocker: if may_move { NO_NODE } else { index } }
        };
        let window = WINDOW[usize::from(latencies.has_alu_stalls())];
        Scheduler {
            budget,
            window,
            done: vec![UNISSUED; count],
            candidates: (0..).zip(&graph.nodes).zip(heights).map(candidate).collect(),
            feeds_load,
            loaded: vec![0; count],
            loads: (0..count).filter(|&index| graph.nodes[index].is_load).collect(),
            next: Vec::with_capacity(window),
            beyond: 0,
            early: Vec::new(),
            clock: 0,
            order: Vec::with_capacity(graph.nodes.last().map_or(0, |last| last.insts.end as usize)),
            graph,
        }
    }

    pub(super) fn run(mut self) -> Vec<u32> {
        // Whether loads may have become able to move since they were last looked for.
        let mut is_news = false;
        // Scalar loads return in any order, so a wait for one is a wait for all. They go together.
        let mut follows_scalar_load = false;
        while self.refill() {
            let place = self.best();
            let best = self.next[place];
            let must_wait = self.waits_for_load(best) || std::mem::take(&mut follows_scalar_load);
            if (must_wait || (is_news && !self.feeds_load[best])) && self.pull_up_loads() {
                is_news = false;
                self.next.retain(|&node| self.done[node] == UNISSUED);
                continue;
            }
            is_news = self.graph.nodes[best].is_load || (is_news && self.feeds_load[best]);
            follows_scalar_load =
                self.graph.nodes[best].is_load && self.graph.nodes[best].sgprs > 0;
            self.issue(best);
            self.next.remove(place);
        }
        self.order
    }

    /// Brings the candidates up to date, and says whether there are any.
    fn refill(&mut self) -> bool {
        while self.next.len() < self.window && self.beyond < self.done.len() {
            if self.done[self.beyond] == UNISSUED {
                self.next.push(self.beyond);
            }
            self.beyond += 1;
        }
        let Some(&first) = self.next.first() else { return false };
        self.early.retain(|&node| node > first);
        true
    }

    /// When a node could start; never, if it needs one that is not issued. A copy does not wait.
    fn start(&self, index: usize) -> u32 {
        let node = &self.graph.nodes[index];
        if node.after.is_some_and(|after| self.done[after as usize] == UNISSUED) {
            return UNISSUED;
        }
        let start =
            node.reads.iter().map(|&read| self.done[read as usize]).fold(self.clock, u32::max);
        if node.length == 0 && start != UNISSUED { self.clock } else { start }
    }

    fn waits_for_load(&self, index: usize) -> bool {
        let node = &self.graph.nodes[index];
        node.length > 0 && node.reads.iter().any(|&read| self.loaded[read as usize] > self.clock)
    }

    /// The same for a node that may move, with no work while it still waits for the same node.
    #[inline]
    fn start_if_moved(&mut self, index: usize) -> u32 {
        let Candidate { ready, blocker, .. } = &mut self.candidates[index];
        if *ready == UNISSUED && self.done.get(*blocker as usize) != Some(&UNISSUED) {
            let node = &self.graph.nodes[index];
            let is_late = |&&it: &&u32| self.done[it as usize] == UNISSUED;
            match node.reads.iter().rfind(is_late).or(node.after.as_ref().filter(is_late)) {
                Some(&late) => *blocker = late,
                None if node.length == 0 => *ready = 0,
                None => {
                    *ready = node.reads.iter().fold(0, |last, &it| last.max(self.done[it as usize]))
                }
            }
        }
        self.clock.max(*ready)
    }

    /// The place in `next` of the candidate that can start first, and of those the one on the longest path.
    fn best(&mut self) -> usize {
        let first = self.next[0];
        let (mut best, mut start, mut height) =
            (0, self.start(first), self.candidates[first].height);
        // The highest pressure at so many of the candidates.
        let (mut most, mut counted) = (0, 0);
        for place in 1..self.next.len() {
            let index = self.next[place];
            let own_height = self.candidates[index].height;
            if start == self.clock && own_height <= height {
                continue;
            }
            let own = self.start_if_moved(index);
            if own < start || own == start && own_height > height && own != UNISSUED {
                let passed = self.next[counted..=place].iter();
                (most, counted) =
                    (passed.fold(most, |most, &it| self.graph.pressure[it].max(most)), place + 1);
                if self.growth(index) <= self.budget.saturating_sub(most)
                    && self.has_sgprs_for(index)
                {
                    (best, start, height) = (place, own, own_height);
                }
            }
        }
        best
    }

    /// How many more VGPRs are in use if a node is issued now.
    fn growth(&self, index: usize) -> u32 {
        let node = &self.graph.nodes[index];
        let dying = node.dying.iter().map(|&entry| self.graph.dying[entry as usize]);
        node.vgprs
            .saturating_sub(dying.filter(|it| it.readers == 1 && it.last.is_some()).count() as u32)
    }

    fn has_sgprs_for(&self, index: usize) -> bool {
        let (nodes, node) = (&self.graph.nodes, &self.graph.nodes[index]);
        let early = self.early.iter().map(|&it| &nodes[it]).filter(|it| it.is_load == node.is_load);
        let most = if node.is_load { EARLY_LOADED_SGPRS } else { EARLY_COMPUTED_SGPRS };
        node.sgprs == 0 || early.map(|it| it.sgprs).sum::<u32>() + node.sgprs <= most
    }

    fn issue(&mut self, index: usize) {
        let (start, first) = (self.start(index), self.next[0]);
        let Graph { nodes, dying, pressure } = &mut self.graph;
        let node = &nodes[index];
        let reads = || node.reads.iter().map(|&read| read as usize);
        self.clock = start + node.length;
        self.done[index] =
            reads().map(|read| self.done[read]).fold(self.clock + node.latency, u32::max);
        self.loaded[index] = match node.length {
            0 => reads().map(|read| self.loaded[read]).max().unwrap_or(0),
            _ if node.is_load => self.done[index],
            _ => 0,
        };
        node.insts.clone().for_each(|inst| self.order.push(inst));
        if index != first {
            pressure[first..=index].iter_mut().for_each(|it| *it += node.vgprs);
            if node.sgprs > 0 {
                self.early.push(index);
            }
        }
        for &entry in &node.dying {
            let entry = &mut dying[entry as usize];
            entry.readers -= 1;
            if let (0, Some(last)) = (entry.readers, entry.last) {
                pressure[first..=last as usize]
                    .iter_mut()
                    .for_each(|it| *it = it.saturating_sub(1));
            }
        }
    }

    /// Issues the next loads that need not wait, as far as registers allow. Says whether there were any.
    fn pull_up_loads(&mut self) -> bool {
        let (first, issued) = (self.next[0], self.order.len());
        if self.loads.last().is_none_or(|&last| last <= first) {
            return false;
        }
        let later = self.loads[self.loads.partition_point(|&load| load <= first)..].iter().copied();
        let near = later.take_while(|&load| load - first <= MAX_DISTANCE);
        let loads: SmallVec<[usize; LOOKAHEAD]> =
            near.filter(|&it| self.done[it] == UNISSUED).take(LOOKAHEAD).collect();
        for load in loads {
            let Some(cone) = self.cone(load) else { continue };
            let growth = self.graph.nodes[load].vgprs;
            let fits = growth == 0
                || self.graph.pressure[first..=load].iter().all(|it| it + growth <= self.budget);
            if fits && self.has_sgprs_for(load) {
                cone.into_iter().for_each(|node| self.issue(node));
            }
        }
        self.order.len() > issued
    }

    /// A load after all the nodes that it needs and that are not issued, in order. There is none unless
    /// all of them can move, and none waits for a load.
    fn cone(&self, load: usize) -> Option<SmallVec<[usize; 16]>> {
        let mut cone = SmallVec::<[usize; 16]>::from_slice(&[load]);
        let mut next = 0;
        while let Some(&index) = cone.get(next) {
            let node = &self.graph.nodes[index];
            let is_fenced = node.after.is_some_and(|after| self.done[after as usize] == UNISSUED);
            let is_late = node.reads.iter().any(|&read| self.loaded[read as usize] > self.clock);
            if !node.is_movable
                || is_fenced
                || is_late
                || (node.is_load && next > 0)
                || cone.len() > MAX_CONE
            {
                return None;
            }
            for read in node.reads.iter().map(|&read| read as usize) {
                if self.done[read] == UNISSUED && !cone.contains(&read) {
                    cone.push(read);
                }
            }
            next += 1;
        }
        cone.sort_unstable();
        Some(cone)
    }
}
