//! What memory instructions carry beside their operands: alignment, ordering and scope.

use std::sync::Arc;

use crate::keyword::keyword_enum;
use crate::types::Type;

/// An alignment: a power of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    /// No alignment at all.
    pub const ONE: Align = Align(0);
    const MAX_LOG2: u32 = 32;

    /// The greatest alignment that divides `bytes`.
    pub fn of(bytes: u64) -> Align {
        Align(bytes.trailing_zeros().min(Align::MAX_LOG2) as u8)
    }

    /// The alignment in bytes.
    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    /// What is left of it `offset` bytes further on.
    pub fn at_offset(self, offset: u64) -> Align {
        self.min(Align::of(offset))
    }

    /// The first multiple of it from `offset` on, saturating.
    pub fn round_up(self, offset: u64) -> u64 {
        offset.saturating_add(self.bytes() - 1) & !(self.bytes() - 1)
    }
}

keyword_enum! {
    /// How an access is ordered against those of other threads.
    #[derive(Default)]
    pub Ordering {
        #[default]
        NotAtomic = "",
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcquireRelease = "acq_rel",
        SequentiallyConsistent = "seq_cst",
    }
}

impl Ordering {
    /// Whether later accesses stay after it.
    pub fn acquires(self) -> bool {
        use Ordering::*;
        matches!(self, Acquire | AcquireRelease | SequentiallyConsistent)
    }

    /// Whether earlier accesses stay before it.
    pub fn releases(self) -> bool {
        use Ordering::*;
        matches!(self, Release | AcquireRelease | SequentiallyConsistent)
    }
}

/// How memory is read or written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Access {
    /// The alignment of the address.
    pub align: Align,
    /// Whether it is volatile.
    pub volatile: bool,
    /// Its atomic ordering.
    pub ordering: Ordering,
    /// Its `syncscope`, such as `workgroup`. With none, it is the whole system.
    pub scope: Option<Arc<str>>,
    /// The text gave no alignment, and whoever reads ours may assume another layout than we did.
    pub(crate) align_is_implied: bool,
}

impl Access {
    /// An access that is neither volatile nor atomic.
    pub fn new(align: Align) -> Access {
        Access { align, ..Access::default() }
    }

    /// Whether it is neither volatile nor ordered.
    pub fn is_plain(&self) -> bool {
        !self.volatile && matches!(self.ordering, Ordering::NotAtomic | Ordering::Unordered)
    }
}

/// A stack slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Alloca {
    /// The type of each element.
    pub ty: Type,
    /// The slot's alignment.
    pub align: Align,
    pub(crate) align_is_implied: bool,
}

impl Alloca {
    /// A slot for this type.
    pub fn new(ty: Type, align: Align) -> Alloca {
        Alloca { ty, align, align_is_implied: false }
    }
}

/// A compare-and-swap. Its result is the old value and whether it was replaced.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CmpXchg {
    /// The access, with the ordering on success.
    pub access: Access,
    /// The ordering on failure.
    pub failure: Ordering,
    /// Whether it may fail for no reason.
    pub weak: bool,
}

impl CmpXchg {
    /// One that fails only if the values differ.
    pub fn new(access: Access, failure: Ordering) -> CmpXchg {
        CmpXchg { access, failure, weak: false }
    }
}

keyword_enum! {
    /// What an `atomicrmw` does to the old value.
    pub AtomicOp {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
    }
}

impl AtomicOp {
    /// Whether it works on floats.
    pub fn is_float(self) -> bool {
        self.keyword().starts_with('f')
    }
}
