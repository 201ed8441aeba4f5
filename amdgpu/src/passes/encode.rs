//! Chooses each instruction's shortest encoding. It takes one instruction whose encoding is still
//! open, and settles it. To reach a 32-bit form it may commute the sources or switch to an
//! equivalent opcode.

use crate::target::isa::{self, Class, ConstantKind, Format, Opcode, Traits, Ty};
use crate::target::mir::{Encoding, Inst, Omod, Operand, Reg};
use crate::target::subtarget::{Feature, Subtarget};

/// A three-source multiply-add and its 32-bit forms.
struct MultiplyAdd {
    general: Opcode,
    /// The addend is the destination.
    accumulating: Opcode,
    literal_addend: Opcode,
    literal_factor: Opcode,
}

static MULTIPLY_ADDS: [MultiplyAdd; 2] = [
    MultiplyAdd {
        general: isa::v_mad_f32::OPCODE,
        accumulating: isa::v_mac_f32::OPCODE,
        literal_addend: isa::v_madak_f32::OPCODE,
        literal_factor: isa::v_madmk_f32::OPCODE,
    },
    MultiplyAdd {
        general: isa::v_fma_f32::OPCODE,
        accumulating: isa::v_fmac_f32::OPCODE,
        literal_addend: isa::v_fmaak_f32::OPCODE,
        literal_factor: isa::v_fmamk_f32::OPCODE,
    },
];

/// Each scalar instruction with its forms for a signed and an unsigned 16-bit last source.
static SHORT_CONSTANTS: [(Opcode, Option<Opcode>, Option<Opcode>); 15] = {
    use isa::*;
    [
        (s_mov_b32::OPCODE, Some(s_movk_i32::OPCODE), None),
        (s_add_i32::OPCODE, Some(s_addk_i32::OPCODE), None),
        (s_mul_i32::OPCODE, Some(s_mulk_i32::OPCODE), None),
        (s_cmp_eq_u32::OPCODE, Some(s_cmpk_eq_i32::OPCODE), Some(s_cmpk_eq_u32::OPCODE)),
        (s_cmp_eq_i32::OPCODE, Some(s_cmpk_eq_i32::OPCODE), Some(s_cmpk_eq_u32::OPCODE)),
        (s_cmp_lg_u32::OPCODE, Some(s_cmpk_lg_i32::OPCODE), Some(s_cmpk_lg_u32::OPCODE)),
        (s_cmp_lg_i32::OPCODE, Some(s_cmpk_lg_i32::OPCODE), Some(s_cmpk_lg_u32::OPCODE)),
        (s_cmp_lt_i32::OPCODE, Some(s_cmpk_lt_i32::OPCODE), None),
        (s_cmp_le_i32::OPCODE, Some(s_cmpk_le_i32::OPCODE), None),
        (s_cmp_gt_i32::OPCODE, Some(s_cmpk_gt_i32::OPCODE), None),
        (s_cmp_ge_i32::OPCODE, Some(s_cmpk_ge_i32::OPCODE), None),
        (s_cmp_lt_u32::OPCODE, None, Some(s_cmpk_lt_u32::OPCODE)),
        (s_cmp_le_u32::OPCODE, None, Some(s_cmpk_le_u32::OPCODE)),
        (s_cmp_gt_u32::OPCODE, None, Some(s_cmpk_gt_u32::OPCODE)),
        (s_cmp_ge_u32::OPCODE, None, Some(s_cmpk_ge_u32::OPCODE)),
    ]
};

/// Replaces [`Encoding::Any`] by the shortest legal encoding. A lane mask in a virtual register is
/// assumed to end up in `vcc`.
#[inline]
pub(crate) fn choose(inst: &mut Inst, subtarget: &Subtarget) {
    let format = inst.opcode.format();
    if inst.uses.len() < inst.opcode.arity() {
        return;
    }
    if format == Format::Sop {
        shorten_constant(inst, subtarget);
    } else if format.is_valu() && inst.modifiers.encoding == Encoding::Any {
        match format {
            Format::Vop3p => inline_splats(inst, subtarget),
            Format::Vop3 => shorten_multiply_add(inst, subtarget),
            _ => {}
        }
        let is_short = inst.opcode.has(Traits::SHORT_ONLY) || make_short(inst, subtarget);
        inst.modifiers.encoding = if is_short { Encoding::E32 } else { Encoding::E64 };
    }
}

fn has_modifiers(inst: &Inst) -> bool {
    let modifiers = &inst.modifiers;
    modifiers.neg | modifiers.abs | modifiers.op_sel != 0
        || modifiers.clamp
        || modifiers.omod != Omod::None
}

/// Commutes the instruction if that is what its 32-bit encoding takes.
fn make_short(inst: &mut Inst, subtarget: &Subtarget) -> bool {
    let opcode = inst.opcode;
    if !opcode.has_e32(subtarget) || has_modifiers(inst) {
        return false;
    }
    let is_vcc =
        |mask: Reg| mask.is_virtual() || mask.overlaps(Reg::VCC) && mask.index == Reg::VCC.index;
    let masks_fit = match (opcode.format(), &inst.defs[..]) {
        (Format::Vopc, &[mask, ..]) => is_vcc(mask) || mask.overlaps(Reg::EXEC),
        (_, &[_, carry]) => is_vcc(carry),
        _ => true,
    } && (opcode.source_class(2) != Class::Mask
        || inst.uses[2].reg().is_some_and(is_vcc));
    if !masks_fit || subtarget.has(Feature::True16) && inst.has_high_half_register() {
        return false;
    }
    opcode.arity() < 2
        || inst.uses[1].is_vector()
        || inst.uses[0].is_vector() && inst.commute(subtarget)
}

fn is_literal(operand: Operand, ty: Ty, subtarget: &Subtarget) -> bool {
    operand
        .constant()
        .is_some_and(|bits| ty.constant_kind(bits, subtarget) == ConstantKind::Literal)
}

/// Whether an instruction would have a 32-bit form if it wrote the register of its addend.
pub(crate) fn can_accumulate(inst: &Inst, subtarget: &Subtarget) -> bool {
    let forms = MULTIPLY_ADDS.iter().find(|forms| forms.general == inst.opcode);
    forms.is_some_and(|forms| forms.accumulating.exists_on(subtarget)) && !has_modifiers(inst)
}

fn shorten_multiply_add(inst: &mut Inst, subtarget: &Subtarget) {
    let Some(forms) = MULTIPLY_ADDS.iter().find(|forms| forms.general == inst.opcode) else {
        return;
    };
    let (&[a, b, c], &[def], false) = (&inst.uses[..], &inst.defs[..], has_modifiers(inst)) else {
        return;
    };
    let is_literal = |operand| is_literal(operand, Ty::F32, subtarget);
    let (a, b) = if b.is_vector() || !a.is_vector() { (a, b) } else { (b, a) };
    let (opcode, uses) = match () {
        _ if b.is_vector() && c == def.into() => (forms.accumulating, [a, b, c]),
        _ if b.is_vector() && is_literal(c) => (forms.literal_addend, [a, b, c]),
        _ if c.is_vector() && is_literal(a) => (forms.literal_factor, [b, a, c]),
        _ if c.is_vector() && is_literal(b) => (forms.literal_factor, [a, b, c]),
        _ => return,
    };
    if opcode.exists_on(subtarget) {
        inst.opcode = opcode;
        inst.uses.copy_from_slice(&uses);
    }
}

/// An inline constant fills only the low half, so both lanes are made to read that.
fn inline_splats(inst: &mut Inst, subtarget: &Subtarget) {
    for index in 0..inst.opcode.arity() {
        let splat = |bits| inst.source_type(index).inline_splat(bits, subtarget);
        if let Some(lane) = inst.uses[index].constant().and_then(splat) {
            inst.uses[index] = Operand::Constant(lane);
            inst.modifiers.op_sel &= !(1 << index);
            inst.modifiers.op_sel_hi_flip |= 1 << index;
        }
    }
}

fn shorten_constant(inst: &mut Inst, subtarget: &Subtarget) {
    let Some(&last @ Operand::Constant(bits)) = inst.uses.last() else { return };
    let first_is_register = inst.uses.len() == 1 || inst.uses[0].reg().is_some();
    if !first_is_register || !is_literal(last, Ty::I32, subtarget) {
        return;
    }
    let Some(&(_, signed, unsigned)) = SHORT_CONSTANTS.iter().find(|row| row.0 == inst.opcode)
    else {
        return;
    };
    let signed = signed.filter(|_| i16::try_from(bits as i32).is_ok());
    let short = signed.or(unsigned.filter(|_| u16::try_from(bits as u32).is_ok()));
    let is_in_place = inst.uses[0].reg() == inst.defs.first().copied();
    let fits = |short: &Opcode| {
        short.exists_on(subtarget) && (short.tied_source().is_none() || is_in_place)
    };
    inst.opcode = short.filter(fits).unwrap_or(inst.opcode);
}
