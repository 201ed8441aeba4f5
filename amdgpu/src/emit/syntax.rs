//! The spellings that the assembly printer and reader share: named registers, modifiers, DPP
//! controls and export targets. Each table is read in both directions, so the two cannot disagree.

use crate::target::isa::{self, Behaviour, Class, Format, Opcode, Ty};
use crate::target::mir::{
    BufferMode, Inst, Message, Omod, Policy, Reg, Relocation, Select, Unused,
};
use crate::target::subtarget::{Feature, Generation, Subtarget};

/// The named SGPRs. Each half of a pair is its name with `_lo` or `_hi`.
pub(super) const SPECIAL_REGISTERS: [(&str, Reg); 8] = [
    ("vcc", Reg::VCC),
    ("exec", Reg::EXEC),
    ("m0", Reg::M0),
    ("null", Reg::NULL),
    ("ttmp2", Reg::TTMP2),
    ("flat_scratch", Reg::FLAT_SCRATCH),
    ("src_shared_base", Reg::SHARED_BASE),
    ("src_private_base", Reg::PRIVATE_BASE),
];

pub(super) const MESSAGES: [(&str, u64); 3] = [
    ("sendmsg(MSG_INTERRUPT)", Message::INTERRUPT),
    ("sendmsg(MSG_DEALLOC_VGPRS)", Message::DEALLOC_VGPRS),
    ("sendmsg(MSG_RTN_GET_DOORBELL)", Message::GET_DOORBELL),
];

pub(super) const RELOCATIONS: [(&str, Relocation); 6] = [
    ("@rel32@lo", Relocation::Rel32Lo),
    ("@rel32@hi", Relocation::Rel32Hi),
    ("@gotpcrel32@lo", Relocation::GotRel32Lo),
    ("@gotpcrel32@hi", Relocation::GotRel32Hi),
    ("@abs32@lo", Relocation::Abs32Lo),
    ("@abs32@hi", Relocation::Abs32Hi),
];

pub(super) const SELECTS: [(&str, Select); 7] = [
    ("BYTE_0", Select::Byte0),
    ("BYTE_1", Select::Byte1),
    ("BYTE_2", Select::Byte2),
    ("BYTE_3", Select::Byte3),
    ("WORD_0", Select::Word0),
    ("WORD_1", Select::Word1),
    ("DWORD", Select::Dword),
];

pub(super) const UNUSED: [(&str, Unused); 3] = [
    ("UNUSED_PAD", Unused::Pad),
    ("UNUSED_SEXT", Unused::Sext),
    ("UNUSED_PRESERVE", Unused::Preserve),
];

pub(super) const OMODS: [(&str, Omod); 3] =
    [("mul:2", Omod::Mul2), ("mul:4", Omod::Mul4), ("div:2", Omod::Div2)];

pub(super) const BUFFER_MODES: [(&str, BufferMode); 4] = [
    ("offen", BufferMode::Offset),
    ("idxen", BufferMode::Index),
    ("idxen offen", BufferMode::IndexAndOffset),
    ("addr64", BufferMode::Address64),
];

/// The DPP controls that take a count, each with its code for a count of zero.
pub(super) const DPP_COUNTED: [(&str, u16); 5] = [
    ("row_shl", 0x100),
    ("row_shr", 0x110),
    ("row_ror", 0x120),
    ("row_share", 0x150),
    ("row_xmask", 0x160),
];

pub(super) const DPP_FIXED: [(&str, u16); 8] = [
    ("wave_shl:1", 0x130),
    ("wave_rol:1", 0x134),
    ("wave_shr:1", 0x138),
    ("wave_ror:1", 0x13c),
    ("row_mirror", 0x140),
    ("row_half_mirror", 0x141),
    ("row_bcast:15", 0x142),
    ("row_bcast:31", 0x143),
];

/// Each kind of export target, with its first number and how many there are.
pub(super) const EXPORT_TARGETS: [(&str, u8, u8); 6] = [
    ("mrtz", 8, 1),
    ("mrt", 0, 8),
    ("null", 9, 1),
    ("pos", 12, 5),
    ("prim", 20, 1),
    ("param", 32, 32),
];

pub(super) fn word_for<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|(_, known)| *known == value).map_or("", |(word, _)| word)
}

/// Whether assembly shows this operand of an ALU instruction's op.
#[inline]
pub(super) fn shows_source(opcode: Opcode, index: usize) -> bool {
    opcode.tied_source() != Some(index)
        && !matches!(opcode.source_class(index), Class::Scc | Class::Vcc)
        && !(index == 1 && matches!(opcode.behaviour(), Behaviour::SaveExec))
}

/// The type by which the assembler chooses the code of an ALU source's constant. It takes the
/// exponent of `v_ldexp_f16` for a half.
pub(super) fn constant_type(inst: &Inst, index: usize) -> Ty {
    if inst.opcode == isa::v_ldexp_f16::OPCODE { Ty::F16 } else { inst.source_type(index) }
}

/// Whether an LDS compare-and-swap names the expected value before the new one.
pub(super) fn expects_first(opcode: Opcode, subtarget: &Subtarget) -> bool {
    opcode.has(isa::Traits::COMPARES) && subtarget.generation() < Generation::Gfx11
}

/// The cache bits that a memory instruction has on a chip, of those that its policy asks for.
#[inline]
pub(super) fn cache_bits(inst: &Inst, subtarget: &Subtarget) -> Policy {
    let (format, has) = (inst.opcode.format(), |bits| inst.modifiers.policy.has(bits));
    let [glc, slc, dlc] = match inst.opcode.behaviour() {
        // A load through a resource has the policy that the program gave it. On gfx7 a scalar load
        // has no bits for one.
        _ if format == Format::Smem && inst.opcode.has(isa::Traits::RESOURCE) => {
            [subtarget.generation() > Generation::Gfx7 && has(Policy::GLC), false, has(Policy::DLC)]
        }
        _ if !format.is_vmem() => return Policy(0),
        Behaviour::Atomic { .. } => [!inst.defs.is_empty(), has(Policy::SLC), false],
        Behaviour::Load { .. } if has(Policy::VOLATILE) => [true, has(Policy::SLC), true],
        _ => [Policy::GLC, Policy::SLC, Policy::DLC].map(has),
    };
    let only_if = |is_set, bit| if is_set { bit } else { Policy(0) };
    only_if(glc, Policy::GLC)
        | only_if(slc, Policy::SLC)
        | only_if(dlc && subtarget.has(Feature::DlcBit), Policy::DLC)
}

/// The bytes that one unit of a scalar load's offset stands for.
pub(super) fn scalar_offset_unit(subtarget: &Subtarget) -> i32 {
    if subtarget.generation() == Generation::Gfx7 { 4 } else { 1 }
}
