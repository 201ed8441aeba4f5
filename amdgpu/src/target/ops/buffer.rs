//! Accesses through a buffer resource: the four dwords that give a base, a stride and a number of
//! records. An access beyond the records reads zeros and writes nothing.
//!
//! An address here is a *record*, which stands for all of an instruction's operands but its offset,
//! and that offset.

use eggfold_engine::op_prelude::*;

use super::pseudo::Pseudo;

/// What the dwords of a resource say.
#[derive(Clone, Copy)]
pub(crate) struct Resource {
    pub(crate) base: u64,
    pub(crate) stride: u64,
    pub(crate) records: u64,
    /// From gfx10 on, which range check it asks for.
    check: u8,
    /// It interleaves records, or adds the lane's number to the index.
    pub(crate) is_interleaved: bool,
}

impl Resource {
    pub(crate) fn new(bits: u128) -> Resource {
        let field = |low: u32, width: u32| (bits >> low) as u64 & ((1 << width) - 1);
        Resource {
            base: field(0, 48),
            stride: field(48, 14),
            records: field(64, 32),
            check: field(124, 2) as u8,
            is_interleaved: field(63, 1) | field(119, 1) != 0,
        }
    }

    /// The address of an access, and how many of its bytes are in range. Each dword is checked by
    /// itself, and the scalar offset is no part of the check. Before gfx10 the access chooses the
    /// check. That is also taken for a resource which leaves the field for it zero and has no stride,
    /// since it would otherwise hold nothing.
    pub(crate) fn locate(
        self,
        index: Option<u32>,
        offset: u32,
        scalar_offset: u32,
        bytes: u32,
        names_check: bool,
    ) -> (u64, u32) {
        let (record, offset) = (u64::from(index.unwrap_or(0)), u64::from(offset));
        let is_listed = |room: u64| if record < self.records { room } else { 0 };
        let end = match self.check {
            0 if names_check && self.stride > 0 => is_listed(self.stride),
            1 if names_check => is_listed(u64::MAX),
            2 if names_check => {
                if self.records > 0 {
                    u64::MAX
                } else {
                    0
                }
            }
            3 if names_check => self.records,
            _ if index.is_some() && self.stride > 0 => is_listed(u64::MAX),
            _ => self.records,
        };
        let (room, unit) = (end.saturating_sub(offset).min(bytes.into()) as u32, bytes.clamp(1, 4));
        (self.base + u64::from(scalar_offset) + record * self.stride + offset, room / unit * unit)
    }
}

/// The resource with the low 48 bits of this base.
#[op(intrinsic = "llvm.amdgcn.make.buffer.rsrc.{r}.{0}", shape = Scalar)]
pub fn make_resource<R: Pointer>(
    base: impl Pointer,
    stride: I16,
    records: impl Int,
    flags: I32,
) -> R {
}

/// The one record of a raw buffer, given its `<4 x i32>`.
#[op(data = Pseudo::BufferRecord, cost = 0, shape = Scalar)]
pub fn raw_record(resource: I32, scalar_offset: I32) -> I32 {}

/// A record of a structured buffer.
#[op(data = Pseudo::BufferRecord, cost = 0, shape = Scalar)]
pub fn indexed_record(resource: I32, scalar_offset: I32, index: I32) -> I32 {}

/// The address at an offset into a record. Selection replaces this by an addressing mode.
#[op(cost = 0)]
pub fn buffer_address(record: I32, offset: I32) -> I64 {
    record.concat(offset)
}

/// That address with a constant in the offset field. The register is checked as unsigned, so the sum may not wrap.
#[op(data = Pseudo::BufferOffset, cost = 0, immediates = [constant])]
pub fn buffer_displaced(eval: &mut Eval, record: I32, offset: I32, constant: I32) -> I64 {
    offset.uadd_overflows(constant).select(eval.choose(64), record.concat(offset + constant))
}

/// A load from a buffer.
#[op(effect = Reads, shape = Whole, immediates = [policy], cost = 4)]
pub fn load_buffer<R: AnyType>(address: I64, policy: I32) -> R {}

/// A store to a buffer.
#[op(effect = Writes, shape = Whole, immediates = [policy], cost = 4)]
pub fn store_buffer<T: AnyType>(address: I64, data: T, policy: I32) {}

/// As [`atomic_global()`](super::atomic_global()), in a buffer.
#[op(effect = Writes, variance = Divergent, immediates = [operation, policy], cost = 4)]
pub fn atomic_buffer<T: Int>(operation: I32, address: I64, data: T, policy: I32) -> T {}

/// As [`compare_swap_global()`](super::compare_swap_global()), in a buffer.
#[op(effect = Writes, variance = Divergent, immediates = [policy], cost = 4)]
pub fn compare_swap_buffer<T: Int>(address: I64, expected: T, new: T, policy: I32) -> T {}
