//! Single lanes that are put into vectors and taken out, and vectors that are read as other types.

use super::forms::*;

/// A lane that was just put there need not be taken out.
#[combine(predicates = [WritesIr])]
fn extract_known_lane<T: AnyType, I: Int>(root: T) -> T {
    match root {
        extractelement(insertelement(_, x, i @ I), i) => x,
        extractelement(splat(x), _i @ I) => x,
        extractelement(c @ Const, _i @ I) => const { c },
        extractelement(Poison, _i @ I) => Poison,
    }
}

/// An insertion that changes nothing, or that the next one undoes.
#[combine(predicates = [WritesIr])]
fn needless_insertion<T: AnyType, I: Int>(root: V<T>) -> V<T> {
    match root {
        insertelement(v, extractelement(v, i @ I), i) => v,
        insertelement(v, Poison, _i @ I) => v,
        insertelement(insertelement(v, _, i @ I), y, i) => insertelement(v, y, i),
    }
}

/// One lane of a lane-wise op needs only that lane of its operands.
#[combine(predicates = [WritesIr], when = one_use(whole), each(op = [add, mul, and, or, xor]))]
fn scalarize_integer<T: Int, I: Int>(root: T) -> T {
    match root {
        extractelement(whole @ op(insertelement(_, x, i @ I), v), i) => op(x, extractelement(v, i)),
        extractelement(whole @ op(splat(x), v), i @ I) => op(x, extractelement(v, i)),
    }
}

/// Two casts that keep the bits are one, or none.
#[combine(predicates = [WritesIr])]
fn merge_reshapes<T: AnyType, U: AnyType, W: AnyType>(root: V<T>) -> V<T> {
    match root {
        reshape(reshape::<U>(x @ W))
        | reshape(bitcast::<U>(x @ W))
        | bitcast(reshape::<U>(x @ W)) => reshape(x),
    }
}

/// The first lane has the low bits.
#[combine(predicates = [WritesIr])]
fn low_lane<T: Int, U: Int, I: Int>(root: T) -> T {
    match root {
        extractelement(reshape(x @ U), i @ Const::<I>) if i == 0 => trunc(x),
    }
}

/// Logic does not care where one lane ends and the next begins.
#[combine(predicates = [WritesIr], each(op = [and, or, xor]))]
fn logic_through_reshape<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        op(a @ reshape(x @ U), b @ reshape(y @ U)) if one_use(a) || one_use(b) => reshape(op(x, y)),
    }
}
