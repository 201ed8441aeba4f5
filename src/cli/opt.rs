//! `eggfold opt`: IR to IR.

use std::io::Write as _;
use std::path::PathBuf;

use eggfold_engine::egraph::Optimizer;
use eggfold_engine::text::Printer;

use super::Failure;
use super::check::Method;
use super::input::Input;
use super::output::Output;
use super::report::Stopwatch;
use super::rewriting::Rewriting;

/// Rewrites LLVM IR with the generic rules
#[derive(clap::Args)]
pub(super) struct Opt {
    /// The IR, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    rewriting: Rewriting,
    /// Write the `npo` flag of `select`, which LLVM does not read
    #[arg(long, visible_alias = "keep-npo")]
    print_npo: bool,
    /// Check the output as `eggfold check` does, and write it only if that succeeds
    #[arg(long)]
    check: bool,
}

impl Opt {
    pub(super) fn run(self) -> Result<(), Failure> {
        let mut times = Stopwatch::start();
        let optimizer =
            Optimizer::new(&self.rewriting.filter.build()).map_err(Failure::bad_input)?;
        times.end("building the rules");
        let input = Input::read(&self.file)?;
        let module = input.module()?;
        let original = self.check.then(|| module.clone());
        times.end("reading");
        let stats = optimizer.settings(self.rewriting.settings()).optimize(module);
        times.end("rewriting");
        debug_assert_eq!(eggfold_engine::ir::verify(module), Ok(()));
        let text = Printer::new().npo(self.print_npo).print(module);
        let output = Input { name: "the output".into(), text };
        times.end("printing");
        if let Some(original) = original {
            let verdicts = Method::default().check(&original, output.module()?)?;
            std::io::stderr().write_all(verdicts.text().as_bytes()).ok();
            verdicts.outcome()?;
        }
        self.rewriting.reporting.write(&input, &output.text, &stats, &times)?;
        self.output.write(&output.text)
    }
}
