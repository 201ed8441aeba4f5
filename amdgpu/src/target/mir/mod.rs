//! Machine code, before and after register allocation.
//!
//! # Operand order
//!
//! Every register that an instruction reads or writes is in [`Inst::uses`] or [`Inst::defs`],
//! except `exec` where it only says which lanes run.
//!
//! | Instructions | `defs` | `uses` |
//! |---|---|---|
//! | Vector ALU | the result; the carry or scale mask | the op's operands, in order |
//! | Vector compare | the mask | the op's operands |
//! | ... as `v_cmpx` | before gfx10 the mask; `exec` | the same |
//! | ... with DPP, or writing part of a register | the same | the same; optionally the old value, tied |
//! | Matrix | D | A, B, and C or a constant for each of its elements |
//! | Scalar ALU | the result; `scc` if [`Opcode::writes_scc`] | the op's operands, `scc` last |
//! | Scalar compare | `scc` | the op's operands |
//! | `s_*_saveexec_*` | the old mask, `exec`, `scc` | the source, `exec` |
//! | Branch | | the block; `scc`, `vcc` or `exec` if conditional |
//! | Memory | the value, if any | the four slots of [`Access`] |
//! | Export | | four VGPRs or `off` |
//! | `s_setpc_b64` | | the address; the registers that are returned |
//! | `s_setreg_b32`, `s_getreg_b32` | the value read | [`HardwareField::bits`]; the value written |
//!
//! [`Opcode::writes_scc`]: crate::target::isa::Opcode::writes_scc

mod bank;
mod dpp;
mod immediates;
mod inst;
mod lines;
mod memory;
mod modifiers;
mod operand;
mod register_set;
mod site;
mod virtual_code;

pub(crate) use bank::{Bank, PerBank, TupleAlignment};
pub(crate) use dpp::{Dpp, DppControl};
pub(crate) use immediates::{Counts, Delay, Dependency, HardwareField, Message};
pub(crate) use inst::{Inst, listed};
pub(crate) use lines::{LineId, Lines};
pub(crate) use memory::{Access, Fence, PairOffsets, Policy, Scope, Tracking};
pub(crate) use modifiers::{BufferMode, Encoding, Export, Modifiers, Omod, Sdwa, Select, Unused};
pub(crate) use operand::{BlockId, File, Operand, Reg, Relocation, SymbolId};
pub(crate) use register_set::RegisterSet;
pub(crate) use site::{Constraint, Content, Piece, Site};
pub(crate) use virtual_code::{Predecessors, Unit, VirtualFunction, units};

use crate::target::isa::Behaviour;

/// Instructions that run in sequence. Branches come last.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Block {
    /// The instructions.
    pub insts: Vec<Inst>,
}

/// Blocks in layout order. Each falls through to the next unless it ends in a jump or a return.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Function {
    /// The blocks; a [`BlockId`] is an index.
    pub blocks: Vec<Block>,
    /// The names of the globals that it refers to; a [`SymbolId`] is an index.
    pub symbols: Vec<String>,
}

impl Function {
    /// By block: whether any branch goes to it.
    pub(crate) fn branch_targets(&self) -> Vec<bool> {
        let mut is_target = vec![false; self.blocks.len()];
        for block in &self.blocks {
            let targets = block.insts.iter().rev().map_while(Inst::target);
            targets.for_each(|target| is_target[target.index()] = true);
        }
        is_target
    }

    /// The blocks that may run next. One may be listed twice.
    pub(crate) fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        let insts = &self.blocks[block.index()].insts;
        let stops = insts.last().is_some_and(|last| last.opcode.ends_flow());
        let next = (!stops && block.index() + 1 < self.blocks.len()).then(|| BlockId(block.0 + 1));
        let is_terminator = |inst: &&Inst| {
            matches!(inst.opcode.behaviour(), Behaviour::Branch(_)) || inst.opcode.ends_flow()
        };
        insts.iter().rev().take_while(is_terminator).filter_map(Inst::target).chain(next)
    }
}
