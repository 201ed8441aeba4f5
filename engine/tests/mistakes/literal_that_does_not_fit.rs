#[allow(unused_imports)]
use eggfold_engine::prelude::*;

#[combine]
fn rule(root: I8) -> I8 {
    match root {
        and(x, 256) => x,
        or(x, 255) => add(x, -129),
    }
}

fn main() {}
