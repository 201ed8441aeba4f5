//! Runs matrix instructions. It takes one and a wave, and writes the product in every lane,
//! active or not.

use super::wave::Wave;
use crate::target::isa::matrix::{Arrangement, Matrix, Reading};
use crate::target::mir::Inst;
use crate::target::subtarget::{Feature, Subtarget};

pub(super) fn run(wave: &mut Wave, inst: &Inst, matrix: &Matrix, subtarget: &Subtarget) {
    let reading = Reading {
        arrangement: Arrangement::of(subtarget),
        controls: inst.controls(),
        has_unsigned_zero: subtarget.has(Feature::UnsignedZeroFp8),
    };
    let result = matrix.multiply(reading, |source, register, lane| match inst.uses[source].reg() {
        Some(tuple) => Some(wave.vgprs[(tuple.index + register) as usize][lane as usize]),
        None => inst.uses[source].constant().map(|bits| bits as u32),
    });
    for (register, lanes) in wave.vgprs[inst.defs[0].index as usize..].iter_mut().zip(result) {
        *register = lanes.map(Option::unwrap_or_default);
    }
    wave.steps += u64::from(matrix.size * matrix.size * matrix.blocks * matrix.depth / 64);
}
