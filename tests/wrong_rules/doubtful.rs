//! Rules that are neither plainly right nor plainly wrong, and the sound forms of wrong ones.

use eggfold::amdgpu::prelude::*;

#[op(intrinsic = "mystery")]
fn mystery(a: I32) -> I32 {}

/// One input in four billion refutes it.
#[combine]
fn needle(root: I1) -> I1 {
    match root {
        icmp(Eq, xor(mul(x @ I32, 0x0123_4567), 0x5555), 0x0bad_cafe) => false,
    }
}

/// It never fires.
#[combine]
fn impossible_guard<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(x, c @ Const) if c == 1 && c == 2 && root.width() > 1 => x,
    }
}

/// Nothing says what the op does.
#[combine]
fn op_without_meaning(root: I32) -> I32 {
    match root {
        mystery(x) => x,
    }
}

/// The solver cannot see into the guard.
#[combine]
fn plain_rust<T: Int>(root: V<T>) -> V<T> {
    match root {
        urem(x, c @ Const)
            if let Some(value) = c.known()
                && value.is_power_of_two() =>
        {
            and(x, const { value - 1 })
        }
    }
}

/// The flags allow the different rounding.
#[combine(approximate)]
fn flagged_reassociation<T: Float>(root: V<T>) -> V<T> {
    match root {
        fadd(fadd(x, y, [Reassoc]), z, [Reassoc]) => fadd(x, fadd(y, z)),
    }
}

/// Frozen, the other arm is harmless.
#[combine]
fn mended_select_as_frozen_and(root: I1) -> I1 {
    match root {
        select(c, x, false) => and(c, freeze(x)),
    }
}

/// Both uses see one value.
#[combine]
fn mended_doubling<T: Int>(root: V<T>) -> V<T> {
    match root {
        shl(x, 1) if never_undef(x) => add(x, x),
    }
}

/// The sign of a zero is free.
#[combine]
fn mended_negated_sum(root: F16) -> F16 {
    match root {
        fneg(fadd(x, y, [Nsz])) => fadd(fneg(x), fneg(y)),
    }
}

/// IR need not flush a denormal or quiet a NaN.
#[combine]
fn mended_product_with_one(root: F16) -> F16 {
    match root {
        fmul(x, 1.0) => x,
    }
}

/// Some value of the undef makes it so.
#[combine]
fn mended_undef_operand<T: Int>(root: V<T>) -> V<T> {
    match root {
        xor(_, Undef) => 0,
    }
}

/// It holds both ways.
#[combine]
fn mended_de_morgan<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(xor(x, -1), xor(y, -1)) => xor(or(x, y), -1),
    }
}

/// Each side refines the other.
#[combine(equal)]
fn mended_complement<T: Int>(root: V<T>) -> V<T> {
    match root {
        sub(-1, x) => xor(x, -1),
    }
}

/// The first arm takes all that the second would.
#[legalize(first)]
fn redundant_after_catch_all(root: I8) -> I8 {
    match root {
        bitreverse(x) => bitreverse(freeze(x)),
        bitreverse(bitreverse(x)) => x,
    }
}

/// Combines do not see instructions.
#[combine]
fn redundant_machine_pattern(root: I32) -> I32 {
    match root {
        v_not_b32(v_not_b32(x)) => x,
    }
}

/// Commutation already covers the second arm.
#[combine]
fn redundant_mirror_image(root: I8) -> I8 {
    match root {
        umax(x, 77) => umax(x, 78),
        umax(77, y) => umax(y, 78),
    }
}

/// Rust's own `==` takes one branch for all symbolic constants, so the other would go unproved.
#[combine]
fn plain_equality(root: I32) -> I32 {
    match root {
        sub(add(x, a @ Const), b @ Const) => {
            add(x, const { if a == b { root.bits(0) } else { a - b } })
        }
    }
}

/// The flag changes no value here, but lets later rules change the rounding.
#[combine]
fn exact_with_a_new_flag(root: F32) -> F32 {
    match root {
        fsub(x, fneg(y)) => fadd(x, y, [Reassoc]),
        fadd(x, fneg(y)) => fsub(
            x,
            y,
            [if one_use(x) {
                Reassoc
            }],
        ),
    }
}

#[combine(approximate)]
fn square_by_product(root: F64) -> F64 {
    match root {
        fneg(fneg(fneg(pow(x, 2.0, [Afn])))) => fneg(fmul(x, x)),
    }
}
