//! Addresses, loads and stores, as rules see them.
//!
//! The contents of memory are a value: a store takes one [`Memory`] and gives the next, and a load
//! takes the one that it reads. So a pattern can say "a load of what was just stored". A volatile or
//! atomic access is none of these ops, and no rule matches it.

use crate::op_prelude::*;

/// `base` plus `index` times `stride` bytes, in the same object as `base`.
#[op(flags = [Inbounds, Nusw, Nuw], immediates = [stride])]
pub fn getelementptr<P: Pointer, I: Int>(base: P, index: I, stride: I64) -> P {}

/// What `memory` holds at an address, which must be a multiple of `align`.
#[op(effect = Reads, shape = Whole, immediates = [align])]
pub fn load<R: AnyType>(memory: Memory, address: impl Pointer, align: I64) -> R {}

/// `memory` with a value written at an address, which must be a multiple of `align`.
#[op(effect = Writes, shape = Scalar, immediates = [align])]
pub fn store(memory: Memory, address: impl Pointer, value: impl AnyType, align: I64) -> Memory {}
