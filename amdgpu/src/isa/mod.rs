//! The instruction table: one row for each machine instruction.
//!
//! A row declares an op of the same name, which selection rules call and whose meaning the prover
//! and the simulator share, and an [`Opcode`] for machine code: `v_add_f32::OPCODE`. Items have
//! gfx900's names; [`Opcode::name`] gives each chip's.
//!
//! ```
//! use eggfold_amdgpu::isa::{Opcode, v_add_u32};
//! use eggfold_amdgpu::subtarget::Subtarget;
//!
//! let opcode = Opcode::of(v_add_u32::OP).unwrap();
//! assert_eq!(opcode.name(&Subtarget::new("gfx1030").unwrap()), "v_add_nc_u32");
//! ```

mod constant;
mod opcode;
mod row;
pub mod table;

pub use constant::{ConstantKind, Ty};
pub use opcode::{MaskOps, Opcode, Role};
pub use row::{Behaviour, Branch, Class, Format, Part, Traits};
pub use table::*;
