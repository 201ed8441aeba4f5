//! Lowers the loads that go straight to LDS, the marks by which a program waits for those, and the
//! loads that transpose. Each call names one instruction, which this emits.

use eggfold_engine::ir::{Type, ValueId};
use eggfold_engine::op::Flags;
use eggfold_engine::ops::add;

use super::Lowering;
use crate::target::isa::{self, Opcode, Role};
use crate::target::mir::Tracking;
use crate::target::ops::named::CopyCall;
use crate::target::ops::*;

/// By size: the instruction for a buffer, and that for global memory.
const LOADS: [(u128, [Opcode; 2]); 5] = [
    (1, [isa::buffer_load_lds_ubyte::OPCODE, isa::global_load_lds_ubyte::OPCODE]),
    (2, [isa::buffer_load_lds_ushort::OPCODE, isa::global_load_lds_ushort::OPCODE]),
    (4, [isa::buffer_load_lds_dword::OPCODE, isa::global_load_lds_dword::OPCODE]),
    (12, [isa::buffer_load_lds_dwordx3::OPCODE, isa::global_load_lds_dwordx3::OPCODE]),
    (16, [isa::buffer_load_lds_dwordx4::OPCODE, isa::global_load_lds_dwordx4::OPCODE]),
];

impl Lowering<'_> {
    pub(super) fn copy_to_lds(&mut self, call: CopyCall, operands: &[ValueId]) -> Option<()> {
        let &[source, place, size, .., constant, policy] = operands else { return None };
        let (size, policy) = (self.builder[size].bits()?, self.cache_policy(policy)?);
        let opcode = LOADS.iter().find(|row| row.0 == size)?.1[usize::from(call.buffer.is_none())];
        let constant = self.builder[constant].bits()? as u32 as i32;
        if !opcode.exists_on(self.subtarget) || self.builder[place].ty != Type::I32 {
            return None;
        }
        // The offset field would move both addresses, so it stays zero.
        let address = match call.buffer {
            Some(buffer) => {
                let mut parts = [&[source], &operands[3..]].concat();
                parts[buffer.offset()] = self.moved(parts[buffer.offset()], Type::I32, constant)?;
                let plain = self.buffer_address(buffer, &parts)?;
                let (parts, zero) = (self.builder[plain].operands.clone(), self.builder.word(0));
                self.builder.op(buffer_displaced::OP, Type::I64, &[parts[0], parts[1], zero])
            }
            None => {
                let moved = self.moved(source, Type::I64, constant)?;
                self.builder.op(global_base::OP, Type::I64, &[moved])
            }
        };
        let place = self.moved(place, Type::I32, constant)?;
        let place = self.builder.op(readfirstlane::OP, Type::I32, &[place]);
        let policy = self.builder.word(policy.0.into());
        self.builder.op(opcode.op(Role::Result)?, Type::VOID, &[address, place, policy]);
        if !call.is_asynchronous {
            self.track_copies(Tracking::Order);
        }
        Some(())
    }

    fn moved(&mut self, address: ValueId, ty: Type, bytes: i32) -> Option<ValueId> {
        let bits = bytes as u128 & ((1 << ty.scalar_bits()) - 1);
        (self.builder[address].ty == ty)
            .then(|| self.builder.binary_with(add::OP, Flags::NONE, address, bits))
    }

    pub(super) fn track_copies(&mut self, tracking: Tracking) {
        let bits = self.builder.word(tracking.bits());
        self.builder.op(isa::track_copies::OP, Type::VOID, &[bits]);
    }

    pub(super) fn transposed_load(
        &mut self,
        element_bytes: u8,
        address: ValueId,
    ) -> Option<ValueId> {
        let opcode = match element_bytes {
            1 => isa::ds_read_b64_tr_b8::OPCODE,
            _ => isa::ds_read_b64_tr_b16::OPCODE,
        };
        if !opcode.exists_on(self.subtarget) || self.builder[address].ty != Type::I32 {
            return None;
        }
        let operands =
            [self.builder.op(local_address::OP, Type::I32, &[address]), self.builder.word(0)];
        let loaded =
            self.builder.op(opcode.op(Role::Result)?, Type::I32.with_lanes(Some(2)), &operands);
        self.builder[loaded].set_noundef();
        Some(loaded)
    }
}
