//! The IR, op semantics, rule language and e-graph of eggfold. It knows no target.
//!
//! Depend on the `eggfold` crate, which offers what is stable of this one.

pub mod analysis;
pub mod cfg;
pub mod egraph;
mod folds;
pub mod inspect;
pub mod interpret;
pub mod ir;
pub mod launch;
pub mod op;
pub mod ops;
pub mod prove;
pub mod rule;
pub mod semantics;
pub mod text;
pub mod transform;
pub mod validate;

pub use egg;

/// What the attributes expand to. Nothing here is a stable interface.
#[doc(hidden)]
pub mod __eggfold {
    pub use linkme;

    pub use crate::op::registry::OPS;

    pub use crate::analysis::Transfer;
    pub use crate::analysis::registry::TRANSFERS;
    pub use crate::op::{Commute, Definition, Effect, Flags, Op, Shape, Spelling, Variance};
    pub use crate::op::{TypeClass, TypeExpr};
    pub use crate::rule::arm::{ArmSource, FlagsExpr};
    pub use crate::rule::build::*;
    pub use crate::rule::guard::{Match, PlainEquality, PlainOrder, at_least_one, both};
    pub use crate::rule::predicate::TargetModule;
    pub use crate::rule::registry::{RULES, TARGETS};
    pub use crate::rule::types::*;
    pub use crate::rule::{Accuracy, Declaration, Predicate, Stage};
    pub use crate::semantics::{Bits, Eval};
}

/// All that a file of ops needs. It leaves the names of the generic ops free.
pub mod op_prelude {
    #[doc(hidden)]
    pub use crate::__eggfold;
    pub use crate::op::condition::names::*;
    pub use crate::op::flags::names::*;
    pub use crate::rule::types::{
        AnyType, F16, F32, F64, Float, FloatCondition, I1, I8, I16, I32, I64, I128, Int,
        IntCondition, Pointer, V, Void,
    };
    pub use crate::semantics::{Bits, Eval, IntoBits, RealFunction, Rounding};
    pub use eggfold_macros::op;
}

/// All that a file of generic rules needs.
pub mod prelude {
    pub use crate::analysis::questions::*;
    pub use crate::analysis::relations::*;
    pub use crate::op_prelude::*;
    pub use crate::ops::*;
    pub use crate::rule::build::{Poison, Undef, either, literal};
    pub use crate::rule::{Fact, Matched};
    pub use eggfold_macros::{combine, fragment, legalize, predicate, select};
}
