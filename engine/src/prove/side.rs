//! Evaluates one side of an arm, on known or symbolic inputs alike.
//!
//! An undef input is a set of values. Each use by the replacement sees a copy of its own, and each
//! use by the original chooses among those copies: no smaller set could explain them.
//! A fact relates the like copies of several inputs, as they would be if one undef lay behind all.
//! The replacement cannot count on that, so it sees unlike copies.

use smallvec::{SmallVec, smallvec};

use super::form::Kind;
use super::instance::Instance;
use super::meaning::{Value, lane, memory, pick};
use crate::ir::Type;
use crate::memory::pointer::Pointer;
use crate::op::{Choices, FirstChoice, Op, Scalar, TypeClass};
use crate::ops;
use crate::pattern::{TermKind, literal_bits};
use crate::rule::lanes::Lanes;
use crate::semantics::Bits;

const MAX_COPIES: usize = 4;

pub(super) trait Chooser: Choices {
    /// The choices from here on are those of this op on these operands.
    fn begin(&mut self, _op: Op, _operands: &[Scalar]) {}

    /// The sign and payload of a NaN.
    fn choose_nan(&mut self, width: u32) -> Bits {
        self.choose(width)
    }

    /// Whether an op leaves its denormals alone.
    fn keep_denormals(&mut self) -> Bits {
        self.choose(1)
    }
}

impl Chooser for FirstChoice {}

/// What the uses of a value may see.
pub(super) type Copies = SmallVec<[Value; 1]>;

/// What both sides start from.
pub(super) struct Given {
    /// By node: the copies of each input, constant and kept op, and the value of each `const` block.
    pub(super) values: Vec<Copies>,
    /// By node, if lanes are evaluated one by one. Those of the result are known once the guard has run.
    pub(super) lanes: Vec<Lanes>,
    /// By slot, the `const` blocks as conditions for flags.
    pub(super) conditions: SmallVec<[Bits; 2]>,
    /// A kept op's behaviour is undefined.
    pub(super) undefined: Bits,
    /// The nodes that the guard asks about together.
    pub(super) related: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// What is replaced. It is enough that some choice of its own explains the other side.
    Original,
    /// What replaces it, whatever it chooses.
    Replacement,
    /// An op that both use, on this copy of the inputs.
    Shared(usize),
}

/// What a side does.
#[derive(Clone)]
pub(super) struct Behaviour {
    /// What one use sees, or two. They differ only if the result can be undef.
    pub(super) seen: SmallVec<[Value; 1]>,
    pub(super) undefined: Bits,
    /// A digest of its side effects.
    pub(super) state: Bits,
}

impl Instance<'_> {
    /// Whether `new` may stand for `old`, when `same` says which bits may.
    pub(super) fn allows(
        &self,
        old: &Behaviour,
        new: &Behaviour,
        same: &dyn Fn(&Scalar, &Scalar) -> Bits,
    ) -> Bits {
        let mut holds = !new.undefined & old.state.equals(new.state);
        for (old, new) in old.seen.iter().zip(&new.seen) {
            if old[0].ty == Type::MEMORY {
                holds = holds & memory::allows(old, new);
                continue;
            }
            for (&old, &new) in old.iter().zip(new) {
                let is_same = match self.address_width(old.ty) {
                    Some(_) => Pointer::unpack(old.bits).allows(Pointer::unpack(new.bits)),
                    None => same(&old, &new),
                };
                holds = holds & (old.poison | (!new.poison & is_same));
            }
        }
        old.undefined | holds
    }

    pub(super) fn root(&self, role: Role) -> usize {
        let is_pattern = (role == Role::Original) != self.is_reversed;
        if is_pattern { self.form.pattern } else { self.form.result }
    }

    /// A frozen value is the same at two uses, which one use cannot show.
    fn observations(&self) -> usize {
        let mut ops = self.form.matched().chain(self.form.built());
        1 + usize::from(!self.is_machine && ops.any(|(op, _)| op == ops::freeze::OP))
    }

    /// How many values of an undef input matter.
    pub(super) fn copies(&self) -> usize {
        if self.is_machine {
            return 1;
        }
        let uses = self.form.most_uses(self.root(Role::Replacement), MAX_COPIES);
        (uses * self.observations()).max(self.related.count_ones() as usize).clamp(1, MAX_COPIES)
    }

    /// The same instance, once it is known which nodes the guard relates.
    pub(super) fn relating(self, nodes: &[usize]) -> Self {
        let uses = self.form.uses(self.root(Role::Replacement), 1);
        let read = nodes.iter().filter(|&&node| uses[node] > 0);
        Instance { related: read.fold(0, |set, &node| set | bit(node)), ..self }
    }

    /// Gives each input its copies, and evaluates the ops that both sides use.
    pub(super) fn given(
        &self,
        mut input: impl FnMut(usize, Blank) -> Copies,
        choices: &mut dyn Chooser,
    ) -> Given {
        let nodes = &self.form.nodes;
        let mut given = Given {
            values: vec![SmallVec::new(); nodes.len()],
            lanes: Vec::new(),
            conditions: SmallVec::new(),
            undefined: Bits::FALSE,
            related: Vec::new(),
        };
        if self.is_by_lane() {
            given.lanes.extend((0..=self.form.pattern).map(|node| self.lanes(node)));
        }
        for node in self.form.unknowns() {
            given.values[node] = input(node, self.blank(&given, node));
        }
        for node in (0..nodes.len()).filter(|&node| nodes[node].is_kept) {
            let mut side = Side::new(self, &given, Role::Shared(0), choices);
            let mut copies = SmallVec::new();
            for copy in 0..self.copies() {
                side.role = Role::Shared(copy);
                side.forget();
                copies.push(side.value(node));
            }
            given.undefined = given.undefined | side.undefined;
            given.values[node] = copies;
        }
        given
    }

    pub(super) fn run(&self, given: &Given, role: Role, choices: &mut dyn Chooser) -> Behaviour {
        let mut side = Side::new(self, given, role, choices);
        let mut seen: SmallVec<_> = smallvec![side.value(self.root(role))];
        let state = side.state;
        if self.observations() > 1 {
            side.forget();
            seen.push(side.value(self.root(role)));
        }
        let shared = if role == Role::Original { given.undefined } else { Bits::FALSE };
        Behaviour { seen, undefined: side.undefined | shared, state }
    }

    /// One value that a node can have.
    pub(super) fn peek(&self, given: &Given, node: usize, copy: usize) -> Value {
        Side::new(self, given, Role::Shared(copy), &mut FirstChoice).value(node)
    }

    /// What the value of a node is made of.
    pub(super) fn blank(&self, given: &Given, node: usize) -> Blank {
        let ty = self.ty(node);
        let (width, count) =
            if self.form.nodes[node].ty.class() == TypeClass::Aggregate && self.is_by_lane() {
                let widths = (0..self.form.nodes.len()).map(|it| self.bits_of(self.ty(it)));
                (widths.max().unwrap_or(1), (self.member_ops().count() + 1) * self.most_lanes())
            } else {
                let lanes = given.lanes.get(node).copied().flatten().filter(|_| !ty.is_compound());
                (self.bits_of(ty), lanes.unwrap_or(1) as usize)
            };
        Blank { lane: Scalar::new(ty, Bits::new(width, 0)), count }
    }

    /// Each node that names a member of an aggregate, with the node of the index.
    pub(super) fn member_ops(&self) -> impl Iterator<Item = (usize, usize)> {
        self.form.nodes.iter().enumerate().filter_map(|(id, node)| match &node.kind {
            Kind::Apply(op, operands, _)
                if [ops::extractvalue::OP, ops::insertvalue::OP].contains(op) =>
            {
                Some((id, *operands.last()?))
            }
            _ => None,
        })
    }
}

/// So many lanes like this one, which is zero.
#[derive(Clone, Copy)]
pub(super) struct Blank {
    pub(super) lane: Scalar,
    pub(super) count: usize,
}

impl Blank {
    pub(super) fn filled(self, lane: Scalar) -> Value {
        smallvec![lane; self.count]
    }
}

fn bit(node: usize) -> u64 {
    1u64.checked_shl(node as u32).unwrap_or(0)
}

#[derive(Clone, Default)]
struct Known {
    value: Option<Value>,
    /// What a machine instruction reads of it where it is poison.
    garbage: SmallVec<[Bits; 1]>,
}

pub(super) struct Side<'a> {
    pub(super) instance: &'a Instance<'a>,
    pub(super) given: &'a Given,
    pub(super) role: Role,
    pub(super) choices: &'a mut dyn Chooser,
    /// By node.
    known: Vec<Known>,
    uses: Vec<usize>,
    /// Each use of an op's result sees copies of its own.
    repeats: bool,
    pub(super) undefined: Bits,
    pub(super) state: Bits,
}

impl<'a> Side<'a> {
    pub(super) fn new(
        instance: &'a Instance<'a>,
        given: &'a Given,
        role: Role,
        choices: &'a mut dyn Chooser,
    ) -> Side<'a> {
        let count = instance.form.nodes.len();
        let repeats = role == Role::Replacement && given.values.iter().any(|it| it.len() > 1);
        let (known, uses) = (vec![Known::default(); count], vec![0; count]);
        let (undefined, state) = (Bits::FALSE, Bits::new(64, 0));
        Side { instance, given, role, choices, known, uses, repeats, undefined, state }
    }

    fn is_frozen(&self, id: usize) -> bool {
        matches!(self.instance.form.nodes[id].kind, Kind::Apply(op, ..) if op == ops::freeze::OP)
    }

    fn forget(&mut self) {
        for id in 0..self.known.len() {
            if !self.is_frozen(id) {
                self.known[id] = Known::default();
            }
        }
    }

    pub(super) fn value(&mut self, id: usize) -> Value {
        if !self.given.values[id].is_empty() {
            return self.copy(id);
        }
        if let Some(value) = &self.known[id].value
            && (!self.repeats || self.is_frozen(id))
        {
            return value.clone();
        }
        let blank = self.instance.blank(self.given, id);
        let constant = |literal: &TermKind| match literal_bits(literal, blank.lane.ty) {
            Some(bits) => Scalar { bits: blank.lane.bits | bits, ..blank.lane },
            None => Scalar { poison: Bits::TRUE, ..blank.lane },
        };
        let value = match &self.instance.form.nodes[id].kind {
            Kind::Literal(TermKind::Vector(lanes)) => lanes.iter().map(constant).collect(),
            Kind::Literal(literal) => blank.filled(constant(literal)),
            Kind::Undef => {
                let any =
                    |_| Scalar { bits: self.choices.choose(blank.lane.bits.width()), ..blank.lane };
                (0..blank.count).map(any).collect()
            }
            Kind::Apply(op, operands, _) => self.apply(id, *op, operands, blank),
            _ => blank.filled(constant(&TermKind::Poison)),
        };
        self.known[id].value = Some(value.clone());
        value
    }

    fn copy(&mut self, id: usize) -> Value {
        let copies = &self.given.values[id];
        self.uses[id] += 1;
        match self.role {
            Role::Shared(copy) => copies[copy % copies.len()].clone(),
            Role::Replacement => {
                let rank = (self.instance.related & bit(id).wrapping_sub(1)).count_ones() as usize;
                let first = if self.instance.related & bit(id) == 0 { 0 } else { rank };
                copies[(first + self.uses[id] - 1) % copies.len()].clone()
            }
            Role::Original => {
                let mut chosen = copies[0].clone();
                for (at, chosen) in chosen.iter_mut().enumerate() {
                    for other in copies[1..].iter().map(|copy| lane(copy, at)) {
                        if other != *chosen {
                            *chosen = pick(self.choices.choose(1), other, *chosen);
                        }
                    }
                }
                chosen
            }
        }
    }

    /// An instruction reads a register, which holds some one value even if that is poison.
    pub(super) fn register(&mut self, id: usize) -> Value {
        let mut value = self.value(id);
        let is_input = matches!(self.instance.form.nodes[id].kind, Kind::Input(_));
        let is_clean = is_input || value.iter().all(|lane| lane.poison.is_literally(0));
        if !is_clean && self.known[id].garbage.is_empty() {
            self.known[id].garbage =
                value.iter().map(|lane| self.choices.choose(lane.bits.width())).collect();
        }
        for (at, lane) in value.iter_mut().enumerate() {
            let bits = if is_clean {
                lane.bits
            } else {
                lane.poison.select(self.known[id].garbage[at], lane.bits)
            };
            *lane = Scalar::new(lane.ty, bits);
        }
        value
    }
}
