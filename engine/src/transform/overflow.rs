//! Takes a `with.overflow` apart where one of its members is not needed, or is known.

use crate::ir::{Body, Constant, Kind, Type, Value, ValueId};
use crate::op::condition::names::{Sgt, Slt, Ugt, Ult};
use crate::op::{Op, Shape};
use crate::ops::{self, *};
use crate::semantics::{Bits, FloatMode};

/// A `with.overflow`, with a constant operand on the right if it can be.
struct Checked {
    result: Op,
    test: Op,
    operands: [ValueId; 2],
    constants: [Option<Bits>; 2],
}

impl Checked {
    fn of(body: &Body, pair: &Value) -> Option<Checked> {
        let Shape::Pair(result, test) = pair.op()?.shape() else { return None };
        let mut operands: [ValueId; 2] = pair.operands[..].try_into().ok()?;
        let width = body[operands[0]].ty.scalar_bits();
        if width == 0 || ![add::OP, sub::OP, mul::OP].contains(&result) {
            return None;
        } else if result != sub::OP && body[operands[0]].bits().is_some() {
            operands.reverse();
        }
        let constants = operands.map(|it| Some(Bits::new(width, body[it].bits()?)));
        Some(Checked { result, test, operands, constants })
    }

    /// Whether it overflows, if that is the same for all inputs.
    fn settled(&self) -> Option<bool> {
        let never = match self.constants {
            [Some(a), Some(b)] => {
                return Some(
                    self.test.compute(&mut [a, b], Type::I1, FloatMode::default())?.is_true(),
                );
            }
            [_, Some(c)] if self.result == mul::OP => (c.sge(0) & c.ule(1)).is_true(),
            [_, Some(c)] => c.is_literally(0),
            _ => self.result == sub::OP && self.operands[0] == self.operands[1],
        };
        never.then_some(false)
    }

    /// The predicate and the bound with which the first operand compares when it overflows.
    fn bound(&self) -> Option<(u128, Bits)> {
        let c = self.constants[1]?;
        let (least, is_negative) = (Bits::sign_mask(c.width()), c.sign().is_true());
        Some(match self.test {
            test if test == uadd_overflows::OP => (Ugt.code(), !c),
            test if test == umul_overflows::OP => (Ugt.code(), Bits::ones(c.width()).udiv(c)),
            test if test == sadd_overflows::OP && is_negative => (Slt.code(), least - c),
            test if test == sadd_overflows::OP => (Sgt.code(), !least - c),
            test if test == ssub_overflows::OP && is_negative => (Sgt.code(), !least + c),
            test if test == ssub_overflows::OP => (Slt.code(), least + c),
            _ => return None,
        })
    }
}

/// What an `extractvalue` can become: a constant, or one op on the operands of the pair.
pub(super) fn member(body: &mut Body, id: ValueId, uses: &[u32]) -> Option<Value> {
    let (Kind::ExtractValue(indices), ty) = (&body[id].kind, body[id].ty) else { return None };
    let pair = body[id].operands[0];
    let (checked, is_alone) = (Checked::of(body, &body[pair])?, uses[pair.index()] == 1);
    let ([a, b], settled) = (checked.operands, checked.settled());
    let (code, bound) = match (&indices[..], settled) {
        ([0], _) if is_alone || settled.is_some() => {
            return Some(Value::new(Kind::Op(checked.result), ty, &[a, b]));
        }
        ([1], Some(overflows)) => {
            return Some(Value::new(Kind::Constant(Constant::Bits(overflows.into())), ty, &[]));
        }
        ([1], None) if is_alone && checked.test == usub_overflows::OP => (Ult.code(), b),
        ([1], None) if is_alone => {
            let (code, bound) = checked.bound()?;
            (code, body.add_constant(body[a].ty, Constant::Bits(bound.known()?)))
        }
        _ => return None,
    };
    let predicate = body.add_constant(Type::INT_CONDITION, Constant::Bits(code));
    Some(Value::new(Kind::Op(ops::icmp::OP), ty, &[predicate, a, bound]))
}
