//! Finds the values of a loop that grow by the same amount in each iteration, and what each costs.

use eggfold_engine::ir::{Type, Value, ValueId};
use eggfold_engine::op::{Effect, Flags};
use eggfold_engine::ops::{add, mul, or, sext, shl, sub, trunc, zext};
use rustc_hash::FxHashMap;

use super::{Counter, Editor, Shape};

/// Costs are in parts of an instruction, so that they divide among users.
pub(super) const INSTRUCTION: u32 = 12;
/// A value that takes more ops than this to write out is left alone.
const MOST_OPS: u32 = 16;

/// A value that is `start + iteration * step`, modulo its width. Its step may be zero.
#[derive(Clone, Copy)]
pub(super) struct Affine {
    pub(super) varies: bool,
    /// The formula also holds of it as a signed or an unsigned number, unless it is poison. Only
    /// then can it be extended.
    pub(super) is_exact_signed: bool,
    is_exact_unsigned: bool,
    /// It is made of constants and of counters that run between constants, so it fits a dword.
    is_small: bool,
    /// Its share of the ops that lead to it from the counters.
    pub(super) cost: u32,
    ops: u32,
}

const STEADY: Affine = Affine {
    varies: false,
    is_exact_signed: true,
    is_exact_unsigned: true,
    is_small: false,
    cost: 0,
    ops: 0,
};

/// The affine values of one loop.
#[derive(Default)]
pub(super) struct Affines {
    pub(super) counters: FxHashMap<ValueId, Counter>,
    pub(super) values: FxHashMap<ValueId, Affine>,
    /// Those that vary, in order, and how many of the uses of each are by another.
    pub(super) varying: Vec<ValueId>,
    pub(super) inner_uses: FxHashMap<ValueId, u32>,
}

impl Affines {
    pub(super) fn varies(&self, value: ValueId) -> bool {
        self.values.get(&value).is_some_and(|it| it.varies)
    }
}

impl Editor<'_> {
    pub(super) fn affines(&self, shape: &Shape) -> Affines {
        let (body, mut found) = (&self.builder, Affines::default());
        let limit = self.exit_test(shape).filter(|test| body[test.limit].bits().is_some());
        for counter in self.counters(shape) {
            let flags = body[counter.next].flags;
            let is_tested =
                limit.is_some_and(|it| [counter.phi, counter.next].contains(&it.tested));
            let affine = Affine {
                varies: true,
                is_exact_signed: flags.contains(Flags::NSW),
                is_exact_unsigned: flags.contains(Flags::NUW),
                is_small: is_tested && body[counter.start].bits().is_some(),
                ..STEADY
            };
            found.values.insert(counter.phi, affine);
            found.counters.insert(counter.phi, counter);
        }
        if found.counters.is_empty() {
            return found;
        }
        for &id in shape.blocks.iter().flat_map(|&block| &body[block].instructions) {
            let Some(affine) = self.derive(id, shape, &found).filter(|it| it.ops <= MOST_OPS)
            else {
                continue;
            };
            found.values.insert(id, affine);
            if affine.varies {
                found.varying.push(id);
                body[id]
                    .operands
                    .iter()
                    .for_each(|&it| *found.inner_uses.entry(it).or_default() += 1);
            }
        }
        found
    }

    /// What an instruction is, given its operands.
    fn derive(&self, id: ValueId, shape: &Shape, found: &Affines) -> Option<Affine> {
        let value = &self.builder[id];
        let op = value.op().filter(|op| op.effect() == Effect::Pure && !is_choice(value))?;
        let (mut whole, mut varying) = (Affine { is_small: true, ops: 1, ..STEADY }, 0);
        for &operand in &value.operands {
            let part = match found.values.get(&operand) {
                Some(&part) => part,
                None if self.is_outside(operand, shape) && !self.builder.is_undefined(operand) => {
                    Affine { is_small: self.builder[operand].bits().is_some(), ..STEADY }
                }
                None => return None,
            };
            varying += u32::from(part.varies);
            whole.is_exact_signed &= part.is_exact_signed;
            whole.is_exact_unsigned &= part.is_exact_unsigned;
            whole.is_small &= part.is_small;
            whole.cost += part.cost / self.uses(operand).max(1);
            whole.ops += part.ops;
        }
        if varying == 0 {
            return Some(Affine { ops: whole.ops, ..STEADY });
        }
        let has = |flag| value.flags.contains(flag);
        let is_constant_shift = || {
            let amount = self.builder[value.operands[1]].bits();
            amount.is_some_and(|amount| amount < value.ty.scalar_bits().into())
        };
        let exactness = match op {
            _ if ![Type::I32, Type::I64].contains(&value.ty) => return None,
            _ if op == or::OP && has(Flags::DISJOINT) => [true, true],
            _ if [add::OP, sub::OP].contains(&op)
                || (op == mul::OP && varying == 1)
                || (op == shl::OP && is_constant_shift()) =>
            {
                [has(Flags::NSW), has(Flags::NUW)]
            }
            _ if op == trunc::OP
                || (op == sext::OP && whole.is_exact_signed)
                || (op == zext::OP && whole.is_exact_unsigned)
                || (op == zext::OP && whole.is_exact_signed && has(Flags::NNEG)) =>
            {
                [false, false]
            }
            _ => return None,
        };
        Some(Affine {
            varies: true,
            is_exact_signed: whole.is_exact_signed && exactness[0],
            is_exact_unsigned: whole.is_exact_unsigned && exactness[1],
            cost: whole.cost + self.own_cost(id, whole.is_small, found),
            ..whole
        })
    }

    /// What selection is likely to pay for one affine op, beyond what a counter for it would leave.
    fn own_cost(&self, id: ValueId, is_small: bool, found: &Affines) -> u32 {
        let (value, is_scalar) = (&self.builder[id], self.is_scalar(id));
        let is = |op| value.op() == Some(op);
        let any = |test: &dyn Fn(ValueId) -> bool| value.operands.iter().any(|&it| test(it));
        let is_wide = value.ty == Type::I64 && !is_small;
        let is_offset =
            || any(&|it| found.values.get(&it).is_some_and(|it| it.varies && it.is_small));
        let halves = match () {
            _ if is(trunc::OP) || is(zext::OP) => 0,
            _ if is(sext::OP) => 2 * u32::from(is_wide),
            // A dword's shift tends to join a sum.
            _ if is(shl::OP) => [1, if is_scalar { 2 } else { 3 }][usize::from(is_wide)],
            _ if is(mul::OP) && !any(&|it| !self.is_scalar(it)) => [2, 5][usize::from(is_wide)],
            _ if is(mul::OP) => [7, 12][usize::from(is_wide)],
            _ if any(&|it| self.builder[it].bits().is_some()) => 0,
            // An instruction adds a dword to a scalar base by itself.
            _ if is_wide && is_offset() && any(&|it| self.is_scalar(it) && !found.varies(it)) => 0,
            _ => [2, 4][usize::from(is_wide)],
        };
        halves * INSTRUCTION / 2
    }
}

/// Whether a copy of an instruction might have another value.
fn is_choice(value: &Value) -> bool {
    value.op() == Some(eggfold_engine::ops::freeze::OP) || !value.ty.is_int()
}
