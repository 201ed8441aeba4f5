//! Interprets the intrinsics through which the lanes of a wave see each other, such as `ballot`,
//! `readlane` and DPP moves. It takes the operands of all lanes at once, and gives each lane's
//! result.

use eggfold_engine::interpret::{Cell, Progress, WaveOp};
use eggfold_engine::op::Op;
use eggfold_engine::semantics::Bits;

use crate::target::mir::Dpp;
use crate::target::ops;

type Handler = fn(&mut WaveOp<'_>) -> Progress;

const HANDLERS: [(Op, Handler); 16] = [
    (ops::ds_swizzle::OP, |wave| {
        wave.finish(|wave, lane, _| {
            match ops::swizzled_lane(lane, scalar(wave, 1, lane).unwrap_or(0) as usize) {
                source if wave.is_active(source) => wave.operand(0, source, 0),
                _ => Cell::new(0),
            }
        })
    }),
    (ops::permlane16::OP, |wave| permute_rows(wave, false)),
    (ops::permlanex16::OP, |wave| permute_rows(wave, true)),
    (ops::permlane64::OP, |wave| {
        wave.finish(|wave, lane, element| wave.operand(0, lane ^ 32, element))
    }),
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
    let ty = wave.operand_type(0);
    let code = scalar(wave, 2, 0).and_then(|number| match ty.is_float() {
        true => Some(number).filter(|&number| number < 16),
        false => ops::int_predicate(number),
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

fn permute_rows(wave: &mut WaveOp<'_>, crosses: bool) -> Progress {
    let first = wave.active_lanes().next().unwrap_or(0);
    let [Some(low), Some(high), Some(fetches_inactive), Some(is_bound)] =
        [2, 3, 4, 5].map(|at| scalar(wave, at, first))
    else {
        return wave.finish(|_, _, _| Cell::POISON);
    };
    wave.finish(|wave, lane, element| {
        match ops::selected_lane(lane, (high << 32 | low) as u64, crosses) {
            source if wave.is_active(source) || fetches_inactive == 1 => {
                wave.operand(1, source, element)
            }
            _ if is_bound == 1 => Cell::new(0),
            _ => wave.operand(0, lane, element),
        }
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
    let dpp = Dpp::from_operands([1, 2, 3, 4].map(|at| scalar(wave, source + at, 0).unwrap_or(0)));
    if dpp.control.feature().is_none() {
        return Progress::Unknown;
    }
    wave.finish(|wave, lane, element| {
        let from = dpp.control.source_lane(lane as u32, wave.wave_size() as u32);
        match from.map(|from| from as usize).filter(|&from| wave.is_active(from)) {
            Some(from) if dpp.enables(lane) => wave.operand(source, from, element),
            None if dpp.enables(lane) && dpp.bound_ctrl => Cell::new(0),
            _ if source == 0 => Cell::POISON,
            _ => wave.operand(0, lane, element),
        }
    })
}
