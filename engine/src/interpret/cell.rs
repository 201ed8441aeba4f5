//! Values at run time. A [`Cell`] is one scalar, with whether it is poison or undef. A vector or an
//! aggregate is a list of cells, and the functions here take a type and give the layout of that
//! list.

use super::error::{Run, limit, unsupported};
use crate::ir::{Compound, Type, TypeKind, Types};
use crate::op::Choices;
use crate::text::print_type;
use crate::transform::limbs::Wide;

/// The most bytes of one value.
const MAX_VALUE_BYTES: u64 = 1 << 16;

/// One scalar of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// Two halves, since a `u128` would pad the cell by a third.
    halves: [u64; 2],
    /// For a pointer, the object that it may reach; zero for any.
    pub(super) object: u32,
    /// One bit for each byte that is undef.
    pub(super) undef: u16,
    pub(super) poison: bool,
}

impl Cell {
    /// `poison`.
    pub const POISON: Cell = Cell { poison: true, ..Cell::new(0) };
    /// `undef`.
    pub const UNDEF: Cell = Cell { undef: u16::MAX, ..Cell::new(0) };

    /// The scalar with these bits, which must fit its type.
    pub const fn new(bits: u128) -> Cell {
        Cell { halves: [bits as u64, (bits >> 64) as u64], object: 0, undef: 0, poison: false }
    }

    /// Its bits, unless it is poison or any of them is undef.
    pub fn known(self) -> Option<u128> {
        (!self.poison && self.undef == 0).then(|| self.bits())
    }

    /// Whether it is poison.
    pub fn is_poison(self) -> bool {
        self.poison
    }

    pub(super) fn bits(self) -> u128 {
        u128::from(self.halves[1]) << 64 | u128::from(self.halves[0])
    }

    pub(super) fn with_bits(self, bits: u128) -> Cell {
        Cell { halves: Cell::new(bits).halves, ..self }
    }

    /// Whether all of its `width` bits are undef.
    pub(super) fn is_undef(self, width: u32) -> bool {
        !self.poison && self.undef.trailing_ones() >= width.div_ceil(8)
    }

    /// What one use of it sees: its undef bytes are chosen anew each time.
    #[inline]
    pub(super) fn settled(self, width: u32, choices: &mut dyn Choices) -> Cell {
        if self.undef == 0 {
            return self;
        }
        let bytes = (0..16).filter(|byte| self.undef >> byte & 1 == 1);
        let open = bytes.fold(0u128, |open, byte| open | 0xff << (8 * byte));
        let chosen = choices.choose(width).known().unwrap_or(0);
        Cell { undef: 0, ..self.with_bits(self.bits() & !open | chosen & open) }
    }
}

pub(crate) fn mask(width: u32) -> u128 {
    u128::MAX.checked_shr(128u32.saturating_sub(width)).unwrap_or(0)
}

/// The width in memory of a type's scalars.
pub(crate) fn width_of(types: &Types, ty: Type) -> u32 {
    match ty.kind() {
        TypeKind::Pointer(space) => types.layout().pointer_bits(space).min(128),
        _ => ty.scalar_bits(),
    }
}

/// Visits the type and bit offset of each scalar in a value, in order. It refuses wide integers.
pub(crate) fn for_each_scalar(
    types: &Types,
    ty: Type,
    offset: u64,
    visit: &mut impl FnMut(Type, u64),
) -> Run {
    walk::<false>(types, ty, offset, visit)
}

/// Visits the type and bit offset of each cell in a value: its scalars and the limbs of its wide
/// integers.
pub(super) fn for_each_cell(types: &Types, ty: Type, visit: &mut impl FnMut(Type, u64)) -> Run {
    walk::<true>(types, ty, 0, visit)
}

fn walk<const LIMBS: bool>(
    types: &Types,
    ty: Type,
    offset: u64,
    visit: &mut impl FnMut(Type, u64),
) -> Run {
    match types.get(ty) {
        None if ty == Type::VOID => {}
        None => {
            let width = u64::from(width_of(types, ty));
            let lanes = 0..u64::from(ty.lanes().unwrap_or(1));
            lanes.for_each(|lane| visit(ty.element(), offset + lane * width));
        }
        // Tokens, metadata and empty aggregates.
        _ if types.size_of(ty) == 0 => {}
        _ if types.size_of(ty) > MAX_VALUE_BYTES => {
            return limit(format!("a value may have at most {MAX_VALUE_BYTES} bytes"));
        }
        _ if LIMBS && let Some(wide) = Wide::of(types, ty) => {
            wide.limbs().for_each(|(limb, start)| visit(limb, offset + start));
        }
        Some(&Compound::OtherFloat(_, bits)) => visit(Type::int(bits), offset),
        Some(Compound::Array { .. } | Compound::Struct { .. }) => {
            let members = (0..types.member_count(ty).unwrap_or(0)).map(|it| types.member(ty, it));
            for (member, bytes) in members.flatten() {
                walk::<LIMBS>(types, member, offset + 8 * bytes, visit)?;
            }
        }
        Some(_) => return unsupported(format_args!("values of type `{}`", print_type(types, ty))),
    }
    Ok(())
}

/// The number of cells of a value.
#[inline]
pub(super) fn cell_count(types: &Types, ty: Type) -> Run<usize> {
    if !ty.is_compound() {
        return Ok(ty.lanes().unwrap_or((ty != Type::VOID).into()) as usize);
    }
    let mut count = 0;
    for_each_cell(types, ty, &mut |_, _| count += 1)?;
    Ok(count)
}

/// The type of each cell of a value.
pub(crate) fn scalar_types(types: &Types, ty: Type) -> Run<smallvec::SmallVec<[Type; 4]>> {
    let mut scalars = smallvec::SmallVec::new();
    for_each_scalar(types, ty, 0, &mut |scalar, _| scalars.push(scalar))?;
    Ok(scalars)
}
