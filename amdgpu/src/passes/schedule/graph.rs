//! Works out what each instruction of a block must follow, and what it does to the use of registers.
//!
//! It takes a block and gives its nodes, in order. A node may move upwards if it is the one writer of its
//! results and no earlier node reads them. Then it has to follow nothing but what it reads: the writers of its operands,
//! the last store to its memory, and the last change of `exec`.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::values::Values;
use crate::passes::dead_code::is_pure;
use crate::passes::liveness::{Segment, Slot, virtual_copy};
use crate::target::isa::{self, Behaviour, Format, Opcode};
use crate::target::mir::{
    Bank, Encoding, Fence, Inst, Operand, PerBank, Policy, Reg, VirtualFunction, units,
};
use crate::target::timing::Latencies;

/// Instructions that stay together: most often one, or else those from a write of `scc` to its last read.
#[derive(Default)]
pub(super) struct Node {
    pub(super) insts: Range<u32>,
    /// The nodes whose results it reads.
    pub(super) reads: SmallVec<[u32; 4]>,
    /// The last node so far that reads its results.
    last_reader: Option<u32>,
    /// The last other node that it must follow.
    pub(super) after: Option<u32>,
    pub(super) is_movable: bool,
    pub(super) is_load: bool,
    /// It is a store or a barrier that changes no register but its own results.
    pub(super) only_orders_memory: bool,
    /// It computes VGPRs from registers that have one writer, so it may move below such a node.
    pub(super) may_sink: bool,
    /// Moving it tends to cost an instruction, so only a load may bring it up. Either it can write only
    /// `vcc`, which may be in use further up, or it sets a VGPR to a constant that one may hold already.
    pub(super) is_best_left: bool,
    /// How long it takes to issue, and how long after that its results come.
    pub(super) length: u32,
    pub(super) latency: u32,
    /// The VGPRs and the SGPRs that it writes.
    pub(super) vgprs: u32,
    pub(super) sgprs: u32,
    /// The entries of [`Graph::dying`] that it reads.
    pub(super) dying: SmallVec<[u32; 4]>,
}

/// A value in VGPRs that is not needed after this block.
#[derive(Clone, Copy)]
pub(super) struct Dying {
    /// How many nodes read it, and the last of those, if it dies there.
    pub(super) readers: u32,
    pub(super) last: Option<u32>,
    /// The last node so far that reads it.
    last_reader: Option<u32>,
}

pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) dying: Vec<Dying>,
    /// By node: the most VGPRs in use from just before it to just before its end.
    pub(super) pressure: Vec<u32>,
}

#[inline]
pub(super) fn is_load(inst: &Inst) -> bool {
    matches!(
        inst.opcode.behaviour(),
        Behaviour::Load { .. } | Behaviour::Pair { stores: false, .. }
    )
}

/// One bit for each kind of memory that an instruction may touch: global, LDS, scratch.
fn memories(inst: &Inst) -> u8 {
    match inst.opcode.format() {
        Format::Smem => 0,
        _ if matches!(inst.opcode.behaviour(), Behaviour::ToLds { .. }) => 3,
        Format::Global | Format::Flat if inst.modifiers.policy.has(Policy::INVARIANT) => 0,
        Format::Global => 1,
        Format::Ds => 2,
        // Only the resource of scratch memory is in physical registers by now.
        Format::Buffer if inst.access().saddr.reg().is_some_and(Reg::is_virtual) => 1,
        Format::Buffer | Format::Scratch => 4,
        _ => 7,
    }
}

/// Whether nothing may move across an instruction: a scheduling barrier, or a change of the wave's
/// priority or mode, or a reading of its clock.
#[inline]
fn is_boundary(inst: &Inst) -> bool {
    const ALWAYS: [Opcode; 5] = [
        isa::s_setprio::OPCODE,
        isa::s_setreg_b32::OPCODE,
        isa::s_setreg_imm32_b32::OPCODE,
        isa::s_memtime::OPCODE,
        isa::s_memrealtime::OPCODE,
    ];
    let asks =
        || inst.uses[0].constant().is_some_and(|bits| Fence(bits as u8).has(Fence::SCHEDULE));
    // A later pass may put a mask into `vcc`, so nothing comes between a site and the copies around it.
    let is_fixed = |reg: Reg| !reg.is_virtual() && !reg.is_scc();
    let binds = || match inst.opcode == Opcode::COPY {
        true => inst.used_regs().any(|reg| reg.overlaps(Reg::VCC)),
        false => {
            inst.opcode.is_site() && inst.used_regs().chain(inst.defs.iter().copied()).any(is_fixed)
        }
    };
    matches!(inst.opcode.behaviour(), Behaviour::Special)
        && (ALWAYS.contains(&inst.opcode)
            || binds()
            || inst.opcode == isa::memory_fence::OPCODE && asks())
}

/// Whether an instruction only names registers anew. Allocation nearly always removes such a copy.
fn is_free(inst: &Inst) -> bool {
    let is_renaming = |from: Reg| from.is_vector() == inst.defs[0].is_vector() && !from.is_scc();
    inst.opcode == Opcode::UNDEF
        || (inst.opcode == Opcode::COPY && inst.uses[0].reg().is_some_and(is_renaming))
}

/// By register: how many instructions write it. One that updates what nothing has read yet does not
/// count, as when a matrix instruction adds to a fresh copy of its addend.
fn count_writers(code: &VirtualFunction) -> PerBank<Vec<u8>> {
    let mut writers = PerBank::new(|bank| vec![0u8; code.unit_count(bank)]);
    // By register: the number of the last instruction to write it, until another reads it.
    let mut unread = PerBank::new(|bank| vec![0u32; code.unit_count(bank)]);
    let mut number = 0;
    for block in &code.function.blocks {
        let first = number + 1;
        for inst in &block.insts {
            number += 1;
            for &def in &inst.defs {
                let Some(bank) = Bank::of_virtual(def) else { continue };
                for unit in units(def) {
                    if unread[bank][unit] < first || !updates(inst, def) {
                        writers[bank][unit] = writers[bank][unit].saturating_add(1);
                    }
                }
            }
            let mut mark = |reg: Reg, number: u32| {
                let Some(bank) = Bank::of_virtual(reg) else { return };
                match &mut unread[bank][units(reg)] {
                    [only] => *only = number,
                    several => several.fill(number),
                }
            };
            inst.used_regs().for_each(|reg| mark(reg, 0));
            inst.defs.iter().for_each(|&reg| mark(reg, number));
        }
    }
    writers
}

fn updates(inst: &Inst, def: Reg) -> bool {
    inst.uses.contains(&def.into())
}

/// The instructions of each node.
fn runs(insts: &[Inst]) -> Vec<Range<u32>> {
    let (mut runs, mut last_scc) = (Vec::<Range<u32>>::with_capacity(insts.len()), 0);
    for (index, inst) in (0..).zip(insts) {
        let mut first: u32 = index;
        for operand in &inst.uses {
            match operand {
                Operand::Reg(reg) if reg.is_scc() => first = first.min(last_scc),
                // The sums of a symbol's address must follow `s_getpc_b64` at once.
                Operand::Symbol { .. } => first = first.min(index.saturating_sub(1)),
                _ => {}
            }
        }
        while let Some(run) = runs.pop_if(|run| run.end > first) {
            first = first.min(run.start);
        }
        runs.push(first..index + 1);
        if inst.defs.contains(&Reg::SCC) {
            last_scc = index;
        }
    }
    runs
}

/// Keeps what is copied into a store's tuple below the store before it. Then the two tuples can have the
/// same registers, and what they have in common, such as zeros, is written once.
fn keep_tuples_apart(nodes: &mut [Node], store: &Node, earlier: Option<u32>) {
    for &copy in &store.reads {
        let parts = if nodes[copy as usize].length == 0 {
            nodes[copy as usize].reads.clone()
        } else {
            SmallVec::new()
        };
        for part in parts.into_iter().filter(|&part| earlier < Some(part)) {
            let part = &mut nodes[part as usize];
            if part.is_movable && !part.is_load {
                part.after = part.after.max(earlier);
            }
        }
    }
}

/// Keeps the value that a loop carries into its next iteration below the last reader of this
/// iteration's. Then the two can have the same register, and need no copy.
fn keep_carried_values_apart(nodes: &mut [Node], insts: &[Inst]) {
    let copy = |node: &Node| {
        let inst = &insts[node.insts.start as usize];
        let from =
            inst.uses.first().and_then(|it| it.reg()).filter(|_| inst.opcode == Opcode::COPY)?;
        (from.is_virtual() && from.file == inst.defs[0].file).then(|| (inst.defs[0], from))
    };
    let writes_phi = |node: &Node| !node.is_movable && copy(node).is_some();
    if !nodes.iter().rev().take(4).any(writes_phi) {
        return;
    }
    // By node: the last node that reads its result, itself or through a copy.
    let mut last_readers: Vec<u32> = (0..nodes.len() as u32).collect();
    for (index, node) in nodes.iter().enumerate().rev() {
        let last =
            if node.length == 0 && node.is_movable { last_readers[index] } else { index as u32 };
        node.reads
            .iter()
            .for_each(|&it| last_readers[it as usize] = last_readers[it as usize].max(last));
    }
    // By the register of a phi: the last reader of the value that it brought into this block.
    let mut old_values = FxHashMap::<Reg, u32>::default();
    for index in 0..nodes.len() {
        let Some((to, from)) = copy(&nodes[index]) else { continue };
        match (nodes[index].is_movable, &nodes[index].reads[..], old_values.get(&to)) {
            (true, [], _) => _ = old_values.insert(from, last_readers[index]),
            (false, &[new], Some(&last)) if last < new && !nodes[new as usize].is_load => {
                let new = &mut nodes[new as usize];
                new.after = new.after.max(Some(last)).filter(|_| new.is_movable);
            }
            _ => {}
        }
    }
}

/// Keeps what is known of each virtual register from block to block.
pub(super) struct Builder<'a> {
    values: &'a Values,
    latencies: Latencies,
    writers: PerBank<Vec<u8>>,
    /// The last node to write and to read each register, and for a VGPR its entry among the dying. All are
    /// numbered through all blocks from 1, so that those of earlier blocks need not be cleared.
    last_writer: PerBank<Vec<u32>>,
    last_reader: PerBank<Vec<u32>>,
    entry: Vec<u32>,
    first_node: u32,
    first_entry: u32,
}

/// The last nodes so far that others must follow.
#[derive(Default)]
struct Fences {
    /// By kind of memory.
    stores: [Option<u32>; 3],
    /// A write of a physical register.
    physical: Option<u32>,
    /// A change of `exec`, or a read of the `scc` that the block was entered with.
    all: Option<u32>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        code: &VirtualFunction,
        values: &'a Values,
        latencies: Latencies,
    ) -> Builder<'a> {
        let writers = count_writers(code);
        let last_writer = PerBank::new(|bank| vec![0; code.unit_count(bank)]);
        let last_reader = PerBank::new(|bank| vec![0; code.unit_count(bank)]);
        let entry = vec![0; code.unit_count(Bank::Vector)];
        Builder {
            values,
            latencies,
            writers,
            last_writer,
            last_reader,
            entry,
            first_node: 1,
            first_entry: 1,
        }
    }

    /// `start` is the block's first slot.
    pub(super) fn block(&mut self, insts: &[Inst], start: Slot) -> Graph {
        let (runs, pressure) = (runs(insts), &self.values.pressure);
        let in_use = |run: &Range<u32>| {
            let slots = (start + 2 * run.start) as usize..(start + 2 * run.end - 1) as usize;
            match &pressure[slots] {
                &[only] => only,
                several => several.iter().copied().max().unwrap_or(0),
            }
        };
        let pressure = runs.iter().map(in_use).collect();
        let mut graph = Graph {
            nodes: Vec::with_capacity(runs.len()),
            dying: Vec::with_capacity(runs.len()),
            pressure,
        };
        let (mut fences, mut last_store) = (Fences::default(), None);
        let reads_scc = |inst: &Inst| inst.used_regs().any(|reg| reg.is_scc());
        let first_of_scc =
            insts.iter().find(|inst| reads_scc(inst) || inst.defs.contains(&Reg::SCC));
        for (index, run) in (0..).zip(runs) {
            let mut node =
                Node { insts: run.clone(), is_movable: true, after: fences.all, ..Node::default() };
            for at in run {
                let inst = &insts[at as usize];
                self.add_uses(&mut graph, &mut node, inst, start + 2 * at, &fences);
                self.add_effects(&mut node, index, inst, start + 2 * at, &mut fences);
            }
            if index == 0 && first_of_scc.is_some_and(reads_scc) {
                fences.all = Some(0);
            }
            node.after = node.after.filter(|_| node.is_movable);
            if !node.is_movable
                && !node.is_load
                && insts[node.insts.start as usize].opcode.format().is_vmem()
            {
                keep_tuples_apart(&mut graph.nodes, &node, last_store.replace(index));
            }
            graph.nodes.push(node);
        }
        keep_carried_values_apart(&mut graph.nodes, insts);
        self.first_node += graph.nodes.len() as u32;
        self.first_entry += graph.dying.len() as u32;
        graph
    }

    /// Works out which of a block's nodes may move down, and below which.
    pub(super) fn find_sinking(&self, graph: &mut Graph, insts: &[Inst]) {
        for node in &mut graph.nodes {
            if let [inst] = &insts[node.insts.start as usize..node.insts.end as usize] {
                self.classify(node, inst);
            }
        }
    }

    fn classify(&self, node: &mut Node, inst: &Inst) {
        let has_one_writer = |reg: Reg| {
            Bank::of_virtual(reg)
                .is_some_and(|bank| self.writers[bank][units(reg)].iter().all(|&it| it == 1))
        };
        let is_barrier = [
            isa::memory_fence::OPCODE,
            isa::s_barrier::OPCODE,
            isa::s_barrier_signal::OPCODE,
            isa::s_barrier_wait::OPCODE,
        ]
        .contains(&inst.opcode);
        let has_own_results = inst.defs.iter().copied().all(has_one_writer);
        node.only_orders_memory = !node.is_movable
            && (is_barrier || inst.opcode.format().is_memory())
            && has_own_results
            && !is_boundary(inst);
        node.may_sink = node.is_movable
            && !node.is_load
            && has_own_results
            && node.sgprs == 0
            && inst.used_regs().all(has_one_writer);
    }

    fn add_uses(
        &mut self,
        graph: &mut Graph,
        node: &mut Node,
        inst: &Inst,
        slot: Slot,
        fences: &Fences,
    ) {
        let index = graph.nodes.len() as u32;
        for reg in inst.used_regs() {
            let Some(bank) = Bank::of_virtual(reg) else {
                node.after = node.after.max(fences.physical.filter(|_| !reg.is_scc()));
                continue;
            };
            for unit in units(reg) {
                self.last_reader[bank][unit] = self.first_node + index;
                let writer = self.last_writer[bank][unit].checked_sub(self.first_node);
                if let Some(writer) = writer.filter(|&it| it != index)
                    && graph.nodes[writer as usize].last_reader.replace(index) != Some(index)
                {
                    node.reads.push(writer);
                }
                if bank != Bank::Vector || self.writers[bank][unit] != 1 {
                    continue;
                }
                let value = self.values.of(unit, slot);
                let entry = self.entry[value].checked_sub(self.first_entry).unwrap_or_else(|| {
                    graph.dying.push(Dying { readers: 0, last: None, last_reader: None });
                    graph.dying.len() as u32 - 1
                });
                self.entry[value] = self.first_entry + entry;
                let dying = &mut graph.dying[entry as usize];
                if dying.last_reader.replace(index) != Some(index) {
                    node.dying.push(entry);
                    dying.readers += 1;
                }
                // A matrix instruction reads its factors until it has written.
                let ends_here = |range: &Segment| range.end / 2 == slot / 2;
                dying.last = self.values.range(value, slot).is_some_and(ends_here).then_some(index);
            }
        }
    }

    /// How many live ranges of values start in a result.
    fn new_values(&self, inst: &Inst, def: Reg, slot: Slot) -> u32 {
        // The death of a phi's register is not followed, so its copy takes its place.
        let source = virtual_copy(inst, Bank::Vector).map(|copy| copy.1);
        if source.is_some_and(|from| self.writers[Bank::Vector][from.index as usize] != 1) {
            return 0;
        }
        let range = |unit| self.values.range(self.values.of(unit, slot + 1), slot + 1);
        units(def).filter_map(range).filter(|range| range.start >= slot).count() as u32
    }

    fn add_effects(
        &mut self,
        node: &mut Node,
        index: u32,
        inst: &Inst,
        slot: Slot,
        fences: &mut Fences,
    ) {
        let is_pure = is_pure(inst);
        let touched = (0..3).filter(|kind| memories(inst) >> kind & 1 == 1);
        if !is_pure && !inst.opcode.format().is_valu() {
            touched.for_each(|kind| fences.stores[kind] = Some(index));
        } else if is_load(inst) {
            node.after = touched.map(|kind| fences.stores[kind]).fold(node.after, Option::max);
        }
        node.is_movable &= is_pure;
        fences.all = fences.all.max(is_boundary(inst).then_some(index));
        let sets_constant =
            inst.opcode == Opcode::COPY && inst.defs[0].is_vector() && inst.uses[0].reg().is_none();
        node.is_best_left |= sets_constant || inst.modifiers.encoding == Encoding::E32;
        node.is_load |= is_load(inst);
        if !is_free(inst) {
            node.length += 1;
            node.latency = node
                .latency
                .max(self.latencies.get(inst.opcode).max(self.latencies.of_mask(inst)) - 1);
        }
        for &def in &inst.defs {
            match Bank::of_virtual(def) {
                Some(bank) => {
                    // A register with one writer is read before it if it goes around a loop.
                    let is_its_own = |unit: usize| {
                        self.writers[bank][unit] == 1
                            && (self.last_reader[bank][unit] < self.first_node
                                || updates(inst, def)
                                    && self.last_writer[bank][unit] >= self.first_node)
                    };
                    node.is_movable &= units(def).all(is_its_own);
                    match &mut self.last_writer[bank][units(def)] {
                        [only] => *only = self.first_node + index,
                        several => several.fill(self.first_node + index),
                    }
                    match bank {
                        Bank::Vector => node.vgprs += self.new_values(inst, def, slot),
                        _ if updates(inst, def) => {}
                        _ => node.sgprs += u32::from(def.count),
                    }
                }
                None if def.is_scc() => {}
                None => {
                    (node.is_movable, fences.physical) = (false, Some(index));
                    fences.all = fences.all.max(def.overlaps(Reg::EXEC).then_some(index));
                }
            }
        }
    }
}
