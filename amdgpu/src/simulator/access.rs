//! Runs memory instructions. It takes an instruction and a wave, computes each active lane's
//! address as the hardware does, and moves the data. An access that is out of bounds, misaligned or
//! wrongly ordered is a fault.

use eggfold_engine::semantics::Bits;

use super::control::unsupported;
use super::counters::Stream;
use super::dispatch::{Dispatch, SWIZZLED};
use super::memory::{PRIVATE_APERTURE, SCRATCH_BASE, SHARED_APERTURE};
use super::visibility::{Location, Touch, Use};
use super::wave::Wave;
use super::{Fault, FaultKind, lanes};
use crate::target::isa::{Behaviour, Format, Part, Traits};
use crate::target::mir::{BufferMode, Inst, Operand, Reg};
use crate::target::ops::buffer::Resource;
use crate::target::ops::copies::lane_in_lds;
use crate::target::subtarget::{Feature, Generation};

/// Where one lane's access goes.
#[derive(Clone, Copy)]
enum Target {
    Global(u64),
    Lds(u32),
    Scratch(u32),
    /// Outside a buffer resource: loads give zero and stores are dropped.
    Nowhere,
    /// Only so many bytes are inside one.
    Partly(u64, u8),
}

/// One lane of one instruction.
#[derive(Clone, Copy)]
struct Lane {
    index: usize,
    target: Target,
    is_atomic: bool,
    /// Where the instruction counts, if this lane does not reach LDS.
    stream: Stream,
}

fn resource_in(wave: &Wave, reg: Reg) -> u128 {
    u128::from(wave.scalar(reg.slice(2, 2))) << 64 | u128::from(wave.scalar(reg))
}

fn bad_access(message: impl Into<String>) -> Fault {
    Fault::new(FaultKind::BadAccess, message)
}

fn negative_scratch_base() -> Fault {
    bad_access("a part of its scratch address is negative")
}

fn value(wave: &Wave, operand: Operand, lane: usize) -> u64 {
    operand.reg().map(|reg| wave.lane(reg, lane)).or(operand.constant()).unwrap_or(0)
}

/// Up to four registers of one lane.
fn data(wave: &Wave, operand: Operand, lane: usize) -> u128 {
    let units = operand
        .reg()
        .into_iter()
        .flat_map(|reg| (0..reg.count.into()).map(move |unit| reg.unit(unit)));
    units.rev().fold(0, |high, unit| high << 32 | u128::from(wave.lane(unit, lane)))
}

impl Dispatch<'_> {
    pub(super) fn access(&mut self, wave: &mut Wave, inst: &Inst) -> Result<(), Fault> {
        let (format, stream) = (inst.opcode.format(), wave.counters.vector_stream(inst));
        let is_atomic = matches!(inst.opcode.behaviour(), Behaviour::Atomic { .. });
        let subtarget = self.kernel.subtarget;
        let (mut touches_lds, mut touches_vmem) = (format == Format::Ds, format.is_vmem());
        if format == Format::Smem {
            wave.counters.issue(inst, &[Stream::Scalar])?;
            return self.scalar_load(wave, inst);
        } else if let Behaviour::Special = inst.opcode.behaviour() {
            lanes::crossbar(
                wave,
                inst,
                if subtarget.has(Feature::HalfWaveCrossbar) { 32 } else { 64 },
            );
        } else {
            touches_vmem &= format != Format::Flat || wave.exec() == 0;
            for index in wave.active_lanes() {
                let target = self.target(wave, inst, index, inst.modifiers.offset)?;
                let is_lds = matches!(target, Target::Lds(_));
                touches_lds |= is_lds;
                touches_vmem |= !is_lds;
                self.transfer(wave, inst, Lane { index, target, is_atomic, stream })?;
            }
            lanes::transpose(wave, inst)?;
        }
        if is_atomic && touches_vmem {
            self.visibility.pass_atomic(wave.id, wave.counters.progress, !inst.defs.is_empty());
        }
        match (touches_lds, touches_vmem) {
            (true, true) => wave.counters.issue(inst, &[Stream::Lds, stream]),
            (true, false) => wave.counters.issue(inst, &[Stream::Lds]),
            (false, _) => wave.counters.issue(inst, &[stream]),
        }
    }

    fn scalar_load(&mut self, wave: &mut Wave, inst: &Inst) -> Result<(), Fault> {
        let access = inst.access();
        if let (Behaviour::Special, Some(clock)) = (inst.opcode.behaviour(), access.dst) {
            wave.set_scalar(clock, wave.steps);
            return Ok(());
        }
        let (Some(dst), Some(base)) = (access.dst, access.saddr.reg()) else {
            return Err(unsupported(inst));
        };
        let offset = value(wave, access.extra, 0).wrapping_add_signed(access.offset.into());
        let mut bytes = [0; 64];
        let Behaviour::Load { bytes: size, signed, .. } = inst.opcode.behaviour() else {
            return Err(unsupported(inst));
        };
        let bytes = &mut bytes[..usize::from(dst.count) * 4];
        let (base, limit) =
            match inst.opcode.has(Traits::RESOURCE).then(|| Resource::new(resource_in(wave, base)))
            {
                Some(resource) => (
                    resource.base,
                    (resource.records * resource.stride.max(1)).saturating_sub(offset),
                ),
                None => (wave.scalar(base), u64::MAX),
            };
        let (address, length) = (base.wrapping_add(offset), limit.min(size.into()) as usize);
        // Hardware drops the low two bits of each part, so a carry between those would be lost.
        if !(base | value(wave, access.extra, 0) | offset).is_multiple_of(size.min(4).into()) {
            let unit = if size == 2 { "two" } else { "four" };
            return Err(bad_access(format!(
                "a scalar load's base or offset is not a multiple of {unit}"
            )));
        } else if length > 0 {
            self.memory.read(address, &mut bytes[..length])?;
            wave.counters.note_scalar_read(address..address + length as u64);
        }
        if signed && bytes[usize::from(size) - 1] >= 0x80 {
            bytes[size.into()..].fill(0xff);
        }
        for (unit, word) in (0..).zip(bytes.as_chunks().0) {
            wave.set_scalar(dst.unit(unit), u32::from_le_bytes(*word).into());
        }
        Ok(())
    }

    fn target(&self, wave: &Wave, inst: &Inst, lane: usize, offset: i32) -> Result<Target, Fault> {
        let access = inst.access();
        let vaddr = value(wave, access.vaddr, lane);
        let sum = vaddr.wrapping_add_signed(offset.into());
        Ok(match (inst.opcode.format(), access.saddr.reg()) {
            (Format::Ds, Some(m0)) if u64::from(sum as u32) >= wave.scalar(m0) => {
                return Err(bad_access("its LDS address is beyond the limit in m0"));
            }
            (Format::Ds, _) => Target::Lds(sum as u32),
            (Format::Buffer, Some(resource)) => {
                self.buffer_target(wave, inst, resource_in(wave, resource), lane)?
            }
            // The aperture is chosen before the offset is added.
            (Format::Flat, _) if vaddr >> 32 == SHARED_APERTURE >> 32 => Target::Lds(sum as u32),
            (Format::Flat, _) if vaddr >> 32 == PRIVATE_APERTURE >> 32 => {
                self.scratch_target(wave, sum)?
            }
            (Format::Scratch, saddr) => {
                let scalar = value(wave, access.saddr, lane).wrapping_add_signed(offset.into());
                let has = |feature| self.kernel.subtarget.has(feature);
                let has_two_bases = saddr.is_some() && access.vaddr.is_vector();
                if has(Feature::ScratchSwizzleBug) && has_two_bases && vaddr % 4 + scalar % 4 >= 4 {
                    return Err(bad_access("its scratch address carries out of the low two bits"));
                }
                if has(Feature::SignedScratchBase) {
                    return self.scratch_target(wave, vaddr.wrapping_add(scalar));
                }
                // The registers are unsigned, and the sum does not wrap.
                let sum = u32::try_from(vaddr.wrapping_add(scalar));
                self.scratch_target(wave, sum.map_err(|_| negative_scratch_base())?.into())?
            }
            _ => Target::Global(sum.wrapping_add(value(wave, access.saddr, lane))),
        })
    }

    fn scratch_target(&self, wave: &Wave, offset: u64) -> Result<Target, Fault> {
        let expected = match self.kernel.subtarget.has(Feature::FlatScratchIsAddress) {
            true => SCRATCH_BASE + self.wave_offset(wave),
            false => {
                self.wave_offset(wave) >> 8 << 32 | u64::from(self.kernel.description.scratch_bytes)
            }
        };
        if wave.scalar(Reg::FLAT_SCRATCH) != expected {
            return Err(bad_access("it accesses scratch, whose base has not been set up"));
        }
        Ok(Target::Scratch(offset as u32))
    }

    fn buffer_target(
        &self,
        wave: &Wave,
        inst: &Inst,
        bits: u128,
        lane: usize,
    ) -> Result<Target, Fault> {
        let (access, resource) = (inst.access(), Resource::new(bits));
        let vaddr = value(wave, access.vaddr, lane);
        let base = resource.base + value(wave, access.extra, lane);
        let (index, offset) = match inst.modifiers.buffer {
            BufferMode::Offset => (None, vaddr),
            BufferMode::Index => (Some(vaddr as u32), 0),
            BufferMode::IndexAndOffset => (Some(vaddr as u32), vaddr >> 32),
            BufferMode::Address64 => {
                return Ok(Target::Global(
                    base.wrapping_add(vaddr).wrapping_add_signed(access.offset.into()),
                ));
            }
        };
        let (offset, wraps) = (offset as u32).overflowing_add_signed(access.offset);
        if (bits >> 96) as u32 & SWIZZLED != 0 {
            // gfx7 checks the range of the register before it adds the constant.
            if wraps && self.kernel.subtarget.has(Feature::ScratchChecksBaseAlone) {
                return Err(negative_scratch_base());
            }
            // The base and the scalar offset count the bytes of all lanes.
            let within = base
                .checked_sub(SCRATCH_BASE + self.wave_offset(wave))
                .filter(|within| within >> 24 == 0);
            let within = within
                .ok_or_else(|| bad_access("its resource does not point at this wave's scratch"))?;
            return Ok(Target::Scratch(offset.wrapping_add(within as u32 / wave.size)));
        }
        let (
            Behaviour::Load { bytes, .. }
            | Behaviour::Store { bytes, .. }
            | Behaviour::ToLds { bytes }
            | Behaviour::Atomic { bytes, .. },
            false,
        ) = (inst.opcode.behaviour(), resource.is_interleaved)
        else {
            return Err(unsupported(inst));
        };
        let names_check = self.kernel.subtarget.generation() >= Generation::Gfx10;
        let scalar_offset = value(wave, access.extra, lane) as u32;
        Ok(match resource.locate(index, offset, scalar_offset, bytes.into(), names_check) {
            (address, inside) if inside == u32::from(bytes) => Target::Global(address),
            (_, 0) => Target::Nowhere,
            _ if matches!(inst.opcode.behaviour(), Behaviour::Atomic { .. }) => Target::Nowhere,
            (address, inside) => Target::Partly(address, inside as u8),
        })
    }

    fn transfer(&mut self, wave: &mut Wave, inst: &Inst, lane: Lane) -> Result<(), Fault> {
        let access = inst.access();
        let [first, second] =
            [access.data, access.extra].map(|operand| data(wave, operand, lane.index));
        let loaded = match inst.opcode.behaviour() {
            Behaviour::Load { bytes, signed, part } => {
                let narrow = Bits::new(u32::from(bytes) * 8, self.load(wave, lane, bytes)?);
                let bits = if signed { narrow.sext(32) } else { narrow };
                self.in_part(wave, inst, lane, part, bits.known().unwrap_or_default())
            }
            Behaviour::Store { bytes, part } => {
                let bits = if part == Part::High { first >> 16 } else { first };
                return self.store(wave, lane, bytes, bits);
            }
            Behaviour::ToLds { bytes } => return self.load_to_lds(wave, inst, lane, bytes),
            Behaviour::Pair { bytes, stores, .. } => {
                let other = Lane {
                    target: self.target(wave, inst, lane.index, inst.modifiers.offset1)?,
                    ..lane
                };
                if stores {
                    self.store(wave, lane, bytes, first)?;
                    return self.store(wave, other, bytes, second);
                }
                self.load(wave, lane, bytes)? | self.load(wave, other, bytes)? << (bytes * 8)
            }
            Behaviour::Atomic { bytes: 8, .. } if matches!(lane.target, Target::Scratch(_)) => {
                return Err(bad_access("hardware drops a 64-bit atomic that reaches scratch"));
            }
            Behaviour::Atomic { bytes, update } => {
                let (width, old) = (u32::from(bytes) * 8, self.load(wave, lane, bytes)?);
                let expected =
                    if inst.opcode.format() == Format::Ds { second } else { first >> width };
                let [before, data, expected] =
                    [old, first, expected].map(|it| Bits::new(width, it));
                let new = update(before, data, expected);
                self.store(wave, lane, bytes, new.known().unwrap_or_default())?;
                old
            }
            _ => return Err(unsupported(inst)),
        };
        if let Some(dst) = access.dst {
            for unit in 0..dst.count.into() {
                wave.set_lane(dst.unit(unit), lane.index, (loaded >> (32 * unit)) as u64);
            }
        }
        Ok(())
    }

    fn load_to_lds(
        &mut self,
        wave: &mut Wave,
        inst: &Inst,
        lane: Lane,
        bytes: u8,
    ) -> Result<(), Fault> {
        let (data, (stride, written)) = (self.load(wave, lane, bytes)?, lane_in_lds(bytes));
        let first = (wave.scalar(Reg::M0) as u32).wrapping_add_signed(inst.modifiers.offset);
        let address = first.wrapping_add(stride * lane.index as u32);
        let ticket = wave.counters.progress.next(lane.stream);
        self.visibility.touch(
            Location::Lds(address),
            written,
            Touch { wave: wave.id, ticket, kind: Use::Store },
        )?;
        wave.counters.note_copy(address, written);
        self.lds.write(address, &data.to_le_bytes()[..written.into()], 1 << wave.index)
    }

    /// What a load's destination holds once `bits` are in one part of it.
    fn in_part(&self, wave: &Wave, inst: &Inst, lane: Lane, part: Part, bits: u128) -> u128 {
        let keeps = self.kernel.subtarget.has(Feature::D16Loads);
        let old = if keeps { data(wave, inst.defs[0].into(), lane.index) } else { 0 };
        match part {
            Part::Whole => bits,
            Part::Low => old & !0xffff | bits & 0xffff,
            Part::High => old & 0xffff | bits << 16,
        }
    }

    /// Atomics need their natural alignment, and so does LDS on the oldest chips.
    fn check_alignment(&self, lane: Lane, bytes: u8) -> Result<(), Fault> {
        let address = match lane.target {
            Target::Lds(address)
                if lane.is_atomic || !self.kernel.subtarget.has(Feature::UnalignedLdsAccess) =>
            {
                address
            }
            Target::Global(address) if lane.is_atomic => address as u32,
            _ => 0,
        };
        match address % u32::from(bytes.next_power_of_two()) {
            0 => Ok(()),
            _ => Err(bad_access(format!(
                "its address, {address:#x}, is not aligned for {bytes} bytes"
            ))),
        }
    }

    fn scratch<'w>(
        &self,
        wave: &'w mut Wave,
        lane: usize,
        offset: u32,
        length: usize,
    ) -> Result<&'w mut [u8], Fault> {
        let size = self.kernel.description.scratch_bytes as usize;
        let own = &mut wave.scratch[lane * size..][..size];
        own.get_mut(offset as usize..offset as usize + length).ok_or_else(|| {
            let what = format!("it accesses {length} bytes at {offset} of scratch");
            let message = format!("{what}, and the descriptor declares {size}");
            Fault::new(FaultKind::BeyondDescriptor, message)
        })
    }

    /// Checks an access against those that are outstanding, in this wave and in others.
    fn check_order(&mut self, wave: &Wave, lane: Lane, bytes: u8, kind: Use) -> Result<(), Fault> {
        let (location, stream) = match lane.target {
            Target::Global(address) => (Location::Global(address), lane.stream),
            Target::Lds(address) => (Location::Lds(address), Stream::Lds),
            _ => return Ok(()),
        };
        if let (Location::Global(address), Use::Store) = (location, kind) {
            wave.counters.check_store(address..address.saturating_add(bytes.into()))?;
        }
        if let Location::Lds(address) = location {
            wave.counters.check_copies(address, bytes)?;
        }
        let kind = if lane.is_atomic { Use::Atomic } else { kind };
        let touch = Touch { wave: wave.id, ticket: wave.counters.progress.next(stream), kind };
        self.visibility.touch(location, bytes, touch)
    }

    fn load(&mut self, wave: &mut Wave, lane: Lane, bytes: u8) -> Result<u128, Fault> {
        if let Target::Partly(address, inside) = lane.target {
            return self.load(wave, Lane { target: Target::Global(address), ..lane }, inside);
        }
        self.check_alignment(lane, bytes)?;
        self.check_order(wave, lane, bytes, Use::Load)?;
        let mut buffer = [0; 16];
        let out = &mut buffer[..bytes.into()];
        match lane.target {
            Target::Global(address) => self.memory.read(address, out)?,
            Target::Lds(address) => {
                self.lds.read(address, out, u32::from(!lane.is_atomic) << wave.index)?
            }
            Target::Scratch(offset) => {
                out.copy_from_slice(self.scratch(wave, lane.index, offset, bytes.into())?)
            }
            Target::Nowhere | Target::Partly(..) => {}
        }
        Ok(u128::from_le_bytes(buffer))
    }

    fn store(&mut self, wave: &mut Wave, lane: Lane, bytes: u8, bits: u128) -> Result<(), Fault> {
        if let Target::Partly(address, inside) = lane.target {
            return self.store(
                wave,
                Lane { target: Target::Global(address), ..lane },
                inside,
                bits,
            );
        }
        self.check_alignment(lane, bytes)?;
        self.check_order(wave, lane, bytes, Use::Store)?;
        let bytes = &bits.to_le_bytes()[..bytes.into()];
        match lane.target {
            Target::Global(address) => self.memory.write(address, bytes)?,
            Target::Lds(address) => {
                self.lds.write(address, bytes, u32::from(!lane.is_atomic) << wave.index)?
            }
            Target::Scratch(offset) => {
                self.scratch(wave, lane.index, offset, bytes.len())?.copy_from_slice(bytes)
            }
            Target::Nowhere | Target::Partly(..) => {}
        }
        Ok(())
    }
}
