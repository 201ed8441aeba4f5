//! Compiling for a chip by name, and running the result.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use eggfold::amdgpu::simulator::{Program, Simulator};
use eggfold::amdgpu::{Compiler, Subtarget};
use eggfold::launch::Launch;
use eggfold::rule::RuleFilter;
use pretty_assertions::assert_eq;
use serde_json::Value as Json;

use crate::support::{interpret, launch_of, parse};

pub(crate) const CHIPS: [&str; 4] = ["gfx700", "gfx900", "gfx1030", "gfx1100"];

/// A chip's name may be followed by its attributes, as in `gfx1030+wavefrontsize64`.
pub(crate) fn compiler(chip: &str) -> Arc<Compiler> {
    static BUILT: Mutex<BTreeMap<String, Arc<Compiler>>> = Mutex::new(BTreeMap::new());
    let build = || Arc::new(new_compiler(chip));
    BUILT.lock().unwrap().entry(chip.to_owned()).or_insert_with(build).clone()
}

pub(crate) fn new_compiler(chip: &str) -> Compiler {
    let (name, attributes) = chip.split_at(chip.find('+').unwrap_or(chip.len()));
    let subtarget = Subtarget::new(name).unwrap().with_attributes(attributes).unwrap();
    Compiler::new(subtarget, &RuleFilter::new()).unwrap().check_allocation()
}

pub(crate) fn try_compile(source: &str, chip: &str) -> Result<String, String> {
    let compiled = compiler(chip).compile(&parse(source));
    compiled.map(|compiled| compiled.assembly).map_err(|error| error.to_string())
}

#[track_caller]
pub(crate) fn compile(source: &str, chip: &str) -> String {
    try_compile(source, chip).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

#[track_caller]
pub(crate) fn assert_one_wave_runs_as_interpreted(source: &str, chip: &str, arguments: Json) {
    let launch = launch_of(64, 64, arguments);
    assert_eq!(
        simulate(source, chip, &launch),
        interpret(&parse(source), &launch).unwrap()["args"],
        "{chip}\n{source}"
    );
}

/// The buffers after a run of the machine code.
#[track_caller]
pub(crate) fn simulate(source: &str, chip: &str, launch: &Launch) -> Json {
    simulate_assembly(&compile(source, chip), launch)
}

#[track_caller]
pub(crate) fn simulate_assembly(assembly: &str, launch: &Launch) -> Json {
    let result = Simulator::new().run(&Program::parse(assembly).unwrap(), launch);
    serde_json::from_str::<Json>(&result.unwrap().to_json()).unwrap()["args"].take()
}
