#[allow(unused_imports)]
use eggfold_engine::prelude::*;

#[combine(predicates = [HasWings])]
fn rule(root: I32) -> I32 {
    match root {
        add(x, 0) => x,
    }
}

fn main() {}
