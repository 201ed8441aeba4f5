//! The AMDGPU back end and simulator of eggfold. The back end takes a module of LLVM IR and gives
//! assembly or a code object for one chip. The simulator takes either and a launch, and gives the
//! kernel's results.
//!
//! Depend on the `eggfold` crate, which offers what is stable of this one.

// In the order of the pipeline. Each imports only from those before it.
mod target;

mod rules;

mod lower;

mod passes;

mod emit;

// These judge the code, and so share nothing with the stages that make it.
mod interpret;
mod simulator;
mod verify;

mod job;
mod listing;

mod pipeline;

mod compile;
#[cfg(test)]
mod tests;

use eggfold_engine::prove::{Application, TargetModel};
use eggfold_engine::semantics::Bits;

pub use compile::{Compiled, Compiler};
pub use emit::read::{Program, ReadError};
pub use emit::{FileType, LoopSummary, SpilledValue, Summary};
pub use interpret::Amdgcn;
pub use job::CompileError;
#[doc(hidden)]
pub use pipeline::{Sizes, Stage, Watch};
pub use rules::model::model;
pub use rules::{predicates, prelude};
pub use simulator::{Fault, FaultKind, SimulateError, Simulator};
pub use target::abi::{CodeObject as CodeObjectVersion, Os};
pub use target::isa::Instruction;
pub use target::isa::table as instructions;
pub use target::occupancy::Limit;
pub use target::ops;
pub use target::subtarget::{Feature, Generation, Subtarget, SubtargetError};

impl TargetModel for Amdgcn {
    fn result(of: Application<'_>) -> Option<Bits> {
        model(of.op, of.operands, of.ty, of.mode, of.effects)
    }
}

eggfold_engine::target!(Subtarget, |subtarget, op| {
    target::isa::Opcode::of(op).is_none_or(|opcode| opcode.exists_on(subtarget))
});

eggfold_engine::declare_dialect!(
    // The architecture is `amdgcn`, or after LLVM 22 `amdgpu` with a version.
    eggfold_engine::dialect::Dialect::new("amdg")
        .layout(concat!(
            "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32",
            "-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32",
            "-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1",
        ))
        .assumed_without_triple()
        .convention_prefix("amdgpu_")
        .shaders(&[
            "amdgpu_vs",
            "amdgpu_gs",
            "amdgpu_ps",
            "amdgpu_cs",
            "amdgpu_hs",
            "amdgpu_es",
            "amdgpu_ls"
        ])
        .ieee_attribute("amdgpu-ieee")
);
