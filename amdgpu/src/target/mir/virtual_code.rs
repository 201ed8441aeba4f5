//! Machine code before register allocation, with what the allocator needs to know of its blocks.
//! Translation makes it, and the passes up to allocation edit it.

use smallvec::SmallVec;

use super::{BlockId, File, Function, Reg};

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
    pub(crate) fn of_virtual(reg: Reg) -> Option<Bank> {
        match reg.file {
            File::VirtualSgpr => Some(Bank::Scalar),
            File::VirtualVgpr => Some(Bank::Vector),
            _ => None,
        }
    }

    pub(crate) fn virtual_file(self) -> File {
        [File::VirtualSgpr, File::VirtualVgpr][self as usize]
    }

    pub(crate) fn physical_file(self) -> File {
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
    pub(crate) fn unit_count(&self, bank: Bank) -> usize {
        self.units[bank as usize] as usize
    }

    pub(crate) fn fresh(&mut self, bank: Bank, count: u8) -> Reg {
        let index = self.units[bank as usize];
        self.units[bank as usize] += Unit::from(count);
        Reg { file: bank.virtual_file(), index, count }
    }
}

/// The index of each register of a run.
pub(crate) fn units(reg: Reg) -> std::ops::Range<usize> {
    reg.index as usize..reg.end() as usize
}
