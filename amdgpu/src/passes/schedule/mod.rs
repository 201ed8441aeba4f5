//! Orders each block so that a wave seldom waits. It takes machine code on virtual registers, and moves
//! instructions up into the time that loads and earlier instructions take.
//!
//! It may use the VGPRs that cost no occupancy. Where the code as written needs so many that few
//! waves fit, it first looks for an order that needs fewer.

mod graph;
mod list;
mod relieve;
mod values;

use self::graph::Builder;
use self::list::Scheduler;
use self::values::Values;
use super::dead_code::is_pure;
use super::liveness::Liveness;
use crate::target::abi::Description;
use crate::target::isa;
use crate::target::mir::{Bank, Function, Inst, Policy, VirtualFunction};
use crate::target::occupancy::Occupancy;
use crate::target::subtarget::Subtarget;
use crate::target::timing::Latencies;

/// Leaves room for the gaps that tuples cause: this many VGPRs, and one in every so many.
const MARGIN: u32 = 2;
const GAP_ODDS: u32 = 32;

/// With more VGPRs than this, waves are so few that gaining one is worth more than hiding latency.
const CROWDED: u32 = 40;

/// The VGPRs that a schedule counts on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Allowance {
    /// How many cost no wave.
    free: u32,
    /// How many of those it could take to hide latency.
    spare: u32,
}

impl Allowance {
    /// The gaps between tuples may make allocation spill. This gives the number of VGPRs that a further
    /// schedule should then leave alone, if one could do better.
    pub(crate) fn reserve_after_spill(self) -> Option<u32> {
        (self.spare > 0).then(|| self.spare.div_ceil(2))
    }

    /// Or they may cost a wave. This gives the number of VGPRs that allocated code has too many.
    pub(crate) fn excess(self, function: &Function) -> u32 {
        let insts = function.blocks.iter().flat_map(|block| &block.insts);
        // A call, inline assembly or a spilled SGPR names registers that the schedule has no say in.
        let computed =
            insts.filter(|inst| is_pure(inst) && inst.opcode != isa::v_writelane_b32::OPCODE);
        let defs = computed
            .flat_map(|inst| &inst.defs)
            .filter(|def| def.is_vector() && !def.is_accumulator());
        defs.map(|def| def.end()).max().unwrap_or(0).saturating_sub(self.free)
    }

    /// The number that a further schedule should leave alone to win the wave back, if one could.
    pub(crate) fn reserve_for_wave(self, function: &Function) -> Option<u32> {
        let excess = if self.spare > 0 { self.excess(function) } else { 0 };
        (1..=self.spare).contains(&excess).then_some(excess + MARGIN)
    }
}

/// It leaves `reserve` of the free VGPRs alone.
pub(crate) fn schedule(
    code: &mut VirtualFunction,
    description: &Description,
    subtarget: &Subtarget,
    reserve: u32,
) -> Allowance {
    let (latencies, mut allowance) = (Latencies::of(subtarget), Allowance::default());
    let has_choice = |insts: &[Inst]| {
        insts.len() > 2 && (latencies.has_alu_stalls() || insts.iter().any(graph::is_load))
    };
    if code.function.blocks.iter().any(|block| has_choice(&block.insts)) {
        let values_of =
            |code: &VirtualFunction| Values::new(Liveness::new(code, Bank::Vector, subtarget));
        let mut values = values_of(code);
        let enough = budget(free(CROWDED, description, subtarget));
        let written = values.peak();
        if written > enough && relieve_blocks(code, &values, enough, latencies) {
            values = values_of(code);
        }
        // The order with the fewest registers waits for each load, so it gets some back.
        let peak = values.peak();
        let free = free(written.clamp(peak, peak + peak / 8), description, subtarget);
        let budget = budget(free).saturating_sub(reserve);
        allowance = Allowance { free, spare: budget.saturating_sub(peak) };
        let mut builder = Builder::new(code, &values, latencies);
        for (block, &start) in code.function.blocks.iter_mut().zip(&values.liveness.starts) {
            if has_choice(&block.insts) {
                let graph = builder.block(&block.insts, start);
                permute(&mut block.insts, Scheduler::new(graph, budget, latencies).run());
            }
        }
    }
    for inst in code.function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        inst.modifiers.policy.0 &= !Policy::INVARIANT.0;
    }
    allowance
}

/// Says whether any block changed.
fn relieve_blocks(
    code: &mut VirtualFunction,
    values: &Values,
    enough: u32,
    latencies: Latencies,
) -> bool {
    let (mut builder, mut has_changed) = (Builder::new(code, values, latencies), false);
    for (block, &start) in code.function.blocks.iter_mut().zip(&values.liveness.starts) {
        let mut graph = builder.block(&block.insts, start);
        builder.find_sinking(&mut graph, &block.insts);
        if let Some(order) = relieve::order(&graph, enough) {
            permute(&mut block.insts, order);
            has_changed = true;
        }
    }
    has_changed
}

/// How many VGPRs cost no more waves than `needed` do.
fn free(needed: u32, description: &Description, subtarget: &Subtarget) -> u32 {
    let limit =
        subtarget.vgpr_limit(description.max_workgroup_size).min(description.register_limits.vgprs);
    Occupancy::new(description, subtarget).free_vgprs(needed).min(limit)
}

/// How many values may be live at once in so many VGPRs.
fn budget(free: u32) -> u32 {
    free.saturating_sub(MARGIN + free / GAP_ODDS)
}

/// Puts the instruction that was at `order[place]` at each place.
fn permute(insts: &mut [Inst], mut order: Vec<u32>) {
    for first in 0..order.len() {
        let mut place = first;
        loop {
            let from = std::mem::replace(&mut order[place], place as u32) as usize;
            if from == first || from == place {
                break;
            }
            insts.swap(place, from);
            place = from;
        }
    }
}
