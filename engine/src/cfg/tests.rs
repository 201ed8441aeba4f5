//! Compares the analyses of control flow with their definitions, on small random graphs.

use super::*;
use crate::ir::{Kind, Type, Value};

/// Seeded graphs of up to twelve blocks, with up to three successors each.
fn graphs() -> impl Iterator<Item = Body> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut below = move |bound: usize| random.usize(..bound);
    (0..500).map(move |_| {
        let (mut body, count) = (Body::default(), 2 + below(11));
        for _ in 0..count {
            let targets = (0..=below(3)).map(|_| BlockId::new(1 + below(count - 1))).collect();
            let terminator = body.add(Value::new(Kind::Switch(targets), Type::VOID, &[]));
            let block = body.add_block();
            body[block].instructions.push(terminator);
        }
        body
    })
}

fn reaches_avoiding(body: &Body, from: BlockId, to: BlockId, avoided: BlockId) -> bool {
    let (mut seen, mut pending) = (vec![avoided], vec![from]);
    while let Some(block) = pending.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            pending.extend(body.successors(block));
        }
    }
    seen[1..].contains(&to)
}

#[test]
fn dominance_agrees_with_its_definition() {
    for body in graphs() {
        let cfg = Cfg::new(&body);
        let blocks = cfg.reverse_postorder();
        for (&a, &b) in blocks.iter().flat_map(|a| blocks.iter().map(move |b| (a, b))) {
            assert_eq!(cfg.dominates(a, b), !reaches_avoiding(&body, Body::ENTRY, b, a));
            let common = blocks.iter().filter(|&&c| cfg.dominates(c, a) && cfg.dominates(c, b));
            let nearest = common.max_by_key(|&&c| cfg.position(c));
            assert_eq!(Some(&cfg.common_dominator(a, b)), nearest);
        }
    }
}

#[test]
fn a_loop_holds_the_blocks_that_reach_a_latch_without_its_header() {
    for body in graphs() {
        let cfg = Cfg::new(&body);
        let loops = Loops::new(&body, &cfg);
        for &block in cfg.reverse_postorder() {
            for id in loops.ids() {
                let header = loops.header(id);
                let mut latches =
                    cfg.predecessors(header).iter().filter(|&&p| cfg.dominates(header, p));
                let inside = latches.any(|&latch| reaches_avoiding(&body, block, latch, header));
                assert_eq!(loops.contains(id, block), inside || block == header);
            }
            let around = loops.ids().filter(|&id| loops.contains(id, block)).count();
            assert_eq!(loops.depth(block) as usize, around);
        }
    }
}
