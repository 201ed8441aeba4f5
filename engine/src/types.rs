//! The types of values, each in one word.
//!
//! Scalars and vectors describe themselves, so ops and their meanings can use them without a module.
//! Any other type is an index into its module's table, [`Types`](crate::ir::Types).

use std::fmt;

/// A type, in one word.
///
/// Integers of up to 128 bits, `half`, `float`, `double`, pointers and vectors of those need no
/// context. Any other type is [`TypeKind::Compound`], and its module's [`Types`](crate::ir::Types) describes it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u32);

/// What a type, or a vector's element, is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeKind {
    /// No value.
    Void,
    /// An integer of this many bits.
    Int(u32),
    /// An IEEE float of 16, 32 or 64 bits.
    Float(u32),
    /// A pointer into this address space.
    Pointer(u32),
    /// The predicate operand of a comparison.
    Condition,
    /// An entry of the module's [`Types`](crate::ir::Types).
    Compound,
}

// From the top: 3 bits of tag, 11 of lanes (zero for a scalar), 18 of payload.
const TAG_SHIFT: u32 = 29;
const LANE_SHIFT: u32 = 18;
const PAYLOAD: u32 = (1 << LANE_SHIFT) - 1;
const LANES: u32 = Type::MAX_LANES << LANE_SHIFT;
const INT: u32 = 1;
const FLOAT: u32 = 2;
const POINTER: u32 = 3;
const CONDITION: u32 = 4;
const COMPOUND: u32 = 5;

impl Type {
    /// The most lanes of a vector that is not compound.
    pub(crate) const MAX_LANES: u32 = 2047;
    /// The highest address space of a pointer that is not compound.
    pub(crate) const MAX_ADDRESS_SPACE: u32 = PAYLOAD;
    /// `void`.
    pub const VOID: Type = Type(0);
    /// `i1`.
    pub const I1: Type = Type::int(1);
    /// `i8`.
    pub const I8: Type = Type::int(8);
    /// `i16`.
    pub const I16: Type = Type::int(16);
    /// `i32`.
    pub const I32: Type = Type::int(32);
    /// `i64`.
    pub const I64: Type = Type::int(64);
    /// `i128`.
    pub const I128: Type = Type::int(128);
    /// `half`.
    pub const F16: Type = Type::float(16);
    /// `float`.
    pub const F32: Type = Type::float(32);
    /// `double`.
    pub const F64: Type = Type::float(64);
    /// The type of `icmp`'s predicate.
    pub const INT_CONDITION: Type = Type(CONDITION << TAG_SHIFT);
    /// The type of `fcmp`'s predicate.
    pub const FLOAT_CONDITION: Type = Type(CONDITION << TAG_SHIFT | 1);

    /// Several values that no table describes: an e-node's list of operands, or an op's results.
    pub(crate) const SEVERAL: Type = Type::compound((1 << TAG_SHIFT) - 1);

    /// The contents of memory, which only rules and the e-graph treat as a value.
    pub(crate) const MEMORY: Type = Type::compound((1 << TAG_SHIFT) - 2);
    /// Which of its two incoming edges led to a block. Only a `phi` takes one.
    pub(crate) const EDGE: Type = Type::compound((1 << TAG_SHIFT) - 3);

    /// The integer of 1 to 128 bits.
    pub const fn int(bits: u32) -> Type {
        debug_assert!(bits >= 1 && bits <= 128);
        Type(INT << TAG_SHIFT | bits)
    }

    /// The float of 16, 32 or 64 bits.
    pub const fn float(bits: u32) -> Type {
        debug_assert!(matches!(bits, 16 | 32 | 64));
        Type(FLOAT << TAG_SHIFT | bits)
    }

    /// The pointer into an address space.
    pub const fn pointer(address_space: u32) -> Type {
        debug_assert!(address_space <= Type::MAX_ADDRESS_SPACE);
        Type(POINTER << TAG_SHIFT | address_space)
    }

    /// What the type is, or for a vector what its element is.
    #[inline]
    pub const fn kind(self) -> TypeKind {
        let payload = self.0 & PAYLOAD;
        match self.0 >> TAG_SHIFT {
            INT => TypeKind::Int(payload),
            FLOAT => TypeKind::Float(payload),
            POINTER => TypeKind::Pointer(payload),
            CONDITION => TypeKind::Condition,
            COMPOUND => TypeKind::Compound,
            _ => TypeKind::Void,
        }
    }

    /// Whether it is an integer or a vector of them.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.0 >> TAG_SHIFT == INT
    }

    /// Whether it is a float or a vector of them.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.0 >> TAG_SHIFT == FLOAT
    }

    /// Whether it is a pointer or a vector of them.
    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.0 >> TAG_SHIFT == POINTER
    }

    /// Whether only its module's [`Types`](crate::ir::Types) can describe it.
    #[inline]
    pub const fn is_compound(self) -> bool {
        self.0 >> TAG_SHIFT == COMPOUND
    }

    /// A vector's number of lanes.
    #[inline]
    pub const fn lanes(self) -> Option<u32> {
        if self.0 & LANES == 0 || self.is_compound() {
            return None;
        }
        Some((self.0 & LANES) >> LANE_SHIFT)
    }

    /// A vector's element, or else the type itself.
    #[inline]
    pub const fn element(self) -> Type {
        if self.is_compound() { self } else { Type(self.0 & !LANES) }
    }

    /// The vector of this element, or for `None` the element. A compound type stays as it is.
    #[inline]
    pub const fn with_lanes(self, lanes: Option<u32>) -> Type {
        match lanes {
            Some(lanes) if !self.is_compound() => {
                debug_assert!(lanes >= 1 && lanes <= Type::MAX_LANES);
                Type(self.0 & !LANES | lanes << LANE_SHIFT)
            }
            _ => self.element(),
        }
    }

    /// The width of an element's [`Bits`](crate::semantics::Bits); zero if it has none.
    ///
    /// Meanings see every pointer as 64 bits. Its size in memory is the data layout's business.
    #[inline]
    pub const fn scalar_bits(self) -> u32 {
        if self.is_int() | self.is_float() {
            self.0 & PAYLOAD
        } else {
            // By tag.
            [0, 0, 0, 64, 4, 0, 0, 0][(self.0 >> TAG_SHIFT) as usize]
        }
    }

    pub(crate) const fn compound(index: usize) -> Type {
        Type(COMPOUND << TAG_SHIFT | index as u32)
    }

    pub(crate) const fn compound_index(self) -> Option<usize> {
        if self.is_compound() { Some((self.0 & !(COMPOUND << TAG_SHIFT)) as usize) } else { None }
    }

    pub(crate) const fn raw(self) -> u32 {
        self.0
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(lanes) = self.lanes() {
            return write!(f, "<{lanes} x {}>", self.element());
        }
        match self.kind() {
            TypeKind::Void => f.write_str("void"),
            TypeKind::Int(bits) => write!(f, "i{bits}"),
            TypeKind::Float(16) => f.write_str("half"),
            TypeKind::Float(32) => f.write_str("float"),
            TypeKind::Float(_) => f.write_str("double"),
            TypeKind::Pointer(0) => f.write_str("ptr"),
            TypeKind::Pointer(space) => write!(f, "ptr addrspace({space})"),
            TypeKind::Condition => f.write_str("predicate"),
            TypeKind::Compound if *self == Type::MEMORY => f.write_str("memory"),
            TypeKind::Compound if *self == Type::EDGE => f.write_str("edge"),
            TypeKind::Compound => f.write_str("compound"),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
