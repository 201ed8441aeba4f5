//! The conjuncts of a mined rule's guard: what each asks of a match, and which inputs meet it.

use super::expr::Expr;
use super::formula::Formula;
use crate::graph::Facts;
use crate::graph::float_class::{NAN, SIGNALLING};
use crate::op::Scalar;
use crate::op::sample::Random;
use crate::prelude::{fits_signed, fits_unsigned, known_zeros, never_in, never_undef, nonnegative};
use crate::rule::Matched;
use crate::semantics::Bits;

/// A number that comes first is that of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Condition {
    Nonnegative(usize),
    FitsUnsigned(usize, u32),
    FitsSigned(usize, u32),
    /// So many of its lowest bits are clear.
    Aligned(usize, u32),
    NeverNan(usize),
    NeverSignalling(usize),
    NeverUndef(usize),
    /// It is wider than so many bits.
    Wider(usize, u32),
    /// A test of the constants.
    Holds(Formula),
    /// A constant is a function of the others.
    Is {
        name: usize,
        value: Formula,
    },
    /// Denormals of this width are flushed both ways, or else kept.
    Denormals {
        width: u32,
        are_flushed: bool,
    },
    Ieee(bool),
    /// Whether the root is computed once for the whole wave.
    Scalar(bool),
}

/// A match, as conditions see it.
pub(super) struct Bound<'a> {
    pub(super) root: Matched<'a>,
    pub(super) inputs: &'a [Matched<'a>],
    pub(super) constants: &'a [Bits],
    /// The target's `scalar`.
    pub(super) is_scalar: Option<fn(Matched<'_>) -> Bits>,
}

impl Condition {
    /// What the e-graph knows of an input.
    pub(super) fn known(input: usize, facts: &Facts) -> impl Iterator<Item = Condition> {
        let (width, is_int) = (facts.width(), facts.ty.is_int() && facts.width() > 1);
        let unsigned = (u128::BITS - facts.max().leading_zeros()).max(1);
        let signed = (width + 1).saturating_sub(facts.sign_bits.into());
        let aligned = facts.zeros.trailing_ones().min(width - 1);
        let is_never = |classes: u16| facts.ty.is_float() && facts.classes & classes == 0;
        let each = [
            (is_int && unsigned < width).then_some(Condition::FitsUnsigned(input, unsigned)),
            (is_int && unsigned == width && signed < width)
                .then_some(Condition::FitsSigned(input, signed)),
            (is_int && aligned > 0).then_some(Condition::Aligned(input, aligned)),
            is_never(NAN).then_some(Condition::NeverNan(input)),
            (is_never(SIGNALLING) && !is_never(NAN)).then_some(Condition::NeverSignalling(input)),
        ];
        each.into_iter().flatten()
    }

    /// The conditions that it implies, weakest first. `width` gives that of an input.
    pub(super) fn weaker(self, width: &dyn Fn(usize) -> u32) -> Vec<Condition> {
        match self {
            Condition::FitsUnsigned(input, bits) => {
                let wider = (bits + 1..width(input) - 1).rev();
                let wider = wider.map(|bits| Condition::FitsUnsigned(input, bits));
                [Condition::Nonnegative(input)].into_iter().chain(wider).collect()
            }
            Condition::FitsSigned(input, bits) => {
                (bits + 1..width(input)).rev().map(|it| Condition::FitsSigned(input, it)).collect()
            }
            Condition::Aligned(input, bits) => {
                (1..bits).map(|bits| Condition::Aligned(input, bits)).collect()
            }
            Condition::NeverNan(input) => vec![Condition::NeverSignalling(input)],
            _ => Vec::new(),
        }
    }

    /// Asks it of a match, in an e-graph or in the prover. `write::condition` gives the same as text.
    pub(super) fn ask(self, bound: &Bound<'_>) -> Bits {
        let &Bound { root, inputs, constants, is_scalar } = bound;
        match self {
            Condition::Nonnegative(x) => nonnegative(inputs[x]),
            Condition::FitsUnsigned(x, bits) => fits_unsigned(inputs[x], bits),
            Condition::FitsSigned(x, bits) => fits_signed(inputs[x], bits),
            Condition::Aligned(x, bits) => known_zeros(inputs[x]).zext(bits).equals(-1),
            Condition::NeverNan(x) => never_in(inputs[x], NAN),
            Condition::NeverSignalling(x) => never_in(inputs[x], SIGNALLING),
            Condition::NeverUndef(x) => never_undef(inputs[x]),
            Condition::Wider(x, bits) => (inputs[x].width() > bits).into(),
            Condition::Holds(_) | Condition::Is { .. } => {
                self.of_constants(root.width(), constants)
            }
            Condition::Denormals { width, are_flushed: true } => {
                root.mode().flushes_both_ways(width).into()
            }
            Condition::Denormals { width, .. } => (!root.mode().flushes(width)).into(),
            Condition::Ieee(wanted) => (root.mode().ieee == wanted).into(),
            Condition::Scalar(wanted) => {
                is_scalar.map_or(Bits::TRUE, |is_scalar| is_scalar(root).equals(wanted))
            }
        }
    }

    /// Whether some constants meet it. They do if it is not about them.
    pub(super) fn of_constants(self, root_width: u32, constants: &[Bits]) -> Bits {
        match self {
            Condition::Holds(test) => test.value(root_width, constants),
            Condition::Is { name, value } => {
                constants[name].equals(value.value(root_width, constants))
            }
            _ => Bits::TRUE,
        }
    }

    /// Changes an input as little as it takes to meet it.
    fn impose(self, input: usize, bits: Bits) -> Bits {
        match self {
            Condition::Nonnegative(x) if x == input => bits.fabs(),
            Condition::FitsUnsigned(x, kept) if x == input => bits.zext(kept).zext(bits.width()),
            Condition::FitsSigned(x, kept) if x == input => bits.zext(kept).sext(bits.width()),
            Condition::Aligned(x, clear) if x == input => (bits >> clear) << clear,
            Condition::NeverNan(x) if x == input => {
                bits.is_nan().select(Bits::float(bits.width(), f64::INFINITY).copysign(bits), bits)
            }
            Condition::NeverSignalling(x) if x == input => bits.quieted(),
            _ => bits,
        }
    }
}

/// Endless inputs of a pattern that meet some conditions. They favour the edges of their types, the
/// pattern's constants and each other, and now and then one is poison.
pub(super) fn samples<'a>(
    pattern: &Expr,
    constants: &[Bits],
    conditions: &'a [Condition],
) -> impl Iterator<Item = Vec<Scalar>> + use<'a> {
    let (types, mut random) = (pattern.inputs(), Random::new(0));
    let values = pattern.nodes().into_iter().filter(|it| it.ty.is_int() || it.ty.is_float());
    let literals: Vec<Bits> = values.filter_map(Expr::bits).chain(constants.to_vec()).collect();
    std::iter::repeat_with(move || {
        let (mut related, mut inputs) = (literals.clone(), Vec::new());
        for (index, &ty) in types.iter().enumerate() {
            let bits = match random.one_in(4) {
                true => random.bits(ty.scalar_bits()),
                false => random.value(ty, &related),
            };
            let bits = conditions.iter().fold(bits, |bits, it| it.impose(index, bits));
            related.push(bits);
            inputs.push(Scalar { ty, bits, poison: random.one_in(40).into() });
        }
        inputs
    })
}
