//! `eggfold opt`: IR to IR.

use std::path::PathBuf;

use eggfold_engine::egraph::optimize;
use eggfold_engine::rule::RuleSet;
use eggfold_engine::text::Printer;

use super::Failure;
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
}

impl Opt {
    pub(super) fn run(self) -> Result<(), Failure> {
        let rules = RuleSet::generic(&self.rewriting.filter.build()).map_err(Failure::bad_input)?;
        let (module, settings) = (Input::read(&self.file)?.module()?, self.rewriting.settings());
        let stats = module.update_bodies(|_, _, function, body| {
            optimize(body, function.float_mode(), &rules, settings)
        });
        debug_assert_eq!(eggfold_engine::ir::verify(module), Ok(()));
        self.rewriting.report(&stats.into_iter().sum());
        self.output.write(&Printer::new().npo(self.print_npo).print(module))
    }
}
