//! Rules about lanes, widths, pointers and memory. `verify` must refute each that is named `wrong_`,
//! and prove each that is named `right_`.

use eggfold::amdgpu::prelude::*;

#[combine]
fn wrong_shuffles<T: Int>(root: T) -> T {
    match root {
        shufflevector(a, Poison, _mask) => a,
        shufflevector(_, Poison, _) => 42,
        shufflevector(a, Undef, _) => a,
        shufflevector(shufflevector(a, Poison, m), Poison, m) => a,
        shufflevector(a, b, m) => shufflevector(b, a, m),
        shufflevector(a, _, [1, 0]) => a,
        shufflevector(a, _, m) if m.mask().all(|lane, index| index.ule(lane)) => a,
        udiv(shufflevector(x, Poison, m), shufflevector(y, Poison, m)) => {
            shufflevector(udiv(x, y), Poison, m)
        }
        add(shufflevector(x, Poison, m), c @ Const) if c == 1 => shufflevector(x, Poison, m),
    }
}

#[combine]
fn wrong_lanes<T: Int, I: Int>(root: T) -> T {
    match root {
        extractelement(insertelement(_, x, _i @ I), _j @ I) => x,
        extractelement(insertelement(v, _, _i @ I), j @ I) => extractelement(v, j),
        insertelement(v, _, _i @ I) => v,
        insertelement(Poison, x, _i @ I) => insertelement(Undef, 0, literal::<I32>(0)),
        extractelement(v, _i @ I) => extractelement(v, literal::<I32>(0)),
    }
}

/// Right for short vectors only.
#[combine]
fn wrong_for_long_vectors<T: Int>(root: T) -> T {
    match root {
        extractelement(_, i @ Const::<I32>) if i > 19 => Poison,
        add(x, 1) if root.lanes() == 23 => x,
        reduce_add(v @ splat(x)) => mul(x, const { v.lanes() % 16 }),
    }
}

#[combine]
fn wrong_reductions<T: Int>(root: T) -> T {
    match root {
        reduce_add(splat(x)) => x,
        reduce_umax(add(v, 1)) => add(reduce_umax(v), 1),
    }
}

/// Carries and poison cross the ends of lanes.
#[combine]
fn wrong_reshapes<T: Int, U: Int>(root: T) -> T {
    match root {
        reshape(add(reshape::<U>(x @ T), reshape(y @ T))) => add(x, y),
        reshape(shl(reshape::<U>(x @ T), 1)) => shl(x, 1),
        add(reshape(x @ U), reshape(y @ U)) => reshape(add(x, y)),
    }
}

/// A scalar condition chooses once for all lanes.
#[combine]
fn wrong_for_a_scalar_condition<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(Undef, x, y) if never_poison(x) && never_poison(y) => umin(x, y),
    }
}

#[combine]
fn wrong_at_some_widths<T: Int>(root: V<T>) -> V<T> {
    match root {
        fshl(x, y, and(n, c @ Const)) if c == root.width() - 1 && root.width() > 4 => fshl(x, y, n),
        and(ctpop(x), 127) => ctpop(x),
        lshr(ctlz(_, false), 7) if root.width() > 7 => 0,
        add(x, 1) if root.width() == 77 => x,
        xor(x, c @ Const) if root.width() == 93 && c == Bits::sign_mask(93) >> 11 => x,
        and(x, c @ Const) if c == u64::MAX => x,
    }
}

#[combine]
fn wrong_at_one_pair_of_widths<T: Int, U: Int>(root: V<T>) -> V<T> {
    match root {
        sext(x @ U) if x.width() == 11 && root.width() == 45 => zext(not(x)),
    }
}

#[combine]
fn wrong_computed_type<T: Int>(root: V<T>) -> V<T> {
    match root {
        trunc(lshr(mul(sext::<Wide<T>>(x @ T), sext(y @ T)), 1)) => lshr(mul(x, y), 1),
    }
}

#[combine]
fn wrong_conditional_flag<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(add(x, a @ Const, [Nsw]), b @ Const, [Nsw]) => add(
            x,
            const { a + b },
            [if !a.uadd_overflows(b) {
                Nsw
            }],
        ),
    }
}

/// A pointer is more than its address, and may be wider or narrower than an integer.
#[combine]
fn wrong_pointers<P: Pointer, T: Int>(root: P) -> P {
    match root {
        inttoptr(ptrtoint::<T>(p @ P)) => p,
        inttoptr(address @ ptrtoint::<T>(p @ P)) if address.width() == p.address_width() => p,
        select(icmp(Eq, p, q), p, q) => q,
        getelementptr(p, i @ T, s) => getelementptr(p, i, s, [Inbounds]),
        getelementptr(getelementptr(p, i @ T, s), j @ T, s) => getelementptr(p, add(i, j), s),
    }
}

#[combine]
fn wrong_address<T: Int, P: Pointer>(root: T) -> T {
    match root {
        ptrtoint(inttoptr::<P>(x @ T)) => x,
        ptrtoint(inttoptr::<P>(x @ T)) if x.width() <= 64 => x,
    }
}

#[combine]
fn wrong_loads<T: Int, U: Int, P: Pointer>(root: T) -> T {
    match root {
        load(store(_, _p @ P, x @ T, _), _q @ P, _) => x,
        load(store(m, _p @ P, _x @ U, _), q @ P, a) => load(m, q, a),
        load(m, p @ P, _) => load(m, p, 16),
        load(store(_, p @ P, x @ U, _), p, _) => zext(x),
        select(c, load(m, p @ P, a), 0) => and(sext(c), load(m, p, a)),
    }
}

#[combine]
fn wrong_stores<T: Int, U: Int, P: Pointer>(root: Memory) -> Memory {
    match root {
        store(m, _p @ P, _x @ T, _) => m,
        store(store(m, p @ P, _x @ T, _), p, y @ U, a) => store(m, p, y, a),
        store(store(m, p @ P, x @ T, a), q @ P, y @ T, b) => store(store(m, q, y, b), p, x, a),
    }
}

#[combine]
fn wrong_members<T: Int, A: Aggregate>(root: T) -> T {
    match root {
        extractvalue(insertvalue(_a @ A, x @ T, _), _) => x,
        extractvalue(insertvalue(_a @ A, x @ T, i @ Const), j @ Const) if (i & 7) == (j & 7) => x,
        phi(_, x, _) => x,
        phi(e, x, y) => phi(e, y, x),
    }
}

/// A lane whose source is out of reach keeps the first operand, but the others do not.
#[select]
fn wrong_with_a_poison_operand(root: I32) -> I32 {
    match root {
        dpp_move(Poison, _, _) => 42,
    }
}

#[combine]
fn right_shuffles<T: Int>(root: V<T>) -> V<T> {
    match root {
        add(shufflevector(x, Poison, m), shufflevector(y, Poison, m)) => {
            shufflevector(add(x, y), Poison, m)
        }
        shufflevector(shufflevector(x, Poison, [1, 0]), Poison, [1, 0]) if x.lanes() == 2 => x,
        shufflevector(x, y, [0, 5, Poison, 7]) if x.lanes() == 4 => {
            select([true, false, true, false], x, y)
        }
    }
}

#[combine]
fn right_on_float_lanes<T: Float, I: Int>(root: T) -> T {
    match root {
        extractelement(fmul(v, c @ Const), i @ I) => fmul(extractelement(v, i), const { c }),
        fadd(shufflevector(x, Poison, m), shufflevector(y, Poison, m)) => {
            shufflevector(fadd(x, y), Poison, m)
        }
        fneg(shufflevector(x, Poison, m)) => shufflevector(fneg(x), Poison, m),
    }
}

#[combine]
fn right_scalarize<T: Int, I: Int>(root: T) -> T {
    match root {
        extractelement(add(v, c @ Const), i @ I) => add(extractelement(v, i), const { c }),
        extractelement(mul(v, w), i @ Const::<I>) => {
            mul(extractelement(v, i), extractelement(w, i))
        }
    }
}

#[combine]
fn right_extract_inserted<T: AnyType, I: Int>(root: T) -> T {
    match root {
        extractelement(insertelement(_, x, i @ I), i) => x,
    }
}

#[combine]
fn right_saturating_add<T: Int>(root: V<T>) -> V<T> {
    match root {
        select(uadd_overflows(x, y), -1, add(x, y)) => uadd_sat(x, y),
    }
}

#[combine]
fn right_average<T: Int>(root: V<T>) -> V<T> {
    match root {
        trunc(lshr(add(zext::<Wide<T>>(x @ T), zext(y @ T)), 1))
            if x.width() > 1 && never_undef(x) && never_undef(y) =>
        {
            add(and(x, y), lshr(xor(x, y), 1))
        }
    }
}

#[combine]
fn right_sign_of_float<T: Float>(root: V<T>) -> V<T> {
    match root {
        fneg(fabs(x)) => bitcast(or(bitcast::<IntOf<T>>(x), const { Bits::sign_mask(x.width()) })),
    }
}

#[combine]
fn right_conditional_flag<T: Int>(root: V<T>) -> V<T> {
    match root {
        sub(x, c @ Const, [Nsw]) if !is_constant(x) => add(
            x,
            const { -c },
            [if c != Bits::sign_mask(c.width()) {
                Nsw
            }],
        ),
        not(neg(x, [Nsw])) => add(x, -1),
    }
}

#[combine]
fn right_address<T: Int, P: Pointer>(root: T) -> T {
    match root {
        ptrtoint(p @ inttoptr::<P>(x @ T)) if x.width() <= p.address_width() => x,
    }
}

#[combine]
fn right_loads<T: AnyType, U: AnyType, P: Pointer>(root: T) -> T {
    match root {
        load(store(_, p @ P, x @ T, _), p, _) => x,
        load(store(m, p @ P, x @ U, _), q @ P, a) if no_alias(p, x, q, root) => load(m, q, a),
        load(m, p @ P, a @ Const) if a < 8 && is_aligned(p, 8) => load(m, p, 8),
    }
}

#[combine]
fn right_stores<T: AnyType, P: Pointer>(root: Memory) -> Memory {
    match root {
        store(m, p @ P, load::<T>(m, p, _), _) => m,
        store(store(m, p @ P, x @ T, _), p, y @ T, a) if x.size() <= y.size() => store(m, p, y, a),
    }
}

#[combine]
fn right_steps<P: Pointer>(root: P) -> P {
    match root {
        getelementptr(getelementptr(p, i @ I64, s), j @ I64, s) => getelementptr(p, add(i, j), s),
    }
}

#[combine]
fn right_members<T: Int, A: Aggregate>(root: T) -> T {
    match root {
        extractvalue(insertvalue(_a @ A, x @ T, i), i) => x,
        extractvalue(insertvalue(a @ A, _x @ T, i @ Const), j @ Const) if i != j => {
            extractvalue(a, j)
        }
        phi(e, add(x, z), add(y, z)) => add(phi(e, x, y), z),
    }
}
