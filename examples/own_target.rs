//! A target of your own: twelve instructions, the rules that select them, and their proofs.
//!
//! It compiles straight-line code on `i32` for a machine with as many registers as it likes:
//!
//! ```sh
//! cargo run --example own_target
//! cargo test --example own_target
//! ```

use std::error::Error;
use std::fmt::Write;

use eggfold::ir::{Body, Kind, ValueId};
use eggfold::rule::{RuleFilter, RuleSet};
use eggfold::target::{InstructionSelection, Selector};

use wren::{Core, Mnemonic};

mod wren {
    use eggfold::prelude::*;

    /// A subtarget.
    pub(crate) struct Core {
        pub has_multiply_add: bool,
    }

    // The ops and rules of this module are enabled for a `Core` alone.
    eggfold::target!(Core);

    #[predicate]
    fn has_multiply_add(core: &Core) -> bool {
        core.has_multiply_add
    }

    /// An op with data is a machine instruction.
    pub(crate) struct Mnemonic(pub &'static str);

    macro_rules! instructions {
        ($($name:ident $text:literal $cost:literal ($($operand:ident),*) => $meaning:expr;)*) => {$(
            #[op(data = Mnemonic($text), cost = $cost)]
            fn $name($($operand: I32),*) -> I32 {
                $meaning
            }
        )*};
    }

    instructions! {
        w_add "add" 1 (a, b) => a + b;
        w_sub "sub" 1 (a, b) => a - b;
        w_mul "mul" 3 (a, b) => a * b;
        w_madd "madd" 3 (a, b, c) => a * b + c;
        w_and "and" 1 (a, b) => a & b;
        w_andn "andn" 1 (a, b) => a & !b;
        w_or "or" 1 (a, b) => a | b;
        w_xor "xor" 1 (a, b) => a ^ b;
        w_sll "sll" 1 (a, b) => a << (b & 31);
        w_srl "srl" 1 (a, b) => a >> (b & 31);
        w_sra "sra" 1 (a, b) => a.ashr(b & 31);
        w_sltu "sltu" 1 (a, b) => a.ult(b).zext(32);
    }

    /// These have an instruction each.
    #[select(each(
        op = [add, sub, mul, and, or, xor, shl, lshr, ashr],
        instruction = [w_add, w_sub, w_mul, w_and, w_or, w_xor, w_sll, w_srl, w_sra],
    ))]
    fn wren_binary(root: I32) -> I32 {
        match root {
            op(x, y) => instruction(x, y),
        }
    }

    /// Two ops in one instruction. Extraction takes these where they are cheaper.
    #[select]
    fn wren_pairs(root: I32) -> I32 {
        match root {
            and(x, xor(y, -1)) => w_andn(x, y),
            zext(icmp(Ult, x, y)) => w_sltu(x, y),
        }
    }

    /// Not every core has this.
    #[select(predicates = [HasMultiplyAdd])]
    fn wren_multiply_add(root: I32) -> I32 {
        match root {
            add(mul(x, y), z) => w_madd(x, y, z),
        }
    }

    /// There is no instruction for a magnitude. What this builds is selected in its turn.
    #[legalize]
    fn wren_magnitude(root: I32) -> I32 {
        match root {
            abs(x, _) => {
                let sign = ashr(x, 31);
                sub(xor(x, sign), sign)
            }
        }
    }
}

/// The costs of the ops will do.
impl Selector for Core {}

fn compile(source: &str, core: &Core) -> Result<String, Box<dyn Error>> {
    let rules = RuleSet::for_subtarget(core, &RuleFilter::new())?;
    let module = eggfold::text::parse(source)?;
    let mut assembly = String::new();
    for defined in module.defined_functions() {
        let mut body = defined.body.clone();
        InstructionSelection::new(core, &rules).run(&mut body)?;
        writeln!(assembly, "{}:", defined.name)?;
        print(&body, &mut assembly)?;
    }
    Ok(assembly)
}

fn print(body: &Body, assembly: &mut String) -> Result<(), Box<dyn Error>> {
    let instructions = &body[Body::ENTRY].instructions;
    let name = |&id: &ValueId| match (&body[id].kind, body[id].bits()) {
        (Kind::Param(index), _) => format!("a{index}"),
        (_, Some(bits)) => (bits as i32).to_string(),
        _ => format!("t{}", id.index()),
    };
    for id in instructions {
        let value = &body[*id];
        let operands = value.operands.iter().map(name).collect::<Vec<_>>().join(", ");
        match (&value.kind, value.op().and_then(|op| op.data::<Mnemonic>())) {
            (_, Some(Mnemonic(text))) => writeln!(assembly, "  {text} {}, {operands}", name(id))?,
            (Kind::Return, _) => writeln!(assembly, "  ret {operands}")?,
            _ => return Err(format!("`{}` is not supported", value.opcode()).into()),
        }
    }
    Ok(())
}

const SOURCE: &str = "
define i32 @f(i32 %a, i32 %b, i32 %c) {
  %product = mul i32 %a, %b
  %sum = add i32 %c, %product
  %size = call i32 @llvm.abs.i32(i32 %sum, i1 false)
  %not = xor i32 %c, -1
  %masked = and i32 %not, %size
  ret i32 %masked
}

declare i32 @llvm.abs.i32(i32, i1)
";

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", compile(SOURCE, &Core { has_multiply_add: true })?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mnemonics(has_multiply_add: bool) -> String {
        let assembly = compile(SOURCE, &Core { has_multiply_add }).unwrap();
        let words = assembly.lines().skip(1).filter_map(|line| line.split_whitespace().next());
        words.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn every_rule_of_the_target_is_sound() {
        eggfold::prove::assert_sound("wren::*");
    }

    #[test]
    fn the_cheapest_instructions_that_a_core_has_are_chosen() {
        assert_eq!(mnemonics(true), "madd sra xor sub andn ret");
        assert_eq!(mnemonics(false), "mul add sra xor sub andn ret");
    }

    #[test]
    fn an_op_without_a_rule_is_refused_by_name() {
        let source = "define i32 @f(i32 %a, i32 %b) {\n %q = udiv i32 %a, %b\n ret i32 %q\n}";
        let error = compile(source, &Core { has_multiply_add: false }).unwrap_err();
        assert!(error.to_string().contains("udiv"), "{error}");
    }
}
