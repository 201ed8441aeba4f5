//! Executes calls and returns. A call takes the arguments of the active lanes and pushes a frame. A
//! return checks the result's attributes and hands it to the caller.

use super::access::{Operand, space_of};
use super::error::{Run, at, limit, mismatch, undefined, unsupported};
use super::frame::Frame;
use super::plan::check_size;
use super::promise::Promises;
use super::target::Progress;
use super::wave::{Items, Pause, Wave};
use super::{Cell, Machine, lanes_of};
use crate::ir::{Body, Call, Callee, Constant, GlobalId, Value, ValueId};

const MAX_CALL_DEPTH: usize = 4096;

impl<'a> Machine<'a> {
    /// A frame whose parameters are still to be set.
    pub(super) fn frame(&mut self, id: GlobalId, lanes: usize, active: u64) -> Run<Frame<'a>> {
        let global = &self.module[id];
        let Some((function, body)) = global.function().and_then(|it| Some((it, it.body.as_ref()?)))
        else {
            return unsupported(format_args!("a call to `@{}`, which has no body", global.name));
        };
        let plan = match self.plans.get(&id) {
            Some(plan) => plan.clone(),
            None => self.plan(id, body, function.float_mode())?,
        };
        let count = plan.cells_per_lane * lanes;
        self.live_cells += count;
        check_size(self.live_cells)?;
        self.spend(count as u64 / 16)?;
        Ok(Frame {
            function,
            body,
            plan,
            lanes,
            cells: vec![Cell::UNDEF; count],
            block: Body::ENTRY,
            next: 0,
            active,
            waiting: Vec::new(),
            parked: Vec::new(),
            called: 0,
            stack_slots: Vec::new(),
        })
    }

    /// Sets a parameter in one lane.
    pub(super) fn pass(
        &mut self,
        frame: &mut Frame,
        index: usize,
        lane: usize,
        cells: &[Cell],
    ) -> Run {
        let (param, id) = (&frame.function.params[index], ValueId::new(index));
        let position = frame.body[id].position;
        frame.get_mut(id, lane).copy_from_slice(cells);
        let promises = Promises::of_attributes(&param.attributes, self.checks_noundef);
        promises.enforce(param.ty, frame.get_mut(id, lane)).map_err(at(position))?;
        if let Some(ty) = param.attributes.ty("byval").filter(|_| param.ty.is_pointer()) {
            let (size, align) = (self.module.types.size_of(ty), self.module.types.align_of(ty));
            let copy = [self.allocate(size, align, space_of(param.ty))?];
            self.copy(
                Operand { ty: param.ty, cells: &copy },
                Operand { ty: param.ty, cells },
                size,
            )?;
            frame.get_mut(id, lane)[0] = copy[0];
            frame.push_slot(lane, copy[0]);
        }
        Ok(())
    }

    pub(super) fn call_alone(&mut self, id: GlobalId, arguments: &[Constant]) -> Run<Constant> {
        self.place_globals()?;
        let (mut frame, mut cells) = (self.frame(id, 1, 1)?, Vec::new());
        let (function, name) = (frame.function, &self.module[id].name);
        if arguments.len() != function.params.len() {
            return mismatch(format!("`@{name}` takes {} arguments", function.params.len()));
        }
        for (index, (argument, param)) in arguments.iter().zip(&function.params).enumerate() {
            cells.clear();
            self.constant(param.ty, argument, &mut cells)?;
            let width = if param.ty.is_compound() { 128 } else { param.ty.scalar_bits() };
            if cells.len() != frame.get(ValueId::new(index), 0).len()
                || cells.iter().any(|cell| cell.bits() > super::cell::mask(width))
            {
                return mismatch(format!("argument {index} does not fit `@{name}`"));
            }
            self.pass(&mut frame, index, 0, &cells)?;
        }
        let items = Items { first: 0, group_size: [1; 3] };
        let mut wave =
            Wave { frames: vec![frame], items, results: vec![Vec::new()], scratch: cells };
        while self.run(&mut wave)? != Pause::Ended {}
        Ok(self.constant_of(function.result, &mut wave.results[0].iter()))
    }

    /// Starts a call. Lanes that call different functions do so one function after another.
    pub(super) fn enter(&mut self, wave: &mut Wave<'a>, value: &Value, call: &Call) -> Run {
        if wave.frames.len() == MAX_CALL_DEPTH {
            return limit(format!("calls may nest at most {MAX_CALL_DEPTH} deep"));
        }
        let caller = wave.frames.last_mut().expect("a call has a caller");
        let (id, lanes) = self.callee(caller, value, call)?;
        caller.called |= lanes;
        let mut frame = self.frame(id, caller.lanes, lanes)?;
        let (function, arguments) = (frame.function, &value.operands[..call.arguments]);
        let given = arguments.iter().map(|&id| caller.body[id].ty);
        let given = given.take(if function.variadic { function.params.len() } else { usize::MAX });
        if !given.eq(function.params.iter().map(|param| param.ty)) || value.ty != function.result {
            return undefined(format_args!("the call does not fit `@{}`", self.module[id].name));
        }
        for (index, param) in function.params.iter().enumerate() {
            let site = value.argument_attributes(index);
            let promises = Promises::of_attributes(site, self.checks_noundef);
            for lane in lanes_of(lanes) {
                wave.scratch.clear();
                wave.scratch.extend(caller.get(arguments[index], lane));
                promises.enforce(param.ty, &mut wave.scratch)?;
                self.pass(&mut frame, index, lane, &wave.scratch)?;
            }
        }
        wave.frames.push(frame);
        Ok(())
    }

    /// The next function to call, and the lanes that call it.
    fn callee(&self, caller: &Frame, value: &Value, call: &Call) -> Run<(GlobalId, u64)> {
        let pointer = |lane| match (&call.callee, value.operands.last()) {
            (Callee::Global(id), _) => Ok(self.globals[id.index()]),
            (Callee::Indirect, Some(&callee)) => Ok(caller.get(callee, lane)[0]),
            _ => unsupported("inline assembly"),
        };
        let remaining = caller.active & !caller.called;
        let first = pointer(remaining.trailing_zeros() as usize)?;
        let object = self.memory.object_of(first).filter(|it| first.bits() == it.base.into());
        let Some(id) = object.and_then(|object| object.function) else {
            return undefined("a call to something that is not a function");
        };
        let agrees = |&lane: &usize| pointer(lane).is_ok_and(|it| it.known() == first.known());
        Ok((id, lanes_of(remaining).filter(agrees).fold(0, |lanes, lane| lanes | 1 << lane)))
    }

    /// Returns from the active lanes. The caller goes on when all lanes have returned.
    pub(super) fn leave(&mut self, wave: &mut Wave<'a>, ret: &Value) -> Run<Progress> {
        let (frame, callers) = wave.frames.split_last_mut().expect("a return has a frame");
        if let Some(&result) = ret.operands.first() {
            let (ty, promises) = (
                frame.function.result,
                Promises::of_attributes(&frame.function.result_attributes, self.checks_noundef),
            );
            for lane in lanes_of(frame.active) {
                wave.scratch.clear();
                wave.scratch.extend(frame.get(result, lane));
                promises.enforce(ty, &mut wave.scratch)?;
                if let Some(caller) = callers.last_mut() {
                    let call = caller.current();
                    if let Some(contract) = &caller.plan.contracts[call.index()] {
                        let position = caller.body[call].position;
                        contract.result.enforce(ty, &mut wave.scratch).map_err(at(position))?;
                    }
                    caller.get_mut(call, lane).copy_from_slice(&wave.scratch);
                } else if let Some(result) = wave.results.get_mut(lane) {
                    result.clone_from(&wave.scratch);
                }
            }
        }
        if let Some(progress) = frame.resume() {
            return Ok(progress);
        }
        frame.stack_slots.iter().flatten().for_each(|&slot| self.memory.free(slot));
        self.live_cells -= frame.cells.len();
        if let Some(caller) = callers.last_mut().filter(|caller| caller.called == caller.active) {
            (caller.called, caller.next) = (0, caller.next + 1);
        }
        wave.frames.pop();
        Ok(Progress::Done)
    }
}
