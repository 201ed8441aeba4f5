//! The ops that make pointers and take them apart.

use super::poison_if;
use crate::memory::pointer::Pointer;
use crate::op::{Flags, Op, Scalar};
use crate::ops::{addrspacecast, getelementptr, inttoptr, ptrtoint};
use crate::semantics::Bits;

/// One lane of the result of such an op, with the type and the width of `like`.
pub(in crate::prove) fn evaluate(
    op: Op,
    operands: &[Scalar],
    flags: Flags,
    like: Scalar,
) -> Option<Scalar> {
    let address_width = || like.bits.width() - Pointer::OBJECT_BITS;
    let (bits, is_broken) = match *operands {
        [pointer] if op == ptrtoint::OP => {
            (Pointer::unpack(pointer.bits).address.zext(like.bits.width()), Bits::FALSE)
        }
        [integer] if op == inttoptr::OP => {
            (Pointer::at(integer.bits.zext(address_width())).pack(), Bits::FALSE)
        }
        [pointer] if op == addrspacecast::OP => {
            // Only the target knows how its address spaces map to each other.
            let name = format!("{} as {}", pointer.ty, like.ty);
            (Bits::unknown(&name, &[pointer.bits], like.bits.width()), Bits::FALSE)
        }
        [base, index, stride] if op == getelementptr::OP => {
            let (moved, is_broken) =
                advance(Pointer::unpack(base.bits), index.bits, stride.bits, flags);
            (moved.pack(), is_broken)
        }
        _ => return None,
    };
    let poison = operands.iter().fold(is_broken, |any, it| any | it.poison);
    Some(poison_if(poison, Scalar::new(like.ty, bits)))
}

/// The pointer `index` strides further on, and whether that breaks the promise of a flag.
fn advance(base: Pointer, index: Bits, stride: Bits, flags: Flags) -> (Pointer, Bits) {
    let width = base.address.width();
    let (steps, stride) = (index.sext(width), stride.zext(width));
    let offset = steps * stride;
    let moved = Pointer { address: base.address + offset, ..base };
    let mut is_broken = Bits::FALSE;
    if flags.intersects(Flags::INBOUNDS | Flags::NUSW) {
        let wraps = moved.address.ult(base.address) ^ offset.sign();
        is_broken = steps.sext(index.width()).differs(index) | steps.smul_overflows(stride) | wraps;
    }
    if flags.contains(Flags::NUW) {
        let wraps = steps.umul_overflows(stride) | base.address.uadd_overflows(offset);
        is_broken = is_broken | steps.zext(index.width()).differs(index) | wraps;
    }
    if flags.contains(Flags::INBOUNDS) {
        is_broken = is_broken | (index.differs(0) & !(base.reaches(0) & moved.reaches(0)));
    }
    (moved, is_broken)
}
