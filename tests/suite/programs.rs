//! Runs `eggfold` and LLVM's tools as a user would.

use std::path::Path;

pub(crate) use eggfold_file_tests::programs::*;

pub(crate) fn eggfold(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Outcome {
    run(Path::new(env!("CARGO_BIN_EXE_eggfold")), arguments, stdin)
}
