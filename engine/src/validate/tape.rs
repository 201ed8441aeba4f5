//! Evaluates terms quickly. It takes all the terms that have been built and lays them out as
//! straight-line code, a *tape*. Given values for the variables, that gives the value of every
//! term, for one run or many at once.

use std::rc::Rc;

use crate::interpret::mask;
use crate::semantics::Bits;
use crate::semantics::primitive::Primitive;
use crate::semantics::term::{self, Term};

/// A tape that holds many runs at once, so that a step is decoded once for all of them.
pub(super) type Batch = Tape<u64, BATCH_ROWS>;
pub(super) const BATCH_ROWS: usize = 32;
/// A batch of more terms would take too much memory.
const MAX_BATCH_TERMS: usize = 1 << 16;

/// A set of the runs on a tape.
pub(super) type Rows = u32;

/// What a value is kept in.
pub(super) trait Word: Copy + PartialEq + Into<u128> {
    fn low(value: u128) -> Self;
}

impl Word for u128 {
    fn low(value: u128) -> u128 {
        value
    }
}

impl Word for u64 {
    fn low(value: u128) -> u64 {
        value as u64
    }
}

#[derive(Clone, Copy)]
struct Step {
    primitive: Primitive,
    /// The width of the first operand; zero for a variable.
    from: u32,
    width: u32,
    /// Where the values of its operands are. If it has fewer than three, the last one is repeated.
    slots: [usize; 3],
}

/// The terms that had been built when it was made, each with its value in `N` runs.
pub(super) struct Tape<W = u128, const N: usize = 1> {
    /// By slot. The constants come first.
    steps: Rc<[Step]>,
    constants: usize,
    values: Vec<[W; N]>,
}

impl Tape {
    pub(super) fn new() -> Tape {
        term::with_all(|terms| {
            let is_constant = |arg: &&Bits| arg.term().is_none();
            let mut known: Vec<u128> = (terms.iter().flat_map(|term| &term.args))
                .filter(is_constant)
                .filter_map(|arg| arg.known())
                .collect();
            known.sort_unstable();
            known.dedup();
            let slot = |operand: Bits| match operand.term() {
                Some(id) => known.len() + id.0 as usize,
                None => known.partition_point(|&it| Some(it) < operand.known()),
            };
            let step = |term: &Term| {
                let mut slots = [0; 3];
                for (index, &operand) in term.args.iter().enumerate() {
                    slots[index..].fill(slot(operand));
                }
                let from = term.args.first().map_or(0, |first| first.width());
                Step { primitive: term.primitive, from, width: term.width, slots }
            };
            let leaf = Step { primitive: Primitive::Variable, from: 0, width: 1, slots: [0; 3] };
            let steps = known.iter().map(|_| leaf).chain(terms.iter().map(step)).collect();
            let values = known.iter().map(|&it| [it]).chain(terms.iter().map(|_| [0])).collect();
            Tape { steps, constants: known.len(), values }
        })
    }

    /// The same terms for many runs, unless they are too wide or too many.
    pub(super) fn batch(&self) -> Option<Batch> {
        let fits = self.steps.len() <= MAX_BATCH_TERMS
            && self.steps.iter().all(|step| step.width.max(step.from) <= u64::BITS);
        fits.then(|| Tape {
            steps: self.steps.clone(),
            constants: self.constants,
            values: self.values.iter().map(|&[value]| [value as u64; BATCH_ROWS]).collect(),
        })
    }

    pub(super) fn get(&self, bits: Bits) -> u128 {
        self.column(bits)[0]
    }

    pub(super) fn holds(&self, truth: Bits) -> bool {
        self.get(truth) != 0
    }

    /// The present value of a term, as a constant.
    pub(super) fn constant(&self, bits: Bits) -> Bits {
        Bits::new(bits.width(), self.get(bits))
    }

    pub(super) fn set(&mut self, variable: Bits, value: u128) {
        self.set_in(0, variable, value);
    }

    /// The value of every term.
    pub(super) fn values(&mut self) -> &mut Vec<[u128; 1]> {
        &mut self.values
    }

    /// Brings every term up to date with the variables.
    pub(super) fn evaluate(&mut self) {
        (self.constants..self.steps.len()).for_each(|index| self.step(index));
    }
}

impl<W: Word, const N: usize> Tape<W, N> {
    const ALL: Rows = Rows::MAX >> (Rows::BITS - N as u32);

    fn slot(&self, bits: Bits) -> Option<usize> {
        bits.term().map(|id| self.constants + id.0 as usize)
    }

    fn column(&self, bits: Bits) -> [W; N] {
        let constant = || [W::low(bits.known().unwrap_or(0)); N];
        self.slot(bits).map_or_else(constant, |slot| self.values[slot])
    }

    pub(super) fn set_in(&mut self, row: usize, variable: Bits, value: u128) {
        if let Some(slot) = self.slot(variable) {
            self.values[slot][row] = W::low(value & mask(variable.width()));
        }
    }

    pub(super) fn run(&mut self, steps: &[usize]) {
        steps.iter().for_each(|&index| self.step(index));
    }

    /// Gives some variables the values of other terms, runs `steps` again, and returns the runs in
    /// which `truth` then holds.
    pub(super) fn rows_with(
        &mut self,
        truth: Bits,
        variables: &[Bits],
        terms: &[Bits],
        steps: &[usize],
    ) -> Rows {
        for (&variable, &term) in variables.iter().zip(terms) {
            if let Some(slot) = self.slot(variable) {
                self.values[slot] = self.column(term);
            }
        }
        self.run(steps);
        rows_at(&self.column(truth), 1)
    }

    #[inline(always)]
    fn step(&mut self, index: usize) {
        let Step { primitive, from, width, slots } = self.steps[index];
        if from == 0 {
            return;
        }
        let (earlier, later) = self.values.split_at_mut(index);
        let ([a, b, c], kept) = (slots.map(|slot| &earlier[slot]), mask(width));
        // Each primitive gets a loop of its own, in which it is a constant. So the compiler removes
        // the dispatch from that loop.
        macro_rules! each_row {
            ($primitive:expr) => {
                for (row, value) in later[0].iter_mut().enumerate() {
                    let operands = [a[row].into(), b[row].into(), c[row].into()];
                    *value = W::low($primitive.compute(operands, from, width) & kept);
                }
            };
        }
        macro_rules! specialized {
            ($($common:ident)*) => {
                match primitive {
                    $(Primitive::$common => each_row!(Primitive::$common),)*
                    Primitive::Extract { low } => each_row!(Primitive::Extract { low }),
                    other => each_row!(other),
                }
            };
        }
        specialized!(And Or Xor Add Sub Mul Equal ULess SLess Select ZeroExtend SignExtend Shl LShr);
    }

    /// The steps that some terms need.
    pub(super) fn cone(&self, roots: impl Iterator<Item = Bits>) -> Vec<usize> {
        let mut is_needed = vec![false; self.steps.len()];
        roots.filter_map(|root| self.slot(root)).for_each(|slot| is_needed[slot] = true);
        for (index, step) in self.steps.iter().enumerate().rev() {
            if is_needed[index] && step.from != 0 {
                step.slots.iter().for_each(|&operand| is_needed[operand] = true);
            }
        }
        (0..self.steps.len()).filter(|&it| is_needed[it] && self.steps[it].from != 0).collect()
    }

    /// Those of the steps that depend on some variables.
    pub(super) fn users(&self, variables: &[Bits], steps: &[usize]) -> Vec<usize> {
        let mut varies = self.marked(variables);
        let uses = |&index: &usize| {
            varies[index] = self.steps[index].slots.iter().fold(0, |any, &it| any | varies[it]);
            varies[index] != 0
        };
        steps.iter().copied().filter(uses).collect()
    }

    fn marked(&self, variables: &[Bits]) -> Vec<Rows> {
        let mut marks = vec![0; self.steps.len()];
        variables.iter().filter_map(|&it| self.slot(it)).for_each(|slot| marks[slot] = Self::ALL);
        marks
    }

    /// Finds what must be evaluated again when only the `open` variables change. It gives those of
    /// their `users` that `root` still depends on, and for each variable the runs in which it can
    /// affect `root`.
    pub(super) fn residue(
        &self,
        root: Bits,
        open: &[Bits],
        users: &[usize],
    ) -> (Vec<usize>, Vec<Rows>) {
        let mut varies = self.marked(open);
        let spread = |&index: &usize| {
            let paths = self.paths(&self.steps[index], &varies);
            varies[index] = paths[0] | paths[1] | paths[2];
            paths
        };
        let paths: Vec<[Rows; 3]> = users.iter().map(spread).collect();
        let (mut needed, mut steps) = (self.marked(&[root]), Vec::new());
        for (&index, paths) in users.iter().zip(paths).rev() {
            let rows = needed[index] & varies[index];
            if rows != 0 {
                steps.push(index);
                let operands = self.steps[index].slots.into_iter().zip(paths);
                operands.for_each(|(operand, path)| needed[operand] |= rows & path);
            }
        }
        steps.reverse();
        (steps, open.iter().map(|&it| self.slot(it).map_or(0, |slot| needed[slot])).collect())
    }

    /// For each operand of a step: the runs in which that operand varies, and the other operands do
    /// not already decide the result.
    #[inline]
    fn paths(&self, step: &Step, varies: &[Rows]) -> [Rows; 3] {
        let [a, b, c] = step.slots;
        let fixed_at = |slot: usize, value, other: Rows| match !varies[slot] & other {
            0 => 0,
            fixed => fixed & rows_at(&self.values[slot], value),
        };
        let absorbing = match step.primitive {
            Primitive::Select => {
                let chosen = |arm: usize, not| varies[arm] & !fixed_at(a, not, varies[arm]);
                return [varies[a], chosen(b, 0), chosen(c, 1)];
            }
            Primitive::And => 0,
            Primitive::Or => mask(step.width),
            _ => return [varies[a], varies[b], varies[c]],
        };
        let beside = |own: usize, other| varies[own] & !fixed_at(other, absorbing, varies[own]);
        [beside(a, b), beside(b, a), 0]
    }
}

#[inline]
fn rows_at<W: Word, const N: usize>(column: &[W; N], value: u128) -> Rows {
    column.iter().rev().fold(0, |rows, &it| rows << 1 | Rows::from(it == W::low(value)))
}
