//! File tests, for eggfold and for any program that has its command line.
//!
//! It takes a program and a directory, and runs each file in `opt`, `compile` and `mir` there as
//! one test. The file's comments say which command to run on it and what must hold; eggfold's
//! `docs/testing.md` describes them. Call it from a test target with `harness = false`:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     // In a test, Cargo gives the program's path as `env!("CARGO_BIN_EXE_mine")`.
//!     eggfold_file_tests::run("target/debug/mine", "tests/files")
//! }
//! ```

mod directives;
mod launch;
#[doc(hidden)]
pub mod objects;
#[doc(hidden)]
pub mod programs;
mod runner;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};

#[doc(hidden)]
pub use runner::Runner;

/// Each folder, with the command of a file that names none.
const FOLDERS: [(&str, Option<&str>); 3] =
    [("opt", Some("opt")), ("compile", Some("compile")), ("mir", None)];

/// Runs the tests in `directory` that the process's arguments choose, as `cargo test` does.
pub fn run(program: impl AsRef<Path>, directory: impl AsRef<Path>) -> ExitCode {
    let (program, directory) = (program.as_ref(), directory.as_ref());
    let has_llvm = programs::llvm_directory().join("llvm-mc").exists();
    let mut trials = Vec::new();
    for (folder, command) in FOLDERS {
        // Git keeps no empty folder.
        for entry in fs::read_dir(directory.join(folder)).into_iter().flatten().flatten() {
            let name = format!("{folder}/{}", entry.file_name().display());
            let trial = |name: String, uses_llvm| {
                let (program, path) = (program.to_owned(), entry.path());
                Trial::test(name, move || test(&program, &path, command, uses_llvm))
            };
            if !has_llvm {
                trials.push(trial(format!("{name}, with LLVM 22"), true).with_ignored_flag(true));
            }
            trials.push(trial(name, has_llvm));
        }
    }
    if trials.is_empty() {
        eprintln!("error: {} has no file in `opt`, `compile` or `mir`", directory.display());
        return ExitCode::FAILURE;
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn test(program: &Path, path: &Path, command: Option<&str>, uses_llvm: bool) -> Result<(), Failed> {
    if path.extension().is_none_or(|extension| extension != "ll") {
        return Err("a test is one `.ll` file, and this is something else".into());
    }
    let mut source = fs::read_to_string(path)?;
    if std::env::var_os("EGGFOLD_BLESS").is_some_and(|value| value == "1") {
        let blessed = Runner { program, source: &source, command, uses_llvm }.blessed()?;
        if blessed != source {
            fs::write(path, &blessed)?;
            source = blessed;
        }
    }
    Ok(Runner { program, source: &source, command, uses_llvm }.check()?)
}
