//! Translation validation. It takes two modules, and gives a [`Verdict`] for each function on
//! whether its version in the later module refines that in the earlier one.
//!
//! ```
//! # extern crate eggfold_engine as eggfold;
//! use eggfold::text::parse;
//! use eggfold::validate::{Validator, Verdict};
//!
//! let with = |add| parse(&format!("define i8 @f(i8 %x) {{\n %y = {add} i8 %x, 1\n ret i8 %y\n}}"));
//! let (plain, flagged) = (with("add")?, with("add nsw")?);
//! let verdict = |before, after| Validator::new().check(before, after).unwrap().remove(0).1;
//! assert!(matches!(verdict(&flagged, &plain), Verdict::Tested { .. }));
//! assert!(matches!(verdict(&plain, &flagged), Verdict::Refuted(_)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod encode;
mod inputs;
mod refinement;
mod report;
mod runs;
mod search;
mod tape;
mod terms;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use report::{Comparison, Counterexample, Verdict};

use crate::interpret::{NoTarget, Target};
use crate::ir::{Body, Function, GlobalId, Module, Value};
use crate::op::Flags;
use crate::prove::solver::Solver;
use crate::text::{Printer, print_type};
use encode::Obstacle;
use terms::ByTerms;

/// Why two modules cannot be compared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ValidateError {
    /// The later module lacks a function that other modules may call.
    #[error("`@{0}` is no longer defined")]
    Missing(Arc<str>),
    /// A function's parameters or result differ in type.
    #[error("`@{0}` no longer has the same type")]
    Signature(Arc<str>),
    /// The modules give pointers or types different sizes.
    #[error("the data layouts differ")]
    Layout,
}

/// Compares the functions of two modules.
#[derive(Clone)]
pub struct Validator<'a> {
    target: &'a dyn Target,
    solver: Option<Arc<Solver>>,
    samples: usize,
    always_runs: bool,
}

impl Default for Validator<'_> {
    fn default() -> Self {
        Validator { target: &NoTarget, solver: None, samples: 2000, always_runs: false }
    }
}

impl<'a> Validator<'a> {
    /// A validator without a target or a solver, which only tests.
    pub fn new() -> Validator<'a> {
        Validator::default()
    }

    /// The same with a target, which gives waves their size and its own ops their meaning.
    pub fn target(self, target: &'a dyn Target) -> Validator<'a> {
        Validator { target, ..self }
    }

    /// The solver's usual effort on one query, in its own counted steps.
    pub const DEFAULT_EFFORT: u32 = 1_000_000;

    /// The same with z3, limited to so many steps on one query. `None` if z3 is not on the `PATH`.
    pub fn with_solver(&self, effort: u32) -> Option<Validator<'a>> {
        // To z3, zero means no limit.
        let solver = Solver::find("z3".into(), effort.max(1))?;
        Some(Validator { solver: Some(Arc::new(solver)), ..*self })
    }

    /// The same with another number of inputs for a function that is tested. One that needs the
    /// interpreter gets a quarter of them, and a wave fewer still.
    pub fn samples(self, samples: u32) -> Validator<'a> {
        Validator { samples: samples.max(1) as usize, ..self }
    }

    /// The same, but told whether to run every function in the interpreter and build no terms.
    #[doc(hidden)]
    pub fn always_interpret(self, always_runs: bool) -> Validator<'a> {
        Validator { always_runs, ..self }
    }

    /// Judges each function that both modules define, in the order of `before`.
    pub fn compare(
        &self,
        before: &Module,
        after: &Module,
    ) -> Result<Vec<Comparison>, ValidateError> {
        let named = |(function, verdict)| Comparison { function, verdict };
        Ok(self.check(before, after)?.into_iter().map(named).collect())
    }

    /// [`Validator::compare`], as tuples.
    pub fn check(
        &self,
        before: &Module,
        after: &Module,
    ) -> Result<Vec<(Arc<str>, Verdict)>, ValidateError> {
        if before.types.layout() != after.types.layout() {
            return Err(ValidateError::Layout);
        }
        let later: FxHashMap<&str, Subject> =
            Subject::all(after).map(|it| (&**it.name, it)).collect();
        let mut pairs = Vec::new();
        for old in Subject::all(before) {
            match later.get(&**old.name) {
                Some(&new) if old.signature() == new.signature() => pairs.push([old, new]),
                Some(_) => return Err(ValidateError::Signature(old.name.clone())),
                None if before[old.id].linkage.is_local() => {}
                None => return Err(ValidateError::Missing(old.name.clone())),
            }
        }
        let judge = |pair: &[Subject; 2]| (pair[0].name.clone(), self.judge(*pair));
        Ok(match &pairs[..] {
            [only] => vec![judge(only)],
            _ => pairs.par_iter().with_max_len(1).map(judge).collect(),
        })
    }

    fn judge(&self, subjects: [Subject; 2]) -> Verdict {
        if subjects[0].fingerprint() == subjects[1].fingerprint() {
            return Verdict::Identical;
        }
        let by_terms = match self.always_runs {
            true => Err(Obstacle("the interpreter was asked for".into())),
            false => {
                ByTerms { subjects, solver: self.solver.as_deref(), samples: self.samples }.check()
            }
        };
        by_terms
            .unwrap_or_else(|Obstacle(why)| runs::check(subjects, self.target, self.samples, why))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Before,
    After,
}

/// One version of a function.
#[derive(Clone, Copy)]
struct Subject<'a> {
    module: &'a Module,
    id: GlobalId,
    name: &'a Arc<str>,
    function: &'a Function,
    body: &'a Body,
}

impl<'a> Subject<'a> {
    fn all(module: &'a Module) -> impl Iterator<Item = Subject<'a>> {
        module.definitions().map(move |(id, function, body)| Subject {
            module,
            id,
            name: &module[id].name,
            function,
            body,
        })
    }

    fn instructions(self) -> impl Iterator<Item = &'a Value> {
        self.body.blocks.iter().flat_map(|block| &block.instructions).map(move |&id| &self.body[id])
    }

    /// A function's type as text. The types themselves cannot be compared, because each module
    /// numbers its compound types in its own way.
    fn signature(self) -> Vec<String> {
        let types = self.function.params.iter().map(|param| param.ty).chain([self.function.result]);
        types.map(|ty| print_type(&self.module.types, ty)).collect()
    }

    /// The text of the body, together with the attributes and metadata that this text only refers
    /// to by number.
    fn fingerprint(self) -> impl PartialEq + 'a {
        let Subject { module, function, body, .. } = self;
        let promises = self.instructions().map(|it| {
            let attributes =
                it.notes.as_ref().map(|notes| &notes.attributes).filter(|it| !it.is_empty());
            (it.range(), it.is_noundef(), attributes)
        });
        let params: Vec<_> = function.params.iter().map(|param| &param.attributes).collect();
        let text = Printer::new().npo(true).print_body(module, body);
        (
            text,
            promises.collect::<Vec<_>>(),
            params,
            &function.result_attributes,
            function.float_mode(),
        )
    }
}

/// Whether an instruction may round otherwise than its meaning does.
fn is_inexact(value: &Value) -> bool {
    let rounds = value.ty.is_float() && value.op().is_some_and(|op| op.is_arithmetic());
    rounds && (value.flags.intersects(Flags::INEXACT) || value.fpmath().is_some())
}
