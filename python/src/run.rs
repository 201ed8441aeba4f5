//! Runs a kernel: IR in the interpreter, and assembly or a code object in the simulator.
//!
//! Arguments come and go as bytes. Only the Python side knows their types and shapes.

use std::collections::BTreeMap;

use eggfold::amdgpu::Amdgcn;
use eggfold::amdgpu::simulator::{FaultKind, Program, SimulateError, Simulator};
use eggfold::interpret::{Interpreter, RunErrorKind};
use eggfold::launch::{self, ElementType, RunResult};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};

use crate::call::detached;
use crate::error::{Error, Kind, parse};

#[derive(FromPyObject)]
pub(crate) enum Code {
    Text(PyBackedStr),
    Object(PyBackedBytes),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Launch {
    kernel: String,
    grid: [u32; 3],
    workgroup: [u32; 3],
    args: Vec<Argument>,
    dynamic_lds: u32,
    max_steps: Option<u64>,
}

#[derive(FromPyObject)]
enum Argument {
    #[pyo3(from_item_all)]
    Buffer { buffer: PyBackedBytes },
    #[pyo3(from_item_all)]
    Value { value: PyBackedBytes },
    #[pyo3(from_item_all)]
    Local { local: u32 },
}

impl Launch {
    fn checked(&self) -> Result<launch::Launch, launch::LaunchError> {
        let ty = ElementType::U8;
        let args = self.args.iter().map(|argument| match argument {
            Argument::Buffer { buffer } => launch::Argument::Buffer { ty, bytes: buffer.to_vec() },
            Argument::Value { value } => launch::Argument::Value { ty, bytes: value.to_vec() },
            &Argument::Local { local } => launch::Argument::Local { bytes: local },
        });
        let mut launch =
            launch::Launch::new(&self.kernel, self.grid, self.workgroup, args.collect())?;
        launch.dynamic_lds = self.dynamic_lds;
        launch.validate().map(|()| launch)
    }
}

#[derive(IntoPyObject)]
pub(crate) struct Outcome {
    args: Vec<Option<Buffer>>,
    executed: BTreeMap<String, u64>,
    printed: String,
}

#[derive(IntoPyObject)]
struct Buffer {
    data: Vec<u8>,
    /// One for each byte that is poison, and zero for the others.
    poison: Vec<u8>,
}

impl From<launch::Buffer> for Buffer {
    fn from(buffer: launch::Buffer) -> Buffer {
        let mut poison: Vec<u8> = buffer.poison.into_iter().map(u8::from).collect();
        poison.resize(buffer.bytes.len(), 0);
        Buffer { data: buffer.bytes, poison }
    }
}

#[pyfunction]
pub(crate) fn run(py: Python<'_>, code: Code, launch: Launch) -> PyResult<Outcome> {
    detached(py, || {
        let (steps, launch) = (launch.max_steps, launch.checked().map_err(Error::argument)?);
        let result = match &code {
            Code::Text(text) if is_assembly(text) => run_assembly(text, &launch, steps),
            Code::Text(text) => interpret(text, &launch, steps),
            Code::Object(bytes) => run_object(bytes, &launch, steps),
        }?;
        let args = result.args.into_iter().map(|it| it.map(Buffer::from)).collect();
        Ok(Outcome { args, executed: result.executed, printed: result.printed })
    })
}

fn is_assembly(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with(".amdgcn_target"))
}

fn interpret(ir: &str, launch: &launch::Launch, steps: Option<u64>) -> Result<RunResult, Error> {
    let (module, steps) = (parse(ir)?, steps.unwrap_or(Interpreter::DEFAULT_STEP_LIMIT));
    let result = Interpreter::new(&module).target(&Amdgcn).step_limit(steps).launch(launch);
    result.map_err(|error| {
        let kind = match error.kind {
            RunErrorKind::Undefined => Kind::Fault,
            RunErrorKind::Mismatch => Kind::Argument,
            _ => Kind::Undecided,
        };
        Error::new(kind, &error).at(ir, error.position.offset())
    })
}

fn run_assembly(
    text: &str,
    launch: &launch::Launch,
    steps: Option<u64>,
) -> Result<RunResult, Error> {
    let program = Program::parse(text)
        .map_err(|error| Error::new(Kind::Parse, &error).at(text, Some(error.offset)))?;
    simulator(steps).run(&program, launch).map_err(|error| match &error {
        SimulateError::Fault(it) => Error::new(kind_of(it.kind), it).at(text, Some(it.offset)),
        _ => Error::argument(error),
    })
}

fn run_object(
    bytes: &[u8],
    launch: &launch::Launch,
    steps: Option<u64>,
) -> Result<RunResult, Error> {
    let program = Program::from_object(bytes).map_err(|error| match error.offset {
        0 => Error::new(Kind::Parse, error),
        offset => Error::new(Kind::Parse, format!("at byte {offset:#x}: {error}")),
    })?;
    simulator(steps).run(&program, launch).map_err(|error| match &error {
        SimulateError::Fault(fault) => {
            let place = program.locate(fault.offset).map(|it| format!("\n  at {it}"));
            Error::new(kind_of(fault.kind), format!("{fault}{}", place.unwrap_or_default()))
        }
        _ => Error::argument(error),
    })
}

fn simulator(steps: Option<u64>) -> Simulator {
    steps.into_iter().fold(Simulator::new(), Simulator::step_limit)
}

fn kind_of(fault: FaultKind) -> Kind {
    match fault {
        FaultKind::StepLimit | FaultKind::Unsupported => Kind::Undecided,
        _ => Kind::Fault,
    }
}
