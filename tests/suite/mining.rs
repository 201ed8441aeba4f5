//! `eggfold mine`. What it writes for two small files is checked in, and is compiled and proved here.

#[rustfmt::skip]
mod combines;
#[rustfmt::skip]
mod selections;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use eggfold::prove::{Status, Verifier};

use crate::support::{eggfold, read};

const WITHOUT_SELECTIONS: [&str; 6] = [
    "--mcpu",
    "gfx900",
    "--disable-rule",
    "clamped_conversion",
    "--disable-rule",
    "masked_complement",
];

/// Savings follow the cost model, and so do not count.
fn code(module: &str) -> Vec<&str> {
    module.lines().filter(|line| !line.starts_with("//")).collect()
}

fn check(input: &str, options: &[&str], expected: &str) {
    let mined = eggfold(&[&["mine", "-"], options].concat(), read(input)).success();
    let path = format!("suite/mining/{expected}.rs");
    if std::env::var_os("EGGFOLD_BLESS").is_some() {
        fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(&path), &mined).unwrap();
    }
    pretty_assertions::assert_eq!(code(&mined), code(&read(&path)));
    let verifier = Verifier::new().target(&eggfold::amdgpu::Amdgcn).samples(100);
    let report = verifier.verify(&format!("mining::{expected}::*")).unwrap();
    assert_eq!((report.verdicts.len(), report.count(Status::Proved)), (2, 2), "{report}");
}

#[test]
#[ignore = "needs z3"]
fn mined_combines_compile_and_are_proved() {
    check("inputs/mine_ir.ll", &["--disable-rule", "*"], "combines");
}

#[test]
#[ignore = "needs z3"]
fn mined_selections_compile_and_are_proved() {
    check("inputs/mine_machine.ll", &WITHOUT_SELECTIONS, "selections");
}

#[test]
#[ignore = "needs z3"]
fn what_the_rules_do_already_is_not_found_again() {
    let mined = eggfold(&["mine", "-", "--mcpu", "gfx900"], read("inputs/mine_machine.ll"));
    assert!(mined.success().contains("found no rule"));
}

#[test]
#[ignore = "needs z3"]
fn the_budget_counts_expressions() {
    let arguments = ["mine", "-", "--disable-rule", "*", "--budget", "1"];
    let outcome = eggfold(&arguments, read("inputs/mine_ir.ll"));
    assert!(outcome.stderr.starts_with("searched 1 of the "), "{}", outcome.stderr);
}

#[test]
#[ignore = "needs z3"]
fn an_interrupted_run_leaves_what_it_has_found() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in.ll"), folder.path().join("rules.rs"));
    // One frequent expression that has a rule, and then a long search.
    let mut source = String::new();
    for index in 0..2000 {
        let (op, constant) = if index < 4 { ("add", 0) } else { ("mul", index) };
        source += &format!(
            "define i32 @f{index}(i32 %x, i32 %y) {{\n %a = {op} i32 %x, {constant}
             %b = xor i32 %a, %y\n %c = sub i32 %b, %x\n ret i32 %c\n}}\n"
        );
    }
    fs::write(&input, source).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_eggfold"));
    command
        .args(["mine", "--disable-rule", "*", "-o"])
        .args([&output, &input])
        .stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    while !output.exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    let kept = fs::read_to_string(&output).unwrap();
    assert!(kept.contains("add(x, 0) => x,") && syn::parse_file(&kept).is_ok(), "{kept}");
}

#[test]
fn without_z3_it_says_so_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let input = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs/mine_ir.ll");
    let mut command = Command::new(env!("CARGO_BIN_EXE_eggfold"));
    command
        .env("PATH", folder.path())
        .arg("mine")
        .arg(input)
        .arg("-o")
        .arg(folder.path().join("a.rs"));
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stderr).contains("z3 is not on the PATH"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn what_cannot_be_mined_is_refused() {
    for (options, source, complaint) in [
        (&["--mcpu", "gfx1"][..], "", "gfx1"),
        (&["--disable-rule", "no_such_rule"], "", "no rule matches"),
        (&[], "define", "error"),
        (&["--mcpu", "gfx900"], "target triple = \"x86_64-unknown-linux\"", "no file is left"),
    ] {
        let outcome = eggfold(&[&["mine", "-"], options].concat(), source);
        assert!(outcome.status == 2 && outcome.stderr.contains(complaint), "{}", outcome.stderr);
    }
}
