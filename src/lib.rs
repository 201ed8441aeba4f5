//! Proved rewrite rules, applied to LLVM IR by equality saturation, with an AMDGPU back end.
//!
//! A program that declares rules and calls [`cli::main`] has the whole command line, with those
//! rules included:
//!
//! ```no_run
//! use eggfold::amdgpu::prelude::*;
//!
//! /// On NaN both forms return `b`.
//! #[combine(predicates = [HasFminFmaxLegacy])]
//! fn select_to_min_legacy(root: F32) -> F32 {
//!     match root {
//!         select(fcmp(Olt, a, b), a, b) => fmin_legacy(a, b),
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     eggfold::cli::main()
//! }
//! ```
//!
//! As a library, it reads, rewrites and prints IR:
//!
//! ```
//! use eggfold::egraph::{Settings, optimize};
//! use eggfold::rule::{RuleFilter, RuleSet};
//! use eggfold::text;
//!
//! let mut module = text::parse("define i8 @f(i8 %x) {\n %y = add i8 %x, 0\n ret i8 %y\n}")?;
//! let rules = RuleSet::generic(&RuleFilter::new())?;
//! module.update_bodies(|_, _, function, body| {
//!     optimize(body, function.float_mode(), &rules, Settings::default())
//! });
//! assert_eq!(text::print(&module), "define i8 @f(i8 %x) {\n  ret i8 %x\n}\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod cli;

pub use eggfold_amdgpu as amdgpu;
pub use eggfold_engine::*;

/// Compiles and runs the code in the README and in the library's guide.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
struct LibraryDocs;
/// Runs the snippets of the guides.
#[cfg(doctest)]
mod guides {
    #[doc = include_str!("../docs/tutorial.md")]
    struct Tutorial;

    #[doc = include_str!("../docs/rules.md")]
    struct Rules;

    #[doc = include_str!("../docs/proofs.md")]
    struct Proofs;
}
