//! All that a file of generic rules needs.

pub use eggfold_macros::{combine, fragment, legalize, predicate, select};

pub use crate::analysis::pointers::*;
pub use crate::analysis::questions::*;
pub use crate::analysis::relations::*;
pub use crate::op_prelude::*;
pub use crate::ops::*;
pub use crate::pattern::build::{Poison, Undef, either, literal};
pub use crate::pattern::types::{FloatOf, IntOf, Narrow, Wide};
pub use crate::rule::fragments::*;
pub use crate::rule::{Fact, Matched, ShuffleMask};

/// What the attributes of rules expand to. Nothing here is a stable interface.
#[doc(hidden)]
pub mod __eggfold {
    pub use linkme;

    pub use crate::op::{Flags, Op, TypeClass, TypeExpr};
    pub use crate::pattern::build::*;
    pub use crate::pattern::probe::*;
    pub use crate::pattern::types::*;
    pub use crate::pattern::{FlagsExpr, TermId};
    pub use crate::rule::arm::{ArmSource, Arms};
    pub use crate::rule::guard::{Match, PlainEquality, PlainOrder, at_least_one, both};
    pub use crate::rule::registry::RULES;
    pub use crate::rule::{Accuracy, Declaration, Offered, Predicate, Stage};
    pub use crate::semantics::Bits;
}
