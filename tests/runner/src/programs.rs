//! Runs programs as a user would. eggfold's other tests use this module too.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What a program did.
pub struct Outcome {
    /// Its exit status.
    pub status: i32,
    /// Its output.
    pub stdout: String,
    /// Its messages.
    pub stderr: String,
}

impl Outcome {
    /// Its output, once it is seen to have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }
}

/// Runs a program to its end.
pub fn run(program: &Path, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Outcome {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{program:?}: {error}"));
    // A program may well fail before it has read its input.
    child.stdin.take().unwrap().write_all(stdin.as_ref()).ok();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Outcome { status: output.status.code().expect("it ended by itself"), stdout, stderr }
}

/// Where the tools of LLVM 22 are: in `LLVM_BIN`, or else where Debian puts them.
pub fn llvm_directory() -> PathBuf {
    std::env::var_os("LLVM_BIN").unwrap_or("/usr/lib/llvm-22/bin".into()).into()
}

/// Runs a tool of LLVM 22.
pub fn llvm(tool: &str, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Outcome {
    run(&llvm_directory().join(tool), arguments, stdin)
}
