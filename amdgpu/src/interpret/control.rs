//! Interprets the intrinsics that act on a wave as a whole. Most change only timing.
//!
//! A wave's state has the bit of the mode register that makes conversions saturate in its lowest bit,
//! and above that the clock, which counts how often it has been read.

use eggfold_engine::interpret::{Cell, Progress, WaveOp};
use eggfold_engine::op::Op;

use crate::target::mir::HardwareField;
use crate::target::ops;

const WITHOUT_EFFECT: [Op; 4] =
    [ops::set_priority::OP, ops::pause::OP, ops::send_message::OP, ops::scheduling_barrier::OP];

pub(super) fn saturates(wave: &mut WaveOp<'_>) -> bool {
    *wave.state() & 1 == 1
}

/// Gives nothing for an op that is not one of these.
pub(super) fn execute(wave: &mut WaveOp<'_>) -> Option<Progress> {
    let (op, first) = (wave.op(), wave.active_lanes().next()?);
    let names_saturation = |wave: &WaveOp<'_>| {
        wave.operand(0, first, 0).known() == Some(HardwareField::SATURATES.bits().into())
    };
    let result = match () {
        _ if op == ops::sleep::OP => return Some(Progress::Host),
        _ if WITHOUT_EFFECT.contains(&op) => 0,
        _ if op == ops::memtime::OP || op == ops::memrealtime::OP => {
            *wave.state() += 2;
            *wave.state() >> 1
        }
        _ if op == ops::set_register::OP && names_saturation(wave) => {
            *wave.state() = *wave.state() & !1 | wave.operand(1, first, 0).known()? as u64 & 1;
            0
        }
        _ if op == ops::get_register::OP && names_saturation(wave) => saturates(wave).into(),
        _ if op == ops::wave_id::OP => wave.number().into(),
        _ => return None,
    };
    Some(wave.finish(|_, _, _| Cell::new(result.into())))
}
