//! E-nodes: an op with its type, flags and operand classes, or a leaf.
//!
//! A node is small, `Copy` and free of allocation, because egg copies and hashes it often.
//!
//! It has four slots. An op with more operands keeps the rest in a further node, an operand list.
//! An op with several results is one node, and each result is a node whose only operand is that one.
//! So hash-consing, congruence and extraction need no special case, and [`Graph::operands`] gives
//! the operands as a rule writes them.
//!
//! [`Graph::operands`]: super::Graph::operands

use std::fmt;
use std::hash::{Hash, Hasher};

use egg::Id;

use crate::ir::{Type, ValueId};
use crate::op::{Flags, Op};
use crate::op_prelude::{__eggfold_op, AnyType, op};
use crate::ops::{load, store};

/// The ops of e-nodes that have no operands.
pub(crate) mod leaf {
    use crate::op_prelude::*;

    /// A scalar or splat constant. The node holds its bits.
    #[op(cost = 0)]
    pub fn constant<T: AnyType>() -> T {}

    /// `poison`.
    #[op(cost = 0)]
    pub fn poison<T: AnyType>() -> T {}

    /// `undef`.
    #[op(cost = 0)]
    pub fn undef<T: AnyType>() -> T {}

    /// Any other constant. The node holds its index in the graph's table.
    #[op(cost = 0)]
    pub fn listed<T: AnyType>() -> T {}

    /// A parameter, or an instruction of the skeleton. The node holds its id.
    #[op(cost = 0)]
    pub fn input<T: AnyType>() -> T {}
}

/// The operands of a wide op that its own node has no room for. It is never an instruction.
#[op(cost = 0)]
pub(crate) fn operand_list<T: AnyType>() -> T {}

/// What the slots of a node hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slots {
    /// Its operands, or a leaf's payload.
    Direct,
    /// Its first operands, and last an operand list with the others.
    Wide,
    /// The node of which it is one result.
    Projection,
}

crate::index_type! {
    /// A program point: an instruction's place in its function, counted from 1 in reverse postorder,
    /// so that a dominator comes first. Zero is before the function.
    pub(crate) Point
}

impl Point {
    pub(crate) const NONE: Point = Point::new(0);
}

/// An op applied to e-classes, or a leaf. Its type, flags and point are part of its identity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node {
    op: Op,
    ty: Type,
    flags: Flags,
    /// Where it must run, if it cannot float.
    point: Point,
    arity: u8,
    /// The operands, or a leaf's payload.
    slots: [Id; Node::SLOTS],
    holds: Slots,
}

const _: () = assert!(size_of::<Node>() <= 40);

impl Node {
    /// The most e-classes that one node uses directly.
    pub(crate) const SLOTS: usize = 4;

    /// A floating node.
    ///
    /// # Panics
    /// If there are more than four operands.
    #[inline]
    pub fn new(op: Op, ty: Type, flags: Flags, operands: &[Id]) -> Node {
        assert!(operands.len() <= Node::SLOTS);
        let slots = std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default());
        Node {
            op,
            ty,
            flags,
            point: Point::NONE,
            arity: operands.len() as u8,
            slots,
            holds: Slots::Direct,
        }
    }

    /// A scalar or splat constant.
    #[inline]
    pub fn constant(ty: Type, bits: u128) -> Node {
        Node::leaf(leaf::constant::OP, ty, bits)
    }

    #[inline]
    pub(crate) fn leaf(op: Op, ty: Type, payload: u128) -> Node {
        let slots =
            std::array::from_fn(|index| Id::from((payload >> (32 * index)) as u32 as usize));
        Node {
            op,
            ty,
            flags: Flags::NONE,
            point: Point::NONE,
            arity: 0,
            slots,
            holds: Slots::Direct,
        }
    }

    #[inline]
    pub(crate) fn pinned(self, point: Point) -> Node {
        Node { point, ..self }
    }

    pub(crate) fn with_operand(mut self, index: usize, operand: Id) -> Node {
        self.slots[index] = operand;
        self
    }

    pub(crate) fn holding(self, holds: Slots) -> Node {
        Node { holds, ..self }
    }

    /// The node of an op with several results, on this one's operands and at its position.
    pub(crate) fn as_whole(self, op: Op) -> Node {
        Node { op, ty: Type::SEVERAL, ..self }
    }

    #[inline]
    pub(crate) fn holds(&self) -> Slots {
        self.holds
    }

    #[inline]
    pub(crate) fn is_operand_list(&self) -> bool {
        self.op == operand_list::OP
    }

    /// Whether it only links an instruction to its operands or its users, and so does no work.
    #[inline]
    pub(crate) fn is_link(&self) -> bool {
        self.holds == Slots::Projection || self.is_operand_list()
    }

    /// Whether it is a load or a store.
    #[inline]
    pub(crate) fn is_access(&self) -> bool {
        self.op == load::OP || self.op == store::OP
    }

    /// Its op.
    #[inline]
    pub fn op(&self) -> Op {
        self.op
    }

    /// The type of its result.
    #[inline]
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// Its flags.
    #[inline]
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The e-classes that it uses directly. These are its op's operands, unless the op has more than
    /// four or is one of several results: [`Graph::operands`](super::Graph::operands) serves for all.
    #[inline]
    pub fn operands(&self) -> &[Id] {
        &self.slots[..usize::from(self.arity).min(Node::SLOTS)]
    }

    /// Its operands, and then whatever fills its other slots.
    #[inline]
    pub(crate) fn slots(&self) -> &[Id; Node::SLOTS] {
        &self.slots
    }

    /// Its bits, if it is a scalar or splat constant.
    #[inline]
    pub fn bits(&self) -> Option<u128> {
        (self.op == leaf::constant::OP).then(|| self.payload())
    }

    /// The parameter or skeleton instruction that it stands for.
    #[inline]
    pub fn input(&self) -> Option<ValueId> {
        (self.op == leaf::input::OP).then(|| ValueId::new(self.payload() as usize))
    }

    /// Whether it is a constant of any kind.
    #[inline]
    pub fn is_constant(&self) -> bool {
        self.arity == 0
            && [leaf::constant::OP, leaf::poison::OP, leaf::undef::OP, leaf::listed::OP]
                .contains(&self.op)
    }

    /// Whether it is a constant or an input, which need no instruction.
    #[inline]
    pub fn is_given(&self) -> bool {
        self.is_constant() || self.op == leaf::input::OP
    }

    #[inline]
    pub(crate) fn point(&self) -> Point {
        self.point
    }

    #[inline]
    pub(crate) fn payload(&self) -> u128 {
        self.slots.iter().rev().fold(0, |payload, &slot| payload << 32 | usize::from(slot) as u128)
    }
}

impl Hash for Node {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        state.write_u64(
            self.op.address() as u64
                ^ pair(self.flags.bits(), self.point.index() as u32).rotate_left(20),
        );
        state.write_u32(self.ty.raw());
        state.write_u128(self.payload());
    }
}

impl egg::Language for Node {
    type Discriminant = Op;

    fn discriminant(&self) -> Op {
        self.op
    }

    fn matches(&self, other: &Node) -> bool {
        let head = |node: &Node| (node.op, node.ty, node.flags, node.point, node.arity);
        head(self) == head(other) && (self.arity > 0 || self.slots == other.slots)
    }

    #[inline]
    fn children(&self) -> &[Id] {
        self.operands()
    }

    #[inline]
    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.slots[..self.arity.into()]
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.bits(), self.input()) {
            (Some(bits), _) => write!(f, "{} {bits:#x}", self.ty),
            (_, Some(input)) => write!(f, "{} input {}", self.ty, input.index()),
            _ => {
                write!(f, "{}", self.op)?;
                self.flags.keywords().try_for_each(|keyword| write!(f, " {keyword}"))?;
                write!(f, " {}", self.ty)
            }
        }
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} {:?}", self.operands())
    }
}
