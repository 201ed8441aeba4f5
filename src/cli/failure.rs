//! Why a command did not succeed, as the user sees it.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use eggfold_amdgpu::CompileError;
use eggfold_engine::text::line_and_column;

use super::input::Input;

/// The exit statuses other than success.
#[derive(Clone, Copy, Debug)]
pub(super) enum Status {
    /// A counterexample, a refuted rule, or a fault in a run.
    Finding = 1,
    BadInput = 2,
    Undecided = 3,
}

#[derive(Debug)]
pub(super) struct Failure {
    status: Status,
    message: String,
    places: Vec<Place>,
    /// Other causes, which are shown after this one.
    further: Vec<Failure>,
}

#[derive(Debug)]
struct Place {
    file: String,
    number: usize,
    line: String,
    /// The byte offset in the line.
    offset: usize,
}

impl Failure {
    pub(super) fn new(status: Status, message: impl ToString) -> Failure {
        Failure { status, message: message.to_string(), places: Vec::new(), further: Vec::new() }
    }

    pub(super) fn bad_input(message: impl ToString) -> Failure {
        Failure::new(Status::BadInput, message)
    }

    /// Everything in an input that the back end has refused.
    pub(super) fn refusal(error: &CompileError, input: &Input) -> Failure {
        let one =
            |it: &CompileError| Failure::bad_input(&it.message).at(input, it.position.offset());
        Failure { further: error.further.iter().map(one).collect(), ..one(error) }
    }

    /// Points at a byte of an input too, or else only names the input.
    pub(super) fn at(mut self, input: &Input, offset: Option<usize>) -> Failure {
        let Some(offset) = offset else {
            return Failure { message: format!("{}: {}", input.name, self.message), ..self };
        };
        let text = &input.text;
        let offset = text.floor_char_boundary(offset.min(text.trim_end().len()));
        let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[start..].lines().next().unwrap_or("").to_owned();
        let (number, _) = line_and_column(text, offset);
        let offset = (offset - start).min(line.len());
        self.places.push(Place { file: input.name.clone(), number, line, offset });
        self
    }

    pub(super) fn report(self) -> ExitCode {
        self.show(Level::ERROR, &self.message);
        self.further.iter().for_each(|it| it.show(Level::ERROR, &it.message));
        ExitCode::from(self.status as u8)
    }

    /// Shows a failure that the command goes on after.
    pub(super) fn warn(&self, consequence: &str) {
        self.show(Level::WARNING, &format!("{}; {consequence}", self.message));
    }

    fn show(&self, level: Level<'_>, message: &str) {
        let mut group = Group::with_title(level.primary_title(message));
        for Place { file, number, line, offset } in &self.places {
            let mark = AnnotationKind::Primary.span(*offset..*offset);
            group = group
                .element(Snippet::source(line).line_start(*number).path(file).annotation(mark));
        }
        let is_plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || !std::io::stderr().is_terminal();
        let renderer = if is_plain { Renderer::plain() } else { Renderer::styled() };
        // With standard error closed, the status is all that can be said.
        writeln!(std::io::stderr(), "{}", renderer.render(&[group])).ok();
    }
}
