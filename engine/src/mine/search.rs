//! Looks for cheaper expressions that have the value of a cut.
//!
//! It takes a cut and priced ops, and gives the cheapest results that agree with the cut on many
//! inputs. Results are enumerated from the leaves up, and those of one op are kept in a table, one
//! for each behaviour. A result of two or three ops is computed on a single input, which nearly
//! always rejects it. A last op that only masks, shifts or extends is not enumerated: the search
//! aims at what its operand would have to be.

use rustc_hash::FxHashSet;

use super::condition::samples;
use super::cut::Cut;
use super::expr::{Expr, Form, Run};
use super::vocabulary::{Template, constants};
use crate::graph::low_bits;
use crate::ir::Type;
use crate::op::{Op, Scalar};
use crate::ops;
use crate::semantics::Bits;

/// Inputs, and the value of the cut on them.
type Sample = (Vec<Scalar>, u64);

/// How many inputs a result must agree on, and on how many of them the table has each value.
const SAMPLES: usize = 384;
const ROWS: usize = 16;
/// How many times as long an op on floats takes.
const FLOAT_STEPS: usize = 8;
/// What it counts for to try a result on all the inputs.
const CHECK_STEPS: usize = 200;
/// The most results of one cost that are worth telling apart by their real price.
const MOST_RESULTS: usize = 12;

/// How far a cut is searched.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    /// For one op of one or two operands, and a last one that needs no search.
    Glance,
    Full,
}

/// How many ops are computed for one cut at most.
const MOST_STEPS: usize = 2_500_000;
/// How many rounds a glance has.
const GLANCE: usize = 2;

type Column = [u64; ROWS];

struct Entry {
    expr: Expr,
    cost: u64,
    /// One bit for each input that it reads.
    inputs: u8,
    values: Column,
}

/// What the root, or the first operand of a last op, must be.
struct Goal {
    ty: Type,
    values: Column,
    /// The bits that matter.
    mask: u64,
    /// The last op with its other operands, and its cost.
    finish: Option<(Op, Vec<Expr>)>,
    cost: u64,
}

/// Which entries of the table may fill a hole.
#[derive(Clone, Copy, PartialEq)]
enum Pool {
    /// The inputs and the parts of the cut.
    Given,
    /// Those and the likely constants.
    Leaves,
    /// Those of them that cost nothing.
    Free,
    Unlikely,
    /// One op of one or two free operands.
    Narrow,
    /// One op of three, or on a part that has a cost.
    Wide,
}

impl Pool {
    fn has(self, own: Pool, entry: &Entry) -> bool {
        match (self, own) {
            (Pool::Leaves, Pool::Given) => true,
            (Pool::Free, Pool::Given | Pool::Leaves) => entry.cost == 0,
            _ => self == own,
        }
    }

    /// Whether another round has the two the other way round, which will do for an op that commutes.
    fn is_later_than(self, other: Pool) -> bool {
        use Pool::*;
        matches!((self, other), (Leaves | Unlikely, Given) | (Leaves | Free, Narrow | Wide))
    }
}

/// The pools of each round, the likeliest to pay first, and where its results are kept.
const ROUNDS: &[(&[Pool], Option<Pool>)] = {
    use Pool::*;
    &[
        (&[Given], Some(Narrow)),
        (&[Leaves, Leaves], Some(Narrow)),
        (&[Given, Unlikely], None),
        (&[Unlikely, Given], None),
        (&[Leaves, Leaves, Leaves], None),
        (&[Narrow], None),
        (&[Narrow, Leaves], None),
        (&[Leaves, Narrow], None),
        (&[Wide], None),
        (&[Wide, Leaves], None),
        (&[Leaves, Wide], None),
        (&[Free, Narrow, Free], None),
        (&[Narrow, Free, Free], None),
        (&[Free, Free, Narrow], None),
        (&[Narrow, Narrow], None),
        (&[Given, Wide, Leaves], None),
        (&[Given, Leaves, Wide], None),
        (&[Given, Given, Leaves], Some(Wide)),
        (&[Given, Leaves, Given], Some(Wide)),
        (&[Leaves, Given, Given], Some(Wide)),
        (&[Wide], None),
        (&[Wide, Leaves], None),
        (&[Leaves, Wide], None),
        (&[Narrow, Narrow, Leaves], None),
        (&[Narrow, Leaves, Narrow], None),
    ]
};

struct Search<'a> {
    cut: &'a Cut,
    templates: &'a [(Template, u64)],
    samples: Vec<Vec<Scalar>>,
    table: Vec<(Pool, Entry)>,
    behaviours: FxHashSet<(Type, Column)>,
    goals: Vec<Goal>,
    /// One bit for each input that the root is seen to depend on.
    needed: u8,
    /// The most that a result may cost. It falls to that of the cheapest so far.
    limit: u64,
    results: Vec<Expr>,
    steps: usize,
}

/// The cheapest results that cost no more than `limit`. Each part of the cut comes with its cost.
pub(super) fn search(
    cut: &Cut,
    templates: &[(Template, u64)],
    part_costs: &[u64],
    limit: u64,
    depth: Depth,
) -> Vec<Expr> {
    let mut search = Search {
        cut,
        templates,
        samples: samples(&cut.pattern, &[], &cut.facts).take(SAMPLES).collect(),
        table: Vec::new(),
        behaviours: FxHashSet::default(),
        goals: Vec::new(),
        needed: 0,
        limit,
        results: Vec::new(),
        steps: 0,
    };
    if search.start(part_costs).is_some() {
        for &(pools, kept) in if depth == Depth::Glance { &ROUNDS[..GLANCE] } else { ROUNDS } {
            let kept = kept.filter(|_| depth == Depth::Full);
            for (template, cost) in templates {
                search.round(template, *cost, pools, kept);
            }
        }
    }
    search.results
}

fn word(bits: Bits) -> u64 {
    bits.known().unwrap_or(0) as u64
}

impl Search<'_> {
    /// The root's value, if it is one that a result must have bit for bit.
    fn root(&self, inputs: &[Scalar]) -> Option<u64> {
        let root = Run::new(&self.cut.pattern, inputs, &[], self.cut.mode)?.root();
        let is_open = inputs.iter().chain([&root]).any(|it| it.poison.is_true())
            || root.ty.is_float() && root.bits.is_nan().is_true();
        (!is_open).then(|| word(root.bits))
    }

    /// Chooses the table's inputs, sets the goals, and enters the leaves.
    fn start(&mut self, part_costs: &[u64]) -> Option<()> {
        let (pattern, mode) = (&self.cut.pattern, self.cut.mode);
        let defined = |inputs: &Vec<Scalar>| Some((inputs.clone(), self.root(inputs)?));
        let defined: Vec<Sample> = self.samples.iter().filter_map(defined).collect();
        let rows = telling_rows(&defined)?.map(|row| &defined[row]);
        for input in 0..self.cut.uniformities.len() {
            let matters = |(row, other): (&&Sample, &Sample)| {
                let mut changed = row.0.clone();
                changed[input] = other.0[input];
                self.root(&changed).is_some_and(|value| value != row.1)
            };
            self.needed |=
                u8::from(rows.iter().cycle().zip(&defined).take(64).any(matters)) << input;
        }
        let values: Vec<u64> = defined.iter().map(|it| it.1).collect();
        self.aim(&rows.map(|row| row.1), &values);

        for (index, ty) in pattern.inputs().into_iter().enumerate() {
            let (expr, values) =
                (Expr::new(ty, Form::Input(index)), rows.map(|it| word(it.0[index].bits)));
            self.enter(Pool::Given, Entry { expr, cost: 0, inputs: 1 << index, values });
        }
        let runs = rows.iter().map(|row| Run::new(pattern, &row.0, &[], mode));
        let runs: Vec<Run<'_>> = runs.collect::<Option<_>>()?;
        let parts = pattern.parts();
        for (index, part) in parts.iter().enumerate().skip(1).rev() {
            let values = std::array::from_fn(|row| word(runs[row].parts[index].bits));
            let (expr, cost) = (Expr::new(part.ty, Form::Part(index)), part_costs[index]);
            self.enter(Pool::Given, Entry { expr, cost, inputs: inputs_of(part, &parts), values });
        }
        let mut types = pattern.types();
        types.extend((!types.contains(&Type::I1)).then_some(Type::I1));
        for ty in types {
            for (pool, list) in
                [Pool::Leaves, Pool::Unlikely].into_iter().zip(constants(pattern, ty))
            {
                for bits in list {
                    let (expr, values) = (Expr::literal(ty, bits), [bits as u64; ROWS]);
                    self.enter(pool, Entry { expr, cost: 0, inputs: 0, values });
                }
            }
        }
        Some(())
    }

    fn cost_of(&self, op: Op, ty: Type, first: Type) -> Option<u64> {
        let is_it = |it: &Expr| it.op() == Some(op) && it.ty == ty && it.operands()[0].ty == first;
        self.templates.iter().find(|it| is_it(&it.0.0)).map(|it| it.1)
    }

    /// Sets the goals for a root that has these values in the table, and `all` those on any input.
    fn aim(&mut self, root: &Column, all: &[u64]) {
        let (ty, width) = (self.cut.pattern.ty, self.cut.pattern.ty.scalar_bits());
        let every = low_bits(width) as u64;
        let mut goals = vec![Goal { ty, values: *root, mask: every, finish: None, cost: 0 }];
        let mut add = |op: Op, of: Type, others: &[u64], mask: u64, undo: &dyn Fn(u64) -> u64| {
            let others = others.iter().map(|&it| Expr::literal(ty, it.into())).collect();
            goals.extend(self.cost_of(op, ty, of).map(|cost| Goal {
                ty: of,
                values: root.map(undo),
                mask,
                finish: Some((op, others)),
                cost,
            }));
        };
        let ever = all.iter().fold(0, |ever, value| ever | value);
        let always = all.iter().fold(every, |always, value| always & value);
        if ty.is_int() && ty != Type::I1 && ever != always {
            let (low, high) = (ever.trailing_zeros(), ever.leading_zeros() + width - u64::BITS);
            for narrow in self.cut.pattern.types().into_iter().chain([Type::I1]) {
                if narrow.is_int() && narrow.scalar_bits() < width {
                    let mask = low_bits(narrow.scalar_bits()) as u64;
                    let op = if ever <= mask { ops::zext::OP } else { ops::sext::OP };
                    let extends = |it: &u64| it & !(mask >> 1) == 0 || it | mask >> 1 == every;
                    if ever <= mask || all.iter().all(extends) {
                        add(op, narrow, &[], mask, &|it| it);
                    }
                }
            }
            if ever != every {
                add(ops::and::OP, ty, &[ever], ever, &|it| it);
            }
            if always != 0 {
                add(ops::or::OP, ty, &[always], every & !always, &|it| it);
            }
            if low > 0 {
                add(ops::shl::OP, ty, &[low.into()], every >> low, &|it| it >> low);
            }
            if high > 0 {
                add(ops::lshr::OP, ty, &[high.into()], every << high & every, &|it| it << high);
            }
        }
        let is_finite =
            |&it: &u64| !ty.is_float() || Bits::new(width, it.into()).is_finite().is_true();
        if let Some(&other) = all.iter().find(|&&it| it != root[0])
            && all.iter().all(|it| (*it == root[0] || *it == other) && is_finite(it))
            && ty != Type::I1
        {
            add(ops::select::OP, Type::I1, &[root[0], other], 1, &|it| (it == root[0]).into());
        }
        self.goals = goals;
        if ever == always && is_finite(&ever) {
            self.check(Expr::literal(ty, ever.into()), 0);
        }
    }

    /// Adds an entry to the table, unless one has its values already.
    fn enter(&mut self, pool: Pool, entry: Entry) {
        let Entry { cost, values, .. } = entry;
        // A part may be poison where an op with the same bits is not, and may cost more.
        let is_part = matches!(entry.expr.form, Form::Part(_));
        if !is_part && !self.behaviours.insert((entry.expr.ty, values)) {
            return;
        }

        if entry.inputs != 0 {
            let offer = self.offer(entry.expr.ty, cost, &|row| values[row], &|| entry.expr.clone());
            if let Some((result, cost)) = offer {
                self.check(result, cost);
            }
            self.offer_with_constant(&entry);
        }
        self.table.push((pool, entry));
    }

    /// Tries an entry with the constant that would make up its difference from the root.
    fn offer_with_constant(&mut self, entry: &Entry) {
        let Goal { ty, values, mask, .. } = self.goals[0];
        if entry.expr.ty != ty || !ty.is_int() {
            return;
        }
        for op in [ops::add::OP, ops::xor::OP, ops::sub::OP] {
            let constant = |row: usize| match op {
                _ if op == ops::add::OP => values[row].wrapping_sub(entry.values[row]) & mask,
                _ if op == ops::sub::OP => values[row].wrapping_add(entry.values[row]) & mask,
                _ => values[row] ^ entry.values[row],
            };
            if (1..ROWS).all(|row| constant(row) == constant(0))
                && let Some(cost) = self.cost_of(op, ty, ty)
            {
                let mut operands = vec![entry.expr.clone(), Expr::literal(ty, constant(0).into())];
                operands.rotate_left(usize::from(op == ops::sub::OP));
                self.check(Expr::apply(op, ty, operands), entry.cost + cost);
            }
        }
    }

    /// The result and its cost, if an expression with these values reaches a goal.
    #[inline]
    fn offer(
        &self,
        ty: Type,
        cost: u64,
        value: &impl Fn(usize) -> u64,
        expr: &impl Fn() -> Expr,
    ) -> Option<(Expr, u64)> {
        let first = value(0);
        let goal = self.goals.iter().find(|goal| {
            (first ^ goal.values[0]) & goal.mask == 0
                && goal.ty == ty
                && cost + goal.cost <= self.limit
                && (1..ROWS).all(|row| (value(row) ^ goal.values[row]) & goal.mask == 0)
        })?;
        let result = match &goal.finish {
            Some((op, others)) => {
                Expr::apply(*op, self.cut.pattern.ty, [&[expr()], &others[..]].concat())
            }
            None => expr(),
        };
        Some((result, cost + goal.cost))
    }

    /// Keeps a result if it agrees with the cut on all the inputs.
    fn check(&mut self, result: Expr, cost: u64) {
        let is_wanted =
            cost < self.limit || cost == self.limit && self.results.len() < MOST_RESULTS;
        if !is_wanted || self.results.contains(&result) {
            return;
        }
        self.steps += CHECK_STEPS;
        let differs = |inputs: &Vec<Scalar>| {
            Run::new(&self.cut.pattern, inputs, &[], self.cut.mode)
                .is_some_and(|mut run| !run.allows(&result))
        };
        match self.samples.iter().position(differs) {
            // What refutes one result is likely to refute the next.
            Some(index) => self.samples[..=index].rotate_right(1),
            None => {
                if cost < self.limit {
                    self.results.clear();
                }
                self.limit = cost;
                self.results.push(result);
            }
        }
    }

    /// Tries one op on every choice of operands from some pools.
    fn round(&mut self, template: &Template, cost: u64, pools: &[Pool], kept: Option<Pool>) {
        let (ty, mode) = (template.0.ty, self.cut.mode);
        let operands = template.0.operands().iter().filter(|it| matches!(it.form, Form::Input(_)));
        let holes: Vec<Type> = operands.map(|operand| operand.ty).collect();
        // Only a further op makes use of what is kept.
        let kept = kept.filter(|_| cost < self.limit);
        let finishes = self.goals.iter().filter(|goal| goal.ty == ty).map(|goal| goal.cost);
        let Some(finish) = kept.map(|_| 0).or(finishes.min()) else { return };
        let is_mirrored = template.commutes()
            && matches!(pools, [first, second, ..] if first.is_later_than(*second));
        if holes.len() != pools.len() || cost + finish > self.limit || is_mirrored {
            return;
        }
        if self.steps > MOST_STEPS {
            return;
        }
        let has_floats = holes.iter().any(|ty| ty.is_float());
        let steps = if has_floats { FLOAT_STEPS } else { 1 };
        let members = |hole: usize| -> Vec<(usize, u64, u8)> {
            let Some(&pool) = pools.get(hole) else { return vec![(0, 0, 0)] };
            let entries = self.table.iter().enumerate();
            let entries = entries.filter(|(_, (own, entry))| {
                pool.has(*own, entry)
                    && entry.expr.ty == holes[hole]
                    && cost + entry.cost <= self.limit
            });
            entries.map(|(index, (_, entry))| (index, entry.cost, entry.inputs)).collect()
        };
        let [firsts, seconds, thirds] = [0, 1, 2].map(members);
        let is_symmetric = template.commutes() && pools[0] == pools[1];
        for a in &firsts {
            for b in seconds.iter().filter(|b| !is_symmetric || b.0 >= a.0) {
                self.steps += 1;
                if self.steps > MOST_STEPS {
                    return;
                }
                for c in &thirds {
                    let (on_parts, inputs) = (a.1 + b.1 + c.1, a.2 | b.2 | c.2);
                    let cost = cost + on_parts;
                    let is_whole = inputs & self.needed == self.needed;
                    if cost + finish > self.limit || inputs == 0 || !(is_whole || kept.is_some()) {
                        continue;
                    }
                    let [a, b, c] = [&self.table[a.0].1, &self.table[b.0].1, &self.table[c.0].1];
                    let value = |row: usize| {
                        template.compute([a.values[row], b.values[row], c.values[row]], mode)
                    };
                    let expr =
                        || template.filled(&[a.expr.clone(), b.expr.clone(), c.expr.clone()]);
                    let offer = self.offer(ty, cost, &value, &expr);
                    let entry = kept.and_then(|pool| {
                        let values = std::array::from_fn(value);
                        let is_new = values.iter().any(|&it| it != values[0])
                            && !self.behaviours.contains(&(ty, values));
                        let pool = if on_parts > 0 { Pool::Wide } else { pool };
                        is_new.then(|| (pool, Entry { expr: expr(), cost, inputs, values }))
                    });
                    self.steps += if kept.is_some() { steps * ROWS } else { steps };
                    if let Some((result, cost)) = offer {
                        self.check(result, cost);
                    }
                    if let Some((pool, entry)) = entry {
                        self.enter(pool, entry);
                    }
                }
            }
        }
    }
}

/// One bit for each input under a part.
fn inputs_of(part: &Expr, parts: &[&Expr]) -> u8 {
    part.nodes().iter().fold(0, |inputs, node| match node.form {
        Form::Input(index) => inputs | 1 << index,
        Form::Part(index) => inputs | inputs_of(parts[index], parts),
        _ => inputs,
    })
}

/// The samples that tell most: irregular ones, at which the root has as many values as possible.
fn telling_rows(samples: &[(Vec<Scalar>, u64)]) -> Option<[usize; ROWS]> {
    let changes = |bits: u64| (bits ^ bits >> 1).count_ones();
    let mut order: Vec<usize> = (0..samples.len()).collect();
    let first = order.iter().copied().max_by_key(|&index| {
        let (inputs, root) = &samples[index];
        4 * changes(*root) + inputs.iter().map(|it| changes(word(it.bits))).sum::<u32>()
    })?;
    order.swap(0, first);
    let mut met = rustc_hash::FxHashMap::default();
    let mut ranked: Vec<(usize, usize)> = Vec::new();
    for index in order {
        let earlier: &mut usize = met.entry(samples[index].1).or_default();
        ranked.push((*earlier, index));
        *earlier += 1;
    }
    ranked.sort_by_key(|it| it.0);
    Some(std::array::from_fn(|row| ranked[row % ranked.len()].1))
}
