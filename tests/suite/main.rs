//! The integration tests, in one binary to save link time.

mod command_line;
mod interpreter;
mod launch;
mod reader;
mod support;
mod traps;
mod waves;
