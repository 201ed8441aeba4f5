//! What a row of the table holds, and the builder that rows are written with. A row starts from an
//! encoding format, and each `const` method adds one fact, such as the generations that have it or
//! its name on one of them.

use eggfold_engine::op::{Op, TypeExpr};

use super::codes::Codes;
use super::{Behaviour, Class, Code, Format, Opcode, Role, Traits, Ty};
use crate::target::subtarget::{Feature, Generation};

pub(super) const GENERATIONS: usize = 5;
const EVERY_GENERATION: u8 = (1 << GENERATIONS) - 1;

/// The generations from this one on, as a mask.
const fn since(generation: Generation) -> u8 {
    EVERY_GENERATION << generation as u8 & EVERY_GENERATION
}

/// The `data` of an instruction's op. The op and the row refer to each other, and constants cannot,
/// so a function gives the row.
pub(super) struct Link(pub(super) fn() -> Opcode, pub(super) Role);

/// How the chips with a feature spell an instruction, where that is not their generation's way.
#[derive(Clone, Copy)]
pub(super) struct Exception {
    pub(super) feature: Feature,
    pub(super) name: &'static str,
    pub(super) code: Code,
}

/// One instruction.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) format: Format,
    pub(super) behaviour: Behaviour,
    pub(super) traits: Traits,
    pub(super) cost: u16,
    /// By generation; empty until `declare` fills in the op's name.
    pub(super) names: [&'static str; GENERATIONS],
    pub(super) codes: Codes,
    pub(super) generations: u8,
    /// The generations on which it has a 32-bit vector encoding.
    pub(super) short: u8,
    pub(super) feature: Option<Feature>,
    /// The chips with this feature lack it.
    pub(super) dropped_with: Option<Feature>,
    pub(super) exception: Option<&'static Exception>,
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
            traits: Traits::NONE,
            cost: if format.is_vmem() || matches!(format, Format::Ds) { 4 } else { 1 },
            names: [""; GENERATIONS],
            codes: [None; GENERATIONS],
            generations: EVERY_GENERATION,
            short: if has_short { EVERY_GENERATION } else { 0 },
            feature: None,
            dropped_with: None,
            exception: None,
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

    pub(super) const fn with(self, traits: Traits) -> Row {
        Row { traits: self.traits.union(traits), ..self }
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

    pub(super) const fn unless(self, feature: Feature) -> Row {
        Row { dropped_with: Some(feature), ..self }
    }

    pub(super) const fn but(self, exception: &'static Exception) -> Row {
        Row { exception: Some(exception), ..self }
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

    pub(super) const fn numbered(self, codes: Codes) -> Row {
        Row { codes, ..self }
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
        // The controls of a matrix instruction become modifiers.
        self.arity = op.arity() as u8 - matches!(self.format, Format::Matrix) as u8;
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
            (true, _, 32) if self.traits.intersects(Traits::PACKED_F32) => Ty::F32x2,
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
