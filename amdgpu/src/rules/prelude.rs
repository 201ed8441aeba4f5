//! What a file of AMDGPU rules imports. It re-exports the generic prelude with the target's
//! predicates, facts and ops.

pub use eggfold_engine::prelude::*;

pub use crate::rules::bank::{scalar, uniform};
pub use crate::rules::predicates::*;
pub use crate::target::isa::table::*;
pub use crate::target::ops::*;
