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
//! As a library, it reads, rewrites, prints and compiles IR:
//!
//! ```
//! use eggfold::amdgpu::{Compiler, Subtarget};
//! use eggfold::egraph::Optimizer;
//! use eggfold::rule::RuleFilter;
//! use eggfold::text::{parse, print};
//!
//! let mut module = parse("define i32 @f(i32 %x) {\n %y = mul i32 %x, 8\n ret i32 %y\n}")?;
//! Optimizer::new(&RuleFilter::new())?.optimize(&mut module);
//! assert!(print(&module).contains("shl i32 %x, 3"));
//!
//! let compiler = Compiler::new(Subtarget::new("gfx900")?, &RuleFilter::new())?;
//! assert!(compiler.compile(&module)?.assembly.contains("v_lshlrev_b32"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Read, build and print IR | [`text`], [`ir`] |
//! | Optimize and compile it | [`egraph`], [`amdgpu`] |
//! | See what the rules did | [`inspect`] |
//! | Run it | [`interpret`], [`launch`], [`amdgpu::simulator`] |
//! | Write rules | [`prelude`], [`ops`], [`rule`] |
//! | Prove a rule, or check a translation | [`prove`], [`validate`] |
//! | Declare ops and facts | [`op_prelude`], [`mod@op`], [`semantics`], [`analysis`] |
//! | Write a target | [`mod@target`] |
//!
//! What these pages show is stable. The crates behind this one, and hidden items, are not.

pub mod amdgpu;
#[cfg(feature = "cli")]
pub mod cli;

pub use eggfold_engine::egg;
#[doc(inline)]
pub use eggfold_engine::{intrinsic_families, ops, target, transfer};

/// Reading and printing LLVM IR.
pub mod text {
    pub use eggfold_engine::text::{
        MAX_GLOBALS, MAX_INT_BITS, MAX_ITEMS, MAX_NESTING, MAX_TEXT_BYTES, MAX_VECTOR_LANES,
        ParseError, Printer, parse, print, print_constant, print_type,
    };
}

/// LLVM IR in memory.
pub mod ir {
    pub use eggfold_engine::ir::{
        Access, Alias, Align, Alloca, AtomicOp, Attributes, Block, BlockId, Body, Call, Callee,
        CmpXchg, Compound, Constant, Convention, DataLayout, Expression, ExpressionKind, Function,
        Global, GlobalId, GlobalKind, Indices, Kind, Linkage, Module, Operands, Ordering, Other,
        Param, Position, Signature, Template, Type, TypeKind, TypedConstant, Types, Value, ValueId,
        Variable, VerifyError, Visibility, verify,
    };
    pub use eggfold_engine::transform::Builder;
}

/// Applying rules: settings, costs, extraction, and the [`egg::EGraph`] itself.
pub mod egraph {
    pub use eggfold_engine::egraph::{
        Budget, Cost, EGraph, EggRewrite, Extraction, Extractor, FunctionGraph, Graph, Id,
        InstructionCount, Iteration, Node, Optimizer, Settings, Stats, Strategy,
    };
}

/// Records of e-graphs, as explanations, drawings, JSON and reports.
pub mod inspect {
    pub use eggfold_engine::egraph::Link;
    pub use eggfold_engine::inspect::{
        Attempt, Derivation, Report, Size, Step, Times, Trace, TracedNode, Verdict,
    };
}

/// The interpreter of IR, which reports undefined behaviour.
pub mod interpret {
    pub use eggfold_engine::interpret::{Interpreter, RunError, RunErrorKind};
}

/// What a kernel is run on, and what comes of it.
pub mod launch {
    pub use eggfold_engine::launch::{
        Argument, Buffer, ElementType, Launch, LaunchError, Part, RunResult,
    };
}

/// Listing and choosing rules, and what their guards work with.
pub mod rule {
    pub use eggfold_engine::rule::{
        Accuracy, Arm, Fact, Flaw, Matched, Predicate, Rule, RuleFilter, RuleSet, RuleSetError,
        Stage, Witness,
    };
}

/// Proving rules.
pub mod prove {
    pub use eggfold_engine::prove::{
        Counterexample, Model, Report, Status, Verdict, Verifier, assert_sound,
    };
}

/// Checking that one function refines another.
pub mod validate {
    pub use eggfold_engine::validate::{Counterexample, ValidateError, Validator, Verdict};
}

/// Ops as values, and their properties.
pub mod op {
    pub use eggfold_engine::op::{
        Commute, Condition, Effect, Flags, Op, Shape, Spelling, TypeClass, TypeExpr, Variance,
    };
}

/// What the meanings of ops are written in.
pub mod semantics {
    pub use eggfold_engine::semantics::{
        Bits, Choices, Eval, FirstChoice, FloatMode, IntoBits, Outcome, RealFunction, Rounding,
        Scalar,
    };
}

/// What is known of each e-class. [`transfer!`] derives it for an op of your own.
pub mod analysis {
    pub use eggfold_engine::analysis::{Applied, Facts};
}

/// What a back end is made from: passes that simplify a function, instruction selection, and hooks
/// into the interpreter. [`target!`] declares one.
pub mod target {
    pub use eggfold_engine::cfg::{Cfg, LoopId, Loops, reverse_postorder};
    pub use eggfold_engine::egraph::{Level, Selector, Unselected, select_instructions};
    pub use eggfold_engine::interpret::{Cell, Progress, Target, WaveOp};
    pub use eggfold_engine::transform::{
        Leaf, Substitution, Unsupported, compact, drop_tokens, expand_calls, leaves,
        lower_switches, normalize_loops, promote_allocas, remove_dead, rename_predecessors,
        scalarize, simplify_flow,
    };
}

/// All that a file of ops needs. It leaves the names of the generic ops free.
pub mod op_prelude {
    pub use eggfold_engine::op_prelude::*;
}

/// All that a file of generic rules needs.
pub mod prelude {
    pub use eggfold_engine::prelude::{
        Poison, Undef, either, fits_signed, fits_unsigned, known_ones, known_zeros, literal,
        never_poison, never_undef, no_common_bits, nonnegative, one_use, sign_bits, unsigned_max,
    };
    pub use eggfold_engine::prelude::{
        completes, excludes, greatest_signed, greatest_unsigned, implies, known_sle, known_ule,
        known_ult, least_signed, least_unsigned, never_in, nonzero, poison_implies,
        power_of_two_or_zero, subsumes,
    };
    // The attribute `select` comes with the op of that name.
    pub use eggfold_engine::prelude::{combine, fragment, legalize, predicate, select};

    #[doc(no_inline)]
    pub use crate::rule::{Fact, Matched};
    #[doc(no_inline)]
    pub use crate::{op_prelude::*, ops::*};
}

/// Runs the code in the README and in the guides.
#[cfg(doctest)]
mod guides {
    #[doc = include_str!("../README.md")]
    struct Readme;

    #[doc = include_str!("../docs/library.md")]
    struct Library;

    #[doc = include_str!("../docs/tutorial.md")]
    struct Tutorial;

    #[doc = include_str!("../docs/rules.md")]
    struct Rules;

    #[doc = include_str!("../docs/proofs.md")]
    struct Proofs;
}
