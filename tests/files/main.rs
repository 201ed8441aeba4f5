//! Runs each file in `opt`, `compile` and `mir` as one test. Its comments say which command to run
//! on it and what must hold; `docs/testing.md` describes them.

fn main() -> std::process::ExitCode {
    eggfold_file_tests::run(
        env!("CARGO_BIN_EXE_eggfold"),
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files"),
    )
}
