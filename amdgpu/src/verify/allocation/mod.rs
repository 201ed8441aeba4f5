//! The allocation checker, which proves that each use reads its own value.
//!
//! It takes a function as it was before register allocation and spilling, and the same function
//! afterwards. It gives the first use that may read something else. It shares no code with the
//! allocator, and the allocator tells it nothing.
//!
//! [`steps`] lays the two versions side by side: apart from copies and spill code they must have the
//! same instructions. [`needs`] then works backwards from each use. If `%7` became `v3`, the use needs
//! `v3` to hold `%7`. Before a reload of `v3` the spill slot must hold it, and before `%7 = copy %5`
//! the value is `%5`. The need is met at an instruction that writes `%5` in one version and that very
//! place in the other. At the start of a block it passes to every predecessor: those of a lane for a
//! VGPR, and those of the wave for an SGPR.
//!
//! Going backwards keeps only live values in the state, so the work grows with the live ranges and
//! not with the number of blocks times the number of registers and slots.

mod needs;
mod steps;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use self::needs::{Need, Needs};
use self::steps::{Cell, Content, Pairing, Place, Site, Step};
use crate::emit::print::Printer;
use crate::target::abi::convention::FRAME_SIZE;
use crate::target::abi::{Banks, Description};
use crate::target::mir::{Bank, Function, Inst, Operand, Policy, Reg, VirtualFunction};
use crate::target::subtarget::Subtarget;

/// The budget of the search. It follows values across this many edges for each block, and a fixed
/// number more. Beyond that the work would grow with the square of the function's size, and the
/// rest is checked only within each block.
const CROSSINGS_PER_BLOCK: usize = 64;
const SPARE_CROSSINGS: usize = 1 << 18;

/// An instruction whose registers were allocated wrongly.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the allocation of `{instruction}` in block {block} is wrong: {cause}")]
pub(crate) struct AllocationError {
    pub(crate) block: u32,
    pub(crate) instruction: String,
    pub(crate) cause: &'static str,
}

/// Success, or the allocated instruction that is wrong and the cause.
type Finding<T = ()> = Result<T, (Site, &'static str)>;

/// A function as it was before allocation.
#[derive(Clone)]
pub(crate) struct Original {
    code: VirtualFunction,
    /// The size of its frame without spill slots.
    frame_bytes: u32,
}

fn insts(function: &mut Function) -> impl Iterator<Item = &mut Inst> {
    function.blocks.iter_mut().flat_map(|block| &mut block.insts)
}

impl Original {
    /// Keeps a copy of code that is about to be allocated, and marks its instructions.
    pub(crate) fn keep(code: &mut VirtualFunction, description: &Description) -> Original {
        insts(&mut code.function).for_each(|inst| inst.modifiers.policy.0 |= Policy::ORIGINAL.0);
        Original { code: code.clone(), frame_bytes: description.scratch_bytes }
    }

    /// Checks what the allocator has made of the code, and removes the marks.
    pub(crate) fn check(
        mut self,
        allocated: &mut Function,
        banks: &Banks,
        description: &Description,
        subtarget: &Subtarget,
    ) -> Result<(), AllocationError> {
        if description.reads_frame_size {
            let size = Inst::copy(FRAME_SIZE, Operand::Constant(description.scratch_bytes.into()));
            self.code.function.blocks[0].insts.insert(0, size);
        }
        let slots = self.frame_bytes..description.scratch_bytes;
        let finding = Pairing::new(&self.code.function, banks, slots, subtarget)
            .steps(allocated)
            .and_then(|steps| follow(&self.code, &steps));
        insts(allocated).for_each(|inst| inst.modifiers.policy.0 &= !Policy::ORIGINAL.0);
        finding.map_err(|(Site { block, index }, cause)| {
            let mut printer = Printer::new("", &allocated.symbols, subtarget);
            if let Some(inst) = allocated.blocks[block as usize].insts.get(index as usize) {
                printer.instruction(inst);
            }
            AllocationError { block, instruction: printer.out.0.trim().into(), cause }
        })
    }
}

/// Follows the need of every use back until it is met.
fn follow(code: &VirtualFunction, steps: &[Vec<Step>]) -> Finding {
    let (wave_predecessors, first_writes) = (code.wave_predecessors(), first_writes(code));
    let mut needs = Needs::new(steps);
    // By block: the needs at its end that have not been followed through it yet.
    let mut waiting: Vec<Vec<Need>> = vec![Vec::new(); steps.len()];
    let mut is_new = vec![true; steps.len()];
    let mut seen = FxHashSet::default();
    let mut stale: BTreeSet<usize> = (0..steps.len()).collect();
    let (mut last, budget) = (steps.len(), steps.len() * CROSSINGS_PER_BLOCK + SPARE_CROSSINGS);
    while let Some(&block) = stale.range(..last).next_back().or(stale.last()) {
        stale.remove(&block);
        last = block;
        let (at_end, counts_uses) =
            (std::mem::take(&mut waiting[block]), std::mem::take(&mut is_new[block]));
        for need in needs.before(&steps[block], at_end, counts_uses)? {
            let Need { reg, place, .. } = need;
            // On entry a virtual register holds nothing yet, and a physical one holds itself.
            if block == 0
                && !reg.is_virtual()
                && place != Content::In(Place::whole(Cell::Reg(reg.unit(0))))
            {
                return Err((need.user, needs::WRONG_VALUE));
            }
            let predecessors = match Bank::of(reg).is_some_and(Bank::is_per_lane) {
                true => &code.lane_predecessors[block],
                false => &wave_predecessors[block],
            };
            // A wave that has skipped the first write has no lanes that could use the value.
            let first = match reg.is_virtual() {
                true => first_writes.get(&reg).copied().unwrap_or(usize::MAX),
                false => 0,
            };
            for from in predecessors.iter().map(|from| from.index()).filter(|&from| from >= first) {
                if seen.len() < budget && seen.insert((from, reg, place)) {
                    waiting[from].push(need);
                    stale.insert(from);
                }
            }
        }
    }
    Ok(())
}

/// For each register, the first block in layout order that writes it.
fn first_writes(code: &VirtualFunction) -> FxHashMap<Reg, usize> {
    let mut first = FxHashMap::default();
    for (index, block) in code.function.blocks.iter().enumerate().rev() {
        let defs = block.insts.iter().flat_map(|inst| &inst.defs);
        first.extend(defs.flat_map(|&def| steps::dwords(def)).map(|reg| (reg, index)));
    }
    first
}
