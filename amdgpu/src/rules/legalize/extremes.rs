//! Legalizes the minima and maxima of IEEE 754-2019 in terms of the hardware's. Those put -0 below
//! +0 and ignore a quiet NaN, but in IEEE mode give NaN for a signalling one. So the rules quiet
//! operands or test for NaN where they must.

use eggfold_engine::analysis::may_fold_away;
use eggfold_engine::egraph::{Graph, Id};

use crate::rules::prelude::*;

/// How many sign changes and choices are looked through.
const DEPTH: u32 = 3;

fn is_quiet(graph: &Graph, id: Id, depth: u32) -> bool {
    let (node, inner) = (graph.node(id), |&id: &Id| depth > 0 && is_quiet(graph, id, depth - 1));
    match node.op() {
        _ if let Some(bits) = graph.bits(id) => !bits.is_signalling().is_true(),
        op if op == fneg::OP || op == fabs::OP => inner(&node.operands()[0]),
        op if op == select::OP => node.operands()[1..].iter().all(inner),
        op if [fadd::OP, fsub::OP, fmul::OP, fdiv::OP].contains(&op) => {
            !may_fold_away(graph, node) || node.operands().iter().all(inner)
        }
        op => op.is_arithmetic() || op == sitofp::OP || op == uitofp::OP,
    }
}

/// Whether `x` is never a signalling NaN.
fn never_signalling(x: Matched) -> Bits {
    static FACT: Fact = Fact::truth(
        "never_signalling",
        |graph, x| is_quiet(graph, x[0], DEPTH).into(),
        |yes, x| yes.implies(x[0].value.poison | !x[0].value.bits.is_signalling()),
    );
    FACT.ask([x])
}

/// An operand that the hardware's minimum ignores if it is a NaN.
#[op(cost = 0, arithmetic)]
fn ignorable<T: Float>(eval: &mut Eval, a: T) -> T {
    if eval.mode().ieee { a.quieted() } else { a }
}

/// Most operands are quiet already.
#[combine(cleanup)]
fn operand_is_quiet<T: Float>(root: V<T>) -> V<T> {
    match root {
        ignorable(x) if !root.mode().ieee || never_signalling(x) => x,
    }
}

/// Any arithmetic quiets a NaN.
#[legalize]
fn quiet_operand<T: Float>(root: V<T>) -> V<T> {
    match root {
        ignorable(x) => canonicalize(x),
    }
}

macro_rules! extremes {
    ($name:ident, $ty:ident, $least:ident, $greatest:ident) => {
        /// `minimumnum` and `maximumnum` ignore every NaN, signalling ones too. `minimum` and
        /// `maximum` ignore none.
        #[legalize(first, each(
            ignoring = [minimumnum, maximumnum], propagating = [minimum, maximum], instruction = [$least, $greatest],
        ))]
        fn $name(root: $ty) -> $ty {
            match root {
                ignoring(x, y, [Nnan]) | propagating(x, y, [Nnan]) => instruction(x, y),
                ignoring(x, y) if never_signalling(x) && never_signalling(y) => instruction(x, y),
                ignoring(x, y) => instruction(ignorable(x), ignorable(y)),
                propagating(x, y) => select(fcmp(Uno, x, y), literal(f64::NAN), instruction(x, y)),
            }
        }
    };
}

extremes!(half_extremes, F16, v_min_f16, v_max_f16);
extremes!(float_extremes, F32, v_min_f32, v_max_f32);
extremes!(double_extremes, F64, v_min_f64, v_max_f64);

/// Two nested minimums or maximums fit in one instruction. A clamp between ordered bounds is a
/// median, which takes a NaN to the lower bound as the clamp does.
#[combine(alternative, first)]
fn nested_extremes(root: F32) -> F32 {
    match root {
        minimumnum(maximumnum(x, 0.0), 1.0) => clamp_modifier(x),
        minimumnum(maximumnum(x, a @ Const), b @ Const) if a.flt(b) => {
            v_med3_f32(ignorable(x), a, b)
        }
        minimumnum(minimumnum(x, y), z) => v_min3_f32(ignorable(x), ignorable(y), ignorable(z)),
        maximumnum(maximumnum(x, y), z) => v_max3_f32(ignorable(x), ignorable(y), ignorable(z)),
        minimumnum(maximumnum(x, y), z) => v_maxmin_f32(ignorable(x), ignorable(y), ignorable(z)),
        maximumnum(minimumnum(x, y), z) => v_minmax_f32(ignorable(x), ignorable(y), ignorable(z)),
    }
}

/// The first step of a three-way extreme quiets one operand, which then needs no instruction of its own.
/// Mined for one case.
#[select(when = never_signalling(y), each(op = [minimumnum, maximumnum], instruction = [v_min3_f32, v_max3_f32]))]
fn extreme_that_quiets(root: F32) -> F32 {
    match root {
        op(x, y) if !never_signalling(x) => instruction(x, x, y),
    }
}

const NAN: u16 = 0x003;
const NEGATIVE_ZERO: u16 = 0x020;
const POSITIVE_ZERO: u16 = 0x040;

/// A comparison and a choice are an extreme, if that never takes the wrong one of two zeros. Mined for
/// single cases.
#[select(first, when = never_in(y, NAN | WRONG_ZERO) && !root.mode().flushes(32), each(
    Wins = [Ole, Olt, Oge, Ogt],
    WRONG_ZERO = [NEGATIVE_ZERO, POSITIVE_ZERO, POSITIVE_ZERO, NEGATIVE_ZERO],
    of_two = [v_min_f32, v_min_f32, v_max_f32, v_max_f32],
    of_three = [v_min3_f32, v_min3_f32, v_max3_f32, v_max3_f32],
))]
fn choice_as_extreme(root: F32) -> F32 {
    match root {
        select(fcmp(Wins, x, y), x, y) if never_signalling(x) => of_two(x, y),
        select(fcmp(Wins, x, y), x, y) => of_three(x, x, y),
    }
}

/// Both zeros convert to one integer.
#[select(when = never_in(y, NAN) && !x.mode().flushes(32))]
fn converted_choice_as_extreme(root: I32) -> I32 {
    match root {
        fptosi(select(fcmp(Olt, x @ F32, y), x, y)) => v_cvt_i32_f32(v_min3_f32(x, x, y)),
        fptosi(select(fcmp(Oge, x @ F32, y), x, y)) => v_cvt_i32_f32(v_max3_f32(x, x, y)),
    }
}

/// A maximum is never below its own limit, as `log` asks of it to find denormals. Mined for one limit.
#[combine]
fn limited_from_below(root: I1) -> I1 {
    match root {
        fcmp(Olt, maxnum(_x @ F32, a @ Const) | maximumnum(_x @ F32, a @ Const), b @ Const)
            if b.fle(a) && !a.is_denormal() =>
        {
            false
        }
    }
}
