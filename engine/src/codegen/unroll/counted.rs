//! Finds the loops that can be unrolled. It takes a body and its loops, and gives each innermost one
//! that has one entry, one latch and one exit, and whose exit compares a counter with a constant.

use crate::cfg::{Cfg, LoopId, Loops};
use crate::ir::{BlockId, Body, Kind, Unrolling, Value, ValueId};
use crate::op::condition::names::{Uge, Ugt, Ule, Ult};
use crate::ops;
use crate::semantics::{Bits, sign_extended};

/// A phi that starts at a constant, and to which each trip adds a constant.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub(super) phi: ValueId,
    /// The sum.
    pub(super) next: ValueId,
    pub(super) first: i128,
    pub(super) step: i128,
}

fn signed(value: &Value) -> Option<i128> {
    let is_short = value.ty.is_int() && value.ty.lanes().is_none() && value.ty.scalar_bits() <= 64;
    value.bits().filter(|_| is_short).map(|bits| sign_extended(bits, value.ty.scalar_bits()))
}

impl Counter {
    /// The counter that a branch compares with a constant, before or after its step.
    pub(super) fn tested_by(body: &Body, branch: &Value) -> Option<Counter> {
        let Kind::Branch(_) = branch.kind else { return None };
        let test = &body[branch.operands[0]];
        let (Some(true), &[_, tested, bound]) =
            (test.op().map(|op| op == ops::icmp::OP), &test.operands[..])
        else {
            return None;
        };
        signed(&body[bound])?;
        let is_sum = |id: ValueId| body[id].op() == Some(ops::add::OP);
        let phi = if is_sum(tested) { body[tested].operands[0] } else { tested };
        let (Kind::Phi(_), &[a, b]) = (&body[phi].kind, &body[phi].operands[..]) else {
            return None;
        };
        let (start, next) = if is_sum(b) { (a, b) } else { (b, a) };
        if !is_sum(next) || body[next].operands[0] != phi || ![phi, next].contains(&tested) {
            return None;
        }
        let step = signed(&body[body[next].operands[1]]).filter(|&step| step != 0)?;
        Some(Counter { phi, next, first: signed(&body[start])?, step })
    }

    /// Its value after so many steps.
    pub(super) fn after(self, steps: u64) -> i128 {
        self.first + self.step * i128::from(steps)
    }

    /// How often the test has the outcome `stays` before it first has the other. The counter does
    /// not wrap meanwhile, so the outcome changes only where it meets the bound.
    fn passes(self, body: &Body, test: &Value, stays: bool) -> Option<u64> {
        let (code, bound) = (body[test.operands[0]].bits()?, signed(&body[test.operands[2]])?);
        let (width, lead) =
            (body[self.phi].ty.scalar_bits(), u64::from(test.operands[1] == self.next));
        let bits = |value: i128| Bits::new(width, value as u128);
        let goes_on = |trip: u64| {
            Bits::new(4, code).compare(bits(self.after(trip + lead)), bits(bound)).is_true()
                == stays
        };
        let near = u32::try_from((bound - self.after(lead)) / self.step).unwrap_or(0).into();
        let passes = [0, near, near + 1].into_iter().find(|&trip| !goes_on(trip))?;
        let is_unsigned = [Ult.code(), Ule.code(), Ugt.code(), Uge.code()].contains(&code);
        let least = if is_unsigned { 0 } else { -(1 << (width - 1)) };
        let fits = |value: i128| (least..1 << (width - 1)).contains(&value);
        let is_sure = [self.first, self.after(passes + lead), bound].into_iter().all(fits)
            && (passes == 0 || goes_on(passes - 1));
        is_sure.then_some(passes)
    }
}

/// A loop that can be unrolled.
pub(super) struct Counted {
    /// In reverse postorder, from the header to the latch.
    pub(super) blocks: Vec<BlockId>,
    /// The block before it, and the one after it.
    pub(super) entry: BlockId,
    pub(super) exit: BlockId,
    /// The block that tests the counter.
    pub(super) exiting: BlockId,
    pub(super) counter: Counter,
    /// How often it runs from its header to its latch. Unless it tests there, it then runs once more
    /// up to the test.
    pub(super) trips: u64,
    pub(super) unrolling: Option<Unrolling>,
}

impl Counted {
    pub(super) fn all(body: &Body, cfg: &Cfg, loops: &Loops) -> Vec<Counted> {
        if !loops.is_reducible() {
            return Vec::new();
        }
        let mut blocks = vec![Vec::new(); loops.ids().len()];
        for &block in cfg.reverse_postorder() {
            loops.innermost(block).inspect(|id| blocks[id.index()].push(block));
        }
        loops
            .ids()
            .filter_map(|id| loops.parent(id))
            .for_each(|outer| blocks[outer.index()].clear());
        loops
            .ids()
            .zip(blocks)
            .filter_map(|(id, blocks)| Counted::new(body, cfg, loops, id, blocks))
            .collect()
    }

    fn new(
        body: &Body,
        cfg: &Cfg,
        loops: &Loops,
        id: LoopId,
        blocks: Vec<BlockId>,
    ) -> Option<Counted> {
        let (&header, &last) = (blocks.first()?, blocks.last()?);
        let &[entry, latch] = cfg.predecessors(header) else { return None };
        let edges =
            blocks.iter().flat_map(|&from| body.successors(from).iter().map(move |&to| (from, to)));
        let mut exits = edges.filter(|&(_, to)| !loops.contains(id, to));
        let (exiting, exit) = exits.next().filter(|_| exits.next().is_none())?;
        let end = |block: BlockId| body[block].instructions.last().map(|&id| &body[id]);
        let branch = end(exiting)?;
        let counter = Counter::tested_by(body, branch)?;
        // The entry may not be part of another loop that is unrolled at the same time.
        let is_simple = latch == last
            && loops.innermost(entry) == loops.parent(id)
            && cfg.dominates(exiting, latch)
            && (exiting == latch || body.successors(latch).len() == 1)
            && body[header].instructions.contains(&counter.phi);
        let stays = branch.successors()[1] == exit;
        let passes =
            counter.passes(body, &body[branch.operands[0]], stays).filter(|_| is_simple)?;
        let (trips, unrolling) = (passes + u64::from(exiting == latch), end(latch)?.unrolling());
        let counted = Counted { blocks, entry, exit, exiting, counter, trips, unrolling };
        let bound = 1 << (body[counter.phi].ty.scalar_bits() - 1);
        // Each copy of an `alloca` would take room of its own.
        let can_copy = |id: ValueId| {
            !matches!(body[id].kind, Kind::Alloca(_))
                && !matches!(&body[id].kind, Kind::Other(it) if it.is_terminator)
        };
        let is_sound = (-bound..bound).contains(&counter.after(trips))
            && counted.instructions(body).all(can_copy);
        is_sound.then_some(counted)
    }

    pub(super) fn tests_last(&self) -> bool {
        self.blocks.last() == Some(&self.exiting)
    }

    pub(super) fn instructions(&self, body: &Body) -> impl Iterator<Item = ValueId> {
        self.blocks.iter().flat_map(|&block| body[block].instructions.iter().copied())
    }
}
