//! `eggfold opt`: IR to IR.

use std::io::Write as _;
use std::path::PathBuf;

use eggfold_engine::egraph::optimize;
use eggfold_engine::rule::RuleSet;
use eggfold_engine::text::Printer;

use super::Failure;
use super::check::Method;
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
    #[arg(long)]
    print_npo: bool,
    /// Check the output as `eggfold check` does, and write it only if that succeeds
    #[arg(long)]
    check: bool,
}

impl Opt {
    pub(super) fn run(self) -> Result<(), Failure> {
        let rules = RuleSet::generic(&self.rewriting.filter.build()).map_err(Failure::bad_input)?;
        let (module, settings) = (Input::read(&self.file)?.module()?, self.rewriting.settings());
        let original = self.check.then(|| module.clone());
        let stats = module.update_bodies(|_, _, function, body| {
            optimize(body, function.float_mode(), &rules, settings)
        });
        debug_assert_eq!(eggfold_engine::ir::verify(module), Ok(()));
        self.rewriting.report(&stats.into_iter().sum());
        let output = Input {
            name: "the output".into(),
            text: Printer::new().npo(self.print_npo).print(module),
        };
        if let Some(original) = original {
            let verdicts = Method::default().check(&original, output.module()?)?;
            std::io::stderr().write_all(verdicts.text().as_bytes()).ok();
            verdicts.outcome()?;
        }
        self.output.write(&output.text)
    }
}
