//! The errors of the interpreter. A [`RunError`] says why a run stopped early, and at which
//! instruction.

use crate::ir::Position;
use crate::launch::LaunchError;

/// What kind of thing stopped a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RunErrorKind {
    /// The program's behaviour is undefined, or it trapped.
    Undefined,
    /// The launch or the arguments do not fit the function.
    Mismatch,
    /// The program uses something that has no meaning here.
    Unsupported,
    /// It reached a limit on steps, memory or calls.
    Limit,
}

/// Why a run stopped early.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct RunError {
    /// What kind of thing stopped it.
    pub kind: RunErrorKind,
    /// The cause.
    pub message: String,
    /// Where the instruction or the global at fault was read.
    pub position: Position,
    /// The byte offset in the launch file of what does not fit.
    pub launch_offset: Option<usize>,
    /// What the kernel had printed, such as the text of an assertion that failed.
    pub printed: String,
}

/// Boxed, so that the results on the hot path stay small.
pub(crate) type Run<T = ()> = Result<T, Box<RunError>>;

#[cold]
fn stop<T>(kind: RunErrorKind, message: String) -> Run<T> {
    let (position, printed) = (Position::UNKNOWN, String::new());
    Err(Box::new(RunError { kind, message, position, launch_offset: None, printed }))
}

pub(super) fn undefined<T>(cause: impl std::fmt::Display) -> Run<T> {
    stop(RunErrorKind::Undefined, format!("undefined behaviour: {cause}"))
}

pub(super) fn mismatch<T>(message: String) -> Run<T> {
    stop(RunErrorKind::Mismatch, message)
}

pub(super) fn misfit<T>(error: LaunchError) -> Run<T> {
    let launch_offset = error.offset;
    mismatch(error.message).map_err(|error| Box::new(RunError { launch_offset, ..*error }))
}

pub(super) fn unsupported<T>(what: impl std::fmt::Display) -> Run<T> {
    stop(RunErrorKind::Unsupported, format!("the interpreter does not support {what}"))
}

pub(super) fn limit<T>(message: String) -> Run<T> {
    stop(RunErrorKind::Limit, message)
}

/// Gives an error its position, unless it has one.
pub(super) fn at(position: Position) -> impl Fn(Box<RunError>) -> Box<RunError> {
    move |mut error| {
        if error.position == Position::UNKNOWN {
            error.position = position;
        }
        error
    }
}
