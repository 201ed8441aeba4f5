//! Encodes one instruction. It takes the terms of its operands, and gives those of its result,
//! mostly through the op's meaning.

use super::nans::{PASS_NANS_ON, quiet_nan};
use super::{Choice, Encoded, Encoder, Lane, Moment, Origin, Seen, obstacle};
use crate::interpret::{Promises, is_computable, member_start, scalar_types, width_of};
use crate::ir::{Attributes, BlockId, Constant, Kind, Type, Value, ValueId};
use crate::op::{Choices, Effect, Flags, Op, Scalar};
use crate::ops;
use crate::semantics::{Bits, term};
use crate::validate::runs::SEE_SIGNALS;
use crate::validate::{Side, is_inexact};

/// Gives an instruction a new variable for each choice. If the instruction is encoded again, it
/// gets the same variables.
struct Chooser<'a> {
    all: &'a mut Vec<Choice>,
    made: &'a mut Vec<Bits>,
    next: &'a mut usize,
    origin: Origin,
}

impl Choices for Chooser<'_> {
    fn choose(&mut self, width: u32) -> Bits {
        *self.next += 1;
        self.made.get(*self.next - 1).copied().filter(|it| it.width() == width).unwrap_or_else(
            || {
                let variable = term::variable(width);
                self.all.push(Choice { variable, origin: self.origin });
                self.made.push(variable);
                variable
            },
        )
    }
}

impl Encoder<'_> {
    pub(super) fn compute(&mut self, id: ValueId, moment: Moment) -> Encoded<Seen> {
        let value = &self.body[id];
        let mut seen = match &value.kind {
            Kind::Param(index) => self.parameter(*index as usize),
            Kind::Phi(blocks) => self.phi(value, blocks, moment.block)?,
            Kind::Load(access) => self.load(value, access, moment)?,
            Kind::Call(call) => self.call(value, call, moment)?,
            Kind::Op(op)
                if !is_computable(*op)
                    && op.effect() == Effect::Pure
                    && let Some(name) = op.users_intrinsic() =>
            {
                self.uninterpreted(name, value)?
            }
            Kind::Op(op)
                if !is_computable(*op) || !matches!(op.effect(), Effect::Pure | Effect::Traps) =>
            {
                return obstacle(format_args!("`{op}`"));
            }
            Kind::Op(_) | Kind::GetElementPtr(_) | Kind::ExtractValue(_) | Kind::InsertValue(_) => {
                self.pure(id, value)?
            }
            _ => {
                return obstacle(format_args!(
                    "an instruction without terms, `{}`",
                    value.opcode()
                ));
            }
        };
        self.spend(1 + seen.lanes.len())?;
        self.keep(&self.promises(id), &mut seen);
        Ok(seen)
    }

    fn parameter(&mut self, index: usize) -> Seen {
        let mut seen = Seen { lanes: self.world.arguments[index].lanes.clone(), ..Seen::default() };
        for (position, lane) in seen.lanes.iter_mut().enumerate() {
            let is_undef = self.world.arguments[index].undef[position];
            if !is_undef.is_literally(0) {
                let any = self.choose(lane.bits.width(), Origin::Parameter(index, position));
                (lane.bits, seen.varies) = (is_undef.select(any, lane.bits), true);
            }
        }
        seen
    }

    pub(super) fn constant(&mut self, ty: Type, constant: &Constant) -> Encoded<Seen> {
        let known = |bits| move |ty, width| Lane::new(ty, Bits::new(width, bits), Bits::FALSE);
        let mut seen = Seen::default();
        match constant {
            Constant::Bits(bits) => seen.lanes = self.filled(ty, known(*bits))?,
            Constant::Zero => seen.lanes = self.filled(ty, known(0))?,
            Constant::Poison => seen.lanes = self.filled(ty, Lane::poison)?,
            Constant::Undef => {
                (seen.lanes, seen.varies) = (self.filled(ty, known(0))?, true);
                for lane in &mut seen.lanes {
                    lane.bits = self.choose(lane.bits.width(), Origin::Undef);
                }
            }
            Constant::Elements(elements) => {
                for element in elements.iter() {
                    let part = self.constant(element.ty, &element.value)?;
                    seen.varies |= part.varies;
                    seen.lanes.extend(part.lanes);
                }
            }
            Constant::Global(_) => return obstacle("the address of a global"),
            _ => return obstacle("a constant expression or string"),
        }
        self.spend(seen.lanes.len()).map(|()| seen)
    }

    fn phi(&mut self, value: &Value, blocks: &[BlockId], block: BlockId) -> Encoded<Seen> {
        let mut merged: Option<Seen> = None;
        for (&from, &operand) in blocks.iter().zip(&value.operands) {
            let Some(&taken) = self.edges.get(&(from, block)) else { continue };
            let mut seen = self.operand(operand)?;
            if let Some(rest) = merged {
                (seen.varies, seen.inexact) =
                    (seen.varies | rest.varies, seen.inexact | rest.inexact);
                seen.lanes
                    .iter_mut()
                    .zip(rest.lanes)
                    .for_each(|(it, rest)| *it = it.or(taken, rest));
            }
            merged = Some(seen);
        }
        let mut seen = merged.expect("a block that is reached has an edge");
        for lane in seen.lanes.iter_mut().filter(|lane| lane.ty.is_float()) {
            let is_nan = lane.bits.is_nan() & value.flags.contains(Flags::NNAN);
            let is_infinite = lane.bits.is_infinite() & value.flags.contains(Flags::NINF);
            lane.poison = lane.poison | is_nan | is_infinite;
            if value.flags.contains(Flags::NSZ) {
                let flips = lane.bits.is_zero() & self.choose(1, Origin::Op(ops::select::OP));
                lane.bits = flips.select(lane.bits.fneg(), lane.bits);
            }
        }
        Ok(seen)
    }

    /// An instruction that depends on its operands alone.
    fn pure(&mut self, id: ValueId, value: &Value) -> Encoded<Seen> {
        let mut seen = Seen { inexact: is_inexact(value), ..Seen::default() };
        let is_shuffle = value.op() == Some(ops::shufflevector::OP);
        let mut operands = Vec::new();
        for (index, &operand) in
            value.operands[..value.operands.len() - usize::from(is_shuffle)].iter().enumerate()
        {
            let site =
                value.notes.as_ref().map_or(Attributes::NONE, |it| it.attributes.argument(index));
            let operand = self.promised(operand, &[Promises::of_attributes(site, true)])?;
            (seen.varies, seen.inexact) =
                (seen.varies | operand.varies, seen.inexact | operand.inexact);
            operands.push(operand.lanes);
        }
        seen.varies &= value.op() != Some(ops::freeze::OP);
        let aggregate = || self.body[value.operands[0]].ty;
        seen.lanes = match &value.kind {
            Kind::ExtractValue(indices) => {
                let count = scalar_types(self.types, value.ty)?.len();
                operands[0][member_start(self.types, aggregate(), indices)?..][..count].to_vec()
            }
            Kind::InsertValue(indices) => {
                let (start, mut lanes) =
                    (member_start(self.types, aggregate(), indices)?, operands[0].clone());
                lanes[start..][..operands[1].len()].copy_from_slice(&operands[1]);
                lanes
            }
            Kind::GetElementPtr(source) => {
                let lanes = 0..value.ty.lanes().unwrap_or(1) as usize;
                let address = |lane| self.element_pointer(value, *source, &across(&operands, lane));
                lanes.map(address).collect::<Encoded<_>>()?
            }
            _ => self.op(id, value, &operands)?,
        };
        Ok(seen)
    }

    fn op(&mut self, id: ValueId, value: &Value, operands: &[Vec<Lane>]) -> Encoded<Vec<Lane>> {
        let (op, mut next) = (value.op().expect("the other kinds are handled"), 0);
        let mut lanes = self.filled(value.ty, Lane::poison)?;
        if let Some(results) = op.results() {
            let count = lanes.len() / results.len();
            for (index, lane) in lanes.iter_mut().enumerate() {
                let (result, operands) = (results[index / count], across(operands, index % count));
                *lane = self.evaluate(id, result, Flags::NONE, &operands, *lane, &mut next)?;
            }
        } else if let Some(step) = op.reduction_step() {
            lanes[0] = operands[0][1..].iter().try_fold(operands[0][0], |total, &lane| {
                self.evaluate(id, step, value.flags, &[total, lane], total, &mut next)
            })?;
        } else if op.has_meaning() {
            for (index, lane) in lanes.iter_mut().enumerate() {
                *lane =
                    self.evaluate(id, op, value.flags, &across(operands, index), *lane, &mut next)?;
            }
        } else if op == ops::ptrtoint::OP || op == ops::inttoptr::OP {
            for (lane, from) in lanes.iter_mut().zip(&operands[0]) {
                *lane = Lane::new(lane.ty, from.bits.zext(lane.bits.width()), from.poison);
            }
        } else if op == ops::shufflevector::OP {
            let (both, mask) = (operands.concat(), self.body[value.operands[2]].constant());
            for (index, lane) in lanes.iter_mut().enumerate() {
                if let Some(Constant::Bits(from)) = mask.and_then(|it| it.element(index, Type::I32))
                {
                    *lane = both.get(from as usize).copied().unwrap_or(*lane);
                }
            }
        } else if op == ops::extractelement::OP || op == ops::insertelement::OP {
            move_element(operands, &mut lanes);
        } else if op == ops::reshape::OP {
            self.reshape(&operands[0], &mut lanes);
        } else {
            return obstacle(format_args!("`{op}`"));
        }
        Ok(lanes)
    }

    /// One lane of an op, in the type and width of `shape`.
    fn evaluate(
        &mut self,
        id: ValueId,
        op: Op,
        flags: Flags,
        operands: &[Lane],
        shape: Lane,
        next: &mut usize,
    ) -> Encoded<Lane> {
        let ignores_payload =
            PASS_NANS_ON.contains(&op) || op.is_arithmetic() && !SEE_SIGNALS.contains(&op);
        // A pointer has the width that the layout gives it, and not the one that meanings expect.
        let plain =
            |lane: Lane| if lane.ty.is_pointer() { Type::int(lane.bits.width()) } else { lane.ty };
        let scalar = |&lane: &Lane| {
            let Lane { bits, poison, .. } =
                if ignores_payload { lane } else { self.settle_nan(lane) };
            Scalar { ty: plain(lane), bits, poison }
        };
        let scalars: Vec<Scalar> = operands.iter().map(scalar).collect();
        let (all, made) = (&mut self.behaviour.choices, &mut self.made[id.index()]);
        let chooser = &mut Chooser { all, made, next, origin: Origin::Op(op) };
        let Some(outcome) = op.evaluate(&scalars, plain(shape), flags, self.mode, chooser) else {
            return obstacle(format_args!("`{op}`"));
        };
        self.undefined_if(outcome.undefined);
        let mut lane = Lane::new(shape.ty, outcome.value.bits, outcome.value.poison);
        if op.is_arithmetic() && lane.ty.is_float() {
            let (all, made) = (&mut self.behaviour.choices, &mut self.made[id.index()]);
            let mut chooser = Chooser { all, made, next, origin: Origin::Nan };
            let choose = || quiet_nan(chooser.choose(lane.bits.width()));
            (lane.open_nan, lane.chosen_nan) =
                (Bits::TRUE, (self.side == Side::After).then(choose));
        } else {
            self.inherit_nan(op, operands, &mut lane);
        }
        if op == ops::canonicalize::OP {
            lane = self.settle_nan(lane);
            lane.bits = lane.bits.quieted();
        }
        Ok(lane)
    }

    /// Each new lane takes its bits, and any poison, from the old lanes that it overlaps.
    fn reshape(&mut self, old: &[Lane], new: &mut [Lane]) {
        let mut old: Vec<Lane> = old.iter().map(|&lane| self.settle_nan(lane)).collect();
        let is_big_endian = self.types.layout().is_big_endian();
        if is_big_endian {
            old.reverse();
        }
        for (index, lane) in (0..).zip(new.iter_mut()) {
            *lane = slice(&old, index * lane.bits.width(), lane.ty, width_of(self.types, lane.ty));
        }
        if is_big_endian {
            new.reverse();
        }
    }
}

/// The scalar at bit `low` of lanes of one width, laid end to end.
pub(super) fn slice(lanes: &[Lane], low: u32, ty: Type, width: u32) -> Lane {
    let (each, end) = (lanes[0].bits.width(), low + width);
    let piece = |index: u32| {
        let (lane, start) = (lanes[index as usize], index * each);
        let from = low.max(start);
        Lane::new(ty, lane.bits.extract(from - start, end.min(start + each) - from), lane.poison)
    };
    let join =
        |low: Lane, high: Lane| Lane::new(ty, high.bits.concat(low.bits), low.poison | high.poison);
    (low / each..end.div_ceil(each)).map(piece).reduce(join).expect("a scalar has bits")
}

/// One lane of each operand. A scalar stands for every lane.
fn across(operands: &[Vec<Lane>], lane: usize) -> Vec<Lane> {
    operands.iter().map(|lanes| lanes[if lanes.len() == 1 { 0 } else { lane }]).collect()
}

/// `extractelement` or `insertelement`, into a result that is all poison so far.
fn move_element(operands: &[Vec<Lane>], result: &mut [Lane]) {
    let (vector, index) = (&operands[0], operands[operands.len() - 1][0]);
    let position = index.bits.zext(index.bits.width().max(32));
    let is_valid = position.ult(vector.len()) & !index.poison;
    for (at, &old) in vector.iter().enumerate() {
        let is_here = position.equals(at);
        match operands {
            [_, new, _] => result[at] = new[0].or(is_here, old).or(is_valid, result[at]),
            _ => result[0] = old.or(is_valid & is_here, result[0]),
        }
    }
}
