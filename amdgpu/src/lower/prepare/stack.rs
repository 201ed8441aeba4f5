//! Gives each `alloca` that is left after promotion its address in scratch memory.
//!
//! A lane's scratch holds the arguments on the stack, the slots of fixed size, the spilled
//! registers, and last the dynamic stack and the frames of callees. Where those start is known only after register
//! allocation, so the code takes it as one more input, in [`FRAME_SIZE`].

use std::convert::Infallible;

use eggfold_engine::ir::{self, Align, Body, Type, Value, ValueId};
use eggfold_engine::op::Flags;
use eggfold_engine::ops::{add, addrspacecast, and};
use eggfold_engine::transform::expand_each;

use super::provenance::Space;
use super::{Lowering, Outcome, Register, Source};
use crate::target::abi::Kind;
use crate::target::abi::convention::{self, FRAME_SIZE};

const STACK_ALIGNMENT: u64 = convention::STACK_ALIGNMENT as u64;

/// Turns each `alloca` of a flat pointer, as tinygrad writes them, into a private one and a cast.
pub(super) fn make_slots_private(body: &mut Body) {
    let is_flat_slot =
        |value: &Value| matches!(value.kind, ir::Kind::Alloca(_)) && value.ty == Type::pointer(0);
    if !body.values.iter().any(is_flat_slot) {
        return;
    }
    let Ok(()) = expand_each::<Infallible>(body, |builder, id| {
        Ok(is_flat_slot(&builder[id]).then(|| {
            let mut slot = builder[id].clone();
            slot.ty = Type::pointer(5);
            let slot = builder.push(slot);
            builder.op(addrspacecast::OP, Type::pointer(0), &[slot])
        }))
    });
}

impl Lowering<'_> {
    pub(super) fn stack_slot(&mut self, id: ValueId, ty: Type, align: Align) -> Outcome<ValueId> {
        if Space::of(self.original_types[id.index()]) != Some(Space::Private) {
            return Err(self.refuse("an `alloca` in memory outside address space 5", id));
        }
        let count =
            self.builder[id].operands.first().map_or(Some(1), |&count| self.builder[count].bits());
        let Some(count) = count else { return self.dynamic_stack(id) };
        let size =
            self.module.types.size_of(ty).saturating_mul(count.try_into().unwrap_or(u64::MAX));
        self.frame_slot(size, align, id)
    }

    /// The address of that many more bytes of the frame.
    pub(super) fn frame_slot(&mut self, size: u64, align: Align, id: ValueId) -> Outcome<ValueId> {
        if self.description.kind != Kind::Callable || align.bytes() <= STACK_ALIGNMENT {
            let offset = self.reserve_scratch(size, align, id)?;
            return Ok(self.frame_address(offset));
        }
        // The frame is less aligned than this slot. So extra bytes are reserved, and the address is
        // rounded up at run time.
        let slack = align.bytes() - STACK_ALIGNMENT;
        let room =
            self.reserve_scratch(size.saturating_add(slack), Align::of(STACK_ALIGNMENT), id)?;
        let last = self.frame_address(room + slack as u32);
        Ok(self.builder.binary_with(and::OP, Flags::NONE, last, !u128::from(align.bytes() - 1)))
    }

    /// Where the dynamic stack starts.
    fn dynamic_stack(&mut self, user: ValueId) -> Outcome<ValueId> {
        // A function whose frame is empty is given no scratch memory at all.
        self.reserve_scratch(u64::from(self.description.scratch_bytes == 0), Align::ONE, user)?;
        self.description.has_dynamic_stack = true;
        Ok(self.end_of_frame())
    }

    pub(super) fn end_of_frame(&mut self) -> ValueId {
        self.description.reads_frame_size = true;
        let size = self.parameter(Source::Fixed(Register::Scalar(FRAME_SIZE.index)), Type::I32);
        self.builder[size].set_range(0, u128::from(self.subtarget.scratch_limit()) + 1);
        let start = self.frame_address(0);
        self.builder.binary(add::OP, Flags::NUW, start, size)
    }
}
