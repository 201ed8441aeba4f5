//! The ways to spell a comparison that gives -1, 0 or 1.

use super::forms::*;

/// Each outcome has its number.
#[combine(predicates = [WritesIr], each(order = [ucmp, scmp], Less = [Ult, Slt], Greater = [Ugt, Sgt]), when = root.width() > 1)]
fn three_way_comparison<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        select(icmp(Less, x @ U, y), -1, zext(icmp(Greater | Ne, x, y)))
        | select(icmp(Greater, x @ U, y), 1, sext(icmp(Less | Ne, x, y)))
        | sub(zext(icmp(Greater, x @ U, y)), zext(icmp(Less, x, y)))
        | select(icmp(Eq, x @ U, y), 0, select(icmp(Less, x, y), -1, 1))
        | select(icmp(Eq, x @ U, y), 0, select(icmp(Greater, x, y), 1, -1)) => order(x, y),
    }
}

/// The same with the test for equality last.
#[combine(predicates = [WritesIr], each(order = [ucmp, scmp], Less = [Ult, Slt], Greater = [Ugt, Sgt]), when = root.width() > 1)]
fn three_way_from_one_end<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        select(icmp(Less, x @ U, y), -1, select(icmp(Eq, x, y), 0, 1))
        | select(icmp(Greater, x @ U, y), 1, select(icmp(Eq, x, y), 0, -1)) => order(x, y),
    }
}
