//! Checks that a wave waits for its memory operations before it relies on them.
//!
//! An operation takes effect at once, and gets the next number in its [`Stream`]. Each register is
//! stamped with the number of the last operation that loads it. `s_waitcnt` proves that a stream is
//! complete up to some number, and touching a register with a later stamp is a fault.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::wave::{SLOTS, slots};
use super::{Fault, FaultKind};
use crate::target::isa::{self, Behaviour, Format, Opcode};
use crate::target::mir::{Counts, Inst, Message, Reg};
use crate::target::subtarget::{Feature, Generation, Subtarget};

/// A class of operations that complete in the order in which they were issued.
///
/// Several streams may share a counter. Once a wait has brought that counter down to `n`, at most
/// the last `n` operations of each stream are outstanding, whatever the other streams do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stream {
    /// Vector memory loads, and before gfx10 stores too.
    Vector,
    /// From gfx10 on, vector memory operations that return nothing.
    Store,
    Lds,
    /// Scalar loads and messages. They keep no order, so only a count of zero covers them.
    Scalar,
    PositionExport,
    ParameterExport,
    PixelExport,
}

use Stream::*;

const STREAMS: [Stream; 7] =
    [Vector, Store, Lds, Scalar, PositionExport, ParameterExport, PixelExport];

impl Stream {
    /// The name of its counter, on a chip with or without a counter for each stream.
    fn counter(self, is_split: bool) -> &'static str {
        let names = match self {
            Vector => ["vmcnt", "loadcnt"],
            Store => ["vscnt", "storecnt"],
            Lds => ["lgkmcnt", "dscnt"],
            Scalar => ["lgkmcnt", "kmcnt"],
            PositionExport | ParameterExport | PixelExport => ["expcnt"; 2],
        };
        names[usize::from(is_split)]
    }

    /// An export does not write its registers. It reads them, and `exec`, some time after it issues.
    fn is_export(self) -> bool {
        matches!(self, PositionExport | ParameterExport | PixelExport)
    }
}

/// One operation of a wave.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    stream: Stream,
    number: u64,
    is_split: bool,
}

impl Ticket {
    pub(super) fn counter(self) -> &'static str {
        self.stream.counter(self.is_split)
    }
}

/// For each stream, the number of its last operation, and of the last one known to be complete.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    issued: [u64; STREAMS.len()],
    complete: [u64; STREAMS.len()],
    /// Each stream has a counter of its own.
    is_split: bool,
}

impl Progress {
    pub(super) fn is_outstanding(&self, Ticket { stream, number, .. }: Ticket) -> bool {
        self.complete[stream as usize] < number && number <= self.issued[stream as usize]
    }

    /// The ticket that the stream's next operation will get.
    pub(super) fn next(&self, stream: Stream) -> Ticket {
        Ticket { stream, number: self.issued[stream as usize] + 1, is_split: self.is_split }
    }

    fn busy_streams(&self) -> impl Iterator<Item = Stream> {
        let is_busy =
            |&stream: &Stream| self.complete[stream as usize] < self.issued[stream as usize];
        STREAMS.into_iter().filter(is_busy)
    }

    fn leave_outstanding(&mut self, stream: Stream, count: u8) {
        if count == 0 || stream != Scalar && count != Counts::ANY {
            let proved = self.issued[stream as usize].saturating_sub(count.into());
            self.complete[stream as usize] = self.complete[stream as usize].max(proved);
        }
    }
}

pub(super) struct Counters {
    generation: Generation,
    /// A wave may enter a barrier with operations outstanding.
    backs_off: bool,
    pub(super) progress: Progress,
    /// By register and stream: the last operation that loads the register, or exports it.
    stamps: Vec<[u64; STREAMS.len()]>,
    /// The bytes of global memory that outstanding scalar loads read.
    scalar_reads: Vec<Range<u64>>,
    /// The last operation whose result could tell the wave that another has released its stores.
    last_atomic_read: Option<Ticket>,
    last_scratch_store: Option<Ticket>,
    /// By dword of LDS: the last load that goes straight there.
    copies: FxHashMap<u32, Ticket>,
}

fn missing(what: &str, counter: &str) -> Result<(), Fault> {
    let message = format!("{what}, with no wait on `{counter}` that covers it");
    Err(Fault::new(FaultKind::MissingWait, message))
}

fn dwords(address: u32, bytes: u8) -> Range<u32> {
    address / 4..address.saturating_add(bytes.into()).div_ceil(4)
}

fn is_invalidation(opcode: Opcode) -> bool {
    let older = [isa::buffer_wbinvl1::OPCODE, isa::buffer_wbinvl1_vol::OPCODE];
    let newer = [isa::buffer_gl0_inv::OPCODE, isa::buffer_gl1_inv::OPCODE];
    let scoped = [isa::buffer_inv::OPCODE, isa::global_inv::OPCODE];
    [older, newer, scoped].as_flattened().contains(&opcode)
}

impl Counters {
    pub(super) fn new(subtarget: &Subtarget) -> Counters {
        Counters {
            generation: subtarget.generation(),
            backs_off: subtarget.has(Feature::BackOffBarrier),
            progress: Progress {
                is_split: subtarget.has(Feature::SplitCounters),
                ..Progress::default()
            },
            stamps: vec![[0; STREAMS.len()]; SLOTS],
            scalar_reads: Vec::new(),
            last_atomic_read: None,
            last_scratch_store: None,
            copies: FxHashMap::default(),
        }
    }

    /// The stream of a vector memory instruction, where it does not reach LDS.
    pub(super) fn vector_stream(&self, inst: &Inst) -> Stream {
        let returns =
            !inst.defs.is_empty() || matches!(inst.opcode.behaviour(), Behaviour::ToLds { .. });
        if !returns && self.generation >= Generation::Gfx10 { Store } else { Vector }
    }

    fn counter(&self, stream: Stream) -> &'static str {
        stream.counter(self.progress.is_split)
    }

    pub(super) fn has_scalar_loads(&self) -> bool {
        self.progress.busy_streams().any(|stream| stream == Scalar)
    }

    fn is_pending(&self, reg: Reg, stream: Stream) -> bool {
        let complete = self.progress.complete[stream as usize];
        self.stamps[slots(reg)].iter().any(|stamps| stamps[stream as usize] > complete)
    }

    /// Checks that an instruction may start. [`Counters::issue`] checks what a load overwrites.
    pub(super) fn check(&self, inst: &Inst) -> Result<(), Fault> {
        if self.progress.issued == self.progress.complete {
            return Ok(());
        }
        for stream in self.progress.busy_streams() {
            if !stream.is_export() && inst.used_regs().any(|reg| self.is_pending(reg, stream)) {
                return missing("it reads the result of a load", self.counter(stream));
            }
            if !inst.opcode.format().is_memory() {
                self.check_overwrite(inst, stream)?;
            }
        }
        if inst.opcode.format() == Format::Sopp { self.check_control(inst) } else { Ok(()) }
    }

    fn check_overwrite(&self, inst: &Inst, stream: Stream) -> Result<(), Fault> {
        match inst.defs.iter().find(|&&def| self.is_pending(def, stream)) {
            None => Ok(()),
            Some(_) if stream.is_export() => missing(
                "it overwrites a register that an export has yet to read",
                self.counter(stream),
            ),
            Some(_) => missing("it overwrites the result of a load", self.counter(stream)),
        }
    }

    fn check_control(&self, inst: &Inst) -> Result<(), Fault> {
        let outstanding =
            |ticket: Option<Ticket>| ticket.filter(|&it| self.progress.is_outstanding(it));
        let frees_vgprs = inst.opcode == isa::s_sendmsg::OPCODE
            && inst.uses[0].constant() == Some(Message::DEALLOC_VGPRS);
        // These chips cannot take a wave out of a barrier to handle an access that faults.
        if inst.opcode == isa::s_barrier::OPCODE
            && !self.backs_off
            && let Some(stream) = self.progress.busy_streams().next()
        {
            missing("it enters a barrier during a memory operation", self.counter(stream))
        } else if is_invalidation(inst.opcode)
            && let Some(read) = outstanding(self.last_atomic_read)
        {
            missing("it invalidates a cache during the atomic that acquires", read.counter())
        } else if frees_vgprs && let Some(store) = outstanding(self.last_scratch_store) {
            missing("it frees the wave's VGPRs and scratch during a store there", store.counter())
        } else {
            Ok(())
        }
    }

    /// Counts an instruction whose lanes go to these streams, of which a flat one may have two.
    ///
    /// Results of one ordered stream arrive in order, so there a load may overwrite an earlier one's.
    /// That no longer holds of vector memory on gfx12.
    pub(super) fn issue(&mut self, inst: &Inst, streams: &[Stream]) -> Result<(), Fault> {
        let is_unordered =
            |it| it == Scalar || it == Vector && self.generation >= Generation::Gfx12;
        for busy in self.progress.busy_streams().filter(|&it| is_unordered(it) || streams != [it]) {
            self.check_overwrite(inst, busy)?;
        }
        for &stream in streams {
            let ticket = self.take_ticket(stream, inst.defs.iter().copied());
            if matches!(inst.opcode.behaviour(), Behaviour::Atomic { .. }) && !inst.defs.is_empty()
            {
                self.last_atomic_read = Some(ticket);
            } else if inst.opcode.format() == Format::Scratch && stream == Store {
                self.last_scratch_store = Some(ticket);
            }
        }
        // A flat access increments both counters, even if none of its lanes goes to one of the two
        // memories. From gfx10 on it completes in order on that side too. Before gfx10 it may
        // complete early there, so it must not count towards a wait for an older operation.
        if inst.opcode.format() == Format::Flat && self.generation >= Generation::Gfx10 {
            for idle in
                [Lds, self.vector_stream(inst)].into_iter().filter(|it| !streams.contains(it))
            {
                self.take_ticket(idle, std::iter::empty());
            }
        }
        Ok(())
    }

    pub(super) fn export(&mut self, inst: &Inst) {
        let stream = match inst.modifiers.export.target {
            ..12 => PixelExport,
            12..32 => PositionExport,
            32.. => ParameterExport,
        };
        self.take_ticket(stream, inst.used_regs().chain([Reg::EXEC]));
    }

    fn take_ticket(&mut self, stream: Stream, regs: impl Iterator<Item = Reg>) -> Ticket {
        let ticket = self.progress.next(stream);
        self.progress.issued[stream as usize] = ticket.number;
        for slot in regs.flat_map(slots) {
            self.stamps[slot][stream as usize] = ticket.number;
        }
        ticket
    }

    pub(super) fn note_scalar_read(&mut self, bytes: Range<u64>) {
        /// A loop that never waits would otherwise fill the list.
        const MOST: usize = 64;
        if self.scalar_reads.len() < MOST {
            self.scalar_reads.push(bytes);
        }
    }

    /// Scalar and vector memory keep no order, so an earlier scalar load could see a later store.
    pub(super) fn check_store(&self, bytes: Range<u64>) -> Result<(), Fault> {
        match self.scalar_reads.iter().any(|read| read.start < bytes.end && bytes.start < read.end)
        {
            true => missing(
                "it stores to bytes that a scalar load has yet to read",
                self.counter(Scalar),
            ),
            false => Ok(()),
        }
    }

    /// Notes that the next vector access writes these bytes of LDS.
    pub(super) fn note_copy(&mut self, address: u32, bytes: u8) {
        let ticket = self.progress.next(Vector);
        self.copies.extend(dwords(address, bytes).map(|dword| (dword, ticket)));
    }

    /// Checks an access to LDS against the loads that go straight there.
    pub(super) fn check_copies(&self, address: u32, bytes: u8) -> Result<(), Fault> {
        let mut tickets = dwords(address, bytes).filter_map(|dword| self.copies.get(&dword));
        match tickets.find(|&&ticket| self.progress.is_outstanding(ticket)) {
            Some(ticket) => {
                missing("it accesses LDS that a load has yet to write", ticket.counter())
            }
            None => Ok(()),
        }
    }

    /// Runs `s_waitcnt`.
    pub(super) fn wait(&mut self, counts: Counts) {
        for stream in STREAMS {
            let count = match stream {
                Vector => counts.vm,
                Store => Counts::ANY,
                Lds | Scalar => counts.lgkm,
                PositionExport | ParameterExport | PixelExport => counts.exp,
            };
            self.progress.leave_outstanding(stream, count);
        }
        if counts.lgkm == 0 {
            self.scalar_reads.clear();
        }
    }

    /// Runs an instruction that waits on counters which its name gives, or that counts on one without
    /// an access. Says whether it was one.
    pub(super) fn run_on_one_counter(&mut self, inst: &Inst) -> bool {
        const WAITS: [(Opcode, &[Stream], Option<Stream>); 8] = [
            (isa::s_waitcnt_vscnt::OPCODE, &[Store], None),
            (isa::s_wait_loadcnt::OPCODE, &[Vector], None),
            (isa::s_wait_storecnt::OPCODE, &[Store], None),
            (isa::s_wait_dscnt::OPCODE, &[Lds], None),
            (isa::s_wait_kmcnt::OPCODE, &[Scalar], None),
            (isa::s_wait_expcnt::OPCODE, &[PositionExport, ParameterExport, PixelExport], None),
            (isa::s_wait_loadcnt_dscnt::OPCODE, &[Lds], Some(Vector)),
            (isa::s_wait_storecnt_dscnt::OPCODE, &[Lds], Some(Store)),
        ];
        if let Some(&(_, streams, by_high_byte)) = WAITS.iter().find(|row| row.0 == inst.opcode) {
            let [low, high, ..] = inst.uses[0].constant().unwrap_or(0).to_le_bytes();
            streams.iter().for_each(|&stream| self.progress.leave_outstanding(stream, low));
            by_high_byte.inspect(|&stream| self.progress.leave_outstanding(stream, high));
            if !self.has_scalar_loads() {
                self.scalar_reads.clear();
            }
        } else if inst.opcode == isa::global_inv::OPCODE {
            self.take_ticket(Vector, std::iter::empty());
        } else if inst.opcode == isa::global_wb::OPCODE {
            self.take_ticket(Store, std::iter::empty());
        } else {
            return false;
        }
        true
    }
}
