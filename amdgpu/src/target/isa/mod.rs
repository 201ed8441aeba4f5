//! The instruction table: one row for each machine instruction.
//!
//! A row declares an op of the same name, which selection rules call and whose meaning the prover
//! and the simulator share, and an [`Opcode`] for machine code: `v_add_f32::OPCODE`. Items have
//! gfx900's names; [`Opcode::name`] gives each chip's.

mod codes;
mod constant;
mod declared;
pub(crate) mod matrix;
mod opcode;
mod properties;
mod row;
pub mod table;

pub(crate) use codes::{Code, Family};
pub(crate) use constant::{ConstantKind, INLINE_FLOATS, Ty};
pub use declared::Instruction;
pub(crate) use declared::declared;
pub(crate) use opcode::{MaskOps, Opcode, Role};
pub(crate) use properties::{Behaviour, Branch, Class, Format, Part, Traits};
pub(crate) use table::*;
