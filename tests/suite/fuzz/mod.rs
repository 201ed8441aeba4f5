//! Damaged IR, assembly and launches are refused or handled, without a panic or a hang.
//!
//! | Variable | Sets |
//! |---|---|
//! | `EGGFOLD_FUZZ_SECONDS` | How long each test runs; without it, a few hundred cases |
//! | `EGGFOLD_FUZZ_SEED` | The first case |
//! | `EGGFOLD_FUZZ_SAMPLES` | A folder of further `.ll` and `.s` files, with any launch as `.json` |

mod mutation;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use eggfold::amdgpu::simulator::{Program, Simulator};
use eggfold::amdgpu::{Amdgcn, Compiler, Subtarget};
use eggfold::egraph::{Extractor, Optimizer, Settings, Strategy};
use eggfold::inspect::Report;
use eggfold::interpret::Interpreter;
use eggfold::launch::Launch;
use eggfold::rule::RuleFilter;
use eggfold::text;
use fastrand::Rng;

use crate::support::{eggfold, llvm, parse, read};

const STEPS: u64 = 20_000;
/// A case that takes this long has hung.
const PATIENCE: Duration = Duration::from_secs(120);
const MOST_FAILURES: usize = 50;

struct Sample {
    text: String,
    launch: Option<Launch>,
}

fn variable(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect("a number"))
}

/// Damage to the comments at the top of a file would test nothing.
fn without_heading(text: &str) -> String {
    text.split_inclusive('\n').skip_while(|line| line.starts_with(';')).collect()
}

fn samples(extension: &str) -> Vec<Sample> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = ["examples", "tests/inputs", "tests/traps"].map(|it| root.join(it));
    let folders =
        folders.into_iter().chain(std::env::var_os("EGGFOLD_FUZZ_SAMPLES").map(PathBuf::from));
    let entries = folders.flat_map(|folder| folder.read_dir().unwrap());
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    // Only some file tests are samples, so that adding one does not change what each seed does.
    let tests = [
        "compile/dpp_other_block",
        "compile/dpp_same_block",
        "compile/fneg_fadd_zero",
        "compile/min_legacy",
        "compile/uaddo_i128",
        "opt/select_npo",
    ];
    paths.extend(tests.map(|name| root.join(format!("tests/files/{name}.ll"))));
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    let sample = |path: &PathBuf| Sample {
        text: without_heading(&std::fs::read_to_string(path).unwrap()),
        launch: std::fs::read_to_string(path.with_extension("json"))
            .ok()
            .map(|launch| Launch::from_json(&launch).unwrap()),
    };
    paths.iter().map(sample).collect()
}

fn compilers() -> [Compiler; 4] {
    ["gfx700", "gfx900", "gfx1030", "gfx1100"]
        .map(|chip| Compiler::new(Subtarget::new(chip).unwrap(), &RuleFilter::new()).unwrap())
}

/// Gives damaged samples to `check`, which says whether the reader took them.
fn fuzz(name: &'static str, samples: &[Sample], check: impl Fn(&str, &Sample, &mut Rng) -> bool) {
    let keep = move |seed: u64, text: &str| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{seed}.{name}"));
        std::fs::write(&path, text).map(|()| path).unwrap()
    };
    let (started, current) = mpsc::channel::<(u64, String)>();
    std::thread::spawn(move || {
        let mut case = Default::default();
        loop {
            match current.recv_timeout(PATIENCE) {
                Ok(next) => case = next,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        keep(case.0, &case.1);
        std::process::abort();
    });
    let (first, start) = (variable("EGGFOLD_FUZZ_SEED").unwrap_or(0), Instant::now());
    let seconds = variable("EGGFOLD_FUZZ_SECONDS");
    let (mut cases, mut taken, mut failures) = (0, 0, Vec::new());
    while seconds.map_or(cases < 400, |seconds| start.elapsed().as_secs() < seconds)
        && failures.len() < MOST_FAILURES
    {
        let (seed, mut random) = (first + cases, Rng::with_seed(first + cases));
        // Long samples have more to damage.
        let mut pick = || {
            samples
                .iter()
                .max_by_key(|it| {
                    random.usize(..it.text.len().isqrt() + 1) * random.usize(..9).pow(3)
                })
                .unwrap()
        };
        let (sample, donor) = (pick(), pick());
        let mut text = sample.text.clone();
        for _ in 0..random.choice([1, 1, 1, 2, 2, 4]).unwrap() {
            mutation::mutate(&mut text, &donor.text, &mut random);
        }
        started.send((seed, text.clone())).unwrap();
        match catch_unwind(AssertUnwindSafe(|| check(&text, sample, &mut random))) {
            Ok(was_taken) => taken += u64::from(was_taken),
            Err(_) => failures.push(keep(seed, &text)),
        }
        cases += 1;
    }
    println!("{cases} cases of .{name} in {:.0?}, of which {taken} were read", start.elapsed());
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(taken > cases / 20 && taken < cases, "{taken} of {cases} were read");
}

#[test]
fn damaged_ir_is_refused_or_stays_valid() {
    let (optimizer, compilers) = (Optimizer::new(&RuleFilter::new()).unwrap(), compilers());
    fuzz("ll", &samples("ll"), |source, sample, random| {
        let Ok(mut module) = text::parse(source) else { return false };
        if let Some(launch) = &sample.launch {
            Interpreter::new(&module).target(&Amdgcn).step_limit(STEPS).launch(launch).ok();
        }
        if let Ok(compiled) = random.choice(&compilers).unwrap().compile(&module) {
            Program::parse(&compiled.assembly).unwrap();
        }
        let strategy =
            random.choice([Strategy::Eager, Strategy::Saturate, Strategy::Greedy]).unwrap();
        let extractor =
            random.choice([Extractor::LocalSearch, Extractor::Tree, Extractor::Exact]).unwrap();
        let settings =
            Settings::default().strategy(strategy).extractor(extractor).trace(random.bool());
        let stats = optimizer.clone().settings(settings).optimize(&mut module);
        assert!(Report::new("", "", "", &stats).to_html().ends_with("</html>\n"));
        text::parse(&text::print(&module)).unwrap();
        true
    });
}

#[test]
fn damaged_assembly_is_refused_or_simulated() {
    let (mut assembly, compilers) = (samples("s"), compilers());
    for Sample { text, launch } in samples("ll").iter().filter(|it| it.launch.is_some()) {
        let compiled = compilers.iter().filter_map(|compiler| compiler.compile(&parse(text)).ok());
        assembly.extend(compiled.map(|it| Sample { text: it.assembly, launch: launch.clone() }));
    }
    fuzz("s", &assembly, |source, sample, _| {
        let Ok(program) = Program::parse(source) else { return false };
        if let Some(launch) = &sample.launch {
            Simulator::new().step_limit(STEPS).run(&program, launch).ok();
        }
        true
    });
}

#[test]
fn damaged_launches_are_refused_or_run() {
    let module =
        parse(&(read("inputs/kernel.ll") + &read("../examples/scale.ll").replace("declare", ";")));
    let program = Program::parse(&compilers()[1].compile(&module).unwrap().assembly).unwrap();
    fuzz("json", &samples("json"), |source, _, _| {
        let Ok(launch) = Launch::from_json(source) else { return false };
        let mut interpreter = Interpreter::new(&module).target(&Amdgcn).step_limit(STEPS);
        interpreter.launch(&launch).map(|result| result.to_json()).ok();
        Simulator::new().step_limit(STEPS / 4).run(&program, &launch).map(|it| it.to_json()).ok();
        true
    });
}

/// llvm-stress allocates in address space 0, which `compile` would refuse before anything else.
fn with_private_stack(source: &str) -> String {
    let moved = |line: &str| match line.split_once(" = alloca ") {
        Some((name, rest)) => format!(
            "{name}.slot = alloca {rest}, addrspace(5)\n{name} = addrspacecast ptr addrspace(5) {name}.slot to ptr\n"
        ),
        None => format!("{line}\n"),
    };
    source.lines().map(moved).collect()
}

/// `EGGFOLD_STRESS_PROGRAMS` sets how many.
#[test]
#[ignore = "needs LLVM 22"]
fn llvm_stress_programs_stay_valid_and_compile_or_are_refused() {
    for seed in 0..variable("EGGFOLD_STRESS_PROGRAMS").unwrap_or(8) {
        let (size, chip) =
            [(30, "gfx700"), (100, "gfx900"), (60, "gfx1030"), (300, "gfx1100"), (100, "gfx1100")]
                [seed as usize % 5];
        let options = [format!("-seed={seed}"), format!("-size={size}")];
        let source = llvm("llvm-stress", &[&options[0], &options[1]], "").success();
        llvm("llvm-as", &["-disable-output"], eggfold(&["opt", "-"], &source).success()).success();
        let compiled = eggfold(&["compile", "-", "--mcpu", chip], with_private_stack(&source));
        if compiled.status == 0 {
            let options = ["-triple=amdgcn-amd-amdhsa", "-filetype=null", &format!("-mcpu={chip}")];
            llvm("llvm-mc", &options, compiled.stdout).success();
        } else {
            assert_eq!(compiled.status, 2, "seed {seed}: {}", compiled.stderr);
        }
    }
}
