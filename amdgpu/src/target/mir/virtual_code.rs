//! Machine code before register allocation, with what the allocator needs to know of its blocks.
//! Translation makes it, and the passes up to allocation edit it.

use eggfold_engine::ir::Position;
use smallvec::SmallVec;

use super::{Bank, BlockId, Function, PerBank, Reg};

/// The number of one virtual register.
pub(crate) type Unit = u32;

pub(crate) type Predecessors = SmallVec<[BlockId; 2]>;

/// Machine code on virtual registers. Most are written once; those of phis, gathered masks and
/// tied operands are not.
#[derive(Clone)]
pub(crate) struct VirtualFunction {
    pub(crate) function: Function,
    /// By block: its predecessors as one lane sees them. A vector instruction leaves inactive
    /// lanes alone, so VGPRs are live along these edges, and SGPRs along those that the wave takes.
    pub(crate) lane_predecessors: Vec<Predecessors>,
    /// By block: how many loops it is in.
    pub(crate) depths: Vec<u32>,
    /// By bank: how many virtual registers there are.
    pub(crate) units: PerBank<Unit>,
    /// By VGPR that translation made: where the instruction that it was made for was read.
    pub(crate) origins: Vec<Position>,
}

impl VirtualFunction {
    pub(crate) fn unit_count(&self, bank: Bank) -> usize {
        self.units[bank] as usize
    }

    /// By block: its predecessors as the whole wave sees them.
    pub(crate) fn wave_predecessors(&self) -> Vec<Predecessors> {
        let mut predecessors = vec![Predecessors::new(); self.function.blocks.len()];
        for block in (0..predecessors.len() as u32).map(BlockId) {
            self.function.successors(block).for_each(|next| predecessors[next.index()].push(block));
        }
        predecessors
    }

    pub(crate) fn fresh(&mut self, bank: Bank, count: u8) -> Reg {
        let index = self.units[bank];
        self.units[bank] += Unit::from(count);
        Reg { file: bank.virtual_file(), index, count }
    }
}

/// The index of each register of a run.
pub(crate) fn units(reg: Reg) -> std::ops::Range<usize> {
    reg.index as usize..reg.end() as usize
}
