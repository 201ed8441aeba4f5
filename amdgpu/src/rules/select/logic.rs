//! Selects bitwise logic, bit counts and byte moves, mostly on up to 32 bits. The rules also find
//! the expressions that one three-operand instruction computes, such as `v_bfi_b32` and
//! `v_perm_b32`.

use crate::rules::prelude::*;

/// Logic keeps each bit to itself, so a narrow value needs no extension.
#[select(first, when = root.width() > 1 && root.width() <= 32, each(
    op = [and, or, xor],
    on_scalar = [s_and_b32, s_or_b32, s_xor_b32],
    on_vector = [v_and_b32, v_or_b32, v_xor_b32],
))]
fn bitwise_logic<T: Int>(root: V<T>) -> V<T> {
    match root {
        op(x, y) if scalar(root) => on_scalar(x, y),
        op(x, y) => on_vector(x, y),
    }
}

/// The scalar unit inverts an operand or the result for free.
#[select(when = scalar(root), each(
    bits = [32, 64],
    and_not = [s_andn2_b32, s_andn2_b64], or_not = [s_orn2_b32, s_orn2_b64],
    nand = [s_nand_b32, s_nand_b64], nor = [s_nor_b32, s_nor_b64], xnor = [s_xnor_b32, s_xnor_b64],
))]
fn scalar_inverted_logic<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(x, xor(y, -1)) if root.width() == bits => and_not(x, y),
        or(x, xor(y, -1)) if root.width() == bits => or_not(x, y),
        xor(and(x, y), -1) if root.width() == bits => nand(x, y),
        xor(or(x, y), -1) if root.width() == bits => nor(x, y),
        xor(xor(x, y), -1) | xor(xor(x, -1), y) if root.width() == bits => xnor(x, y),
    }
}

/// Three-operand logic. `v_bfi_b32` takes each bit from its second or third operand.
#[select(when = !scalar(root))]
fn fused_logic(root: I32) -> I32 {
    match root {
        or(and(x, y), z) => v_and_or_b32(x, y, z),
        or(or(x, y), z) => v_or3_b32(x, y, z),
        xor(xor(x, y), z) => v_xor3_b32(x, y, z),
        xor(xor(x, y), -1) => v_xnor_b32(x, y),
        or(shl(x, n), z) => v_lshl_or_b32(x, n, z),
        and(x, xor(m, -1)) => v_bfi_b32(m, 0, x),
        or(x, xor(m, -1)) => v_bfi_b32(m, x, -1),
        or(and(m, x), and(xor(m, -1), y)) | xor(and(xor(x, y), m), y) => v_bfi_b32(m, x, y),
        xor(and(m, x), and(xor(m, -1), y)) => v_bfi_b32(m, x, y),
        or(and(x, m @ Const), and(y, n @ Const)) | xor(and(x, m @ Const), and(y, n @ Const))
            if m == !n =>
        {
            v_bfi_b32(m, x, y)
        }
    }
}

/// Where two values differ, the majority of three is the third.
#[select(when = !scalar(root), each(merge = [or, xor, add]))]
fn majority(root: I32) -> I32 {
    match root {
        merge(and(x, y), and(z, xor(x, y))) => v_bfi_b32(xor(x, y), z, y),
    }
}

/// Its other common forms.
#[select(when = !scalar(root))]
fn majority_otherwise(root: I32) -> I32 {
    match root {
        or(and(x, y), and(z, or(x, y))) | and(or(x, y), or(z, and(x, y))) => {
            v_bfi_b32(xor(x, y), z, y)
        }
        xor(and(xor(x, y), xor(x, z)), x) => v_bfi_b32(xor(x, y), z, y),
    }
}

/// Those on pairs work on each half alone.
#[select(when = !scalar(root))]
fn wide_bit_insertion(root: I64) -> I64 {
    match root {
        or(and(m, x), and(xor(m, -1), y)) | xor(and(xor(x, y), m), y) => {
            join(v_bfi_b32(low(m), low(x), low(y)), v_bfi_b32(high(m), high(x), high(y)))
        }
    }
}

/// The bit scans give -1 for zero, which a minimum turns into the width.
#[select(first, each(
    count = [ctlz, cttz],
    on_scalar = [s_flbit_i32_b32, s_ff1_i32_b32],
    on_vector = [v_ffbh_u32, v_ffbl_b32],
))]
fn count_zeros(root: I32) -> I32 {
    match root {
        count(x, true) if scalar(root) => on_scalar(x),
        count(x, true) => on_vector(x),
        count(x, false) if scalar(root) => s_min_u32(on_scalar(x), 32),
        count(x, false) => v_min_u32(on_vector(x), 32),
        select(icmp(Eq, x, 0), -1, count(x, _)) | select(icmp(Ne, x, 0), count(x, _), -1)
            if scalar(root) =>
        {
            on_scalar(x)
        }
        select(icmp(Eq, x, 0), -1, count(x, _)) | select(icmp(Ne, x, 0), count(x, _), -1) => {
            on_vector(x)
        }
    }
}

/// Whole-word bit operations.
#[select(first)]
fn bit_operations(root: I32) -> I32 {
    match root {
        ctpop(x) if scalar(root) => s_bcnt1_i32_b32(x),
        ctpop(x) => v_bcnt_u32_b32(x, 0),
        bitreverse(x) if scalar(root) => s_brev_b32(x),
        bitreverse(x) => v_bfrev_b32(x),
        sffbh(x) if scalar(root) => s_flbit_i32(x),
        sffbh(x) => v_ffbh_i32(x),
        bswap(x) => v_perm_b32(0, x, 0x0001_0203),
        bswap(x) => v_bfi_b32(0x00ff_00ff, v_alignbit_b32(x, x, 24), v_alignbit_b32(x, x, 8)),
        perm(x, y, selectors) => v_perm_b32(x, y, selectors),
        alignbyte(x, y, bytes) => v_alignbyte_b32(x, y, bytes),
    }
}

/// The selectors of `v_perm_b32` that give the bytes of `mask` from its first source, moved down by
/// `first` bits, and those of `other` from its second, moved down by `second`. The rest are zero.
fn selectors(mask: Bits, first: Bits, other: Bits, second: Bits) -> Bits {
    let moved = |bytes: u32, bits: Bits| {
        let distance = (bits.ashr(3) & 3) * 0x0101_0101;
        ((distance + 0x0302_0100) & 0x0303_0303) | bytes
    };
    (moved(0x0404_0404, first) & mask)
        | (moved(0, second) & other)
        | (!(mask | other) & 0x0c0c_0c0c)
}

/// Whether two masks are of whole bytes, and have none in common.
fn are_byte_masks(a: Bits, b: Bits) -> Bits {
    let is_whole = |mask: Bits| ((mask & 0x0101_0101) * 0xff).equals(mask);
    is_whole(a) & is_whole(b) & (a & b).equals(0)
}

/// One permutation takes any bytes of two dwords.
#[select(when = !scalar(root) && are_byte_masks(a, b) && (n & !24) == 0)]
fn byte_permutations(root: I32) -> I32 {
    match root {
        or(and(shl(x, n @ Const), a @ Const), and(y, b @ Const)) if (a & n.low_mask()) == 0 => {
            v_perm_b32(x, y, const { selectors(a, -n, b, n ^ n) })
        }
        or(and(lshr(x, n @ Const), a @ Const), and(y, b @ Const)) if (a << n) >> n == a => {
            v_perm_b32(x, y, const { selectors(a, n, b, n ^ n) })
        }
        or(and(shl(x, n @ Const), a @ Const), and(lshr(y, k @ Const), b @ Const))
            if (k & !24) == 0 && (a & n.low_mask()) == 0 && (b << k) >> k == b =>
        {
            v_perm_b32(x, y, const { selectors(a, -n, b, k) })
        }
    }
}

/// The bits of a mask that a value lacks. Mined.
#[select(when = !scalar(root))]
fn masked_complement(root: I32) -> I32 {
    match root {
        xor(and(x, a @ Const), a) => v_bfi_b32(x, 0, a),
    }
}

/// A fused shift reads five bits of its amount too, and a sum flips the sign bit as `xor` does. Mined.
#[select(when = !scalar(root))]
fn fused_logic_in_disguise(root: I32) -> I32 {
    match root {
        or(shl(x, and(n, 31)), z) => v_lshl_or_b32(x, n, z),
        xor(xor(x, y), z) if known_zeros(z).zext(31) == -1 => v_xad_u32(x, y, z),
    }
}

/// Any function of three bits is one instruction. Its table is that function of 0xf0, 0xcc and 0xaa.
#[select(when = !scalar(root))]
fn truth_tables(root: I32) -> I32 {
    match root {
        and(and(x, y), z) => v_bitop3_b32(x, y, z, 0x80),
        and(or(x, y), z) => v_bitop3_b32(x, y, z, 0xa8),
        and(xor(x, y), z) => v_bitop3_b32(x, y, z, 0x28),
        or(xor(x, y), z) => v_bitop3_b32(x, y, z, 0xbe),
        xor(and(x, y), z) => v_bitop3_b32(x, y, z, 0x6a),
        xor(or(x, y), z) => v_bitop3_b32(x, y, z, 0x56),
        xor(xor(x, y), z) => v_bitop3_b32(x, y, z, 0x96),
    }
}

/// One permutation joins a half that is shifted into place with one that is masked.
#[select(when = !scalar(root))]
fn joined_halves(root: I32) -> I32 {
    match root {
        or(lshr(x, 16), and(y, 0xffff_0000)) => v_perm_b32(y, x, 0x0706_0302),
        or(and(x, 0xffff), shl(y, 16)) => v_perm_b32(y, x, 0x0504_0100),
    }
}
