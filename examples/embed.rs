//! Builds a function in code, optimizes it, and compiles it.

use eggfold::amdgpu::{Compiler, Subtarget};
use eggfold::egraph::Optimizer;
use eggfold::ir::{
    Builder, Function, Global, GlobalKind, Kind, Module, Type, Value, ValueId, verify,
};
use eggfold::op::Flags;
use eggfold::ops::{add, mul};
use eggfold::rule::RuleFilter;
use eggfold::text::print;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut function = Function::new(&[Type::I32, Type::I32], Type::I32);
    let mut builder = Builder::new(function.define());
    let [x, y] = [0, 1].map(ValueId::new);
    let eight = builder.bits(Type::I32, 8);
    let scaled = builder.binary(mul::OP, Flags::NONE, x, eight);
    let sum = builder.binary(add::OP, Flags::NONE, scaled, y);
    builder.push(Value::new(Kind::Return, Type::VOID, &[sum]));

    let mut module = Module::default();
    module.add(Global::new("scale_and_add", GlobalKind::Function(function)));
    verify(&module)?;

    let every_rule = RuleFilter::new();
    Optimizer::new(&every_rule)?.optimize(&mut module);
    let compiled = Compiler::new(Subtarget::new("gfx900")?, &every_rule)?.compile(&module)?;
    println!("{}\n{}", print(&module), compiled.assembly);
    assert!(compiled.assembly.contains("v_lshl_add_u32"));
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
