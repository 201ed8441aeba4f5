//! Selects addressing modes. The rules take an address and split it into the base, register offset
//! and constant offset that an instruction can hold. Each arm is an identity on the address, so it
//! is proved like any other.
//!
//! Where hardware looks at the parts of an address and not only at their sum, the op of the
//! addressing mode says so, and the arm's guard must rule out the parts that would go wrong.

use crate::rules::prelude::*;

/// Whether a constant is in `-limit..limit`.
fn within(offset: Bits, limit: u32) -> Bits {
    (offset + limit).ult(2 * limit)
}

/// Without an offset, an address is just its registers.
#[select]
fn plain_address(root: I64) -> I64 {
    match root {
        global_address(a) => global_base(a),
        global_base(a) if !scalar(a) => a,
        flat_address(a) | scalar_address(a) => a,
    }
}

/// A base in SGPRs takes an unsigned dword from a VGPR.
#[select]
fn scalar_base(root: I64) -> I64 {
    match root {
        global_base(a) if scalar(a) => base_and_offset(a, 0),
        global_base(add(base, x)) if scalar(base) && fits_unsigned(x, 32) => {
            base_and_offset(base, low(x))
        }
        global_base(add(add(base, x), y))
            if scalar(base) && scalar(y) && !scalar(x) && fits_unsigned(x, 32) =>
        {
            base_and_offset(add(base, y), low(x))
        }
    }
}

macro_rules! global_offsets {
    ($name:ident, $predicate:expr, $limit:literal) => {
        /// What does not fit in the offset field is rounded, so that neighbours share a base.
        #[select(predicates = [$predicate])]
        fn $name(root: I64) -> I64 {
            match root {
                global_address(add(a, c @ Const)) if within(c, $limit) => {
                    displaced(global_base(a), c)
                }
                global_address(add(a, c @ Const)) if !within(c, $limit) => displaced(
                    global_base(add(a, const { c & -$limit })),
                    const { c & ($limit - 1) },
                ),
            }
        }
    };
}
global_offsets!(huge_global_offset, HasHugeGlobalOffsets, 0x80_0000);
global_offsets!(long_global_offset, HasLongGlobalOffsets, 4096);
global_offsets!(short_global_offset, not(HasLongGlobalOffsets), 2048);

/// Hardware chooses between LDS, scratch and global memory by the base of a flat address, before it
/// adds the offset. So the base must lie inside the same object.
#[select(predicates = [HasFlatOffsets])]
fn flat_offset(root: I64) -> I64 {
    match root {
        flat_address(within_object(a, c @ Const)) if c < 2048 => flat_displaced(a, c),
    }
}

/// An offset that the instruction cannot hold is added first.
#[legalize]
fn offset_within_object(root: I64) -> I64 {
    match root {
        within_object(a, c) => add(a, c),
    }
}

/// Whether a value is known to be a multiple of four.
fn is_whole_dwords(x: Matched) -> Bits {
    (known_zeros(x) & 3).equals(3)
}

/// A scalar load's address may come in two parts only if one of them is a whole number of dwords.
#[select]
fn scalar_offset(root: I64) -> I64 {
    match root {
        scalar_address(add(a, c @ Const)) if c < 0x10_0000 && (c & 3) == 0 => {
            scalar_displaced(a, c)
        }
        scalar_address(add(base, x))
            if fits_unsigned(x, 32) && (is_whole_dwords(x) || is_whole_dwords(base)) =>
        {
            scalar_base_and_offset(base, low(x))
        }
    }
}

/// A scratch address is checked before its offset is added, so it may not be negative.
#[select]
fn dword_address(root: I32) -> I32 {
    match root {
        local_address(a) | private_address(a) => a,
        local_address(add(a, c @ Const)) if c < 0x1_0000 => displaced(a, c),
        local_address(or(a, c @ Const, [Disjoint])) if c < 0x1_0000 => displaced(a, c),
        private_address(add(a, c @ Const, [Nuw])) if c < 2048 => private_displaced(a, c),
        private_address(add(a, c @ Const)) if c < 2048 && nonnegative(a) => private_displaced(a, c),
    }
}

/// A buffer checks the register of an offset as unsigned, so the constant may not make it wrap.
#[select]
fn buffer_offset(root: I64) -> I64 {
    match root {
        buffer_address(record, a) => buffer_displaced(record, a, 0),
        buffer_address(record, add(a, c @ Const, [Nuw])) if c < 4096 => {
            buffer_displaced(record, a, c)
        }
        buffer_address(record, or(a, c @ Const, [Disjoint])) if c < 4096 => {
            buffer_displaced(record, a, c)
        }
        buffer_address(record, add(a, c @ Const)) if c < 4096 && nonnegative(a) => {
            buffer_displaced(record, a, c)
        }
    }
}
