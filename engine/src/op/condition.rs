//! The predicates of `icmp` and `fcmp`, which are the first operand of those ops.
//!
//! A predicate is a four-bit constant: the outcomes that it accepts (equal, greater, less), and a
//! bit for "unsigned" or "or unordered". So predicates combine with bitwise operations.

use crate::semantics::{Bits, IntoBits};
use crate::types::Type;

/// A comparison predicate that is valid for integers, for floats, or for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition<const INT: bool, const FLOAT: bool>(pub(crate) u8);

impl<const INT: bool, const FLOAT: bool> IntoBits for Condition<INT, FLOAT> {
    fn into_bits(self, _: u32) -> Bits {
        Bits::new(4, self.0.into())
    }
}

impl<const INT: bool, const FLOAT: bool> Condition<INT, FLOAT> {
    /// The value of the constant operand that stands for it.
    pub const fn code(self) -> u128 {
        self.0 as u128
    }
}

macro_rules! conditions {
    ($($name:ident $keyword:literal = $code:literal, $int:literal, $float:literal;)*) => {
        /// The predicates as rules write them.
        #[allow(non_upper_case_globals)]
        pub(crate) mod names {
            $(
                #[doc = concat!("The predicate `", $keyword, "`.")]
                pub const $name: super::Condition<$int, $float> = super::Condition($code);
            )*
        }

        const ROWS: &[Row] = &[$(Row { keyword: $keyword, code: $code, int: $int, float: $float }),*];
    };
}

struct Row {
    keyword: &'static str,
    code: u8,
    int: bool,
    float: bool,
}

conditions! {
    Eq "eq" = 1, true, false;
    Sgt "sgt" = 2, true, false;
    Sge "sge" = 3, true, false;
    Slt "slt" = 4, true, false;
    Sle "sle" = 5, true, false;
    Ne "ne" = 6, true, false;
    Never "false" = 0, false, true;
    Oeq "oeq" = 1, false, true;
    Ogt "ogt" = 2, false, true;
    Oge "oge" = 3, false, true;
    Olt "olt" = 4, false, true;
    Ole "ole" = 5, false, true;
    One "one" = 6, false, true;
    Ord "ord" = 7, false, true;
    Uno "uno" = 8, false, true;
    Ueq "ueq" = 9, false, true;
    Ugt "ugt" = 10, true, true;
    Uge "uge" = 11, true, true;
    Ult "ult" = 12, true, true;
    Ule "ule" = 13, true, true;
    Une "une" = 14, false, true;
    Always "true" = 15, false, true;
}

/// Each predicate of a condition type, as its code and keyword.
pub fn conditions(ty: Type) -> impl Iterator<Item = (u128, &'static str)> {
    let fits = move |row: &&Row| if ty == Type::INT_CONDITION { row.int } else { row.float };
    ROWS.iter().filter(fits).map(|row| (row.code.into(), row.keyword))
}

impl Bits {
    /// The predicate that gives the same answer for swapped operands.
    pub fn swapped(self) -> Bits {
        (self & 9) | ((self & 2) << 1) | ((self & 4) >> 1)
    }

    /// The integer predicate that gives the opposite answer.
    pub fn inverse(self) -> Bits {
        self ^ 7
    }

    /// The float predicate that gives the opposite answer.
    pub fn float_inverse(self) -> Bits {
        !self
    }

    /// Whether this integer predicate is `eq` or `ne`.
    pub fn is_equality(self) -> Bits {
        self.equals(names::Eq) | self.equals(names::Ne)
    }

    /// Whether this integer predicate orders its operands as unsigned.
    pub fn is_unsigned(self) -> Bits {
        self.bit(3)
    }

    /// Whether this integer predicate orders its operands as signed.
    pub fn is_signed(self) -> Bits {
        !self.is_unsigned() & !self.is_equality()
    }

    /// The answer of this integer predicate.
    pub fn compare(self, a: Bits, b: Bits) -> Bits {
        let less = self.is_unsigned().select(a.ult(b), a.slt(b));
        a.equals(b).select(self.bit(0), less.select(self.bit(2), self.bit(1)))
    }

    /// The answer of this float predicate.
    pub fn compare_floats(self, a: Bits, b: Bits) -> Bits {
        let ordered = a.feq(b).select(self.bit(0), a.flt(b).select(self.bit(2), self.bit(1)));
        (a.is_nan() | b.is_nan()).select(self.bit(3), ordered)
    }
}
