//! `eggfold check` and `opt --check`.

use std::path::Path;

use eggfold::amdgpu::Amdgcn;
use eggfold::egraph::{Extractor, Optimizer, Settings};
use eggfold::rule::RuleFilter;
use eggfold::text;
use eggfold::validate::{Validator, Verdict};
use pretty_assertions::assert_eq;

use crate::support::{eggfold, parse, read};

/// A type, two bodies, and whether the second refines the first.
type Case = (&'static str, &'static str, &'static str, bool);

/// The parameters are `%x`, `%y`, `i1 %c`, `ptr %p` and `ptr %q`. `T` is the type, `;` ends a line,
/// and the result is `%r`.
const CASES: &[Case] = &[
    ("i8", "%r = mul T %x, 0", "%r = add T 0, 0", true),
    ("i8", "%r = add T 0, 0", "%r = mul T %x, 0", false),
    ("i8", "%r = add T %x, %x", "%r = shl T %x, 1", true),
    ("i8", "%r = shl T %x, 1", "%r = add T %x, %x", false),
    ("i8", "%s = add T %x, 0; %r = add T %s, %s", "%r = add T %x, %x", true),
    ("i8", "%s = freeze T %x; %r = add T %s, 0", "%r = freeze T %x", true),
    ("i8", "%r = freeze T undef", "%r = add T 7, 0", true),
    ("i8", "%r = freeze T undef", "%r = add T undef, 0", false),
    (
        "i8",
        "%s = bitcast T %x to <2 x i4>; %t = call i4 @llvm.vector.reduce.umax.v2i4(<2 x i4> %s); %r = zext i4 %t to T",
        "%f = freeze T %x; %l = and T %f, 15; %h = lshr T %f, 4; %r = call T @llvm.umax.i8(T %l, T %h)",
        true,
    ),
    (
        "i8",
        "%s = bitcast T %x to <2 x i4>; %t = call i4 @llvm.vector.reduce.smax.v2i4(<2 x i4> %s); %r = zext i4 %t to T",
        "%f = freeze T %x; %l = and T %f, 15; %h = lshr T %f, 4; %r = call T @llvm.umax.i8(T %l, T %h)",
        false,
    ),
    ("i8", "%r = udiv T %x, 0", "unreachable; dead:; %r = add T 0, 0", true),
    (
        "<2 x i8>",
        "%r = shufflevector T %x, T %y, <2 x i32> <i32 2, i32 poison>",
        "%r = add T %y, zeroinitializer",
        true,
    ),
    (
        "<2 x i8>",
        "%r = shufflevector T %x, T %y, <2 x i32> <i32 2, i32 1>",
        "%r = add T %y, zeroinitializer",
        false,
    ),
    (
        "<2 x i8>",
        "%s = bitcast T %x to i16; %r = bitcast i16 %s to T",
        "%r = add T %x, zeroinitializer",
        true,
    ),
    (
        "<2 x i8>",
        "%r = add T %x, zeroinitializer",
        "%s = bitcast T %x to i16; %r = bitcast i16 %s to T",
        false,
    ),
    (
        "i8",
        "%s = insertvalue {T, T} poison, T %x, 1; %r = extractvalue {T, T} %s, 1",
        "%r = add T %x, 0",
        true,
    ),
    (
        "i8",
        "%s = insertvalue {T, T} poison, T %x, 1; %r = extractvalue {T, T} %s, 1",
        "%r = add T %y, 0",
        false,
    ),
    (
        "i8",
        "br i1 %c, label %a, label %b; a:; br label %b; b:; %r = phi T [%x, %a], [%y, %0]",
        "%r = select i1 %c, T %x, T %y",
        true,
    ),
    (
        "i8",
        "%r = select i1 %c, T %x, T %y",
        "br i1 %c, label %a, label %b; a:; br label %b; b:; %r = phi T [%x, %a], [%y, %0]",
        false,
    ),
    (
        "i16",
        "store T %x, ptr %p; %r = load T, ptr %p",
        "store T %x, ptr %p; %r = add T %x, 0",
        true,
    ),
    ("i16", "store T %x, ptr %p; %r = load T, ptr %p", "%r = add T %x, 0", false),
    (
        "i16",
        "store T %x, ptr %p; call void @use(T 0); %r = load T, ptr %p",
        "store T %x, ptr %p; call void @use(T 0); %r = add T %x, 0",
        false,
    ),
    ("i16", "%r = load T, ptr %p", "%s = load T, ptr %q; %r = load T, ptr %p", false),
    (
        "i16",
        "%s = getelementptr inbounds T, ptr %p, i64 1; %r = load T, ptr %s",
        "%s = getelementptr i8, ptr %p, i64 2; %r = load T, ptr %s",
        true,
    ),
    (
        "i8",
        "%r = add nsw T %x, 1; call void @use(T %r)",
        "%r = add T %x, 1; call void @use(T %r)",
        true,
    ),
    (
        "i8",
        "%r = add T %x, 1; call void @use(T %r)",
        "%r = add T %x, 1; call void @use(T %x)",
        false,
    ),
    ("i8", "%r = add T %x, 1; call void @use(T %r)", "%r = add T %x, 1", false),
    (
        "i8",
        "call void @use(T %x); %r = udiv T 1, %y",
        "%r = udiv T 1, %y; call void @use(T %x)",
        false,
    ),
    ("half", "%r = fadd nsz T %x, 0.0", "%r = select i1 true, T %x, T %x", true),
    (
        "half",
        "%s = fadd nnan T %x, %y; %r = freeze T %s; call void @use(T %r)",
        "%s = fadd T %x, %y; %r = freeze T %s; call void @use(T %r)",
        true,
    ),
    ("half", "%r = fmul T %x, -1.0", "%r = fneg T %x", true),
    ("half", "%r = fneg T %x", "%r = fmul T %x, -1.0", false),
    ("half", "%r = call T @llvm.canonicalize.f16(T %x)", "%r = select i1 true, T %x, T %x", false),
];

fn function(ty: &str, body: &str) -> String {
    let lines = body.replace("; ", "\n");
    format!("define T @f(T %x, T %y, i1 %c, ptr %p, ptr %q) {{\n{lines}\nret T %r\n}}\ndeclare void @use(T)\n").replace('T', ty)
}

fn tester() -> Validator<'static> {
    Validator::new().target(&Amdgcn).samples(400)
}

fn prover() -> Validator<'static> {
    tester().with_solver(Validator::DEFAULT_EFFORT).expect("z3 is on the PATH")
}

fn verdict(validator: &Validator, before: &str, after: &str) -> Verdict {
    validator.check(&parse(before), &parse(after)).unwrap().remove(0).1
}

/// The name of each trap that has this ending.
fn traps(ending: &str) -> Vec<String> {
    let files =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/traps")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let names: Vec<String> = names
        .filter_map(|it| Some(it.strip_suffix(ending)?.to_owned()))
        .filter(|it| !it.contains('.'))
        .collect();
    assert!(names.len() >= 28);
    names
}

fn assert_traps_are_told_apart(validator: &Validator) {
    for name in traps(".wrong.ll") {
        let found = verdict(
            validator,
            &read(&format!("traps/{name}.ll")),
            &read(&format!("traps/{name}.wrong.ll")),
        );
        assert!(matches!(found, Verdict::Refuted(_)), "{name}: {found}");
    }
    for name in traps(".ll") {
        let source = read(&format!("traps/{name}.ll"));
        let optimized = [Extractor::default(), Extractor::Worst].map(|extractor| {
            let (mut module, settings) = (parse(&source), Settings::default().extractor(extractor));
            Optimizer::new(&RuleFilter::new()).unwrap().settings(settings).optimize(&mut module);
            text::print(&module)
        });
        // With an idle instruction the function is no longer skipped as identical.
        let padded = source.replacen("\n  ret ", "\n  %idle = add i8 0, 0\n  ret ", 1);
        assert_ne!(verdict(validator, &source, &padded), Verdict::Identical);
        for after in optimized.iter().chain([&padded]) {
            let found = verdict(validator, &source, after);
            assert!(
                !matches!(found, Verdict::Refuted(_) | Verdict::Undecided(_)),
                "{name}: {found}\n{after}"
            );
        }
    }
}

fn assert_cases(validator: &Validator, is_accepted: fn(&Verdict) -> bool) {
    for &(ty, before, after, refines) in CASES {
        let found = verdict(validator, &function(ty, before), &function(ty, after));
        let is_right =
            if refines { is_accepted(&found) } else { matches!(found, Verdict::Refuted(_)) };
        assert!(is_right, "{before}\n{after}\n{found}");
    }
}

#[test]
fn testing_refutes_each_wrong_trap_and_no_right_one() {
    assert_traps_are_told_apart(&tester());
}

#[test]
#[ignore = "needs z3"]
fn the_solver_refutes_each_wrong_trap_and_no_right_one() {
    assert_traps_are_told_apart(&prover());
}

#[test]
fn testing_tells_refinements_from_miscompiles() {
    assert_cases(&tester(), |it| matches!(it, Verdict::Tested { .. }));
}

#[test]
#[ignore = "needs z3"]
fn the_solver_proves_the_refinements() {
    assert_cases(&prover(), |it| *it == Verdict::Proved);
}

#[test]
#[ignore = "needs z3"]
fn the_solver_finds_the_one_input_in_billions() {
    let before = function(
        "i32",
        "%s = mul T %x, 12345; %t = icmp eq T %s, 777777; %r = select i1 %t, T 1, T %y",
    );
    let found = verdict(&prover(), &before, &function("i32", "%r = add T %y, 0"));
    assert!(matches!(found, Verdict::Refuted(_)), "{found}");
}

#[test]
fn loops_are_run_in_the_interpreter() {
    let sum = |step: &str| {
        let body = format!(
            "br label %l; l:; %i = phi T [0, %0], [%j, %l]; %s = phi T [0, %0], [%r, %l]; %j = add T %i, 1; \
             %r = {step}; call void @use(T %r); %m = icmp ult T %j, %x; br i1 %m, label %l, label %e; e:"
        );
        function("i8", &body)
    };
    let judge = |after| verdict(&tester(), &sum("add T %s, %i"), &sum(after));
    assert!(judge("add T %i, %s").to_string().ends_with("it has a loop"));
    assert!(matches!(judge("or T %s, %i"), Verdict::Refuted(_)));
}

#[test]
fn the_interpreter_lets_what_is_computed_from_undef_stay_undef() {
    let [before, after] = ["%r = sub T undef, %x", "%r = select i1 true, T undef, T undef"]
        .map(|it| function("i8", it));
    let found = verdict(&tester().always_interpret(true), &before, &after);
    assert!(matches!(found, Verdict::Tested { .. }), "{found}");
}

#[test]
fn the_interpreter_leaves_the_sign_and_payload_of_a_computed_nan_open() {
    let uses = [
        "%r = call T @llvm.copysign.f16(T 1.0, T %s)",
        "%b = bitcast T %s to i16; %r = uitofp i16 %b to T",
        "store T %s, ptr %p; %b = load i16, ptr %p; %r = uitofp i16 %b to T",
        "%b = call i1 @llvm.is.fpclass.f16(T %s, i32 1); %r = uitofp i1 %b to T",
    ];
    for user in uses {
        let [product, copy, negation] =
            ["fmul T %x, 1.0", "select i1 true, T %x, T %x", "fneg T %x"]
                .map(|it| function("half", &format!("%s = {it}; {user}")));
        let validator = tester().samples(4000).always_interpret(true);
        let judge = |before, after| verdict(&validator, before, after);
        assert!(matches!(judge(&product, &copy), Verdict::Tested { .. }), "{user}");
        assert!(matches!(judge(&copy, &product), Verdict::Refuted(_)), "{user}");
        let is_refuted = matches!(judge(&product, &negation), Verdict::Refuted(_));
        assert_eq!(is_refuted, !user.contains("fpclass"), "{user}");
    }
}

/// What follows `%s = fmul T %x, 3.0` in two functions, and whether the second refines the first.
const USES_OF_A_NAN: &[(&str, &str, bool)] = &[
    // In the later function, all users of an instruction see one NaN.
    (
        "%r = call T @llvm.copysign.f16(T %s, T %s); call void @use(T %r)",
        "%n = fneg T %s; %r = fneg T %n; call void @use(T %s)",
        true,
    ),
    (
        "%r = call T @llvm.fabs.f16(T %s); call void @use(T %r)",
        "%t = fmul T %x, 3.0; %r = call T @llvm.fabs.f16(T %t); %u = call T @llvm.fabs.f16(T %s); call void @use(T %u)",
        false,
    ),
    // Neither memory nor a pair of casts keeps a float from being computed again.
    (
        "store T %s, ptr %p; %r = load T, ptr %p",
        "store T %s, ptr %p; %r = select i1 true, T %s, T %s",
        true,
    ),
    (
        "store T %s, ptr %p; %l = load T, ptr %p; %r = fneg T %l",
        "store T %s, ptr %p; %r = fmul T %x, -3.0",
        true,
    ),
    (
        "%b = bitcast T %s to i16; store i16 %b, ptr %p; %l = bitcast i16 %b to T; %r = fneg T %l",
        "store T %s, ptr %p; %r = fmul T %x, -3.0",
        true,
    ),
    // What was read as an integer is one value.
    (
        "store T %s, ptr %p; %b = load i16, ptr %p; %r = uitofp i16 %b to T",
        "store T %s, ptr %p; %b = bitcast T %s to i16; %r = uitofp i16 %b to T",
        true,
    ),
    (
        "store T %s, ptr %p; %b = load i16, ptr %p; %r = uitofp i16 %b to T",
        "store T %s, ptr %p; %t = fmul T %x, 3.0; %b = bitcast T %t to i16; %r = uitofp i16 %b to T",
        false,
    ),
    // A NaN that no arithmetic made keeps its bits, whatever was in its place before.
    (
        "store T %s, ptr %p; store T 0xH7E01, ptr %p; %r = load T, ptr %p",
        "store T 0xH7E01, ptr %p; %r = fneg T 0xH7E01",
        false,
    ),
    (
        "store T %s, ptr %p; %h = getelementptr i8, ptr %p, i64 1; store i8 127, ptr %h; %r = load T, ptr %p",
        "store T %s, ptr %p; %h = getelementptr i8, ptr %p, i64 1; store i8 127, ptr %h; %l = load T, ptr %p; %r = fneg T %l",
        false,
    ),
];

fn assert_uses_of_a_nan(validator: &Validator, is_accepted: fn(&Verdict) -> bool) {
    for &(before, after, refines) in USES_OF_A_NAN {
        let [old, new] = [before, after].map(|it| {
            function("half", &format!("%s = fmul T %x, 3.0; {it}")).replacen("%x", "noundef %x", 1)
        });
        let found = verdict(validator, &old, &new);
        let is_right =
            if refines { is_accepted(&found) } else { matches!(found, Verdict::Refuted(_)) };
        assert!(is_right, "{before}\n{after}\n{found}");
    }
}

#[test]
fn testing_tells_which_users_may_see_another_computed_nan() {
    assert_uses_of_a_nan(&tester(), |it| matches!(it, Verdict::Tested { .. }));
}

#[test]
#[ignore = "needs z3"]
fn the_solver_tells_which_users_may_see_another_computed_nan() {
    assert_uses_of_a_nan(&prover(), |it| *it == Verdict::Proved);
}

#[test]
fn a_flag_allows_another_rounding_but_not_another_result() {
    let judge = |flags: &str, after| {
        let before = function("float", &format!("%r = fdiv {flags} T %x, 3.0"));
        verdict(&tester(), &before, &function("float", after))
    };
    let product = "%r = fmul T %x, 0x3FD5555560000000";
    assert!(matches!(judge("arcp", product), Verdict::Tested { .. }));
    assert!(matches!(judge("", product), Verdict::Refuted(_)));
    assert!(matches!(judge("arcp", "%r = fmul T %x, 3.0"), Verdict::Undecided(_)));
}

#[test]
fn check_reports_by_status() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/traps/umin_expand_undef.ll");
    let check = |after: &str| eggfold(&["check", "--no-solver", path, "-"], after);
    let right = read("traps/umin_expand_undef.ll");
    assert_eq!(
        check(&right).success(),
        "1 identical, 0 proved, 0 tested, 0 refuted, 0 undecided\n"
    );
    let wrong = check(&read("traps/umin_expand_undef.wrong.ll"));
    assert_eq!(wrong.status, 1);
    assert!(
        wrong.stdout.starts_with("@f: counterexample\n  input:  @f(undef)\n"),
        "{}",
        wrong.stdout
    );
    assert_eq!(
        check("define i8 @f(i8 %x) {\n %r = call i8 asm \"\", \"=r\"()\n ret i8 %r\n}").status,
        3
    );
    assert_eq!(check("define i16 @f(i16 %x) {\n ret i16 %x\n}").status, 2);
    assert_eq!(check("").status, 2);
}

#[test]
fn opt_checks_its_own_output() {
    let source = function("i8", "%r = add T %x, 0");
    let checked = eggfold(&["opt", "--check", "-"], &source);
    assert!(
        checked.stderr.contains("0 identical") && checked.stderr.contains("0 refuted"),
        "{}",
        checked.stderr
    );
    assert_eq!(checked.success(), eggfold(&["opt", "-"], &source).success());
}
