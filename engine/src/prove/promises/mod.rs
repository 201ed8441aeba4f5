//! Tests that each fact's computation keeps the promise that proofs assume of it.
//!
//! It takes a seed, builds random e-graphs whose nodes have concrete values, and asks of those nodes
//! every fact that a guard of a linked rule asks. It gives the promises that were broken.

mod questions;
mod sample;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::graph::TRANSFERS;
use crate::op::Op;
use questions::Question;
use sample::Sample;

/// How many ops each graph has at most.
const OPS: usize = 10;
/// How many sets of values are tried for a fact about several, each time that a node is added.
const TUPLES: usize = 4;

/// What came of some graphs.
#[derive(Debug, Default)]
pub struct Findings {
    /// By fact, the first broken promise, with its graph and values.
    pub broken: BTreeMap<&'static str, String>,
    /// By fact, how many answers other than a plain no were tested.
    pub tested: BTreeMap<&'static str, usize>,
    /// The ops that have a transfer function, and were in no graph.
    pub unbuilt: BTreeSet<&'static str>,
}

/// Tests the graphs with these seeds. They are made of the ops that `is_wanted` accepts.
pub fn test(seeds: std::ops::Range<u64>, is_wanted: fn(Op) -> bool) -> Findings {
    let questions = questions::all();
    let analysed = || TRANSFERS.iter().flat_map(|transfer| transfer.ops).copied();
    // The facts that are worked out on demand look at other generic ops too.
    let generic = Op::all().filter(|op| op.definition().module.starts_with(crate::ops::MODULE));
    let mut ops: Vec<Op> = analysed().chain(generic).filter(|&op| is_wanted(op)).collect();
    ops.sort();

    let mut all = Findings {
        tested: questions.iter().map(|it| (it.fact.name, 0)).collect(),
        unbuilt: analysed().filter(|&op| is_wanted(op)).map(Op::name).collect(),
        ..Findings::default()
    };
    let each: Vec<_> =
        seeds.into_par_iter().map(|seed| one_graph(seed, &ops, &questions)).collect();
    for (found, built) in each {
        found.broken.into_iter().for_each(|(fact, how)| _ = all.broken.entry(fact).or_insert(how));
        found
            .tested
            .into_iter()
            .for_each(|(fact, count)| *all.tested.entry(fact).or_default() += count);
        built.iter().for_each(|op| _ = all.unbuilt.remove(op.name()));
    }
    all
}

fn one_graph(seed: u64, ops: &[Op], questions: &[Question]) -> (Findings, Vec<Op>) {
    let (mut sample, mut findings, mut built) =
        (Sample::new(seed), Findings::default(), Vec::new());
    // A graph of few kinds of op, and of few types, has more of the shapes that relate two values.
    let favourites: Vec<Op> =
        (0..2).map(|_| sample.random.among(ops)).chain(sample::RELATING).collect();
    let is_narrow = sample.random.one_in(3);
    if is_narrow {
        sample.keep_one_type();
    }
    for _ in 0..OPS {
        let op = sample.random.among(if is_narrow { &favourites } else { ops });
        let Some(newest) = sample.apply(op) else { continue };
        built.push(op);
        for question in questions {
            for _ in 0..if question.types.len() > 1 { TUPLES } else { 1 } {
                let Some(values) = sample.values_for(question, newest) else { continue };
                let Some(outcome) = sample.ask(question.fact, &values) else { continue };
                *findings.tested.entry(question.fact.name).or_default() += 1;
                if let Err(how) = outcome {
                    findings
                        .broken
                        .entry(question.fact.name)
                        .or_insert(format!("seed {seed}: {how}"));
                }
            }
        }
    }
    (findings, built)
}
