//! Function bodies in SSA form. A [`Body`] has a table of values and a table of blocks, and each
//! block lists the ids of its instructions in order.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::{Constant, Kind, Type, Value};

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

    /// The most values that the reader takes, and that inlining or splitting vectors may make.
    #[doc(hidden)]
    pub const MAX_VALUES: usize = 1 << 20;

    /// By value: the number by which the printer calls it, if it has no name.
    pub fn numbers(&self) -> Vec<Option<u32>> {
        let is_numbered = |id: &ValueId| self[*id].name.is_none() && self[*id].ty != Type::VOID;
        let ids = (0..self.values.len()).map(ValueId::new);
        let parameters = ids.take_while(|&id| matches!(self[id].kind, Kind::Param(_)));
        let in_blocks = self.blocks.iter().flat_map(|block| {
            let label = block.name.is_none().then_some(None);
            label
                .into_iter()
                .chain(block.instructions.iter().copied().filter(is_numbered).map(Some))
        });
        let mut numbers = vec![None; self.values.len()];
        for (id, number) in parameters.filter(is_numbered).map(Some).chain(in_blocks).zip(0..) {
            id.into_iter().for_each(|id| numbers[id.index()] = Some(number));
        }
        numbers
    }

    /// Adds a value, in no block.
    #[inline]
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
    #[inline]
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
