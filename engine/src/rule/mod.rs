//! Rules.

pub(crate) mod build;
pub(crate) mod types;
