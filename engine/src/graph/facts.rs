//! Facts about e-classes, and the registry of the transfer functions that work them out.
//!
//! It takes a new node and the facts of its operands, and gives the node's own. A fact holds for
//! every value that the class may take, unless that value is poison. The functions for the generic
//! ops are in the `analysis` layer.

use std::sync::LazyLock;

use super::{Graph, Node, Slots, Uniformity, float_class};
use crate::ir::{Constant, Type, Value};
use crate::op::{Flags, Op};

/// What is known of every lane of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Facts {
    /// Its type.
    pub ty: Type,
    /// The bits that are clear.
    pub zeros: u128,
    /// The bits that are set.
    pub ones: u128,
    /// How many of the highest bits are the same; at least one.
    pub sign_bits: u8,
    /// The classes that a float may be in, as the mask of `llvm.is.fpclass`.
    pub classes: u16,
    /// It is never poison.
    pub never_poison: bool,
    /// It is the same at every use.
    pub never_undef: bool,
    /// How it varies between the lanes of a wave, as the target's selector has it.
    pub uniformity: Uniformity,
}

impl Facts {
    /// Nothing but the type.
    #[inline]
    pub fn unknown(ty: Type) -> Facts {
        Facts {
            ty,
            zeros: 0,
            ones: 0,
            sign_bits: 1,
            classes: float_class::ANY,
            never_poison: false,
            never_undef: false,
            uniformity: Uniformity::Scalar,
        }
    }

    /// The width of a lane.
    #[inline]
    pub fn width(&self) -> u32 {
        self.ty.scalar_bits()
    }

    /// Every bit of a lane.
    #[inline]
    pub fn mask(&self) -> u128 {
        low_bits(self.width())
    }

    /// The greatest unsigned value that it may have.
    #[inline]
    pub fn max(&self) -> u128 {
        !self.zeros & self.mask()
    }

    /// The integer that it is, if all its bits are known.
    #[inline]
    pub fn value(&self) -> Option<u128> {
        (self.ty.is_int() && self.zeros ^ self.ones == self.mask()).then_some(self.ones)
    }

    /// Records that it is at most `bound`, unsigned.
    pub fn bound_by(&mut self, bound: u128) {
        self.zeros |= !low_bits(128 - bound.leading_zeros());
    }

    /// Adds what is known of an equal value.
    pub(crate) fn combine(&mut self, other: &Facts) {
        self.zeros |= other.zeros;
        self.ones |= other.ones;
        self.sign_bits = self.sign_bits.max(other.sign_bits);
        self.classes &= other.classes;
        self.never_poison |= other.never_poison;
        self.never_undef |= other.never_undef;
        self.uniformity = self.uniformity.min(other.uniformity);
    }

    /// Adds what a value's attributes and metadata say.
    pub(crate) fn learn_from(&mut self, value: &Value) {
        self.never_poison |= value.is_noundef();
        self.never_undef |= value.is_noundef();
        if let Some((low, high)) = value.range() {
            self.learn_range(low, high);
        }
    }

    /// Adds the bits that the values from `low` up to but without `high` have in common.
    pub(crate) fn learn_range(&mut self, low: u128, high: u128) {
        let last = high.wrapping_sub(1) & self.mask();
        if low <= last && self.ty.is_int() {
            let common = !low_bits(128 - (low ^ last).leading_zeros());
            self.zeros |= common & !low;
            self.ones |= common & low;
            self.settle();
        }
    }

    /// Clears what lies above the width, and counts the sign bits that the known bits give.
    pub(crate) fn settle(&mut self) {
        let width = self.width();
        let known = if (1..=64).contains(&width) {
            // This runs for every node, and nearly all fit one word.
            let [zeros, ones] = [self.zeros, self.ones].map(|it| (it as u64) << (64 - width));
            [self.zeros, self.ones] = [zeros, ones].map(|it| (it >> (64 - width)).into());
            zeros.leading_ones().max(ones.leading_ones())
        } else {
            let (mask, spare) = (self.mask(), 128 - width.max(1));
            (self.zeros, self.ones) = (self.zeros & mask, self.ones & mask);
            (self.zeros << spare).leading_ones().max((self.ones << spare).leading_ones())
        };
        self.sign_bits = self.sign_bits.max(known as u8);
    }

    fn of_constant(ty: Type, constant: &Constant) -> Facts {
        let unknown = Facts::unknown(ty);
        let defined = Facts { never_poison: true, never_undef: true, ..unknown };
        match constant {
            &Constant::Bits(bits) if ty.is_float() => {
                let class = crate::semantics::Bits::new(ty.scalar_bits(), bits).float_class();
                let classes = class.known().map_or(float_class::ANY, |class| class as u16);
                Facts { zeros: !bits, ones: bits, classes, ..defined }
            }
            &Constant::Bits(bits) => Facts { zeros: !bits, ones: bits, ..defined },
            Constant::Poison => Facts { never_undef: true, ..unknown },
            Constant::Undef => Facts { never_poison: true, ..unknown },
            Constant::Zero | Constant::Global(_) => defined,
            Constant::Elements(lanes) if !ty.is_compound() => {
                let each = lanes.iter().map(|lane| Facts::of_constant(ty, &lane.value));
                each.reduce(|a, b| a.either(&b)).unwrap_or(unknown)
            }
            _ => unknown,
        }
    }

    /// What is known of a value that is this one or another.
    pub fn either(&self, other: &Facts) -> Facts {
        Facts {
            ty: self.ty,
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            sign_bits: self.sign_bits.min(other.sign_bits),
            classes: self.classes | other.classes,
            never_poison: self.never_poison && other.never_poison,
            never_undef: self.never_undef && other.never_undef,
            uniformity: self.uniformity.max(other.uniformity),
        }
    }
}

#[inline]
pub(crate) fn low_bits(count: u32) -> u128 {
    u128::MAX.checked_shr(128 - count.min(128)).unwrap_or(0)
}

/// A node as a transfer function sees it. Indexing gives the facts of an operand.
#[derive(Clone, Copy)]
pub struct Applied<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) node: &'a Node,
}

impl Applied<'_> {
    /// Whether the node carries these flags.
    #[inline]
    pub fn has(&self, flags: Flags) -> bool {
        self.node.flags().contains(flags)
    }

    /// The facts of each operand.
    pub fn operands(&self) -> impl Iterator<Item = &Facts> {
        let operands = self.graph.operands(self.node);
        (0..operands.len()).map(move |index| self.graph.facts(operands[index]))
    }
}

impl std::ops::Index<usize> for Applied<'_> {
    type Output = Facts;

    #[inline]
    fn index(&self, operand: usize) -> &Facts {
        match self.node.holds() {
            Slots::Direct => self.graph.facts(self.node.operands()[operand]),
            _ => self.graph.facts(self.graph.operands(self.node)[operand]),
        }
    }
}

/// What [`transfer!`](crate::transfer) records.
#[doc(hidden)]
pub struct Transfer {
    pub ops: &'static [Op],
    pub apply: fn(&mut Facts, Applied<'_>),
}

// The registry is a linker section, which the lint counts as unsafe.
#[allow(unsafe_code)]
pub(crate) mod registry {
    /// Every declared transfer function.
    #[linkme::distributed_slice]
    pub static TRANSFERS: [super::Transfer];
}

/// Declares what some ops' results are known to be, from the facts of their operands.
///
/// Each function adds to a [`Facts`] that may already hold something, and may not rely on it.
///
/// ```
/// # extern crate eggfold_engine as eggfold;
/// use eggfold::prelude::*;
///
/// /// The low byte.
/// #[op]
/// fn low_byte(a: I32) -> I32 {
///     a & 0xff
/// }
///
/// eggfold::transfer! {
///     low_byte => |out, _| out.bound_by(0xff),
/// }
/// ```
#[macro_export]
macro_rules! transfer {
    ($($($op:ident)|+ => $apply:expr,)*) => {$(
        #[allow(unsafe_code)]
        const _: () = {
            #[$crate::linkme::distributed_slice($crate::graph::TRANSFERS)]
            #[linkme(crate = $crate::linkme)]
            static TRANSFER: $crate::graph::Transfer =
                $crate::graph::Transfer { ops: &[$($op::OP),+], apply: $apply };
        };
    )*};
}

/// The facts of a node that is being added.
#[inline]
pub(crate) fn facts_of(graph: &Graph, node: &Node) -> Facts {
    match node.op().is_machine() {
        true => Facts { never_undef: true, ..Facts::unknown(node.ty()) },
        false => transferred(graph, node),
    }
}

fn transferred(graph: &Graph, node: &Node) -> Facts {
    type Functions = smallvec::SmallVec<[fn(&mut Facts, Applied<'_>); 2]>;
    static BY_OP: LazyLock<Vec<Functions>> = LazyLock::new(|| {
        let mut table: Vec<Functions> = Op::all().map(|_| Functions::new()).collect();
        for transfer in registry::TRANSFERS {
            transfer.ops.iter().for_each(|op| table[op.index()].push(transfer.apply));
        }
        table
    });

    let mut facts = Facts::unknown(node.ty());
    if node.is_constant()
        && let Some(constant) = graph.constant_of(node)
    {
        facts = Facts::of_constant(node.ty(), &constant);
    }
    for apply in &BY_OP[node.op().index()] {
        apply(&mut facts, Applied { graph, node });
    }
    if facts.ty.is_float() {
        float_class::apply_flags(&mut facts, Applied { graph, node });
    }
    facts.never_undef |= graph.is_machine();
    facts.settle();
    facts
}
