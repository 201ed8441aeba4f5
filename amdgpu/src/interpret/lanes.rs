//! The ops through which the lanes of a wave see each other.

use eggfold_engine::interpret::{Cell, Progress, WaveOp};
use eggfold_engine::op::Op;
use eggfold_engine::semantics::Bits;

use crate::ops;

type Handler = fn(&mut WaveOp<'_>) -> Progress;

const HANDLERS: [(Op, Handler); 12] = [
    (ops::ballot::OP, |wave| ballot(wave, |wave, lane| Some(scalar(wave, 0, lane)? != 0))),
    (ops::amdgcn_icmp::OP, compare),
    (ops::amdgcn_fcmp::OP, compare),
    (ops::readfirstlane::OP, |wave| {
        let first = wave.active_lanes().next().unwrap_or(0);
        wave.finish(|wave, _, element| wave.operand(0, first, element))
    }),
    (ops::readlane::OP, |wave| {
        let source = uniform_lane(wave);
        wave.finish(|wave, _, element| {
            source.map_or(Cell::POISON, |it| wave.operand(0, it, element))
        })
    }),
    (ops::writelane::OP, |wave| {
        let (first, target) = (wave.active_lanes().next().unwrap_or(0), uniform_lane(wave));
        wave.finish(|wave, lane, element| match target {
            Some(target) if target == lane => wave.operand(0, first, element),
            Some(_) => wave.operand(2, lane, element),
            None => Cell::POISON,
        })
    }),
    (ops::mbcnt_lo::OP, |wave| count_below(wave, 0)),
    (ops::mbcnt_hi::OP, |wave| count_below(wave, 32)),
    (ops::update_dpp::OP, |wave| data_parallel(wave, 1)),
    (ops::mov_dpp::OP, |wave| data_parallel(wave, 0)),
    (ops::ds_bpermute::OP, |wave| {
        wave.finish(|wave, lane, _| match addressed_lane(wave, lane) {
            Some(source) if wave.is_active(source) => wave.operand(1, source, 0),
            Some(_) => Cell::new(0),
            None => Cell::POISON,
        })
    }),
    (ops::ds_permute::OP, |wave| {
        wave.finish(|wave, lane, _| {
            let senders = wave.active_lanes().filter(|&it| addressed_lane(wave, it) == Some(lane));
            senders.last().map_or(Cell::new(0), |sender| wave.operand(1, sender, 0))
        })
    }),
];

pub(super) fn execute(wave: &mut WaveOp<'_>) -> Progress {
    let handler = HANDLERS.into_iter().find(|(op, _)| *op == wave.op());
    handler.map_or(Progress::Unknown, |(_, handler)| handler(wave))
}

/// An operand's bits unless it is poison. Undef counts as zero.
fn scalar(wave: &WaveOp<'_>, index: usize, lane: usize) -> Option<u128> {
    let cell = wave.operand(index, lane, 0);
    (!cell.is_poison()).then(|| cell.known().unwrap_or(0))
}

/// The lane that the second operand names. Hardware reads that from a scalar register.
fn uniform_lane(wave: &WaveOp<'_>) -> Option<usize> {
    Some(scalar(wave, 1, wave.active_lanes().next()?)? as usize % wave.wave_size())
}

fn addressed_lane(wave: &WaveOp<'_>, lane: usize) -> Option<usize> {
    Some(scalar(wave, 0, lane)? as usize / 4 % wave.wave_size())
}

fn ballot(wave: &mut WaveOp<'_>, vote: impl Fn(&WaveOp<'_>, usize) -> Option<bool>) -> Progress {
    let add = |mask: u128, lane: usize| Some(mask | u128::from(vote(wave, lane)?) << lane);
    let mask = wave.active_lanes().try_fold(0, add);
    let mask = mask.and_then(|mask| Bits::new(wave.ty().scalar_bits(), mask).known());
    wave.finish(|_, _, _| mask.map_or(Cell::POISON, Cell::new))
}

fn compare(wave: &mut WaveOp<'_>) -> Progress {
    /// Our codes for LLVM's integer predicates, from 32 on.
    const INT_PREDICATES: [u128; 10] = [1, 6, 10, 11, 12, 13, 2, 3, 4, 5];
    let ty = wave.operand_type(0);
    let code = scalar(wave, 2, 0).and_then(|number| match ty.is_float() {
        true => Some(number).filter(|&number| number < 16),
        false => INT_PREDICATES.get(number.checked_sub(32)? as usize).copied(),
    });
    ballot(wave, |wave, lane| {
        let operand = |index| Some(Bits::new(ty.scalar_bits(), scalar(wave, index, lane)?));
        let (predicate, a, b) = (Bits::new(4, code?), operand(0)?, operand(1)?);
        Some(
            if ty.is_float() { predicate.compare_floats(a, b) } else { predicate.compare(a, b) }
                .is_true(),
        )
    })
}

fn count_below(wave: &mut WaveOp<'_>, first_lane: u32) -> Progress {
    wave.finish(|wave, lane, _| match (scalar(wave, 0, lane), scalar(wave, 1, lane)) {
        (Some(mask), Some(base)) => {
            let below = (mask << first_lane) & ((1 << lane) - 1);
            Cell::new((base as u32).wrapping_add(below.count_ones()).into())
        }
        _ => Cell::POISON,
    })
}

/// `source` is the index of the operand that moves; any before it is the old value.
fn data_parallel(wave: &mut WaveOp<'_>, source: usize) -> Progress {
    let [control, row_mask, bank_mask, zeroes] =
        [1, 2, 3, 4].map(|offset| scalar(wave, source + offset, 0).unwrap_or(0) as usize);
    let size = wave.wave_size();
    if dpp_source(control, 0, size).is_err() {
        return Progress::Unknown;
    }
    wave.finish(|wave, lane, element| {
        let is_written = row_mask >> (lane / 16) & 1 == 1 && bank_mask >> (lane / 4 % 4) & 1 == 1;
        match dpp_source(control, lane, size).ok().flatten().filter(|&it| wave.is_active(it)) {
            Some(from) if is_written => wave.operand(source, from, element),
            None if is_written && zeroes != 0 => Cell::new(0),
            _ if source == 0 => Cell::POISON,
            _ => wave.operand(0, lane, element),
        }
    })
}

struct UnknownControl;

/// The lane that `lane` reads, unless that is beyond its row or its wave.
fn dpp_source(control: usize, lane: usize, size: usize) -> Result<Option<usize>, UnknownControl> {
    let (row, column, count) = (lane & !15, lane & 15, control & 15);
    Ok(match control {
        0x00..=0xff => Some(lane & !3 | control >> (2 * (lane & 3)) & 3),
        0x101..=0x10f => (column + count < 16).then_some(lane + count),
        0x111..=0x11f => (column >= count).then(|| lane - count),
        0x121..=0x12f => Some(row | (column + 16 - count) & 15),
        0x130 => (lane + 1 < size).then_some(lane + 1),
        0x134 => Some((lane + 1) % size),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + size - 1) % size),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..=0x15f => Some(row | count),
        0x160..=0x16f => Some(lane ^ count),
        _ => return Err(UnknownControl),
    })
}
