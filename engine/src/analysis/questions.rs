//! The facts that guards ask for, each with the promise that the prover takes from it.

use super::relations::unless_poison;
use crate::rule::{Fact, Matched};
use crate::semantics::Bits;

/// Whether `x` is never poison.
pub fn never_poison(x: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::truth(
        "never_poison",
        |graph, x| graph.facts(x[0]).never_poison.into(),
        |yes, x| yes.implies(!x[0].value.poison),
    );
    FACT.ask([x])
}

/// Whether `x` is the same at every use.
pub fn never_undef(x: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::truth(
        "never_undef",
        |graph, x| graph.facts(x[0]).never_undef.into(),
        |yes, x| yes.implies(!x[0].undef),
    );
    FACT.ask([x])
}

/// Whether at most one instruction uses `x`. It promises nothing, but says where a rule pays.
pub fn one_use(x: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::hint("one_use", |graph, x| (graph.uses(x[0]) <= 1).into());
    FACT.ask([x])
}

/// Whether `x` is a constant of any kind, such as a vector whose lanes differ. It promises nothing.
pub fn is_constant(x: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::hint("is_constant", |graph, x| graph.node(x[0]).is_constant().into());
    FACT.ask([x])
}

/// The bits of `x` that are known to be clear.
pub fn known_zeros(x: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::wide(
        "known_zeros",
        |graph, x| Bits::new(graph.facts(x[0]).width().max(1), graph.facts(x[0]).zeros),
        |zeros, x| unless_poison(x, (x[0].value.bits & zeros).equals(0)),
    );
    FACT.ask([x])
}

/// The bits of `x` that are known to be set.
pub fn known_ones(x: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::wide(
        "known_ones",
        |graph, x| Bits::new(graph.facts(x[0]).width().max(1), graph.facts(x[0]).ones),
        |ones, x| unless_poison(x, (x[0].value.bits & ones).equals(ones)),
    );
    FACT.ask([x])
}

/// How many of the highest bits of `x` are known to be the same; at least one.
pub fn sign_bits(x: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::wide(
        "sign_bits",
        |graph, x| Bits::new(graph.facts(x[0]).width().max(1), graph.facts(x[0]).sign_bits.into()),
        |count, x| {
            let (bits, spare) = (x[0].value.bits, count - 1);
            spare.ule(bits.width() - 1) & unless_poison(x, (bits << spare).ashr(spare).equals(bits))
        },
    );
    FACT.ask([x])
}

/// An unsigned bound on `x`.
pub fn unsigned_max(x: Matched<'_>) -> Bits {
    !known_zeros(x)
}

/// Whether `x` is known to be an unsigned number of so many bits.
pub fn fits_unsigned(x: Matched<'_>, bits: u32) -> Bits {
    if bits >= x.width() { Bits::TRUE } else { (unsigned_max(x) >> bits).equals(0) }
}

/// Whether `x` is known to be a signed number of so many bits.
pub fn fits_signed(x: Matched<'_>, bits: u32) -> Bits {
    if bits >= x.width() { Bits::TRUE } else { sign_bits(x).ugt(x.width() - bits) }
}

/// Whether the sign bit of `x` is known to be clear.
pub fn nonnegative(x: Matched<'_>) -> Bits {
    known_zeros(x).sign()
}

/// Whether `x` and `y` are known to have no set bit in common.
pub fn no_common_bits(x: Matched<'_>, y: Matched<'_>) -> Bits {
    (known_zeros(x) | known_zeros(y)).equals(-1)
}
