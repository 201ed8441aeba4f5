//! The digits of 2/π that reduce a large argument of a sine or a cosine.

use eggfold_engine::op_prelude::*;

/// The first 1,201 bits of 2/π, which are all that hardware has.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529, 0xfc27_57d1_f534_ddc0, 0xdb62_9599_3c43_9041, 0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0, 0x0649_2eea_09d1_921c, 0xfe1d_eb1c_b129_a73e, 0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41, 0x3991_d639_8353_39f4, 0x9c84_5f8b_bdf9_283b, 0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f, 0x6d36_7ecf_27cb_09b7, 0x4f46_3f66_9e5f_ea2d, 0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea, 0x6bfb_5fb1_1f8d_5d08, 0x5603_3046_fc7b_0000,
];

pub(crate) fn digits_of_two_over_pi(a: Bits, segment: Bits) -> Bits {
    let exponent = a.biased_exponent().zext(32);
    let shift = (segment & 31) * 53 + (exponent.umax(1077) - 1077);
    let mut window = Bits::new(128, 0);
    for (index, &word) in TWO_OVER_PI.iter().enumerate() {
        let next = TWO_OVER_PI.get(index + 1).copied().unwrap_or(0);
        let words = Bits::new(128, u128::from(word) << 64 | u128::from(next));
        window = (shift >> 6).equals(index as u32).select(words, window);
    }
    let digits = (window << (shift & 63).zext(128)).extract(75, 53).zext(64);
    let scale = exponent.uge(1968).select(Bits::new(32, 128), 0) - 53 - shift;
    // A denormal result is rounded toward zero.
    let lost = (-scale - 1074).smax(0).zext(64);
    ((digits >> lost) << lost).unsigned_to_float(64).ldexp(scale)
}

/// One run of 53 bits of 2/π, counted from the first that matters to `a` modulo a turn. For a huge `a`
/// it is scaled by 2^128.
#[op(intrinsic = "llvm.amdgcn.trig.preop.f64", flags = [FastMath], cost = 4)]
pub fn trig_preop(a: F64, segment: I32) -> F64 {
    digits_of_two_over_pi(a, segment)
}
