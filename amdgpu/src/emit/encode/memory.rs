//! Fills in the fields of a load, a store or an atomic.

use super::Encoder;
use crate::emit::layouts::{Field, LITERAL, NO_ADDRESS};
use crate::emit::syntax;
use crate::target::isa::{Behaviour, Format, Ty};
use crate::target::mir::{Access, BufferMode, Operand, Policy, Reg};
use crate::target::subtarget::Feature;

impl Encoder<'_> {
    pub(super) fn memory(&mut self) {
        let (access, opcode) = (self.inst.access(), self.inst.opcode);
        let is_load =
            matches!(opcode.behaviour(), Behaviour::Load { .. } | Behaviour::ToLds { .. });
        let data = access.data.reg().filter(|_| !is_load);
        self.set_register(Field::Dst, access.dst);
        self.set_register(Field::Vaddr, access.vaddr.reg());
        self.set_register(Field::Saddr, access.saddr.reg());
        self.set_register(Field::Data0, data);
        self.fields[Field::Offset] = access.offset as u32;
        self.fields[Field::Accumulates] =
            data.or(access.dst).is_some_and(Reg::is_accumulator).into();
        self.cache_bits();
        match opcode.format() {
            Format::Smem if access.saddr == Operand::Off => {}
            Format::Smem => self.scalar_offsets(&access),
            Format::Ds => self.lds(&access),
            Format::Buffer => self.buffer(&access, data),
            _ => self.flat(&access),
        }
    }

    pub(super) fn cache_bits(&mut self) {
        let bits = syntax::cache_bits(self.inst, self.subtarget);
        self.fields[Field::Glc] = bits.has(Policy::GLC).into();
        self.fields[Field::Slc] = bits.has(Policy::SLC).into();
        self.fields[Field::Dlc] = bits.has(Policy::DLC).into();
        self.fields[Field::Scope] = bits.scope().into();
    }

    fn scalar_offsets(&mut self, access: &Access) {
        let register = access.extra.reg();
        if !self.has(Field::HasOffset) {
            return self.set_register(Field::Soffset, register.or(Some(Reg::NULL)));
        } else if register.is_some() && access.offset == 0 {
            return self.set_register(Field::Offset, register);
        }
        let units = access.offset / syntax::scalar_offset_unit(self.subtarget);
        let width = self.layout().map_or(0, |layout| layout.width(Field::Offset));
        let fits = units >> width == 0;
        self.literal = (!fits).then_some(Operand::Constant(units as u64));
        self.fields[Field::Offset] = if fits { units as u32 } else { LITERAL };
        self.fields[Field::HasOffset] = fits.into();
        self.fields[Field::HasSoffset] = register.is_some().into();
        self.set_register(Field::Soffset, register);
    }

    fn lds(&mut self, access: &Access) {
        self.set_register(Field::Data1, access.extra.reg());
        if syntax::expects_first(self.inst.opcode, self.subtarget) {
            self.set_register(Field::Data0, access.extra.reg());
            self.set_register(Field::Data1, access.data.reg());
        }
        match self.inst.opcode.behaviour() {
            Behaviour::Pair { stride, .. } => {
                let [first, second] =
                    [access.offset, self.inst.modifiers.offset1].map(|it| it / i32::from(stride));
                self.fields[Field::Offset] = (first | second << 8) as u32;
            }
            Behaviour::Atomic { .. } if access.dst.is_some() => self.use_variant(),
            _ => {}
        }
    }

    fn buffer(&mut self, access: &Access, data: Option<Reg>) {
        self.set_register(Field::Data0, data.or(access.dst));
        let offset = syntax::buffer_offset(self.inst, self.subtarget);
        self.fields[Field::IsUntyped] = 1;
        self.fields[Field::Soffset] = self.source(offset, Ty::I32);
        let flags: &[Field] = match self.inst.modifiers.buffer {
            _ if access.vaddr == Operand::Off => &[],
            BufferMode::Offset => &[Field::Offen],
            BufferMode::Index => &[Field::Idxen],
            BufferMode::IndexAndOffset => &[Field::Offen, Field::Idxen],
            BufferMode::Address64 => &[Field::Addr64],
        };
        flags.iter().for_each(|&flag| self.fields[flag] = 1);
    }

    fn flat(&mut self, access: &Access) {
        let has_vaddr = access.vaddr != Operand::Off;
        self.fields[Field::HasVaddr] = has_vaddr.into();
        if access.saddr != Operand::Off {
            return;
        }
        // Where no bit says whether there is a VGPR, `null` as the SGPR means that there is one.
        let says_null =
            self.subtarget.has(Feature::NullRegister) && (has_vaddr || self.has(Field::HasVaddr));
        self.fields[Field::Saddr] = match self.inst.opcode.format() {
            _ if says_null => self.encodings.register_code(Reg::NULL),
            Format::Flat => 0,
            _ => NO_ADDRESS,
        };
    }
}
