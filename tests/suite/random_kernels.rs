//! Random kernels give the same results as machine code on every chip as they do in the interpreter.
//!
//! `EGGFOLD_KERNELS=FIRST..END` chooses the seeds, for a long run or to repeat a failure.

use std::fmt::Write;

use eggfold::amdgpu::Compiler;
use eggfold::amdgpu::Subtarget;
use eggfold::amdgpu::simulator::Program;
use eggfold::amdgpu::simulator::Simulator;
use eggfold::rule::RuleFilter;
use fastrand::Rng;
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use crate::support::{interpret, launch_of, parse, zeros};

const LANES: usize = 70;
const TYPES: [&str; 10] = ["i32", "i32", "i32", "i64", "i64", "float", "i1", "i1", "i16", "i8"];
const CONSTANTS: [i64; 12] = [0, 1, -1, 2, 3, 7, 16, 31, 100, 255, 0x12345, -0x7654_3210];
const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/// Writes a kernel whose variables are stack slots, so that any control flow is valid.
struct Generator {
    random: Rng,
    text: String,
    variables: Vec<&'static str>,
    /// The first variables start uniform and are mostly computed from each other.
    uniform: usize,
    only_uniform: bool,
    names: usize,
}

impl Generator {
    fn value(&mut self, instruction: String) -> String {
        self.names += 1;
        writeln!(self.text, "  %t{} = {instruction}", self.names).unwrap();
        format!("%t{}", self.names)
    }

    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.random.usize(..from.len())]
    }

    fn variable(&mut self, ty: &str) -> String {
        let pool = if self.only_uniform { self.uniform } else { self.variables.len() };
        let fitting: Vec<usize> = (0..pool).filter(|&index| self.variables[index] == ty).collect();
        let index = self.pick(&fitting);
        self.value(format!("load {ty}, ptr addrspace(5) %v{index}"))
    }

    fn constant(&mut self, ty: &str) -> String {
        let number = self.pick(&CONSTANTS);
        match ty {
            "float" => self.pick(&["0.0", "1.0", "-2.0", "0.5", "3.25", "1000.0"]).to_owned(),
            "i1" => (number & 1 == 1).to_string(),
            "i8" => (number as i8).to_string(),
            "i16" => (number as i16).to_string(),
            "i64" if self.random.bool() => number.wrapping_mul(0x1_0000_0003).to_string(),
            _ => number.to_string(),
        }
    }

    fn expression(&mut self, ty: &'static str, depth: u32) -> String {
        if depth == 0 {
            return if self.random.u8(..4) == 0 { self.constant(ty) } else { self.variable(ty) };
        }
        let inner = self.random.u32(..depth);
        let (a, b) = (self.expression(ty, depth - 1), self.expression(ty, inner));
        let instruction = match (ty, self.random.u8(..10)) {
            (_, 0) => format!("select i1 {}, {ty} {a}, {ty} {b}", self.expression("i1", inner)),
            ("i1", 1..4) => format!("{} i1 {a}, {b}", self.pick(&["and", "or", "xor"])),
            ("i1", _) => self.comparison(inner),
            ("float", choice) => self.float(choice, &a, &b, inner),
            (_, choice) => self.integer(ty, choice, &a, &b, inner),
        };
        self.value(instruction)
    }

    fn comparison(&mut self, depth: u32) -> String {
        let ty = self.pick(&["i32", "i32", "i64", "i16", "i8", "float"]);
        let (a, b) = (self.variable(ty), self.expression(ty, depth));
        match ty {
            "float" => format!(
                "fcmp {} float {a}, {b}",
                self.pick(&["olt", "oge", "ule", "ugt", "oeq", "une"])
            ),
            _ => format!("icmp {} {ty} {a}, {b}", self.pick(&PREDICATES)),
        }
    }

    fn float(&mut self, choice: u8, a: &str, b: &str, depth: u32) -> String {
        match choice {
            1 => format!("fneg float {a}"),
            2 => format!(
                "call float @llvm.{}.f32(float {a})",
                self.pick(&["fabs", "floor", "trunc"])
            ),
            3 => format!(
                "call float @llvm.fma.f32(float {a}, float {b}, float {})",
                self.expression("float", depth)
            ),
            4 => format!(
                "{} i32 {} to float",
                self.pick(&["sitofp", "uitofp"]),
                self.expression("i32", depth)
            ),
            _ => format!("{} float {a}, {b}", self.pick(&["fadd", "fsub", "fmul", "fadd", "fdiv"])),
        }
    }

    fn integer(&mut self, ty: &'static str, choice: u8, a: &str, b: &str, depth: u32) -> String {
        let width = |ty: &str| ty[1..].parse::<u32>().unwrap();
        match choice {
            1 | 2 => {
                let amount = match self.random.bool() {
                    true => self.random.u32(..width(ty)).to_string(),
                    false => self.value(format!("and {ty} {b}, {}", width(ty) - 1)),
                };
                format!("{} {ty} {a}, {amount}", self.pick(&["shl", "lshr", "ashr"]))
            }
            3 => {
                let from = self.pick(&["i1", "i8", "i16", "i32", "i64"]);
                let cast = if from == ty {
                    "bitcast"
                } else if width(from) > width(ty) {
                    "trunc"
                } else {
                    self.pick(&["zext", "sext"])
                };
                format!("{cast} {from} {} to {ty}", self.expression(from, depth))
            }
            4 => match self.random.u8(..6) {
                0 => format!(
                    "call {ty} @llvm.{}.{ty}({ty} {a}, {ty} {b}, {ty} {})",
                    self.pick(&["fshl", "fshr"]),
                    self.expression(ty, 0)
                ),
                1 => format!(
                    "call {ty} @llvm.{}.{ty}({ty} {a}, i1 false)",
                    self.pick(&["ctlz", "cttz", "abs"])
                ),
                2 => {
                    let small = self.value(format!("and {ty} {b}, 127"));
                    let divisor = self.value(format!("or {ty} {small}, 1"));
                    format!("{} {ty} {a}, {divisor}", self.pick(&["udiv", "urem", "sdiv", "srem"]))
                }
                _ => format!(
                    "call {ty} @llvm.{}.{ty}({ty} {a}, {ty} {b})",
                    self.pick(&["umin", "umax", "smin", "smax", "uadd.sat", "ssub.sat"])
                ),
            },
            5 if ty == "i32" => {
                let index = self.value(format!("and i32 {a}, 63"));
                let address =
                    self.value(format!("getelementptr i32, ptr addrspace(1) %table, i32 {index}"));
                format!("load i32, ptr addrspace(1) {address}")
            }
            _ => format!(
                "{} {ty} {a}, {b}",
                self.pick(&["add", "add", "sub", "mul", "and", "or", "xor"])
            ),
        }
    }

    fn block(&mut self, number: usize, count: usize) {
        writeln!(self.text, "b{number}:").unwrap();
        for _ in 0..self.random.usize(..self.variables.len() / 5 + 2) {
            let index = self.random.usize(..self.variables.len());
            self.only_uniform = index < self.uniform && self.random.u8(..16) > 0;
            let (ty, depth) = (self.variables[index], self.random.u32(..4));
            let value = self.expression(ty, depth);
            writeln!(self.text, "  store {ty} {value}, ptr addrspace(5) %v{index}").unwrap();
        }
        self.only_uniform = self.random.bool();
        let [near, far] =
            [2, count].map(|reach| self.random.usize(number + 1..=count.min(number + reach)));
        let condition = self.expression("i1", 1);
        let branch = match self.random.u8(..8) {
            0 => format!("br label %b{near}"),
            1 => format!(
                "switch i8 {}, label %b{near} [i8 0, label %b{far} i8 -1, label %b{}]",
                self.variable("i8"),
                number + 1
            ),
            2..4 => {
                // Each back edge has fuel of its own, so every loop ends.
                let fuel = self.value(format!("load i32, ptr addrspace(5) %fuel{number}"));
                let less = self.value(format!("add i32 {fuel}, -1"));
                writeln!(self.text, "  store i32 {less}, ptr addrspace(5) %fuel{number}").unwrap();
                let mut again = self.value(format!("icmp sgt i32 {fuel}, 0"));
                if self.random.bool() {
                    again = self.value(format!("and i1 {again}, {condition}"));
                }
                format!(
                    "br i1 {again}, label %b{}, label %b{near}",
                    self.random.usize(number.saturating_sub(4)..=number)
                )
            }
            _ => format!("br i1 {condition}, label %b{far}, label %b{}", number + 1),
        };
        writeln!(self.text, "  {branch}").unwrap();
    }

    fn start(&mut self, blocks: usize) {
        self.text += "define amdgpu_kernel void @f(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %table, i32 %seed) {\n";
        self.text += "  %id = call i32 @llvm.amdgcn.workitem.id.x()\n  %lane = add i32 %id, %seed\n  %few = and i32 %id, 3\n";
        for number in 0..blocks {
            let fuel = self.pick(&["2", "3", "%few"]);
            writeln!(self.text, "  %fuel{number} = alloca i32, addrspace(5)\n  store i32 {fuel}, ptr addrspace(5) %fuel{number}").unwrap();
        }
        for (index, ty) in self.variables.clone().into_iter().enumerate() {
            let (source, factor) =
                (if index < self.uniform { "%seed" } else { "%lane" }, self.random.i32(..) | 1);
            let mixed = self.value(format!("mul i32 {source}, {factor}"));
            let cast = match ty {
                "i32" => "bitcast",
                "i64" => "sext",
                "float" => "sitofp",
                _ => "trunc",
            };
            let value = self.value(format!("{cast} i32 {mixed} to {ty}"));
            writeln!(self.text, "  %v{index} = alloca {ty}, addrspace(5)\n  store {ty} {value}, ptr addrspace(5) %v{index}").unwrap();
        }
        self.text += "  br label %b0\n";
    }

    /// Stores a hash of every variable.
    fn finish(&mut self, blocks: usize) {
        writeln!(self.text, "b{blocks}:").unwrap();
        let mut hash = "0".to_owned();
        for (index, mut ty) in self.variables.clone().into_iter().enumerate() {
            let mut value = self.value(format!("load {ty}, ptr addrspace(5) %v{index}"));
            if ty == "float" {
                // The sign and payload of a NaN are not specified.
                let (is_nan, bits) = (
                    self.value(format!("fcmp uno float {value}, 0.0")),
                    self.value(format!("bitcast float {value} to i32")),
                );
                (ty, value) = ("i32", self.value(format!("select i1 {is_nan}, i32 1, i32 {bits}")));
            }
            let wide = self.value(format!(
                "{} {ty} {value} to i64",
                if ty == "i64" { "bitcast" } else { "zext" }
            ));
            let turned =
                self.value(format!("call i64 @llvm.fshl.i64(i64 {hash}, i64 {hash}, i64 5)"));
            hash = self.value(format!("add i64 {turned}, {wide}"));
        }
        let slot = self.value("getelementptr i64, ptr addrspace(1) %out, i32 %id".to_owned());
        writeln!(self.text, "  store i64 {hash}, ptr addrspace(1) {slot}\n  ret void\n}}").unwrap();
    }
}

/// Declares each intrinsic that a text calls, with the types of its first call.
fn declarations(text: &str) -> String {
    let declare = |call: &str| {
        let (head, arguments) = call.trim_end_matches(')').split_once('(').unwrap();
        let types: Vec<&str> =
            arguments.split(", ").filter_map(|argument| argument.split(' ').next()).collect();
        format!("declare {head}({})\n", types.join(", "))
    };
    let calls = text.lines().filter_map(|line| line.split_once("= call "));
    calls
        .map(|(_, call)| declare(call))
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect()
}

fn kernel(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    // One kernel in sixteen has more values than there are registers.
    let copies = if seed % 16 == 15 { [7, 7] } else { [1, random.usize(..2)] };
    let (variables, blocks) = (TYPES.repeat(copies[0] + copies[1]), random.usize(1..14));
    let mut generator = Generator {
        random,
        text: String::new(),
        variables,
        uniform: copies[0] * TYPES.len(),
        only_uniform: false,
        names: 0,
    };
    generator.start(blocks);
    (0..blocks).for_each(|number| generator.block(number, blocks));
    generator.finish(blocks);
    declarations(&generator.text) + &generator.text
}

fn check(seed: u64, compilers: &[(String, Compiler)]) -> Result<(), String> {
    let (text, mut random) = (kernel(seed), Rng::with_seed(!seed));
    let table: Vec<u32> = (0..64).map(|_| random.u32(..) >> random.u32(..32)).collect();
    let arguments = json!([zeros("u64", LANES), {"kind": "buffer", "type": "u32", "data": table},
                           {"kind": "value", "type": "u32", "data": [random.u32(..) >> random.u32(..32)]}]);
    let (module, launch) = (parse(&text), launch_of(LANES as u32, LANES as u32, arguments));
    let expected =
        interpret(&module, &launch).map_err(|error| format!("seed {seed}: {error}\n{text}"))?;
    for (chip, compiler) in compilers {
        let fail =
            |problem: &dyn std::fmt::Display| format!("seed {seed} on {chip}: {problem}\n{text}");
        let assembly = compiler.compile(&module).map_err(|error| fail(&error))?.assembly;
        let result = Simulator::new()
            .run(&Program::parse(&assembly).map_err(|error| fail(&error))?, &launch);
        let found: Json =
            serde_json::from_str(&result.map_err(|error| fail(&error))?.to_json()).unwrap();
        if found["args"] != expected["args"] {
            return Err(fail(&"the results differ"));
        }
    }
    Ok(())
}

#[test]
fn random_kernels_run_as_interpreted_on_every_chip() {
    let chips = [
        ("gfx700", ""),
        ("gfx900", ""),
        ("gfx1030", ""),
        ("gfx1100", ""),
        ("gfx1100", "+wavefrontsize64"),
    ];
    let compilers = chips.map(|(chip, attributes)| {
        let subtarget = Subtarget::new(chip).unwrap().with_attributes(attributes).unwrap();
        (format!("{chip}{attributes}"), Compiler::new(subtarget, &RuleFilter::new()).unwrap())
    });
    let seeds = std::env::var("EGGFOLD_KERNELS").unwrap_or("0..32".to_owned());
    let (first, end) = seeds
        .split_once("..")
        .map(|(first, end)| (first.parse::<u64>().unwrap(), end.parse().unwrap()))
        .unwrap();
    let mut failures: Vec<String> =
        (first..end).into_par_iter().filter_map(|seed| check(seed, &compilers).err()).collect();
    failures.sort_by_key(String::len);
    let summary: Vec<&str> =
        failures.iter().filter_map(|failure| failure.lines().next()).take(20).collect();
    assert!(
        failures.is_empty(),
        "{} kernels failed:\n{}\nThe shortest is {}",
        failures.len(),
        summary.join("\n"),
        failures[0]
    );
}
