//! The main loop of the interpreter. It takes a wave, whose lanes run together, part at branches
//! and meet again. It runs that until it ends, reaches a barrier or has had its turn.

use smallvec::SmallVec;

use super::access::{Operand, space_of};
use super::compute::{is_computable, member_start};
use super::error::{Run, at, limit, undefined, unsupported};
use super::frame::Frame;

use super::target::{Progress, WaveOp};
use super::{Cell, Machine, RunErrorKind, lanes_of};
use crate::codegen::StackCall;
use crate::ir::{BlockId, Body, Kind, Value, ValueId};
use crate::op::{Op, Spelling};
use crate::text::InlineAssembly;

/// Which work-items a wave's lanes are.
#[derive(Clone, Copy)]
pub(super) struct Items {
    pub(super) first: u32,
    pub(super) group_size: [u32; 3],
}

impl Items {
    pub(super) fn of(self, lane: usize) -> [u32; 3] {
        let (index, [x, y, _]) = (self.first + lane as u32, self.group_size);
        [index % x, index / x % y, index / x / y]
    }
}

pub(super) struct Wave<'a> {
    pub(super) frames: Vec<Frame<'a>>,
    pub(super) items: Items,
    /// What the outermost function returned, in as many lanes as this has room for.
    pub(super) results: Vec<Vec<Cell>>,
    pub(super) scratch: Vec<Cell>,
}

/// Why a wave stopped running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pause {
    /// It lets the others run, one of which it may be waiting for in a loop.
    Yielded,
    AtBarrier,
    Ended,
}

/// Whether a lane may run an instruction without the others of its wave.
fn is_private(value: &Value) -> bool {
    match &value.kind {
        Kind::Store(access) => access.is_plain(),
        Kind::Call(_) => false,
        _ => !value.has_side_effects() && !value.is_convergent(),
    }
}

impl<'a> Machine<'a> {
    pub(super) fn run(&mut self, wave: &mut Wave<'a>) -> Run<Pause> {
        const STRETCHES_PER_TURN: usize = 1 << 14;
        for _ in 0..STRETCHES_PER_TURN {
            let Some(frame) = wave.frames.last() else { return Ok(Pause::Ended) };
            // The entry point sets the mode. As on hardware, no call changes it.
            let (body, mode) = (frame.body, wave.frames[0].plan.mode);
            let rest = &body[frame.block].instructions[frame.next..];
            let length = rest.iter().take_while(|&&id| is_private(&body[id])).count();
            self.mode = mode;
            self.count(body, &rest[..=length]).map_err(at(body[rest[0]].position))?;
            self.stretch(wave, body, &rest[..length])?;
            let value = &body[rest[length]];
            if self.step(wave, value).map_err(at(value.position))? == Progress::Barrier {
                return Ok(Pause::AtBarrier);
            }
        }
        Ok(Pause::Yielded)
    }

    fn count(&mut self, body: &Body, instructions: &[ValueId]) -> Run {
        /// The steps that an instruction costs however few lanes run it. This keeps the count of
        /// steps in proportion to the time taken.
        const STEPS_PER_WAVE: u64 = 4;
        let Some(executed) = &mut self.executed else { return Ok(()) };
        for value in instructions.iter().map(|&id| &body[id]).filter(|it| !it.is_debug_record()) {
            *executed.entry(value.opcode()).or_default() += 1;
        }
        self.spend(STEPS_PER_WAVE * instructions.len() as u64)
    }

    /// Runs a stretch of instructions in which the lanes do not synchronize. IR does not promise
    /// that they run in lock step there, so each lane runs the whole stretch in turn, which exposes
    /// code that relies on it. If the stretch has no store the order cannot matter, and the lanes
    /// stay together because that is quicker.
    fn stretch(&mut self, wave: &mut Wave<'a>, body: &'a Body, instructions: &[ValueId]) -> Run {
        let top = wave.frames.len() - 1;
        let (active, first) = (wave.frames[top].active, wave.frames[top].next);
        let stores = instructions.iter().any(|&id| matches!(body[id].kind, Kind::Store(_)));
        let mut remaining = active;
        while remaining != 0 {
            let lanes = if stores { 1 << remaining.trailing_zeros() } else { remaining };
            (wave.frames[top].active, wave.frames[top].next) = (lanes, first);
            for value in instructions.iter().map(|&id| &body[id]) {
                self.step(wave, value).map_err(at(value.position))?;
            }
            remaining &= !lanes;
        }
        wave.frames[top].active = active;
        Ok(())
    }

    fn step(&mut self, wave: &mut Wave<'a>, value: &'a Value) -> Run<Progress> {
        let frame = wave.frames.last_mut().expect("the wave has not ended");
        let (id, items, out) = (frame.current(), wave.items, &mut wave.scratch);
        let cells = frame.plan.slots[id.index()].count.max(1);
        self.spend(u64::from(frame.active.count_ones()) * u64::from(cells))?;
        out.clear();
        let mut progress = Progress::Done;
        match &value.kind {
            Kind::Jump(_) | Kind::Branch(_) | Kind::Switch(_) => {
                self.branch(frame, value, items, out)?;
                return Ok(progress);
            }
            Kind::Return => return self.leave(wave, value),
            Kind::Phi(_) | Kind::Debug(_) | Kind::Fence(_) => {
                frame.next += 1;
                return Ok(progress);
            }
            Kind::Call(_) | Kind::Op(_)
                if value.has_side_effects()
                    && let Some(call) = StackCall::of(self.module, frame.body, value) =>
            {
                self.move_stack(call, frame, out)?
            }
            Kind::Op(op) => progress = self.apply(*op, &value.operands, frame, items, out)?,
            Kind::Call(call) if let Some(text) = InlineAssembly::of(call) => {
                super::assembly::pass_through(self.module, &text, value, frame, out)?
            }
            Kind::Call(call) => match self
                .module
                .callee_name(value)
                .filter(|it| it.starts_with("llvm."))
            {
                Some(name) => {
                    progress =
                        self.intrinsic(name, &value.operands[..call.arguments], frame, items, out)?
                }
                None if self.is_outside(call) => self.call_outside(value, call, frame, out)?,
                None => return self.enter(wave, value, call).map(|()| progress),
            },
            _ => {
                self.each_lane(frame, items, |machine, lane| {
                    machine.execute(value, &frame.operands(&value.operands, lane), out)
                })?;
                if let Kind::Alloca(_) = value.kind {
                    lanes_of(frame.active)
                        .zip(&*out)
                        .for_each(|(lane, &slot)| frame.push_slot(lane, slot));
                }
            }
        }
        if let Some(contract) = &frame.plan.contracts[id.index()] {
            contract.result.enforce(value.ty, out)?;
        }
        frame.scatter(id, frame.active, out);
        frame.next += 1;
        Ok(if progress == Progress::Barrier { frame.park() } else { progress })
    }

    /// Does something for each active lane, and names the lane in which that is undefined.
    pub(super) fn each_lane(
        &mut self,
        frame: &Frame,
        items: Items,
        mut work: impl FnMut(&mut Self, usize) -> Run,
    ) -> Run {
        lanes_of(frame.active).try_for_each(|lane| {
            work(self, lane).map_err(|mut error| {
                if error.kind == RunErrorKind::Undefined && self.executed.is_some() {
                    let (item, group) = (items.of(lane), self.group);
                    error.message += &format!(" (work-item {item:?} of workgroup {group:?})");
                }
                error
            })
        })
    }

    /// Applies an op for the current instruction.
    pub(super) fn apply(
        &mut self,
        op: Op,
        operands: &[ValueId],
        frame: &Frame,
        items: Items,
        out: &mut Vec<Cell>,
    ) -> Run<Progress> {
        let value = &frame.body[frame.current()];
        if is_computable(op) {
            let contract = frame.plan.contracts[frame.current().index()].as_deref();
            let promises = contract.map_or(&[][..], |contract| &contract.arguments);
            self.each_lane(frame, items, |machine, lane| {
                let operands = frame.operands(operands, lane);
                if promises.is_empty() {
                    return machine.compute(op, value.flags, &operands, value.ty, out);
                }
                let mut copies: SmallVec<[SmallVec<[Cell; 4]>; 4]> =
                    operands.iter().map(|it| SmallVec::from_slice(it.cells)).collect();
                for ((operand, copy), promise) in operands.iter().zip(&mut copies).zip(promises) {
                    promise.enforce(operand.ty, copy)?;
                }
                let operands: SmallVec<[_; 4]> = operands
                    .iter()
                    .zip(&copies)
                    .map(|(it, cells)| Operand { ty: it.ty, cells })
                    .collect();
                machine.compute(op, value.flags, &operands, value.ty, out)
            })?;
            return Ok(Progress::Done);
        }
        self.ask_target(op, operands, frame, items, out)
    }

    /// Has the target execute the current instruction, which is this op or a call that it stands for.
    pub(super) fn ask_target(
        &mut self,
        op: Op,
        operands: &[ValueId],
        frame: &Frame,
        items: Items,
        out: &mut Vec<Cell>,
    ) -> Run<Progress> {
        let value = &frame.body[frame.current()];
        let (callee, key) =
            (self.module.callee_name(value).unwrap_or(""), (self.group, items.first));
        let (mut state, mut transfers) = (self.states.get(&key).copied().unwrap_or(0), Vec::new());
        let Machine { group, wave_size, ref segments, ref memory, ref group_memory, .. } = *self;
        let (ty, results) = (value.ty, &mut *out);
        let mut execution = WaveOp {
            op,
            ty,
            operands,
            frame,
            items,
            group,
            wave_size,
            segments,
            memory,
            group_memory,
            callee,
            state: &mut state,
            transfers: &mut transfers,
            results,
        };
        let mut progress = self.target.execute(&mut execution);
        if progress == Progress::Host {
            self.let_host_serve();
            progress = Progress::Done;
        }
        if state != 0 || !self.states.is_empty() {
            self.states.insert(key, state);
        }
        if !transfers.is_empty() {
            let mut transfers = transfers.into_iter();
            self.each_lane(frame, items, |machine, lane| match transfers.next().flatten() {
                Some(transfer) => {
                    machine.transfer(transfer, &frame.operands(operands, lane), ty, out)
                }
                None => undefined("an access at an address that is poison"),
            })?;
        }
        let expected = frame.plan.slots[frame.current().index()].count * frame.active.count_ones();
        match op.spelling() {
            _ if progress != Progress::Unknown && out.len() == expected as usize => Ok(progress),
            _ if let Some(stem) = op.users_intrinsic().and_then(|it| it.strip_prefix("llvm.")) => {
                out.clear();
                self.by_name(stem, operands, frame, items, out)
            }
            Spelling::Intrinsic(name) => unsupported(format_args!(
                "this use of `{}`",
                name.split(".{").next().unwrap_or(name)
            )),
            _ if !callee.is_empty() => unsupported(format_args!("this use of `{callee}`")),
            _ => unsupported(format_args!("`{op}`")),
        }
    }

    fn execute(&mut self, value: &Value, operands: &[Operand], out: &mut Vec<Cell>) -> Run {
        let types = &self.module.types;
        match &value.kind {
            Kind::Load(access) => return self.load(operands[0], value.ty, access.align, out),
            Kind::Store(access) => return self.store(operands[1], operands[0], access.align),
            Kind::AtomicRmw(op, access) => return self.update(*op, operands, access.align, out),
            Kind::CmpXchg(it) => return self.compare_exchange(operands, it.access.align, out),
            Kind::GetElementPtr(source) => {
                let lanes = 0..value.ty.lanes().unwrap_or(1) as usize;
                out.extend(
                    lanes.map(|lane| self.element_pointer(*source, value.flags, operands, lane)),
                );
            }
            Kind::Alloca(slot) => {
                let Some(count) = operands.first().map_or(Some(1), |it| it.cells[0].known()) else {
                    return undefined("the size of an `alloca` is poison or undef");
                };
                let Some(size) = count
                    .checked_mul(types.size_of(slot.ty).into())
                    .and_then(|it| it.try_into().ok())
                else {
                    return limit("an `alloca` is too large".into());
                };
                out.push(self.allocate(size, slot.align, space_of(value.ty))?);
            }
            Kind::ExtractValue(indices) => {
                let start = member_start(types, operands[0].ty, indices)?;
                out.extend(
                    &operands[0].cells[start..][..super::cell::cell_count(types, value.ty)?],
                );
            }
            Kind::InsertValue(indices) => {
                let start = out.len() + member_start(types, value.ty, indices)?;
                out.extend(operands[0].cells);
                out[start..][..operands[1].cells.len()].copy_from_slice(operands[1].cells);
            }
            Kind::Other(other) => return self.on_wide_integers(other, operands, value.ty, out),
            Kind::Unreachable => return undefined("`unreachable` is reached"),
            _ => return unsupported(format_args!("this `{}`", value.opcode())),
        }
        Ok(())
    }

    fn branch(
        &mut self,
        frame: &mut Frame,
        value: &Value,
        items: Items,
        scratch: &mut Vec<Cell>,
    ) -> Run {
        let mut edges = SmallVec::<[(BlockId, u64); 4]>::new();
        self.spend(value.operands.len() as u64 / 16 * u64::from(frame.active.count_ones()))?;
        self.each_lane(frame, items, |_, lane| {
            let condition = value.operands.first().map(|&id| frame.get(id, lane)[0]);
            let index = match (&value.kind, condition.map(Cell::known)) {
                (_, None) => 0,
                (_, Some(None)) => return undefined("a branch on poison or undef"),
                (Kind::Branch(_), Some(Some(truth))) => usize::from(truth == 0),
                (_, Some(known)) => {
                    let mut cases = value.operands[1..].iter();
                    cases.position(|&case| frame.body[case].bits() == known).map_or(0, |it| it + 1)
                }
            };
            let target = value.successors()[index];
            match edges.iter_mut().find(|edge| edge.0 == target) {
                Some(edge) => edge.1 |= 1 << lane,
                None => edges.push((target, 1 << lane)),
            }
            Ok(())
        })?;
        edges.into_iter().for_each(|(target, lanes)| frame.take_edge(lanes, target, scratch));
        frame.resume();
        Ok(())
    }
}
