//! Comparisons that look at a few bits, and their `and` and `or`.

use super::forms::*;
use crate::graph::{Graph, Id};

/// Bits are tested where they are, and at the width that they have.
#[combine(predicates = [WritesIr], when = p.is_equality())]
fn tested_in_place<T: Int, U: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, and(zext::<T>(x @ U), m @ Const), c @ Const) if (c >> x.width()) == 0 => {
            icmp(p, and(x, const { m }), const { c })
        }
        icmp(p @ Const, and(x @ T, m @ Const), zext(y @ U))
            if m == Bits::ones(y.width()).zext(x.width()) =>
        {
            icmp(p, trunc(x), y)
        }
        icmp(p @ Const, t @ trunc::<U>(lshr(x @ T, n @ Const)), c @ Const)
            if n <= x.width() - t.width() =>
        {
            icmp(
                p,
                and(x, const { Bits::ones(t.width()).zext(x.width()) << n }),
                const { c.zext(x.width()) << n },
            )
        }
        icmp(p @ Const, and(or(lshr(x @ T, n), x), 1), 0) if is_constant(n) => {
            icmp(p, and(x, or(shl(1, n), 1)), 0)
        }
        icmp(p @ Const, and(not(x @ T), m), 0) if power_of_two_or_zero(m) && nonzero(m) => {
            icmp(const { p.inverse() }, and(x, m), 0)
        }
    }
}

/// A single bit that is shifted by a variable reaches a mask at one amount.
#[combine(predicates = [WritesIr], when = a.is_power_of_two() && m.is_power_of_two())]
fn wandering_bit<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(lshr(shl(a @ Const, x), n @ Const), m @ Const)
            if ((m << n) >> n) == m && (m << n) >= a =>
        {
            select(icmp(Eq, x, const { m.log2() + n - a.log2() }), m, 0)
        }
    }
}

/// A choice by one bit between constants that differ in it.
#[combine(predicates = [WritesIr])]
fn constants_by_bit<T: Int>(root: V<T>) -> V<T> {
    match root {
        if_equal(b @ T, 0, p @ Const, q @ Const)
            if (p ^ q).is_power_of_two() && unsigned_max(b) == (p ^ q) =>
        {
            xor(b, p)
        }
        if_equal(and(x @ T, m @ Const), 0, p @ Const, -1) if m.is_power_of_two() && p == !m => {
            or(x, p)
        }
    }
}

/// Two bits are moved to the bottom and tested at once.
#[combine(predicates = [WritesIr], each(join = [and, or], Holds = [Ne, Eq]))]
fn join_single_bits<T: Int>(root: I1) -> I1 {
    match root {
        join(icmp(Holds, and(x @ T, shl(1, n)), 0), icmp(Holds, and(y @ T, m @ Const), 0))
            if m.is_power_of_two() =>
        {
            icmp(Holds, and(and(lshr(x, n), lshr(y, const { m.log2() })), 1), 0)
        }
    }
}

/// The values that a comparison looks at, under a mask if it has one.
fn subjects(graph: &Graph, class: Id) -> &[Id] {
    let node = graph.node(class);
    match node.operands() {
        [_, left, _] if node.op() == icmp::OP && graph.node(*left).op() == and::OP => {
            graph.node(*left).operands()
        }
        _ => &[],
    }
}

/// Whether two comparisons test masked bits of one value, and so may join.
fn test_one_value(a: Matched<'_>, b: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::hint("test_one_value", |graph, x| {
        let is_shared =
            |id: &Id| !graph.node(*id).is_constant() && subjects(graph, x[1]).contains(id);
        subjects(graph, x[0]).iter().any(is_shared).into()
    });
    FACT.ask([a, b])
}

/// Two tests of one value are brought together past a third condition.
#[combine(predicates = [WritesIr], when = test_one_value(b, c) && !test_one_value(a, c), each(join = [and, or], lazy = [and_then, or_else]))]
fn gather_bit_tests(root: I1) -> I1 {
    match root {
        join(join(a, b), c) => join(a, join(b, c)),
        join(lazy(a, b), c) => lazy(a, join(b, c)),
        join(lazy(b, a), c) => lazy(join(b, c), a),
    }
}

/// A test of the whole value may settle a test of some of its bits.
#[combine(predicates = [WritesIr])]
fn settled_bit_test<T: Int>(root: I1) -> I1 {
    match root {
        any(icmp(Eq, and(x @ T, m @ Const), a @ Const), icmp(Eq, x, b @ Const)) if (b & m) == a => {
            icmp(Eq, and(x, m), a)
        }
        any(icmp(Eq, and(x @ T, m @ Const), 0), icmp(Ult, x, b @ Const))
            if b.is_power_of_two() && (m & (b - 1)) == 0 =>
        {
            icmp(Eq, and(x, m), 0)
        }
        both(icmp(Ne, and(x @ T, m @ Const), 0), icmp(Ugt, x, b @ Const))
            if b.is_low_mask() && (m & b) == 0 =>
        {
            icmp(Ne, and(x, m), 0)
        }
    }
}
