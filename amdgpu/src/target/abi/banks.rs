//! The registers that one function may use, as a table with a row for each bank.
//!
//! It takes the subtarget and the function's calling convention, and gives [`Banks`]. The allocator
//! and the allocation checker know of a bank only what its row says. A further bank is one more
//! [`Bank`] and one more row.

use std::ops::{Index, IndexMut};

use super::convention::{
    CALL_CLOBBERED_SGPRS, CALL_CLOBBERED_VGPRS, RETURN_ADDRESS, STACK_POINTER, scratch_resource,
};
use super::{Description, Input, Kind, Layout};
use crate::target::mir::{Bank, Reg, RegisterSet, TupleAlignment};
use crate::target::subtarget::{Feature, Subtarget};

/// Where the values of a bank go when it is full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpillsTo {
    /// The function's frame in scratch memory.
    Scratch,
    /// Single lanes of this bank's registers, and scratch memory once those run out.
    LanesOf(Bank),
}

/// What a function may do with one bank.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BankRow {
    pub(crate) bank: Bank,
    /// How many registers it may name, counted from the first.
    pub(crate) count: u32,
    pub(crate) alignment: TupleAlignment,
    /// The registers that have a fixed purpose throughout the function.
    pub(crate) reserved: RegisterSet,
    /// The registers that the function's caller expects it to change. For an entry point they are
    /// all registers.
    pub(crate) call_clobbered: RegisterSet,
    /// It may have the others too, and saves those that it uses. It needs them for the values that
    /// outlive its own calls. A function that makes none does without, and so has nothing to save.
    pub(crate) makes_calls: bool,
    /// A register beyond `count` that is best for a lane mask. Only a value that prefers it is put
    /// there.
    pub(crate) mask_register: Option<Reg>,
    pub(crate) spills_to: SpillsTo,
    /// How many accumulator registers its spilled values may have, before they go there.
    pub(crate) accumulators: u32,
}

impl BankRow {
    /// The registers that any value may be given.
    pub(crate) fn allocatable(&self) -> RegisterSet {
        let usable = if self.makes_calls { RegisterSet::ALL } else { self.call_clobbered };
        RegisterSet::range(0..self.count).intersection(usable).without(self.reserved)
    }

    /// Those and the mask register.
    pub(crate) fn assignable(&self) -> RegisterSet {
        self.allocatable().union(self.mask_register.map(RegisterSet::of).unwrap_or_default())
    }
}

/// The rows, in the order of allocation. A bank comes before any bank that its spill code uses.
#[derive(Clone, Debug)]
pub(crate) struct Banks([BankRow; Bank::ALL.len()]);

impl Banks {
    pub(crate) fn new(description: &Description, layout: &Layout, subtarget: &Subtarget) -> Banks {
        let (is_callable, limits) =
            (description.kind == Kind::Callable, description.register_limits);
        let clobbered = |in_a_call| if is_callable { in_a_call } else { RegisterSet::ALL };
        let has_resource = layout.inputs().contains(Input::PrivateSegmentBuffer)
            || (is_callable && !subtarget.has(Feature::ArchitectedFlatScratch));
        let makes_calls = description.makes_calls();
        let is_used = [has_resource, is_callable || makes_calls, is_callable || makes_calls];
        let fixed =
            [scratch_resource(layout), RETURN_ADDRESS, STACK_POINTER].into_iter().zip(is_used);
        let reserved = fixed.filter(|it| it.1).map(|it| RegisterSet::of(it.0));
        let scalar = BankRow {
            makes_calls,
            bank: Bank::Scalar,
            count: subtarget.sgpr_limit().min(if is_callable { u32::MAX } else { limits.sgprs }),
            alignment: Bank::Scalar.alignment(subtarget),
            reserved: reserved.fold(RegisterSet::default(), RegisterSet::union),
            call_clobbered: clobbered(CALL_CLOBBERED_SGPRS),
            mask_register: Some(Reg::vcc(subtarget)),
            spills_to: SpillsTo::LanesOf(Bank::Vector),
            accumulators: 0,
        };
        let vgprs = match description.kind {
            Kind::Shader(_) => RegisterSet::CAPACITY,
            _ => subtarget.vgpr_limit(description.max_workgroup_size),
        };
        // One more must be left to allocate if the last holds the amount of a shift.
        let vgprs = vgprs - u32::from(subtarget.has(Feature::ShiftAmountBug));
        let all_vgprs =
            subtarget.vector_register_limit(description.max_workgroup_size).min(limits.vgprs);
        let vector = BankRow {
            makes_calls,
            bank: Bank::Vector,
            count: vgprs.min(limits.vgprs),
            alignment: Bank::Vector.alignment(subtarget),
            reserved: RegisterSet::default(),
            call_clobbered: clobbered(CALL_CLOBBERED_VGPRS),
            mask_register: None,
            spills_to: SpillsTo::Scratch,
            accumulators: if description.kind == Kind::Kernel && !makes_calls {
                all_vgprs.saturating_sub(256)
            } else {
                0
            },
        };
        Banks([scalar, vector])
    }

    pub(crate) fn rows(&self) -> &[BankRow] {
        &self.0
    }

    fn position(&self, bank: Bank) -> usize {
        self.0.iter().position(|row| row.bank == bank).expect("each bank has a row")
    }
}

impl Index<Bank> for Banks {
    type Output = BankRow;

    fn index(&self, bank: Bank) -> &BankRow {
        &self.0[self.position(bank)]
    }
}

impl IndexMut<Bank> for Banks {
    fn index_mut(&mut self, bank: Bank) -> &mut BankRow {
        &mut self.0[self.position(bank)]
    }
}
