//! The target's own combines. Like the generic ones, they rewrite ops into simpler or cheaper ops
//! while a function is loaded into the e-graph, before legalization and selection.

mod halves;
mod legacy;
mod negation;
mod regroup;
mod tests_of_masks;
