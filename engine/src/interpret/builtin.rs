//! Executes the generic intrinsics that are not ops, such as `memcpy` and `assume`. It takes the
//! name and the arguments of a call, and gives the cells of its result.

use smallvec::SmallVec;

use super::access::Operand;
use super::error::{Run, undefined, unsupported};
use super::frame::Frame;
use super::memory::{Byte, Request, write_scalar};
use super::target::Progress;
use super::wave::Items;
use super::{Cell, Machine};
use crate::ir::{Align, Constant, Type, Value, ValueId};
use crate::op::{Flags, Op};
use crate::{ops, text, verify};

const WITHOUT_EFFECT: [&str; 6] = [
    "experimental.noalias",
    "experimental.convergence",
    "invariant.end",
    "sideeffect",
    "donothing",
    "prefetch",
];

/// The reductions that also take a start value. The others are ops.
const REDUCTIONS: [(&str, Op); 2] = [("fadd", ops::fadd::OP), ("fmul", ops::fmul::OP)];

impl Machine<'_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        arguments: &[ValueId],
        frame: &Frame,
        items: Items,
        out: &mut Vec<Cell>,
    ) -> Run<Progress> {
        match self.op_called(name, arguments, frame) {
            Some(op) => self.apply(op, &arguments[..op.arity()], frame, items, out),
            None if let Some(op) = self.target.op_of_call(name) => {
                self.ask_target(op, arguments, frame, items, out)
            }
            None => self.by_name(&name["llvm.".len()..], arguments, frame, items, out),
        }
    }

    /// Runs the intrinsic whose name is `stem` after `llvm.`, whether or not it has an op.
    pub(super) fn by_name(
        &mut self,
        stem: &str,
        arguments: &[ValueId],
        frame: &Frame,
        items: Items,
        out: &mut Vec<Cell>,
    ) -> Run<Progress> {
        let value = &frame.body[frame.current()];
        let has_result = frame.plan.slots[frame.current().index()].count > 0;
        if has_result || !WITHOUT_EFFECT.iter().any(|prefix| stem.starts_with(prefix)) {
            self.each_lane(frame, items, |machine, lane| {
                machine.builtin(stem, value, &frame.operands(arguments, lane), out)
            })?;
        }
        Ok(Progress::Done)
    }

    /// The op that a call would be, if it had no operand bundle and were not strict floating point.
    fn op_called(&self, name: &str, arguments: &[ValueId], frame: &Frame) -> Option<Op> {
        let (body, ty) = (frame.body, frame.body[frame.current()].ty);
        let is_metadata =
            |id: &&ValueId| matches!(body[**id].constant(), Some(Constant::Opaque(_)));
        let mut types: SmallVec<[Type; 4]> = arguments.iter().map(|&id| body[id].ty).collect();
        let Some(strict) = name.strip_prefix("llvm.experimental.constrained.") else {
            return text::op_named(name)
                .find(|&op| verify::is_op_call(&self.module.types, op, &types, ty));
        };
        let rounds_otherwise = |id: &ValueId| {
            matches!(body[*id].constant(), Some(Constant::Opaque(mode))
                if mode.contains("round.") && !mode.contains("dynamic") && !mode.ends_with("tonearest\""))
        };
        types.truncate(arguments.iter().take_while(|id| !is_metadata(id)).count());
        let keyword = strict.split('.').next()?;
        let mut ops = text::op_named(keyword).chain(text::op_named(&format!("llvm.{keyword}")));
        let op = ops.find(|&op| verify::is_op_call(&self.module.types, op, &types, ty));
        op.filter(|_| !arguments.iter().any(rounds_otherwise))
    }

    fn builtin(
        &mut self,
        name: &str,
        value: &Value,
        operands: &[Operand],
        out: &mut Vec<Cell>,
    ) -> Run {
        let is_pointer = |operand: &Operand| operand.ty.is_pointer() && operand.cells.len() == 1;
        let is_int = |operand: &Operand| operand.ty.is_int() && operand.cells.len() == 1;
        let is_void = value.ty == Type::VOID;
        let mut parts = name.split('.');
        match (parts.next().unwrap_or(""), operands) {
            (kind @ ("memcpy" | "memmove"), [to, from, size, ..])
                if is_void && is_pointer(to) && is_pointer(from) && is_int(size) =>
            {
                let (size, [a, b]) = (length(*size)?, [to, from].map(|it| it.cells[0].bits()));
                self.copy(*to, *from, size)?;
                if kind == "memcpy" && a != b && a.abs_diff(b) < size.into() {
                    return undefined("the ranges of a `memcpy` overlap");
                }
            }
            ("memset", [to, byte, size, ..])
                if is_void && is_pointer(to) && byte.ty == Type::I8 && is_int(size) =>
            {
                let (size, mut fill) = (length(*size)?, [Byte::Undef]);
                write_scalar(&mut fill, 0, 8, byte.cells[0]);
                if size > 0 {
                    self.bytes(*to, Request { size, align: Align::ONE, writes: true })?
                        .fill(fill[0]);
                }
                self.spend(size / 64)?;
            }
            // Outside its lifetime a slot holds undef; an access to it then is not caught.
            ("lifetime", [.., slot]) if is_void && is_pointer(slot) => {
                let pointer = slot.cells[0];
                if self.memory.object_of(pointer).is_some_and(|it| it.is_writable)
                    && pointer.object != 0
                {
                    let bytes = &mut self.memory.own(pointer).bytes;
                    bytes.fill(Byte::Undef);
                    let size = bytes.len() as u64;
                    self.spend(size / 64)?;
                }
            }
            ("assume", [condition]) if is_void && is_int(condition) => {
                if condition.cells[0].known() != Some(1) {
                    return undefined("an assumption does not hold");
                }
            }
            ("trap" | "ubsantrap", _) => return undefined("the program traps"),
            ("expect" | "arithmetic" | "launder" | "strip", [same, ..]) if same.ty == value.ty => {
                out.extend(same.cells);
            }
            ("is", [_]) if name.starts_with("is.constant") && value.ty == Type::I1 => {
                out.push(Cell::new(0))
            }
            ("ptrmask", [pointer, mask])
                if is_pointer(pointer) && is_int(mask) && pointer.ty == value.ty =>
            {
                let (pointer, mask) = (pointer.cells[0], mask.cells[0].known());
                out.push(
                    mask.map_or(Cell::POISON, |mask| pointer.with_bits(pointer.bits() & mask)),
                );
            }
            (kind @ ("lround" | "llround" | "lrint" | "llrint"), [float])
                if ops::fptosi::OP.accepts(&[float.ty], value.ty) =>
            {
                let round = if kind.ends_with("round") { ops::fround::OP } else { ops::frint::OP };
                let (from, to) = (float.ty.element(), value.ty.element());
                for &cell in float.cells {
                    let whole = self.evaluate(round, Flags::NONE, &[(from, cell)], from)?;
                    let integer =
                        self.evaluate(ops::fptosi::OP, Flags::NONE, &[(from, whole)], to)?;
                    // A result that does not fit is arbitrary, and not poison.
                    let any = self.evaluate(ops::freeze::OP, Flags::NONE, &[(to, integer)], to)?;
                    out.push(if cell.poison { Cell::POISON } else { any });
                }
            }
            ("vector", [vector])
                if name.starts_with("vector.reverse")
                    && vector.ty == value.ty
                    && value.ty.lanes().is_some() =>
            {
                out.extend(vector.cells.iter().rev());
            }
            ("vector", [_, _]) if parts.next() == Some("reduce") => {
                let kind = parts.next();
                let fits =
                    |op: Op| op.accepts(&[value.ty; 2], value.ty) && value.ty.lanes().is_none();
                match REDUCTIONS.iter().find(|it| Some(it.0) == kind && fits(it.1)) {
                    Some(&(_, op)) if operands.iter().all(|it| it.ty.element() == value.ty) => {
                        out.push(self.reduce(op, value.flags, operands, value.ty)?);
                    }
                    _ => return unsupported(format_args!("`llvm.{name}`")),
                }
            }
            _ => return unsupported(format_args!("`llvm.{name}`")),
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, to: Operand, from: Operand, size: u64) -> Run {
        if size > 0 {
            let request = |writes| Request { size, align: Align::ONE, writes };
            let bytes = self.bytes(from, request(false))?.to_vec();
            self.bytes(to, request(true))?.copy_from_slice(&bytes);
        }
        self.spend(size / 64)
    }
}

fn length(operand: Operand) -> Run<u64> {
    match operand.cells[0].known() {
        Some(length) => Ok(length.try_into().unwrap_or(u64::MAX)),
        None => undefined("a length is poison or undef"),
    }
}
