//! Sites: the calls and the inline assembly of a function. Until registers are allocated, each is one
//! pseudo instruction, of which the passes know only the registers that it reads and writes.

use eggfold_engine::ir::Position;

use super::{Bank, Reg, RegisterSet};

/// Where an operand of a site must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Constraint {
    /// In any run of this many registers.
    Any(Bank, u8),
    Fixed(Reg),
    /// An input that is in the registers of this output.
    Tied(usize),
}

/// A part of the text of inline assembly.
#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(String),
    /// The registers of the output with this number, which is also that of its def.
    Output(usize),
    /// The same for an input and its use.
    Input(usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    /// Its first input is the address. If it has a dynamic stack, the second is the size of the stack
    /// that the caller has in use, in the unit of the stack pointer.
    Call { has_dynamic_stack: bool },
    Assembly {
        pieces: Vec<Piece>,
        /// It may write an output or a clobbered register before it has read all its inputs.
        clobbers_early: bool,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) content: Content,
    pub(crate) inputs: Vec<Constraint>,
    pub(crate) outputs: Vec<Constraint>,
    /// The single registers that it may change, beside its outputs and `scc`.
    pub(crate) clobbers: Vec<Reg>,
    pub(crate) position: Position,
}

impl Site {
    /// Whether it has an operand in one of these SGPRs, or clobbers one.
    pub(crate) fn names(&self, sgprs: RegisterSet) -> bool {
        let fixed =
            |it: &Constraint| if let Constraint::Fixed(reg) = *it { Some(reg) } else { None };
        let operands = self.inputs.iter().chain(&self.outputs).filter_map(fixed);
        let mut named = operands.chain(self.clobbers.iter().copied()).filter(|reg| reg.is_scalar());
        named.any(|reg| (reg.index..reg.end()).any(|index| sgprs.contains(index)))
    }
}
