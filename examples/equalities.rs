//! Exploratory rules as a user of an e-graph would add them: associativity, distributivity and changes of
//! width. This is the whole command line with them, and its test shows that they make nothing dearer.

mod assoc {
    use eggfold::prelude::*;
    #[combine(equal, each(op = [add, mul, and, or, xor]))]
    fn explore_assoc<T: Int>(root: V<T>) -> V<T> {
        match root {
            op(op(x, y), z) => op(x, op(y, z)),
        }
    }
    #[combine(equal)]
    fn explore_assoc_sub<T: Int>(root: V<T>) -> V<T> {
        match root {
            sub(add(x, y), z) => add(x, sub(y, z)),
            add(x, sub(y, z)) => sub(add(x, y), z),
            sub(sub(x, y), z) => sub(x, add(y, z)),
            sub(x, add(y, z)) => sub(sub(x, y), z),
            sub(x, sub(y, z)) => add(sub(x, y), z),
        }
    }
}

mod distrib {
    use eggfold::prelude::*;
    #[combine(equal, each(op = [add, sub]))]
    fn explore_distrib<T: Int>(root: V<T>) -> V<T> {
        match root {
            shl(op(x, y), n @ Const) => op(shl(x, n), shl(y, n)),
            op(shl(x, n @ Const), shl(y, n)) => shl(op(x, y), n),
            mul(op(x, y), z) if never_undef(z) => op(mul(x, z), mul(y, z)),
            op(mul(x, z), mul(y, z)) if never_undef(z) => mul(op(x, y), z),
        }
    }
    #[combine(equal)]
    fn explore_shl_mul<T: Int>(root: V<T>) -> V<T> {
        match root {
            shl(mul(x, y), n @ Const) => mul(x, shl(y, n)),
            mul(x, shl(y, n @ Const)) => shl(mul(x, y), n),
            shl(shl(x, a @ Const), b @ Const)
                if a < root.width() && b < root.width() && a + b < root.width() && a + b >= a =>
            {
                shl(x, const { a + b })
            }
        }
    }
}

mod disjoint {
    use eggfold::prelude::*;
    #[combine]
    fn explore_disjoint<T: Int>(root: V<T>) -> V<T> {
        match root {
            add(or(x, y, [Disjoint]), z) => add(add(x, y), z),
            shl(or(x, y, [Disjoint]), n @ Const) => add(shl(x, n), shl(y, n)),
            or(x, y, [Disjoint]) if never_undef(x) => add(x, y, [Nuw, Nsw]),
        }
    }
}

mod width {
    use eggfold::prelude::*;
    #[combine(each(op = [add, sub, mul]))]
    fn explore_widen(root: I64) -> I64 {
        match root {
            sext(op(x @ I32, y, [Nsw])) => op(sext(x), sext(y)),
            zext(op(x @ I32, y, [Nuw])) => op(zext(x), zext(y)),
            zext(op(x @ I32, y, [Nsw]), [Nneg]) => op(sext(x), sext(y)),
        }
    }
    #[combine(equal, each(op = [add, sub, mul, and, or, xor]))]
    fn explore_narrow(root: I32) -> I32 {
        match root {
            trunc(op(x @ I64, y)) => op(trunc(x), trunc(y)),
        }
    }
    #[combine(each(op = [add, mul]))]
    fn explore_fits(root: I64) -> I64 {
        match root {
            op(x, y) if fits_unsigned(root, 32) && never_undef(root) => {
                zext(op(trunc::<I32>(x), trunc::<I32>(y)))
            }
        }
    }
    #[combine]
    fn explore_fits_shl(root: I64) -> I64 {
        match root {
            shl(x, n @ Const) if n < 32 && fits_unsigned(root, 32) && never_undef(root) => {
                zext(shl(trunc::<I32>(x), const { n }))
            }
        }
    }
}

fn main() -> std::process::ExitCode {
    eggfold::cli::main()
}

#[cfg(test)]
mod tests {
    use eggfold::amdgpu::{Compiler, Subtarget};
    use eggfold::egraph::{Level, Settings};
    use eggfold::rule::RuleFilter;

    /// Sums, products and shifts of uniform, divergent and constant values.
    fn kernel(seed: u64) -> String {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut values: Vec<String> = ["%a", "%b", "%id", "3", "8"].map(String::from).into();
        let mut body = String::new();
        for index in 0..12 {
            let ops = ["add", "add nsw", "sub", "mul", "mul nsw", "shl", "xor"];
            let op = ops[random.usize(..ops.len())];
            let left = &values[values.len() - 1 - random.usize(..3)];
            let right = if op == "shl" { "2" } else { &values[random.usize(..values.len())] };
            body += &format!("%v{index} = {op} i32 {left}, {right}\n");
            values.push(format!("%v{index}"));
        }
        format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %a, i32 %b) {{
               %id = call i32 @llvm.amdgcn.workitem.id.x()
               {body}
               %place = getelementptr i32, ptr addrspace(1) %p, i32 %v10
               store i32 %v11, ptr addrspace(1) %place
               ret void
             }}"
        )
    }

    #[test]
    fn neither_more_rules_nor_a_higher_level_raises_the_cost() {
        let compiler = |filter: RuleFilter, level| {
            let compiler = Compiler::new(Subtarget::new("gfx900").unwrap(), &filter).unwrap();
            compiler.settings(Settings::default().level(level))
        };
        let compilers = [
            compiler(RuleFilter::new().disable("explore_*"), Level::O1),
            compiler(RuleFilter::new().disable("explore_*"), Level::O2),
            compiler(RuleFilter::new(), Level::O2),
            compiler(RuleFilter::new(), Level::O3),
        ];
        let mut gains = 0;
        for seed in 0..60 {
            let module = eggfold::text::parse(&kernel(seed)).unwrap();
            let costs = compilers.each_ref().map(|it| it.compile(&module).unwrap().stats.cost);
            assert!(costs.is_sorted_by(|a, b| a >= b), "{costs:?} for\n{}", kernel(seed));
            gains += usize::from(costs[2] < costs[1]);
        }
        assert!(gains >= 3, "the equalities paid in {gains} kernels");
    }
}
