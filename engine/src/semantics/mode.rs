//! The floating-point mode: what arithmetic does with denormals and signalling NaNs.
//!
//! LLVM's `denormal-fp-math` attributes give one treatment for operands and one for results, and do
//! so for `float` apart from the other types.

use super::Bits;

/// What happens to a denormal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Denormal {
    /// Nothing: LLVM's `ieee`.
    Kept,
    /// It becomes the zero of its sign: `preserve-sign`.
    Flushed,
    /// It becomes +0: `positive-zero`.
    PositiveZero,
    /// Any of those, as the caller has set it: `dynamic`. Evaluation keeps it.
    Dynamic,
}

impl Denormal {
    fn apply(self, float: Bits) -> Bits {
        match self {
            Denormal::Kept | Denormal::Dynamic => float,
            Denormal::Flushed => float.flushed(),
            Denormal::PositiveZero => {
                float.is_denormal().select(Bits::new(float.width(), 0), float)
            }
        }
    }
}

/// What happens to the denormals of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Denormals {
    /// To those that arithmetic reads.
    pub inputs: Denormal,
    /// To those that it makes.
    pub outputs: Denormal,
}

impl Denormals {
    /// IEEE 754's treatment.
    pub const KEPT: Denormals = Denormals { inputs: Denormal::Kept, outputs: Denormal::Kept };
    /// Operands and results are flushed, and keep their signs.
    pub const FLUSHED: Denormals =
        Denormals { inputs: Denormal::Flushed, outputs: Denormal::Flushed };
    /// Only operands are flushed.
    pub const INPUTS_FLUSHED: Denormals =
        Denormals { inputs: Denormal::Flushed, ..Denormals::KEPT };
    /// Only results are flushed.
    pub const OUTPUTS_FLUSHED: Denormals =
        Denormals { outputs: Denormal::Flushed, ..Denormals::KEPT };

    /// Reads what `denormal_fpenv` has in its parentheses, such as `ieee, float: preservesign|ieee`.
    /// Gives the treatments of floats and of the other types.
    pub(crate) fn parse_environment(text: &str) -> [Denormals; 2] {
        let (others, floats) =
            text.split_once("float:").map_or((text, None), |it| (it.0, Some(it.1)));
        let others = Denormals::parse(others.trim_end_matches([',', ' ']));
        [floats.map_or(others, Denormals::parse), others]
    }

    /// Reads an attribute's value: `OUTPUTS,INPUTS`, or one word for both.
    pub(crate) fn parse(value: &str) -> Denormals {
        let word = |word: &str| match word.trim() {
            "preserve-sign" | "preservesign" => Denormal::Flushed,
            "positive-zero" | "positivezero" => Denormal::PositiveZero,
            "dynamic" => Denormal::Dynamic,
            _ => Denormal::Kept,
        };
        let (outputs, inputs) = value.split_once([',', '|']).unwrap_or((value, ""));
        let inputs = if inputs.is_empty() { outputs } else { inputs };
        Denormals { inputs: word(inputs), outputs: word(outputs) }
    }
}

/// How a function's arithmetic treats denormals and signalling NaNs.
///
/// A function may flush only operands or only results, or leave the choice to its caller. So a rule
/// that needs denormals kept asks that the mode not [`flushes`](FloatMode::flushes) them, and a rule
/// that needs them gone asks [`flushes_inputs`](FloatMode::flushes_inputs) or
/// [`flushes_outputs`](FloatMode::flushes_outputs).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FloatMode {
    /// Denormal floats may count as zero, as operands or as results.
    pub flush_f32: bool,
    /// The same for halves and doubles.
    pub flush_f16_f64: bool,
    /// The hardware's minimum and maximum quiet a signalling NaN instead of ignoring it.
    pub ieee: bool,
    /// For floats and for the other types: how they are flushed, if the flag above is set.
    manner: [Denormals; 2],
}

impl Default for FloatMode {
    fn default() -> FloatMode {
        FloatMode::new(false, false, true)
    }
}

impl FloatMode {
    /// The mode with these fields, in which a type is flushed both ways or not at all.
    pub(crate) const fn new(flush_f32: bool, flush_f16_f64: bool, ieee: bool) -> FloatMode {
        FloatMode { flush_f32, flush_f16_f64, ieee, manner: [Denormals::FLUSHED; 2] }
    }

    /// The mode with these treatments of floats and of the other types.
    pub const fn with_denormals(floats: Denormals, others: Denormals, ieee: bool) -> FloatMode {
        const fn split(denormals: Denormals) -> (bool, Denormals) {
            match denormals {
                Denormals::KEPT => (false, Denormals::FLUSHED),
                _ => (true, denormals),
            }
        }
        let ((flush_f32, floats), (flush_f16_f64, others)) = (split(floats), split(others));
        FloatMode { flush_f32, flush_f16_f64, ieee, manner: [floats, others] }
    }

    /// Whether denormals of this width may count as zero, as operands or as results.
    pub fn flushes(self, width: u32) -> bool {
        if width == 32 { self.flush_f32 } else { self.flush_f16_f64 }
    }

    /// Whether a denormal operand of this width is certain to be read as the zero of its sign.
    pub fn flushes_inputs(self, width: u32) -> bool {
        self.denormals(width).inputs == Denormal::Flushed
    }

    /// Whether a denormal result of this width is certain to become the zero of its sign.
    pub fn flushes_outputs(self, width: u32) -> bool {
        self.denormals(width).outputs == Denormal::Flushed
    }

    /// Whether both are certain.
    pub fn flushes_both_ways(self, width: u32) -> bool {
        self.denormals(width) == Denormals::FLUSHED
    }

    /// What happens to the denormals of this width.
    #[inline]
    pub(crate) fn denormals(self, width: u32) -> Denormals {
        if self.flushes(width) { self.manner[usize::from(width != 32)] } else { Denormals::KEPT }
    }

    /// A float as arithmetic reads it.
    #[inline]
    pub fn input(self, float: Bits) -> Bits {
        self.denormals(float.width()).inputs.apply(float)
    }

    /// A float as arithmetic delivers it.
    #[inline]
    pub(crate) fn output(self, float: Bits) -> Bits {
        self.denormals(float.width()).outputs.apply(float)
    }

    /// Whether any operand or result gets this treatment.
    pub(crate) fn has(self, treatment: Denormal) -> bool {
        let has = |it: Denormals| it.inputs == treatment || it.outputs == treatment;
        has(self.denormals(32)) || has(self.denormals(64))
    }

    /// The same mode, with `new` wherever it has the treatment `old`.
    pub fn replacing(self, old: Denormal, new: Denormals) -> FloatMode {
        let [floats, others] = [32, 64].map(|width| {
            let Denormals { inputs, outputs } = self.denormals(width);
            Denormals {
                inputs: if inputs == old { new.inputs } else { inputs },
                outputs: if outputs == old { new.outputs } else { outputs },
            }
        });
        FloatMode::with_denormals(floats, others, self.ieee)
    }

    /// What `compute` gives in this mode, unless that depends on how the caller has set the mode.
    pub(crate) fn if_certain<T: PartialEq>(
        self,
        compute: impl Fn(FloatMode) -> Option<T>,
    ) -> Option<T> {
        const STATIC: [Denormal; 3] = [Denormal::Kept, Denormal::Flushed, Denormal::PositiveZero];
        let result = compute(self);
        let agrees = |inputs, outputs| {
            compute(self.replacing(Denormal::Dynamic, Denormals { inputs, outputs })) == result
        };
        let is_certain = !self.has(Denormal::Dynamic)
            || STATIC.iter().all(|&inputs| STATIC.iter().all(|&outputs| agrees(inputs, outputs)));
        result.filter(|_| is_certain)
    }
}
