//! Random kernels give the same results as machine code on every chip as they do in the interpreter.
//!
//! `EGGFOLD_KERNELS=FIRST..END` chooses the seeds, for a long run or to repeat a failure.

mod atomics;
mod barriers;
mod calls;
mod expressions;
mod fast_math;
mod features;
mod flow;
mod lanes;
mod memory;
mod program;
mod stack;
mod types;

use std::collections::BTreeMap;

use eggfold::amdgpu::Amdgcn;
use eggfold::amdgpu::simulator::{Program, Simulator};
use eggfold::egraph::{Extractor, Level, Settings, Strategy};
use eggfold::interpret::Interpreter;
use eggfold::launch::Launch;
use fastrand::Rng;
use rayon::prelude::*;
use serde_json::json;

use crate::chips::{CHIPS, compiler, new_compiler};
use crate::support::parse;
use atomics::{TOTALS_BYTES, holds_floats};
use memory::OWN_BYTES;

fn launch_file(seed: u64, lanes: u32) -> String {
    let mut random = Rng::with_seed(!seed);
    let mut words = |kind: &str, count: u32, is_zero: fn(usize) -> bool| {
        let word = |index| if is_zero(4 * index) { 0 } else { random.u32(..) >> random.u32(..32) };
        json!({"kind": kind, "type": "u32", "data": Vec::from_iter((0..count as usize).map(word))})
    };
    let args = [
        words("buffer", lanes, |_| false),
        words("buffer", OWN_BYTES / 4, |_| false),
        words("buffer", lanes * OWN_BYTES / 4, |_| false),
        words("buffer", 2 * TOTALS_BYTES as u32 / 4, holds_floats),
        words("value", 1, |_| false),
    ];
    let size = [lanes, 1, 1];
    json!({"kernel": "f", "grid": size, "workgroup": size, "args": args}).to_string()
}

/// The bytes of each buffer after the interpreter has run a kernel in waves of this size.
fn interpreted(text: &str, launch: &Launch, wave_size: u32) -> Result<Vec<Vec<u8>>, String> {
    let attribute = format!("i32 %seed) \"target-features\"=\"+wavefrontsize{wave_size}\" {{");
    let module = parse(&text.replace("i32 %seed) {", &attribute));
    let result = Interpreter::new(&module).target(&Amdgcn).launch(launch);
    let buffers = result.map_err(|error| error.to_string())?.args.into_iter().flatten();
    let defined = buffers.map(|it| (!it.poison.contains(&true)).then_some(it.bytes));
    defined.collect::<Option<_>>().ok_or("the kernel makes poison".to_owned())
}

/// One chip of each kernel gets these. Whatever is extracted from the largest e-graph must be right.
fn search(seed: u64) -> Settings {
    let thorough = Settings::default().level(Level::O3);
    match seed % 4 {
        0 => thorough,
        1 => thorough.extractor(Extractor::Random(seed)),
        2 => thorough.strategy(Strategy::Saturate),
        _ => thorough.strategy(Strategy::Greedy),
    }
}

/// `tamper` may change the assembly before it runs.
fn check(seed: u64, chips: &[&str], tamper: fn(String) -> String) -> Result<(), String> {
    let (text, features) = program::kernel(seed);
    let file = launch_file(seed, features.lanes);
    let (module, launch) = (parse(&text), Launch::from_json(&file).unwrap());
    let mut by_wave_size = BTreeMap::new();
    for &chip in chips.iter().filter(|&&chip| !(features.permutes && chip == "gfx700")) {
        let fail = |problem: &dyn std::fmt::Display| {
            format!("seed {seed} on {chip}: {problem}\n{text}\n; {file}")
        };
        let sees_waves = features.cross_lane && features.lanes > 32;
        let wave_size =
            if sees_waves && chip.starts_with("gfx1") && !chip.ends_with("64") { 32 } else { 64 };
        let expected =
            by_wave_size.entry(wave_size).or_insert_with(|| interpreted(&text, &launch, wave_size));
        let expected = expected.as_ref().map_err(|error| fail(error))?;
        let compiled = match chip == chips[seed as usize / 4 % chips.len()] {
            true => new_compiler(chip).settings(search(seed)).compile(&module),
            false => compiler(chip).compile(&module),
        };
        let assembly = compiled.map_err(|error| fail(&error))?.assembly;
        let program = Program::parse(&tamper(assembly)).map_err(|error| fail(&error))?;
        let found = Simulator::new().run(&program, &launch).map_err(|error| fail(&error))?;
        if !found.args.iter().flatten().map(|it| &it.bytes).eq(expected) {
            return Err(fail(&"the results differ"));
        }
    }
    Ok(())
}

/// Three of the four oldest chips, and in turn two of the newer ones and of those in wide waves.
fn chips(seed: u64) -> Vec<&'static str> {
    const OTHERS: [[&str; 2]; 5] = [
        ["gfx942", "gfx1030+wavefrontsize64"],
        ["gfx1201", "gfx90a"],
        ["gfx950", "gfx1100+wavefrontsize64"],
        ["gfx1151", "gfx942:xnack-"],
        ["gfx1201+wavefrontsize64", "gfx1200+cumode"],
    ];
    let older = CHIPS.into_iter().filter(|&chip| chip != CHIPS[seed as usize % CHIPS.len()]);
    older.chain(OTHERS[seed as usize % OTHERS.len()]).collect()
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
