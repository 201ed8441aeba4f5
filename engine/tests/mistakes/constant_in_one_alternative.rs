#[allow(unused_imports)]
use eggfold_engine::prelude::*;

#[combine]
fn rule(root: I32) -> I32 {
    match root {
        add(x, c @ Const) | sub(x, c) if c == 0 => x,
    }
}

fn main() {}
