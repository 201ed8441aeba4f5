//! The hazard of gfx12, whose vector ALU keeps the pairs of SGPRs that it has read. A write to such
//! a pair reaches later readers only after `s_wait_alu`. The manual does not list it, so the
//! conditions are those of the erratum that LLVM documents.

use super::forwarding::needs;
use crate::target::isa::{self, Format};
use crate::target::mir::{Dependency, Inst, Reg};

/// The numbered SGPRs, and `vcc` as one more.
const ENTRIES: usize = Reg::VCC.index as usize + 1;

pub(in crate::simulator) struct SgprCache {
    /// By pair.
    is_kept: [bool; ENTRIES.div_ceil(2)],
    /// Each register whose write is on its way, with the wait that covers it.
    in_flight: Vec<(usize, Dependency)>,
}

impl Default for SgprCache {
    fn default() -> SgprCache {
        SgprCache { is_kept: [false; _], in_flight: Vec::new() }
    }
}

fn entries(reg: Reg) -> std::ops::Range<usize> {
    match () {
        _ if reg.overlaps(Reg::VCC) => ENTRIES - 1..ENTRIES,
        _ if reg.is_scalar() && !reg.is_special() => reg.index as usize..reg.end() as usize,
        _ => 0..0,
    }
}

impl SgprCache {
    pub(super) fn check(&self, inst: &Inst) -> Result<(), String> {
        let format = inst.opcode.format();
        for &(entry, results) in self.in_flight.iter().filter(|_| !format.is_memory()) {
            let is_exposed = format.is_valu() || results == Dependency::SCALAR_RESULTS;
            if is_exposed && inst.used_regs().any(|reg| entries(reg).contains(&entry)) {
                return needs(
                    results,
                    "it reads a new value of an SGPR that the vector ALU has read",
                );
            }
        }
        Ok(())
    }

    pub(super) fn record(&mut self, inst: &Inst) {
        let format = inst.opcode.format();
        if inst.opcode == isa::s_waitcnt_depctr::OPCODE {
            let operand = inst.uses[0].constant().unwrap_or(Dependency::NO_WAIT);
            return self.in_flight.retain(|(_, results)| !results.is_awaited_by(operand));
        } else if matches!(format, Format::Smem | Format::Buffer) {
            return self.in_flight.clear();
        } else if format.is_memory() {
            return;
        }
        let by_vector = |entry| match entry == ENTRIES - 1 {
            true => Dependency::VECTOR_VCC,
            false => Dependency::VECTOR_SGPRS,
        };
        for entry in inst.used_regs().flat_map(entries) {
            if format.is_valu() {
                self.is_kept[entry / 2] = true;
            } else {
                // The scalar ALU has waited for the vector ALU's results of that kind.
                self.in_flight.retain(|it| it.1 != by_vector(entry));
            }
        }
        for entry in inst.defs.iter().copied().flat_map(entries) {
            let results =
                if format.is_valu() { by_vector(entry) } else { Dependency::SCALAR_RESULTS };
            if self.is_kept[entry / 2] {
                // Only the last write of `vcc` counts.
                self.in_flight
                    .retain(|it| it.0 != entry || entry != ENTRIES - 1 && it.1 != results);
                self.in_flight.push((entry, results));
            }
        }
    }
}
