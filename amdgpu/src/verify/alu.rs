//! Checks scalar and vector ALU instructions. It takes one instruction, and says whether its
//! operands have the right shape and whether its literals, modifiers and use of the constant bus
//! are legal on the chip.

use super::{Verdict, require};
use crate::target::isa::{self, Behaviour, Class, ConstantKind, Format, Traits, Ty};
use crate::target::mir::{Encoding, Inst, Omod, Operand, Reg};
use crate::target::subtarget::{Feature, Subtarget};

#[inline]
fn fits(reg: Reg, class: Class, ty: Ty, subtarget: &Subtarget) -> bool {
    let file_fits = match class {
        Class::Scc => return reg.is_scc(),
        Class::Any => !reg.is_scc() && !reg.is_accumulator(),
        Class::Vgpr => reg.is_vector() && !reg.is_accumulator(),
        Class::Accumulator => reg.is_accumulator(),
        Class::Scalar | Class::Mask => reg.is_scalar(),
        Class::Vcc => reg.is_scalar() && (reg.is_virtual() || reg.index == Reg::VCC.index),
        Class::Immediate => false,
    };
    file_fits && (reg.count == ty.registers(subtarget) || reg.is_null())
}

pub(super) fn shape(inst: &Inst, subtarget: &Subtarget) -> Verdict {
    let opcode = inst.opcode;
    let saves_exec = matches!(opcode.behaviour(), Behaviour::SaveExec);
    let swaps = opcode.has(Traits::SWAPS);
    let (result, ty) = (opcode.result_class(), opcode.result_type());
    let expected = [
        (ty != Ty::Void, result, ty),
        (
            saves_exec
                || swaps
                || inst.compares_into_exec() && !subtarget.has(Feature::CmpxWritesOnlyExec),
            result,
            ty,
        ),
        (opcode.writes_carry(), Class::Mask, Ty::Bit),
        (opcode.writes_scc() && result != Class::Scc, Class::Scc, Ty::Bit),
    ];
    let mut defs = inst.defs.iter();
    for (is_present, class, ty) in expected {
        if !is_present {
            continue;
        }
        let def = defs.next().ok_or("it has too few defs")?;
        require(
            fits(*def, class, ty, subtarget),
            "a def is in the wrong file or has the wrong size",
        )?;
    }
    require(defs.next().is_none(), "it has too many defs")?;

    let least = opcode.arity() + usize::from(opcode.has(Traits::READS_M0) || swaps);
    let may_keep_old =
        opcode.format().is_valu() && result == Class::Vgpr && opcode.tied_source().is_none();
    require(inst.uses.len() >= least, "it has too few sources")?;
    require(
        inst.uses.len() <= least + usize::from(may_keep_old) || opcode.ends_flow(),
        "it has too many sources",
    )?;
    let checked = if opcode.ends_flow() { least } else { inst.uses.len() };
    for (index, &source) in inst.uses[..checked].iter().enumerate() {
        let class = inst.source_class(index);
        let allowed = match source {
            Operand::Reg(reg) => fits(reg, class, inst.source_type(index), subtarget),
            Operand::Constant(_) => matches!(class, Class::Any | Class::Scalar | Class::Immediate),
            Operand::Symbol { .. } => matches!(class, Class::Any | Class::Scalar),
            Operand::Off | Operand::Block(_) => false,
        };
        require(allowed, "a source is of the wrong kind or size")?;
    }
    Ok(())
}

/// The instruction's one literal and its position, if it has any.
#[inline]
fn literal(inst: &Inst, subtarget: &Subtarget) -> Result<Option<usize>, &'static str> {
    let mut found: Option<(usize, Operand)> = None;
    for (index, &source) in inst.uses.iter().enumerate().take(inst.opcode.arity()) {
        let word = match source {
            Operand::Symbol { .. } => source,
            Operand::Constant(bits) => {
                let (ty, is_field) =
                    (inst.source_type(index), inst.opcode.source_class(index) == Class::Immediate);
                match ty.constant_kind(bits, subtarget) {
                    _ if is_field && !ty.is_float() => continue,
                    ConstantKind::Inline if !is_field => continue,
                    ConstantKind::TooWide => return Err("a constant does not fit a literal"),
                    _ if ty == Ty::F64 => Operand::Constant(bits >> 32),
                    _ => Operand::Constant(bits & ((1 << ty.bits().min(32)) - 1)),
                }
            }
            _ => continue,
        };
        require(found.is_none_or(|(_, other)| other == word), "it has two different literals")?;
        found = Some((index, word));
    }
    Ok(found.map(|(index, _)| index))
}

pub(super) fn scalar_limits(inst: &Inst, subtarget: &Subtarget) -> Verdict {
    if inst.opcode.format() == Format::Sopk {
        let bits = inst.uses.last().and_then(|last| last.constant()).unwrap_or_default();
        let in_range = match inst.opcode.has(Traits::UNSIGNED_CONSTANT) {
            true => u16::try_from(bits as u32).is_ok(),
            false => i16::try_from(bits as i32).is_ok(),
        };
        require(in_range, "its constant does not fit 16 bits")?;
        require(
            inst.uses.len() == 1 || inst.uses[0].reg().is_some(),
            "its first source must be an SGPR",
        )?;
    }
    let register_sources = [
        (isa::s_setreg_b32::OPCODE, 1),
        (isa::s_setpc_b64::OPCODE, 0),
        (isa::s_movrels_b32::OPCODE, 0),
    ];
    if let Some((_, index)) =
        register_sources.into_iter().find(|(opcode, _)| *opcode == inst.opcode)
    {
        require(inst.uses[index].reg().is_some(), "its source must be in SGPRs")?;
    }
    literal(inst, subtarget).map(drop)
}

pub(super) fn vector_limits(inst: &Inst, subtarget: &Subtarget) -> Verdict {
    let literal = literal(inst, subtarget)?;
    constant_bus(inst, literal.is_some(), subtarget)?;
    modifiers(inst, subtarget)?;
    let (opcode, modifiers) = (inst.opcode, &inst.modifiers);
    let has_output_modifier = modifiers.clamp || modifiers.omod != Omod::None;
    match modifiers.encoding {
        Encoding::Any | Encoding::E64 => {
            require(!opcode.has(Traits::SHORT_ONLY), "it has no 64-bit encoding")?;
            let takes_literal = subtarget.has(Feature::Vop3Literal) && opcode.takes_literal();
            require(literal.is_none() || takes_literal, "its 64-bit encoding takes no literal")
        }
        Encoding::E32 => {
            require(opcode.has_e32(subtarget), "it has no 32-bit encoding")?;
            let is_plain =
                modifiers.neg | modifiers.abs | modifiers.op_sel == 0 && !has_output_modifier;
            require(is_plain, "its 32-bit encoding takes no modifier")?;
            short_operands(inst, subtarget)
        }
        Encoding::Dpp(dpp) => {
            require(subtarget.has(Feature::Dpp), "the chip has no DPP")?;
            require(opcode.has_dpp(subtarget), "it has no DPP form")?;
            require(
                modifiers.op_sel == 0 && !has_output_modifier,
                "its DPP form takes only neg and abs",
            )?;
            require(dpp.control.exists_on(subtarget), "the chip lacks its DPP control")?;
            short_operands(inst, subtarget)
        }
        Encoding::Sdwa(sdwa) => {
            require(opcode.has_sdwa(subtarget), "it has no SDWA form")?;
            require(
                literal.is_none() && modifiers.op_sel == 0,
                "its SDWA form takes no literal or op_sel",
            )?;
            let extends_float =
                (0..2).any(|index| sdwa.sext >> index & 1 == 1 && opcode.takes_neg(index));
            require(!extends_float, "only an integer source can be sign-extended")?;
            require(opcode.format() == Format::Vopc || masks_are_vcc(inst), "its masks must be vcc")
        }
    }
}

/// One SGPR counts once however often it is read, and a mask counts even where assembly hides it.
#[inline]
fn constant_bus(inst: &Inst, has_literal: bool, subtarget: &Subtarget) -> Verdict {
    // The lane number of `v_writelane_b32` does not use the bus if it is in m0.
    let is_free =
        |reg: &Reg| reg.is_null() || *reg == Reg::M0 && inst.opcode == isa::v_writelane_b32::OPCODE;
    let is_new_read = |&(index, source): &(usize, &Operand)| {
        source.reg().is_some_and(|reg| reg.is_scalar() && !is_free(&reg))
            && !inst.uses[..index].contains(source)
    };
    let reads =
        inst.uses.iter().enumerate().filter(is_new_read).count() as u32 + u32::from(has_literal);
    require(reads <= inst.opcode.constant_bus_limit(subtarget), "it exceeds the constant bus limit")
}

#[inline]
fn modifiers(inst: &Inst, subtarget: &Subtarget) -> Verdict {
    let (opcode, modifiers) = (inst.opcode, &inst.modifiers);
    if modifiers.neg | modifiers.abs | modifiers.neg_hi != 0 {
        let all = |mask: u8, takes: &dyn Fn(usize) -> bool| {
            (0..8).all(|index| mask >> index & 1 == 0 || takes(index))
        };
        require(all(modifiers.neg, &|index| opcode.takes_neg(index)), "a source takes no neg")?;
        require(all(modifiers.abs, &|index| opcode.takes_abs(index)), "a source takes no abs")?;
        require(
            all(modifiers.neg_hi, &|index| {
                matches!(opcode.source_type(index), Ty::F16x2 | Ty::F32x2)
            }),
            "a source takes no neg_hi",
        )?;
    }
    require(!modifiers.clamp || opcode.takes_clamp(subtarget), "it takes no clamp")?;
    require(modifiers.omod == Omod::None || opcode.takes_omod(), "it takes no output modifier")?;
    // Those with a tied fourth source are `v_permlane16` and its kin, which keep two flags there.
    let has_flags = opcode.tied_source() == Some(3) && modifiers.op_sel < 4;
    require(modifiers.op_sel == 0 || opcode.takes_op_sel() || has_flags, "it takes no op_sel")?;
    require(
        modifiers.op_sel_hi_flip == 0 || opcode.format() == Format::Vop3p && opcode.takes_op_sel(),
        "it takes no op_sel_hi",
    )
}

fn masks_are_vcc(inst: &Inst) -> bool {
    let is_vcc = |mask: Reg| mask.is_virtual() || mask.index == Reg::VCC.index;
    let read = (inst.opcode.source_class(2) == Class::Mask).then(|| inst.uses[2].reg()).flatten();
    let written = match inst.opcode.format() {
        Format::Vopc => Some(inst.defs[0]).filter(|mask| !mask.overlaps(Reg::EXEC)),
        _ => inst.defs.get(1).copied().filter(|_| inst.opcode.writes_carry()),
    };
    read.is_none_or(is_vcc) && written.is_none_or(is_vcc)
}

fn short_operands(inst: &Inst, subtarget: &Subtarget) -> Verdict {
    let has_second = inst.opcode.arity() > 1 && inst.opcode.source_class(1) != Class::Immediate;
    require(!has_second || inst.uses[1].is_vector(), "its second source must be a VGPR")?;
    require(masks_are_vcc(inst), "its masks must be vcc")?;
    let is_out_of_reach = subtarget.has(Feature::True16) && inst.has_high_half_register();
    require(!is_out_of_reach, "its 16-bit operands must be below v128")
}
