//! Every transfer function and on-demand analysis, against the ops' meanings at narrow widths.

use super::*;
use crate::analysis::bounds::{DEPTH, bounds, has_one_bit_at_most, is_nonzero};
use crate::analysis::order::implied;
use crate::graph::TRANSFERS;
use crate::op::condition::conditions;
use crate::op::{FirstChoice, Flags, Op, Scalar, TypeExpr};
use crate::ops::*;
use crate::rule::RuleFilter;
use crate::semantics::Bits;

/// An operand, with every value that it may have.
type Operand = (Id, Vec<u128>);

/// An input for each pattern of known bits, count of sign bits and range of a narrow type.
fn integers(rewriter: &mut Rewriter<'_>, width: u32) -> Vec<Operand> {
    let (ty, count) = (Type::int(width), 1u128 << width);
    let mut all = Vec::new();
    for (a, b) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
        if a & b == 0 {
            let id = input(rewriter, ty);
            rewriter.graph_mut().class_mut(id).facts.learn_bits(a, b);
            all.push((id, (0..count).filter(|x| x & a == 0 && x & b == b).collect()));
        }
        if a != b {
            let id = input(rewriter, ty);
            rewriter.graph_mut().ranges.insert(id, (a, b));
            all.push((id, (0..(b + count - a) % count).map(|x| (a + x) % count).collect()));
        }
    }
    for bits in 1..width {
        let id = input(rewriter, ty);
        rewriter.graph_mut().class_mut(id).facts.learn_sign_bits(width + 1 - bits);
        all.push((
            id,
            (0..1 << bits).filter_map(|x| Bits::new(bits, x).sext(width).known()).collect(),
        ));
    }
    all
}

fn constants(
    rewriter: &mut Rewriter<'_>,
    ty: Type,
    values: impl Iterator<Item = u128>,
) -> Vec<Operand> {
    values.map(|bits| (rewriter.add_bits(ty, bits), vec![bits])).collect()
}

/// Calls `visit` with one element of each list, in every way.
fn each_tuple<T>(lists: &[&[T]], mut visit: impl FnMut(&[&T])) {
    for mut number in 0..lists.iter().map(|list| list.len()).product() {
        let pick = |list: &&[T]| {
            let index = number % list.len();
            number /= list.len();
            index
        };
        let indices: smallvec::SmallVec<[usize; 4]> = lists.iter().map(pick).collect();
        visit(
            &indices
                .iter()
                .zip(lists)
                .map(|(&index, list)| &list[index])
                .collect::<smallvec::SmallVec<[&T; 4]>>(),
        );
    }
}

fn check(rewriter: &mut Rewriter<'_>, op: Op, ty: Type, flags: Flags, operands: &[&Operand]) {
    let ids: Vec<Id> = operands.iter().map(|operand| operand.0).collect();
    ids.iter().for_each(|&id| rewriter.graph_mut().class_mut(id).facts.never_poison = true);
    let id = rewriter.egraph.add(Node::new(op, ty, flags, &ids));
    let graph = rewriter.graph();
    let (facts, range) = (graph.facts(id), bounds(graph, id, DEPTH));
    let (nonzero, one_bit) = (is_nonzero(graph, id, DEPTH), has_one_bit_at_most(graph, id, DEPTH));
    each_tuple(&operands.iter().map(|operand| &operand.1[..]).collect::<Vec<_>>(), |values| {
        let scalar = |(&id, &&bits): (&Id, &&u128)| {
            let ty = graph.node(id).ty();
            Scalar::new(ty, Bits::new(ty.scalar_bits(), bits))
        };
        let scalars: smallvec::SmallVec<[Scalar; 4]> = ids.iter().zip(values).map(scalar).collect();
        let outcome = op.evaluate(&scalars, ty, flags, graph.mode(), &mut FirstChoice).unwrap();
        let result = outcome.value.bits;
        let (bits, signed) = (result.known().unwrap(), result.known_signed().unwrap());
        let holds = match () {
            _ if outcome.undefined.is_true() => true,
            _ if outcome.value.poison.is_true() => !facts.never_poison,
            _ if ty.is_float() => (result.float_class() & u32::from(facts.classes)).is_true(),
            _ => {
                bits & facts.zeros == 0
                    && !bits & facts.ones == 0
                    && result.zext(facts.signed_width()).known_signed() == Some(signed)
                    && (range.unsigned.0..=range.unsigned.1).contains(&bits)
                    && (range.signed.0..=range.signed.1).contains(&signed)
                    && !(nonzero && bits == 0)
                    && !(one_bit && bits.count_ones() > 1)
            }
        };
        assert!(holds, "{op} {flags:?} of {values:?} among {operands:?}: {facts:?}, {range:?}");
    });
}

#[test]
fn every_transfer_function_holds_for_every_narrow_operand() {
    let rules = RuleSet::generic(&RuleFilter::new()).unwrap();
    let mut ops: Vec<Op> = TRANSFERS.iter().flat_map(|transfer| transfer.ops).copied().collect();
    ops.push(abs::OP);
    ops.sort();
    ops.dedup();
    let types = [2, 3, 1].map(Type::int).into_iter().chain([
        Type::F16,
        Type::F32,
        Type::INT_CONDITION,
        Type::FLOAT_CONDITION,
    ]);
    let types: Vec<Type> = types.collect();
    // A lane of a vector has no scalar meaning, and a byte swap needs sixteen bits. A phi has the
    // functions of `select`.
    for op in ops.into_iter().filter(|&op| op.has_meaning() && op != bswap::OP && op != phi::OP) {
        let mut checked = 0;
        each_tuple(&vec![&types[..]; op.arity() + 1], |types| {
            let (&&ty, operands) = types.split_last().unwrap();
            let operands: Vec<Type> = operands.iter().map(|&&ty| ty).collect();
            let is_data = |(ty, expected): (&Type, &TypeExpr)| {
                ty.is_int() || ty.is_float() || matches!(expected, TypeExpr::Exact(_))
            };
            let direction = ty.scalar_bits().cmp(&operands[0].scalar_bits());
            let is_large = op.arity() > 2 && operands.contains(&Type::int(3));
            if !op.accepts(&operands, ty)
                || !operands.iter().chain([&ty]).zip(op.signature()).all(is_data)
                || op.resizing().is_some_and(|wanted| wanted != direction)
                || is_large
            {
                return;
            }
            let mut rewriter = rewriter(&rules);
            let lists: Vec<Vec<Operand>> = (operands.iter().enumerate())
                .map(|(index, &ty)| match ty {
                    _ if op.is_immediate(index) && ty.is_int() => {
                        constants(&mut rewriter, ty, 0..2)
                    }
                    _ if ty.is_int() => integers(&mut rewriter, ty.scalar_bits()),
                    _ if ty.is_float() => {
                        constants(&mut rewriter, ty, one_of_each_class(ty.scalar_bits()))
                    }
                    _ => constants(&mut rewriter, ty, conditions(ty).map(|(code, _)| code)),
                })
                .collect();
            let single = Flags::KEYWORDS
                .iter()
                .map(|it| it.0)
                .filter(|&flag| op.flags().without(Flags::INEXACT).contains(flag));
            for flags in single.chain([Flags::NONE]) {
                each_tuple(&lists.iter().map(|list| &list[..]).collect::<Vec<_>>(), |operands| {
                    check(&mut rewriter, op, ty, flags, operands);
                    checked += 1;
                });
            }
        });
        assert!(checked > 0, "{op}");
    }
}

fn one_of_each_class(width: u32) -> impl Iterator<Item = u128> {
    let [zero, one, infinity, nan] =
        [0.0, 1.0, f64::INFINITY, f64::NAN].map(|it| Bits::float(width, it));
    let signed = [zero, zero + 1, one, infinity].into_iter().flat_map(|it| [it, it.fneg()]);
    signed.chain([nan, infinity + 1]).filter_map(Bits::known)
}

#[test]
fn a_byte_swap_moves_each_known_bit() {
    let rules = RuleSet::generic(&RuleFilter::new()).unwrap();
    let mut rewriter = rewriter(&rules);
    for operand in constants(&mut rewriter, Type::I16, (0..16).map(|bit| 1 << bit)) {
        check(&mut rewriter, bswap::OP, Type::I16, Flags::NONE, &[&operand]);
    }
}

#[test]
fn what_one_comparison_says_of_another_is_true() {
    let rules = RuleSet::generic(&RuleFilter::new()).unwrap();
    let (mut rewriter, ty) = (rewriter(&rules), Type::int(2));
    let [x, y] = [0; 2].map(|_| input(&mut rewriter, ty));
    // Each term with its value for every `x` and `y`.
    let table = |value: &dyn Fn(Bits, Bits) -> Bits| -> Vec<Bits> {
        (0..16).map(|row| value(Bits::new(2, row), Bits::new(2, row >> 2))).collect()
    };
    let mut terms = vec![(x, table(&|x, _| x)), (y, table(&|_, y| y))];
    for bits in 0..4 {
        let c = rewriter.add_bits(ty, bits);
        let sum = rewriter.egraph.add(Node::new(add::OP, ty, Flags::NONE, &[x, c]));
        terms.push((c, table(&|_, _| Bits::new(2, bits))));
        terms.extend((bits == 1).then(|| (sum, table(&|x, _| x + bits))));
    }
    let mut comparisons = Vec::new();
    for (code, _) in conditions(Type::INT_CONDITION) {
        let predicate = rewriter.add_bits(Type::INT_CONDITION, code);
        each_tuple(&[&terms[..]; 2], |pair| {
            let node =
                Node::new(icmp::OP, Type::I1, Flags::NONE, &[predicate, pair[0].0, pair[1].0]);
            let holds =
                |&row: &usize| Bits::new(4, code).compare(pair[0].1[row], pair[1].1[row]).is_true();
            comparisons.push((
                rewriter.egraph.add(node),
                (0..16).filter(holds).fold(0u16, |rows, row| rows | 1 << row),
            ));
        });
    }
    let mut decided = 0;
    each_tuple(&[&comparisons[..]; 2], |pair| {
        let [&(a, a_rows), &(b, b_rows)] = [pair[0], pair[1]];
        for (given, rows) in [(true, a_rows), (false, !a_rows)] {
            if let Some(answer) = implied(rewriter.graph(), a, given, b, DEPTH) {
                assert_eq!(rows & b_rows, if answer { rows } else { 0 }, "{a} is {given}, so {b}");
                decided += 1;
            }
        }
    });
    assert!(decided > comparisons.len() * 10);
}
