//! Orders each block so that a wave seldom waits. It takes machine code on virtual registers, and moves
//! instructions up into the time that loads and earlier instructions take.
//!
//! It may use the VGPRs that cost no occupancy. Where the code as written needs so many that few
//! waves fit, it first looks for an order that needs fewer.

mod graph;
mod list;
mod relieve;

use self::graph::Builder;
use self::list::Scheduler;
use super::liveness::Liveness;
use crate::target::abi::Description;
use crate::target::mir::{Bank, Inst, Policy, VirtualFunction};
use crate::target::occupancy::Occupancy;
use crate::target::subtarget::Subtarget;
use crate::target::timing::Latencies;

/// Leaves room for the gaps that tuples cause: this many VGPRs, and one in every so many.
const MARGIN: u32 = 2;
const GAP_ODDS: u32 = 32;

/// With more VGPRs than this, waves are so few that gaining one is worth more than hiding latency.
const CROWDED: u32 = 40;

pub(crate) fn schedule(
    code: &mut VirtualFunction,
    description: &Description,
    subtarget: &Subtarget,
) {
    let latencies = Latencies::of(subtarget);
    let has_choice = |insts: &[Inst]| {
        insts.len() > 2 && (latencies.has_alu_stalls() || insts.iter().any(graph::is_load))
    };
    if code.function.blocks.iter().any(|block| has_choice(&block.insts)) {
        let mut liveness = Liveness::new(code, Bank::Vector, subtarget);
        let mut pressure = liveness.pressure();
        let enough = budget(CROWDED, description, subtarget);
        if pressure.iter().any(|&it| it > enough) {
            let mut builder = Builder::new(code, &liveness, latencies);
            for (block, &start) in code.function.blocks.iter_mut().zip(&liveness.starts) {
                let graph = builder.block(&block.insts, start, &pressure);
                relieve::order(&graph, enough)
                    .into_iter()
                    .for_each(|it| permute(&mut block.insts, it));
            }
            liveness = Liveness::new(code, Bank::Vector, subtarget);
            pressure = liveness.pressure();
        }
        let budget = budget(pressure.iter().copied().max().unwrap_or(0), description, subtarget);
        let mut builder = Builder::new(code, &liveness, latencies);
        for (block, &start) in code.function.blocks.iter_mut().zip(&liveness.starts) {
            if has_choice(&block.insts) {
                let graph = builder.block(&block.insts, start, &pressure);
                permute(&mut block.insts, Scheduler::new(graph, budget, latencies).run());
            }
        }
    }
    for inst in code.function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        inst.modifiers.policy.0 &= !Policy::INVARIANT.0;
    }
}

/// How many VGPRs may be live at once, where `peak` are before scheduling.
fn budget(peak: u32, description: &Description, subtarget: &Subtarget) -> u32 {
    let limit =
        subtarget.vgpr_limit(description.max_workgroup_size).min(description.register_limits.vgprs);
    let free = Occupancy::new(description, subtarget).free_vgprs(peak).min(limit);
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
