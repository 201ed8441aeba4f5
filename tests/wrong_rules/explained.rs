//! Rules that do not get into the output, each for another reason, and what is said of them.

use eggfold::egraph::{Budget, Optimizer, Settings, Strategy};
use eggfold::inspect::{Obstacle, Trace, Verdict};
use eggfold::prelude::*;
use eggfold::rule::RuleFilter;

#[combine]
fn told_halving<T: Int>(root: V<T>) -> V<T> {
    match root {
        sdiv(x, 2) if root.width() > 2 && nonnegative(x) => lshr(x, 1),
    }
}

/// Only the result names `U`, and inference gives it to `b`.
#[combine]
fn told_inferred_type<T: Int, U: Int>(root: I1) -> I1 {
    match root {
        icmp(Eq, zext(a @ T), b) => icmp(Eq, zext::<U>(a), b),
    }
}

#[combine]
fn told_large_literal<T: Int>(root: V<T>) -> V<T> {
    match root {
        ctpop(x) => and(ctpop(x), 1023),
    }
}

#[combine]
fn told_pointers_only<T: Pointer>(root: V<T>) -> V<T> {
    match root {
        select(_, x, x) => x,
    }
}

#[combine]
fn told_through_freeze<T: Int>(root: V<T>) -> V<T> {
    match root {
        sub(freeze(x), 1) => add(freeze(x), -1),
    }
}

#[combine]
fn told_dear_negation<T: Int>(root: V<T>) -> V<T> {
    match root {
        sub(0, x) => add(xor(x, -1), 1),
    }
}

#[combine]
fn told_octuple<T: Int>(root: V<T>) -> V<T> {
    match root {
        mul(x, 8) => shl(x, 3),
    }
}

#[combine]
fn told_nothing_left<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(_, 0) => 0,
    }
}

/// If `x` has a second user that folds away, this fires a round later.
#[combine]
fn told_late_rewrite<T: Int>(root: V<T>) -> V<T> {
    match root {
        shl(x @ lshr(y, 3), 3) if one_use(x) => and(y, -8),
    }
}

fn traces(body: &str, settings: Settings) -> (Vec<Trace>, String) {
    let source = format!("define i8 @f(i8 %x, i1 %c) {{\n{body}\nret i8 %r\n}}");
    let mut module = eggfold::text::parse(&source).unwrap();
    let optimizer = Optimizer::new(&RuleFilter::new().only("told_*")).unwrap();
    let stats = optimizer.settings(settings.trace(true)).optimize(&mut module);
    (stats.traces, eggfold::text::print(&module))
}

#[test]
fn a_match_without_a_result_has_its_own_reason() {
    let frozen = "%f = freeze i8 %x\n%s = sub i8 %f, 1\n%r = xor i8 %s, %f";
    for (rule, body, obstacle) in [
        ("told_halving", "%r = sdiv i8 %x, 2", Obstacle::Guard("nonnegative(x)")),
        ("told_large_literal", "%r = call i8 @llvm.ctpop.i8(i8 %x)", Obstacle::Unbuilt),
        ("told_pointers_only", "%r = select i1 %c, i8 %x, i8 %x", Obstacle::Types),
        ("told_through_freeze", frozen, Obstacle::SharedChoice),
    ] {
        let (traces, _) = traces(body, Settings::default());
        let attempt = traces[0].attempts.iter().find(|it| it.rule == rule).expect(rule);
        assert_eq!(attempt.refusals[0].obstacle, obstacle);
        assert!(matches!(Verdict::of(rule, &traces), Verdict::Guard(1) | Verdict::Refused(1)));
    }
}

#[test]
fn only_a_result_that_the_output_has_is_called_used() {
    let (product, usual) = ("%r = mul i8 %x, 8", Settings::default());
    let unused = "%p = mul i8 %x, 8\n%r = and i8 %p, 0";
    let rewritten = "%s = lshr i8 %x, 3\n%r = mul i8 %s, 8";
    let rewritten_later = "%s = lshr i8 %x, 3\n%p = mul i8 %s, 8\n%z = and i8 %s, 0\n%r = udiv i8 %z, %p\nstore i8 %p, ptr null";
    let (greedy, none) = (usual.strategy(Strategy::Greedy), Budget::default().firings(0));
    for (rule, made, body, settings, verdict) in [
        ("told_octuple", "shl", product, usual, Verdict::Used(1)),
        ("told_octuple", "shl", unused, usual, Verdict::Superseded(1)),
        ("told_octuple", "shl", rewritten, usual, Verdict::Superseded(1)),
        ("told_octuple", "shl", rewritten_later, usual, Verdict::Superseded(1)),
        ("told_octuple", "shl", product, usual.budget(none), Verdict::Budget),
        ("told_dear_negation", "xor", "%r = sub i8 0, %x", usual, Verdict::Cost(1)),
        ("told_dear_negation", "xor", "%r = sub i8 0, %x", greedy, Verdict::Discarded(1)),
        ("told_dear_negation", "xor", product, usual, Verdict::Pattern),
    ] {
        let (traces, output) = traces(body, settings);
        assert_eq!(Verdict::of(rule, &traces), verdict, "{body}\n{output}");
        assert_eq!(output.contains(made), verdict == Verdict::Used(1), "{output}");
        assert!(body != rewritten_later || traces.len() > 1);
        if verdict == Verdict::Discarded(1) {
            assert!(traces.iter().all(|trace| trace.derivations.is_empty()));
        }
    }
}
