//! The decision tree: every enabled pattern, merged where they begin alike and keyed by op.

use std::fmt::{self, Write};
use std::sync::OnceLock;

use super::arm::Arm;
use super::refusals::{Refusals, Situation};
use super::variant::{MAX_PLACES, Place, Test, Variant, swapped};
use super::{ArmId, RuleSet};
use crate::graph::{Graph, Id, Node, Slots, leaf};
use crate::ir::{Constant, Type, TypedConstant};
use crate::op::{Definition, Op};
use crate::pattern::{TermId, TermKind, literal_bits};

/// A variant at the end of its path.
pub(crate) struct Accept {
    pub(crate) arm: ArmId,
    pub(crate) variant: Variant,
    pub(crate) refusals: Refusals,
}

#[derive(Default)]
struct Branch {
    accepts: Vec<Accept>,
    switches: Vec<Switch>,
    checks: Vec<(Test, Branch)>,
}

/// Looks at each node of one class once, whatever the number of ops that patterns want there.
struct Switch {
    place: Place,
    operands: Place,
    /// The [`mark`] of each op, which rules out most others at once.
    marks: u64,
    ops: Vec<Op>,
    branches: Vec<Branch>,
}

#[inline]
fn mark(op: Op) -> u64 {
    1 << (op.address() / size_of::<Definition>() % 64)
}

#[derive(Default)]
struct Root {
    arms: Vec<ArmId>,
    /// Built when a node of this op is first met, which keeps start-up short.
    branch: OnceLock<Branch>,
}

pub(crate) struct Tree {
    /// By `Op::index`.
    roots: Vec<Root>,
    /// The arms whose pattern names no op at its root.
    unrooted: Vec<ArmId>,
}

/// The matches of one node.
#[derive(Default)]
pub(crate) struct Matches<'r> {
    /// Each with the start of its places. Those of one search are in the order of their arms.
    pub(crate) found: Vec<(&'r Accept, usize)>,
    /// At each place, the node that was found there, or else the class. A copy of a whole chunk is quick.
    places: Vec<[Id; CHUNK]>,
    /// The next search wants only the matches that look through a refinement.
    pub(crate) must_look_through: bool,
}

const CHUNK: usize = 8;

impl Matches<'_> {
    /// The places of a match.
    #[inline]
    pub(crate) fn places(&self, start: usize) -> &[Id] {
        self.places[start..].as_flattened()
    }

    /// How many matches and places there are, for [`Matches::truncate`].
    #[inline]
    pub(crate) fn end(&self) -> (usize, usize) {
        (self.found.len(), self.places.len())
    }

    #[inline]
    pub(crate) fn truncate(&mut self, (found, places): (usize, usize)) {
        self.found.truncate(found);
        self.places.truncate(places);
    }
}

impl Tree {
    pub(crate) fn new(arms: impl Iterator<Item = (ArmId, &'static Arm)>) -> Tree {
        let mut tree =
            Tree { roots: Op::all().map(|_| Root::default()).collect(), unrooted: Vec::new() };
        arms.for_each(|(id, arm)| tree.file(id, arm, arm.pattern));
        tree
    }

    /// Files an arm under each op that its pattern's root may be.
    fn file(&mut self, id: ArmId, arm: &Arm, root: TermId) {
        let arms = match arm.term(root).kind {
            TermKind::Both(_, pattern) => return self.file(id, arm, pattern),
            TermKind::Either(first, second) => {
                return [first, second].into_iter().for_each(|root| self.file(id, arm, root));
            }
            TermKind::Apply { op, .. } => &mut self.roots[op.index()].arms,
            TermKind::Variable(_) | TermKind::Wildcard => &mut self.unrooted,
            TermKind::Poison => &mut self.roots[leaf::poison::OP.index()].arms,
            TermKind::Undef => &mut self.roots[leaf::undef::OP.index()].arms,
            TermKind::Vector(_) => &mut self.unrooted,
            _ => &mut self.roots[leaf::constant::OP.index()].arms,
        };
        if arms.last() != Some(&id) {
            arms.push(id);
        }
    }

    #[inline]
    fn branch(&self, op: Op, rules: &RuleSet) -> Option<&Branch> {
        let root = &self.roots[op.index()];
        if root.arms.is_empty() && self.unrooted.is_empty() {
            return None;
        }
        Some(root.branch.get_or_init(|| self.grow(op, rules)))
    }

    #[cold]
    fn grow(&self, op: Op, rules: &RuleSet) -> Branch {
        let mut branch = Branch::default();
        for &arm in self.roots[op.index()].arms.iter().chain(&self.unrooted) {
            for mut variant in rules.arm(arm).arm.variants() {
                let tests = std::mem::take(&mut variant.tests);
                let rest = match tests.first() {
                    Some(&Test::Op { place: 0, op: wanted, .. }) if wanted != op => continue,
                    Some(Test::Op { place: 0, .. }) => &tests[1..],
                    _ => &tests[..],
                };
                if usize::from(variant.places) <= MAX_PLACES {
                    let accept = Accept { arm, variant, refusals: Refusals::default() };
                    rest.iter().fold(&mut branch, Branch::child).accepts.push(accept);
                }
            }
        }
        branch
    }

    /// The ops that its patterns start with, unless one matches any.
    pub(crate) fn root_ops(&self) -> Option<Vec<Op>> {
        self.unrooted
            .is_empty()
            .then(|| Op::all().filter(|op| !self.roots[op.index()].arms.is_empty()).collect())
    }

    /// Adds the matches that are rooted at one node, but for those that are sure to be refused in its situation.
    pub(crate) fn search<'r>(
        &'r self,
        rules: &RuleSet,
        graph: &Graph,
        (id, situation): (Id, Situation),
        matches: &mut Matches<'r>,
    ) {
        let node = graph.node(id);
        let accepts = !std::mem::take(&mut matches.must_look_through);
        let Some(branch) = self.branch(node.op(), rules) else { return };
        let (start, places) = (matches.found.len(), [id; MAX_PLACES + CHUNK]);
        let mut search = Search { graph, places, matches, start, situation, accepts };
        search.load(1, node);
        search.run(branch);
    }

    /// Draws the tree, one test a line.
    pub(crate) fn draw(&self, rules: &RuleSet, out: &mut String) -> fmt::Result {
        let mut ops: Vec<Op> =
            Op::all().filter(|op| !self.roots[op.index()].arms.is_empty()).collect();
        ops.sort();
        for op in ops {
            writeln!(out, "{op}{}", operand_places(1, op))?;
            self.branch(op, rules).map_or(Ok(()), |branch| branch.draw(rules, 1, out))?;
        }
        Ok(())
    }
}

/// A vector literal as a constant of a type, unless its lanes do not fit that.
pub(crate) fn vector_constant(lanes: &[TermKind], ty: Type) -> Option<Constant> {
    let lane = |lane: &TermKind| {
        let value = match lane {
            TermKind::Poison => Constant::Poison,
            literal => Constant::Bits(literal_bits(literal, ty)?),
        };
        Some(TypedConstant { ty: ty.element(), value })
    };
    (ty.lanes() == Some(lanes.len() as u32)).then_some(())?;
    Some(Constant::vector(lanes.iter().map(lane).collect::<Option<_>>()?))
}

fn operand_places(first: Place, op: Op) -> String {
    let places: Vec<String> =
        (0..op.arity()).map(|index| format!("%{}", usize::from(first) + index)).collect();
    if places.is_empty() { String::new() } else { format!("({})", places.join(", ")) }
}

impl Branch {
    fn child(&mut self, test: &Test) -> &mut Branch {
        let &Test::Op { place, op, operands } = test else {
            let index = position_or_push(
                &mut self.checks,
                |(known, _)| known == test,
                || (test.clone(), Branch::default()),
            );
            return &mut self.checks[index].1;
        };
        let empty = || Switch { place, operands, marks: 0, ops: Vec::new(), branches: Vec::new() };
        let index = position_or_push(&mut self.switches, |switch| switch.place == place, empty);
        let switch = &mut self.switches[index];
        let index = position_or_push(&mut switch.ops, |&known| known == op, || op);
        switch.marks |= mark(op);
        switch.branches.resize_with(switch.ops.len(), Branch::default);
        &mut switch.branches[index]
    }

    fn draw(&self, rules: &RuleSet, depth: usize, out: &mut String) -> fmt::Result {
        let indent = "  ".repeat(depth);
        for accept in &self.accepts {
            let entry = rules.arm(accept.arm);
            writeln!(out, "{indent}-> {}: {}", entry.rule.name(), entry.arm.text())?;
        }
        for switch in &self.switches {
            for (&op, branch) in switch.ops.iter().zip(&switch.branches) {
                writeln!(
                    out,
                    "{indent}%{} is {op}{}",
                    switch.place,
                    operand_places(switch.operands, op)
                )?;
                branch.draw(rules, depth + 1, out)?;
            }
        }
        for (test, branch) in &self.checks {
            match test {
                Test::Literal(place, TermKind::Float(value)) => {
                    writeln!(out, "{indent}%{place} is {:?}", f64::from_bits(*value))
                }
                Test::Literal(place, TermKind::Int(value)) => {
                    writeln!(out, "{indent}%{place} is {value}")
                }
                Test::Literal(place, TermKind::Vector(lanes)) => {
                    writeln!(out, "{indent}%{place} is {lanes:?}")
                }
                Test::Type(place, ty) => writeln!(out, "{indent}%{place} has type {ty}"),
                Test::Flags(place, flags) => writeln!(out, "{indent}%{place} has flags {flags:?}"),
                Test::Same(first, second) => writeln!(out, "{indent}%{second} is %{first}"),
                Test::Swapped(first, second) => {
                    writeln!(out, "{indent}%{second} is %{first} swapped")
                }
                Test::Op { .. } | Test::Literal(..) => Ok(()),
            }?;
            branch.draw(rules, depth + 1, out)?;
        }
        Ok(())
    }
}

fn position_or_push<T>(
    list: &mut Vec<T>,
    wanted: impl Fn(&T) -> bool,
    make: impl FnOnce() -> T,
) -> usize {
    list.iter().position(wanted).unwrap_or_else(|| {
        list.push(make());
        list.len() - 1
    })
}

/// A class's newest nodes past this many are not looked through, which bounds each search.
const MAX_NODES_SEARCHED: usize = 8;
/// The same for the classes that its transparent edges lead to.
const MAX_VARIANTS_SEARCHED: usize = 4;

struct Search<'a, 'r> {
    graph: &'a Graph,
    places: [Id; MAX_PLACES + CHUNK],
    matches: &'a mut Matches<'r>,
    /// Where the matches of this search begin.
    start: usize,
    situation: Situation,
    /// Whether a match that ended here would be wanted.
    accepts: bool,
}

impl<'r> Search<'_, 'r> {
    /// Puts a node's operands at the places from `first` on. No place after those is in use yet.
    #[inline]
    fn load(&mut self, first: Place, node: &Node) {
        let places = &mut self.places[first.into()..];
        match node.holds() {
            Slots::Direct => places[..Node::SLOTS].copy_from_slice(node.slots()),
            _ => places.iter_mut().zip(&*self.graph.operands(node)).for_each(|(to, &it)| *to = it),
        }
    }

    fn accept(&mut self, accept: &'r Accept) {
        let Matches { found, places, .. } = &mut *self.matches;
        let new = (accept, places.len());
        let chunks = usize::from(accept.variant.places).div_ceil(CHUNK);
        for &chunk in &self.places.as_chunks().0[..chunks] {
            places.push(chunk);
        }
        let mut at = found.len();
        found.push(new);
        while at > self.start && found[at - 1].0.arm > accept.arm {
            found.swap(at - 1, at);
            at -= 1;
        }
    }

    fn run(&mut self, branch: &'r Branch) {
        for accept in &branch.accepts {
            if self.accepts && !accept.refusals.contain(self.situation) {
                self.accept(accept);
            }
        }
        for switch in &branch.switches {
            let class = self.places[usize::from(switch.place)];
            if self.graph.is_alone(class) && !self.graph.has_variants {
                self.try_node(switch, class);
            } else {
                self.try_class(switch, class);
            }
        }
        for (test, next) in &branch.checks {
            if self.passes(test) {
                self.run(next);
            }
        }
    }

    fn try_class(&mut self, switch: &'r Switch, class: Id) {
        self.try_members(switch, class);
        if self.graph.class(class).has_variants {
            let accepts = std::mem::replace(&mut self.accepts, true);
            for variant in self.graph.variants(class).into_iter().take(MAX_VARIANTS_SEARCHED) {
                self.try_members(switch, variant);
            }
            self.accepts = accepts;
        }
        self.places[usize::from(switch.place)] = class;
    }

    #[inline]
    fn try_members(&mut self, switch: &'r Switch, class: Id) {
        for id in self.graph.members(class).take(MAX_NODES_SEARCHED) {
            self.places[usize::from(switch.place)] = id;
            self.try_node(switch, id);
        }
    }

    #[inline(always)]
    fn try_node(&mut self, switch: &'r Switch, id: Id) {
        let node = self.graph.node(id);
        if switch.marks & mark(node.op()) != 0
            && let Some(index) = switch.ops.iter().position(|&op| op == node.op())
        {
            self.load(switch.operands, node);
            self.run(&switch.branches[index]);
        }
    }

    #[inline]
    fn passes(&self, test: &Test) -> bool {
        let id = |place: &Place| self.places[usize::from(*place)];
        let node = |place: &Place| self.graph.node(id(place));
        match test {
            Test::Literal(place, TermKind::Vector(lanes)) => {
                let constant = vector_constant(lanes, node(place).ty());
                constant.is_some() && constant == self.graph.constant(id(place))
            }
            Test::Literal(place, literal) => {
                let node = node(place);
                node.bits().is_some_and(|bits| literal_bits(literal, node.ty()) == Some(bits))
            }
            Test::Type(place, ty) => node(place).ty().element() == *ty,
            Test::Flags(place, flags) => node(place).flags().contains(*flags),
            Test::Same(first, second) => self.graph.find(id(first)) == self.graph.find(id(second)),
            Test::Swapped(first, second) => {
                node(first).bits().map(|code| swapped(code as i128) as u128) == node(second).bits()
            }
            Test::Op { .. } => false,
        }
    }
}
