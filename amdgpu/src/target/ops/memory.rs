//! Memory accesses as selection sees them: each has a size and an alignment that one instruction
//! of the subtarget can move. Addresses are `i64` in global and flat memory, and else `i32`.
//!
//! Data is a scalar of 8, 16, 32 or 64 bits, or `<N x i32>`. A `policy` has the bits of a
//! `Policy`.

use eggfold_engine::op_prelude::*;

/// The `operation` operand of the atomic ops.
pub mod atomic {
    /// Exchange.
    pub const SWAP: u32 = 0;
    /// Integer addition.
    pub const ADD: u32 = 1;
    /// Integer subtraction.
    pub const SUB: u32 = 2;
    /// Signed minimum.
    pub const SMIN: u32 = 3;
    /// Unsigned minimum.
    pub const UMIN: u32 = 4;
    /// Signed maximum.
    pub const SMAX: u32 = 5;
    /// Unsigned maximum.
    pub const UMAX: u32 = 6;
    /// Bitwise and.
    pub const AND: u32 = 7;
    /// Bitwise or.
    pub const OR: u32 = 8;
    /// Bitwise exclusive or.
    pub const XOR: u32 = 9;
    /// Adds one, and wraps to zero past the operand.
    pub const INC: u32 = 10;
    /// Subtracts one, and wraps from zero to the operand.
    pub const DEC: u32 = 11;
    /// Addition of `float`s.
    pub const FADD: u32 = 12;
    /// The same with denormals flushed, as global memory does it.
    pub const FADD_FLUSHED: u32 = 13;
    /// Addition of two `half`s.
    pub const ADD_HALVES: u32 = 14;
    /// Addition of two `bfloat`s.
    pub const ADD_BFLOATS: u32 = 15;
    /// Minimum of `float`s, in a buffer alone.
    pub const FMIN: u32 = 16;
    /// Maximum of `float`s, in a buffer alone.
    pub const FMAX: u32 = 17;
}

/// Whether adding `offset` takes a flat address into or out of the aperture of LDS or scratch.
///
/// An aperture is 2^32 bytes at a nonzero multiple of 2^48. No global address lies in such a range.
pub(super) fn changes_memory(base: Bits, offset: Bits) -> Bits {
    let aperture = |address: Bits| address.extract(32, 16).equals(0).select(address >> 48, 0);
    aperture(base).differs(aperture(base + offset))
}

/// A flat address that lies in the same object as `base`, and so in the same memory.
#[op]
pub fn within_object(eval: &mut Eval, base: I64, offset: I64) -> I64 {
    eval.poison_if(changes_memory(base, offset));
    base + offset
}

/// A load from global memory.
#[op(effect = Reads, shape = Whole, immediates = [policy], cost = 4)]
pub fn load_global<R: AnyType>(address: I64, policy: I32) -> R {}

/// A load from LDS.
#[op(effect = Reads, shape = Whole, immediates = [policy], cost = 4)]
pub fn load_local<R: AnyType>(address: I32, policy: I32) -> R {}

/// A load from the work-item's scratch memory.
#[op(effect = Reads, shape = Whole, variance = Divergent, immediates = [policy], cost = 4)]
pub fn load_private<R: AnyType>(address: I32, policy: I32) -> R {}

/// A load from whichever memory the address is in.
#[op(effect = Reads, shape = Whole, variance = Divergent, immediates = [policy], cost = 4)]
pub fn load_flat<R: AnyType>(address: I64, policy: I32) -> R {}

/// A dword-aligned load of 1, 2 or 4 dwords of global memory that nothing has written since the
/// kernel began. The scalar unit can do it if the address is uniform.
#[op(effect = Reads, shape = Whole, immediates = [policy], cost = 4)]
pub fn load_scalar<R: AnyType>(address: I64, policy: I32) -> R {}

/// As [`load_scalar()`], of 1, 2, 4, 8 or 16 dwords, from an address that is known to be uniform.
#[op(effect = Reads, shape = Whole, variance = Uniform, immediates = [policy], cost = 4)]
pub fn load_uniform<R: AnyType>(address: I64, policy: I32) -> R {}

/// A load of 1, 2, 4, 8 or 16 dwords from the buffer that a `<4 x i32>` describes.
#[op(effect = Reads, shape = Whole, immediates = [policy], cost = 4)]
pub fn load_scalar_buffer<R: AnyType>(resource: I32, offset: I32, policy: I32) -> R {}

/// Two loads from LDS, of one dword each for `<2 x i32>` or two for `<4 x i32>`.
///
/// The two low bytes of `offsets` count elements of that size from `address`, or runs of 64
/// elements if bit 16 is set.
#[op(effect = Reads, shape = Whole, immediates = [offsets], cost = 4)]
pub fn load_local_pair<R: AnyType>(address: I32, offsets: I32) -> R {}

/// A store to global memory.
#[op(effect = Writes, shape = Whole, immediates = [policy], cost = 4)]
pub fn store_global<T: AnyType>(address: I64, data: T, policy: I32) {}

/// A store to LDS.
#[op(effect = Writes, shape = Whole, immediates = [policy], cost = 4)]
pub fn store_local<T: AnyType>(address: I32, data: T, policy: I32) {}

/// A store to the work-item's scratch memory.
#[op(effect = Writes, shape = Whole, immediates = [policy], cost = 4)]
pub fn store_private<T: AnyType>(address: I32, data: T, policy: I32) {}

/// A store to whichever memory the address is in.
#[op(effect = Writes, shape = Whole, immediates = [policy], cost = 4)]
pub fn store_flat<T: AnyType>(address: I64, data: T, policy: I32) {}

/// Two stores to LDS of `i32` or `i64`, with the `offsets` of [`load_local_pair()`].
#[op(effect = Writes, immediates = [offsets], cost = 4)]
pub fn store_local_pair<T: Int>(address: I32, first: T, second: T, offsets: I32) {}

/// An [`atomic`] operation on an `i32` or `i64` in global memory; gives the old value.
#[op(effect = Writes, variance = Divergent, immediates = [operation, policy], cost = 4)]
pub fn atomic_global<T: Int>(operation: I32, address: I64, data: T, policy: I32) -> T {}

/// As [`atomic_global()`], in LDS.
#[op(effect = Writes, variance = Divergent, immediates = [operation, policy], cost = 4)]
pub fn atomic_local<T: Int>(operation: I32, address: I32, data: T, policy: I32) -> T {}

/// As [`atomic_global()`], through a flat address.
#[op(effect = Writes, variance = Divergent, immediates = [operation, policy], cost = 4)]
pub fn atomic_flat<T: Int>(operation: I32, address: I64, data: T, policy: I32) -> T {}

/// An [`atomic_global()`] whose result is not needed.
#[op(effect = Writes, immediates = [operation, policy], cost = 4)]
pub fn update_global<T: Int>(operation: I32, address: I64, data: T, policy: I32) {}

/// An [`atomic_local()`] whose result is not needed. It is never an exchange.
#[op(effect = Writes, immediates = [operation, policy], cost = 4)]
pub fn update_local<T: Int>(operation: I32, address: I32, data: T, policy: I32) {}

/// An [`atomic_flat()`] whose result is not needed.
#[op(effect = Writes, immediates = [operation, policy], cost = 4)]
pub fn update_flat<T: Int>(operation: I32, address: I64, data: T, policy: I32) {}

/// Atomically stores `new` if global memory holds `expected`; gives the old `i32` or `i64`.
#[op(effect = Writes, variance = Divergent, immediates = [policy], cost = 4)]
pub fn compare_swap_global<T: Int>(address: I64, expected: T, new: T, policy: I32) -> T {}

/// As [`compare_swap_global()`], in LDS.
#[op(effect = Writes, variance = Divergent, immediates = [policy], cost = 4)]
pub fn compare_swap_local<T: Int>(address: I32, expected: T, new: T, policy: I32) -> T {}

/// As [`compare_swap_global()`], through a flat address.
#[op(effect = Writes, variance = Divergent, immediates = [policy], cost = 4)]
pub fn compare_swap_flat<T: Int>(address: I64, expected: T, new: T, policy: I32) -> T {}

/// Uses a value and does nothing, so that a volatile load stays.
#[op(effect = Writes, shape = Whole, cost = 0)]
pub fn keep<T: AnyType>(value: T) {}

/// The address of the function's symbol with this number.
#[op(variance = Uniform, immediates = [index], cost = 3)]
pub fn symbol_address(index: I32) -> I64 {}

/// The high half of the flat addresses of LDS.
#[op(variance = Uniform)]
pub fn local_aperture() -> I32 {}

/// The high half of the flat addresses of scratch memory.
#[op(variance = Uniform)]
pub fn private_aperture() -> I32 {}

/// The `<2 x i32>` of these dwords, or the longer vector of these two tuples.
#[op(shape = Whole, cost = 0, hides_poison)]
pub fn tuple2(a: I32, b: I32) -> I32 {}

/// The `<3 x i32>` of these dwords.
#[op(shape = Whole, cost = 0, hides_poison)]
pub fn tuple3(a: I32, b: I32, c: I32) -> I32 {}

/// The `<4 x i32>` of these dwords, or the longer vector of these four tuples.
#[op(shape = Whole, cost = 0, hides_poison)]
pub fn tuple4(a: I32, b: I32, c: I32, d: I32) -> I32 {}
