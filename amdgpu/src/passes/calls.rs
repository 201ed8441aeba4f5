//! Writes out the pseudo instruction of each call, once the size of the frame is known.
//!
//! A function's stack pointer stays at the start of its frame, and moves past the frame only for the
//! time of a call. So no register is needed as a frame pointer.

use crate::target::abi::convention::{RETURN_ADDRESS, STACK_POINTER};
use crate::target::abi::{Description, Kind};
use crate::target::isa;
use crate::target::mir::{Function, Inst, Operand, Reg};
use crate::target::subtarget::Subtarget;

pub(crate) fn expand(function: &mut Function, description: &Description, subtarget: &Subtarget) {
    let is_call = |inst: &Inst| inst.opcode == isa::pseudo_call::OPCODE;
    let frame = Operand::Constant(
        u64::from(description.scratch_bytes) * u64::from(subtarget.stack_scale()),
    );
    for block in function.blocks.iter_mut().filter(|block| block.insts.iter().any(is_call)) {
        for inst in std::mem::take(&mut block.insts) {
            if !is_call(&inst) {
                block.insts.push(inst);
                continue;
            }
            let used = if inst.uses[1] == Operand::Off { frame } else { inst.uses[1] };
            let step = |opcode| {
                Inst::new(opcode, &[STACK_POINTER, Reg::SCC], &[STACK_POINTER.into(), used])
            };
            let mut call = Inst::new(isa::s_swappc_b64::OPCODE, &[RETURN_ADDRESS], &inst.uses[..1]);
            call.modifiers.line = inst.modifiers.line;
            match description.kind {
                Kind::Callable => block.insts.extend([
                    step(isa::s_add_i32::OPCODE),
                    call,
                    step(isa::s_sub_i32::OPCODE),
                ]),
                _ => block.insts.extend([Inst::copy(STACK_POINTER, used), call]),
            }
        }
    }
}
