//! Logic on up to four values: finds its truth table, and the smallest formula for that which
//! reads each value once.
//!
//! An input is 0, 1 or poison, so a table has 81 rows, and a formula may use `select` for `and`
//! and `or` exactly where the original kept poison out.

use std::rc::Rc;

use egg::Id;
use smallvec::SmallVec;

use crate::egraph::Graph;
use crate::egraph::rewrite::Rewriter;
use crate::ir::Type;
use crate::op::Op;
use crate::ops::*;

const INPUTS: usize = 4;
const ROWS: u128 = (1 << 81) - 1;
/// Deep cuts see more, and shallow ones have fewer inputs.
const DEPTHS: [u32; 4] = [6, 4, 3, 2];
/// The formulas that are kept for each part of a function.
const BEAM: usize = 12;

/// The rows in which a value is set, and those in which it is poison.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Table {
    ones: u128,
    poison: u128,
}

const fn stride(input: usize) -> u32 {
    3u32.pow(input as u32)
}

/// For each input, the rows in which it is 0. It is 1 one stride on, and poison two.
const CLEAR: [u128; INPUTS] = {
    let (mut rows, mut at) = ([0; INPUTS], 0);
    while at < 81 * INPUTS {
        let (input, row) = (at / 81, at as u32 % 81);
        rows[input] |= ((row / stride(input)).is_multiple_of(3) as u128) << row;
        at += 1;
    }
    rows
};

impl Table {
    fn constant(is_set: bool) -> Table {
        Table { ones: if is_set { ROWS } else { 0 }, poison: 0 }
    }

    fn input(input: usize) -> Table {
        Table { ones: CLEAR[input] << stride(input), poison: CLEAR[input] << (2 * stride(input)) }
    }

    fn not(self) -> Table {
        Table { ones: self.ones ^ ROWS, ..self }
    }

    fn apply(op: Op, operands: &[Table]) -> Table {
        let (a, b) = (operands[0], operands[1]);
        let ones = match operands.get(2) {
            Some(c) => {
                let choose = |b: u128, c: u128| (a.ones & b) | (!a.ones & c);
                let poison = a.poison | choose(b.poison, c.poison);
                return Table { ones: choose(b.ones, c.ones), poison };
            }
            None if op == and::OP => a.ones & b.ones,
            None if op == or::OP => a.ones | b.ones,
            None => a.ones ^ b.ones,
        };
        Table { ones, poison: a.poison | b.poison }
    }
}

/// A function with one input fixed. Functions take a poison input for 0.
fn cofactor(function: u128, input: usize, is_set: bool) -> u128 {
    let rows = (function >> (u32::from(is_set) * stride(input))) & CLEAR[input];
    rows | rows << stride(input) | rows << (2 * stride(input))
}

/// The function where some input of the set makes it true.
fn exists(function: u128, set: u8) -> u128 {
    members(set).fold(function, |f, input| cofactor(f, input, false) | cofactor(f, input, true))
}

fn members(set: u8) -> impl Iterator<Item = usize> {
    (0..INPUTS).filter(move |input| set >> input & 1 == 1)
}

fn support(function: u128) -> u8 {
    let matters =
        |&input: &usize| cofactor(function, input, true) != cofactor(function, input, false);
    (0..INPUTS).filter(matters).fold(0, |set, input| set | 1 << input)
}

/// The logic under a root, down to some depth.
struct Cone<'a> {
    graph: &'a Graph,
    ty: Type,
    inputs: SmallVec<[Id; INPUTS]>,
    /// Each op with its table. Operands come first.
    ops: SmallVec<[(Id, Table); 16]>,
    /// Whether to look through ops that have other users.
    is_greedy: bool,
}

impl Cone<'_> {
    fn table(&mut self, class: Id, depth: u32) -> Option<Table> {
        let (graph, class) = (self.graph, self.graph.find(class));
        let node = graph.node(class);
        if let Some(bits) =
            node.bits().filter(|&bits| bits == 0 || bits == graph.facts(class).mask())
        {
            return Some(Table::constant(bits != 0));
        } else if let Some(input) = self.inputs.iter().position(|&input| input == class) {
            return Some(Table::input(input));
        } else if let Some(known) = self.ops.iter().find(|known| known.0 == class) {
            return Some(known.1);
        }
        let is_logic = [and::OP, or::OP, xor::OP].contains(&node.op())
            || (node.op() == select::OP
                && self.is_boolean()
                && graph.node(node.operands()[0]).ty() == self.ty);
        if is_logic && depth > 0 && (self.is_greedy || graph.uses(class) <= 1) {
            let operands = node.operands().iter().map(|&operand| self.table(operand, depth - 1));
            let table =
                Table::apply(node.op(), &operands.collect::<Option<SmallVec<[Table; 3]>>>()?);
            self.ops.push((class, table));
            return Some(table);
        }
        if let Some(input) = self.inputs.iter().position(|&input| self.are_opposite(input, class)) {
            self.ops.push((class, Table::input(input).not()));
            return Some(Table::input(input).not());
        }
        self.inputs.push(class);
        (self.inputs.len() <= INPUTS).then(|| Table::input(self.inputs.len() - 1))
    }

    fn is_boolean(&self) -> bool {
        self.ty.element() == Type::I1
    }

    fn are_opposite(&self, a: Id, b: Id) -> bool {
        let (a, b) = (self.graph.node(a), self.graph.node(b));
        let code = |id: Id| self.graph.node(id).bits().unwrap_or_default();
        [a.op(), b.op()] == [icmp::OP; 2]
            && (a.flags(), &a.operands()[1..]) == (b.flags(), &b.operands()[1..])
            && code(a.operands()[0]) ^ code(b.operands()[0]) == 7
    }

    /// The ops that go if the root does.
    fn private(&self) -> SmallVec<[Id; 16]> {
        let mut private = SmallVec::<[Id; 16]>::new();
        for &(id, _) in self.ops.iter().rev() {
            let operands = private.iter().flat_map(|&user| self.graph.node(user).operands());
            let inside = operands.filter(|&&operand| self.graph.find(operand) == id).count();
            if private.is_empty() || inside >= self.graph.uses(id).max(1) as usize {
                private.push(id);
            }
        }
        private
    }
}

enum Shape {
    Constant(bool),
    Class(Id),
    Apply(Op, Vec<Rc<Formula>>),
}

struct Formula {
    shape: Shape,
    table: Table,
    size: usize,
}

fn constant(is_set: bool) -> Rc<Formula> {
    Rc::new(Formula { shape: Shape::Constant(is_set), table: Table::constant(is_set), size: 0 })
}

fn apply(op: Op, operands: &[&Rc<Formula>]) -> Rc<Formula> {
    let tables: SmallVec<[Table; 3]> = operands.iter().map(|operand| operand.table).collect();
    let size = 1 + operands.iter().map(|operand| operand.size).sum::<usize>();
    let shape = Shape::Apply(op, operands.iter().copied().cloned().collect());
    Rc::new(Formula { shape, table: Table::apply(op, &tables), size })
}

struct Search<'a> {
    cone: &'a Cone<'a>,
    private: &'a [Id],
    known: rustc_hash::FxHashMap<u128, Vec<Rc<Formula>>>,
}

impl Search<'_> {
    /// The smallest formulas for a function, which differ in where they are poison.
    fn formulas(&mut self, function: u128) -> Vec<Rc<Formula>> {
        if let Some(known) = self.known.get(&function) {
            return known.clone();
        }
        let mut found = self.without_outer_not(function);
        for opposite in self.without_outer_not(function ^ ROWS) {
            let is_free = matches!(opposite.shape, Shape::Class(id)
                if [icmp::OP, fcmp::OP].contains(&self.cone.graph.node(id).op()) && self.cone.graph.uses(id) <= 1);
            let (table, size) = (opposite.table.not(), opposite.size + usize::from(!is_free));
            let shape = Shape::Apply(xor::OP, vec![opposite, constant(true)]);
            found.push(Rc::new(Formula { shape, table, size }));
        }
        found.sort_by_key(|formula| formula.size);
        let mut seen = rustc_hash::FxHashSet::default();
        found.retain(|formula| seen.insert(formula.table.poison));
        found.truncate(BEAM);
        self.known.insert(function, found.clone());
        found
    }

    fn without_outer_not(&mut self, function: u128) -> Vec<Rc<Formula>> {
        let (cone, set) = (self.cone, support(function));
        if set == 0 {
            return vec![constant(function != 0)];
        }
        let inputs = cone.inputs.iter().enumerate().map(|(input, &id)| (id, Table::input(input)));
        // A value that stays anyway is free, unless it also reads an input that is read elsewhere.
        let staying = cone
            .ops
            .iter()
            .copied()
            .filter(|(id, _)| !self.private.contains(id) && is_plain(cone, *id, set));
        let ready = inputs.chain(staying).filter(|(_, table)| table.ones == function);
        let mut found: Vec<_> = ready
            .map(|(id, table)| Rc::new(Formula { shape: Shape::Class(id), table, size: 0 }))
            .collect();
        for left in (1..set).filter(|left| left & !set == 0) {
            self.split(function, left, set & !left, &mut found);
        }
        found
    }

    /// Adds the formulas whose first operand reads the inputs `left`, and the rest `right`.
    fn split(&mut self, function: u128, left: u8, right: u8, found: &mut Vec<Rc<Formula>>) {
        let not = |function: u128| function ^ ROWS;
        let fixed = members(right).fold(function, |f, input| cofactor(f, input, false));
        let ways = [
            (and::OP, exists(function, right), exists(function, left)),
            (or::OP, not(exists(not(function), right)), not(exists(not(function), left))),
            (xor::OP, fixed, function ^ fixed),
            (xor::OP, not(fixed), not(function ^ fixed)),
        ];
        for (op, a, b) in ways {
            let tables = [a, b].map(|ones| Table { ones, poison: 0 });
            if Table::apply(op, &tables).ones != function || support(b) & left != 0 {
                continue;
            }
            let (firsts, seconds) = (self.formulas(a), self.formulas(b));
            for (a, b) in firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b))) {
                found.push(apply(op, &[a, b]));
                if self.cone.is_boolean() && op == and::OP {
                    found.push(apply(select::OP, &[a, b, &constant(false)]));
                } else if self.cone.is_boolean() && op == or::OP {
                    found.push(apply(select::OP, &[a, &constant(true), b]));
                }
            }
        }
        if self.cone.is_boolean() && left.count_ones() == 1 {
            let input = left.trailing_zeros() as usize;
            let [b, c] = [true, false].map(|is_set| cofactor(function, input, is_set));
            if support(b) & support(c) == 0 {
                let [a, b, c] = [Table::input(input).ones, b, c].map(|part| self.formulas(part));
                for (a, b) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
                    found.extend(c.iter().map(|c| apply(select::OP, &[a, b, c])));
                }
            }
        }
    }
}

/// Whether an op of the cone reads each input of a set once, and no other.
fn is_plain(cone: &Cone<'_>, op: Id, set: u8) -> bool {
    let (mut reads, mut work) = (0, vec![op]);
    while let Some(id) = work.pop().map(|id| cone.graph.find(id)) {
        let node = cone.graph.node(id);
        if cone.inputs.contains(&id) || node.op() == icmp::OP {
            reads += 1;
        } else if node.flags().is_empty() {
            work.extend(node.operands());
        } else {
            return false;
        }
    }
    reads == set.count_ones()
}

/// The best formula for one cut, and how many ops it saves.
fn search(cone: &Cone<'_>, table: Table) -> Option<(usize, Rc<Formula>)> {
    let private = cone.private();
    let reused = cone.ops.len() - private.len();
    if cone.ops.len() < 2 || support(table.ones).count_ones() as usize > private.len() + reused {
        return None;
    }
    let mut search = Search { cone, private: &private, known: Default::default() };
    let refines = |formula: &Rc<Formula>| formula.table.poison & !table.poison == 0;
    let best = search.formulas(table.ones).into_iter().find(refines)?;
    (best.size < private.len()).then(|| (private.len() - best.size, best))
}

pub(super) fn simplify(rewriter: &mut Rewriter<'_>, root: Id) -> Option<Id> {
    let graph = rewriter.graph();
    let (op, ty) = (graph.node(root).op(), graph.node(root).ty());
    if ![and::OP, or::OP, xor::OP, select::OP].contains(&op) {
        return None;
    }
    let cuts = DEPTHS.map(|depth| (depth, true)).into_iter().chain([(DEPTHS[0], false)]);
    let mut searched = Vec::<Cone>::new();
    let found = cuts.filter_map(|(depth, is_greedy)| {
        let mut cone = Cone { graph, ty, inputs: SmallVec::new(), ops: SmallVec::new(), is_greedy };
        let table = cone.table(root, depth)?;
        // Most logic is shallow, so most cuts are the same one.
        if searched.iter().any(|it| it.inputs == cone.inputs && it.ops == cone.ops) {
            return None;
        }
        let best = search(&cone, table);
        searched.push(cone);
        best
    });
    let (_, best) = found.min_by_key(|(saved, _)| std::cmp::Reverse(*saved))?;
    drop(searched);
    Some(build(rewriter, ty, &best))
}

fn build(rewriter: &mut Rewriter<'_>, ty: Type, formula: &Formula) -> Id {
    match &formula.shape {
        &Shape::Constant(is_set) => {
            rewriter.add_bits(ty, if is_set { crate::graph::low_bits(ty.scalar_bits()) } else { 0 })
        }
        &Shape::Class(id) => id,
        Shape::Apply(op, operands) => {
            let operands: Vec<Id> = operands.iter().map(|part| build(rewriter, ty, part)).collect();
            rewriter.build(*op, ty, &operands)
        }
    }
}
