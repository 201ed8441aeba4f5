//! Checks the types of one instruction. It takes the instruction and its function, and gives a
//! message if its operands or its result do not suit its kind.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Checked;
use super::op::Fitting;
use crate::ir::print_type;
use crate::ir::{Access, AtomicOp, Body, Callee, Compound, Constant, Function, Kind, Ordering};
use crate::ir::{Type, Types, Value};
use crate::op::{Flags, Op, conditions};
use crate::ops;

fn require(condition: bool, message: &str) -> Checked {
    if condition { Ok(()) } else { Err(message.into()) }
}

fn same(types: &Types, what: &str, found: Type, wanted: Type) -> Checked {
    if found == wanted {
        return Ok(());
    }
    let [found, wanted] = [found, wanted].map(|ty| print_type(types, ty));
    Err(format!("{what} has type `{found}`, not `{wanted}`"))
}

fn is_integer(types: &Types, ty: Type) -> bool {
    ty.is_int() || matches!(types.get(ty), Some(Compound::WideInt(_)))
}

/// Whether fast-math flags may go with a result of this type.
fn is_made_of_floats(types: &Types, ty: Type) -> bool {
    match types.get(ty) {
        Some(&Compound::Array { element, .. } | &Compound::Vector { element, .. }) => {
            is_made_of_floats(types, element)
        }
        Some(Compound::Struct { fields, .. }) => {
            fields.first().is_some_and(|&first| is_made_of_floats(types, first))
        }
        other => ty.is_float() || matches!(other, Some(Compound::OtherFloat(..))),
    }
}

pub(super) fn check(
    types: &Types,
    function: &Function,
    body: &Body,
    value: &Value,
    fitting: &mut Fitting,
) -> Checked {
    let mut operands = SmallVec::<[Type; 4]>::new();
    value.operands.iter().for_each(|&id| operands.push(body[id].ty));
    if value.flags.intersects(Flags::FAST_MATH) && value.op() != Some(ops::fcmp::OP) {
        require(is_made_of_floats(types, value.ty), "fast-math flags need a float result")?;
    }
    match (&value.kind, &operands[..]) {
        (Kind::Op(op), _) => {
            fitting.check(types, *op, &operands, value.ty)?;
            check_constants(body, value, *op)
        }
        (Kind::Phi(_), _) => {
            operands.iter().try_for_each(|&ty| same(types, "an entry", ty, value.ty))
        }
        (Kind::Jump(_) | Kind::Unreachable, []) | (Kind::Debug(_) | Kind::Other(_), _) => Ok(()),
        (Kind::Branch(_), &[condition]) => same(types, "the condition", condition, Type::I1),
        (Kind::Switch(targets), &[ty, ..]) if targets.len() == operands.len() => {
            require(is_integer(types, ty) && ty.lanes().is_none(), "a switch needs an integer")?;
            let mut seen = FxHashSet::default();
            value.operands[1..].iter().try_for_each(|&case| {
                same(types, "a case", body[case].ty, ty)?;
                let constant = body[case].constant();
                let is_number = matches!(constant, Some(Constant::Bits(_) | Constant::Opaque(_)));
                require(is_number && seen.insert(constant), "cases must be distinct constants")
            })
        }
        (Kind::Return, [] | [_]) => {
            let ty = operands.first().copied().unwrap_or(Type::VOID);
            same(types, "what is returned", ty, function.result)
        }
        (Kind::GetElementPtr(source), [base, ..]) => {
            require(
                base.is_pointer() && base.element() == value.ty.element(),
                "the base must be a pointer",
            )?;
            let steps = value.operands[1..].iter().map(|&id| (body[id].ty, body[id].constant()));
            check_indices(types, *source, steps)
        }
        (Kind::Call(call), _) => {
            let inputs: usize = call.bundles.iter().map(|bundle| bundle.inputs).sum();
            let count = call.arguments + inputs + usize::from(call.callee == Callee::Indirect);
            require(count == operands.len(), "a call has the wrong number of operands")
        }
        (Kind::ExtractValue(indices), &[aggregate]) => {
            same(types, "the result", value.ty, member_type(types, aggregate, indices)?)
        }
        (Kind::InsertValue(indices), &[aggregate, member]) => {
            same(types, "the member", member, member_type(types, aggregate, indices)?)?;
            same(types, "the result", value.ty, aggregate)
        }
        _ => check_memory(types, value, &operands),
    }
}

fn check_constants(body: &Body, value: &Value, op: Op) -> Checked {
    require(op.flags().contains(value.flags), "an op has a flag that it cannot carry")?;
    for (index, &id) in value.operands.iter().enumerate().filter(|it| op.is_immediate(it.0)) {
        let operand = &body[id];
        let bits = operand
            .bits()
            .ok_or_else(|| format!("operand {index} of `{op}` must be a constant"))?;
        if operand.ty.kind() == crate::ir::TypeKind::Condition {
            require(conditions(operand.ty).any(|row| row.0 == bits), "the predicate is not valid")?;
        }
    }
    if op == ops::shufflevector::OP {
        let limit = 2 * u128::from(body[value.operands[0]].ty.lanes().unwrap_or(0));
        let picks = |lane: &Constant| match *lane {
            Constant::Bits(index) => index < limit,
            _ => matches!(lane, Constant::Poison | Constant::Undef),
        };
        let is_valid = match body[value.operands[2]].constant() {
            Some(Constant::Elements(lanes)) => lanes.iter().all(|lane| picks(&lane.value)),
            mask => mask.is_some_and(picks),
        };
        require(is_valid, "a shuffle's mask must be a constant whose lanes are in range")?;
    }
    Ok(())
}

fn check_memory(types: &Types, value: &Value, operands: &[Type]) -> Checked {
    let is_atomic =
        |access: &Access| !matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered);
    let address = match (&value.kind, operands) {
        (Kind::Load(access), &[address]) => {
            let releases = matches!(access.ordering, Ordering::Release | Ordering::AcquireRelease);
            require(!releases, "a load cannot release")?;
            address
        }
        (Kind::Store(access), &[_, address]) => {
            let acquires = matches!(access.ordering, Ordering::Acquire | Ordering::AcquireRelease);
            require(!acquires, "a store cannot acquire")?;
            address
        }
        (Kind::Alloca(_), [] | [_]) => {
            let is_count = |&ty: &Type| is_integer(types, ty) && ty.lanes().is_none();
            require(operands.iter().all(is_count), "the number of elements must be an integer")?;
            value.ty
        }
        (Kind::AtomicRmw(op, access), &[address, ty]) => {
            let fits = match op {
                AtomicOp::Xchg => !types.is_aggregate(ty),
                _ if op.is_float() => is_made_of_floats(types, ty) && !types.is_aggregate(ty),
                _ => is_integer(types, ty) && ty.lanes().is_none(),
            };
            require(fits && ty == value.ty, "`atomicrmw` cannot do this to a value of this type")?;
            require(is_atomic(access), "`atomicrmw` cannot be unordered")?;
            address
        }
        (Kind::CmpXchg(exchange), &[address, expected, new]) => {
            same(types, "the new value", new, expected)?;
            let fits = (is_integer(types, new) || new.is_pointer()) && new.lanes().is_none();
            require(
                fits && is_atomic(&exchange.access),
                "`cmpxchg` takes an integer or a pointer, and an order",
            )?;
            address
        }
        (Kind::Fence(access), []) => {
            let orders = access.ordering.acquires() || access.ordering.releases();
            return require(orders, "a fence must acquire or release");
        }
        _ => return Err(format!("`{}` has the wrong number of operands", value.opcode())),
    };
    require(address.is_pointer() && address.lanes().is_none(), "the address must be a pointer")
}

/// Checks the indices of a `getelementptr`, each given as its type and its constant.
pub(crate) fn check_indices<'c>(
    types: &Types,
    source: Type,
    indices: impl Iterator<Item = (Type, Option<&'c Constant>)>,
) -> Checked {
    let mut current = source;
    for (position, (ty, constant)) in indices.enumerate() {
        require(is_integer(types, types.lanes_of(ty).0), "an index must be an integer")?;
        let index = match (types.fields(current), constant) {
            _ if position == 0 => continue,
            (None, _) => 0,
            (Some(_), Some(&Constant::Bits(field))) if ty.element() == Type::I32 => field as u64,
            (Some(_), _) => return Err("the index of a field must be a constant `i32`".into()),
        };
        current = types.member(current, index).ok_or_else(|| no_member(types, current, index))?.0;
    }
    Ok(())
}

/// The type that the indices of an `extractvalue` or `insertvalue` lead to.
pub(crate) fn member_type(types: &Types, aggregate: Type, indices: &[u32]) -> Checked<Type> {
    indices.iter().map(|&index| u64::from(index)).try_fold(aggregate, |ty, index| {
        let member = types.member(ty, index).filter(|_| types.member_count(ty) > Some(index));
        member.map(|(member, _)| member).ok_or_else(|| no_member(types, ty, index))
    })
}

fn no_member(types: &Types, ty: Type, index: u64) -> String {
    format!("`{}` has no member {index}", print_type(types, ty))
}
