//! The AMDGPU back end: its compiler, its simulator, and the vocabulary of its rules.
//!
//! ```
//! use eggfold::amdgpu::{Compiler, Subtarget};
//! use eggfold::rule::RuleFilter;
//!
//! let source = "define i32 @f(i32 %x, i32 %y) {
//!     %shifted = shl i32 %x, 3
//!     %sum = add i32 %shifted, %y
//!     ret i32 %sum
//! }";
//! let module = eggfold::text::parse(source)?;
//! let compiler = Compiler::new(Subtarget::new("gfx900")?, &RuleFilter::new())?;
//! assert!(compiler.compile(&module)?.assembly.contains("v_lshl_add_u32"));
//!
//! let dear = eggfold::amdgpu::instructions::v_lshl_add_u32::OP;
//! let compiler = compiler
//!     .adjust_cost(move |graph, id, cost| if graph.node(id).op() == dear { 10 * cost } else { cost });
//! assert!(!compiler.compile(&module)?.assembly.contains("v_lshl_add_u32"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use eggfold_amdgpu::{
    Amdgcn, CodeObjectVersion, CompileError, Compiled, Compiler, Feature, FileType, Generation,
    Instruction, Limit, LoopSummary, Os, SpilledValue, Subtarget, SubtargetError, Summary, model,
};

/// A strict simulator of wavefronts, which reads assembly text and code objects.
///
/// ```
/// use eggfold::amdgpu::simulator::{Program, Simulator};
/// use eggfold::amdgpu::{Amdgcn, Compiler, Subtarget};
/// use eggfold::{interpret::Interpreter, launch::Launch, rule::RuleFilter};
///
/// let module = eggfold::text::parse(include_str!("../examples/scale.ll"))?;
/// let launch = Launch::from_json(include_str!("../examples/scale.json"))?;
/// let compiled = Compiler::new(Subtarget::new("gfx900")?, &RuleFilter::new())?.compile(&module)?;
///
/// let simulated = Simulator::new().run(&Program::parse(&compiled.assembly)?, &launch)?;
/// let interpreted = Interpreter::new(&module).target(&Amdgcn).launch(&launch)?;
/// for result in [simulated, interpreted] {
///     assert!(result.to_json().contains("[0.5, 1, 1.5, 2]"));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod simulator {
    pub use eggfold_amdgpu::{Fault, FaultKind, Program, ReadError, SimulateError, Simulator};
}

/// The ops that are not machine instructions: intrinsics, and legacy and carrying arithmetic.
pub mod ops {
    pub use eggfold_amdgpu::ops::{arithmetic::*, intrinsics::*, matrix::*};
}

/// The machine instructions that compute, as ops for `#[select]` rules. They have gfx900's names.
pub mod instructions {
    pub use eggfold_amdgpu::instructions::computing::*;
}

/// All that a file of AMDGPU rules needs: the generic prelude, predicates, facts and ops.
pub mod prelude {
    // The back end's own intermediate forms change with it, as do the instructions that take them.
    #[doc(hidden)]
    pub use eggfold_amdgpu::instructions::effectful::*;
    #[doc(hidden)]
    pub use eggfold_amdgpu::ops::{halves::*, memory::*, packed::*, pairs::*, pseudo::*};
    pub use eggfold_amdgpu::predicates::{
        HasAddNoCarry, HasAlu16, HasArchitectedFlatScratch, HasDpp, HasFastFmaF32,
        HasFminFmaxLegacy, HasGlobalInsts, HasMadMacF32, HasMinMaxFlush, HasPackedMath, HasSdwa,
        HasVop3Literal, HasWideConstantBus, IsWave32, ZeroesHighHalf,
    };
    pub use eggfold_amdgpu::prelude::{scalar, uniform};

    #[doc(no_inline)]
    pub use super::{instructions::*, ops::*};
    #[doc(no_inline)]
    pub use crate::prelude::*;
}
