//! A rule of your own, with its own predicate and a test that proves it.
//!
//! This program has eggfold's whole command line:
//!
//! ```sh
//! cargo run --example own_rule -- verify subtract_complement
//! cargo test --example own_rule
//! ```

use eggfold::amdgpu::prelude::*;
use eggfold::amdgpu::{Generation, Subtarget};

/// The chip adds three numbers in one instruction.
#[predicate]
fn has_three_way_add(subtarget: &Subtarget) -> bool {
    subtarget.generation() >= Generation::Gfx9
}

/// `~y` is `-y - 1`.
#[select(predicates = [HasThreeWayAdd])]
fn subtract_complement(root: I32) -> I32 {
    match root {
        sub(x, not @ xor(y, -1)) if one_use(not) => v_add3_u32(x, y, 1),
    }
}

fn main() -> std::process::ExitCode {
    eggfold::cli::main()
}

#[cfg(test)]
mod tests {
    use eggfold::amdgpu::Compiler;
    use eggfold::rule::RuleFilter;

    use super::Subtarget;

    #[test]
    fn the_rule_is_sound() {
        eggfold::prove::assert_sound("subtract_complement");
    }

    #[test]
    fn the_rule_fires_only_where_its_predicate_holds() {
        let source = "define i32 @f(i32 %x, i32 %y) {
            %not = xor i32 %y, -1
            %difference = sub i32 %x, %not
            ret i32 %difference
        }";
        let module = eggfold::text::parse(source).unwrap();
        let uses_it = |chip| {
            let compiler = Compiler::new(Subtarget::new(chip).unwrap(), &RuleFilter::new());
            compiler.unwrap().compile(&module).unwrap().assembly.contains("v_add3_u32")
        };
        assert!(uses_it("gfx900") && !uses_it("gfx700"));
    }
}
