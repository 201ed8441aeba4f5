//! Which values and branches are uniform, and how a wave walks the blocks where they are not.
//!
//! Blocks are laid out in one order, and a wave always runs the first block in which some lanes
//! wait. A uniform branch stays a branch unless it would jump past waiting lanes. This needs no
//! structured control flow, only loops with a preheader, one latch and dedicated exits.

mod order;
mod plan;
mod waiting;

pub(crate) use order::Order;
pub(crate) use plan::{Arrival, Plan};
