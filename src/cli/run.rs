//! `eggfold run`: IR in the interpreter, or assembly or a code object in the simulator.

use std::path::PathBuf;

use eggfold_amdgpu::Amdgcn;
use eggfold_amdgpu::Program;
use eggfold_amdgpu::{FaultKind, SimulateError, Simulator};
use eggfold_engine::interpret::{Interpreter, RunError, RunErrorKind};
use eggfold_engine::ir::{Module, Type, TypedConstant};
use eggfold_engine::launch::Launch;
use eggfold_engine::op::FirstChoice;
use eggfold_engine::text;

use super::failure::{Failure, Status};
use super::files::{Content, Files};
use super::input::Input;
use super::output::Output;

/// Runs a kernel or a function, and reports undefined behaviour
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub(super) struct Run {
    /// The IR, the assembly or the code object, or `-` for standard input
    file: PathBuf,
    /// The launch file: a kernel, its grid and its arguments
    #[arg(long, value_name = "JSON", group = "what")]
    launch: Option<PathBuf>,
    /// A call to a plain function, such as 'f(1, poison)'
    #[arg(long, group = "what")]
    call: Option<String>,
    /// In a launch of IR, stop at poison or undef in a `noundef` value, as a call always does
    #[arg(long)]
    check_noundef: bool,
    /// Give up after this many steps; in the simulator, of one workgroup
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    #[command(flatten)]
    output: Output,
}

impl Run {
    pub(super) fn files(&self) -> Files<'_> {
        Files::writing(&self.output, Content::Other).reading([&self.file]).reading(&self.launch)
    }

    pub(super) fn run(self) -> Result<(), Failure> {
        let (name, bytes) = Input::read_bytes(&self.file)?;
        if is_object(&name, &bytes) {
            return self.output.write(&(self.run_object(name, &bytes)? + "\n"));
        }
        let input = Input::decode(name, bytes)?;
        let result = match (&self.launch, &self.call) {
            (Some(path), _) if is_assembly(&input) => {
                self.run_assembly(&input, &Input::read(path)?)?
            }
            (Some(path), _) => self.launch(&input, &Input::read(path)?)?,
            (None, call) => self.call(&input, call.as_deref().unwrap_or_default())?,
        };
        self.output.write(&(result + "\n"))
    }

    fn interpreter<'a>(&self, module: &'a Module) -> Interpreter<'a> {
        let steps = self.max_steps.unwrap_or(Interpreter::DEFAULT_STEP_LIMIT);
        let checks_noundef = self.check_noundef || self.call.is_some();
        Interpreter::new(module).target(&Amdgcn).step_limit(steps).check_noundef(checks_noundef)
    }

    fn launch(&self, input: &Input, launch: &Input) -> Result<String, Failure> {
        let result = self.interpreter(input.module()?).launch(&read_launch(launch)?);
        Ok(result.map_err(|error| failure(&error, input, launch))?.to_json())
    }

    fn run_assembly(&self, input: &Input, launch: &Input) -> Result<String, Failure> {
        let program = Program::parse(&input.text)
            .map_err(|error| Failure::bad_input(&error).at(input, Some(error.offset)))?;
        self.simulate(&program, launch, |status, message, offset| {
            Failure::new(status, message).at(input, offset)
        })
    }

    fn run_object(&self, name: String, bytes: &[u8]) -> Result<String, Failure> {
        let Some(path) = &self.launch else {
            return Err(Failure::bad_input(format!(
                "{name}: `--call` takes IR, not a code object"
            )));
        };
        let program = Program::from_object(bytes).map_err(|error| match error.offset {
            0 => Failure::bad_input(format!("{name}: {error}")),
            offset => Failure::bad_input(format!("{name}: at byte {offset:#x}: {error}")),
        })?;
        self.simulate(&program, &Input::read(path)?, |status, message, offset| {
            let place = offset.and_then(|it| program.locate(it)).map(|it| format!("\n  at {it}"));
            Failure::new(status, format!("{name}: {message}{}", place.unwrap_or_default()))
        })
    }

    /// `blame` makes a failure that points at the program, or at an offset in its file.
    fn simulate(
        &self,
        program: &Program,
        launch: &Input,
        blame: impl Fn(Status, String, Option<usize>) -> Failure,
    ) -> Result<String, Failure> {
        let simulator = self.max_steps.into_iter().fold(Simulator::new(), Simulator::step_limit);
        let result = simulator.run(program, &read_launch(launch)?);
        Ok(result.map_err(|error| simulator_failure(&error, launch, blame))?.to_json())
    }

    fn call(&self, input: &Input, call: &str) -> Result<String, Failure> {
        let module = &*input.module()?;
        let written = Input { name: "--call".into(), text: call.into() };
        let (id, arguments) = text::parse_call(module, call)
            .map_err(|error| Failure::bad_input(error.message).at(&written, Some(error.offset)))?;
        let arguments: Vec<_> = arguments.into_iter().map(|argument| argument.value).collect();
        let result = self.interpreter(module).call(id, &arguments, &mut FirstChoice);
        let value = result.map_err(|error| failure(&error, input, &written))?;
        Ok(match module[id].function().map_or(Type::VOID, |function| function.result) {
            Type::VOID => "void".into(),
            ty => text::print_constant(module, &TypedConstant { ty, value }),
        })
    }
}

fn is_object(name: &str, bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF") || [".o", ".hsaco", ".co"].iter().any(|end| name.ends_with(end))
}

fn is_assembly(input: &Input) -> bool {
    let names_chip = |line: &str| line.trim_start().starts_with(".amdgcn_target");
    input.name.ends_with(".s") || input.text.trim_start_matches('\u{feff}').lines().any(names_chip)
}

fn read_launch(input: &Input) -> Result<Launch, Failure> {
    Launch::from_json(&input.text)
        .map_err(|error| Failure::bad_input(&error).at(input, error.offset))
}

fn failure(error: &RunError, input: &Input, launch: &Input) -> Failure {
    let status = match error.kind {
        RunErrorKind::Undefined => Status::Finding,
        RunErrorKind::Limit => Status::Undecided,
        _ => Status::BadInput,
    };
    let failure = Failure::new(status, with_printed(error, &error.printed));
    match (error.launch_offset, error.position.offset()) {
        (None, in_code) => failure.at(input, in_code),
        (in_launch, None) => failure.at(launch, in_launch),
        (in_launch, in_code) => failure.at(launch, in_launch).at(input, in_code),
    }
}

/// Adds the end of what the kernel printed, which names an assertion that failed.
fn with_printed(cause: &dyn std::error::Error, printed: &str) -> String {
    match printed.lines().next_back() {
        Some(line) => format!("{cause}, after it printed {line:?}"),
        None => cause.to_string(),
    }
}

fn simulator_failure(
    error: &SimulateError,
    launch: &Input,
    blame: impl Fn(Status, String, Option<usize>) -> Failure,
) -> Failure {
    let fault = match error {
        SimulateError::Fault(fault) => fault,
        SimulateError::Launch(it) if it.offset.is_some() => {
            return Failure::bad_input(error).at(launch, it.offset);
        }
        _ => return blame(Status::BadInput, error.to_string(), None),
    };
    let status = match fault.kind {
        FaultKind::StepLimit => Status::Undecided,
        FaultKind::Unsupported => Status::BadInput,
        _ => Status::Finding,
    };
    blame(status, with_printed(fault, &fault.printed), Some(fault.offset))
}
