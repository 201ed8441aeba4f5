//! No rule, however wrong, makes `opt` panic or print IR that is not valid.

use eggfold::amdgpu::prelude::*;
use eggfold::egraph::{Extractor, Optimizer, Settings, Strategy};
use eggfold::rule::{Rule, RuleFilter, Stage};
use eggfold::text::{parse, print};

#[combine]
fn malformed_lanes<T: Int>(root: T) -> T {
    match root {
        add(x, y) => extractelement(x, y),
        add(x, y) => insertelement(x, y, y),
        add(x, y) => shufflevector(x, y, 0),
        add(x, y) => shufflevector(x, y, [9, 0, 1, 2]),
        add(x, y) => shufflevector(x, y, const { ShuffleMask::from_fn(0, |lane| lane) }),
        add(x, y) => shufflevector(x, y, const { ShuffleMask::from_fn(5000, |_| 0) }),
        add(x, y) => shufflevector(x, y, bitcast(x)),
        add(x, _) => add(x, [1, 2, 3]),
        add(x, _) => reduce_add(x),
        add(x, _) => splat(x),
        add(x, y) if y.mask().has_poison() => x,
        extractelement(v, _i @ I32) => v,
        extractelement(v, i @ I32) => add(v, extractelement(v, i)),
        shufflevector(x, _, _) => x,
        insertelement(_, x, _i @ I32) => x,
        reduce_add(v) => v,
    }
}

#[combine]
fn malformed_casts<T: AnyType, U: AnyType>(root: T) -> T {
    match root {
        bitcast(x @ U) | reshape(x @ U) => reshape(bitcast::<I8>(x)),
        select(icmp(_, x @ U, _), _, _) => bitcast(x),
        select(icmp(_, x @ U, _), _, _) => reshape(x),
        select(fcmp(_, _x @ F32, _), a, b) => select(icmp(Eq, a, b), a, b),
        select(c, a, b) => select(c, a, b, [Nnan]),
        select(_, _, _) => const { 42 },
        select(_, _, _) => const { 0.5 },
    }
}

#[combine]
fn malformed_immediates<T: Int>(root: T) -> T {
    match root {
        add(x, y) => ctlz(x, icmp(Eq, x, y)),
        add(x, _) => abs(x, Poison),
        add(x, y) => zext(icmp(const { 15 }, x, y)),
        add(x, y) => zext(icmp(Undef, x, y)),
        add(x, y) => zext(icmp(select(icmp(Eq, x, y), Ult, Slt), x, y)),
        add(x, _) => zext(is_fpclass(sitofp::<F32>(x), -1)),
        add(x, _) => bswap(x),
        add(x, y) => zext(ucmp::<I1, T>(x, y)),
        add(x, _) => trunc(zext::<Wide<Wide<T>>>(x)),
        add(x, _) => fptoui(bitcast::<FloatOf<T>>(x)),
        add(x, _) => fptoui(fdiv(sitofp::<F32>(x), 3.0, [FpMath1])),
        add(x, _) => add(root, x),
    }
}

#[combine]
fn malformed_pointers<T: Int, P: Pointer>(root: T) -> T {
    match root {
        ptrtoint(_p @ P) => ptrtoint::<T>(select::<P>(true, const { 7 }, Poison)),
        ptrtoint(p @ P) => bitcast(p),
        ptrtoint(p @ P) => ptrtoint(addrspacecast::<P>(p)),
        load(m, p @ P, _) => load(m, p, 3),
        load(m, p @ P, a) => zext(load::<I1>(m, p, a)),
        load(m, p @ P, a) => load(store(m, p, literal::<T>(1), a), p, a),
    }
}

#[combine]
fn malformed_nothing(root: Void) -> Void {
    match root {
        _ => select(icmp(Eq, mbcnt_lo(-1, 0), 0), Poison, Undef),
        _ => freeze(Poison),
    }
}

#[combine]
fn malformed_guard<T: Int>(root: T) -> T {
    match root {
        add(x, c @ Const) if c.extract(40, 8) == 0 => x,
        add(x, _) if [true][x.width() as usize] => x,
    }
}

const PROGRAM: &str = "
define void @f(ptr %p, i32 %a, i32 %b, i7 %n, <4 x i32> %u, <4 x i32> %v, float %x, <2 x ptr> %ps, {i8, i8} %s) {
  %sum = add i32 %a, %b                 store volatile i32 %sum, ptr %p
  %more = add i7 %n, 3                  store volatile i7 %more, ptr %p
  %sums = add <4 x i32> %u, %v          store volatile <4 x i32> %sums, ptr %p
  %lane = extractelement <4 x i32> %u, i32 %a                   store volatile i32 %lane, ptr %p
  %put = insertelement <4 x i32> %u, i32 %b, i32 %a             store volatile <4 x i32> %put, ptr %p
  %two = shufflevector <4 x i32> %u, <4 x i32> poison, <2 x i32> <i32 3, i32 0>
  store volatile <2 x i32> %two, ptr %p
  %all = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %v)   store volatile i32 %all, ptr %p
  %bits = bitcast float %x to i32       store volatile i32 %bits, ptr %p
  %long = bitcast <4 x i32> %v to i128  store volatile i128 %long, ptr %p
  %less = icmp ult i32 %a, %b
  %low = fcmp olt float %x, 1.0
  %one = select i1 %less, ptr %p, ptr null                      store volatile ptr %one, ptr %p
  %vs = select i1 %less, <4 x i32> %u, <4 x i32> %v             store volatile <4 x i32> %vs, ptr %p
  %xs = select i1 %low, float %x, float 2.0                     store volatile float %xs, ptr %p
  %ss = select i1 %low, {i8, i8} %s, {i8, i8} zeroinitializer   store volatile {i8, i8} %ss, ptr %p
  %at = ptrtoint ptr %p to i64          store volatile i64 %at, ptr %p
  %ats = ptrtoint <2 x ptr> %ps to <2 x i64>                    store volatile <2 x i64> %ats, ptr %p
  store i32 %a, ptr %one
  %read = load i32, ptr %p              store volatile i32 %read, ptr %p
  call void @llvm.amdgcn.s.barrier()
  ret void
}";

#[test]
fn no_rule_makes_invalid_ir() {
    let is_ours =
        |rule: &&Rule| rule.module().starts_with("wrong_rules") && rule.stage() == Stage::Combine;
    let original = print(&parse(PROGRAM).unwrap());
    let mut changed = 0;
    for rule in Rule::all().iter().filter(is_ours) {
        let optimizer = Optimizer::new(&RuleFilter::new().only(rule.name())).unwrap();
        for extractor in [Extractor::Worst].into_iter().chain((0..6).map(Extractor::Random)) {
            let settings = Settings::default().strategy(Strategy::Saturate).extractor(extractor);
            let mut module = parse(PROGRAM).unwrap();
            optimizer.clone().settings(settings).optimize(&mut module);
            let text = print(&module);
            let is_valid = parse(&text).map(drop).map_err(|error| error.to_string());
            assert_eq!(is_valid, Ok(()), "{rule:?} gives\n{text}");
            assert!(!text.contains("fpmath"), "{text}");
            changed += usize::from(text != original);
        }
    }
    assert!(changed > 30, "the rules changed only {changed} programs");
}
