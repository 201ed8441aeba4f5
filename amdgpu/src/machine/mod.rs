//! The passes between translation and emission: from virtual registers to physical ones.

pub(crate) mod allocate;
pub(crate) mod convention;
pub(crate) mod dead_code;
mod live_sgprs;
mod liveness;
pub(crate) mod narrowing;
pub(crate) mod redundant_copies;
pub(crate) mod schedule;
pub(crate) mod sdwa;
pub(crate) mod tidy;
pub(crate) mod vcc;

use smallvec::SmallVec;

use crate::mir::{BlockId, File, Function, Reg};

/// The number of one virtual register.
pub(crate) type Unit = u32;

pub(crate) type Predecessors = SmallVec<[BlockId; 2]>;

/// The scalar or the vector registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bank {
    Scalar,
    Vector,
}

impl Bank {
    fn of_virtual(reg: Reg) -> Option<Bank> {
        match reg.file {
            File::VirtualSgpr => Some(Bank::Scalar),
            File::VirtualVgpr => Some(Bank::Vector),
            _ => None,
        }
    }

    fn virtual_file(self) -> File {
        [File::VirtualSgpr, File::VirtualVgpr][self as usize]
    }

    fn physical_file(self) -> File {
        [File::Sgpr, File::Vgpr][self as usize]
    }
}

/// Machine code on virtual registers. Most are written once; those of phis, gathered masks and
/// tied operands are not.
pub(crate) struct VirtualFunction {
    pub(crate) function: Function,
    /// By block: its predecessors as one lane sees them. A vector instruction leaves inactive
    /// lanes alone, so VGPRs are live along these edges, and SGPRs along those that the wave takes.
    pub(crate) lane_predecessors: Vec<Predecessors>,
    /// By block: how many loops it is in.
    pub(crate) depths: Vec<u32>,
    /// By bank: how many virtual registers there are.
    pub(crate) units: [Unit; 2],
}

impl VirtualFunction {
    fn unit_count(&self, bank: Bank) -> usize {
        self.units[bank as usize] as usize
    }

    fn fresh(&mut self, bank: Bank, count: u8) -> Reg {
        let index = self.units[bank as usize];
        self.units[bank as usize] += Unit::from(count);
        Reg { file: bank.virtual_file(), index, count }
    }
}

/// The index of each register of a run.
fn units(reg: Reg) -> std::ops::Range<usize> {
    reg.index as usize..reg.end() as usize
}
