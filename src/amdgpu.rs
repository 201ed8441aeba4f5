//! The AMDGPU back end: its compiler, its simulator, and the vocabulary of its rules.

pub use eggfold_amdgpu::{
    Amdgcn, CompileError, Compiled, Compiler, Feature, Generation, Os, Subtarget, SubtargetError,
    model,
};

/// A strict simulator of wavefronts, which reads assembly text.
pub mod simulator {
    pub use eggfold_amdgpu::{Fault, FaultKind, Program, ReadError, SimulateError, Simulator};
}

/// The ops that are not machine instructions: intrinsics, and legacy and carrying arithmetic.
pub mod ops {
    pub use eggfold_amdgpu::ops::{arithmetic::*, intrinsics::*};
}

/// The machine instructions, as ops for `#[select]` rules. They have gfx900's names.
pub mod instructions {
    pub use eggfold_amdgpu::instructions::*;
}

/// All that a file of AMDGPU rules needs: the generic prelude, predicates, facts and ops.
pub mod prelude {
    // The back end's own intermediate forms, which change with it.
    #[doc(hidden)]
    pub use eggfold_amdgpu::ops::{halves::*, memory::*, packed::*, pairs::*, pseudo::*};
    pub use eggfold_amdgpu::predicates::*;
    pub use eggfold_amdgpu::prelude::{scalar, uniform};

    #[doc(no_inline)]
    pub use super::{instructions::*, ops::*};
    #[doc(no_inline)]
    pub use crate::prelude::*;
}
