//! Chooses which of its sixteen inputs hardware supplies to a pixel shader. It takes the inputs
//! that the shader reads, and gives those to enable, with any more that the hardware needs in order
//! not to hang.

/// The inputs that are barycentric coordinates, and those of them that allow for perspective.
const BARYCENTRIC: u16 = 0x7f;
const PERSPECTIVE: u16 = 0xf;
const POSITION_W: u16 = 1 << 11;
/// The VGPRs of the first input.
const FIRST_INPUT_VGPRS: u32 = 2;

/// The inputs that a pixel shader is given, and those that it leaves room for. Each set has a bit
/// for each of the first parameters that arrive in VGPRs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PixelInputs {
    /// Those that hardware computes.
    pub enabled: u16,
    /// Those that take up registers.
    pub placed: u16,
}

impl PixelInputs {
    /// The inputs for a shader that reads `used` and must leave room for `reserved`, and how many
    /// VGPRs come before its arguments.
    pub(crate) fn new(used: u16, reserved: u16) -> (PixelInputs, u32) {
        let (placed, skipped) = match used | reserved {
            placed if hangs(placed) => (placed | 1, FIRST_INPUT_VGPRS),
            placed => (placed, 0),
        };
        let enabled = used | u16::from(hangs(used)) << placed.trailing_zeros();
        (PixelInputs { enabled, placed }, skipped)
    }
}

/// Whether hardware would hang with only these inputs. It needs some barycentric coordinates, and
/// perspective ones if the position's `w` is asked for.
fn hangs(inputs: u16) -> bool {
    inputs & if inputs & POSITION_W == 0 { BARYCENTRIC } else { PERSPECTIVE } == 0
}
