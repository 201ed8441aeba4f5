//! An AMDGPU instruction that eggfold's table lacks, with the rules that select it.
//!
//! This program has eggfold's whole command line. Its compiler emits `v_lerp_u8`, and its simulator
//! runs it:
//!
//! ```sh
//! cargo run --example own_instruction -- verify '*byte_average*'
//! cargo test --example own_instruction
//! ```

use eggfold::amdgpu::prelude::*;
use eggfold::amdgpu::{Generation, Instruction};

/// The opcode numbers are needed only for code objects.
const LERP: Instruction = Instruction::vop3("v_lerp_u8")
    .opcode(Generation::Gfx7, 333)
    .opcode(Generation::Gfx9, 461)
    .opcode(Generation::Gfx10, 333)
    .opcode(Generation::Gfx11, 533);

/// The average of each pair of bytes, rounded up where that byte of `round` is odd.
#[op(data = LERP, commutative, cost = 1)]
fn v_lerp_u8(a: I32, b: I32, round: I32) -> I32 {
    let byte = |low: u32| {
        let (a, b) = (a.extract(low, 8).zext(9), b.extract(low, 8).zext(9));
        (a + b + round.bit(low).zext(9)).extract(1, 8)
    };
    byte(24).concat(byte(16)).concat(byte(8)).concat(byte(0))
}

/// Half of the bits in which two words differ, within each byte.
#[fragment]
fn half_difference(a: I32, b: I32) -> I32 {
    and(lshr(xor(a, b), 1), 0x7f7f_7f7f)
}

/// Code that averages two pixels writes this, so that no carry passes from one byte to the next.
#[select]
fn byte_average(root: I32) -> I32 {
    match root {
        add(and(a, b), half_difference(a, b)) => v_lerp_u8(a, b, 0),
        sub(or(a, b), half_difference(a, b)) => v_lerp_u8(a, b, 0x0101_0101),
    }
}

fn main() -> std::process::ExitCode {
    eggfold::cli::main()
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::path::PathBuf;
    use std::process::{Command, Stdio};

    use eggfold::amdgpu::simulator::{Program, Simulator};
    use eggfold::amdgpu::{Compiled, Compiler, FileType, Subtarget};
    use eggfold::launch::Launch;
    use eggfold::rule::RuleFilter;

    const CHIPS: [&str; 4] = ["gfx700", "gfx900", "gfx1030", "gfx1100"];

    /// Each work-item averages its pixel with `%b`, rounding down and then up.
    const BLEND: &str = "define amdgpu_kernel void @blend(ptr addrspace(1) %pixels, i32 %b) {
        %id = call i32 @llvm.amdgcn.workitem.id.x()
        %own = getelementptr <2 x i32>, ptr addrspace(1) %pixels, i32 %id
        %next = getelementptr i32, ptr addrspace(1) %own, i32 1
        %a = load i32, ptr addrspace(1) %own
        %differ = xor i32 %a, %b
        %shifted = lshr i32 %differ, 1
        %half = and i32 %shifted, u0x7f7f7f7f
        %both = and i32 %a, %b
        %down = add i32 %both, %half
        %either = or i32 %a, %b
        %up = sub i32 %either, %half
        store i32 %down, ptr addrspace(1) %own
        store i32 %up, ptr addrspace(1) %next
        ret void
    }";

    fn compile(chip: &str) -> Compiled {
        let compiler = Compiler::new(Subtarget::new(chip).unwrap(), &RuleFilter::new()).unwrap();
        let compiler = compiler.file_type(FileType::Loadable).keep_assembly();
        compiler.compile(&eggfold::text::parse(BLEND).unwrap()).unwrap()
    }

    #[test]
    fn the_rule_is_sound() {
        eggfold::prove::assert_sound("byte_average");
    }

    #[test]
    fn the_instruction_is_selected_and_simulated() {
        let (pixels, other) = ([0xff00_1001_u32, 0, 0x0102_03ff, 0], 0xff01_2002_u32);
        let launch = Launch::from_json(&format!(
            r#"{{"kernel": "blend", "grid": [2, 1, 1], "workgroup": [2, 1, 1], "args": [
                {{"kind": "buffer", "type": "u32", "data": {pixels:?}}},
                {{"kind": "value", "type": "u32", "data": [{other}]}}]}}"#
        ))
        .unwrap();
        let expected = [0xff00_1801_u32, 0xff01_1802, 0x8001_1180, 0x8002_1281];
        for chip in CHIPS {
            let compiled = compile(chip);
            for program in
                [Program::parse(&compiled.assembly), Program::from_object(compiled.bytes())]
            {
                let result = Simulator::new().run(&program.unwrap(), &launch).unwrap().to_json();
                assert!(result.contains(&format!("{expected:?}")), "{chip}: {result}");
                assert!(result.contains(r#""v_lerp_u8": 2"#), "{chip}: {result}");
            }
        }
    }

    #[test]
    #[ignore = "needs LLVM 22"]
    fn llvm_gives_it_the_same_opcode() {
        let tools = std::env::var_os("LLVM_BIN").unwrap_or("/usr/lib/llvm-22/bin".into());
        for chip in CHIPS {
            let mut assembler = Command::new(PathBuf::from(&tools).join("llvm-mc"))
                .args(["-triple=amdgcn-amd-amdhsa", &format!("-mcpu={chip}"), "-filetype=obj"])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            assembler.stdin.take().unwrap().write_all(compile(chip).assembly.as_bytes()).unwrap();
            let output = assembler.wait_with_output().unwrap();
            assert!(output.status.success(), "{chip}");
            // Our reader knows the instruction only by the numbers that we have stated.
            Program::from_object(&output.stdout).unwrap();
        }
    }
}
