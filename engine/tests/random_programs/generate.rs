//! Random functions at narrow widths, made to tempt an e-graph: they repeat their own values, and
//! put flagged instructions beside twins without the flags.

use std::fmt::Write;

/// Each binary instruction or intrinsic, with the flags that it may have.
pub(crate) const BINARY: &[(&str, &[&str])] = &[
    ("add", &["nuw", "nsw"]),
    ("add", &["nuw", "nsw"]),
    ("sub", &["nuw", "nsw"]),
    ("sub", &["nuw", "nsw"]),
    ("mul", &["nuw", "nsw"]),
    ("shl", &["nuw", "nsw"]),
    ("lshr", &["exact"]),
    ("ashr", &["exact"]),
    ("and", &[]),
    ("and", &[]),
    ("or", &["disjoint"]),
    ("or", &["disjoint"]),
    ("xor", &[]),
    ("xor", &[]),
];
const DIVISIONS: &[(&str, &[&str])] =
    &[("udiv", &["exact"]), ("sdiv", &["exact"]), ("urem", &[]), ("srem", &[])];
const INTRINSICS: &[(&str, usize, &str)] = &[
    ("umin", 2, ""),
    ("umax", 2, ""),
    ("smin", 2, ""),
    ("smax", 2, ""),
    ("uadd.sat", 2, ""),
    ("usub.sat", 2, ""),
    ("sadd.sat", 2, ""),
    ("ssub.sat", 2, ""),
    ("fshl", 3, ""),
    ("fshr", 3, ""),
    ("ctpop", 1, ""),
    ("abs", 1, ", i1 true"),
    ("abs", 1, ", i1 false"),
    ("ctlz", 1, ", i1 true"),
    ("cttz", 1, ", i1 false"),
];
const CONDITIONS: &[&str] =
    &["eq", "ne", "eq", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const FLOAT_CONDITIONS: &[&str] = &["oeq", "une", "olt", "ogt", "ole", "uge", "ord", "uno"];
const FLOAT_FLAGS: &[&str] = &["nsz", "nnan", "ninf"];
const HALVES: &[&str] = &["0.0", "-0.0", "1.0", "-1.0", "2.0", "0xH7C00", "0xH7E00"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ty {
    Int(u32),
    /// Of two integers.
    Vector(u32),
    Half,
}
pub(crate) const BOOL: Ty = Ty::Int(1);
/// The narrowest type that has bytes to swap.
const SWAPPABLE: Ty = Ty::Int(16);

impl std::fmt::Display for Ty {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Ty::Int(width) => write!(f, "i{width}"),
            Ty::Vector(width) => write!(f, "<2 x i{width}>"),
            Ty::Half => write!(f, "half"),
        }
    }
}

pub(crate) struct Generator {
    random: fastrand::Rng,
    pub(crate) narrow: Ty,
    wide: Ty,
    has_floats: bool,
    has_memory: bool,
    has_undef: bool,
    has_vectors: bool,
    /// It has more branches and assumptions, and accesses of whole bytes if it has memory.
    is_structured: bool,
    /// The values that dominate the next instruction.
    values: Vec<(Ty, String)>,
    block: String,
    names: usize,
    text: String,
}

/// A module whose one function is `@f`.
pub(crate) fn program(seed: u64) -> String {
    generator(seed).function()
}

/// One that is mostly accesses, branches, assumptions and aggregates.
pub(crate) fn structured_program(seed: u64) -> String {
    let mut it = generator(seed);
    (it.is_structured, it.has_floats, it.has_vectors) = (true, false, false);
    it.has_memory = it.one_in(2);
    if it.has_memory {
        (it.narrow, it.wide, it.has_undef) = (Ty::Int(8), SWAPPABLE, false);
    }
    it.function() + "declare void @llvm.assume(i1)\n"
}

fn generator(seed: u64) -> Generator {
    let mut it = Generator {
        random: fastrand::Rng::with_seed(seed),
        narrow: BOOL,
        wide: BOOL,
        has_floats: false,
        has_memory: false,
        has_undef: false,
        has_vectors: false,
        is_structured: false,
        values: Vec::new(),
        block: "entry".into(),
        names: 0,
        text: String::new(),
    };
    let width = it.pick(&[2, 3, 3, 4, 4]);
    (it.narrow, it.wide) = (Ty::Int(width), Ty::Int(width + it.pick(&[1, 2, width])));
    (it.has_floats, it.has_memory, it.has_undef) = (it.one_in(6), it.one_in(4), it.one_in(4));
    it.has_vectors = !it.has_floats && it.one_in(8);
    if it.one_in(16) {
        it.wide = SWAPPABLE;
    }
    it
}

impl Generator {
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.random.usize(..bound)
    }

    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub(crate) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub(crate) fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn function(&mut self) -> String {
        let (narrow, mut params) = (self.narrow, Vec::new());
        let third = match narrow {
            _ if self.has_floats => Ty::Half,
            Ty::Int(width) if self.has_vectors => Ty::Vector(width),
            _ if self.wide == SWAPPABLE => SWAPPABLE,
            _ => narrow,
        };
        for ty in [BOOL, narrow, self.pick(&[narrow, third]), third] {
            let name = self.name("%a");
            params.push(format!("{ty}{} {name}", self.pick(&["", " noundef"])));
            self.values.push((ty, name));
        }
        if self.has_memory {
            params.push("ptr %p, ptr %q".into());
        }
        if self.has_memory && self.is_structured {
            self.stack_slots();
        }
        self.region(2);
        (0..1 + self.below(3)).for_each(|_| self.output());
        let (ty, last) = self.values.last().cloned().expect("there are parameters");
        let mut types = vec![BOOL, self.narrow, self.wide];
        types.extend(Some(third).filter(|third| !types.contains(third)));
        let uses: Vec<_> =
            types.iter().map(|ty| format!("declare void @\"use {ty}\"({ty})\n")).collect();
        format!(
            "define {ty} @f({}) {{\nentry:\n{}  ret {ty} {last}\n}}\n{}",
            params.join(", "),
            self.text,
            uses.concat()
        )
    }

    fn output(&mut self) {
        let back = self.below(self.values.len().min(8));
        let (ty, value) = &self.values[self.values.len() - 1 - back];
        _ = writeln!(self.text, "  call void @\"use {ty}\"({ty} {value})");
    }

    fn region(&mut self, depth: usize) {
        for _ in 0..1 + self.below(2 + 4 * depth) {
            if depth > 0 && self.one_in(if self.is_structured { 4 } else { 12 }) {
                self.branch(depth - 1)
            } else if self.is_structured {
                self.structured_instruction()
            } else {
                self.instruction()
            }
        }
    }

    fn structured_instruction(&mut self) {
        let ty = self.narrow;
        match self.below(16) {
            0..=5 if self.has_memory => self.accesses(),
            6 => self.assumption(),
            7 => self.aggregate(ty),
            8 => {
                let (a, b) = (self.operand(ty), self.second(ty));
                self.pair(ty, a, b)
            }
            9 => _ = self.telling_condition(),
            _ => self.instruction(),
        }
        if self.one_in(3) {
            self.output();
        }
    }

    pub(crate) fn newest(&self) -> String {
        self.values.last().expect("there are parameters").1.clone()
    }

    /// The value that a phi takes from the current block.
    fn incoming(&mut self, ty: Ty, step: Option<&String>) -> String {
        let mut value = if self.is_structured { self.second(ty) } else { self.operand(ty) };
        if let Some(step) = step {
            self.emit(ty, step.replace('@', &value));
            value = self.newest();
        }
        format!("[ {value}, %{} ]", self.block)
    }

    /// A diamond or a triangle, with a phi where it ends.
    fn branch(&mut self, depth: usize) {
        let [then, otherwise, join] = ["then", "else", "join"].map(|stem| self.name(stem));
        let condition =
            if self.is_structured { self.telling_condition() } else { self.operand(BOOL) };
        let ty = self.any_type();
        let step = if self.is_structured { self.common_step(ty) } else { None };
        let scope = self.values.len();
        let (mut arms, mut incoming) = (vec![then.clone(), otherwise], Vec::new());
        if self.one_in(3) {
            arms.pop();
            incoming.push(self.incoming(ty, step.as_ref()));
        }
        _ = writeln!(
            self.text,
            "  br i1 {condition}, label %{then}, label %{}",
            arms.get(1).unwrap_or(&join)
        );
        for arm in arms {
            self.label(arm);
            self.region(depth);
            if self.one_in(4) {
                self.output();
            }
            incoming.push(self.incoming(ty, step.as_ref()));
            _ = writeln!(self.text, "  br label %{join}");
            self.values.truncate(scope);
        }
        self.label(join);
        self.emit(ty, format!("phi {ty} {}", incoming.join(", ")));
    }

    fn label(&mut self, block: String) {
        _ = writeln!(self.text, "{block}:");
        self.block = block;
    }

    fn any_type(&mut self) -> Ty {
        if self.has_floats && self.one_in(2) { Ty::Half } else { self.int_type() }
    }

    fn int_type(&mut self) -> Ty {
        let has_wide = self.values.iter().any(|it| it.0 == self.wide);
        self.pick(&[
            BOOL,
            self.narrow,
            self.narrow,
            self.narrow,
            if has_wide { self.wide } else { self.narrow },
        ])
    }

    pub(crate) fn constant(&mut self, ty: Ty) -> String {
        match ty {
            _ if self.has_undef && self.one_in(5) => {
                self.pick(&["undef", "undef", "poison"]).into()
            }
            Ty::Half => self.pick(HALVES).into(),
            Ty::Vector(width) => {
                let (element, first) = (Ty::Int(width), self.constant(Ty::Int(width)));
                let other = self.constant(element);
                let second = self.pick(&[&*first, &*first, &*other, "poison"]);
                format!("<{element} {first}, {element} {second}>")
            }
            BOOL => self.pick(&["false", "true"]).into(),
            Ty::Int(width) => {
                let any = self.below(1 << width) as i32;
                self.pick(&[0, 0, 1, -1, 2, 1 << (width - 1), any, any]).to_string()
            }
        }
    }

    /// Mostly a recent value.
    pub(crate) fn operand(&mut self, ty: Ty) -> String {
        let fitting: Vec<String> =
            self.values.iter().rev().filter(|it| it.0 == ty).map(|it| it.1.clone()).collect();
        if fitting.is_empty() || self.one_in(16) {
            return self.constant(ty);
        }
        let recent = self.pick(&[1, 2, 4, 64]).min(fitting.len());
        fitting[self.below(recent)].clone()
    }

    pub(crate) fn second(&mut self, ty: Ty) -> String {
        if self.one_in(3) { self.constant(ty) } else { self.operand(ty) }
    }

    pub(crate) fn line(&mut self, instruction: String) {
        _ = writeln!(self.text, "  {instruction}");
    }

    pub(crate) fn emit(&mut self, ty: Ty, instruction: String) {
        let name = self.name("%v");
        _ = writeln!(self.text, "  {name} = {instruction}");
        self.values.push((ty, name));
    }

    /// An instruction with some of its flags, and often its twin with others.
    pub(crate) fn twins(&mut self, ty: Ty, opcode: &str, flags: &[&str], rest: String) {
        let has_twin = !flags.is_empty() && self.one_in(3);
        let (plain, is_seen) = (self.below(2), self.one_in(2));
        for twin in 0..1 + usize::from(has_twin) {
            let odds = if has_twin { 4 } else { 2 };
            let is_set = |_: &&&str| !(has_twin && twin == plain) && self.below(5) < odds;
            let flags: String =
                flags.iter().filter(is_set).map(|flag| format!(" {flag}")).collect();
            self.emit(ty, format!("{opcode}{flags} {rest}"));
            // A flag that leaks from one twin to the other shows only if both are seen.
            if has_twin && is_seen {
                let name = &self.values.last().expect("it was just made").1;
                _ = writeln!(self.text, "  call void @\"use {ty}\"({ty} {name})");
            }
        }
    }

    fn instruction(&mut self) {
        if self.has_vectors && !self.one_in(3) {
            return self.vector_instruction();
        }
        let ty = self.any_type();
        let (a, b) = (self.operand(ty), self.second(ty));
        match self.below(25) {
            0 | 1 => self.emit(ty, format!("freeze {ty} {a}")),
            2..=5 => {
                let (condition, arms) = (self.operand(BOOL), self.pick(&[[&a, &b], [&b, &a]]));
                let flags = if ty == Ty::Half { FLOAT_FLAGS } else { &[] };
                self.twins(
                    ty,
                    "select",
                    flags,
                    format!("i1 {condition}, {ty} {}, {ty} {}", arms[0], arms[1]),
                );
            }
            6..=9 if self.has_memory && !self.is_structured => {
                let pointer = self.pointer();
                match self.one_in(2) {
                    true => self.emit(ty, format!("load {ty}, ptr {pointer}")),
                    false => _ = writeln!(self.text, "  store {ty} {a}, ptr {pointer}"),
                }
            }
            _ if ty == Ty::Half => self.float_instruction(a, b),
            10..=13 => {
                let condition = self.pick(CONDITIONS);
                let flags: &[&str] = if self.one_in(4) { &["samesign"] } else { &[] };
                self.twins(BOOL, "icmp", flags, format!("{condition} {ty} {a}, {b}"));
                if self.one_in(4) {
                    let test = self.values.last().expect("it was just made").1.clone();
                    self.emit(ty, format!("select i1 {test}, {ty} {a}, {ty} {b}"));
                }
            }
            14 | 15 => self.cast(ty, a),
            16 if ty == SWAPPABLE => self.emit(ty, format!("call i16 @llvm.bswap.i16(i16 {a})")),
            24 => self.pair(ty, a, b),
            16 | 17 => {
                let (name, count, flag) = self.pick(INTRINSICS);
                let operands = [a, b, self.second(ty)].map(|it| format!("{ty} {it}"));
                self.emit(
                    ty,
                    format!("call {ty} @llvm.{name}.{ty}({}{flag})", operands[..count].join(", ")),
                );
            }
            choice => {
                let (opcode, flags) = self.pick(if choice == 18 { DIVISIONS } else { BINARY });
                let [a, b] = if self.one_in(6) { [b, a] } else { [a, b] };
                self.twins(ty, opcode, flags, format!("{ty} {a}, {b}"));
            }
        }
    }

    fn cast(&mut self, from: Ty, value: String) {
        let widths = [BOOL, self.narrow, self.wide];
        let at = widths.iter().position(|&it| it == from).expect("it is an integer");
        let to = (at + 1 + self.below(2)) % 3;
        let (opcode, flags): (_, &[&str]) = match (to < at, self.one_in(2)) {
            (true, _) => ("trunc", &["nuw", "nsw"]),
            (false, true) => ("zext", &["nneg"]),
            (false, false) => ("sext", &[]),
        };
        self.twins(widths[to], opcode, flags, format!("{from} {value} to {}", widths[to]));
    }

    fn float_instruction(&mut self, a: String, b: String) {
        let (ty, opcode, rest) = match self
            .pick(&["fneg", "fneg", "fabs", "copysign", "fcmp", "fadd", "fsub", "fmul"])
        {
            "fneg" => (Ty::Half, "fneg", format!("half {a}")),
            "fabs" => (Ty::Half, "call", format!("half @llvm.fabs.f16(half {a})")),
            "copysign" => {
                (Ty::Half, "call", format!("half @llvm.copysign.f16(half {b}, half {a})"))
            }
            "fcmp" => (BOOL, "fcmp", format!("{} half {a}, {b}", self.pick(FLOAT_CONDITIONS))),
            opcode => (Ty::Half, opcode, format!("half {a}, {b}")),
        };
        self.twins(ty, opcode, FLOAT_FLAGS, rest);
    }
}
