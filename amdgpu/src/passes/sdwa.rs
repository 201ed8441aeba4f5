//! Uses sub-dword addressing (SDWA), by which an instruction reads a byte or a half of a register
//! in place. It takes machine code on virtual registers, and folds each extraction of such a field
//! into its users.
//!
//! Nearly every 32-bit encoding can do this on either source, so it is one pass over instructions
//! and not an arm for each pair of ops.

use crate::target::isa::{self, Format};
use crate::target::mir::{Bank, VirtualFunction};
use crate::target::mir::{Encoding, File, Inst, Modifiers, Operand, Reg, Sdwa, Select};
use crate::target::subtarget::{Feature, Subtarget};

/// A part of a register that an instruction extracts.
#[derive(Clone, Copy)]
struct Field {
    whole: Reg,
    select: Select,
    is_signed: bool,
}

const SELECTS: [Select; 6] =
    [Select::Byte0, Select::Byte1, Select::Byte2, Select::Byte3, Select::Word0, Select::Word1];

fn field(inst: &Inst) -> Option<Field> {
    use Operand::{Constant, Reg};
    let is = |opcode| inst.opcode == opcode;
    let (whole, low, width) = match inst.uses[..] {
        [Constant(count), Reg(whole)]
            if is(isa::v_lshrrev_b32::OPCODE) || is(isa::v_ashrrev_i32::OPCODE) =>
        {
            (whole, count, 32 - count % 32)
        }
        [Constant(mask @ (0xff | 0xffff)), Reg(whole)]
        | [Reg(whole), Constant(mask @ (0xff | 0xffff))]
            if is(isa::v_and_b32::OPCODE) =>
        {
            (whole, 0, mask.count_ones().into())
        }
        [Reg(whole), Constant(low), Constant(width)]
            if is(isa::v_bfe_u32::OPCODE) || is(isa::v_bfe_i32::OPCODE) =>
        {
            (whole, low, width)
        }
        _ => return None,
    };
    let select = SELECTS.into_iter().find(|select| select.field() == (low as u32, width as u32))?;
    let is_signed = is(isa::v_ashrrev_i32::OPCODE) || is(isa::v_bfe_i32::OPCODE);
    (whole.file == File::VirtualVgpr && inst.modifiers == Modifiers::default()).then_some(Field {
        whole,
        select,
        is_signed,
    })
}

/// Whether an instruction's SDWA form could read a field as this source.
fn takes(inst: &Inst, index: usize, field: Field, subtarget: &Subtarget) -> bool {
    let (opcode, ty) = (inst.opcode, inst.opcode.source_type(index));
    opcode.format().is_valu()
        && opcode.matrix().is_none()
        && opcode.has_sdwa(subtarget)
        && inst.modifiers.encoding == Encoding::Any
        && inst.uses.len() <= 2
        && !opcode.writes_carry()
        && !(field.is_signed && ty.is_float())
        && (opcode.format() != Format::Vopc || !inst.modifiers.clamp)
        && !inst.has_literal(subtarget)
}

/// Folds each extraction whose users can all read its field in place. It is then dead.
pub(crate) fn fold(code: &mut VirtualFunction, subtarget: &Subtarget) {
    if !subtarget.has(Feature::Sdwa) {
        return;
    }
    let insts = || code.function.blocks.iter().flat_map(|block| &block.insts);
    let mut fields: Vec<Option<Field>> = Vec::new();
    for (def, field) in insts().filter_map(|inst| Some((*inst.defs.first()?, field(inst)?))) {
        fields.resize(code.unit_count(Bank::Vector), None);
        fields[def.index as usize] = Some(field);
    }
    if fields.is_empty() {
        return;
    }
    for inst in insts() {
        for (index, source) in inst.uses.iter().enumerate() {
            for unit in source
                .reg()
                .filter(|reg| reg.file == File::VirtualVgpr)
                .into_iter()
                .flat_map(crate::target::mir::units)
            {
                // This extraction may itself be folded into its users, which then read its source.
                // So that source must not be folded away too.
                fields[unit] = fields[unit]
                    .filter(|&known| takes(inst, index, known, subtarget) && field(inst).is_none());
            }
        }
    }
    for inst in code.function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        let mut sdwa = Sdwa::default();
        for (index, source) in inst.uses.iter_mut().enumerate() {
            if let Some(field) = source
                .reg()
                .filter(|reg| reg.file == File::VirtualVgpr)
                .and_then(|reg| fields[reg.index as usize])
            {
                (*source, sdwa.sources[index]) = (field.whole.into(), field.select);
                sdwa.sext |= u8::from(field.is_signed) << index;
            }
        }
        if sdwa != Sdwa::default() {
            inst.modifiers.encoding = Encoding::Sdwa(sdwa);
        }
    }
}
