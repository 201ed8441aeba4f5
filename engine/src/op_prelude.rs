//! All that a file of ops needs. It leaves the names of the generic ops free.

pub use eggfold_macros::op;

pub use crate::op::Eval;
pub use crate::op::condition::names::*;
pub use crate::op::flags::names::*;
pub use crate::pattern::types::{
    Aggregate, AnyType, Edge, F16, F32, F64, Float, FloatCondition, I1, I8, I16, I32, I64, I128,
    Int, IntCondition, Memory, Pointer, V, Void,
};
pub use crate::semantics::{Bits, IntoBits, RealFunction, Rounding};

/// What `#[op]` expands to. Nothing here is a stable interface.
#[doc(hidden)]
pub mod __eggfold_op {
    pub use linkme;

    pub use crate::op::registry::OPS;
    pub use crate::op::{Commute, Definition, Effect, Eval, Flags, Op, Shape, Spelling, Variance};
    pub use crate::op::{TypeClass, TypeExpr};
    pub use crate::pattern::build::apply;
    pub use crate::pattern::types::{AnyType, Void};
    pub use crate::semantics::Bits;
}
