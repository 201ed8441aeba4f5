//! The passes over machine code, one in each module.
//!
//! They take a function on virtual registers, and give one that the chip can run: scheduled,
//! allocated, encoded, and with its waits and wait states. [`pipeline`](crate::pipeline) has their
//! order.

pub(crate) mod allocate;
pub(crate) mod branches;
pub(crate) mod calls;
pub(crate) mod copies;
mod dataflow;
pub(crate) mod dead_code;
pub(crate) mod dual_issue;
pub(crate) mod encode;
pub(crate) mod hazards;
pub(crate) mod hints;
mod lds_loads;
mod live_sgprs;
mod liveness;
pub(crate) mod narrowing;
pub(crate) mod pairs;
pub(crate) mod redundant_copies;
pub(crate) mod schedule;
pub(crate) mod tidy;
mod traps;
pub(crate) mod vcc;
pub(crate) mod waits;

use crate::target::mir::Function;
use crate::target::subtarget::Subtarget;

/// Makes each instruction of a function whose registers are all physical one that the chip has.
pub(crate) fn make_concrete(function: &mut Function, subtarget: &Subtarget) {
    traps::expand(function, subtarget);
    copies::expand(function, subtarget);
    branches::drop_needless(function);
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        encode::choose(inst, subtarget);
    }
}
