//! Makes sure, before a command does any work, that its outputs will destroy nothing of the user's.
//!
//! Each command lists the paths that it reads and writes. They are compared as files, so another
//! spelling, a link or a redirection does not hide that two are one.

use std::path::{Path, PathBuf};

use eggfold_engine::text;
use same_file::Handle;

use super::Failure;
use super::destination::Destination;
use super::input::Input;
use super::output::{Output, cannot_write};

/// What an output holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Ir,
    Assembly,
    Binary,
    Other,
}

/// The files of one command.
#[derive(Default)]
pub(super) struct Files<'a> {
    inputs: Vec<&'a Path>,
    /// Each with the option that names it.
    outputs: Vec<(&'static str, &'a Path, Content)>,
}

impl<'a> Files<'a> {
    pub(super) fn writing(output: &'a Output, content: Content) -> Files<'a> {
        Files { inputs: Vec::new(), outputs: vec![("-o", output.path(), content)] }
    }

    /// Adds a further output, if its option was given.
    pub(super) fn and(mut self, option: &'static str, path: Option<&'a Path>) -> Files<'a> {
        self.outputs.extend(path.map(|path| (option, path, Content::Other)));
        self
    }

    pub(super) fn reading(mut self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Files<'a> {
        self.inputs.extend(inputs.into_iter().map(PathBuf::as_path));
        self
    }

    pub(super) fn check(&self) -> Result<(), Failure> {
        if self.inputs.iter().filter(|&&path| path == Path::new("-")).count() > 1 {
            return Err(Failure::bad_input("only one of the files can be standard input"));
        }
        let mut earlier: Vec<(String, Target)> = Vec::new();
        for &(option, path, content) in &self.outputs {
            let destination = Destination::of(path).map_err(|error| cannot_write(path, &error))?;
            let target = Target::new(destination);
            let name = match path == Path::new("-") {
                true => "standard output".to_owned(),
                false => format!("`{option} {}`", path.display()),
            };
            if content == Content::Binary && target.destination.is_terminal() {
                return Err(Failure::bad_input(format!(
                    "{name} is a terminal, and the output is binary; name a file with `-o`"
                )));
            }
            if let Some((other, _)) = earlier.iter().find(|(_, other)| other.clashes_with(&target))
            {
                return Err(Failure::bad_input(format!("{other} and {name} are the same file")));
            }
            if let Some(loss) = self.loss(&target, content) {
                return Err(Failure::bad_input(format!("{name} would overwrite {loss}")));
            }
            earlier.push((name, target));
        }
        Ok(())
    }

    /// What would be lost by writing there.
    fn loss(&self, target: &Target, content: Content) -> Option<String> {
        let (old, replaced) = (target.old.as_ref()?, target.replaced());
        if content == Content::Ir && replaced.is_some() {
            // This is `opt`, which may work in place.
            return None;
        }
        for &input in &self.inputs {
            let is_stdin = input == Path::new("-");
            if (if is_stdin { Handle::stdin().ok() } else { open(input) }).as_ref() == Some(old) {
                let name = if is_stdin { Path::new("<stdin>") } else { input };
                return Some(format!("the input {}", name.display()));
            }
        }
        // In `--csv *.ll` the first file becomes the option's value, and so is not among the inputs.
        let what = match content_of(replaced?) {
            Content::Ir => "LLVM IR",
            Content::Assembly if content != Content::Assembly => "assembly",
            _ => return None,
        };
        Some(format!("a file of {what} with something else; name another file, or remove that one"))
    }
}

/// A destination, and the regular file that is there now.
struct Target {
    destination: Destination,
    old: Option<Handle>,
}

impl Target {
    fn new(destination: Destination) -> Target {
        let old = match &destination {
            Destination::Stdout => Handle::stdout().ok(),
            Destination::Stderr => Handle::stderr().ok(),
            Destination::Stream(path) | Destination::File(path) => open(path),
        };
        let is_file = |old: &Handle| old.as_file().metadata().is_ok_and(|it| it.is_file());
        Target { destination, old: old.filter(is_file) }
    }

    fn replaced(&self) -> Option<&Path> {
        if let Destination::File(path) = &self.destination { Some(path) } else { None }
    }

    /// Two outputs may share a stream, where one follows the other.
    fn clashes_with(&self, other: &Target) -> bool {
        match (self.replaced(), other.replaced()) {
            (None, None) => false,
            (one, another) => one == another || self.old.is_some() && self.old == other.old,
        }
    }
}

/// Opens only a regular file, since opening a pipe would wait for its other end.
fn open(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// What an existing file holds, by its name or else by whether the reader of IR takes it.
fn content_of(path: &Path) -> Content {
    let is_ir =
        |input: Input| text::parse(&input.text).is_ok_and(|it| it.global_ids().next().is_some());
    match path.extension().and_then(|extension| extension.to_str()) {
        _ if path.metadata().is_ok_and(|it| it.len() == 0) => Content::Other,
        Some("ll") => Content::Ir,
        Some("s") => Content::Assembly,
        _ if Input::read(path).is_ok_and(is_ir) => Content::Ir,
        _ => Content::Other,
    }
}
