//! Ops from outside the engine with many operands or several results.
//!
//! Their rules are proved, and fire in `opt` and in a small target. The rules would change what other
//! tests see, so this is a test program of its own.

use eggfold_engine::cfg::{Cfg, Loops};
use eggfold_engine::codegen::{Selector, scalarize, select_instructions};
use eggfold_engine::egraph::{Extractor, Optimizer, Settings, Strategy};
use eggfold_engine::interpret::Interpreter;
use eggfold_engine::ir::{Body, Constant, Kind, Module};
use eggfold_engine::op::FirstChoice;
use eggfold_engine::prove::{Status, Verifier, assert_sound};
use eggfold_engine::rule::{RuleFilter, RuleSet};
use eggfold_engine::text::{parse, print};
use eggfold_engine::validate::{Validator, Verdict};
use eggfold_engine::verify::verify;

mod generic {
    use eggfold_engine::prelude::*;

    #[op(intrinsic = "llvm.test.mix.{r}")]
    pub(crate) fn mix<T: Int>(a: T, b: T, c: T, d: T, e: T, f: T) -> T {
        (a & b) ^ (c & d) ^ (e & f)
    }

    #[op(intrinsic = "llvm.test.dozen")]
    pub(crate) fn dozen(
        a: I8,
        b: I8,
        c: I8,
        d: I8,
        e: I8,
        f: I8,
        g: I8,
        h: I8,
        i: I8,
        j: I8,
        k: I8,
        l: I8,
    ) -> I8 {
        ((a & b) ^ (c & d) ^ (e & f)) - ((g & h) ^ (i & j) ^ (k & l))
    }

    #[op(intrinsic = "llvm.test.sort.{0}", results = [lesser, greater], commutative)]
    pub(crate) fn sort<T: Int>(a: T, b: T) -> (T, T) {
        (a.umin(b), a.umax(b))
    }

    /// It has many operands and several results at once.
    #[op(intrinsic = "llvm.test.spread", results = [parity, any_set, last])]
    pub(crate) fn spread(a: I8, b: I8, c: I8, d: I8, e: I8) -> (I8, I1, I8) {
        (a ^ b ^ c ^ d ^ e, (a | b | c | d | e).differs(0), e)
    }

    #[op(intrinsic = "llvm.test.poll", results = [polled, is_ready], effect = Reads)]
    pub(crate) fn poll(port: I32) -> (I32, I1) {}

    #[combine]
    fn wide_mix<T: Int>(root: V<T>) -> V<T> {
        match root {
            xor(xor(and(a, b), and(c, d)), and(e, f)) => mix(a, b, c, d, e, f),
            mix(a, b, _, 0, _, 0) => and(a, b),
        }
    }

    #[combine]
    fn wide_dozen(root: I8) -> I8 {
        match root {
            sub(mix(a, b, c, d, e, f), mix(g, h, i, j, k, l)) => {
                dozen(a, b, c, d, e, f, g, h, i, j, k, l)
            }
            dozen(a, b, c, d, e, f, _, 0, _, 0, _, 0) => mix(a, b, c, d, e, f),
        }
    }

    #[combine]
    fn wide_sort<T: Int>(root: V<T>) -> V<T> {
        match root {
            umin(x, y) => lesser(x, y),
            umax(x, y) => greater(x, y),
            greater(x, 0) => x,
        }
    }

    #[combine]
    fn wide_spread(root: I8) -> I8 {
        match root {
            last(_, _, _, _, e) => e,
        }
    }

    /// This looks through a `freeze`, so it may not fire while another result uses that.
    #[combine]
    fn wide_frozen(root: I8) -> I8 {
        match root {
            parity(freeze(x), b, c, d, 0) => xor(xor(freeze(x), b), xor(c, d)),
        }
    }

    #[combine(predicates = [any()])]
    fn wrong_wide(root: I8) -> I8 {
        match root {
            dozen(a, b, c, d, e, f, _, 0, _, 0, _, _) => mix(a, b, c, d, e, f),
            lesser(x, y) => greater(x, y),
        }
    }
}

mod tiny {
    use eggfold_engine::prelude::*;

    use super::generic::*;

    pub(crate) struct Core;
    eggfold_engine::target!(Core);

    #[op(data = (), cost = 2)]
    fn t_mix(a: I32, b: I32, c: I32, d: I32, e: I32, f: I32) -> I32 {
        (a & b) ^ (c & d) ^ (e & f)
    }

    #[op(data = (), cost = 2)]
    fn t_min(a: I32, b: I32) -> I32 {
        a.umin(b)
    }

    #[op(data = (), cost = 2)]
    fn t_max(a: I32, b: I32) -> I32 {
        a.umax(b)
    }

    /// Dearer than either of the two above, and cheaper than both.
    #[op(data = (), cost = 3, results = [t_low, t_high])]
    fn t_sort(a: I32, b: I32) -> (I32, I32) {
        (a.umin(b), a.umax(b))
    }

    #[op(data = (), results = [t_polled, t_ready], effect = Reads)]
    fn t_poll(port: I32) -> (I32, I1) {}

    #[op(data = ())]
    fn t_select(c: I1, a: I32, b: I32) -> I32 {
        c.select(a, b)
    }

    #[select]
    fn tiny_arithmetic(root: I32) -> I32 {
        match root {
            mix(a, b, c, d, e, f) => t_mix(a, b, c, d, e, f),
            select(c, a, b) => t_select(c, a, b),
            lesser(x, y) => t_min(x, y),
            lesser(x, y) => t_low(x, y),
            greater(x, y) => t_max(x, y),
            greater(x, y) => t_high(x, y),
        }
    }

    #[select]
    fn poll_value(root: I32) -> I32 {
        match root {
            polled(port) => t_polled(port),
        }
    }

    #[select]
    fn poll_status(root: I1) -> I1 {
        match root {
            is_ready(port) => t_ready(port),
        }
    }
}

impl Selector for tiny::Core {}

/// `@f`, with six parameters `%a` to `%f` and a result of one type, which the body calls `T`.
fn function(ty: &str, body: &str) -> Module {
    let source = format!("define T @f(T %a, T %b, T %c, T %d, T %e, T %f) {{\n{body}\n}}");
    parse(&source.replace('T', ty)).unwrap()
}

/// The op or the opcode of each instruction, but for the last.
fn listing(body: &Body) -> String {
    let values = body.blocks.iter().flat_map(|block| &block.instructions).map(|&id| &body[id]);
    let names = values.filter(|it| it.kind != Kind::Return).map(|value| match &value.kind {
        Kind::Op(op) => op.name().to_owned(),
        Kind::ExtractValue(indices) => format!(".{}", indices[0]),
        _ => value.opcode().to_owned(),
    });
    names.collect::<Vec<_>>().join(" ")
}

fn body(module: &Module) -> &Body {
    module.definitions().next().unwrap().2
}

/// Optimizes a module, and checks that the result is valid, reads back, and refines the input.
fn optimized_with(before: &Module, settings: Settings) -> Module {
    let mut after = before.clone();
    Optimizer::new(&RuleFilter::new().only("wide_*"))
        .unwrap()
        .settings(settings)
        .optimize(&mut after);
    verify(&after).unwrap();
    let after = parse(&print(&after)).unwrap();
    let (_, verdict) = &Validator::new().check(before, &after).unwrap()[0];
    assert!(
        matches!(verdict, Verdict::Identical | Verdict::Proved | Verdict::Tested { .. }),
        "{verdict:?}\n{}",
        print(&after)
    );
    after
}

/// The listing after `opt`. Other ways to search and to extract must be right too.
fn optimized(ty: &str, text: &str) -> String {
    let (before, usual) = (function(ty, text), Settings::default());
    for extractor in [Extractor::Worst, Extractor::Random(1), Extractor::Exact] {
        optimized_with(
            &before,
            usual.strategy(Strategy::Saturate).extractor(extractor).trace(true),
        );
    }
    listing(body(&optimized_with(&before, usual)))
}

/// The listing after selection, and its cost.
fn selected(mut body: Body) -> Result<(String, u64), String> {
    let rules = RuleSet::for_subtarget(&tiny::Core, &RuleFilter::new().only("wide_mix")).unwrap();
    let cfg = Cfg::new(&body);
    let loops = Loops::new(&body, &cfg);
    let stats =
        select_instructions(&mut body, &cfg, &loops, &tiny::Core, &rules, Settings::default());
    stats.map(|stats| (listing(&body), stats.cost)).map_err(|error| error.to_string())
}

const MIX: &str = "%p = and T %a, %b  %q = and T %c, %d  %r = and T %e, %f
    %s = xor T %p, %q  %m = xor T %s, %r";
const SORT: &str = "%s = call {T, T} @llvm.test.sort(T %a, T %b)
    %low = extractvalue {T, T} %s, 0  %high = extractvalue {T, T} %s, 1";

#[test]
fn their_rules_are_proved_and_wrong_ones_refuted() {
    for rules in ["wide_*", "tiny_*"] {
        assert_sound(rules);
    }
    assert_eq!(Verifier::new().verify("wrong_wide").unwrap().count(Status::Refuted), 2);
}

#[test]
fn a_rule_builds_and_matches_an_op_of_six_operands() {
    for ty in ["i8", "<2 x i4>"] {
        assert_eq!(optimized(ty, &format!("{MIX} ret T %m")), "mix");
    }
    let call = "%m = call T @llvm.test.mix(T %a, T %b, T %c, T 0, T %e, T 0) ret T %m";
    assert_eq!(optimized("i8", call), "and");
    assert_eq!(optimized("i8", &call.replace("%e, T 0", "%e, T 1")), "mix");
}

#[test]
fn a_rule_builds_and_matches_an_op_of_twelve_operands() {
    let other = "%n = call T @llvm.test.mix(T %f, T %a, T %b, T %c, T %d, T %e)";
    assert_eq!(optimized("i8", &format!("{MIX} {other} %z = sub T %m, %n ret T %z")), "dozen");
    let call = "%z = call T @llvm.test.dozen(T %a, T %b, T %c, T %d, T %e, T %f,
        T %a, T 0, T %b, T 0, T %c, T 0) ret T %z";
    assert_eq!(optimized("i8", call), "mix");
}

#[test]
fn the_folder_and_the_interpreter_agree_on_them() {
    let text = "%m = call T @llvm.test.mix(T 1, T 3, T 6, T 2, T 12, T 24)
        %s = call {T, i1, T} @llvm.test.spread(T %m, T 16, T 32, T 0, T 64)
        %x = extractvalue {T, i1, T} %s, 0  ret T %x";
    let (before, arguments) = (function("i8", text), vec![Constant::Bits(0); 6]);
    let run =
        Interpreter::new(&before).call(before.find("f").unwrap(), &arguments, &mut FirstChoice);
    assert_eq!(run.unwrap(), Constant::Bits(123));
    assert!(print(&optimized_with(&before, Settings::default())).contains("ret i8 123"));
}

#[test]
fn two_results_share_one_instruction() {
    let text = "%low = call T @llvm.umin(T %a, T %b)  %high = call T @llvm.umax(T %b, T %a)
        %z = sub T %high, %low  ret T %z";
    for ty in ["i8", "<2 x i4>"] {
        assert_eq!(optimized(ty, text), "sort .0 .1 sub");
    }
    let beside =
        format!("{SORT} %max = call T @llvm.umax(T %a, T %b) %z = sub T %max, %low ret T %z");
    assert_eq!(optimized("i8", &beside), "sort .0 .1 sub");
}

#[test]
fn a_rule_matches_one_result_and_leaves_the_other() {
    let text = format!("{} %z = sub T %high, %low ret T %z", SORT.replace("T %b", "T 0"));
    assert_eq!(optimized("i8", &text), "sort .0 sub");
    let text = "%s = call {T, i1, T} @llvm.test.spread(T %a, T %b, T %c, T %d, T %e)
        %x = extractvalue {T, i1, T} %s, 2  ret T %x";
    assert_eq!(optimized("i8", text), "");
}

#[test]
fn results_are_placed_across_blocks_and_may_be_used_whole() {
    let text = format!(
        "entry: {MIX} %o = call {{T, T}} @llvm.test.sort(T %m, T %a)
            %t = icmp eq T %c, 0  br i1 %t, label %then, label %end
        then: %x = extractvalue {{T, T}} %o, 1  %n = call {{T, T}} @llvm.test.sort(T %x, T %f)
            br label %end
        end: %w = phi {{T, T}} [%o, %entry], [%n, %then]  %y = extractvalue {{T, T}} %w, 0  ret T %y"
    );
    assert_eq!(optimized("i8", &text), "mix sort icmp br .1 sort br phi .0");
}

#[test]
fn all_results_see_one_choice_of_a_frozen_operand() {
    let text =
        "%x = freeze T %a  %s = call {T, i1, T} @llvm.test.spread(T %x, T %b, T %c, T %d, T 0)
        %p = extractvalue {T, i1, T} %s, 0  %q = extractvalue {T, i1, T} %s, 1
        %z = select i1 %q, T %p, T 1  ret T %z";
    let mut module = function("i8", text);
    let optimizer = Optimizer::new(&RuleFilter::new().only("wide_frozen")).unwrap();
    let stats = optimizer.settings(Settings::default().record(true)).optimize(&mut module);
    assert!(stats.firings.is_empty(), "{:?}", stats.firings);
}

#[test]
fn a_target_selects_a_wide_instruction() {
    let module = function("i32", &format!("{MIX} ret T %m"));
    assert_eq!(selected(body(&module).clone()), Ok(("t_mix".into(), 2)));
    let module = function(
        "i32",
        &format!(
            "{} ret T %m",
            MIX.replace("%r = and T %e, %f", "%g = mul T %f, %f %r = and T %e, %g")
        ),
    );
    assert!(selected(body(&module).clone()).unwrap_err().contains("`mul(i32, i32) -> i32`"));
}

#[test]
fn a_target_pays_once_for_an_instruction_with_two_results() {
    let both = format!(
        "{SORT} %z = call T @llvm.test.mix(T %c, T %d, T %e, T %f, T %low, T %high) ret T %z"
    );
    let module = function("i32", &both);
    for body in [body(&module).clone(), scalarize(&module, body(&module)).unwrap()] {
        assert_eq!(selected(body), Ok(("t_sort .0 .1 t_mix".into(), 3 + 2)));
    }
    let module = function("i32", &format!("{SORT} ret T %high"));
    assert_eq!(selected(body(&module).clone()), Ok(("t_max".into(), 2)));
}

#[test]
fn a_read_with_two_results_runs_once_for_each_call() {
    let text = "%s = call {T, i1} @llvm.test.poll(T %a)  %t = call {T, i1} @llvm.test.poll(T %a)
        %ready = extractvalue {T, i1} %s, 1  %x = extractvalue {T, i1} %s, 0
        %y = extractvalue {T, i1} %t, 0  %z = select i1 %ready, T %x, T %y  ret T %z";
    let module = function("i32", text);
    for body in [body(&module).clone(), scalarize(&module, body(&module)).unwrap()] {
        let (listing, _) = selected(body).unwrap();
        assert_eq!(listing.matches("t_poll").count(), 2, "{listing}");
    }
}
