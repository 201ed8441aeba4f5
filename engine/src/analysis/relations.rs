//! The facts that are worked out on demand, each with the promise that the prover takes from it.

use super::bounds::{DEPTH, bounds, has_one_bit_at_most, is_nonzero};
use super::order::{implied, outcomes};
use super::{poison, substitution};
use crate::graph::{Graph, Id};
use crate::op::condition::names::*;
use crate::rule::{Fact, Matched, Witness};
use crate::semantics::Bits;

/// A promise about bits holds only if none of the values is poison.
pub(super) fn unless_poison(values: &[Witness], promise: Bits) -> Bits {
    values.iter().fold(promise, |promise, witness| promise | witness.value.poison)
}

/// Declares truth-valued facts: how the graph answers, and what a yes says of the values' bits.
macro_rules! truths {
    ($($(#[$doc:meta])* $name:ident($($x:ident),*) = |$graph:ident| $answer:expr => $promise:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name($($x: Matched<'_>),*) -> Bits {
            static FACT: Fact = Fact::truth(
                stringify!($name),
                |$graph, classes| {
                    let &[$($x),*] = classes else { return Bits::FALSE };
                    $answer.into()
                },
                |yes, values| {
                    let [$($x),*] = values else { return Bits::TRUE };
                    $(let $x = $x.value.bits;)*
                    yes.implies(unless_poison(values, $promise))
                },
            );
            FACT.ask([$($x),*])
        }
    )*};
}

fn holds(graph: &Graph, code: u128, a: Id, b: Id) -> bool {
    outcomes(graph, a, b).decide(code) == Some(true)
}

truths! {
    /// Whether `x` is known not to be zero.
    nonzero(x) = |graph| is_nonzero(graph, x, DEPTH) => x.differs(0);
    /// Whether `x` is known to be a power of two, or zero.
    power_of_two_or_zero(x) = |graph| has_one_bit_at_most(graph, x, DEPTH) => (x & (x - 1)).equals(0);
    /// Whether `x` is known to be at most `y`, unsigned.
    known_ule(x, y) = |graph| holds(graph, Ule.code(), x, y) => x.ule(y);
    /// Whether `x` is known to be below `y`, unsigned.
    known_ult(x, y) = |graph| holds(graph, Ult.code(), x, y) => x.ult(y);
    /// Whether `x` is known to be at most `y`, signed.
    known_sle(x, y) = |graph| holds(graph, Sle.code(), x, y) => x.sle(y);
    /// Whether the condition `b` holds wherever `a` does.
    implies(a, b) = |graph| implied(graph, a, true, b, DEPTH) == Some(true) => !a | b;
    /// Whether the condition `b` fails wherever `a` holds.
    excludes(a, b) = |graph| implied(graph, a, true, b, DEPTH) == Some(false) => !a | !b;
    /// Whether the condition `b` holds wherever `a` fails.
    completes(a, b) = |graph| implied(graph, a, false, b, DEPTH) == Some(true) => a | b;
    /// Whether the condition `b` fails wherever `a` does.
    subsumes(a, b) = |graph| implied(graph, a, false, b, DEPTH) == Some(false) => a | !b;
}

macro_rules! limits {
    ($($(#[$doc:meta])* $name:ident = $order:ident.$end:tt, $holds:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(x: Matched<'_>) -> Bits {
            static FACT: Fact = Fact::wide(
                stringify!($name),
                |graph, x| {
                    let limit = bounds(graph, x[0], DEPTH).$order.$end;
                    crate::semantics::IntoBits::into_bits(limit, graph.facts(x[0]).width().max(1))
                },
                |limit, x| unless_poison(x, x[0].value.bits.$holds(limit)),
            );
            FACT.ask([x])
        }
    )*};
}

limits! {
    /// The least value that `x` may have, unsigned.
    least_unsigned = unsigned.0, uge;
    /// The greatest value that `x` may have, unsigned.
    greatest_unsigned = unsigned.1, ule;
    /// The least value that `x` may have, signed.
    least_signed = signed.0, sge;
    /// The greatest value that `x` may have, signed.
    greatest_signed = signed.1, sle;
}

/// Whether `b` is poison wherever `a` is.
pub fn poison_implies(a: Matched<'_>, b: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::truth(
        "poison_implies",
        |graph, x| poison::poison_implies(graph, x[0], x[1], DEPTH).into(),
        |yes, x| (yes & x[0].value.poison).implies(x[1].value.poison),
    );
    FACT.ask([a, b])
}

fn refines(given: Bits, x: &[Witness]) -> Bits {
    let is_same = match x[1].pointer.zip(x[2].pointer) {
        Some((arm, other)) => arm.allows(other),
        None => x[1].value.bits.equals(x[2].value.bits),
    };
    given.implies(unless_poison(&x[..2], !x[2].value.poison & is_same))
}

/// Whether `other` can stand for `arm` wherever `condition` holds.
pub fn stands_in_if(condition: Matched<'_>, arm: Matched<'_>, other: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::truth(
        "stands_in_if",
        |graph, x| substitution::refines_where(graph, x[0], true, x[1], x[2]).into(),
        |yes, x| refines(yes & x[0].value.bits, x),
    );
    FACT.ask([condition, arm, other])
}

/// Whether `other` can stand for `arm` wherever `condition` fails.
pub fn stands_in_unless(condition: Matched<'_>, arm: Matched<'_>, other: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::truth(
        "stands_in_unless",
        |graph, x| substitution::refines_where(graph, x[0], false, x[1], x[2]).into(),
        |yes, x| refines(yes & !x[0].value.bits, x),
    );
    FACT.ask([condition, arm, other])
}

/// Whether the float `x` is known to be in none of these classes of `llvm.is.fpclass`.
pub fn never_in(x: Matched<'_>, classes: u16) -> Bits {
    static FACT: Fact = Fact::wide(
        "float_classes",
        |graph, x| Bits::new(graph.facts(x[0]).width().max(1), graph.facts(x[0]).classes.into()),
        |mask, x| unless_poison(x, (x[0].value.bits.float_class() & mask.zext(10)).differs(0)),
    );
    (FACT.ask([x]) & u32::from(classes)).equals(0)
}
