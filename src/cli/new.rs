//! `eggfold new`: a crate with one rule, its proof, a file test and the whole command line.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Failure;

/// The manifest and the other files, in which `{{name}}` stands for the crate's name.
const TEMPLATE: [(&str, &str); 5] = [
    ("Cargo.toml", include_str!("template/Cargo.toml.in")),
    (".gitignore", "/target\n"),
    ("src/main.rs", include_str!("template/main.rs.in")),
    ("tests/files/main.rs", include_str!("template/files.rs.in")),
    ("tests/files/opt/sum_with_carries.ll", include_str!("template/sum_with_carries.ll")),
];

/// What `--python` adds: files, and an end for the manifest.
const PYTHON_TEMPLATE: [(&str, &str); 2] = [
    ("pyproject.toml", include_str!("template/pyproject.toml.in")),
    ("src/lib.rs", include_str!("template/lib.rs.in")),
];
const PYTHON_MANIFEST: &str = include_str!("template/Cargo.python.toml.in");

/// Where the crate that runs file tests is, in eggfold's source, and that of the Python module.
const RUNNER: &str = "tests/runner";
const BINDINGS: &str = "python";

/// Names that Cargo refuses for a program, or that the new crate has another use for.
const TAKEN: &str = "alloc build core deps eggfold eggfold_amdgpu eggfold_engine \
    eggfold_file_tests eggfold_macros eggfold_python examples incremental proc_macro std test";
/// Names that `import` cannot take, or that would hide a package which is used beside the module.
const TAKEN_IN_PYTHON: &str = "False None True and assert class def del elif except finally from \
    global import is lambda nonlocal not numpy or pass raise tinygrad triton with";
const KEYWORDS: &str = "Self abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield";

/// Makes a crate with a rule, its proof and a file test
#[derive(clap::Args)]
pub(super) struct New {
    /// The directory to make; its last part names the crate
    #[arg(value_name = "NAME")]
    directory: PathBuf,
    /// Depend on eggfold's source in this directory [default: where this program was built]
    #[arg(long, value_name = "DIRECTORY")]
    path: Option<PathBuf>,
    /// Depend on eggfold's source in this git repository
    #[arg(long, value_name = "URL", conflicts_with = "path", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    git: Option<String>,
    /// Make it a Python module too, which `pip install` builds
    #[arg(long)]
    python: bool,
}

impl New {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (shown, name) = (self.directory.display(), self.name()?);
        if self.directory.symlink_metadata().is_ok() {
            return Err(Failure::bad_input(format!("{shown} already exists")));
        }
        let [eggfold, runner, bindings] = self.sources()?;
        let fill = |text: &str| {
            let text =
                text.replace("{{name}}", name).replace("{{rust}}", env!("CARGO_PKG_RUST_VERSION"));
            let text = text.replace("{{module}}", &name.replace('-', "_"));
            let text = text.replace("{{eggfold}}", &eggfold).replace("{{runner}}", &runner);
            text.replace("{{bindings}}", &bindings)
        };
        let mut files = Vec::from(TEMPLATE.map(|(path, text)| (path, fill(text))));
        if self.python {
            files[0].1 += &fill(PYTHON_MANIFEST);
            files.extend(PYTHON_TEMPLATE.map(|(path, text)| (path, fill(text))));
        }
        create(&self.directory, files)
            .map_err(|error| Failure::bad_input(format!("cannot make {shown}: {error}")))?;
        writeln!(io::stderr(), "Made {shown}. In it, `cargo test` proves and tests its rule.").ok();
        Ok(())
    }

    fn name(&self) -> Result<&str, Failure> {
        let name = self.directory.file_name().and_then(|name| name.to_str()).unwrap_or("");
        let is_among = |list: &str| list.split(' ').any(|it| it == name.replace('-', "_"));
        let is_allowed = |it: char| it.is_ascii_alphanumeric() || it == '_' || it == '-';
        let problem = match name.starts_with(|it: char| it.is_ascii_alphabetic()) {
            true if is_among(KEYWORDS) => "it is a keyword of Rust",
            true if is_among(TAKEN) => "Cargo or eggfold has a use for that name",
            true if self.python && is_among(TAKEN_IN_PYTHON) => "Python has a use for that name",
            true if name.chars().all(is_allowed) => return Ok(name),
            _ => "a name is a letter, and then letters, digits, `-` and `_`",
        };
        Err(Failure::bad_input(format!(
            "`{}` cannot name a crate: {problem}",
            self.directory.display()
        )))
    }

    /// Where the manifest is to find eggfold, the runner of file tests, and the Python module.
    fn sources(&self) -> Result<[String; 3], Failure> {
        // A string of JSON is one of TOML too.
        let entry = |key: &str, value: &str| format!("{key} = {}", serde_json::Value::from(value));
        if let Some(url) = &self.git {
            return Ok([url; 3].map(|url| entry("git", url)));
        }
        let given = self.path.as_deref().unwrap_or(Path::new(env!("CARGO_MANIFEST_DIR")));
        let is_source = |root: &PathBuf| {
            ["", RUNNER].iter().all(|it| root.join(it).join("Cargo.toml").is_file())
        };
        let root = given.canonicalize().ok().filter(is_source);
        let Some(root) = root.as_deref().and_then(Path::to_str) else {
            return Err(Failure::bad_input(format!(
                "eggfold's source is not in {}; say where it is with --path or --git",
                given.display()
            )));
        };
        let below = |folder: &str| entry("path", &format!("{root}/{folder}"));
        Ok([entry("path", root), below(RUNNER), below(BINDINGS)])
    }
}

/// Makes a directory with all of these files, or leaves nothing.
fn create(directory: &Path, files: Vec<(&str, String)>) -> io::Result<()> {
    // This fails if the directory has appeared meanwhile, so all that is removed below is ours.
    fs::create_dir(directory)?;
    let written = files.into_iter().try_for_each(|(path, text)| {
        let path = directory.join(path);
        fs::create_dir_all(path.parent().unwrap_or(directory))?;
        fs::write(path, text)
    });
    written.inspect_err(|_| _ = fs::remove_dir_all(directory))
}
