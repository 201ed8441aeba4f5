//! The registers to which the calling convention gives a purpose, such as the stack pointer, and
//! those that a call may change. Lowering, the allocator and its checker all take them from here.

use crate::target::abi::{Input, Layout};
use crate::target::mir::{Reg, RegisterSet};

pub(crate) const RETURN_ADDRESS: Reg = Reg::sgprs(30, 2);
pub(crate) const STACK_POINTER: Reg = Reg::sgprs(32, 1);
/// On entry to a function with a dynamic stack, the size of its frame. The function sets this itself
/// once its registers are allocated. No convention passes anything here, or has a callee keep it.
pub(crate) const FRAME_SIZE: Reg = Reg::sgprs(40, 1);
const CALLERS_SCRATCH_RESOURCE: Reg = Reg::sgprs(0, 4);

/// The SGPRs that a call may change.
pub(super) const CALL_CLOBBERED_SGPRS: RegisterSet =
    RegisterSet::ranges(&[0..30, 40..48, 56..64, 72..80, 88..96]);
/// The VGPRs that a call may change. From v40 on, a callee must keep every other run of eight.
#[rustfmt::skip]
pub(super) const CALL_CLOBBERED_VGPRS: RegisterSet = RegisterSet::ranges(&[
    0..40, 48..56, 64..72, 80..88, 96..104, 112..120, 128..136, 144..152, 160..168, 176..184,
    192..200, 208..216, 224..232, 240..248,
]);

/// The resource through which `buffer_*` instructions reach scratch memory.
pub(crate) fn scratch_resource(layout: &Layout) -> Reg {
    layout.location(Input::PrivateSegmentBuffer).map_or(CALLERS_SCRATCH_RESOURCE, |at| at.reg)
}
