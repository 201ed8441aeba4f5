//! The registers to which the calling convention gives a purpose, such as the stack pointer, and
//! those that a call may change. Lowering, the allocator and its checker all take them from here.

use eggfold_engine::op::Op;

use crate::target::abi::{Input, Layout};
use crate::target::mir::{Reg, RegisterSet};
use crate::target::ops;

pub(crate) const RETURN_ADDRESS: Reg = Reg::sgprs(30, 2);
pub(crate) const STACK_POINTER: Reg = Reg::sgprs(32, 1);
/// A caller keeps the stack pointer a multiple of this many bytes. A kernel's frame starts at zero.
pub(crate) const STACK_ALIGNMENT: u32 = 16;
/// On entry to a function that uses the stack beyond its frame, the size of that. It sets this itself
/// once its registers are allocated. No convention passes anything here, or has a callee keep it.
pub(crate) const FRAME_SIZE: Reg = Reg::sgprs(40, 1);
/// It holds no argument and no result, so the code that saves and restores registers may use it.
pub(crate) const FRAME_TEMPORARY: Reg = Reg::sgprs(41, 1);
const CALLERS_SCRATCH_RESOURCE: Reg = Reg::sgprs(0, 4);

/// The SGPRs that a call may change.
pub(crate) const CALL_CLOBBERED_SGPRS: RegisterSet =
    RegisterSet::ranges(&[0..30, 40..48, 56..64, 72..80, 88..96]);
/// The VGPRs that a call may change. From v40 on, a callee must keep every other run of eight.
#[rustfmt::skip]
pub(crate) const CALL_CLOBBERED_VGPRS: RegisterSet = RegisterSet::ranges(&[
    0..40, 48..56, 64..72, 80..88, 96..104, 112..120, 128..136, 144..152, 160..168, 176..184,
    192..200, 208..216, 224..232, 240..248,
]);

/// The resource through which `buffer_*` instructions reach scratch memory.
pub(crate) fn scratch_resource(layout: &Layout) -> Reg {
    layout.location(Input::PrivateSegmentBuffer).map_or(CALLERS_SCRATCH_RESOURCE, |at| at.reg)
}

/// The intrinsic that gives a kernel's row in LLVM's tables of LDS addresses.
pub(crate) const LDS_KERNEL_ID: &str = "llvm.amdgcn.lds.kernel.id";
/// It holds the three work-item ids, ten bits each.
pub(crate) const WORKITEM_IDS: Reg = Reg::vgprs(31, 1);

/// Something that a call passes beside its arguments.
#[derive(Clone, Copy)]
pub(crate) struct ImplicitInput {
    /// The op that reads it. [`LDS_KERNEL_ID`] has none.
    pub(crate) op: Option<Op>,
    pub(crate) reg: Reg,
    /// The attribute of a function that does without it.
    pub(crate) waiver: &'static str,
}

const fn implicit(op: Op, reg: Reg, waiver: &'static str) -> ImplicitInput {
    ImplicitInput { op: Some(op), reg, waiver }
}

const IMPLICIT_INPUTS: [ImplicitInput; 11] = [
    implicit(ops::dispatch_ptr::OP, Reg::sgprs(4, 2), "amdgpu-no-dispatch-ptr"),
    implicit(ops::queue_ptr::OP, Reg::sgprs(6, 2), "amdgpu-no-queue-ptr"),
    implicit(ops::implicitarg_ptr::OP, Reg::sgprs(8, 2), "amdgpu-no-implicitarg-ptr"),
    implicit(ops::dispatch_id::OP, Reg::sgprs(10, 2), "amdgpu-no-dispatch-id"),
    implicit(ops::workgroup_id_x::OP, Reg::sgprs(12, 1), "amdgpu-no-workgroup-id-x"),
    implicit(ops::workgroup_id_y::OP, Reg::sgprs(13, 1), "amdgpu-no-workgroup-id-y"),
    implicit(ops::workgroup_id_z::OP, Reg::sgprs(14, 1), "amdgpu-no-workgroup-id-z"),
    ImplicitInput { op: None, reg: Reg::sgprs(15, 1), waiver: "amdgpu-no-lds-kernel-id" },
    implicit(ops::workitem_id_x::OP, WORKITEM_IDS, "amdgpu-no-workitem-id-x"),
    implicit(ops::workitem_id_y::OP, WORKITEM_IDS, "amdgpu-no-workitem-id-y"),
    implicit(ops::workitem_id_z::OP, WORKITEM_IDS, "amdgpu-no-workitem-id-z"),
];

/// Where a call passes what this op reads, or for `None` what [`LDS_KERNEL_ID`] does.
pub(crate) fn implicit_register(op: Option<Op>) -> Option<Reg> {
    IMPLICIT_INPUTS.iter().find(|input| input.op == op).map(|input| input.reg)
}

/// A set of implicit inputs.
#[derive(Clone, Copy, Default)]
pub(crate) struct ImplicitSet(pub(super) u16);

impl ImplicitSet {
    pub(crate) fn add_if(&mut self, wanted: impl Fn(&ImplicitInput) -> bool) {
        for (bit, input) in IMPLICIT_INPUTS.iter().enumerate() {
            self.0 |= u16::from(wanted(input)) << bit;
        }
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = ImplicitInput> {
        let numbered = IMPLICIT_INPUTS.into_iter().enumerate();
        numbered.filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, input)| input)
    }
}
