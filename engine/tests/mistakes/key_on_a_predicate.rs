use eggfold_engine::prelude::*;

#[predicate(name = "Wide")]
fn is_wide(bits: &u32) -> bool {
    *bits > 32
}

fn main() {}
