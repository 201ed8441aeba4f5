//! Selects the instructions that act on a wave as a whole.

use crate::rules::prelude::*;
use crate::target::mir::Fence;

/// Each is one instruction with the same constant.
#[select(first)]
fn wave_control(root: Void) -> Void {
    match root {
        set_priority(n @ Const) => s_setprio(const { n.zext(32) }),
        pause(n @ Const) => s_nop(const { n.zext(32) }),
        sleep(n) => s_sleep(n),
        send_message(message, payload) => s_sendmsg_with(message, payload),
        set_register(field, x @ Const) => s_setreg_imm32_b32(field, x),
        set_register(field, x) => s_setreg_b32(field, x),
        scheduling_barrier(_) => memory_fence(const { u32::from(Fence::SCHEDULE.0) }),
    }
}

/// A field of a hardware register.
#[select]
fn hardware_register(root: I32) -> I32 {
    match root {
        get_register(field) => s_getreg_b32(field),
    }
}

/// The clocks.
#[select]
fn clocks(root: I64) -> I64 {
    match root {
        memtime() => s_memtime(),
        memrealtime() => s_memrealtime(),
    }
}
