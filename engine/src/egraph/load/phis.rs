//! Works out the known bits of a phi, for a back end, whose phis are leaves of the e-graph.
//!
//! It takes a phi whose forward operands are loaded. What comes around a loop is not loaded yet, so
//! it is judged by its shape: a counter keeps its alignment and its sign, and the test that repeats
//! the loop bounds it.

use egg::Id;

use super::Loader;
use crate::graph::{Facts, low_bits};
use crate::ir::{BlockId, Kind, ValueId};
use crate::op::Flags;
use crate::op::condition::names::{Ne, Slt, Ult};
use crate::ops::{add, icmp, lshr};
use crate::semantics::Bits;

impl Loader<'_, '_> {
    /// Adds what holds of all the operands of a phi to the facts of its leaf.
    pub(super) fn learn_of_phi(&mut self, phi: ValueId, class: Id) {
        let value = &self.body[phi];
        let (Kind::Phi(sources), true) = (&value.kind, value.ty.is_int()) else { return };
        let (mut known, mut repeated) = (None::<Facts>, Vec::new());
        for (&operand, &source) in value.operands.iter().zip(sources.iter()) {
            match self.facts_so_far(operand) {
                Some(facts) => known = Some(known.map_or(facts, |known| known.either(&facts))),
                None => repeated.push((operand, source)),
            }
        }
        let Some(start) = known else { return };
        let all = repeated.into_iter().fold(start, |all, (next, latch)| {
            all.either(&self.facts_around_loop(phi, &start, next, latch))
        });
        let facts = &mut self.function.rewriter.graph_mut().class_mut(class).facts;
        facts.zeros |= all.zeros;
        facts.ones |= all.ones;
        facts.sign_bits = facts.sign_bits.max(all.sign_bits);
        facts.settle();
    }

    /// What is known of a value, unless it is an instruction that is still to be loaded.
    fn facts_so_far(&mut self, value: ValueId) -> Option<Facts> {
        let is_given = matches!(self.body[value].kind, Kind::Constant(_) | Kind::Param(_));
        let class =
            if is_given { self.class(value) } else { self.function.classes[value.index()]? };
        Some(*self.function.graph().facts(class))
    }

    /// What holds of `next` whenever `latch` sends it to `phi`, by induction from `start`.
    fn facts_around_loop(
        &mut self,
        phi: ValueId,
        start: &Facts,
        next: ValueId,
        latch: BlockId,
    ) -> Facts {
        let (value, mut facts) = (&self.body[next], Facts::unknown(start.ty));
        // With other ways around the loop, the phi may not be as its start was.
        if self.body[phi].operands.len() != 2 {
            return facts;
        }
        let (sign, mut stride) = (1 << (start.width() - 1), None);
        match value.operands[..] {
            [counter, step] | [step, counter] if counter == phi && value.op() == Some(add::OP) => {
                if let Some(step) = self.facts_so_far(step) {
                    facts.zeros = low_bits((step.zeros & start.zeros).trailing_ones());
                    if value.flags.contains(Flags::NSW) {
                        facts.zeros |= step.zeros & start.zeros & sign;
                    }
                    stride = step.value();
                }
            }
            [shifted, _] if shifted == phi && value.op() == Some(lshr::OP) => {
                facts.bound_by(start.max());
            }
            _ => {}
        }
        if let Some((predicate, limit)) = self.repeat_condition(next, latch) {
            let is_reached = || {
                let distance = limit.value()?.checked_sub(start.value()?)?;
                Some(distance > 0 && distance.checked_rem(stride?)? == 0)
            };
            let is_below = predicate == Ult.code()
                || (predicate == Slt.code() && facts.zeros & sign != 0)
                || (predicate == Ne.code() && is_reached() == Some(true));
            if is_below {
                facts.bound_by(limit.max().saturating_sub(1));
            }
        }
        if let Some(((predicate, limit), stride)) = self.repeat_condition(phi, latch).zip(stride)
            && (predicate == Ult.code() || (predicate == Slt.code() && facts.zeros & sign != 0))
        {
            facts.bound_by(limit.max().saturating_sub(1).saturating_add(stride));
        }
        facts.settle();
        facts
    }

    /// How `tested` compares with a limit whenever `latch` branches to the block that is being loaded.
    fn repeat_condition(&mut self, tested: ValueId, latch: BlockId) -> Option<(u128, Facts)> {
        let branch = &self.body[*self.body[latch].instructions.last()?];
        let Kind::Branch([then, otherwise]) = branch.kind else { return None };
        let test = &self.body[branch.operands[0]];
        let (&[predicate, left, right], true) =
            (&test.operands[..], test.op() == Some(icmp::OP) && then != otherwise)
        else {
            return None;
        };
        let predicate = Bits::new(4, self.body[predicate].bits()?);
        let predicate = if then == self.block { predicate } else { predicate.inverse() };
        let (predicate, limit) = match [left, right].map(|it| it == tested) {
            [true, _] => (predicate, right),
            [_, true] => (predicate.swapped(), left),
            _ => return None,
        };
        Some((predicate.known()?, self.facts_so_far(limit)?))
    }
}
