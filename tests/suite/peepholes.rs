//! The passes around selection that shorten code: each must apply, and must stop where it may not.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::chips::{CHIPS, assert_one_wave_runs_as_interpreted, compile};

/// A kernel that has its lane's `%x`, `%y` and `%place`, in which `;` ends a line.
fn kernel(body: &str) -> String {
    format!(
        "@shared = internal addrspace(3) global [256 x i32] undef, align 4
         declare i32 @llvm.amdgcn.workitem.id.x()
         define amdgpu_kernel void @f(ptr addrspace(1) %data) {{
         entry:
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %place = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
           %both = load <2 x i32>, ptr addrspace(1) %place, align 16
           %x = extractelement <2 x i32> %both, i32 0
           %y = extractelement <2 x i32> %both, i32 1
           {}
           ret void
         }}",
        body.replace("; ", "\n")
    )
}

/// Checks the results on each chip, and that so many instructions' names have each of these parts.
#[track_caller]
fn assert_counts(chips: &[&str], body: &str, counts: &[(&str, usize)]) {
    let data: Vec<u32> = (0..512).map(|index| index * index / 7 % 97).collect();
    for chip in chips {
        let source = kernel(body);
        let assembly = compile(&source, chip);
        for &(part, count) in counts {
            let names = assembly.lines().filter_map(|line| line.split_whitespace().next());
            assert_eq!(
                names.filter(|name| name.contains(part)).count(),
                count,
                "{part}\n{assembly}"
            );
        }
        let arguments = json!([{"kind": "buffer", "type": "u32", "data": data}]);
        assert_one_wave_runs_as_interpreted(&source, chip, arguments);
    }
}

const GUARDED: &str = "%a = icmp ult i32 %x, 50; %b = icmp ugt i32 %y, 20; %c = and i1 %a, %b
    br i1 %c, label %then, label %end; then:; store volatile i32 7, ptr addrspace(1) %place
    br label %end; end:";

#[test]
fn comparisons_that_only_guard_a_block_set_exec_themselves() {
    assert_counts(&CHIPS, GUARDED, &[("v_cmpx", 2), ("saveexec", 0), ("s_mov_b64", 0)]);
    let followed = format!("{GUARDED}; store volatile i32 %y, ptr addrspace(1) %place");
    assert_counts(&CHIPS, &followed, &[("v_cmpx", 2), ("saveexec", 0)]);
}

#[test]
fn a_comparison_with_another_user_keeps_its_mask() {
    for (shared, fused) in [("%a", 1), ("%b", 1), ("%c", 0)] {
        let body = format!(
            "{GUARDED}; %p = phi i32 [%x, %entry], [%y, %then]; %z = select i1 {shared}, i32 %p, i32 3
             store volatile i32 %z, ptr addrspace(1) %place"
        );
        assert_counts(&["gfx1100"], &body, &[("v_cmpx", fused)]);
        assert_counts(&CHIPS, &body, &[]);
    }
}

#[test]
fn a_register_is_not_filled_with_what_it_holds() {
    let store = |name: &str| {
        format!(
            "%{name}.all = insertelement <4 x i32> zeroinitializer, i32 %{name}, i32 0
             store volatile <4 x i32> %{name}.all, ptr addrspace(1) %place, align 16"
        )
    };
    let body = format!(
        "%a = mul i32 %id, 9; {}; %b = mul i32 %id, 11; {}; store volatile i32 %id, ptr addrspace(1) %place",
        store("a"),
        store("b")
    );
    assert_counts(&["gfx900", "gfx1100"], &body, &[("v_mov_b32", 3)]);
}

/// Two diamonds on one condition, the second of which multiplies `%y` by `factor`.
fn diamonds(factor: &str) -> String {
    format!(
        "%c = icmp ult i32 %x, 50; br i1 %c, label %a1, label %b1
         a1:; %p1 = mul i32 %y, %x; br label %j1; b1:; %q1 = udiv i32 %y, 7; br label %j1
         j1:; %first = phi i32 [%p1, %a1], [%q1, %b1]
         store volatile i32 %first, ptr addrspace(1) %place
         %between = load volatile i32, ptr addrspace(1) %place; br i1 %c, label %a2, label %b2
         a2:; %p2 = mul i32 %y, {factor}; br label %j2; b2:; %q2 = xor i32 %first, 5; br label %j2
         j2:; %second = phi i32 [%q2, %b2], [%p2, %a2]
         store volatile i32 %second, ptr addrspace(1) %place"
    )
}

#[test]
fn diamonds_on_one_condition_merge_unless_the_second_needs_what_lies_between() {
    assert_counts(&CHIPS, &diamonds("%x"), &[("saveexec", 1), ("v_mul_lo", 1)]);
    assert_counts(&CHIPS, &diamonds("%first"), &[("saveexec", 1), ("v_mul_lo", 2)]);
    assert_counts(&CHIPS, &diamonds("%between"), &[("saveexec", 2)]);
}

/// Stores four dwords from byte `offset` of the lane's 16 bytes of LDS on, and loads one back.
fn lds_row(offset: u32, align: u32) -> String {
    let store = |index: u32| {
        format!(
            "%at{index} = getelementptr i8, ptr addrspace(3) %row, i32 {}
             %v{index} = add i32 %x, {index}
             store i32 %v{index}, ptr addrspace(3) %at{index}, align {align}\n",
            offset + 4 * index
        )
    };
    format!(
        "%inside = icmp ult i32 %id, 63; br i1 %inside, label %then, label %end; then:
         %row = getelementptr [4 x i32], ptr addrspace(3) @shared, i32 %id; {}
         %back = load volatile i32, ptr addrspace(3) %at3, align {align}
         store i32 %back, ptr addrspace(1) %place; br label %end; end:",
        (0..4).map(store).collect::<String>()
    )
}

#[test]
fn lds_accesses_are_as_wide_as_their_addresses_show_to_be_aligned() {
    assert_counts(&CHIPS, &lds_row(0, 4), &[("_b128", 1)]);
    assert_counts(&CHIPS, &lds_row(4, 4), &[("_b128", 0)]);
    assert_counts(&["gfx900"], &lds_row(1, 1), &[("ds_write_b32", 4), ("ds_write2", 0)]);
    assert_counts(&["gfx700"], &lds_row(1, 1), &[]);
}

#[test]
fn a_majority_and_a_bitwise_choice_use_bit_insertion_at_both_widths() {
    for (ty, halves) in [("i32", 1), ("i64", 2)] {
        let forms = [
            "%d = xor T %a, %b; %e = and T %d, %c; %f = and T %a, %b; %r = or T %e, %f",
            "%d = or T %a, %b; %e = and T %d, %c; %f = and T %a, %b; %r = or T %e, %f",
            "%d = xor T %a, %b; %e = and T %d, %c; %r = xor T %e, %b",
        ];
        for form in forms {
            let body = format!(
                "%a = load volatile T, ptr addrspace(1) %place; %b = add T %a, 12345
                 %c = sub T 99, %a; {form}; %s = add T %r, %a; store T %s, ptr addrspace(1) %place"
            );
            assert_counts(&CHIPS, &body.replace('T', ty), &[("v_bfi_b32", halves)]);
        }
    }
}
