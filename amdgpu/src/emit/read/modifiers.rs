//! Reads the words after an instruction's operands, such as `clamp` or `offset:16`, and sets the
//! instruction's fields from them. It also turns operands with a syntax of their own, such as
//! `vmcnt(0)`, into constants.

use super::Parsed;
use super::words::{self, lookup, number};
use crate::emit::layouts::Encodings;
use crate::emit::syntax;
use crate::target::isa::matrix::Control;
use crate::target::isa::{Behaviour, Format, Traits};
use crate::target::mir::{
    BufferMode, Counts, Dependency, Dpp, DppControl, Encoding, HardwareField, Inst, Modifiers,
    Policy, Scope, Sdwa, Select,
};
use crate::target::subtarget::{Feature, Subtarget};

/// Whether a word can only be a modifier.
pub(super) fn is_modifier(word: &str) -> bool {
    const BARE: &[&str] = &[
        "clamp",
        "sc0",
        "sc1",
        "nt",
        "glc",
        "slc",
        "dlc",
        "offen",
        "idxen",
        "addr64",
        "done",
        "compr",
        "vm",
        "row_mirror",
        "row_half_mirror",
    ];
    let has_value = |(name, _): (&str, &str)| !name.contains(['[', '(', '"']);
    BARE.contains(&word) || word.split_once(':').is_some_and(has_value)
}

/// The numbers of `[a,b,..]`, packed `width` bits each.
fn list(text: &str, width: u32) -> Parsed<u8> {
    let items = words::split(text.trim_start_matches('[').trim_end_matches(']'), b",");
    items.iter().zip(0..4).try_fold(0, |bits, (item, index)| {
        Ok(bits | (number::<u8>(item)? & ((1 << width) - 1)) << (index * width))
    })
}

pub(super) fn apply(inst: &mut Inst, word: &str, subtarget: &Subtarget) -> Parsed<()> {
    let (name, value) = word.split_once(':').unwrap_or((word, ""));
    let has_policy = inst.opcode.format().is_memory() || inst.opcode.has(Traits::SCOPED);
    let known = match inst.opcode.format() {
        _ if has_policy && let Some(bits) = cache_bits(inst, name, value, subtarget) => {
            inst.modifiers.policy = inst.modifiers.policy | bits;
            true
        }
        format if format.is_memory() => memory(inst, name, value)?,
        Format::Matrix => matrix(inst, name, value)?,
        format if format.is_valu() => vector(inst, word, name, value)?,
        Format::Export => {
            let export = &mut inst.modifiers.export;
            let flags = [
                ("done", &mut export.done),
                ("compr", &mut export.compressed),
                ("vm", &mut export.valid_mask),
            ];
            flags
                .into_iter()
                .find(|(known, _)| *known == word)
                .map(|(_, flag)| *flag = true)
                .is_some()
        }
        _ => false,
    };
    if known { Ok(()) } else { Err(format!("this instruction takes no `{word}`")) }
}

fn cache_bits(inst: &Inst, name: &str, value: &str, subtarget: &Subtarget) -> Option<Policy> {
    let position =
        |words: &[&str], word| words.iter().position(|it| *it == word).map(|it| it as u8);
    match name {
        _ if !subtarget.has(Feature::ScopeField) => {
            lookup(&syntax::cache_words(inst, subtarget), name)
        }
        "scope" => Some(Policy(0).with_scope(position(&syntax::SCOPES, value)?)),
        // One hint has another name at the widest scope.
        "th" => [Scope::ComputeUnit, Scope::System].into_iter().find_map(|scope| {
            let (prefix, hints) = syntax::temporal_hints(inst, scope as u8);
            position(&hints, value.strip_prefix(prefix).filter(|it| !it.is_empty())?).map(Policy)
        }),
        _ => None,
    }
}

fn memory(inst: &mut Inst, name: &str, value: &str) -> Parsed<bool> {
    let Modifiers { buffer, offset, offset1, .. } = &mut inst.modifiers;
    match (name, inst.opcode.behaviour()) {
        ("offset0", Behaviour::Pair { stride, .. }) => {
            *offset = i32::from(number::<u8>(value)?) * i32::from(stride)
        }
        ("offset1", Behaviour::Pair { stride, .. }) => {
            *offset1 = i32::from(number::<u8>(value)?) * i32::from(stride)
        }
        ("offset", _) if let Some(pattern) = words::call(value, "swizzle") => {
            *offset = swizzle(pattern).ok_or_else(|| format!("unknown pattern `{pattern}`"))?;
        }
        ("offset", _) => *offset = number(value)?,
        ("offen", _) if *buffer == BufferMode::Index => *buffer = BufferMode::IndexAndOffset,
        _ => return Ok(lookup(&syntax::BUFFER_MODES, name).map(|mode| *buffer = mode).is_some()),
    }
    Ok(true)
}

/// The offset field of `ds_swizzle_b32`.
fn swizzle(text: &str) -> Option<i32> {
    let (mode, rest) = text.split_once(',')?;
    let numbers: Vec<i32> =
        rest.split(',').filter_map(|it| number::<u8>(it.trim()).ok()).map(i32::from).collect();
    let masks = |and: i32, or: i32, xor: i32| and & 31 | (or & 31) << 5 | (xor & 31) << 10;
    // The bits for which a mask such as "01pi0" has one of these letters.
    let marked = |letters: &str| {
        rest.trim_matches(['"', ' '])
            .chars()
            .take(5)
            .fold(0, |bits, it| bits << 1 | i32::from(letters.contains(it)))
    };
    Some(match (mode, &numbers[..]) {
        ("QUAD_PERM", [a, b, c, d]) => 0x8000 | a | b << 2 | c << 4 | d << 6,
        ("BITMASK_PERM", _) => masks(marked("pi"), marked("1"), marked("i")),
        ("SWAP", &[size]) => masks(31, 0, size),
        ("REVERSE", &[size]) => masks(31, 0, size - 1),
        ("BROADCAST", &[size, lane]) => masks(32 - size, lane, 0),
        ("ROTATE", &[direction, size]) => 0xc000 | masks(0, size, direction),
        ("FFT", &[mask]) => 0xe000 | mask,
        _ => return None,
    })
}

fn matrix(inst: &mut Inst, name: &str, value: &str) -> Parsed<bool> {
    match name {
        "clamp" => inst.set_control(Control::CLAMP, 1),
        "op_sel" if list(value, 1)? == 4 => inst.set_control(Control::HIGH_HALF, 1),
        "neg_lo" if let signs @ 0..4 = list(value, 1)?.into() => {
            inst.set_control(Control::SIGNED_A, signs);
            inst.set_control(Control::SIGNED_B, signs >> 1);
        }
        _ => match lookup(&syntax::MFMA_CONTROLS, name) {
            Some(field) if number::<u32>(value)? >> field.1 == 0 => {
                inst.set_control(field, number(value)?)
            }
            _ => return Ok(false),
        },
    }
    Ok(true)
}

fn vector(inst: &mut Inst, word: &str, name: &str, value: &str) -> Parsed<bool> {
    let (opcode, modifiers) = (inst.opcode, &mut inst.modifiers);
    let sources = (1 << opcode.arity()) - 1;
    let select =
        || lookup(&syntax::SELECTS, value).ok_or_else(|| format!("unknown part `{value}`"));
    match (name, &mut modifiers.encoding) {
        ("clamp", _) => modifiers.clamp = true,
        // It waits here until the sources before it have been read.
        ("bitop3", _) if opcode.has(Traits::TRUTH_TABLE) => {
            modifiers.offset = number::<u8>(value)?.into()
        }
        ("neg_lo", _) if opcode.has(Traits::SIGNS) => modifiers.offset = list(value, 1)?.into(),
        // gfx12 has this in place of SDWA.
        ("byte_sel", encoding) if opcode.arity() == 1 => {
            let byte = syntax::SELECTS[usize::from(number::<u8>(value)? & 3)].1;
            *encoding = Encoding::Sdwa(Sdwa { sources: [byte, Select::Dword], ..Sdwa::default() });
        }
        ("neg_lo", _) => modifiers.neg = list(value, 1)?,
        ("neg_hi", _) => modifiers.neg_hi = list(value, 1)?,
        ("op_sel", _) => {
            let bits = list(value, 1)?;
            modifiers.op_sel |=
                bits & sources | if bits > sources { Modifiers::RESULT_HIGH } else { 0 };
        }
        ("op_sel_hi", _) => {
            modifiers.op_sel_hi_flip =
                list(value, 1)? ^ if opcode.has(Traits::MIX) { 0 } else { sources };
        }
        ("dst_sel", Encoding::Sdwa(sdwa)) => sdwa.result = select()?,
        ("src0_sel", Encoding::Sdwa(sdwa)) => sdwa.sources[0] = select()?,
        ("src1_sel", Encoding::Sdwa(sdwa)) => sdwa.sources[1] = select()?,
        ("dst_unused", Encoding::Sdwa(sdwa)) => {
            return Ok(lookup(&syntax::UNUSED, value).map(|unused| sdwa.unused = unused).is_some());
        }
        ("row_mask", Encoding::Dpp(dpp)) => dpp.row_mask = number::<u32>(value)? as u8 & Dpp::ALL,
        ("bank_mask", Encoding::Dpp(dpp)) => dpp.bank_mask = number::<u32>(value)? as u8 & Dpp::ALL,
        // Both `bound_ctrl:0` and `bound_ctrl:1` set the bit.
        ("bound_ctrl", Encoding::Dpp(dpp)) => dpp.bound_ctrl = true,
        ("quad_perm", Encoding::Dpp(dpp)) => dpp.control = DppControl(list(value, 2)?.into()),
        (_, Encoding::Dpp(dpp)) if !matches!(name, "mul" | "div") => {
            let counted = lookup(&syntax::DPP_COUNTED, name).zip(number::<u16>(value).ok());
            let control = counted
                .map(|(first, count)| first + (count & 15))
                .or(lookup(&syntax::DPP_FIXED, word));
            return Ok(control.map(|control| dpp.control = DppControl(control)).is_some());
        }
        _ => return Ok(lookup(&syntax::OMODS, word).map(|omod| modifiers.omod = omod).is_some()),
    }
    Ok(true)
}

/// The operand of `s_waitcnt`.
pub(super) fn counts(words: &[&str], subtarget: &Subtarget) -> Parsed<u64> {
    let mut counts = Counts::NONE;
    for word in words.iter().filter(|word| **word != "&") {
        if let Some(bits) = words::integer(word) {
            counts = Encodings::of(subtarget).counts(bits as u32);
            continue;
        }
        let fields =
            [("vmcnt", &mut counts.vm), ("expcnt", &mut counts.exp), ("lgkmcnt", &mut counts.lgkm)];
        let found =
            fields.into_iter().find_map(|(name, count)| Some((words::call(word, name)?, count)));
        let (value, count) = found.ok_or_else(|| format!("unknown counter `{word}`"))?;
        *count = number(value)?;
    }
    Ok(counts.bits())
}

/// The operand of `s_waitcnt_depctr`.
pub(super) fn dependencies(words: &[&str]) -> Parsed<u64> {
    const FIELDS: [(&str, u64); 7] = [
        ("depctr_sa_sdst", Dependency::SCALAR_RESULTS.field()),
        ("depctr_va_vcc", Dependency::VECTOR_VCC.field()),
        ("depctr_vm_vsrc", 0x001c),
        ("depctr_hold_cnt", 0x0080),
        ("depctr_va_ssrc", 0x0100),
        ("depctr_va_sdst", Dependency::VECTOR_SGPRS.field()),
        ("depctr_va_vdst", Dependency::VECTOR_RESULTS.field()),
    ];
    words.iter().filter(|word| **word != "&").try_fold(Dependency::NO_WAIT, |bits, word| {
        match FIELDS.iter().find_map(|&(name, field)| Some((words::call(word, name)?, field))) {
            Some((count, field)) => {
                Ok(bits & !field
                    | u64::from(number::<u8>(count)?) << field.trailing_zeros() & field)
            }
            None => number(word),
        }
    })
}

/// `hwreg(..)`, `sendmsg(..)` or `gpr_idx(..)`.
pub(super) fn named_field(word: &str) -> Option<u64> {
    if let Some(message) = lookup(&syntax::MESSAGES, word) {
        return Some(message);
    }
    if let Some(operands) = words::call(word, "gpr_idx") {
        let bits = [("SRC0", 1), ("SRC1", 2), ("SRC2", 4), ("DST", 8)];
        return words::split(operands, b",")
            .iter()
            .try_fold(0, |all, name| Some(all | lookup(&bits, name)?));
    }
    let names = [
        ("HW_REG_MODE", 1),
        ("HW_REG_WAVE_MODE", 1),
        ("HW_REG_SH_MEM_BASES", 15),
        ("HW_REG_FLAT_SCR_LO", 20),
        ("HW_REG_FLAT_SCR_HI", 21),
    ];
    let parts = words::split(words::call(word, "hwreg")?, b",");
    let register =
        lookup(&names, parts.first()?).or(number(parts[0]).ok()).filter(|&id| id < 64)?;
    let field = match parts[1..] {
        [] => HardwareField::whole(register),
        [offset, width] => {
            HardwareField { register, offset: number(offset).ok()?, width: number(width).ok()? }
        }
        _ => return None,
    };
    (field.offset < 32 && (1..=32).contains(&field.width)).then(|| field.bits())
}
