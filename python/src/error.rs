//! Why a call failed. It is made without the GIL, and becomes one of the package's exceptions.

use eggfold::ir::Module;
use pyo3::prelude::*;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Argument,
    Parse,
    Compile,
    Fault,
    Undecided,
    Internal,
}

impl Kind {
    fn class_name(self) -> &'static str {
        match self {
            Kind::Argument => "ArgumentError",
            Kind::Parse => "ParseError",
            Kind::Compile => "CompileError",
            Kind::Fault => "FaultError",
            Kind::Undecided => "UndecidedError",
            Kind::Internal => "InternalError",
        }
    }
}

pub(crate) struct Error {
    kind: Kind,
    message: String,
    line: Option<usize>,
    column: Option<usize>,
}

impl Error {
    pub(crate) fn new(kind: Kind, message: impl ToString) -> Error {
        Error { kind, message: message.to_string(), line: None, column: None }
    }

    pub(crate) fn argument(message: impl ToString) -> Error {
        Error::new(Kind::Argument, message)
    }

    /// Points at a byte of a text, if one is known.
    pub(crate) fn at(self, text: &str, offset: Option<usize>) -> Error {
        let Some(offset) = offset else { return self };
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
        Error { line: Some(before.matches('\n').count() + 1), column: Some(column), ..self }
    }

    /// Says which of several inputs is meant.
    pub(crate) fn within(self, input: &str) -> Error {
        Error { message: format!("in `{input}`: {}", self.message), ..self }
    }

    pub(crate) fn into_exception(self, py: Python<'_>) -> PyErr {
        let arguments = (self.message, self.line, self.column);
        let made =
            py.import("eggfold").and_then(|it| it.call_method1(self.kind.class_name(), arguments));
        made.map_or_else(|failure| failure, PyErr::from_value)
    }
}

pub(crate) fn parse(ir: &str) -> Result<Module, Error> {
    eggfold::text::parse(ir).map_err(|error| Error {
        kind: Kind::Parse,
        message: error.message,
        line: Some(error.line),
        column: Some(error.column),
    })
}
