//! What a function and the runtime agree on: preloaded registers, arguments and globals.

mod description;
pub(crate) mod hidden;
mod inputs;

pub use description::{
    Argument, Data, DataRelocation, Description, Kind, Linkage, Os, Stage, ValueKind, Visibility,
};
pub use inputs::{Input, Inputs, Layout, Location};
