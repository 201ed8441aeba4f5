//! All that a file of AMDGPU rules needs: the generic prelude, predicates, facts and ops.

pub use eggfold_engine::prelude::*;

pub use crate::bank::{scalar, uniform};
pub use crate::isa::table::*;
pub use crate::ops::arithmetic::*;
pub use crate::ops::halves::*;
pub use crate::ops::intrinsics::*;
pub use crate::ops::memory::*;
pub use crate::ops::pseudo::*;
pub use crate::predicates::*;
