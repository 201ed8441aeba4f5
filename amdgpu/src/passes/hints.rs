//! Adds the instructions that change no result but help the hardware choose among waves. It takes
//! machine code whose waits and hazards are settled.
//!
//! `s_clause` keeps other waves from coming between a run of loads, which then hit the same cache lines.
//! `s_delay_alu` says that an instruction needs a recent result, so that another wave can issue while it
//! would stall.

use super::dataflow::splice;
use crate::target::isa::{self, Behaviour, Format, Traits};
use crate::target::mir::{Delay, Function, Inst, Reg};
use crate::target::subtarget::Subtarget;
use crate::target::timing::Latencies;

const LONGEST_CLAUSE: usize = 32;

pub(crate) fn insert(function: &mut Function, subtarget: &Subtarget) {
    for block in &mut function.blocks {
        if isa::s_clause::OPCODE.exists_on(subtarget) {
            let clauses = clauses(&block.insts);
            splice(&mut block.insts, clauses);
        }
        if isa::s_delay_alu::OPCODE.exists_on(subtarget) {
            let delays = delays(&block.insts, Latencies::of(subtarget));
            splice(&mut block.insts, delays);
        }
    }
}

fn clauses(insts: &[Inst]) -> Vec<(usize, Inst)> {
    let kind = |inst: &Inst| {
        let is_load = matches!(inst.opcode.behaviour(), Behaviour::Load { .. });
        Some(inst.opcode.format())
            .filter(|&format| is_load && format != Format::Ds && !inst.defs.is_empty())
    };
    let (mut clauses, mut start) = (Vec::new(), 0);
    let runs = insts.chunk_by(|a, b| kind(a).is_some() && kind(a) == kind(b));
    for run in runs.flat_map(|run| run.chunks(LONGEST_CLAUSE)) {
        if run.len() > 1 {
            clauses.push((start, Inst::immediate(isa::s_clause::OPCODE, run.len() as u64 - 1)));
        }
        start += run.len();
    }
    clauses
}

/// A result that may not be there yet.
struct Pending {
    reg: Reg,
    /// The time at which it is there.
    ready: u32,
    is_transcendental: bool,
    /// How many instructions of its kind came before its own.
    number: u32,
}

fn delays(insts: &[Inst], latencies: Latencies) -> Vec<(usize, Inst)> {
    let mut delays: Vec<(usize, Delay)> = Vec::new();
    let (mut pending, mut counts, mut clock) = (Vec::<Pending>::with_capacity(16), [0; 2], 0);
    // How many instructions have issued since the last hint, while that has room for a second delay.
    let mut since: Option<u8> = None;
    for (index, inst) in insts.iter().enumerate() {
        if index > 0 && insts[index - 1].modifiers.dual {
            continue;
        }
        let (format, halves) =
            (inst.opcode.format(), &insts[index..=index + usize::from(inst.modifiers.dual)]);
        pending.retain(|it| it.ready > clock && !format.is_vmem() && format != Format::Ds);
        since = since.map(|count| count + 1).filter(|&count| count <= Delay::FURTHEST);
        if format.is_valu() {
            let is_read = |it: &&Pending| {
                halves.iter().any(|half| half.used_regs().any(|reg| reg.overlaps(it.reg)))
            };
            let latest = pending.iter().filter(is_read).max_by_key(|it| it.ready);
            let distance = |it: &Pending| counts[usize::from(it.is_transcendental)] - it.number;
            if let Some(dependency) =
                latest.and_then(|it| Delay::dependency(it.is_transcendental, distance(it)))
            {
                match (since.take(), delays.last_mut()) {
                    (Some(skip), Some((_, open))) => open.second = Some((skip, dependency)),
                    _ => {
                        delays.push((index, Delay { first: dependency, second: None }));
                        since = Some(0);
                    }
                }
            }
            clock = latest.map_or(clock, |it| it.ready);
            let is_transcendental = inst.opcode.has(Traits::TRANSCENDENTAL);
            let (number, ready) =
                (counts[usize::from(is_transcendental)], clock + latencies.get(inst.opcode));
            for half in halves {
                half.defs.iter().for_each(|&reg| {
                    pending.push(Pending { reg, ready, is_transcendental, number })
                });
            }
            counts[usize::from(is_transcendental)] += 1;
        }
        clock += 1;
    }
    let hint = |(index, delay): (usize, Delay)| {
        (index, Inst::immediate(isa::s_delay_alu::OPCODE, delay.bits()))
    };
    delays.into_iter().map(hint).collect()
}
