//! Machine ops that are not one instruction each: they name registers, become part of their user,
//! or stand for a fixed sequence. Selection rules produce them beside real instructions, and
//! translation resolves them.

use std::sync::LazyLock;

use eggfold_engine::op::Op;
use eggfold_engine::op_prelude::*;

use super::memory::changes_memory;
use crate::target::isa::{self, Opcode, Role};

/// What translation does with a pseudo op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pseudo {
    Reuse,
    Subregister,
    Sequence,
    Negate,
    Absolute,
    Clamp,
    SccFromMask,
    ActiveMask,
    BaseAndOffset,
    Displaced,
    Discard,
    Symbol,
    LocalAperture,
    PrivateAperture,
    LocalPair,
    InBuffer,
    BufferRecord,
    BufferOffset,
    PermuteRows,
    SwapRows,
    SendMessage,
    DppMove,
    Export,
    Scale,
    HalfSource,
    HighHalfSource,
    /// A byte or a half of a register, as an SDWA source.
    Part {
        is_signed: bool,
    },
    Swizzle,
    NegateHalves,
    /// This instruction, with its first source from another lane.
    Dpp(Opcode),
    /// This instruction on two pairs of halves.
    Packed(Opcode, Role),
}

impl Pseudo {
    #[inline]
    pub(crate) fn of(op: Op) -> Option<Pseudo> {
        static BY_OP: LazyLock<Vec<Option<Pseudo>>> =
            LazyLock::new(|| Op::all().map(|op| op.data().copied()).collect());
        BY_OP[op.index()]
    }
}

/// The same registers as another type. Bits above the operand's width are arbitrary.
#[op(data = Pseudo::Reuse, cost = 0, shape = Whole, on_vectors = eggfold_engine::ops::reshape)]
pub fn reuse<R: AnyType>(eval: &mut Eval, a: impl AnyType) -> R {
    let width = eval.width();
    if width <= a.width() { a.zext(width) } else { eval.choose(width - a.width()).concat(a) }
}

/// The registers of `a` from the one at `first` on.
#[op(data = Pseudo::Subregister, cost = 0, shape = Whole, immediates = [first], on_vectors = eggfold_engine::ops::extractelement)]
pub fn subregister<R: AnyType>(eval: &mut Eval, a: impl AnyType, first: I32) -> R {
    (a >> (first << 5).zext(a.width())).zext(eval.width())
}

/// Two values in consecutive registers.
#[op(data = Pseudo::Sequence, cost = 0, shape = Whole)]
pub fn sequence2<R: AnyType, T: AnyType>(eval: &mut Eval, low: T, high: T) -> R {
    high.concat(low).zext(eval.width())
}

/// Three dwords in consecutive registers.
#[op(data = Pseudo::Sequence, cost = 0, shape = Whole)]
pub fn sequence3(a: I32, b: I32, c: I32) -> I32 {}

/// Four dwords in consecutive registers.
#[op(data = Pseudo::Sequence, cost = 0, shape = Whole)]
pub fn sequence4(a: I32, b: I32, c: I32, d: I32) -> I32 {}

/// The `neg` source modifier. A user that has none gets an `xor` first.
#[op(data = Pseudo::Negate, cost = 0)]
pub fn neg_modifier<T: Float>(a: T) -> T {
    a.fneg()
}

/// The `abs` source modifier. A user that has none gets an `and` first.
#[op(data = Pseudo::Absolute, cost = 0)]
pub fn abs_modifier<T: Float>(a: T) -> T {
    a.fabs()
}

/// The `clamp` modifier, on the instruction that computes `a` or else on a maximum: the nearest
/// value in [0, 1], and zero for NaN.
#[op(data = Pseudo::Clamp, cost = 0, arithmetic)]
pub fn clamp_modifier<T: Float>(a: T) -> T {
    a.fgt(0.0).select(a.fmin(1.0), 0)
}

/// A uniform truth value that is wanted in `scc`. Selection replaces this by whatever sets `scc`.
#[op(cost = 0)]
pub fn scc(condition: I1) -> I1 {
    condition
}

/// Sets `scc` from a lane mask whose active lanes agree.
#[op(data = Pseudo::SccFromMask)]
pub fn scc_from_mask(mask: I1) -> I1 {
    mask
}

/// A lane mask as an integer, with the bits of inactive lanes clear.
#[op(data = Pseudo::ActiveMask, effect = Convergent, variance = Uniform, shape = Whole)]
pub fn active_mask<R: Int>(mask: I1) -> R {}

/// A value that the scalar unit goes on with if it is uniform, wherever it was computed.
#[op(cost = 0)]
pub fn scalar_if_uniform<T: AnyType>(a: T) -> T {
    a
}

macro_rules! address_uses {
    ($($(#[$doc:meta])* $name:ident: $ty:ident;)*) => {$(
        $(#[$doc])*
        /// Selection replaces this by an addressing mode.
        #[op(cost = 0)]
        pub fn $name(address: $ty) -> $ty {
            address
        }
    )*};
}

address_uses! {
    /// The address of a `global_*` instruction.
    global_address: I64;
    /// That address, less its constant offset.
    global_base: I64;
    /// The address of a `flat_*` instruction.
    flat_address: I64;
    /// The address of a scalar load.
    scalar_address: I64;
    /// The address of an LDS instruction.
    local_address: I32;
    /// The address of a scratch access.
    private_address: I32;
}

/// The global addressing mode of a base in SGPRs and an unsigned offset in a VGPR.
#[op(data = Pseudo::BaseAndOffset, cost = 0)]
pub fn base_and_offset(base: I64, offset: I32) -> I64 {
    base + offset.zext(64)
}

/// A global or LDS address with a constant in the instruction's offset field. Hardware looks only
/// at the sum. The other kinds of memory look at the parts, and have ops of their own below.
#[op(data = Pseudo::Displaced, cost = 0, immediates = [offset])]
pub fn displaced<T: Int>(address: T, offset: T) -> T {
    address + offset
}

/// A scalar load drops the low two bits of each part of its address, and so loses their carry.
fn sum_of_dwords(base: Bits, offset: Bits) -> Bits {
    ((base & -4) + (offset & -4)) | ((base + offset) & 3)
}

/// The address of a scalar load with an unsigned offset in an SGPR.
#[op(data = Pseudo::BaseAndOffset, cost = 0)]
pub fn scalar_base_and_offset(base: I64, offset: I32) -> I64 {
    sum_of_dwords(base, offset.zext(64))
}

/// The address of a scalar load with a constant in the offset field.
#[op(data = Pseudo::Displaced, cost = 0, immediates = [offset])]
pub fn scalar_displaced(base: I64, offset: I64) -> I64 {
    sum_of_dwords(base, offset)
}

/// A flat address with a constant in the offset field. The base alone chooses between LDS, scratch
/// and global memory, so the access goes astray if the sum lies in another of them.
#[op(data = Pseudo::Displaced, cost = 0, immediates = [offset])]
pub fn flat_displaced(eval: &mut Eval, base: I64, offset: I64) -> I64 {
    changes_memory(base, offset).select(eval.choose(64), base + offset)
}

/// A scratch address with a constant in the offset field. The base is unsigned and the sum does not
/// wrap, so a negative base is out of range.
#[op(data = Pseudo::Displaced, cost = 0, immediates = [offset])]
pub fn private_displaced(eval: &mut Eval, base: I32, offset: I32) -> I32 {
    base.uadd_overflows(offset).select(eval.choose(32), base + offset)
}

/// Two LDS elements at once; `offsets` is as for [`load_local_pair()`](super::load_local_pair()).
#[op(data = Pseudo::LocalPair, effect = Reads, shape = Whole, immediates = [offsets], cost = 4)]
pub fn ds_read2<R: AnyType>(address: I32, offsets: I32) -> R {}

/// The store that matches [`ds_read2()`].
#[op(data = Pseudo::LocalPair, effect = Writes, immediates = [offsets], cost = 4)]
pub fn ds_write2<T: Int>(address: I32, first: T, second: T, offsets: I32) {}

/// Needs its operand computed, and ignores the value.
#[op(data = Pseudo::Discard, effect = Writes, shape = Whole, cost = 0)]
pub fn discard(value: impl AnyType) {}

/// The address of a symbol, relative to the program counter.
#[op(data = Pseudo::Symbol, variance = Uniform, immediates = [index], cost = 3)]
pub fn pc_relative(index: I32) -> I64 {}

/// Reads the high half of `src_shared_base`.
#[op(data = Pseudo::LocalAperture, variance = Uniform)]
pub fn shared_base() -> I32 {}

/// Reads the high half of `src_private_base`.
#[op(data = Pseudo::PrivateAperture, variance = Uniform)]
pub fn private_base() -> I32 {}

/// The whole register of a narrow value, whose instruction is known to clear the bits above it.
#[op(data = Pseudo::Reuse, cost = 0)]
pub fn zero_extended(a: impl Int) -> I32 {
    a.zext(32)
}

/// The addressing mode of an offset into the buffer that a `<4 x i32>` describes.
#[op(data = Pseudo::InBuffer, cost = 0, shape = Scalar)]
pub fn in_buffer(resource: I32, offset: I32) -> I64 {}

/// `v_mov_b32` with the DPP fields of [`dpp_move()`](super::dpp_move()).
#[op(data = Pseudo::DppMove, effect = Convergent, variance = Divergent, immediates = [fields])]
pub fn v_mov_dpp<T: AnyType>(old: T, source: T, fields: I32) -> T {}

/// `v_permlane16_b32` or `v_permlanex16_b32`, with the fields of [`permute_rows()`](super::permute_rows()).
#[op(data = Pseudo::PermuteRows, effect = Convergent, variance = Divergent, immediates = [fields])]
pub fn v_permlane_rows(old: I32, source: I32, selectors: I64, fields: I32) -> I32 {}

/// `v_permlane16_swap_b32` or `v_permlane32_swap_b32` on a copy of its operands.
#[op(data = Pseudo::SwapRows, effect = Convergent, variance = Divergent, immediates = [lanes])]
pub fn v_permlane_swap(low: I32, high: I32, lanes: I32) -> I64 {}

/// `s_sendmsg` after a copy of the payload to `m0`.
#[op(data = Pseudo::SendMessage, effect = Writes, immediates = [message])]
pub fn s_sendmsg_with(message: I32, payload: I32) {}

/// `exp` with the fields of [`export_words()`](super::export_words()).
#[op(data = Pseudo::Export, effect = Writes, shape = Whole, immediates = [fields])]
pub fn exp_words(words: I32, fields: I32) {}

/// The output modifier, on the instruction that computes `a`, or else a product. A zero is +0.
#[op(data = Pseudo::Scale, cost = 0, arithmetic, immediates = [factor])]
pub fn scale_modifier<T: Float>(a: T, factor: T) -> T {
    a.fmul(factor).fadd(0.0)
}

/// A dword of which only the low 24 bits matter.
#[op(cost = 0)]
pub fn low24(eval: &mut Eval, a: I32) -> I32 {
    eval.choose(8).concat(a.zext(24))
}

/// A source of a mixed-precision instruction. Selection replaces this by the form of that source.
#[op(cost = 0)]
pub fn mixed_source(a: F32) -> F32 {
    a
}

/// A half as a source of a mixed-precision instruction.
#[op(data = Pseudo::HalfSource, cost = 0, arithmetic)]
pub fn half_source(a: F16) -> F32 {
    a.convert_float(32)
}

/// The high half of a register as such a source.
#[op(data = Pseudo::HighHalfSource, cost = 0)]
pub fn high_half_source(eval: &mut Eval, pair: I32) -> F32 {
    eval.flush(pair.extract(16, 16)).convert_float(32)
}

/// A source of an instruction that has an SDWA form. Selection replaces this by a part of a register.
#[op(cost = 0)]
pub fn sub_dword<T: AnyType>(a: T) -> T {
    a
}

/// A byte or a half of a register as an SDWA source, with zeros above it.
#[op(data = Pseudo::Part { is_signed: false }, cost = 0, immediates = [offset, width])]
pub fn unsigned_part<R: AnyType>(eval: &mut Eval, whole: I32, offset: I32, width: I32) -> R {
    ((whole >> offset) & width.low_mask()).zext(eval.width())
}

/// The same with copies of its sign above it.
#[op(data = Pseudo::Part { is_signed: true }, cost = 0, immediates = [offset, width])]
pub fn signed_part(whole: I32, offset: I32, width: I32) -> I32 {
    (whole << (-(offset + width) + 32)).ashr(-width + 32)
}

macro_rules! dpp_forms {
    ($($name:ident = $instruction:ident: $ty:ident;)*) => {$(
        #[doc = concat!("`", stringify!($instruction), "` with `a` as [`dpp_move()`](super::dpp_move()) would bring it.")]
        #[op(data = Pseudo::Dpp(isa::$instruction::OPCODE), effect = Convergent, variance = Divergent, immediates = [fields])]
        pub fn $name(a: $ty, b: $ty, fields: I32) -> $ty {}
    )*};
}

dpp_forms! {
    v_add_u32_dpp = v_add_u32: I32;
    v_and_b32_dpp = v_and_b32: I32;
    v_or_b32_dpp = v_or_b32: I32;
    v_xor_b32_dpp = v_xor_b32: I32;
    v_min_u32_dpp = v_min_u32: I32;
    v_max_u32_dpp = v_max_u32: I32;
    v_min_i32_dpp = v_min_i32: I32;
    v_max_i32_dpp = v_max_i32: I32;
    v_add_f32_dpp = v_add_f32: F32;
    v_mul_f32_dpp = v_mul_f32: F32;
}
