//! Runs vector ALU instructions. It takes an instruction and a wave, applies the source modifiers,
//! evaluates the table's meaning in each active lane, and writes the results with their output
//! modifiers.

use eggfold_engine::semantics::{Bits, Denormals, FloatMode};

use super::control::unsupported;
use super::dispatch::Dispatch;
use super::meaning::Meaning;
use super::wave::{Lanes, Wave, lanes_of};
use super::{Fault, lanes};
use crate::target::isa::{self, Behaviour, Class, Role, Traits, Ty};
use crate::target::mir::{Dpp, Encoding, HardwareField, Inst, Modifiers, Omod, Reg, Sdwa, Unused};
use crate::target::subtarget::{Feature, Subtarget};

fn has(mask: u8, index: usize) -> bool {
    mask >> index & 1 == 1
}

fn known(bits: Bits) -> u64 {
    bits.known().unwrap_or_default() as u64
}

impl Dispatch<'_> {
    pub(super) fn vector(&self, wave: &mut Wave, inst: &Inst, pc: usize) -> Result<(), Fault> {
        let moved = if inst.opcode.has(Traits::READS_M0) {
            self.relative(wave, inst, isa::v_mov_b32::OPCODE)?
        } else if wave.indexed != 0 {
            self.indexed(wave, inst.clone(), wave.indexed, wave.scalar(Reg::M0) & 0xff)?
        } else {
            return self.lanewise(wave, inst, pc);
        };
        moved.map_or(Ok(()), |moved| self.lanewise(wave, &moved, pc))
    }

    fn lanewise(&self, wave: &mut Wave, inst: &Inst, pc: usize) -> Result<(), Fault> {
        let mut sources = [[0; 64]; 4];
        for (index, (&source, lanes)) in inst.uses.iter().zip(&mut sources).enumerate() {
            match source.reg().filter(|reg| reg.is_vector()) {
                Some(reg) => wave.read_lanes(reg, lanes),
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
        let is_once = inst.opcode.result_class() == Class::Scalar;
        let mut written = if is_once { 1 } else { wave.exec() };
        if let Encoding::Dpp(dpp) = inst.modifiers.encoding {
            written = permute(&mut sources[0], dpp, written);
        }
        let subtarget = &self.kernel.subtarget;
        let mut mode = wave.float_mode()?;
        if inst.opcode.has(Traits::MIN_MAX) && !subtarget.has(Feature::MinMaxFlush) {
            mode = FloatMode::with_denormals(Denormals::KEPT, Denormals::KEPT, mode.ieee);
        }
        let saturates = inst.opcode.has(Traits::SATURATES_BY_MODE)
            && wave.mode.0 >> HardwareField::SATURATES.offset & 1 == 1;
        let operation =
            Operation { inst, mode, clamps_nan: wave.mode.clamps_nan(), saturates, written };
        let (results, mask) = operation.compute(&sources).ok_or_else(|| unsupported(inst))?;
        if let Some(&def) = inst.defs.first().filter(|def| def.is_vector()) {
            let is_sdwa = matches!(inst.modifiers.encoding, Encoding::Sdwa(_));
            let is_partial = is_sdwa && def.count == 1 || inst.opcode.result_type().bits() == 16;
            for lane in lanes_of(written) {
                let merged = || merge(inst, wave.lane(def, lane), results[lane], subtarget);
                wave.set_lane(def, lane, if is_partial { merged() } else { results[lane] });
            }
        }
        for &reg in inst.defs.iter().filter(|reg| reg.is_scalar()) {
            wave.set_scalar(reg, if is_once { results[0] } else { mask });
        }
        Ok(())
    }
}

/// Moves values between lanes, and returns the lanes that are written.
fn permute(values: &mut Lanes<u64>, dpp: Dpp, exec: u64) -> u64 {
    let (before, mut written) = (*values, 0);
    for (lane, value) in values.iter_mut().enumerate() {
        let source =
            dpp.control.source_lane(lane as u32, 64).filter(|source| exec >> source & 1 == 1);
        *value = source.map_or(0, |source| before[source as usize]);
        written |= u64::from(dpp.enables(lane) && (source.is_some() || dpp.bound_ctrl)) << lane;
    }
    written & exec
}

/// An instruction in a mode.
struct Operation<'a> {
    inst: &'a Inst,
    mode: FloatMode,
    clamps_nan: bool,
    /// The mode makes it saturate.
    saturates: bool,
    /// The lanes to compute.
    written: u64,
}

impl Operation<'_> {
    /// Each lane's result, and the mask that the instruction writes.
    fn compute(&self, registers: &[Lanes<u64>; 4]) -> Option<(Lanes<u64>, u64)> {
        let (opcode, modifiers) = (self.inst.opcode, &self.inst.modifiers);
        let ty = opcode.result_type();
        let role = if self.saturates || modifiers.clamp && !ty.is_float() {
            Role::Clamped
        } else {
            Role::Result
        };
        let mut results = self.apply(role, registers, modifiers.op_sel, modifiers.neg)?;
        if ty.is_packed() {
            let high = self.apply(role, registers, !modifiers.op_sel_hi_flip, modifiers.neg_hi)?;
            results.iter_mut().zip(high).for_each(|(low, high)| *low |= high << ty.lane_bits());
        }
        let gather = |bits: &Lanes<u64>| {
            lanes_of(self.written).fold(0, |mask, lane| mask | bits[lane] << lane)
        };
        let mask = match ty {
            Ty::Bit => gather(&results),
            _ if opcode.writes_carry() => {
                gather(&self.apply(Role::Second, registers, 0, modifiers.neg)?)
            }
            _ => 0,
        };
        Some((results, mask))
    }

    /// One op in every lane, given which sources come from a high half and which are negated.
    fn apply(
        &self,
        role: Role,
        registers: &[Lanes<u64>; 4],
        high: u8,
        neg: u8,
    ) -> Option<Lanes<u64>> {
        let (opcode, modifiers) = (self.inst.opcode, &self.inst.modifiers);
        let meaning = Meaning::of(opcode, role, self.mode)?;
        let is_sdwa = matches!(modifiers.encoding, Encoding::Sdwa(_));
        let modifies_sources =
            high | neg | modifiers.abs != 0 || is_sdwa || opcode.has(Traits::MIX);
        let modifies_result =
            role == Role::Result && (modifiers.clamp || modifiers.omod != Omod::None);
        // Neighbouring lanes often agree.
        let (mut results, mut last) = ([0; 64], None);
        for lane in lanes_of(self.written) {
            let [a, b, c, d] = registers;
            let read = [a[lane], b[lane], c[lane], d[lane]];
            results[lane] = match last {
                Some((same, result)) if same == read => result,
                _ => {
                    let mut sources = read;
                    if modifies_sources {
                        for (index, bits) in sources.iter_mut().enumerate().take(opcode.arity()) {
                            *bits = self.source(index, *bits, has(high, index), has(neg, index));
                        }
                    }
                    let result = meaning.apply(&sources)?;
                    if modifies_result { self.scale_and_clamp(result) } else { result }
                }
            };
            last = Some((read, results[lane]));
        }
        Some(results)
    }

    fn source(&self, index: usize, mut bits: u64, is_high: bool, is_negated: bool) -> u64 {
        let (inst, ty) = (self.inst, self.inst.source_type(index));
        let width = ty.lane_bits();
        match inst.modifiers.encoding {
            Encoding::Sdwa(sdwa) if index < 2 => {
                let (low, length) = sdwa.sources[index].field();
                let field = Bits::new(length, (bits >> low).into());
                bits = known(if has(sdwa.sext, index) { field.sext(32) } else { field });
            }
            _ if is_high && (width == 16 || ty.is_packed()) => bits >>= width,
            _ => {}
        }
        let sign = 1 << (width - 1);
        bits &= if has(inst.modifiers.abs, index) { !sign } else { u64::MAX };
        bits ^= if is_negated { sign } else { 0 };
        if ty == Ty::F16 && inst.opcode.has(Traits::MIX) {
            let half = Bits::new(16, bits.into());
            return known(self.mode.input(half).convert_float(32));
        }
        bits
    }

    fn scale_and_clamp(&self, bits: u64) -> u64 {
        let (ty, Modifiers { clamp, omod, .. }) =
            (self.inst.opcode.result_type(), self.inst.modifiers);
        if !ty.is_float() {
            return bits;
        }
        let mut value = Bits::new(ty.lane_bits(), bits.into());
        let zero = Bits::new(value.width(), 0);
        if omod != Omod::None && !self.mode.ieee && self.mode.flushes_outputs(value.width()) {
            let scaled = value.fmul([1.0, 2.0, 4.0, 0.5][omod as usize]).flushed();
            value = scaled.is_zero().select(zero, scaled);
        }
        if clamp && (self.clamps_nan || !value.is_nan().is_true()) {
            value = value.fgt(0.0).select(value.fmin(1.0), zero);
        }
        known(value)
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
