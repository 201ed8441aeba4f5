//! Integer comparisons with a constant.

use super::forms::*;

/// Each region has one comparison, which looks through whatever only moves the region.
#[combine(predicates = [WritesIr])]
fn compared_region<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, x @ T, c @ Const)
            if let r = Region::of(p, c)
                && r.is_proper()
                && r.comparison().0 != p =>
        {
            icmp(const { r.comparison().0 }, x, const { r.comparison().1 })
        }
        icmp(p @ Const, add(x @ T, a @ Const), c @ Const)
            if let r = Region::of(p, c).before_adding(a)
                && r.is_comparison() =>
        {
            icmp(const { r.comparison().0 }, x, const { r.comparison().1 })
        }
        icmp(p @ Const, xor(x @ T, a @ Const), c @ Const)
            if let r = Region::of(p, c).before_adding(a)
                && a == least(x)
                && r.is_comparison() =>
        {
            icmp(const { r.comparison().0 }, x, const { r.comparison().1 })
        }
        icmp(p @ Const, sub(a @ Const, x @ T), c @ Const)
            if let r = Region::of(p, c).before_taking_from(a)
                && r.is_comparison() =>
        {
            icmp(const { r.comparison().0 }, x, const { r.comparison().1 })
        }
        icmp(p @ Const, xor(x @ T, a @ Const), c @ Const)
            if let r = Region::of(p, c).before_taking_from(a)
                && a == !least(x)
                && r.is_comparison() =>
        {
            icmp(const { r.comparison().0 }, x, const { r.comparison().1 })
        }
        icmp(p @ Const, and(x @ T, m @ Const), c @ Const)
            if let t = BitTest::of(p, m, c)
                && let r = Region { low: t.value, size: -t.mask }
                && t.is_exact
                && r.size.is_power_of_two()
                && r.is_comparison() =>
        {
            icmp(const { r.comparison().0 }, x, const { r.comparison().1 })
        }
        icmp(p @ Const, and(x @ T, m @ Const), c @ Const)
            if let t = BitTest::of(p.inverse(), m, c)
                && let r = Region { low: t.value, size: -t.mask }
                && t.is_exact
                && r.size.is_power_of_two()
                && r.is_comparison() =>
        {
            icmp(const { r.comparison().0.inverse() }, x, const { r.comparison().1 })
        }
        icmp(p @ Const, xor(x @ T, a @ Const), c @ Const)
            if let r = Region::of(p, c)
                && let s = r.size.umin(-r.size)
                && let low = r.size.equals(s).select(r.low, r.end()) ^ (a & -s)
                && let moved = Region { low, size: s }
                && s.is_power_of_two()
                && (r.low & (s - 1)) == 0
                && moved.is_comparison() =>
        {
            icmp(
                const { r.size.equals(s).select(moved.comparison().0, moved.comparison().0.inverse()) },
                x,
                const { moved.comparison().1 },
            )
        }
        icmp(p @ Const, x @ T, c @ Const)
            if p.is_signed() && nonnegative(x) && c.sgt(0) && c != !least(x) =>
        {
            icmp(const { p | 8 }, x, c)
        }
        icmp(Ugt, x @ T, c @ Const) if unsigned_max(x).is_power_of_two() && c < unsigned_max(x) => {
            icmp(Ne, x, 0)
        }
        icmp(Eq, x @ T, c @ Const)
            if c.is_power_of_two() && unsigned_max(x) == c && x.width() > 1 =>
        {
            icmp(Ne, x, 0)
        }
        icmp(Ne, x @ T, c @ Const)
            if c.is_power_of_two() && unsigned_max(x) == c && x.width() > 1 =>
        {
            icmp(Eq, x, 0)
        }
    }
}

/// An op that can be undone is undone on the constant.
#[combine(predicates = [WritesIr], when = p.is_equality())]
fn equal_to_constant<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, xor(x @ T, a), b) if is_constant(a) && is_constant(b) => {
            icmp(p, x, xor(a, b))
        }
        icmp(p @ Const, add(x @ T, a), b) if is_constant(a) && is_constant(b) => {
            icmp(p, x, sub(b, a))
        }
        icmp(p @ Const, sub(x @ T, y) | xor(x @ T, y), 0) => icmp(p, x, y),
        icmp(
            p @ Const,
            abs(x @ T, _)
            | shl(x @ T, _, [Nuw])
            | shl(x @ T, _, [Nsw])
            | lshr(x @ T, _, [Exact])
            | ashr(x @ T, _, [Exact]),
            0,
        ) => icmp(p, x, 0),
        icmp(p @ Const, mul(x @ T, y, [Nuw]) | mul(x @ T, y, [Nsw]), 0) if nonzero(y) => {
            icmp(p, x, 0)
        }
        icmp(p @ Const, mul(x @ T, a @ Const), 0) if a.bit(0) => icmp(p, x, 0),
        icmp(p @ Const, shl(x @ T, a @ Const, [Nsw]), c @ Const) if (c & a.low_mask()) == 0 => {
            icmp(p, x, const { c.ashr(a) })
        }
        icmp(p @ Const, shl(x @ T, a @ Const, [Nuw]), c @ Const) if (c & a.low_mask()) == 0 => {
            icmp(p, x, const { c >> a })
        }
        icmp(p @ Const, lshr(x @ T, a @ Const, [Exact]), c @ Const) if ((c << a) >> a) == c => {
            icmp(p, x, const { c << a })
        }
        icmp(p @ Const, ashr(x @ T, a @ Const, [Exact]), c @ Const) if (c << a).ashr(a) == c => {
            icmp(p, x, const { c << a })
        }
        icmp(p @ Const, shl(a @ Const, x @ T), c @ Const)
            if let n = c.trailing_zeros() - a.trailing_zeros()
                && c != 0
                && n < x.width()
                && (a << n) == c =>
        {
            icmp(p, x, const { n })
        }
        icmp(p @ Const, lshr(a @ Const, x @ T), c @ Const)
            if let n = c.leading_zeros() - a.leading_zeros()
                && c != 0
                && n < x.width()
                && (a >> n) == c =>
        {
            icmp(p, x, const { n })
        }
        icmp(p @ Const, shl(a @ Const, x @ T), 0) if a != 0 => {
            icmp(const { beyond(p) }, x, const { -a.trailing_zeros() + x.width() })
        }
        icmp(p @ Const, lshr(a @ Const, x @ T), 0) if a != 0 => {
            icmp(const { beyond(p) }, x, const { a.log2() + 1 })
        }
        icmp(p @ Const, udiv(x @ T, y), 0) => icmp(const { beyond(p).inverse() }, x, y),
        icmp(p @ Const, usub_sat(x @ T, y), 0) => icmp(const { beyond(p) }, y, x),
        icmp(p @ Const, or(x @ T, a @ Const), c @ Const) if a == c && a.is_low_mask() => {
            icmp(const { beyond(p).swapped() }, x, c)
        }
        icmp(p @ Const, and(lshr(x @ T, a @ Const), m @ Const), c @ Const)
            if (((m | c) << a) >> a) == (m | c) =>
        {
            icmp(p, and(x, const { m << a }), const { c << a })
        }
        icmp(p @ Const, and(ashr(x @ T, a @ Const), m @ Const), c @ Const)
            if (((m | c) << a) >> a) == (m | c) =>
        {
            icmp(p, and(x, const { m << a }), const { c << a })
        }
        icmp(p @ Const, and(shl(x @ T, a @ Const), m @ Const), c @ Const)
            if (c & a.low_mask()) == 0 =>
        {
            icmp(p, and(x, const { m >> a }), const { c >> a })
        }
        icmp(p @ Const, and(xor(x @ T, a @ Const), m @ Const), c @ Const) => {
            icmp(p, and(x, m), const { c ^ (a & m) })
        }
        icmp(p @ Const, and(add(x @ T, a @ Const), m @ Const), c @ Const)
            if m.is_low_mask() && c <= m =>
        {
            icmp(p, and(x, m), const { (c - a) & m })
        }
        icmp(p @ Const, and(shl(1, x @ T), m @ Const), 0) if m.is_power_of_two() => {
            icmp(const { p.inverse() }, x, const { m.log2() })
        }
        icmp(p @ Const, and(lshr(m @ Const, x @ T), 1), 0) if m.is_power_of_two() => {
            icmp(const { p.inverse() }, x, const { m.log2() })
        }
    }
}

/// `uge` for `eq`, and `ult` for `ne`.
fn beyond(equality: Bits) -> Bits {
    equality.equals(Eq).select(Bits::new(4, Uge.code()), Ult)
}

/// An op that keeps the order is undone on the bound.
#[combine(predicates = [WritesIr])]
fn ordered_against_constant<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, add(x @ T, a @ Const, [Nsw]), c @ Const)
            if p.is_signed() && !c.ssub_overflows(a) =>
        {
            icmp(p, x, const { c - a })
        }
        icmp(p @ Const, add(x @ T, a @ Const, [Nuw]), c @ Const) if p.is_unsigned() && c >= a => {
            icmp(p, x, const { c - a })
        }
        icmp(p @ Const, sub(a @ Const, x @ T, [Nsw]), c @ Const)
            if p.is_signed() && !a.ssub_overflows(c) =>
        {
            icmp(p, const { a - c }, x)
        }
        icmp(p @ Const, sub(a @ Const, x @ T, [Nuw]), c @ Const) if p.is_unsigned() && a >= c => {
            icmp(p, const { a - c }, x)
        }
        icmp(p @ Const, sub(x @ T, y, [Nsw]), 0) if p.is_signed() => icmp(p, x, y),
        icmp(Sgt, sub(x @ T, y, [Nsw]), -1) => icmp(Sge, x, y),
        icmp(Slt, sub(x @ T, y, [Nsw]), 1) if x.width() > 1 => icmp(Sle, x, y),
        icmp(Sgt, shl(x @ T, a @ Const, [Nsw]), c @ Const) => icmp(Sgt, x, const { c.ashr(a) }),
        icmp(Slt, shl(x @ T, a @ Const, [Nsw]), c @ Const) if c != least(x) => {
            icmp(Sle, x, const { (c - 1).ashr(a) })
        }
        icmp(Ugt, shl(x @ T, a @ Const, [Nuw]), c @ Const) => icmp(Ugt, x, const { c >> a }),
        icmp(Ult, shl(x @ T, a @ Const, [Nuw]), c @ Const) if c != 0 => {
            icmp(Ule, x, const { (c - 1) >> a })
        }
        icmp(p @ Const, shl(x @ T, _, [Nsw]), 0) if p.is_signed() => icmp(p, x, 0),
        icmp(p @ Const, mul(x @ T, a @ Const, [Nsw]), 0) if p.is_signed() && a != 0 => {
            icmp(const { a.sign().select(p.swapped(), p) }, x, 0)
        }
        icmp(Ugt, shl(1, x @ T), c @ Const) if c != 0 => icmp(Ugt, x, const { c.log2() }),
        icmp(Ult, shl(1, x @ T), c @ Const) if c > 1 => icmp(Ule, x, const { (c - 1).log2() }),
        icmp(Slt, shl(1, x @ T), c @ Const) if c.sle(1) && c != least(x) => {
            icmp(Eq, x, const { x.width() - 1 })
        }
        icmp(Sgt, shl(1, x @ T), c @ Const) if c.sle(0) => icmp(Ne, x, const { x.width() - 1 }),
        icmp(p @ Const, lshr(x @ T, a @ Const), c @ Const) if p == Ult && ((c << a) >> a) == c => {
            icmp(p, x, const { c << a })
        }
        icmp(p @ Const, lshr(x @ T, a @ Const), c @ Const) if p == Ugt && ((c << a) >> a) == c => {
            icmp(p, x, const { (c << a) | a.low_mask() })
        }
        icmp(p @ Const, ashr(x @ T, a @ Const), c @ Const)
            if (p == Ult || p == Slt) && (c << a).ashr(a) == c =>
        {
            icmp(p, x, const { c << a })
        }
        icmp(p @ Const, ashr(x @ T, a @ Const), c @ Const)
            if (p == Ugt || p == Sgt) && (c << a).ashr(a) == c =>
        {
            icmp(p, x, const { (c << a) | a.low_mask() })
        }
        icmp(p @ Const, lshr(x @ T, a @ Const), c @ Const)
            if p.is_equality() && ((c << a) >> a) == c =>
        {
            icmp(p, and(x, const { !a.low_mask() }), const { c << a })
        }
        icmp(p @ Const, ashr(x @ T, a @ Const), c @ Const)
            if p.is_equality() && (c << a).ashr(a) == c =>
        {
            icmp(p, and(x, const { !a.low_mask() }), const { c << a })
        }
        icmp(Slt, ashr(x @ T, _), 0) => icmp(Slt, x, 0),
        icmp(Sgt, ashr(x @ T, _), -1) => icmp(Sgt, x, -1),
        icmp(Ult, udiv(x @ T, a @ Const), c @ Const) if !a.umul_overflows(c) => {
            icmp(Ult, x, const { a * c })
        }
        icmp(Ugt, udiv(x @ T, a @ Const), c @ Const) if c != -1 && !a.umul_overflows(c + 1) => {
            icmp(Uge, x, const { a * (c + 1) })
        }
        icmp(Ugt, udiv(a @ Const, x @ T), c @ Const) if c != -1 => {
            icmp(Ule, x, const { a.udiv(c + 1) })
        }
        icmp(Ult, udiv(a @ Const, x @ T), c @ Const) if c != 0 => icmp(Ugt, x, const { a.udiv(c) }),
    }
}

/// An extended value compares at its own width with a constant that fits there.
#[combine(predicates = [WritesIr])]
fn compared_cast<T: Int, U: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, zext::<T>(x @ U), c @ Const) if (c >> x.width()) == 0 => {
            icmp(const { unsigned(p) }, x, const { c })
        }
        icmp(p @ Const, sext::<T>(x @ U), c @ Const) if c.zext(x.width()).sext(c.width()) == c => {
            icmp(p, x, const { c })
        }
        icmp(p @ Const, zext::<T>(x @ U), zext(y @ U)) => icmp(const { unsigned(p) }, x, y),
        icmp(p @ Const, sext::<T>(x @ U), sext(y @ U)) => icmp(p, x, y),
        icmp(p @ Const, t @ trunc::<T>(x @ U), c @ Const)
            if !p.is_signed() && fits_unsigned(x, t.width()) =>
        {
            icmp(p, x, const { c })
        }
        icmp(p @ Const, t @ trunc::<T>(x @ U), c @ Const) if fits_signed(x, t.width()) => {
            icmp(p, x, const { c.sext(x.width()) })
        }
        icmp(p @ Const, and(trunc::<T>(x @ U), m @ Const), c @ Const) if !p.is_signed() => {
            icmp(p, and(x, const { m }), const { c })
        }
        icmp(Slt, t @ trunc::<T>(lshr(x @ U, a @ Const)), 0) if a == x.width() - t.width() => {
            icmp(Slt, x, 0)
        }
        icmp(Sgt, t @ trunc::<T>(lshr(x @ U, a @ Const)), -1) if a == x.width() - t.width() => {
            icmp(Sgt, x, -1)
        }
    }
}

fn unsigned(predicate: Bits) -> Bits {
    predicate.is_equality().select(predicate, predicate | 8)
}

/// A comparison of what has two or three values is logic on the conditions that choose them.
#[combine(predicates = [WritesIr])]
fn compared_choice<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p, select(c, x @ T, y), z) if is_constant(z) && (is_constant(x) || is_constant(y)) => {
            select(c, icmp(p, x, z), icmp(p, y, z))
        }
        icmp(p, select(c, x @ T, y), x) => select(c, icmp(p, x, x), icmp(p, y, x)),
        icmp(p, select(c, x @ T, y), y) => select(c, icmp(p, x, y), icmp(p, y, y)),
        icmp(p, sext::<T>(b @ I1), c @ Const) => select(b, icmp(p, -1, c), icmp(p, 0, c)),
    }
}

/// The same for two conditions. The answers are constants, so what is left is a truth table.
#[combine(predicates = [WritesIr], each(first = [zext, zext, sext], second = [zext, sext, sext], one = [1, 1, -1], other = [1, -1, -1]))]
fn compared_conditions<T: Int>(root: I1) -> I1 {
    match root {
        icmp(p @ Const, add(first::<T>(a @ I1), second(b @ I1)), c @ Const)
            if let table =
                table_of(|i, j| p.compare(Bits::new(c.width(), 0) + i * one + j * other, c))
                && table[3] =>
        {
            xor(
                and(xor(a, const { table[2] }), xor(b, const { table[1] })),
                const { table[0] ^ (table[1] & table[2]) },
            )
        }
        icmp(p @ Const, add(first::<T>(a @ I1), second(b @ I1)), c @ Const)
            if let table =
                table_of(|i, j| p.compare(Bits::new(c.width(), 0) + i * one + j * other, c))
                && !table[3] =>
        {
            xor(xor(and(a, const { table[1] }), and(b, const { table[2] })), const { table[0] })
        }
    }
}

/// The coefficients of 1, `a`, `b` and `a & b` in a function of two truth values.
fn table_of(function: impl Fn(i32, i32) -> Bits) -> [Bits; 4] {
    let [neither, a, b, both] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(a, b)| function(a, b));
    [neither, neither ^ a, neither ^ b, neither ^ a ^ b ^ both]
}

/// An op is undone on the bound, or makes no difference to it. Mined.
#[combine(predicates = [WritesIr])]
fn bound_through_op<T: Int>(root: I1) -> I1 {
    match root {
        icmp(Eq, and(shl(a @ Const::<T>, x), b @ Const), 0) if b.is_low_mask() && a.bit(0) => {
            icmp(Uge, x, const { b.count_ones() })
        }
        icmp(Ne, and(shl(a @ Const::<T>, x), b @ Const), 0)
            if b.is_low_mask() && a.bit(0) && b != 0 =>
        {
            icmp(Ule, x, const { b.log2() })
        }
        icmp(Slt, sub(a @ Const::<T>, x, [Nuw]), b @ Const) if b.sle(a) && !a.sign() => {
            icmp(Ugt, x, const { a - b })
        }
        icmp(Ugt, smax(x @ T, 0), a @ Const) if !a.sign() => icmp(Sgt, x, a),
    }
}

/// Ways to ask whether a value is small, zero or negative.
#[combine(predicates = [WritesIr])]
fn disguised_range<T: Int>(root: I1) -> I1 {
    match root {
        icmp(Ult, add(x @ T, -1), c @ Const) if nonzero(x) => icmp(Ule, x, c),
        icmp(Ult, xor(ashr(x @ T, n @ Const), x), c @ Const)
            if n != 0 && c.is_power_of_two() && !c.sign() =>
        {
            icmp(Ult, add(x, c), const { c << 1 })
        }
        icmp(Ugt, xor(ashr(x @ T, n @ Const), x), m @ Const)
            if let c = m + 1
                && n != 0
                && c.is_power_of_two()
                && !c.sign() =>
        {
            icmp(Uge, add(x, const { c }), const { c << 1 })
        }
        icmp(Slt, and(add(x @ T, -1), not(x)), 0) => icmp(Eq, x, 0),
        icmp(Sgt, and(add(x @ T, -1), not(x)), -1) => icmp(Ne, x, 0),
        icmp(Slt, or(add(x @ T, -1), x), 0) => icmp(Sle, x, 0),
        icmp(Sgt, or(add(x @ T, -1), x), -1) => icmp(Sgt, x, 0),
        icmp(Sgt, or(x @ T, a @ Const), c @ Const) if !c.sign() && c.slt(a) => icmp(Sgt, x, -1),
        icmp(Slt, or(x @ T, a @ Const), c @ Const) if !c.sign() && c.sle(a) => icmp(Slt, x, 0),
        icmp(p @ Const, shl(a @ Const, _x @ T), c @ Const)
            if p.is_equality()
                && c != 0
                && (a << (c.trailing_zeros() - a.trailing_zeros())) != c =>
        {
            const { p == Ne }
        }
    }
}
