//! Writes out the pseudo instructions that stop a wave.
//!
//! No wave goes on after one, so its sequence may overwrite any register. Until now it was a single
//! instruction in the middle of a block, and the passes before this one need not know that.

use crate::target::isa::{self, Opcode};
use crate::target::mir::{Block, BlockId, Function, Inst, Operand, Reg};
use crate::target::subtarget::{Feature, Subtarget};

/// What the handler is told for `llvm.trap`.
const TRAP: u64 = 2;
/// Where a handler that cannot ask for the queue's doorbell looks for the queue.
const QUEUE: Reg = Reg::sgprs(0, 2);

const MESSAGE_INTERRUPT: u64 = 1;
const MESSAGE_GET_DOORBELL: u64 = 128;
/// The bits of the reply that number the doorbell.
const DOORBELL_BITS: u64 = 0x3ff;
/// The bit of an interrupt that tells the driver to abort the queue.
const ABORT: u64 = 0x400;
/// The operand of `s_sethalt` that halts the wave as having failed.
const FATAL_HALT: u64 = 5;

const TRAPS: [Opcode; 3] =
    [isa::pseudo_end_wave::OPCODE, isa::pseudo_trap::OPCODE, isa::pseudo_trap_with_queue::OPCODE];

/// Ends each block at its first trap.
pub(super) fn expand(function: &mut Function, subtarget: &Subtarget) {
    let mut halting = Vec::new();
    for (index, block) in function.blocks.iter_mut().enumerate() {
        let is_trap = |inst: &Inst| TRAPS.contains(&inst.opcode);
        let Some(at) = block.insts.iter().position(is_trap) else { continue };
        let Some(trap) = block.insts.drain(at..).next() else { continue };
        if trap.opcode == isa::pseudo_trap_with_queue::OPCODE && trap.uses[0] != QUEUE.into() {
            block.insts.push(Inst::copy(QUEUE, trap.uses[0]));
        }
        let calls_handler = trap.opcode != isa::pseudo_end_wave::OPCODE;
        block.insts.extend(calls_handler.then(|| Inst::immediate(isa::s_trap::OPCODE, TRAP)));
        if calls_handler && subtarget.has(Feature::TrapMayBeIgnored) {
            block.insts.extend(abort_queue());
            halting.push(index);
        } else {
            block.insts.push(Inst::new(isa::s_endpgm::OPCODE, &[], &[]));
        }
    }
    add_halts(function, &halting, subtarget);
}

/// Does what the handler would have done, in case `s_trap` was ignored.
fn abort_queue() -> [Inst; 4] {
    let doorbell = Reg::sgprs(0, 1);
    let logic = |opcode, to: Reg, bits| {
        Inst::new(opcode, &[to, Reg::SCC], &[doorbell.into(), Operand::Constant(bits)])
    };
    let request = [Operand::Constant(MESSAGE_GET_DOORBELL)];
    [
        Inst::new(isa::s_sendmsg_rtn_b32::OPCODE, &[doorbell], &request),
        logic(isa::s_and_b32::OPCODE, doorbell, DOORBELL_BITS),
        logic(isa::s_or_b32::OPCODE, Reg::M0, ABORT),
        Inst::immediate(isa::s_sendmsg::OPCODE, MESSAGE_INTERRUPT),
    ]
}

/// Follows each of these blocks, which are in order, by a loop that halts whenever it is resumed.
fn add_halts(function: &mut Function, halting: &[usize], subtarget: &Subtarget) {
    if halting.is_empty() {
        return;
    }
    let moved = |block: BlockId| {
        BlockId((block.index() + halting.partition_point(|&it| it < block.index())) as u32)
    };
    for (index, mut block) in std::mem::take(&mut function.blocks).into_iter().enumerate() {
        for inst in &mut block.insts {
            if let Some(target) = inst.target() {
                inst.uses[0] = moved(target).into();
            }
        }
        function.blocks.push(block);
        if halting.binary_search(&index).is_ok() {
            let itself = BlockId(function.blocks.len() as u32);
            let insts = vec![
                Inst::immediate(isa::s_sethalt::OPCODE, FATAL_HALT),
                Inst::branch(isa::s_branch::OPCODE, itself, subtarget),
            ];
            function.blocks.push(Block { insts });
        }
    }
}
