//! `eggfold mine`: finds the rules that some files lack.

use std::io::{IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use eggfold_amdgpu::{CompileError, Compiler, Subtarget};
use eggfold_engine::mine::{Mined, Miner};

use super::Failure;
use super::destination::Destination;
use super::failure::Status;
use super::files::{Content, Files};
use super::input::Input;
use super::output::Output;
use super::rewriting::Filter;

/// Writes proved rules that would make these files cheaper, as a Rust module
#[derive(clap::Args)]
pub(super) struct Mine {
    /// The IR, or `-` for standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,

    /// Find selections for `compile` on this chip [default: combines for `opt`]
    #[arg(long, value_name = "CHIP")]
    mcpu: Option<String>,

    /// How many expressions to search, the most frequent first
    #[arg(long, value_name = "N", default_value_t = Miner::DEFAULT_BUDGET)]
    budget: usize,

    #[command(flatten)]
    filter: Filter,

    #[command(flatten)]
    output: Output,
}

impl Mine {
    pub(super) fn files(&self) -> Files<'_> {
        Files::writing(&self.output, Content::Other).reading(&self.files)
    }

    pub(super) fn run(self) -> Result<(), Failure> {
        let filter = self.filter.build();
        let chip = self.mcpu.as_deref().map(Subtarget::new).transpose();
        let compiler = chip.map_err(Failure::bad_input)?.map(|chip| Compiler::new(chip, &filter));
        let compiler = compiler.transpose().map_err(Failure::bad_input)?;
        let miner = match &compiler {
            Some(compiler) => Miner::for_machine(compiler),
            None => Miner::new(&filter).map_err(Failure::bad_input)?,
        };
        let mut miner = miner.budget(self.budget);
        self.read(&mut miner)?;

        // A file is replaced by a whole module after each find, so an interruption loses nothing.
        let is_file = matches!(Destination::of(self.output.path()), Ok(Destination::File(_)));
        let (mut progress, mut failure) = (Progress::default(), None);
        let mined = miner.run(|mined| {
            if progress.show(mined) && is_file {
                failure = self.output.write(&mined.to_string()).err();
            }
            if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let mined = mined.map_err(|error| Failure::new(Status::Undecided, error))?;
        progress.finish(&mined);
        failure.map_or_else(|| self.output.write(&mined.to_string()), Err)
    }

    /// A file that the back end refuses is left out, unless all are.
    fn read(&self, miner: &mut Miner<'_>) -> Result<(), Failure> {
        let mut refused = 0;
        for path in &self.files {
            let input = Input::read(path)?;
            if let Err(error) = miner.add(input.module()?) {
                let offset =
                    error.downcast_ref().and_then(|it: &CompileError| it.position.offset());
                Failure::bad_input(error).at(&input, offset).warn("the file is left out");
                refused += 1;
            }
        }
        if refused == self.files.len() {
            Err(Failure::bad_input("no file is left"))
        } else {
            Ok(())
        }
    }
}

/// A line for each rule. The count of expressions is rewritten on a terminal, and is a line now and
/// then in a log.
#[derive(Default)]
struct Progress {
    rules: usize,
    logged: usize,
}

impl Progress {
    const LOG_EVERY: usize = 400;

    fn say(text: &str) {
        let mut stderr = std::io::stderr().lock();
        let clear = if stderr.is_terminal() { "\r\x1b[K" } else { "" };
        write!(stderr, "{clear}{text}").ok();
    }

    /// Says whether there are new rules.
    fn show(&mut self, mined: &Mined) -> bool {
        let new = &mined.rules[std::mem::replace(&mut self.rules, mined.rules.len())..];
        for rule in new {
            Progress::say(&format!("found {}, which saves {:.1}\n", rule.name, rule.saving));
        }
        let count = format!("searched {} of {} expressions", mined.searched, mined.planned);
        if std::io::stderr().is_terminal() {
            Progress::say(&count);
        } else if mined.searched >= self.logged + Progress::LOG_EVERY {
            self.logged = mined.searched;
            Progress::say(&(count + "\n"));
        }
        !new.is_empty()
    }

    fn finish(&self, mined: &Mined) {
        Progress::say(&format!(
            "searched {} of the {} expressions; rules: {}; cost: {:.0} before, {:.0} after\n",
            mined.searched,
            mined.expressions,
            mined.rules.len(),
            mined.cost,
            mined.cost - mined.saving(),
        ));
    }
}
