//! What rows are written with: the common formats, and the meanings that several families share.
//! The files of rows import it, so that a median or a carry is defined once for all widths and both
//! units.

pub(super) use eggfold_engine::op_prelude::*;

pub(super) use crate::target::isa::row::{Exception, Link, Row};
pub(super) use crate::target::isa::{Behaviour, Class, Code, Family, Format, Opcode, Role, Traits};
pub(super) use crate::target::subtarget::Feature::*;
pub(super) use crate::target::subtarget::Generation::*;

pub(super) const SOP: Row = Row::new(Format::Sop);
pub(super) const VOP1: Row = Row::new(Format::Vop1);
pub(super) const VOP2: Row = Row::new(Format::Vop2);
pub(super) const VOP3: Row = Row::new(Format::Vop3);

/// The position of the first set bit, given the number of bits before it; -1 if there is none.
pub(super) fn position(zeros: Bits) -> Bits {
    zeros.equals(zeros.width()).select(Bits::ones(32), zeros.zext(32))
}

/// The number of bits that equal the sign, itself included; -1 if all do.
pub(super) fn sign_bits(a: Bits) -> Bits {
    position(a.sign().select(!a, a).leading_zeros())
}

/// A shift amount, of which only the low bits count, at the width of `value`.
pub(super) fn amount(count: Bits, value: Bits) -> Bits {
    count.zext(value.width()) & (value.width() - 1)
}

/// `width` bits from `offset` up, extended with their sign; what lies beyond `a` is its sign.
pub(super) fn signed_field(a: Bits, offset: Bits, width: Bits) -> Bits {
    let spare = -width.umin(a.width()) + a.width();
    (a.ashr(offset) << spare).ashr(spare)
}

pub(super) fn carry_out(a: Bits, b: Bits, carry: Bits) -> Bits {
    (a.zext(33) + b.zext(33) + carry.zext(33)).bit(32)
}

pub(super) fn borrow_out(a: Bits, b: Bits, borrow: Bits) -> Bits {
    (a.zext(33) - b.zext(33) - borrow.zext(33)).bit(32)
}

pub(super) fn unsigned_sum(a: Bits, b: Bits) -> Bits {
    a.uadd_overflows(b).select(Bits::ones(a.width()), a + b)
}

pub(super) fn unsigned_difference(a: Bits, b: Bits) -> Bits {
    a.umax(b) - b
}

fn signed_limit(a: Bits) -> Bits {
    let least = Bits::sign_mask(a.width());
    a.sign().select(least, !least)
}

pub(super) fn signed_sum(a: Bits, b: Bits) -> Bits {
    a.sadd_overflows(b).select(signed_limit(a), a + b)
}

pub(super) fn signed_difference(a: Bits, b: Bits) -> Bits {
    a.ssub_overflows(b).select(signed_limit(a), a - b)
}

pub(super) fn signed_median(a: Bits, b: Bits, c: Bits) -> Bits {
    a.smin(b).smax(a.smax(b).smin(c))
}

pub(super) fn unsigned_median(a: Bits, b: Bits, c: Bits) -> Bits {
    a.umin(b).umax(a.umax(b).umin(c))
}

/// In IEEE mode a signalling NaN is quieted and returned, not ignored.
fn extreme(eval: &Eval, a: Bits, b: Bits, plain: Bits) -> Bits {
    if !eval.mode().ieee {
        return plain;
    }
    a.is_signalling().select(a.quieted(), b.is_signalling().select(b.quieted(), plain))
}

pub(super) fn least(eval: &Eval, a: Bits, b: Bits) -> Bits {
    extreme(eval, a, b, a.fmin(b))
}

pub(super) fn greatest(eval: &Eval, a: Bits, b: Bits) -> Bits {
    extreme(eval, a, b, a.fmax(b))
}

/// With a NaN among the three it is their minimum.
pub(super) fn median(eval: &Eval, a: Bits, b: Bits, c: Bits) -> Bits {
    let ordered = a.fmin(b).fmax(a.fmax(b).fmin(c));
    (a.is_nan() | b.is_nan() | c.is_nan()).select(least(eval, least(eval, a, b), c), ordered)
}

/// Rounds twice, and flushes denormals whatever the mode.
pub(super) fn multiply_add(a: Bits, b: Bits, c: Bits) -> Bits {
    a.flushed().fmul(b.flushed()).flushed().fadd(c.flushed()).flushed()
}

/// The distance above the floor, kept below one.
pub(super) fn fraction(a: Bits) -> Bits {
    let below_one = Bits::float(a.width(), 1.0) - 1;
    let distance = a.fsub(a.round(Rounding::Down));
    distance.fgt(below_one).select(below_one, distance)
}

pub(super) fn reciprocal(a: Bits) -> Bits {
    Bits::float(a.width(), 1.0).fdiv(a)
}

/// A multiply-add whose source `index` is a literal. Of its second and third, the other is a VGPR.
pub(super) const fn with_literal(row: Row, index: usize) -> Row {
    let row = row.with(Traits::SHORT_ONLY).with(Traits::PLAIN);
    row.source(index, Class::Immediate).source(3 - index, Class::Vgpr)
}

/// IEEE 754's `minimum` or `maximum`, given the lesser or the greater number.
fn or_nan(a: Bits, b: Bits, number: Bits) -> Bits {
    a.is_nan().select(a.quieted(), b.is_nan().select(b.quieted(), number))
}

pub(super) fn minimum_of(a: Bits, b: Bits) -> Bits {
    or_nan(a, b, a.fmin(b))
}

pub(super) fn maximum_of(a: Bits, b: Bits) -> Bits {
    or_nan(a, b, a.fmax(b))
}
