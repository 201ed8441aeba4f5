//! A random kernel. Its variables are stack slots, so that any control flow is valid.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use fastrand::Rng;

use super::atomics::TOTALS_BYTES;
use super::features::{Features, MOST_LANES};
use super::flow::{Exit, Flow};
use super::memory::{FLAT, GLOBAL, LOCAL, OWN_BYTES, PRIVATE, Region};
use super::types::{COMMON, OTHERS, Ty, int};

/// Writes one function.
pub(super) struct Generator {
    pub(super) random: Rng,
    pub(super) features: Features,
    pub(super) name: String,
    text: String,
    /// The intrinsics and the functions that it calls.
    callees: BTreeSet<String>,
    pub(super) variables: Vec<Ty>,
    /// The first variables start uniform and are mostly computed from each other.
    uniform: usize,
    pub(super) only_uniform: bool,
    /// It is defined which lanes run the current block together.
    pub(super) has_known_lanes: bool,
    /// How many calls lead from the kernel to this function.
    pub(super) call_depth: u32,
    pub(super) calls_left: u32,
    /// The memories that it writes.
    pub(super) regions: Vec<Region>,
    /// The variable parts of the block's last address.
    pub(super) last_index: Option<[String; 2]>,
    names: usize,
}

/// The text of a module, and what its kernel `@f` may use.
pub(super) fn kernel(seed: u64) -> (String, Features) {
    let mut random = Rng::with_seed(seed);
    let mut types = COMMON.to_vec();
    types.extend((0..2).map(|_| OTHERS[random.usize(..OTHERS.len())]));
    // One kernel in 32 has more values than there are registers.
    let copies = if seed % 32 == 31 { [7, 7] } else { [1, usize::from(random.u8(..8) > 0)] };
    let (blocks, memory) = (random.usize(1..10), [GLOBAL, LOCAL, PRIVATE, FLAT][random.usize(..4)]);
    let (flow, features) = (Flow::new(&mut random, blocks), Features::new(&mut random));
    let mut generator = Generator {
        random,
        features,
        name: "f".to_owned(),
        text: String::new(),
        callees: BTreeSet::new(),
        variables: types.repeat(copies[0] + copies[1]),
        uniform: copies[0] * types.len(),
        only_uniform: false,
        has_known_lanes: true,
        call_depth: 0,
        calls_left: 2,
        regions: vec![GLOBAL, memory],
        last_index: None,
        names: 0,
    };
    generator.kernel_body(&flow);
    let text = format!(
        "@shared = internal addrspace(3) global [{} x i8] poison, align 16\n\
         @totals = internal addrspace(3) global [{TOTALS_BYTES} x i8] poison, align 16\n{}\
         define amdgpu_kernel void @f(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %table, \
         ptr addrspace(1) {}%work, ptr addrspace(1) %totals, i32 %seed) {{\n{}}}\n!0 = !{{}}\n",
        MOST_LANES * OWN_BYTES,
        String::from_iter(generator.callees),
        // Other work-items may not write what a `noalias` pointer reads.
        if features.barriers { "" } else { "noalias " },
        generator.text
    );
    (text, features)
}

impl Generator {
    /// A generator for a function that is called here. Half of its variables start uniform.
    pub(super) fn callee(&mut self, name: &str, variables: Vec<Ty>) -> Generator {
        Generator {
            random: self.random.fork(),
            features: Features { barriers: false, uniform_flow: false, ..self.features },
            name: name.to_owned(),
            text: String::new(),
            callees: BTreeSet::new(),
            uniform: variables.len() / 2,
            variables,
            only_uniform: false,
            has_known_lanes: self.has_known_lanes,
            call_depth: self.call_depth + 1,
            calls_left: 1,
            regions: self.regions.clone(),
            last_index: None,
            names: 0,
        }
    }

    /// Adds a finished callee to the module.
    pub(super) fn adopt(&mut self, callee: Generator, header: &str) {
        self.callees.extend(callee.callees);
        self.callees.insert(format!("{header} {{\n{}}}\n", callee.text));
    }

    pub(super) fn line(&mut self, line: impl Display) {
        writeln!(self.text, "  {line}").unwrap();
    }

    pub(super) fn value(&mut self, instruction: String) -> String {
        self.names += 1;
        let name = format!("%t{}", self.names);
        self.line(format_args!("{name} = {instruction}"));
        name
    }

    pub(super) fn declare(&mut self, result: impl Display, name: &str, types: &str) {
        self.callees.insert(format!("declare {result} @llvm.{name}({types})\n"));
    }

    pub(super) fn call(
        &mut self,
        result: impl Display,
        name: &str,
        operands: &[(Ty, &str)],
    ) -> String {
        self.call_with("", result, name, operands)
    }

    /// Calls an intrinsic with these fast-math flags.
    pub(super) fn call_with(
        &mut self,
        flags: &str,
        result: impl Display,
        name: &str,
        operands: &[(Ty, &str)],
    ) -> String {
        let types: Vec<String> = operands.iter().map(|(ty, _)| ty.to_string()).collect();
        let typed: Vec<String> = operands.iter().map(|(ty, it)| format!("{ty} {it}")).collect();
        self.declare(&result, name, &types.join(", "));
        self.value(format!("call {flags} {result} @llvm.{name}({})", typed.join(", ")))
    }

    pub(super) fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.random.usize(..from.len())]
    }

    /// A variable of this type, or else a value that is made from others.
    pub(super) fn variable(&mut self, ty: Ty) -> String {
        let pool = if self.only_uniform { self.uniform } else { self.variables.len() };
        let fitting: Vec<usize> = (0..pool).filter(|&index| self.variables[index] == ty).collect();
        if fitting.is_empty() {
            return self.assemble(ty, |this, lane| {
                let word = this.variable(int(32));
                this.convert(int(32), &word, lane)
            });
        }
        let index = self.pick(&fitting);
        self.value(format!("load {ty}, ptr addrspace(5) %v{index}"))
    }

    pub(super) fn assemble(
        &mut self,
        ty: Ty,
        mut lane: impl FnMut(&mut Self, Ty) -> String,
    ) -> String {
        let element = ty.times(1);
        if ty.lanes == 1 {
            return lane(self, element);
        }
        (0..ty.lanes).fold("poison".to_owned(), |vector, index| {
            let value = lane(self, element);
            self.value(format!("insertelement {ty} {vector}, {element} {value}, i32 {index}"))
        })
    }

    fn kernel_body(&mut self, flow: &Flow) {
        self.identify();
        self.start_memory();
        self.start_variables(flow.0.len());
        if self.features.atomics {
            self.open_totals();
        }
        self.blocks(flow);
        if self.features.atomics {
            self.close_totals();
        }
        let hash = self.hash();
        let slot = self.value("getelementptr i32, ptr addrspace(1) %out, i32 %id".to_owned());
        self.line(format!("store i32 {hash}, ptr addrspace(1) {slot}\n  ret void"));
    }

    /// Defines the values in which the lanes differ.
    pub(super) fn identify(&mut self) {
        let id = self.call("i32", "amdgcn.workitem.id.x", &[]);
        self.line(format!(
            "%id = add i32 {id}, 0\n  %lane = add i32 %id, %seed\n  %few = and i32 %id, 3"
        ));
    }

    fn start_memory(&mut self) {
        let own = format!("[{OWN_BYTES} x i8]");
        self.line(format!(
            "%global = getelementptr inbounds {own}, ptr addrspace(1) %work, i32 %id"
        ));
        self.line(format!(
            "%local = getelementptr inbounds {own}, ptr addrspace(3) @shared, i32 %id"
        ));
        self.line(format!("%private = alloca {own}, align 16, addrspace(5)"));
        let behind = self.pick(&[GLOBAL, LOCAL, PRIVATE]);
        self.line(format!("%flat = addrspacecast {} {} to ptr", behind.pointer, behind.name));
        let Region { name, pointer } = self.regions[1];
        let words = format!("<{} x i32>", OWN_BYTES / 4);
        self.line(format!("store {words} splat (i32 305419896), {pointer} {name}, align 16"));
    }

    pub(super) fn start_variables(&mut self, blocks: usize) {
        for number in 0..blocks {
            let fuel =
                self.pick(&["2", "3", if self.features.uniform_flow { "1" } else { "%few" }]);
            self.line(format!("%fuel{number} = alloca i32, addrspace(5)"));
            self.line(format!("store i32 {fuel}, ptr addrspace(5) %fuel{number}"));
        }
        for (index, ty) in self.variables.clone().into_iter().enumerate() {
            let source = if index < self.uniform { "%seed" } else { "%lane" };
            let value = self.assemble(ty, |this, lane| {
                let factor = this.random.i32(..) | 1;
                let mixed = this.binary("mul", int(32), source, &factor.to_string());
                if !lane.is_float {
                    return this.convert(int(32), &mixed, lane);
                }
                let small = this.binary("ashr", int(32), &mixed, "20");
                let whole = this.value(format!("sitofp i32 {small} to {lane}"));
                this.binary("fmul", lane, &whole, "0.0029296875")
            });
            self.line(format!("%v{index} = alloca {ty}, addrspace(5)"));
            self.line(format!("store {ty} {value}, ptr addrspace(5) %v{index}"));
        }
        if self.features.arrays {
            self.line("%array = alloca ptr addrspace(5), addrspace(5)");
            self.line("%last = alloca i32, addrspace(5)");
            self.replace_array(None);
        }
    }

    /// Writes the blocks of `flow`, and starts the one that follows them.
    pub(super) fn blocks(&mut self, flow: &Flow) {
        let (starts_known, is_reducible) = (self.has_known_lanes, flow.is_reducible());
        self.line("br label %b0");
        for (number, &exit) in flow.0.iter().enumerate() {
            self.line(format!("b{number}:"));
            self.last_index = None;
            let is_run_by_all = self.features.uniform_flow || flow.is_run_once_by_all(number);
            self.has_known_lanes = starts_known && (is_reducible || is_run_by_all);
            for _ in 0..self.random.usize(..self.variables.len() / 4 + 2) {
                self.statement(self.features.barriers && is_run_by_all);
            }
            self.leave(number, exit);
        }
        self.line(format!("b{}:", flow.0.len()));
        self.only_uniform = false;
    }

    /// Says whether what follows is made from uniform values alone.
    fn keep_uniform(&mut self, only_uniform: bool) {
        self.only_uniform = only_uniform;
        if only_uniform && self.features.uniform_flow {
            self.last_index = None;
        }
    }

    fn statement(&mut self, may_wait: bool) {
        let index = self.random.usize(..self.variables.len());
        let may_diverge = !self.features.uniform_flow && self.random.u8(..16) == 0;
        self.keep_uniform(index < self.uniform && !may_diverge);
        let (ty, depth) = (self.variables[index], self.random.u32(..4));
        if self.features.atomics && self.call_depth == 0 && self.random.u8(..3) == 0 {
            self.add_to_totals();
        }
        if self.features.arrays && !self.only_uniform && self.random.u8(..4) == 0 {
            return self.replace_array(Some(index));
        }
        let (mut value, is_bytes) = (self.expression(ty, depth), ty.bits.is_multiple_of(8));
        if is_bytes && may_wait && self.random.bool() {
            value = self.exchange(ty, &value);
        }
        if is_bytes && self.random.u8(..4) == 0 {
            self.store(ty, &value);
        } else {
            self.line(format!("store {ty} {value}, ptr addrspace(5) %v{index}"));
        }
    }

    fn leave(&mut self, number: usize, exit: Exit) {
        let is_uniform = self.features.uniform_flow || self.random.bool();
        self.keep_uniform(is_uniform);
        let condition = self.expression(int(1), 1);
        let branch = match exit {
            Exit::Jump(target) => format!("br label %b{target}"),
            Exit::Switch([default, a, b]) => {
                let value = self.variable(int(2));
                format!(
                    "switch i2 {value}, label %b{default} [i2 0, label %b{a} i2 -1, label %b{b}]"
                )
            }
            Exit::Repeat([back, on]) => {
                format!("br i1 {}, label %b{back}, label %b{on}", self.refuel(number, &condition))
            }
            Exit::Branch([far, next]) => {
                format!("br i1 {condition}, label %b{far}, label %b{next}")
            }
        };
        self.line(branch);
    }

    /// Whether to take a back edge. Each has fuel of its own, so every loop ends.
    fn refuel(&mut self, number: usize, condition: &str) -> String {
        let fuel = self.value(format!("load i32, ptr addrspace(5) %fuel{number}"));
        let less = self.binary("add", int(32), &fuel, "-1");
        self.line(format!("store i32 {less}, ptr addrspace(5) %fuel{number}"));
        let again = self.binary("icmp sgt", int(32), &fuel, "0");
        if self.random.bool() { self.binary("and", int(1), &again, condition) } else { again }
    }

    /// A hash of every variable.
    pub(super) fn hash(&mut self) -> String {
        let mut hash = "0".to_owned();
        for (index, ty) in self.variables.clone().into_iter().enumerate() {
            let value = self.value(format!("load {ty}, ptr addrspace(5) %v{index}"));
            let (value, whole) = (self.without_nan(ty, &value), ty.integer().times(1));
            let whole = Ty { bits: ty.size(), ..whole };
            let bits = self.value(format!("bitcast {ty} {value} to {whole}"));
            for low in (0..whole.bits).step_by(32) {
                let part = self.binary("lshr", whole, &bits, &low.to_string());
                let (word, turned) = (
                    self.convert(whole, &part, int(32)),
                    [(int(32), &*hash), (int(32), &hash), (int(32), "5")],
                );
                let turned = self.call("i32", "fshl.i32", &turned);
                hash = self.binary("add", int(32), &turned, &word);
            }
        }
        hash
    }
}
