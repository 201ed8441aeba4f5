//! The results of validation: the [`Verdict`] on a function, and the text of a [`Counterexample`].

use std::fmt;
use std::sync::Arc;

use crate::ir::Type;
use crate::semantics::Bits;

/// What was found of one function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// Its name, without the `@`.
    pub function: Arc<str>,
    /// Whether its later version refines the earlier.
    pub verdict: Verdict,
}

/// Whether the later version of a function refines the earlier, and how that is known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The two are the same, so nothing was checked.
    Identical,
    /// The solver showed that it does, for all inputs.
    Proved,
    /// It does for every input that was tried.
    #[non_exhaustive]
    Tested {
        /// How many were.
        inputs: usize,
        /// Why it was not proved.
        why: String,
    },
    /// It does not.
    Refuted(Counterexample),
    /// Neither is known, for this reason.
    Undecided(String),
}

/// An input on which the later function does something that the earlier cannot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    pub(super) input: Vec<String>,
    pub(super) before: Vec<String>,
    pub(super) after: Vec<String>,
    /// The earlier function may also do other things than `before` says.
    pub(super) has_choices: bool,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Identical => write!(f, "identical"),
            Verdict::Proved => write!(f, "proved by the solver"),
            Verdict::Tested { inputs, why } => write!(f, "tested on {inputs} inputs: {why}"),
            Verdict::Refuted(counterexample) => write!(f, "counterexample\n{counterexample}"),
            Verdict::Undecided(why) => write!(f, "undecided: {why}"),
        }
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NEXT: &str = "\n          ";
        writeln!(f, "  input:  {}", self.input.join(NEXT))?;
        writeln!(f, "  before: {}", self.before.join(NEXT))?;
        if self.has_choices {
            writeln!(f, "          (and none of its other choices gives what follows)")?;
        }
        write!(f, "  after:  {}", self.after.join(NEXT))
    }
}

/// A scalar, as `run --call` reads it.
pub(super) fn scalar_text(ty: Type, bits: u128) -> String {
    if ty.is_pointer() {
        return if bits == 0 { "null".into() } else { format!("{bits:#x}") };
    }
    let bits = Bits::new(ty.scalar_bits(), bits);
    match ty.is_float().then(|| bits.known_float()).flatten() {
        Some(value) if value.is_nan() => nan_text(bits),
        Some(value) => format!("{value:?}"),
        None if bits.width() == 1 => bits.is_true().to_string(),
        None => bits.known_signed().unwrap_or(0).to_string(),
    }
}

/// IR writes the NaN of a float as that of a double.
fn nan_text(nan: Bits) -> String {
    let bits = nan.known().unwrap_or(0);
    match nan.width() {
        width if nan == Bits::float(width, f64::NAN) => "nan".into(),
        16 => format!("0xH{bits:04X}"),
        32 => format!("0x{:016X}", (bits >> 31) << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29),
        _ => format!("0x{bits:016X}"),
    }
}

pub(super) fn value_text(ty: Type, scalars: Vec<String>) -> String {
    match (ty.lanes(), ty.is_compound()) {
        (Some(_), _) => format!("<{}>", list(scalars)),
        (None, true) => format!("{{{}}}", list(scalars)),
        (None, false) => list(scalars),
    }
}

pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
