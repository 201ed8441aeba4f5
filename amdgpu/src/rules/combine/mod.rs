//! The target's own combines.

mod halves;
mod legacy;
mod negation;
mod uniform;
