//! Selects loads, stores, atomics and barriers. The rules take the target's memory ops, whose sizes
//! are already legal, and choose the instruction by size and kind of memory. They wrap each address
//! in an op that the rules for addressing modes then match.

use crate::rules::prelude::*;
use crate::target::mir::Policy;
use crate::target::ops::atomic::*;

/// The loads and stores of one kind of memory, from a byte up to four dwords.
macro_rules! accesses {
    ($name:ident, [$($predicate:expr),*], $load:ident, $store:ident, $mode:ident:
     [$($loads:ident),*], [$($signed:ident),*], [$($stores:ident),*], [$($high:ident),*]) => {
        mod $name {
            use super::*;

            /// The instruction for the size.
            #[select(predicates = [$($predicate),*], each(bits = [8, 16, 32, 64, 96, 128], instruction = [$($loads),*]))]
            fn load<T: AnyType>(root: V<T>) -> V<T> {
                match root {
                    $load(a, policy) if root.size() == bits => instruction($mode(a), policy),
                }
            }

            /// A narrow load can fill the rest of its register with the sign.
            #[select(predicates = [$($predicate),*], each(Narrow = [I8, I16], signed = [$($signed),*]))]
            fn extending_load(root: I32) -> I32 {
                match root {

                    sext($load::<Narrow>(a, policy)) => signed($mode(a), policy),
                }
            }

            /// The instruction for the size.
            #[select(predicates = [$($predicate),*], each(bits = [8, 16, 32, 64, 96, 128], instruction = [$($stores),*]))]
            fn store<T: AnyType>(root: Void) -> Void {
                match root {
                    $store(a, x @ T, policy) if x.size() == bits => instruction($mode(a), x, policy),
                }
            }

            /// A narrow store can take the high half of its register.
            #[select(predicates = [$($predicate),*], each(Narrow = [I8, I16], instruction = [$($high),*]))]
            fn store_high_half(root: Void) -> Void {
                match root {
                    $store(a, trunc::<Narrow>(lshr(x @ I32, 16)), policy) => instruction($mode(a), x, policy),
                }
            }
        }
    };
}

accesses!(global, [], load_global, store_global, global_address:
    [global_load_ubyte, global_load_ushort, global_load_dword, global_load_dwordx2, global_load_dwordx3, global_load_dwordx4],
    [global_load_sbyte, global_load_sshort],
    [global_store_byte, global_store_short, global_store_dword, global_store_dwordx2, global_store_dwordx3, global_store_dwordx4],
    [global_store_byte_d16_hi, global_store_short_d16_hi]);
accesses!(global_as_flat, [not(HasGlobalInsts)], load_global, store_global, flat_address:
    [flat_load_ubyte, flat_load_ushort, flat_load_dword, flat_load_dwordx2, flat_load_dwordx3, flat_load_dwordx4],
    [flat_load_sbyte, flat_load_sshort],
    [flat_store_byte, flat_store_short, flat_store_dword, flat_store_dwordx2, flat_store_dwordx3, flat_store_dwordx4],
    [flat_store_byte_d16_hi, flat_store_short_d16_hi]);
accesses!(flat, [], load_flat, store_flat, flat_address:
    [flat_load_ubyte, flat_load_ushort, flat_load_dword, flat_load_dwordx2, flat_load_dwordx3, flat_load_dwordx4],
    [flat_load_sbyte, flat_load_sshort],
    [flat_store_byte, flat_store_short, flat_store_dword, flat_store_dwordx2, flat_store_dwordx3, flat_store_dwordx4],
    [flat_store_byte_d16_hi, flat_store_short_d16_hi]);
accesses!(local, [], load_local, store_local, local_address:
    [ds_read_u8, ds_read_u16, ds_read_b32, ds_read_b64, ds_read_b96, ds_read_b128],
    [ds_read_i8, ds_read_i16],
    [ds_write_b8, ds_write_b16, ds_write_b32, ds_write_b64, ds_write_b96, ds_write_b128],
    [ds_write_b8_d16_hi, ds_write_b16_d16_hi]);
accesses!(private_by_buffer, [not(HasArchitectedFlatScratch)], load_private, store_private, private_address:
    [buffer_load_ubyte, buffer_load_ushort, buffer_load_dword, buffer_load_dwordx2, buffer_load_dwordx3, buffer_load_dwordx4],
    [buffer_load_sbyte, buffer_load_sshort],
    [buffer_store_byte, buffer_store_short, buffer_store_dword, buffer_store_dwordx2, buffer_store_dwordx3, buffer_store_dwordx4],
    [buffer_store_byte_d16_hi, buffer_store_short_d16_hi]);
accesses!(private, [HasArchitectedFlatScratch], load_private, store_private, private_address:
    [scratch_load_ubyte, scratch_load_ushort, scratch_load_dword, scratch_load_dwordx2, scratch_load_dwordx3, scratch_load_dwordx4],
    [scratch_load_sbyte, scratch_load_sshort],
    [scratch_store_byte, scratch_store_short, scratch_store_dword, scratch_store_dwordx2, scratch_store_dwordx3, scratch_store_dwordx4],
    [scratch_store_byte_d16_hi, scratch_store_short_d16_hi]);

/// An address in a buffer is selected as it stands.
#[fragment]
fn as_it_is(a: I64) -> I64 {
    a
}

accesses!(buffer, [], load_buffer, store_buffer, as_it_is:
    [buffer_load_ubyte, buffer_load_ushort, buffer_load_dword, buffer_load_dwordx2, buffer_load_dwordx3, buffer_load_dwordx4],
    [buffer_load_sbyte, buffer_load_sshort],
    [buffer_store_byte, buffer_store_short, buffer_store_dword, buffer_store_dwordx2, buffer_store_dwordx3, buffer_store_dwordx4],
    [buffer_store_byte_d16_hi, buffer_store_short_d16_hi]);

/// A narrow load clears the rest of its register.
#[select(each(load = [load_global, load_flat, load_local, load_private, load_buffer]))]
fn zero_extending_load(root: I32) -> I32 {
    match root {
        zext(loaded @ load::<I8>(_, _)) => zero_extended(loaded),
        zext(loaded @ load::<I16>(_, _)) => zero_extended(loaded),
    }
}

/// The scalar unit loads from a uniform address.
#[select(each(
    bits = [32, 64, 128, 256, 512],
    instruction = [s_load_dword, s_load_dwordx2, s_load_dwordx4, s_load_dwordx8, s_load_dwordx16],
))]
fn scalar_load<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        load_uniform(a, policy) | load_scalar(a, policy)
            if root.size() == bits && uniform(root) =>
        {
            instruction(scalar_address(a), policy)
        }
    }
}

/// The scalar unit loads through a uniform resource.
#[select(each(
    bits = [32, 64, 128, 256, 512],
    instruction = [
        s_buffer_load_dword, s_buffer_load_dwordx2, s_buffer_load_dwordx4,
        s_buffer_load_dwordx8, s_buffer_load_dwordx16,
    ],
))]
fn scalar_buffer_load<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        load_scalar_buffer(resource, offset, policy) if root.size() == bits && uniform(offset) => {
            instruction(in_buffer(resource, offset), policy)
        }
    }
}

/// Where each lane has its own offset, the vector unit does the load.
#[select(each(
    bits = [32, 64, 128],
    instruction = [buffer_load_dword, buffer_load_dwordx2, buffer_load_dwordx4],
))]
fn divergent_buffer_load<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        load_scalar_buffer(resource, offset, policy)
            if root.size() == bits && !uniform(offset) && uniform(resource) =>
        {
            instruction(in_buffer(resource, offset), policy)
        }
    }
}

/// Other loads of unchanging memory are ordinary ones.
#[legalize]
fn unchanging_load<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        load_scalar(a, policy @ Const) if !scalar(root) => {
            load_global(a, const { policy | u32::from(Policy::INVARIANT.0) })
        }
    }
}

/// Two LDS elements at once.
#[select]
fn local_pair_load<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        load_local_pair(a, offsets) => ds_read2(a, offsets),
    }
}

/// The atomics of one kind of memory, on dwords and then on pairs.
macro_rules! atomics {
    ($name:ident, [$($predicate:expr),*], $atomic:ident, $compare:ident, $mode:ident:
     [$($narrow:ident),*], [$($wide:ident),*], $swap:ident, $wide_swap:ident) => {
        mod $name {
            use super::*;

            /// The instruction for the operation and the size.
            #[select(predicates = [$($predicate),*], each(
                OPERATION = [SWAP, ADD, SUB, SMIN, UMIN, SMAX, UMAX, AND, OR, XOR, INC, DEC],
                on_dword = [$($narrow),*],
                on_pair = [$($wide),*],
            ))]
            fn atomic<T: Int>(root: V<T>) -> V<T> {
                match root {
                    $atomic(OPERATION, a, x, policy) if root.width() == 32 => on_dword($mode(a), x, policy),
                    $atomic(OPERATION, a, x, policy) if root.width() == 64 => on_pair($mode(a), x, policy),
                }
            }

            /// The instruction for the size.
            #[select(predicates = [$($predicate),*])]
            fn compare_and_swap<T: Int>(root: V<T>) -> V<T> {
                match root {
                    $compare(a, expected, new, policy) if root.width() == 32 => $swap($mode(a), new, expected, policy),
                    $compare(a, expected, new, policy) if root.width() == 64 => $wide_swap($mode(a), new, expected, policy),
                }
            }
        }
    };
}

atomics!(global_atomics, [], atomic_global, compare_swap_global, global_address:
    [global_atomic_swap, global_atomic_add, global_atomic_sub,
     global_atomic_smin, global_atomic_umin, global_atomic_smax,
     global_atomic_umax, global_atomic_and, global_atomic_or,
     global_atomic_xor, global_atomic_inc, global_atomic_dec],
    [global_atomic_swap_x2, global_atomic_add_x2, global_atomic_sub_x2,
     global_atomic_smin_x2, global_atomic_umin_x2, global_atomic_smax_x2,
     global_atomic_umax_x2, global_atomic_and_x2, global_atomic_or_x2,
     global_atomic_xor_x2, global_atomic_inc_x2, global_atomic_dec_x2],
    global_atomic_cmpswap, global_atomic_cmpswap_x2);
atomics!(flat_atomics, [], atomic_flat, compare_swap_flat, flat_address:
    [flat_atomic_swap, flat_atomic_add, flat_atomic_sub,
     flat_atomic_smin, flat_atomic_umin, flat_atomic_smax,
     flat_atomic_umax, flat_atomic_and, flat_atomic_or,
     flat_atomic_xor, flat_atomic_inc, flat_atomic_dec],
    [flat_atomic_swap_x2, flat_atomic_add_x2, flat_atomic_sub_x2,
     flat_atomic_smin_x2, flat_atomic_umin_x2, flat_atomic_smax_x2,
     flat_atomic_umax_x2, flat_atomic_and_x2, flat_atomic_or_x2,
     flat_atomic_xor_x2, flat_atomic_inc_x2, flat_atomic_dec_x2],
    flat_atomic_cmpswap, flat_atomic_cmpswap_x2);
atomics!(local_atomics, [], atomic_local, compare_swap_local, local_address:
    [ds_wrxchg_b32, ds_add_u32, ds_sub_u32, ds_min_i32, ds_min_u32, ds_max_i32,
     ds_max_u32, ds_and_b32, ds_or_b32, ds_xor_b32, ds_inc_u32, ds_dec_u32],
    [ds_wrxchg_b64, ds_add_u64, ds_sub_u64, ds_min_i64, ds_min_u64, ds_max_i64,
     ds_max_u64, ds_and_b64, ds_or_b64, ds_xor_b64, ds_inc_u64, ds_dec_u64],
    ds_cmpst_b32, ds_cmpst_b64);

atomics!(buffer_atomics, [], atomic_buffer, compare_swap_buffer, as_it_is:
    [buffer_atomic_swap, buffer_atomic_add, buffer_atomic_sub,
     buffer_atomic_smin, buffer_atomic_umin, buffer_atomic_smax,
     buffer_atomic_umax, buffer_atomic_and, buffer_atomic_or,
     buffer_atomic_xor, buffer_atomic_inc, buffer_atomic_dec],
    [buffer_atomic_swap_x2, buffer_atomic_add_x2, buffer_atomic_sub_x2,
     buffer_atomic_smin_x2, buffer_atomic_umin_x2, buffer_atomic_smax_x2,
     buffer_atomic_umax_x2, buffer_atomic_and_x2, buffer_atomic_or_x2,
     buffer_atomic_xor_x2, buffer_atomic_inc_x2, buffer_atomic_dec_x2],
    buffer_atomic_cmpswap, buffer_atomic_cmpswap_x2);

/// Atomics on floats, and on pairs of 16-bit floats.
#[select(each(
    OPERATION = [FADD_FLUSHED, FMIN, FMAX, ADD_HALVES, ADD_BFLOATS],
    instruction = [buffer_atomic_add_f32, buffer_atomic_fmin, buffer_atomic_fmax, buffer_atomic_pk_add_f16, buffer_atomic_pk_add_bf16],
))]
fn buffer_float_atomics(root: I32) -> I32 {
    match root {
        atomic_buffer(OPERATION, a, x, policy) => instruction(a, x, policy),
    }
}

/// Atomics on floats, and on pairs of 16-bit floats.
#[select(each(
    OPERATION = [FADD_FLUSHED, ADD_HALVES, ADD_BFLOATS],
    instruction = [global_atomic_add_f32, global_atomic_pk_add_f16, global_atomic_pk_add_bf16],
))]
fn global_float_atomics(root: I32) -> I32 {
    match root {
        atomic_global(OPERATION, a, x, policy) => instruction(global_address(a), x, policy),
    }
}

/// Atomics on floats, and on pairs of 16-bit floats.
#[select(each(
    OPERATION = [ADD_HALVES, ADD_BFLOATS],
    instruction = [flat_atomic_pk_add_f16, flat_atomic_pk_add_bf16],
))]
fn flat_float_atomics(root: I32) -> I32 {
    match root {
        atomic_flat(OPERATION, a, x, policy) => instruction(flat_address(a), x, policy),
    }
}

/// Atomics on floats, and on pairs of 16-bit floats.
#[select(each(
    OPERATION = [ADD_HALVES, ADD_BFLOATS],
    instruction = [ds_pk_add_f16, ds_pk_add_bf16],
))]
fn local_packed_sums(root: I32) -> I32 {
    match root {
        atomic_local(OPERATION, a, x, policy) => instruction(local_address(a), x, policy),
    }
}

/// Without `global_*` instructions, a global address is a flat one.
#[legalize(predicates = [not(HasGlobalInsts)])]
fn global_atomic_as_flat<T: Int>(root: V<T>) -> V<T> {
    match root {
        atomic_global(operation, a, x, policy) => atomic_flat(operation, a, x, policy),
        compare_swap_global(a, expected, new, policy) => {
            compare_swap_flat(a, expected, new, policy)
        }
    }
}

/// LDS can add floats.
#[select]
fn local_float_sum(root: I32) -> I32 {
    match root {
        atomic_local(FADD, a, x, policy) => ds_add_f32(local_address(a), x, policy),
    }
}

/// An atomic whose result is discarded takes the form that returns nothing.
#[select]
fn results_that_nobody_needs<T: Int, U: AnyType>(root: Void) -> Void {
    match root {
        update_global(operation, a, x @ T, policy) => {
            discard(atomic_global(operation, a, x, policy))
        }
        update_local(operation, a, x @ T, policy) => discard(atomic_local(operation, a, x, policy)),
        update_flat(operation, a, x @ T, policy) => discard(atomic_flat(operation, a, x, policy)),
        store_local_pair(a, x @ T, y, offsets) => ds_write2(a, x, y, offsets),
        keep(x @ U) => discard(x),
    }
}

/// Within a wave, a barrier only keeps accesses in order.
#[select]
fn barriers(root: Void) -> Void {
    match root {
        barrier() => s_barrier(),
        barrier_signal(-1) => s_barrier_signal(),
        barrier_wait(-1) => s_barrier_wait(),
        wave_barrier() => memory_fence(0),
        export_words(words, fields) => exp_words(words, fields),
    }
}

/// The address of a global.
#[select]
fn symbols(root: I64) -> I64 {
    match root {
        symbol_address(index) => pc_relative(index),
    }
}

/// Where LDS and scratch lie among flat addresses.
#[select]
fn apertures(root: I32) -> I32 {
    match root {
        local_aperture() => shared_base(),
        private_aperture() => private_base(),
    }
}
