//! Function bodies: blocks of instructions in SSA form.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Constant, Type};
use crate::op::{Flags, Op};

/// Declares a `u32` index into one kind of table.
#[macro_export]
#[doc(hidden)]
macro_rules! index_type {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl $name {
            /// The id of the entry at `index`.
            #[inline]
            $visibility const fn new(index: usize) -> $name {
                $name(index as u32)
            }

            /// Its entry's place in the table.
            #[inline]
            $visibility const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index_type! {
    /// A parameter, constant or instruction of one [`Body`].
    pub ValueId
}
index_type! {
    /// A block of one [`Body`].
    pub BlockId
}

/// An instruction's operands.
pub type Operands = SmallVec<[ValueId; 4]>;

/// What a value is. Each variant says what its operands are.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    /// The parameter at this position. It is in no block.
    Param(u32),
    /// A constant. It is in no block, and need not be the only one with its value.
    Constant(Constant),
    /// An op on its operands. These, and nothing else, enter the e-graph.
    Op(Op),
    /// One operand for each of these predecessors.
    Phi(SmallVec<[BlockId; 4]>),
    /// A branch; no operands.
    Jump(BlockId),
    /// A branch on its one operand, to the first block if that is true.
    Branch([BlockId; 2]),
    /// The value, then each case's constant. The blocks are the default, then each case's.
    Switch(Box<[BlockId]>),
    /// The result, if there is one.
    Return,
    /// `unreachable`.
    Unreachable,
}

/// What an instruction carries that says nothing of its value.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Notes {}

/// A parameter, a constant or an instruction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Value {
    /// What it is.
    pub kind: Kind,
    /// The type of its result.
    pub ty: Type,
    /// Its flags.
    pub flags: Flags,
    /// Every value that it uses.
    pub operands: Operands,
    /// Its name, without the `%`. The printer numbers those that have none.
    pub name: Option<Arc<str>>,
    /// Its metadata and the like.
    pub notes: Option<Box<Notes>>,
}

impl Value {
    /// A value without flags, name or notes.
    pub fn new(kind: Kind, ty: Type, operands: &[ValueId]) -> Value {
        let operands = Operands::from_slice(operands);
        Value { kind, ty, flags: Flags::NONE, operands, name: None, notes: None }
    }

    /// The same value with these flags.
    pub fn with_flags(self, flags: Flags) -> Value {
        Value { flags, ..self }
    }

    /// Its op, if it applies one.
    pub fn op(&self) -> Option<Op> {
        match self.kind {
            Kind::Op(op) => Some(op),
            _ => None,
        }
    }

    /// Its constant, if it is one.
    pub fn constant(&self) -> Option<&Constant> {
        match &self.kind {
            Kind::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// Its bits, if it is a scalar or splat constant.
    pub fn bits(&self) -> Option<u128> {
        match self.kind {
            Kind::Constant(Constant::Bits(bits)) => Some(bits),
            _ => None,
        }
    }

    /// The blocks that a terminator may go to, once for each edge.
    pub fn successors(&self) -> &[BlockId] {
        match &self.kind {
            Kind::Jump(target) => std::slice::from_ref(target),
            Kind::Branch(targets) => targets,
            Kind::Switch(targets) => targets,
            _ => &[],
        }
    }

    /// The same blocks, to be changed.
    pub fn successors_mut(&mut self) -> &mut [BlockId] {
        match &mut self.kind {
            Kind::Jump(target) => std::slice::from_mut(target),
            Kind::Branch(targets) => targets,
            Kind::Switch(targets) => targets,
            _ => &mut [],
        }
    }

    /// Whether the instruction must stay even if nothing uses it.
    pub fn has_side_effects(&self) -> bool {
        match &self.kind {
            Kind::Param(_) | Kind::Constant(_) | Kind::Phi(_) => false,
            Kind::Op(op) => op.effect() == crate::op::Effect::Writes,
            _ => true,
        }
    }
}

/// A basic block.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// Its label.
    pub name: Option<Arc<str>>,
    /// Its phis, then its other instructions, then one terminator.
    pub instructions: Vec<ValueId>,
}

/// The code of a function. Its first block is the entry, and its first values are the parameters.
///
/// An instruction is removed by taking it out of its block; its entry stays, unused.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// Every value, by id.
    pub values: Vec<Value>,
    /// Every block, by id.
    pub blocks: Vec<Block>,
}

impl Body {
    /// The block that runs first.
    pub const ENTRY: BlockId = BlockId::new(0);

    /// Adds a value, in no block.
    pub fn add(&mut self, value: Value) -> ValueId {
        self.values.push(value);
        ValueId::new(self.values.len() - 1)
    }

    /// Adds a constant.
    pub fn add_constant(&mut self, ty: Type, constant: Constant) -> ValueId {
        self.add(Value::new(Kind::Constant(constant), ty, &[]))
    }

    /// Adds an empty block.
    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId::new(self.blocks.len() - 1)
    }

    /// The id of every block.
    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId::new)
    }

    /// The blocks that `block` may go to, once for each edge.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self[block].instructions.last().map_or(&[], |&last| self[last].successors())
    }
}

macro_rules! indexed_by {
    ($id:ty => $table:ident: $entry:ty) => {
        impl Index<$id> for Body {
            type Output = $entry;

            #[inline]
            fn index(&self, id: $id) -> &$entry {
                &self.$table[id.index()]
            }
        }

        impl IndexMut<$id> for Body {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $entry {
                &mut self.$table[id.index()]
            }
        }
    };
}
indexed_by!(ValueId => values: Value);
indexed_by!(BlockId => blocks: Block);
