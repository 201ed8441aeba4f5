//! Where an output's path leads, and how a result gets there without harming what was there before.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(super) enum Destination {
    Stdout,
    Stderr,
    /// A device, a pipe or an open descriptor, which is written through.
    Stream(PathBuf),
    /// A regular file, which is created or replaced as a whole. The path has no symbolic links.
    File(PathBuf),
}

impl Destination {
    /// Finds where a path leads, and refuses one that cannot or should not be written.
    pub(super) fn of(path: &Path) -> io::Result<Destination> {
        if path == Path::new("-") {
            return Ok(Destination::Stdout);
        }
        // Links are followed one at a time. The last may lead to a file that does not exist yet, and
        // `/dev/stdout` leads through a descriptor to a file that the shell has opened.
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let ends_with_slash = path.to_string_lossy().ends_with(std::path::is_separator);
            let (Some(directory), Some(name), false) =
                (path.parent(), path.file_name(), ends_with_slash)
            else {
                return Err(ErrorKind::IsADirectory.into());
            };
            let directory = directory.canonicalize()?;
            if Path::new("/dev/fd").canonicalize().is_ok_and(|own| own == directory) {
                return Ok(match name.to_str() {
                    Some("1") => Destination::Stdout,
                    Some("2") => Destination::Stderr,
                    _ => Destination::Stream(path),
                });
            }
            match fs::read_link(&path) {
                Ok(_) if directory.starts_with("/proc") => return Ok(Destination::Stream(path)),
                Ok(target) => path = directory.join(target),
                Err(_) => return Destination::at(directory.join(name)),
            }
        }
        Err(io::Error::other("it leads through too many symbolic links"))
    }

    fn at(path: PathBuf) -> io::Result<Destination> {
        match fs::metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Destination::File(path)),
            Err(error) => Err(error),
            Ok(old) if old.is_dir() => Err(ErrorKind::IsADirectory.into()),
            Ok(old) if !old.is_file() => Ok(Destination::Stream(path)),
            // Replacing a file takes only the right to its directory, and root may open any file.
            Ok(old) if old.permissions().readonly() => Err(io::Error::other("it is read-only")),
            Ok(_) => OpenOptions::new().write(true).open(&path).map(|_| Destination::File(path)),
        }
    }

    /// Whether what is written there is shown on a terminal.
    pub(super) fn is_terminal(&self) -> bool {
        match self {
            Destination::Stdout => io::stdout().is_terminal(),
            Destination::Stderr => io::stderr().is_terminal(),
            // Only a device is opened, since opening a pipe would wait for its other end.
            #[cfg(unix)]
            Destination::Stream(path) => {
                use std::os::unix::fs::FileTypeExt;
                fs::metadata(path).is_ok_and(|it| it.file_type().is_char_device())
                    && OpenOptions::new().append(true).open(path).is_ok_and(|it| it.is_terminal())
            }
            _ => false,
        }
    }

    /// Does all that can be done without a visible effect.
    pub(super) fn prepare(self, bytes: &[u8]) -> io::Result<Pending<'_>> {
        let stream: Box<dyn Write> = match self {
            Destination::Stdout => Box::new(io::stdout()),
            Destination::Stderr => Box::new(io::stderr()),
            Destination::Stream(path) => Box::new(OpenOptions::new().append(true).open(path)?),
            Destination::File(path) => return Ok(Pending::File(draft(&path, bytes)?, path)),
        };
        Ok(Pending::Stream(stream, bytes))
    }
}

/// A temporary file beside `path`, with the bytes and with the permissions that `path` has.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // Created as any new file is, a temporary one gets the usual permissions.
    let create = |name: &Path| File::create_new(name);
    let directory = path.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new().prefix(".eggfold").make_in(directory, create)?;
    if let Ok(old) = fs::metadata(path) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, but any member of its group may keep that.
            fchown(&file, Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(&file, None, Some(old.gid())))
                .ok();
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

/// An output that is ready to appear. Dropping it leaves no trace.
pub(super) enum Pending<'a> {
    Stream(Box<dyn Write>, &'a [u8]),
    File(NamedTempFile, PathBuf),
}

impl Pending<'_> {
    pub(super) fn commit(self) -> io::Result<()> {
        match self {
            Pending::File(file, path) => file.persist(path).map(drop).map_err(|it| it.error),
            Pending::Stream(mut stream, bytes) => {
                match stream.write_all(bytes).and_then(|()| stream.flush()) {
                    // A reader that has seen enough is no failure.
                    Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
                    other => other,
                }
            }
        }
    }
}
