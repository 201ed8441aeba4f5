//! Supplies choices to the interpreter. A difference between two runs counts only if no choices of
//! the earlier function explain it, so this can enumerate them, or replay those of another run.

use crate::ir::{GlobalId, Kind, Value};
use crate::op::{Choices, Op, Scalar};
use crate::ops;
use crate::semantics::Bits;
use crate::validate::Subject;

/// The ops, apart from arithmetic, that pass a NaN on whole or treat all NaNs alike.
const BLIND_TO_NANS: [Op; 9] = [
    ops::fneg::OP,
    ops::fabs::OP,
    ops::select::OP,
    ops::freeze::OP,
    ops::fptosi::OP,
    ops::fptoui::OP,
    ops::extractelement::OP,
    ops::insertelement::OP,
    ops::shufflevector::OP,
];
/// The arithmetic ops that can tell one NaN from another.
pub(in crate::validate) const SEE_SIGNALS: [Op; 2] = [ops::minnum::OP, ops::maxnum::OP];

/// Whether the sign or payload of a NaN may come to matter in more than another NaN.
pub(super) fn may_see_into_nans(subject: Subject) -> bool {
    let reads_float = |it: &Value| it.operands.iter().any(|&id| subject.body[id].ty.is_float());
    let reads_bits = |it: &Value| matches!(it.kind, Kind::Load(_)) && !it.ty.is_float();
    let has_body = |id: GlobalId| subject.module[id].function().is_some_and(|it| it.body.is_some());
    let has_integer_load = subject.instructions().any(reads_bits);
    subject.instructions().any(|it| match &it.kind {
        Kind::Op(op) if op.is_arithmetic() => SEE_SIGNALS.contains(op),
        Kind::Op(op) => !BLIND_TO_NANS.contains(op) && reads_float(it),
        Kind::Store(_) => has_integer_load && reads_float(it),
        Kind::Call(call) => call.target().is_none_or(has_body),
        _ => false,
    })
}

/// Counts through every sequence of choices, one run at a time.
#[derive(Default)]
pub(super) struct Odometer {
    digits: Vec<Bits>,
    next: usize,
    varies_nans: bool,
    /// It has met a NaN, of whose payloads it tries only the likely ones.
    pub(super) is_partial: bool,
}

impl Choices for Odometer {
    fn choose(&mut self, width: u32) -> Bits {
        if self.next == self.digits.len() {
            self.digits.push(Bits::new(width, 0));
        }
        self.next += 1;
        self.digits[self.next - 1]
    }

    /// Chooses a NaN of either sign. It is the default NaN, or else a NaN operand, which is what
    /// remains if the op is folded away.
    fn nan(&mut self, plainest: Bits, operands: &[Scalar]) -> Bits {
        if !self.varies_nans {
            return plainest;
        }
        self.is_partial = true;
        let is_like = |it: &&Scalar| it.ty.is_float() && it.bits.width() == plainest.width();
        let mut nans = operands.iter().filter(is_like).filter(|it| it.bits.is_nan().is_true());
        let nan = nans.find(|_| self.choose(1).is_true()).map_or(plainest, |it| it.bits);
        self.choose(1).select(nan.fneg(), nan)
    }
}

impl Odometer {
    pub(super) fn new(varies_nans: bool) -> Odometer {
        Odometer { varies_nans, ..Odometer::default() }
    }

    /// Goes on to the next sequence, if there is one.
    pub(super) fn advance(&mut self) -> bool {
        self.next = 0;
        while self.digits.pop_if(|digit| digit.is_literally(u128::MAX)).is_some() {}
        self.digits.last_mut().map(|digit| *digit = *digit + 1).is_some()
    }
}

/// Makes choices from a source, and keeps them so that the other function can make them too.
pub(super) struct Script<'a> {
    source: &'a mut dyn Choices,
    made: Vec<Bits>,
    next: usize,
}

impl<'a> Script<'a> {
    pub(super) fn new(source: &'a mut dyn Choices) -> Script<'a> {
        Script { source, made: Vec::new(), next: 0 }
    }

    pub(super) fn rewind(&mut self) -> &mut Self {
        self.next = 0;
        self
    }
}

impl Choices for Script<'_> {
    fn choose(&mut self, width: u32) -> Bits {
        if self.next == self.made.len() {
            self.made.push(self.source.choose(width));
        }
        self.next += 1;
        self.made[self.next - 1].zext(width)
    }
}
