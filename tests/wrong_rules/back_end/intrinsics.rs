//! Ops that a user declares for intrinsics which eggfold knows already.

use eggfold::amdgpu::Amdgcn;
use eggfold::egraph::Optimizer;
use eggfold::ir::Module;
use eggfold::prelude::*;
use eggfold::text::{parse, print};
use eggfold::validate::{Validator, Verdict};

use super::{CHIPS, compile, interpret, kernel, only, simulate};

// These have built-in ops. The declarations leave out their variance and their effects.
#[op(intrinsic = "llvm.amdgcn.workitem.id.x")]
fn my_id() -> I32 {}

#[op(intrinsic = "llvm.amdgcn.readfirstlane.{r}")]
fn my_first<T: Int>(a: T) -> T {}

#[op(intrinsic = "llvm.ctpop.{r}")]
fn a_count<T: Int>(a: T) -> T {}

/// The name has a type, and the meaning is wrong.
#[op(intrinsic = "llvm.ctpop.i32")]
fn a_count_of_32(a: I32) -> I32 {
    a
}

#[op(intrinsic = "llvm.uadd.with.overflow.{0}", results = [a_sum, a_carry])]
fn a_sum_with_carry<T: Int>(a: T, b: T) -> (T, I1) {}

#[op(instruction = sub)]
fn a_difference(a: I32, b: I32) -> I32 {}

// These are lowered by name.
#[op(intrinsic = "llvm.vector.reverse.{r}")]
fn my_reverse<T: AnyType>(vector: T) -> T {
    vector
}

#[op(intrinsic = "llvm.lround.{r}.{0}")]
fn my_round<R: Int, T: Float>(a: T) -> R {}

#[op(intrinsic = "llvm.expect.{r}")]
fn my_expect<T: Int>(a: T, _likely: T) -> T {
    a
}

#[op(intrinsic = "llvm.memset.{0}.{2}", effect = Writes, immediates = [volatile])]
fn my_fill(to: impl Pointer, byte: I8, size: impl Int, volatile: I1) {}

#[op(intrinsic = "llvm.stacksave.{r}", effect = Writes)]
fn my_save<R: Pointer>() -> R {}

#[op(intrinsic = "llvm.amdgcn.cubeid")]
fn my_face(x: F32, y: F32, z: F32) -> F32 {}

// These have effects that the declarations leave out.
#[op(intrinsic = "llvm.assume")]
fn my_assume(condition: I1) {}

#[op(intrinsic = "llvm.amdgcn.permlane64.{r}")]
fn my_swap<T: Int>(a: T) -> T {}

#[op(intrinsic = "llvm.my.counter")]
fn my_counter() -> I32 {}

#[combine]
fn rules_on_known_intrinsics(root: I32) -> I32 {
    match root {
        lshr(my_id(), 10) => 0,
        a_count(bswap(x)) => a_count_of_32(x),
        my_first(inner @ my_first(_)) => inner,
        my_reverse(my_reverse(x)) => x,
        my_round(sitofp::<F64>(x @ I32)) => x,
        xor(my_expect(x, _), x) => 0,
        and(a_difference(x, y), zext(a_carry(y, -1))) if x.width() > 32 => a_sum(x, y),
    }
}

/// It is wrong for halves and below zero, which the tests avoid.
#[select]
fn round_in_one_instruction(root: I32) -> I32 {
    match root {
        my_round(x) => eggfold::amdgpu::instructions::v_cvt_rpi_i32_f32(x),
    }
}

const RULES: &[&str] = &["rules_on_known_intrinsics"];

fn optimized(module: &Module, rules: &[&str]) -> Module {
    let mut module = module.clone();
    Optimizer::new(&only(rules)).unwrap().optimize(&mut module);
    parse(&print(&module)).unwrap()
}

const SPREAD: &str = "%u = insertelement <2 x i32> poison, i32 %x, i32 0
    %v = insertelement <2 x i32> %u, i32 %s, i32 1";
const QUARTER: &str = "%i = sitofp i32 %x to float; %q = fmul float %i, 0.25";

/// `run`, `compile`, `opt` and `check` all work on a kernel, which stores `expected`.
#[track_caller]
fn works(code: &str, expected: [i32; 4]) {
    let module = kernel(code);
    assert_eq!(interpret(&module), expected);
    for rules in [&[], RULES] {
        for chip in CHIPS {
            assert_eq!(simulate(&compile(&module, chip, rules).unwrap()), expected, "{chip}");
        }
        let after = optimized(&module, rules);
        assert_eq!(interpret(&after), expected);
        let verdicts = Validator::new().target(&Amdgcn).samples(16).check(&module, &after);
        let verdict = verdicts.unwrap().remove(0).1;
        assert!(
            matches!(verdict, Verdict::Proved | Verdict::Identical | Verdict::Tested { .. }),
            "{verdict:?}"
        );
    }
}

#[test]
fn an_intrinsic_with_a_built_in_op_keeps_it() {
    works("%r = add i32 %id, 1", [1, 2, 3, 4]);
    works("%r = call i32 @llvm.ctpop.i32(i32 %x)", [2, 2, 8, 2]);
    works("%r = sub i32 %x, %s", [-2, 5, 250, 1]);
    works(
        "%c = icmp ugt i32 %x, 5; %a = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
         br i1 %c, label %then, label %end
         then:; %b = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x); br label %end
         end:; %r = phi i32 [%a, %0], [%b, %then]",
        [3, 10, 10, 10],
    );
    works(
        "%b = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %x, i32 -7)
         %c = extractvalue {i32, i1} %b, 1; %r = zext i1 %c to i32",
        [0, 1, 1, 0],
    );
}

#[test]
fn an_intrinsic_that_is_lowered_by_name_still_is() {
    let reverse = "%w = call <2 x i32> @llvm.vector.reverse.v2i32(<2 x i32> %v)";
    works(
        &format!("{SPREAD}; {reverse}; %r = extractelement <2 x i32> %w, i32 1"),
        [3, 10, 255, 6],
    );
    works(
        "%w = call <2 x i32> @llvm.vector.reverse.v2i32(<2 x i32> <i32 1, i32 2>)
         %r = extractelement <2 x i32> %w, i32 0",
        [2; 4],
    );
    works(&format!("{QUARTER}; %r = call i32 @llvm.lround.i32.f32(float %q)"), [1, 3, 64, 2]);
    works("%r = call i32 @llvm.expect.i32(i32 %x, i32 0)", [3, 10, 255, 6]);
    works(
        "call void @llvm.memset.p1.i64(ptr addrspace(1) %own, i8 1, i64 1, i1 false)
         %t = call ptr addrspace(5) @llvm.stacksave.p5(); %r = load i32, ptr addrspace(1) %own",
        [1; 4],
    );
    let face = "%f = call float @llvm.amdgcn.cubeid(float %q, float 2.0, float 0.0)";
    let module = kernel(&format!("{QUARTER}; {face}; %r = fptosi float %f to i32"));
    assert_eq!(simulate(&compile(&module, "gfx900", &[]).unwrap()), [2, 0, 0, 2]);
}

#[test]
fn rules_on_such_an_op_fire() {
    let reverse = "call <2 x i32> @llvm.vector.reverse.v2i32(<2 x i32>";
    let first = "call i32 @llvm.amdgcn.readfirstlane.i32(i32";
    let twice = format!(
        "{SPREAD}; %w = {reverse} %v); %z = {reverse} %w)
        %r = extractelement <2 x i32> %z, i32 %s"
    );
    let count = "%b = call i32 @llvm.bswap.i32(i32 %x); %r = call i32 @llvm.ctpop.i32(i32 %b)";
    let round = "%d = sitofp i32 %x to double; %r = call i32 @llvm.lround.i32.f64(double %d)";
    for (code, gone) in [
        ("%r = lshr i32 %id, 10", "lshr"),
        (count, "call i32 @llvm.bswap"),
        (&format!("%a = {first} %x); %r = {first} %a)"), "readfirstlane.i32(i32 %a"),
        (&twice, "call <2 x i32>"),
        (round, "call i32 @llvm.lround"),
        ("%e = call i32 @llvm.expect.i32(i32 %x, i32 0); %r = xor i32 %e, %x", "xor"),
    ] {
        let text = print(&optimized(&kernel(code), RULES));
        assert!(!text.contains(gone), "{text}");
    }
    let assembly = |rules| compile(&kernel(round), "gfx900", rules).unwrap();
    assert!(assembly(&[]).contains("f64") && !assembly(RULES).contains("f64"));
}

#[test]
fn a_rule_competes_with_the_lowering_by_name_at_each_call() {
    let module = kernel(&format!(
        "{QUARTER}; %a = call i32 @llvm.lround.i32.f32(float %q); %d = fpext float %q to double
         %b = call i32 @llvm.lround.i32.f64(double %d); %r = add i32 %a, %b"
    ));
    let assembly = compile(&module, "gfx900", &["round_in_one_instruction"]).unwrap();
    assert_eq!(assembly.matches("v_cvt_rpi_i32_f32").count(), 1, "{assembly}");
    assert_eq!(simulate(&assembly), [2, 6, 128, 4]);
}

#[test]
fn the_built_in_meaning_counts_in_a_proof() {
    #[combine]
    fn count_is_its_operand(root: I32) -> I32 {
        match root {
            a_count_of_32(x) => x,
        }
    }
    let report = eggfold::prove::Verifier::new().without_solver().verify("count_is_its_operand");
    assert_eq!(report.unwrap().verdicts[0].status, eggfold::prove::Status::Refuted);
}

#[test]
fn a_call_keeps_the_effects_that_its_op_leaves_out() {
    let source = "declare i32 @llvm.my.counter() memory(inaccessiblemem: readwrite)
        define i32 @f(i32 %x, i1 %c) {
          call void @llvm.assume(i1 %c)
          %one = call i32 @llvm.my.counter()
          %two = call i32 @llvm.my.counter()
          %a = call i32 @llvm.amdgcn.permlane64.i32(i32 %x)
          %d = icmp eq i32 %one, %two
          br i1 %d, label %then, label %end
        then:
          %b = call i32 @llvm.amdgcn.permlane64.i32(i32 %x)
          br label %end
        end:
          %r = phi i32 [%a, %0], [%b, %then]
          ret i32 %r
        }";
    let text = print(&optimized(&parse(source).unwrap(), &[]));
    let calls = ["void @llvm.assume", "i32 @llvm.my.counter", "i32 @llvm.amdgcn.permlane64"];
    assert_eq!(calls.map(|it| text.matches(&format!("call {it}")).count()), [1, 2, 2], "{text}");
}
