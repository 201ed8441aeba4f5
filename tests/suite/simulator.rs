//! The simulator: what it computes, and the wrong code that it catches.

use eggfold_amdgpu::Program;
use eggfold_amdgpu::{FaultKind, SimulateError, Simulator};
use eggfold_engine::launch::{Argument, ElementType, Launch};
use pretty_assertions::assert_eq;

use crate::support::{eggfold, llvm, read};

/// A kernel in which each work-item starts with its id in v0, its byte offset in v1, its word of
/// the buffer in v2 and the buffer's address in s[0:1], and ends by storing v2 back.
fn kernel(chip: &str, body: &str, fields: &str) -> String {
    let text = format!(
        r#".amdgcn_target "amdgcn-amd-amdhsa--{chip}"
k:      s_load_dwordx2 s[0:1], s[0:1], 0
        v_lshlrev_b32 v1, 2, v0
        s_waitcnt lgkmcnt(0)
        global_load_dword v2, v1, s[0:1]
        s_waitcnt vmcnt(0)
{body}
        global_store_dword v1, v2, s[0:1]
        s_endpgm
.amdhsa_kernel k
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_next_free_vgpr 8
        .amdhsa_next_free_sgpr 8
        .amdhsa_float_denorm_mode_32 3
        {fields}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .symbol: k.kd
    .kernarg_segment_size: 8
    .args:
      - {{ .offset: 0, .size: 8, .value_kind: global_buffer }}
.end_amdgpu_metadata"#
    );
    match chip {
        "gfx1100" => text.replace("_dwordx2", "_b64").replace("_dword ", "_b32 "),
        _ => text,
    }
}

fn run_bytes(text: &str, items: u32, bytes: Vec<u8>) -> Result<Vec<u8>, FaultKind> {
    let args = vec![Argument::Buffer { ty: ElementType::U8, bytes }];
    let launch = Launch::new("k", [items, 1, 1], [items.min(128), 1, 1], args).unwrap();
    match Simulator::new().step_limit(50_000).run(&Program::parse(text).unwrap(), &launch) {
        Ok(mut result) => Ok(result.args.remove(0).unwrap().bytes),
        Err(SimulateError::Fault(fault)) => Err(fault.kind),
        Err(error) => panic!("{error}"),
    }
}

fn run(text: &str, words: &[u32]) -> Result<Vec<u32>, FaultKind> {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let bytes = run_bytes(text, words.len() as u32, bytes)?;
    Ok(bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect())
}

fn compute(chip: &str, body: &str, words: &[u32]) -> Vec<u32> {
    run(&kernel(chip, body, ""), words).unwrap()
}

/// `body` runs, and faults once `remedy` is taken out of it.
#[track_caller]
fn needs(chip: &str, body: &str, remedy: &str, fields: &str, kind: FaultKind) {
    let words: Vec<u32> = (0..128).collect();
    assert_eq!(run(&kernel(chip, body, fields), &words).err(), None);
    assert_eq!(run(&kernel(chip, &body.replace(remedy, ""), fields), &words).err(), Some(kind));
}

#[track_caller]
fn faults(body: &str, fields: &str, kind: FaultKind) {
    assert_eq!(run(&kernel("gfx900", body, fields), &[1, 2]), Err(kind));
}

const LDS: &str = ".amdhsa_group_segment_fixed_size 512";

#[test]
fn a_load_needs_a_wait() {
    let (vector, scalar) = ("s_waitcnt vmcnt(0)", "s_waitcnt lgkmcnt(0)");
    for (load, wait, user) in [
        ("global_load_dword v3, v1, s[0:1]", vector, "v_mov_b32 v2, v3"),
        ("global_load_dword v3, v1, s[0:1]", vector, "v_mov_b32 v3, 0"),
        ("s_load_dword s4, s[0:1], 0", scalar, "v_mov_b32 v2, s4"),
        ("ds_read_b32 v3, v1", scalar, "v_mov_b32 v2, v3"),
    ] {
        needs("gfx900", &format!("{load}\n{wait}\n{user}"), wait, LDS, FaultKind::MissingWait);
    }
}

#[test]
fn a_count_covers_only_the_older_ordered_loads() {
    let loads =
        "global_load_dword v3, v1, s[0:1]\nglobal_load_dword v4, v1, s[0:1]\ns_waitcnt vmcnt(1)";
    assert_eq!(compute("gfx900", &format!("{loads}\nv_add_u32 v2, v3, v3"), &[4]), [8]);
    faults(&format!("{loads}\nv_mov_b32 v2, v4"), "", FaultKind::MissingWait);
    let scalar = "s_load_dword s4, s[0:1], 0\ns_load_dword s5, s[0:1], 0\ns_waitcnt lgkmcnt(1)";
    faults(&format!("{scalar}\nv_mov_b32 v2, s4"), "", FaultKind::MissingWait);
}

#[test]
fn a_store_is_on_the_load_counter_only_before_gfx10() {
    let body = "global_load_dword v3, v1, s[0:1]\ns_nop 0\nglobal_store_dword v1, v2, s[0:1]
                s_waitcnt vmcnt(1)\nv_mov_b32 v2, v3";
    assert_eq!(compute("gfx900", body, &[4]), [4]);
    assert_eq!(run(&kernel("gfx1030", body, ""), &[4]), Err(FaultKind::MissingWait));
}

#[test]
fn each_hazard_needs_its_wait_states() {
    for (first, states, second) in [
        ("v_cmp_eq_u32 vcc, 0, v0", 4, "v_div_fmas_f32 v2, v2, v2, v2"),
        ("v_readfirstlane_b32 s4, v0", 4, "v_readlane_b32 s5, v2, s4"),
        ("v_mov_b32 v3, s0\nv_readfirstlane_b32 s0, v3", 5, "global_load_dword v3, v1, s[0:1]"),
        ("v_mov_b32 v3, v2", 2, "v_mov_b32_dpp v2, v3 row_shr:1"),
        (
            "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0",
            2,
            "s_getreg_b32 s4, hwreg(HW_REG_MODE)",
        ),
        ("v_mov_b32 v3, 0\nglobal_store_dwordx3 v3, v[4:6], s[0:1]", 1, "v_mov_b32 v5, 0"),
        (
            "v_mov_b32 v3, v1\nglobal_load_dword v3, v3, s[0:1]",
            1,
            "global_load_dword v4, v1, s[0:1]",
        ),
    ] {
        let body =
            format!("{first}\n{}s_nop 0x0\n{second}\ns_nop 0", "s_nop 0\n".repeat(states - 1));
        needs("gfx900", &body, "s_nop 0x0", "", FaultKind::MissingWaitState);
    }
    let wait = "s_waitcnt_depctr 0xfff";
    let body = format!("v_rcp_f32 v3, v2\n{wait}\nv_add_f32 v2, v3, v3");
    needs("gfx1100", &body, wait, "", FaultKind::MissingWaitState);
    let straddle = "v_mov_b32 v4, 0\ns_mov_b64 exec, -1\nv_mov_b32 v5, 0";
    let (body, wide) =
        (format!("{straddle}\n{wait}\nv_or_b32 v3, v4, v5"), ".amdhsa_wavefront_size32 0");
    needs("gfx1100", &body, wait, wide, FaultKind::MissingWaitState);
    let pair = format!("{straddle}\nv_lshlrev_b64 v[6:7], 1, v[4:5]");
    assert_eq!(run(&kernel("gfx1100", &pair, wide), &[0; 64]).err(), None);
    let wait = "s_waitcnt_depctr 0xfffe";
    let body = format!("v_cndmask_b32 v3, 0, 1, s[4:5]\ns_mov_b32 s4, 1\n{wait}\nv_mov_b32 v2, s4");
    needs("gfx1100", &body, wait, wide, FaultKind::MissingWaitState);
}

#[test]
fn a_load_to_lds_needs_a_wait_state_before_it_and_a_wait_after_it() {
    let body = "v_readfirstlane_b32 s4, v1\ns_mov_b32 m0, s4\ns_nop 0\n\
                global_load_dword v1, s[0:1] lds\ns_waitcnt vmcnt(0x0)\n\
                ds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)";
    needs("gfx900", body, "s_nop 0", LDS, FaultKind::MissingWaitState);
    needs("gfx900", body, "s_waitcnt vmcnt(0x0)", LDS, FaultKind::MissingWait);
}

#[test]
fn sharing_lds_between_waves_needs_a_barrier() {
    let read = "v_xor_b32 v3, 256, v1\nds_read_b32 v2, v3\ns_waitcnt lgkmcnt(0)";
    let body = format!("ds_write_b32 v1, v2\ns_waitcnt lgkmcnt(0)\ns_barrier\n{read}");
    needs("gfx900", &body, "s_barrier", LDS, FaultKind::MissingBarrier);
    let words: Vec<u32> = (0..128).collect();
    let swapped: Vec<u32> = words.iter().map(|word| word ^ 64).collect();
    assert_eq!(run(&kernel("gfx900", &body, LDS), &words), Ok(swapped));
}

#[test]
fn a_flat_access_keeps_its_place_among_lds_accesses_from_gfx10_on() {
    let body = "v_mov_b32 v4, s0\nv_mov_b32 v5, s1\nds_read_b32 v3, v1\nflat_load_dword v6, v[4:5]
                s_waitcnt lgkmcnt(1)\nv_mov_b32 v7, v3";
    let fault = |chip| run(&kernel(chip, body, LDS), &[1]).err();
    assert_eq!(["gfx900", "gfx1030"].map(fault), [Some(FaultKind::MissingWait), None]);
}

#[test]
fn an_access_must_be_complete_before_another_wave_takes_over() {
    let (lds, stores) = ("s_waitcnt lgkmcnt(0x0)", "s_waitcnt_vscnt null, 0");
    let (other, store) = ("v_xor_b32 v3, 256, v1", "global_store_dword v1, v2, s[0:1]");
    let load = "global_load_dword v4, v3, s[0:1]";
    let flag = "v_mov_b32 v5, 0\nglobal_atomic_add v6, v5, v5, s[0:1] offset:4 glc";
    for (access, wait, handover, other_access) in [
        ("ds_write_b32 v1, v2", lds, "s_barrier", "ds_read_b32 v4, v3"),
        ("ds_read_b32 v4, v1", lds, "s_barrier", "ds_write_b32 v3, v2"),
        (store, stores, "s_barrier", load),
        (store, stores, flag, load),
    ] {
        let body = format!("{other}\n{access}\n{wait}\n{handover}\n{other_access}\ns_endpgm");
        needs("gfx1030", &body, wait, LDS, FaultKind::MissingWait);
    }
    let unshared = kernel("gfx1030", "ds_write_b32 v1, v2\ns_barrier\nds_read_b32 v4, v1", LDS);
    assert_eq!(run(&unshared, &[0; 128]).err(), None);
}

#[test]
fn some_waits_protect_no_loaded_register() {
    let export = "exp pos0 v3, v3, v3, v3";
    for (first, wait, second) in [
        (export, "s_waitcnt expcnt(0)", "v_mov_b32 v3, 0"),
        (export, "s_waitcnt expcnt(0)", "v_cmpx_eq_u32 vcc, v0, v0\ns_nop 4"),
        ("s_load_dword s4, s[0:1], 0", "s_waitcnt lgkmcnt(0x0)", "v_nop"),
        ("global_load_dword v3, v1, s[0:1]", "s_waitcnt vmcnt(0x0)", "s_barrier"),
        ("global_atomic_or v3, v1, v2, s[0:1] glc", "s_waitcnt vmcnt(0x0)", "buffer_wbinvl1_vol"),
    ] {
        needs("gfx900", &format!("{first}\n{wait}\n{second}"), wait, "", FaultKind::MissingWait);
    }
}

#[test]
fn compiled_code_waits_for_exports_before_it_changes_exec() {
    for chip in ["gfx700", "gfx900", "gfx1030", "gfx1100"] {
        let text = eggfold(&["compile", "-", "--mcpu", chip], read("inputs/exports.ll")).success();
        assert_eq!(run(&text, &[0; 4]), Ok(vec![1, 2, 3, 4]), "{chip}");
        let unguarded = text.replace("expcnt(0)", "expcnt(7)");
        assert_eq!(run(&unguarded, &[0; 4]), Err(FaultKind::MissingWait), "{chip}");
    }
}

#[test]
fn a_branch_on_vcc_needs_all_of_it_written() {
    let refresh = "s_mov_b64 vcc, vcc";
    let body = format!("s_mov_b32 vcc_lo, 0\n{refresh}\ns_cbranch_vccz next\nnext:");
    needs("gfx900", &body, refresh, "", FaultKind::MissingWaitState);
}

#[test]
fn hardware_looks_at_the_parts_of_some_addresses() {
    let scalar = "s_add_u32 s4, s0, 2\ns_addc_u32 s5, s1, 0\ns_mov_b32 s6, 2";
    faults(&format!("{scalar}\ns_load_dword s7, s[4:5], s6"), "", FaultKind::BadAccess);
    let fields = ".amdhsa_private_segment_fixed_size 16\n.amdhsa_enable_private_segment 1";
    let store = |vector: i32, scalar: i32| {
        let body = format!(
            "v_mov_b32 v3, {vector}\ns_mov_b32 s4, {scalar}\nscratch_store_b32 v3, v2, s4 offset:4"
        );
        run(&kernel("gfx1100", &body, fields), &[1]).err()
    };
    assert_eq!(store(4, 4), None);
    assert_eq!([store(-4, 4), store(2, 2)], [Some(FaultKind::BadAccess); 2]);
}

/// Each wait and nop in llc's code for this kernel is one that a launch of two waves depends on.
#[test]
#[ignore = "needs LLVM 22"]
fn deleting_any_of_llc_s_waits_and_nops_is_caught() {
    let source = read("inputs/waits.ll");
    let words: Vec<u32> = (1..=128).collect();
    for chip in ["gfx700", "gfx900", "gfx1030", "gfx1100"] {
        let text = llvm("llc", &["-O3", &format!("-mcpu={chip}")], &source).success();
        assert_eq!(run(&text, &words).err(), None, "{chip}");
        let lines: Vec<&str> = text.lines().collect();
        let is_wait =
            |&at: &usize| ["\ts_waitcnt", "\ts_nop"].iter().any(|it| lines[at].starts_with(it));
        let places: Vec<usize> = (0..lines.len()).filter(is_wait).collect();
        assert!(places.len() >= 4, "{text}");
        for at in places {
            let fault = run(&[&lines[..at], &lines[at + 1..]].concat().join("\n"), &words).err();
            let is_caught =
                matches!(fault, Some(FaultKind::MissingWait | FaultKind::MissingWaitState));
            assert!(is_caught, "line {} on {chip} gave {fault:?}:\n{text}", at + 1);
        }
    }
}

#[test]
fn waves_may_repeat_each_other_s_work_but_not_build_on_it() {
    let update = |operation: &str| {
        let body = format!(
            "v_and_b32 v3, 255, v1\nds_read_b32 v2, v3\ns_waitcnt lgkmcnt(0)\n{operation}\nds_write_b32 v3, v2"
        );
        run(&kernel("gfx900", &body, LDS), &[0; 128]).err()
    };
    assert_eq!(update("v_or_b32 v2, 1, v2"), None);
    assert_eq!(update("v_add_u32 v2, 1, v2"), Some(FaultKind::MissingBarrier));
}

#[test]
fn an_access_out_of_bounds_faults() {
    faults("global_load_dword v3, v1, s[0:1] offset:4", "", FaultKind::BadAccess);
    faults("global_store_byte v1, v2, s[0:1] offset:-1", "", FaultKind::BadAccess);
    faults("s_add_u32 s1, s1, 1", "", FaultKind::BadAccess);
}

#[test]
fn only_what_the_descriptor_declares_may_be_used() {
    faults("v_mov_b32 v8, 0", "", FaultKind::BeyondDescriptor);
    faults("s_mov_b64 s[8:9], 0", "", FaultKind::BeyondDescriptor);
    faults("s_mov_b32 vcc_lo, 0", ".amdhsa_reserve_vcc 0", FaultKind::BeyondDescriptor);
    faults("ds_write_b32 v1, v2 offset:508", LDS, FaultKind::BeyondDescriptor);
    let fields = ".amdhsa_private_segment_fixed_size 8\n.amdhsa_enable_private_segment 1";
    let store = |offset| {
        run(
            &kernel("gfx1100", &format!("scratch_store_b32 off, v2, off offset:{offset}"), fields),
            &[1],
        )
    };
    assert_eq!([4, 8].map(store), [Ok(vec![1]), Err(FaultKind::BeyondDescriptor)]);
}

#[test]
fn scratch_needs_its_base() {
    faults(
        "scratch_store_dword v1, v2, off",
        ".amdhsa_private_segment_fixed_size 8",
        FaultKind::BadAccess,
    );
}

#[test]
fn a_trap_that_gfx11_may_ignore_is_also_reported_by_an_interrupt() {
    let body = "s_trap 2\ns_sendmsg_rtn_b32 s4, sendmsg(MSG_RTN_GET_DOORBELL)\ns_mov_b32 ttmp2, m0
                s_waitcnt lgkmcnt(0)\ns_and_b32 s4, s4, 0x3ff\ns_bitset1_b32 s4, 10
                s_mov_b32 m0, s4\ns_sendmsg sendmsg(MSG_INTERRUPT)\ns_mov_b32 m0, ttmp2
                halt: s_sethalt 5\ns_branch halt";
    let message = |body: &str| {
        let args = vec![Argument::Buffer { ty: ElementType::U8, bytes: vec![0; 4] }];
        let launch = Launch::new("k", [1; 3], [1; 3], args).unwrap();
        let program = Program::parse(&kernel("gfx1100", body, "")).unwrap();
        Simulator::new().run(&program, &launch).unwrap_err().to_string()
    };
    assert_eq!(message(body), "the kernel traps");
    assert!(message("s_trap 2").contains("may ignore"));
    assert!(message(&body.replace("s_and_b32 s4, s4, 0x3ff", "")).contains("without having asked"));
    assert!(message(&body.replace("s_waitcnt lgkmcnt(0)", "")).contains("lgkmcnt"));
}

#[test]
fn an_endless_loop_reaches_the_step_limit() {
    faults("again: s_branch again", "", FaultKind::StepLimit);
}

#[test]
fn unwritten_registers_hold_garbage() {
    let words = compute("gfx900", "v_mov_b32 v2, v7", &[0, 0]);
    assert!(words[0] != 0 && words[1] != 0 && words[0] != words[1], "{words:?}");
}

#[test]
fn modifiers_and_partial_registers_are_faithful() {
    for (chip, body, input, expected) in [
        ("gfx900", "v_add_f32_e64 v2, -|v2|, 0.5", 0x4000_0000, 0xbfc0_0000),
        ("gfx900", "v_max_f32_e64 v2, v2, v2 clamp", 0x7fc0_0000, 0),
        ("gfx900", "v_add_f32_e64 v2, v2, v2 mul:2", 0x3f80_0000, 0x4000_0000),
        ("gfx900", "v_add_u32_e64 v2, v2, v2 clamp", 0x8000_0001, u32::MAX),
        ("gfx900", "v_add_u16 v2, 1, v2", 0x1234_ffff, 0),
        ("gfx1030", "v_add_nc_u16 v2, 1, v2", 0x1234_ffff, 0x1234_0000),
        ("gfx1100", "v_add_nc_u16 v2.h, 1, v2.l", 0x1234_0007, 0x0008_0007),
        (
            "gfx900",
            "v_mov_b32_sdwa v2, sext(v2) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1",
            0x8001,
            0xff80_8001,
        ),
        (
            "gfx900",
            "v_pk_sub_i16 v2, v2, v2 op_sel:[0,1] op_sel_hi:[1,0]",
            0x0005_0002,
            0x0003_fffd,
        ),
        (
            "gfx900",
            "v_pk_mul_f16 v2, v2, 2.0 op_sel_hi:[1,0] neg_hi:[1,0]",
            0x3c00_4000,
            0xc000_4400,
        ),
        (
            "gfx900",
            "v_mad_mixhi_f16 v2, v2, v2, v2 op_sel:[0,1,0] op_sel_hi:[1,1,1]",
            0x4200_4000,
            0x4800_4000,
        ),
        ("gfx900", "v_mov_b32 v3, 0x0c0d0803\nv_perm_b32 v2, 0, v2, v3", 0xab00_8000, 0x00ff_ffab),
        ("gfx1100", "v_dual_mov_b32 v2, 9 :: v_dual_mov_b32 v3, v2\nv_sub_nc_u32 v2, v2, v3", 4, 5),
    ] {
        assert_eq!(compute(chip, body, &[input]), [expected], "{body}");
    }
}

#[test]
fn dpp_leaves_a_lane_without_a_source_unless_bound() {
    assert_eq!(compute("gfx900", "v_mov_b32_dpp v2, v2 row_shr:1", &[5, 6, 7]), [5, 5, 6]);
    assert_eq!(
        compute("gfx900", "v_mov_b32_dpp v2, v2 row_shl:1 bound_ctrl:1", &[5, 6, 7]),
        [6, 7, 0]
    );
}

#[test]
fn denormals_follow_the_mode_except_in_the_transcendental_unit() {
    let double = "v_add_f32 v2, v2, v2";
    assert_eq!(compute("gfx900", double, &[1]), [2]);
    assert_eq!(
        compute(
            "gfx900",
            &format!("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0\n{double}"),
            &[1]
        ),
        [0]
    );
    // With operands kept and results flushed, and then the other way round.
    let (half_least_normal, least_normal) = (0x0040_0000, 0x0080_0000);
    let both = "v_add_f32 v3, v2, v2\nv_mul_f32 v2, 0.5, v2\nv_or_b32 v2, v2, v3";
    let with = |mode| {
        compute(
            "gfx1030",
            &format!("s_denorm_mode {mode}\n{both}"),
            &[half_least_normal, least_normal],
        )
    };
    assert_eq!(with(13), [least_normal, 0x0100_0000]);
    assert_eq!(with(14), [0, 0x0140_0000]);
    assert_eq!(compute("gfx1030", &format!("s_denorm_mode 12\n{double}"), &[1]), [0]);
    assert_eq!(
        compute("gfx900", "v_rcp_f32 v2, v2", &[0x0040_0000, 0x7f00_0000]),
        [0x7f80_0000, 0]
    );
}

#[test]
fn malformed_assembly_is_refused_at_its_line() {
    for (body, cause) in [
        ("v_frobnicate v0", "unknown instruction"),
        ("v_add_f32 v0, v1", "operand is missing"),
        ("v_add_f64 v0, v1, v2", "malformed"),
        ("v_mov_b32 v256, 0", "expected a register"),
        ("s_branch nowhere", "not a label"),
        (".incbin \"x\"", "unknown directive"),
    ] {
        let text = kernel("gfx900", body, "");
        let error = Program::parse(&text).unwrap_err();
        assert!(error.message.contains(cause), "{body}: {error}");
        assert!(text[error.offset..].starts_with(body));
    }
    let circular = kernel("gfx900", ".set a, a+1", ".amdhsa_kernarg_size a");
    assert!(Program::parse(&circular).unwrap_err().message.contains("circular"));
}

#[test]
fn no_truncation_of_a_file_panics() {
    let body = "v_add_f32_e64 v2, -|v2|, 0.5 clamp\nv_dual_mov_b32 v2, 9 :: v_dual_mov_b32 v3, v2";
    let text = kernel("gfx1100", body, "");
    let refused = (0..text.len()).step_by(3).filter(|&end| Program::parse(&text[..end]).is_err());
    assert!(refused.count() > 100);
}

#[test]
fn the_command_line_reports_a_fault_as_a_finding() {
    let launch = tempfile::NamedTempFile::new().unwrap();
    let json = r#"{"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
                   "args": [{"kind": "buffer", "type": "u32", "data": [20]}]}"#;
    std::fs::write(&launch, json).unwrap();
    let run = |body| {
        eggfold(
            &["run", "-", "--launch", launch.path().to_str().unwrap()],
            kernel("gfx900", body, ""),
        )
    };
    let result = run("v_add_u32_e32 v2, 1, v2").success();
    assert!(result.contains("[[21]]") && result.contains(r#""v_add_u32_e32": 1"#), "{result}");
    let outcome = run("v_mov_b32 v9, 0");
    assert_eq!(outcome.status, 1);
    assert!(outcome.stderr.contains("v_mov_b32 v9, 0"), "{}", outcome.stderr);
}

/// Floats around each threshold of scaling, with fractions that make ties and near misses.
fn edge_floats(exponent_bits: u32, fraction_bits: u32) -> Vec<u64> {
    let (top, ones) = ((1u64 << exponent_bits) - 1, (1u64 << fraction_bits) - 1);
    let (bias, fraction) = (top / 2, u64::from(fraction_bits));
    let exponents = [
        0,
        1,
        2,
        fraction,
        fraction + 2,
        bias / 4,
        bias,
        bias + 1,
        bias + 3,
        bias + fraction,
        bias * 7 / 4,
        top - 2,
        top - 1,
        top,
    ];
    let fractions = [
        0,
        1,
        ones,
        1 << (fraction_bits - 1),
        0x9e37_79b9_7f4a_7c15 & ones,
        0x2545_f491_4f6c_dd1d & ones,
    ];
    let all = exponents
        .iter()
        .flat_map(|exponent| fractions.map(|fraction| exponent << fraction_bits | fraction));
    all.zip(0..)
        .map(|(bits, index): (u64, u64)| bits | (index % 5 / 4) << (exponent_bits + fraction_bits))
        .collect()
}

/// llc's expansions are exact on hardware, so they are exact here only if each step is faithful.
#[test]
#[ignore = "needs LLVM 22"]
fn llc_divides_and_takes_roots_exactly() {
    fn single(bits: u64) -> f32 {
        f32::from_bits(bits as u32)
    }
    type Exact = fn(u64, u64) -> f64;
    let cases: [(&str, &str, Exact); 4] = [
        ("float", "fdiv float %a, %b", |a, b| (single(a) / single(b)).into()),
        ("float", "call float @llvm.sqrt(float %a)", |a, _| single(a).sqrt().into()),
        ("double", "fdiv double %a, %b", |a, b| f64::from_bits(a) / f64::from_bits(b)),
        ("double", "call double @llvm.sqrt(double %a)", |a, _| f64::from_bits(a).sqrt()),
    ];
    for (ty, operation, exact) in cases {
        let source = format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %buffer) {{
               %item = call i32 @llvm.amdgcn.workitem.id.x()
               %group = call i32 @llvm.amdgcn.workgroup.id.x()
               %p = getelementptr [128 x [2 x i64]], ptr addrspace(1) %buffer, i32 %group, i32 %item
               %q = getelementptr i64, ptr addrspace(1) %p, i32 1
               %a = load {ty}, ptr addrspace(1) %p
               %b = load {ty}, ptr addrspace(1) %q
               %r = {operation}
               store {ty} %r, ptr addrspace(1) %p
               ret void
             }}"
        );
        let text = llvm("llc", &["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"], source).success();
        let values = if ty == "float" { edge_floats(8, 23) } else { edge_floats(11, 52) };
        let seconds = if operation.contains("%b") { &values[..] } else { &[0] };
        let pairs: Vec<[u64; 2]> =
            values.iter().flat_map(|&a| seconds.iter().map(move |&b| [a, b])).collect();
        let bytes = pairs.iter().flatten().flat_map(|bits| bits.to_le_bytes()).collect();
        let results = run_bytes(&text, pairs.len() as u32, bytes).unwrap();
        for (&[a, b], result) in pairs.iter().zip(results.as_chunks::<8>().0.iter().step_by(2)) {
            let bits = u64::from_le_bytes(*result);
            let (found, expected) = (
                if ty == "float" { single(bits).into() } else { f64::from_bits(bits) },
                exact(a, b),
            );
            let agrees =
                found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan();
            assert!(agrees, "{operation} of {a:#x} and {b:#x} gave {found:e}, not {expected:e}");
        }
    }
}

#[test]
fn a_far_branch_adds_the_distance_between_two_labels() {
    let jump = |to: &str, from: &str| {
        format!(
            "s_getpc_b64 s[4:5]\n{from}:\ns_add_u32 s4, s4, ({to}-{from})&4294967295
             s_addc_u32 s5, s5, ({to}-{from})>>32\ns_setpc_b64 s[4:5]"
        )
    };
    let (forward, back) = (jump(".Lfar", ".Lpc0"), jump(".Lnear", ".Lpc1"));
    let body = format!(
        "{forward}\n.Lnear:\nv_lshlrev_b32 v2, 1, v2\ns_branch .Lend
         .Lfar:\nv_or_b32 v2, 0x100, v2\n{back}\n.Lend:"
    );
    assert_eq!(compute("gfx1100", &body, &[1, 2]), [0x202, 0x204]);
}
