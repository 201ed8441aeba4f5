//! Kernels in the interpreter: lock step, barriers and what a dispatch provides.

use eggfold::interpret::RunErrorKind;
use eggfold::ir::Module;
use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use crate::support::{interpret, launch_of, parse, zeros};

/// A kernel that stores the `i32` `%r` of each work-item `%id`.
fn kernel(body: &str) -> Module {
    parse(&format!(
        "@shared = addrspace(3) global [128 x i32] poison
        define amdgpu_kernel void @f(ptr addrspace(1) %out) {{
        entry:
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          {body}
          %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
          store i32 %r, ptr addrspace(1) %slot
          ret void
        }}"
    ))
}

fn run(items: u32, body: &str) -> Json {
    let launch = launch_of(items, items, json!([zeros("i32", items as usize)]));
    interpret(&kernel(body), &launch).unwrap()
}

fn each(items: i64, result: impl Fn(i64) -> i64) -> Json {
    (0..items).map(result).collect()
}

#[test]
fn an_instruction_counts_once_for_each_wave() {
    let result = run(65, "%r = add i32 %id, 1");
    assert_eq!(result["args"][0], each(65, |id| id + 1));
    assert_eq!(
        result["executed"],
        json!({"add": 2, "call": 2, "getelementptr": 2, "ret": 2, "store": 2})
    );
}

#[test]
fn a_barrier_lets_waves_exchange_through_lds() {
    let exchange = |barrier: &str| {
        format!(
            "%own = getelementptr i32, ptr addrspace(3) @shared, i32 %id
            store i32 %id, ptr addrspace(3) %own
            {barrier}
            %mirror = xor i32 %id, 127
            %other = getelementptr i32, ptr addrspace(3) @shared, i32 %mirror
            %flat = addrspacecast ptr addrspace(3) %other to ptr
            %r = load i32, ptr %flat"
        )
    };
    let with_barrier = run(128, &exchange("call void @llvm.amdgcn.s.barrier()"));
    assert_eq!(with_barrier["args"][0], each(128, |id| 127 - id));
    assert_eq!(run(128, &exchange(""))["args"][0][0], Json::Null);
}

#[test]
fn a_barrier_waits_for_the_lanes_that_return_without_reaching_it() {
    for targets in ["label %stay, label %leave", "label %leave, label %stay"] {
        let result = run(
            2,
            &format!(
                "%odd = trunc i32 %id to i1
                  br i1 %odd, {targets}
                leave:
                  store i32 7, ptr addrspace(3) @shared
                  ret void
                stay:
                  call void @llvm.amdgcn.s.barrier()
                  %r = load i32, ptr addrspace(3) @shared"
            ),
        );
        assert!(result["args"][0].as_array().unwrap().contains(&json!(7)), "{result}");
    }
}

#[test]
fn cross_lane_ops_read_other_lanes() {
    type Case = (&'static str, fn(i64) -> i64);
    let cases: [Case; 8] = [
        ("readfirstlane.i32(i32 %x)", |_| 100),
        ("readlane.i32(i32 %x, i32 70)", |_| 106),
        ("mbcnt.lo(i32 5, i32 1)", |id| 1 + i64::from(id > 0) + i64::from(id > 2)),
        ("mbcnt.hi(i32 -1, i32 0)", |id| (id - 32).max(0)),
        ("ds.bpermute(i32 %id, i32 %x)", |id| 100 + id / 4),
        ("mov.dpp.i32(i32 %x, i32 27, i32 15, i32 15, i1 0)", |id| 100 + (id ^ 3)),
        ("update.dpp.i32(i32 -1, i32 %x, i32 273, i32 15, i32 15, i1 0)", |id| {
            if id % 16 == 0 { -1 } else { 99 + id }
        }),
        ("update.dpp.i32(i32 -1, i32 %x, i32 257, i32 1, i32 15, i1 1)", |id| match id {
            0..15 => 101 + id,
            15 => 0,
            _ => -1,
        }),
    ];
    for (callee, expected) in cases {
        let result =
            run(64, &format!("%x = add i32 %id, 100\n%r = call i32 @llvm.amdgcn.{callee}"));
        assert_eq!(result["args"][0], each(64, expected), "{callee}");
    }
}

#[test]
fn the_packet_and_the_hidden_arguments_describe_a_grid_with_a_partial_group() {
    let field = |segment: &str, offset: u32, ty: &str| {
        let module = kernel(&format!(
            "%base = call ptr addrspace(4) @llvm.amdgcn.{segment}.ptr()
            %at = getelementptr i8, ptr addrspace(4) %base, i32 {offset}
            %field = load {ty}, ptr addrspace(4) %at
            %wide = zext {ty} %field to i64
            %r = trunc i64 %wide to i32"
        ));
        interpret(&module, &launch_of(11, 4, json!([zeros("i32", 4)]))).unwrap()["args"][0][0]
            .clone()
    };
    assert_eq!([field("dispatch", 4, "i16"), field("dispatch", 12, "i32")], [4, 11]);
    let hidden = [(0, "i32"), (12, "i16"), (18, "i16"), (64, "i16")];
    assert_eq!(hidden.map(|(offset, ty)| field("implicitarg", offset, ty)), [2, 4, 3, 1]);
    assert_eq!(field("kernarg.segment", 8 + 18, "i16"), 3);
}

#[test]
fn a_launch_must_fit_its_kernel() {
    let module = parse("define amdgpu_kernel void @f(float %x) {\n ret void\n}");
    let value = |count| json!([{"kind": "value", "type": "u8", "data": vec![0; count]}]);
    assert!(interpret(&module, &launch_of(1, 1, value(4))).is_ok());
    for args in
        [value(3), json!([]), json!([zeros("f32", 1)]), json!([{"kind": "local", "bytes": 4}])]
    {
        let error = interpret(&module, &launch_of(1, 1, args)).unwrap_err();
        assert_eq!(error.kind, RunErrorKind::Mismatch, "{error}");
    }
}
