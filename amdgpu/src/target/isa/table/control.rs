//! The rows of branches, waits, messages and accesses to hardware registers. The compiler's own
//! pseudo instructions, such as copies and fences, are here too; passes replace them before the
//! code is printed.

use super::vocabulary::*;
use crate::target::isa::Branch;

const PSEUDO: Row = Row::new(Format::Pseudo).special();
const SOPP: Row = Row::new(Format::Sopp).special();
/// It changes timing only.
const HINT: Row = SOPP.costs(0);
const SAVE_EXEC: Row = SOP.with(Traits::SCC_NONZERO).does(Behaviour::SaveExec);
const SAVE_EXEC32: Row = SAVE_EXEC.needs(Wave32);
const REGISTER: Row = SOP.special().source(0, Class::Immediate);
const CACHE: Row = Row::new(Format::Sopp).special().slow();
const SCOPED: Row = CACHE.with(Traits::SCOPED);

const fn branch(condition: Branch) -> Row {
    SOPP.does(Behaviour::Branch(condition))
}

instructions! { [effect = Writes, shape = Whole]
    /// Copies registers or a constant: from a scalar to either file, from VGPRs to VGPRs, from
    /// `scc` to an SGPR as 0 or 1, and from an SGPR to `scc` as whether it is nonzero. The runs may
    /// overlap, and `scc` is otherwise left alone.
    pseudo_copy(), PSEUDO;
    /// Defines registers and emits nothing.
    pseudo_undef(), PSEUDO.costs(0);
    /// Ends a shader by falling into the next part, which reads its uses.
    pseudo_shader_return(), PSEUDO.costs(0).with(Traits::ENDS_FLOW);
    /// Stops the wave and reports it to the trap handler.
    pseudo_trap(), PSEUDO;
    /// The same, for a handler that must be given the queue's address.
    pseudo_trap_with_queue(queue: I64), PSEUDO;
    /// Stops the wave, all its lanes, and tells no one.
    pseudo_end_wave(), PSEUDO;

    /// Calls the address that is its first use. A second is what the stack pointer grows by, if that is
    /// not the size of the frame. The other uses are the arguments, and the defs all that may change.
    pseudo_call(), PSEUDO;
    /// The inline assembly of the site whose number is its offset, with its operands and clobbers.
    pseudo_assembly(), PSEUDO;
    /// The same, where a def may be written before all uses are read.
    pseudo_early_assembly(), PSEUDO;

    s_branch(), branch(Branch::Always).with(Traits::ENDS_FLOW);
    s_cbranch_scc0(), branch(Branch::Scc(false));
    s_cbranch_scc1(), branch(Branch::Scc(true));
    s_cbranch_vccz(), branch(Branch::Vcc(false));
    s_cbranch_vccnz(), branch(Branch::Vcc(true));
    s_cbranch_execz(), branch(Branch::Exec(false));
    s_cbranch_execnz(), branch(Branch::Exec(true));
    s_endpgm(), SOPP.with(Traits::ENDS_FLOW);
    s_getpc_b64() -> I64, SOP.special();
    s_setpc_b64(address: I64), SOP.special().with(Traits::ENDS_FLOW);
    s_swappc_b64(address: I64) -> I64, SOP.special();
    s_barrier(), SOPP.before(Gfx12);
    /// Says that this wave has reached the workgroup's barrier, which assembly calls -1.
    s_barrier_signal(), SOPP.since(Gfx12);
    /// Waits until all waves have.
    s_barrier_wait(), SOPP.since(Gfx12);
    s_code_end(), HINT.since(Gfx10);

    s_and_saveexec_b32(a: I32, exec: I32) -> I32, SAVE_EXEC32 => a & exec;
    s_and_saveexec_b64(a: I64, exec: I64) -> I64, SAVE_EXEC => a & exec;
    s_or_saveexec_b32(a: I32, exec: I32) -> I32, SAVE_EXEC32 => a | exec;
    s_or_saveexec_b64(a: I64, exec: I64) -> I64, SAVE_EXEC => a | exec;
    s_xor_saveexec_b32(a: I32, exec: I32) -> I32, SAVE_EXEC32 => a ^ exec;
    s_xor_saveexec_b64(a: I64, exec: I64) -> I64, SAVE_EXEC => a ^ exec;
    s_andn2_saveexec_b32(a: I32, exec: I32) -> I32,
        SAVE_EXEC32.named(Gfx11, "s_and_not1_saveexec_b32") => a & !exec;
    s_andn2_saveexec_b64(a: I64, exec: I64) -> I64,
        SAVE_EXEC.named(Gfx11, "s_and_not1_saveexec_b64") => a & !exec;

    s_setreg_b32(field: I32, value: I32), REGISTER;
    s_setreg_imm32_b32(field: I32, value: I32), REGISTER.source(1, Class::Immediate);
    /// Sends a `Message` and loads the answer, which counts on `lgkmcnt`.
    s_sendmsg_rtn_b32(message: I32) -> I32, REGISTER.since(Gfx11);
    s_set_gpr_idx_on(index: I32, operands: I32),
        SOP.special().source(1, Class::Immediate).since(Gfx9).before(Gfx10);
    s_set_gpr_idx_off(), SOPP.since(Gfx9).before(Gfx10);
    s_movrels_b32(first: I32) -> I32, SOP.special().with(Traits::READS_M0);
    s_movreld_b32(a: I32) -> I32, SOP.special().with(Traits::READS_M0);

    buffer_wbinvl1(), CACHE.before(Gfx10).unless(ScopeBits);
    buffer_wbinvl1_vol(), CACHE.before(Gfx10).unless(ScopeBits);
    buffer_wbl2(), SCOPED.needs(CacheWriteback);
    buffer_invl2(), CACHE.needs(CacheWriteback).unless(ScopeBits);
    buffer_inv(), SCOPED.needs(ScopeBits);
    global_inv(), SCOPED.since(Gfx12);
    global_wb(), SCOPED.since(Gfx12);
    buffer_gl0_inv(), CACHE.before(Gfx12).since(Gfx10);
    buffer_gl1_inv(), CACHE.before(Gfx12).since(Gfx10);
    /// Its fields are in `Export`.
    export(), Row::new(Format::Export).special().needs(Exports).named(Gfx7, "exp").named(Gfx12, "export");
}

instructions! { [effect = Writes, shape = Whole, immediates = [bits]]
    /// Orders memory accesses as the bits of a `Fence` say.
    memory_fence(bits: I32), PSEUDO.costs(0);
    /// Its operand is `Counts::bits`.
    s_waitcnt(bits: I32), HINT.before(Gfx12);
    s_waitcnt_vscnt(bits: I32), HINT.before(Gfx12).needs(StoreCounter);
    s_wait_loadcnt(bits: I32), HINT.since(Gfx12);
    s_wait_storecnt(bits: I32), HINT.since(Gfx12);
    s_wait_samplecnt(bits: I32), HINT.since(Gfx12);
    s_wait_bvhcnt(bits: I32), HINT.since(Gfx12);
    s_wait_expcnt(bits: I32), HINT.since(Gfx12);
    s_wait_dscnt(bits: I32), HINT.since(Gfx12);
    s_wait_kmcnt(bits: I32), HINT.since(Gfx12);
    /// Its high byte is the first count, and its low byte the second.
    s_wait_loadcnt_dscnt(bits: I32), HINT.since(Gfx12);
    /// Its high byte is the first count, and its low byte the second.
    s_wait_storecnt_dscnt(bits: I32), HINT.since(Gfx12);
    s_waitcnt_depctr(bits: I32), HINT.named(Gfx12, "s_wait_alu").since(Gfx10);
    s_nop(bits: I32), HINT;
    s_clause(bits: I32), HINT.since(Gfx10);
    s_delay_alu(bits: I32), HINT.since(Gfx11);
    s_inst_prefetch(bits: I32), HINT.before(Gfx12).since(Gfx10).named(Gfx11, "s_set_inst_prefetch_distance");
    /// Sends a `Message`, whose payload is in `m0`.
    s_sendmsg(bits: I32), HINT;
    s_sethalt(bits: I32), SOPP;
    s_sleep(bits: I32), SOPP;
    s_setprio(bits: I32), SOPP;
    s_trap(bits: I32), SOPP;
    s_denorm_mode(bits: I32), SOPP.needs(DenormModeInst);
    s_round_mode(bits: I32), SOPP.needs(DenormModeInst);
}

instructions! { [effect = Writes, shape = Whole, variance = Uniform]
    s_getreg_b32(field: I32) -> I32, REGISTER;
    s_memtime() -> I64, Row::new(Format::Smem).special().before(Gfx11);
    s_memrealtime() -> I64, Row::new(Format::Smem).special().since(Gfx9).before(Gfx11);
}
