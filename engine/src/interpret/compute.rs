//! Executes the instructions that depend on their operands alone, for one lane. It takes an op and
//! the cells of its operands, and gives those of its result, mostly through the op's meaning.

use smallvec::SmallVec;

use super::access::Operand;
use super::cell::{cell_count, mask, scalar_types, width_of};
use super::error::{Run, undefined, unsupported};
use super::{Cell, Machine};
use crate::ir::{Type, Types};
use crate::op::{Flags, Op, Scalar, Shape};
use crate::ops;
use crate::semantics::{Bits, sign_extended};

const POINTER_CASTS: [Op; 3] = [ops::ptrtoint::OP, ops::inttoptr::OP, ops::addrspacecast::OP];
const LANE_MOVES: [Op; 4] =
    [ops::extractelement::OP, ops::insertelement::OP, ops::shufflevector::OP, ops::reshape::OP];

/// Whether [`Machine::compute`] knows an op. The others are the target's.
pub(crate) fn is_computable(op: Op) -> bool {
    op.has_meaning()
        || op.results().is_some_and(|results| results.into_iter().all(is_computable))
        || op.reduction_step().is_some_and(Op::has_meaning)
        || POINTER_CASTS.contains(&op)
        || LANE_MOVES.contains(&op)
}

/// Where the member at these indices starts among the cells of an aggregate.
pub(crate) fn member_start(types: &Types, mut ty: Type, indices: &[u32]) -> Run<usize> {
    let mut start = 0;
    for &index in indices {
        let member = types.member(ty, index.into()).map_or(ty, |(member, _)| member);
        start += match types.fields(ty) {
            Some(fields) => fields[..index as usize]
                .iter()
                .map(|&it| cell_count(types, it))
                .sum::<Run<usize>>()?,
            None => index as usize * cell_count(types, member)?,
        };
        ty = member;
    }
    Ok(start)
}

impl Machine<'_> {
    /// The value that one use of a cell sees. A pointer is sign-extended to the width that meanings
    /// expect, which preserves both its signed and its unsigned order.
    #[inline]
    pub(super) fn scalar(&mut self, ty: Type, cell: Cell) -> Scalar {
        let width = width_of(&self.module.types, ty);
        let bits = sign_extended(cell.settled(width, self.choices).bits(), width);
        Scalar { ty, bits: Bits::new(ty.scalar_bits(), bits as u128), poison: cell.poison.into() }
    }

    #[inline]
    pub(super) fn evaluate(
        &mut self,
        op: Op,
        flags: Flags,
        inputs: &[(Type, Cell)],
        ty: Type,
    ) -> Run<Cell> {
        let scalars: SmallVec<[Scalar; 4]> =
            inputs.iter().map(|&(ty, cell)| self.scalar(ty, cell)).collect();
        let Some(mut outcome) = op.evaluate(&scalars, ty, flags, self.mode, self.choices) else {
            return unsupported(format_args!("`{op}`"));
        };
        if outcome.undefined.is_true() {
            let show = |scalar: &Scalar| match scalar.bits.known_signed() {
                Some(value) if !scalar.poison.is_true() => value.to_string(),
                _ => "poison".into(),
            };
            let operands: Vec<_> = scalars.iter().map(show).collect();
            return undefined(format_args!("`{op}` of {}", operands.join(" and ")));
        }
        let bits = &mut outcome.value.bits;
        if ty.is_float() && op.is_arithmetic() && bits.is_nan().is_true() {
            *bits = self.choices.nan(*bits, &scalars);
            *bits = if op == ops::canonicalize::OP { bits.quieted() } else { *bits };
        }
        Ok(match outcome.value.bits.known() {
            Some(bits) if !outcome.value.poison.is_true() => {
                Cell::new(bits & mask(width_of(&self.module.types, ty)))
            }
            _ => Cell::POISON,
        })
    }

    pub(super) fn compute(
        &mut self,
        op: Op,
        flags: Flags,
        operands: &[Operand],
        ty: Type,
        out: &mut Vec<Cell>,
    ) -> Run {
        let types = &self.module.types;
        if let Some(results) = op.results() {
            return self.each_result(&results, operands, ty, out);
        }
        if let Some(step) = op.reduction_step() {
            out.push(self.reduce(step, flags, operands, ty)?);
        } else if op.shape() != Shape::Lanewise && LANE_MOVES.contains(&op) {
            self.move_lanes(op, operands, ty, out);
        } else if op == ops::select::OP && (!flags.intersects(Flags::FAST_MATH) || ty.is_compound())
        {
            for index in 0..operands[1].cells.len() {
                let arms = [operands[1].cells[index], operands[2].cells[index]];
                out.push(self.select(flags & Flags::NPO, operands[0].lane(index), arms)?);
            }
        } else if op == ops::freeze::OP {
            for (ty, &cell) in scalar_types(types, ty)?.into_iter().zip(operands[0].cells) {
                let is_settled = cell.known().is_some();
                out.push(if is_settled {
                    cell
                } else {
                    self.evaluate(op, flags, &[(ty, cell)], ty)?
                });
            }
        } else if op == ops::bitcast::OP {
            out.extend(operands[0].cells);
        } else if !op.has_meaning() {
            let Operand { ty: from, cells } = operands[0];
            out.extend(cells.iter().map(|&cell| self.pointer_cast(from, cell, ty)));
        } else {
            for lane in 0..ty.lanes().unwrap_or(1) as usize {
                let inputs: SmallVec<[_; 4]> =
                    operands.iter().map(|it| (it.ty.element(), it.lane(lane))).collect();
                out.push(self.evaluate(op, flags, &inputs, ty.element())?);
            }
        }
        Ok(())
    }

    /// Folds `step` over the lanes of all the operands, in order.
    pub(super) fn reduce(
        &mut self,
        step: Op,
        flags: Flags,
        operands: &[Operand],
        ty: Type,
    ) -> Run<Cell> {
        let mut cells = operands.iter().flat_map(|operand| operand.cells).copied();
        let first = cells.next().unwrap_or(Cell::POISON);
        cells.try_fold(first, |total, cell| {
            self.evaluate(step, flags, &[(ty, total), (ty, cell)], ty)
        })
    }

    /// All results see the same choice for an undef operand.
    fn each_result(
        &mut self,
        results: &[Op],
        operands: &[Operand],
        ty: Type,
        out: &mut Vec<Cell>,
    ) -> Run {
        let fields = self.module.types.fields(ty).unwrap_or_default();
        let mut settle = |operand: &Operand| -> SmallVec<[Cell; 4]> {
            let width = operand.ty.scalar_bits();
            operand.cells.iter().map(|cell| cell.settled(width, self.choices)).collect()
        };
        let settled: SmallVec<[_; 2]> = operands.iter().map(&mut settle).collect();
        let operands: SmallVec<[_; 2]> =
            operands.iter().zip(&settled).map(|(it, cells)| Operand { ty: it.ty, cells }).collect();
        let mut results = results.iter().zip(fields);
        results.try_for_each(|(&op, &ty)| self.compute(op, Flags::NONE, &operands, ty, out))
    }

    /// Evaluates `select` on the two indices 0 and 1 and not on the arms, and then copies the
    /// chosen cell. That keeps its undef bytes and the object that it points to.
    fn select(&mut self, flags: Flags, condition: Cell, arms: [Cell; 2]) -> Run<Cell> {
        let stand_in = |index: usize| {
            (Type::I1, if arms[index].poison { Cell::POISON } else { Cell::new(index as u128) })
        };
        let inputs = [(Type::I1, condition), stand_in(0), stand_in(1)];
        let chosen = self.evaluate(ops::select::OP, flags, &inputs, Type::I1)?;
        Ok(chosen.known().map_or(Cell::POISON, |index| arms[index as usize]))
    }

    fn move_lanes(&mut self, op: Op, operands: &[Operand], ty: Type, out: &mut Vec<Cell>) {
        let (vector, last) = (operands[0].cells, operands[operands.len() - 1]);
        if op == ops::reshape::OP {
            return self.reshape(operands[0], ty, out);
        }
        if op == ops::shufflevector::OP {
            let pick = |index: &Cell| {
                let index = index.known()? as usize;
                vector.get(index).or_else(|| operands[1].cells.get(index - vector.len())).copied()
            };
            return out.extend(last.cells.iter().map(|index| pick(index).unwrap_or(Cell::POISON)));
        }
        let index = last.cells[0].settled(last.ty.scalar_bits(), self.choices).known();
        match index.filter(|&index| index < vector.len() as u128).map(|index| index as usize) {
            None => out.extend((0..ty.lanes().unwrap_or(1)).map(|_| Cell::POISON)),
            Some(index) if op == ops::extractelement::OP => out.push(vector[index]),
            Some(index) => out.extend(
                [&vector[..index], operands[1].cells, &vector[index + 1..]].into_iter().flatten(),
            ),
        }
    }

    /// Each new lane takes its bits, and any poison, from the old lanes that it overlaps.
    fn reshape(&mut self, source: Operand, ty: Type, out: &mut Vec<Cell>) {
        let [from, to] = [source.ty, ty].map(|ty| width_of(&self.module.types, ty) as usize);
        if from == to {
            return out.extend(source.cells);
        }
        let is_big_endian = self.module.types.layout().is_big_endian();
        let mut old: SmallVec<[Cell; 16]> = source.cells.into();
        if is_big_endian {
            old.reverse();
        }
        let start = out.len();
        for low in (0..old.len() * from).step_by(to) {
            let overlapped = low / from..(low + to).div_ceil(from);
            if old[overlapped.clone()].iter().all(|cell| cell.is_undef(from as u32)) {
                out.push(Cell::UNDEF);
                continue;
            }
            let (mut bits, mut poison) = (0, false);
            for index in overlapped {
                old[index] = old[index].settled(from as u32, self.choices);
                poison |= old[index].poison;
                bits |= match (index * from).checked_sub(low) {
                    Some(above) => old[index].bits() << above,
                    None => old[index].bits() >> (low - index * from),
                };
            }
            out.push(if poison { Cell::POISON } else { Cell::new(bits & mask(to as u32)) });
        }
        if is_big_endian {
            out[start..].reverse();
        }
    }
}
