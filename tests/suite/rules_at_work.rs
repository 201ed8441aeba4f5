//! A rule of another crate shows in the output.

use eggfold::amdgpu::Compiler;
use eggfold::amdgpu::Subtarget;
use eggfold::amdgpu::prelude::*;
use eggfold::egraph::Settings;
use eggfold::rule::RuleFilter;

use crate::support::{parse, read};

fn function(ty: &str, code: &str) -> String {
    format!("define {ty} @f({ty} %a, {ty} %b, {ty} %c) {{\n{code}\n  ret {ty} %r\n}}\n")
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
        let compiled = compiler.compile(&parse(&read("files/compile/min_legacy.ll"))).unwrap();
        compiled.stats.firings.contains_key("select_to_min_legacy")
    };
    assert_eq!(["gfx700", "gfx900"].map(fires), [true, false]);
}
