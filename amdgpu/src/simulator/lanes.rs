//! Runs the instructions that see more than one lane, such as `v_readlane_b32` and
//! `ds_bpermute_b32`. It takes the sources of all lanes at once, and writes the results to the
//! wave's registers.

use super::control::unsupported;
use super::wave::{Lanes, Wave};
use super::{Fault, FaultKind};
use crate::target::isa::{self, Opcode, Traits};
use crate::target::mir::{Inst, Operand};
use crate::target::ops::copies::transposed_source;
use crate::target::ops::permutations::{selected_lane, swapped_source, swizzled_lane};

/// Runs a vector ALU instruction on the values of its sources.
pub(super) fn run(
    wave: &mut Wave,
    inst: &Inst,
    [a, b, c, _]: &[Lanes<u64>; 4],
) -> Result<(), Fault> {
    let is = |opcode: Opcode| inst.opcode == opcode;
    let (exec, named_lane) = (wave.exec(), b[0] as usize % wave.size as usize);
    let count_below =
        |mask: u64, lane: usize| u64::from((mask & ((1 << lane) - 1)).count_ones()) + b[lane];
    let mut each_lane = |def: usize, value: &dyn Fn(usize) -> Option<u64>| {
        for (lane, value) in wave.active_lanes().filter_map(|lane| Some((lane, value(lane)?))) {
            wave.set_lane(inst.defs[def], lane, value);
        }
    };
    match () {
        _ if is(isa::v_nop::OPCODE) => {}
        _ if is(isa::v_mbcnt_lo_u32_b32::OPCODE) => {
            each_lane(0, &|lane| Some(count_below(a[lane], lane)))
        }
        _ if is(isa::v_mbcnt_hi_u32_b32::OPCODE) => {
            each_lane(0, &|lane| Some(count_below(a[lane] << 32, lane)))
        }
        _ if inst.opcode.has(Traits::ACCUMULATOR_RESULT) || is(isa::v_accvgpr_read_b32::OPCODE) => {
            each_lane(0, &|lane| Some(a[lane]))
        }
        _ if is(isa::v_pk_mov_b32::OPCODE) => {
            let half = |pair: u64, source: u8| {
                pair >> (32 * (inst.modifiers.op_sel >> source & 1)) & 0xffff_ffff
            };
            each_lane(0, &|lane| Some(half(a[lane], 0) | half(b[lane], 1) << 32))
        }
        _ if is(isa::v_swap_b32::OPCODE) => {
            each_lane(0, &|lane| Some(a[lane]));
            each_lane(1, &|lane| Some(b[lane]));
        }
        _ if inst.opcode.has(isa::Traits::SWAPS) => {
            let lanes = if is(isa::v_permlane16_swap_b32::OPCODE) { 16 } else { 32 };
            for def in 0..2 {
                each_lane(def, &|lane| {
                    let (operand, lane) = swapped_source(def, lane, lanes);
                    Some([b, a][operand][lane])
                });
            }
        }
        _ if is(isa::v_permlane16_b32::OPCODE) || is(isa::v_permlanex16_b32::OPCODE) => {
            // The first two bits of `op_sel` allow inactive sources, and make them read zero.
            let (crosses, flags) = (is(isa::v_permlanex16_b32::OPCODE), inst.modifiers.op_sel);
            each_lane(0, &|lane| {
                let source = selected_lane(lane, c[0] << 32 | b[0] & 0xffff_ffff, crosses);
                let is_valid = exec >> source & 1 == 1 || flags & 1 != 0;
                is_valid.then_some(a[source]).or((flags & 2 != 0).then_some(0))
            });
        }
        _ if is(isa::v_permlane64_b32::OPCODE) && wave.size == 32 => {}
        _ if is(isa::v_permlane64_b32::OPCODE) => {
            wave.active_lanes().for_each(|lane| wave.set_lane(inst.defs[0], lane, a[lane ^ 32]));
        }
        _ if is(isa::v_readfirstlane_b32::OPCODE) => {
            wave.set_scalar(inst.defs[0], a[exec.trailing_zeros() as usize % 64])
        }
        _ if is(isa::v_readlane_b32::OPCODE) => wave.set_scalar(inst.defs[0], a[named_lane]),
        _ if is(isa::v_writelane_b32::OPCODE) => wave.set_lane(inst.defs[0], named_lane, a[0]),
        _ => return Err(unsupported(inst)),
    }
    Ok(())
}

/// Runs an instruction that moves values through the LDS crossbar. An inactive lane gives zero.
pub(super) fn crossbar(wave: &mut Wave, inst: &Inst, span: usize) {
    let (access, exec) = (inst.access(), wave.exec());
    let read = |operand: Operand, lane: usize| {
        operand.reg().filter(|_| exec >> lane & 1 == 1).map_or(0, |reg| wave.lane(reg, lane))
    };
    let addressed = |lane: usize| {
        lane / span * span
            + (read(access.vaddr, lane).wrapping_add(access.offset as u64) / 4) as usize % span
    };
    let (mut results, pattern) = ([0; 64], access.offset as usize);
    for lane in wave.active_lanes() {
        if inst.opcode == isa::ds_bpermute_b32::OPCODE {
            results[lane] = read(access.data, addressed(lane));
        } else if inst.opcode == isa::ds_permute_b32::OPCODE {
            results[addressed(lane)] = read(access.data, lane);
        } else {
            results[lane] = read(access.vaddr, swizzled_lane(lane, pattern));
        }
    }
    wave.active_lanes().for_each(|lane| wave.set_lane(inst.defs[0], lane, results[lane]));
}

/// Exchanges what the lanes have loaded, if the instruction is one that transposes.
pub(super) fn transpose(wave: &mut Wave, inst: &Inst) -> Result<(), Fault> {
    let element_bytes = match inst.opcode {
        opcode if opcode == isa::ds_read_b64_tr_b8::OPCODE => 1,
        opcode if opcode == isa::ds_read_b64_tr_b16::OPCODE => 2,
        _ => return Ok(()),
    };
    if ![0, u64::MAX].contains(&wave.exec()) {
        return Err(Fault::new(FaultKind::BadAccess, "a load that transposes needs every lane"));
    }
    let loaded: [u64; 64] = std::array::from_fn(|lane| wave.lane(inst.defs[0], lane));
    for lane in wave.active_lanes() {
        let column = std::array::from_fn(|byte| {
            let (source, position) = transposed_source(element_bytes, lane, byte);
            loaded[source].to_le_bytes()[position]
        });
        wave.set_lane(inst.defs[0], lane, u64::from_le_bytes(column));
    }
    Ok(())
}
