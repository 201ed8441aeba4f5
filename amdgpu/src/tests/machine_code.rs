//! Tests the verifier, and the passes from allocated machine code to assembly. Most cases are a few
//! lines of assembly, with the fault or the waits and nops that are expected.

use crate::emit::read::Program;
use crate::emit::{FileType, Finished, Joined, Outputs, join};
use crate::pipeline::{self, Halt, Watch, Watcher};
use crate::target::abi::{
    Argument, CodeObject, Data, DataRelocation, Description, Input, Kind, Os, Platform, Stage,
    ValueKind,
};
use crate::target::isa;
use crate::target::mir::{
    Block, BlockId, Fence, File, Function, Inst, Operand, Reg, Relocation, SymbolId,
};
use crate::target::subtarget::Subtarget;
use crate::verify::verify;
use pretty_assertions::assert_eq;

use super::llvm;
use crate::simulator::Simulator;
use eggfold_engine::launch::Launch;

const CHIPS: [&str; 4] = ["gfx700", "gfx900", "gfx1030", "gfx1100"];

/// Reads lines that `|` separates.
fn read(chip: &str, lines: &str) -> (Function, Subtarget) {
    let text =
        format!(".amdgcn_target \"amdgcn-amd-amdhsa--{chip}\"\nk: {}", lines.replace(" | ", "\n"));
    let program = Program::parse(&text).unwrap();
    (program.function("k").unwrap(), program.subtarget())
}

fn of(insts: Vec<Inst>) -> Function {
    Function { blocks: vec![Block { insts }], symbols: Vec::new() }
}

fn finish(
    function: Function,
    description: &Description,
    chip: &Subtarget,
) -> Result<Finished, String> {
    let watch = Watch::default();
    pipeline::finish(function, description, <_>::default(), &mut Watcher::new(&watch, "k", chip))
        .map_err(|halt| match halt {
            Halt::Failed(error) => error.message,
            other => panic!("{other:?}"),
        })
}

/// The instructions that come out, separated by `|`.
fn finished(function: Function, subtarget: &Subtarget) -> String {
    let finished = finish(function, &Description::new("k", Kind::Kernel), subtarget).unwrap();
    let lines = finished.code().lines().filter_map(|line| line.strip_prefix('\t'));
    lines
        .filter(|line| !line.starts_with('.') && !line.starts_with("s_delay_alu"))
        .collect::<Vec<_>>()
        .join(" | ")
}

/// `expected` comes out of itself less its waits, nops and suffixes.
#[track_caller]
fn restores(chip: &str, expected: &str) {
    let is_inserted = |line: &&str| line.starts_with("s_waitcnt") || line.starts_with("s_nop");
    let lines: Vec<_> = expected.split(" | ").filter(|line| !is_inserted(line)).collect();
    let (function, subtarget) = read(chip, &lines.join(" | ").replace("_e32", ""));
    let unlabelled = expected.split(" | ").filter(|line| !line.ends_with(':'));
    assert_eq!(finished(function, &subtarget), unlabelled.collect::<Vec<_>>().join(" | "));
}

fn cause(chip: &str, line: &str) -> &'static str {
    let (function, subtarget) = read(chip, line);
    verify(&function, &subtarget).map_or_else(|error| error.cause, |()| "legal")
}

#[test]
fn the_verifier_counts_the_constant_bus() {
    const OVER: &str = "it exceeds the constant bus limit";
    for (chip, line, expected) in [
        ("gfx900", "v_add_f32 v0, s0, s1", OVER),
        ("gfx900", "v_add_f32 v0, s0, s0", "legal"),
        ("gfx900", "v_add_f32 v0, s0, 1.0", "legal"),
        ("gfx900", "v_addc_co_u32_e32 v0, vcc, s0, v1, vcc", OVER),
        ("gfx900", "v_cndmask_b32_e32 v0, 0x1234, v1, vcc", OVER),
        ("gfx900", "v_div_fmas_f32 v0, s0, v1, v2", OVER),
        ("gfx900", "v_madak_f32 v0, s0, v1, 0x1234", OVER),
        ("gfx1030", "v_add_co_ci_u32_e32 v0, vcc_lo, s0, v1, vcc_lo", "legal"),
        ("gfx1030", "v_fma_f32 v0, s0, s1, 0x1234", OVER),
        ("gfx1030", "v_lshlrev_b64 v[0:1], s0, s[2:3]", OVER),
    ] {
        assert_eq!(cause(chip, line), expected, "{line}");
    }
}

#[test]
fn the_verifier_knows_each_generation_s_limits() {
    for (chip, line, expected) in [
        ("gfx900", "v_bfi_b32 v0, 0x1234, v1, v2", "its 64-bit encoding takes no literal"),
        ("gfx1030", "v_bfi_b32 v0, 0x1234, v1, 0x1234", "legal"),
        ("gfx1030", "v_bfi_b32 v0, 0x1234, v1, 0x1235", "it has two different literals"),
        ("gfx700", "v_fma_f32 v0, 0.15915494, v1, v2", "its 64-bit encoding takes no literal"),
        ("gfx900", "v_fma_f32 v0, 0.15915494, v1, v2", "legal"),
        ("gfx900", "s_mov_b64 s[1:2], 0", "a tuple of SGPRs is misaligned"),
        ("gfx900", "global_load_dword v0, v[0:1], off offset:2048", "legal"),
        ("gfx1030", "global_load_dword v0, v[0:1], off offset:2048", "its offset is out of range"),
        ("gfx900", "v_and_b32_e64 v0, -v1, v2", "a source takes no neg"),
        ("gfx700", "v_mov_b32_dpp v0, v1 row_shr:1", "the chip has no DPP"),
        ("gfx1100", "exp mrt0 v0, v0, v1, v1 compr", "the chip has no compressed exports"),
    ] {
        assert_eq!(cause(chip, line), expected, "{line}");
    }
}

#[test]
fn virtual_code_is_verified_but_not_printed() {
    let subtarget = Subtarget::new("gfx900").unwrap();
    let reg = |file, index| Reg { file, index, count: 1 };
    let add = |second| {
        let uses = [reg(File::VirtualSgpr, 1000).into(), reg(second, 1001).into()];
        of(vec![Inst::new(isa::v_add_f32::OPCODE, &[reg(File::VirtualVgpr, 900)], &uses)])
    };
    assert_eq!(verify(&add(File::VirtualVgpr), &subtarget), Ok(()));
    assert!(verify(&add(File::VirtualSgpr), &subtarget).is_err());
    let error = finish(add(File::VirtualVgpr), &Description::new("k", Kind::Kernel), &subtarget)
        .unwrap_err();
    assert!(error.to_string().contains("virtual register"), "{error}");
}

#[test]
fn each_instruction_gets_its_shortest_encoding() {
    for (line, expected) in [
        ("v_sub_f32 v0, v1, s0", "v_subrev_f32_e32 v0, s0, v1"),
        ("v_cmp_lt_i32 vcc, v1, 0x1234", "v_cmp_gt_i32_e32 vcc, 0x1234, v1"),
        ("v_cmp_lt_i32 s[0:1], v1, v2", "v_cmp_lt_i32_e64 s[0:1], v1, v2"),
        ("v_mad_f32 v0, v1, s0, v0", "v_mac_f32_e32 v0, s0, v1"),
        ("v_mad_f32 v0, v1, v2, 0x1234", "v_madak_f32 v0, v1, v2, 0x1234"),
        ("v_mad_f32 v0, 0x1234, v1, v2", "v_madmk_f32 v0, v1, 0x1234, v2"),
        ("v_pk_add_f16 v0, v1, 0x3c003c00", "v_pk_add_f16 v0, v1, 1.0 op_sel_hi:[1,0]"),
        ("s_add_i32 s0, s0, -100", "s_addk_i32 s0, 0xff9c"),
        ("s_cmp_lt_u32 s0, -100", "s_cmp_lt_u32 s0, 0xffffff9c"),
    ] {
        let (function, subtarget) = read("gfx900", line);
        assert_eq!(finished(function, &subtarget), expected);
    }
}

#[test]
fn an_overlapping_copy_reads_before_it_writes() {
    let copies = vec![
        Inst::copy(Reg::vgprs(1, 2), Reg::vgprs(0, 2)),
        Inst::copy(Reg::sgprs(0, 3), Reg::sgprs(2, 3)),
        Inst::copy(Reg::sgprs(0, 2), Operand::Constant(1 << 32 | 5)),
        Inst::undef(Reg::vgprs(3, 1)),
    ];
    assert_eq!(
        finished(of(copies), &Subtarget::new("gfx900").unwrap()),
        "v_mov_b32_e32 v2, v1 | v_mov_b32_e32 v1, v0 | s_mov_b64 s[0:1], s[2:3] | s_mov_b32 s2, s4 \
         | s_mov_b32 s0, 5 | s_mov_b32 s1, 1"
    );
}

#[test]
fn waits_are_counted_and_come_as_late_as_they_can() {
    restores(
        "gfx900",
        "global_load_dword v1, v0, s[0:1] | global_load_dword v2, v0, s[0:1] | v_mov_b32_e32 v3, 0 \
         | s_waitcnt vmcnt(1) | v_mov_b32_e32 v3, v1 | s_waitcnt vmcnt(0) | v_mov_b32_e32 v2, 0",
    );
    restores(
        "gfx900",
        "ds_read_b32 v1, v0 | s_load_dword s2, s[0:1], 0 | ds_read_b32 v2, v0 | s_waitcnt lgkmcnt(0) \
         | v_mov_b32_e32 v3, v1",
    );
    restores(
        "gfx700",
        "flat_load_dword v2, v[0:1] | s_waitcnt vmcnt(0) lgkmcnt(0) | v_mov_b32_e32 v3, v2",
    );
}

#[test]
fn waits_and_wait_states_follow_a_back_edge() {
    restores(
        "gfx900",
        ".Lk.0: | s_waitcnt vmcnt(0) | s_nop 0 | v_div_fmas_f32 v2, v1, v1, v1 \
         | v_cmp_eq_u32_e32 vcc, 0, v2 | global_load_dword v1, v0, s[0:1] | s_cbranch_scc1 .Lk.0",
    );
}

#[test]
fn any_write_of_exec_waits_for_exports() {
    for write in
        ["s_mov_b32 exec_hi, 0", "s_and_saveexec_b64 s[0:1], vcc", "v_cmpx_eq_u32_e32 vcc, 0, v1"]
    {
        restores("gfx900", &format!("exp pos0 v0, v0, v0, v0 | s_waitcnt expcnt(0) | {write}"));
    }
}

#[test]
fn waves_of_64_wait_for_forwarded_masks_and_results_on_gfx11() {
    let wide = |lines| {
        let (function, subtarget) = read("gfx1100", lines);
        finished(function, &subtarget.with_attributes("+wavefrontsize64").unwrap())
    };
    let text = wide("v_mov_b32 v1, 0 | s_mov_b64 exec, -1 | v_mov_b32 v2, 0 | v_or_b32 v3, v1, v2");
    assert!(text.contains("s_waitcnt_depctr 0xfff | v_or_b32"), "{text}");

    let (mut function, subtarget) =
        read("gfx1100", "s_getpc_b64 s[0:1] | s_add_u32 s0, s0, x@rel32@lo+4");
    let uses = [Operand::Constant(0), Operand::Constant(1), Reg::sgprs(0, 2).into()];
    function.blocks[0]
        .insts
        .insert(0, Inst::new(isa::v_cndmask_b32::OPCODE, &[Reg::vgprs(0, 1)], &uses));
    let text = finished(function, &subtarget.with_attributes("+wavefrontsize64").unwrap());
    assert!(
        text.ends_with(r#"s_waitcnt_depctr 0xfffe | s_add_u32 s0, s0, "x"@rel32@lo+8"#),
        "{text}"
    );
}

#[test]
fn any_alu_write_of_a_mask_is_awaited_in_waves_of_64_on_gfx11() {
    for (mask, write, wait) in [
        ("s[2:3]", "s_mov_b32 s3, 0", "0xfffe"),
        ("s[2:3]", "v_readfirstlane_b32 s2, v5", "0xf1ff"),
        ("s[2:3]", "v_cmp_eq_u32 s[2:3], 3, v5", "0xf1ff"),
        ("vcc", "v_cmp_eq_u32 vcc, 3, v5", "0xfffd"),
    ] {
        let select = format!("v_cndmask_b32 v1, v1, v2, {mask}");
        let lines = format!("{select} | v_mov_b32 v7, s9 | {write} | {select}");
        // Masks are read at gfx9's width.
        let wide = Subtarget::new("gfx1100").unwrap().with_attributes("+wavefrontsize64").unwrap();
        let text = finished(read("gfx900", &lines).0, &wide);
        assert!(text.contains(&format!("s_waitcnt_depctr {wait} | v_cndmask")), "{text}");
    }
}

#[test]
fn a_fence_waits_and_invalidates_as_the_chip_needs() {
    let fenced = |chip, fence| {
        let (mut function, subtarget) =
            read(chip, "global_store_dword v0, v1, s[0:1] | ds_write_b32 v0, v1");
        function.blocks[0].insts.push(Inst::immediate(
            isa::memory_fence::OPCODE,
            (Fence::LOCAL | Fence::ACQUIRE | fence).0.into(),
        ));
        finished(function, &subtarget).split(" | ").skip(2).collect::<Vec<_>>().join(" | ")
    };
    assert_eq!(fenced("gfx900", Fence::WORKGROUP), "s_waitcnt lgkmcnt(0)");
    assert_eq!(
        fenced("gfx900", Fence::DEVICE),
        "s_waitcnt vmcnt(0) lgkmcnt(0) | buffer_wbinvl1_vol"
    );
    assert_eq!(
        fenced("gfx1030", Fence::WORKGROUP),
        "s_waitcnt lgkmcnt(0) | s_waitcnt_vscnt null, 0 | buffer_gl0_inv"
    );
}

#[test]
fn a_branch_on_vcc_survives_a_scalar_load_on_gfx7() {
    let (function, subtarget) = read(
        "gfx700",
        "top: v_cmp_eq_u32 vcc, 0, v0 | s_load_dword s2, s[0:1], 0 | s_cbranch_vccz top",
    );
    let text = finished(function, &subtarget);
    assert!(
        text.ends_with("s_waitcnt lgkmcnt(0) | s_mov_b64 vcc, vcc | s_cbranch_vccz .Lk.0"),
        "{text}"
    );
}

/// A loop that runs three times and skips a body too long for one branch on all but the last.
fn far_branches() -> Joined {
    let source = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx900"
k:      s_load_dwordx2 s[0:1], s[0:1], 0
        s_mov_b32 s4, 0
top:    s_add_u32 s4, s4, 1
        s_cmp_lt_u32 s4, 3
        s_cbranch_scc1 latch
        s_add_u32 s4, s4, 0x12345
latch:  s_cmp_lt_u32 s4, 3
        s_cbranch_scc1 top
        v_mov_b32 v1, s4
        global_store_dword v0, v1, s[0:1]
        s_endpgm
.amdhsa_kernel k
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_next_free_vgpr 8
        .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .symbol: k.kd
    .kernarg_segment_size: 8
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer }
.end_amdgpu_metadata"#;
    let program = Program::parse(source).unwrap();
    let (mut function, subtarget) = (program.function("k").unwrap(), program.subtarget());
    let skipped = &mut function.blocks[2].insts;
    *skipped = vec![skipped[0].clone(); 17_000];
    let (watch, description) = (Watch::default(), &program.kernels[0].description);
    let outputs = Outputs { file_type: FileType::Relocatable, keeps_assembly: true };
    let watcher = &mut Watcher::new(&watch, "k", &subtarget);
    let finished = pipeline::finish(function, description, outputs, watcher).unwrap();
    join(&[finished], &[], <_>::default(), &subtarget, Platform::default(), outputs).unwrap()
}

#[test]
fn far_branches_arrive() {
    let launch = r#"{"kernel": "k", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
                     "args": [{"kind": "buffer", "type": "u32", "data": [0]}]}"#;
    let (Joined { assembly, object }, launch) =
        (far_branches(), Launch::from_json(launch).unwrap());
    for program in [Program::parse(&assembly), Program::from_object(&object.unwrap())] {
        let mut result = Simulator::new().run(&program.unwrap(), &launch).unwrap();
        assert_eq!(result.args.remove(0).unwrap().bytes, (3 + 17_000 * 0x12345u32).to_le_bytes());
    }
}

const ODD_NAME: &str = "odd 'name'; #1: é, // x";

/// A module with each kind of function and of global.
fn module(subtarget: &Subtarget, os: Os) -> String {
    let literal = |relocation, addend| Operand::Symbol { symbol: SymbolId(0), relocation, addend };
    let (pair, scc) = (Reg::sgprs(20, 2), Reg::SCC);
    let (low, high) = (pair.unit(0), pair.unit(1));
    let mut description = Description::new(ODD_NAME, Kind::Kernel);
    description.inputs = [Input::KernargPtr, Input::FlatScratchInit, Input::PrivateSegmentBuffer]
        .into_iter()
        .collect();
    description.arguments = vec![Argument {
        offset: 0,
        size: 4,
        kind: ValueKind::DynamicSharedPointer(4),
        source: <_>::default(),
    }];
    (description.hidden_bytes, description.scratch_bytes) = (256, 16);
    description.hidden = CodeObject::V6.hidden_arguments().iter().collect();
    description.required_workgroup_size = Some([8, 8, 1]);
    let mut insts = crate::target::abi::Layout::new(description.inputs, subtarget).prologue();
    insts.extend([
        Inst::new(isa::s_getpc_b64::OPCODE, &[pair], &[]),
        Inst::new(
            isa::s_add_u32::OPCODE,
            &[low, scc],
            &[low.into(), literal(Relocation::Rel32Lo, 4)],
        ),
        Inst::new(
            isa::s_addc_u32::OPCODE,
            &[high, scc],
            &[high.into(), literal(Relocation::Rel32Hi, 12), scc.into()],
        ),
        Inst::branch(isa::s_cbranch_scc1::OPCODE, BlockId(0), subtarget),
        Inst::new(isa::s_endpgm::OPCODE, &[], &[]),
    ]);
    let ending = |opcode, uses| of(vec![Inst::new(opcode, &[], uses)]);
    let functions = [
        (Function { symbols: vec!["v0".into()], ..of(insts) }, description),
        (
            ending(isa::s_setpc_b64::OPCODE, &[Operand::Reg(Reg::sgprs(30, 2))]),
            Description::new("true", Kind::Callable),
        ),
        (
            ending(isa::pseudo_shader_return::OPCODE, &[]),
            Description::new("pixel", Kind::Shader(Stage::Pixel)),
        ),
    ];
    let functions =
        functions.map(|(function, description)| finish(function, &description, subtarget).unwrap());
    let global = |name: &str, bytes: &[u8]| Data {
        name: name.into(),
        bytes: bytes.into(),
        alignment: 8,
        ..Data::default()
    };
    let pointer =
        DataRelocation { offset: 0, size: 8, relative_to: None, symbol: "v0".into(), addend: 2 };
    let globals = [
        global("v0", &[1, 2, 3, 4, 5]),
        Data { relocations: vec![pointer], ..global("pointer", &[0; 12]) },
        Data { writable: true, ..global("zeros", &[0; 64]) },
    ];
    join(
        &functions,
        &globals,
        <_>::default(),
        subtarget,
        Platform { os, ..Platform::default() },
        <_>::default(),
    )
    .unwrap()
    .assembly
}

#[test]
fn a_module_reads_back() {
    for chip in CHIPS {
        let program = Program::parse(&module(&Subtarget::new(chip).unwrap(), Os::Hsa)).unwrap();
        let kernel = &program.kernels[0].description;
        assert_eq!((&*kernel.name, kernel.required_workgroup_size), (ODD_NAME, Some([8, 8, 1])));
        assert_eq!(kernel.arguments[0].kind, ValueKind::DynamicSharedPointer(4));
        assert_eq!(program.globals[0].bytes, [1, 2, 3, 4, 5]);
        assert_eq!(program.globals[1].relocations[0].addend, 2);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn modules_assemble_and_link() {
    let folder = tempfile::tempdir().unwrap();
    let [object, linked] =
        ["code.o", "code.hsaco"].map(|name| folder.path().join(name).display().to_string());
    let assemble = |os: &str, chip: &str, text: String| {
        let (triple, cpu) = (format!("-triple=amdgcn-amd-{os}"), format!("-mcpu={chip}"));
        llvm("llvm-mc", &[&triple, &cpu, "-filetype=obj", "-o", &object], &text);
    };
    let far = far_branches();
    assemble("amdhsa", "gfx900", far.assembly);
    std::fs::write(&linked, far.object.unwrap()).unwrap();
    let [theirs, ours] =
        [&object, &linked].map(|it| llvm("llvm-readelf", &["-x", ".text", it], ""));
    assert!(ours == theirs, "the far branches are encoded differently");
    for chip in CHIPS {
        let subtarget = Subtarget::new(chip).unwrap();
        assemble("amdpal", chip, module(&subtarget, Os::Pal));
        assemble("amdhsa", chip, module(&subtarget, Os::Hsa));
        llvm("ld.lld", &["-shared", &object, "-o", &linked], "");
        let symbols = llvm("llvm-readelf", &["--dyn-syms", &linked], "");
        assert!(symbols.contains(&format!("{ODD_NAME}.kd")), "{symbols}");
    }
}
