//! The read-only memory of a dispatch, as HSA code objects v5 and v6 lay it out.

use eggfold_engine::launch::Launch;
use eggfold_engine::op::Op;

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
        let (grid, group) = (launch.grid, launch.workgroup);
        let dimensions = &[launch.dimensions()];
        match self {
            Segment::DispatchPacket => {
                record(64, &[(2, 2, dimensions), (4, 2, &group), (12, 4, &grid)])
            }
            Segment::HiddenArguments => {
                let whole_groups = [0, 1, 2].map(|axis| grid[axis] / group[axis]);
                let remainders = [0, 1, 2].map(|axis| grid[axis] % group[axis]);
                record(
                    256,
                    &[
                        (0, 4, &whole_groups),
                        (12, 2, &group),
                        (18, 2, &remainders),
                        (64, 2, dimensions),
                    ],
                )
            }
            Segment::Arguments => {
                let mut bytes = arguments.to_vec();
                bytes.resize(arguments.len().next_multiple_of(8), 0);
                bytes.extend(Segment::HiddenArguments.contents(launch, arguments));
                bytes
            }
            Segment::Queue => record(256, &[]),
        }
    }
}

/// Zeros, but for arrays that are each given by offset, element size and elements.
fn record(size: usize, fields: &[(usize, usize, &[u32])]) -> Vec<u8> {
    let mut bytes = vec![0; size];
    for &(offset, element_size, elements) in fields {
        for (place, element) in bytes[offset..].chunks_mut(element_size).zip(elements) {
            place.copy_from_slice(&element.to_le_bytes()[..element_size]);
        }
    }
    bytes
}
