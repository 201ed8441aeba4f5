//! Unrolls loops whose trip count is a constant. It takes a body before it is scalarized, so that
//! the copies of an access are seen to be neighbours, and arrays that a counter indexed can be promoted.
//!
//! A loop that fits its budget goes away. Another gets as many copies of its body as fit, with one
//! test at their end, and the trips that are left over follow it. Inner loops go first.

mod copy;
mod counted;

use std::borrow::Cow;

use crate::cfg::{Cfg, Loops};
use crate::ir::{Body, Kind, Unrolling, Value};
use crate::op::{Op, Shape, Spelling};
use crate::ops;
use crate::transform::{Builder, Substitution};
use copy::Copier;
use counted::{Counted, Counter};

/// How many levels of a nest are unrolled.
const MOST_ROUNDS: usize = 6;
/// How much unrolling may add to one function. All sizes are [`weight`]s.
const GROWTH: u64 = 1 << 14;
/// The most copies in a loop that stays, unless its metadata asks for more.
const MOST_COPIES: u64 = 32;

/// The greatest size of a loop once it is unrolled.
struct Budget {
    fully: u64,
    partly: u64,
}

/// For a loop that tests before its body. Optimizers rotate those, so this one has seen none.
const RAW: Budget = Budget { fully: 640, partly: 128 };
/// For a loop that tests at its end, which an optimizer may have judged already.
const ROTATED: Budget = Budget { fully: 128, partly: 48 };
/// For a raw loop that indexes a stack slot, which can live in registers only if the loop goes away, or
/// whose body tests the counter.
const WHEN_IT_PAYS: u64 = 2048;

/// Unrolls the loops of a body that have one exit and a constant trip count, as far as a budget or
/// their `llvm.loop.unroll` metadata allows. A body without one is not copied.
pub fn unroll_loops(body: &mut Cow<'_, Body>) {
    let mut room = GROWTH;
    for _ in 0..MOST_ROUNDS {
        let last = body.blocks.iter().filter_map(|block| block.instructions.last());
        let may_unroll = |branch: &Value| {
            branch.unrolling() != Some(Unrolling::Never)
                && Counter::tested_by(body, branch).is_some()
        };
        if !last.map(|&id| &body[id]).any(may_unroll) {
            return;
        }
        let cfg = Cfg::new(body);
        let counted = Counted::all(body, &cfg, &Loops::new(body, &cfg));
        let plan = |it: Counted| Some((copies(body, &it, &mut room)?, it));
        let plans: Vec<(u64, Counted)> = counted.into_iter().filter_map(plan).collect();
        if plans.is_empty() {
            return;
        }
        let mut copier = Copier::new(Builder::new(body.to_mut()));
        let mut substitution = Substitution::default();
        for (copies, counted) in &plans {
            copier.unroll(counted, *copies, &mut substitution);
        }
        substitution.apply(body.to_mut());
    }
}

/// How many copies of its body a loop is to have, which is all its trips if it is to go away.
fn copies(body: &Body, counted: &Counted, room: &mut u64) -> Option<u64> {
    let values = || counted.instructions(body).map(|id| &body[id]);
    // The counter's step, its test and its branch are not copied.
    let size = values().map(|value| weight(body, value)).sum::<u64>().saturating_sub(4).max(1);
    let indexes_slot = |value: &Value| {
        matches!(value.kind, Kind::GetElementPtr(_))
            && is_slot(body, value)
            && value.operands[1..].iter().any(|&index| body[index].constant().is_none())
    };
    let trips = counted.trips;
    let budget = if counted.tests_last() { ROTATED } else { RAW };
    let tests_counter = |value: &&Value| {
        value.op() == Some(ops::icmp::OP) && value.operands.contains(&counted.counter.phi)
    };
    let pays_well = !counted.tests_last()
        && (values().any(indexes_slot) || values().filter(tests_counter).count() > 1);
    let fully = if pays_well { WHEN_IT_PAYS } else { budget.fully };
    let whole = trips.saturating_mul(size);
    let copies = match counted.unrolling {
        Some(Unrolling::Never) => 1,
        Some(Unrolling::By(count)) => trips.min(count.into()).min(*room / size / 2),
        Some(Unrolling::Fully) if whole <= *room => trips,
        _ if whole <= fully.min(*room) => trips,
        // A power of two suits the merging of accesses.
        _ => match (budget.partly.min(*room / 2) / size).min(MOST_COPIES).min(trips / 2) {
            0 => 1,
            most => 1 << most.ilog2(),
        },
    };
    // With one copy, the test still moves to the end.
    let copies = copies.max(1);
    if copies == 1 && counted.tests_last() && trips > 1 {
        return None;
    }
    *room = room.checked_sub((copies + trips % copies) * size)?;
    Some(copies)
}

/// About how many machine instructions a value takes.
fn weight(body: &Body, value: &Value) -> u64 {
    const FREE: [Op; 3] = [ops::bitcast::OP, ops::trunc::OP, ops::addrspacecast::OP];
    let lanes = value.ty.lanes().map_or(1, u64::from);
    match value.kind {
        Kind::Phi(_) | Kind::Jump(_) | Kind::Debug(_) | Kind::GetElementPtr(_) => 0,
        Kind::Load(_) | Kind::Store(_)
            if value.operands.last().is_some_and(|&it| is_slot(body, &body[it])) =>
        {
            0
        }
        Kind::Op(op) if FREE.contains(&op) => 0,
        Kind::Op(op) if op.shape() == Shape::Lanewise => lanes * u64::from(op.cost().max(1)),
        Kind::Op(op) if matches!(op.spelling(), Spelling::Instruction(_)) => 0,
        Kind::Op(_) => lanes,
        Kind::Branch(_) => 2,
        _ => 1,
    }
}

/// Whether an address lies in a stack slot, where an access is likely to be promoted.
fn is_slot(body: &Body, address: &Value) -> bool {
    let base = match address.kind {
        Kind::GetElementPtr(_) => &body[address.operands[0]],
        _ => address,
    };
    matches!(base.kind, Kind::Alloca(_))
}
