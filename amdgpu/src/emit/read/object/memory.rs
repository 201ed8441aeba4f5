//! Reads the operands of a load, a store or an atomic from its fields.

use super::decode::{Decoded, Reader, UNKNOWN_BITS};
use crate::emit::layouts::{Field, LITERAL, NO_ADDRESS};
use crate::emit::syntax;
use crate::target::isa::{self, Behaviour, Format, Traits, Ty};
use crate::target::mir::{Access, BufferMode, Inst, Modifiers, Operand, Policy, Reg};
use crate::target::subtarget::Feature;

impl Reader<'_> {
    pub(super) fn memory(&mut self, inst: &mut Inst) -> Decoded<()> {
        let (opcode, format) = (inst.opcode, inst.opcode.format());
        let [result, data, second] = self.sizes(inst);
        let place = |reg| Reader::accumulators_if(self.is_set(Field::Accumulates), reg);
        let vgprs =
            |field, count| (count > 0).then(|| self.vgprs(field, count).map(place)).transpose();
        let operand =
            |field, count| vgprs(field, count).map(|it| it.map_or(Operand::Off, Operand::Reg));
        let mut access = Access {
            dst: match format {
                Format::Smem => Some(self.register(self.fields[Field::Dst], result)?),
                Format::Buffer => vgprs(Field::Data0, result)?,
                _ => vgprs(Field::Dst, result)?,
            },
            data: if opcode.has(Traits::READS_M0) {
                Reg::M0.into()
            } else {
                operand(Field::Data0, data)?
            },
            extra: operand(Field::Data1, second)?,
            offset: self.fields[Field::Offset] as i32,
            policy: self.policy(),
            ..Access::default()
        };
        let mut others = Modifiers::default();
        match format {
            Format::Smem if matches!(opcode.behaviour(), Behaviour::Special) => {}
            Format::Smem => self.scalar_address(&mut access, opcode.has(Traits::RESOURCE))?,
            Format::Ds => others.offset1 = self.lds_address(&mut access, inst)?,
            Format::Buffer => others.buffer = self.buffer_address(&mut access, inst)?,
            _ => self.flat_address(&mut access, format)?,
        }
        *inst = Inst::memory(opcode, access);
        (inst.modifiers.offset1, inst.modifiers.buffer) = (others.offset1, others.buffer);
        Ok(())
    }

    pub(super) fn policy(&self) -> Policy {
        let [glc, slc, dlc, scope] =
            [Field::Glc, Field::Slc, Field::Dlc, Field::Scope].map(|it| self.fields[it] as u8);
        Policy(glc | slc << 1 | dlc << 2).with_scope(scope)
    }

    /// The number of registers in the result, the data and the second data of LDS; zero for none.
    fn sizes(&self, inst: &Inst) -> [u8; 3] {
        let (opcode, compares) = (inst.opcode, u8::from(inst.opcode.has(Traits::COMPARES)));
        match opcode.behaviour() {
            Behaviour::Load { bytes, .. } => [bytes.div_ceil(4), 0, 0],
            Behaviour::ToLds { .. } => [0; 3],
            Behaviour::Store { bytes, .. } => [0, bytes.div_ceil(4), 0],
            Behaviour::Pair { bytes, stores: true, .. } => [0, bytes / 4, bytes / 4],
            Behaviour::Pair { bytes, .. } => [bytes / 2, 0, 0],
            Behaviour::Atomic { bytes, .. } if opcode.format() == Format::Ds => {
                [self.is_variant.into(), 1, compares].map(|count| count * bytes / 4)
            }
            Behaviour::Atomic { bytes, .. } => {
                [self.is_set(Field::Glc).into(), 1 + compares, 0].map(|count| count * bytes / 4)
            }
            _ if opcode.format() == Format::Smem => [2, 0, 0],
            _ => [1, u8::from(opcode != isa::ds_swizzle_b32::OPCODE), 0],
        }
    }

    fn signed_offset(&self) -> i32 {
        let spare = 32 - self.layout.width(Field::Offset);
        (self.fields[Field::Offset] << spare) as i32 >> spare
    }

    fn scalar_address(&mut self, access: &mut Access, has_resource: bool) -> Decoded<()> {
        let base = self.register(self.fields[Field::Saddr], if has_resource { 4 } else { 2 })?;
        let unit = syntax::scalar_offset_unit(self.subtarget);
        let (offset, register) = (self.fields[Field::Offset], self.fields[Field::Soffset]);
        let (bytes, register) = match self.layout.width(Field::HasOffset) > 0 {
            false => (self.signed_offset(), Some(register)),
            true if self.is_set(Field::HasOffset) => {
                let bytes = if unit == 1 { self.signed_offset() } else { offset as i32 * unit };
                (bytes, self.is_set(Field::HasSoffset).then_some(register))
            }
            true if self.is_set(Field::HasSoffset) => (0, Some(register)),
            true if offset == LITERAL && unit > 1 => {
                ((self.literal()? as i32).wrapping_mul(unit), None)
            }
            true => (0, Some(offset & 0x7f)),
        };
        let register = register.map(|code| self.register(code, 1)).transpose()?;
        access.extra = register.filter(|reg| !reg.is_null()).map_or(Operand::Off, Operand::Reg);
        (access.saddr, access.offset) = (base.into(), bytes);
        Ok(())
    }

    /// Gives the offset of a second element.
    fn lds_address(&self, access: &mut Access, inst: &Inst) -> Decoded<i32> {
        access.vaddr = self.vgprs(Field::Vaddr, 1)?.into();
        if self.subtarget.has(Feature::LdsLimitInM0) {
            access.saddr = Reg::M0.into();
        }
        if syntax::expects_first(inst.opcode, self.subtarget) {
            std::mem::swap(&mut access.data, &mut access.extra);
        }
        let Behaviour::Pair { stride, .. } = inst.opcode.behaviour() else { return Ok(0) };
        let second = (access.offset >> 8) * i32::from(stride);
        access.offset = (access.offset & 0xff) * i32::from(stride);
        Ok(second)
    }

    fn buffer_address(&mut self, access: &mut Access, inst: &Inst) -> Decoded<BufferMode> {
        access.saddr = self.register(self.fields[Field::Saddr], 4)?.into();
        access.extra = self.source(self.fields[Field::Soffset], Ty::I32, inst.opcode)?;
        let (mode, count) =
            match [Field::Offen, Field::Idxen, Field::Addr64].map(|it| self.is_set(it)) {
                [false, false, false] => return Ok(BufferMode::default()),
                [true, false, false] => (BufferMode::Offset, 1),
                [false, true, false] => (BufferMode::Index, 1),
                [true, true, false] => (BufferMode::IndexAndOffset, 2),
                [false, false, true] => (BufferMode::Address64, 2),
                _ => return Err(UNKNOWN_BITS),
            };
        access.vaddr = self.vgprs(Field::Vaddr, count)?.into();
        Ok(mode)
    }

    fn flat_address(&self, access: &mut Access, format: Format) -> Decoded<()> {
        if format == Format::Flat {
            if self.subtarget.has(Feature::ScopeField) {
                access.offset = self.signed_offset();
            }
            access.vaddr = self.vgprs(Field::Vaddr, 2)?.into();
            return Ok(());
        }
        access.offset = self.signed_offset();
        let (code, is_global) = (self.fields[Field::Saddr], format == Format::Global);
        let base = (code != NO_ADDRESS).then(|| self.register(code, 1 + u8::from(is_global)));
        let base = base.transpose()?.filter(|reg| !reg.is_null());
        let count = match () {
            _ if is_global => 1 + u8::from(base.is_none()),
            _ if self.layout.width(Field::HasVaddr) > 0 => self.is_set(Field::HasVaddr).into(),
            _ if code == NO_ADDRESS => (!self.subtarget.has(Feature::ScratchWithoutBase)).into(),
            _ => base.is_none().into(),
        };
        access.saddr = base.map_or(Operand::Off, Operand::Reg);
        if count > 0 {
            access.vaddr = self.vgprs(Field::Vaddr, count)?.into();
        }
        Ok(())
    }
}
