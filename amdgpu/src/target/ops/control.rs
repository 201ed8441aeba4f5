//! The intrinsics that act on a wave as a whole: its priority, its hardware registers, its clocks,
//! and the order of its instructions.

use eggfold_engine::op_prelude::*;

/// Sets the wave's priority.
#[op(intrinsic = "llvm.amdgcn.s.setprio", effect = Writes, immediates = [priority])]
pub fn set_priority(priority: I16) {}

/// Pauses for about 64 cycles a unit.
#[op(intrinsic = "llvm.amdgcn.s.sleep", effect = Writes, immediates = [units])]
pub fn sleep(units: I32) {}

/// Pauses for one more wait state than this.
#[op(intrinsic = "llvm.amdgcn.s.nop", effect = Writes, immediates = [states])]
pub fn pause(states: I16) {}

/// Sends a message, with the first active lane's payload.
#[op(intrinsic = "llvm.amdgcn.s.sendmsg", effect = Writes, immediates = [message])]
pub fn send_message(message: I32, payload: I32) {}

/// Sets bits of a hardware register from the first active lane.
#[op(intrinsic = "llvm.amdgcn.s.setreg", effect = Writes, immediates = [field])]
pub fn set_register(field: I32, value: I32) {}

/// Reads bits of a hardware register.
#[op(intrinsic = "llvm.amdgcn.s.getreg", effect = Writes, variance = Uniform, immediates = [field])]
pub fn get_register(field: I32) -> I32 {}

/// The shader's clock.
#[op(intrinsic = "llvm.amdgcn.s.memtime", effect = Writes, variance = Uniform)]
pub fn memtime() -> I64 {}

/// The clock whose rate never changes.
#[op(intrinsic = "llvm.amdgcn.s.memrealtime", effect = Writes, variance = Uniform)]
pub fn memrealtime() -> I64 {}

/// The scheduler moves nothing across it. The mask names what it could move all the same.
#[op(intrinsic = "llvm.amdgcn.sched.barrier", effect = Writes, immediates = [mask])]
pub fn scheduling_barrier(mask: I32) {}

/// The wave's number in its workgroup.
#[op(intrinsic = "llvm.amdgcn.wave.id", variance = Uniform)]
pub fn wave_id() -> I32 {}
