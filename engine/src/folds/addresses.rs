//! Addresses: `getelementptr` with one index and a stride in bytes.
//!
//! Two steps become one that is `inbounds` only if both were: within one object, the whole offset
//! is sure not to wrap.

use super::forms::*;

/// Whether a stride is positive in the width of a pointer.
fn is_stride(stride: Bits, p: Matched<'_>) -> Bits {
    stride.differs(0) & (stride >> (p.address_width() - 1)).equals(0)
}

/// A step of no bytes.
#[combine(predicates = [WritesIr])]
fn idle_step<P: Pointer, I: Int>(root: P) -> P {
    match root {
        getelementptr::<P, I>(p, 0, _) | getelementptr::<P, I>(p, _, 0) => p,
    }
}

/// The bytes that a constant index steps by, in the width of a pointer.
fn offset(index: Bits, stride: Bits, p: Matched<'_>) -> Bits {
    index.sext(p.address_width()) * stride.zext(p.address_width())
}

/// Constant steps add up, in their own stride if they have the same and else in bytes.
#[combine(predicates = [WritesIr], first)]
fn constant_steps<P: Pointer, I: Int, J: Int>(root: P) -> P {
    match root {
        getelementptr::<P, I>(
            q @ getelementptr::<P, I>(p, a @ Const, s @ Const, [Inbounds]),
            b @ Const,
            s,
            [Inbounds],
        ) if one_use(q) && is_stride(s, p) && !a.sadd_overflows(b) => {
            getelementptr::<P, I>(p, const { a + b }, s, [Inbounds])
        }
        getelementptr::<P, I>(q @ getelementptr::<P, I>(p, a @ Const, s), b @ Const, s)
            if one_use(q) && !a.sadd_overflows(b) =>
        {
            getelementptr::<P, I>(p, const { a + b }, s)
        }
        getelementptr::<P, J>(
            q @ getelementptr::<P, I>(p, a @ Const, s @ Const, [Inbounds]),
            b @ Const,
            t @ Const,
            [Inbounds],
        ) if one_use(q)
            && let bytes = offset(a, s, p) + offset(b, t, p) =>
        {
            getelementptr::<P, I64>(p, const { bytes.sext(64) }, 1, [Inbounds])
        }
        getelementptr::<P, J>(
            q @ getelementptr::<P, I>(p, a @ Const, s @ Const),
            b @ Const,
            t @ Const,
        ) if one_use(q)
            && let bytes = offset(a, s, p) + offset(b, t, p) =>
        {
            getelementptr::<P, I64>(p, const { bytes.sext(64) }, 1)
        }
    }
}

/// A second step takes back the first.
#[combine(predicates = [WritesIr])]
fn cancelled_step<P: Pointer>(root: P) -> P {
    match root {
        getelementptr::<P, I64>(getelementptr(p, i, s), neg(i), s)
        | getelementptr::<P, I64>(getelementptr(p, neg(i), s), i, s) => p,
        getelementptr::<P, I64>(getelementptr(p, i, s), sub(j, i), s)
        | getelementptr::<P, I64>(getelementptr(p, sub(j, i), s), i, s) => getelementptr(p, j, s),
    }
}

/// Scaling an index is the stride's job.
#[combine(predicates = [WritesIr])]
fn scaled_index<P: Pointer, I: Int>(root: P) -> P {
    match root {
        getelementptr::<P, I>(p, bytes @ shl(i, n @ Const, [Nsw]), 1, [f @ ..])
            if one_use(bytes)
                && let s = Bits::new(64, 1) << n.zext(64)
                && is_stride(s, p)
                && !f.contains(Nuw) =>
        {
            getelementptr(p, i, const { s }, [f])
        }
        getelementptr::<P, I>(p, ashr(bytes, n @ Const, [Exact]), s @ Const, [f @ ..])
            if s == Bits::new(64, 1) << n.zext(64)
                && is_stride(s, p)
                && bytes.width() <= p.address_width()
                && !f.contains(Nuw) =>
        {
            getelementptr(p, bytes, 1, [f])
        }
    }
}

/// Steps from one base that do not wrap compare as their indices do.
#[combine(predicates = [WritesIr])]
fn compare_steps<P: Pointer, I: Int>(root: I1) -> I1 {
    match root {
        icmp(c @ Const, getelementptr::<P, I>(p, i, s @ Const, [Nusw]), p)
            if c.is_equality() && is_stride(s, p) =>
        {
            icmp(c, i, 0)
        }
        icmp(
            c @ Const,
            getelementptr::<P, I>(p, i, s @ Const, [Nusw]),
            getelementptr(p, j, s, [Nusw]),
        ) if c.is_equality() && is_stride(s, p) => icmp(c, i, j),
        icmp(
            Ult,
            getelementptr::<P, I>(p, i, s @ Const, [Nusw]),
            getelementptr(p, j, s, [Nusw]),
        ) if is_stride(s, p) => icmp(Slt, i, j),
    }
}

/// The distance of an address from its base is its offset.
#[combine(predicates = [WritesIr])]
fn address_difference<P: Pointer, T: Int>(root: T) -> T {
    match root {
        sub(ptrtoint(getelementptr::<P, T>(p, i, s @ Const)), ptrtoint(p))
            if root.width() <= p.address_width() =>
        {
            mul(i, const { s })
        }
        sub(ptrtoint(getelementptr::<P, T>(p, i, 1)), ptrtoint(getelementptr::<P, T>(p, j, 1)))
            if root.width() <= p.address_width() =>
        {
            sub(i, j)
        }
    }
}

/// A choice between two steps that differ in one operand is a step by a choice.
#[combine(predicates = [WritesIr])]
fn choose_step<P: Pointer, I: Int>(root: P) -> P {
    match root {
        select(
            c,
            a @ getelementptr::<P, I>(p, i, s, [f @ ..]),
            b @ getelementptr(p, j, s, [f @ ..]),
        ) if one_use(a) && one_use(b) => getelementptr(p, select(c, i, j), s, [f]),
        select(
            c,
            a @ getelementptr::<P, I>(p, i, s, [f @ ..]),
            b @ getelementptr(q, i, s, [f @ ..]),
        ) if one_use(a) && one_use(b) => getelementptr(select(c, p, q), i, s, [f]),
    }
}

/// Only the null pointer has the address zero.
#[combine(predicates = [WritesIr], each(Holds = [Eq, Ne], join = [and, or]))]
fn zero_address<P: Pointer, T: Int>(root: I1) -> I1 {
    match root {
        icmp(Holds, a @ ptrtoint::<T>(p @ P), 0) if a.width() >= p.address_width() => {
            icmp(Holds, p, const { 0 })
        }
        icmp(Holds, or(a @ ptrtoint::<T>(p @ P), ptrtoint(q @ P)), 0)
            if a.width() >= p.address_width() =>
        {
            join(icmp(Holds, p, const { 0 }), icmp(Holds, q, const { 0 }))
        }
    }
}
