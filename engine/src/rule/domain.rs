//! The types and data layouts at which an arm is checked, which are the only ones at which it fires.
//!
//! It takes an arm, and gives what its ops depend on. The prover tests every type that this admits,
//! and the matcher refuses every other.

use super::Arm;
use super::predicate::owner;
use crate::graph::KnownLayout;
use crate::op::{Op, Shape, TypeExpr};
use crate::ops::*;
use crate::pattern::TermKind;
use crate::types::{Type, TypeKind};

/// The most lanes for an arm that can tell one number of lanes from another.
pub(crate) const MAX_LANES: u32 = 32;
/// The highest address space for a guard that reads a pointer's type.
pub(crate) const MAX_ADDRESS_SPACE: u32 = 15;
/// The sizes of pointers for an arm that looks at addresses.
pub(crate) const POINTER_WIDTHS: [u32; 2] = [64, 32];

/// These pass a value on whatever its type is, so they may meet a struct or a very wide integer.
const CARRIERS: [Op; 5] = [select::OP, freeze::OP, phi::OP, extractvalue::OP, insertvalue::OP];
const BYTE_OPS: [Op; 3] = [reshape::OP, load::OP, store::OP];
const ADDRESS_OPS: [Op; 5] = [ptrtoint::OP, inttoptr::OP, getelementptr::OP, load::OP, store::OP];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Domain {
    /// Some op is not lane-wise, so one lane cannot stand for a vector. A target's ops do not count:
    /// they take a tuple of registers whole, and the target's model says what they do with it.
    pub(crate) moves_lanes: bool,
    /// It depends on the order of bytes, and is checked with the least significant first.
    reads_bytes: bool,
    /// It depends on the size of a pointer.
    pub(crate) reads_addresses: bool,
    /// A bit for each generic type that only carriers take or give.
    carried: u8,
    /// A bit for each name that stands only as the mask of a shuffle, and so is a constant.
    pub(crate) masks: u16,
}

impl Domain {
    pub(super) fn of(arm: &Arm) -> Domain {
        let mut domain = Domain {
            moves_lanes: false,
            reads_bytes: false,
            reads_addresses: false,
            carried: !0,
            masks: masks(arm),
        };
        for term in &arm.terms {
            let mut exclude = |ty: TypeExpr| {
                if let TypeExpr::Variable(variable, _) | TypeExpr::Computed { variable, .. } = ty {
                    domain.carried &= !1u8.checked_shl(variable.into()).unwrap_or(0);
                }
            };
            match &term.kind {
                TermKind::Apply { op, .. } if CARRIERS.contains(op) => {
                    domain.moves_lanes |= [extractvalue::OP, insertvalue::OP].contains(op);
                }
                TermKind::Apply { op, operands, .. } => {
                    operands.iter().map(|&it| arm.term(it).ty).chain([term.ty]).for_each(exclude);
                    let is_targets = op.is_machine() || owner(op.definition().module).is_some();
                    let is_lanewise = matches!(op.shape(), Shape::Lanewise | Shape::Pair(..));
                    domain.moves_lanes |= !(is_lanewise || is_targets) || *op == getelementptr::OP;
                    domain.reads_bytes |= BYTE_OPS.contains(op);
                    domain.reads_addresses |= ADDRESS_OPS.contains(op);
                }
                TermKind::AnyConstant | TermKind::Computed(_) => exclude(term.ty),
                TermKind::Vector(_) => domain.moves_lanes = true,
                _ => {}
            }
        }
        domain
    }

    /// Whether a generic type may be this element type.
    #[inline]
    pub(crate) fn admits(self, variable: usize, ty: Type) -> bool {
        match ty.kind() {
            TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_) => true,
            TypeKind::Compound => self.carried >> variable & 1 == 1,
            _ => false,
        }
    }

    /// Whether a match whose values have these types may fire in a module with this layout.
    #[inline]
    pub(crate) fn admits_match(
        self,
        mut types: impl Iterator<Item = Type>,
        layout: &KnownLayout,
    ) -> bool {
        if !(self.moves_lanes || self.reads_addresses) {
            return true;
        }
        let is_checked = |ty: Type| {
            (!self.moves_lanes || ty.lanes().is_none_or(|lanes| lanes <= MAX_LANES))
                && (!self.reads_addresses
                    || !ty.is_pointer()
                    || address_width(ty, layout).is_some())
        };
        let is_little_endian = match layout {
            KnownLayout::Stated(it) | KnownLayout::Assumed(it) => !it.is_big_endian(),
            &KnownLayout::Bytes { is_little_endian } => is_little_endian,
        };
        (is_little_endian || !self.reads_bytes) && types.all(is_checked)
    }
}

fn masks(arm: &Arm) -> u16 {
    let (mut as_mask, mut otherwise) = (0, 0);
    for term in &arm.terms[..=arm.pattern.index()] {
        let TermKind::Apply { op, operands, .. } = &term.kind else { continue };
        for (index, &operand) in operands.iter().enumerate() {
            if let TermKind::Variable(slot) = arm.term(operand).kind {
                let is_mask = *op == shufflevector::OP && index == 2;
                *(if is_mask { &mut as_mask } else { &mut otherwise }) |= 1 << slot;
            }
        }
    }
    as_mask & !otherwise
}

/// Whether a guard that reads this type has been checked with it.
#[inline]
pub(crate) fn may_be_read(ty: Type) -> bool {
    ty.lanes().is_none_or(|lanes| lanes <= MAX_LANES)
        && !matches!(ty.kind(), TypeKind::Pointer(space) if space > MAX_ADDRESS_SPACE)
}

/// The size of a pointer, if it is one at which arms are checked: all its bits are an address.
pub(crate) fn address_width(pointer: Type, layout: &KnownLayout) -> Option<u32> {
    let (layout, widths) = match layout {
        KnownLayout::Stated(layout) => (layout, &POINTER_WIDTHS[..]),
        KnownLayout::Assumed(layout) => (layout, &[64][..]),
        KnownLayout::Bytes { .. } => return None,
    };
    let TypeKind::Pointer(space) = pointer.kind() else { return None };
    let width = layout.pointer_bits(space);
    (widths.contains(&width) && layout.index_bits(space) == width).then_some(width)
}
