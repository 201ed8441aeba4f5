//! The `llvm.amdgcn` intrinsics. One whose name a generic op has too starts with `amdgcn_`.
//!
//! An approximate instruction has the correctly rounded result as its meaning.

use eggfold_engine::op_prelude::*;

eggfold_engine::intrinsic_families! {
    Reads, convergent = true: "amdgcn.image.sample" "amdgcn.image.gather4" "amdgcn.image.getlod";
    // These read the mode register.
    Reads, convergent = false:
        "amdgcn.cvt.pk.fp8" "amdgcn.cvt.pk.bf8" "amdgcn.cvt.scalef32.pk.fp8" "amdgcn.cvt.scalef32.pk.bf8";
    Reads, convergent = false:
        "amdgcn.image.load" "amdgcn.image.getresinfo" "amdgcn.s.buffer.load" "amdgcn.interp";
    Pure, convergent = false:
        "amdgcn.cubeid" "amdgcn.cubema" "amdgcn.cubesc" "amdgcn.cubetc" "amdgcn.cvt"
        "amdgcn.div" "amdgcn.trig.preop" "amdgcn.rsq.clamp" "amdgcn.rsq.legacy"
        "amdgcn.lerp" "amdgcn.sad" "amdgcn.fdot2" "amdgcn.sdot2" "amdgcn.sdot4" "amdgcn.udot2"
        "amdgcn.udot4" "amdgcn.sdot8" "amdgcn.udot8" "amdgcn.sudot4" "amdgcn.sudot8"
        "amdgcn.make.buffer.rsrc";
    Convergent, convergent = true:
        "amdgcn.ballot" "amdgcn.readfirstlane" "amdgcn.readlane" "amdgcn.writelane"
        "amdgcn.update.dpp" "amdgcn.mov.dpp" "amdgcn.mov.dpp8" "amdgcn.permlane16"
        "amdgcn.permlanex16" "amdgcn.permlane64" "amdgcn.set.inactive" "amdgcn.strict.wwm"
        "amdgcn.wqm" "amdgcn.wave.reduce" "amdgcn.inverse.ballot";
}

/// Declares ops without operands that read what the hardware gives a wave.
macro_rules! inputs {
    ($($(#[$doc:meta])* $name:ident $([$generic:ident])? -> $ty:ident = $text:literal, $variance:ident;)*) => {$(
        $(#[$doc])*
        #[op(intrinsic = $text, variance = $variance)]
        pub fn $name $(<$generic: Pointer>)? () -> $ty {}
    )*};
}

inputs! {
    /// The work-item's x within its workgroup.
    workitem_id_x -> I32 = "llvm.amdgcn.workitem.id.x", Divergent;
    /// The work-item's y within its workgroup.
    workitem_id_y -> I32 = "llvm.amdgcn.workitem.id.y", Divergent;
    /// The work-item's z within its workgroup.
    workitem_id_z -> I32 = "llvm.amdgcn.workitem.id.z", Divergent;
    /// The workgroup's x.
    workgroup_id_x -> I32 = "llvm.amdgcn.workgroup.id.x", Uniform;
    /// The workgroup's y.
    workgroup_id_y -> I32 = "llvm.amdgcn.workgroup.id.y", Uniform;
    /// The workgroup's z.
    workgroup_id_z -> I32 = "llvm.amdgcn.workgroup.id.z", Uniform;
    /// The number of lanes of a wave.
    wavefrontsize -> I32 = "llvm.amdgcn.wavefrontsize", Uniform;
    /// The dispatch's place in its queue.
    dispatch_id -> I64 = "llvm.amdgcn.dispatch.id", Uniform;
    /// The address of the dispatch packet.
    dispatch_ptr[R] -> R = "llvm.amdgcn.dispatch.ptr", Uniform;
    /// The address of the queue.
    queue_ptr[R] -> R = "llvm.amdgcn.queue.ptr", Uniform;
    /// The address of the explicit kernel arguments.
    kernarg_segment_ptr[R] -> R = "llvm.amdgcn.kernarg.segment.ptr", Uniform;
    /// The address of the hidden kernel arguments.
    implicitarg_ptr[R] -> R = "llvm.amdgcn.implicitarg.ptr", Uniform;
}

/// Whether a flat pointer points into LDS.
#[op(intrinsic = "llvm.amdgcn.is.shared")]
pub fn is_shared(pointer: impl Pointer) -> I1 {}

/// Whether a flat pointer points into private memory.
#[op(intrinsic = "llvm.amdgcn.is.private")]
pub fn is_private(pointer: impl Pointer) -> I1 {}

/// Waits for every wave of the workgroup.
#[op(intrinsic = "llvm.amdgcn.s.barrier", effect = Writes)]
pub fn barrier() {}

/// Says that this wave has reached a barrier. The workgroup's is -1.
#[op(intrinsic = "llvm.amdgcn.s.barrier.signal", effect = Writes, immediates = [barrier])]
pub fn barrier_signal(barrier: I32) {}

/// Waits until every wave has said so.
#[op(intrinsic = "llvm.amdgcn.s.barrier.wait", effect = Writes, immediates = [barrier])]
pub fn barrier_wait(barrier: I16) {}

/// Emits nothing, but no memory access moves across it.
#[op(intrinsic = "llvm.amdgcn.wave.barrier", effect = Writes)]
pub fn wave_barrier() {}

/// One bit for each active lane in which `condition` holds.
#[op(intrinsic = "llvm.amdgcn.ballot.{r}", effect = Convergent, variance = Uniform)]
pub fn ballot<R: Int>(condition: I1) -> R {}

/// The ballot of an integer comparison. The predicate has LLVM's number, from 32 to 41.
#[op(intrinsic = "llvm.amdgcn.icmp.{r}.{0}", effect = Convergent, variance = Uniform, immediates = [predicate])]
pub fn amdgcn_icmp<R: Int, T: Int>(a: T, b: T, predicate: I32) -> R {}

/// Our code for each of LLVM's integer predicates, which are numbered from 32.
pub(crate) fn int_predicate(number: u128) -> Option<u128> {
    let codes = [
        Eq.code(),
        Ne.code(),
        Ugt.code(),
        Uge.code(),
        Ult.code(),
        Ule.code(),
        Sgt.code(),
        Sge.code(),
        Slt.code(),
        Sle.code(),
    ];
    codes.get(usize::try_from(number.checked_sub(32)?).ok()?).copied()
}

/// The ballot of a float comparison. The predicate has LLVM's number, which is ours too.
#[op(intrinsic = "llvm.amdgcn.fcmp.{r}.{0}", effect = Convergent, variance = Uniform, immediates = [predicate])]
pub fn amdgcn_fcmp<R: Int, T: Float>(a: T, b: T, predicate: I32) -> R {}

/// The value in the first active lane.
#[op(intrinsic = "llvm.amdgcn.readfirstlane.{r}", effect = Convergent, variance = Uniform)]
pub fn readfirstlane<T: AnyType>(value: T) -> T {}

/// The value in one lane, active or not.
#[op(intrinsic = "llvm.amdgcn.readlane.{r}", effect = Convergent, variance = Uniform, shape = LikeOperand(0))]
pub fn readlane<T: AnyType>(value: T, lane: I32) -> T {}

/// `value` in one lane, and `old` in the others.
#[op(intrinsic = "llvm.amdgcn.writelane.{r}", effect = Convergent, variance = Divergent, shape = LikeOperand(0))]
pub fn writelane<T: AnyType>(value: T, lane: I32, old: T) -> T {}

/// `base` plus the number of bits of `mask`, as lanes 0 to 31, that are below this lane.
#[op(intrinsic = "llvm.amdgcn.mbcnt.lo", effect = Convergent, variance = Divergent)]
pub fn mbcnt_lo(mask: I32, base: I32) -> I32 {}

/// `base` plus the number of bits of `mask`, as lanes 32 to 63, that are below this lane.
#[op(intrinsic = "llvm.amdgcn.mbcnt.hi", effect = Convergent, variance = Divergent)]
pub fn mbcnt_hi(mask: I32, base: I32) -> I32 {}

/// `source` from the lane that `control` picks, or `old` where nothing is written.
#[op(intrinsic = "llvm.amdgcn.update.dpp.{r}", effect = Convergent, variance = Divergent,
     immediates = [control, row_mask, bank_mask, bound_control])]
pub fn update_dpp<T: AnyType>(
    old: T,
    source: T,
    control: I32,
    row_mask: I32,
    bank_mask: I32,
    bound_control: I1,
) -> T {
}

/// [`update_dpp()`] with poison as the old value.
#[op(intrinsic = "llvm.amdgcn.mov.dpp.{r}", effect = Convergent, variance = Divergent,
     immediates = [control, row_mask, bank_mask, bound_control])]
pub fn mov_dpp<T: Int>(
    source: T,
    control: I32,
    row_mask: I32,
    bank_mask: I32,
    bound_control: I1,
) -> T {
}

/// `value` from lane `address / 4`; zero if that is not active.
#[op(intrinsic = "llvm.amdgcn.ds.bpermute", effect = Convergent, variance = Divergent, cost = 4)]
pub fn ds_bpermute(address: I32, value: I32) -> I32 {}

/// Sends `value` to lane `address / 4`. The highest sender wins, and with none the result is zero.
#[op(intrinsic = "llvm.amdgcn.ds.permute", effect = Convergent, variance = Divergent, cost = 4)]
pub fn ds_permute(address: I32, value: I32) -> I32 {}

/// The transcendental unit flushes denormal floats in every mode, but not halves or doubles.
fn transcendental(a: Bits, function: impl Fn(Bits) -> Bits) -> Bits {
    if a.width() == 32 { function(a.flushed()).flushed() } else { function(a) }
}

fn reciprocal(a: Bits) -> Bits {
    transcendental(a, |a| Bits::float(a.width(), 1.0).fdiv(a))
}

/// The transcendental unit's double results are good to 2^29 ulps, so that callers must refine them.
pub(crate) fn coarse(exact: Bits) -> Bits {
    exact & !((1u64 << 29) - 1)
}

/// From an inexact start, Newton's method rounds the reciprocal of a fraction of all ones the wrong
/// way. Hardware's division is correctly rounded, so that one is taken to be exact.
pub(crate) fn coarse_reciprocal(a: Bits) -> Bits {
    a.extract(0, 52).equals(-1).select(reciprocal(a), coarse(reciprocal(a)))
}

/// A double result may be the hardware's coarse one.
fn exact_or(eval: &mut Eval, exact: Bits, coarse: impl FnOnce() -> Bits) -> Bits {
    if exact.width() == 64 { eval.choose(1).select(coarse(), exact) } else { exact }
}

/// The reciprocal.
#[op(intrinsic = "llvm.amdgcn.rcp.{r}", flags = [FastMath], arithmetic, cost = 4)]
pub fn rcp<T: Float>(eval: &mut Eval, a: T) -> T {
    exact_or(eval, reciprocal(a), || coarse_reciprocal(a))
}

/// The reciprocal, with a zero in place of an infinity.
#[op(intrinsic = "llvm.amdgcn.rcp.legacy", flags = [FastMath], arithmetic, cost = 4)]
pub fn rcp_legacy(a: F32) -> F32 {
    let result = reciprocal(a);
    result.is_infinite().select(result & Bits::sign_mask(32), result)
}

/// The reciprocal of the square root.
#[op(intrinsic = "llvm.amdgcn.rsq.{r}", flags = [FastMath], arithmetic, cost = 4)]
pub fn rsq<T: Float>(eval: &mut Eval, a: T) -> T {
    let exact = transcendental(a, |a| a.real(RealFunction::Rsqrt));
    exact_or(eval, exact, || coarse(exact))
}

/// The square root.
#[op(intrinsic = "llvm.amdgcn.sqrt.{r}", flags = [FastMath], arithmetic, cost = 4)]
pub fn amdgcn_sqrt<T: Float>(eval: &mut Eval, a: T) -> T {
    let exact = transcendental(a, Bits::sqrt);
    exact_or(eval, exact, || coarse(exact))
}

/// 2 to the power of `a`.
#[op(intrinsic = "llvm.amdgcn.exp2.{r}", flags = [FastMath], arithmetic, cost = 4)]
pub fn amdgcn_exp2<T: Float>(a: T) -> T {
    transcendental(a, |a| a.real(RealFunction::Exp2))
}

/// The logarithm to base 2.
#[op(intrinsic = "llvm.amdgcn.log.{r}", flags = [FastMath], arithmetic, cost = 4)]
pub fn amdgcn_log<T: Float>(a: T) -> T {
    transcendental(a, |a| a.real(RealFunction::Log2))
}

/// The sine of whole turns.
#[op(intrinsic = "llvm.amdgcn.sin.{r}", flags = [FastMath], arithmetic, cost = 4)]
pub fn amdgcn_sin<T: Float>(turns: T) -> T {
    turns.real(RealFunction::SinTurns)
}

/// The cosine of whole turns.
#[op(intrinsic = "llvm.amdgcn.cos.{r}", flags = [FastMath], arithmetic, cost = 4)]
pub fn amdgcn_cos<T: Float>(turns: T) -> T {
    turns.real(RealFunction::CosTurns)
}

/// `a - floor(a)`, kept below 1.
#[op(intrinsic = "llvm.amdgcn.fract.{r}", flags = [FastMath], arithmetic)]
pub fn fract<T: Float>(a: T) -> T {
    let (part, one) = (a.fsub(a.round(Rounding::Down)), Bits::float(a.width(), 1.0));
    part.feq(one).select(one - 1, part)
}

/// The hardware's minimum, which in IEEE mode gives a quiet NaN for a signalling one.
fn hardware_min(eval: &Eval, a: Bits, b: Bits) -> Bits {
    let signals = (a.is_signalling() | b.is_signalling()) & eval.mode().ieee;
    signals.select(Bits::float(a.width(), f64::NAN), a.fmin(b))
}

/// The median, or the minimum if any operand is NaN.
#[op(intrinsic = "llvm.amdgcn.fmed3.{r}", commutative, flags = [FastMath], arithmetic)]
pub fn fmed3<T: Float>(eval: &mut Eval, a: T, b: T, c: T) -> T {
    let least = hardware_min(eval, hardware_min(eval, a, b), c);
    (a.is_nan() | b.is_nan() | c.is_nan()).select(least, a.fmin(b).fmax(a.fmax(b).fmin(c)))
}

/// `a` times two to the power of `exponent`, as LLVM wrote it before it had `llvm.ldexp`.
#[op(intrinsic = "llvm.amdgcn.ldexp.{r}", flags = [FastMath], arithmetic)]
pub fn amdgcn_ldexp<T: Float>(a: T, exponent: I32) -> T {
    a.ldexp(exponent)
}

/// Whether `a` is in one of the classes of a ten-bit mask.
#[op(intrinsic = "llvm.amdgcn.class.{0}")]
pub fn class(a: impl Float, classes: I32) -> I1 {
    (a.float_class().zext(32) & classes).differs(0)
}

/// The mantissa in [0.5, 1); the operand if that is zero or not finite.
#[op(intrinsic = "llvm.amdgcn.frexp.mant.{r}", flags = [FastMath], arithmetic)]
pub fn frexp_mant<T: Float>(a: T) -> T {
    a.frexp_mantissa()
}

/// The exponent that goes with [`frexp_mant()`].
#[op(intrinsic = "llvm.amdgcn.frexp.exp.{r}.{0}", arithmetic)]
pub fn frexp_exp<R: Int>(eval: &mut Eval, a: impl Float) -> R {
    a.frexp_exponent().sext(eval.width())
}

/// The product, which is +0 if either operand is a zero, whatever the other is.
#[op(intrinsic = "llvm.amdgcn.fmul.legacy", commutative, flags = [FastMath], arithmetic)]
pub fn fmul_legacy(a: F32, b: F32) -> F32 {
    (a.is_zero() | b.is_zero()).select(Bits::new(32, 0), a.fmul(b))
}

/// `a * b + c`, rounded once, with the product of [`fmul_legacy()`].
#[op(intrinsic = "llvm.amdgcn.fma.legacy", commutative, flags = [FastMath], arithmetic)]
pub fn fma_legacy(a: F32, b: F32, c: F32) -> F32 {
    (a.is_zero() | b.is_zero()).select(c.fadd(0.0), a.fma(b, c))
}

/// `a * b + c`, rounded twice, with denormals flushed in every mode.
#[op(intrinsic = "llvm.amdgcn.fmad.ftz.{r}", commutative, flags = [FastMath], arithmetic)]
pub fn fmad_ftz<T: Float>(a: T, b: T, c: T) -> T {
    a.flushed().fmul(b.flushed()).flushed().fadd(c.flushed()).flushed()
}

/// `width` bits of `a` from `offset` up. Both count modulo the width of `a`.
#[op(intrinsic = "llvm.amdgcn.ubfe.{r}")]
pub fn ubfe<T: Int>(a: T, offset: I32, width: I32) -> T {
    let [offset, width] = [offset, width].map(|n| n.urem(a.width()).zext(a.width()));
    (a >> offset) & width.low_mask()
}

/// The same field of a signed `a`, sign-extended.
#[op(intrinsic = "llvm.amdgcn.sbfe.{r}")]
pub fn sbfe<T: Int>(a: T, offset: I32, width: I32) -> T {
    let [offset, width] = [offset, width].map(|n| n.urem(a.width()).zext(a.width()));
    let spare = -width + a.width();
    (a.ashr(offset) << spare).ashr(spare)
}

fn unsigned_product_24(a: Bits, b: Bits) -> Bits {
    a.zext(24).zext(64) * b.zext(24).zext(64)
}

fn signed_product_24(a: Bits, b: Bits) -> Bits {
    a.zext(24).sext(64) * b.zext(24).sext(64)
}

/// The product of the low 24 bits, unsigned.
#[op(intrinsic = "llvm.amdgcn.mul.u24.{r}", commutative)]
pub fn mul_u24<R: Int>(eval: &mut Eval, a: I32, b: I32) -> R {
    unsigned_product_24(a, b).zext(eval.width())
}

/// The product of the low 24 bits, signed.
#[op(intrinsic = "llvm.amdgcn.mul.i24.{r}", commutative)]
pub fn mul_i24<R: Int>(eval: &mut Eval, a: I32, b: I32) -> R {
    signed_product_24(a, b).sext(eval.width())
}

/// The high word of the product of the low 24 bits, unsigned.
#[op(intrinsic = "llvm.amdgcn.mulhi.u24", commutative)]
pub fn mulhi_u24(a: I32, b: I32) -> I32 {
    unsigned_product_24(a, b).extract(32, 32)
}

/// The high word of the product of the low 24 bits, signed.
#[op(intrinsic = "llvm.amdgcn.mulhi.i24", commutative)]
pub fn mulhi_i24(a: I32, b: I32) -> I32 {
    signed_product_24(a, b).extract(32, 32)
}

/// The number of leading bits that equal the sign; -1 if all do.
#[op(intrinsic = "llvm.amdgcn.sffbh.{r}")]
pub fn sffbh<T: Int>(a: T) -> T {
    let differing = a ^ a.ashr(a.width() - 1);
    differing.equals(0).select(Bits::ones(a.width()), differing.leading_zeros())
}

/// The low word of `high:low` shifted right by up to three bytes.
#[op(intrinsic = "llvm.amdgcn.alignbyte")]
pub fn alignbyte(high: I32, low: I32, bytes: I32) -> I32 {
    (high.concat(low) >> ((bytes & 3) << 3).zext(64)).zext(32)
}

/// Each byte of `selectors` picks a byte of `high:low` (0 to 7), the sign of one of its 16-bit
/// quarters (8 to 11), zero (12) or all ones.
#[op(intrinsic = "llvm.amdgcn.perm")]
pub fn perm(high: I32, low: I32, selectors: I32) -> I32 {
    let source = high.concat(low);
    let byte = |index: u32| {
        let selector = selectors.extract(8 * index, 8).zext(64);
        let sign = (source >> ((selector & 3) * 16 + 15)).bit(0);
        let fill = selector.ult(12).select(sign, selector.differs(12)).sext(8);
        selector.ult(8).select((source >> (selector * 8)).zext(8), fill)
    };
    byte(3).concat(byte(2)).concat(byte(1)).concat(byte(0))
}
