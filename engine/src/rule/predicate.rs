//! Named conditions on a subtarget, and the modules that belong to a target.

use std::any::Any;
use std::fmt;

use crate::op::Op;

/// A condition on the subtarget, resolved once, while the decision tree is built.
///
/// `#[predicate]` declares one.
#[derive(Clone, Copy)]
pub struct Predicate(Form);

#[derive(Clone, Copy)]
enum Form {
    /// The test gives `None` for another target's subtarget.
    Named(&'static str, fn(&dyn Any) -> Option<bool>),
    Not(&'static Predicate),
    Any(&'static [Predicate]),
    All(&'static [Predicate]),
}

#[doc(hidden)]
impl Predicate {
    pub const fn named(name: &'static str, test: fn(&dyn Any) -> Option<bool>) -> Predicate {
        Predicate(Form::Named(name, test))
    }

    pub const fn negation(operand: &'static Predicate) -> Predicate {
        Predicate(Form::Not(operand))
    }

    pub const fn any(operands: &'static [Predicate]) -> Predicate {
        Predicate(Form::Any(operands))
    }

    pub const fn all(operands: &'static [Predicate]) -> Predicate {
        Predicate(Form::All(operands))
    }
}

impl Predicate {
    /// Whether it holds. On another target's subtarget neither it nor its negation does.
    pub fn holds(&self, subtarget: &dyn Any) -> bool {
        self.value(subtarget) == Some(true)
    }

    fn value(&self, subtarget: &dyn Any) -> Option<bool> {
        let values = |operands: &'static [Predicate]| {
            operands.iter().map(|operand| operand.value(subtarget))
        };
        match self.0 {
            Form::Named(_, test) => test(subtarget),
            Form::Not(operand) => operand.value(subtarget).map(|value| !value),
            Form::Any(operands) => values(operands).max().flatten(),
            Form::All(operands) => values(operands).min().unwrap_or(Some(true)),
        }
    }
}

impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |operands: &[Predicate]| {
            operands.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        };
        match self.0 {
            Form::Named(name, _) => f.write_str(name),
            Form::Not(operand) => write!(f, "not({operand})"),
            Form::Any(operands) => write!(f, "any({})", list(operands)),
            Form::All(operands) => write!(f, "all({})", list(operands)),
        }
    }
}

impl fmt::Debug for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What [`target!`](crate::target) records.
pub struct TargetModule {
    /// The module's path.
    pub path: &'static str,
    /// Whether a subtarget is one of this target's.
    pub recognizes: fn(&dyn Any) -> bool,
    /// Whether one of its subtargets has one of its ops.
    pub supports: fn(&dyn Any, Op) -> bool,
}

/// The target, if any, that an item declared in `module` belongs to.
pub(crate) fn owner(module: &str) -> Option<&'static TargetModule> {
    let encloses = |target: &&TargetModule| {
        module
            .strip_prefix(target.path)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
    };
    super::registry::TARGETS.iter().filter(encloses).max_by_key(|target| target.path.len())
}

/// Whether each target that this is a subtarget of says that it has the op.
pub(crate) fn is_supported(subtarget: &dyn Any, op: Op) -> bool {
    let mut targets = super::registry::TARGETS.iter().filter(|it| (it.recognizes)(subtarget));
    targets.all(|target| (target.supports)(subtarget, op))
}

/// Makes the enclosing module a target, whose subtargets have the given type.
///
/// Its rules are enabled for those subtargets only, and so is any arm that introduces its ops.
/// A second argument, a `fn(&Subtarget, Op) -> bool`, says which of those ops a subtarget has: an
/// arm that introduces another is left out, as if a predicate had failed.
#[macro_export]
macro_rules! target {
    ($subtarget:ty) => {
        $crate::target!($subtarget, |_, _| true);
    };
    ($subtarget:ty, $supports:expr) => {
        #[allow(unsafe_code)]
        const _: () = {
            #[$crate::linkme::distributed_slice($crate::rule::TARGETS)]
            #[linkme(crate = $crate::linkme)]
            static TARGET: $crate::rule::TargetModule = $crate::rule::TargetModule {
                path: module_path!(),
                recognizes: |subtarget| subtarget.is::<$subtarget>(),
                supports: |subtarget, op| {
                    let supports: fn(&$subtarget, $crate::op::Op) -> bool = $supports;
                    subtarget.downcast_ref().is_some_and(|subtarget| supports(subtarget, op))
                },
            };
        };
    };
}
