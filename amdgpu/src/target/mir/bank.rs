//! The banks of registers that values are allocated to, and what holds of each in every function.
//!
//! [`Banks`](crate::target::abi::Banks) adds what depends on the function.

use std::ops::{Index, IndexMut};

use super::{File, Reg};
use crate::target::subtarget::{Feature, Subtarget};

/// Registers that can stand in for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bank {
    Scalar,
    Vector,
}

struct Facts {
    name: &'static str,
    virtual_file: File,
    physical_file: File,
    is_per_lane: bool,
}

const FACTS: [Facts; Bank::ALL.len()] = [
    Facts {
        name: "SGPRs",
        virtual_file: File::VirtualSgpr,
        physical_file: File::Sgpr,
        is_per_lane: false,
    },
    Facts {
        name: "VGPRs",
        virtual_file: File::VirtualVgpr,
        physical_file: File::Vgpr,
        is_per_lane: true,
    },
];

impl Bank {
    pub(crate) const ALL: [Bank; 2] = [Bank::Scalar, Bank::Vector];

    /// The bank of a register, physical or virtual. `scc` is in none.
    #[inline]
    pub(crate) fn of(reg: Reg) -> Option<Bank> {
        match reg.file {
            File::Sgpr | File::VirtualSgpr => Some(Bank::Scalar),
            File::Vgpr | File::VirtualVgpr => Some(Bank::Vector),
            File::Scc => None,
        }
    }

    #[inline]
    pub(crate) fn of_virtual(reg: Reg) -> Option<Bank> {
        Bank::of(reg).filter(|_| reg.is_virtual())
    }

    /// What messages call its registers.
    pub(crate) fn name(self) -> &'static str {
        FACTS[self as usize].name
    }

    #[inline]
    pub(crate) fn virtual_file(self) -> File {
        FACTS[self as usize].virtual_file
    }

    #[inline]
    pub(crate) fn physical_file(self) -> File {
        FACTS[self as usize].physical_file
    }

    /// Whether each lane has its own copy of a register. A write leaves inactive lanes alone, so such
    /// a register is live along the edges that a lane takes, and any other along those of the wave.
    pub(crate) fn is_per_lane(self) -> bool {
        FACTS[self as usize].is_per_lane
    }

    #[inline]
    pub(crate) fn alignment(self, subtarget: &Subtarget) -> TupleAlignment {
        match self {
            Bank::Scalar => TupleAlignment::Quad,
            Bank::Vector if subtarget.has(Feature::AlignedVgprTuples) => TupleAlignment::Even,
            Bank::Vector => TupleAlignment::Any,
        }
    }
}

/// Where a tuple of registers may start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TupleAlignment {
    Any,
    /// At an even register.
    Even,
    /// A pair at an even register, and a wider tuple at a multiple of four.
    Quad,
}

impl TupleAlignment {
    /// What the first of `count` registers must be a multiple of.
    #[inline]
    pub(crate) fn of(self, count: u8) -> u32 {
        match (self, count) {
            (TupleAlignment::Any, _) | (_, 0 | 1) => 1,
            (TupleAlignment::Even, _) | (_, 2) => 2,
            (TupleAlignment::Quad, _) => 4,
        }
    }
}

/// One `T` for each bank.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PerBank<T>([T; Bank::ALL.len()]);

impl<T> PerBank<T> {
    pub(crate) fn new(of: impl FnMut(Bank) -> T) -> PerBank<T> {
        PerBank(Bank::ALL.map(of))
    }
}

impl<T> Index<Bank> for PerBank<T> {
    type Output = T;

    #[inline]
    fn index(&self, bank: Bank) -> &T {
        &self.0[bank as usize]
    }
}

impl<T> IndexMut<Bank> for PerBank<T> {
    #[inline]
    fn index_mut(&mut self, bank: Bank) -> &mut T {
        &mut self.0[bank as usize]
    }
}
