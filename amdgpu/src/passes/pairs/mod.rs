//! Joins two float operations into one on a pair of floats, for the chips that have those.
//!
//! It takes code on virtual registers. Two sums, products or multiply-adds of one block are joined
//! if one can move to the other, and if their results and each two of their sources can share an
//! aligned pair of registers. The pairs are built by copies, which the allocator is then expected
//! to coalesce. So a wrong prediction costs a move, and never changes a result.
//!
//! This is no rule, because nothing in the data flow links the two operations.

mod places;

use std::collections::VecDeque;

use smallvec::SmallVec;

use self::places::Places;
use crate::target::isa::{self, Opcode, Ty};
use crate::target::mir::{
    Bank, Encoding, Inst, Omod, Operand, PerBank, Reg, VirtualFunction, units,
};
use crate::target::subtarget::{Feature, Subtarget};

/// How many operations wait for a partner at a time, and for how many instructions.
const MOST_WAITING: usize = 8;
const REACH: usize = 48;

/// Each instruction, its packed form, and the source that the latter must negate, as a mask.
const FORMS: [(Opcode, Opcode, u8); 4] = [
    (isa::v_add_f32::OPCODE, isa::v_pk_add_f32::OPCODE, 0),
    (isa::v_sub_f32::OPCODE, isa::v_pk_add_f32::OPCODE, 2),
    (isa::v_mul_f32::OPCODE, isa::v_pk_mul_f32::OPCODE, 0),
    (isa::v_fma_f32::OPCODE, isa::v_pk_fma_f32::OPCODE, 0),
];

/// An operation that could be one half of a packed instruction.
#[derive(Clone)]
struct Half {
    packed: Opcode,
    result: Reg,
    sources: SmallVec<[Operand; 3]>,
    negated: u8,
    /// Its index in its block.
    index: usize,
}

/// What is known of a virtual register.
#[derive(Clone, Copy, Default)]
struct Facts {
    writers: u32,
    /// The aligned pair whose one instruction computes its value, and whether it is the high half.
    within: Option<(Reg, bool)>,
    /// The times of the last write and the last read so far.
    written: usize,
    read: usize,
}

/// How one source of a packed instruction is made.
#[derive(Clone, Copy)]
enum Source {
    /// An operand that exists, with whether each of the two operations reads its high half.
    Existing(Operand, [bool; 2]),
    /// A new pair of copies of these, with whether the first is in the high half.
    Copied([Reg; 2], bool),
    /// A new pair with a copy of this in its low half.
    Alone(Reg),
}

struct Joiner<'a> {
    subtarget: &'a Subtarget,
    places: Places,
    facts: PerBank<Vec<Facts>>,
    /// The time of the block's first instruction. Times count instructions, from one.
    start: usize,
}

/// Says whether it may have left copies that nothing reads.
pub(crate) fn join(code: &mut VirtualFunction, subtarget: &Subtarget) -> bool {
    let insts = || code.function.blocks.iter().flat_map(|block| &block.insts);
    let is_candidate = |inst: &Inst| FORMS.iter().any(|form| form.0 == inst.opcode);
    if !subtarget.has(Feature::PackedF32) || !insts().any(is_candidate) {
        return false;
    }
    let mut facts = PerBank::new(|bank| vec![Facts::default(); code.unit_count(bank)]);
    for &def in insts().flat_map(|inst| &inst.defs) {
        let Some(bank) = Bank::of_virtual(def) else { continue };
        for (unit, offset) in units(def).zip(0..) {
            let (known, pair) = (&mut facts[bank][unit], def.slice(offset & !1, 2));
            known.writers += 1;
            known.within =
                (known.writers == 1 && pair.end() <= def.end()).then_some((pair, offset % 2 == 1));
        }
    }
    let mut joiner = Joiner { subtarget, places: Places::new(code), facts, start: 1 };
    (0..code.function.blocks.len()).for_each(|block| joiner.block(code, block));
    true
}

impl Joiner<'_> {
    fn facts(&self, reg: Reg) -> Facts {
        Bank::of_virtual(reg).map_or(Facts::default(), |bank| self.facts[bank][reg.index as usize])
    }

    fn update(&mut self, reg: Reg, change: impl FnMut(&mut Facts)) {
        if let Some(bank) = Bank::of_virtual(reg) {
            self.facts[bank][units(reg)].iter_mut().for_each(change);
        }
    }

    fn half(&self, inst: &Inst, index: usize) -> Option<Half> {
        let &(_, packed, negated) = FORMS.iter().find(|form| form.0 == inst.opcode)?;
        let modifiers = &inst.modifiers;
        let is_plain = modifiers.abs == 0
            && !modifiers.clamp
            && modifiers.omod == Omod::None
            && modifiers.encoding == Encoding::Any
            && inst.used_regs().all(Reg::is_virtual)
            && self.facts(inst.defs[0]).writers == 1;
        is_plain.then(|| Half {
            packed,
            result: inst.defs[0],
            sources: inst.uses.iter().copied().collect(),
            negated: modifiers.neg ^ negated,
            index,
        })
    }

    fn block(&mut self, code: &mut VirtualFunction, block: usize) {
        let insts = std::mem::take(&mut code.function.blocks[block].insts);
        // By instruction: what takes its place, if anything does.
        let mut replacements: Vec<Option<Vec<Inst>>> = vec![None; insts.len()];
        let mut waiting = VecDeque::<Half>::new();
        for (index, inst) in insts.iter().enumerate() {
            if inst.defs.iter().any(|def| def.overlaps(Reg::EXEC)) {
                waiting.clear();
            }
            while waiting.pop_front_if(|oldest| index - oldest.index > REACH).is_some() {}
            let mut time = self.start + index;
            if let Some(mut second) = self.half(inst, index) {
                match self.find_partner(&waiting, &mut second).and_then(|at| waiting.remove(at)) {
                    Some(first) => {
                        let place = self.meeting_place(&first, &second).unwrap_or(index);
                        (replacements[first.index], replacements[index]) =
                            (Some(Vec::new()), Some(Vec::new()));
                        replacements[place] = Some(self.packed(code, [&first, &second], inst));
                        time = self.start + place;
                        self.note(&insts[first.index], time);
                    }
                    None => {
                        waiting.drain(..(waiting.len() + 1).saturating_sub(MOST_WAITING));
                        waiting.push_back(second);
                    }
                }
            }
            self.note(inst, time);
        }
        self.start += insts.len();
        let out = &mut code.function.blocks[block].insts;
        for (inst, replacement) in insts.into_iter().zip(replacements) {
            match replacement {
                Some(insts) => out.extend(insts),
                None => out.push(inst),
            }
        }
    }

    fn note(&mut self, inst: &Inst, time: usize) {
        inst.used_regs().for_each(|reg| self.update(reg, |it| it.read = it.read.max(time)));
        inst.defs.iter().for_each(|&def| self.update(def, |it| it.written = it.written.max(time)));
    }

    /// The index of whichever of two operations the other can move to.
    fn meeting_place(&self, first: &Half, second: &Half) -> Option<usize> {
        let time = self.start + first.index;
        let is_settled = |half: &Half| {
            half.sources.iter().filter_map(|it| it.reg()).all(|reg| self.facts(reg).written < time)
        };
        if is_settled(second) && self.facts(second.result).read < time {
            return Some(first.index);
        }
        let is_read =
            self.facts(first.result).read > time || second.sources.contains(&first.result.into());
        (is_settled(first) && !is_read).then_some(second.index)
    }

    /// The waiting operation that needs the fewest new places to join this one. It puts this one's
    /// sources in the order for that.
    fn find_partner(&mut self, waiting: &VecDeque<Half>, second: &mut Half) -> Option<usize> {
        let mut commuted = second.clone();
        commuted.sources.swap(0, 1);
        commuted.negated = second.negated & 4 | (second.negated & 1) << 1 | second.negated >> 1 & 1;
        let mut best = None;
        for (at, first) in waiting.iter().enumerate().filter(|it| it.1.packed == second.packed) {
            if self.meeting_place(first, second).is_none() {
                continue;
            }
            for (is_commuted, order) in [(false, &*second), (true, &commuted)] {
                let fits = self.plan([first, order]).is_some();
                let choice = (self.places.undo(), at, is_commuted);
                if fits && best.is_none_or(|best| choice < best) {
                    best = Some(choice);
                }
            }
        }
        let (_, at, is_commuted) = best?;
        if is_commuted {
            *second = commuted;
        }
        Some(at)
    }

    /// The sources of the packed instruction, and whether the first result is in its high half.
    fn plan(&mut self, [first, second]: [&Half; 2]) -> Option<(SmallVec<[Source; 3]>, bool)> {
        let is_crossed = self.places.pair(first.result, second.result)?;
        let sources = first.sources.iter().zip(&second.sources).map(|(&a, &b)| self.source(a, b));
        let sources: SmallVec<[Source; 3]> = sources.collect::<Option<_>>()?;
        // The constant bus has room for one pair.
        let scalars = first.sources.iter().filter(|it| it.reg().is_some_and(Reg::is_scalar));
        (scalars.count() <= 1).then_some((sources, is_crossed))
    }

    fn source(&mut self, first: Operand, second: Operand) -> Option<Source> {
        let (Operand::Reg(a), Operand::Reg(b)) = (first, second) else {
            let both = first.constant()? & 0xffff_ffff | second.constant()? << 32;
            let lane = Ty::F32x2.inline_splat(both, self.subtarget)?;
            return Some(Source::Existing(Operand::Constant(lane), [false; 2]));
        };
        match (self.facts(a).within, self.facts(b).within) {
            (Some((pair, is_high)), Some((other, second_is_high))) if pair == other => {
                Some(Source::Existing(pair.into(), [is_high, second_is_high]))
            }
            _ if a == b && a.is_scalar() => Some(Source::Alone(a)),
            _ if a.is_scalar() || b.is_scalar() => None,
            _ if a == b => self.places.alone(a).map(|()| Source::Alone(a)),
            _ => self.places.pair(a, b).map(|is_high| Source::Copied([a, b], is_high)),
        }
    }

    /// The packed instruction, with the copies around it.
    fn packed(&mut self, code: &mut VirtualFunction, halves: [&Half; 2], like: &Inst) -> Vec<Inst> {
        let (sources, is_crossed) = self.plan(halves).expect("the same plan has just been made");
        self.places.commit();
        let results = fresh_pair(code, Bank::Vector);
        let (mut out, mut inst) = (Vec::new(), Inst::new(halves[0].packed, &[results], &[]));
        let (low, high) = (usize::from(is_crossed), usize::from(!is_crossed));
        for (index, source) in sources.into_iter().enumerate() {
            let (operand, reads_high) = match source {
                Source::Existing(operand, reads_high) => (operand, reads_high),
                Source::Copied([a, b], is_high) => {
                    let pair = fresh_pair(code, Bank::Vector);
                    out.extend(
                        [(a, is_high), (b, !is_high)]
                            .map(|(reg, half)| Inst::copy(pair.unit(half.into()), reg)),
                    );
                    (pair.into(), [is_high, !is_high])
                }
                Source::Alone(reg) => {
                    let pair =
                        fresh_pair(code, if reg.is_scalar() { Bank::Scalar } else { Bank::Vector });
                    out.extend([Inst::copy(pair.unit(0), reg), Inst::undef(pair.unit(1))]);
                    (pair.into(), [false; 2])
                }
            };
            inst.uses.push(operand);
            inst.modifiers.op_sel |= u8::from(reads_high[low]) << index;
            inst.modifiers.op_sel_hi_flip |= u8::from(!reads_high[high]) << index;
        }
        (inst.modifiers.neg, inst.modifiers.neg_hi) = (halves[low].negated, halves[high].negated);
        inst.modifiers.line = like.modifiers.line;
        out.push(inst);
        for (half, is_high) in [(halves[low], false), (halves[high], true)] {
            out.push(Inst::copy(half.result, results.unit(is_high.into())));
            self.update(half.result, |it| it.within = Some((results, is_high)));
        }
        out
    }
}

/// Tuples are numbered as they must be aligned.
fn fresh_pair(code: &mut VirtualFunction, bank: Bank) -> Reg {
    code.units[bank] = code.units[bank].next_multiple_of(2);
    code.fresh(bank, 2)
}
