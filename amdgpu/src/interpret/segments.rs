//! Builds the read-only memory that a kernel finds when it starts: the dispatch packet, the
//! arguments and the queue. It takes a launch, and gives the bytes of each as HSA lays them out.

use eggfold_engine::launch::Launch;
use eggfold_engine::op::Op;

use crate::target::abi::hidden::{Content, HOSTCALL};
use crate::target::abi::{CodeObject, packet};
use crate::target::ops;

#[derive(Clone, Copy)]
pub(super) enum Segment {
    DispatchPacket,
    HiddenArguments,
    /// The explicit arguments, then the hidden ones.
    Arguments,
    Queue,
}

impl Segment {
    pub(super) const ALL: [Segment; 4] =
        [Segment::DispatchPacket, Segment::HiddenArguments, Segment::Arguments, Segment::Queue];

    /// The op that gives its address.
    pub(super) fn op(self) -> Op {
        match self {
            Segment::DispatchPacket => ops::dispatch_ptr::OP,
            Segment::HiddenArguments => ops::implicitarg_ptr::OP,
            Segment::Arguments => ops::kernarg_segment_ptr::OP,
            Segment::Queue => ops::queue_ptr::OP,
        }
    }

    pub(super) fn contents(self, setting: &Setting<'_>) -> Vec<u8> {
        let Setting { launch, arguments, code_object, fixed_lds, dynamic_lds, host_calls } =
            *setting;
        match self {
            Segment::DispatchPacket => {
                let mut bytes = packet::of(launch);
                packet::LDS_BYTES.put(&mut bytes, fixed_lds.saturating_add(dynamic_lds));
                bytes
            }
            Segment::HiddenArguments => {
                let mut bytes = vec![0; code_object.hidden_bytes() as usize];
                for hidden in code_object.hidden_arguments() {
                    let value = match hidden.content {
                        Content::DynamicLdsSize => dynamic_lds.into(),
                        HOSTCALL => host_calls,
                        content => content.of_grid(launch).unwrap_or(0).into(),
                    };
                    hidden.field.put(&mut bytes, value);
                }
                bytes
            }
            Segment::Arguments => {
                let mut bytes = arguments.to_vec();
                bytes.resize(arguments.len().next_multiple_of(8), 0);
                bytes.extend(Segment::HiddenArguments.contents(setting));
                bytes
            }
            Segment::Queue => vec![0; packet::QUEUE_BYTES],
        }
    }
}

/// What the segments are made from.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) launch: &'a Launch,
    pub(super) arguments: &'a [u8],
    pub(super) code_object: CodeObject,
    pub(super) fixed_lds: u32,
    pub(super) dynamic_lds: u32,
    /// The address of the buffer for host calls.
    pub(super) host_calls: u64,
}

impl Setting<'_> {
    pub(super) fn segments(&self) -> Vec<Vec<u8>> {
        Segment::ALL.map(|segment| segment.contents(self)).into()
    }
}
