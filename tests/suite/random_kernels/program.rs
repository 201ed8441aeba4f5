//! A random kernel. Its variables are stack slots, so that any control flow is valid.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use fastrand::Rng;

use super::MOST_LANES;
use super::memory::{FLAT, GLOBAL, LOCAL, OWN_BYTES, PRIVATE, Region};
use super::types::{COMMON, OTHERS, Ty, int};

pub(super) struct Generator {
    pub(super) random: Rng,
    text: String,
    declarations: BTreeSet<String>,
    pub(super) variables: Vec<Ty>,
    /// The first variables start uniform and are mostly computed from each other.
    uniform: usize,
    pub(super) only_uniform: bool,
    /// The memories that it writes.
    pub(super) regions: Vec<Region>,
    /// The variable parts of the block's last address.
    pub(super) last_index: Option<[String; 2]>,
    names: usize,
}

pub(super) fn kernel(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut types = COMMON.to_vec();
    types.extend((0..2).map(|_| OTHERS[random.usize(..OTHERS.len())]));
    // One kernel in 32 has more values than there are registers.
    let copies = if seed % 32 == 31 { [7, 7] } else { [1, usize::from(random.u8(..8) > 0)] };
    let (blocks, memory) = (random.usize(1..10), [GLOBAL, LOCAL, PRIVATE, FLAT][random.usize(..4)]);
    let mut generator = Generator {
        random,
        text: String::new(),
        declarations: BTreeSet::new(),
        variables: types.repeat(copies[0] + copies[1]),
        uniform: copies[0] * types.len(),
        only_uniform: false,
        regions: vec![GLOBAL, memory],
        last_index: None,
        names: 0,
    };
    generator.start(blocks);
    (0..blocks).for_each(|number| generator.block(number, blocks));
    generator.finish(blocks);
    format!(
        "@shared = internal addrspace(3) global [{} x i8] poison, align 16\n{}\
         define amdgpu_kernel void @f(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %table, \
         ptr addrspace(1) noalias %work, i32 %seed) {{\n{}}}\n",
        MOST_LANES * OWN_BYTES,
        String::from_iter(generator.declarations),
        generator.text
    )
}

impl Generator {
    pub(super) fn line(&mut self, line: impl Display) {
        writeln!(self.text, "  {line}").unwrap();
    }

    pub(super) fn value(&mut self, instruction: String) -> String {
        self.names += 1;
        let name = format!("%t{}", self.names);
        self.line(format_args!("{name} = {instruction}"));
        name
    }

    pub(super) fn call(
        &mut self,
        result: impl Display,
        name: &str,
        operands: &[(Ty, &str)],
    ) -> String {
        let types: Vec<String> = operands.iter().map(|(ty, _)| ty.to_string()).collect();
        let typed: Vec<String> = operands.iter().map(|(ty, it)| format!("{ty} {it}")).collect();
        self.declarations.insert(format!("declare {result} @llvm.{name}({})\n", types.join(", ")));
        self.value(format!("call {result} @llvm.{name}({})", typed.join(", ")))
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

    fn assemble(&mut self, ty: Ty, mut lane: impl FnMut(&mut Self, Ty) -> String) -> String {
        let element = ty.times(1);
        if ty.lanes == 1 {
            return lane(self, element);
        }
        (0..ty.lanes).fold("poison".to_owned(), |vector, index| {
            let value = lane(self, element);
            self.value(format!("insertelement {ty} {vector}, {element} {value}, i32 {index}"))
        })
    }

    fn start(&mut self, blocks: usize) {
        let id = self.call("i32", "amdgcn.workitem.id.x", &[]);
        self.line(format!(
            "%id = add i32 {id}, 0\n  %lane = add i32 %id, %seed\n  %few = and i32 %id, 3"
        ));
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
        for number in 0..blocks {
            let fuel = self.pick(&["2", "3", "%few"]);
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
        self.line("br label %b0");
    }

    fn block(&mut self, number: usize, count: usize) {
        self.line(format!("b{number}:"));
        self.last_index = None;
        for _ in 0..self.random.usize(..self.variables.len() / 4 + 2) {
            let index = self.random.usize(..self.variables.len());
            self.only_uniform = index < self.uniform && self.random.u8(..16) > 0;
            let (ty, depth) = (self.variables[index], self.random.u32(..4));
            let value = self.expression(ty, depth);
            if ty.bits.is_multiple_of(8) && self.random.u8(..4) == 0 {
                self.store(ty, &value);
            } else {
                self.line(format!("store {ty} {value}, ptr addrspace(5) %v{index}"));
            }
        }
        self.only_uniform = self.random.bool();
        let [near, far] =
            [2, count].map(|reach| self.random.usize(number + 1..=count.min(number + reach)));
        let (condition, next) = (self.expression(int(1), 1), number + 1);
        let branch = match self.random.u8(..8) {
            0 => format!("br label %b{near}"),
            1 => {
                let value = self.variable(int(2));
                format!(
                    "switch i2 {value}, label %b{near} [i2 0, label %b{far} i2 -1, label %b{next}]"
                )
            }
            2..4 => {
                let (again, back) = (
                    self.refuel(number, &condition),
                    self.random.usize(number.saturating_sub(4)..=number),
                );
                format!("br i1 {again}, label %b{back}, label %b{near}")
            }
            _ => format!("br i1 {condition}, label %b{far}, label %b{next}"),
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

    /// Stores a hash of every variable.
    fn finish(&mut self, blocks: usize) {
        self.line(format!("b{blocks}:"));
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
        let slot = self.value("getelementptr i32, ptr addrspace(1) %out, i32 %id".to_owned());
        self.line(format!("store i32 {hash}, ptr addrspace(1) {slot}\n  ret void"));
    }
}
