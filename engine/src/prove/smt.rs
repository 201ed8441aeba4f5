//! Terms as SMT-LIB. Every value is a bit vector, and every name is made up here.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::semantics::float::fraction_bits;
use crate::semantics::primitive::Primitive;
use crate::semantics::term::{Dag, Term};
use crate::semantics::{Bits, Rounding};

/// The question whether a truth value can be set.
pub(crate) struct Query {
    /// Declarations and assertions. Terms of one shape give one text, whatever their ids.
    pub(crate) text: String,
    /// The term of `v0`, `v1` and so on.
    pub(crate) variables: Vec<Bits>,
    pub(crate) has_floats: bool,
}

impl Query {
    pub(crate) fn new(condition: Bits) -> Query {
        let [condition] = Dag::of(&[condition])
            .rebuild([condition], |old, op, args| expand(op, args, old.width()));
        let dag = Dag::of(&[condition]);
        let mut query = Query { text: String::new(), variables: Vec::new(), has_floats: false };
        let mut names = FxHashMap::<Bits, String>::default();
        let (mut body, mut depth, mut congruences) = (String::new(), 0, String::new());
        let mut calls: Vec<(&Term, Vec<String>, String)> = Vec::new();
        for (value, term) in &dag.0 {
            let args: Vec<String> = term.args.iter().map(|arg| name(&names, *arg)).collect();
            let float = float(term, &args);
            query.has_floats |= float.is_some();
            if let Some(definition) = float.or_else(|| integer(term, &args)) {
                _ = writeln!(body, "(let ((t{depth} {definition}))");
                names.insert(*value, format!("t{depth}"));
                depth += 1;
                continue;
            }
            let own = format!("v{}", query.variables.len());
            _ = writeln!(query.text, "(declare-const {own} (_ BitVec {}))", term.width);
            query.variables.push(*value);
            names.insert(*value, own.clone());
            if term.primitive != Primitive::Variable {
                // Ackermann's reduction keeps the query within the logics that are bit-blasted.
                for (_, others, result) in calls.iter().filter(|call| same_function(call.0, term)) {
                    let equal = args.iter().zip(others).map(|(a, b)| format!(" (= {a} {b})"));
                    let equal: String = equal.collect();
                    _ = write!(congruences, " (=> (and true{equal}) (= {own} {result}))");
                }
                calls.push((term, args, own));
            }
        }
        let (goal, close) = (name(&names, condition), ")".repeat(depth));
        _ = writeln!(query.text, "(assert {body}(and (= {goal} #b1){congruences}){close})");
        query
    }
}

fn same_function(a: &Term, b: &Term) -> bool {
    (a.primitive, a.width) == (b.primitive, b.width)
        && a.args.iter().map(|arg| arg.width()).eq(b.args.iter().map(|arg| arg.width()))
}

fn name(names: &FxHashMap<Bits, String>, value: Bits) -> String {
    match value.term() {
        Some(_) => names[&value].clone(),
        None => literal(value),
    }
}

fn literal(value: Bits) -> String {
    format!("(_ bv{} {})", value.known().unwrap_or(0), value.width())
}

/// The primitives that SMT-LIB lacks or makes slow, in terms of the others.
fn expand(primitive: Primitive, args: &[Bits], to: u32) -> Option<Bits> {
    let &a = args.first()?;
    let width = a.width();
    let bits = || (0..width).map(|index| a.bit(index));
    let ordered = |b: Bits| !a.is_nan() & !b.is_nan();
    let rank = |x: Bits| x.sign().select(!x, x.fneg());
    Some(match (primitive, args) {
        (Primitive::CountOnes, _) => {
            let narrow = (width.ilog2() + 1).min(width);
            bits().map(|bit| bit.zext(narrow)).reduce(|sum, bit| sum + bit)?.zext(width)
        }
        (Primitive::ReverseBits, _) => bits().reduce(Bits::concat)?,
        (Primitive::LeadingZeros, _) => {
            let counts = (0..width).rev().map(|count| Bits::new(width, count.into()));
            let none = Bits::new(width, width.into());
            bits().zip(counts).fold(none, |lower, (bit, count)| bit.select(count, lower))
        }
        (Primitive::FEqual, &[_, b]) => ordered(b) & (a.equals(b) | (a | b).is_zero()),
        (Primitive::FLess, &[_, b]) => ordered(b) & !(a | b).is_zero() & rank(a).ult(rank(b)),
        (Primitive::FloatToSigned | Primitive::FloatToUnsigned, _) => {
            float_to_integer(a, to, primitive == Primitive::FloatToSigned)
        }
        _ => return None,
    })
}

/// Truncates and saturates.
fn float_to_integer(a: Bits, to: u32, is_signed: bool) -> Bits {
    let fraction = fraction_bits(a.width());
    let (wide, bias) = (to.max(a.width()), (1u32 << (a.width() - fraction - 2)) - 1);
    let exponent = a.biased_exponent().zext(wide) - bias;
    let mantissa = Bits::TRUE.concat(a.extract(0, fraction)).zext(wide);
    let (left, right) = (mantissa << (exponent - fraction), mantissa >> (-exponent + fraction));
    let magnitude = exponent.slt(fraction).select(right, left).zext(to);
    let overflows = a.is_infinite() | exponent.sge(to - u32::from(is_signed));
    let least = if is_signed { Bits::sign_mask(to) } else { Bits::new(to, 0) };
    let negative = if is_signed { overflows.select(least, -magnitude) } else { least };
    let value = a.sign().select(negative, overflows.select(!least, magnitude));
    (a.is_nan() | exponent.slt(0)).select(Bits::new(to, 0), value)
}

fn integer(term: &Term, args: &[String]) -> Option<String> {
    let (all, width, from) = (args.join(" "), term.width, term.args.first()?.width());
    let truth = |test: &str| format!("(ite ({test} {all}) #b1 #b0)");
    let high = |extend: &str| {
        let [a, b] = [0, 1].map(|index| format!("((_ {extend} {width}) {})", args[index]));
        format!("((_ extract {} {width}) (bvmul {a} {b}))", 2 * width - 1)
    };
    let function = match term.primitive {
        Primitive::Add => "bvadd",
        Primitive::Sub => "bvsub",
        Primitive::Mul => "bvmul",
        Primitive::UDiv => "bvudiv",
        Primitive::URem => "bvurem",
        Primitive::SDiv => "bvsdiv",
        Primitive::SRem => "bvsrem",
        Primitive::And => "bvand",
        Primitive::Or => "bvor",
        Primitive::Xor => "bvxor",
        Primitive::Shl => "bvshl",
        Primitive::LShr => "bvlshr",
        Primitive::AShr => "bvashr",
        Primitive::Concat => "concat",
        Primitive::ZeroExtend => &format!("(_ zero_extend {})", width - from),
        Primitive::SignExtend => &format!("(_ sign_extend {})", width - from),
        Primitive::Extract { low } => &format!("(_ extract {} {low})", u32::from(low) + width - 1),
        Primitive::UMulHigh => return Some(high("zero_extend")),
        Primitive::SMulHigh => return Some(high("sign_extend")),
        Primitive::Equal => return Some(truth("=")),
        Primitive::ULess => return Some(truth("bvult")),
        Primitive::SLess => return Some(truth("bvslt")),
        Primitive::Select => {
            return Some(format!("(ite (= {} #b1) {} {})", args[0], args[1], args[2]));
        }
        _ => return None,
    };
    Some(format!("({function} {all})"))
}

/// The indices of the float sort of a width.
fn sort(width: u32) -> String {
    let fraction = fraction_bits(width);
    format!("{} {}", width - fraction - 1, fraction + 1)
}

fn float(term: &Term, args: &[String]) -> Option<String> {
    let (width, from) = (term.width, term.args.first()?.width());
    let operand = |index: usize| format!("((_ to_fp {}) {})", sort(from), args[index]);
    let all = || (0..args.len()).map(operand).collect::<Vec<_>>().join(" ");
    let value = match term.primitive {
        Primitive::FAdd => format!("(fp.add RNE {})", all()),
        Primitive::FMul => format!("(fp.mul RNE {})", all()),
        Primitive::FDiv => format!("(fp.div RNE {})", all()),
        Primitive::Fma => format!("(fp.fma RNE {})", all()),
        Primitive::Sqrt => format!("(fp.sqrt RNE {})", all()),
        Primitive::Round(rounding) => format!("(fp.roundToIntegral {} {})", mode(rounding), all()),
        Primitive::ConvertFloat => format!("((_ to_fp {}) RNE {})", sort(width), all()),
        Primitive::SignedToFloat => format!("((_ to_fp {}) RNE {})", sort(width), args[0]),
        Primitive::UnsignedToFloat => {
            format!("((_ to_fp_unsigned {}) RNE {})", sort(width), args[0])
        }
        Primitive::Scale => {
            // With 15 bits of exponent the product is exact, so it is rounded once.
            let wide = format!("(_ to_fp 15 {})", fraction_bits(width) + 1);
            let exponent = format!("(bvadd ((_ extract 14 0) {}) (_ bv16383 15))", args[1]);
            let power = format!("(fp #b0 {exponent} (_ bv0 {}))", fraction_bits(width));
            let product = format!("(fp.mul RNE ({wide} RNE {}) {power})", operand(0));
            format!("((_ to_fp {}) RNE {product})", sort(width))
        }
        _ => return None,
    };
    let nan = literal(Bits::float(width, f64::NAN));
    Some(format!("(let ((f {value})) (ite (fp.isNaN f) {nan} (fp.to_ieee_bv f)))"))
}

fn mode(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::NearestEven => "RNE",
        Rounding::NearestAway => "RNA",
        Rounding::TowardZero => "RTZ",
        Rounding::Down => "RTN",
        Rounding::Up => "RTP",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Type;
    use crate::prove::sample::Random;
    use crate::prove::solver::{Answer, Solver};
    use crate::semantics::term::{self, variable};

    /// Each primitive with its operand count, operand type and result width.
    fn cases() -> Vec<(Primitive, usize, Type, u32)> {
        use Primitive::*;
        let mut cases = Vec::new();
        for ty in [Type::int(5), Type::I64] {
            let width = ty.scalar_bits();
            let binary =
                [Add, Sub, Mul, UDiv, URem, SDiv, SRem, UMulHigh, SMulHigh, Shl, LShr, AShr];
            cases.extend(binary.map(|op| (op, 2, ty, width)));
            cases.extend([ULess, SLess].map(|op| (op, 2, ty, 1)));
            cases.extend([CountOnes, LeadingZeros, ReverseBits].map(|op| (op, 1, ty, width)));
            cases.extend([SignedToFloat, UnsignedToFloat].map(|op| (op, 1, ty, 16)));
        }
        for ty in [Type::F16, Type::F32, Type::F64] {
            let width = ty.scalar_bits();
            cases.extend([FAdd, FMul, FDiv].map(|op| (op, 2, ty, width)));
            cases.extend([FLess, FEqual].map(|op| (op, 2, ty, 1)));
            cases.extend([(Fma, 3, ty, width), (Round(Rounding::NearestAway), 1, ty, width)]);
            for to in [1, 8, 32, 128] {
                cases.extend([FloatToSigned, FloatToUnsigned].map(|op| (op, 1, ty, to)));
            }
        }
        cases.push((ConvertFloat, 1, Type::F64, 16));
        cases
    }

    #[test]
    fn expansions_agree_with_the_primitives() {
        let mut random = Random::new(1);
        for (op, count, ty, to) in cases() {
            for _ in 0..300 {
                let args: Vec<Bits> = (0..count).map(|_| random.value(ty, &[])).collect();
                if let Some(expanded) = expand(op, &args, to) {
                    assert_eq!(expanded, Term::build(op, to, &args), "{op:?} of {args:?}");
                }
            }
        }
    }

    #[test]
    #[ignore = "needs z3"]
    fn the_solver_computes_what_the_primitives_do() {
        let (mut random, solver) = (Random::new(2), Solver::find("z3".into(), u32::MAX).unwrap());
        for (op, count, ty, to) in cases() {
            for _ in 0..4 {
                term::clear();
                let known: Vec<Bits> = (0..count).map(|_| random.value(ty, &[])).collect();
                let open: Vec<Bits> = known.iter().map(|arg| variable(arg.width())).collect();
                let differs = Term::build(op, to, &open).differs(Term::build(op, to, &known));
                let mut query = Query::new(differs);
                for (index, variable) in query.variables.clone().iter().enumerate() {
                    let value = known[open.iter().position(|arg| arg == variable).unwrap()];
                    _ = writeln!(query.text, "(assert (= v{index} {}))", literal(value));
                }
                assert!(matches!(solver.ask(&query), Answer::Never), "{op:?} of {known:?}");
            }
        }
    }
}
