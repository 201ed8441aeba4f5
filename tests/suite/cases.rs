//! The example, the traps and generated programs as machine code, chip by chip.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::chips::{CHIPS, assert_one_wave_runs_as_interpreted, compile, simulate};
use crate::support::{launch_of, llvm, parse, read, zeros};
use crate::traps::CALLS;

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

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_assembles_the_example() {
    for chip in CHIPS {
        let options = ["-triple=amdgcn-amd-amdhsa", &format!("-mcpu={chip}"), "-filetype=null"];
        llvm("llvm-mc", &options, compile(&read("../examples/scale.ll"), chip)).success();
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
fn any_line_ending_gives_the_same_assembly() {
    let source = read("../examples/scale.ll");
    for ending in ["\r\n", "\r"] {
        assert_eq!(compile(&source.replace('\n', ending), "gfx900"), compile(&source, "gfx900"));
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
