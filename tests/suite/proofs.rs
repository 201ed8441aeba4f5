//! `verify` on the built-in rules, and the tools for finding a bad one.

use std::collections::BTreeSet;

use eggfold::prove::Verifier;
use serde_json::Value as Json;

use crate::support::{eggfold, read};

/// The list of the arms that z3 does not prove, under `tests`.
const UNPROVED: &str = "unproved_arms.txt";
const HEADING: &str = "\
# The built-in arms that z3 does not prove: each one's status, its rule and its text.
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

/// What names an arm, whatever its place among its rule's arms and however it is wrapped.
fn key(row: &Json) -> String {
    let words: Vec<&str> = row["text"].as_str().unwrap().split_whitespace().collect();
    format!("{}: {}", row["rule"].as_str().unwrap(), words.join(" "))
}

/// The line that the list needs for an arm, unless the arm is proved.
fn entry(row: &Json) -> Option<String> {
    (row["status"] != "proved").then(|| format!("{} {}", row["status"].as_str().unwrap(), key(row)))
}

/// The entries that the list lacks.
///
/// z3 keeps some state between queries, so an arm that needs about the whole effort is proved in
/// one run and not in another. A listed arm may therefore be proved, and the rule of an unlisted one
/// that is not gets a second try with more effort.
fn lost_proofs(rows: &[Json], list: &str, effort: u32) -> Vec<String> {
    let unlisted = |row: &Json| entry(row).filter(|entry| !list.lines().any(|line| line == entry));
    let doubtful = rows.iter().filter(|row| unlisted(row).is_some());
    let rules: BTreeSet<&str> = doubtful.map(|row| row["rule"].as_str().unwrap()).collect();
    let again =
        rules.into_iter().flat_map(|rule| verdicts(&[rule, "--effort", &effort.to_string()]));
    again.filter_map(|row| unlisted(&row)).collect()
}

#[test]
#[ignore = "needs z3"]
fn an_unlisted_arm_must_be_proved_at_the_second_try() {
    let rows = verdicts(&["powers_of_two", "--no-solver"]);
    let lost = lost_proofs(&rows, "", 1);
    assert_ne!(lost, [""; 0]);
    assert_eq!(lost_proofs(&rows, &lost[1..].join("\n"), 1), lost[..1]);
    assert_eq!(lost_proofs(&rows, "", Verifier::DEFAULT_EFFORT), [""; 0]);
}

#[test]
#[ignore = "needs z3, and takes minutes"]
fn every_built_in_arm_is_proved_or_listed() {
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

    if std::env::var_os("EGGFOLD_BLESS").is_some_and(|value| value == "1") {
        let entries: BTreeSet<String> = rows.iter().filter_map(entry).map(|it| it + "\n").collect();
        let path = format!("{}/tests/{UNPROVED}", env!("CARGO_MANIFEST_DIR"));
        std::fs::write(path, HEADING.to_owned() + &String::from_iter(entries)).unwrap();
    }
    let (list, arms) = (read(UNPROVED), BTreeSet::from_iter(rows.iter().map(key)));
    let is_stale = |line: &&str| line.split_once(' ').is_none_or(|(_, key)| !arms.contains(key));
    let stale: Vec<&str> =
        list.lines().filter(|line| !line.starts_with('#')).filter(is_stale).collect();
    let lost = lost_proofs(&rows, &list, 4 * Verifier::DEFAULT_EFFORT);
    assert!(
        lost.is_empty() && stale.is_empty(),
        "These arms are not proved, and tests/{UNPROVED} lacks them:\n{}\n\
         It has these lines for arms that do not exist:\n{}",
        lost.join("\n"),
        stale.join("\n")
    );
}

/// `EGGFOLD_MUTANTS=1` takes every mutant, and not one in so many.
#[test]
#[ignore = "needs z3, and takes minutes"]
fn no_wrong_mutant_of_a_built_in_arm_is_accepted() {
    let odds = std::env::var("EGGFOLD_MUTANTS").map_or(40, |it| it.parse().unwrap());
    let glob = std::env::var("EGGFOLD_RULES").unwrap_or("*".into());
    let mutants = Verifier::new().model(eggfold::amdgpu::model).mutate(&glob, odds, 0).unwrap();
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
