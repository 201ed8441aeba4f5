//! Runs the instructions by which a kernel reports a failed check.
//!
//! Each way of trapping ends the run with a [`FaultKind::Trap`]. The message is "the kernel traps"
//! only if the runtime would learn of the trap, and otherwise says what the code left out.

use super::dispatch::Dispatch;
use super::wave::Wave;
use super::{Fault, FaultKind};
use crate::target::isa::{self, Format, Opcode};
use crate::target::mir::{Inst, Message, Reg};
use crate::target::subtarget::{Feature, Generation};

/// The operand of `s_trap` that asks the handler to abort the queue.
const ABORT: u64 = 2;
/// The number of the queue's doorbell. The hardware's answer has other bits above its ten.
const DOORBELL: u64 = 0x12a;
/// In the payload of an interrupt, the bit that asks for the doorbell's queue to be aborted.
const ABORT_QUEUE: u64 = 1 << 10;

/// How far a wave has come in doing the trap handler's work itself.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Trap {
    #[default]
    None,
    /// It has passed an `s_trap 2`, which gfx11 ignores in a privileged wave.
    Ignored,
    /// It has asked for its queue to be aborted, and must now halt.
    Reported,
}

pub(super) fn takes_part(opcode: Opcode) -> bool {
    let messages = [isa::s_sendmsg::OPCODE, isa::s_sendmsg_rtn_b32::OPCODE];
    messages.contains(&opcode) || [isa::s_trap::OPCODE, isa::s_sethalt::OPCODE].contains(&opcode)
}

fn stop(message: &str) -> Result<(), Fault> {
    Err(Fault::new(FaultKind::Trap, message))
}

/// After an ignored trap, a wave may only run the scalar code that reports it.
pub(super) fn check_may_run(wave: &Wave, inst: &Inst) -> Result<(), Fault> {
    let format = inst.opcode.format();
    let is_scalar = format.is_salu() || format == Format::Sopp && !inst.opcode.ends_flow();
    if wave.trap == Trap::None || is_scalar || inst.target().is_some() {
        return Ok(());
    }
    stop("the wave runs on after an `s_trap 2`, which this chip may ignore")
}

impl Dispatch<'_> {
    /// Runs an instruction that [takes part](takes_part) in trapping.
    pub(super) fn trap(&self, wave: &mut Wave, inst: &Inst, operand: u64) -> Result<(), Fault> {
        let is = |opcode: Opcode| inst.opcode == opcode;
        let may_ignore = self.kernel.subtarget.has(Feature::TrapMayBeIgnored);
        match self.kernel.subtarget.generation() {
            _ if is(isa::s_sendmsg_rtn_b32::OPCODE) && operand == Message::GET_DOORBELL => {
                wave.set_scalar(inst.defs[0], 0xa5a5_a800 | DOORBELL);
            }
            _ if is(isa::s_sendmsg_rtn_b32::OPCODE) => {
                return Err(super::control::unsupported(inst));
            }
            _ if is(isa::s_sendmsg::OPCODE) => {
                if operand == Message::INTERRUPT && wave.scalar(Reg::M0) == DOORBELL | ABORT_QUEUE {
                    wave.trap = Trap::Reported;
                }
            }
            _ if is(isa::s_sethalt::OPCODE) && operand & 1 == 0 => {}
            _ if is(isa::s_sethalt::OPCODE) && wave.trap != Trap::Reported => {
                return stop("the wave halts without having asked for its queue to be aborted");
            }
            _ if may_ignore && is(isa::s_trap::OPCODE) && operand == ABORT => {
                wave.trap = Trap::Ignored;
            }
            Generation::Gfx7 if operand == ABORT && wave.scalar(Reg::sgprs(0, 2)) != self.queue => {
                return stop("the trap handler does not find the queue's address in s[0:1]");
            }
            _ => return stop("the kernel traps"),
        }
        Ok(())
    }
}
