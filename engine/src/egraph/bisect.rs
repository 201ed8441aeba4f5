//! Stops combining after a number of rewrites, to find the one that breaks a program.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::rule::{Arm, Rule};

/// A limit on the combines of every function together. It prints the last one that it allowed.
///
/// The count is repeatable only if the functions take turns in one thread. Constant folding,
/// legalization and selection are not counted.
pub struct Bisection {
    limit: u64,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    applied: u64,
    last: Option<(&'static Rule, &'static Arm)>,
    has_refused: bool,
}

impl Bisection {
    /// Allows the first `limit` rewrites.
    pub fn new(limit: u64) -> Bisection {
        Bisection { limit, progress: Mutex::default() }
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn allows(&self, rule: &'static Rule, arm: &'static Arm) -> bool {
        let mut progress = self.progress();
        progress.has_refused = progress.applied == self.limit;
        if !progress.has_refused {
            (progress.applied, progress.last) = (progress.applied + 1, Some((rule, arm)));
        }
        !progress.has_refused
    }
}

impl fmt::Display for Bisection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Progress { applied, last, has_refused } = *self.progress();
        let rest = if has_refused { "more were skipped" } else { "there are no more" };
        write!(f, "rewrites applied: {applied}; {rest}")?;
        last.into_iter().try_for_each(|(rule, arm)| {
            write!(
                f,
                "\nthe last: {}  {}:{}\n    {}",
                rule.name(),
                rule.file(),
                arm.line(),
                arm.text()
            )
        })
    }
}

impl fmt::Debug for Bisection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bisection({})", self.limit)
    }
}

/// Each counts for itself, so it equals no other.
impl PartialEq for Bisection {
    fn eq(&self, other: &Bisection) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Bisection {}
