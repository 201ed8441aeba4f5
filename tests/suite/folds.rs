//! What `opt` makes of particular functions.

use pretty_assertions::assert_eq;

use crate::support::{eggfold, read};

/// The instructions of each function, without the names that they define.
fn bodies(arguments: &[&str], source: &str) -> Vec<Vec<String>> {
    let output = eggfold(&[&["opt", "-"], arguments].concat(), source).success();
    let instruction = |line: &str| Some(line.strip_prefix("  ")?.rsplit(" = ").next()?.to_owned());
    let body = |text: &str| text.lines().filter_map(instruction).collect();
    output.split("define ").skip(1).map(body).collect()
}

#[test]
fn a_select_becomes_logic_exactly_where_poison_allows() {
    let found = bodies(&["--print-npo"], &read("cases/select_npo.ll"));
    let first: Vec<&str> = found.iter().map(|body| &*body[body.len().saturating_sub(2)]).collect();
    let expected = [
        "and i1 %c, %x",
        "and i1 %above, %below",
        "select i1 %c, i1 %x, i1 false",
        "select npo i1 %c, i32 0, i32 57",
        "ret i32 %x",
    ];
    assert_eq!(first, expected);
}

#[test]
fn folding_asks_only_for_the_flag() {
    let source =
        "define i1 @f(i1 %c, i1 noundef %x) {\n%r = select i1 %c, i1 %x, i1 false\nret i1 %r\n}";
    let without_inference = |source: &str| bodies(&["--disable-rule", "infer_npo"], source);
    assert_eq!(without_inference(source)[0][0], "select i1 %c, i1 %x, i1 false");
    assert_eq!(without_inference(&source.replace("select", "select npo"))[0][0], "and i1 %c, %x");
}

#[test]
fn statistics_count_inferred_flags_and_what_they_enabled() {
    let stats = eggfold(&["opt", "-", "--stats"], read("cases/select_npo.ll")).stderr;
    for line in [" 4 selects loaded", " 3 selects inferred npo", " 2 folds that npo enabled"] {
        assert!(stats.contains(line), "{stats}");
    }
}

#[test]
fn the_select_form_of_a_minimum_shares_its_folds() {
    let source = "define i8 @f(i8 %x, i8 %y) {\n%w = or i8 %x, %y\n%c = icmp ult i8 %x, %w
        %r = select i1 %c, i8 %x, i8 %w\nret i8 %r\n}";
    assert_eq!(bodies(&[], source), [["ret i8 %x"]]);
}

#[test]
fn normal_forms_see_through_whole_expressions() {
    let cases = [
        ("%a = or i8 %x, %y\n%b = and i8 %x, %y\n%r = xor i8 %a, %b", "xor i8 %x, %y"),
        (
            "%a = mul i8 %x, 3\n%b = sub i8 %y, %a\n%c = shl i8 %x, 2\n%r = add i8 %b, %c",
            "add i8 %x, %y",
        ),
        ("%a = shl i8 %y, 4\n%b = add i8 %x, %a\n%r = and i8 %b, 15", "and i8 %x, 15"),
    ];
    for (code, expected) in cases {
        let source = format!("define i8 @f(i8 %x, i8 %y) {{\n{code}\nret i8 %r\n}}");
        assert_eq!(bodies(&[], &source), [[expected, "ret i8 %r"]]);
    }
}

#[test]
fn the_cases_of_the_normal_forms_that_random_programs_seldom_reach_are_right() {
    let cases = [
        ("%a = add i4 %x, %y\n%b = shl i4 %y, 1\n%r = sub i4 %a, %b", "sub i4 %x, %y"),
        ("%a = add i4 %x, %y\n%b = add i4 %x, 3\n%r = sub i4 %b, %a", "sub i4 3, %y"),
        ("%a = shl i4 %y, 2\n%b = sub i4 %a, %x\n%r = and i4 %b, 3", "sub i4 0, %x"),
        ("%a = ashr i4 %x, 1\n%r = and i4 %a, 5", "lshr i4 %x, 1"),
        ("%a = sext i2 %z to i4\n%r = and i4 %a, 3", "zext i2 %z to i4"),
        (
            "%a = icmp ult i4 %x, %y\n%b = icmp uge i4 %x, %y\n%c = icmp eq i2 %z, 1
            %d = xor i1 %a, %c\n%e = xor i1 %d, %b\n%r = zext i1 %e to i4",
            "icmp ne i2 %z, 1",
        ),
    ];
    for (code, first) in cases {
        let source = format!("define i4 @f(i4 %x, i4 %y, i2 %z) {{\n{code}\nret i4 %r\n}}");
        assert_eq!(bodies(&["--check"], &source)[0][0], first);
    }
}

#[test]
fn a_freeze_takes_the_place_of_a_test_and_a_select() {
    let source = "define i8 @f(i8 %x, i8 %y) {\n%c = icmp eq i8 %x, 0\n%m = mul i8 %x, %y
        %r = select i1 %c, i8 0, i8 %m\nret i8 %r\n}";
    let body = bodies(&["--check"], source).remove(0);
    assert!(body.len() == 3 && body[0] == "freeze i8 %y", "{body:?}");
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

#[test]
fn constant_steps_of_an_address_are_merged() {
    let merged = |first, step| {
        let source = format!(
            "define ptr @f(ptr %p) {{\n%q = getelementptr {first} i32, ptr %p, i8 100
            %r = getelementptr inbounds i32, ptr %q, i8 {step}\nret ptr %r\n}}"
        );
        bodies(&["--check"], &source).remove(0).remove(0)
    };
    assert_eq!(merged("inbounds", 2), "getelementptr inbounds i32, ptr %p, i8 102");
    assert_eq!(merged("", 2), "getelementptr i32, ptr %p, i8 102");
    assert_eq!(merged("inbounds", 100), "getelementptr inbounds i32, ptr %p, i8 100");
}

#[test]
fn a_lane_is_read_from_where_it_was_written() {
    let source = "define <2 x i8> @f(<2 x i8> %v, i8 %x, i8 %y, ptr %p) {
        %a = insertelement <2 x i8> %v, i8 %x, i32 0
        %b = insertelement <2 x i8> %a, i8 %y, i32 0
        %c = extractelement <2 x i8> %b, i32 0
        store i8 %c, ptr %p, align 1
        %d = extractelement <2 x i8> %b, i32 1
        %e = insertelement <2 x i8> %v, i8 %d, i32 1
        ret <2 x i8> %e\n}";
    assert_eq!(bodies(&[], source), [["store i8 %y, ptr %p, align 1", "ret <2 x i8> %v"]]);
}

#[test]
fn a_settled_branch_takes_its_dead_code_and_phis_along() {
    let source = "define ptr @f(i8 %x, ptr %p) {
        entry:\n%c = icmp ule i8 %x, -1\nbr i1 %c, label %join, label %dead
        dead:\nstore i8 0, ptr %p\nbr label %join
        join:\n%i = phi i64 [0, %entry], [1, %dead]\n%q = getelementptr i8, ptr %p, i64 %i\nret ptr %q\n}";
    assert_eq!(bodies(&[], source), [["br label %join", "unreachable", "ret ptr %p"]]);
}

#[test]
fn the_two_zeros_are_different_literals() {
    let sum = |zero| {
        format!("define float @f(float %x) {{\n%r = fadd float %x, {zero}\nret float %r\n}}")
    };
    assert_eq!(bodies(&[], &sum("-0.0")), [["ret float %x"]]);
    assert_eq!(bodies(&[], &sum("0.0"))[0].len(), 2);
}
