//! Lowers `llvm.trap` and `llvm.debugtrap`. It takes such a call, and emits the op that suits the
//! runtime's trap handler, or the lack of one.

use eggfold_engine::ir::{Body, Kind, Type, Value, ValueId};
use eggfold_engine::transform::Builder;

use super::{Lowering, Outcome};
use crate::target::abi;
use crate::target::isa::{pseudo_end_wave, pseudo_trap, pseudo_trap_with_queue, s_trap};
use crate::target::subtarget::Feature;

/// What the handler is told for a breakpoint.
const DEBUG_TRAP: u32 = 3;

/// A body with that many parameters and no code, which [`Lowering::trap`] then makes a trap.
pub(super) fn unreachable_body(parameters: usize) -> Body {
    let mut body = Body::default();
    body.values
        .extend((0..parameters).map(|index| Value::new(Kind::Param(index as u32), Type::I32, &[])));
    body.add_block();
    Builder::new(&mut body).push(Value::new(Kind::Unreachable, Type::VOID, &[]));
    body
}

impl Lowering<'_> {
    /// Stops the whole wave. Without a handler to report to, the wave just ends.
    pub(super) fn trap(&mut self, at: ValueId) -> Outcome {
        if !self.subtarget.has(Feature::TrapHandler) {
            self.builder.op(pseudo_end_wave::OP, Type::VOID, &[]);
        } else if self.subtarget.has(Feature::QueueDoorbell) {
            self.builder.op(pseudo_trap::OP, Type::VOID, &[]);
        } else {
            let queue = match self.description.kind {
                abi::Kind::Shader(_) => self.builder.bits(Type::I64, 0),
                _ => self.queue(at)?,
            };
            self.builder.op(pseudo_trap_with_queue::OP, Type::VOID, &[queue]);
        }
        Ok(())
    }

    /// Stops for a debugger, and then goes on. Without a handler it does nothing.
    pub(super) fn debug_trap(&mut self) {
        if self.subtarget.has(Feature::TrapHandler) {
            let code = self.builder.word(DEBUG_TRAP);
            self.builder.op(s_trap::OP, Type::VOID, &[code]);
        }
    }
}
