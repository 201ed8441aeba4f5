//! `eggfold opt`: IR to IR.

use std::io::Write as _;
use std::path::PathBuf;

use eggfold_engine::egraph::Optimizer;
use eggfold_engine::text::Printer;
use eggfold_engine::trace::Times;

use super::Failure;
use super::check::Method;
use super::files::{Content, Files};
use super::input::Input;
use super::output::Output;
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
    pub(super) fn files(&self) -> Files<'_> {
        let report = self.rewriting.reporting.report.as_deref();
        Files::writing(&self.output, Content::Ir).and("--report", report).reading([&self.file])
    }

    pub(super) fn run(self) -> Result<(), Failure> {
        let (mut times, filter) = (Times::default(), self.rewriting.filter.build());
        let optimizer = times.measure("building the rules", || Optimizer::new(&filter));
        let optimizer = optimizer.map_err(Failure::bad_input)?.settings(self.rewriting.settings());
        let input = Input::read(&self.file)?;
        let module = times.measure("reading", || input.module())?;
        let original = self.check.then(|| module.clone());
        let mut stats = optimizer.optimize(module);
        times += &stats.times;
        debug_assert_eq!(eggfold_engine::verify::verify(module), Ok(()));
        let text = times.measure("printing", || Printer::new().npo(self.print_npo).print(module));
        let output = Input { name: "the output".into(), text };
        stats.times = times;
        if let Some(original) = original {
            let verdicts = Method::default().check(&original, output.module()?)?;
            std::io::stderr().write_all(verdicts.text().as_bytes()).ok();
            verdicts.outcome()?;
        }
        let result = (&*output.text, output.text.as_bytes());
        self.rewriting.reporting.write(&input, result, &stats, (&[], &[]), &self.output)
    }
}
