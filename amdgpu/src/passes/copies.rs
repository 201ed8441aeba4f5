//! Expands pseudo copies, after allocation. It takes code on physical registers, replaces each copy
//! by the moves that the chip has, and drops the pseudo instructions that emit nothing.

use crate::target::isa::{self, ConstantKind, Opcode, Ty};
use crate::target::mir::{Function, Inst, Operand, Reg};
use crate::target::subtarget::Subtarget;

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
