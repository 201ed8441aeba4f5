#[allow(unused_imports)]
use eggfold_engine::prelude::*;

#[combine]
fn rule(root: F32) -> F32 {
    match root {
        add(x, _) => x,
    }
}

fn main() {}
