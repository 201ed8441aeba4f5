//! The rows of loads, stores and atomics, for each kind of memory.
//!
//! Whatever the addressing mode, an op takes one address and a [`Policy`](crate::target::mir::Policy).
//! In the tables, each instruction is followed by its name from gfx11 on, less the prefix.

use super::vocabulary::*;
use crate::target::isa::Part::{self, High, Low, Whole};
use crate::target::ops::halves::{sum_of_bfloats, sum_of_halves};

const SMEM: Row = Row::new(Format::Smem);
const SCALAR_BUFFER: Row = SMEM.with(Traits::RESOURCE);
const DS: Row = Row::new(Format::Ds);
const FLAT: Row = Row::new(Format::Flat);
const GLOBAL: Row = Row::new(Format::Global).needs(GlobalInsts);
const SCRATCH: Row = Row::new(Format::Scratch).needs(GlobalInsts);
const BUFFER: Row = Row::new(Format::Buffer).with(Traits::RESOURCE);

const fn load(bytes: u8, signed: bool, part: Part) -> Behaviour {
    Behaviour::Load { bytes, signed, part }
}

const fn store(bytes: u8, part: Part) -> Behaviour {
    Behaviour::Store { bytes, part }
}

const fn pair(bytes: u8, elements: u16, stores: bool) -> Behaviour {
    Behaviour::Pair { bytes, stride: bytes as u16 * elements, stores }
}

const fn atomic(bytes: u8, update: fn(Bits, Bits, Bits) -> Bits) -> Behaviour {
    Behaviour::Atomic { bytes, update }
}

/// Accesses to half of a register came with gfx9.
const fn access(row: Row, behaviour: Behaviour, gfx11_name: &'static str) -> Row {
    let mut row = row.does(behaviour);
    row.names[Gfx11 as usize] = gfx11_name;
    if row.names[Gfx12 as usize].is_empty() {
        row.names[Gfx12 as usize] = gfx11_name;
    }
    match behaviour {
        Behaviour::Load { part: Low | High, .. } | Behaviour::Store { part: High, .. } => {
            row.since(Gfx9)
        }
        _ => row,
    }
}

const ADD_HALVES: Behaviour = atomic(4, |old, a, _| sum_of_halves(old, a));
const ADD_BFLOATS: Behaviour = atomic(4, |old, a, _| sum_of_bfloats(old, a));

fn increment(old: Bits, limit: Bits, _: Bits) -> Bits {
    old.ult(limit).select(old + 1, 0)
}

fn decrement(old: Bits, limit: Bits, _: Bits) -> Bits {
    (old.equals(0) | old.ugt(limit)).select(limit, old - 1)
}

fn compare_and_swap(old: Bits, new: Bits, expected: Bits) -> Bits {
    old.equals(expected).select(new, old)
}

macro_rules! accesses {
    (@load $name:ident $row:expr) => {
        instructions! { [effect = Reads, shape = Whole, immediates = [policy]]
            $name<R>(address: impl Int, policy: I32) -> R, $row;
        }
    };
    (@store $name:ident $row:expr) => {
        instructions! { [effect = Writes, shape = Whole, immediates = [policy]]
            $name(address: impl Int, data: impl AnyType, policy: I32), $row;
        }
    };
    (@atomic $name:ident $row:expr) => {
        instructions! { [effect = Writes, shape = Whole, variance = Divergent, immediates = [policy]]
            $name<T>(address: impl Int, data: T, policy: I32) -> T, $row;
        }
    };
    (@compare $name:ident $row:expr) => {
        instructions! { [effect = Writes, shape = Whole, variance = Divergent, immediates = [policy]]
            $name<T>(address: impl Int, new: T, expected: T, policy: I32) -> T,
                $row.with(Traits::COMPARES);
        }
    };
    // One instruction a line.
    ($kind:ident $prefix:literal: $($name:ident $gfx11:literal = $row:expr, $does:expr;)*) => {
        $(accesses!(@$kind $name access($row, $does, concat!($prefix, $gfx11)));)*
    };
    // The same access in each vector memory format. Scratch has no atomics.
    ($kind:ident: $($gfx11:literal = $does:expr => $flat:ident $global:ident $buffer:ident $($scratch:ident)?;)*) => {$(
        accesses!($kind "flat_": $flat $gfx11 = FLAT, $does;);
        accesses!($kind "global_": $global $gfx11 = GLOBAL, $does;);
        accesses!($kind "buffer_": $buffer $gfx11 = BUFFER, $does;);
        accesses!(@scratch $kind $gfx11 [$does] $($scratch)?);
    )*};
    (@scratch $kind:ident $gfx11:literal [$does:expr] $($name:ident)?) => {
        $(accesses!($kind "scratch_": $name $gfx11 = SCRATCH, $does;);)?
    };
}

accesses! { load "s_":
    s_load_dword "load_b32" = SMEM, load(4, false, Whole);
    s_load_dwordx2 "load_b64" = SMEM, load(8, false, Whole);
    s_load_dwordx4 "load_b128" = SMEM, load(16, false, Whole);
    s_load_dwordx8 "load_b256" = SMEM, load(32, false, Whole);
    s_load_dwordx16 "load_b512" = SMEM, load(64, false, Whole);
    s_load_dwordx3 "load_b96" = SMEM.since(Gfx12), load(12, false, Whole);
    s_load_ubyte "load_u8" = SMEM.since(Gfx12), load(1, false, Whole);
    s_load_sbyte "load_i8" = SMEM.since(Gfx12), load(1, true, Whole);
    s_load_ushort "load_u16" = SMEM.since(Gfx12), load(2, false, Whole);
    s_load_sshort "load_i16" = SMEM.since(Gfx12), load(2, true, Whole);
    s_buffer_load_dwordx3 "buffer_load_b96" = SCALAR_BUFFER.since(Gfx12), load(12, false, Whole);
    s_buffer_load_dword "buffer_load_b32" = SCALAR_BUFFER, load(4, false, Whole);
    s_buffer_load_dwordx2 "buffer_load_b64" = SCALAR_BUFFER, load(8, false, Whole);
    s_buffer_load_dwordx4 "buffer_load_b128" = SCALAR_BUFFER, load(16, false, Whole);
    s_buffer_load_dwordx8 "buffer_load_b256" = SCALAR_BUFFER, load(32, false, Whole);
    s_buffer_load_dwordx16 "buffer_load_b512" = SCALAR_BUFFER, load(64, false, Whole);
}

accesses! { load:
    "load_u8" = load(1, false, Whole) =>
        flat_load_ubyte global_load_ubyte buffer_load_ubyte scratch_load_ubyte;
    "load_i8" = load(1, true, Whole) =>
        flat_load_sbyte global_load_sbyte buffer_load_sbyte scratch_load_sbyte;
    "load_u16" = load(2, false, Whole) =>
        flat_load_ushort global_load_ushort buffer_load_ushort scratch_load_ushort;
    "load_i16" = load(2, true, Whole) =>
        flat_load_sshort global_load_sshort buffer_load_sshort scratch_load_sshort;
    "load_b32" = load(4, false, Whole) =>
        flat_load_dword global_load_dword buffer_load_dword scratch_load_dword;
    "load_b64" = load(8, false, Whole) =>
        flat_load_dwordx2 global_load_dwordx2 buffer_load_dwordx2 scratch_load_dwordx2;
    "load_b96" = load(12, false, Whole) =>
        flat_load_dwordx3 global_load_dwordx3 buffer_load_dwordx3 scratch_load_dwordx3;
    "load_b128" = load(16, false, Whole) =>
        flat_load_dwordx4 global_load_dwordx4 buffer_load_dwordx4 scratch_load_dwordx4;
    "load_d16_u8" = load(1, false, Low) =>
        flat_load_ubyte_d16 global_load_ubyte_d16 buffer_load_ubyte_d16 scratch_load_ubyte_d16;
    "load_d16_i8" = load(1, true, Low) =>
        flat_load_sbyte_d16 global_load_sbyte_d16 buffer_load_sbyte_d16 scratch_load_sbyte_d16;
    "load_d16_b16" = load(2, false, Low) =>
        flat_load_short_d16 global_load_short_d16 buffer_load_short_d16 scratch_load_short_d16;
    "load_d16_hi_u8" = load(1, false, High) =>
        flat_load_ubyte_d16_hi global_load_ubyte_d16_hi
        buffer_load_ubyte_d16_hi scratch_load_ubyte_d16_hi;
    "load_d16_hi_i8" = load(1, true, High) =>
        flat_load_sbyte_d16_hi global_load_sbyte_d16_hi
        buffer_load_sbyte_d16_hi scratch_load_sbyte_d16_hi;
    "load_d16_hi_b16" = load(2, false, High) =>
        flat_load_short_d16_hi global_load_short_d16_hi
        buffer_load_short_d16_hi scratch_load_short_d16_hi;
}

accesses! { store:
    "store_b8" = store(1, Whole) =>
        flat_store_byte global_store_byte buffer_store_byte scratch_store_byte;
    "store_b16" = store(2, Whole) =>
        flat_store_short global_store_short buffer_store_short scratch_store_short;
    "store_b32" = store(4, Whole) =>
        flat_store_dword global_store_dword buffer_store_dword scratch_store_dword;
    "store_b64" = store(8, Whole) =>
        flat_store_dwordx2 global_store_dwordx2 buffer_store_dwordx2 scratch_store_dwordx2;
    "store_b96" = store(12, Whole) =>
        flat_store_dwordx3 global_store_dwordx3 buffer_store_dwordx3 scratch_store_dwordx3;
    "store_b128" = store(16, Whole) =>
        flat_store_dwordx4 global_store_dwordx4 buffer_store_dwordx4 scratch_store_dwordx4;
    "store_d16_hi_b8" = store(1, High) =>
        flat_store_byte_d16_hi global_store_byte_d16_hi
        buffer_store_byte_d16_hi scratch_store_byte_d16_hi;
    "store_d16_hi_b16" = store(2, High) =>
        flat_store_short_d16_hi global_store_short_d16_hi
        buffer_store_short_d16_hi scratch_store_short_d16_hi;
}

accesses! { atomic:
    "atomic_swap_b32" = atomic(4, |_, a, _| a) =>
        flat_atomic_swap global_atomic_swap buffer_atomic_swap;
    "atomic_add_u32" = atomic(4, |old, a, _| old + a) =>
        flat_atomic_add global_atomic_add buffer_atomic_add;
    "atomic_sub_u32" = atomic(4, |old, a, _| old - a) =>
        flat_atomic_sub global_atomic_sub buffer_atomic_sub;
    "atomic_min_i32" = atomic(4, |old, a, _| old.smin(a)) =>
        flat_atomic_smin global_atomic_smin buffer_atomic_smin;
    "atomic_min_u32" = atomic(4, |old, a, _| old.umin(a)) =>
        flat_atomic_umin global_atomic_umin buffer_atomic_umin;
    "atomic_max_i32" = atomic(4, |old, a, _| old.smax(a)) =>
        flat_atomic_smax global_atomic_smax buffer_atomic_smax;
    "atomic_max_u32" = atomic(4, |old, a, _| old.umax(a)) =>
        flat_atomic_umax global_atomic_umax buffer_atomic_umax;
    "atomic_and_b32" = atomic(4, |old, a, _| old & a) =>
        flat_atomic_and global_atomic_and buffer_atomic_and;
    "atomic_or_b32" = atomic(4, |old, a, _| old | a) =>
        flat_atomic_or global_atomic_or buffer_atomic_or;
    "atomic_xor_b32" = atomic(4, |old, a, _| old ^ a) =>
        flat_atomic_xor global_atomic_xor buffer_atomic_xor;
    "atomic_inc_u32" = atomic(4, increment) =>
        flat_atomic_inc global_atomic_inc buffer_atomic_inc;
    "atomic_dec_u32" = atomic(4, decrement) =>
        flat_atomic_dec global_atomic_dec buffer_atomic_dec;
    "atomic_swap_b64" = atomic(8, |_, a, _| a) =>
        flat_atomic_swap_x2 global_atomic_swap_x2 buffer_atomic_swap_x2;
    "atomic_add_u64" = atomic(8, |old, a, _| old + a) =>
        flat_atomic_add_x2 global_atomic_add_x2 buffer_atomic_add_x2;
    "atomic_sub_u64" = atomic(8, |old, a, _| old - a) =>
        flat_atomic_sub_x2 global_atomic_sub_x2 buffer_atomic_sub_x2;
    "atomic_min_i64" = atomic(8, |old, a, _| old.smin(a)) =>
        flat_atomic_smin_x2 global_atomic_smin_x2 buffer_atomic_smin_x2;
    "atomic_min_u64" = atomic(8, |old, a, _| old.umin(a)) =>
        flat_atomic_umin_x2 global_atomic_umin_x2 buffer_atomic_umin_x2;
    "atomic_max_i64" = atomic(8, |old, a, _| old.smax(a)) =>
        flat_atomic_smax_x2 global_atomic_smax_x2 buffer_atomic_smax_x2;
    "atomic_max_u64" = atomic(8, |old, a, _| old.umax(a)) =>
        flat_atomic_umax_x2 global_atomic_umax_x2 buffer_atomic_umax_x2;
    "atomic_and_b64" = atomic(8, |old, a, _| old & a) =>
        flat_atomic_and_x2 global_atomic_and_x2 buffer_atomic_and_x2;
    "atomic_or_b64" = atomic(8, |old, a, _| old | a) =>
        flat_atomic_or_x2 global_atomic_or_x2 buffer_atomic_or_x2;
    "atomic_xor_b64" = atomic(8, |old, a, _| old ^ a) =>
        flat_atomic_xor_x2 global_atomic_xor_x2 buffer_atomic_xor_x2;
    "atomic_inc_u64" = atomic(8, increment) =>
        flat_atomic_inc_x2 global_atomic_inc_x2 buffer_atomic_inc_x2;
    "atomic_dec_u64" = atomic(8, decrement) =>
        flat_atomic_dec_x2 global_atomic_dec_x2 buffer_atomic_dec_x2;
}

accesses! { compare:
    "atomic_cmpswap_b32" = atomic(4, compare_and_swap) =>
        flat_atomic_cmpswap global_atomic_cmpswap buffer_atomic_cmpswap;
    "atomic_cmpswap_b64" = atomic(8, compare_and_swap) =>
        flat_atomic_cmpswap_x2 global_atomic_cmpswap_x2 buffer_atomic_cmpswap_x2;
}

accesses! { atomic "":
    flat_atomic_add_f32 "flat_atomic_add_f32" = FLAT.needs(FlatFloatAdd), atomic(4, |old, a, _| old.fadd(a));
    global_atomic_add_f32 "global_atomic_add_f32" = GLOBAL.needs(GlobalFloatAdd),
        atomic(4, |old, a, _| old.flushed().fadd(a.flushed()).flushed());
}

accesses! { atomic "":
    buffer_atomic_add_f32 "buffer_atomic_add_f32" = BUFFER.needs(GlobalFloatAdd),
        atomic(4, |old, a, _| old.flushed().fadd(a.flushed()).flushed());
    buffer_atomic_fmin "buffer_atomic_min_f32" = BUFFER.except(Gfx9).named(Gfx12, "buffer_atomic_min_num_f32"),
        atomic(4, |old, a, _| old.fmin(a));
    buffer_atomic_fmax "buffer_atomic_max_f32" = BUFFER.except(Gfx9).named(Gfx12, "buffer_atomic_max_num_f32"),
        atomic(4, |old, a, _| old.fmax(a));
    buffer_atomic_pk_add_f16 "buffer_atomic_pk_add_f16" = BUFFER.needs(PackedHalfAdd), ADD_HALVES;
    buffer_atomic_pk_add_bf16 "buffer_atomic_pk_add_bf16" = BUFFER.needs(BufferBfloatAdd), ADD_BFLOATS;
    global_atomic_pk_add_f16 "global_atomic_pk_add_f16" = GLOBAL.needs(PackedHalfAdd), ADD_HALVES;
    global_atomic_pk_add_bf16 "global_atomic_pk_add_bf16" = GLOBAL.needs(PackedFloatAdds), ADD_BFLOATS;
    flat_atomic_pk_add_f16 "flat_atomic_pk_add_f16" = FLAT.needs(PackedFloatAdds), ADD_HALVES;
    flat_atomic_pk_add_bf16 "flat_atomic_pk_add_bf16" = FLAT.needs(PackedFloatAdds), ADD_BFLOATS;
    ds_pk_add_f16 "ds_pk_add_f16" = DS.needs(PackedFloatAdds), ADD_HALVES;
    ds_pk_add_bf16 "ds_pk_add_bf16" = DS.needs(PackedFloatAdds), ADD_BFLOATS;
}

accesses! { load "ds_load_":
    ds_read_u8 "u8" = DS, load(1, false, Whole);
    ds_read_i8 "i8" = DS, load(1, true, Whole);
    ds_read_u16 "u16" = DS, load(2, false, Whole);
    ds_read_i16 "i16" = DS, load(2, true, Whole);
    ds_read_b32 "b32" = DS, load(4, false, Whole);
    ds_read_b64 "b64" = DS, load(8, false, Whole);
    ds_read_b96 "b96" = DS, load(12, false, Whole);
    ds_read_b128 "b128" = DS, load(16, false, Whole);
    ds_read_u8_d16 "u8_d16" = DS, load(1, false, Low);
    ds_read_i8_d16 "i8_d16" = DS, load(1, true, Low);
    ds_read_u16_d16 "u16_d16" = DS, load(2, false, Low);
    ds_read_u8_d16_hi "u8_d16_hi" = DS, load(1, false, High);
    ds_read_i8_d16_hi "i8_d16_hi" = DS, load(1, true, High);
    ds_read_u16_d16_hi "u16_d16_hi" = DS, load(2, false, High);
    ds_read2_b32 "2addr_b32" = DS, pair(4, 1, false);
    ds_read2_b64 "2addr_b64" = DS, pair(8, 1, false);
    ds_read2st64_b32 "2addr_stride64_b32" = DS, pair(4, 64, false);
    ds_read2st64_b64 "2addr_stride64_b64" = DS, pair(8, 64, false);
}

accesses! { store "ds_store_":
    ds_write_b8 "b8" = DS, store(1, Whole);
    ds_write_b16 "b16" = DS, store(2, Whole);
    ds_write_b32 "b32" = DS, store(4, Whole);
    ds_write_b64 "b64" = DS, store(8, Whole);
    ds_write_b96 "b96" = DS, store(12, Whole);
    ds_write_b128 "b128" = DS, store(16, Whole);
    ds_write_b8_d16_hi "b8_d16_hi" = DS, store(1, High);
    ds_write_b16_d16_hi "b16_d16_hi" = DS, store(2, High);
    ds_write2_b32 "2addr_b32" = DS, pair(4, 1, true);
    ds_write2_b64 "2addr_b64" = DS, pair(8, 1, true);
    ds_write2st64_b32 "2addr_stride64_b32" = DS, pair(4, 64, true);
    ds_write2st64_b64 "2addr_stride64_b64" = DS, pair(8, 64, true);
}

// The form that returns a value has `_rtn` before its type.
accesses! { atomic "ds_":
    ds_wrxchg_b32 "storexchg_b32" = DS.with(Traits::ALWAYS_RETURNS), atomic(4, |_, a, _| a);
    ds_add_u32 "add_u32" = DS, atomic(4, |old, a, _| old + a);
    ds_sub_u32 "sub_u32" = DS, atomic(4, |old, a, _| old - a);
    ds_min_i32 "min_i32" = DS, atomic(4, |old, a, _| old.smin(a));
    ds_min_u32 "min_u32" = DS, atomic(4, |old, a, _| old.umin(a));
    ds_max_i32 "max_i32" = DS, atomic(4, |old, a, _| old.smax(a));
    ds_max_u32 "max_u32" = DS, atomic(4, |old, a, _| old.umax(a));
    ds_and_b32 "and_b32" = DS, atomic(4, |old, a, _| old & a);
    ds_or_b32 "or_b32" = DS, atomic(4, |old, a, _| old | a);
    ds_xor_b32 "xor_b32" = DS, atomic(4, |old, a, _| old ^ a);
    ds_inc_u32 "inc_u32" = DS, atomic(4, increment);
    ds_dec_u32 "dec_u32" = DS, atomic(4, decrement);
    ds_min_f32 "min_f32" = DS.named(Gfx12, "ds_min_num_f32"), atomic(4, |old, a, _| old.fmin(a));
    ds_max_f32 "max_f32" = DS.named(Gfx12, "ds_max_num_f32"), atomic(4, |old, a, _| old.fmax(a));
    ds_wrxchg_b64 "storexchg_b64" = DS.with(Traits::ALWAYS_RETURNS), atomic(8, |_, a, _| a);
    ds_add_u64 "add_u64" = DS, atomic(8, |old, a, _| old + a);
    ds_sub_u64 "sub_u64" = DS, atomic(8, |old, a, _| old - a);
    ds_min_i64 "min_i64" = DS, atomic(8, |old, a, _| old.smin(a));
    ds_min_u64 "min_u64" = DS, atomic(8, |old, a, _| old.umin(a));
    ds_max_i64 "max_i64" = DS, atomic(8, |old, a, _| old.smax(a));
    ds_max_u64 "max_u64" = DS, atomic(8, |old, a, _| old.umax(a));
    ds_and_b64 "and_b64" = DS, atomic(8, |old, a, _| old & a);
    ds_or_b64 "or_b64" = DS, atomic(8, |old, a, _| old | a);
    ds_xor_b64 "xor_b64" = DS, atomic(8, |old, a, _| old ^ a);
    ds_inc_u64 "inc_u64" = DS, atomic(8, increment);
    ds_dec_u64 "dec_u64" = DS, atomic(8, decrement);
    ds_min_f64 "min_f64" = DS.named(Gfx12, "ds_min_num_f64"), atomic(8, |old, a, _| old.fmin(a));
    ds_max_f64 "max_f64" = DS.named(Gfx12, "ds_max_num_f64"), atomic(8, |old, a, _| old.fmax(a));
    ds_add_f32 "add_f32" = DS.since(Gfx9).needs(LdsFloatAdd), atomic(4, |old, a, _| old.fadd(a));
}

accesses! { compare "ds_":
    ds_cmpst_b32 "cmpstore_b32" = DS, atomic(4, compare_and_swap);
    ds_cmpst_b64 "cmpstore_b64" = DS, atomic(8, compare_and_swap);
}
