//! Expands the arithmetic that needs a loop, which no rewrite rule can build: exact float
//! remainders, and division of integers wider than 64 bits. It takes a scalarized body, and
//! replaces each such op by long division, a bit at a time.

use std::convert::Infallible;

use eggfold_engine::ir::{Body, Type, Value, ValueId};
use eggfold_engine::op::{Flags, Op};
use eggfold_engine::op_prelude::{Ne, Oge, Olt, One, Sgt, Uge};
use eggfold_engine::ops::*;
use eggfold_engine::semantics::Bits;
use eggfold_engine::transform::{Builder, expand_each};

const DIVISIONS: [Op; 4] = [udiv::OP, urem::OP, sdiv::OP, srem::OP];

/// Rewrites a scalarized body.
pub(super) fn expand(body: &mut Body) {
    if !body.values.iter().any(|value| needs_loop(body, value)) {
        return;
    }
    let Ok(()) = expand_each::<Infallible>(body, |builder, id| {
        Ok(match (builder[id].op(), &builder[id].operands[..]) {
            _ if !needs_loop(builder, &builder[id]) => None,
            (Some(op), &[x, y]) if op == frem::OP => Some(remainder(builder, x, y)),
            (Some(op), &[x, y]) => Some(division(builder, op, x, y)),
            _ => None,
        })
    });
}

fn needs_loop(body: &Body, value: &Value) -> bool {
    let is_shift =
        || body[value.operands[1]].bits().is_some_and(|divisor| divisor.is_power_of_two());
    match value.op() {
        Some(op) if op == frem::OP => !value.flags.contains(Flags::AFN),
        Some(op) => value.ty.scalar_bits() > 64 && DIVISIONS.contains(&op) && !is_shift(),
        None => false,
    }
}

/// Emits a loop over values that start as `initial`. `round` gives their next values and whether to
/// go on; the last of those are the result.
fn repeat<const N: usize>(
    builder: &mut Builder,
    initial: [ValueId; N],
    round: impl FnOnce(&mut Builder, [ValueId; N]) -> ([ValueId; N], ValueId),
) -> [ValueId; N] {
    let (before, header, after) = (builder.block, builder.add_block(), builder.add_block());
    builder.jump(header);
    builder.block = header;
    let phis = initial.map(|value| builder.phi(builder[value].ty, &[(before, value)]));
    let (next, goes_on) = round(builder, phis);
    phis.into_iter().zip(next).for_each(|(phi, value)| builder.add_incoming(phi, header, value));
    builder.branch(goes_on, header, after);
    builder.block = after;
    next
}

fn division(builder: &mut Builder, op: Op, x: ValueId, y: ValueId) -> ValueId {
    let (ty, none) = (builder[x].ty, Flags::NONE);
    let (is_signed, top) = (op == sdiv::OP || op == srem::OP, u128::from(ty.scalar_bits() - 1));
    let (zero, rounds) = (builder.bits(ty, 0), builder.word(ty.scalar_bits()));
    let with_sign = |builder: &mut Builder, value, of| {
        if !is_signed {
            return value;
        }
        let sign = builder.binary_with(ashr::OP, none, of, top);
        let flipped = builder.binary(xor::OP, none, value, sign);
        builder.binary(sub::OP, none, flipped, sign)
    };
    let (dividend, divisor) = (with_sign(builder, x, x), with_sign(builder, y, y));
    // Each round shifts one bit of the dividend into the remainder, and one bit of the quotient
    // into the place that this frees. After `n` rounds the remainder has at most `n` bits, so it
    // cannot overflow.
    let [quotient, rest, _] =
        repeat(builder, [dividend, zero, rounds], |builder, [digits, rest, left]| {
            let (doubled, next_bit) = (
                builder.binary(add::OP, none, rest, rest),
                builder.binary_with(lshr::OP, none, digits, top),
            );
            let rest = builder.binary(or::OP, none, doubled, next_bit);
            let (fits, less) =
                (builder.compare(Uge, rest, divisor), builder.binary(sub::OP, none, rest, divisor));
            let (digits, digit) =
                (builder.binary(add::OP, none, digits, digits), builder.resize(fits, ty));
            let left = builder.binary_with(sub::OP, none, left, 1);
            let next = [
                builder.binary(or::OP, none, digits, digit),
                builder.select(fits, less, rest),
                left,
            ];
            (next, builder.compare_with(Ne, left, 0))
        });
    if op == urem::OP || op == srem::OP {
        return with_sign(builder, rest, x);
    }
    let signs = builder.binary(xor::OP, none, x, y);
    with_sign(builder, quotient, signs)
}

/// The mantissas are divided, so every step is exact and none meets a denormal.
fn remainder(builder: &mut Builder, x: ValueId, y: ValueId) -> ValueId {
    let (ty, none) = (builder[x].ty, Flags::NONE);
    if ty == Type::F16 {
        let [x, y] = [x, y].map(|half| builder.op(fpext::OP, Type::F32, &[half]));
        let exact = remainder(builder, x, y);
        return builder.op(fptrunc::OP, ty, &[exact]);
    }
    let compare = |builder: &mut Builder, predicate: u128, a, b| {
        let predicate = builder.bits(Type::FLOAT_CONDITION, predicate);
        builder.op(fcmp::OP, Type::I1, &[predicate, a, b])
    };
    let magnitudes = [x, y].map(|value| builder.op(fabs::OP, ty, &[value]));
    let [dividend, divisor] = magnitudes.map(|value| builder.op(frexp_mantissa::OP, ty, &[value]));
    let exponents = magnitudes.map(|value| builder.op(frexp_exponent::OP, Type::I32, &[value]));
    let rounds = builder.binary(sub::OP, none, exponents[0], exponents[1]);
    let [doubled, _] = repeat(builder, [dividend, rounds], |builder, [rest, left]| {
        let (fits, less) = (
            compare(builder, Oge.code(), rest, divisor),
            builder.binary(fsub::OP, none, rest, divisor),
        );
        let rest = builder.select(fits, less, rest);
        let next = [
            builder.binary(fadd::OP, none, rest, rest),
            builder.binary_with(sub::OP, none, left, 1),
        ];
        (next, builder.compare_with(Sgt, left, 0))
    });
    let exponent = builder.binary_with(sub::OP, none, exponents[1], 1);
    let rest = builder.op(ldexp::OP, ty, &[doubled, exponent]);
    let rest = builder.binary(copysign::OP, none, rest, x);

    let [zero, infinity, nan] = [0.0, f64::INFINITY, f64::NAN].map(|value| {
        builder.bits(ty, Bits::float(ty.scalar_bits(), value).known().unwrap_or_default())
    });
    let is_smaller = compare(builder, Olt.code(), magnitudes[0], magnitudes[1]);
    let (is_finite, divides) = (
        compare(builder, Olt.code(), magnitudes[0], infinity),
        compare(builder, One.code(), y, zero),
    );
    // A dividend that is its own remainder is flushed like any other result.
    let whole = builder.op(canonicalize::OP, ty, &[x]);
    let (is_defined, result) = (
        builder.binary(and::OP, none, is_finite, divides),
        builder.select(is_smaller, whole, rest),
    );
    builder.select(is_defined, result, nan)
}
