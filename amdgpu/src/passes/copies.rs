//! Expands pseudo copies, after allocation. It takes code on physical registers, replaces each copy
//! by the moves that the chip has, and drops the pseudo instructions that emit nothing.

use crate::target::isa::{self, ConstantKind, Opcode, Ty};
use crate::target::mir::{Encoding, Function, Inst, Operand, Reg};
use crate::target::subtarget::{Feature, Subtarget};

/// A copy that cannot be expanded stays, for the verifier to report.
pub(super) fn expand(function: &mut Function, subtarget: &Subtarget) {
    let is_pseudo = |inst: &Inst| inst.opcode == Opcode::COPY || inst.opcode == Opcode::UNDEF;
    let mut out = Vec::new();
    for block in function.blocks.iter_mut().filter(|block| block.insts.iter().any(is_pseudo)) {
        for inst in block.insts.drain(..).filter(|inst| inst.opcode != Opcode::UNDEF) {
            match (inst.opcode == Opcode::COPY, &inst.defs[..], &inst.uses[..]) {
                (true, &[to], &[from]) if Inst::can_copy(to, from) => {
                    copy(to, from, &mut out, subtarget)
                }
                _ => out.push(inst),
            }
        }
        if subtarget.has(Feature::PackedF32) {
            out.dedup_by(|second, first| join_moves(first, second, subtarget));
        }
        block.insts.append(&mut out);
    }
}

fn copy(to: Reg, from: Operand, out: &mut Vec<Inst>, subtarget: &Subtarget) {
    let (zero, one) = (Operand::Constant(0), Operand::Constant(1));
    if from == to.into() {
        return;
    } else if to.is_scc() {
        return out.push(Inst::new(isa::s_cmp_lg_u32::OPCODE, &[to], &[from, zero]));
    } else if from.reg().is_some_and(Reg::is_scc) {
        return out.push(Inst::new(isa::s_cselect_b32::OPCODE, &[to], &[one, zero, from]));
    }
    let (start, mut offset) = (out.len(), 0);
    while offset < u32::from(to.count) {
        let is_even = |reg: Reg| (reg.index + offset).is_multiple_of(2);
        let is_wide = to.is_scalar()
            && offset + 2 <= u32::from(to.count)
            && is_even(to)
            && match part(from, offset, 2) {
                Operand::Constant(bits) => {
                    Ty::I64.constant_kind(bits, subtarget) != ConstantKind::TooWide
                }
                _ => from.reg().is_some_and(is_even),
            };
        let (opcode, count) = match (to.is_vector(), is_wide) {
            _ if to.is_accumulator() => (isa::v_accvgpr_write_b32::OPCODE, 1),
            _ if from.reg().is_some_and(Reg::is_accumulator) => {
                (isa::v_accvgpr_read_b32::OPCODE, 1)
            }
            (true, _) => (isa::v_mov_b32::OPCODE, 1),
            (_, false) => (isa::s_mov_b32::OPCODE, 1),
            (_, true) => (isa::s_mov_b64::OPCODE, 2),
        };
        out.push(Inst::new(opcode, &[to.slice(offset, count)], &[part(from, offset, count)]));
        offset += u32::from(count);
    }
    if from.reg().is_some_and(|from| from.overlaps(to) && from.index < to.index) {
        out[start..].reverse();
    }
}

/// Makes the first of two moves fill the whole pair of VGPRs that they write, if one instruction can.
fn join_moves(first: &mut Inst, second: &Inst, subtarget: &Subtarget) -> bool {
    let is_move = |inst: &Inst| {
        inst.opcode == isa::v_mov_b32::OPCODE && inst.modifiers.encoding == Encoding::Any
    };
    if !is_move(first) || !is_move(second) || first.defs[0].index ^ 1 != second.defs[0].index {
        return false;
    }
    let [low, high] =
        if first.defs[0] < second.defs[0] { [&*first, second] } else { [second, first] };
    let source = match (low.uses[0], high.uses[0]) {
        (Operand::Constant(0), Operand::Constant(0)) => Operand::Constant(0),
        (Operand::Reg(from), Operand::Reg(next))
            if from.index.is_multiple_of(2) && next == from.unit(1) && !from.is_special() =>
        {
            from.slice(0, 2).into()
        }
        _ => return false,
    };
    first.defs[0] = low.defs[0].slice(0, 2);
    first.uses[0] = source;
    first.opcode = isa::v_mov_b64::OPCODE;
    if !first.opcode.exists_on(subtarget) {
        (first.opcode, first.modifiers.op_sel) = (isa::v_pk_mov_b32::OPCODE, 2);
        first.uses.push(source);
    }
    true
}

/// Part of a source. A constant is zero beyond its 64 bits.
fn part(from: Operand, offset: u32, count: u8) -> Operand {
    match from {
        Operand::Reg(reg) => reg.slice(offset, count).into(),
        Operand::Constant(bits) => {
            let rest = bits.unbounded_shr(offset * 32);
            Operand::Constant(if count == 1 { rest & 0xffff_ffff } else { rest })
        }
        other => other,
    }
}
