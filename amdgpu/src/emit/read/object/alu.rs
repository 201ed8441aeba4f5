//! Reads the operands and modifiers of a scalar or a vector ALU instruction from its fields.

use super::decode::{Decoded, Reader, UNKNOWN_BITS};
use crate::emit::layouts::{
    self, DPP_WORD, FIRST_VGPR, Field, LITERAL, SDWA_COMPARE_WORD, SDWA_WORD,
};
use crate::emit::read::instruction::add_unwritten_operands;
use crate::emit::syntax::{self, shows_source};
use crate::target::isa::matrix::{Arrangement, Control, Matrix};
use crate::target::isa::{self, Behaviour, Class, Family, Format, Traits, Ty};
use crate::target::mir::{Dpp, DppControl, Encoding, Inst, Modifiers, Omod, Operand, Reg, Sdwa};
use crate::target::subtarget::Feature;

impl Reader<'_> {
    fn is_long(&self) -> bool {
        matches!(self.family, Family::Vop3 | Family::Vop3p)
    }

    pub(super) fn alu(&mut self, inst: &mut Inst) -> Decoded<()> {
        let (opcode, subtarget) = (inst.opcode, self.subtarget);
        if opcode.format().is_valu() {
            self.vector_modifiers(inst)?;
        }
        let saves_exec = matches!(opcode.behaviour(), Behaviour::SaveExec);
        let exec = Reg::EXEC.slice(0, opcode.result_type().registers(subtarget));
        self.results(inst)?;
        inst.defs.extend(saves_exec.then_some(exec));
        inst.defs.extend(opcode.writes_scc().then_some(Reg::SCC));
        let mut free = Field::SOURCES.into_iter();
        for index in 0..opcode.arity() {
            let source = match opcode.source_class(index) {
                Class::Mask if !self.is_long() => Reg::vcc(subtarget).into(),
                Class::Immediate if opcode.has(Traits::SIGNS) => {
                    Operand::Constant(std::mem::take(&mut inst.modifiers.neg).into())
                }
                Class::Immediate if opcode.has(Traits::TRUTH_TABLE) => {
                    let Modifiers { neg, abs, omod, .. } = inst.modifiers;
                    inst.modifiers =
                        Modifiers { neg: 0, abs: 0, omod: Omod::None, ..inst.modifiers };
                    Operand::Constant((neg | abs << 3 | (omod as u8) << 6).into())
                }
                _ if syntax::is_always_literal(opcode, index) => {
                    self.source(LITERAL, inst.source_type(index), opcode)?
                }
                _ if shows_source(opcode, index) => {
                    self.shown_source(inst, index, free.next().unwrap_or(Field::Src3))?
                }
                Class::Scc => Reg::SCC.into(),
                Class::Vcc => Reg::vcc(subtarget).into(),
                _ if saves_exec => exec.into(),
                _ => inst.defs[0].into(),
            };
            inst.uses.push(source);
        }
        add_unwritten_operands(inst);
        Ok(())
    }

    pub(super) fn matrix(&mut self, inst: &mut Inst, matrix: &Matrix) -> Decoded<()> {
        let [neg_hi, op_sel, op_sel_hi, neg, clamp] =
            layouts::MATRIX_FIELDS.map(|it| self.fields[it]);
        let mut in_accumulators = [false; 3];
        if self.subtarget.has(Feature::Mfma) {
            inst.set_control(Control::GROUP, neg_hi);
            inst.set_control(Control::SHARED_BLOCK, op_sel | op_sel_hi >> 2 << 3);
            inst.set_control(Control::LANE_PATTERN, neg);
            in_accumulators = [op_sel_hi & 1, op_sel_hi & 2, clamp].map(|bit| bit != 0);
        } else if neg_hi != 0 || op_sel & 3 != 0 || neg > 3 {
            return Err(UNKNOWN_BITS);
        } else {
            inst.set_control(Control::HIGH_HALF, op_sel >> 2);
            inst.set_control(Control::SIGNED_A, neg);
            inst.set_control(Control::SIGNED_B, neg >> 1);
            inst.set_control(Control::CLAMP, clamp);
        }
        let sizes = matrix.registers(Arrangement::of(self.subtarget));
        let result = self.vgprs(Field::Dst, sizes[2])?;
        inst.defs.push(Reader::accumulators_if(in_accumulators[2], result));
        for index in 0..3 {
            inst.uses.push(match self.fields[Field::SOURCES[index]] {
                code @ FIRST_VGPR.. => {
                    let tuple = self.register(code, sizes[index])?;
                    Reader::accumulators_if(in_accumulators[index], tuple).into()
                }
                code => self.source(code, Ty::I32, inst.opcode)?,
            });
        }
        Ok(())
    }

    fn results(&self, inst: &mut Inst) -> Decoded<()> {
        let (opcode, subtarget, ty) = (inst.opcode, self.subtarget, inst.opcode.result_type());
        let mask = |field, is_named| match is_named {
            true => self.register(self.fields[field], subtarget.mask_registers()),
            false => Ok(Reg::vcc(subtarget)),
        };
        let sets_exec = self.is_variant && opcode.format() == Format::Vopc;
        let result = match opcode.result_class() {
            _ if ty == Ty::Void || sets_exec && subtarget.has(Feature::CmpxWritesOnlyExec) => None,
            Class::Scc => None,
            Class::Mask if self.is_long() => Some(mask(Field::Dst, true)?),
            Class::Mask => Some(mask(Field::MaskDst, self.is_set(Field::HasMaskDst))?),
            Class::Accumulator => Some(Reg::accumulators(self.fields[Field::Dst], 1)),
            Class::Vgpr => {
                let whole = self.vgprs(Field::Dst, ty.registers(subtarget))?;
                Some(self.half(whole, ty, Modifiers::RESULT_HIGH, &mut inst.modifiers))
            }
            _ => Some(self.register(self.fields[Field::Dst], ty.registers(subtarget))?),
        };
        inst.defs.extend(result.into_iter().chain(sets_exec.then(|| Reg::exec(subtarget))));
        if opcode.writes_carry() {
            inst.defs.push(mask(Field::MaskDst, self.is_long())?);
        }
        Ok(())
    }

    /// Some chips choose a half by the top bit of a VGPR's number. `bit` says so in `op_sel`.
    fn half(&self, reg: Reg, ty: Ty, bit: u8, modifiers: &mut Modifiers) -> Reg {
        let names_halves = self.subtarget.has(Feature::True16) && !self.is_long();
        if !names_halves || ty.bits() != 16 || !reg.is_vector() || reg.index < 128 {
            return reg;
        }
        modifiers.op_sel |= bit;
        Reg { index: reg.index - 128, ..reg }
    }

    fn shown_source(&mut self, inst: &mut Inst, index: usize, field: Field) -> Decoded<Operand> {
        let (opcode, ty, code) =
            (inst.opcode, syntax::constant_type(inst, index), self.fields[field]);
        let class = opcode.source_class(index);
        let code = match (self.family, class) {
            // The second constant of `s_setreg_imm32_b32` is a literal.
            (Family::Sopk, Class::Immediate) if index > 0 && opcode.source_class(0) == class => {
                LITERAL
            }
            (Family::Sopk, Class::Immediate) => {
                let bits = self.fields[Field::Immediate];
                let extends =
                    opcode.format() == Format::Sopk && !opcode.has(Traits::UNSIGNED_CONSTANT);
                return Ok(Operand::Constant(
                    if extends { bits as i16 as u32 } else { bits }.into(),
                ));
            }
            (Family::Sopk, _) => self.fields[Field::Dst],
            (_, Class::Immediate) => return Ok(Operand::Constant(code.into())),
            _ if self.holds_only_vgprs(inst, index, field) => FIRST_VGPR + code,
            _ => code,
        };
        // Where `v_cmp_class_f16` names halves, its mask of classes is a half too.
        let width = if opcode == isa::v_cmp_class_f16::OPCODE { Ty::I16 } else { ty };
        Ok(match self.source(code, ty, opcode)? {
            Operand::Reg(reg) if class == Class::Accumulator => {
                Reader::accumulators_if(true, reg).into()
            }
            Operand::Reg(reg) => self.half(reg, width, 1 << index, &mut inst.modifiers).into(),
            other => other,
        })
    }

    /// Whether a source's field has eight bits, and they number a VGPR.
    fn holds_only_vgprs(&self, inst: &Inst, index: usize, field: Field) -> bool {
        match inst.modifiers.encoding {
            Encoding::Any => false,
            Encoding::Sdwa(_) => self.fields[Field::Scalars] >> index & 1 == 0,
            Encoding::Dpp(_) if field == Field::Src0 => true,
            _ => {
                let is_lane = inst.opcode.source_class(index) == Class::Scalar;
                field == Field::Src1 && !self.is_long() && !is_lane
            }
        }
    }

    fn vector_modifiers(&mut self, inst: &mut Inst) -> Decoded<()> {
        let (opcode, modifiers) = (inst.opcode, &mut inst.modifiers);
        let has = |feature| self.subtarget.has(feature) && self.family != Family::Vopd;
        let has_dpp = has(if self.is_long() { Feature::Vop3Dpp } else { Feature::Dpp });
        modifiers.encoding = match self.fields[Field::Src0] {
            layouts::SDWA if has(Feature::Sdwa) && !self.is_long() => Encoding::Sdwa(self.sdwa()?),
            layouts::DPP if has_dpp => Encoding::Dpp(self.dpp()?),
            _ if self.is_long() => Encoding::E64,
            _ => Encoding::E32,
        };
        let sources = (1 << opcode.arity().min(3)) - 1;
        let mask = |field| self.fields[field] as u8 & sources;
        (modifiers.neg, modifiers.abs) = (mask(Field::Neg), mask(Field::Abs));
        modifiers.op_sel = self.fields[Field::OpSel] as u8 & (sources | Modifiers::RESULT_HIGH);
        modifiers.clamp = self.is_set(Field::Clamp);
        modifiers.omod =
            [Omod::None, Omod::Mul2, Omod::Mul4, Omod::Div2][self.fields[Field::Omod] as usize];
        if opcode.has(Traits::MIX) {
            (modifiers.abs, modifiers.op_sel_hi_flip) = (mask(Field::NegHi), mask(Field::OpSelHi));
        } else if self.family == Family::Vop3p {
            modifiers.neg_hi = mask(Field::NegHi);
            modifiers.op_sel_hi_flip = mask(Field::OpSelHi) ^ sources;
        }
        Ok(())
    }

    fn sdwa(&mut self) -> Decoded<Sdwa> {
        let compares = self.family == Family::Vopc;
        self.extend(if compares { &SDWA_COMPARE_WORD } else { &SDWA_WORD })?;
        let select = |field| numbered(&syntax::SELECTS, self.fields[field]);
        let mut sdwa = Sdwa { sext: self.fields[Field::Sext] as u8, ..Sdwa::default() };
        sdwa.sources[0] = select(Field::Select0)?;
        if self.family != Family::Vop1 {
            sdwa.sources[1] = select(Field::Select1)?;
        }
        if !compares {
            sdwa.result = select(Field::DstSelect)?;
            sdwa.unused = numbered(&syntax::UNUSED, self.fields[Field::DstUnused])?;
        }
        Ok(sdwa)
    }

    fn dpp(&mut self) -> Decoded<Dpp> {
        self.extend(&DPP_WORD)?;
        let control = DppControl(self.fields[Field::Control] as u16);
        if !control.exists_on(self.subtarget) {
            return Err(UNKNOWN_BITS);
        }
        let [row_mask, bank_mask] =
            [Field::RowMask, Field::BankMask].map(|it| self.fields[it] as u8);
        Ok(Dpp { control, row_mask, bank_mask, bound_ctrl: self.is_set(Field::BoundCtrl) })
    }
}

/// The tables of spellings list their values in the order of their codes.
fn numbered<T: Copy>(table: &[(&str, T)], code: u32) -> Decoded<T> {
    table.get(code as usize).map(|row| row.1).ok_or(UNKNOWN_BITS)
}
