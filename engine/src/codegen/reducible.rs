//! Makes control flow reducible. It takes a body without switches, and gives each cycle that has
//! several entries one new header, which branches on to the entry that was meant.

use crate::cfg::reverse_postorder;
use crate::ir::{BlockId, Body, Kind, Type};
use crate::op::condition::names::Eq;
use crate::transform::Builder;
use crate::transform::edit::{phis, redirect, take_incoming};

/// Sends all edges to the entries of each irreducible cycle through one new header, which goes on
/// to the entry that was meant. Every definition still dominates its uses.
pub(super) fn make_reducible(body: &mut Body) {
    let mut builder = Builder::new(body);
    // Each region is searched for cycles. It is a list of blocks, of which the first is the header.
    // Edges to the header are ignored, so only the inner cycles are found.
    let mut regions = vec![reverse_postorder(&builder)];
    let mut marks = Marks::default();
    while let Some(mut region) = regions.pop() {
        let cycles = marks.cycles(&builder, &region[1..]);
        let mut entering = vec![Vec::new(); cycles.len()];
        for &source in &region {
            for &target in builder.successors(source) {
                if let Some(cycle) = marks.cycle_of(target)
                    && marks.cycle_of(source) != Some(cycle)
                {
                    entering[cycle].push((source, target));
                }
            }
        }
        region.drain(..).for_each(|block| marks.forget(block));
        for (mut cycle, edges) in cycles.into_iter().zip(entering) {
            let mut entries: Vec<BlockId> = edges.iter().map(|edge| edge.1).collect();
            entries.sort_unstable();
            entries.dedup();
            if let [header] = entries[..] {
                cycle.retain(|&block| block != header);
                cycle.insert(0, header);
            } else {
                dispatch(&mut builder, &mut cycle, &entries, edges);
            }
            regions.push(cycle);
        }
    }
}

/// Makes the new header and puts it first in `cycle`. Each edge to an entry gets a block of its
/// own, so that the header's phis can tell them apart.
fn dispatch(
    builder: &mut Builder,
    cycle: &mut Vec<BlockId>,
    entries: &[BlockId],
    mut edges: Vec<(BlockId, BlockId)>,
) {
    let from_outside = edges.len();
    for &source in cycle.iter() {
        let targets = builder.successors(source).iter();
        edges
            .extend(targets.filter(|to| entries.binary_search(to).is_ok()).map(|&to| (source, to)));
    }
    let header = builder.add_block();
    cycle.insert(0, header);
    let mut choices = Vec::new();
    for (index, &(source, target)) in edges.iter().enumerate() {
        let through = builder.add_block();
        builder.block = through;
        builder.jump(header);
        redirect(builder, source, target, through);
        choices.push((through, builder.word(target.index() as u32)));
        cycle.extend((index >= from_outside).then_some(through));
    }
    builder.block = header;
    for &entry in entries {
        for phi in phis(builder, entry) {
            let mut incoming: Vec<_> = take_incoming(&mut builder[phi]).collect();
            incoming.sort_unstable();
            let ty = builder[phi].ty;
            let undef = builder.undef(ty);
            for (&(source, target), &(through, _)) in edges.iter().zip(&choices) {
                let found = incoming.binary_search_by_key(&source, |entry| entry.0).ok();
                let value = found.filter(|_| target == entry).map_or(undef, |at| incoming[at].1);
                builder.add_incoming(phi, through, value);
            }
            builder.place(phi);
        }
        let mut instructions = std::mem::take(&mut builder[entry].instructions);
        instructions.retain(|&id| !matches!(builder[id].kind, Kind::Phi(_)));
        builder[entry].instructions = instructions;
    }
    let choice = builder.phi(Type::I32, &choices);
    for (index, pair) in entries.windows(2).enumerate() {
        let is_meant = builder.compare_with(Eq, choice, pair[0].index() as u128);
        let is_last = index + 2 == entries.len();
        let next = if is_last { pair[1] } else { builder.add_block() };
        builder.branch(is_meant, pair[0], next);
        builder.block = next;
        cycle.extend((!is_last).then_some(next));
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Mark {
    #[default]
    Outside,
    Unvisited,
    /// On the search's stack, at this place.
    Open(usize),
    /// In the cycle with this number, if in any.
    Closed(Option<usize>),
}

#[derive(Default)]
struct Marks(Vec<Mark>);

impl Marks {
    /// The strongly connected components of several blocks, by Gabow's path-based search.
    fn cycles(&mut self, body: &Body, blocks: &[BlockId]) -> Vec<Vec<BlockId>> {
        self.0.resize(body.blocks.len(), Mark::Outside);
        blocks.iter().for_each(|block| self.0[block.index()] = Mark::Unvisited);
        let (mut cycles, mut open, mut roots) = (Vec::new(), Vec::new(), Vec::new());
        let mut path = vec![(usize::MAX, blocks.iter())];
        while let Some((place, targets)) = path.last_mut() {
            match targets.next().map(|&next| (next, self.0[next.index()])) {
                Some((next, Mark::Unvisited)) => {
                    self.0[next.index()] = Mark::Open(open.len());
                    roots.push(open.len());
                    path.push((open.len(), body.successors(next).iter()));
                    open.push(next);
                }
                Some((_, Mark::Open(earlier))) => {
                    while roots.pop_if(|root| *root > earlier).is_some() {}
                }
                Some(_) => {}
                None => {
                    if roots.pop_if(|root| root == place).is_some() {
                        let members = open.split_off(*place);
                        let number = (members.len() > 1).then_some(cycles.len());
                        members
                            .iter()
                            .for_each(|block| self.0[block.index()] = Mark::Closed(number));
                        cycles.extend(number.map(|_| members));
                    }
                    path.pop();
                }
            }
        }
        cycles
    }

    fn cycle_of(&self, block: BlockId) -> Option<usize> {
        match self.0[block.index()] {
            Mark::Closed(number) => number,
            _ => None,
        }
    }

    fn forget(&mut self, block: BlockId) {
        self.0[block.index()] = Mark::Outside;
    }
}
