//! Launch files and the results of runs, for the interpreter and for simulators alike.

mod description;
mod element;
mod file;
mod result;

pub use description::{Argument, Launch, LaunchError, Part};
pub use element::ElementType;
pub use result::{Buffer, RunResult};
