//! Rewrites the end of a loop, so that counting takes few instructions and no copies.

use eggfold_engine::ir::{Kind, Type, ValueId};
use eggfold_engine::op::Flags;
use eggfold_engine::op_prelude::{Eq, Ne};
use eggfold_engine::ops::{add, icmp, sub, uadd_overflows};

use super::{Counter, Editor, Shape};

/// The comparison with an invariant that decides at the latch whether a loop repeats.
#[derive(Clone, Copy)]
pub(super) struct ExitTest {
    branch: ValueId,
    comparison: ValueId,
    pub(super) tested: ValueId,
    pub(super) limit: ValueId,
    /// The loop ends when the two are equal, and only then.
    ends_if_equal: bool,
}

impl Editor<'_> {
    pub(super) fn exit_test(&self, shape: &Shape) -> Option<ExitTest> {
        let body = &self.builder;
        let branch = *body[shape.latch].instructions.last()?;
        let Kind::Branch([then, _]) = body[branch].kind else { return None };
        let comparison = body[branch].operands[0];
        let (Some(op), &[predicate, left, right]) =
            (body[comparison].op(), &body[comparison].operands[..])
        else {
            return None;
        };
        let (tested, limit) =
            if self.is_outside(right, shape) { (left, right) } else { (right, left) };
        let ending = if then == shape.header { Ne.code() } else { Eq.code() };
        let ends_if_equal = body[predicate].bits() == Some(ending);
        (op == icmp::OP && self.is_outside(limit, shape)).then_some(ExitTest {
            branch,
            comparison,
            tested,
            limit,
            ends_if_equal,
        })
    }

    pub(super) fn improve_exit(&mut self, shape: &Shape) {
        let counters = self.counters(shape);
        let test = self.exit_test(shape).filter(|test| self.uses(test.comparison) == 1);
        let is_tested = |counter: &Counter| test.is_some_and(|it| it.tested == counter.next);
        // A counter that steps while its old value is still needed takes a second register and a copy.
        let mut last: Vec<ValueId> = counters
            .iter()
            .filter(|counter| self.uses(counter.next) == 1 + u32::from(is_tested(counter)))
            .map(|counter| counter.next)
            .chain(test.map(|test| test.comparison))
            .filter(|id| self.homes[id.index()] == Some(shape.latch))
            .collect();
        let instructions = &mut self.builder[shape.latch].instructions;
        let moved: rustc_hash::FxHashSet<ValueId> = last.iter().copied().collect();
        last.extend(instructions.pop());
        instructions.retain(|id| !moved.contains(id));
        instructions.extend(last);

        let Some(test) = test.filter(|test| test.ends_if_equal) else { return };
        match counters.iter().find(|it| [it.phi, it.next].contains(&test.tested)) {
            Some(counter) if self.only_counts(shape, counter, test) => {
                self.count_to_carry(shape, counter, test)
            }
            Some(counter) if counter.phi == test.tested => self.test_next(shape, counter, test),
            _ => {}
        }
    }

    /// Whether a scalar counter does nothing but end the loop, which it does in the iteration in which
    /// less than a step is left.
    fn only_counts(&self, shape: &Shape, counter: &Counter, test: ExitTest) -> bool {
        let Some(step) = self.builder.signed(counter.step) else { return false };
        // A longer step might pass the limit. It cannot if it would then have to wrap.
        let flags = self.builder[counter.next].flags;
        let cannot_wrap = flags.contains(Flags::NSW) || (step > 0 && flags.contains(Flags::NUW));
        let must_arrive = step.abs() == 1 || (step != 0 && cannot_wrap && shape.exits == 1);
        must_arrive
            && self.builder[counter.phi].ty == Type::I32
            && self.is_scalar(counter.phi)
            && self.is_scalar(test.limit)
            && self.uses(counter.phi) + self.uses(counter.next) == 3
    }

    /// Counts up to a carry instead, so that the sum sets `scc` and no comparison is needed.
    fn count_to_carry(&mut self, shape: &Shape, counter: &Counter, test: ExitTest) {
        let (preheader, step) = (shape.preheader, self.builder.signed(counter.step).unwrap_or(1));
        let first = match test.tested == counter.next {
            true => self.append(preheader, add::OP, Type::I32, &[counter.start, counter.step]),
            false => counter.start,
        };
        // The distance to the limit, with its bits inverted.
        let (from, to) = if step > 0 { (first, test.limit) } else { (test.limit, first) };
        let [ones, stride] =
            [u128::MAX, step.unsigned_abs()].map(|it| self.builder.bits(Type::I32, it));
        let before = self.append(preheader, add::OP, Type::I32, &[from, ones]);
        let start = self.append(preheader, sub::OP, Type::I32, &[before, to]);
        let new = self.add_counter(shape, start, stride);
        let carry = self.append(shape.latch, uadd_overflows::OP, Type::I1, &[new.phi, stride]);
        let branch = &mut self.builder[test.branch];
        branch.operands[0] = carry;
        if branch.successors()[0] == shape.header {
            branch.successors_mut().reverse();
        }
        for dead in [counter.phi, counter.next, test.comparison] {
            if let Some(home) = self.homes[dead.index()] {
                self.builder[home].instructions.retain(|&id| id != dead);
            }
        }
    }

    /// Tests the new value of a counter, so that the old one is dead by then.
    fn test_next(&mut self, shape: &Shape, counter: &Counter, test: ExitTest) {
        let (ty, predicate) =
            (self.builder[counter.phi].ty, self.builder[test.comparison].operands[0]);
        let limit = self.append(shape.preheader, add::OP, ty, &[test.limit, counter.step]);
        // The last step may wrap, which did not matter while nothing read its result.
        self.builder[counter.next].flags = Flags::NONE;
        let comparison =
            self.append(shape.latch, icmp::OP, Type::I1, &[predicate, counter.next, limit]);
        self.builder[test.branch].operands[0] = comparison;
    }
}
