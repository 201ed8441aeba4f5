//! The integration tests, in one binary to save link time.

mod cases;
mod chips;
mod code_objects;
mod command_line;
mod file_runner;
mod folds;
mod fuzz;
mod interpreter;
mod launch;
mod layers;
mod linking;
mod lowering;
mod mining;
mod negation;
mod new_crate;
#[cfg(unix)]
mod output_files;
mod printing;
mod programs;
mod proofs;
mod random_kernels;
mod reader;
mod reference;
mod registers;
mod rules_at_work;
mod search;
mod selection;
mod simulator;
mod support;
mod symbols;
mod traps;
mod validation;
mod waves;
mod workbench;
