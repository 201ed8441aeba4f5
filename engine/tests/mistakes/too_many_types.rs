#[allow(unused_imports)]
use eggfold_engine::prelude::*;

#[combine]
fn rule<A: Int, B: Int, C: Int, D: Int, E: Int, F: Int, G: Int, H: Int, T: Int>(root: T) -> T {
    match root {
        add(x, 0) => x,
    }
}

fn main() {}
