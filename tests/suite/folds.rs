//! What `opt` counts, and what it makes of generated functions.

use crate::support::{eggfold, read};

/// The instructions of each function, without the names that they define.
fn bodies(arguments: &[&str], source: &str) -> Vec<Vec<String>> {
    let output = eggfold(&[&["opt", "-"], arguments].concat(), source).success();
    let instruction = |line: &str| Some(line.strip_prefix("  ")?.rsplit(" = ").next()?.to_owned());
    let body = |text: &str| text.lines().filter_map(instruction).collect();
    output.split("define ").skip(1).map(body).collect()
}

#[test]
fn statistics_count_inferred_flags_and_what_they_enabled() {
    let stats = eggfold(&["opt", "-", "--stats"], read("files/opt/select_npo.ll")).stderr;
    for line in [" 4 selects loaded", " 3 selects inferred npo", " 2 folds that npo enabled"] {
        assert!(stats.contains(line), "{stats}");
    }
}

#[test]
fn an_overflow_flag_that_is_read_alone_is_a_comparison() {
    let mut source = String::new();
    for op in ["uadd", "sadd", "usub", "ssub", "umul"] {
        for constant in -4..4 {
            source += &format!(
                "define i1 @\"{op} {constant}\"(i3 %x) {{
                %p = call {{i3, i1}} @llvm.{op}.with.overflow.i3(i3 %x, i3 {constant})
                %r = extractvalue {{i3, i1}} %p, 1\nret i1 %r\n}}\n"
            );
        }
    }
    for body in bodies(&["--check"], &source) {
        assert!(
            body == ["ret i1 false"] || body.len() == 2 && body[0].starts_with("icmp"),
            "{body:?}"
        );
    }
}
