//! Generated programs that are large enough to reach the bounds of selection and allocation.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::chips::{assert_one_wave_runs_as_interpreted, compile, compiler};
use crate::support::parse;

/// A kernel `@f` in which `%id` is the work-item.
fn kernel(code: &str) -> String {
    format!(
        "declare i32 @llvm.amdgcn.workitem.id.x()
         define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %u) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()\n{code}\nret void\n}}"
    )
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
