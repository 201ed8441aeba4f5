//! Intrinsics with more operands than an e-node holds, with their immediates packed into one.
//! Preparation rewrites DPP moves and exports into these ops, and selection rules match them.

use eggfold_engine::op_prelude::*;

/// [`update_dpp`](super::update_dpp()) with one constant. From bit 0, `fields` has the control in 16 bits,
/// the row mask and the bank mask in 4 each, and bound control in one.
#[op(effect = Convergent, variance = Divergent, immediates = [fields])]
pub fn dpp_move<T: AnyType>(old: T, source: T, fields: I32) -> T {}

/// Exports the lanes of a [`tuple4`](super::tuple4()). From bit 0, `fields` has the target in 8
/// bits, the mask of enabled lanes in 4, and one each for done, valid mask and compressed.
#[op(effect = Writes, shape = Whole, immediates = [fields], cost = 4)]
pub fn export_words(words: I32, fields: I32) {}
