//! The integration tests, in one binary to save link time.

mod cases;
mod command_line;
mod folds;
mod fuzz;
mod interpreter;
mod launch;
mod lowering;
mod proofs;
mod random_kernels;
mod reader;
mod rules_at_work;
mod simulator;
mod support;
mod traps;
mod validation;
mod waves;
mod workbench;
