//! The hazard of gfx12. Once the vector ALU has read an SGPR, it may keep a copy of that pair, and
//! a later write must be awaited before either ALU reads it. This is the state of a dataflow pass
//! that inserts `s_wait_alu` there.

use crate::passes::dataflow::State;
use crate::target::abi::Kind;
use crate::target::abi::convention::RETURN_ADDRESS;
use crate::target::isa::{self, Format};
use crate::target::mir::{Dependency, Inst, Reg};

/// Sets of SGPRs, with `vcc` among them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SgprReads {
    /// The pairs that the vector ALU may have read.
    cached: u128,
    /// Those of them that each ALU has written since the last wait for its results.
    by_scalar: u128,
    by_vector: u128,
}

const VCC: u128 = 3 << Reg::VCC.index;
const EVEN: u128 = u128::MAX / 3;

/// The halves of `vcc` count as one, and the other special registers are not affected.
fn set_of(reg: Reg) -> u128 {
    match () {
        _ if reg.overlaps(Reg::VCC) => VCC,
        _ if !reg.is_scalar() || reg.is_special() => 0,
        _ => ((1 << reg.count) - 1) << reg.index,
    }
}

impl SgprReads {
    pub(super) fn new(kind: Kind) -> SgprReads {
        let cached = if kind == Kind::Callable { u128::MAX } else { 0 };
        // The call has just written the return address.
        SgprReads { cached, by_scalar: cached & set_of(RETURN_ADDRESS), by_vector: 0 }
    }

    /// The operand of a wait for the writes of these registers, which are then settled.
    fn settle(&mut self, by_scalar: u128, by_vector: u128) -> u64 {
        let mut operand = Dependency::NO_WAIT;
        if self.by_scalar & by_scalar != 0 {
            (operand, self.by_scalar) = (operand & Dependency::SCALAR_RESULTS.operand(), 0);
        }
        for (results, set) in [(Dependency::VECTOR_VCC, VCC), (Dependency::VECTOR_SGPRS, !VCC)] {
            if self.by_vector & by_vector & set != 0 {
                (operand, self.by_vector) = (operand & results.operand(), self.by_vector & !set);
            }
        }
        operand
    }
}

impl State for SgprReads {
    fn merge(&mut self, other: &SgprReads) -> bool {
        let before = *self;
        self.cached |= other.cached;
        self.by_scalar |= other.by_scalar;
        self.by_vector |= other.by_vector;
        *self != before
    }

    fn step(&mut self, inst: &Inst, mut insert: impl FnMut(Inst)) {
        let format = inst.opcode.format();
        if let Format::Smem | Format::Buffer = format {
            // These wait for all SGPRs by themselves.
            (self.by_scalar, self.by_vector) = (0, 0);
        }
        if format.is_memory() {
            return;
        }
        let read = inst.used_regs().fold(0, |set, reg| set | set_of(reg));
        let is_call = inst.opcode == isa::s_swappc_b64::OPCODE;
        let operand = match format.is_valu() {
            // Whatever runs next does not know of this function's writes.
            _ if is_call || inst.opcode == isa::s_setpc_b64::OPCODE || format == Format::Pseudo => {
                self.settle(u128::MAX, u128::MAX)
            }
            true => self.settle(read, read),
            // The scalar ALU waits for the vector ALU's results by itself.
            false => self.settle(read, 0),
        };
        if operand != Dependency::NO_WAIT {
            insert(Inst::immediate(isa::s_waitcnt_depctr::OPCODE, operand));
        }
        if format.is_valu() {
            self.cached |= ((read | read >> 1) & EVEN) * 3;
        }
        if is_call {
            self.cached = u128::MAX;
            return;
        }
        let written = inst.defs.iter().fold(0, |set, &reg| set | set_of(reg)) & self.cached;
        *(if format.is_valu() { &mut self.by_vector } else { &mut self.by_scalar }) |= written;
    }
}
