//! The registers that a function may use.

use std::ops::Range;

use crate::target::abi::{Description, Input, Kind, Layout};
use crate::target::mir::Bank;
use crate::target::mir::Reg;
use crate::target::subtarget::{Feature, Subtarget};

pub(crate) const RETURN_ADDRESS: Reg = Reg::sgprs(30, 2);
pub(crate) const STACK_POINTER: Reg = Reg::sgprs(32, 1);
/// On entry to a function with a dynamic stack, the size of its frame. The function sets this itself
/// once its registers are allocated. No convention passes anything here, or has a callee keep it.
pub(crate) const FRAME_SIZE: Reg = Reg::sgprs(40, 1);
const CALLERS_SCRATCH_RESOURCE: Reg = Reg::sgprs(0, 4);

/// The SGPRs that a call may change. A callable function keeps to these, and so saves nothing.
const CALLER_SAVED_SGPRS: [Range<u32>; 5] = [0..30, 40..48, 56..64, 72..80, 88..96];

/// A set of physical registers of one bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegisterSet([u64; 4]);

impl RegisterSet {
    #[inline]
    pub(crate) fn insert(&mut self, index: u32) {
        self.0[index as usize / 64 % 4] |= 1 << (index % 64);
    }

    pub(crate) fn remove(&mut self, index: u32) {
        self.0[index as usize / 64 % 4] &= !(1 << (index % 64));
    }

    #[inline]
    pub(crate) fn contains(&self, index: u32) -> bool {
        self.0.get(index as usize / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    #[inline]
    pub(crate) fn union(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[inline]
    pub(crate) fn without(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub(crate) fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// The members, lowest first.
    pub(crate) fn iter(self) -> impl Iterator<Item = u32> {
        (0..).zip(self.0).flat_map(|(number, word): (u32, u64)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| number * 64 + rest.trailing_zeros())
        })
    }
}

impl FromIterator<u32> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = u32>>(indices: I) -> RegisterSet {
        let mut set = RegisterSet::default();
        indices.into_iter().for_each(|index| set.insert(index));
        set
    }
}

/// The resource through which `buffer_*` instructions reach scratch memory.
pub(crate) fn scratch_resource(layout: &Layout) -> Reg {
    layout.location(Input::PrivateSegmentBuffer).map_or(CALLERS_SCRATCH_RESOURCE, |at| at.reg)
}

/// The registers that values may be given.
pub(crate) fn allocatable(
    bank: Bank,
    description: &Description,
    layout: &Layout,
    subtarget: &Subtarget,
) -> RegisterSet {
    let is_callable = description.kind == Kind::Callable;
    if bank == Bank::Vector {
        // From v40 on, a callee must keep every other run of eight.
        let is_free = |index: &u32| !is_callable || *index < 40 || index % 16 < 8;
        let limit = if matches!(description.kind, Kind::Shader(_)) {
            256
        } else {
            subtarget.vgpr_limit(description.max_workgroup_size)
        };
        return (0..limit.min(description.register_limits.vgprs)).filter(is_free).collect();
    }
    let mut set: RegisterSet = match is_callable {
        true => CALLER_SAVED_SGPRS.into_iter().flatten().collect(),
        false => (0..subtarget.sgpr_limit().min(description.register_limits.sgprs)).collect(),
    };
    let has_resource = layout.inputs().contains(Input::PrivateSegmentBuffer)
        || (is_callable && !subtarget.has(Feature::ArchitectedFlatScratch));
    if has_resource {
        let resource = scratch_resource(layout);
        (resource.index..resource.end()).for_each(|index| set.remove(index));
    }
    set
}
