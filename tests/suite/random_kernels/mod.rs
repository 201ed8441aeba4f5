//! Random kernels give the same results as machine code on every chip as they do in the interpreter.
//!
//! `EGGFOLD_KERNELS=FIRST..END` chooses the seeds, for a long run or to repeat a failure.

mod expressions;
mod memory;
mod program;
mod types;

use eggfold::amdgpu::Amdgcn;
use eggfold::amdgpu::simulator::{Program, Simulator};
use eggfold::interpret::Interpreter;
use eggfold::launch::Launch;
use fastrand::Rng;
use rayon::prelude::*;
use serde_json::json;

use crate::chips::{CHIPS, compiler};
use crate::support::parse;
use memory::OWN_BYTES;

const MOST_LANES: u32 = 70;

fn launch_file(seed: u64) -> String {
    let mut random = Rng::with_seed(!seed);
    // Most kernels run on a few lanes, which is quicker, and the rest on more than a wave.
    let lanes = if seed.is_multiple_of(11) { MOST_LANES } else { 6 };
    let mut words = |kind: &str, count: u32| {
        let data: Vec<u32> = (0..count).map(|_| random.u32(..) >> random.u32(..32)).collect();
        json!({"kind": kind, "type": "u32", "data": data})
    };
    let counts = [
        ("buffer", lanes),
        ("buffer", OWN_BYTES / 4),
        ("buffer", lanes * OWN_BYTES / 4),
        ("value", 1),
    ];
    let (args, size) = (counts.map(|(kind, count)| words(kind, count)), [lanes, 1, 1]);
    json!({"kernel": "f", "grid": size, "workgroup": size, "args": args}).to_string()
}

/// `tamper` may change the assembly before it runs.
fn check(seed: u64, chips: &[&str], tamper: fn(String) -> String) -> Result<(), String> {
    let (text, file) = (program::kernel(seed), launch_file(seed));
    let (module, launch) = (parse(&text), Launch::from_json(&file).unwrap());
    let expected = Interpreter::new(&module).target(&Amdgcn).launch(&launch);
    let expected = expected.map_err(|error| format!("seed {seed}: {error}\n{text}"))?;
    let expected: Vec<_> = expected.args.into_iter().flatten().collect();
    assert!(expected.iter().all(|it| !it.poison.contains(&true)), "seed {seed} makes poison");
    for chip in chips {
        let fail = |problem: &dyn std::fmt::Display| {
            format!("seed {seed} on {chip}: {problem}\n{text}\n; {file}")
        };
        let assembly = compiler(chip).compile(&module).map_err(|error| fail(&error))?.assembly;
        let program = Program::parse(&tamper(assembly)).map_err(|error| fail(&error))?;
        let found = Simulator::new().run(&program, &launch).map_err(|error| fail(&error))?;
        if !found.args.iter().flatten().map(|it| &it.bytes).eq(expected.iter().map(|it| &it.bytes))
        {
            return Err(fail(&"the results differ"));
        }
    }
    Ok(())
}

/// Every chip, and in turn the two that have another wave size.
fn chips(seed: u64) -> Vec<&'static str> {
    let wide = ["gfx1030+wavefrontsize64", "gfx1100+wavefrontsize64"][seed as usize % 2];
    CHIPS.into_iter().chain([wide]).collect()
}

#[test]
fn a_wrong_instruction_is_noticed() {
    let tamper = |assembly: String| {
        assembly.replace("v_max_i32", "v_max_u32").replace("v_ashrrev_i32", "v_lshrrev_b32")
    };
    let failures = (0..8).filter_map(|seed| check(seed, &["gfx900"], tamper).err());
    let noticed = failures.filter(|failure| failure.contains("the results differ")).count();
    assert!(noticed >= 6, "only {noticed} of 8 were noticed");
}

#[test]
fn random_kernels_run_as_interpreted_on_every_chip() {
    let seeds = std::env::var("EGGFOLD_KERNELS").unwrap_or("0..32".to_owned());
    let (first, end) = seeds
        .split_once("..")
        .map(|(first, end)| (first.parse::<u64>().unwrap(), end.parse().unwrap()))
        .unwrap();
    let mut failures: Vec<String> = (first..end)
        .into_par_iter()
        .filter_map(|seed| check(seed, &chips(seed), |it| it).err())
        .collect();
    failures.sort_by_key(String::len);
    let summary: Vec<&str> =
        failures.iter().filter_map(|failure| failure.lines().next()).take(20).collect();
    assert!(
        failures.is_empty(),
        "{} kernels failed:\n{}\nThe shortest is {}",
        failures.len(),
        summary.join("\n"),
        failures[0]
    );
}
