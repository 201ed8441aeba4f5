#[allow(unused_imports)]
use eggfold_engine::prelude::*;

#[combine]
fn rule<T: Int, U: Int>(root: T) -> T {
    match root {
        add(x, x) => trunc(zext::<U>(shl(x, 1))),
    }
}

fn main() {}
