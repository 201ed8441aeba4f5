//! What particular programs must compile to, chip by chip.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::chips::{
    CHIPS, assert_one_wave_runs_as_interpreted, compile, mnemonics, simulate, try_compile,
    vector_code,
};
use crate::support::{launch_of, llvm, parse, read, zeros};
use crate::traps::CALLS;

fn case(name: &str) -> String {
    read(&format!("cases/{name}.ll"))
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
    let export = "declare void @llvm.amdgcn.exp.compr.v2f16(i32, i32, <2 x half>, <2 x half>, i1, i1)
        define amdgpu_ps void @f(<2 x half> %a) {
          call void @llvm.amdgcn.exp.compr.v2f16(i32 0, i32 15, <2 x half> %a, <2 x half> %a, i1 true, i1 true)
          ret void
        }";
    assert!(compile(export, "gfx1030").contains(" compr"));
    assert!(try_compile(export, "gfx1100").unwrap_err().contains("compressed export on gfx1100"));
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

/// A kernel that calls a trap's function on arguments that it hides behind `zero`, and stores the
/// result and then `expected`.
fn calling_kernel(name: &str, call: &str, expected: &str, zero: &str) -> String {
    let trap = read(&format!("traps/{name}.ll"));
    let module = parse(&trap);
    let (_, arguments) = eggfold_engine::text::parse_call(&module, call).unwrap();
    let (mut code, mut passed) = (String::new(), Vec::new());
    for (n, argument) in arguments.iter().enumerate() {
        let typed = eggfold::text::print_constant(&module, argument);
        let (ty, bits) = (argument.ty, argument.ty.scalar_bits());
        if ty.is_pointer() || typed.ends_with("undef") {
            passed.push(typed);
            continue;
        }
        code += &format!(
            "%bits{n} = bitcast {typed} to i{bits}\n%zero{n} = trunc i64 %zero to i{bits}
             %hidden{n} = xor i{bits} %bits{n}, %zero{n}\n%a{n} = bitcast i{bits} %hidden{n} to {ty}\n"
        );
        passed.push(format!("{ty} %a{n}"));
    }
    let ty = expected.split(' ').next().unwrap();
    format!(
        "{}\ndeclare i32 @llvm.amdgcn.workitem.id.x()
         define amdgpu_kernel void @f(ptr addrspace(1) %found, ptr addrspace(1) %stated, i64 %none) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()\n%wide = zext i32 %id to i64
           %zero = and i64 %none, {zero}\n{code}
           %result = call {ty} @trap({})
           store {ty} %result, ptr addrspace(1) %found\nstore {expected}, ptr addrspace(1) %stated
           ret void
         }}",
        trap.replace("define ", "define internal ").replace("@f(", "@trap("),
        passed.join(", ")
    )
}

#[test]
fn the_traps_for_functions_give_their_stated_results_on_either_unit() {
    let none = json!({"kind": "value", "type": "u64", "data": [0]});
    let launch = launch_of(2, 2, json!([zeros("u8", 8), zeros("u8", 8), none]));
    for (name, calls) in CALLS {
        for (call, expected) in *calls {
            for (chip, zero) in CHIPS.into_iter().flat_map(|chip| [(chip, "-1"), (chip, "%wide")]) {
                let buffers = simulate(&calling_kernel(name, call, expected, zero), chip, &launch);
                assert_eq!(buffers[0], buffers[1], "{name}: {call} on {chip} with {zero}");
            }
        }
    }
}

#[test]
fn the_traps_with_a_range_or_an_alias_hold_as_machine_code() {
    let none = json!({"kind": "value", "type": "u64", "data": [0]});
    let launch = launch_of(2, 2, json!([zeros("u8", 8), zeros("u8", 8), none]));
    let aliased = read("traps/load_across_store.ll")
        .replace("define i32 @f", "define internal i32 @trap")
        + "define amdgpu_kernel void @f(ptr %p, ptr %q, ptr %out) {
             %same = ptrtoint ptr %p to i64\n%step = load volatile i64, ptr %q
             %sum = add i64 %same, %step\n%alias = inttoptr i64 %sum to ptr
             %r = call i32 @trap(ptr %p, ptr %alias, i32 3)\nstore i32 %r, ptr %out\nret void }";
    let ten = json!({"kind": "buffer", "type": "u32", "data": [10]});
    for chip in CHIPS {
        for (name, call, most) in
            [("smax_range_undef", "f(false, 13)", 127), ("umin_expand_undef", "f(undef)", 15)]
        {
            let buffers = simulate(&calling_kernel(name, call, "i8 0", "%wide"), chip, &launch);
            assert!(buffers[0][0].as_u64().unwrap() <= most, "{name} on {chip}");
        }
        let launch = launch_of(1, 1, json!([ten, zeros("u64", 1), zeros("u32", 1)]));
        assert_eq!(simulate(&aliased, chip, &launch), json!([[3], [0], [7]]), "{chip}");
    }
}
