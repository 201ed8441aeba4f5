//! Saves and restores the registers that a callable function writes and its caller expects it to keep.
//!
//! An SGPR is kept in a lane of a VGPR, and a VGPR in the frame. The code goes first and last in the
//! function, where `vcc`, `scc` and [`FRAME_TEMPORARY`] are free.

use super::Shortage;
use super::homes::{Direction, Home, Homes};
use crate::target::abi::convention::{FRAME_TEMPORARY, RETURN_ADDRESS, STACK_POINTER};
use crate::target::isa;
use crate::target::mir::{Access, Bank, Inst, Operand, Reg, RegisterSet, VirtualFunction};

#[derive(Default)]
pub(super) struct Saves {
    sgprs: Vec<(Reg, Home)>,
    /// Each with its offset in the frame.
    vgprs: Vec<(Reg, u32)>,
}

impl Saves {
    /// Finds the registers to save of a bank that has just been allocated, and homes for them.
    pub(super) fn add(
        &mut self,
        code: &VirtualFunction,
        bank: Bank,
        homes: &mut Homes,
    ) -> Result<(), Shortage> {
        if !homes.has_sites {
            return Ok(());
        }
        let (row, file) = (homes.banks[bank], bank.physical_file());
        let defs =
            code.function.blocks.iter().flat_map(|block| &block.insts).flat_map(|inst| &inst.defs);
        let own = defs
            .copied()
            .filter(|reg| reg.file == file && !reg.is_special() && !reg.is_accumulator());
        let link = (row.makes_calls && bank == Bank::Scalar).then_some(RETURN_ADDRESS);
        let written =
            own.chain(link).map(RegisterSet::of).fold(RegisterSet::default(), RegisterSet::union);
        for index in written.without(row.call_clobbered).iter() {
            match (Reg { file, index, count: 1 }) {
                reg if reg.is_scalar() => self.sgprs.push((reg, homes.add_plain_lane(code)?)),
                reg if homes.taken.contains(&reg) => {}
                reg => self.vgprs.push((reg, homes.reserve_dword(bank)?)),
            }
        }
        Ok(())
    }

    pub(super) fn insert(
        self,
        code: &mut VirtualFunction,
        homes: &mut Homes,
    ) -> Result<(), Shortage> {
        let hosts = std::mem::take(&mut homes.taken);
        let slot = |vgpr| Ok((vgpr, homes.reserve_dword(Bank::Scalar)?));
        let hosts: Vec<(Reg, u32)> = hosts.into_iter().map(slot).collect::<Result<_, _>>()?;
        let (vcc, exec) = (Reg::vcc(homes.subtarget), Reg::exec(homes.subtarget));
        for direction in [Direction::Store, Direction::Fetch] {
            let mut parts = [const { Vec::new() }; 3];
            // Writing a lane ignores `exec`, and the caller's inactive lanes must survive too.
            if !hosts.is_empty() {
                parts[0]
                    .extend([Inst::copy(vcc, exec), Inst::copy(exec, Operand::Constant(u64::MAX))]);
                hosts.iter().for_each(|&slot| transfer(homes, slot, direction, &mut parts[0]));
                parts[0].push(Inst::copy(exec, vcc));
            }
            self.vgprs.iter().for_each(|&slot| transfer(homes, slot, direction, &mut parts[1]));
            for &(sgpr, home) in &self.sgprs {
                homes.transfer(code, sgpr, home, direction, &mut parts[2]);
            }
            if direction == Direction::Store {
                code.function.blocks[0].insts.splice(..0, parts.concat());
            } else if let Some(last) = code.function.blocks.last_mut() {
                let end = last.insts.len() - 1;
                last.insts.splice(end..end, parts.into_iter().rev().flatten());
            }
        }
        Ok(())
    }
}

/// No VGPR is free for an offset that is too large for the instruction, so that goes into an SGPR.
fn transfer(homes: &Homes, (vgpr, offset): (Reg, u32), direction: Direction, out: &mut Vec<Inst>) {
    let (mut base, mut offset) = (STACK_POINTER, offset);
    if !homes.is_near(offset) {
        let scaled = u64::from(offset) * u64::from(homes.subtarget.stack_scale());
        let terms = [base.into(), Operand::Constant(scaled)];
        (base, offset) = (FRAME_TEMPORARY, 0);
        out.push(Inst::new(isa::s_add_u32::OPCODE, &[base, Reg::SCC], &terms));
    }
    let place = Access { offset: offset as i32, ..Access::default() };
    out.push(homes.access(vgpr, Some(base), place, direction));
}
