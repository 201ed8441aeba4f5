//! The mode register, which controls rounding and denormals, and which a kernel's descriptor sets
//! at its start. This converts between the register's fields and the floating-point mode that ops
//! are evaluated in.

use eggfold_engine::semantics::{Denormal, Denormals, FloatMode};

use super::Kind;

// The lowest bit of each field.
const ROUNDING_32: u32 = 0;
const ROUNDING_16_64: u32 = 2;
const DENORMALS_32: u32 = 4;
const DENORMALS_16_64: u32 = 6;
const DX10_CLAMP: u32 = 8;
const IEEE: u32 = 9;

/// A field for denormals has a bit each for keeping them in operands and in results.
const KEEPS_INPUTS: u32 = 1;
const KEEPS_OUTPUTS: u32 = 2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode(pub(crate) u32);

impl Mode {
    /// From a descriptor, of which `field` reads one by its name and its default.
    pub(crate) fn read<E>(field: impl Fn(&'static str, u32) -> Result<u32, E>) -> Result<Mode, E> {
        let fields = [
            ("float_round_mode_32", 0, ROUNDING_32),
            ("float_round_mode_16_64", 0, ROUNDING_16_64),
            ("float_denorm_mode_32", 0, DENORMALS_32),
            ("float_denorm_mode_16_64", KEEPS_INPUTS | KEEPS_OUTPUTS, DENORMALS_16_64),
            ("dx10_clamp", 1, DX10_CLAMP),
            ("ieee_mode", 1, IEEE),
        ];
        let add = |bits, (name, default, low)| Ok(bits | (field(name, default)? & 3) << low);
        fields.into_iter().try_fold(0, add).map(Mode)
    }

    /// How a chip that lacks the two bits behaves.
    pub(crate) fn without_ieee_bits(self) -> Mode {
        Mode(self.0 & !(1 << IEEE) | 1 << DX10_CLAMP)
    }

    /// The mode that hardware provides to a function whose attributes ask for `wanted`.
    ///
    /// Hardware cannot flush to +0, so the function's own code does that. An entry point has no
    /// caller to take a dynamic mode from, and keeps its denormals.
    pub(crate) fn provided(wanted: FloatMode, kind: Kind) -> FloatMode {
        let mode = wanted.replacing(Denormal::PositiveZero, Denormals::KEPT);
        if kind == Kind::Callable {
            mode
        } else {
            mode.replacing(Denormal::Dynamic, Denormals::KEPT)
        }
    }

    /// The field that says whether denormals of this width are read and written.
    pub(crate) fn denormal_field(mode: FloatMode, width: u32) -> u32 {
        (if mode.flushes_inputs(width) { 0 } else { KEEPS_INPUTS })
            | if mode.flushes_outputs(width) { 0 } else { KEEPS_OUTPUTS }
    }

    /// What it means to arithmetic, if it [rounds to nearest](Mode::rounds_to_nearest).
    pub(crate) fn float_mode(self) -> FloatMode {
        let [floats, others] = [DENORMALS_32, DENORMALS_16_64].map(|low| {
            let by =
                |bit| if self.field(low) & bit == 0 { Denormal::Flushed } else { Denormal::Kept };
            Denormals { inputs: by(KEEPS_INPUTS), outputs: by(KEEPS_OUTPUTS) }
        });
        FloatMode::with_denormals(floats, others, self.field(IEEE) & 1 == 1)
    }

    pub(crate) fn rounds_to_nearest(self) -> bool {
        [ROUNDING_32, ROUNDING_16_64].iter().all(|&low| self.field(low) == 0)
    }

    /// Whether the `clamp` modifier takes a NaN to zero.
    pub(crate) fn clamps_nan(self) -> bool {
        self.field(DX10_CLAMP) & 1 == 1
    }

    /// Sets both fields for rounding.
    pub(crate) fn set_rounding(&mut self, fields: u64) {
        self.set_two(ROUNDING_32, fields);
    }

    /// Sets both fields for denormals.
    pub(crate) fn set_denormals(&mut self, fields: u64) {
        self.set_two(DENORMALS_32, fields);
    }

    fn field(self, low: u32) -> u32 {
        self.0 >> low & 3
    }

    fn set_two(&mut self, low: u32, fields: u64) {
        self.0 = self.0 & !(0xf << low) | (fields as u32 & 0xf) << low;
    }
}
