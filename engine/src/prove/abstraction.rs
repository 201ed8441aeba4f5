//! Costly arithmetic as unknown functions, of which only signs, NaNs and symmetries are kept.
//!
//! Most rules compute the same thing on both sides, so the solver need not know what that is.

use crate::semantics::float::fraction_bits;
use crate::semantics::primitive::Primitive::{self, *};
use crate::semantics::term::{self, Dag, Term};
use crate::semantics::{Bits, RealFunction, Rounding};

/// Products and quotients wider than this are hard for the solver.
pub(super) const EASY_PRODUCT: u32 = 8;

/// How much the solver is told.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Detail {
    Least,
    /// Conversions and roundings too, and what zeros and ones do in arithmetic.
    Conversions,
    Full,
}

pub(super) fn is_product(primitive: Primitive) -> bool {
    matches!(primitive, Mul | UMulHigh | SMulHigh | UDiv | URem | SDiv | SRem)
}

/// A condition that can hold if this one can.
pub(super) fn abstracted(condition: Bits, detail: Detail) -> Bits {
    let replace = |old: Bits, primitive, args: &[Bits]| {
        let call = |name: Primitive, args: &[Bits]| {
            let width = if is_product(name) { args[0].width() } else { old.width() };
            Bits::unknown(&format!("{name:?}"), args, width)
        };
        outline(primitive, args, old.width(), detail, &call)
    };
    Dag::of(&[condition]).rebuild([condition], replace)[0]
}

/// The same condition with products and shifts multiplied out, which the solver cannot do for itself.
pub(super) fn distributed(condition: Bits) -> Bits {
    let replace = |_, primitive, args: &[Bits]| match (primitive, args) {
        (Mul | Shl, &[a, b]) if a.width() > EASY_PRODUCT => {
            Some(multiplied_out(primitive, a, b, 3))
        }
        _ => None,
    };
    Dag::of(&[condition]).rebuild([condition], replace)[0]
}

/// The same condition with each remainder as what its quotient leaves.
pub(super) fn without_remainders(condition: Bits) -> Bits {
    let replace = |_, primitive, args: &[Bits]| match (primitive, args) {
        (URem, &[a, b]) => Some(a - a.udiv(b) * b),
        (SRem, &[a, b]) => Some(a - a.sdiv(b) * b),
        _ => None,
    };
    Dag::of(&[condition]).rebuild([condition], replace)[0]
}

fn multiplied_out(primitive: Primitive, a: Bits, b: Bits, depth: u32) -> Bits {
    let split = |sum: Bits, factor: Bits| {
        let id = sum.term().filter(|_| depth > 0)?;
        let Term { primitive: inner, args, .. } = term::get(id);
        let of = |part| multiplied_out(primitive, part, factor, depth - 1);
        match (inner, &args[..]) {
            (Add, &[x, y]) => Some(of(x) + of(y)),
            (Sub, &[x, y]) => Some(of(x) - of(y)),
            (Or, &[x, y]) => Some(of(x) + of(y) - of(x & y)),
            (Select, &[condition, x, y]) => Some(condition.select(of(x), of(y))),
            _ => None,
        }
    };
    let whole = || Term::build(primitive, a.width(), &[a, b]);
    split(a, b).or_else(|| (primitive == Mul).then(|| split(b, a))?).unwrap_or_else(whole)
}

/// A primitive's value from `call`, which is right if that computes the primitive that it is given.
pub(super) fn outline(
    primitive: Primitive,
    args: &[Bits],
    width: u32,
    detail: Detail,
    call: &dyn Fn(Primitive, &[Bits]) -> Bits,
) -> Option<Bits> {
    let is_conversion =
        matches!(primitive, Round(_) | ConvertFloat | Scale | SignedToFloat | UnsignedToFloat);
    let is_opaque = matches!(primitive, Real(_) | FRem);
    if detail >= if is_conversion { Detail::Conversions } else { Detail::Full } && !is_opaque {
        return None;
    }
    let &a = args.first()?;
    let signed = |value: Bits, sign: Bits| value ^ sign.concat(Bits::new(width - 1, 0));
    let value = match (primitive, args) {
        (FMul, &[_, b]) if b.fabs() == Bits::float(width, 1.0) => signed(a, b.sign()),
        (FMul, &[_, b]) => call(FMul, &sorted(a.fabs(), b.fabs())).copysign(a ^ b),
        (FDiv, &[_, b]) => call(FDiv, &[a.fabs(), b.fabs()]).copysign(a ^ b),
        (FAdd, &[_, b]) => {
            let ([small, large], differ) = (sorted(a.fabs(), b.fabs()), (a ^ b).sign());
            let sign = small.equals(large).select(a & b, a.fabs().equals(large).select(a, b));
            let cancels = small.equals(large) & differ & large.is_finite();
            cancels
                .select(Bits::new(width, 0), call(FAdd, &[large, signed(small, differ)]))
                .copysign(sign)
        }
        (Fma, &[_, b, c]) => {
            let ([x, y], sign) = (sorted(a.fabs(), b.fabs()), (a ^ b).sign());
            let upright = call(Fma, &[x, y, signed(c, sign)]);
            // Only the sign of a zero is not odd.
            let zero = Bits::new(width, 0).copysign(call(Fma, &[signed(x, sign), y, c]));
            upright.is_zero().select(zero, signed(upright, sign))
        }
        (Round(rounding @ (Rounding::Down | Rounding::Up)), _) => {
            let [away, toward] =
                [Rounding::Up, Rounding::TowardZero].map(|it| call(Round(it), &[a.fabs()]));
            a.sign().equals(rounding == Rounding::Down).select(away, toward).copysign(a)
        }
        (Round(_) | ConvertFloat | Real(RealFunction::Sin | RealFunction::SinTurns), _) => {
            signed(call(primitive, &[a.fabs()]), a.sign())
        }
        (Scale, &[_, exponent]) => signed(call(Scale, &[a.fabs(), exponent]), a.sign()),
        (Real(RealFunction::Cos | RealFunction::CosTurns), _) => call(primitive, &[a.fabs()]),
        (Sqrt | Real(_) | FRem, _) => call(primitive, args),
        (SignedToFloat | UnsignedToFloat, _) => return Some(call(primitive, args)),
        (_, &[_, b]) if is_product(primitive) && width > EASY_PRODUCT => {
            return Some(product(primitive, a, b, call));
        }
        _ => return None,
    };
    let value = match detail {
        Detail::Least => value,
        _ => trivial_cases(primitive, args, call)
            .into_iter()
            .fold(value, |other, (is_so, it)| is_so.select(it, other)),
    };
    let floats = if primitive == Scale { &args[..1] } else { args };
    let is_nan = floats.iter().fold(value.is_nan(), |any, float| any | float.is_nan());
    Some(is_nan.select(Bits::float(width, f64::NAN), value))
}

/// When float arithmetic on operands that are not NaN is some simpler thing, and that thing.
fn trivial_cases(
    primitive: Primitive,
    args: &[Bits],
    call: &dyn Fn(Primitive, &[Bits]) -> Bits,
) -> Vec<(Bits, Bits)> {
    let &[a, b, ..] = args else { return Vec::new() };
    let float = |value| Bits::float(a.width(), value);
    let is_one = |it: Bits| it.fabs().equals(float(1.0));
    let signed = |magnitude: Bits| magnitude.copysign(a ^ b);
    let of = |primitive, a, b| {
        outline(primitive, &[a, b], a.width(), Detail::Conversions, call).expect("it has one")
    };
    match primitive {
        FAdd => vec![(a.is_zero(), b), (b.is_zero(), a), ((a | b).is_zero(), a & b)],
        FMul => {
            let zero = (a.is_finite() & b.is_finite()).select(signed(float(0.0)), f64::NAN);
            vec![(is_one(a), signed(b)), (is_one(b), signed(a)), (a.is_zero() | b.is_zero(), zero)]
        }
        FDiv => {
            let one = (a.is_finite() & !a.is_zero()).select(signed(float(1.0)), f64::NAN);
            vec![(is_one(b), signed(a)), (a.is_zero(), signed(a)), (a.fabs().equals(b.fabs()), one)]
        }
        Fma => {
            let is_exact = is_one(a) | is_one(b) | a.is_zero() | b.is_zero();
            let product = of(FMul, a, b);
            vec![(is_exact, of(FAdd, product, args[2])), (args[2].equals(float(-0.0)), product)]
        }
        _ => Vec::new(),
    }
}

/// Integer products and quotients from unsigned ones, and from 32-bit ones where that is easy.
fn product(
    primitive: Primitive,
    a: Bits,
    b: Bits,
    call: &dyn Fn(Primitive, &[Bits]) -> Bits,
) -> Bits {
    let (width, zero) = (a.width(), Bits::new(a.width(), 0));
    let of = |primitive, a, b| product(primitive, a, b, call);
    let negated_if = |sign: Bits, value: Bits| sign.select(-value, value);
    let halves = |value: Bits| (value.extract(0, 32), value.extract(32, 32));
    match primitive {
        SDiv => negated_if((a ^ b).sign(), of(UDiv, a.abs(), b.abs())),
        SRem => negated_if(a.sign(), of(URem, a.abs(), b.abs())),
        SMulHigh => of(UMulHigh, a, b) - a.sign().select(b, 0) - b.sign().select(a, 0),
        UDiv | URem => {
            let mut value = call(primitive, &[a, b]);
            if width == 64 {
                let short = call(primitive, &[halves(a).0, halves(b).0]);
                value = (halves(a | b).1.equals(0) & b.differs(0))
                    .select(short.umin(halves(a).0).zext(64), value);
            } else if width == 32 {
                value = b.differs(0).select(value.umin(a), value);
            }
            let (shifted, small) =
                if primitive == UDiv { (a >> b.log2(), zero) } else { (a & (b - 1), a) };
            b.is_power_of_two().select(shifted, a.ult(b).select(small, value))
        }
        Mul if width == 64 => {
            let ((a_low, a_high), (b_low, b_high)) = (halves(a), halves(b));
            let high = of(UMulHigh, a_low, b_low) + of(Mul, a_low, b_high) + of(Mul, a_high, b_low);
            high.concat(of(Mul, a_low, b_low))
        }
        _ => {
            let [small, large] = sorted(a, b);
            let mut value = call(primitive, &[small, large]);
            if primitive == Mul {
                value = large.equals(-1).select(-small, value);
            }
            small.equals(0).select(zero, value)
        }
    }
}

fn sorted(a: Bits, b: Bits) -> [Bits; 2] {
    [a.umin(b), a.umax(b)]
}

/// Whether a quotient or a root is worked out in some other way, which no abstraction can show.
pub(super) fn has_expanded_quotient(condition: Bits) -> bool {
    let terms = Dag::of(&[condition]).0;
    let has = |kinds: &[Primitive]| terms.iter().any(|(_, term)| kinds.contains(&term.primitive));
    has(&[FDiv, Sqrt]) && has(&[Fma, FloatToSigned, FloatToUnsigned])
}

/// A rough measure of the circuits for the costly arithmetic in a condition.
pub(super) fn gates(condition: Bits) -> u32 {
    let size = |term: &Term| {
        let (width, digits) = (term.width, fraction_bits(term.width) + 1);
        let is_scaling = term.args.get(1).is_some_and(|factor| factor.term().is_none());
        match term.primitive {
            Mul | UMulHigh | SMulHigh if is_scaling => 8 * width,
            FMul if is_scaling => 16 * width,
            Mul => width * width,
            UMulHigh | SMulHigh => 2 * width * width,
            UDiv | URem | SDiv | SRem => 4 * width * width,
            FMul => 3 * digits * digits,
            Fma => 6 * digits * digits,
            FDiv | Sqrt => 12 * digits * digits,
            FAdd => 24 * width,
            _ => 0,
        }
    };
    Dag::of(&[condition]).0.iter().map(|(_, term)| size(term)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prove::decide::evaluate;
    use crate::semantics::term::variable;

    #[test]
    fn a_remainder_is_what_its_quotient_leaves_even_of_zero_and_the_least_value() {
        let open @ [a, b] = [variable(4), variable(4)];
        let term = a.urem(b).concat(a.srem(b));
        let other = without_remainders(term);
        assert_ne!(term, other);
        for both in 0..256 {
            let known = open.into_iter().zip([both, both >> 4].map(|it| Bits::new(4, it)));
            let [before, after] = evaluate([term, other], &known.collect());
            assert_eq!(before, after);
        }
    }

    #[test]
    fn multiplying_out_keeps_the_value() {
        let mut random = fastrand::Rng::with_seed(1);
        let open @ [a, b, c, n] = [(); 4].map(|()| variable(16));
        let choice = a.sign().select(b + c, c);
        for term in
            [(a + b) * (c - a), (a | b) * choice, ((a - b) | c) << (n & 31), choice << (n & 7)]
        {
            let other = distributed(term);
            assert_ne!(term, other);
            for _ in 0..200 {
                let known = open.map(|it| (it, Bits::new(16, random.u16(..).into())));
                let [before, after] = evaluate([term, other], &known.into_iter().collect());
                assert_eq!(before, after);
            }
        }
    }
}
