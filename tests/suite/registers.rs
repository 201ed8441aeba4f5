//! No function has too many values for the registers. These are too long to be file tests.

use eggfold::launch::Launch;
use serde_json::{Value as Json, json};

use crate::chips::{CHIPS, compile, simulate_assembly};
use crate::support::{interpret, launch_of, llvm, parse, zeros};

const LANES: u32 = 5;

fn lines(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

/// Divergent branches that nest so deeply, and that make `%result` from `%x`.
fn nested_branches(depth: u32) -> String {
    let down = lines(depth, |n| {
        let bound = depth + 3 - n;
        format!(
            "in{n}:\n%c{n} = icmp ult i32 %x, {bound}\nbr i1 %c{n}, label %in{}, label %out{n}",
            n + 1
        )
    });
    let up = lines(depth, |step| {
        let (n, inner) = (depth - 1 - step, depth - step);
        let next = n.checked_sub(1).map_or("end".to_owned(), |outer| format!("out{outer}"));
        format!(
            "out{n}:\n%p{n} = phi i32 [ %x, %in{n} ], [ %r{inner}, %out{inner} ]\n\
             %r{n} = add i32 %p{n}, 1\nstore volatile i32 %r{n}, ptr addrspace(1) %slot\nbr label %{next}"
        )
    });
    format!(
        "br label %in0\n{down}in{depth}:\nbr label %out{depth}\n\
         out{depth}:\n%r{depth} = add i32 %x, 1000\nbr label %out{}\n{up}end:\n%result = add i32 %r0, 0\n",
        depth - 1
    )
}

/// So many lane masks that are live at once, and that make `%result` from `%x`.
fn live_masks(count: u32) -> String {
    let made = lines(count, |n| {
        format!("%c{n} = icmp ult i32 %x, {n}\n%b{n} = call i64 @llvm.amdgcn.ballot.i64(i1 %c{n})")
    });
    let used = lines(count, |n| {
        let (earlier, next) = (format!("%s{n}"), format!("%s{}", n + 1));
        format!("%m{n} = mul i64 {earlier}, 3\n{next} = xor i64 %m{n}, %b{n}")
    });
    format!("{made}%s0 = zext i32 %x to i64\n{used}%result = trunc i64 %s{count} to i32\n")
}

/// A dynamic array and a large, over-aligned slot that hold their values while `code` runs.
fn with_stack(code: &str) -> String {
    format!(
        "%fixed = alloca [5000 x i8], align 64, addrspace(5)
         store volatile i32 %x, ptr addrspace(5) %fixed
         %length = add i32 %x, 1
         %array = alloca i32, i32 %length, addrspace(5)
         store volatile i32 77, ptr addrspace(5) %array
         {}
         %a = load volatile i32, ptr addrspace(5) %array
         %b = load volatile i32, ptr addrspace(5) %fixed
         %address = ptrtoint ptr addrspace(5) %fixed to i32
         %excess = and i32 %address, 63
         %held = add i32 %a, %b
         %checked = add i32 %held, %excess
         %result = add i32 %inner, %checked\n",
        code.replace("%result", "%inner")
    )
}

/// Its `%x` is 0, 3, 6 and so on.
fn kernel(code: &str) -> String {
    format!(
        "define amdgpu_kernel void @f(ptr addrspace(1) %out) {{
         %id = call i32 @llvm.amdgcn.workitem.id.x()
         %x = mul i32 %id, 3
         %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
         {code}store i32 %result, ptr addrspace(1) %slot\nret void\n}}"
    )
}

fn launch(lanes: u32) -> Launch {
    launch_of(lanes, lanes, json!([zeros("u32", lanes as usize)]))
}

fn interpreted(code: &str) -> Json {
    interpret(&parse(&kernel(code)), &launch(LANES)).unwrap()["args"].take()
}

/// Gives the assembly.
#[track_caller]
fn assert_runs_as_kernel(code: &str, chip: &str) -> String {
    let assembly = compile(&kernel(code), chip);
    assert_eq!(simulate_assembly(&assembly, &launch(LANES)), interpreted(code), "{chip}");
    assembly
}

/// Calls `@callee` in all lanes but the last, with `%x` in `v0` and a stack pointer that is aligned
/// to 16 bytes and no more. The last lane stores the sum of `v32` to `v39`, which were all 1.
fn caller(chip: &str) -> String {
    let (scratch, stack_pointer, fields) = match chip {
        "gfx900" => (
            "s_add_u32 s0, s0, s7\ns_addc_u32 s1, s1, 0\ns_load_dwordx2 s[34:35], s[4:5], 0",
            16 * 64,
            ".amdhsa_user_sgpr_private_segment_buffer 1
             .amdhsa_system_sgpr_private_segment_wavefront_offset 1",
        ),
        _ => ("s_load_b64 s[34:35], s[0:1], 0", 16, ".amdhsa_enable_private_segment 1"),
    };
    let (add, store) = match chip {
        "gfx900" => ("v_add_u32", "global_store_dword"),
        _ => ("v_add_nc_u32", "global_store_b32"),
    };
    format!(
        ".text\nf:\n{scratch}\ns_mov_b32 s32, {stack_pointer}
         v_lshlrev_b32 v40, 2, v0\nv_mul_u32_u24 v0, 3, v0\n{}
         s_mov_b32 s36, exec_lo\ns_mov_b32 exec_lo, {}
         s_getpc_b64 s[4:5]
         s_add_u32 s4, s4, callee@rel32@lo+4\ns_addc_u32 s5, s5, callee@rel32@hi+12
         s_swappc_b64 s[30:31], s[4:5]
         s_xor_b32 exec_lo, s36, exec_lo\ns_nop 7\nv_mov_b32 v0, 0\n{}
         s_mov_b32 exec_lo, s36\ns_waitcnt lgkmcnt(0)\n{store} v40, v0, s[34:35]\ns_endpgm
         .amdhsa_kernel f\n{fields}\n.amdhsa_user_sgpr_kernarg_segment_ptr 1
         .amdhsa_kernarg_size 8\n.amdhsa_uses_dynamic_stack 1\n.amdhsa_wavefront_size32 {}
         .amdhsa_next_free_vgpr 256\n.amdhsa_next_free_sgpr 96\n.end_amdhsa_kernel\n",
        lines(8, |n| format!("v_mov_b32 v{}, 1", 32 + n)),
        (1 << LANES) - 1,
        lines(8, |n| format!("{add} v0, v0, v{}", 32 + n)),
        u32::from(chip != "gfx900"),
    )
}

#[test]
fn deeply_nested_divergent_branches_run() {
    assert_runs_as_kernel(&nested_branches(150), "gfx700");
    assert_runs_as_kernel(&with_stack(&nested_branches(150)), "gfx1100");
}

#[test]
fn sgprs_go_to_scratch_memory_once_half_of_the_vgprs_hold_them() {
    let assembly = assert_runs_as_kernel(&live_masks(2100), "gfx900");
    assert!(assembly.contains("buffer_store_dword"));
}

#[test]
fn a_callable_function_spills_sgprs_beside_a_large_frame_and_a_dynamic_stack() {
    for chip in ["gfx900", "gfx1100"] {
        let code = with_stack(&live_masks(500));
        // The caller takes the place of an empty kernel, whose metadata it keeps.
        let module = format!(
            "define hidden i32 @callee(i32 %x) {{\n{code}ret i32 %result\n}}
             define amdgpu_kernel void @f(ptr addrspace(1) %out) {{\nret void\n}}"
        );
        let assembly = compile(&module, chip);
        let (callee, rest) = assembly.split_once("\t.globl f\n").unwrap();
        let metadata = &rest[rest.find("\t.amdgpu_metadata").unwrap()..];
        let mut expected = interpreted(&code);
        expected[0].as_array_mut().unwrap().push(json!(8));
        let found =
            simulate_assembly(&format!("{callee}{}{metadata}", caller(chip)), &launch(LANES + 1));
        assert_eq!(found, expected, "{chip}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_simulator_gives_llc_a_dynamic_stack_too() {
    let code = "%length = add i32 %x, 1
        %array = alloca i32, i32 %length, addrspace(5)
        %last = getelementptr i32, ptr addrspace(5) %array, i32 %x
        store volatile i32 %length, ptr addrspace(5) %last
        %result = load volatile i32, ptr addrspace(5) %last\n";
    // LLVM 22 crashes on a divergent size for gfx700.
    for chip in &CHIPS[1..] {
        let arguments = ["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={chip}")];
        let assembly = llvm("llc", &arguments, kernel(code)).success();
        assert_eq!(simulate_assembly(&assembly, &launch(LANES)), interpreted(code), "{chip}");
    }
}
