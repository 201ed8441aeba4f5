//! What a user's ops and rules, right or wrong, do to the back end.

mod instructions;
mod intrinsics;
mod selection;

use eggfold::amdgpu::simulator::{Program, Simulator};
use eggfold::amdgpu::{Amdgcn, Compiler, Subtarget};
use eggfold::interpret::Interpreter;
use eggfold::ir::Module;
use eggfold::launch::Launch;
use eggfold::rule::{Rule, RuleFilter};

const CHIPS: [&str; 4] = ["gfx700", "gfx900", "gfx1030", "gfx1100"];

/// The built-in rules, and of this binary's only those that are named.
fn only(names: &[&str]) -> RuleFilter {
    assert!(names.iter().all(|name| Rule::all().iter().any(|rule| rule.name() == *name)));
    let is_off =
        |rule: &&Rule| !rule.module().starts_with("eggfold") && !names.contains(&rule.name());
    let off = Rule::all().iter().filter(is_off);
    off.fold(RuleFilter::new(), |all, it| all.disable(&format!("{}::{}", it.module(), it.name())))
}

/// A kernel that runs `code` on `i32 %x`, which differs between lanes, and `i32 %s`, which does not.
/// It stores `i32 %r`. A `;` ends a line.
fn kernel(code: &str) -> Module {
    let source = format!(
        "define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %s) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %own = getelementptr i32, ptr addrspace(1) %p, i32 %id
           %x = load i32, ptr addrspace(1) %own
           {}
           store i32 %r, ptr addrspace(1) %own
           ret void
         }}",
        code.replace(';', "\n")
    );
    eggfold::text::parse(&source).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

fn compiler(chip: &str, rules: &[&str]) -> Compiler {
    Compiler::new(Subtarget::new(chip).unwrap(), &only(rules)).unwrap()
}

fn compile(module: &Module, chip: &str, rules: &[&str]) -> Result<String, String> {
    let compiled = compiler(chip, rules).compile(module);
    compiled.map(|it| it.assembly).map_err(|error| error.to_string())
}

/// `%x` is 3, 10, 255 and 6, and `%s` is 5.
fn launch() -> Launch {
    let file = r#"{"kernel": "f", "grid": [4, 1, 1], "workgroup": [4, 1, 1], "args": [
        {"kind": "buffer", "type": "i32", "data": [3, 10, 255, 6]},
        {"kind": "value", "type": "i32", "data": [5]}]}"#;
    Launch::from_json(file).unwrap()
}

fn stored(json: &str) -> Vec<i32> {
    let mut result: serde_json::Value = serde_json::from_str(json).unwrap();
    serde_json::from_value(result["args"][0].take()).unwrap()
}

#[track_caller]
fn simulate(assembly: &str) -> Vec<i32> {
    let result = Simulator::new().run(&Program::parse(assembly).unwrap(), &launch());
    stored(&result.unwrap_or_else(|error| panic!("{error}\n{assembly}")).to_json())
}

#[track_caller]
fn interpret(module: &Module) -> Vec<i32> {
    stored(&Interpreter::new(module).target(&Amdgcn).launch(&launch()).unwrap().to_json())
}
