//! The opcode number of each row of the instruction table, on each generation. Code objects are
//! written and read with these. Every row must have a line in one of the files here,
//! but for the matrix instructions, whose rows have their numbers.
//!
//! A line has a column for each [`Generation`](crate::target::subtarget::Generation), in order, with
//! `-` where the row does not exist. A vector instruction that has a 32-bit encoding gives that
//! one's number, from which the number of its 64-bit encoding follows. `llvm-mc -show-encoding`
//! tells the numbers of a new row.

macro_rules! codes {
    ($($name:ident: $($family:tt $(($number:literal) $(.or($variant:literal))?)?),*;)*) => {$(
        impl table::$name {
            pub(in crate::target::isa) const CODES: Codes =
                [$(code!($family $($number $($variant)?)?)),*];
        }
    )*};
}

macro_rules! code {
    (-) => {
        None
    };
    ($family:ident $number:literal $($variant:literal)?) => {
        Some($family($number)$(.or($variant))?)
    };
}

mod compare;
mod memory;
mod scalar;
mod vector;

use super::row::GENERATIONS;
use super::table;

/// By generation.
pub(super) type Codes = [Option<Code>; GENERATIONS];

/// How a chip tells one instruction from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Code {
    pub(crate) family: Family,
    pub(crate) number: u16,
    /// The number of its other form: `v_cmpx_*`, `ds_*_rtn_*` or `v_dual_*`.
    pub(crate) variant: Option<u16>,
}

impl Code {
    pub(super) const fn new(family: Family, number: u16) -> Code {
        Code { family, number, variant: None }
    }

    const fn or(self, variant: u16) -> Code {
        Code { variant: Some(variant), ..self }
    }
}

macro_rules! families {
    ($($family:ident $function:ident,)*) => {
        /// One of the hardware's encodings, as AMD's manuals name it. Each numbers its
        /// instructions by itself.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Family {
            $($family,)*
            /// Two instructions that issue together.
            Vopd,
        }

        $(const fn $function(number: u16) -> Code {
            Code::new(Family::$family, number)
        })*
    };
}

families! {
    Sop1 sop1, Sop2 sop2, Sopk sopk, Sopc sopc, Sopp sopp,
    Vop1 vop1, Vop2 vop2, Vopc vopc, Vop3 vop3, Vop3p vop3p,
    Smem smem, Ds ds, Flat flat, Global global, Scratch scratch, Buffer buffer, Exp exp,
}
