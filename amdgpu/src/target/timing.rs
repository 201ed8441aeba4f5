//! How long instructions take, for the scheduler.
//!
//! It takes an instruction and gives the time from its issue until its result can be read, in units of
//! the time between two issues. The figures are those of LLVM's models, as `llvm-mca` prints them. That
//! of memory is a typical one: a real access may take several times as long.

use super::isa::{Format, Opcode, Traits, Ty};
use super::mir::Inst;
use super::subtarget::{Feature, Subtarget};

/// The latency of each kind of instruction.
#[derive(Clone, Copy)]
pub(crate) struct Latencies {
    scalar: u32,
    vector: u32,
    /// Integer products, and what else runs at a quarter of the rate.
    slow: u32,
    transcendental: u32,
    double: u32,
    /// Of a lane mask that a vector instruction writes.
    mask: u32,
    /// Scalar memory and LDS.
    near_memory: u32,
    far_memory: u32,
}

/// A wave issues nothing else until an ALU instruction is done, so no order of those is faster.
const BLOCKING: Latencies = Latencies {
    scalar: 1,
    vector: 1,
    slow: 1,
    transcendental: 1,
    double: 1,
    mask: 1,
    near_memory: 5,
    far_memory: 80,
};
/// The same, but some results are not forwarded, and their users need wait states.
const UNFORWARDED: Latencies = Latencies { transcendental: 2, mask: 3, ..BLOCKING };
const PIPELINED: Latencies = Latencies {
    scalar: 2,
    vector: 5,
    slow: 8,
    transcendental: 10,
    double: 22,
    mask: 5,
    near_memory: 20,
    far_memory: 320,
};

impl Latencies {
    pub(crate) fn of(subtarget: &Subtarget) -> Latencies {
        match () {
            _ if subtarget.has(Feature::PipelinedAlu) => PIPELINED,
            _ if subtarget.has(Feature::SlowForwarding) => UNFORWARDED,
            _ => BLOCKING,
        }
    }

    /// How many cycles pass between two issues of one wave.
    pub(crate) fn cycles_per_issue(&self) -> u32 {
        if self.vector > 1 { 1 } else { 4 }
    }

    /// Whether the order of ALU instructions matters.
    pub(crate) fn has_alu_stalls(&self) -> bool {
        self.mask > 1
    }

    /// The latency of the lane mask that an instruction writes, if any.
    pub(crate) fn of_mask(&self, inst: &Inst) -> u32 {
        let writes = inst.opcode.format().is_valu() && inst.defs.iter().any(|def| !def.is_vector());
        if writes { self.mask } else { 1 }
    }

    pub(crate) fn get(&self, opcode: Opcode) -> u32 {
        match opcode.format() {
            Format::Smem | Format::Ds => self.near_memory,
            format if format.is_vmem() => self.far_memory,
            // One pass takes as long as an ordinary instruction.
            Format::Matrix if let Some([_, passes]) = opcode.matrix().and_then(|it| it.passes) => {
                u32::from(passes) + 4
            }
            Format::Matrix => 16,
            format if format.is_salu() => self.scalar,
            format if !format.is_valu() => self.vector,
            _ if opcode.arity() > 0 && opcode.source_type(0) == Ty::F64 => self.double,
            _ if opcode.has(Traits::TRANSCENDENTAL) => self.transcendental,
            _ if opcode.cost() > 2 => self.slow,
            _ => self.vector,
        }
    }
}
