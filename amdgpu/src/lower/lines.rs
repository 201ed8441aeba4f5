//! Numbers the source lines of a selected function. It takes the module's debug information, and
//! gives the line of each value, for translation to put on the instructions that it makes.

use eggfold_engine::ir::{Body, Position, Value};
use eggfold_engine::text::SourceLines;
use rustc_hash::FxHashMap;

use crate::target::mir::{LineId, Lines};

/// The function's table, and each value's line in it. Both are empty without debug information.
/// `start` is where the function was read.
pub(crate) fn number(body: &Body, start: Position, source: &SourceLines) -> (Lines, Vec<LineId>) {
    let mut lines = Lines::default();
    if source.files().is_empty() {
        return (lines, Vec::new());
    }
    // A function without a line must not go on with the last line of the one before it.
    lines.start = Some(source.get(start).unwrap_or_default());
    let mut known = FxHashMap::default();
    let number = |value: &Value| match source.get(value.position) {
        Some(line) => *known.entry(line).or_insert_with(|| lines.add(line)),
        None => LineId::default(),
    };
    let by_value = body.values.iter().map(number).collect();
    (lines, by_value)
}
