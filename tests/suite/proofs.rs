//! `verify` on the built-in rules, and the tools for finding a bad one.

use serde_json::Value as Json;

use crate::support::eggfold;

fn verdicts(arguments: &[&str]) -> Vec<Json> {
    let outcome = eggfold(&[&["verify", "--format", "json"], arguments].concat(), "");
    let rows: Vec<Json> = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    let failures =
        rows.iter().filter(|row| row["status"] == "refuted" || row["status"] == "unknown");
    assert_eq!(failures.map(|row| format!("{row:#}\n")).collect::<String>(), "");
    assert_eq!(outcome.status, 0);
    rows
}

#[test]
#[ignore = "needs z3"]
fn every_built_in_arm_is_sound_and_nine_in_ten_exact_ones_are_proved() {
    let rows = verdicts(&[]);
    let listed: Vec<Json> =
        serde_json::from_str(&eggfold(&["rules", "--format", "json"], "").success()).unwrap();
    assert_eq!(
        rows.len(),
        listed.iter().map(|rule| rule["arms"].as_array().unwrap().len()).sum::<usize>()
    );
    let with = |status: &'static str| rows.iter().filter(move |row| row["status"] == status);
    assert!(with("tested").all(|row| row["reason"].is_string()));
    let (proved, tested) = (with("proved").count(), with("tested").count());
    assert!(proved >= 9 * tested, "{proved} are proved and {tested} only tested");
}

#[test]
fn without_the_solver_arms_are_only_tested() {
    let rows = verdicts(&["--no-solver", "merge_constants"]);
    assert!(!rows.is_empty() && rows.iter().all(|row| row["status"] == "tested"));
}

#[test]
fn a_glob_that_matches_no_rule_is_bad_usage() {
    let outcome = eggfold(&["verify", "no_such_*"], "");
    assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""));
    assert!(outcome.stderr.contains("no_such_*"));
}

#[test]
fn the_list_of_rules_has_their_comments_and_positions() {
    let listed: Vec<Json> =
        serde_json::from_str(&eggfold(&["rules", "--format", "json"], "").success()).unwrap();
    let rule = listed.iter().find(|rule| rule["rule"] == "powers_of_two").unwrap();
    assert_eq!(rule["doc"], "A power of two is a shift.");
    assert!(rule["position"].as_str().unwrap().contains("folds/arithmetic.rs:"));
}

#[test]
fn no_built_in_arm_is_a_duplicate_or_unreachable() {
    assert_eq!(eggfold(&["rules"], "").stderr, "");
}

#[test]
fn a_bisection_limit_counts_through_the_whole_module() {
    let function =
        |index| format!("define i8 @f{index}(i8 %x) {{\n  %y = add i8 %x, 0\n  ret i8 %y\n}}\n");
    let source: String = (0..40).map(function).collect();
    for limit in [0, 1, 25, 40, 41] {
        let options = ["opt", "-", "--jobs", "4", "--only-rule", "arithmetic_identities"];
        let outcome =
            eggfold(&[&options[..], &["--bisect-limit", &limit.to_string()]].concat(), &source);
        assert_eq!(outcome.stderr.contains("more were skipped"), limit < 40, "{}", outcome.stderr);
        assert_eq!(outcome.stderr.contains("add(x, 0)"), limit > 0);
        let output = outcome.success();
        let folded: Vec<bool> =
            output.split("define").skip(1).map(|it| !it.contains("add")).collect();
        assert_eq!(folded, (0..40).map(|index| index < limit).collect::<Vec<_>>());
    }
}

#[test]
fn selection_goes_on_past_a_bisection_limit() {
    let source =
        "define i32 @f(i32 %x) {\n  %y = xor i32 %x, 77\n  %z = xor i32 %y, 77\n  ret i32 %z\n}\n";
    let xors = |limit| {
        let arguments = ["compile", "-", "--mcpu", "gfx900", "--bisect-limit", limit];
        eggfold(&arguments, source).success().matches("v_xor").count()
    };
    assert!(xors("0") > 0 && xors("100") == 0);
}
