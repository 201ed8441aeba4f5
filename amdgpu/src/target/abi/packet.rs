//! The layout of HSA's dispatch packet, and of the queue that it is in. It takes a launch and gives
//! the packet's bytes, for the interpreter and the simulator.

use eggfold_engine::launch::Launch;

pub(crate) const BYTES: u32 = 64;
pub(crate) const SCRATCH_BYTES: Field = Field { offset: 24, size: 4 };
pub(crate) const LDS_BYTES: Field = Field { offset: 28, size: 4 };
pub(crate) const KERNARG_ADDRESS: Field = Field { offset: 40, size: 8 };

pub(crate) const QUEUE_BYTES: usize = 256;
/// The high halves of the flat addresses of LDS and of scratch, in the queue.
pub(crate) const QUEUE_SHARED_BASE: Field = Field { offset: 0x40, size: 4 };
pub(crate) const QUEUE_PRIVATE_BASE: Field = Field { offset: 0x44, size: 4 };

/// A little-endian number in a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    pub(crate) offset: u32,
    pub(crate) size: u32,
}

impl Field {
    /// Writes as much of the value as the field and the record hold.
    pub(crate) fn put(self, record: &mut [u8], value: impl Into<u64>) {
        let bytes = record.iter_mut().skip(self.offset as usize).take(self.size as usize);
        bytes.zip(value.into().to_le_bytes()).for_each(|(byte, value)| *byte = value);
    }
}

/// The packet, with the fields that describe the grid.
pub(crate) fn of(launch: &Launch) -> Vec<u8> {
    let mut packet = vec![0; BYTES as usize];
    Field { offset: 2, size: 2 }.put(&mut packet, launch.dimensions());
    for axis in 0..3 {
        Field { offset: 4 + 2 * axis, size: 2 }.put(&mut packet, launch.workgroup[axis as usize]);
        Field { offset: 12 + 4 * axis, size: 4 }.put(&mut packet, launch.grid[axis as usize]);
    }
    packet
}
