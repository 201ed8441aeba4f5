//! An arm with one alternative of each or-pattern taken, and its names resolved.

use std::cell::Cell;

use super::shapes::Groups;
use crate::ir::Type;
use crate::op::{Op, TypeExpr};
use crate::ops;
use crate::pattern::{FlagsExpr, TermId, TermKind};
use crate::rule::Arm;

pub(super) enum Kind {
    /// A value that the pattern leaves open, with its name.
    Input(&'static str),
    /// Likewise, but a constant: never poison or undef, and the same in every lane.
    Constant(&'static str),
    /// Likewise, but the mask of a shuffle: a constant whose lanes may differ, or be poison.
    Mask(&'static str),
    Literal(TermKind),
    Poison,
    Undef,
    Computed(u8),
    Apply(Op, Vec<usize>, FlagsExpr),
}

pub(super) struct Node {
    pub(super) kind: Kind,
    pub(super) ty: TypeExpr,
    pub(super) term: TermId,
    /// The node that first takes it as an operand, and as which.
    pub(super) user: Option<(usize, usize)>,
    /// It is an op of the pattern that the result uses too, so both sides see one value.
    pub(super) is_kept: bool,
}

/// Operands come before their users, and the pattern before the result.
pub(super) struct Form {
    pub(super) nodes: Vec<Node>,
    /// The node of each name.
    pub(super) slots: Vec<usize>,
    pub(super) pattern: usize,
    pub(super) result: usize,
    pub(super) groups: Groups,
    /// The guard has been seen to read more of a type than its width.
    pub(super) reads_types: Cell<bool>,
    /// The most conjuncts that the guard has been seen to test.
    pub(super) conjuncts: Cell<usize>,
}

/// The alternative that each or-pattern takes, and the pattern that each name stands for.
#[derive(Clone, Default)]
struct Path {
    taken: Vec<(TermId, TermId)>,
    bound: [Option<TermId>; Arm::MAX_NAMES],
    pending: Vec<TermId>,
}

impl Form {
    pub(super) fn all(arm: &Arm) -> Vec<Form> {
        let mut open = vec![Path { pending: vec![arm.pattern], ..Path::default() }];
        let mut forms = Vec::new();
        while let Some(mut path) = open.pop() {
            while let Some(id) = path.pending.pop() {
                match &arm.term(id).kind {
                    &TermKind::Either(first, second) => {
                        let mut other = path.clone();
                        for (path, taken) in [(&mut path, first), (&mut other, second)] {
                            path.taken.push((id, taken));
                            path.pending.push(taken);
                        }
                        open.push(other);
                    }
                    &TermKind::Both(name, pattern) => {
                        if let TermKind::Variable(slot) = arm.term(name).kind {
                            path.bound[usize::from(slot)].get_or_insert(pattern);
                        }
                        path.pending.push(pattern);
                    }
                    TermKind::Apply { operands, .. } => path.pending.extend(operands),
                    _ => {}
                }
            }
            forms.push(Builder::build(arm, path));
        }
        forms
    }

    /// The inputs and the constants, by node.
    pub(super) fn unknowns(&self) -> impl Iterator<Item = usize> {
        let is_open = |&id: &usize| {
            matches!(self.nodes[id].kind, Kind::Input(_) | Kind::Constant(_) | Kind::Mask(_))
        };
        (0..self.nodes.len()).filter(is_open)
    }

    /// The ops of the pattern, with their flags.
    pub(super) fn matched(&self) -> impl Iterator<Item = (Op, FlagsExpr)> {
        applied(&self.nodes[..=self.pattern])
    }

    /// The ops of the result, with their flags.
    pub(super) fn built(&self) -> impl Iterator<Item = (Op, FlagsExpr)> {
        applied(&self.nodes[self.pattern + 1..])
    }

    /// By node, how often it is read below `root`, up to `most`. A kept op is not looked into.
    pub(super) fn uses(&self, root: usize, most: usize) -> Vec<usize> {
        let mut uses = vec![0; self.nodes.len()];
        uses[root] = 1;
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if let (Kind::Apply(_, operands, _), false) = (&node.kind, node.is_kept) {
                operands.iter().for_each(|&it| uses[it] = most.min(uses[it] + uses[id]));
            }
        }
        uses
    }

    /// The most times that a value of the pattern is read below `root`, up to `most`.
    pub(super) fn most_uses(&self, root: usize, most: usize) -> usize {
        let counts = self.nodes.iter().zip(self.uses(root, most));
        let given = counts.filter(|(node, _)| node.is_kept || matches!(node.kind, Kind::Input(_)));
        given.map(|(_, count)| count).max().unwrap_or(0)
    }
}

fn applied(nodes: &[Node]) -> impl Iterator<Item = (Op, FlagsExpr)> {
    nodes.iter().filter_map(|node| match node.kind {
        Kind::Apply(op, _, flags) => Some((op, flags)),
        _ => None,
    })
}

struct Builder<'a> {
    arm: &'a Arm,
    path: Path,
    nodes: Vec<Node>,
    built: Vec<Option<usize>>,
    in_result: bool,
}

impl Builder<'_> {
    fn build(arm: &Arm, path: Path) -> Form {
        let built = vec![None; arm.terms.len()];
        let mut builder = Builder { arm, path, nodes: Vec::new(), built, in_result: false };
        let pattern = builder.node(arm.pattern);
        // The names are the first terms.
        builder.built[0] = Some(pattern);
        let slots = builder.built[..arm.source.names.len()].iter();
        let slots = slots.map(|node| node.unwrap_or(pattern)).collect();
        builder.in_result = true;
        let result = builder.node(arm.result);
        let groups = Groups::of(&builder.nodes[..=pattern]);
        Form {
            nodes: builder.nodes,
            slots,
            pattern,
            result,
            groups,
            reads_types: Cell::new(false),
            conjuncts: Cell::new(0),
        }
    }

    fn node(&mut self, id: TermId) -> usize {
        let term = self.arm.term(id);
        if let Some(again) = self.built[id.index()] {
            let node = &mut self.nodes[again];
            let is_name = matches!(term.kind, TermKind::Variable(_));
            node.is_kept |= self.in_result && is_name && matches!(node.kind, Kind::Apply(..));
            return again;
        }
        let node = match &term.kind {
            &TermKind::Variable(slot) => self.name(slot.into(), id),
            &TermKind::Both(name, pattern) => {
                let (named, is_constant) = (self.node(name), TermKind::AnyConstant);
                if self.arm.term(pattern).kind == is_constant { named } else { self.node(pattern) }
            }
            &TermKind::Either(first, _) => {
                let taken = self.path.taken.iter().find(|(either, _)| *either == id);
                self.node(taken.map_or(first, |&(_, taken)| taken))
            }
            TermKind::Apply { op, operands, flags } => {
                let operands: Vec<usize> = operands.iter().map(|&it| self.node(it)).collect();
                for (index, &operand) in operands.iter().enumerate() {
                    let user = (self.nodes.len(), index);
                    let node = &mut self.nodes[operand];
                    node.user.get_or_insert(user);
                    let is_predicate = [Type::INT_CONDITION, Type::FLOAT_CONDITION]
                        .map(TypeExpr::Exact)
                        .contains(&node.ty);
                    if let Kind::Input(name) = node.kind
                        && !self.in_result
                    {
                        if is_predicate || op.is_immediate(index) {
                            node.kind = Kind::Constant(name);
                        } else if *op == ops::shufflevector::OP && index == 2 {
                            node.kind = Kind::Mask(name);
                        }
                    }
                }
                self.push(Kind::Apply(*op, operands, *flags), id)
            }
            TermKind::Wildcard => self.push(Kind::Input("_"), id),
            TermKind::AnyConstant => self.push(Kind::Constant("_"), id),
            TermKind::Int(_) | TermKind::Float(_) | TermKind::Vector(_) => {
                self.push(Kind::Literal(term.kind.clone()), id)
            }
            TermKind::Poison => self.push(Kind::Poison, id),
            TermKind::Undef => self.push(Kind::Undef, id),
            &TermKind::Computed(slot) => self.push(Kind::Computed(slot), id),
        };
        self.built[id.index()] = Some(node);
        node
    }

    fn name(&mut self, slot: usize, term: TermId) -> usize {
        let name = self.arm.source.names[slot];
        let Some(pattern) = self.path.bound[slot].take() else {
            return self.push(Kind::Input(name), term);
        };
        let node = self.node(pattern);
        if let Kind::Input(own) | Kind::Constant(own) = &mut self.nodes[node].kind {
            *own = name;
        }
        node
    }

    fn push(&mut self, kind: Kind, term: TermId) -> usize {
        let ty = self.arm.term(term).ty;
        self.nodes.push(Node { kind, ty, term, user: None, is_kept: false });
        self.nodes.len() - 1
    }
}
