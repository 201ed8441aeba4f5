//! Rules: functions under `#[combine]`, `#[legalize]` or `#[select]`, held as data.
//!
//! ```
//! # extern crate eggfold_engine as eggfold;
//! use eggfold::prelude::*;
//!
//! /// Two constants that are added in turn can be added at once.
//! #[combine]
//! fn add_in_turn<T: Int>(root: V<T>) -> V<T> {
//!     match root {
//!         add(add(x, a @ Const), b @ Const) => add(x, const { a + b }),
//!     }
//! }
//!
//! let rule = eggfold::rule::Rule::all().iter().find(|rule| rule.name() == "add_in_turn");
//! assert_eq!(rule.unwrap().arms().len(), 1);
//! ```

pub(crate) mod arm;
pub(crate) mod domain;
mod flaw;
pub(crate) mod fragments;
pub(crate) mod guard;
pub(crate) mod lanes;
mod mask;
pub(crate) mod predicate;
pub(crate) mod recipe;
pub(crate) mod refusals;
pub(crate) mod search;
pub(crate) mod set;
pub(crate) mod tree;
pub(crate) mod variant;

use std::fmt;
use std::sync::{LazyLock, OnceLock};

pub use arm::Arm;
pub use flaw::Flaw;
pub use guard::{Fact, Matched, Witness};
pub use mask::ShuffleMask;
pub use predicate::Predicate;
#[doc(hidden)]
pub use predicate::TargetModule;
#[doc(hidden)]
pub use registry::TARGETS;
pub(crate) use set::{ArmId, Phase};
pub use set::{RuleFilter, RuleSet, RuleSetError};

// The registries are linker sections, which the lint counts as unsafe.
#[allow(unsafe_code)]
pub(crate) mod registry {
    /// Every declared rule.
    #[linkme::distributed_slice]
    pub static RULES: [super::Declaration];

    /// Every declared target.
    #[linkme::distributed_slice]
    pub static TARGETS: [super::predicate::TargetModule];
}

/// When a rule runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// On generic ops, to simplify them.
    Combine,
    /// On ops that the target has no instruction for.
    Legalize,
    /// To offer machine instructions.
    Select,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Stage::Combine => "combine",
            Stage::Legalize => "legalize",
            Stage::Select => "select",
        })
    }
}

/// How closely a rule's result follows its pattern.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Accuracy {
    /// Bit for bit.
    Exact,
    /// As real numbers, where flags that the pattern requires allow other rounding.
    OverReals,
    /// To within this many units in the last place.
    Ulps(f64),
}

/// How the results of a combine are put to use.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offered {
    /// One that is plainly no worse replaces what it matched.
    Directed,
    /// They stand beside what they matched, and extraction chooses.
    Alternative,
    /// The same, but only once there is a program to improve on, and within a budget.
    Exploratory,
}

/// What a rule attribute records.
#[doc(hidden)]
pub struct Declaration {
    pub name: &'static str,
    pub module: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub doc: &'static str,
    pub stage: Stage,
    pub predicates: &'static [Predicate],
    pub accuracy: Accuracy,
    pub equal: bool,
    pub first: bool,
    pub cleanup: bool,
    pub offered: Offered,
    pub build: fn(&mut arm::Arms),
}

/// A rule of any linked crate.
pub struct Rule {
    pub(crate) declaration: &'static Declaration,
    arms: OnceLock<Vec<Arm>>,
}

impl Rule {
    /// Every rule, ordered by name and then by module, whatever the link order.
    pub fn all() -> &'static [Rule] {
        static ALL: LazyLock<Vec<Rule>> = LazyLock::new(|| {
            let mut declarations: Vec<_> = registry::RULES.iter().collect();
            declarations.sort_by_key(|rule| (rule.name, rule.module, rule.line));
            declarations
                .into_iter()
                .map(|declaration| Rule { declaration, arms: OnceLock::new() })
                .collect()
        });
        &ALL
    }

    /// A rule of one exact arm that no attribute declares. It is never freed.
    pub(crate) fn made(stage: Stage, arm: Arm) -> &'static Rule {
        let declaration = Box::leak(Box::new(Declaration {
            name: "mined",
            offered: Offered::Directed,
            module: "mined",
            file: "",
            line: 0,
            doc: "",
            stage,
            predicates: &[],
            accuracy: Accuracy::Exact,
            equal: false,
            first: false,
            cleanup: false,
            build: |_| {},
        }));
        Box::leak(Box::new(Rule { declaration, arms: OnceLock::from(vec![arm]) }))
    }

    /// The name of its function.
    pub fn name(&self) -> &'static str {
        self.declaration.name
    }

    /// The path of its module.
    pub fn module(&self) -> &'static str {
        self.declaration.module
    }

    /// Its source file.
    pub fn file(&self) -> &'static str {
        self.declaration.file
    }

    /// The line of its name.
    pub fn line(&self) -> u32 {
        self.declaration.line
    }

    /// Its doc comment, on one line.
    pub fn doc(&self) -> String {
        self.declaration.doc.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// When it runs.
    pub fn stage(&self) -> Stage {
        self.declaration.stage
    }

    /// The predicates that must all hold.
    pub fn predicates(&self) -> &'static [Predicate] {
        self.declaration.predicates
    }

    /// How closely its results follow its patterns.
    pub fn accuracy(&self) -> Accuracy {
        self.declaration.accuracy
    }

    /// Whether it claims an equivalence, and not just a refinement.
    pub fn is_equal(&self) -> bool {
        self.declaration.equal
    }

    /// Whether it is marked `alternative`.
    pub fn is_alternative(&self) -> bool {
        self.declaration.offered == Offered::Alternative
    }

    /// Whether some arm of it is exploratory: it is marked `explore`, or it is `equal` and the arm's
    /// result has no fewer ops than its pattern.
    pub fn is_exploratory(&self) -> bool {
        self.arms().iter().any(|arm| self.offers(arm) == Offered::Exploratory)
    }

    pub(crate) fn offers(&self, arm: &Arm) -> Offered {
        let shrinks = || arm.result_ops().count() < arm.pattern_ops().count();
        match self.declaration.offered {
            Offered::Directed if self.is_equal() && !shrinks() => Offered::Exploratory,
            offered => offered,
        }
    }

    /// Its arms, in the order written.
    pub fn arms(&self) -> &[Arm] {
        self.arms.get_or_init(|| {
            let mut arms = arm::Arms::default();
            (self.declaration.build)(&mut arms);
            arms.0
        })
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.module(), self.name())
    }
}
