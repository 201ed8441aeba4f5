//! What a row of the table holds, and the builder that rows are written with.

use eggfold_engine::op::{Op, TypeExpr};
use eggfold_engine::semantics::Bits;

use super::{Opcode, Role, Ty};
use crate::subtarget::{Feature, Generation};

/// A family of encodings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub(crate) enum Format {
    /// The compiler's own; it never reaches the output.
    Pseudo,
    /// Scalar ALU.
    Sop,
    /// Scalar ALU with a 16-bit constant.
    Sopk,
    /// Program control.
    Sopp,
    /// Vector ALU, one source.
    Vop1,
    /// Vector ALU, two sources.
    Vop2,
    /// Vector compare.
    Vopc,
    /// Vector ALU, with only the 64-bit encoding on most chips.
    Vop3,
    /// Packed and mixed-precision math.
    Vop3p,
    /// Scalar memory.
    Smem,
    /// LDS.
    Ds,
    /// Memory of any address space.
    Flat,
    /// Global memory.
    Global,
    /// Private memory.
    Scratch,
    /// Memory behind a resource descriptor.
    Buffer,
    /// Shader output.
    Export,
}

impl Format {
    /// Whether it runs on the scalar ALU.
    #[inline]
    pub(crate) const fn is_salu(self) -> bool {
        matches!(self, Format::Sop | Format::Sopk)
    }

    /// Whether it runs on the vector ALU.
    #[inline]
    pub(crate) const fn is_valu(self) -> bool {
        matches!(self, Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 | Format::Vop3p)
    }

    /// Whether it is vector memory other than LDS.
    #[inline]
    pub(crate) const fn is_vmem(self) -> bool {
        matches!(self, Format::Flat | Format::Global | Format::Scratch | Format::Buffer)
    }

    /// Whether it is memory of any kind.
    #[inline]
    pub(crate) const fn is_memory(self) -> bool {
        self.is_vmem() || matches!(self, Format::Smem | Format::Ds)
    }
}

/// What an ALU operand may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub(crate) enum Class {
    /// A VGPR, an SGPR or a constant.
    Any,
    /// A VGPR.
    Vgpr,
    /// An SGPR or a constant.
    Scalar,
    /// A lane mask in SGPRs.
    Mask,
    /// A lane mask in `vcc` itself.
    Vcc,
    /// `scc`.
    Scc,
    /// A constant that has a field of its own.
    Immediate,
}

/// When a branch is taken: always, or if a register's being nonzero equals the truth value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Branch {
    /// Always.
    Always,
    /// By `scc`.
    Scc(bool),
    /// By `vcc`.
    Vcc(bool),
    /// By `exec`.
    Exec(bool),
}

/// The part of a register that a narrow load or store touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// All of it: a load extends, and a store takes the low bits.
    Whole,
    /// The low half.
    Low,
    /// The high half.
    High,
}

/// What an instruction does, as far as its op's meaning does not say.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub(crate) enum Behaviour {
    /// It computes its op, in each active lane or once.
    Alu,
    /// It saves `exec` and sets it to its op of the source and `exec`.
    SaveExec,
    /// It branches.
    Branch(Branch),
    /// It loads.
    Load {
        /// How much.
        bytes: u8,
        /// It extends with the sign.
        signed: bool,
        /// Where to.
        part: Part,
    },
    /// It stores.
    Store {
        /// How much.
        bytes: u8,
        /// Where from.
        part: Part,
    },
    /// It loads or stores two LDS elements.
    Pair {
        /// The size of each.
        bytes: u8,
        /// The unit of its two 8-bit offsets, in bytes.
        stride: u16,
        /// It stores.
        stores: bool,
    },
    /// It updates memory.
    Atomic {
        /// How much.
        bytes: u8,
        /// The new contents, from the old ones, the data and the expected value.
        update: fn(Bits, Bits, Bits) -> Bits,
    },
    /// Something of its own, which the simulator knows by the opcode.
    Special,
}

/// Properties of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Traits(u32);

impl Traits {
    /// Its first two sources may change places.
    pub(crate) const COMMUTES: Traits = Traits(1);
    /// It sets `scc` to whether its result is nonzero.
    pub(crate) const SCC_NONZERO: Traits = Traits(1 << 1);
    /// It runs on the transcendental unit.
    pub(crate) const TRANSCENDENTAL: Traits = Traits(1 << 2);
    /// It has no 64-bit encoding.
    pub(crate) const SHORT_ONLY: Traits = Traits(1 << 3);
    /// It has neither an SDWA nor a DPP form.
    pub(crate) const PLAIN: Traits = Traits(1 << 4);
    /// Its 16-bit result leaves the other half alone on every chip, and it takes `op_sel`.
    pub(crate) const OP_SEL: Traits = Traits(1 << 5);
    /// Each source is a float or a half.
    pub(crate) const MIX: Traits = Traits(1 << 6);
    /// Its result goes to the high half.
    pub(crate) const WRITES_HIGH: Traits = Traits(1 << 7);
    /// It is a vector instruction whose result is an SGPR.
    pub(crate) const SCALAR_RESULT: Traits = Traits(1 << 8);
    /// Its constant bus is one wide on every chip.
    pub(crate) const NARROW_BUS: Traits = Traits(1 << 9);
    /// It is a 64-bit multiply-add.
    pub(crate) const WIDE_MAD: Traits = Traits(1 << 10);
    /// It takes `neg` and `abs` though its sources have no type.
    pub(crate) const SIGN_MODIFIERS: Traits = Traits(1 << 11);
    /// Control does not reach the next instruction.
    pub(crate) const ENDS_FLOW: Traits = Traits(1 << 12);
    /// It is a compare-and-swap.
    pub(crate) const COMPARES: Traits = Traits(1 << 13);
    /// It has no form that returns nothing.
    pub(crate) const ALWAYS_RETURNS: Traits = Traits(1 << 14);
    /// Its 16-bit constant is extended with zeros.
    pub(crate) const UNSIGNED_CONSTANT: Traits = Traits(1 << 15);
    /// Its scalar address is a buffer resource.
    pub(crate) const RESOURCE: Traits = Traits(1 << 16);
    /// It is a minimum, maximum or median of floats.
    pub(crate) const MIN_MAX: Traits = Traits(1 << 17);
    /// It also reads `m0`, as its last use.
    pub(crate) const READS_M0: Traits = Traits(1 << 18);
    /// It may be either half of a dual-issue instruction.
    pub(crate) const DUAL: Traits = Traits(1 << 19);
    /// It may be the second half of a dual-issue instruction.
    pub(crate) const DUAL_SECOND: Traits = Traits(1 << 20);

    pub(super) const fn intersects(self, other: Traits) -> bool {
        self.0 & other.0 != 0
    }
}

const GENERATIONS: usize = 4;
const EVERY_GENERATION: u8 = (1 << GENERATIONS) - 1;

/// The generations from this one on, as a mask.
const fn since(generation: Generation) -> u8 {
    EVERY_GENERATION << generation as u8 & EVERY_GENERATION
}

/// What ties an op to its row. A function stands for the row, which in turn holds the op.
pub(super) struct Link(pub(super) fn() -> Opcode, pub(super) Role);

/// One instruction.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) format: Format,
    pub(super) behaviour: Behaviour,
    pub(super) traits: Traits,
    pub(super) cost: u16,
    /// By generation; empty until `declare` fills in the op's name.
    pub(super) names: [&'static str; GENERATIONS],
    pub(super) generations: u8,
    /// The generations on which it has a 32-bit vector encoding.
    pub(super) short: u8,
    pub(super) feature: Option<Feature>,
    pub(super) twin: Option<fn() -> Opcode>,
    pub(super) tied: Option<u8>,
    pub(super) arity: u8,
    pub(super) sources: [Ty; 4],
    pub(super) classes: [Option<Class>; 4],
    pub(super) result: Ty,
    /// What a generic type in the op's signature stands for.
    pub(super) generic: Ty,
    /// By [`Role`].
    pub(super) ops: [Option<Op>; 3],
}

impl Row {
    pub(super) const fn new(format: Format) -> Row {
        let has_short = matches!(format, Format::Vop1 | Format::Vop2 | Format::Vopc);
        Row {
            format,
            behaviour: Behaviour::Alu,
            traits: Traits(0),
            cost: if format.is_vmem() || matches!(format, Format::Ds) { 4 } else { 1 },
            names: [""; GENERATIONS],
            generations: EVERY_GENERATION,
            short: if has_short { EVERY_GENERATION } else { 0 },
            feature: None,
            twin: None,
            tied: None,
            arity: 0,
            sources: [Ty::Void; 4],
            classes: [None; 4],
            result: Ty::Void,
            generic: Ty::I32,
            ops: [None; 3],
        }
    }

    pub(super) const fn with(mut self, traits: Traits) -> Row {
        self.traits.0 |= traits.0;
        self
    }

    pub(super) const fn does(self, behaviour: Behaviour) -> Row {
        Row { behaviour, ..self }
    }

    pub(super) const fn special(self) -> Row {
        self.does(Behaviour::Special)
    }

    pub(super) const fn commutes(self) -> Row {
        self.with(Traits::COMMUTES)
    }

    /// Names the instruction that means the same with the first two sources swapped.
    pub(super) const fn twin(self, twin: fn() -> Opcode) -> Row {
        Row { twin: Some(twin), ..self }
    }

    /// It runs at a quarter of the full rate or less.
    pub(super) const fn slow(self) -> Row {
        self.costs(4)
    }

    pub(super) const fn costs(self, cost: u16) -> Row {
        Row { cost, ..self }
    }

    /// Its generic type is 64 bits wide.
    pub(super) const fn wide(self) -> Row {
        Row { generic: Ty::I64, ..self }
    }

    pub(super) const fn since(self, first: Generation) -> Row {
        Row { generations: self.generations & since(first), ..self }
    }

    pub(super) const fn before(self, first_without: Generation) -> Row {
        Row { generations: self.generations & !since(first_without), ..self }
    }

    pub(super) const fn except(self, generation: Generation) -> Row {
        Row { generations: self.generations & !(1 << generation as u8), ..self }
    }

    pub(super) const fn needs(self, feature: Feature) -> Row {
        Row { feature: Some(feature), ..self }
    }

    /// It has a 32-bit encoding before this generation only.
    pub(super) const fn short_before(self, generation: Generation) -> Row {
        Row { short: !since(generation) & EVERY_GENERATION, ..self }
    }

    /// It also has a 32-bit encoding from this generation on.
    pub(super) const fn short_since(self, generation: Generation) -> Row {
        Row { short: self.short | since(generation), ..self }
    }

    /// Its name from this generation on.
    pub(super) const fn named(mut self, first: Generation, name: &'static str) -> Row {
        let mut index = first as usize;
        while index < GENERATIONS {
            self.names[index] = name;
            index += 1;
        }
        self
    }

    /// Its name on gfx7 alone.
    pub(super) const fn formerly(mut self, name: &'static str) -> Row {
        self.names[Generation::Gfx7 as usize] = name;
        self
    }

    /// This source shares the result's register, and assembly does not show it.
    pub(super) const fn tied(self, source: u8) -> Row {
        let class = if self.format.is_valu() { Class::Vgpr } else { Class::Scalar };
        Row { tied: Some(source), ..self }.source(source as usize, class)
    }

    pub(super) const fn source(mut self, index: usize, class: Class) -> Row {
        self.classes[index] = Some(class);
        self
    }

    pub(super) const fn op(mut self, role: Role, op: Op) -> Row {
        self.ops[role as usize] = Some(op);
        self
    }

    /// Takes the default name and the operand types from the row's op.
    pub(super) const fn declare(mut self, op: Op) -> Row {
        let mut index = 0;
        while index < GENERATIONS {
            if self.names[index].is_empty() {
                self.names[index] = op.name();
            }
            index += 1;
        }
        self.arity = op.arity() as u8;
        self.result = self.ty(op.signature()[op.arity()]);
        index = 0;
        while index < op.arity() {
            self.sources[index] = self.ty(op.signature()[index]);
            if self.classes[index].is_none() {
                self.classes[index] = Some(self.default_class(self.sources[index]));
            }
            index += 1;
        }
        self.op(Role::Result, op)
    }

    const fn default_class(&self, ty: Ty) -> Class {
        match (self.format, ty) {
            (Format::Sopp | Format::Pseudo, _) => Class::Immediate,
            (Format::Sop | Format::Sopk, Ty::Bit) => Class::Scc,
            (Format::Sop | Format::Sopk, _) => Class::Scalar,
            (_, Ty::Bit) => Class::Mask,
            _ => Class::Any,
        }
    }

    const fn ty(&self, written: TypeExpr) -> Ty {
        let TypeExpr::Exact(exact) = written else { return self.generic };
        let packed = matches!(self.format, Format::Vop3p) && !self.traits.intersects(Traits::MIX);
        match (exact.is_float(), exact.is_int(), exact.scalar_bits()) {
            (true, _, 16) if packed => Ty::F16x2,
            (_, true, 16) if packed => Ty::I16x2,
            (true, _, 16) => Ty::F16,
            (true, _, 32) => Ty::F32,
            (true, ..) => Ty::F64,
            (_, true, 1) => Ty::Bit,
            (_, true, 16) => Ty::I16,
            (_, true, 32) => Ty::I32,
            (_, true, _) => Ty::I64,
            _ => Ty::Void,
        }
    }
}
