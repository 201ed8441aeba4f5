//! Tracks register pressure while the spiller works. It takes the number of live registers at each
//! point, lowers it over each range that is spilled, and gives the peak of any range.

use std::ops::Range;

/// A segment tree, so that a long range costs little more than a short one.
pub(super) struct Pressure {
    /// By tree node: the highest pressure at any slot under it, before subtracting what `taken` has
    /// for its ancestors.
    peaks: Vec<u32>,
    /// By tree node: the number of registers that have been subtracted from all slots under it at
    /// once.
    taken: Vec<u32>,
}

impl Pressure {
    pub(super) fn new(by_slot: &[u32]) -> Pressure {
        let leaves = by_slot.len().next_power_of_two();
        let mut peaks = vec![0; 2 * leaves];
        peaks[leaves..][..by_slot.len()].copy_from_slice(by_slot);
        (1..leaves).rev().for_each(|node| peaks[node] = peaks[2 * node].max(peaks[2 * node + 1]));
        Pressure { peaks, taken: vec![0; 2 * leaves] }
    }

    /// The most at any of these slots.
    pub(super) fn peak(&self, slots: &Range<usize>) -> u32 {
        self.peak_under(1, 0..self.peaks.len() / 2, slots)
    }

    /// Takes away one register that is live at these slots.
    pub(super) fn lower(&mut self, slots: &Range<usize>) {
        self.lower_under(1, 0..self.peaks.len() / 2, slots);
    }

    fn peak_under(&self, node: usize, span: Range<usize>, slots: &Range<usize>) -> u32 {
        match Cover::of(&span, slots) {
            Cover::None => 0,
            Cover::Whole => self.peaks[node],
            Cover::Part([low, high]) => {
                let below = self.peak_under(2 * node, low, slots);
                below.max(self.peak_under(2 * node + 1, high, slots)) - self.taken[node]
            }
        }
    }

    fn lower_under(&mut self, node: usize, span: Range<usize>, slots: &Range<usize>) {
        match Cover::of(&span, slots) {
            Cover::None => {}
            Cover::Whole => {
                self.peaks[node] -= 1;
                self.taken[node] += 1;
            }
            Cover::Part([low, high]) => {
                self.lower_under(2 * node, low, slots);
                self.lower_under(2 * node + 1, high, slots);
                let below = self.peaks[2 * node].max(self.peaks[2 * node + 1]);
                self.peaks[node] = below - self.taken[node];
            }
        }
    }
}

/// How much of a node's span some slots cover.
enum Cover {
    None,
    Whole,
    /// With the spans of its children.
    Part([Range<usize>; 2]),
}

impl Cover {
    fn of(span: &Range<usize>, slots: &Range<usize>) -> Cover {
        let middle = span.start.midpoint(span.end);
        match () {
            _ if slots.end <= span.start || span.end <= slots.start => Cover::None,
            _ if slots.start <= span.start && span.end <= slots.end => Cover::Whole,
            _ => Cover::Part([span.start..middle, middle..span.end]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn peaks_are_those_of_a_plain_list() {
        let mut plain: Vec<u32> = (0..77).map(|slot| 200 + slot * 37 % 23).collect();
        let mut pressure = Pressure::new(&plain);
        let range = |seed: usize| seed * 13 % 60..seed * 13 % 60 + 1 + seed * 7 % 17;
        for seed in 0..200 {
            pressure.lower(&range(seed));
            plain[range(seed)].iter_mut().for_each(|live| *live -= 1);
            let asked = range(seed * 5 + 3);
            assert_eq!(Some(&pressure.peak(&asked)), plain[asked].iter().max());
        }
    }
}
