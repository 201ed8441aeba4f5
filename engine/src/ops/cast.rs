//! Conversions. The first type parameter is the result's: `zext::<I32>(x)`.

use crate::op_prelude::*;

/// The low bits.
#[op(instruction = trunc, flags = [Nuw, Nsw])]
pub fn trunc<R: Int>(eval: &mut Eval, a: impl Int) -> R {
    let low = a.zext(eval.width());
    eval.promise(Nuw, || low.zext(a.width()).differs(a));
    eval.promise(Nsw, || low.sext(a.width()).differs(a));
    low
}

/// Widens with zeros.
#[op(instruction = zext, flags = [Nneg])]
pub fn zext<R: Int>(eval: &mut Eval, a: impl Int) -> R {
    eval.promise(Nneg, || a.sign());
    a.zext(eval.width())
}

/// Widens with copies of the sign.
#[op(instruction = sext)]
pub fn sext<R: Int>(eval: &mut Eval, a: impl Int) -> R {
    a.sext(eval.width())
}

/// Widens with arbitrary bits. Legalization uses it where the high bits do not matter.
#[op(cost = 0)]
pub fn anyext<R: Int>(eval: &mut Eval, a: impl Int) -> R {
    let width = eval.width();
    a.zext(width) | (eval.choose(width) & (Bits::ones(width) << a.width()))
}

/// The same bits in each lane, as another type.
#[op(instruction = bitcast)]
pub fn bitcast<R: AnyType>(eval: &mut Eval, a: impl AnyType) -> R {
    a.zext(eval.width())
}

/// Rounds to a narrower float.
#[op(instruction = fptrunc, flags = [FastMath], arithmetic)]
pub fn fptrunc<R: Float>(eval: &mut Eval, a: impl Float) -> R {
    a.convert_float(eval.width())
}

/// The bits of the nearest `bfloat`, which is the high half of a float. A NaN is made quiet.
#[op(cost = 4)]
pub fn float_to_bfloat(a: F32) -> I16 {
    let (kept, rest) = (a.extract(16, 16), a.extract(0, 16));
    let is_up = !rest.ult(0x8001) | rest.equals(0x8000) & kept.bit(0);
    a.is_nan().select(kept | 0x40, kept + is_up.zext(16))
}

/// Widens a float.
#[op(instruction = fpext, flags = [FastMath], arithmetic)]
pub fn fpext<R: Float>(eval: &mut Eval, a: impl Float) -> R {
    a.convert_float(eval.width())
}

/// Truncates to an unsigned integer; poison if that does not fit.
#[op(instruction = fptoui)]
pub fn fptoui<R: Int>(eval: &mut Eval, a: impl Float) -> R {
    let (wide, limit) = (a.convert_float(64), 2f64.powi(eval.width() as i32));
    eval.poison_if(!(wide.fgt(-1.0) & wide.flt(limit)));
    a.float_to_unsigned(eval.width())
}

/// Truncates to a signed integer; poison if that does not fit.
#[op(instruction = fptosi)]
pub fn fptosi<R: Int>(eval: &mut Eval, a: impl Float) -> R {
    let whole = a.convert_float(64).round(Rounding::TowardZero);
    let limit = 2f64.powi(eval.width() as i32 - 1);
    eval.poison_if(!(whole.fge(-limit) & whole.flt(limit)));
    a.float_to_signed(eval.width())
}

/// Truncates to an unsigned integer, saturating; zero for NaN.
#[op(intrinsic = "llvm.fptoui.sat.{r}.{0}")]
pub fn fptoui_sat<R: Int>(eval: &mut Eval, a: impl Float) -> R {
    a.float_to_unsigned(eval.width())
}

/// Truncates to a signed integer, saturating; zero for NaN.
#[op(intrinsic = "llvm.fptosi.sat.{r}.{0}")]
pub fn fptosi_sat<R: Int>(eval: &mut Eval, a: impl Float) -> R {
    a.float_to_signed(eval.width())
}

/// The float nearest to an unsigned integer.
#[op(instruction = uitofp, flags = [Nneg])]
pub fn uitofp<R: Float>(eval: &mut Eval, a: impl Int) -> R {
    eval.promise(Nneg, || a.sign());
    a.unsigned_to_float(eval.width())
}

/// The float nearest to a signed integer.
#[op(instruction = sitofp)]
pub fn sitofp<R: Float>(eval: &mut Eval, a: impl Int) -> R {
    a.signed_to_float(eval.width())
}

/// A pointer's address.
#[op(instruction = ptrtoint)]
pub fn ptrtoint<R: Int>(a: impl Pointer) -> R {}

/// The pointer with an address.
#[op(instruction = inttoptr)]
pub fn inttoptr<R: Pointer>(a: impl Int) -> R {}

/// The same location through another address space.
#[op(instruction = addrspacecast)]
pub fn addrspacecast<R: Pointer>(a: impl Pointer) -> R {}
