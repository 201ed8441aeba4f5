//! What a compiled function needs of the chip, and how long its loops take. It takes finished machine
//! code, and gives the figures that `--stats`, the report and a comment in the assembly show.

use std::fmt;

use eggfold_engine::ir::Position;

use super::Resources;
use crate::target::abi::Description;
use crate::target::isa::{self, Format};
use crate::target::mir::{Function, Inst, Reg};
use crate::target::occupancy::{Limit, Occupancy};
use crate::target::subtarget::Subtarget;
use crate::target::timing::Latencies;

/// The figures of one compiled function. Printing it gives them as a few lines of text.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Its name.
    pub name: String,
    /// Its vector registers, with the accumulator registers.
    pub vgprs: u32,
    /// Its scalar registers, with the special ones that come from the same file.
    pub sgprs: u32,
    /// The scratch memory of one work-item, in bytes.
    pub scratch_bytes: u32,
    /// The LDS that it allocates itself, in bytes.
    pub lds_bytes: u32,
    /// How many of its waves fit on one SIMD.
    pub occupancy: u32,
    /// What keeps more from fitting.
    pub limited_by: Limit,
    /// Its loops, in the order in which they start.
    pub loops: Vec<LoopSummary>,
    /// The values that are spilled from VGPRs.
    pub spilled: Vec<SpilledValue>,
}

/// The figures of one loop.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct LoopSummary {
    /// The number that ends the label of its first block.
    pub label: u32,
    /// Its instructions, with its waits and with those of the loops in it.
    pub instructions: u32,
    /// An estimate of one iteration, for a wave that is alone on its SIMD and runs each block once.
    pub cycles: u32,
    /// The instructions in it that spill or reload a VGPR.
    pub spills: u32,
    /// The values that those move, as indices into [`Summary::spilled`].
    pub spilled: Vec<usize>,
}

/// A value of the IR that did not fit in the registers, or whose parts or operands did not.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SpilledValue {
    /// Its name, such as `%sum` or `%17`.
    pub name: String,
    /// Where it was read.
    #[serde(skip)]
    pub position: Position,
}

impl Summary {
    pub(super) fn new(
        function: &Function,
        description: &Description,
        used: &Resources,
        subtarget: &Subtarget,
    ) -> Summary {
        let (vgprs, sgprs) = (used.all_vgprs(), used.allocated_sgprs(subtarget));
        let (occupancy, limited_by) = Occupancy::new(description, subtarget).limit(vgprs, sgprs);
        let spilled = description.spilled.iter().cloned();
        Summary {
            name: description.name.clone(),
            vgprs,
            sgprs,
            scratch_bytes: description.scratch_bytes,
            lds_bytes: description.lds_bytes,
            occupancy,
            limited_by,
            loops: loops(function, subtarget),
            spilled: spilled.map(|(name, position)| SpilledValue { name, position }).collect(),
        }
    }

    /// Takes these figures in place of the function's own.
    pub(super) fn count(
        &mut self,
        description: &Description,
        used: &Resources,
        subtarget: &Subtarget,
    ) {
        let loops = std::mem::take(&mut self.loops);
        *self =
            Summary { loops, ..Summary::new(&Function::default(), description, used, subtarget) };
    }
}

/// A loop is a run of blocks, from the target of a backward branch to the last such branch.
fn loops(function: &Function, subtarget: &Subtarget) -> Vec<LoopSummary> {
    let mut ends = std::collections::BTreeMap::new();
    for (index, block) in function.blocks.iter().enumerate() {
        let targets = block.insts.iter().filter_map(Inst::target).filter(|it| it.index() <= index);
        ends.extend(targets.map(|target| (target.index(), index + 1)));
    }
    if ends.is_empty() {
        return Vec::new();
    }
    // By block: the cycles and the instructions before it.
    let (mut totals, mut spills) = (vec![(0, 0)], Vec::new());
    let mut clock =
        Clock { latencies: Latencies::of(subtarget), now: 0, ready: [0; Clock::REGISTERS] };
    for (index, block) in function.blocks.iter().enumerate() {
        if ends.contains_key(&index) {
            // What was loaded before a loop is there in all iterations but the first.
            clock.ready.fill(0);
        }
        block.insts.iter().for_each(|inst| clock.issue(inst));
        spills.extend(block.insts.iter().filter_map(|inst| Some((index, inst.modifiers.spilled?))));
        totals.push((clock.now, totals[index].1 + block.insts.len() as u32));
    }
    let summarize = |(start, end): (usize, usize)| {
        let [from, to] = [start, end].map(|block| spills.partition_point(|it| it.0 < block));
        let mut spilled: Vec<usize> =
            spills[from..to].iter().map(|it| usize::from(it.1.get() - 1)).collect();
        spilled.sort_unstable();
        spilled.dedup();
        LoopSummary {
            label: start as u32,
            instructions: totals[end].1 - totals[start].1,
            cycles: (totals[end].0 - totals[start].0)
                .saturating_mul(clock.latencies.cycles_per_issue()),
            spills: (to - from) as u32,
            spilled,
        }
    };
    ends.into_iter().map(summarize).collect()
}

/// Issues instructions in order, each when its sources are there.
struct Clock {
    latencies: Latencies,
    now: u32,
    ready: [u32; Clock::REGISTERS],
}

impl Clock {
    const REGISTERS: usize = 1024;

    fn places(reg: Reg) -> impl Iterator<Item = usize> {
        let first = if reg.is_vector() { Clock::REGISTERS / 2 } else { 0 };
        (reg.index..reg.end()).map(move |index| (first + index as usize) % Clock::REGISTERS)
    }

    fn issue(&mut self, inst: &Inst) {
        let sources = inst.used_regs().filter(|reg| !reg.is_scc()).flat_map(Clock::places);
        self.now = sources.map(|place| self.ready[place]).fold(self.now, u32::max);
        let ready = self.now.saturating_add(self.latencies.get(inst.opcode));
        let results = inst.defs.iter().copied().filter(|reg| !reg.is_scc()).flat_map(Clock::places);
        results.for_each(|place| self.ready[place] = ready);
        let slots = match inst.uses.first().and_then(|it| it.constant()) {
            Some(count) if inst.opcode == isa::s_nop::OPCODE => count as u32 + 1,
            // Waits and hints take no turn of their own.
            Some(_) if inst.opcode.format() == Format::Sopp => 0,
            _ if inst.modifiers.dual => 0,
            _ if inst.opcode.format().is_valu() => inst.opcode.cost().max(1),
            _ => 1,
        };
        self.now = self.now.saturating_add(slots);
    }
}

impl Summary {
    fn list(
        &self,
        f: &mut fmt::Formatter<'_>,
        values: impl ExactSizeIterator<Item = usize>,
    ) -> fmt::Result {
        /// A longer list is cut short.
        const MOST_NAMED: usize = 8;
        let rest = values.len().saturating_sub(MOST_NAMED);
        for (count, index) in values.take(MOST_NAMED).enumerate() {
            let name = self.spilled.get(index).map_or("?", |it| &it.name);
            write!(f, "{}{}", if count == 0 { "" } else { ", " }, name.escape_debug())?;
        }
        if rest > 0 { write!(f, " and {rest} more") } else { Ok(()) }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { name, vgprs, sgprs, scratch_bytes, lds_bytes, occupancy, limited_by, .. } =
            self;
        writeln!(
            f,
            "@{}: {vgprs} VGPRs, {sgprs} SGPRs, {scratch_bytes} bytes of scratch, {lds_bytes} bytes of LDS",
            name.escape_debug()
        )?;
        writeln!(f, "  occupancy: {occupancy} waves on a SIMD, limited by {limited_by}")?;
        for LoopSummary { label, instructions, cycles, spills, spilled } in &self.loops {
            write!(
                f,
                "  loop at label {label}: {instructions} instructions, about {cycles} cycles an iteration"
            )?;
            if *spills > 0 {
                write!(f, ", with {spills} spills and reloads of ")?;
                self.list(f, spilled.iter().copied())?;
            }
            writeln!(f)?;
        }
        if !self.spilled.is_empty() {
            write!(f, "  spilled: ")?;
            self.list(f, 0..self.spilled.len())?;
            writeln!(f)?;
        }
        Ok(())
    }
}
