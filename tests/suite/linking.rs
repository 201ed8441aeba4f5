//! Our code and llc's call each other across objects, and the simulator runs llc's own calls.

use std::fs;

use eggfold::amdgpu::simulator::{Program, Simulator};
use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use crate::support::{eggfold, interpret, launch_of, llvm, parse, zeros};

const SIGNATURE: &str = "{ i64, <3 x half> } @far(<3 x i16> %shorts, i8 signext %byte, \
    ptr addrspace(5) byval([5 x i8]) %copy, ptr %callback, <28 x float> %many, double %last)";

/// It keeps many values and a mask through a call back into the other object.
const CALLEE: &str = "{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %field = getelementptr i8, ptr addrspace(5) %copy, i32 4
  %small = load i8, ptr addrspace(5) %field
  store volatile i8 0, ptr addrspace(5) %field
  %is_odd = trunc i32 %id to i1
  br i1 %is_odd, label %odd, label %join
odd:
  %back = call i32 %callback(i32 %id, ptr addrspace(5) %copy)
  br label %join
join:
  %base = phi i32 [%group, %0], [%back, %odd]
  %all = call float @llvm.vector.reduce.fadd.v28f32(float 0.0, <28 x float> %many)
  %wide = fpext float %all to double
  %real = fadd double %wide, %last
  %whole = fptosi double %real to i64
  %bytes = add i8 %small, %byte
  %a = sext i8 %bytes to i64
  %b = zext i32 %base to i64
  %high = shl i64 %b, 32
  %low = add i64 %whole, %a
  %sum = add i64 %high, %low
  %halves = sitofp <3 x i16> %shorts to <3 x half>
  %first = insertvalue { i64, <3 x half> } poison, i64 %sum, 0
  %both = insertvalue { i64, <3 x half> } %first, <3 x half> %halves, 1
  ret { i64, <3 x half> } %both
}";

const KERNEL: &str = r#"
define internal i32 @near(i32 %x, ptr addrspace(5) %bytes) {
  call void asm sideeffect "", "~{v40},~{v41},~{s34},~{s35}"()
  %first = load i8, ptr addrspace(5) %bytes
  %wide = zext i8 %first to i32
  %r = mul i32 %x, %wide
  ret i32 %r
}
define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %copy = alloca [5 x i8], addrspace(5)
  store [5 x i8] c"\03\00\00\00\09", ptr addrspace(5) %copy
  %own = uitofp i32 %id to float
  %many = insertelement <28 x float> splat (float 2.0), float %own, i32 27
  %r = call { i64, <3 x half> } @far(<3 x i16> <i16 1, i16 2, i16 3>, i8 signext -20,
    ptr addrspace(5) byval([5 x i8]) %copy, ptr @near, <28 x float> %many, double 100.0)
  %sum = extractvalue { i64, <3 x half> } %r, 0
  %halves = extractvalue { i64, <3 x half> } %r, 1
  %half = extractelement <3 x half> %halves, i32 2
  %three = fptoui half %half to i64
  %total = mul i64 %sum, %three
  %place = getelementptr i64, ptr addrspace(1) %out, i32 %id
  store i64 %total, ptr addrspace(1) %place
  ret void
}
"#;

/// llc counts only the registers of its own module, so this one has as many as the callee may use.
const WIDE: &str =
    r#"define void @wide() { call void asm "", "~{v63},~{v127},~{a63},~{s95}"() ret void }"#;

#[test]
#[ignore = "needs LLVM 22"]
fn our_code_and_that_of_llc_call_each_other() {
    let callee = format!("define {SIGNATURE} {CALLEE}");
    let caller = format!("declare {SIGNATURE}\n{KERNEL}");
    let launch = launch_of(6, 6, json!([zeros("u64", 6)]));
    let expected = interpret(&parse(&format!("{callee}{KERNEL}")), &launch).unwrap()["args"].take();
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    for chip in ["gfx700", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"] {
        for (name, source) in [("caller", &caller), ("callee", &callee)] {
            let (cpu, ours, theirs) = (
                format!("--mcpu={chip}"),
                path(&format!("our-{name}")),
                path(&format!("llc-{name}")),
            );
            eggfold(&["compile", "-", &cpu, "--filetype=obj", "-o", &ours], source).success();
            let arguments = ["-mtriple=amdgcn-amd-amdhsa", &cpu, "-filetype=obj", "-o", &theirs];
            let padding = if name == "caller" { WIDE } else { "" };
            llvm("llc", &arguments, format!("{source}{padding}")).success();
        }
        for pair in [["our", "our"], ["our", "llc"], ["llc", "our"], ["llc", "llc"]] {
            let objects =
                [path(&format!("{}-caller", pair[0])), path(&format!("{}-callee", pair[1]))];
            llvm("ld.lld", &["-shared", &objects[0], &objects[1], "-o", &path("linked")], "")
                .success();
            let program = Program::from_object(&fs::read(path("linked")).unwrap()).unwrap();
            let result = Simulator::new()
                .run(&program, &launch)
                .unwrap_or_else(|fault| panic!("{chip} {pair:?}: {fault} {fault:?}"));
            let found: Json = serde_json::from_str(&result.to_json()).unwrap();
            assert_eq!(found["args"], expected, "{chip} {pair:?}");
        }
    }
}
