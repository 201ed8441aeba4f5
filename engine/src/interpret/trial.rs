//! Runs a function for the validator. It takes a *trial*: arguments, initial memory and the results
//! of external calls. It gives all that the outside could observe, to be compared with another
//! function's run.

use std::sync::Arc;

use super::cell::{mask, scalar_types, width_of};
use super::error::{Run, RunError, limit};
use super::frame::Frame;
use super::wave::{Items, Pause, Wave};
use super::{Byte, Cell, Interpreter, Machine, Promises, lanes_of};
use crate::ir::{Align, Attributes, Call, GlobalId, Type, Value};
use crate::launch::Launch;
use crate::op::Choices;

const MAX_CALLS: usize = 1 << 12;

/// One scalar of an argument.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Given {
    Scalar(Cell),
    /// The address of this buffer.
    Buffer(usize),
}

/// The input of a run.
#[derive(Default)]
pub(crate) struct Trial {
    /// By lane, then by parameter.
    pub(crate) arguments: Vec<Vec<Vec<Given>>>,
    /// The address space and the first contents of each buffer.
    pub(crate) buffers: Vec<(u32, Vec<u8>)>,
    /// The values that the functions without a body return, in turn. The list is repeated as often
    /// as needed.
    pub(crate) answers: Vec<u128>,
}

/// A call to a function without a body.
pub(crate) struct OutsideCall {
    pub(crate) callee: Arc<str>,
    pub(crate) lane: usize,
    pub(crate) arguments: Vec<(Type, Vec<Cell>)>,
}

pub(super) struct Outside {
    answers: Vec<u128>,
    calls: Vec<OutsideCall>,
}

/// All that the caller can see of a run.
pub(crate) struct Observation {
    /// By lane.
    pub(crate) results: Vec<Vec<Cell>>,
    pub(crate) calls: Vec<OutsideCall>,
    /// Each buffer, then each variable that other modules can read, with its name.
    pub(crate) memory: Vec<(String, Vec<Byte>)>,
}

impl Interpreter<'_> {
    /// Runs a function in as many lanes as the trial has.
    pub(crate) fn observe(
        &mut self,
        function: GlobalId,
        trial: &Trial,
        choices: &mut dyn Choices,
    ) -> Result<Observation, RunError> {
        self.machine(choices).observe(function, trial).map_err(|error| *error)
    }
}

impl Machine<'_> {
    fn observe(&mut self, id: GlobalId, trial: &Trial) -> Run<Observation> {
        let (module, lanes) = (self.module, trial.arguments.len());
        self.wave_size = lanes as u32;
        self.outside = Some(Outside { answers: trial.answers.clone(), calls: Vec::new() });
        // These come first, so that their addresses do not depend on the module.
        let place =
            |(space, bytes): &(u32, Vec<u8>)| self.object_with(bytes, Align::ONE, *space, true);
        let buffers = trial.buffers.iter().map(place).collect::<Run<Vec<_>>>()?;
        let size = [self.wave_size, 1, 1];
        let launch = Launch {
            dynamic_lds: 0,
            kernel: String::new(),
            grid: size,
            workgroup: size,
            args: Vec::new(),
            places: Default::default(),
        };
        for bytes in self.target.segments(&launch, &[]) {
            let space = module.types.layout().global_space();
            let address = self.object_with(&bytes, Align::ONE, space, false)?;
            self.segments.push(address);
        }
        self.place_globals()?;
        let mut frame = self.frame(id, lanes, mask(lanes as u32) as u64)?;
        let cell = |given: &Given| match *given {
            Given::Scalar(cell) => cell,
            Given::Buffer(index) => buffers[index],
        };
        for (lane, arguments) in trial.arguments.iter().enumerate() {
            for (index, argument) in arguments.iter().enumerate() {
                self.pass(&mut frame, index, lane, &argument.iter().map(cell).collect::<Vec<_>>())?;
            }
        }
        let items = Items { first: 0, group_size: size };
        let results = vec![Vec::new(); lanes];
        let mut wave = Wave { frames: vec![frame], items, results, scratch: Vec::new() };
        while self.run(&mut wave)? != Pause::Ended {}

        let buffers = buffers.iter().enumerate().map(|(index, &it)| (format!("buffer{index}"), it));
        let variables = module.globals.iter().zip(self.globals.clone()).filter(|(global, _)| {
            !global.linkage.is_local() && global.variable().is_some_and(|it| !it.is_constant)
        });
        let variables = variables.map(|(global, address)| (format!("@{}", global.name), address));
        let contents =
            |(name, address)| (name, std::mem::take(&mut self.memory.own(address).bytes));
        let memory = buffers.chain(variables).map(contents).collect();
        let calls = self.outside.take().map_or(Vec::new(), |outside| outside.calls);
        Ok(Observation { results: wave.results, calls, memory })
    }

    pub(super) fn is_outside(&self, call: &Call) -> bool {
        let lacks_body =
            |id: GlobalId| self.module[id].function().is_some_and(|it| it.body.is_none());
        self.outside.is_some() && call.target().is_some_and(lacks_body)
    }

    /// Records a call that has an effect. One that has none may be merged or dropped, so its
    /// result depends on its arguments alone.
    pub(super) fn call_outside(
        &mut self,
        value: &Value,
        call: &Call,
        frame: &Frame,
        out: &mut Vec<Cell>,
    ) -> Run {
        let (module, outside) = (self.module, self.outside.as_mut().expect("this is a trial"));
        let callee = &module[call.target().expect("the call is direct")];
        for lane in lanes_of(frame.active) {
            let mut arguments = Vec::new();
            for (index, &id) in value.operands[..call.arguments].iter().enumerate() {
                let (ty, mut cells) = (frame.body[id].ty, frame.get(id, lane).to_vec());
                let site = value
                    .notes
                    .as_ref()
                    .map_or(Attributes::NONE, |it| it.attributes.argument(index));
                Promises::of_attributes(site, self.checks_noundef).enforce(ty, &mut cells)?;
                arguments.push((ty, cells));
            }
            let cells = arguments.iter().flat_map(|argument| &argument.1);
            let mut key =
                cells.fold(0usize, |key, cell| key.wrapping_mul(31) ^ cell.bits() as usize);
            if value.has_side_effects() {
                key = outside.calls.len();
                outside.calls.push(OutsideCall { callee: callee.name.clone(), lane, arguments });
            }
            for (index, ty) in scalar_types(&module.types, value.ty)?.into_iter().enumerate() {
                let answer = outside.answers[key.wrapping_add(index) % outside.answers.len()];
                out.push(Cell::new(answer & mask(width_of(&module.types, ty))));
            }
        }
        match outside.calls.len() {
            ..=MAX_CALLS => Ok(()),
            _ => limit(format!("a run may call unknown functions at most {MAX_CALLS} times")),
        }
    }
}
