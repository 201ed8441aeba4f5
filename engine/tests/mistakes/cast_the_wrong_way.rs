#[allow(unused_imports)]
use eggfold_engine::prelude::*;

#[combine]
fn rule(root: I16) -> I16 {
    match root {
        zext(x @ I32) => trunc(x),
        trunc(x @ I32) => sext(x),
    }
}

fn main() {}
