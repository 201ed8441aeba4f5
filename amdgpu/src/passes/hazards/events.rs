//! The events that start a hazard, such as a vector instruction's write of an SGPR. Each names
//! something that a later instruction must keep its distance from, and says after how long it stops
//! mattering.

use crate::target::isa::{self, Format, Opcode, Traits};
use crate::target::mir::{Dependency, Encoding, HardwareField, Inst, Modifiers, Reg, Select};

/// Something that happened to a register lately.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    // These age by wait states.
    VectorWroteSgpr,
    WroteVgpr,
    ScalarWroteM0,
    WroteTranscendental,
    /// SDWA or `op_sel` moved a result within its register.
    WrotePart,
    /// A hardware register was set. The index of the event's register is the number of that
    /// hardware register.
    SetHardwareRegister,
    StoredWideData,
    /// This dot product wrote it, on a chip with matrix cores.
    DotWrote(Opcode),
    /// An MFMA wrote it. Any use must wait this many states, except as the addend of another.
    MatrixWrote {
        states: u8,
        /// For an addend that is the same registers, and for one that only overlaps them.
        as_addend: [u8; 2],
    },
    /// An MFMA reads it as its addend for this many states.
    MatrixReads(u8),
    // These last to the end of their clause.
    ClauseWrote(Clause),
    ClauseRead(Clause),
    // These age by vector ALU instructions.
    Transcendental {
        followed_by_another: bool,
    },
    VectorResult,
    ResultBeforeExec,
    ResultAfterExec,
    CompareWroteExec,
    WaveMatrixWrote,
    // A vector instruction read the register as a lane mask. From here on, events do not age: each
    // lasts until some instruction ends it, and its register is one dword.
    ReadAsMask,
    /// It ends with a wait for these results.
    MaskOverwritten(Dependency),
}

use Event::*;

impl Event {
    /// The age at which it stops mattering.
    pub(super) fn lifetime(self) -> u8 {
        match self {
            ScalarWroteM0 | WroteTranscendental | WrotePart | CompareWroteExec
            | WaveMatrixWrote => 1,
            MatrixWrote { states, .. } | MatrixReads(states) => states,
            WroteVgpr | StoredWideData | SetHardwareRegister => 2,
            VectorResult | DotWrote(_) => 3,
            VectorWroteSgpr | ResultAfterExec => 5,
            Transcendental { .. } => 6,
            ResultBeforeExec => 8,
            ClauseWrote(_) | ClauseRead(_) | ReadAsMask | MaskOverwritten(_) => u8::MAX,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Recent {
    pub(super) event: Event,
    pub(super) reg: Reg,
    pub(super) age: u8,
}

/// A run of memory instructions of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Clause {
    Scalar,
    Vector,
}

impl Clause {
    #[inline]
    pub(super) fn of(inst: &Inst) -> Option<Clause> {
        match inst.opcode.format() {
            Format::Smem => Some(Clause::Scalar),
            format => format.is_vmem().then_some(Clause::Vector),
        }
    }
}

/// The hardware register that an instruction reads or sets, as [`SetHardwareRegister`] names it.
pub(super) fn hardware_register(inst: &Inst) -> Option<Reg> {
    let opcodes =
        [isa::s_getreg_b32::OPCODE, isa::s_setreg_b32::OPCODE, isa::s_setreg_imm32_b32::OPCODE];
    let bits = opcodes.contains(&inst.opcode).then(|| inst.uses[0].constant())??;
    Some(Reg::sgprs(HardwareField::from_bits(bits).register.into(), 1))
}

/// Whether an instruction starts a [`WrotePart`].
pub(super) fn moves_result(inst: &Inst) -> bool {
    matches!(inst.modifiers.encoding, Encoding::Sdwa(sdwa) if sdwa.result != Select::Dword)
        || inst.modifiers.op_sel & Modifiers::RESULT_HIGH != 0
        || inst.opcode.has(Traits::WRITES_HIGH)
}
