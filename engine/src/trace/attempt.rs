//! How far each rule got in one e-graph, and what later rounds did to its results.

use rustc_hash::FxHashSet;

use super::Trace;
use crate::ir::{Body, Position};

/// Why a match of an arm gave no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Obstacle {
    /// The matched values do not have the rule's types.
    Types,
    /// This conjunct of the guard does not hold.
    Guard(&'static str),
    /// The pattern looks through a nondeterministic value that has other users.
    SharedChoice,
    /// The result cannot be built at these types, or in this place.
    Unbuilt,
    /// The result is what was matched, or was rewritten back to that.
    Unchanged,
    /// Only one arm may fire, and an earlier one did.
    Preceded,
}

/// A match of an arm that gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The term that it matched.
    pub term: String,
    /// Where that was read, or the instruction that it was made from.
    pub position: Position,
    /// The arm as written.
    pub arm: &'static str,
    /// The arm's line.
    pub line: u32,
    /// What stood in the way.
    pub obstacle: Obstacle,
}

/// How far one rule got.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The rule's name.
    pub rule: &'static str,
    /// How often its pattern matched but it gave no result.
    pub refused: u64,
    /// Each of those matches.
    pub refusals: Vec<Refusal>,
    /// How often it gave a result.
    pub fired: u64,
    /// How many of those results the output uses.
    pub used: u64,
    /// How many were chosen, and then changed or removed by later rewrites.
    pub superseded: u64,
    /// How many were chosen in a round that was thrown away.
    pub discarded: u64,
    pub(crate) uses: Vec<Use>,
}

/// A result in the output. An instruction keeps its position from round to round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    /// Unknown if the result is no instruction.
    pub(crate) position: Position,
    /// The function has had an instruction with that position since. A result that is placed in
    /// another block takes a position from there.
    pub(crate) was_seen: bool,
}

impl Trace {
    /// Records that what was extracted was not written back.
    pub(crate) fn discard(&mut self) {
        self.derivations.clear();
        for attempt in &mut self.attempts {
            attempt.discarded = attempt.used + attempt.superseded;
            (attempt.used, attempt.superseded) = (0, 0);
            attempt.uses.clear();
        }
    }

    /// Takes back the uses that `body` has lost. The rounds from `newest` on have just been
    /// written to it.
    pub(crate) fn revise(rounds: &mut [Trace], newest: usize, body: &Body) {
        if rounds.is_empty() {
            return;
        }
        let instructions = body.blocks.iter().flat_map(|block| &block.instructions);
        let present: FxHashSet<Position> = instructions.map(|&id| body[id].position).collect();
        let derivations = rounds[newest..].iter().flat_map(|round| &round.derivations);
        let changed: FxHashSet<Position> = derivations.map(|it| it.position).collect();
        for (index, round) in rounds.iter_mut().enumerate() {
            for attempt in &mut round.attempts {
                attempt.uses.retain_mut(|Use { position, was_seen }| {
                    let is_present = present.contains(position);
                    let is_lost =
                        *was_seen && !is_present || index < newest && changed.contains(position);
                    *was_seen |= is_present;
                    *position == Position::UNKNOWN || !is_lost
                });
                attempt.superseded += attempt.used - attempt.uses.len() as u64;
                attempt.used = attempt.uses.len() as u64;
            }
        }
    }
}
