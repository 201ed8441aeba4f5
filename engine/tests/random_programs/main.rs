//! Whatever is extracted from the e-graph of a random program must refine that program.
//!
//! `EGGFOLD_PROGRAMS` sets how many programs are tried, and `EGGFOLD_FIRST_SEED` where they start.
//! These tests have a binary of their own, since one of their rules is wrong on purpose.

mod compound;
mod generate;
mod structure;

use std::ops::Range;

use eggfold_engine::egraph::{Extractor, Optimizer, Settings, Strategy};
use eggfold_engine::ir::Module;
use eggfold_engine::rule::RuleFilter;
use eggfold_engine::text::{self, Printer};
use eggfold_engine::validate::{Validator, Verdict};
use eggfold_engine::verify::verify;

/// The validator allocates much, and a long run is mostly the validator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const STRATEGIES: [Strategy; 4] =
    [Strategy::Eager, Strategy::Saturate, Strategy::Eager, Strategy::Greedy];
const INPUTS: u32 = 64;

mod refinements {
    use eggfold_engine::prelude::*;

    /// Each arm is right from left to right, and wrong from right to left.
    #[combine(equal)]
    fn planted_as_unions<T: Int>(root: V<T>) -> V<T> {
        match root {
            add(x, y, [_f @ ..]) => add(x, y),
            sub(x, y, [_f @ ..]) => sub(x, y),
            mul(x, y, [_f @ ..]) => mul(x, y),
            shl(x, y, [_f @ ..]) => shl(x, y),
            or(x, y, [_f @ ..]) => or(x, y),
        }
    }

    /// The same arms, rightly left one-way.
    #[combine]
    fn planted_as_edges<T: Int>(root: V<T>) -> V<T> {
        match root {
            add(x, y, [_f @ ..]) => add(x, y),
            sub(x, y, [_f @ ..]) => sub(x, y),
            mul(x, y, [_f @ ..]) => mul(x, y),
            shl(x, y, [_f @ ..]) => shl(x, y),
            or(x, y, [_f @ ..]) => or(x, y),
        }
    }
}

/// Right rules that gain nothing, and move as much as they can.
mod motions {
    use eggfold_engine::prelude::*;

    #[combine]
    fn planted_hoisting<P: Pointer, T: Int, U: Int>(root: T) -> T {
        match root {
            load(store(m, q @ P, y @ U, _), p @ P, a) if no_alias(p, root, q, y) => load(m, p, a),
            trunc(load::<U>(m, p @ P, _)) => load(m, p, 1),
            add(phi(e, a, b), y) => phi(e, add(a, y), add(b, y)),
            phi(e, xor(a, y), b) if never_poison(y) && never_undef(y) => {
                xor(phi(e, a, xor(b, y)), y)
            }
        }
    }

    #[combine]
    fn planted_reordering<P: Pointer, T: Int, U: Int>(root: Memory) -> Memory {
        match root {
            store(store(m, q @ P, y @ U, b), p @ P, x @ T, a) if no_alias(p, x, q, y) => {
                store(store(m, p, x, a), q, y, b)
            }
            store(m, p @ P, x @ T, a) if x.width() == 16 => store(store(m, p, not(x), a), p, x, a),
        }
    }
}

#[derive(Debug, Default)]
struct Tally {
    /// It is the input, or the same as an earlier extraction.
    repeated: u64,
    passed: u64,
    /// Some run had too many choices to try them all.
    undecided: u64,
    /// The text of each.
    miscompiles: Vec<String>,
}

fn optimized(module: &Module, optimizer: &Optimizer, settings: Settings) -> Module {
    let mut module = module.clone();
    optimizer.clone().settings(settings).optimize(&mut module);
    module
}

fn try_programs(filter: RuleFilter, strategies: &[Strategy], seeds: Range<u64>) -> Tally {
    try_each(generate::program, filter, strategies, seeds)
}

/// Stops at the fifth miscompile.
fn try_each(
    program: fn(u64) -> String,
    filter: RuleFilter,
    strategies: &[Strategy],
    seeds: Range<u64>,
) -> Tally {
    let (optimizer, mut tally) = (Optimizer::new(&filter).unwrap(), Tally::default());
    for seed in seeds {
        let source = program(seed);
        let before = text::parse(&source).unwrap_or_else(|error| panic!("{error}\n{source}"));
        let strategy = strategies[seed as usize % strategies.len()];
        // Extractions often agree, and what has been judged need not be again.
        let mut judged = vec![Printer::new().npo(true).print(&before)];
        for extractor in [Extractor::default(), Extractor::Worst, Extractor::Random(seed)] {
            let after = optimized(
                &before,
                &optimizer,
                Settings::default().strategy(strategy).extractor(extractor),
            );
            let text = Printer::new().npo(true).print(&after);
            if judged.contains(&text) {
                tally.repeated += 1;
                continue;
            }
            judged.push(text);
            let report = |what: &dyn std::fmt::Display| {
                format!(
                    "seed {seed}, {strategy:?}, {extractor:?}: {what}\n{source}\n{}",
                    text::print(&after)
                )
            };
            verify(&after).unwrap_or_else(|error| panic!("{}", report(&error)));
            let judge = |validator: Validator| {
                validator.samples(INPUTS).check(&before, &after).unwrap().remove(0).1
            };
            // The interpreter shares no code for control flow or memory with the terms.
            let second =
                seed.is_multiple_of(9).then(|| judge(Validator::new().always_interpret(true)));
            let second = second.filter(|verdict| matches!(verdict, Verdict::Refuted(_)));
            match second.unwrap_or_else(|| judge(Validator::new())) {
                Verdict::Identical => tally.repeated += 1,
                Verdict::Undecided(_) => tally.undecided += 1,
                verdict @ Verdict::Refuted(_) => tally.miscompiles.push(report(&verdict)),
                _ => tally.passed += 1,
            }
        }
        if tally.miscompiles.len() >= 5 {
            break;
        }
    }
    tally
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("it is a number"))
}

#[test]
fn every_extraction_refines_its_program() {
    let (first, count) = (setting("EGGFOLD_FIRST_SEED", 0), setting("EGGFOLD_PROGRAMS", 300));
    let tally =
        try_programs(RuleFilter::new().disable("planted_*"), &STRATEGIES, first..first + count);
    assert!(tally.miscompiles.is_empty(), "{}", tally.miscompiles.join("\n"));
    println!("{count} programs: {tally:?}");
    assert!(tally.passed > count * 3 / 4 && tally.undecided <= tally.passed / 20, "{tally:?}");
}

#[test]
fn accesses_phis_and_assumptions_survive_every_extraction() {
    let (first, count) = (setting("EGGFOLD_FIRST_SEED", 0), setting("EGGFOLD_PROGRAMS", 300) / 2);
    for (disabled, first) in [("planted_*", first), ("planted_as_*", first + count)] {
        let filter = RuleFilter::new().disable(disabled);
        let tally =
            try_each(generate::structured_program, filter, &STRATEGIES, first..first + count);
        assert!(tally.miscompiles.is_empty(), "{}", tally.miscompiles.join("\n"));
        println!("{count} structured programs: {tally:?}");
        // An assumption that never holds leaves nothing to compare.
        assert!(tally.passed > count * 3 / 4 && tally.undecided <= tally.passed / 4, "{tally:?}");
    }
}

/// In each, a rule reaches an `nsz` op through a negation that has other users.
#[test]
fn a_choice_under_a_shared_op_is_made_once() {
    for seed in [199_901, 209_181] {
        let tally =
            try_programs(RuleFilter::new().disable("planted_*"), &STRATEGIES, seed..seed + 1);
        assert!(tally.passed > 0 && tally.miscompiles.is_empty(), "{tally:?}");
    }
}

/// In two of these a computed NaN is stored and loaded again. The interpreter judges the last, in
/// which `copysign` reads one.
#[test]
fn the_sign_of_a_computed_nan_raises_no_alarm() {
    for seed in [607_405, 632_636, 859_545] {
        let tally =
            try_programs(RuleFilter::new().disable("planted_*"), &STRATEGIES, seed..seed + 1);
        assert!(tally.passed > 0 && tally.miscompiles.is_empty(), "{tally:?}");
    }
}

#[test]
fn refinements_applied_as_unions_are_caught() {
    // The other strategies mostly replace a node where this one makes a union.
    let miscompiles =
        |rule| try_programs(RuleFilter::new().only(rule), &[Strategy::Saturate], 0..24).miscompiles;
    assert_ne!(miscompiles("planted_as_unions").len(), 0);
    assert_eq!(miscompiles("planted_as_edges"), [""; 0]);
}
