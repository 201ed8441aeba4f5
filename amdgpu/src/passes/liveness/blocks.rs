//! The global half of liveness. It takes the blocks in which each virtual register is defined and
//! used, and gives the registers that are live at the end of each block. Past a budget of work, it
//! takes a long range to have no holes.

use std::ops::Range;

use super::group;
use crate::target::mir::{Predecessors, Unit};

/// The budget of exact liveness: the walks may find this many live registers for each block, and a
/// fixed number more. Beyond that, their work would grow with the square of the function's size.
const EXACT_PER_BLOCK: usize = 32;
const SPARE_EXACT: usize = 1 << 17;
/// A register that spans no more blocks than this is always walked.
const SHORT_SPAN: u32 = 8;

/// Where the registers of a bank occur. Both lists are sorted.
#[derive(Default)]
pub(super) struct Occurrences {
    /// By register: the first block that defines it.
    pub(super) first_definition: Vec<u32>,
    /// Each later block that does.
    pub(super) redefined: Vec<(Unit, u32)>,
    /// Each register with the blocks that read it before any definition in the same block.
    pub(super) exposed: Vec<(Unit, u32)>,
}

pub(super) struct LiveOut {
    units: Vec<Unit>,
    /// By block: where its units start. One more entry ends the last block's.
    starts: Vec<u32>,
    /// For the registers beyond the budget: runs of blocks that one is assumed to be live through.
    /// Those blocks do not list it.
    pub(super) crossed: Vec<(Unit, Range<u32>)>,
}

impl LiveOut {
    pub(super) fn new(occurrences: &Occurrences, predecessors: &[Predecessors]) -> LiveOut {
        let blocks = predecessors.len();
        let mut search = Search {
            predecessors,
            found: Vec::with_capacity(8 * occurrences.exposed.len()),
            last_found: vec![Unit::MAX; blocks],
            work: Vec::new(),
            crossed: Vec::new(),
        };
        let (budget, mut back_edges) = (blocks * EXACT_PER_BLOCK + SPARE_EXACT, None);
        let mut later_definitions = &occurrences.redefined[..];
        for exposed in occurrences.exposed.chunk_by(|a, b| a.0 == b.0) {
            let (unit, last) = exposed[exposed.len() - 1];
            let skipped = later_definitions.iter().take_while(|it| it.0 < unit).count();
            later_definitions = &later_definitions[skipped..];
            let own = later_definitions.iter().take_while(|it| it.0 == unit).count();
            let first = occurrences.first_definition[unit as usize];
            let register = Register { unit, first, redefined: &later_definitions[..own], exposed };
            if search.found.len() <= budget || first > exposed[0].1 {
                search.walk(&register);
                continue;
            }
            let back_edges = back_edges.get_or_insert_with(|| BackEdges::new(predecessors));
            match back_edges.end_of(first..last) {
                end if end - first <= SHORT_SPAN => search.walk(&register),
                end => search.assume_live_until(end, &register),
            }
        }
        let (starts, units) = group(&search.found, blocks);
        LiveOut { units, starts, crossed: search.crossed }
    }

    pub(super) fn of(&self, block: usize) -> &[Unit] {
        &self.units[self.starts[block] as usize..self.starts[block + 1] as usize]
    }
}

/// The occurrences of one register.
struct Register<'a> {
    unit: Unit,
    first: u32,
    redefined: &'a [(Unit, u32)],
    exposed: &'a [(Unit, u32)],
}

struct Search<'a> {
    predecessors: &'a [Predecessors],
    /// Blocks, each with a register that is live at its end.
    found: Vec<(u32, Unit)>,
    /// By block: the last register that was found there.
    last_found: Vec<Unit>,
    work: Vec<u32>,
    crossed: Vec<(Unit, Range<u32>)>,
}

impl Search<'_> {
    /// Walks back from each use that its block does not define. Layout order puts a register's
    /// first definition before all its uses, so a path that skips that definition has no lanes
    /// which need it, and the walk stops there.
    fn walk(&mut self, &Register { unit, first, redefined, exposed }: &Register) {
        self.work.extend(exposed.iter().map(|it| it.1));
        while let Some(block) = self.work.pop() {
            for from in self.predecessors[block as usize].iter().map(|from| from.0) {
                if from >= first && self.last_found[from as usize] != unit {
                    self.last_found[from as usize] = unit;
                    self.found.push((from, unit));
                    if from != first && redefined.binary_search(&(unit, from)).is_err() {
                        self.work.push(from);
                    }
                }
            }
        }
    }

    /// Takes a register to be live in every block from its first definition up to `end`.
    fn assume_live_until(&mut self, end: u32, register: &Register) {
        let occurring = register.redefined.iter().chain(register.exposed).map(|it| it.1);
        let mut blocks: Vec<u32> = occurring.chain([register.first, end]).collect();
        blocks.retain(|block| (register.first..=end).contains(block));
        blocks.sort_unstable();
        blocks.dedup();
        for pair in blocks.windows(2) {
            self.found.push((pair[0], register.unit));
            self.crossed
                .extend((pair[0] + 1 < pair[1]).then(|| (register.unit, pair[0] + 1..pair[1])));
        }
    }
}

/// The blocks from which control can go back to a run of blocks.
struct BackEdges {
    /// A sparse table for range maxima. Entry `b` of level `n` is the block after the last
    /// predecessor of any block in `b..b + 2^n`.
    levels: Vec<Vec<u32>>,
}

impl BackEdges {
    fn new(predecessors: &[Predecessors]) -> BackEdges {
        let after_last = |all: &Predecessors| all.iter().map(|from| from.0 + 1).max().unwrap_or(0);
        let mut levels = vec![predecessors.iter().map(after_last).collect::<Vec<_>>()];
        for step in (0..predecessors.len().ilog2()).map(|level| 1 << level) {
            let below = &levels[levels.len() - 1];
            levels.push(below.iter().zip(&below[step..]).map(|(&a, &b)| a.max(b)).collect());
        }
        BackEdges { levels }
    }

    /// For a register with its first definition and last use in these blocks, the first block at
    /// whose end it cannot be live. That may be the one after the function's last.
    fn end_of(&self, Range { start, mut end }: Range<u32>) -> u32 {
        loop {
            let last = end.min(self.levels[0].len() as u32 - 1);
            let level = (last - start + 1).ilog2();
            let halves = [start, last + 1 - (1 << level)];
            let reach = halves.map(|at| self.levels[level as usize][at as usize]);
            match reach[0].max(reach[1]) {
                further if further > end => end = further,
                _ => return end,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::mir::BlockId;

    /// A chain of blocks with some nested loops, and more long ranges than are walked.
    #[test]
    fn a_range_past_the_budget_covers_what_the_walk_would_find() {
        let (blocks, units) = (600u32, 3000u32);
        let mut predecessors: Vec<Predecessors> = (0..blocks)
            .map(|block| block.checked_sub(1).map(BlockId).into_iter().collect())
            .collect();
        for (latch, header) in [(250, 100), (200, 120), (599, 400)] {
            predecessors[header].push(BlockId(latch));
        }
        let (first, last) =
            (|unit: u32| unit * 7 % 300, |unit: u32| unit * 7 % 300 + unit % 299 + 1);
        let occurrences = |units: Range<u32>| Occurrences {
            first_definition: (0..units.end).map(first).collect(),
            redefined: Vec::new(),
            exposed: units.map(|unit| (unit, last(unit))).collect(),
        };
        let all = LiveOut::new(&occurrences(0..units), &predecessors);
        assert!(all.crossed.len() > 1000);
        for unit in (0..units).step_by(13) {
            let alone = LiveOut::new(&occurrences(unit..unit + 1), &predecessors);
            for block in (0..blocks).filter(|&block| !alone.of(block as usize).is_empty()) {
                let crosses = |run: &(Unit, Range<u32>)| run.0 == unit && run.1.contains(&block);
                let is_live =
                    all.of(block as usize).contains(&unit) || all.crossed.iter().any(crosses);
                assert!(is_live, "{unit} in {block}");
            }
        }
    }
}
