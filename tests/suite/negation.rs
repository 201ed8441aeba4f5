//! A negation goes into the op under it.

use eggfold::amdgpu::{Compiler, Subtarget};
use eggfold::egraph::{Extractor, Settings};
use eggfold::rule::RuleFilter;
use serde_json::json;

use crate::chips::{assert_one_wave_runs_as_interpreted, compile, simulate_assembly};
use crate::support::{launch_of, parse};

/// Each op that a negation goes through, on `%a`, `%b` and `%c`, and an instance that folds away.
const NEGATED: [(&str, &str); 21] = [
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
    (
        "call float @llvm.minimumnum.f32(float %a, float %b)",
        "call float @llvm.minimumnum.f32(float 1.0, float 2.0)",
    ),
    (
        "call float @llvm.maximumnum.f32(float %a, float %b)",
        "call float @llvm.maximumnum.f32(float 1.0, float 2.0)",
    ),
    (
        "call nsz float @llvm.amdgcn.fmad.ftz.f32(float %a, float %b, float %c)",
        "call nsz float @llvm.amdgcn.fmad.ftz.f32(float 3.0, float 1.0, float 0.0)",
    ),
    ("fpext half %narrow to float", "fpext half 1.5 to float"),
    ("fptrunc double %wide to float", "fptrunc double 1.5 to float"),
    // On gfx700 these are the legacy minimum and maximum.
    ("select i1 %less, float %a, float %b", "select i1 %less, float %a, float %a"),
    ("select i1 %less, float %b, float %a", "select i1 true, float %b, float %a"),
];

/// A kernel that stores the negation of an op, and if asked the op's own result too.
fn negation_kernel(op: &str, has_other_user: bool) -> String {
    let declaration = op.split_once('@').map_or(String::new(), |(_, call)| {
        let (name, arguments) = call.split_once('(').unwrap();
        format!("declare float @{name}({})", vec!["float"; arguments.split(',').count()].join(", "))
    });
    let other =
        if has_other_user { "store volatile float %r, ptr addrspace(1) %second" } else { "" };
    let code = format!(
        "%c = extractelement <4 x float> %all, i32 2
         %narrow = fptrunc float %a to half
         %whole = fptosi float %a to i32
         %wide = sitofp i32 %whole to double
         %less = fcmp olt float %a, %b
         %r = {op}
         %n = fneg float %r
         store volatile float %n, ptr addrspace(1) %first
         {other}"
    );
    format!("{declaration}\n{}", kernel(&code))
}

/// A kernel that has its lane's four floats in `%all`, the first two in `%a` and `%b`, and the
/// addresses of those.
fn kernel(code: &str) -> String {
    format!(
        "declare i32 @llvm.amdgcn.workitem.id.x()
         define amdgpu_kernel void @f(ptr addrspace(1) %data) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %first = getelementptr <4 x float>, ptr addrspace(1) %data, i32 %id
           %second = getelementptr float, ptr addrspace(1) %first, i32 1
           %all = load <4 x float>, ptr addrspace(1) %first
           %a = extractelement <4 x float> %all, i32 0
           %b = extractelement <4 x float> %all, i32 1
           {code}
           ret void
         }}"
    )
}

#[test]
fn a_negation_goes_into_each_op_and_is_right_with_other_users_and_when_the_op_folds_away() {
    let data: Vec<f32> = (0..256).map(|index| (index * 37 % 101) as f32 * 0.37 - 17.1).collect();
    let arguments = json!([{"kind": "buffer", "type": "f32", "data": data}]);
    for chip in ["gfx700", "gfx900"] {
        for (op, folding) in NEGATED {
            let assembly = compile(&negation_kernel(op, false), chip);
            assert!(!assembly.contains("v_xor"), "{op}\n{assembly}");
            for (op, has_other_user) in [(op, false), (op, true), (folding, false), (folding, true)]
            {
                assert_one_wave_runs_as_interpreted(
                    &negation_kernel(op, has_other_user),
                    chip,
                    arguments.clone(),
                );
            }
        }
    }
}

/// One user has a modifier for the negation, and the other would have it pushed into the sum.
#[test]
fn all_users_of_a_negated_nsz_zero_see_one_sign() {
    let source = kernel(
        "%sum = fsub nsz float %a, %b
         %negated = fneg float %sum
         %product = fmul float %negated, %a
         USERS",
    );
    let users = [
        "store volatile float %negated, ptr addrspace(1) %first",
        "store volatile float %product, ptr addrspace(1) %second",
    ];
    let ones = json!([{"kind": "buffer", "type": "u32", "data": vec![1f32.to_bits(); 4]}]);
    let launch = launch_of(1, 1, ones);
    for seed in 0..24 {
        let compiler = Compiler::new(Subtarget::new("gfx900").unwrap(), &RuleFilter::new());
        let settings = Settings::default().extractor(Extractor::Random(seed));
        let compiler = compiler.unwrap().settings(settings);
        for users in [[users[0], users[1]], [users[1], users[0]]] {
            let module = parse(&source.replace("USERS", &users.join("\n")));
            let assembly = compiler.compile(&module).unwrap().assembly;
            let buffers = simulate_assembly(&assembly, &launch);
            assert_eq!(buffers[0][0], buffers[0][1], "{assembly}");
        }
    }
}
