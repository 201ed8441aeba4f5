//! Launch files and the results of runs, for the interpreter and for simulators alike.

mod element;
mod file;
mod result;

pub use element::ElementType;
pub use file::{Argument, Launch, LaunchError};
pub use result::{Buffer, RunResult};
