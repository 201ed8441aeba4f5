//! The hidden kernel arguments, which follow the explicit ones.
//!
//! Each has a fixed place, but the runtime fills only those that the kernel's metadata lists.

use eggfold_engine::launch::Launch;

use super::CodeObject;
use super::packet::Field;

/// One hidden argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hidden {
    /// Its `.value_kind`.
    pub(crate) kind: &'static str,
    /// Its place, counted from the first hidden argument.
    pub(crate) field: Field,
    pub(crate) content: Content,
}

/// What the runtime puts in a hidden argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// The number of whole workgroups along an axis.
    BlockCount(usize),
    GroupSize(usize),
    /// The size of the last workgroup along an axis, if it is not whole.
    Remainder(usize),
    GlobalOffset,
    Dimensions,
    PrintfBuffer,
    /// A pointer to a service that takes time to set up, or that some systems lack. A kernel that
    /// has this attribute does without.
    Service(&'static str),
    DynamicLdsSize,
    /// The high half of the flat addresses of scratch memory.
    PrivateBase,
    /// The high half of the flat addresses of LDS.
    SharedBase,
    Queue,
}

use Content::*;

impl Content {
    /// Its value, if the launch's grid settles it.
    pub(crate) fn of_grid(self, launch: &Launch) -> Option<u32> {
        match self {
            BlockCount(axis) => Some(launch.grid[axis] / launch.workgroup[axis]),
            GroupSize(axis) => Some(launch.workgroup[axis]),
            Remainder(axis) => Some(launch.grid[axis] % launch.workgroup[axis]),
            GlobalOffset => Some(0),
            Dimensions => Some(launch.dimensions()),
            _ => None,
        }
    }
}

const fn hidden(kind: &'static str, offset: u32, size: u32, content: Content) -> Hidden {
    Hidden { kind, field: Field { offset, size }, content }
}

pub(crate) const HOSTCALL: Content = Service("amdgpu-no-hostcall-ptr");
const MULTIGRID: Content = Service("amdgpu-no-multigrid-sync-arg");
const DEFAULT_QUEUE: Content = Service("amdgpu-no-default-queue");
const COMPLETION_ACTION: Content = Service("amdgpu-no-completion-action");

/// The hidden arguments of version 4. The buffers for `printf` and for host calls share one place,
/// which goes to `printf` if the module uses that.
const VERSION_4: [Hidden; 8] = [
    hidden("hidden_global_offset_x", 0, 8, GlobalOffset),
    hidden("hidden_global_offset_y", 8, 8, GlobalOffset),
    hidden("hidden_global_offset_z", 16, 8, GlobalOffset),
    hidden("hidden_printf_buffer", 24, 8, PrintfBuffer),
    hidden("hidden_hostcall_buffer", 24, 8, HOSTCALL),
    hidden("hidden_default_queue", 32, 8, DEFAULT_QUEUE),
    hidden("hidden_completion_action", 40, 8, COMPLETION_ACTION),
    hidden("hidden_multigrid_sync_arg", 48, 8, MULTIGRID),
];

const SINCE_VERSION_5: [Hidden; 23] = [
    hidden("hidden_block_count_x", 0, 4, BlockCount(0)),
    hidden("hidden_block_count_y", 4, 4, BlockCount(1)),
    hidden("hidden_block_count_z", 8, 4, BlockCount(2)),
    hidden("hidden_group_size_x", 12, 2, GroupSize(0)),
    hidden("hidden_group_size_y", 14, 2, GroupSize(1)),
    hidden("hidden_group_size_z", 16, 2, GroupSize(2)),
    hidden("hidden_remainder_x", 18, 2, Remainder(0)),
    hidden("hidden_remainder_y", 20, 2, Remainder(1)),
    hidden("hidden_remainder_z", 22, 2, Remainder(2)),
    hidden("hidden_global_offset_x", 40, 8, GlobalOffset),
    hidden("hidden_global_offset_y", 48, 8, GlobalOffset),
    hidden("hidden_global_offset_z", 56, 8, GlobalOffset),
    hidden("hidden_grid_dims", 64, 2, Dimensions),
    hidden("hidden_printf_buffer", 72, 8, PrintfBuffer),
    hidden("hidden_hostcall_buffer", 80, 8, HOSTCALL),
    hidden("hidden_multigrid_sync_arg", 88, 8, MULTIGRID),
    hidden("hidden_heap_v1", 96, 8, Service("amdgpu-no-heap-ptr")),
    hidden("hidden_default_queue", 104, 8, DEFAULT_QUEUE),
    hidden("hidden_completion_action", 112, 8, COMPLETION_ACTION),
    hidden("hidden_dynamic_lds_size", 120, 4, DynamicLdsSize),
    hidden("hidden_private_base", 192, 4, PrivateBase),
    hidden("hidden_shared_base", 196, 4, SharedBase),
    hidden("hidden_queue_ptr", 200, 8, Queue),
];

impl CodeObject {
    /// Its hidden arguments, in order of offset.
    pub(crate) fn hidden_arguments(self) -> &'static [Hidden] {
        if self == CodeObject::V4 { &VERSION_4 } else { &SINCE_VERSION_5 }
    }

    /// The bytes that they take, unless a kernel says otherwise.
    pub(crate) fn hidden_bytes(self) -> u32 {
        if self == CodeObject::V4 { 56 } else { 256 }
    }

    /// The hidden argument that holds this, if the version has one.
    pub(crate) fn hidden(self, content: Content) -> Option<&'static Hidden> {
        self.hidden_arguments().iter().find(|hidden| hidden.content == content)
    }
}
