//! Encodes the sign and payload of the NaNs that arithmetic makes. They are kept out of a value's
//! bits until something reads them, so that arithmetic has the same terms in both functions.
//!
//! The later function is held to what IR says: an instruction makes one NaN, which all its users
//! see. The earlier one may show each user another, since an optimizer may compute a float twice,
//! as in `fneg (fsub nsz x, y) => fsub y, x` when the difference has other users. It may do that
//! after it has forwarded a store or removed a pair of casts, so neither of those fixes the NaN.

use super::{Encoder, Lane, Origin};
use crate::ir::Type;
use crate::op::Op;
use crate::ops;
use crate::semantics::Bits;
use crate::validate::Side;

/// The ops that pass a NaN on without reading it.
pub(super) const PASS_NANS_ON: [Op; 3] = [ops::fneg::OP, ops::select::OP, ops::freeze::OP];

pub(super) fn quiet_nan(any: Bits) -> Bits {
    any | Bits::float(any.width(), f64::NAN)
}

/// Whether a scalar with all the bits of a computed float is that float, or can be cast back to it.
pub(super) fn can_hold_nan(ty: Type) -> bool {
    ty.is_int() || [Type::F16, Type::F32, Type::F64].contains(&ty)
}

impl Encoder<'_> {
    /// Tells the result of an op that is not arithmetic what is open in its operands.
    pub(super) fn inherit_nan(&self, op: Op, operands: &[Lane], result: &mut Lane) {
        (result.open_nan, result.chosen_nan) = match *operands {
            [condition, then, otherwise] if op == ops::select::OP => {
                let taken = then.or(condition.bits, otherwise);
                (taken.open_nan, taken.chosen_nan)
            }
            [only] if op == ops::freeze::OP => (only.open_nan & !only.poison, only.chosen_nan),
            [only] if op == ops::fneg::OP => (only.open_nan, only.chosen_nan.map(Bits::fneg)),
            [only] if op == ops::bitcast::OP && self.side == Side::Before => {
                (only.open_nan & can_hold_nan(result.ty), None)
            }
            _ => return,
        };
    }

    /// A lane as a user that reads all its bits sees it. LLVM may fold arithmetic away and leave a
    /// signalling NaN as it was, but the arithmetic that remains quiets it.
    pub(super) fn settle_nan(&mut self, lane: Lane) -> Lane {
        if lane.open_nan.is_literally(0) || !lane.ty.is_float() {
            return lane;
        }
        let (read, nan) = match lane.chosen_nan {
            Some(nan) => (nan, nan),
            None => {
                let any = self.choose(lane.bits.width(), Origin::Nan);
                (any, any.is_nan().select(any, quiet_nan(any)))
            }
        };
        self.behaviour.nans.push(read);
        Lane::new(lane.ty, (lane.open_nan & lane.bits.is_nan()).select(nan, lane.bits), lane.poison)
    }
}
