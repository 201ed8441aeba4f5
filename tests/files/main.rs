//! Runs each file in `opt`, `compile` and `mir` as one test. Its comments say which command to run
//! on it and what must hold; `docs/testing.md` describes them.

mod directives;
mod launch;
mod mistakes;
#[path = "../suite/programs.rs"]
mod programs;
mod runner;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};

use runner::Runner;

/// Each folder, with the command of a file that names none.
const FOLDERS: [(&str, Option<&str>); 3] =
    [("opt", Some("opt")), ("compile", Some("compile")), ("mir", None)];

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let has_llvm = programs::llvm_directory().join("llvm-mc").exists();
    let mut trials = mistakes::trials();
    for (folder, command) in FOLDERS {
        // Git keeps no empty folder.
        for entry in fs::read_dir(root.join(folder)).into_iter().flatten() {
            let path = entry.expect("the folder can be listed").path();
            let name = format!("{folder}/{}", path.file_name().unwrap().display());
            let trial = |name: String, uses_llvm| {
                let path = path.clone();
                Trial::test(name, move || test(&path, command, uses_llvm))
            };
            if !has_llvm {
                trials.push(trial(format!("{name}, with LLVM 22"), true).with_ignored_flag(true));
            }
            trials.push(trial(name, has_llvm));
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn test(path: &Path, command: Option<&str>, uses_llvm: bool) -> Result<(), Failed> {
    if path.extension().is_none_or(|extension| extension != "ll") {
        return Err("a test is one `.ll` file, and this is something else".into());
    }
    let mut source = fs::read_to_string(path)?;
    if std::env::var_os("EGGFOLD_BLESS").is_some_and(|value| value == "1") {
        let blessed = Runner { source: &source, command, uses_llvm }.blessed()?;
        if blessed != source {
            fs::write(path, &blessed)?;
            source = blessed;
        }
    }
    Ok(Runner { source: &source, command, uses_llvm }.check()?)
}
