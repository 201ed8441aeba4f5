//! What the chips and their runtimes are, as data: nothing here compiles anything.
//!
//! Every later stage reads these modules, and so do the verifier and the simulator.

pub(crate) mod abi;
pub(crate) mod features;
pub(crate) mod isa;
pub(crate) mod mir;
pub(crate) mod occupancy;
pub mod ops;
pub(crate) mod subtarget;
pub(crate) mod timing;
