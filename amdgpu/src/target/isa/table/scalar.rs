//! The rows of the scalar ALU instructions, which run once for a whole wave. Each has the meaning
//! of its result and, where a rule needs it, that of the `scc` that it sets.

use super::vocabulary::*;

const LOGIC: Row = SOP.with(Traits::SCC_NONZERO);
const SOPK: Row = Row::new(Format::Sopk).source(1, Class::Immediate);
const COMPARE: Row = SOPK.before(Gfx12);
const COMPARE_UNSIGNED: Row = COMPARE.with(Traits::UNSIGNED_CONSTANT);

/// The offset and the width that the second source of `s_bfe_*` packs.
fn field(a: Bits, packed: Bits) -> (Bits, Bits) {
    (amount(packed, a), packed.extract(16, 7).zext(a.width()))
}

fn unsigned_extract(a: Bits, packed: Bits) -> Bits {
    let (offset, width) = field(a, packed);
    (a >> offset) & width.low_mask()
}

fn signed_extract(a: Bits, packed: Bits) -> Bits {
    let (offset, width) = field(a, packed);
    signed_field(a, offset, width)
}

fn shifted_sum_overflows(a: Bits, shift: u32, b: Bits) -> Bits {
    ((a.zext(64) << shift) + b.zext(64)).extract(32, 32).differs(0)
}

fn one_bit(index: Bits) -> Bits {
    Bits::new(32, 1) << (index & 31)
}

instructions! { []
    s_mov_b32<T>(a: T) -> T, SOP => a;
    s_mov_b64<T>(a: T) -> T, SOP.wide() => a;
    s_cselect_b32<T>(then: T, otherwise: T, scc: I1) -> T, SOP => scc.select(then, otherwise);
    s_cselect_b64<T>(then: T, otherwise: T, scc: I1) -> T, SOP.wide() => scc.select(then, otherwise);

    s_add_u32(a: I32, b: I32) -> I32, SOP.named(Gfx12, "s_add_co_u32").commutes() => a + b,
        Second s_add_u32_scc => a.uadd_overflows(b);
    s_sub_u32(a: I32, b: I32) -> I32, SOP.named(Gfx12, "s_sub_co_u32") => a - b, Second s_sub_u32_scc => a.ult(b);
    s_add_i32(a: I32, b: I32) -> I32, SOP.named(Gfx12, "s_add_co_i32").commutes() => a + b,
        Second s_add_i32_scc => a.sadd_overflows(b);
    s_sub_i32(a: I32, b: I32) -> I32, SOP.named(Gfx12, "s_sub_co_i32") => a - b, Second s_sub_i32_scc => a.ssub_overflows(b);
    s_addc_u32(a: I32, b: I32, carry: I1) -> I32, SOP.named(Gfx12, "s_add_co_ci_u32").commutes() => a + b + carry.zext(32),
        Second s_addc_u32_scc => carry_out(a, b, carry);
    s_subb_u32(a: I32, b: I32, borrow: I1) -> I32, SOP.named(Gfx12, "s_sub_co_ci_u32") => a - b - borrow.zext(32),
        Second s_subb_u32_scc => borrow_out(a, b, borrow);
    s_lshl1_add_u32(a: I32, b: I32) -> I32, SOP.since(Gfx9) => (a << 1) + b,
        Second s_lshl1_add_u32_scc => shifted_sum_overflows(a, 1, b);
    s_lshl2_add_u32(a: I32, b: I32) -> I32, SOP.since(Gfx9) => (a << 2) + b,
        Second s_lshl2_add_u32_scc => shifted_sum_overflows(a, 2, b);
    s_lshl3_add_u32(a: I32, b: I32) -> I32, SOP.since(Gfx9) => (a << 3) + b,
        Second s_lshl3_add_u32_scc => shifted_sum_overflows(a, 3, b);
    s_lshl4_add_u32(a: I32, b: I32) -> I32, SOP.since(Gfx9) => (a << 4) + b,
        Second s_lshl4_add_u32_scc => shifted_sum_overflows(a, 4, b);
    s_mul_i32(a: I32, b: I32) -> I32, SOP.commutes() => a * b;
    s_mul_hi_u32(a: I32, b: I32) -> I32, SOP.commutes().since(Gfx9) => a.umul_high(b);
    s_mul_hi_i32(a: I32, b: I32) -> I32, SOP.commutes().since(Gfx9) => a.smul_high(b);
    s_add_nc_u64(a: I64, b: I64) -> I64, SOP.commutes().since(Gfx12) => a + b;
    s_sub_nc_u64(a: I64, b: I64) -> I64, SOP.since(Gfx12) => a - b;
    s_mul_u64(a: I64, b: I64) -> I64, SOP.commutes().since(Gfx12) => a * b;
    s_abs_i32(a: I32) -> I32, LOGIC => a.abs();
    s_absdiff_i32(a: I32, b: I32) -> I32, LOGIC.commutes() => (a - b).abs();
    s_min_i32(a: I32, b: I32) -> I32, SOP => a.smin(b), Second s_min_i32_scc => a.slt(b);
    s_min_u32(a: I32, b: I32) -> I32, SOP => a.umin(b), Second s_min_u32_scc => a.ult(b);
    s_max_i32(a: I32, b: I32) -> I32, SOP => a.smax(b), Second s_max_i32_scc => a.sgt(b);
    s_max_u32(a: I32, b: I32) -> I32, SOP => a.umax(b), Second s_max_u32_scc => a.ugt(b);

    s_not_b32<T>(a: T) -> T, LOGIC => !a;
    s_not_b64<T>(a: T) -> T, LOGIC.wide() => !a;
    s_and_b32<T>(a: T, b: T) -> T, LOGIC.commutes() => a & b;
    s_and_b64<T>(a: T, b: T) -> T, LOGIC.commutes().wide() => a & b;
    s_or_b32<T>(a: T, b: T) -> T, LOGIC.commutes() => a | b;
    s_or_b64<T>(a: T, b: T) -> T, LOGIC.commutes().wide() => a | b;
    s_xor_b32<T>(a: T, b: T) -> T, LOGIC.commutes() => a ^ b;
    s_xor_b64<T>(a: T, b: T) -> T, LOGIC.commutes().wide() => a ^ b;
    s_andn2_b32<T>(a: T, b: T) -> T, LOGIC.named(Gfx11, "s_and_not1_b32") => a & !b;
    s_andn2_b64<T>(a: T, b: T) -> T, LOGIC.named(Gfx11, "s_and_not1_b64").wide() => a & !b;
    s_orn2_b32<T>(a: T, b: T) -> T, LOGIC.named(Gfx11, "s_or_not1_b32") => a | !b;
    s_orn2_b64<T>(a: T, b: T) -> T, LOGIC.named(Gfx11, "s_or_not1_b64").wide() => a | !b;
    s_nand_b32<T>(a: T, b: T) -> T, LOGIC.commutes() => !(a & b);
    s_nand_b64<T>(a: T, b: T) -> T, LOGIC.commutes().wide() => !(a & b);
    s_nor_b32<T>(a: T, b: T) -> T, LOGIC.commutes() => !(a | b);
    s_nor_b64<T>(a: T, b: T) -> T, LOGIC.commutes().wide() => !(a | b);
    s_xnor_b32<T>(a: T, b: T) -> T, LOGIC.commutes() => !(a ^ b);
    s_xnor_b64<T>(a: T, b: T) -> T, LOGIC.commutes().wide() => !(a ^ b);

    s_lshl_b32(a: I32, count: I32) -> I32, LOGIC => a << amount(count, a);
    s_lshl_b64(a: I64, count: I32) -> I64, LOGIC => a << amount(count, a);
    s_lshr_b32(a: I32, count: I32) -> I32, LOGIC => a >> amount(count, a);
    s_lshr_b64(a: I64, count: I32) -> I64, LOGIC => a >> amount(count, a);
    s_ashr_i32(a: I32, count: I32) -> I32, LOGIC => a.ashr(amount(count, a));
    s_ashr_i64(a: I64, count: I32) -> I64, LOGIC => a.ashr(amount(count, a));
    s_bfe_u32(a: I32, packed: I32) -> I32, LOGIC => unsigned_extract(a, packed);
    s_bfe_u64(a: I64, packed: I32) -> I64, LOGIC => unsigned_extract(a, packed);
    s_bfe_i32(a: I32, packed: I32) -> I32, LOGIC => signed_extract(a, packed);
    s_bfe_i64(a: I64, packed: I32) -> I64, LOGIC => signed_extract(a, packed);
    s_bfm_b32(width: I32, offset: I32) -> I32, SOP => (width & 31).low_mask() << (offset & 31);
    s_bfm_b64(width: I32, offset: I32) -> I64, SOP
        => (width & 63).zext(64).low_mask() << (offset & 63).zext(64);
    s_bitset0_b32(index: I32, a: I32) -> I32, SOP.tied(1) => a & !one_bit(index);
    s_bitset0_b64(index: I32, a: I64) -> I64, SOP.tied(1)
        => a & !(Bits::new(64, 1) << (index & 63).zext(64));
    s_bitset1_b32(index: I32, a: I32) -> I32, SOP.tied(1) => a | one_bit(index);
    s_sext_i32_i8(a: I32) -> I32, SOP => a.zext(8).sext(32);
    s_sext_i32_i16(a: I32) -> I32, SOP => a.zext(16).sext(32);
    s_pack_ll_b32_b16(low: I32, high: I32) -> I32, SOP.since(Gfx9) => high.zext(16).concat(low.zext(16));
    s_pack_lh_b32_b16(low: I32, high: I32) -> I32, SOP.since(Gfx9) => (high & !0xffff) | (low & 0xffff);
    s_pack_hl_b32_b16(low: I32, high: I32) -> I32, SOP.since(Gfx11) => (high << 16) | (low >> 16);
    s_pack_hh_b32_b16(low: I32, high: I32) -> I32, SOP.since(Gfx9) => (high & !0xffff) | (low >> 16);

    s_brev_b32(a: I32) -> I32, SOP => a.reverse_bits();
    s_brev_b64(a: I64) -> I64, SOP => a.reverse_bits();
    s_bcnt0_i32_b32(a: I32) -> I32, LOGIC => (!a).count_ones();
    s_bcnt0_i32_b64(a: I64) -> I32, LOGIC => (!a).count_ones().zext(32);
    s_bcnt1_i32_b32(a: I32) -> I32, LOGIC => a.count_ones();
    s_bcnt1_i32_b64(a: I64) -> I32, LOGIC => a.count_ones().zext(32);
    s_ff1_i32_b32(a: I32) -> I32, SOP.named(Gfx11, "s_ctz_i32_b32") => position(a.trailing_zeros());
    s_ff1_i32_b64(a: I64) -> I32, SOP.named(Gfx11, "s_ctz_i32_b64") => position(a.trailing_zeros());
    s_flbit_i32_b32(a: I32) -> I32, SOP.named(Gfx11, "s_clz_i32_u32") => position(a.leading_zeros());
    s_flbit_i32_b64(a: I64) -> I32, SOP.named(Gfx11, "s_clz_i32_u64") => position(a.leading_zeros());
    s_flbit_i32(a: I32) -> I32, SOP.named(Gfx11, "s_cls_i32") => sign_bits(a);
    s_flbit_i32_i64(a: I64) -> I32, SOP.named(Gfx11, "s_cls_i32_i64") => sign_bits(a);

    s_cmp_eq_i32(a: I32, b: I32) -> I1, SOP.commutes() => a.equals(b);
    s_cmp_lg_i32(a: I32, b: I32) -> I1, SOP.commutes() => a.differs(b);
    s_cmp_lt_i32(a: I32, b: I32) -> I1, SOP.twin(s_cmp_gt_i32::opcode) => a.slt(b);
    s_cmp_le_i32(a: I32, b: I32) -> I1, SOP.twin(s_cmp_ge_i32::opcode) => a.sle(b);
    s_cmp_gt_i32(a: I32, b: I32) -> I1, SOP.twin(s_cmp_lt_i32::opcode) => a.sgt(b);
    s_cmp_ge_i32(a: I32, b: I32) -> I1, SOP.twin(s_cmp_le_i32::opcode) => a.sge(b);
    s_cmp_eq_u32(a: I32, b: I32) -> I1, SOP.commutes() => a.equals(b);
    s_cmp_lg_u32(a: I32, b: I32) -> I1, SOP.commutes() => a.differs(b);
    s_cmp_lt_u32(a: I32, b: I32) -> I1, SOP.twin(s_cmp_gt_u32::opcode) => a.ult(b);
    s_cmp_le_u32(a: I32, b: I32) -> I1, SOP.twin(s_cmp_ge_u32::opcode) => a.ule(b);
    s_cmp_gt_u32(a: I32, b: I32) -> I1, SOP.twin(s_cmp_lt_u32::opcode) => a.ugt(b);
    s_cmp_ge_u32(a: I32, b: I32) -> I1, SOP.twin(s_cmp_le_u32::opcode) => a.uge(b);
    s_cmp_eq_u64(a: I64, b: I64) -> I1, SOP.commutes().since(Gfx9) => a.equals(b);
    s_cmp_lg_u64(a: I64, b: I64) -> I1, SOP.commutes().since(Gfx9) => a.differs(b);
    s_bitcmp0_b32(a: I32, index: I32) -> I1, SOP => !(a >> amount(index, a)).bit(0);
    s_bitcmp1_b32(a: I32, index: I32) -> I1, SOP => (a >> amount(index, a)).bit(0);
    s_bitcmp0_b64(a: I64, index: I32) -> I1, SOP => !(a >> amount(index, a)).bit(0);
    s_bitcmp1_b64(a: I64, index: I32) -> I1, SOP => (a >> amount(index, a)).bit(0);

    // The constant of these is given extended to 32 bits.
    s_movk_i32(k: I32) -> I32, Row::new(Format::Sopk).source(0, Class::Immediate) => k;
    s_addk_i32(a: I32, k: I32) -> I32, SOPK.named(Gfx12, "s_addk_co_i32").tied(0) => a + k,
        Second s_addk_i32_scc => a.sadd_overflows(k);
    s_mulk_i32(a: I32, k: I32) -> I32, SOPK.tied(0) => a * k;
    s_cmpk_eq_i32(a: I32, k: I32) -> I1, COMPARE => a.equals(k);
    s_cmpk_lg_i32(a: I32, k: I32) -> I1, COMPARE => a.differs(k);
    s_cmpk_lt_i32(a: I32, k: I32) -> I1, COMPARE => a.slt(k);
    s_cmpk_le_i32(a: I32, k: I32) -> I1, COMPARE => a.sle(k);
    s_cmpk_gt_i32(a: I32, k: I32) -> I1, COMPARE => a.sgt(k);
    s_cmpk_ge_i32(a: I32, k: I32) -> I1, COMPARE => a.sge(k);
    s_cmpk_eq_u32(a: I32, k: I32) -> I1, COMPARE_UNSIGNED => a.equals(k);
    s_cmpk_lg_u32(a: I32, k: I32) -> I1, COMPARE_UNSIGNED => a.differs(k);
    s_cmpk_lt_u32(a: I32, k: I32) -> I1, COMPARE_UNSIGNED => a.ult(k);
    s_cmpk_le_u32(a: I32, k: I32) -> I1, COMPARE_UNSIGNED => a.ule(k);
    s_cmpk_gt_u32(a: I32, k: I32) -> I1, COMPARE_UNSIGNED => a.ugt(k);
    s_cmpk_ge_u32(a: I32, k: I32) -> I1, COMPARE_UNSIGNED => a.uge(k);
}
