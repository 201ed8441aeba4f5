//! The input and the output of running a kernel, shared by the interpreter and the simulators. A
//! [`Launch`] is read from JSON, and the result is written as JSON.

mod description;
mod element;
mod file;
mod host;
mod result;

pub use description::{Argument, Launch, LaunchError, Part};
pub use element::ElementType;
pub use host::{Host, SharedMemory};
pub use result::{Buffer, RunResult};
