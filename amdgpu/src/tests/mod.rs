//! Tests of machine code, which is private to this crate. The helper here runs LLVM's tools on what
//! those tests print.

mod allocation;
mod instruction_table;
mod machine_code;

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

/// The output of a tool of LLVM 22, from `LLVM_BIN` or else from where Debian puts it.
#[track_caller]
fn llvm(tool: &str, arguments: &[&str], input: &str) -> String {
    let directory = std::env::var_os("LLVM_BIN").unwrap_or("/usr/lib/llvm-22/bin".into());
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
    let mut command = Command::new(PathBuf::from(directory).join(tool));
    let output = command.args(arguments).stdin(stdin).output().unwrap();
    assert!(output.status.success(), "{arguments:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
