//! Reading a file or standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use eggfold_engine::ir::Module;
use eggfold_engine::text::{self, MAX_TEXT_BYTES};

use super::Failure;

/// Raw bitcode, and bitcode in its wrapper.
const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

/// A text, with the name that messages give it.
pub(super) struct Input {
    pub(super) name: String,
    pub(super) text: String,
}

impl Input {
    /// Reads a file, or standard input for `-`.
    pub(super) fn read(path: &Path) -> Result<Input, Failure> {
        let (name, bytes) = Input::read_bytes(path)?;
        Input::decode(name, bytes)
    }

    /// The name and the contents of a file that may be binary.
    pub(super) fn read_bytes(path: &Path) -> Result<(String, Vec<u8>), Failure> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".into() } else { path.display().to_string() };
        let read = match is_stdin {
            true => read_to_limit(io::stdin().lock(), 0),
            false => File::open(path).and_then(|file| read_to_limit(&file, file.metadata()?.len())),
        };
        let bytes =
            read.map_err(|error| Failure::bad_input(format!("cannot read {name}: {error}")))?;
        Ok((name, bytes))
    }

    pub(super) fn decode(name: String, bytes: Vec<u8>) -> Result<Input, Failure> {
        if BITCODE_MAGIC.iter().any(|magic| bytes.starts_with(magic)) {
            return Err(Failure::bad_input(format!(
                "{name}: this is not LLVM IR as UTF-8 text; convert bitcode with `llvm-dis`, \
                 or give clang `-S`"
            )));
        }
        Ok(Input { name, text: text::decode(bytes) })
    }

    /// The module that the text is. It is never freed, which would only delay the exit.
    pub(super) fn module(&self) -> Result<&'static mut Module, Failure> {
        match text::parse(&self.text) {
            Ok(module) => Ok(Box::leak(Box::new(module))),
            Err(error) => Err(Failure::bad_input(error.message).at(self, Some(error.offset))),
        }
    }
}

fn read_to_limit(source: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let limit = MAX_TEXT_BYTES as u64;
    let too_long = || io::Error::other(format!("it is longer than {} MiB", limit >> 20));
    if expected > limit {
        return Err(too_long());
    }
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    source.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_TEXT_BYTES { Err(too_long()) } else { Ok(bytes) }
}
