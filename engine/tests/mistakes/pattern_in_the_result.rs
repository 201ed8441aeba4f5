#[allow(unused_imports)]
use eggfold_engine::prelude::*;

#[combine]
fn rule(root: I32) -> I32 {
    match root {
        mul(_, 0) => and(_, 0),
        add(x, Const) => sub(x, Const),
        or(x, y) => either(x, y),
    }
}

fn main() {}
