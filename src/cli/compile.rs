//! `eggfold compile`: IR to AMDGPU assembly or a code object.

use std::io::Write;
use std::path::PathBuf;

use eggfold_amdgpu::{CodeObjectVersion, Compiler, FileType, Os, Subtarget};
use eggfold_engine::egraph::Choices;
use eggfold_engine::ir::Module;
use eggfold_engine::op::Flags;
use eggfold_engine::trace::Times;

use super::Failure;
use super::files::{Content, Files};
use super::input::Input;
use super::output::Output;
use super::report::StageSize;
use super::rewriting::Rewriting;
use super::stages::Stages;

/// Compiles LLVM IR to AMDGPU assembly or a code object
#[derive(clap::Args)]
pub(super) struct Compile {
    /// The IR, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    chip: Chip,
    /// amdgcn-amd-amdhsa or amdgcn-amd-amdpal [default: the file's, or else the first]
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// What to write
    #[arg(long, value_enum, value_name = "TYPE", default_value = "asm")]
    filetype: Kind,
    /// The version of HSA's conventions, unless the file has a flag for it [default: 6]
    #[arg(long, value_enum, value_name = "N")]
    amdhsa_code_object_version: Option<Version>,
    #[command(flatten)]
    _unneeded: Unneeded,
    /// Let all float arithmetic ignore the sign of zero
    #[arg(long)]
    no_signed_zeros: bool,
    /// Take the nodes that this JSON chooses from the e-graph that `eggfold graph` exports
    #[arg(long, value_name = "FILE", help_heading = "Search")]
    choices: Option<PathBuf>,
    #[command(flatten)]
    stages: Stages,
    #[command(flatten)]
    rewriting: Rewriting,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Kind {
    /// Assembly
    Asm,
    /// An object for a linker
    Obj,
    /// A code object for a runtime to load
    Hsaco,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Version {
    #[value(name = "4")]
    V4,
    #[value(name = "5")]
    V5,
    #[value(name = "6")]
    V6,
}

/// The options that llc's users pass, with the values that ask for what we do anyway.
#[derive(clap::Args)]
struct Unneeded {
    #[arg(long, hide = true, value_parser = ["amdgcn"])]
    march: Option<String>,
    #[arg(long, hide = true, value_parser = ["pic"])]
    relocation_model: Option<String>,
}

/// The options that choose a subtarget.
#[derive(clap::Args)]
struct Chip {
    /// The chip, such as gfx900 [default: the file's "target-cpu"]
    #[arg(long, value_name = "CHIP")]
    mcpu: Option<String>,
    /// Target features, such as +wavefrontsize64,+cumode; they outweigh the file's
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Vec<String>,
}

impl Chip {
    fn subtarget(&self, module: &Module) -> Result<Subtarget, Failure> {
        let mut named = attribute_values(module, "target-cpu");
        let of_triple = module.triple.as_deref().and_then(chip_of_triple);
        let chip = match (self.mcpu.as_deref(), named.next()) {
            (Some(chip), _) => chip,
            (None, Some(chip)) => match named.find(|&other| other != chip) {
                Some(other) => {
                    return Err(Failure::bad_input(format!(
                        "the file names both {chip} and {other}: choose one with --mcpu"
                    )));
                }
                None => chip,
            },
            (None, None) if let Some(chip) = &of_triple => chip,
            (None, None) => {
                return Err(Failure::bad_input(
                    "the file has no \"target-cpu\": name a chip with --mcpu, such as gfx900",
                ));
            }
        };
        let subtarget = Subtarget::new(chip).map_err(Failure::bad_input)?;
        subtarget.with_attributes(&self.mattr.join(",")).map_err(Failure::bad_input)
    }
}

/// The chip that a triple such as `amdgpu9.42-amd-amdhsa` names.
fn chip_of_triple(triple: &str) -> Option<String> {
    let (major, minor) = triple.split('-').next()?.strip_prefix("amdgpu")?.split_once('.')?;
    (minor.len() == 2).then(|| format!("gfx{major}{minor}"))
}

/// The value of a string attribute on each function that the module defines.
fn attribute_values<'a>(module: &'a Module, key: &'a str) -> impl Iterator<Item = &'a str> {
    let functions = module.global_ids().filter_map(|id| module[id].function());
    functions
        .filter(|function| function.body.is_some())
        .filter_map(move |function| function.attributes.string(key))
}

/// Has the compiler take the choices in a file for the one function that they are for.
fn follow_choices(compiler: Compiler, file: &Input, module: &Module) -> Result<Compiler, Failure> {
    let refusal = |cause: String| Failure::bad_input(format!("{}: {cause}", file.name));
    let choices = Choices::from_json(&file.text).map_err(|error| refusal(error.to_string()))?;
    let names: Vec<&str> = module.defined_functions().map(|it| it.name).collect();
    match choices.named_function() {
        Some(name) if !names.contains(&name) => {
            return Err(refusal(format!("the IR defines no function `@{name}`")));
        }
        None if names.len() > 1 => {
            return Err(refusal(
                "the IR defines several functions: name one in \"function\"".into(),
            ));
        }
        _ => {}
    }
    Ok(compiler.extractor(move |problem| match choices.named_function() {
        Some(name) if name != problem.function => Choices::new(),
        _ => choices.clone(),
    }))
}

impl Compile {
    pub(super) fn files(&self) -> Files<'_> {
        let report = self.rewriting.reporting.report.as_deref();
        let content = if self.filetype == Kind::Asm { Content::Assembly } else { Content::Binary };
        Files::writing(&self.output, content)
            .and("--report", report)
            .reading([&self.file].into_iter().chain(&self.choices))
    }

    /// Tells the compiler what to write.
    fn choose_output(&self, compiler: Compiler) -> Compiler {
        let compiler = compiler.file_type(match self.filetype {
            Kind::Asm => FileType::Assembly,
            Kind::Obj => FileType::Relocatable,
            Kind::Hsaco => FileType::Loadable,
        });
        let compiler = compiler.code_object_version(match self.amdhsa_code_object_version {
            Some(Version::V4) => CodeObjectVersion::V4,
            Some(Version::V5) => CodeObjectVersion::V5,
            Some(Version::V6) => CodeObjectVersion::V6,
            None => CodeObjectVersion::default(),
        });
        // The report shows the assembly.
        if self.rewriting.reporting.report.is_some() { compiler.keep_assembly() } else { compiler }
    }

    pub(super) fn run(self) -> Result<(), Failure> {
        let watch = self.stages.watch();
        if watch.stop_after.is_some() && self.filetype != Kind::Asm {
            return Err(Failure::bad_input(
                "`--stop-after` writes text, so it needs `--filetype=asm`",
            ));
        }
        let mut times = Times::default();
        let input = Input::read(&self.file)?;
        let module = times.measure("reading", || input.module())?;
        let (subtarget, filter) = (self.chip.subtarget(module)?, self.rewriting.filter.build());
        let compiler = times.measure("building the rules", || Compiler::new(subtarget, &filter));
        let compiler = compiler.map_err(Failure::bad_input)?.settings(self.rewriting.settings());
        let mut compiler = self.choose_output(compiler);
        if let Some(triple) = &self.mtriple {
            let unknown = || {
                Failure::bad_input(format!(
                    "the triple `{triple}` is neither amdgcn-amd-amdhsa nor amdgcn-amd-amdpal"
                ))
            };
            compiler = compiler.os(Os::of_triple(triple).ok_or_else(unknown)?);
        }
        if self.no_signed_zeros {
            compiler = compiler.assume(Flags::NSZ);
        }
        if let Some(path) = &self.choices {
            compiler = follow_choices(compiler, &Input::read(path)?, module)?;
        }
        // Freeing the decision trees would only delay the exit.
        let (compiler, mut printed) = (Box::leak(Box::new(compiler)), String::new());
        let compiled = compiler.compile_watched(module, &watch, &mut printed);
        std::io::stderr().write_all(printed.as_bytes()).ok();
        let mut compiled = compiled.map_err(|error| Failure::refusal(&error, &input))?;
        times += &compiled.stats.times;
        compiled.stats.times = times;
        let sizes = compiled.sizes.by_name();
        let stages: Vec<_> =
            sizes.map(|(stage, instructions)| StageSize { stage, instructions }).collect();
        self.rewriting.reporting.write(
            &input,
            (&compiled.assembly, compiled.bytes()),
            &compiled.stats,
            (&stages, &compiled.summaries),
            &self.output,
        )
    }
}
