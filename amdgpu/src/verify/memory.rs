//! Checks memory instructions. It takes one instruction, and says whether its address and data
//! registers have the right kinds and sizes, and whether the chip has its addressing mode and
//! offset.

use super::{Verdict, require};
use crate::target::isa::{self, Behaviour, ConstantKind, Format, Part, Traits, Ty};
use crate::target::mir::{Access, BufferMode, Inst, Operand, Reg};
use crate::target::subtarget::{Feature, Subtarget};

fn is_vector(operand: Operand, count: u8) -> bool {
    operand.reg().is_some_and(|reg| reg.is_vector() && reg.count == count)
}

fn is_scalar(operand: Operand, count: u8) -> bool {
    operand.reg().is_some_and(|reg| reg.is_scalar() && reg.count == count)
}

fn is_off(operand: Operand) -> bool {
    operand == Operand::Off
}

pub(super) fn shape(inst: &Inst, subtarget: &Subtarget) -> Verdict {
    require(inst.uses.len() == 4 && inst.defs.len() <= 1, "it has the wrong number of operands")?;
    let access = inst.access();
    require(address_fits(inst, &access, subtarget), "its address registers do not fit its format")?;
    let in_accumulators = |operand: Operand| operand.reg().map(Reg::is_accumulator);
    let second = if inst.opcode.format() == Format::Ds { access.extra } else { Operand::Off };
    let files = [access.dst.map_or(Operand::Off, Operand::Reg), access.data, second];
    let files = files.map(in_accumulators);
    require(
        in_accumulators(access.vaddr) != Some(true)
            && !(files.contains(&Some(true)) && files.contains(&Some(false))),
        "only all of its data together can be in accumulator registers",
    )?;
    require(data_fits(inst, &access), "its data is in the wrong file or has the wrong size")
}

fn address_fits(inst: &Inst, access: &Access, subtarget: &Subtarget) -> bool {
    let Access { vaddr, saddr, extra, .. } = *access;
    let has = |feature| subtarget.has(feature);
    match inst.opcode.format() {
        Format::Smem if matches!(inst.opcode.behaviour(), Behaviour::Special) => {
            [vaddr, saddr, extra].into_iter().all(is_off) && access.offset == 0
        }
        Format::Smem => {
            let base = if inst.opcode.has(Traits::RESOURCE) { 4 } else { 2 };
            is_off(vaddr) && is_scalar(saddr, base) && (is_off(extra) || is_scalar(extra, 1))
        }
        Format::Ds => {
            let is_m0 = saddr.reg().is_some_and(|reg| reg == Reg::M0 || reg.is_virtual());
            is_vector(vaddr, 1) && (is_off(saddr) || is_m0)
        }
        Format::Buffer => {
            let width = match inst.modifiers.buffer {
                BufferMode::Offset | BufferMode::Index => 1,
                BufferMode::Address64 if !has(Feature::BufferAddress64) => return false,
                BufferMode::IndexAndOffset | BufferMode::Address64 => 2,
            };
            let is_inline = |bits| match has(Feature::RegisterBufferOffset) {
                true => bits == 0,
                false => Ty::I32.constant_kind(bits, subtarget) == ConstantKind::Inline,
            };
            (is_off(vaddr) || is_vector(vaddr, width))
                && is_scalar(saddr, 4)
                && (is_off(extra) || is_scalar(extra, 1) || extra.constant().is_some_and(is_inline))
        }
        _ if !is_off(extra) => false,
        Format::Global if !is_off(saddr) => is_vector(vaddr, 1) && is_scalar(saddr, 2),
        Format::Scratch => match (is_off(vaddr), is_off(saddr)) {
            (true, true) => has(Feature::ScratchWithoutBase),
            (true, false) => is_scalar(saddr, 1),
            (false, true) => is_vector(vaddr, 1),
            (false, false) => {
                has(Feature::ScratchTwoBases) && is_vector(vaddr, 1) && is_scalar(saddr, 1)
            }
        },
        _ => is_vector(vaddr, 2) && is_off(saddr),
    }
}

fn data_fits(inst: &Inst, access: &Access) -> bool {
    let (opcode, is_lds) = (inst.opcode, inst.opcode.format() == Format::Ds);
    let dst = access.dst.map_or(Operand::Off, Operand::Reg);
    // The number of registers in the result, the data and the second data; zero for none.
    let [result, data, second] = match opcode.behaviour() {
        Behaviour::Load { bytes, .. } if opcode.format() == Format::Smem => {
            return is_scalar(dst, bytes.div_ceil(4)) && is_off(access.data);
        }
        Behaviour::Special if opcode.format() == Format::Smem => {
            return is_scalar(dst, 2) && is_off(access.data);
        }
        Behaviour::Load { bytes, part, .. } => {
            [bytes.div_ceil(4), u8::from(part != Part::Whole && !is_off(access.data)), 0]
        }
        Behaviour::ToLds { .. } => return is_off(dst) && access.data == Reg::M0.into(),
        Behaviour::Store { bytes, .. } => [0, bytes.div_ceil(4), 0],
        Behaviour::Pair { bytes, stores: true, .. } => [0, bytes / 4, bytes / 4],
        Behaviour::Pair { bytes, .. } => [bytes / 2, 0, 0],
        Behaviour::Atomic { bytes, .. } => {
            let returns = !is_off(dst) || opcode.has(Traits::ALWAYS_RETURNS);
            let (size, compares) = (bytes / 4, opcode.has(Traits::COMPARES));
            let data = if compares && !is_lds { 2 * size } else { size };
            [size * u8::from(returns), data, size * u8::from(compares)]
        }
        _ => [1, u8::from(opcode != isa::ds_swizzle_b32::OPCODE), 0],
    };
    let holds =
        |operand, count| if count == 0 { is_off(operand) } else { is_vector(operand, count) };
    holds(dst, result) && holds(access.data, data) && (!is_lds || holds(access.extra, second))
}

pub(super) fn limits(inst: &Inst, subtarget: &Subtarget) -> Verdict {
    let (access, format) = (inst.access(), inst.opcode.format());
    let offset_fits = match inst.opcode.behaviour() {
        Behaviour::Pair { stride, .. } => {
            [access.offset, inst.modifiers.offset1].iter().all(|offset| {
                offset % i32::from(stride) == 0 && (0..256).contains(&(offset / i32::from(stride)))
            })
        }
        _ => subtarget.offset_range(format).contains(&access.offset),
    };
    require(offset_fits, "its offset is out of range")?;
    match format {
        Format::Smem => {
            require(access.offset % 4 == 0, "its offset is not a multiple of four")?;
            let has_both = access.offset != 0 && !is_off(access.extra);
            require(!has_both || subtarget.has(Feature::ScalarTwoOffsets), "it has two offsets")?;
            let is_reserved =
                access.dst.is_some_and(|dst| dst == Reg::M0 || dst.overlaps(Reg::EXEC));
            require(!is_reserved, "a scalar load cannot write m0 or exec")
        }
        Format::Ds
            if subtarget.has(Feature::LdsLimitInM0)
                && inst.opcode != isa::ds_swizzle_b32::OPCODE =>
        {
            require(!is_off(access.saddr), "it must read the LDS limit from m0")
        }
        _ => Ok(()),
    }
}
