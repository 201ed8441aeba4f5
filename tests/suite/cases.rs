//! What particular programs must compile to, chip by chip.

use eggfold::amdgpu::Compiler;
use eggfold::amdgpu::Subtarget;
use eggfold::amdgpu::simulator::Program;
use eggfold::amdgpu::simulator::Simulator;
use eggfold::rule::RuleFilter;
use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use crate::support::{interpret, launch_of, llvm, parse, read, zeros};

const CHIPS: [&str; 4] = ["gfx700", "gfx900", "gfx1030", "gfx1100"];

/// A chip's name may be followed by its attributes, as in `gfx1030+wavefrontsize64`.
fn try_compile(source: &str, chip: &str) -> Result<String, String> {
    let (name, attributes) = chip.split_at(chip.find('+').unwrap_or(chip.len()));
    let subtarget = Subtarget::new(name).unwrap().with_attributes(attributes).unwrap();
    let compiled = Compiler::new(subtarget, &RuleFilter::new()).unwrap().compile(&parse(source));
    compiled.map(|compiled| compiled.assembly).map_err(|error| error.to_string())
}

#[track_caller]
fn compile(source: &str, chip: &str) -> String {
    try_compile(source, chip).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

/// The lines of the vector instructions.
fn vector_code(assembly: &str) -> Vec<&str> {
    assembly.lines().map(str::trim).filter(|line| line.starts_with("v_")).collect()
}

/// Their mnemonics, without the suffix of a plain encoding.
fn mnemonics(assembly: &str) -> Vec<&str> {
    let names = vector_code(assembly).into_iter().filter_map(|line| line.split(' ').next());
    names.map(|name| name.trim_end_matches("_e32").trim_end_matches("_e64")).collect()
}

fn case(name: &str) -> String {
    read(&format!("cases/{name}.ll"))
}

#[track_caller]
fn assert_one_wave_runs_as_interpreted(source: &str, chip: &str, arguments: Json) {
    let launch = launch_of(64, 64, arguments);
    let result =
        Simulator::new().run(&Program::parse(&compile(source, chip)).unwrap(), &launch).unwrap();
    let found: Json = serde_json::from_str(&result.to_json()).unwrap();
    assert_eq!(
        found["args"],
        interpret(&parse(source), &launch).unwrap()["args"],
        "{chip}\n{source}"
    );
}

#[test]
fn a_legacy_minimum_is_used_only_where_the_chip_has_one() {
    assert_eq!(mnemonics(&compile(&case("min_legacy"), "gfx700")), ["v_min_legacy_f32"]);
    for chip in &CHIPS[1..] {
        assert_eq!(
            mnemonics(&compile(&case("min_legacy"), chip)),
            ["v_cmp_lt_f32", "v_cndmask_b32"]
        );
    }
}

#[test]
fn a_dpp_move_folds_into_a_user_in_its_block_only() {
    for chip in ["gfx900", "gfx1030+wavefrontsize64", "gfx1100+wavefrontsize64"] {
        let [same, other] = ["dpp_same_block", "dpp_other_block"].map(case);
        let moves = |source: &str| {
            mnemonics(&compile(source, chip))
                .into_iter()
                .filter(|name| name.ends_with("_dpp"))
                .collect::<String>()
        };
        assert!(["v_add_u32_dpp", "v_add_nc_u32_dpp"].contains(&&*moves(&same)), "{chip}");
        assert_eq!(moves(&other), "v_mov_b32_dpp");
        for source in [same, other] {
            assert_one_wave_runs_as_interpreted(&source, chip, json!([zeros("u32", 64)]));
        }
    }
}

#[test]
fn a_missing_feature_is_named_with_the_chip() {
    assert!(try_compile(&case("dpp_same_block"), "gfx700").unwrap_err().contains("DPP on gfx700"));
}

#[test]
fn a_wide_overflow_is_the_carry_out_of_one_chain() {
    for chip in CHIPS {
        let assembly = compile(&case("uaddo_i128"), chip);
        let sums: Vec<&str> =
            vector_code(&assembly).into_iter().filter(|line| line.starts_with("v_add")).collect();
        assert_eq!(sums.len(), 4, "{assembly}");
        assert!(!assembly.contains("v_cmp"), "{assembly}");
        // Before gfx10 the carry-in fills the constant bus.
        for with_carry in sums[1..].iter().filter(|_| chip.len() == "gfx900".len()) {
            assert!(
                with_carry.split(", ").skip(2).take(2).all(|source| source.starts_with('v')),
                "{with_carry}"
            );
        }
    }
}

#[test]
fn the_traps_for_whole_waves_run_as_interpreted() {
    let float = |value: f32| json!({"kind": "value", "type": "f32", "data": [value]});
    for chip in ["gfx900", "gfx1030+wavefrontsize64"] {
        for (name, arguments) in [
            ("ballot_merged", json!([zeros("u64", 64)])),
            ("dpp_sunk", json!([zeros("u32", 64)])),
            ("constant_bus", json!([zeros("f32", 64), float(2.0), float(3.0), float(10.0)])),
            (
                "temporal_divergence",
                json!([zeros("u32", 64), {"kind": "value", "type": "u32", "data": [10]}]),
            ),
        ] {
            assert_one_wave_runs_as_interpreted(
                &read(&format!("traps/{name}.ll")),
                chip,
                arguments,
            );
        }
    }
}

/// Each op that a negation goes through, on `%a`, `%b` and `%c`, and an instance that folds away.
const NEGATED: [(&str, &str); 14] = [
    ("fadd nsz float %a, %b", "fadd nsz float %a, 0.0"),
    ("fsub nsz float %a, %b", "fsub nsz float %a, 0.0"),
    ("fmul float %a, %b", "fmul float %a, 1.0"),
    (
        "call nsz float @llvm.amdgcn.fmul.legacy(float %a, float %b)",
        "call nsz float @llvm.amdgcn.fmul.legacy(float 2.0, float 1.0)",
    ),
    (
        "call nsz float @llvm.fma.f32(float %a, float %b, float %c)",
        "call nsz float @llvm.fma.f32(float %a, float 1.0, float 0.0)",
    ),
    (
        "call float @llvm.minnum.f32(float %a, float %b)",
        "call float @llvm.minnum.f32(float %a, float %a)",
    ),
    (
        "call float @llvm.maxnum.f32(float %a, float %b)",
        "call float @llvm.maxnum.f32(float %a, float %a)",
    ),
    (
        "call nnan float @llvm.amdgcn.fmed3.f32(float %a, float %b, float %c)",
        "call nnan float @llvm.amdgcn.fmed3.f32(float 1.0, float 2.0, float 3.0)",
    ),
    ("call float @llvm.trunc.f32(float %a)", "call float @llvm.trunc.f32(float 1.5)"),
    ("call float @llvm.rint.f32(float %a)", "call float @llvm.rint.f32(float 1.5)"),
    ("call float @llvm.nearbyint.f32(float %a)", "call float @llvm.nearbyint.f32(float 1.5)"),
    ("call float @llvm.amdgcn.rcp.f32(float %a)", "call float @llvm.amdgcn.rcp.f32(float 4.0)"),
    ("call float @llvm.amdgcn.sin.f32(float %a)", "call float @llvm.amdgcn.sin.f32(float 0.25)"),
    ("call float @llvm.canonicalize.f32(float %a)", "call float @llvm.canonicalize.f32(float 2.0)"),
];

/// A kernel that stores the negation of an op, and if asked the op's own result too.
fn negation_kernel(op: &str, has_other_user: bool) -> String {
    let declaration = op.split_once('@').map_or(String::new(), |(_, call)| {
        let (name, arguments) = call.split_once('(').unwrap();
        format!("declare float @{name}({})", vec!["float"; arguments.split(',').count()].join(", "))
    });
    let other =
        if has_other_user { "store volatile float %r, ptr addrspace(1) %second" } else { "" };
    format!(
        "{declaration}\ndeclare i32 @llvm.amdgcn.workitem.id.x()
         define amdgpu_kernel void @f(ptr addrspace(1) %data) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %first = getelementptr <4 x float>, ptr addrspace(1) %data, i32 %id
           %second = getelementptr float, ptr addrspace(1) %first, i32 1
           %all = load <4 x float>, ptr addrspace(1) %first
           %a = extractelement <4 x float> %all, i32 0
           %b = extractelement <4 x float> %all, i32 1
           %c = extractelement <4 x float> %all, i32 2
           %r = {op}
           %n = fneg float %r
           store volatile float %n, ptr addrspace(1) %first
           {other}
           ret void
         }}"
    )
}

#[test]
fn a_negation_goes_into_each_op_and_is_right_with_other_users_and_when_the_op_folds_away() {
    let data: Vec<f32> = (0..256).map(|index| (index * 37 % 101) as f32 * 0.37 - 17.1).collect();
    for (op, folding) in NEGATED {
        let assembly = compile(&negation_kernel(op, false), "gfx900");
        assert!(!assembly.contains("v_xor"), "{op}\n{assembly}");
        for source in
            [negation_kernel(op, false), negation_kernel(op, true), negation_kernel(folding, true)]
        {
            assert_one_wave_runs_as_interpreted(
                &source,
                "gfx900",
                json!([{"kind": "buffer", "type": "f32", "data": data}]),
            );
        }
    }
}

#[test]
fn a_negation_stays_outside_a_sum_whose_zero_has_a_sign() {
    assert!(compile(&negation_kernel("fadd float %a, %b", false), "gfx900").contains("v_xor_b32"));
}

const PAIRS: &str = "
define amdgpu_kernel void @f(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr <4 x i32>, ptr addrspace(1) %data, i32 %id
  %second = getelementptr i32, ptr addrspace(1) %first, i32 2
  %a = load volatile <2 x half>, ptr addrspace(1) %first
  %b = load volatile <2 x half>, ptr addrspace(1) %second
  %product = fmul <2 x half> %a, %b
  %bits = bitcast <2 x half> %product to <2 x i16>
  %sum = add <2 x i16> %bits, <i16 3, i16 -200>
  store <2 x i16> %sum, ptr addrspace(1) %first
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()";

#[test]
fn pairs_of_halves_use_packed_instructions() {
    let data: Vec<u32> = (0..512).map(|index| 0x3000 + index * 13 % 0x1000).collect();
    for chip in CHIPS {
        assert_eq!(
            compile(PAIRS, chip).contains("v_pk_mul_f16"),
            chip != "gfx700",
            "{}",
            compile(PAIRS, chip)
        );
        assert_one_wave_runs_as_interpreted(
            PAIRS,
            chip,
            json!([{"kind": "buffer", "type": "u16", "data": data}]),
        );
    }
}

const WITH_TOKEN: &str = r#"
define amdgpu_kernel void @f(ptr addrspace(1) %out) convergent {
entry:
  %token = call token @llvm.experimental.convergence.entry()
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %few = icmp ugt i32 %id, 8
  br i1 %few, label %inner, label %done
inner:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id) [ "convergencectrl"(token %token) ]
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %first, ptr addrspace(1) %slot
  br label %done
done:
  ret void
}
declare token @llvm.experimental.convergence.entry()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
declare i32 @llvm.amdgcn.workitem.id.x()"#;

#[test]
fn an_op_under_a_convergence_token_sees_the_lanes_of_its_block() {
    assert_one_wave_runs_as_interpreted(WITH_TOKEN, "gfx900", json!([zeros("u32", 64)]));
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_assembles_the_cases_and_the_example() {
    let sources = ["min_legacy", "fneg_fadd_zero", "uaddo_i128"]
        .map(case)
        .into_iter()
        .chain([read("../examples/scale.ll"), PAIRS.to_owned()]);
    for source in sources {
        let triple = format!(
            "-triple=amdgcn-amd-{}",
            if source.contains("amdpal") { "amdpal" } else { "amdhsa" }
        );
        for chip in CHIPS {
            llvm(
                "llvm-mc",
                &[&triple, &format!("-mcpu={chip}"), "-filetype=null"],
                compile(&source, chip),
            )
            .success();
        }
    }
}

#[test]
fn a_callable_function_saves_the_vgpr_that_its_sgprs_spill_to() {
    let numbers = || 0..80;
    let compares: String = numbers()
        .map(|n| {
            format!(
                "%c{n} = icmp ult i32 %x, {}\nstore volatile i1 %c{n}, ptr addrspace(1) %p\n",
                3 * n + 5
            )
        })
        .collect();
    let choices: String =
        numbers().map(|n| format!("%v{} = select i1 %c{n}, i32 %v{n}, i32 {n}\n", n + 1)).collect();
    let source = format!(
        "define i32 @f(i32 %x, i32 %v0, ptr addrspace(1) %p) {{\n{compares}{choices}ret i32 %v80\n}}"
    );
    let assembly = compile(&source, "gfx900");
    let position = |name| assembly.find(name).unwrap_or_else(|| panic!("no {name} in\n{assembly}"));
    assert!(position("buffer_store_dword") < position("v_writelane_b32"));
    assert!(assembly.rfind("v_readlane_b32").unwrap() < position("buffer_load_dword"));
}

#[test]
fn a_returned_pair_of_halves_is_one_packed_instruction() {
    let source = "define <2 x i16> @f(<2 x i16> %a, <2 x i16> %b) {\n %r = sub <2 x i16> %a, %b\n ret <2 x i16> %r\n}";
    assert_eq!(mnemonics(&compile(source, "gfx900")), ["v_pk_sub_u16"]);
}

#[test]
fn any_line_ending_gives_the_same_assembly() {
    let source = read("../examples/scale.ll");
    for ending in ["\r\n", "\r"] {
        assert_eq!(compile(&source.replace('\n', ending), "gfx900"), compile(&source, "gfx900"));
    }
}

#[test]
fn a_negated_sum_that_folds_away_leaves_only_a_modifier() {
    for chip in CHIPS {
        let assembly = compile(&case("fneg_fadd_zero"), chip);
        let is_left =
            |name: &&str| ["v_add", "v_sub", "v_xor"].iter().any(|start| name.starts_with(start));
        assert_eq!(mnemonics(&assembly).into_iter().find(is_left), None, "{assembly}");
    }
}
