//! What several modules of tests need.

use std::path::Path;

use eggfold::amdgpu::Amdgcn;
use eggfold::interpret::{Interpreter, RunError};
use eggfold::ir::{Module, TypedConstant};
use eggfold::launch::Launch;
use eggfold::semantics::{Choices, FirstChoice};
use eggfold::text;
use serde_json::{Value as Json, json};

pub(crate) use crate::programs::{Outcome, eggfold, llvm, run};

/// The text of a file under `tests`.
pub(crate) fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(path)).unwrap()
}

#[track_caller]
pub(crate) fn parse(source: &str) -> Module {
    text::parse(source).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

/// The result, with its type, of a call such as `f(1, poison)`.
pub(crate) fn call(module: &Module, call: &str) -> Result<String, RunError> {
    call_with(module, call, &mut FirstChoice)
}

pub(crate) fn call_with(
    module: &Module,
    call: &str,
    choices: &mut dyn Choices,
) -> Result<String, RunError> {
    let (id, arguments) = eggfold_engine::text::parse_call(module, call).unwrap();
    let arguments: Vec<_> = arguments.into_iter().map(|argument| argument.value).collect();
    let mut interpreter = Interpreter::new(module).target(&Amdgcn).step_limit(100_000);
    let (ty, value) =
        (module[id].function().unwrap().result, interpreter.call(id, &arguments, choices)?);
    Ok(text::print_constant(module, &TypedConstant { ty, value }))
}

/// A launch of `@f` in one dimension.
pub(crate) fn launch_of(grid: u32, workgroup: u32, args: Json) -> Launch {
    let file =
        json!({"kernel": "f", "grid": [grid, 1, 1], "workgroup": [workgroup, 1, 1], "args": args});
    Launch::from_json(&file.to_string()).unwrap()
}

pub(crate) fn zeros(ty: &str, length: usize) -> Json {
    json!({"kind": "buffer", "type": ty, "data": vec![0; length]})
}

/// What `eggfold run` prints for a launch of IR.
pub(crate) fn interpret(module: &Module, launch: &Launch) -> Result<Json, RunError> {
    let result = Interpreter::new(module).target(&Amdgcn).step_limit(10_000_000).launch(launch)?;
    Ok(serde_json::from_str(&result.to_json()).unwrap())
}
