//! The read-only memory of a dispatch, as HSA code objects v5 and v6 lay it out.

use eggfold_engine::launch::Launch;
use eggfold_engine::op::Op;

use crate::abi::{hidden, packet};
use crate::ops;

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

    pub(super) fn contents(self, launch: &Launch, arguments: &[u8]) -> Vec<u8> {
        match self {
            Segment::DispatchPacket => packet::of(launch),
            Segment::HiddenArguments => {
                let mut bytes = vec![0; hidden::BYTES as usize];
                hidden::GRID.iter().for_each(|it| it.field.put(&mut bytes, (it.value)(launch)));
                bytes
            }
            Segment::Arguments => {
                let mut bytes = arguments.to_vec();
                bytes.resize(arguments.len().next_multiple_of(8), 0);
                bytes.extend(Segment::HiddenArguments.contents(launch, arguments));
                bytes
            }
            Segment::Queue => vec![0; packet::QUEUE_BYTES],
        }
    }
}
