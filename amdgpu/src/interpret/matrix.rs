//! Interprets the intrinsics of matrix instructions. It takes the operands of all lanes at once,
//! and gives each lane's part of the product. The operands' types tell RDNA 3's layout from RDNA 4's.

use eggfold_engine::interpret::{Cell, Progress, WaveOp};
use eggfold_engine::ir::{Function, Type};

use crate::target::isa::matrix::{Arrangement, Controls, Reading};
use crate::target::ops::MatrixIntrinsic;
use crate::target::subtarget::{Feature, Subtarget};

/// The arrangement in which an intrinsic has operands of these types.
fn arrangement(intrinsic: MatrixIntrinsic, type_of: impl Fn(usize) -> Type) -> Option<Arrangement> {
    use Arrangement::*;
    let matrix = intrinsic.opcode.matrix()?;
    let sizes = intrinsic.sources.map(|index| {
        let ty = type_of(index);
        if ty.scalar_bits().is_multiple_of(8) && ty.scalar_bits() <= 64 {
            ty.scalar_bits() * ty.lanes().unwrap_or(1)
        } else {
            0
        }
    });
    let candidates: &[_] = match matrix.passes {
        Some(_) => &[Cdna],
        None => &[Rdna3(32), Rdna4(32), Rdna3(64), Rdna4(64)],
    };
    candidates.iter().copied().find(|&it| matrix.registers(it).map(|n| 32 * u32::from(n)) == sizes)
}

/// The wave size that a function's first matrix product is written for.
pub(super) fn wave_size(function: &Function) -> Option<u32> {
    let body = function.body.as_ref()?;
    body.values.iter().find_map(|value| {
        let intrinsic = MatrixIntrinsic::of(value.op()?)?;
        arrangement(intrinsic, |index| body[value.operands[index]].ty).map(Arrangement::lanes)
    })
}

/// One dword of an operand in a lane, unless some of it is poison or undef.
fn dword(wave: &WaveOp<'_>, operand: usize, register: u32, lane: u32) -> Option<u32> {
    let width = wave.operand_type(operand).scalar_bits();
    (0..32).step_by(width as usize).try_fold(0, |bits, low| {
        let start = 32 * register + low;
        let element = wave.operand(operand, lane as usize, (start / width) as usize).known()?;
        Some(bits | ((element >> (start % width)) as u32) << low)
    })
}

pub(super) fn execute(wave: &mut WaveOp<'_>, intrinsic: MatrixIntrinsic) -> Option<Progress> {
    let matrix = intrinsic.opcode.matrix()?;
    let arrangement = arrangement(intrinsic, |index| wave.operand_type(index))?;
    let controls = intrinsic.controls().try_fold(Controls(0), |controls, (field, index)| {
        Some(controls.with(field, wave.operand(index, 0, 0).known()? as u32))
    })?;
    let (ty, width) = (wave.ty(), wave.ty().scalar_bits());
    if arrangement.lanes() as usize != wave.wave_size()
        || !matrix.takes(controls, arrangement)
        || ty != wave.operand_type(intrinsic.sources[2])
        || ![8, 16, 32].contains(&width)
    {
        return None;
    }
    let chip =
        wave.function().attributes.string("target-cpu").and_then(|it| Subtarget::new(it).ok());
    let has_unsigned_zero = chip.is_some_and(|chip| chip.has(Feature::UnsignedZeroFp8));
    let reading = Reading { arrangement, controls, has_unsigned_zero };
    let result = matrix.multiply(reading, |source, register, lane| {
        dword(wave, intrinsic.sources[source], register, lane)
    });
    Some(wave.finish(|_, lane, element| {
        let start = element as u32 * width;
        let field = |bits: u32| bits >> (start % 32) & u32::MAX >> (32 - width);
        result[start as usize / 32][lane].map_or(Cell::POISON, |bits| Cell::new(field(bits).into()))
    }))
}
