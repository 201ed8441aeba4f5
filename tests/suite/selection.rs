//! The instructions that idioms get, and the bounds on the work of finding them.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::chips::{
    CHIPS, assert_one_wave_runs_as_interpreted, compile, compiler, mnemonics, vector_code,
};
use crate::support::parse;

const CLAMP: &str = "declare T @llvm.maxnum.S(T, T)\ndeclare T @llvm.minnum.S(T, T)
    define T @f(T %x) #0 {
      %low = call T @llvm.maxnum.S(T %x, T 0.0)
      %r = call T @llvm.minnum.S(T %low, T 1.0)
      ret T %r
    }";

fn clamp(ty: &str, suffix: &str, attributes: &str) -> String {
    format!("{}\nattributes #0 = {{ {attributes} }}", CLAMP.replace('T', ty).replace('S', suffix))
}

#[test]
fn a_clamp_is_a_modifier_only_where_that_means_the_same() {
    assert!(compile(&clamp("float", "f32", "nounwind"), "gfx900").contains(" clamp"));
    assert!(
        !compile(&clamp("float", "f32", r#""amdgpu-dx10-clamp"="false""#), "gfx900")
            .contains(" clamp")
    );
    assert!(!compile(&clamp("half", "f16", "nounwind"), "gfx700").contains("v_max_f16"));
}

#[test]
fn a_mixed_multiply_add_takes_its_constant_from_a_register() {
    let source = "declare float @llvm.fma.f32(float, float, float)
        define float @f(half %a, float %b) {
          %wide = fpext half %a to float
          %r = call float @llvm.fma.f32(float %wide, float %b, float 63.0)
          ret float %r
        }";
    assert_eq!(mnemonics(&compile(source, "gfx1100")), ["v_fma_mix_f32"]);
}

#[test]
fn shuffles_and_signs_of_pairs_are_modifiers() {
    let source = "define <2 x half> @f(<2 x half> %a, <2 x half> %b) {
          %high = shufflevector <2 x half> %a, <2 x half> poison, <2 x i32> <i32 1, i32 1>
          %negated = fneg <2 x half> %b
          %r = fmul <2 x half> %high, %negated
          ret <2 x half> %r
        }";
    assert_eq!(mnemonics(&compile(source, "gfx900")), ["v_pk_mul_f16"]);
}

#[test]
fn a_choice_of_the_lesser_compiles_where_the_minimum_is_that_choice() {
    let source = |ty: &str| {
        format!(
            "define {ty} @f({ty} %a, {ty} %b) {{\n%c = icmp slt {ty} %a, %b\n%r = select i1 %c, {ty} %a, {ty} %b\nret {ty} %r\n}}"
        )
    };
    assert_eq!(mnemonics(&compile(&source("i32"), "gfx900")), ["v_min_i32"]);
    assert_eq!(vector_code(&compile(&source("i64"), "gfx900")).len(), 3);
}

/// A kernel `@f` in which `%id` is the work-item.
fn kernel(code: &str) -> String {
    format!(
        "declare i32 @llvm.amdgcn.workitem.id.x()
         define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %u) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()\n{code}\nret void\n}}"
    )
}

fn neighbours(flags: &str) -> String {
    kernel(&format!(
        "%i = add {flags} i32 %id, %u\n%next = add {flags} i32 %id, 1\n%j = add {flags} i32 %next, %u
         %pi = getelementptr i32, ptr addrspace(1) %p, i32 %i\n%a = load i32, ptr addrspace(1) %pi
         %pj = getelementptr i32, ptr addrspace(1) %p, i32 %j\n%b = load i32, ptr addrspace(1) %pj
         %out = getelementptr i32, ptr addrspace(1) %pi, i32 70
         %sum = sub i32 %a, %b\nstore i32 %sum, ptr addrspace(1) %out"
    ))
}

#[test]
fn loads_merge_across_index_sums_that_cannot_wrap() {
    assert!(compile(&neighbours("nsw"), "gfx900").contains("global_load_dwordx2"));
    assert!(!compile(&neighbours(""), "gfx900").contains("global_load_dwordx2"));
    let data =
        json!({"kind": "buffer", "type": "u32", "data": Vec::from_iter((0..140).map(|n| n * n))});
    for chip in CHIPS {
        let arguments = json!([data, {"kind": "value", "type": "u32", "data": [3]}]);
        assert_one_wave_runs_as_interpreted(&neighbours("nsw"), chip, arguments);
    }
}

#[test]
fn a_chain_of_uniform_terms_takes_nodes_in_proportion() {
    let nodes = |terms: usize| {
        let term = |n: usize| {
            format!("%w{n} = mul i32 %u, {}\n%v{n} = add i32 %v{}, %w{n}\n", 7 * n + 3, n - 1)
        };
        let chain: String = (1..=terms).map(term).collect();
        let source = kernel(&format!(
            "%v0 = add i32 %id, 0\n{chain}store i32 %v{terms}, ptr addrspace(1) %p"
        ));
        compiler("gfx900").compile(&parse(&source)).unwrap().stats.nodes
    };
    assert!(nodes(400) < 400 * 16, "{}", nodes(400));
}

#[test]
fn spilled_values_that_are_never_live_together_share_scratch_memory() {
    let scratch = |rounds: usize| {
        let round = |r: usize| {
            let loads =
                (0..280).map(|n| format!("%v{r}.{n} = load volatile i32, ptr addrspace(1) %p\n"));
            let stores =
                (0..280).map(|n| format!("store volatile i32 %v{r}.{n}, ptr addrspace(1) %p\n"));
            loads.chain(stores).collect::<String>()
        };
        let assembly = compile(&kernel(&(0..rounds).map(round).collect::<String>()), "gfx900");
        let line =
            assembly.lines().find(|line| line.contains(".amdhsa_private_segment_fixed_size"));
        line.unwrap().split_whitespace().last().unwrap().parse::<u32>().unwrap()
    };
    assert!(scratch(1) > 0);
    assert_eq!(scratch(3), scratch(1));
}

/// A divergent loop with many invariants. One in the middle, a comparison, is made again after it.
fn loop_with_invariants(count: usize) -> String {
    let step = |n: usize| match n == count / 2 {
        true => format!(
            "%mask = icmp ult i32 %id, %u\n%s{n} = select i1 %mask, i32 %s{}, i32 %i\n",
            n - 1
        ),
        false => {
            format!("%k{n} = mul i32 %id, {}\n%s{n} = sub i32 %k{n}, %s{}\n", 7 * n + 3, n - 1)
        }
    };
    let steps: String = (1..=count).map(step).collect();
    kernel(&format!(
        "%place = getelementptr i32, ptr addrspace(1) %p, i32 %id\nbr label %loop
         loop:\n%i = phi i32 [0, %0], [%next, %loop]
         %s0 = load volatile i32, ptr addrspace(1) %place\n{steps}
         store volatile i32 %s{count}, ptr addrspace(1) %place
         %next = add i32 %i, 16\n%more = icmp ult i32 %next, %id\nbr i1 %more, label %loop, label %end
         end:\n%again = icmp ult i32 %id, %u\n%r = select i1 %again, i32 %s{count}, i32 5
         store volatile i32 %r, ptr addrspace(1) %place"
    ))
}

#[test]
fn invariants_leave_a_loop_while_registers_last_and_always_if_used_after_it() {
    let source = loop_with_invariants(400);
    assert!(compile(&source, "gfx900").contains(".amdhsa_private_segment_fixed_size 0"));
    let data = json!({"kind": "buffer", "type": "u32", "data": vec![0; 64]});
    let arguments = json!([data, {"kind": "value", "type": "u32", "data": [40]}]);
    assert_one_wave_runs_as_interpreted(&source, "gfx900", arguments);
}

/// There are too many long ranges to find each exactly.
#[test]
fn hundreds_of_values_live_across_a_thousand_blocks_are_kept() {
    let load = |n: usize| {
        format!(
            "%v{n} = load volatile i32, ptr addrspace(1) %place\n%w{n} = mul i32 %v{n}, {}\n",
            n + 2
        )
    };
    let guard = |n: usize| {
        format!(
            "%c{n} = icmp eq i32 %id, {}\nbr i1 %c{n}, label %a{n}, label %j{n}
             a{n}:\nstore volatile i32 {n}, ptr addrspace(1) %place\nbr label %j{n}\nj{n}:\n",
            n * 5
        )
    };
    let sum = |n: usize| format!("%s{} = sub i32 %w{n}, %s{n}\n", n + 1);
    let source = kernel(&format!(
        "%place = getelementptr i32, ptr addrspace(1) %p, i32 %id\n{}{}%s0 = load volatile i32, ptr addrspace(1) %place
         {}store i32 %s300, ptr addrspace(1) %place",
        (0..300).map(load).collect::<String>(),
        (0..500).map(guard).collect::<String>(),
        (0..300).map(sum).collect::<String>(),
    ));
    let data = json!({"kind": "buffer", "type": "u32", "data": Vec::from_iter(0..64)});
    let arguments = json!([data, {"kind": "value", "type": "u32", "data": [0]}]);
    assert_one_wave_runs_as_interpreted(&source, "gfx900", arguments);
}

/// Another wave of the group may have written the word and then set the flag.
#[test]
fn a_load_after_a_flag_and_a_workgroup_fence_avoids_the_scalar_cache() {
    let after = |first: &str| {
        let code = format!(
            "{first}\nfence syncscope(\"workgroup\") acquire
             %word = load i32, ptr addrspace(1) %p\n%sum = add i32 %word, %flag
             %place = getelementptr i32, ptr addrspace(1) %p, i32 %id
             store i32 %sum, ptr addrspace(1) %place"
        );
        compile(&kernel(&code), "gfx900").contains("global_load")
    };
    assert!(after("%flag = load atomic i32, ptr addrspace(3) null monotonic, align 4"));
    assert!(!after("%flag = load i32, ptr addrspace(3) null"));
}
