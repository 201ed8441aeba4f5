//! Settles what a module is compiled for, before any of its functions enters the pipeline.
//!
//! It takes the compiler's options and a module, whose triple, flags and target features have a say
//! too. It gives a [`Job`], or a [`CompileError`] for what they ask that we cannot do.

use eggfold_engine::ir::{GlobalId, Module, Position};
use eggfold_engine::op::Flags;
use eggfold_engine::text::SourceLines;
use rustc_hash::FxHashSet;

use crate::emit::Outputs;
use crate::lower::prepare::Unsupported;
use crate::lower::select::Rewriting;
use crate::target::abi::call_graph::CallGraph;
use crate::target::abi::{CodeObject, Os, Platform};
use crate::target::subtarget::{Feature, Setting, Subtarget};

/// Why a module was not compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}{}", further.iter().map(|it| format!("\n{it}")).collect::<String>())]
#[non_exhaustive]
pub struct CompileError {
    /// The cause, with the function's name if it lies in one.
    pub message: String,
    /// Where the construct was read.
    pub position: Position,
    /// The other things that the module needs and we lack, each once. They have none of their own.
    pub further: Vec<CompileError>,
}

impl CompileError {
    pub(crate) fn new(cause: impl ToString, position: Position) -> CompileError {
        CompileError { message: cause.to_string(), position, further: Vec::new() }
    }

    /// Fails with all of these errors, each of which may lie in a function. A cause that several
    /// functions share is given for the first.
    pub(crate) fn all(
        errors: Vec<(Option<GlobalId>, CompileError)>,
        module: &Module,
        chip: &Subtarget,
    ) -> Result<(), CompileError> {
        /// More than these would bury the first.
        const MOST_CAUSES: usize = 100;
        let (mut seen, mut all) = (FxHashSet::default(), Vec::new());
        for (id, mut error) in errors {
            let further = std::mem::take(&mut error.further);
            let new =
                [error].into_iter().chain(further).filter(|it| seen.insert(it.message.clone()));
            all.extend(new.map(|it| match id {
                Some(id) => it.within(module, id, chip),
                None => it,
            }));
        }
        let mut all = all.into_iter().take(MOST_CAUSES);
        all.next().map_or(Ok(()), |first| Err(CompileError { further: all.collect(), ..first }))
    }

    /// Names the function that the error lies in, and points there if at nothing closer.
    pub(crate) fn within(self, module: &Module, id: GlobalId, chip: &Subtarget) -> CompileError {
        let (global, chip) = (&module[id], chip.name());
        let position =
            if self.position == Position::UNKNOWN { global.position } else { self.position };
        CompileError::new(format!("in `@{}` for {chip}: {self}", global.name), position)
    }
}

impl From<Unsupported> for CompileError {
    fn from(error: Unsupported) -> CompileError {
        let first = CompileError::new(&error, error.position);
        CompileError { further: error.further.into_iter().map(Into::into).collect(), ..first }
    }
}

/// What the user has chosen, beside the chip and the rules.
#[derive(Default)]
pub(crate) struct Options {
    pub(crate) rewriting: Rewriting,
    /// The runtime, in place of the one that a module's triple names.
    pub(crate) os: Option<Os>,
    /// The version of a module that has no flag for it.
    pub(crate) code_object: CodeObject,
    pub(crate) outputs: Outputs,
    /// The fast-math flags that every float op gets.
    pub(crate) assumed: Flags,
    /// The allocation checker runs in a release build too.
    pub(crate) checks_allocation: bool,
}

/// One module, and what its functions are compiled for.
pub(crate) struct Job<'a> {
    pub(crate) options: &'a Options,
    pub(crate) module: &'a Module,
    pub(crate) graph: CallGraph,
    pub(crate) platform: Platform,
    pub(crate) lines: SourceLines,
    /// The chip, with the module's wave size.
    pub(crate) subtarget: Subtarget,
    /// Each with its own target features.
    pub(crate) functions: Vec<(GlobalId, Subtarget)>,
}

impl<'a> Job<'a> {
    /// The job of compiling these functions of a module for a chip.
    pub(crate) fn new(
        module: &'a Module,
        graph: CallGraph,
        ids: &[GlobalId],
        mut subtarget: Subtarget,
        options: &'a Options,
    ) -> Result<Job<'a>, CompileError> {
        let platform = Platform::of(module, options.os, options.code_object)?;
        let mut functions = Vec::with_capacity(ids.len());
        for &id in ids {
            let own = module[id].function().map_or(Ok(subtarget), |it| subtarget.for_function(it));
            let blame =
                |error| CompileError::new(error, Position::UNKNOWN).within(module, id, &subtarget);
            functions.push((id, own.map_err(blame)?.under(platform.os)));
        }
        let is_too_old = platform.os == Os::Hsa && platform.code_object < CodeObject::V6;
        if subtarget.has(Feature::Generic) && is_too_old {
            let message = format!("{} needs version 6 of code objects", subtarget.name());
            return Err(CompileError::new(message, Position::UNKNOWN));
        }
        for setting in Setting::ALL {
            let what = format_args!("settings of `{}`", setting.name());
            if let Some(is_on) = common(module, &functions, |it| it.setting(setting), what)? {
                subtarget = subtarget.with_setting(setting, is_on);
                functions.iter_mut().for_each(|(_, own)| *own = own.with_setting(setting, is_on));
            }
        }
        let size = common(module, &functions, Subtarget::chosen_wave_size, "wave sizes")?;
        subtarget.wave_size = size.unwrap_or(subtarget.wave_size);
        functions.iter_mut().for_each(|(_, own)| own.wave_size = subtarget.wave_size);
        Ok(Job {
            options,
            module,
            graph,
            platform,
            lines: SourceLines::of(module),
            subtarget,
            functions,
        })
    }
}

/// What the functions ask for, if any does, of something that a file has only one of.
fn common<T: PartialEq>(
    module: &Module,
    functions: &[(GlobalId, Subtarget)],
    choice: impl Fn(&Subtarget) -> Option<T>,
    what: impl std::fmt::Display,
) -> Result<Option<T>, CompileError> {
    let mut choices = functions.iter().filter_map(|(id, it)| Some((&module[*id], choice(it)?)));
    let Some((first, chosen)) = choices.next() else { return Ok(None) };
    match choices.find(|other| other.1 != chosen) {
        None => Ok(Some(chosen)),
        Some((other, _)) => {
            let (first, name) = (&first.name, &other.name);
            let message = format!("`@{first}` and `@{name}` ask for different {what}");
            Err(CompileError::new(message, other.position))
        }
    }
}
