//! Terms as SMT-LIB. Every value is a bit vector, and every name is made up here.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::circuits::{expand, shared_comparison};
use crate::semantics::Bits;
use crate::semantics::float::fraction_bits;
use crate::semantics::primitive::Primitive;
use crate::semantics::term::{Dag, Term};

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
        let condition = spelled_out(condition);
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

/// The condition with our own circuits in it.
fn spelled_out(condition: Bits) -> Bits {
    let dag = Dag::of(&[condition]);
    let mut comparisons = FxHashMap::<_, Vec<Bits>>::default();
    for (value, term) in &dag.0 {
        if let (Primitive::ULess | Primitive::SLess, &[a, b]) = (term.primitive, &term.args[..]) {
            let pair = if a.term() < b.term() { [a, b] } else { [b, a] };
            comparisons.entry(pair).or_default().push(*value);
        }
    }
    let shared: FxHashSet<Bits> =
        comparisons.into_values().filter(|it| it.len() > 1).flatten().collect();
    dag.rebuild([condition], |old, op, args| {
        if shared.contains(&old) {
            shared_comparison(op, args)
        } else {
            expand(op, args, old.width())
        }
    })[0]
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
        Primitive::FDiv => format!("(fp.div RNE {})", all()),
        Primitive::Sqrt => format!("(fp.sqrt RNE {})", all()),
        _ => return None,
    };
    let nan = literal(Bits::float(width, f64::NAN));
    Some(format!("(let ((f {value})) (ite (fp.isNaN f) {nan} (fp.to_ieee_bv f)))"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Type;
    use crate::op::sample::Random;
    use crate::prove::abstraction::{Detail, is_product, outline};
    use crate::prove::decide::evaluate;
    use crate::prove::solver::{Answer, Solver};
    use crate::semantics::term::{self, variable};
    use crate::semantics::{RealFunction, Rounding};

    /// Each primitive with its operand count, operand type and result width.
    fn cases() -> Vec<(Primitive, usize, Type, u32)> {
        use Primitive::*;
        let mut cases = Vec::new();
        for ty in [Type::I1, Type::int(5), Type::I32, Type::I64, Type::I128] {
            let width = ty.scalar_bits();
            let binary =
                [Add, Sub, Mul, UDiv, URem, SDiv, SRem, UMulHigh, SMulHigh, Shl, LShr, AShr];
            cases.extend(binary.map(|op| (op, 2, ty, width)));
            cases.extend([ULess, SLess].map(|op| (op, 2, ty, 1)));
            cases.extend([CountOnes, LeadingZeros, ReverseBits].map(|op| (op, 1, ty, width)));
            for to in [16, 32, 64] {
                cases.extend([SignedToFloat, UnsignedToFloat].map(|op| (op, 1, ty, to)));
            }
        }
        for ty in [Type::F16, Type::F32, Type::F64] {
            let width = ty.scalar_bits();
            cases.extend([FAdd, FMul, FDiv].map(|op| (op, 2, ty, width)));
            cases.extend([FLess, FEqual].map(|op| (op, 2, ty, 1)));
            cases.extend([(Fma, 3, ty, width), (Scale, 1, ty, width)]);
            use Rounding::*;
            cases.extend(
                [NearestEven, NearestAway, TowardZero, Down, Up]
                    .map(|it| (Round(it), 1, ty, width)),
            );
            cases.extend([16, 32, 64].map(|to| (ConvertFloat, 1, ty, to)));
            for to in [1, 8, 32, 128] {
                cases.extend([FloatToSigned, FloatToUnsigned].map(|op| (op, 1, ty, to)));
            }
        }

        cases
    }

    fn operands(random: &mut Random, op: Primitive, count: usize, ty: Type) -> Vec<Bits> {
        let mut args = Vec::new();
        (0..count).for_each(|_| args.push(random.value(ty, &args)));
        if op == Primitive::Fma && random.one_in(3) {
            args[2] = args[0].fmul(args[1]).fneg() + random.among(&[0, 0, 1, -1]);
        } else if op == Primitive::Scale {
            let limit = random.among(&[40, 300, 4096]);
            args.push(Bits::new(32, random.below(2 * limit + 1).into()) - limit);
        }
        args
    }

    #[test]
    fn circuits_and_outlines_agree_with_the_primitives() {
        use RealFunction::*;
        let functions =
            [Sin, Cos, SinTurns, CosTurns, Log].map(|it| (Primitive::Real(it), 1, Type::F32, 32));
        let mut random = Random::new(1);
        for (op, count, ty, to) in cases().into_iter().chain(functions) {
            for _ in 0..2000 {
                let args = operands(&mut random, op, count, ty);
                let call = |op, args: &[Bits]| {
                    Term::build(op, if is_product(op) { args[0].width() } else { to }, args)
                };
                let outlines = [Detail::Least, Detail::Conversions]
                    .map(|detail| outline(op, &args, to, detail, &call));
                for found in outlines
                    .into_iter()
                    .chain([expand(op, &args, to), shared_comparison(op, &args)])
                    .flatten()
                {
                    assert_eq!(found, call(op, &args), "{op:?} of {args:?}");
                }
            }
        }
    }

    #[test]
    fn shared_comparators_agree_whichever_operand_is_older() {
        use Primitive::*;
        let mut random = Random::new(3);
        let open = [variable(16), variable(16)];
        for (op, ty) in
            [(ULess, Type::I16), (SLess, Type::I16), (FLess, Type::F16), (FEqual, Type::F16)]
        {
            let both =
                |[a, b]: [Bits; 2]| Term::build(op, 1, &[a, b]).concat(Term::build(op, 1, &[b, a]));
            let circuit = spelled_out(both(open));
            for _ in 0..500 {
                let known = operands(&mut random, op, 2, ty);
                let values = open.into_iter().zip(known.iter().copied()).collect();
                assert_eq!(
                    evaluate([circuit], &values),
                    [both([known[0], known[1]])],
                    "{op:?} of {known:?}"
                );
            }
        }
    }

    #[test]
    #[ignore = "needs z3"]
    fn the_solver_computes_what_the_primitives_do() {
        let (mut random, solver) = (Random::new(2), Solver::find("z3".into(), u32::MAX).unwrap());
        for (op, count, ty, to) in cases() {
            for _ in 0..2 {
                term::clear();
                let known = operands(&mut random, op, count, ty);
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
