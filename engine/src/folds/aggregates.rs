//! The members of structs and arrays.

use super::forms::*;

/// A member is read from where it was written.
#[combine(predicates = [WritesIr])]
fn read_member<A: Aggregate, T: AnyType, U: AnyType>(root: T) -> T {
    match root {
        extractvalue(insertvalue(_whole @ A, x @ T, i), i) => x,
        extractvalue(insertvalue(whole @ A, _other @ U, i @ Const), j @ Const) if i != j => {
            extractvalue(whole, j)
        }
    }
}

/// A write that changes nothing, or that a later one undoes.
#[combine(predicates = [WritesIr])]
fn write_member<A: Aggregate, T: AnyType, U: AnyType>(root: A) -> A {
    match root {
        insertvalue(whole, extractvalue::<T>(whole, i), i) => whole,
        insertvalue(insertvalue(whole, old @ T, i), x @ T, i) if old.lanes() == x.lanes() => {
            insertvalue(whole, x, i)
        }
        insertvalue(
            inner @ insertvalue(insertvalue(whole, old @ T, i @ Const), y @ U, j @ Const),
            x @ T,
            i,
        ) if one_use(inner) && i != j && old.lanes() == x.lanes() => {
            insertvalue(insertvalue(whole, y, j), x, i)
        }
    }
}

/// A choice between aggregates that are only built to be read is a choice between members.
#[combine(predicates = [WritesIr])]
fn member_of_choice<A: Aggregate, T: AnyType>(root: T) -> T {
    match root {
        extractvalue(select(c, insertvalue(_a @ A, x @ T, i), insertvalue(_, y @ T, i)), i) => {
            select(c, x, y)
        }
        extractvalue(phi(e, insertvalue(_a @ A, x @ T, i), insertvalue(_, y @ T, i)), i) => {
            phi(e, x, y)
        }
    }
}
