//! The rows of the vector instructions on 32-bit and 64-bit integers, each with its meaning in one
//! lane. A carry-out or a saturating form is a further op of the same row.

use super::vocabulary::*;

const NO_CARRY: Row = VOP2.needs(AddNoCarry);
const CARRY: Row = VOP2.short_before(Gfx10);
const FUSED: Row = VOP3.since(Gfx9);
const SHIFT64: Row = VOP3.slow().with(Traits::NARROW_BUS);
const WIDE_MAD: Row = VOP3.slow().commutes().with(Traits::WIDE_MAD);
const TRUTH_TABLE: Row =
    VOP3.needs(TruthTables).with(Traits::TRUTH_TABLE).source(3, Class::Immediate);

fn look_up([a, b, c]: [Bits; 3], table: Bits) -> Bits {
    let row = |index: u32| {
        let is = |bit: u32, source: Bits| if index & bit == 0 { !source } else { source };
        is(4, a) & is(2, b) & is(1, c) & table.bit(index).sext(a.width())
    };
    (1..8).fold(row(0), |any, index| any | row(index))
}

fn unsigned24(a: Bits, b: Bits) -> Bits {
    a.zext(24).zext(64) * b.zext(24).zext(64)
}

fn signed24(a: Bits, b: Bits) -> Bits {
    a.zext(24).sext(64) * b.zext(24).sext(64)
}

/// Each selector byte picks a byte of the pair (0 to 7), the sign of one of its 16-bit parts
/// (8 to 11), zeros (12) or ones.
fn permute(high: Bits, low: Bits, selectors: Bits) -> Bits {
    let pair = high.concat(low);
    let byte = |index: u32| {
        let selector = selectors.extract(index * 8, 8).zext(64);
        let picked = (pair >> (selector << 3)).zext(8);
        let sign = (pair >> (((selector & 3) << 4) + 15)).bit(0).sext(8);
        let filled = selector.ult(12).select(sign, selector.differs(12).sext(8));
        selector.ult(8).select(picked, filled)
    };
    byte(3).concat(byte(2)).concat(byte(1)).concat(byte(0))
}

instructions! { []
    v_mov_b32<T>(a: T) -> T, VOP1.with(Traits::DUAL) => a;
    /// Mind the order: the second source is the one chosen where the mask is set.
    v_cndmask_b32<T>(otherwise: T, then: T, mask: I1) -> T,
        VOP2.with(Traits::SIGN_MODIFIERS).with(Traits::DUAL) => mask.select(then, otherwise);

    v_add_u32(a: I32, b: I32) -> I32,
        NO_CARRY.commutes().named(Gfx10, "v_add_nc_u32").with(Traits::DUAL_SECOND) => a + b,
        Clamped v_add_u32_clamp => unsigned_sum(a, b);
    v_sub_u32(a: I32, b: I32) -> I32,
        NO_CARRY.twin(v_subrev_u32::opcode).named(Gfx10, "v_sub_nc_u32") => a - b,
        Clamped v_sub_u32_clamp => unsigned_difference(a, b);
    v_subrev_u32(a: I32, b: I32) -> I32,
        NO_CARRY.twin(v_sub_u32::opcode).named(Gfx10, "v_subrev_nc_u32") => b - a,
        Clamped v_subrev_u32_clamp => unsigned_difference(b, a);
    v_add_i32(a: I32, b: I32) -> I32, FUSED.commutes().named(Gfx10, "v_add_nc_i32") => a + b,
        Clamped v_add_i32_clamp => signed_sum(a, b);
    v_sub_i32(a: I32, b: I32) -> I32, FUSED.named(Gfx10, "v_sub_nc_i32") => a - b,
        Clamped v_sub_i32_clamp => signed_difference(a, b);

    v_add_co_u32(a: I32, b: I32) -> I32, CARRY.commutes().formerly("v_add_i32") => a + b,
        Second v_add_co_u32_carry => a.uadd_overflows(b);
    v_sub_co_u32(a: I32, b: I32) -> I32,
        CARRY.twin(v_subrev_co_u32::opcode).formerly("v_sub_i32") => a - b,
        Second v_sub_co_u32_carry => a.ult(b);
    v_subrev_co_u32(a: I32, b: I32) -> I32,
        CARRY.twin(v_sub_co_u32::opcode).formerly("v_subrev_i32") => b - a,
        Second v_subrev_co_u32_carry => b.ult(a);
    v_addc_co_u32(a: I32, b: I32, carry: I1) -> I32,
        VOP2.commutes().formerly("v_addc_u32").named(Gfx10, "v_add_co_ci_u32")
        => a + b + carry.zext(32),
        Second v_addc_co_u32_carry => carry_out(a, b, carry);
    v_subb_co_u32(a: I32, b: I32, borrow: I1) -> I32,
        VOP2.twin(v_subbrev_co_u32::opcode).formerly("v_subb_u32").named(Gfx10, "v_sub_co_ci_u32")
        => a - b - borrow.zext(32),
        Second v_subb_co_u32_carry => borrow_out(a, b, borrow);
    v_subbrev_co_u32(a: I32, b: I32, borrow: I1) -> I32,
        VOP2.twin(v_subb_co_u32::opcode).formerly("v_subbrev_u32").named(Gfx10, "v_subrev_co_ci_u32")
        => b - a - borrow.zext(32),
        Second v_subbrev_co_u32_carry => borrow_out(b, a, borrow);

    v_mul_lo_u32(a: I32, b: I32) -> I32, VOP3.commutes().slow() => a * b;
    v_mul_hi_u32(a: I32, b: I32) -> I32, VOP3.commutes().slow() => a.umul_high(b);
    v_mul_hi_i32(a: I32, b: I32) -> I32, VOP3.commutes().slow() => a.smul_high(b);
    v_mul_u32_u24(a: I32, b: I32) -> I32, VOP2.commutes() => unsigned24(a, b).zext(32);
    v_mul_i32_i24(a: I32, b: I32) -> I32, VOP2.commutes() => signed24(a, b).zext(32);
    v_mul_hi_u32_u24(a: I32, b: I32) -> I32, VOP2.commutes() => unsigned24(a, b).extract(32, 32);
    v_mul_hi_i32_i24(a: I32, b: I32) -> I32, VOP2.commutes() => signed24(a, b).extract(32, 32);
    v_mad_u32_u24(a: I32, b: I32, c: I32) -> I32, VOP3.commutes() => unsigned24(a, b).zext(32) + c;
    v_mad_i32_i24(a: I32, b: I32, c: I32) -> I32, VOP3.commutes() => signed24(a, b).zext(32) + c;
    v_mov_b64<T>(a: T) -> T, VOP1.wide().needs(WideMove) => a;
    /// Hardware shifts by no more than four, and takes a greater count for zero.
    v_lshl_add_u64(a: I64, count: I32, b: I64) -> I64, VOP3.needs(WideShiftAdd)
        => (a << (count & 7).ule(4).select(count & 7, 0).zext(64)) + b;
    /// Each bit of the result is the bit of `table` that the sources' bits number, with `a`'s highest.
    v_bitop3_b32(a: I32, b: I32, c: I32, table: I32) -> I32, TRUTH_TABLE => look_up([a, b, c], table);
    v_bitop3_b16(a: I16, b: I16, c: I16, table: I32) -> I16, TRUTH_TABLE => look_up([a, b, c], table);
    v_mad_u64_u32(a: I32, b: I32, c: I64) -> I64, WIDE_MAD.named(Gfx12, "v_mad_co_u64_u32") => a.zext(64) * b.zext(64) + c,
        Second v_mad_u64_u32_carry => (a.zext(64) * b.zext(64)).uadd_overflows(c);
    v_mad_i64_i32(a: I32, b: I32, c: I64) -> I64, WIDE_MAD.named(Gfx12, "v_mad_co_i64_i32") => a.sext(64) * b.sext(64) + c,
        Second v_mad_i64_i32_carry => (a.sext(65) * b.sext(65) + c.sext(65)).sign();

    v_min_i32(a: I32, b: I32) -> I32, VOP2.commutes() => a.smin(b);
    v_max_i32(a: I32, b: I32) -> I32, VOP2.commutes() => a.smax(b);
    v_min_u32(a: I32, b: I32) -> I32, VOP2.commutes() => a.umin(b);
    v_max_u32(a: I32, b: I32) -> I32, VOP2.commutes() => a.umax(b);
    v_min3_i32(a: I32, b: I32, c: I32) -> I32, VOP3.commutes() => a.smin(b).smin(c);
    v_max3_i32(a: I32, b: I32, c: I32) -> I32, VOP3.commutes() => a.smax(b).smax(c);
    v_med3_i32(a: I32, b: I32, c: I32) -> I32, VOP3.commutes() => signed_median(a, b, c);
    v_min3_u32(a: I32, b: I32, c: I32) -> I32, VOP3.commutes() => a.umin(b).umin(c);
    v_max3_u32(a: I32, b: I32, c: I32) -> I32, VOP3.commutes() => a.umax(b).umax(c);
    v_med3_u32(a: I32, b: I32, c: I32) -> I32, VOP3.commutes() => unsigned_median(a, b, c);
    v_minmax_i32(a: I32, b: I32, c: I32) -> I32, VOP3.commutes().since(Gfx11) => a.smin(b).smax(c);
    v_maxmin_i32(a: I32, b: I32, c: I32) -> I32, VOP3.commutes().since(Gfx11) => a.smax(b).smin(c);
    v_minmax_u32(a: I32, b: I32, c: I32) -> I32, VOP3.commutes().since(Gfx11) => a.umin(b).umax(c);
    v_maxmin_u32(a: I32, b: I32, c: I32) -> I32, VOP3.commutes().since(Gfx11) => a.umax(b).umin(c);
    v_sad_u32(a: I32, b: I32, c: I32) -> I32, VOP3.commutes() => a.umax(b) - a.umin(b) + c;

    v_not_b32<T>(a: T) -> T, VOP1 => !a;
    v_and_b32<T>(a: T, b: T) -> T, VOP2.commutes().with(Traits::DUAL_SECOND) => a & b;
    v_or_b32<T>(a: T, b: T) -> T, VOP2.commutes() => a | b;
    v_xor_b32<T>(a: T, b: T) -> T, VOP2.commutes() => a ^ b;
    v_xnor_b32<T>(a: T, b: T) -> T, VOP2.commutes().needs(VectorXnor) => !(a ^ b);
    v_bfi_b32<T>(mask: T, a: T, b: T) -> T, VOP3 => (mask & a) | (!mask & b);
    v_and_or_b32<T>(a: T, b: T, c: T) -> T, FUSED.commutes() => (a & b) | c;
    v_or3_b32<T>(a: T, b: T, c: T) -> T, FUSED.commutes() => a | b | c;
    v_xor3_b32<T>(a: T, b: T, c: T) -> T, VOP3.commutes().since(Gfx10) => a ^ b ^ c;
    v_add3_u32(a: I32, b: I32, c: I32) -> I32, FUSED.commutes() => a + b + c;
    v_xad_u32(a: I32, b: I32, c: I32) -> I32, FUSED.commutes() => (a ^ b) + c;
    v_lshl_add_u32(a: I32, count: I32, c: I32) -> I32, FUSED => (a << amount(count, a)) + c;
    v_lshl_or_b32(a: I32, count: I32, c: I32) -> I32, FUSED => (a << amount(count, a)) | c;
    v_add_lshl_u32(a: I32, b: I32, count: I32) -> I32, FUSED.commutes() => (a + b) << amount(count, a);

    v_lshlrev_b32(count: I32, a: I32) -> I32,
        VOP2.twin(v_lshl_b32::opcode).with(Traits::DUAL_SECOND) => a << amount(count, a);
    v_lshrrev_b32(count: I32, a: I32) -> I32, VOP2.twin(v_lshr_b32::opcode) => a >> amount(count, a);
    v_ashrrev_i32(count: I32, a: I32) -> I32, VOP2.twin(v_ashr_i32::opcode) => a.ashr(amount(count, a));
    v_lshl_b32(a: I32, count: I32) -> I32,
        VOP2.twin(v_lshlrev_b32::opcode).before(Gfx9) => a << amount(count, a);
    v_lshr_b32(a: I32, count: I32) -> I32,
        VOP2.twin(v_lshrrev_b32::opcode).before(Gfx9) => a >> amount(count, a);
    v_ashr_i32(a: I32, count: I32) -> I32,
        VOP2.twin(v_ashrrev_i32::opcode).before(Gfx9) => a.ashr(amount(count, a));
    v_lshlrev_b64(count: I32, a: I64) -> I64, SHIFT64.short_since(Gfx12).since(Gfx9) => a << amount(count, a);
    v_lshrrev_b64(count: I32, a: I64) -> I64, SHIFT64.since(Gfx9) => a >> amount(count, a);
    v_ashrrev_i64(count: I32, a: I64) -> I64, SHIFT64.since(Gfx9) => a.ashr(amount(count, a));
    v_lshl_b64(a: I64, count: I32) -> I64, SHIFT64.before(Gfx9) => a << amount(count, a);
    v_lshr_b64(a: I64, count: I32) -> I64, SHIFT64.before(Gfx9) => a >> amount(count, a);
    v_ashr_i64(a: I64, count: I32) -> I64, SHIFT64.before(Gfx9) => a.ashr(amount(count, a));

    v_bfe_u32(a: I32, offset: I32, width: I32) -> I32, VOP3
        => (a >> (offset & 31)) & (width & 31).low_mask();
    v_bfe_i32(a: I32, offset: I32, width: I32) -> I32, VOP3 => signed_field(a, offset & 31, width & 31);
    v_bfm_b32(width: I32, offset: I32) -> I32, VOP3.short_before(Gfx9)
        => (width & 31).low_mask() << (offset & 31);
    v_alignbit_b32(high: I32, low: I32, count: I32) -> I32, VOP3
        => (high.concat(low) >> (count & 31).zext(64)).zext(32);
    v_alignbyte_b32(high: I32, low: I32, count: I32) -> I32, VOP3
        => (high.concat(low) >> ((count & 3) << 3).zext(64)).zext(32);
    v_perm_b32(high: I32, low: I32, selectors: I32) -> I32, FUSED => permute(high, low, selectors);
    v_bfrev_b32(a: I32) -> I32, VOP1 => a.reverse_bits();
    v_bcnt_u32_b32(a: I32, addend: I32) -> I32, VOP3.short_before(Gfx9) => a.count_ones() + addend;
    v_ffbh_u32(a: I32) -> I32, VOP1.named(Gfx11, "v_clz_i32_u32") => position(a.leading_zeros());
    v_ffbl_b32(a: I32) -> I32, VOP1.named(Gfx11, "v_ctz_i32_b32") => position(a.trailing_zeros());
    v_ffbh_i32(a: I32) -> I32, VOP1.named(Gfx11, "v_cls_i32") => sign_bits(a);
}
