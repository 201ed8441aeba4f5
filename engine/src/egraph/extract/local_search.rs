//! Changes one choice at a time while the exact, reference-counted total falls.

use super::Extraction;

/// The search may take this many steps for each class. Only a long chain of choices needs them all.
const WORK_PER_CLASS: usize = 12;
/// And this many more, so that a small function is searched to the end.
const SPARE_WORK: usize = 1 << 18;
/// A choice that needs more new references than this is not tried.
const MAX_CASCADE: usize = 256;

/// One trial of another choice.
#[derive(Default)]
struct Trial {
    stack: Vec<usize>,
    /// The class of each reference that it has added, and of each that it has dropped.
    added: Vec<usize>,
    dropped: Vec<usize>,
}

impl Extraction {
    /// Tries each other choice of each needed class, users first, until none is better.
    pub(super) fn search_locally(&mut self) {
        let mut work = self.classes.len() * WORK_PER_CLASS + SPARE_WORK;
        let (mut trial, mut has_improved) = (Trial::default(), true);
        while std::mem::take(&mut has_improved) {
            for rank in (0..self.order.len()).rev() {
                let class = usize::from(self.order[rank]);
                if !self.classes[class].has_rivals || self.classes[class].references == 0 {
                    continue;
                }
                for other in self.classes[class].choices() {
                    if other != self.classes[class].chosen && self.choices[other as usize].is_open {
                        has_improved |= self.switch_if_better(class, other, &mut trial);
                        let Some(left) = work.checked_sub(trial.added.len() + trial.dropped.len())
                        else {
                            return;
                        };
                        work = left;
                    }
                }
            }
        }
    }

    fn switch_if_better(&mut self, class: usize, to: u32, trial: &mut Trial) -> bool {
        trial.added.clear();
        trial.dropped.clear();
        let old = self.classes[class].chosen;
        // Adding first keeps what both choices need from being released and counted again.
        let is_better = self.take(to, trial).is_some_and(|added| added < self.release(old, trial));
        if is_better {
            self.classes[class].chosen = to;
        } else {
            trial.dropped.iter().for_each(|&class| self.classes[class].references += 1);
            trial.added.iter().for_each(|&class| self.classes[class].references -= 1);
        }
        is_better
    }

    /// Refers to a choice's operands. Gives its cost, with that of all that it makes needed.
    fn take(&mut self, choice: u32, trial: &mut Trial) -> Option<u64> {
        let mut total = self.visit(choice, trial);
        while let Some(index) = trial.stack.pop() {
            if trial.added.len() == MAX_CASCADE {
                trial.stack.clear();
                return None;
            }
            trial.added.push(index);
            self.classes[index].references += 1;
            if self.classes[index].references == 1 {
                total += self.visit(self.classes[index].chosen, trial);
            }
        }
        Some(total)
    }

    /// Lets go of a choice's operands. Gives its cost, with that of all that it alone needed.
    fn release(&mut self, choice: u32, trial: &mut Trial) -> u64 {
        let mut total = self.visit(choice, trial);
        while let Some(index) = trial.stack.pop() {
            trial.dropped.push(index);
            self.classes[index].references -= 1;
            if self.classes[index].references == 0 {
                total += self.visit(self.classes[index].chosen, trial);
            }
        }
        total
    }

    #[inline]
    fn visit(&self, choice: u32, trial: &mut Trial) -> u64 {
        let choice = &self.choices[choice as usize];
        choice.operands().for_each(|operand| trial.stack.push(operand));
        choice.cost.into()
    }
}
