//! How long each stage took.
//!
//! It takes a stage's name and its work, and gives the total time of each stage.

use std::ops::AddAssign;
use std::time::{Duration, Instant};

/// The time of each stage, added up over functions and so over threads.
#[derive(Clone, Debug, Default)]
pub struct Times(Vec<(&'static str, Duration)>);

/// The time of one stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageTime {
    /// The stage's name, which is for people and may change.
    pub stage: &'static str,
    /// How long it took.
    pub time: Duration,
}

impl Times {
    /// Does some work, and counts its time towards a stage.
    pub fn measure<R>(&mut self, stage: &'static str, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = work();
        self.add(stage, start.elapsed());
        result
    }

    /// The stages, in the order in which they were first measured.
    pub fn iter(&self) -> impl Iterator<Item = StageTime> {
        self.stages().map(|(stage, time)| StageTime { stage, time })
    }

    /// [`Times::iter`], as tuples.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        self.0.iter().copied()
    }

    fn add(&mut self, stage: &'static str, time: Duration) {
        match self.0.iter_mut().find(|(known, _)| *known == stage) {
            Some((_, total)) => *total += time,
            None => self.0.push((stage, time)),
        }
    }
}

impl AddAssign<&Times> for Times {
    fn add_assign(&mut self, other: &Times) {
        other.stages().for_each(|(stage, time)| self.add(stage, time));
    }
}
