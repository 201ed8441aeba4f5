//! Programs that tempt an optimizer into a wrong fold. Each gives the results that its comment
//! states, as it is and after `opt`.

use eggfold::egraph::{Extractor, Optimizer, Settings};
use eggfold::ir::Module;
use eggfold::rule::RuleFilter;
use eggfold::semantics::{Bits, Choices};
use eggfold::text;
use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use crate::support::{call, call_with, interpret, launch_of, parse, read, zeros};

const NAN: &str = "float 0x7FF8000000000000";

pub(crate) const CALLS: &[(&str, &[(&str, &str)])] = &[
    ("canonicalize_lost", &[("f(u0x7fa00000)", "i32 4194304")]),
    (
        "carry_out_of_folded_add",
        &[
            ("f(u0xf0000000, u0x20000000, true)", "i64 268435457"),
            ("f(-2, 1, true)", "i64 4294967296"),
        ],
    ),
    ("class_member_out_of_scope", &[("f(false, null, 5)", "i32 -5")]),
    ("cse_flagged_leader", &[("f(false, 100)", "i8 14"), ("f(true, 10)", "i8 30")]),
    ("div_hoist_poison_divisor", &[("f(100, 9)", "i8 0"), ("f(100, 2)", "i8 25")]),
    (
        "eg_and_beside_select",
        &[("f(false, false, 9)", "i1 false"), ("f(true, true, 3)", "i1 true")],
    ),
    ("eg_disjoint_bridges_add_or", &[("f(false, 3, 1)", "i8 1"), ("f(true, 4, 1)", "i8 5")]),
    ("eg_nsw_beside_plain", &[("f(false, 127)", "i1 false"), ("f(true, 5)", "i1 true")]),
    ("eg_nsz_beside_strict", &[("f(false, -0.0)", "float 0.000000e+00")]),
    ("eg_poison_bridges_constants", &[("f(false, false, 5)", "i8 -123")]),
    ("eg_two_freezes", &[("f(false, 1, 9)", "i8 3"), ("f(true, 1, 2)", "i8 4")]),
    ("eg_zero_never_poison_leak", &[("f(false, 1, 9, 0)", "i8 0"), ("f(false, 1, 2, -1)", "i8 4")]),
    ("fneg_fadd_other_user", &[("f(false, 2.0, -2.0)", "float 0.000000e+00")]),
    ("fneg_fma_zero", &[("f(2.0, 3.0, -6.0)", "half 0xH8000")]),
    ("freeze_one_value", &[("f(1, 9)", "i8 0")]),
    ("funnel_by_zero", &[("f(7, 1, 0)", "i32 7"), ("f(7, -1, 33)", "i32 15")]),
    ("legacy_max_nan_order", &[("f(nan, 4)", "float 4.000000e+00"), ("f(4, nan)", NAN)]),
    (
        "legacy_min_zero_tie",
        &[("f(-0.0, 0.0)", "float -0.000000e+00"), ("f(nan, 1)", "float 1.000000e+00")],
    ),
    ("med3_fneg_nan", &[("f(nan, 3, 5)", "float -3.000000e+00")]),
    ("reassoc_keeps_nuw", &[("f(250, 10, 1)", "i8 5")]),
    ("select_and_poison", &[("f(40, 1)", "i1 false"), ("f(2, 4)", "i1 true")]),
    ("select_binop_ping_pong", &[("f(true, 1)", "i32 28673"), ("f(false, 1)", "i32 -4095")]),
    ("select_or_poison", &[("f(1, 2)", "i1 true"), ("f(50, 2)", "i1 false")]),
    ("shift_amounts_add_up", &[("f(-1, 20, 20)", "i32 0"), ("f(256, 3, 4)", "i32 2")]),
    ("smax_range_undef", &[("f(true, 13)", "i8 5")]),
    ("umin_expand_undef", &[("f(99)", "i8 15")]),
    ("zero_product_blowup", &[("f(2, 3, 4, 5)", "i32 9")]),
];

/// The module as it is, and as the best and the worst extraction leave it.
fn versions(source: &str) -> [Module; 3] {
    let optimized = |extractor| {
        let (mut module, settings) = (parse(source), Settings::default().extractor(extractor));
        Optimizer::new(&RuleFilter::new()).unwrap().settings(settings).optimize(&mut module);
        parse(&text::print(&module))
    };
    [parse(source), optimized(Extractor::default()), optimized(Extractor::Worst)]
}

fn trap(name: &str) -> String {
    read(&format!("traps/{name}.ll"))
}

/// Seeded bits, of which any may be set.
struct Arbitrary(fastrand::Rng);

impl Choices for Arbitrary {
    fn choose(&mut self, width: u32) -> Bits {
        Bits::new(width, self.0.u128(..))
    }
}

#[test]
fn functions_give_their_stated_results() {
    for (name, calls) in CALLS {
        for module in versions(&trap(name)) {
            for (written, expected) in *calls {
                assert_eq!(call(&module, written).as_deref(), Ok(*expected), "{name}: {written}");
            }
        }
    }
}

#[test]
fn results_stay_in_range_for_every_choice() {
    let cases = [
        ("smax_range_undef", "f(false, 13)", 0..=127),
        ("umin_expand_undef", "f(undef)", 0..=15),
        ("freeze_one_value", "f(1, 9)", 0..=0),
    ];
    for (name, written, range) in cases {
        for module in versions(&trap(name)) {
            for seed in 0..100 {
                let result =
                    call_with(&module, written, &mut Arbitrary(fastrand::Rng::with_seed(seed)))
                        .unwrap();
                let number = result.strip_prefix("i8 ").and_then(|it| it.parse().ok());
                assert!(number.is_some_and(|it| range.contains(&it)), "{name}: {result}");
            }
        }
    }
}

#[test]
fn a_load_stays_before_a_store_that_may_alias() {
    let caller = "define [2 x i32] @aliased() {
          %p = alloca i32
          store i32 10, ptr %p
          %result = call i32 @f(ptr %p, ptr %p, i32 3)
          %left = load i32, ptr %p
          %first = insertvalue [2 x i32] poison, i32 %result, 0
          %both = insertvalue [2 x i32] %first, i32 %left, 1
          ret [2 x i32] %both
        }";
    for module in versions(&(trap("load_across_store") + caller)) {
        assert_eq!(call(&module, "aliased()").unwrap(), "[2 x i32] [i32 7, i32 3]");
    }
}

#[test]
fn kernels_give_their_stated_results() {
    let value = |ty, number| json!({"kind": "value", "type": ty, "data": [number]});
    type Case = (&'static str, Json, fn(u64) -> u64);
    let cases: [Case; 4] = [
        ("ballot_merged", json!([zeros("u64", 64)]), |i| {
            if i < 8 { 0xaa } else { 0xaaaa_aaaa_aaaa_aaaa }
        }),
        (
            "constant_bus",
            json!([zeros("f32", 64), value("f32", 2), value("f32", 3), value("f32", 10)]),
            |i| [1006, 1010, 1020][i.min(2) as usize],
        ),
        ("dpp_sunk", json!([zeros("u32", 64)]), |i| i % 2 * (i + 99)),
        ("temporal_divergence", json!([zeros("u32", 64), value("u32", 10)]), |i| {
            [10, 40, 130, 400][i as usize & 3]
        }),
    ];
    for (name, args, expected) in cases {
        for module in versions(&trap(name)) {
            let result = interpret(&module, &launch_of(64, 64, args.clone())).unwrap();
            assert_eq!(result["args"][0], (0..64).map(expected).collect::<Json>(), "{name}");
        }
    }
}
