//! The command line: its statuses, its messages and its files.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use pretty_assertions::assert_eq;
use serde_json::Value as Json;

use crate::support::{Outcome, eggfold, read};

const ROUND_TRIP: &str =
    "define i8 @f(i8 %x, i8 %y) {\n  %a = add i8 %x, %y\n  %b = sub i8 %a, %y\n  ret i8 %b\n}\n";
const DIVISION: &str = "define i8 @f(i8 %x, i8 %y) {\n  %r = udiv i8 %x, %y\n  ret i8 %r\n}\n";

fn rules(arguments: &[&str]) -> Vec<Json> {
    let arguments = [&["rules", "--format", "json"], arguments].concat();
    serde_json::from_str(&eggfold(&arguments, "").success()).unwrap()
}

#[test]
fn disabling_the_combines_changes_what_opt_prints() {
    let optimized = eggfold(&["opt", "-", "--stats"], ROUND_TRIP);
    assert!(optimized.stderr.contains("rule firings"), "{}", optimized.stderr);
    assert_eq!(optimized.success(), "define i8 @f(i8 %x, i8 %y) {\n  ret i8 %x\n}\n");
    let unchanged = eggfold(&["opt", "-", "--disable-rule", "*"], ROUND_TRIP);
    assert_eq!(unchanged.success(), ROUND_TRIP);
}

#[test]
fn a_glob_that_matches_no_rule_is_an_error() {
    let outcome = eggfold(&["opt", "-", "--only-rule", "no_such_*"], DIVISION);
    assert_eq!((outcome.status, &*outcome.stderr), (2, "error: no rule matches `no_such_*`\n"));
}

#[test]
fn the_output_is_the_same_for_any_number_of_jobs() {
    let source: String = (0..50).map(|n| ROUND_TRIP.replace("@f", &format!("@f{n}"))).collect();
    let [one, four] =
        ["1", "4"].map(|jobs| eggfold(&["opt", "-", "--jobs", jobs], &source).success());
    assert_eq!(one, four);
}

#[test]
fn a_predicate_enables_a_rule_for_some_chips_only() {
    let is_enabled = |chip: &str| {
        let listed = rules(&[chip]);
        let legacy = listed.iter().find(|row| row["predicates"][0] == "HasFminFmaxLegacy").unwrap();
        legacy["enabled"] == true
    };
    assert_eq!(["-mcpu=gfx700", "--mcpu=gfx900"].map(is_enabled), [true, false]);
}

#[test]
fn bad_input_gets_its_position_and_its_line() {
    let outcome = eggfold(&["opt", "-"], DIVISION.replace("%x, %y\n", "%x, %z\n"));
    assert_eq!((outcome.status, &*outcome.stdout), (2, ""));
    for part in ["`%z` is not defined", "<stdin>:2:20", "%r = udiv i8 %x, %z"] {
        assert!(outcome.stderr.contains(part), "{}", outcome.stderr);
    }
}

#[test]
fn bitcode_is_recognized() {
    let outcome = eggfold(&["opt", "-"], b"BC\xc0\xde\x35\x14");
    assert!(outcome.status == 2 && outcome.stderr.contains("llvm-dis"), "{}", outcome.stderr);
}

#[test]
fn a_file_of_another_kind_is_called_that() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let (kernel, launch) = (read("inputs/kernel.ll"), read("inputs/kernel.json"));
    let assembly = eggfold(&["compile", "-", "--mcpu", "gfx900"], &kernel).success();
    for (name, text, kind) in [
        ("k.ll", &kernel, "LLVM IR"),
        ("k.s", &assembly, "AMDGPU assembly"),
        ("k.json", &launch, "a launch file"),
    ] {
        for bytes in [
            utf16(text),
            utf16(&format!("\u{feff}{text}")),
            b"\x7fELF\x02\x01\x01\x40\x03\0\0\xe0".to_vec(),
            b"// Scales.\nkernel void k(global int *p) { *p = 1; }".to_vec(),
            b"/* Scales. */\n__kernel void k(__global int *p) { *p = '\"'; }".to_vec(),
            b"#pragma OPENCL EXTENSION cl_khr_fp64 : enable".to_vec(),
        ] {
            fs::write(path("k.ll"), &kernel).and(fs::write(path("k.json"), &launch)).unwrap();
            let is_object = name != "k.json" && bytes.starts_with(b"\x7fELF");
            fs::write(path(name), bytes).unwrap();
            let code = path(if name == "k.s" { name } else { "k.ll" });
            let Outcome { status, stderr, .. } =
                eggfold(&["run", &code, "--launch", &path("k.json")], "");
            let says_so = match is_object {
                true => stderr.contains("the ELF file is damaged"),
                false => {
                    stderr.contains(&format!("this is not {kind}")) && stderr.contains("UTF-8 text")
                }
            };
            assert!(status == 2 && says_so, "{stderr}");
        }
    }
}

#[test]
fn listings_follow_the_stages_and_the_functions_for_any_number_of_jobs() {
    let source: String = (0..9).map(|n| DIVISION.replace("@f", &format!("@f{n}"))).collect();
    let compile = |options: &[&str]| {
        eggfold(&[&["compile", "-", "--mcpu", "gfx900"], options].concat(), &source)
    };
    let [one, four] = ["1", "4"].map(|jobs| compile(&["--print-after", "all", "--jobs", jobs]));
    assert_eq!((&one.stderr, &one.stdout), (&four.stderr, &compile(&[]).success()));
    let titles: Vec<&str> =
        one.stderr.lines().filter_map(|it| it.strip_prefix("; after ")).collect();
    let stages: Vec<&str> = eggfold_amdgpu::Stage::ALL.iter().map(|stage| stage.1).collect();
    assert_eq!(titles, stages.repeat(9));
    for stage in stages {
        let Outcome { stdout, stderr, .. } =
            compile(&["--print-after", stage, "--stop-after", stage]);
        assert!(stdout.contains("f8") && stdout == stderr, "{stage}");
    }
}

#[test]
fn an_output_file_is_replaced_only_on_success() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out.ll");
    let arguments = ["opt", "-", "-o", path.to_str().unwrap()];
    eggfold(&arguments, DIVISION).success();
    assert_eq!(eggfold(&arguments, "define").status, 2);
    assert_eq!(fs::read_to_string(&path).unwrap(), DIVISION);
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_eggfold"));
    command.args(["opt", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(DIVISION.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn run_tells_results_from_faults_from_bad_calls_and_limits() {
    let run = |call, steps| eggfold(&["run", "-", "--call", call, "--max-steps", steps], DIVISION);
    assert_eq!(run("f(7, 2)", "9").success(), "i8 3\n");
    assert_eq!(run("f(poison, 2)", "9").success(), "i8 poison\n");
    let fault = run("f(7, 0)", "9");
    assert!(fault.status == 1 && fault.stderr.contains("<stdin>:2:3"), "{}", fault.stderr);
    assert_eq!(
        [run("f(7)", "9").status, run("g()", "9").status, run("f(7, 2)", "1").status],
        [2, 2, 3]
    );
}

#[test]
fn a_launch_checks_noundef_only_when_asked_to() {
    let kernel = "define amdgpu_kernel void @f() {
          %unused = call noundef i8 @llvm.ctpop.i8(i8 poison)
          ret void
        }";
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, r#"{"kernel": "f", "grid": [1, 1, 1], "workgroup": [1, 1, 1]}"#).unwrap();
    let arguments = ["run", "-", "--launch", file.path().to_str().unwrap(), "--check-noundef"];
    let printed = eggfold(&arguments[..4], kernel).success();
    assert_eq!(printed, "{\"args\": [], \"executed\": {\"call\": 1, \"ret\": 1}}\n");
    assert_eq!(eggfold(&arguments, kernel).status, 1);
}

#[test]
fn options_work_as_llcs_users_type_them() {
    let assembly =
        eggfold(&["compile", "-", "-mcpu", "gfx900", "-mtriple=amdgcn--amdpal"], DIVISION);
    assert!(assembly.success().contains("amdpal--gfx900"));
    let stats = eggfold(&["opt", "-", "--stats", "json"], ROUND_TRIP).stderr;
    assert_eq!(serde_json::from_str::<Json>(&stats).unwrap()["selects"], 0);
}

#[test]
fn misspelt_chips_and_options_get_suggestions() {
    for (option, hint) in [
        ("--mcpu=GFX1030", "did you mean `gfx1030`"),
        ("--mcpu=gfx9000", "did you mean `gfx900`"),
        ("-mpcu=gfx900", "'--mcpu'"),
    ] {
        let outcome = eggfold(&["compile", "-", option], DIVISION);
        assert!(outcome.status == 2 && outcome.stderr.contains(hint), "{}", outcome.stderr);
    }
}

#[test]
fn each_command_has_examples_whose_globs_match_rules() {
    for command in
        "opt compile run check explain graph experiment completions rules verify".split(' ')
    {
        let help = eggfold(&[command, "--help"], "").success();
        assert!(help.contains(&format!("Examples:\n  eggfold {command} ")), "{help}");
        for glob in help.split(['\'', ' ']).filter(|word| word.ends_with('*')) {
            rules(&["--disable-rule", glob]);
        }
    }
}

#[test]
fn completions_know_options_and_chips() {
    let script = eggfold(&["completions", "bash"], "").success();
    assert!(script.contains("--disable-rule") && script.contains("gfx1100"));
}

/// Runs the kernel of `tests/inputs` as IR and as assembly, with every file changed.
fn run_both(code: impl Fn(&str) -> String, launch: &str) -> [Outcome; 2] {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("launch.json");
    fs::write(&path, launch).unwrap();
    let source = code(&read("inputs/kernel.ll"));
    let assembly = eggfold(&["compile", "-", "--mcpu", "gfx900"], &source).success();
    [source, code(&assembly)]
        .map(|code| eggfold(&["run", "-", "--launch", path.to_str().unwrap()], code))
}

#[test]
fn untidy_files_and_odd_names_give_the_same_result() {
    let launch = read("inputs/kernel.json");
    let clean = run_both(str::to_owned, &launch).map(Outcome::success);
    let untidy = |text: &str| {
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n").replace("  ", "\t"))
    };
    let untidy_but_yaml = |text: &str| match text.contains(".amdgcn_target") {
        true => format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
        false => untidy(text),
    };
    assert_eq!(run_both(untidy_but_yaml, &untidy(&launch)).map(Outcome::success), clean);
    let returns_alone = |text: &str| text.replace('\n', "\r");
    assert_eq!(run_both(returns_alone, &returns_alone(&launch)).map(Outcome::success), clean);
    let renamed = |text: &str| {
        text.replace("@mix", "@\"größe; 核\"")
            .replace("@table", "@\"ü #1\"")
            .replace("%sum", "%\"∑ x\"")
    };
    assert_eq!(run_both(renamed, &launch.replace("mix", "größe; 核")).map(Outcome::success), clean);
}

#[test]
fn a_launch_that_does_not_fit_is_pointed_at() {
    let cases = [
        ("\"mix\"", "\"max\"", "launch.json:1:12", "there is no kernel `max`; the file has `mix`"),
        (
            "\"local\", \"bytes\": 16",
            "\"buffer\", \"type\": \"u8\", \"data\": []",
            "launch.json:4:11",
            "argument 2",
        ),
        ("\"f64\"", "\"f32\"", "launch.json:6:11", "argument 4"),
        ("[1, -1]", "[1, 0.5]", "launch.json:5:56", "0.5, is not a valid i16"),
        (
            "{\"kind\": \"local\", \"bytes\": 16},",
            "",
            "launch.json:2:10",
            "takes 6 arguments, but the launch gives 5",
        ),
        ("\"grid\": [4, 1, 1]", "\"grid\": [4]", "launch.json:1:27", "three sizes"),
    ];
    for (right, wrong, place, cause) in cases {
        for Outcome { status, stderr, .. } in
            run_both(str::to_owned, &read("inputs/kernel.json").replace(right, wrong))
        {
            assert!(status == 2 && stderr.contains(place) && stderr.contains(cause), "{stderr}");
        }
    }
}

#[test]
fn calls_that_would_inline_without_end_are_refused() {
    let level = |n| {
        format!(
            "define internal void @f{}() {{\n call void @f{n}()\n call void @f{n}()\n ret void\n}}\n",
            n + 1
        )
    };
    let source = (0..60).map(level).collect::<String>()
        + "define void @f0() {\n ret void\n}\ndefine void @top() {\n call void @f60()\n ret void\n}";
    let outcome = eggfold(&["compile", "-", "--mcpu", "gfx900"], source);
    assert!(outcome.status == 2 && outcome.stderr.contains("million"), "{}", outcome.stderr);
}

#[test]
fn statistics_count_the_instructions_after_each_stage() {
    let source = "define void @f() {\n ret void\n}\ndefine void @g() {\n ret void\n}";
    let stats = eggfold(&["compile", "-", "--mcpu=gfx900", "--stats=json"], source).stderr;
    let stats: Json = serde_json::from_str(&stats).unwrap();
    let count = |name: &str| {
        let mut stages = stats["stages"].as_array().unwrap().iter();
        stages.find(|it| it["stage"] == name).unwrap()["instructions"].clone()
    };
    // Each function is a return, and then also the wait for what its caller has in flight.
    assert_eq!([count("prepare"), count("encode"), count("waits")], [2, 2, 4]);
}
