//! Plain loads and stores within one run of a block.

use super::forms::*;
use crate::graph::{Graph, Id};

/// How many stores a load looks back past.
const MAX_STORES: usize = 8;

fn was_accessed(graph: &Graph, load: Id) -> bool {
    let (&[memory, address, _], ty) = (graph.node(load).operands(), graph.node(load).ty()) else {
        return false;
    };
    let before = |&memory: &Id| graph.node(memory).operands().first().copied();
    std::iter::successors(Some(memory), before).skip(1).take(MAX_STORES).any(|memory| {
        let written = graph.node(memory).operands().get(1);
        written.is_some_and(|&it| graph.find(it) == graph.find(address))
            || graph.load_of(memory, address, ty).is_some()
    })
}

/// Whether an access before the last store may have left the value of a load at hand. Without one,
/// moving the load would only lose its metadata.
fn is_at_hand(load: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::hint("is_at_hand", |graph, x| was_accessed(graph, x[0]).into());
    FACT.ask([load])
}

/// A load gives what was stored there last.
#[combine(predicates = [WritesIr])]
fn forward_store<P: Pointer, T: AnyType, U: AnyType>(root: V<T>) -> V<T> {
    match root {
        load(store(_, p @ P, x @ T, _), p, _) => x,
        load(store(m, q @ P, y @ U, _), p @ P, align)
            if is_at_hand(root) && no_alias(p, root, q, y) =>
        {
            load(m, p, align)
        }
    }
}

/// It does so as a float too.
#[combine(predicates = [WritesIr])]
fn forward_as_float<P: Pointer, F: Float, T: Int>(root: V<F>) -> V<F> {
    match root {
        load(store(_, p @ P, x @ T, _), p, _) if x.width() == root.width() => bitcast(x),
    }
}

/// And as an integer, which may be narrower.
#[combine(predicates = [WritesIr])]
fn forward_as_integer<P: Pointer, T: Int, F: Float, U: Int>(root: V<T>) -> V<T> {
    match root {
        load(store(_, p @ P, x @ F, _), p, _) if x.width() == root.width() => bitcast(x),
        load(store(_, p @ P, x @ U, _), p, _)
            if root.size() == root.width() && root.width() < x.width() =>
        {
            trunc(x)
        }
    }
}

/// A store that a later one covers is dead.
#[combine(predicates = [WritesIr])]
fn covered_store<P: Pointer, T: AnyType, U: AnyType>(root: Memory) -> Memory {
    match root {
        store(store(m, p @ P, x @ T, _), p, y @ T, align) if x.size() <= y.size() => {
            store(m, p, y, align)
        }
        store(store(store(m, p @ P, x @ T, _), q @ P, z @ U, other), p, y @ T, align)
            if x.size() <= y.size() =>
        {
            store(store(m, q, z, other), p, y, align)
        }
    }
}

/// So is one that a wider integer covers.
#[combine(predicates = [WritesIr])]
fn covered_by_integer<P: Pointer, T: Int, U: Int>(root: Memory) -> Memory {
    match root {
        store(store(m, p @ P, x @ T, _), p, y @ U, align) if x.size() <= y.size() => {
            store(m, p, y, align)
        }
    }
}

/// A store of what is there already, or of poison, need not happen.
#[combine(predicates = [WritesIr])]
fn idle_store<P: Pointer, T: AnyType, U: AnyType>(root: Memory) -> Memory {
    match root {
        store(m, p @ P, load::<T>(m, p, _), _) => m,
        store(m @ store(_, p @ P, x @ T, _), p, x, _) => m,
        store(m @ store(before, q @ P, y @ U, _), p @ P, x @ load::<T>(before, p, _), _)
            if no_alias(p, x, q, y) =>
        {
            m
        }
        store(m, _p @ P, of_type::<T>(Poison), _) => m,
    }
}

#[fragment]
fn of_type<T: AnyType>(x: T) -> T {
    x
}

/// Memory has no types, so a `bitcast` on the way to it does nothing.
#[combine(predicates = [WritesIr])]
fn store_bits<P: Pointer, T: AnyType, U: AnyType>(root: Memory) -> Memory {
    match root {
        store(m, p @ P, cast @ bitcast::<T>(x @ U), align) if one_use(cast) => {
            store(m, p, x, align)
        }
    }
}

/// Nor does one on the way from it.
#[combine(predicates = [WritesIr])]
fn load_bits<P: Pointer, T: AnyType, U: AnyType>(root: V<T>) -> V<T> {
    match root {
        bitcast(loaded @ load::<U>(m, p @ P, align)) if one_use(loaded) => load(m, p, align),
    }
}
