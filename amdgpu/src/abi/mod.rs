//! What a function and the runtime agree on: preloaded registers, arguments and globals.

mod description;
pub(crate) mod hidden;
mod inputs;

pub use description::Os;
pub(crate) use description::{
    Argument, Data, DataRelocation, Description, Kind, Linkage, Stage, ValueKind, Visibility,
};
pub(crate) use inputs::{Input, Inputs, Layout};
