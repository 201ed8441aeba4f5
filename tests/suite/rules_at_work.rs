//! The rules are what changes the code: turning one off, or adding one, shows in the output.

use eggfold::amdgpu::Compiler;
use eggfold::amdgpu::Subtarget;
use eggfold::amdgpu::prelude::*;
use eggfold::egraph::Settings;
use eggfold::rule::RuleFilter;

use crate::support::{eggfold, parse, read};

fn function(ty: &str, code: &str) -> String {
    format!("define {ty} @f({ty} %a, {ty} %b, {ty} %c) {{\n{code}\n  ret {ty} %r\n}}\n")
}

fn compile(source: &str, options: &[&str]) -> crate::support::Outcome {
    eggfold(&[&["compile", "-", "--mcpu", "gfx900"], options].concat(), source)
}

#[test]
fn without_a_selection_rule_its_instruction_is_not_used() {
    let source = function("i32", "  %s = add i32 %a, %b\n  %r = add i32 %s, %c");
    assert!(compile(&source, &[]).success().contains("v_add3_u32"));
    let without = compile(&source, &["--disable-rule", "fused_sums"]).success();
    assert_eq!(
        (without.matches("v_add3_u32").count(), without.matches("v_add_u32").count()),
        (0, 2)
    );
}

#[test]
fn without_its_only_selection_rule_an_op_is_refused_by_name() {
    let outcome =
        compile(&function("i32", "  %r = xor i32 %a, %b"), &["--disable-rule", "bitwise_logic"]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""));
    assert!(
        outcome.stderr.contains("no enabled rule selects or legalizes `xor(i32, i32) -> i32`"),
        "{}",
        outcome.stderr
    );
    assert!(outcome.stderr.contains(":2:3"), "{}", outcome.stderr);
}

#[test]
fn without_a_legalization_rule_the_slower_instruction_is_used() {
    let source = function("i64", "  %r = shl i64 %a, 3");
    assert!(!compile(&source, &[]).success().contains("v_lshlrev_b64"));
    assert!(
        compile(&source, &["--disable-rule", "wide_shifts_by_halves"])
            .success()
            .contains("v_lshlrev_b64")
    );
}

#[test]
fn without_legalization_a_division_is_refused_by_name() {
    let outcome =
        compile(&function("float", "  %r = fdiv float %a, %b"), &["--disable-rule", "legalize::*"]);
    assert_eq!(outcome.status, 2);
    assert!(outcome.stderr.contains("`fdiv(float, float) -> float`"), "{}", outcome.stderr);
}

#[test]
fn without_combines_opt_leaves_the_code() {
    let source = function("i32", "  %s = add i32 %a, %b\n  %r = sub i32 %s, %b");
    assert!(eggfold(&["opt", "-"], &source).success().contains("ret i32 %a"));
    assert_eq!(eggfold(&["opt", "-", "--disable-rule", "combine::*"], &source).success(), source);
}

/// This crate's own rule: a shift by a byte is a byte alignment with zeros.
#[select]
fn outside_byte_shift(root: I32) -> I32 {
    match root {
        lshr(x, 8) => v_alignbyte_b32(0, x, 1),
    }
}

#[test]
fn a_rule_of_another_crate_changes_the_assembly() {
    let module = parse(&function("i32", "  %r = lshr i32 %a, 8"));
    let assembly = |filter: RuleFilter| {
        Compiler::new(Subtarget::new("gfx900").unwrap(), &filter)
            .unwrap()
            .compile(&module)
            .map(|compiled| compiled.assembly)
    };
    let built_in_off = RuleFilter::new().disable("shifts");
    assert!(assembly(built_in_off.clone()).unwrap().contains("v_alignbyte_b32"));
    assert!(assembly(built_in_off.disable("outside_byte_shift")).is_err());
}

/// On NaN both forms return `b`.
#[combine(predicates = [HasFminFmaxLegacy])]
fn select_to_min_legacy(root: F32) -> F32 {
    match root {
        select(fcmp(Olt, a, b), a, b) => fmin_legacy(a, b),
    }
}

#[test]
fn the_readmes_rule_fires_where_its_predicate_holds() {
    let fires = |chip| {
        let compiler = Compiler::new(Subtarget::new(chip).unwrap(), &RuleFilter::new()).unwrap();
        let compiler = compiler.settings(Settings::default().record(true));
        let compiled = compiler.compile(&parse(&read("cases/min_legacy.ll"))).unwrap();
        compiled.stats.firings.contains_key("select_to_min_legacy")
    };
    assert_eq!(["gfx700", "gfx900"].map(fires), [true, false]);
}
