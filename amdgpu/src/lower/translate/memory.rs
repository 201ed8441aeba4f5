//! Translates loads, stores and atomics. It takes a memory op whose address is a selected
//! addressing mode, and emits the instruction with that mode's parts in its register and offset
//! fields.

use eggfold_engine::ir::{Type, ValueId};

use super::Translator;
use super::registers::{Parts, as_constant};
use crate::target::isa::{self, Behaviour, Format, Opcode, Traits};
use crate::target::mir::{Access, BufferMode, File, Inst, Operand, PairOffsets, Policy, Reg};
use crate::target::ops::pseudo::Pseudo;
use crate::target::subtarget::Feature;

impl Translator<'_> {
    pub(super) fn access(&mut self, id: ValueId, opcode: Opcode) {
        let (value, format) = (&self.body[id], opcode.format());
        let mut access = match value.operands[..] {
            [] => Access::default(),
            [data, pattern] if opcode == isa::ds_swizzle_b32::OPCODE => {
                let (vaddr, offset) = (self.in_vgprs(data).into(), self.immediate(pattern) as u16);
                let dst = self.loaded(id, File::VirtualVgpr);
                let access = Access { vaddr, offset: offset.into(), dst, ..Access::default() };
                return self.emit(Inst::memory(opcode, access));
            }
            [address, place, policy] if opcode.has(Traits::READS_M0) => {
                return self.load_to_lds(opcode, address, place, policy);
            }
            [address, ..] if let Some((Pseudo::BufferOffset, _)) = self.pseudo_of(address) => {
                return self.buffer_access(id, opcode);
            }
            [address, ..] => self.address(address, format),
        };
        let data = match (opcode.behaviour(), value.operands.get(1..).unwrap_or_default()) {
            (Behaviour::Special, data) => data,
            (_, [data @ .., policy]) => {
                access.policy = Policy(self.immediate(*policy) as u8);
                data
            }
            (_, []) => &[],
        };
        let mut stored: Parts = data.iter().flat_map(|&operand| self.parts(operand)).collect();
        if format == Format::Ds && opcode.has(Traits::COMPARES) {
            let expected: Parts = stored.drain(stored.len() / 2..).collect();
            access.extra = self.in_file(&expected, File::VirtualVgpr).into();
        }
        if !stored.is_empty() {
            access.data = self.in_file(&stored, File::VirtualVgpr).into();
        }
        access.dst = self
            .loaded(id, if format == Format::Smem { File::VirtualSgpr } else { File::VirtualVgpr });
        self.emit(Inst::memory(opcode, access));
    }

    fn load_to_lds(&mut self, opcode: Opcode, address: ValueId, place: ValueId, policy: ValueId) {
        let (access, mode) = match opcode.format() {
            Format::Buffer => self.buffer_address(address, false),
            format => (self.address(address, format), BufferMode::default()),
        };
        debug_assert_eq!(access.offset, 0, "the offset field would move the place in LDS too");
        self.set_m0(place);
        let policy = Policy(self.immediate(policy) as u8);
        let mut inst = Inst::memory(opcode, Access { data: Reg::M0.into(), policy, ..access });
        inst.modifiers.buffer = mode;
        self.emit(inst);
    }

    pub(super) fn loaded(&mut self, id: ValueId, file: File) -> Option<Reg> {
        let ty = Some(self.body[id].ty).filter(|&ty| ty != Type::VOID)?;
        let reg = self.fresh(file, self.registers(ty));
        self.hold(id, reg);
        Some(reg)
    }

    /// The address fields of an instruction.
    fn address(&mut self, mut address: ValueId, format: Format) -> Access {
        let mut access = Access::default();
        if let Some((Pseudo::Displaced, &[base, offset])) = self.pseudo_of(address) {
            (address, access.offset) = (base, self.immediate(offset) as i32);
        }
        match (self.pseudo_of(address), format) {
            (Some((Pseudo::BaseAndOffset, &[base, offset])), Format::Global) => {
                (access.saddr, access.vaddr) =
                    (self.in_sgprs(base).into(), self.in_vgprs(offset).into());
            }
            (Some((Pseudo::InBuffer, &[resource, offset])), Format::Buffer) => {
                (access.saddr, access.vaddr) =
                    (self.in_sgprs(resource).into(), self.in_vgprs(offset).into());
                access.extra = Operand::Constant(0);
            }
            (Some((Pseudo::BaseAndOffset | Pseudo::InBuffer, &[base, offset])), _) => {
                access.saddr = self.in_sgprs(base).into();
                if !self.absorb_constant(&mut access, offset, format) {
                    access.extra = self.in_sgprs(offset).into();
                }
            }
            (_, Format::Smem) => access.saddr = self.in_sgprs(address).into(),
            (_, Format::Ds) => {
                access.saddr = self.lds_limit();
                access.vaddr = match self.absorb_constant(&mut access, address, format) {
                    true => self.in_file(&[Operand::Constant(0)], File::VirtualVgpr).into(),
                    false => self.in_vgprs(address).into(),
                };
            }
            (_, Format::Buffer | Format::Scratch) => {
                self.private_address(&mut access, address, format)
            }
            _ => access.vaddr = self.in_vgprs(address).into(),
        }
        access
    }

    fn private_address(&mut self, access: &mut Access, address: ValueId, format: Format) {
        if format == Format::Buffer {
            (access.saddr, access.extra) = (self.scratch_resource().into(), Operand::Constant(0));
        }
        if self.absorb_constant(access, address, format) {
        } else if format == Format::Scratch && !self.parts(address)[0].is_vector() {
            access.saddr = self.in_sgprs(address).into();
        } else {
            access.vaddr = self.in_vgprs(address).into();
        }
    }

    /// Adds a dword to the offset field, if it is a constant that fits there.
    pub(super) fn absorb_constant(
        &mut self,
        access: &mut Access,
        value: ValueId,
        format: Format,
    ) -> bool {
        let sum = as_constant(&self.parts(value))
            .and_then(|bits| i32::try_from(bits).ok()?.checked_add(access.offset));
        let fits = |sum: &i32| {
            self.subtarget.offset_range(format).contains(sum)
                && (format != Format::Smem || sum % 4 == 0)
        };
        sum.filter(fits).map(|sum| access.offset = sum).is_some()
    }

    fn lds_limit(&self) -> Operand {
        if self.subtarget.has(Feature::LdsLimitInM0) { Reg::M0.into() } else { Operand::Off }
    }

    pub(super) fn local_pair(&mut self, id: ValueId) {
        /// By whether it stores, whether its elements are wide, and whether it is strided.
        const FORMS: [[[Opcode; 2]; 2]; 2] = [
            [
                [isa::ds_read2_b32::OPCODE, isa::ds_read2st64_b32::OPCODE],
                [isa::ds_read2_b64::OPCODE, isa::ds_read2st64_b64::OPCODE],
            ],
            [
                [isa::ds_write2_b32::OPCODE, isa::ds_write2st64_b32::OPCODE],
                [isa::ds_write2_b64::OPCODE, isa::ds_write2st64_b64::OPCODE],
            ],
        ];
        let value = &self.body[id];
        let [address, data @ .., offsets] = &value.operands[..] else { return };
        let mut access = Access {
            vaddr: self.in_vgprs(*address).into(),
            saddr: self.lds_limit(),
            ..Access::default()
        };
        let dwords = match *data {
            [first, second] => {
                (access.data, access.extra) =
                    (self.in_vgprs(first).into(), self.in_vgprs(second).into());
                self.registers(self.body[first].ty)
            }
            _ => self.registers(value.ty) / 2,
        };
        access.dst = self.loaded(id, File::VirtualVgpr);
        let PairOffsets { first, second, is_strided } =
            PairOffsets::from_bits(self.immediate(*offsets));
        let unit = i32::from(dwords) * 4 * PairOffsets::unit(is_strided);
        access.offset = i32::from(first) * unit;
        let mut inst = Inst::memory(
            FORMS[usize::from(!data.is_empty())][usize::from(dwords == 2)][usize::from(is_strided)],
            access,
        );
        inst.modifiers.offset1 = i32::from(second) * unit;
        self.emit(inst);
    }
}
