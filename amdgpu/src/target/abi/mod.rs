//! What a function and the runtime agree on: preloaded registers, modes, arguments and globals. The
//! compiler, the interpreter and the simulator all read these definitions.

mod banks;
pub(crate) mod call_graph;
pub(crate) mod convention;
mod description;
pub(crate) mod hidden;
pub(crate) mod hostcall;
mod inputs;
pub(crate) mod lds;
mod mode;
pub(crate) mod packet;
mod pixel;
mod platform;
mod printf;
mod source;

pub(crate) use banks::{BankRow, Banks, SpillsTo};
pub(crate) use description::{
    Argument, Data, DataRelocation, Description, Kind, LARGEST_WORKGROUP, Linkage, RegisterCounts,
    Stage, UsualSection, ValueKind, Visibility,
};
pub(crate) use inputs::{
    Input, Inputs, Layout, PRELOAD_HEADER_BYTES, USER_SGPRS, WORKITEM_ID_BITS,
};
pub(crate) use mode::Mode;
pub(crate) use pixel::PixelInputs;
pub(crate) use platform::Platform;
pub use platform::{CodeObject, Os};
pub(crate) use source::{ArgumentSource, KernelSource, Phase};
