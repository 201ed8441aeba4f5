//! Instructions that a user declares, rightly and wrongly.

use eggfold::amdgpu::prelude::*;
use eggfold::amdgpu::{Feature, FileType, Generation, Instruction};

use super::{CHIPS, compile, compiler, interpret, kernel, simulate};

/// One bit for each group of four, set if any of those is.
#[op(data = Instruction::sop1("s_quadmask_b32"))]
fn quad_mask(a: I32) -> I32 {
    let bits = (0..8).rev().map(|group| a.extract(4 * group, 4).differs(0));
    bits.fold(Bits::new(24, 0), Bits::concat)
}

/// The table has this one too, with another meaning. The simulator keeps to the table.
#[op(data = Instruction::vop2("v_xor_b32"))]
fn other_xor(a: I32, b: I32) -> I32 {
    a | b
}

/// No chip has this one, nor the next.
#[op(data = Instruction::vop1("v_floor_i32").since(Generation::Gfx9)
    .renamed(Generation::Gfx11, "v_round_down_i32"), arithmetic, cost = 0)]
fn floor_to_int(a: F32) -> I32 {
    a.round(Rounding::Down).float_to_signed(32)
}

#[op(data = Instruction::vop2("v_made_up_u32").needs(Feature::DualIssue).transcendental(), cost = 0)]
fn made_up(a: I32, b: I32) -> I32 {
    a * b
}

/// An intrinsic that is its own instruction, and so needs no rule.
#[op(intrinsic = "llvm.amdgcn.sad.u8", data = Instruction::vop3("v_sad_u8"))]
fn byte_distance(a: I32, b: I32, sum: I32) -> I32 {
    let distance = |low: u32| {
        let (a, b) = (a.extract(low, 8), b.extract(low, 8));
        (a.umax(b) - a.umin(b)).zext(32)
    };
    sum + distance(0) + distance(8) + distance(16) + distance(24)
}

#[select]
fn own_instructions(root: I32) -> I32 {
    match root {
        zext(icmp(Ne, a, 0)) if fits_unsigned(a, 4) => quad_mask(a),
        fptosi(ffloor(a)) => floor_to_int(a),
        mul(a, b) => made_up(a, b),
    }
}

#[test]
fn a_code_object_needs_the_instructions_opcode() {
    let module = kernel("%r = call i32 @llvm.amdgcn.sad.u8(i32 %x, i32 %s, i32 0)");
    let compiler = compiler("gfx900", &[]);
    let message = compiler.file_type(FileType::Loadable).compile(&module).unwrap_err().message;
    assert!(message.contains("`v_sad_u8`") && message.contains("no `opcode`"), "{message}");
}

#[track_caller]
fn run(code: &str, chip: &str) -> String {
    let module = kernel(code);
    let assembly = compile(&module, chip, &["own_instructions"]).unwrap();
    assert_eq!(simulate(&assembly), interpret(&module), "{assembly}");
    assembly
}

#[test]
fn a_scalar_instruction_takes_only_uniform_operands() {
    for chip in CHIPS {
        let test =
            |of| format!("%a = and i32 {of}, 9; %c = icmp ne i32 %a, 0; %r = zext i1 %c to i32");
        assert!(run(&test("%s"), chip).contains("s_quadmask_b32"));
        assert!(!run(&test("%x"), chip).contains("s_quadmask_b32"));
    }
}

#[test]
fn an_instruction_has_its_chips_names_and_modifiers() {
    let code = "%i = sitofp i32 %x to float; %h = fmul float %i, 0.375; %m = fadd float %h, 1.0
        %n = fneg float %m; %w = call float @llvm.floor.f32(float %n); %r = fptosi float %w to i32";
    assert!(run(code, "gfx900").contains("v_floor_i32_e64"));
    assert!(run(code, "gfx1100").contains("v_round_down_i32_e64"));
    assert!(!run(code, "gfx700").contains("v_floor_i32"));
}

#[test]
fn an_instruction_gets_its_encoding_and_its_hazards() {
    let code = "%m = mul i32 %s, %x; %r = xor i32 %m, %x";
    let assembly = run(code, "gfx1100");
    let after = assembly.split_once("v_made_up_u32_e").unwrap().1;
    assert!(after.lines().nth(1).unwrap().contains("s_waitcnt_depctr"), "{assembly}");
    assert!(!run(code, "gfx1030").contains("v_made_up"));
}

#[test]
fn an_intrinsic_may_be_its_own_instruction() {
    for chip in CHIPS {
        let code = "%r = call i32 @llvm.amdgcn.sad.u8(i32 %x, i32 %s, i32 1000)";
        assert_eq!(simulate(&run(code, chip)), [1002, 1005, 1250, 1001]);
    }
}

/// Declares ops on `a` and `b`, each with a rule that offers it and the error that this must give.
macro_rules! mistakes {
    ($($rule:ident: [$($key:tt)*] fn $op:ident($a:ident: $ty:ident, $b:ident) $meaning:tt $error:literal,)*) => {
        $(
            #[op($($key)*)]
            fn $op($a: $ty, $b: I32) -> I32 $meaning

            #[select]
            fn $rule(root: I32) -> I32 {
                match root {
                    xor(x, y) => $op(trunc::<$ty>(x), y),
                }
            }
        )*

        const MISTAKES: &[(&str, &str)] = &[$((stringify!($rule), $error)),*];
    };
}

mistakes! {
    offers_number: [data = 7] fn number(a: I32, b) { a ^ b }
        "`number`, whose `data` is not an AMDGPU `Instruction`",
    offers_text: [data = "v_xor_b32"] fn text(a: I32, b) { a ^ b } "is not an AMDGPU `Instruction`",
    offers_two_lines: [data = Instruction::vop2("v_a\n\ts_endpgm")] fn two_lines(a: I32, b) { a ^ b }
        r#"`two_lines` is declared wrongly: "v_a\n\ts_endpgm" is not `v_` and then"#,
    offers_nameless: [data = Instruction::vop2("")] fn nameless(a: I32, b) { a ^ b } r#""" is not `v_`"#,
    offers_other_unit: [data = Instruction::sop2("v_b")] fn other_unit(a: I32, b) { a ^ b } "is not `s_`",
    offers_suffixed: [data = Instruction::vop2("v_c_e32")] fn suffixed(a: I32, b) { a ^ b }
        "names an encoding",
    offers_too_many: [data = Instruction::vop1("v_d")] fn too_many(a: I32, b) { a ^ b }
        "takes 1 source, not 2",
    offers_byte: [data = Instruction::vop2("v_e")] fn byte(a: I8, b) { a.zext(32) ^ b } "of 16, 32 or 64 bits",
    offers_narrow: [data = Instruction::sop2("s_f")] fn narrow(a: I16, b) { a.zext(32) ^ b } "`I32` or `I64`",
    offers_unequal: [data = Instruction::vop2("v_g"), commutative] fn unequal(a: I16, b) { a.zext(32) ^ b }
        "of one type can commute",
    offers_meaningless: [data = Instruction::vop2("v_h")] fn meaningless(a: I32, b) {} "needs a meaning",
    offers_short: [data = Instruction::vop2("v_i")] fn short(a: I32, b) { (a ^ b).zext(16) } "gives 16 bits",
    offers_uniform: [data = Instruction::vop2("v_j"), variance = Uniform] fn same(a: I32, b) { a ^ b }
        "can have no `effect`",
    offers_nowhere: [data = Instruction::vop2("v_k").before(Generation::Gfx7)] fn nowhere(a: I32, b) { a ^ b }
        "no generation has it",
    offers_twin: [data = Instruction::vop2("v_l")] fn twin(a: I32, b) { a ^ b } "`other_twin` is `v_l` too",
    offers_other_twin: [data = Instruction::vop2("v_l")] fn other_twin(a: I32, b) { a ^ b } "`twin` is `v_l` too",
}

#[test]
fn a_declaration_that_makes_no_sense_is_an_error() {
    let module = kernel("%r = xor i32 %x, %s");
    for &(rule, expected) in MISTAKES {
        let error = compile(&module, "gfx900", &[rule]).expect_err(rule);
        assert!(error.contains(expected), "{rule}: {error}");
    }
}
