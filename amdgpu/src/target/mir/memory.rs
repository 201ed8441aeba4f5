//! The operands of memory instructions and fences. All memory formats keep their operands in the
//! same four slots, and [`Access`] gives those by name.

use std::ops::BitOr;

use smallvec::smallvec;

use super::{Inst, Modifiers, Operand, Reg};
use crate::target::isa::Opcode;
use crate::target::subtarget::{Feature, Subtarget};

macro_rules! bit_set {
    ($(#[$doc:meta])* $name:ident { $($(#[$bit_doc:meta])* $bit:ident = $value:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub(crate) struct $name(pub u8);

        impl $name {
            $($(#[$bit_doc])* pub(crate) const $bit: $name = $name($value);)*

            /// Whether any of these bits is set.
            pub(crate) const fn has(self, bits: $name) -> bool {
                self.0 & bits.0 != 0
            }
        }

        impl BitOr for $name {
            type Output = $name;

            fn bitor(self, other: $name) -> $name {
                $name(self.0 | other.0)
            }
        }
    };
}

bit_set! {
    /// The `policy` operand of a memory op. Bits that an instruction lacks on a chip are dropped.
    ///
    /// CDNA 3 calls the first two bits `sc0` and `nt`. On gfx12 the first three are one number, the
    /// temporal hint.
    Policy {
        /// Bypasses the first-level cache. Atomics get it from whether they return a value.
        GLC = 1,
        /// Streams through the second-level cache.
        SLC = 2,
        /// Bypasses the shader array's cache.
        DLC = 4,
        /// A load bypasses the caches, and the access completes before the next instruction.
        VOLATILE = 8,
        /// No store can change what a load reads, so the scheduler may move it. It then clears this.
        INVARIANT = 16,
        /// On gfx12, the field that says how far the access is coherent. See [`Scope`].
        SCOPE = 96,
        /// On CDNA 3, the access is coherent with the device, or with `sc0` with the system. An
        /// atomic is so with the system.
        SC1 = 32,
        /// The instruction, of any format, was there before register allocation. The allocation
        /// checker sets this to tell such instructions from spill code, and clears it again.
        ORIGINAL = 128,
    }
}

bit_set! {
    /// The operand of [`memory_fence`](crate::target::isa::memory_fence()). It becomes the waits and
    /// invalidations that the chip needs, and none for a counter on which nothing is outstanding.
    Fence {
        /// Earlier LDS and scalar accesses complete.
        LOCAL = 1,
        /// Earlier global accesses become visible to the workgroup.
        WORKGROUP = 2,
        /// Earlier global accesses complete.
        DEVICE = 4,
        /// Later loads see what is visible at the scope of `WORKGROUP` or `DEVICE`.
        ACQUIRE = 8,
        /// The runtime does not mark shared memory as volatile, so an acquire drops every line of
        /// the first-level cache and not just those.
        UNMARKED = 16,
        /// Beside `DEVICE`: the host and other devices take part too.
        SYSTEM = 32,
        /// Earlier stores leave the caches that those who take part do not share.
        RELEASE = 64,
        /// The scheduler moves no instruction of any kind across it.
        SCHEDULE = 128,
    }
}

/// The operand of [`track_copies`](crate::target::isa::track_copies()), about the loads that go straight
/// to LDS.
#[derive(Clone, Copy)]
pub(crate) enum Tracking {
    /// Later accesses to LDS, fences and barriers wait for the loads so far.
    Order,
    /// Ends a group of loads.
    Mark,
    /// Waits for all groups but the last so many.
    Await(u16),
}

impl Tracking {
    pub(crate) fn bits(self) -> u32 {
        match self {
            Tracking::Await(spared) => spared.into(),
            Tracking::Order => 0x1_0000,
            Tracking::Mark => 0x1_0001,
        }
    }

    pub(crate) fn from_bits(bits: u64) -> Tracking {
        match bits {
            0x1_0000 => Tracking::Order,
            0x1_0001 => Tracking::Mark,
            spared => Tracking::Await(spared as u16),
        }
    }
}

/// Who must see an access, as gfx12 numbers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    ComputeUnit,
    ShaderEngine,
    Device,
    System,
}

impl Fence {
    /// The narrowest scope that has all who take part.
    pub(crate) fn scope(self) -> Scope {
        match () {
            _ if self.has(Fence::SYSTEM) => Scope::System,
            _ if self.has(Fence::DEVICE) => Scope::Device,
            _ if self.has(Fence::WORKGROUP) => Scope::ShaderEngine,
            _ => Scope::ComputeUnit,
        }
    }
}

impl Policy {
    /// With this value in gfx12's field.
    pub(crate) fn with_scope(self, scope: u8) -> Policy {
        Policy(self.0 & !Policy::SCOPE.0 | scope << 5 & Policy::SCOPE.0)
    }

    /// The value of that field.
    pub(crate) fn scope(self) -> u8 {
        (self.0 & Policy::SCOPE.0) >> 5
    }

    /// That of a load, a store or an operation on caches that is to reach so far, on the chips where
    /// an instruction says so.
    pub(crate) fn reaching(scope: Scope, subtarget: &Subtarget) -> Policy {
        match scope {
            _ if subtarget.has(Feature::ScopeField) => Policy(0).with_scope(scope as u8),
            _ if !subtarget.has(Feature::ScopeBits) => Policy(0),
            Scope::ComputeUnit | Scope::ShaderEngine => Policy(0),
            Scope::Device => Policy::SC1,
            Scope::System => Policy::SC1 | Policy::GLC,
        }
    }

    /// The same for an atomic update.
    pub(crate) fn of_atomic(scope: Scope, subtarget: &Subtarget) -> Policy {
        match subtarget.has(Feature::ScopeBits) {
            true if scope == Scope::System => Policy::SC1,
            true => Policy(0),
            false => Policy::reaching(scope, subtarget),
        }
    }

    /// That of data which will not be needed again soon.
    pub(crate) fn streaming(subtarget: &Subtarget) -> Policy {
        match () {
            _ if subtarget.has(Feature::ScopeField) => Policy::GLC,
            _ if subtarget.has(Feature::ScopeBits) => Policy::SLC,
            _ => Policy::GLC | Policy::SLC,
        }
    }
}

/// Where the two elements of an LDS pair are, counted from its address.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairOffsets {
    pub(crate) first: u8,
    pub(crate) second: u8,
    /// They count runs of 64 elements, not single ones.
    pub(crate) is_strided: bool,
}

impl PairOffsets {
    /// How many elements one step of an offset is.
    pub(crate) const fn unit(is_strided: bool) -> i32 {
        if is_strided { 64 } else { 1 }
    }

    /// The `offsets` operand of [`load_local_pair`](crate::target::ops::load_local_pair()).
    pub(crate) fn bits(self) -> u32 {
        u32::from_le_bytes([self.first, self.second, self.is_strided.into(), 0])
    }

    pub(crate) fn from_bits(bits: u64) -> PairOffsets {
        let [first, second, strided, ..] = bits.to_le_bytes();
        PairOffsets { first, second, is_strided: strided & 1 == 1 }
    }
}

/// The operands of a memory instruction. The first four are its `uses`, in this order.
///
/// | Format | `vaddr` | `saddr` | `extra` |
/// |---|---|---|---|
/// | Scalar | | the base or the resource | an SGPR offset or off |
/// | Flat | 64-bit address | | |
/// | Global | 64-bit address, or 32-bit offset from `saddr` | the base or off | |
/// | Scratch | offset or off | offset or off | |
/// | Buffer | see [`BufferMode`](super::BufferMode), or off | the resource | an SGPR or inline offset |
/// | LDS | address | `m0` where it holds the limit | the second value, or the expected one |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Access {
    /// The address in VGPRs.
    pub vaddr: Operand,
    /// The address in SGPRs.
    pub saddr: Operand,
    /// See the table.
    pub extra: Operand,
    /// What is stored, or the old value that a load of half a register is tied to. Outside LDS,
    /// compare-and-swap takes one tuple: the new value, then the expected one.
    pub data: Operand,
    /// What is loaded. An atomic without it is the form that returns nothing.
    pub dst: Option<Reg>,
    /// The byte offset.
    pub offset: i32,
    /// The cache bits.
    pub policy: Policy,
}

impl Access {
    /// The position of `vaddr` in `uses`.
    pub(crate) const VADDR: usize = 0;
    /// The position of `saddr`.
    pub(crate) const SADDR: usize = 1;
    /// The position of `extra`.
    pub(crate) const EXTRA: usize = 2;
    /// The position of `data`.
    pub(crate) const DATA: usize = 3;
}

impl Inst {
    /// A memory instruction of any format.
    pub(crate) fn memory(opcode: Opcode, access: Access) -> Inst {
        let Access { vaddr, saddr, extra, data, dst, offset, policy } = access;
        Inst {
            opcode,
            defs: dst.into_iter().collect(),
            uses: smallvec![vaddr, saddr, extra, data],
            modifiers: Modifiers { offset, policy, ..Modifiers::default() },
        }
    }

    /// The operands of a memory instruction.
    pub(crate) fn access(&self) -> Access {
        let slot = |index: usize| self.uses.get(index).copied().unwrap_or_default();
        Access {
            vaddr: slot(Access::VADDR),
            saddr: slot(Access::SADDR),
            extra: slot(Access::EXTRA),
            data: slot(Access::DATA),
            dst: self.defs.first().copied(),
            offset: self.modifiers.offset,
            policy: self.modifiers.policy,
        }
    }
}
