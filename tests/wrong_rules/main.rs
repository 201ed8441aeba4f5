//! Rules and ops that are wrong on purpose. They have a binary of their own, since a rule is part of every
//! program that links it.

mod back_end;
mod doubtful;
mod explained;
mod inexact;
mod malformed;
mod neighbours;
mod promises;
mod shapes;
mod wrong;

use eggfold::prove::{Report, Status, Verdict, Verifier};
use eggfold::rule::{Flaw, Rule};

fn verifier() -> Verifier {
    Verifier::new().target(&eggfold::amdgpu::Amdgcn)
}

fn assert_all_refuted(report: &Report) {
    assert!(report.verdicts.len() >= 25);
    let missed = report.verdicts.iter().filter(|verdict| verdict.status != Status::Refuted);
    assert_eq!(missed.map(ToString::to_string).collect::<String>(), "");
}

#[test]
fn the_built_in_checker_refutes_every_wrong_rule() {
    assert_all_refuted(&verifier().without_solver().verify("wrong::*").unwrap());
}

#[test]
#[ignore = "needs z3"]
fn every_wrong_rule_is_refuted_with_the_solver() {
    let report = verifier().verify("wrong::*").unwrap();
    assert!(report.used_solver);
    assert_all_refuted(&report);
}

#[test]
#[ignore = "needs z3"]
fn the_solver_alone_refutes_the_wrong_exact_rules() {
    // The denormal that refutes an unfused multiply-add takes about the default effort to find.
    let verifier = verifier().samples(0).effort(20 * Verifier::DEFAULT_EFFORT);
    let mut report = verifier.verify("wrong::*").unwrap();
    report.verdicts.retain(|verdict| !verdict.rule.name().starts_with("inexact"));
    assert_all_refuted(&report);
}

fn assert_as_named(verifier: &Verifier, glob: &str) {
    let verdicts = verifier.verify(glob).unwrap().verdicts;
    let is_as_named = |verdict: &&Verdict| match verdict.rule.name().starts_with("wrong_") {
        true => verdict.status == Status::Refuted && verdict.counterexample.is_some(),
        false => verdict.status == Status::Proved,
    };
    let others: String =
        verdicts.iter().filter(|it| !is_as_named(it)).map(ToString::to_string).collect();
    assert!(verdicts.len() > 50 && others.is_empty(), "{others}");
}

#[test]
fn tests_alone_refute_the_wrong_rules_on_lanes_widths_and_memory() {
    assert_as_named(&verifier().without_solver(), "shapes::wrong_*");
}

#[test]
#[ignore = "needs z3"]
fn rules_on_lanes_widths_and_memory_are_refuted_or_proved() {
    assert_as_named(&verifier(), "shapes::*");
}

#[test]
fn an_exact_rule_may_not_allow_other_rounding() {
    let verdicts = verifier().without_solver().verify("exact_with_a_new_flag").unwrap().verdicts;
    let is_refuted =
        |it: &Verdict| it.status == Status::Refuted && it.to_string().contains("`reassoc`");
    assert!(verdicts.iter().all(is_refuted), "{verdicts:?}");
}

#[test]
#[ignore = "needs z3"]
fn the_solver_finds_the_one_input_that_tests_miss() {
    let status = |verifier: Verifier| verifier.verify("needle").unwrap().verdicts[0].status;
    assert_eq!(status(verifier().without_solver()), Status::Tested);
    assert_eq!(status(verifier()), Status::Refuted);
}

#[test]
#[ignore = "needs z3"]
fn diagrams_and_algebra_prove_a_rule_and_not_its_wrong_neighbour() {
    // Without samples, no test refutes a rule before the proof is tried.
    let verdicts =
        verifier().samples(0).effort(1_000_000).verify("neighbours::*").unwrap().verdicts;
    assert_eq!(verdicts.len(), 8);
    for verdict in verdicts {
        let expected: &[Status] = match verdict.rule.name() {
            // Algebra cannot refute.
            "wrong_remainder" => &[Status::Refuted, Status::Tested, Status::Unknown],
            name if name.starts_with("wrong_") => &[Status::Refuted],
            _ => &[Status::Proved],
        };
        assert!(expected.contains(&verdict.status), "{verdict}");
    }
}

#[test]
fn a_refutation_shows_the_position_the_inputs_and_both_results() {
    let report = verifier().without_solver().verify("select_as_and").unwrap();
    let text = report.verdicts[0].to_string();
    let parts = [
        "wrong.rs:",
        "c: i1 false",
        "x: i1 poison",
        "pattern gives: i1 false",
        "result gives: i1 poison",
    ];
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
#[should_panic(expected = "refuted: select_as_and")]
fn the_call_for_tests_panics_on_a_wrong_rule() {
    eggfold::prove::assert_sound("select_as_and");
}

fn assert_doubts(verifier: &Verifier, sound: Status) {
    let status = |glob| verifier.verify(glob).unwrap().verdicts[0].status;
    assert_eq!(status("impossible_guard"), Status::Unknown);
    assert_eq!(status("op_without_meaning"), Status::Unknown);
    assert_eq!(status("plain_rust"), Status::Tested);
    assert_eq!(status("plain_equality"), Status::Tested);
    assert_eq!(status("flagged_reassociation"), Status::Approximate);
    let mended = verifier.verify("mended_*").unwrap();
    mended.verdicts.iter().for_each(|verdict| assert_eq!(verdict.status, sound, "{verdict}"));
}

#[test]
fn nothing_is_called_proved_without_the_solver() {
    assert_doubts(&verifier().without_solver(), Status::Tested);
}

#[test]
#[ignore = "needs z3"]
fn only_what_the_solver_showed_is_called_proved() {
    assert_doubts(&verifier(), Status::Proved);
    let hurried = verifier().effort(1).verify("mended_doubling").unwrap();
    assert_eq!(hurried.verdicts[0].status, Status::Tested);
}

#[test]
#[ignore = "needs z3"]
fn a_one_way_arm_that_holds_both_ways_gets_a_hint() {
    let hinted = |glob| verifier().verify(glob).unwrap().verdicts[0].could_be_equal;
    assert!(hinted("mended_de_morgan"));
    assert!(!hinted("mended_select_as_frozen_and"));
}

#[test]
fn duplicate_and_unreachable_arms_are_reported() {
    let flaws = Flaw::among(Rule::all());
    let mut found: Vec<String> = flaws.iter().map(ToString::to_string).collect();
    found.retain(|flaw| flaw.contains("`redundant_"));
    assert_eq!(found.len(), 3, "{found:#?}");
    assert!(found[0].contains("`redundant_after_catch_all` is unreachable"), "{found:#?}");
    assert!(found[1].contains("`redundant_machine_pattern` is unreachable"), "{found:#?}");
    assert!(found[2].contains("`redundant_mirror_image` duplicates"), "{found:#?}");
}

#[test]
fn an_equal_rule_does_not_merge_an_op_that_has_more_flags_than_it_was_proved_for() {
    use eggfold::egraph::{Extractor, Optimizer, Settings, Strategy};
    use eggfold::rule::RuleFilter;

    let source = "define i8 @f(i8 %x, ptr %p) {\n  %a = sub nsw i8 -1, %x\n  store i8 %a, ptr %p\n  \
                  %b = sub nuw i8 -1, %x\n  ret i8 %b\n}";
    let optimizer = Optimizer::new(&RuleFilter::new().only("mended_complement")).unwrap();
    for seed in 0..8 {
        let settings =
            Settings::default().strategy(Strategy::Saturate).extractor(Extractor::Random(seed));
        let mut module = eggfold::text::parse(source).unwrap();
        optimizer.clone().settings(settings).optimize(&mut module);
        let text = eggfold::text::print(&module);
        let defines = |user: &str| {
            let name = text.split(user).nth(1).unwrap().split([',', '\n']).next().unwrap();
            text.lines().find(|line| line.contains(&format!("{name} = "))).unwrap()
        };
        assert!(
            !defines("store i8 ").contains("nuw") && !defines("ret i8 ").contains("nsw"),
            "{text}"
        );
    }
}

#[test]
fn an_inexact_rule_freezes_what_it_repeats_unless_that_is_never_undef() {
    let optimized = |attribute: &str| {
        let source = format!(
            "define double @f(double {attribute} %x) {{
               %p = call afn double @llvm.pow.f64(double %x, double 2.0)
               %a = fneg double %p  %b = fneg double %a  %c = fneg double %b  ret double %c }}"
        );
        let mut module = eggfold::text::parse(&source).unwrap();
        let filter = eggfold::rule::RuleFilter::new().only("square_by_product");
        eggfold::egraph::Optimizer::new(&filter).unwrap().optimize(&mut module);
        eggfold::text::print(&module)
    };
    assert!(optimized("noundef").contains("fmul double %x, %x"));
    let text = optimized("");
    assert!(text.contains("freeze double %x") && text.contains("fmul"), "{text}");
}
