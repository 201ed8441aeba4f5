//! `select` and `freeze`.

use super::forms::*;

/// A choice that is already made.
#[combine]
fn settled_choice<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        select(true, x, _) | select(false, _, x) | select(_, x, x) => x,
        select(_, x, Poison) | select(_, Poison, x) => x,
        freeze(x) if never_poison(x) && never_undef(x) => x,
    }
}

/// `freeze` may pick any value for one that has none.
#[combine(predicates = [WritesIr])]
fn frozen_nothing<T: Int>(root: V<T>) -> V<T> {
    match root {
        freeze(Undef | Poison) => 0,
    }
}

/// Infers `npo` where it changes nothing: poison in either arm means poison in the condition.
#[combine(predicates = [WritesIr])]
fn infer_npo<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        select(c, x, y, [f @ ..])
            if !f.contains(Npo) && poison_implies(x, c) && poison_implies(y, c) =>
        {
            select(c, x, y, [Npo, f])
        }
    }
}

/// A `select npo` of truth values is plain logic.
#[combine(predicates = [WritesIr])]
fn npo_to_logic(root: I1) -> I1 {
    match root {
        select(c, x, false, [Npo]) => and(c, x),
        select(c, true, x, [Npo]) => or(c, x),
        select(c, false, x, [Npo]) if inverts_freely(c) => and(not(c), x),
        select(c, x, true, [Npo]) if inverts_freely(c) => or(not(c), x),
    }
}

/// A `select npo` of neighbouring numbers is an extension.
#[combine(predicates = [WritesIr])]
fn npo_to_arithmetic<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(c, 1, 0, [Npo]) => zext(c),
        select(c, -1, 0, [Npo]) => sext(c),
        select(c, 0, 1, [Npo]) if inverts_freely(c) => zext(not(c)),
        select(c, 0, -1, [Npo]) if inverts_freely(c) => sext(not(c)),
    }
}
