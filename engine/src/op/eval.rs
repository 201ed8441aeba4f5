//! Evaluates one op on scalars, under poison, its flags and the floating-point mode.
//!
//! It takes an op and its operands, known or symbolic, and gives the result and whether the
//! behaviour was undefined. The constant folder, the interpreter, the prover and the simulator all
//! come through here.

use smallvec::SmallVec;

use super::{Flags, Op, TypeExpr};
use crate::semantics::{Bits, FloatMode, IntoBits};
use crate::types::Type;

/// A scalar that may be poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scalar {
    /// Its type.
    pub ty: Type,
    /// Its bits, which mean nothing if it is poison.
    pub bits: Bits,
    /// Whether it is poison, as a truth value.
    pub poison: Bits,
}

impl Scalar {
    /// A value that is not poison.
    pub fn new(ty: Type, bits: Bits) -> Scalar {
        Scalar { ty, bits, poison: Bits::FALSE }
    }
}

/// What an op did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Its result.
    pub value: Scalar,
    /// Whether its behaviour was undefined, as a truth value.
    pub undefined: Bits,
}

/// Settles what an op leaves open: a frozen poison, the sign of an `nsz` zero, whether to fuse.
pub trait Choices {
    /// Any value of `width` bits. Zero always stands for the plainest behaviour.
    fn choose(&mut self, width: u32) -> Bits;

    /// Whether to flip the sign of an `nsz` zero.
    fn flip_zero(&mut self) -> Bits {
        self.choose(1)
    }

    /// The sign and payload of a NaN that arithmetic makes from these operands in the interpreter.
    fn nan(&mut self, plainest: Bits, _operands: &[Scalar]) -> Bits {
        plainest
    }
}

/// Always makes the plainest choice.
#[derive(Clone, Copy, Debug, Default)]
pub struct FirstChoice;

impl Choices for FirstChoice {
    fn choose(&mut self, width: u32) -> Bits {
        Bits::new(width, 0)
    }
}

/// What a meaning may ask and report beside its operands and result.
pub struct Eval<'a> {
    operands: &'a [Scalar],
    ty: Type,
    flags: Flags,
    mode: FloatMode,
    choices: &'a mut dyn Choices,
    poison: Bits,
    undefined: Bits,
}

impl Eval<'_> {
    /// The width of the result.
    pub fn width(&self) -> u32 {
        self.ty.scalar_bits()
    }

    /// Whether the op carries all of `flags`.
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    /// The function's floating-point mode.
    pub fn mode(&self) -> FloatMode {
        self.mode
    }

    /// Makes the result poison when `condition` holds.
    pub fn poison_if(&mut self, condition: impl IntoBits) {
        self.poison = self.poison | condition;
    }

    /// Makes the result poison when the op carries `flag` and its promise is `broken`.
    pub fn promise(&mut self, flag: Flags, broken: impl FnOnce() -> Bits) {
        if self.has(flag) {
            self.poison_if(broken());
        }
    }

    /// Makes the behaviour undefined when `condition` holds.
    pub fn undefined_if(&mut self, condition: impl IntoBits) {
        self.undefined = self.undefined | condition;
    }

    /// Whether an operand is poison.
    pub fn is_poison(&self, operand: usize) -> Bits {
        self.operands[operand].poison
    }

    /// Any value of `width` bits.
    pub fn choose(&mut self, width: u32) -> Bits {
        self.choices.choose(width)
    }

    /// A float as arithmetic reads it in this mode.
    pub fn flush(&self, float: Bits) -> Bits {
        self.mode.input(float)
    }

    /// A float as arithmetic delivers it in this mode.
    pub fn flush_result(&self, float: Bits) -> Bits {
        self.mode.output(float)
    }

    /// Applies `nnan` and `ninf` to a float that the op reads or makes.
    fn check_float(&mut self, float: Bits) {
        self.promise(Flags::NNAN, || float.is_nan());
        self.promise(Flags::NINF, || float.is_infinite());
    }

    /// Applies `nsz`: a zero may have either sign.
    fn loosen_zero(&mut self, float: Bits) -> Bits {
        if !self.has(Flags::NSZ) || float.is_zero().is_literally(0) {
            return float;
        }
        (float.is_zero() & self.choices.flip_zero()).select(float.fneg(), float)
    }
}

/// Evaluates an op on one lane.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Evaluation {
    op: Op,
    result: Type,
    flags: Flags,
    mode: FloatMode,
}

impl Evaluation {
    /// That of an op with this type of result, without flags and in the default mode.
    pub fn new(op: Op, result: Type) -> Evaluation {
        Evaluation { op, result, flags: Flags::NONE, mode: FloatMode::default() }
    }

    /// Sets the flags that the op carries.
    pub fn flags(self, flags: Flags) -> Evaluation {
        Evaluation { flags, ..self }
    }

    /// Sets the floating-point mode.
    pub fn mode(self, mode: FloatMode) -> Evaluation {
        Evaluation { mode, ..self }
    }

    /// What the op does with these operands, or `None` if it is not a function of them.
    pub fn run(self, operands: &[Scalar], choices: &mut dyn Choices) -> Option<Outcome> {
        self.op.evaluate(operands, self.result, self.flags, self.mode, choices)
    }
}

impl Op {
    /// Evaluates the op as hardware does: without poison or flags, and making the plainest choices.
    ///
    /// Denormal operands are flushed in place. Returns `None` for an op that is not a function of
    /// its operands' bits, and takes a generic operand for an integer.
    #[inline]
    pub fn compute(self, operands: &mut [Bits], ty: Type, mode: FloatMode) -> Option<Bits> {
        let definition = self.definition();
        let meaning = definition.meaning.filter(|_| !definition.hides_poison)?;
        let (flags, choices) = (Flags::NONE, &mut FirstChoice);
        let (poison, undefined) = (Bits::FALSE, Bits::FALSE);
        let mut eval = Eval { operands: &[], ty, flags, mode, choices, poison, undefined };
        let flushes = definition.arithmetic && (mode.flush_f32 || mode.flush_f16_f64);
        if flushes {
            for (bits, expected) in operands.iter_mut().zip(definition.signature) {
                if matches!(expected, TypeExpr::Exact(ty) if ty.is_float()) {
                    *bits = eval.flush(*bits);
                }
            }
        }
        let bits = meaning(&mut eval, operands);
        Some(if flushes && ty.is_float() { eval.flush_result(bits) } else { bits })
    }

    /// An [`Evaluation`] in one call. `ty` is the type of the result.
    pub fn evaluate(
        self,
        operands: &[Scalar],
        ty: Type,
        flags: Flags,
        mode: FloatMode,
        choices: &mut dyn Choices,
    ) -> Option<Outcome> {
        let definition = self.definition();
        let meaning = definition.meaning?;
        let (poison, undefined) = (Bits::FALSE, Bits::FALSE);
        let mut eval = Eval { operands, ty, flags, mode, choices, poison, undefined };
        let mut inputs = SmallVec::<[Bits; 4]>::new();
        for operand in operands {
            let mut bits = operand.bits;
            if !definition.hides_poison {
                eval.poison_if(operand.poison);
                if operand.ty.is_float() {
                    bits = if definition.arithmetic { eval.flush(bits) } else { bits };
                    eval.check_float(bits);
                    bits = eval.loosen_zero(bits);
                }
            }
            inputs.push(bits);
        }
        let mut bits = meaning(&mut eval, &inputs).zext(ty.scalar_bits().max(1));
        if ty.is_float() {
            bits = if definition.arithmetic { eval.flush_result(bits) } else { bits };
            eval.check_float(bits);
            bits = eval.loosen_zero(bits);
        }
        Some(Outcome { value: Scalar { ty, bits, poison: eval.poison }, undefined: eval.undefined })
    }
}
