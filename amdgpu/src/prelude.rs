//! All that a file of AMDGPU rules needs: the generic prelude, predicates, facts and ops.

pub use eggfold_engine::prelude::*;

pub use crate::bank::{scalar, uniform};
pub use crate::isa::table::*;
pub use crate::ops::*;
pub use crate::predicates::*;
