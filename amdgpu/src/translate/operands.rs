//! Operand legalization: the constant bus, and the literals that each encoding can hold.

use smallvec::SmallVec;

use super::Translator;
use super::registers::{Parts, parts_of};
use crate::isa::{self, Class, ConstantKind};
use crate::mir::{Encoding, File, Inst, Operand};
use crate::subtarget::Feature;

impl Translator<'_> {
    pub(super) fn legalize_operands(&mut self, inst: &mut Inst) {
        if inst.opcode.format().is_salu() {
            self.keep_one_literal(inst);
        } else if !self.takes_literal_in_short_form(inst) {
            self.fit_constant_bus(inst);
        }
    }

    fn constant_kind(&self, inst: &Inst, index: usize) -> Option<ConstantKind> {
        let bits =
            inst.uses[index].constant().filter(|_| inst.source_class(index) != Class::Immediate)?;
        Some(inst.source_type(index).constant_kind(bits, self.subtarget))
    }

    fn source_parts(&self, inst: &Inst, index: usize) -> Parts {
        let count = inst.source_type(index).registers(self.subtarget);
        match inst.uses[index] {
            Operand::Reg(reg) => parts_of(reg),
            Operand::Constant(bits) => (0..count)
                .map(|half| Operand::Constant(bits >> (32 * half) & 0xffff_ffff))
                .collect(),
            other => Parts::from_slice(&[other]),
        }
    }

    pub(super) fn move_source(&mut self, inst: &mut Inst, index: usize, file: File) {
        let parts = self.source_parts(inst, index);
        inst.uses[index] = self.in_file(&parts, file).into();
    }

    fn keep_one_literal(&mut self, inst: &mut Inst) {
        let mut literal = None;
        for index in 0..inst.uses.len() {
            match self.constant_kind(inst, index) {
                None | Some(ConstantKind::Inline) => {}
                Some(ConstantKind::Literal)
                    if *literal.get_or_insert(inst.uses[index]) == inst.uses[index] => {}
                Some(_) => self.move_source(inst, index, File::VirtualSgpr),
            }
        }
    }

    /// Before gfx10 only the 32-bit encodings hold a literal, beside nothing but VGPRs.
    fn takes_literal_in_short_form(&mut self, inst: &mut Inst) -> bool {
        let (opcode, modifiers) = (inst.opcode, inst.modifiers);
        let is_plain = modifiers.neg | modifiers.abs == 0
            && !modifiers.clamp
            && modifiers.encoding == Encoding::Any;
        let is_mad = opcode == isa::v_mad_f32::OPCODE;
        let has_form = is_mad || (opcode.has_e32(self.subtarget) && inst.uses.len() <= 2);
        if self.subtarget.has(Feature::Vop3Literal) || !is_plain || !has_form {
            return false;
        }
        let is_literal =
            |&index: &usize| self.constant_kind(inst, index) == Some(ConstantKind::Literal);
        let Some(mut literal) = (0..inst.uses.len()).find(is_literal) else { return false };
        if literal == 1 && inst.commute(self.subtarget) {
            literal = 0;
        }
        let others = (0..inst.uses.len()).filter(|&index| index != literal);
        if (literal != 0 && !is_mad)
            || others.clone().any(|index| inst.source_class(index) == Class::Scalar)
        {
            return false;
        }
        others.for_each(|index| self.move_source(inst, index, File::VirtualVgpr));
        if opcode.writes_carry() || opcode.result_class() == Class::Mask {
            // The mask will have to be `vcc`.
            inst.modifiers.encoding = Encoding::E32;
        }
        true
    }

    /// Each different SGPR or literal takes one place on the bus. Masks and lane numbers must have
    /// theirs; then come the sources that no VGPR holds already.
    fn fit_constant_bus(&mut self, inst: &mut Inst) {
        let mut wanting = SmallVec::<[(u8, usize); 4]>::new();
        for index in 0..inst.uses.len() {
            let is_scalar = inst.uses[index].reg().is_some_and(|reg| reg.is_scalar());
            if is_scalar
                || self.constant_kind(inst, index).is_some_and(|kind| kind != ConstantKind::Inline)
            {
                wanting.push((
                    u8::from(inst.source_class(index) == Class::Any) * (1 + u8::from(!is_scalar)),
                    index,
                ));
            }
        }
        let limit = inst.opcode.constant_bus_limit(self.subtarget) as usize;
        let mut has_literal_room =
            self.subtarget.has(Feature::Vop3Literal) && inst.opcode.takes_literal();
        if wanting.len() > limit
            || (!has_literal_room && wanting.iter().any(|&(rank, _)| rank == 2))
        {
            for (rank, index) in wanting.iter_mut().filter(|(rank, _)| *rank > 0) {
                let is_in_vgprs =
                    self.shared_copy(&self.source_parts(inst, *index), File::VirtualVgpr).is_some();
                *rank += 2 * u8::from(is_in_vgprs);
            }
            wanting.sort_unstable();
        }
        let mut on_bus = SmallVec::<[(Operand, Operand); 2]>::new();
        for (rank, index) in wanting {
            let (source, kind) = (inst.uses[index], self.constant_kind(inst, index));
            if let Some(&(_, placed)) = on_bus.iter().find(|(known, _)| *known == source) {
                inst.uses[index] = placed;
                continue;
            }
            let stays_literal = kind == Some(ConstantKind::Literal) && has_literal_room;
            let needs_copy = kind.is_some() && !stays_literal;
            if rank > 0 && (on_bus.len() >= limit || (needs_copy && rank > 2)) {
                self.move_source(inst, index, File::VirtualVgpr);
                continue;
            }
            if rank == 0 && on_bus.len() >= limit {
                // Only `v_writelane_b32` has two scalar sources, and `m0` may be its lane.
                self.emit(Inst::copy(crate::mir::Reg::M0, source));
                inst.uses[index] = crate::mir::Reg::M0.into();
                continue;
            }
            if needs_copy {
                self.move_source(inst, index, File::VirtualSgpr);
            }
            has_literal_room &= !stays_literal;
            on_bus.push((source, inst.uses[index]));
        }
    }
}
