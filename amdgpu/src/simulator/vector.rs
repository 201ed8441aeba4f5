//! Runs vector ALU instructions: their meanings come from the table, and their modifiers from here.

use eggfold_engine::semantics::{Bits, FloatMode};

use super::control::{evaluate, unsupported};
use super::dispatch::Dispatch;
use super::wave::{Lanes, Wave};
use super::{Fault, lanes};
use crate::isa::{self, Behaviour, Class, Role, Traits, Ty};
use crate::mir::{Dpp, Encoding, Inst, Modifiers, Omod, Reg, Sdwa, Unused};
use crate::subtarget::{Feature, Subtarget};

const DX10_CLAMP: u32 = 1 << 8;

fn has(mask: u8, index: usize) -> bool {
    mask >> index & 1 == 1
}

fn known(bits: Bits) -> u64 {
    bits.known().unwrap_or_default() as u64
}

impl Dispatch<'_> {
    pub(super) fn vector(&self, wave: &mut Wave, inst: &Inst, pc: usize) -> Result<(), Fault> {
        if inst.opcode.has(Traits::READS_M0) {
            self.lanewise(wave, &self.relative(wave, inst, isa::v_mov_b32::OPCODE)?, pc)
        } else if wave.indexed != 0 {
            let index = wave.scalar(Reg::M0) & 0xff;
            self.lanewise(wave, &self.indexed(wave, inst.clone(), wave.indexed, index)?, pc)
        } else {
            self.lanewise(wave, inst, pc)
        }
    }

    fn lanewise(&self, wave: &mut Wave, inst: &Inst, pc: usize) -> Result<(), Fault> {
        let mut sources = [[0; 64]; 4];
        for (index, (&source, lanes)) in inst.uses.iter().zip(&mut sources).enumerate() {
            match source.reg().filter(|reg| reg.is_vector()) {
                Some(reg) => *lanes = std::array::from_fn(|lane| wave.lane(reg, lane)),
                None => {
                    let value = self.scalar_source(wave, source, pc);
                    let is_mask =
                        matches!(inst.opcode.source_class(index), Class::Mask | Class::Vcc);
                    *lanes =
                        std::array::from_fn(|lane| if is_mask { value >> lane & 1 } else { value });
                }
            }
        }
        if !matches!(inst.opcode.behaviour(), Behaviour::Alu) {
            return lanes::run(wave, inst, &sources);
        }
        let mut written = wave.exec();
        if let Encoding::Dpp(dpp) = inst.modifiers.encoding {
            written = permute(&mut sources[0], dpp, written);
        }
        let subtarget = &self.kernel.subtarget;
        let mut mode = wave.float_mode()?;
        if inst.opcode.has(Traits::MIN_MAX) && !subtarget.has(Feature::MinMaxFlush) {
            mode = FloatMode { flush_f32: false, flush_f16_f64: false, ..mode };
        }
        let operation = Operation { inst, mode, clamps_nan: wave.mode & DX10_CLAMP != 0 };
        let mut mask = 0;
        for lane in (0..64).filter(|lane| written >> lane & 1 == 1) {
            let (result, bit) = operation
                .compute(sources.each_ref().map(|lanes| lanes[lane]))
                .ok_or_else(|| unsupported(inst))?;
            mask |= bit << lane;
            if inst.defs[0].is_vector() {
                let old = wave.lane(inst.defs[0], lane);
                wave.set_lane(inst.defs[0], lane, merge(inst, old, result, subtarget));
            }
        }
        if let Some(&reg) = inst.defs.last().filter(|reg| reg.is_scalar()) {
            wave.set_scalar(reg, mask);
        }
        Ok(())
    }
}

/// Moves values between lanes, and returns the lanes that are written.
fn permute(values: &mut Lanes<u64>, dpp: Dpp, exec: u64) -> u64 {
    let (before, mut written) = (*values, 0);
    for (lane, value) in values.iter_mut().enumerate() {
        let source = dpp.control.source_lane(lane as u32).filter(|source| exec >> source & 1 == 1);
        *value = source.map_or(0, |source| before[source as usize]);
        let is_enabled = has(dpp.row_mask, lane / 16) && has(dpp.bank_mask, lane / 4 % 4);
        written |= u64::from(is_enabled && (source.is_some() || dpp.bound_ctrl)) << lane;
    }
    written & exec
}

/// An instruction in a mode.
struct Operation<'a> {
    inst: &'a Inst,
    mode: FloatMode,
    clamps_nan: bool,
}

impl Operation<'_> {
    /// One lane's result, and its bit of the mask that the instruction writes.
    fn compute(&self, registers: [u64; 4]) -> Option<(u64, u64)> {
        let (opcode, modifiers) = (self.inst.opcode, &self.inst.modifiers);
        let read = |high: u8, neg: u8| -> [u64; 4] {
            std::array::from_fn(|index| {
                self.source(index, registers[index], has(high, index), has(neg, index))
            })
        };
        let sources = read(modifiers.op_sel, modifiers.neg);
        let result = self.result(&sources)?;
        Some(match opcode.result_type() {
            ty if ty.is_packed() => {
                (self.result(&read(!modifiers.op_sel_hi_flip, modifiers.neg_hi))? << 16 | result, 0)
            }
            Ty::Bit => (0, result),
            _ => (
                result,
                evaluate(opcode, Role::Second, &sources[..opcode.arity()], self.mode).unwrap_or(0),
            ),
        })
    }

    #[inline]
    fn source(&self, index: usize, mut bits: u64, is_high: bool, is_negated: bool) -> u64 {
        let (inst, ty) = (self.inst, self.inst.source_type(index));
        let width = if ty.is_packed() { 16 } else { ty.bits().max(1) };
        match inst.modifiers.encoding {
            Encoding::Sdwa(sdwa) if index < 2 => {
                let (low, length) = sdwa.sources[index].field();
                let field = Bits::new(length, (bits >> low).into());
                bits = known(if has(sdwa.sext, index) { field.sext(32) } else { field });
            }
            _ if is_high && width == 16 => bits >>= 16,
            _ => {}
        }
        let sign = 1 << (width - 1);
        bits &= if has(inst.modifiers.abs, index) { !sign } else { u64::MAX };
        bits ^= if is_negated { sign } else { 0 };
        if ty == Ty::F16 && inst.opcode.has(Traits::MIX) {
            let half = Bits::new(16, bits.into());
            return known(
                if self.mode.flush_f16_f64 { half.flushed() } else { half }.convert_float(32),
            );
        }
        bits
    }

    fn result(&self, sources: &[u64]) -> Option<u64> {
        let (opcode, Modifiers { clamp, omod, .. }) = (self.inst.opcode, self.inst.modifiers);
        let ty = opcode.result_type().element();
        let role = if clamp && !ty.is_float() { Role::Clamped } else { Role::Result };
        let bits = evaluate(opcode, role, &sources[..opcode.arity()], self.mode)?;
        if !ty.is_float() || !clamp && omod == Omod::None {
            return Some(bits);
        }
        let mut value = Bits::new(ty.scalar_bits(), bits.into());
        let zero = Bits::new(value.width(), 0);
        if omod != Omod::None && !self.mode.ieee && self.mode.flushes(value.width()) {
            let scaled = value.fmul([1.0, 2.0, 4.0, 0.5][omod as usize]).flushed();
            value = scaled.is_zero().select(zero, scaled);
        }
        if clamp && (self.clamps_nan || !value.is_nan().is_true()) {
            value = value.fgt(0.0).select(value.fmin(1.0), zero);
        }
        Some(known(value))
    }
}

/// What a destination holds after a result that may not fill it.
fn merge(inst: &Inst, old: u64, result: u64, subtarget: &Subtarget) -> u64 {
    let insert = |low: u32, width: u32| {
        let mask = ((1u64 << width) - 1) << low;
        old & !mask | result << low & mask
    };
    match inst.modifiers.encoding {
        Encoding::Sdwa(Sdwa { result: select, unused, .. }) => {
            let (low, width) = select.field();
            let field = Bits::new(width, result.into());
            match unused {
                Unused::Pad => known(field) << low,
                Unused::Sext => known(field.sext(32)) << low,
                Unused::Preserve => insert(low, width),
            }
        }
        _ if inst.opcode.result_type().bits() != 16 => result,
        _ if inst.modifiers.op_sel & Modifiers::RESULT_HIGH != 0
            || inst.opcode.has(Traits::WRITES_HIGH) =>
        {
            insert(16, 16)
        }
        _ if inst.opcode.zeroes_high_half(subtarget) => result,
        _ => insert(0, 16),
    }
}
