//! Interprets the [intrinsics that are known by name](Named), and makes buffer resources. It takes the
//! operands of all lanes, and gives each lane's result or its access to memory.

use eggfold_engine::interpret::{Action, Cell, Progress, Transfer, WaveOp};
use eggfold_engine::ir::{Type, TypeKind};
use eggfold_engine::op::Op;
use eggfold_engine::semantics::{Bits, FloatMode};

use super::control;
use crate::target::ops::copies::{lane_in_lds, transposed_source};
use crate::target::ops::named::{
    BufferAccess, BufferCall, CopyCall, Fp8Call, Fp8Conversion, Named, bits_of_exec,
};
use crate::target::ops::{Fp8, Resource, swapped_source};
use crate::target::subtarget::{Feature, Generation, Subtarget};

/// The chip that the function names.
fn chip(wave: &WaveOp<'_>) -> Option<Subtarget> {
    Subtarget::new(wave.function().attributes.string("target-cpu")?).ok()
}

/// The bits of an operand, with a vector's lanes side by side, unless it is poison. Undef counts as zero.
fn packed(wave: &WaveOp<'_>, index: usize, lane: usize) -> Option<u128> {
    let ty = wave.operand_type(index);
    (0..ty.lanes().unwrap_or(1)).rev().try_fold(0u128, |high, element| {
        let cell = wave.operand(index, lane, element as usize);
        (!cell.is_poison())
            .then(|| high.unbounded_shl(ty.scalar_bits()) | cell.known().unwrap_or(0))
    })
}

fn word(wave: &WaveOp<'_>, index: usize, lane: usize) -> Option<Bits> {
    Some(Bits::new(32, packed(wave, index, lane)?))
}

/// Sets the result from its packed bits.
fn finish(wave: &mut WaveOp<'_>, result: impl Fn(&WaveOp<'_>, usize) -> Option<Bits>) -> Progress {
    let width = wave.ty().scalar_bits();
    wave.finish(|wave, lane, element| {
        let whole = result(wave, lane).and_then(Bits::known);
        let bits = whole.and_then(|it| {
            Bits::new(width.max(1), it.unbounded_shr(element as u32 * width)).known()
        });
        bits.map_or(Cell::POISON, Cell::new)
    })
}

pub(super) fn make_resource(wave: &mut WaveOp<'_>) -> Progress {
    wave.finish(|wave, lane, _| match [0, 1, 2, 3].map(|index| packed(wave, index, lane)) {
        [Some(base), Some(stride), Some(records), Some(flags)] => Cell::new(
            base & 0xffff_ffff_ffff | stride << 48 | (records & 0xffff_ffff) << 64 | flags << 96,
        ),
        _ => Cell::POISON,
    })
}

pub(super) fn execute(wave: &mut WaveOp<'_>, named: Named) -> Progress {
    match named {
        _ if !named.takes(wave.arity()) => Progress::Unknown,
        Named::Buffer(call) => buffer(wave, call),
        Named::Dot(op, form) => finish(wave, |wave, lane| dot(wave, lane, op, form)),
        Named::Fp8(call) => {
            let has_unsigned_zero = chip(wave).is_some_and(|it| it.has(Feature::UnsignedZeroFp8));
            let (format, saturates) =
                (Fp8::new(call.has_wide_exponent, has_unsigned_zero), control::saturates(wave));
            finish(wave, |wave, lane| convert(wave, lane, call, format, saturates))
        }
        Named::SwapRows(lanes) => wave.finish(|wave, lane, half| {
            let (operand, source) = swapped_source(half & 1, lane, lanes as usize);
            if wave.is_active(source) { wave.operand(operand, source, 0) } else { Cell::UNDEF }
        }),
        Named::ReadRegister => match wave.constant(0).and_then(bits_of_exec) {
            Some((low, _)) => {
                let mask = wave.active_lanes().fold(0, |mask, lane| mask | 1 << lane);
                finish(wave, |_, _| Some(Bits::new(64, mask >> low)))
            }
            None => Progress::Unknown,
        },
        Named::Copy(call) => copy_to_lds(wave, call),
        Named::Transposed(bytes) => transposed_load(wave, bytes.into()),
        Named::Wait | Named::Hint | Named::Mark | Named::AwaitMark => Progress::Done,
    }
}

fn dot(wave: &WaveOp<'_>, lane: usize, op: Op, form: Option<u32>) -> Option<Bits> {
    let flag = |index| Some(packed(wave, index, lane)? as u32 & 1);
    let (form, sources) = match form {
        Some(form) => (form | flag(3)? << 2, [0, 1, 2]),
        None => (flag(0)? | flag(2)? << 1 | flag(5)? << 2, [1, 3, 4]),
    };
    let [a, b, c] = sources.map(|index| word(wave, index, lane));
    op.compute(&mut [a?, b?, c?, Bits::new(32, form.into())], Type::I32, FloatMode::default())
}

fn convert(
    wave: &WaveOp<'_>,
    lane: usize,
    call: Fp8Call,
    format: Fp8,
    saturates: bool,
) -> Option<Bits> {
    let (at, part) =
        (|index| word(wave, index, lane), packed(wave, wave.arity() - 1, lane)? as u32 & 3);
    let (old, new) = match call.conversion {
        Fp8Conversion::Widen => return Some(format.decode(at(0)? >> (8 * part))),
        Fp8Conversion::Unpack => return Some(format.unpack(at(0)? >> (16 * part), None)),
        Fp8Conversion::UnpackScaled => {
            return Some(format.unpack(at(0)? >> (16 * part), Some(at(1)?)));
        }
        Fp8Conversion::Pack => (at(2), format.pack([at(0)?, at(1)?], None, saturates)),
        Fp8Conversion::PackScaled => {
            (at(0), format.pack([at(1)?, at(2)?], Some(at(3)?), saturates))
        }
    };
    // The half that stays is often poison, to be replaced by the next conversion.
    let old = old.unwrap_or(Bits::new(32, 0));
    Some(if part == 0 { old.extract(16, 16).concat(new) } else { new.concat(old.zext(16)) })
}

fn buffer(wave: &mut WaveOp<'_>, call: BufferCall) -> Progress {
    let (action, ty) = match call.access {
        BufferAccess::Load => (Action::Load, wave.ty()),
        BufferAccess::Store => (Action::Store(0), wave.operand_type(0)),
        BufferAccess::Update(operation) => (Action::Update(operation, 0), wave.ty()),
        BufferAccess::Exchange => (Action::Exchange { expected: 1, new: 0 }, wave.ty()),
    };
    let width = match ty.kind() {
        TypeKind::Pointer(2 | 3 | 5 | 6) => 32,
        TypeKind::Pointer(8) => 128,
        _ => ty.scalar_bits(),
    };
    let bytes = (width * ty.lanes().unwrap_or(1)).div_ceil(8);
    let names_check = names_check(wave);
    let resource = |wave: &WaveOp<'_>, lane| packed(wave, call.resource(), lane).map(Resource::new);
    if wave.active_lanes().any(|lane| resource(wave, lane).is_some_and(|it| it.is_interleaved)) {
        return Progress::Unknown;
    }
    wave.transfer(|wave, lane| {
        let at = |index| packed(wave, index, lane).map(|bits| bits as u32);
        let index = match call.index() {
            Some(index) => Some(at(index)?),
            None => None,
        };
        let (offset, scalar_offset) = (at(call.offset())?, at(call.offset() + 1)?);
        let (address, inside) =
            resource(wave, lane)?.locate(index, offset, scalar_offset, bytes, names_check);
        Some(Transfer::new(action, address, inside))
    })
}

fn names_check(wave: &WaveOp<'_>) -> bool {
    chip(wave).is_none_or(|it| it.generation() >= Generation::Gfx10)
}

fn copy_to_lds(wave: &mut WaveOp<'_>, call: CopyCall) -> Progress {
    let bytes = wave.active_lanes().next().and_then(|lane| packed(wave, 2, lane));
    let is_interleaved =
        |lane| packed(wave, 0, lane).is_some_and(|it| Resource::new(it).is_interleaved);
    let Some(bytes @ (1 | 2 | 4 | 12 | 16)) = bytes else { return Progress::Unknown };
    if call.buffer.is_some() && wave.active_lanes().any(is_interleaved) {
        return Progress::Unknown;
    }
    let ((stride, size), names_check) = (lane_in_lds(bytes as u8), names_check(wave));
    wave.transfer(|wave, lane| {
        let at = |index| packed(wave, index, lane).map(|bits| bits as u32);
        let (source, constant) = (packed(wave, 0, lane)?, at(wave.arity() - 2)?);
        let (address, inside) = match call.buffer {
            None => ((source as u64).wrapping_add_signed((constant as i32).into()), bytes as u32),
            Some(buffer) => {
                let index = if buffer.is_indexed { Some(at(3)?) } else { None };
                let (offset, scalar_offset) =
                    (at(buffer.offset() + 2)?.wrapping_add(constant), at(buffer.offset() + 3)?);
                Resource::new(source).locate(
                    index,
                    offset,
                    scalar_offset,
                    bytes as u32,
                    names_check,
                )
            }
        };
        let offset = constant.wrapping_add(stride * lane as u32);
        Some(Transfer::new(Action::Copy { to: 1, offset, size }, address, inside))
    })
}

fn transposed_load(wave: &mut WaveOp<'_>, element_bytes: usize) -> Progress {
    let width = wave.ty().scalar_bits() as usize / 8;
    if width * wave.ty().lanes().unwrap_or(1) as usize != 8 || wave.active_lanes().count() != 64 {
        return Progress::Unknown;
    }
    wave.finish(|wave, lane, element| {
        wave.gather((element * width..).take(width).map(|byte| {
            let (source, position) = transposed_source(element_bytes, lane, byte);
            (wave.operand(0, source, 0), position as u64)
        }))
    })
}
