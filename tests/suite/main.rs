//! The integration tests, in one binary to save link time.

mod command_line;
mod instruction_table;
mod interpreter;
mod launch;
mod lowering;
mod machine_code;
mod reader;
mod simulator;
mod support;
mod traps;
mod waves;
