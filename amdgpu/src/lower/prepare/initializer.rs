//! Evaluates a variable's initializer at compile time. It takes a constant, which may hold
//! addresses and constant expressions, and gives its bytes and the relocations in them.

use eggfold_engine::codegen::leaves;
use eggfold_engine::ir::{
    Constant, Expression, ExpressionKind, GlobalId, Module, Type, TypedConstant,
};
use eggfold_engine::ops::{
    add, addrspacecast, bitcast, inttoptr, ptrtoint, reshape, sub, trunc, xor,
};
use eggfold_engine::semantics::Bits;
use eggfold_engine::transform::wide_literal;

use super::data::symbol;
use super::provenance::Space;
use crate::target::abi::lds::absolute_address;
use crate::target::abi::{Data, DataRelocation};
use crate::target::ops::segments::SEGMENT_NULL;

/// The most constants that one scalar may be made of. Aliases could otherwise go round in a circle.
const MOST_STEPS: u32 = 512;

/// What the linker can compute: a number, plus the address of one symbol, minus that of another.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub(super) number: u128,
    pub(super) plus: Option<GlobalId>,
    pub(super) minus: Option<GlobalId>,
}

impl Sum {
    fn of(number: u128) -> Sum {
        Sum { number, ..Sum::default() }
    }

    fn known(self) -> Option<u128> {
        self.plus.or(self.minus).is_none().then_some(self.number)
    }

    fn negated(self) -> Sum {
        Sum { number: self.number.wrapping_neg(), plus: self.minus, minus: self.plus }
    }

    fn added(mut self, mut other: Sum) -> Option<Sum> {
        for (plus, minus) in
            [(&mut self.plus, &mut other.minus), (&mut other.plus, &mut self.minus)]
        {
            if plus == minus {
                (*plus, *minus) = (None, None);
            }
        }
        let either = |a: Option<GlobalId>, b| a.and(b).is_none().then_some(a.or(b));
        Some(Sum {
            number: self.number.wrapping_add(other.number),
            plus: either(self.plus, other.plus)?,
            minus: either(self.minus, other.minus)?,
        })
    }
}

/// The value of a scalar constant, if it is known once the program is loaded.
pub(super) fn evaluate(module: &Module, constant: &Constant, ty: Type) -> Option<Sum> {
    Evaluator { module, steps: 0 }.lane(constant, ty, 0)
}

struct Evaluator<'a> {
    module: &'a Module,
    steps: u32,
}

impl Evaluator<'_> {
    fn width(&self, ty: Type) -> u32 {
        self.module.types.bits_of(ty.element()) as u32
    }

    /// One lane of a vector. A scalar stands for every lane.
    fn lane(&mut self, constant: &Constant, ty: Type, lane: usize) -> Option<Sum> {
        self.steps += 1;
        let sum = match constant {
            _ if self.steps > MOST_STEPS || ty.is_compound() => return None,
            Constant::Bits(bits) => Sum::of(*bits),
            Constant::Undef | Constant::Poison => Sum::of(0),
            Constant::Elements(elements) => self.operand(elements.get(lane)?, 0)?,
            Constant::Global(id) => self.address(*id)?,
            Constant::Expression(expression) => self.expression(expression, ty, lane)?,
            _ => return None,
        };
        Some(Sum { number: sum.number & u128::MAX >> 128u32.saturating_sub(self.width(ty)), ..sum })
    }

    fn operand(&mut self, operand: &TypedConstant, lane: usize) -> Option<Sum> {
        self.lane(&operand.value, operand.ty, lane)
    }

    /// An LDS variable has an address only within each kernel, unless `!absolute_symbol` gives it one.
    fn address(&mut self, id: GlobalId) -> Option<Sum> {
        let global = &self.module[id];
        if let Some(target) = global.aliasee() {
            return self.operand(target, 0);
        }
        if Space::numbered(global.address_space) == Some(Space::Local) {
            return absolute_address(global).map(|address| Sum::of(address.into()));
        }
        let is_on_device = !Space::numbered(global.address_space)?.is_segment();
        let is_symbol = global.variable().is_some() || global.function().is_some();
        (is_on_device && is_symbol).then_some(Sum { plus: Some(id), ..Sum::default() })
    }

    fn expression(&mut self, expression: &Expression, ty: Type, lane: usize) -> Option<Sum> {
        let (first, rest) = expression.operands.split_first()?;
        let value = self.operand(first, lane)?;
        match (expression.kind, rest) {
            (ExpressionKind::GetElementPtr(pointee), _) => {
                value.added(self.offset(pointee, rest, lane)?)
            }
            (ExpressionKind::Op(op), [second]) => match self.operand(second, lane)? {
                other if op == add::OP => value.added(other),
                other if op == sub::OP => value.added(other.negated()),
                other if op == xor::OP => Some(Sum::of(value.known()? ^ other.known()?)),
                _ => None,
            },
            (ExpressionKind::Op(op), []) if op == addrspacecast::OP => {
                self.cast(value, first.ty, ty)
            }
            (ExpressionKind::Op(op), [])
                if [bitcast::OP, ptrtoint::OP, inttoptr::OP, trunc::OP].contains(&op) =>
            {
                self.resized(value, first.ty, ty)
            }
            _ => None,
        }
    }

    /// Changes the width of a value. The linker can truncate a symbol's address, but cannot
    /// zero-extend one.
    fn resized(&self, value: Sum, from: Type, to: Type) -> Option<Sum> {
        (value.known().is_some() || self.width(to) <= self.width(from)).then_some(value)
    }

    fn cast(&self, value: Sum, from: Type, to: Type) -> Option<Sum> {
        let segment_null = u128::from(SEGMENT_NULL);
        match (Space::of(from)?, Space::of(to)?) {
            (a, b) if !a.is_segment() && !b.is_segment() => self.resized(value, from, to),
            (Space::Flat, _) => {
                value.known().map(|it| Sum::of(if it == 0 { segment_null } else { it }))
            }
            // Any other flat address in a segment depends on its aperture.
            (_, Space::Flat) => (value.known()? == segment_null).then_some(Sum::of(0)),
            _ => None,
        }
    }

    /// The bytes that the indices of a `getelementptr` add.
    fn offset(&mut self, mut ty: Type, indices: &[TypedConstant], lane: usize) -> Option<Sum> {
        let (types, mut total) = (&self.module.types, 0u64);
        for (depth, index) in indices.iter().enumerate() {
            let index = Bits::new(index.ty.scalar_bits(), self.operand(index, lane)?.known()?)
                .known_signed()? as u64;
            let (member, offset) = match depth {
                0 => (ty, types.size_of(ty).wrapping_mul(index)),
                _ => types.member(ty, index)?,
            };
            (ty, total) = (member, total.wrapping_add(offset));
        }
        Some(Sum::of(total.into()))
    }
}

/// Writes a constant from a bit on. The reader bounds how deeply constants nest.
pub(super) fn write(
    module: &Module,
    data: &mut Data,
    start: u64,
    ty: Type,
    constant: &Constant,
) -> Option<()> {
    let types = &module.types;
    match constant {
        Constant::Zero | Constant::Undef | Constant::Poison | Constant::Bits(0) => {}
        Constant::Bytes(bytes) => {
            data.bytes.get_mut(start as usize / 8..)?.get_mut(..bytes.len())?.copy_from_slice(bytes)
        }
        Constant::Elements(elements) => {
            for (index, element) in (0..).zip(elements.iter()) {
                let offset = match types.is_aggregate(ty) {
                    true => types.member(ty, index)?.1 * 8,
                    false => index * types.bits_of(element.ty),
                };
                write(module, data, start + offset, element.ty, &element.value)?;
            }
        }
        Constant::Opaque(text) => {
            for (leaf, bits) in leaves(types, ty)?.iter().zip(wide_literal(types, ty, text)?) {
                put(data, start + leaf.bit_offset, bits)?;
            }
        }
        Constant::Expression(cast) if cast.kind == ExpressionKind::Op(reshape::OP) => {
            let source = cast.operands.first()?;
            write(module, data, start, source.ty, &source.value)?;
        }
        _ => {
            let width = types.bits_of(ty.element());
            for lane in 0..ty.lanes().unwrap_or(1) {
                let sum = Evaluator { module, steps: 0 }.lane(constant, ty, lane as usize)?;
                let start = start + u64::from(lane) * width;
                match sum.known() {
                    Some(bits) => put(data, start, bits)?,
                    None => data.relocations.push(relocation(module, sum, start, width)?),
                }
            }
        }
    }
    Some(())
}

fn put(data: &mut Data, start: u64, bits: u128) -> Option<()> {
    for bit in (0..128 - u64::from(bits.leading_zeros())).filter(|bit| bits >> bit & 1 == 1) {
        *data.bytes.get_mut((start + bit) as usize / 8)? |= 1 << ((start + bit) % 8);
    }
    Some(())
}

fn relocation(module: &Module, sum: Sum, start: u64, width: u64) -> Option<DataRelocation> {
    (start.is_multiple_of(8) && [32, 64].contains(&width)).then_some(DataRelocation {
        offset: start as usize / 8,
        size: width as usize / 8,
        symbol: symbol(&module[sum.plus?]),
        relative_to: sum.minus.map(|id| symbol(&module[id])),
        addend: Bits::new(width as u32, sum.number).known_signed()? as i64,
    })
}
