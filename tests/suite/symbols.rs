//! Any name gives assembly that assembles and runs, or a refusal that says why not.

use serde_json::json;

use crate::chips::{compile, simulate, try_compile};
use crate::support::{launch_of, llvm, zeros};

/// Registers, operators, numbers, directives, comments, and what YAML would take for something else.
const AWKWARD: &[&str] = &[
    "v0",
    "s0",
    "vcc",
    "exec",
    "off",
    "null",
    "max",
    "abs",
    "true",
    "~",
    "1",
    "1f",
    "0x1",
    "$",
    ".str",
    "..",
    ".macro",
    ".end",
    ".end_amdgpu_metadata",
    "s_endpgm",
    "a b",
    "a;b",
    "a//b",
    "a/*b",
    "a: b",
    "a, b",
    "a::b",
    "#a",
    "'a",
    "{a}",
    "-",
    "é",
    "other.kd",
];

/// A module in which a variable, which code and data refer to, has the name.
fn with_variable(name: &str, linkage: &str) -> String {
    format!(
        r#"@"{name}" = {linkage} addrspace(1) global i32 7
        @pointer = addrspace(1) global ptr addrspace(1) @"{name}"
        define amdgpu_kernel void @f(ptr addrspace(1) %out) {{
          %x = load volatile i32, ptr addrspace(1) @"{name}"
          store i32 %x, ptr addrspace(1) %out
          ret void
        }}"#
    )
}

fn with_kernel(name: &str) -> String {
    format!(
        r#"define amdgpu_kernel void @"{name}"(ptr addrspace(1) %out) {{
          store i32 7, ptr addrspace(1) %out
          ret void
        }}"#
    )
}

/// Each module, with the name of its kernel.
fn accepted() -> impl Iterator<Item = (String, &'static str)> {
    let both = |&name: &&'static str| [(with_variable(name, ""), "f"), (with_kernel(name), name)];
    let internal = [".L.str", ".L.str.1", ".Lf"].map(|name| (with_variable(name, "private"), "f"));
    AWKWARD.iter().flat_map(both).chain(internal)
}

#[test]
fn awkward_names_run() {
    for (source, kernel) in accepted() {
        let mut launch = launch_of(1, 1, json!([zeros("u32", 1)]));
        launch.kernel = kernel.to_owned();
        assert_eq!(simulate(&source, "gfx900", &launch), json!([[7]]), "{source}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn awkward_names_assemble() {
    let options = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj", "-o", "/dev/null"];
    for (source, _) in accepted() {
        let outcome = llvm("llvm-mc", &options, compile(&source, "gfx900"));
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""), "{source}");
    }
}

#[test]
fn a_name_that_cannot_be_a_symbol_is_refused_with_the_cause() {
    let unnamed = with_variable("__unnamed_0", "") + "\n@0 = addrspace(1) global i32 0";
    let mut cases = vec![
        (with_variable("f.kd", "internal"), "descriptor"),
        (with_kernel("k.kd") + &with_kernel("k"), "descriptor"),
        (with_variable(".Lf.1", "private"), "labels of blocks"),
        (unnamed, "unnamed global"),
    ];
    for (names, cause) in [
        (&[".Lx"][..], "local to the assembly"),
        (&[r"a\0A.globl b", r"a\22", r"a\5C", "a@b"], "cannot spell"),
        (&[".", ".text", ".note", ".IF", ".amdgcn.next_free_vgpr", "UC_VERSION_GFX7"], "reserves"),
    ] {
        let sources = names.iter().flat_map(|name| [with_variable(name, ""), with_kernel(name)]);
        cases.extend(sources.map(|source| (source, cause)));
    }
    for (source, cause) in cases {
        let message = try_compile(&source, "gfx900").expect_err(&source);
        assert!(message.contains(cause), "{message}\n{source}");
    }
}
