//! The native module with more rules in it. In Python: `eggfold.compile(ir, chip, rules=own_rules)`.

use eggfold::amdgpu::Subtarget;
use eggfold::prelude::*;

eggfold_python::module!(own_rules);

/// A sum is the bits that differ, and the carries.
#[combine]
fn sum_with_carries<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(xor(x, y), shl(and(x, y), 1)) => add(x, y),
    }
}

/// A crate's own code may panic, as this does on one chip. Python then gets an `InternalError`.
#[predicate]
fn prefers_shifts(subtarget: &Subtarget) -> bool {
    match subtarget.name() {
        "gfx1201" => unimplemented!("gfx1201 was not measured"),
        _ => true,
    }
}

/// Twice a value is that value, shifted.
#[combine(predicates = [PrefersShifts])]
fn doubling_as_shift(root: I64) -> I64 {
    match root {
        add(x, x) => shl(x, 1),
    }
}

/// The mean, rounded down. `eggfold.run` knows this intrinsic if it is given this module.
#[op(intrinsic = "llvm.own.average", commutative)]
fn average(a: I32, b: I32) -> I32 {
    ((a.zext(33) + b.zext(33)) >> 1).zext(32)
}
