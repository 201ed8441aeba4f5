//! Checks the types of an op. It takes the op with the types of its operands and result, and says
//! whether they fit. That includes the conditions that a signature cannot state, such as that
//! `trunc` narrows.

use smallvec::SmallVec;

use super::Checked;
use crate::ir::{Compound, Type, Types, print_type};
use crate::op::Op;
use crate::ops;

/// Checks an op's types. They may be compound, for an instruction that is passed through.
pub(crate) fn check_op(types: &Types, op: Op, operands: &[Type], result: Type) -> Checked {
    if fits(types, op, operands, result) {
        return Ok(());
    }
    let shown = operands.iter().filter(|ty| ty.kind() != crate::ir::TypeKind::Condition);
    let shown: Vec<_> = shown.map(|&ty| format!("`{}`", print_type(types, ty))).collect();
    let name = if op == ops::reshape::OP { "bitcast" } else { op.name() };
    let result = print_type(types, result);
    Err(format!("`{name}` cannot take {} and give `{result}`", shown.join(", ")))
}

/// Remembers the last types that each op was found to fit, since most instructions repeat an earlier one's.
#[derive(Default)]
pub(super) struct Fitting([Option<(Op, [Type; 4])>; 32]);

impl Fitting {
    /// As [`check_op`].
    pub(super) fn check(
        &mut self,
        types: &Types,
        op: Op,
        operands: &[Type],
        result: Type,
    ) -> Checked {
        let all = match *operands {
            [a] if op.arity() == 1 => [result, a, a, a],
            [a, b] if op.arity() == 2 => [result, a, b, b],
            [a, b, c] if op.arity() == 3 => [result, a, b, c],
            _ => return check_op(types, op, operands, result),
        };
        let last = &mut self.0[op.index() % 32];
        if *last != Some((op, all)) {
            check_op(types, op, operands, result)?;
            *last = Some((op, all));
        }
        Ok(())
    }
}

/// Whether a call with these types is this op.
pub(crate) fn is_op_call(types: &Types, op: Op, operands: &[Type], result: Type) -> bool {
    let results = types.fields(result).filter(|_| op.results().is_some());
    let mut all = operands.iter().chain(results.unwrap_or(std::slice::from_ref(&result)));
    all.all(|ty| !ty.is_compound()) && fits(types, op, operands, result)
}

fn fits(types: &Types, op: Op, operands: &[Type], result: Type) -> bool {
    if let Some(results) = op.results() {
        let Some(Compound::Struct { name: None, fields, packed: false }) = types.get(result) else {
            return false;
        };
        let is_accepted = |(op, &field): (&Op, &Type)| op.accepts(operands, field);
        return fields.len() == results.len() && results.iter().zip(&**fields).all(is_accepted);
    }
    let mut plain = SmallVec::<[Type; 4]>::new();
    operands
        .iter()
        .for_each(|&ty| plain.push(if ty.is_compound() { stand_in(types, ty) } else { ty }));
    let plain_result = stand_in(types, result);
    let is_compound_cast =
        op == ops::bitcast::OP && (*plain != *operands || plain_result != result);
    let op = if is_compound_cast { ops::reshape::OP } else { op };
    if !op.accepts(&plain, plain_result) {
        return false;
    }
    let is_vector = |index: usize| plain[index].lanes().is_some();
    let widths = || [operands[0], result].map(|ty| types.bits_of(types.lanes_of(ty).0));
    match op.name() {
        "trunc" | "fptrunc" => widths()[0] > widths()[1],
        "zext" | "sext" | "fpext" => widths()[0] < widths()[1],
        "bitcast" | "reshape" if plain[0].is_pointer() || plain_result.is_pointer() => {
            let lanes = |ty: Type| ty.lanes().unwrap_or(1);
            plain[0].element() == plain_result.element() && lanes(plain[0]) == lanes(plain_result)
        }
        "bitcast" | "reshape" => {
            !types.is_aggregate(operands[0])
                && !types.is_aggregate(result)
                && types.bits_of(operands[0]) == types.bits_of(result)
        }
        "addrspacecast" => plain[0].element() != plain_result.element(),
        "icmp" => plain[1].is_int() || plain[1].is_pointer(),
        "select" => operands[1] == operands[2],
        "extractelement" => is_vector(0) && !is_vector(1),
        "insertelement" => is_vector(0) && !is_vector(1) && !is_vector(2),
        "shufflevector" => is_vector(0) && is_vector(2) && operands[0] == operands[1],
        "bswap" => result.scalar_bits().is_multiple_of(16),
        "ucmp" | "scmp" => result.scalar_bits() > 1,
        _ => true,
    }
}

/// A type of the same class and shape that a signature can judge.
fn stand_in(types: &Types, ty: Type) -> Type {
    match types.get(ty) {
        Some(Compound::WideInt(_)) => Type::I128,
        Some(Compound::OtherFloat(..)) => Type::F64,
        Some(&Compound::Vector { element, lanes, .. }) => {
            stand_in(types, element).with_lanes(Some(lanes.min(Type::MAX_LANES)))
        }
        _ => ty,
    }
}
