//! Shuffles and splats.

use super::forms::*;

/// Whether a mask takes no lane from the second operand of a shuffle of `x`.
fn takes_only(x: Matched<'_>, mask: Matched<'_>) -> Bits {
    mask.mask().all(|_, index| index.ult(x.lanes()))
}

/// Whether a mask takes each lane from its own place in the operand whose lanes start at `first`.
fn keeps_places(mask: Matched<'_>, first: u32) -> Bits {
    mask.mask().all(|lane, index| index.equals(first + lane))
}

/// A shuffle that leaves one operand as it is.
#[combine(predicates = [WritesIr])]
fn identity_shuffle<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        shufflevector(x, _, m) if keeps_places(m, 0) => x,
        shufflevector(x, y, m) if keeps_places(m, x.lanes()) => y,
        shufflevector(_, _, Poison) => Poison,
    }
}

/// A shuffle of one vector has it first, and poison second.
#[combine(predicates = [WritesIr])]
fn shuffle_of_one<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        shufflevector(x, _, m) if takes_only(x, m) => shufflevector(x, Poison, m),
        shufflevector(x, y, m) if m.mask().all(|_, index| index.uge(x.lanes())) => {
            shufflevector(y, Poison, const { m.mask().map(|index| index - x.lanes()) })
        }
        shufflevector(x, x, m) => shufflevector(
            x,
            Poison,
            const { m.mask().map(|it| it.ult(x.lanes()).select(it, it - x.lanes())) },
        ),
    }
}

/// Two shuffles in turn are one.
#[combine(predicates = [WritesIr])]
fn merge_shuffles<T: AnyType>(root: V<T>) -> V<T> {
    match root {
        shufflevector(inner @ shufflevector(x, y, first), Poison, second) if one_use(inner) => {
            shufflevector(x, y, const { second.mask().map(|index| first.mask().get(index)) })
        }
    }
}

/// Operands that are shuffled alike may as well be shuffled afterwards.
#[combine(predicates = [WritesIr], each(op = [add, sub, mul, and, or, xor, umin, umax, smin, smax]))]
fn shuffle_after_integer<T: Int>(root: V<T>) -> V<T> {
    match root {
        op(a @ shufflevector(x, Poison, m), b @ shufflevector(y, Poison, m), [f @ ..])
            if one_use(a) && one_use(b) && x.lanes() <= root.lanes() =>
        {
            shufflevector(op(x, y, [f]), Poison, m)
        }
    }
}

/// An op on two splats is done once.
#[combine(predicates = [WritesIr], each(op = [add, sub, mul, and, or, xor]))]
fn splat_after_integer<T: Int>(root: V<T>) -> V<T> {
    match root {
        op(a @ splat(x), b @ splat(y)) if one_use(a) && one_use(b) => splat(op(x, y)),
    }
}

/// Values that are shuffled alike may be compared first.
#[combine(predicates = [WritesIr])]
fn shuffle_after_comparison<T: Int>(root: V<I1>) -> V<I1> {
    match root {
        icmp(p, a @ shufflevector(x @ T, Poison, m), b @ shufflevector(y, Poison, m))
            if one_use(a) && one_use(b) && x.lanes() <= root.lanes() =>
        {
            shufflevector(icmp(p, x, y), Poison, m)
        }
    }
}
