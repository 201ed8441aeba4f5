//! Register allocation. It takes code on virtual registers and the table of [`Banks`], and gives the
//! same code on physical registers. It fills one bank after another, in the table's order.
//!
//! Tuples and copies tie registers into bundles, each bundle takes the lowest place where it fits,
//! and if one fits nowhere, registers are spilled until the pressure allows another try.

mod assign;
mod bundles;
mod homes;
mod lane;
mod occupancy;
mod pressure;
mod saves;
mod spill;

use eggfold_engine::ir::Position;

use self::bundles::Bundles;
use self::homes::Homes;
use self::saves::Saves;
use self::spill::Spiller;
use super::liveness::Liveness;
use crate::target::abi::convention::{FRAME_SIZE, STACK_ALIGNMENT};
use crate::target::abi::{Banks, Description, Kind, Layout};
use crate::target::mir::{Bank, VirtualFunction};
use crate::target::mir::{Inst, Operand};
use crate::target::subtarget::Subtarget;

/// Why a function's values do not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortage {
    /// Registers must spill to scratch memory, and the function was translated without access to it.
    NeedsScratch,
    /// This kind of function cannot spill these registers, or spilling them does not help.
    Registers(Bank),
}

/// Makes every register physical. The description's scratch grows by what is spilled. Gives the
/// positions of the values whose VGPRs are.
pub(crate) fn allocate(
    code: &mut VirtualFunction,
    banks: &Banks,
    description: &mut Description,
    layout: &Layout,
    subtarget: &Subtarget,
) -> Result<Vec<Position>, Shortage> {
    let mut spilled = Vec::new();
    let mut saves = (description.kind == Kind::Callable).then(Saves::default);
    let mut homes = Homes::new(code, description, banks.clone(), layout, subtarget);
    for bank in banks.rows().iter().map(|row| row.bank) {
        // The banks before this one may have taken some of its registers.
        let row = homes.banks[bank];
        let mut spiller = Spiller::new(code, bank, row.allocatable().len());
        loop {
            let liveness = Liveness::new(code, bank, subtarget);
            let bundles = Bundles::new(code, &row, &liveness);
            if let Some(places) = assign::assign(code, &row, &liveness, &bundles, subtarget) {
                assign::rewrite(code, bank, &places);
                break;
            }
            spiller.relieve(code, &liveness, &bundles, &mut homes)?;
        }
        spilled.extend(spiller.spilled());
        saves.iter_mut().try_for_each(|saves| saves.add(code, bank, &mut homes))?;
    }
    saves.map_or(Ok(()), |saves| saves.insert(code, &mut homes))?;
    if description.makes_calls() {
        description.scratch_bytes = description.scratch_bytes.next_multiple_of(STACK_ALIGNMENT);
    }
    if description.reads_frame_size {
        let size = Operand::Constant(description.scratch_bytes.into());
        code.function.blocks[0].insts.insert(0, Inst::copy(FRAME_SIZE, size));
    }
    Ok(spilled)
}
