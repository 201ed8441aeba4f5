//! Builds a function in code, optimizes it, and compiles it.

use eggfold::amdgpu::Compiler;
use eggfold::amdgpu::Subtarget;
use eggfold::egraph::Optimizer;
use eggfold::ir::{Builder, Function, Global, GlobalKind, Kind, Module, Type, Value, ValueId};
use eggfold::op::Flags;
use eggfold::ops::{add, mul};
use eggfold::rule::RuleFilter;
use eggfold::text::print;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut function = Function::new(&[Type::I32, Type::I32], Type::I32);
    let mut builder = Builder::new(function.define());
    let [x, y] = [0, 1].map(ValueId::new);
    let scaled = builder.binary_with(mul::OP, Flags::NONE, x, 8);
    let sum = builder.binary(add::OP, Flags::NONE, scaled, y);
    builder.push(Value::new(Kind::Return, Type::VOID, &[sum]));

    let mut module = Module::default();
    module.add(Global::new("scale_and_add", GlobalKind::Function(function)));
    let every_rule = RuleFilter::new();
    Optimizer::new(&every_rule)?.optimize(&mut module);
    println!("{}", print(&module));
    println!(
        "{}",
        Compiler::new(Subtarget::new("gfx900")?, &every_rule)?.compile(&module)?.assembly
    );
    Ok(())
}
