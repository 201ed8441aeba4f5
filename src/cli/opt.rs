//! `eggfold opt`: IR to IR.

use std::path::PathBuf;

use eggfold_engine::text::Printer;

use super::Failure;
use super::input::Input;
use super::output::Output;

/// Rewrites LLVM IR with the generic rules
#[derive(clap::Args)]
pub(super) struct Opt {
    /// The IR, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    output: Output,
    /// Write the `npo` flag of `select`, which LLVM does not read
    #[arg(long)]
    print_npo: bool,
}

impl Opt {
    pub(super) fn run(self) -> Result<(), Failure> {
        let module = Input::read(&self.file)?.module()?;
        self.output.write(&Printer::new().npo(self.print_npo).print(module))
    }
}
