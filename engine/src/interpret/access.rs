//! Executes address arithmetic, loads, stores and atomics for one lane. Each takes the cells of its
//! operands, and gives those of its result or reports undefined behaviour.

use super::cell::{for_each_cell, mask, width_of};
use super::error::{Run, undefined, unsupported};
use super::memory::{Byte, Request, read_scalar, write_scalar};
use super::{Cell, Machine};
use crate::ir::{Align, AtomicOp, Type, TypeKind, Types};
use crate::op::Flags;
use crate::semantics::{Bits, sign_extended};
use crate::{op::Op, ops};

/// An operand of one lane.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub(super) ty: Type,
    pub(super) cells: &'a [Cell],
}

impl Operand<'_> {
    /// One element of a vector. A scalar stands for every element.
    #[inline]
    pub(super) fn lane(self, index: usize) -> Cell {
        self.cells[if self.cells.len() == 1 { 0 } else { index }]
    }
}

pub(super) fn space_of(ty: Type) -> u32 {
    match ty.kind() {
        TypeKind::Pointer(space) => space,
        _ => 0,
    }
}

pub(super) fn decode(types: &Types, ty: Type, bytes: &[Byte], out: &mut Vec<Cell>) -> Run {
    for_each_cell(types, ty, &mut |scalar, offset| {
        out.push(read_scalar(bytes, offset, width_of(types, scalar)));
    })
}

pub(super) fn encode(types: &Types, value: Operand, bytes: &mut [Byte]) -> Run {
    bytes.fill(Byte::Undef);
    let mut cells = value.cells.iter();
    for_each_cell(types, value.ty, &mut |scalar, offset| {
        write_scalar(bytes, offset, width_of(types, scalar), *cells.next().unwrap_or(&Cell::UNDEF));
    })
}

impl Machine<'_> {
    pub(super) fn allocate(&mut self, size: u64, align: Align, space: u32) -> Run<Cell> {
        let width = self.module.types.layout().pointer_bits(space);
        let pointer = self.memory.allocate(size, align, space, width)?;
        self.spend(size / 64).map(|()| pointer)
    }

    pub(super) fn bytes(&mut self, pointer: Operand, request: Request) -> Run<&mut [Byte]> {
        if self.module.types.layout().is_big_endian() {
            return unsupported("big-endian memory");
        }
        let (target, space) = (self.target, space_of(pointer.ty));
        let (mut cell, is_wide) = (pointer.cells[0], width_of(&self.module.types, pointer.ty) > 32);
        if is_wide {
            let Some(located) = self.group_memory.locate(cell) else {
                return undefined(format_args!(
                    "an access at {:#x}, where there is no object",
                    cell.bits()
                ));
            };
            cell = located;
        }
        self.memory.bytes(cell, request, |object| target.reaches(space, object))
    }

    pub(super) fn load(
        &mut self,
        pointer: Operand,
        ty: Type,
        align: Align,
        out: &mut Vec<Cell>,
    ) -> Run {
        let types = &self.module.types;
        let request = Request { size: types.store_size_of(ty), align, writes: false };
        decode(types, ty, self.bytes(pointer, request)?, out)
    }

    pub(super) fn store(&mut self, pointer: Operand, value: Operand, align: Align) -> Run {
        let types = &self.module.types;
        let request = Request { size: types.store_size_of(value.ty), align, writes: true };
        encode(types, value, self.bytes(pointer, request)?)
    }

    pub(super) fn update(
        &mut self,
        op: AtomicOp,
        operands: &[Operand],
        align: Align,
        out: &mut Vec<Cell>,
    ) -> Run {
        let (pointer, value, start) = (operands[0], operands[1], out.len());
        self.load(pointer, value.ty, align, out)?;
        let pairs = out[start..].iter().zip(value.cells);
        let new = pairs.map(|(&old, &operand)| self.updated(op, value.ty.element(), old, operand));
        let cells = &new.collect::<Run<smallvec::SmallVec<[Cell; 2]>>>()?;
        self.store(pointer, Operand { ty: value.ty, cells }, align)
    }

    fn updated(&mut self, op: AtomicOp, ty: Type, old: Cell, operand: Cell) -> Run<Cell> {
        let mut apply = |op: Op| {
            if !(op.is_arithmetic() && ty.is_int()) {
                return self.evaluate(op, Flags::NONE, &[(ty, old), (ty, operand)], ty);
            }
            // These integers are the bits of `bfloat`s.
            let widened = |mut cell: Cell| {
                cell.undef <<= 2;
                cell.with_bits(cell.bits() << 16)
            };
            let floats = [old, operand].map(|cell| (Type::F32, widened(cell)));
            let float = self.evaluate(op, Flags::NONE, &floats, Type::F32)?;
            self.evaluate(ops::float_to_bfloat::OP, Flags::NONE, &[(Type::F32, float)], ty)
        };
        let formula: fn(Bits, Bits) -> Bits = match op {
            AtomicOp::Xchg => return Ok(operand),
            _ if ty.is_compound() => return unsupported("atomics on this type"),
            AtomicOp::Add => return apply(ops::add::OP),
            AtomicOp::Sub => return apply(ops::sub::OP),
            AtomicOp::And => return apply(ops::and::OP),
            AtomicOp::Or => return apply(ops::or::OP),
            AtomicOp::Xor => return apply(ops::xor::OP),
            AtomicOp::Max => return apply(ops::smax::OP),
            AtomicOp::Min => return apply(ops::smin::OP),
            AtomicOp::UMax => return apply(ops::umax::OP),
            AtomicOp::UMin => return apply(ops::umin::OP),
            AtomicOp::FAdd => return apply(ops::fadd::OP),
            AtomicOp::FSub => return apply(ops::fsub::OP),
            AtomicOp::FMax => return apply(ops::maxnum::OP),
            AtomicOp::FMin => return apply(ops::minnum::OP),
            AtomicOp::FMaximum => return apply(ops::maximum::OP),
            AtomicOp::FMinimum => return apply(ops::minimum::OP),
            AtomicOp::USubSat => return apply(ops::usub_sat::OP),
            AtomicOp::Nand => |a, b| !(a & b),
            AtomicOp::UIncWrap => |a, b| a.ult(b).select(a + 1, 0),
            AtomicOp::UDecWrap => |a, b| (a.equals(0) | b.ult(a)).select(b, a - 1),
            AtomicOp::USubCond => |a, b| a.ult(b).select(a, a - b),
        };
        let [a, b] = [old, operand].map(|cell| self.scalar(ty, cell).bits);
        let new = formula(a, b).known().filter(|_| !old.poison && !operand.poison);
        Ok(new.map_or(Cell::POISON, Cell::new))
    }

    pub(super) fn compare_exchange(
        &mut self,
        operands: &[Operand],
        align: Align,
        out: &mut Vec<Cell>,
    ) -> Run {
        let (pointer, expected, new) = (operands[0], operands[1], operands[2]);
        self.load(pointer, new.ty, align, out)?;
        let width = width_of(&self.module.types, new.ty);
        let [old, expected] = [out[out.len() - 1], expected.cells[0]]
            .map(|cell| cell.settled(width, self.choices).known());
        let (stored, success) = match (old, expected) {
            (Some(old), Some(expected)) if old == expected => (new.cells[0], Cell::new(1)),
            (Some(_), Some(_)) => (out[out.len() - 1], Cell::new(0)),
            _ => (Cell::POISON, Cell::POISON),
        };
        out.push(success);
        self.store(pointer, Operand { ty: new.ty, cells: &[stored] }, align)
    }

    /// One lane of a `getelementptr`.
    pub(super) fn element_pointer(
        &mut self,
        source: Type,
        flags: Flags,
        operands: &[Operand],
        lane: usize,
    ) -> Cell {
        let (types, pointer_type) = (&self.module.types, operands[0].ty);
        let (width, base) = (width_of(types, pointer_type), operands[0].lane(lane));
        let index_width = types.layout().index_bits(space_of(pointer_type)).min(64).min(width);
        let base = base.settled(width, self.choices);
        let bounds = self.memory.object_of(base).filter(|_| base.object != 0);
        let bounds = bounds.map(|object| {
            let start = i128::from(object.base) + self.aperture(width, object.space) as i128;
            start..=start + i128::from(object.size)
        });
        let fits_signed = |value: i128| sign_extended(value as u128, index_width) == value;
        let (mut current, mut address, mut poison) =
            (source, base.bits() & mask(index_width), base.poison);
        for (position, operand) in operands[1..].iter().enumerate() {
            let bits = operand.ty.scalar_bits();
            let cell = operand.lane(lane).settled(bits, self.choices);
            let (written, is_field) =
                (sign_extended(cell.bits(), bits), types.fields(current).is_some());
            let index = sign_extended(written as u128, index_width);
            let offset = if position > 0 && is_field {
                let (field, offset) = types.member(current, written as u64).unwrap_or((current, 0));
                current = field;
                i128::from(offset)
            } else {
                if position > 0 {
                    current = types.member(current, 0).map_or(current, |(element, _)| element);
                }
                index.saturating_mul(types.size_of(current).into())
            };
            let next = (address as i128).saturating_add(offset);
            let wraps = next as u128 > mask(index_width);
            let is_outside = |range: &std::ops::RangeInclusive<i128>| {
                !range.contains(&next) || !range.contains(&(address as i128))
            };
            poison |= cell.poison
                || flags.contains(Flags::NUSW)
                    && (wraps || index != written || !fits_signed(offset))
                || flags.contains(Flags::NUW) && (wraps || offset < 0)
                || flags.contains(Flags::INBOUNDS)
                    && offset != 0
                    && (base.bits() == 0 && space_of(pointer_type) == 0
                        || bounds.as_ref().is_some_and(is_outside));
            address = next as u128 & mask(index_width);
        }
        if poison {
            Cell::POISON
        } else {
            base.with_bits(base.bits() & !mask(index_width) | address)
        }
    }

    /// One lane of a cast to or from a pointer.
    pub(super) fn pointer_cast(&mut self, from: Type, cell: Cell, to: Type) -> Cell {
        let [from_width, to_width] = [from, to].map(|ty| width_of(&self.module.types, ty));
        let mut cell = cell.settled(from_width, self.choices);
        let null = |ty: Type| u128::from(self.target.null(space_of(ty)));
        if !(from.is_pointer() && to.is_pointer()) {
            cell.object = 0;
        } else if cell.bits() == null(from) {
            cell = cell.with_bits(null(to));
        } else if from_width <= 32 {
            cell = cell.with_bits(cell.bits() | self.aperture(to_width, space_of(from)));
        }
        cell.with_bits(cell.bits() & mask(to_width))
    }
}
