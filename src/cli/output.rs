//! Writing a command's results: all of them whole, or none.

use std::io;
use std::path::{Path, PathBuf};

use super::Failure;
use super::destination::{Destination, Pending};

#[derive(clap::Args)]
pub(super) struct Output {
    /// Where to write [default: standard output]
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    path: Option<PathBuf>,
}

impl Output {
    /// `-` is standard output.
    pub(super) fn path(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new("-"))
    }

    pub(super) fn write(&self, text: &str) -> Result<(), Failure> {
        self.write_with(text.as_bytes(), None)
    }

    /// Writes the result, and a second file that an option asked for.
    pub(super) fn write_with(
        &self,
        bytes: &[u8],
        second: Option<(&Path, String)>,
    ) -> Result<(), Failure> {
        let second = second.as_ref().map(|(path, text)| (*path, text.as_bytes()));
        let mut ready = Vec::new();
        for (path, bytes) in second.into_iter().chain([(self.path(), bytes)]) {
            let pending = Destination::of(path).and_then(|it| it.prepare(bytes));
            ready.push((path, pending.map_err(|error| cannot_write(path, &error))?));
        }
        // Writing to a stream may still fail, so no file is replaced until that is done.
        ready.sort_by_key(|(_, pending)| matches!(pending, Pending::File(..)));
        ready
            .into_iter()
            .try_for_each(|(path, it)| it.commit().map_err(|error| cannot_write(path, &error)))
    }
}

pub(super) fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    match path == Path::new("-") {
        true => Failure::bad_input(format!("cannot write to standard output: {error}")),
        false => Failure::bad_input(format!("cannot write {}: {error}", path.display())),
    }
}
