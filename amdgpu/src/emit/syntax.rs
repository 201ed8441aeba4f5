//! The spellings that the assembly printer and reader share: named registers, modifiers, DPP
//! controls and export targets. Each table is read in both directions, so the two cannot disagree.

use crate::target::isa::matrix::Control;
use crate::target::isa::{self, Behaviour, Class, Format, Opcode, Ty};
use crate::target::mir::{
    BufferMode, Inst, Message, Omod, Operand, Policy, Reg, Relocation, Scope, Select, Unused,
};
use crate::target::subtarget::{Feature, Generation, Subtarget};

/// The named SGPRs. Each half of a pair is its name with `_lo` or `_hi`.
pub(super) const SPECIAL_REGISTERS: [(&str, Reg); 11] = [
    ("vcc", Reg::VCC),
    ("exec", Reg::EXEC),
    ("m0", Reg::M0),
    ("null", Reg::NULL),
    ("ttmp2", Reg::TTMP2),
    ("ttmp7", Reg::TTMP7),
    ("ttmp8", Reg::TTMP8),
    ("ttmp9", Reg::TTMP9),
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

pub(super) const MFMA_CONTROLS: [(&str, Control); 3] =
    [("cbsz", Control::GROUP), ("abid", Control::SHARED_BLOCK), ("blgp", Control::LANE_PATTERN)];

/// By the value of gfx12's field.
pub(super) const SCOPES: [&str; 4] = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];

/// What gfx12's temporal hints start with, and the rest of each by its value.
pub(super) fn temporal_hints(inst: &Inst, scope: u8) -> (&'static str, [&'static str; 8]) {
    let bypass_or = |other| if scope == Scope::System as u8 { "BYPASS" } else { other };
    match inst.opcode.behaviour() {
        Behaviour::Atomic { .. } => {
            ("TH_ATOMIC_", ["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT", ""])
        }
        Behaviour::Store { .. } => {
            ("TH_STORE_", ["RT", "NT", "HT", bypass_or("WB"), "NT_RT", "RT_NT", "NT_HT", "NT_WB"])
        }
        _ => ("TH_LOAD_", ["RT", "NT", "HT", bypass_or("LU"), "NT_RT", "RT_NT", "NT_HT", ""]),
    }
}

/// The words for the cache bits of the chips before gfx12.
pub(super) fn cache_words(inst: &Inst, subtarget: &Subtarget) -> [(&'static str, Policy); 3] {
    match subtarget.has(Feature::ScopeBits) && inst.opcode.format() != Format::Smem {
        true => [("sc0", Policy::GLC), ("nt", Policy::SLC), ("sc1", Policy::SC1)],
        false => [("glc", Policy::GLC), ("slc", Policy::SLC), ("dlc", Policy::DLC)],
    }
}

/// Whether assembly gives it the number of the workgroup's barrier, which machine code leaves out.
pub(super) fn names_barrier(opcode: Opcode) -> bool {
    opcode == isa::s_barrier_signal::OPCODE || opcode == isa::s_barrier_wait::OPCODE
}

/// What CDNA calls `row_share`.
pub(super) const ROW_BROADCAST: &str = "row_newbcast";

/// The DPP controls that take a count, each with its code for a count of zero.
pub(super) const DPP_COUNTED: [(&str, u16); 6] = [
    ("row_shl", 0x100),
    ("row_shr", 0x110),
    ("row_ror", 0x120),
    ("row_share", 0x150),
    ("row_xmask", 0x160),
    (ROW_BROADCAST, 0x150),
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
        && !(index == 3 && (opcode.has(isa::Traits::TRUTH_TABLE) || opcode.has(isa::Traits::SIGNS)))
        && !(index == 1 && matches!(opcode.behaviour(), Behaviour::SaveExec))
}

/// Whether a source is a constant that always follows the instruction as a word of its own.
pub(super) fn is_always_literal(opcode: Opcode, index: usize) -> bool {
    opcode.source_class(index) == Class::Immediate && opcode.source_type(index).is_float()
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
    if subtarget.has(Feature::ScopeField) || subtarget.has(Feature::ScopeBits) {
        return scoped_bits(inst, subtarget);
    }
    let (format, has) = (inst.opcode.format(), |bits| inst.modifiers.policy.has(bits));
    let [glc, slc, dlc] = match inst.opcode.behaviour() {
        // A load through a resource has the policy that the program gave it. On gfx7 a scalar load
        // has no bits for one.
        _ if format == Format::Smem && inst.opcode.has(isa::Traits::RESOURCE) => {
            [subtarget.generation() > Generation::Gfx7 && has(Policy::GLC), false, has(Policy::DLC)]
        }
        _ if !format.is_vmem() => return Policy(0),
        Behaviour::Atomic { .. } => [!inst.defs.is_empty(), has(Policy::SLC), false],
        Behaviour::Load { .. } | Behaviour::ToLds { .. } if has(Policy::VOLATILE) => {
            [true, has(Policy::SLC), true]
        }
        _ => [Policy::GLC, Policy::SLC, Policy::DLC].map(has),
    };
    let only_if = |is_set, bit| if is_set { bit } else { Policy(0) };
    only_if(glc, Policy::GLC)
        | only_if(slc, Policy::SLC)
        | only_if(dlc && subtarget.has(Feature::DlcBit), Policy::DLC)
}

/// The same on the chips whose instructions have a scope.
fn scoped_bits(inst: &Inst, subtarget: &Subtarget) -> Policy {
    let (opcode, policy) = (inst.opcode, inst.modifiers.policy);
    let has_field = subtarget.has(Feature::ScopeField);
    let (scope, two) =
        (if has_field { Policy::SCOPE } else { Policy::SC1 }, Policy::GLC | Policy::SLC);
    let all = if has_field { scope | two | Policy::DLC } else { scope | two };
    let only = |bits: Policy| Policy(policy.0 & bits.0);
    let bits = match opcode.behaviour() {
        _ if opcode.has(isa::Traits::SCOPED) => {
            only(if has_field { scope } else { scope | Policy::GLC })
        }
        _ if opcode.format() == Format::Smem && opcode.has(isa::Traits::RESOURCE) => {
            only(if has_field { scope | two } else { Policy::GLC })
        }
        _ if !opcode.format().is_vmem() => Policy(0),
        Behaviour::Atomic { .. } if inst.defs.is_empty() => only(scope | Policy::SLC),
        Behaviour::Atomic { .. } => only(scope | Policy::SLC) | Policy::GLC,
        _ if policy.has(Policy::VOLATILE) => only(all) | Policy::reaching(Scope::System, subtarget),
        _ => only(all),
    };
    // The last hint is reserved for loads.
    let is_reserved = bits.0 & 7 == 7 && matches!(opcode.behaviour(), Behaviour::Load { .. });
    if is_reserved { Policy(bits.0 & !7) } else { bits }
}

/// Whether a load to LDS is written as the plain load, with `lds` at its end.
pub(super) fn has_lds_flag(opcode: isa::Opcode, subtarget: &Subtarget) -> bool {
    matches!(opcode.behaviour(), Behaviour::ToLds { .. })
        && opcode.code(subtarget).is_some_and(|code| code.number >= 128)
}

/// The scalar offset of a buffer access. On gfx12 it cannot be a constant, and `null` is zero.
pub(super) fn buffer_offset(inst: &Inst, subtarget: &Subtarget) -> Operand {
    match inst.access().extra {
        Operand::Off | Operand::Constant(0) if subtarget.has(Feature::RegisterBufferOffset) => {
            Reg::NULL.into()
        }
        Operand::Off => Operand::Constant(0),
        other => other,
    }
}

/// The bytes that one unit of a scalar load's offset stands for.
pub(super) fn scalar_offset_unit(subtarget: &Subtarget) -> i32 {
    if subtarget.generation() == Generation::Gfx7 { 4 } else { 1 }
}
