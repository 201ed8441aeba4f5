//! Pairs vector instructions that can issue together (VOPD). It takes machine code whose waits are in
//! place, and marks the first of each pair.
//!
//! The two halves are independent, so the code means the same if a later pass parts them again.

use smallvec::SmallVec;

use crate::target::isa::{Behaviour, Class, ConstantKind, Opcode, Traits};
use crate::target::mir::{Encoding, Function, Inst, Operand, Reg};
use crate::target::subtarget::{Feature, Subtarget};

/// How many instructions a second half may move up past.
const MOST_PASSED: usize = 3;
/// It moves only if its sources are older than this many instructions, or it would hold up the first.
const READY_AFTER: usize = 4;

pub(crate) fn is_possible(subtarget: &Subtarget) -> bool {
    subtarget.has(Feature::DualIssue) && subtarget.wave_size() == 32
}

pub(super) fn is_half(opcode: Opcode) -> bool {
    opcode.has(Traits::DUAL) || opcode.has(Traits::DUAL_SECOND)
}

pub(crate) fn pair(function: &mut Function, subtarget: &Subtarget) {
    if !is_possible(subtarget) {
        return;
    }
    for insts in function.blocks.iter_mut().map(|block| &mut block.insts) {
        let mut first = 0;
        while first < insts.len() {
            let found = can_pair(&insts[first]).then(|| partner(insts, first, subtarget)).flatten();
            let Some((second, [x, y])) = found else {
                first += 1;
                continue;
            };
            insts[first + 1..=second].rotate_right(1);
            (insts[first], insts[first + 1]) = (x, y);
            insts[first].modifiers.dual = true;
            first += 2;
        }
    }
}

/// Parts the pairs that something has been put between.
pub(crate) fn part_separated(function: &mut Function) {
    for insts in function.blocks.iter_mut().map(|block| &mut block.insts) {
        for second in 1..insts.len() {
            if insts[second - 1].modifiers.dual && !is_half(insts[second].opcode) {
                insts[second - 1].modifiers.dual = false;
            }
        }
    }
}

fn can_pair(inst: &Inst) -> bool {
    // A literal factor takes the place of the second source, which has other rules for its bank.
    is_half(inst.opcode)
        && inst.modifiers.encoding == Encoding::E32
        && (inst.opcode.arity() < 2 || inst.opcode.source_class(1) != Class::Immediate)
}

fn reads(inst: &Inst, writer: &Inst) -> bool {
    writer.defs.iter().any(|def| inst.used_regs().any(|reg| reg.overlaps(*def)))
}

fn are_independent(a: &Inst, b: &Inst) -> bool {
    !reads(a, b)
        && !reads(b, a)
        && !a.defs.iter().any(|def| b.defs.iter().any(|it| it.overlaps(*def)))
}

/// The place of an instruction that can join the one at `first`, with the two as they then stand.
fn partner(insts: &[Inst], first: usize, subtarget: &Subtarget) -> Option<(usize, [Inst; 2])> {
    for (second, inst) in insts.iter().enumerate().skip(first + 1).take(MOST_PASSED + 1) {
        let passed = &insts[first + 1..second];
        let is_ready =
            || !insts[first.saturating_sub(READY_AFTER)..first].iter().any(|it| reads(inst, it));
        if can_pair(inst)
            && (passed.is_empty()
                || (passed.iter().all(|it| are_independent(inst, it)) && is_ready()))
            && let Some(pair) = join(&insts[first], inst, subtarget)
        {
            return Some((second, pair));
        }
        let format = inst.opcode.format();
        let is_plain = (format.is_valu() || format.is_salu())
            && matches!(inst.opcode.behaviour(), Behaviour::Alu)
            && !inst.defs.iter().any(|def| def.overlaps(Reg::EXEC));
        is_plain.then_some(())?;
    }
    None
}

/// Two instructions in an order and with an order of sources that the encoding allows.
fn join(a: &Inst, b: &Inst, subtarget: &Subtarget) -> Option<[Inst; 2]> {
    let is_possible = (a.defs[0].index ^ b.defs[0].index) & 1 == 1
        && !reads(b, a)
        && fit_constant_bus(a, b, subtarget);
    is_possible.then_some(())?;
    let (x, y) = match a.opcode.has(Traits::DUAL) {
        true => (a, b),
        false if b.opcode.has(Traits::DUAL) && !reads(a, b) => (b, a),
        false => return None,
    };
    // Each of the four banks of VGPRs has one port for first sources and one for second ones.
    let bank = |inst: &Inst, index: usize| {
        Some(inst.uses.get(index)?.reg().filter(|it| it.is_vector())?.index % 4)
    };
    let fits = |[x, y]: &[Inst; 2]| {
        (0..2).all(|index| bank(x, index).is_none() || bank(x, index) != bank(y, index))
    };
    let commuted = |inst: &Inst| {
        let mut other = inst.clone();
        (inst.uses[0].is_vector() && other.commute(subtarget) && is_half(other.opcode))
            .then_some(other)
    };
    let pair = Some([x.clone(), y.clone()]).filter(fits);
    pair.or_else(|| Some([x.clone(), commuted(y)?]).filter(fits))
        .or_else(|| Some([commuted(x)?, y.clone()]).filter(fits))
}

/// Together they may read two scalar values, of which one may be a literal.
fn fit_constant_bus(a: &Inst, b: &Inst, subtarget: &Subtarget) -> bool {
    let mut values = SmallVec::<[Operand; 6]>::new();
    for inst in [a, b] {
        for (index, &source) in inst.uses.iter().enumerate() {
            let is_free = source.is_vector()
                || (inst.constant_kind(index, subtarget) == Some(ConstantKind::Inline)
                    && inst.source_class(index) != Class::Immediate);
            match source {
                Operand::Symbol { .. } => return false,
                _ if is_free || values.contains(&source) => {}
                _ => values.push(source),
            }
        }
    }
    values.len() <= 2 && values.iter().filter(|it| it.constant().is_some()).count() <= 1
}
