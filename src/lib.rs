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
//! | Find the rules that some code lacks | [`mine`] |
//! | Prove a rule, or check a translation | [`prove`], [`validate`] |
//! | Declare ops and facts | [`op_prelude`], [`mod@op`], [`semantics`], [`analysis`] |
//! | Write a target | [`mod@target`] |
//!
//! What these pages show is stable, apart from [`target::unstable`]. The crates behind this one, hidden
//! items, the values of the `DEFAULT_` constants and the names of the built-in rules are not.

pub mod amdgpu;
#[cfg(feature = "cli")]
pub mod cli;

pub use eggfold_engine::egg;
#[doc(inline)]
pub use eggfold_engine::{declare_dialect, intrinsic_families, ops, target, transfer};

/// Reading and printing LLVM IR.
///
/// ```
/// use eggfold::text::{parse, print};
///
/// let module = parse("define i8 @f(i8) { ret i8 %0 }")?;
/// assert!(print(&module).contains("define i8 @f(i8 %0)"));
///
/// let error = parse("define i8 @f() {\n ret i8 %x\n}").unwrap_err();
/// assert_eq!(error.line, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod text {
    #[doc(hidden)]
    pub use eggfold_engine::text::{MAX_GLOBALS, MAX_ITEMS};
    pub use eggfold_engine::text::{
        ParseError, Printer, SourceLine, SourceLines, parse, print, print_constant, print_type,
    };
}

/// LLVM IR in memory.
///
/// Everything that takes a [`Module`](ir::Module) expects one that [`verify`](ir::verify) accepts, as
/// those that were read are. On another it may panic.
///
/// ```
/// use eggfold::ir::{Builder, Function, Global, GlobalKind, Kind, Module, Type, Value, ValueId};
/// use eggfold::{op::Flags, ops::mul};
///
/// let mut function = Function::new(&[Type::I32], Type::I32);
/// let mut builder = Builder::new(function.define());
/// // The parameters are the first values.
/// let x = ValueId::new(0);
/// let square = builder.binary(mul::OP, Flags::NSW, x, x);
/// builder.push(Value::new(Kind::Return, Type::VOID, &[square]));
///
/// let mut module = Module::default();
/// module.add(Global::new("square", GlobalKind::Function(function)));
/// eggfold::ir::verify(&module)?;
/// assert!(eggfold::text::print(&module).contains("mul nsw i32 %0, %0"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A module that was read can be asked about its functions, values and types:
///
/// ```
/// use eggfold::ir::{Type, ValueId};
///
/// let source = "define void @f(i8 range(i8 1, 9) %x, { i8, i32 } %pair) { ret void }";
/// let module = eggfold::text::parse(source)?;
/// let f = module.defined_functions().find(|it| it.name == "f").unwrap();
///
/// let bounds = f.body[ValueId::new(0)].bounds().unwrap();
/// assert_eq!(bounds.start..bounds.end, 1..9);
/// let second = module.types.member_at(f.body[ValueId::new(1)].ty, 1).unwrap();
/// assert_eq!((second.ty, second.offset), (Type::I32, 4));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod ir {
    pub use eggfold_engine::ir::{
        Access, Alias, Align, Alloca, AtomicOp, Attributes, Block, BlockId, Body, Bounds, Call,
        Callee, CmpXchg, Compound, Constant, Convention, DataLayout, DefinedFunction, Expression,
        ExpressionKind, Function, Global, GlobalId, GlobalKind, Indices, Kind, Linkage, Member,
        MetadataItem, Module, Operands, Ordering, Other, Param, Position, Signature, Template,
        Type, TypeKind, TypedConstant, Types, Value, ValueId, Variable, Visibility,
    };
    pub use eggfold_engine::text::InlineAssembly;
    pub use eggfold_engine::transform::Builder;
    pub use eggfold_engine::verify::{VerifyError, verify};
}

/// Applying rules: settings, costs, extraction, and the [`egg::EGraph`] itself.
///
/// ```
/// use eggfold::egraph::{Budget, Extractor, Optimizer, Settings, Strategy};
/// use eggfold::rule::RuleFilter;
///
/// let settings = Settings::default()
///     .strategy(Strategy::Saturate)
///     .extractor(Extractor::Exact)
///     .budget(Budget::default().iterations(4))
///     .record(true);
/// let source = "define i32 @f(i32 %x) {\n %y = mul i32 %x, 8\n ret i32 %y\n}";
/// let mut module = eggfold::text::parse(source)?;
/// let stats = Optimizer::new(&RuleFilter::new())?.settings(settings).optimize(&mut module);
/// assert!(stats.firings.values().sum::<u64>() > 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod egraph {
    pub use eggfold_engine::egraph::{
        Budget, Choices, Cost, EGraph, EggRewrite, Extraction, Extractor, FunctionGraph, Graph, Id,
        InstructionCount, Iteration, Level, Node, Optimizer, Problem, Settings, Stats, Strategy,
    };
}

/// Records of e-graphs, as explanations, drawings, JSON and reports.
///
/// ```
/// use eggfold::amdgpu::{Compiler, Subtarget};
/// use eggfold::{egraph::Settings, rule::RuleFilter};
///
/// let module = eggfold::text::parse("define i32 @f(i32 %x) {\n %y = mul i32 %x, 8\n ret i32 %y\n}")?;
/// let compiler = Compiler::new(Subtarget::new("gfx900")?, &RuleFilter::new())?;
/// let stats = compiler.settings(Settings::default().trace(true)).compile(&module)?.stats;
/// assert!(stats.traces[0].to_dot().contains("v_lshlrev_b32"));
///
/// let slowest = stats.times.iter().max_by_key(|it| it.time).unwrap();
/// println!("{} took {:?}", slowest.stage, slowest.time);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod inspect {
    pub use eggfold_engine::inspect::{Report, Verdict};
    pub use eggfold_engine::trace::{Attempt, Derivation, Size, Step, Times, Trace, TracedNode};
    pub use eggfold_engine::trace::{Link, Obstacle, Refusal, StageTime, Weakening};
}

/// The interpreter of IR, which reports undefined behaviour.
///
/// ```
/// use eggfold::interpret::{Interpreter, RunErrorKind};
/// use eggfold::ir::Constant;
/// use eggfold::semantics::FirstChoice;
///
/// let source = "define i8 @f(i8 %x) {\n %q = udiv i8 100, %x\n ret i8 %q\n}";
/// let module = eggfold::text::parse(source)?;
/// let f = module.find("f").unwrap();
/// let call = |x| Interpreter::new(&module).call(f, &[Constant::Bits(x)], &mut FirstChoice);
/// assert_eq!(call(7)?, Constant::Bits(14));
/// assert_eq!(call(0).unwrap_err().kind, RunErrorKind::Undefined);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A kernel needs its [target](interpret::Interpreter::target), as in [`amdgpu::simulator`].
pub mod interpret {
    pub use eggfold_engine::interpret::{Interpreter, RunError, RunErrorKind};
}

/// What a kernel is run on, and what comes of it.
///
/// The JSON of launches and results has no version key, because it only grows: a later release
/// reads every launch that this one does, with the same meaning. An unknown key is an error.
pub mod launch {
    pub use eggfold_engine::launch::{
        Argument, Buffer, ElementType, Launch, LaunchError, Part, RunResult,
    };
}

/// Listing and choosing rules, and what their guards work with.
///
/// ```
/// use eggfold::amdgpu::Subtarget;
/// use eggfold::rule::{Rule, RuleFilter, RuleSet, Stage};
///
/// let filter = RuleFilter::new().disable("combine::*");
/// let set = RuleSet::for_subtarget(&Subtarget::new("gfx900")?, &filter)?;
/// let enabled = |stage| Rule::all().iter().any(|it| it.stage() == stage && set.contains(it));
/// assert!(enabled(Stage::Select) && !enabled(Stage::Combine));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod rule {
    pub use eggfold_engine::rule::{
        Accuracy, Arm, Fact, Flaw, Matched, Predicate, Rule, RuleFilter, RuleSet, RuleSetError,
        ShuffleMask, Stage, Witness,
    };
}

/// Proving rules.
///
/// ```standalone_crate
/// use eggfold::prelude::*;
/// use eggfold::prove::{Status, Verifier};
///
/// /// Wrong: `and` does not hide poison in `x`.
/// #[combine]
/// fn choice_as_logic(root: I1) -> I1 {
///     match root {
///         select(c, x, false) => and(c, x),
///     }
/// }
///
/// let report = Verifier::new().verify("choice_as_logic")?;
/// assert_eq!(report.count(Status::Refuted), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod prove {
    pub use eggfold_engine::prove::{
        Application, Counterexample, Model, Report, Status, TargetModel, Verdict, Verifier,
        assert_sound,
    };
}

/// Finding the rules that a workload lacks.
///
/// ```no_run
/// use std::ops::ControlFlow;
///
/// use eggfold::amdgpu::{Compiler, Subtarget};
/// use eggfold::{mine::Miner, rule::RuleFilter};
///
/// let compiler = Compiler::new(Subtarget::new("gfx900")?, &RuleFilter::new())?;
/// let mut miner = Miner::for_machine(&compiler).budget(100);
/// miner.add(&eggfold::text::parse(&std::fs::read_to_string("kernel.ll")?)?)?;
/// let mined = miner.run(|_| ControlFlow::Continue(()))?;
/// std::fs::write("mined.rs", mined.to_string())?;
/// # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
/// ```
pub mod mine {
    pub use eggfold_engine::mine::{Mined, MinedRule, Miner, NoSolver};
}

/// Checking that one function refines another.
///
/// ```
/// use eggfold::text::parse;
/// use eggfold::validate::{Validator, Verdict};
///
/// let product = parse("define i8 @f(i8 %x) {\n %y = mul i8 %x, 0\n ret i8 %y\n}")?;
/// let zero = parse("define i8 @f(i8 %x) {\n ret i8 0\n}")?;
/// let tester = Validator::new();
/// let validator = tester.with_solver(Validator::DEFAULT_EFFORT).unwrap_or(tester);
///
/// let forwards = &validator.compare(&product, &zero)?[0].verdict;
/// assert!(matches!(forwards, Verdict::Proved | Verdict::Tested { .. }));
/// // `x` may be poison.
/// let backwards = &validator.compare(&zero, &product)?[0].verdict;
/// assert!(matches!(backwards, Verdict::Refuted(_)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod validate {
    pub use eggfold_engine::validate::{
        Comparison, Counterexample, ValidateError, Validator, Verdict,
    };
}

/// Ops as values, and their properties.
pub mod op {
    pub use eggfold_engine::op::{
        Commute, Condition, Effect, Flags, Op, Shape, Spelling, TypeClass, TypeExpr, Variance,
    };
}

/// What the meanings of ops are written in.
///
/// ```
/// use eggfold::semantics::{Bits, Evaluation, FirstChoice, Scalar};
/// use eggfold::{ir::Type, op::Flags, ops::add};
///
/// let operands = [100, 100].map(|it| Scalar::new(Type::I8, Bits::new(8, it)));
/// let sum = Evaluation::new(add::OP, Type::I8);
/// let plain = sum.run(&operands, &mut FirstChoice).unwrap().value;
/// assert_eq!((plain.bits.known(), plain.poison.known()), (Some(200), Some(0)));
///
/// let signed = sum.flags(Flags::NSW).run(&operands, &mut FirstChoice).unwrap().value;
/// assert_eq!(signed.poison.known(), Some(1));
/// ```
pub mod semantics {
    pub use eggfold_engine::op::{Choices, Eval, Evaluation, FirstChoice, Outcome, Scalar};
    pub use eggfold_engine::semantics::{
        Bits, Denormal, Denormals, FloatMode, IntoBits, RealFunction, Rounding,
    };
}

/// What is known of each e-class. [`transfer!`] derives it for an op of your own.
pub mod analysis {
    pub use eggfold_engine::graph::{Applied, Facts};
}

/// What a back end is made from: passes that simplify a function, instruction selection, and hooks
/// into the interpreter. [`target!`] declares one, and [`declare_dialect!`] what it adds to IR.
///
/// ```
/// use eggfold::rule::{RuleFilter, RuleSet};
/// use eggfold::target::{InstructionSelection, Selector};
///
/// mod tiny {
///     use eggfold::prelude::*;
///
///     pub struct Core;
///     eggfold::target!(Core);
///
///     /// An op with data is a machine instruction.
///     #[op(data = (), cost = 1)]
///     fn tiny_add(a: I32, b: I32) -> I32 {
///         a + b
///     }
///
///     #[select]
///     fn tiny_sum(root: I32) -> I32 {
///         match root {
///             add(x, y) => tiny_add(x, y),
///         }
///     }
///
///     impl super::Selector for Core {}
/// }
///
/// fn main() -> Result<(), Box<dyn std::error::Error>> {
///     let source = "define i32 @f(i32 %x, i32 %y) {\n %s = add i32 %x, %y\n ret i32 %s\n}";
///     let mut module = eggfold::text::parse(source)?;
///     let body = module.body_mut(module.find("f").unwrap()).unwrap();
///     let rules = RuleSet::for_subtarget(&tiny::Core, &RuleFilter::new())?;
///     InstructionSelection::new(&tiny::Core, &rules).run(body)?;
///     assert!(eggfold::text::print(&module).contains("tiny_add"));
///     Ok(())
/// }
/// ```
pub mod target {
    pub use eggfold_engine::cfg::{Cfg, LoopId, Loops, reverse_postorder};
    pub use eggfold_engine::codegen::{
        InstructionSelection, Leaf, Selector, Unselected, Unsupported, drop_tokens, expand_calls,
        leaves, lower_switches, normalize_loops, promote_allocas, scalarize, select_instructions,
    };
    pub use eggfold_engine::dialect::Dialect;
    pub use eggfold_engine::graph::Uniformity;
    pub use eggfold_engine::interpret::{Cell, Progress, Target, WaveOp};
    pub use eggfold_engine::transform::{Substitution, expand_each, remove_dead, simplify_flow};

    /// The rest of what the AMDGPU back end is made from. **These items may change in any release.**
    ///
    /// Only that back end has shaped them so far. Another may use them, if it depends on one exact
    /// version of eggfold. The methods elsewhere whose signatures name one of them change with it,
    /// except that [`Miner::for_machine`](crate::mine::Miner::for_machine) always takes a
    /// [`Compiler`](crate::amdgpu::Compiler).
    pub mod unstable {
        pub use eggfold_engine::analysis::may_fold_away;
        pub use eggfold_engine::codegen::{
            expand_calls_except, flush_to_positive_zero, lower_bfloat, restore_calls, unroll_loops,
        };
        pub use eggfold_engine::egraph::Experiment;
        pub use eggfold_engine::interpret::{Action, Dispatch, GroupLayout, Transfer};
        pub use eggfold_engine::launch::{Host, SharedMemory};
        pub use eggfold_engine::mine::Machine;
        pub use eggfold_engine::transform::{compact, use_counts, wide_literal};
    }
}

/// All that a file of ops needs. It leaves the names of the generic ops free.
pub mod op_prelude {
    pub use eggfold_engine::op_prelude::*;
    // The attributes of rules may be imported by name beside this prelude.
    #[doc(hidden)]
    pub use eggfold_engine::prelude::__eggfold;
}

/// All that a file of generic rules needs.
///
/// ```
/// use eggfold::prelude::*;
///
/// /// A sum is the bits that differ, and the carries.
/// #[combine]
/// fn sum_with_carries<T: Int>(root: V<T>) -> V<T> {
///     match root {
///         add(xor(x, y), shl(and(x, y), 1)) => add(x, y),
///     }
/// }
///
/// eggfold::prove::assert_sound("sum_with_carries");
/// ```
pub mod prelude {
    pub use eggfold_engine::prelude::{
        FloatOf, IntOf, Narrow, Wide, is_aligned, is_constant, neg, no_alias, not, splat,
    };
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
    pub use crate::rule::{Fact, Matched, ShuffleMask};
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

    #[doc = include_str!("../docs/code-objects.md")]
    struct CodeObjects;

    #[doc = include_str!("../docs/rules.md")]
    struct Rules;

    #[doc = include_str!("../docs/instructions.md")]
    struct Instructions;

    #[doc = include_str!("../docs/vector-rules.md")]
    struct VectorRules;

    #[doc = include_str!("../docs/memory-rules.md")]
    struct MemoryRules;

    #[doc = include_str!("../docs/proofs.md")]
    struct Proofs;
}
