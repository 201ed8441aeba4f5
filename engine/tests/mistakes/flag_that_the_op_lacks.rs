#[allow(unused_imports)]
use eggfold_engine::prelude::*;

#[combine]
fn rule(root: I32) -> I32 {
    match root {
        and(x, y, [Nsw]) => and(y, x),
    }
}

fn main() {}
