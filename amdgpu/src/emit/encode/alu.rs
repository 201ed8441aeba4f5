//! Fills in the fields of a scalar or a vector ALU instruction.

use super::Encoder;
use crate::emit::layouts::{self, DPP_WORD, FIRST_VGPR, Field, SDWA_COMPARE_WORD, SDWA_WORD};
use crate::emit::syntax::{constant_type, is_always_literal, shows_source};
use crate::target::isa::matrix::Control;
use crate::target::isa::{Class, Family, Format, Traits, Ty};
use crate::target::mir::{Dpp, Encoding, Reg, Sdwa};
use crate::target::subtarget::Feature;

impl Encoder<'_> {
    pub(super) fn scalar(&mut self) {
        let (inst, opcode) = (self.inst, self.inst.opcode);
        self.set_register(Field::Dst, inst.defs.first().copied().filter(|def| !def.is_scc()));
        if let Some(index) = (0..opcode.arity()).find(|&index| is_always_literal(opcode, index)) {
            self.set_literal(inst.uses[index], inst.source_type(index));
        }
        let has_field =
            |&index: &usize| shows_source(opcode, index) && !is_always_literal(opcode, index);
        for (index, field) in (0..opcode.arity()).filter(has_field).zip(Field::SOURCES) {
            let (source, is_short) = (inst.uses[index], self.code.family == Family::Sopk);
            match (source.constant(), opcode.source_class(index)) {
                // The second constant of `s_setreg_imm32_b32` is always a literal.
                (Some(_), _) if is_short && index > 0 && inst.uses[0].constant().is_some() => {
                    self.set_literal(source, Ty::I32);
                }
                (Some(bits), _) if is_short => self.fields[Field::Immediate] = bits as u32,
                (Some(bits), Class::Immediate) => self.fields[field] = bits as u32,
                _ if is_short => self.set_register(Field::Dst, source.reg()),
                _ => self.fields[field] = self.source(source, inst.source_type(index)),
            }
        }
    }

    pub(super) fn vector(&mut self) {
        let (inst, opcode, modifiers) = (self.inst, self.inst.opcode, &self.inst.modifiers);
        let has_both = opcode.has_e32(self.subtarget) && !opcode.has(Traits::SHORT_ONLY);
        if has_both && matches!(modifiers.encoding, Encoding::E64 | Encoding::Any) {
            self.code = self.encodings.lengthen(self.code);
        }
        if inst.compares_into_exec() {
            self.use_variant();
        }
        self.set_register(Field::Dst, inst.defs.first().copied());
        self.set_register(Field::MaskDst, inst.defs.get(1).copied());
        self.vector_sources();
        let is_mixed = opcode.has(Traits::MIX);
        let fields = &mut self.fields;
        fields[Field::Neg] = modifiers.neg.into();
        fields[Field::Abs] = modifiers.abs.into();
        fields[Field::NegHi] = if is_mixed { modifiers.abs } else { modifiers.neg_hi }.into();
        fields[Field::OpSel] = modifiers.op_sel.into();
        fields[Field::OpSelHi] = (modifiers.op_sel_hi_flip ^ if is_mixed { 0 } else { 7 }).into();
        fields[Field::Clamp] = modifiers.clamp.into();
        fields[Field::Omod] = modifiers.omod as u32;
        if opcode.has(Traits::SIGNS) {
            fields[Field::Neg] = inst.uses[3].constant().unwrap_or(0) as u32 & 3;
        }
        if opcode.has(Traits::TRUTH_TABLE) {
            let table = inst.uses[3].constant().unwrap_or(0) as u32;
            [fields[Field::Neg], fields[Field::Abs], fields[Field::Omod]] =
                [table, table >> 3, table >> 6];
        }
        match modifiers.encoding {
            Encoding::Sdwa(sdwa) => self.sdwa(sdwa),
            Encoding::Dpp(dpp) => self.dpp(dpp),
            _ => {}
        }
    }

    /// A matrix instruction gives the modifiers of packed math other meanings.
    pub(super) fn matrix(&mut self) {
        let (inst, get) = (self.inst, |field| self.inst.controls().get(field));
        let is_accumulator = |index: usize| inst.uses[index].reg().is_some_and(Reg::is_accumulator);
        let values = match self.subtarget.has(Feature::Mfma) {
            true => [
                get(Control::GROUP),
                get(Control::SHARED_BLOCK),
                u32::from(is_accumulator(0))
                    | u32::from(is_accumulator(1)) << 1
                    | get(Control::SHARED_BLOCK) >> 3 << 2,
                get(Control::LANE_PATTERN),
                inst.defs[0].is_accumulator().into(),
            ],
            false => {
                let signs = get(Control::SIGNED_A) | get(Control::SIGNED_B) << 1;
                [0, get(Control::HIGH_HALF) << 2, 7, signs, get(Control::CLAMP)]
            }
        };
        layouts::MATRIX_FIELDS
            .into_iter()
            .zip(values)
            .for_each(|(it, value)| self.fields[it] = value);
        self.set_register(Field::Dst, Some(inst.defs[0]));
        self.vector_sources();
    }

    /// A 32-bit encoding has no third field, and so drops the mask that must be `vcc` there.
    fn vector_sources(&mut self) {
        let (inst, opcode) = (self.inst, self.inst.opcode);
        let mut free = Field::SOURCES.into_iter();
        for index in (0..opcode.arity()).filter(|&index| shows_source(opcode, index)) {
            let (source, ty) = (inst.uses[index], constant_type(inst, index));
            if opcode.source_class(index) == Class::Immediate {
                self.set_literal(source, ty);
            } else if let Some(field) = free.next() {
                self.fields[field] = self.source(source, ty);
            }
        }
    }

    fn sdwa(&mut self, sdwa: Sdwa) {
        let (opcode, fields) = (self.inst.opcode, &mut self.fields);
        let selects = [Field::Select0, Field::Select1].into_iter().zip(sdwa.sources);
        for (index, (field, select)) in selects.enumerate().take(opcode.arity()) {
            fields[field] = select as u32;
            fields[Field::Scalars] |=
                u32::from(fields[Field::SOURCES[index]] < FIRST_VGPR) << index;
        }
        fields[Field::Sext] = sdwa.sext.into();
        fields[Field::DstSelect] = sdwa.result as u32;
        fields[Field::DstUnused] = sdwa.unused as u32;
        let is_implied = |mask: &Reg| mask.overlaps(Reg::EXEC) || mask.index == Reg::VCC.index;
        let named = self.inst.defs.first().copied().filter(|mask| !is_implied(mask));
        fields[Field::HasMaskDst] = named.is_some().into();
        self.set_register(Field::MaskDst, named);
        let word = if opcode.format() == Format::Vopc { SDWA_COMPARE_WORD } else { SDWA_WORD };
        self.extension = Some(word.pack(&self.fields) as u32);
        self.fields[Field::Src0] = layouts::SDWA;
    }

    fn dpp(&mut self, dpp: Dpp) {
        let fields = &mut self.fields;
        fields[Field::Control] = dpp.control.0.into();
        fields[Field::BoundCtrl] = dpp.bound_ctrl.into();
        fields[Field::BankMask] = dpp.bank_mask.into();
        fields[Field::RowMask] = dpp.row_mask.into();
        self.extension = Some(DPP_WORD.pack(fields) as u32);
        fields[Field::Src0] = layouts::DPP;
    }
}
