//! Bitwise logic, shifts and bit counts.

use crate::op_prelude::*;

/// Bitwise and.
#[op(instruction = and, commutative)]
pub fn and<T: Int>(a: T, b: T) -> T {
    a & b
}

/// Bitwise or.
#[op(instruction = or, commutative, flags = [Disjoint])]
pub fn or<T: Int>(eval: &mut Eval, a: T, b: T) -> T {
    eval.promise(Disjoint, || (a & b).differs(0));
    a | b
}

/// Bitwise exclusive or.
#[op(instruction = xor, commutative)]
pub fn xor<T: Int>(a: T, b: T) -> T {
    a ^ b
}

fn check_amount(eval: &mut Eval, amount: Bits) {
    eval.poison_if(amount.ugt(amount.width() - 1));
}

/// A left shift; poison from the width on.
#[op(instruction = shl, flags = [Nuw, Nsw])]
pub fn shl<T: Int>(eval: &mut Eval, a: T, amount: T) -> T {
    check_amount(eval, amount);
    eval.promise(Nuw, || ((a << amount) >> amount).differs(a));
    eval.promise(Nsw, || (a << amount).ashr(amount).differs(a));
    a << amount
}

/// A logical right shift; poison from the width on.
#[op(instruction = lshr, flags = [Exact])]
pub fn lshr<T: Int>(eval: &mut Eval, a: T, amount: T) -> T {
    check_amount(eval, amount);
    eval.promise(Exact, || (a & amount.low_mask()).differs(0));
    a >> amount
}

/// An arithmetic right shift; poison from the width on.
#[op(instruction = ashr, flags = [Exact])]
pub fn ashr<T: Int>(eval: &mut Eval, a: T, amount: T) -> T {
    check_amount(eval, amount);
    eval.promise(Exact, || (a & amount.low_mask()).differs(0));
    a.ashr(amount)
}

/// The high half of `high:low` shifted left, modulo the width.
#[op(intrinsic = "llvm.fshl.{r}")]
pub fn fshl<T: Int>(high: T, low: T, amount: T) -> T {
    let amount = amount.urem(amount.width());
    (high << amount) | (low >> (-amount + amount.width()))
}

/// The low half of `high:low` shifted right, modulo the width.
#[op(intrinsic = "llvm.fshr.{r}")]
pub fn fshr<T: Int>(high: T, low: T, amount: T) -> T {
    let amount = amount.urem(amount.width());
    (high << (-amount + amount.width())) | (low >> amount)
}

/// The number of set bits.
#[op(intrinsic = "llvm.ctpop.{r}")]
pub fn ctpop<T: Int>(a: T) -> T {
    a.count_ones()
}

/// The number of leading zeros.
#[op(intrinsic = "llvm.ctlz.{r}", immediates = [zero_is_poison])]
pub fn ctlz<T: Int>(eval: &mut Eval, a: T, zero_is_poison: I1) -> T {
    eval.poison_if(zero_is_poison & a.equals(0));
    a.leading_zeros()
}

/// The number of trailing zeros.
#[op(intrinsic = "llvm.cttz.{r}", immediates = [zero_is_poison])]
pub fn cttz<T: Int>(eval: &mut Eval, a: T, zero_is_poison: I1) -> T {
    eval.poison_if(zero_is_poison & a.equals(0));
    a.trailing_zeros()
}

/// The bytes in the opposite order.
#[op(intrinsic = "llvm.bswap.{r}")]
pub fn bswap<T: Int>(eval: &mut Eval, a: T) -> T {
    a.swap_bytes().zext(eval.width())
}

/// The bits in the opposite order.
#[op(intrinsic = "llvm.bitreverse.{r}")]
pub fn bitreverse<T: Int>(a: T) -> T {
    a.reverse_bits()
}
