//! Tests of the runner of file tests: a file that is wrong in any of these ways must fail.

use std::path::Path;

use eggfold_file_tests::Runner;

const KERNEL: &str = "define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  store i32 7, ptr addrspace(1) %out
  ret void
}

define void @g() {
  ret void
}
";

/// `LAUNCH` stands for the keys of this launch.
const LAUNCH: &str = r#""kernel": "f", "grid": [1, 1, 1], "workgroup": [1, 1, 1],
;   "args": [{"kind": "buffer", "type": "u32", "data": {"count": 2}}]"#;

/// Directives, and a part of what the runner must say about them.
const MISTAKES: &[(&str, &str)] = &[
    ("; Only prose.", "nothing is asked"),
    ("; has: store\n; run: opt\n; run: opt --check", "nothing is asked"),
    ("; has: store\n; lakcs: store", "`lakcs` is not a directive"),
    ("; has: store\n; CHECK-NOT: store", "is not a directive"),
    ("; has: store\n; lacks store", "lacks its colon"),
    ("; gxf900 has: store", "`gxf900` is not a chip"),
    ("; run: compile\n; gfx906 has: store", "not among the chips"),
    ("; has:", "not how `has` is written"),
    ("; error: store\n; has: store", "leaves no output"),
    ("; fault: store", "must follow its launch"),
    ("; has: load", "nothing matches"),
    ("; @g has: store", "nothing matches"),
    ("; @h lacks: store", "no such function"),
    ("; lacks: store.*ret", "matches \"store"),
    ("; count 1: ret", "matches 2 times"),
    ("; error: store", "the status is 0"),
    ("; run: opt --only-rule none\n; error: store", "does not match"),
    ("; @g output:\n;     unreachable", "the output differs"),
    ("; launch: {LAUNCH, \"expect\": [[7, 1]]}", "the buffers are"),
    ("; launch: {LAUNCH, \"expect\": [null]}", "nothing is expected"),
    ("; interpreter launch: {LAUNCH}", "nothing is expected"),
    ("; launch: {LAUNCH}\n; fault: store", "status is 0"),
    (
        "; run: compile\n; chips: gfx900\n; gfx900 launch: {LAUNCH, \"expect\": [[7]]}",
        "buffers are",
    ),
];

fn runner(source: &str) -> Runner<'_> {
    Runner {
        program: Path::new(env!("CARGO_BIN_EXE_eggfold")),
        source,
        command: Some("opt"),
        uses_llvm: false,
    }
}

#[test]
fn a_wrong_file_fails() {
    for (directives, complaint) in MISTAKES {
        let source = format!("{}\n{KERNEL}", directives.replace("LAUNCH", LAUNCH));
        let found = runner(&source).check().expect_err(directives);
        assert!(found.contains(complaint), "{directives}\n{found}");
    }
}

#[test]
fn blessing_rewrites_only_the_blocks() {
    let file = |block| format!("; @g output:\n{block}\n{KERNEL}\n; @g output:\n{block}");
    let blessed = runner(&file(";   one\n;\n;   two\n")).blessed().unwrap();
    assert_eq!(blessed, file(";     ret void\n"));
    runner(&blessed).check().unwrap();
}
