//! `verify` on the built-in rules, and the tools for finding a bad one.

use std::collections::BTreeSet;

use eggfold::prove::{Status, Verifier};
use eggfold::rule::Rule;
use serde_json::Value as Json;

use crate::support::{eggfold, read};

/// The list of the arms that are not proved, under `tests`.
const UNPROVED: &str = "unproved_arms.txt";
const HEADING: &str = "\
# The built-in arms that are not proved: each one's status, its rule and its text.
# docs/proofs.md says how CI uses this list, and how to regenerate it.
";

fn verdicts(arguments: &[&str]) -> Vec<Json> {
    let outcome = eggfold(&[&["verify", "--format", "json"], arguments].concat(), "");
    let rows: Vec<Json> = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    let failures =
        rows.iter().filter(|row| row["status"] == "refuted" || row["status"] == "unknown");
    assert_eq!(failures.map(|row| format!("{row:#}\n")).collect::<String>(), "");
    assert_eq!(outcome.status, 0);
    rows
}

/// An arm, by its rule and its index.
type Arm = (&'static Rule, usize);

/// What names an arm, whatever its place among its rule's arms and however it is wrapped.
fn key(&(rule, index): &Arm) -> String {
    let words: Vec<&str> = rule.arms()[index].text().split_whitespace().collect();
    format!("{}: {}", rule.name(), words.join(" "))
}

fn built_in_arms() -> impl Iterator<Item = Arm> {
    let rules = Rule::all().iter().filter(|rule| rule.module().starts_with("eggfold_"));
    rules.flat_map(|rule| (0..rule.arms().len()).map(move |index| (rule, index)))
}

/// Checks arms, none of which may fail. Gives those that are not proved, each with its line for the list.
fn unproved(arms: &[Arm], effort: u32) -> (Vec<Arm>, BTreeSet<String>) {
    let verifier = Verifier::new().target(&eggfold::amdgpu::Amdgcn).effort(effort);
    let report = verifier.verify_arms(arms, |_, _| {});
    assert!(report.used_solver);
    report.assert_sound();
    let open = report.verdicts.iter().filter(|verdict| verdict.status != Status::Proved);
    open.map(|it| ((it.rule, it.index), format!("{} {}\n", it.status, key(&(it.rule, it.index)))))
        .unzip()
}

/// The lines for the arms that are not proved even at a second try, with more effort.
///
/// z3 keeps some state between queries, so an arm that needs about the whole effort is proved in
/// one run and not in another.
fn lost_proofs(arms: &[Arm], efforts: [u32; 2]) -> BTreeSet<String> {
    unproved(&unproved(arms, efforts[0]).0, efforts[1]).1
}

#[test]
#[ignore = "needs z3"]
fn an_unlisted_arm_must_be_proved_at_the_second_try() {
    let arms: Vec<Arm> = built_in_arms().filter(|arm| arm.0.name() == "powers_of_two").collect();
    assert!(!lost_proofs(&arms, [1, 1]).is_empty());
    assert!(lost_proofs(&arms, [1, Verifier::DEFAULT_EFFORT]).is_empty());
}

#[test]
#[ignore = "needs z3, and takes minutes"]
fn every_built_in_arm_is_proved_or_listed() {
    const EFFORT: u32 = Verifier::DEFAULT_EFFORT;
    let arms: Vec<Arm> = built_in_arms().collect();
    if std::env::var_os("EGGFOLD_BLESS").is_some_and(|value| value == "1") {
        let path = format!("{}/tests/{UNPROVED}", env!("CARGO_MANIFEST_DIR"));
        let entries = String::from_iter(unproved(&arms, EFFORT).1);
        return std::fs::write(path, HEADING.to_owned() + &entries).unwrap();
    }
    let list = read(UNPROVED);
    let lines = || list.lines().filter(|line| !line.starts_with('#'));
    let keys: BTreeSet<&str> = lines().map(|line| line.split_once(' ').unwrap().1).collect();
    let (listed, others): (Vec<Arm>, Vec<Arm>) =
        arms.iter().partition(|it| keys.contains(&*key(it)));
    let tested = lines().filter(|line| line.starts_with("tested")).count();
    assert!(3 * others.len() >= 97 * tested, "{tested} of {} arms are only tested", arms.len());

    // z3 would spend all its effort on each listed arm. Those are still tested in full.
    unproved(&listed, EFFORT / 50);
    let known: BTreeSet<String> = listed.iter().map(key).collect();
    let stale: Vec<&str> = keys.into_iter().filter(|key| !known.contains(*key)).collect();
    let lost = lost_proofs(&others, [EFFORT / 2, 4 * EFFORT]);
    assert!(
        lost.is_empty() && stale.is_empty(),
        "These arms are not proved, and tests/{UNPROVED} lacks them:\n{}\n\
         It has lines for these arms, which do not exist:\n{}",
        String::from_iter(lost),
        stale.join("\n")
    );
}

/// `EGGFOLD_MUTANTS=1` takes every mutant, and not one in so many.
#[test]
#[ignore = "needs z3, and takes minutes"]
fn no_wrong_mutant_of_a_built_in_arm_is_accepted() {
    let odds = std::env::var("EGGFOLD_MUTANTS").map_or(100, |it| it.parse().unwrap());
    let glob = std::env::var("EGGFOLD_RULES").unwrap_or("*".into());
    let mutants = Verifier::new().target(&eggfold::amdgpu::Amdgcn).mutate(&glob, odds, 0).unwrap();
    println!("{mutants}");
    assert!(mutants.accepted.is_empty() && 2 * mutants.wrong > mutants.made, "{mutants}");
}

#[test]
fn the_built_in_checker_refutes_the_wrong_mutants_of_a_rule() {
    let verifier = Verifier::new().without_solver();
    let mutants = verifier.mutate("powers_of_two", 1, 0).unwrap();
    assert!(mutants.accepted.is_empty() && mutants.wrong >= 5, "{mutants}");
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
