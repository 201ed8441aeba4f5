//! Instructions that a user's crate adds to the table.
//!
//! The crate declares an op whose `data` is an [`Instruction`]. This module takes that op, checks
//! that the declaration makes sense, and gives a row like any built-in one, or else the mistake.

use std::sync::LazyLock;

use eggfold_engine::ir::Type;
use eggfold_engine::op::{Commute, Effect, Op, Shape, TypeExpr, Variance};
use eggfold_engine::semantics::{Bits, FloatMode};

use super::row::Row;
use super::{Code, Family, Format, Opcode, Traits};
use crate::target::subtarget::{Feature, Generation};

/// Makes an op a machine instruction, as its `data`.
///
/// It says how the instruction is written and which chips have it. The op gives the rest: the types
/// of the sources and the result, the meaning, the `cost`, and whether it is `commutative`.
///
/// ```
/// # mod eggfold { pub use eggfold_amdgpu as amdgpu; }
/// use eggfold::amdgpu::{Instruction, prelude::*};
///
/// /// The average of each pair of bytes, rounded up where that byte of `round` is odd.
/// #[op(data = Instruction::vop3("v_lerp_u8"), commutative)]
/// fn v_lerp_u8(a: I32, b: I32, round: I32) -> I32 {
///     let byte = |low: u32| {
///         let [a, b] = [a, b].map(|it| it.extract(low, 8).zext(9));
///         (a + b + round.bit(low).zext(9)).extract(1, 8)
///     };
///     byte(24).concat(byte(16)).concat(byte(8)).concat(byte(0))
/// }
/// ```
///
/// The instruction must compute its one result from its sources alone, in each lane for itself. A
/// declaration that makes no sense is an error in each compilation in which a rule offers it.
#[derive(Clone, Copy)]
pub struct Instruction {
    row: Row,
    sources: usize,
}

impl Instruction {
    const fn new(format: Format, sources: usize, mnemonic: &'static str) -> Instruction {
        let row = Row::new(format).named(Generation::Gfx7, mnemonic);
        let traits = if format.is_salu() { Traits::SCC_NONZERO } else { Traits::PLAIN };
        Instruction { row: row.with(traits), sources }
    }

    /// A vector instruction with one source, which has a 32-bit and a 64-bit encoding.
    pub const fn vop1(mnemonic: &'static str) -> Instruction {
        Instruction::new(Format::Vop1, 1, mnemonic)
    }

    /// A vector instruction with two sources, which has a 32-bit and a 64-bit encoding.
    pub const fn vop2(mnemonic: &'static str) -> Instruction {
        Instruction::new(Format::Vop2, 2, mnemonic)
    }

    /// A vector instruction with two or three sources, which has only the 64-bit encoding.
    pub const fn vop3(mnemonic: &'static str) -> Instruction {
        Instruction::new(Format::Vop3, 3, mnemonic)
    }

    /// A scalar instruction with one source. It overwrites `scc`, unless it [keeps](Self::keeps_scc) it.
    pub const fn sop1(mnemonic: &'static str) -> Instruction {
        Instruction::new(Format::Sop, 1, mnemonic)
    }

    /// A scalar instruction with two sources. It overwrites `scc`, unless it [keeps](Self::keeps_scc) it.
    pub const fn sop2(mnemonic: &'static str) -> Instruction {
        Instruction::new(Format::Sop, 2, mnemonic)
    }

    /// Only the chips of this generation and later ones have it.
    pub const fn since(self, first: Generation) -> Instruction {
        Instruction { row: self.row.since(first), ..self }
    }

    /// Only the chips before this generation have it.
    pub const fn before(self, first_without: Generation) -> Instruction {
        Instruction { row: self.row.before(first_without), ..self }
    }

    /// Only the chips with this feature have it. A later call replaces an earlier one.
    pub const fn needs(self, feature: Feature) -> Instruction {
        Instruction { row: self.row.needs(feature), ..self }
    }

    /// It has another mnemonic from this generation on.
    pub const fn renamed(self, first: Generation, mnemonic: &'static str) -> Instruction {
        Instruction { row: self.row.named(first, mnemonic), ..self }
    }

    /// Its opcode number on this generation alone, as AMD's manual lists it for the encoding that it
    /// was declared with. Without one it can be in assembly, but not in a code object.
    pub const fn opcode(mut self, generation: Generation, number: u16) -> Instruction {
        let family = match (self.row.format, self.sources) {
            (Format::Sop, 1) => Family::Sop1,
            (Format::Sop, _) => Family::Sop2,
            (Format::Vop1, _) => Family::Vop1,
            (Format::Vop2, _) => Family::Vop2,
            _ => Family::Vop3,
        };
        self.row.codes[generation as usize] = Some(Code::new(family, number));
        self
    }

    /// It runs on the transcendental unit, whose results some chips must wait for.
    pub const fn transcendental(self) -> Instruction {
        Instruction { row: self.row.with(Traits::TRANSCENDENTAL), ..self }
    }

    /// It is a scalar instruction that leaves `scc` alone. Otherwise the compiler keeps nothing in
    /// `scc` across it, and the simulator sets `scc` to whether the result is nonzero.
    pub const fn keeps_scc(self) -> Instruction {
        let traits = self.row.traits.without(Traits::SCC_NONZERO);
        Instruction { row: Row { traits, ..self.row }, ..self }
    }

    /// Its mnemonic on each generation that has it.
    fn mnemonics(&self) -> impl Iterator<Item = (usize, &'static str)> {
        let all = self.row.names.into_iter().enumerate();
        all.filter(|(generation, _)| self.row.generations >> generation & 1 == 1)
    }

    fn row_for(&self, op: Op) -> Result<Row, String> {
        self.check_mnemonics(op)?;
        self.check_signature(op)?;
        self.check_numbers()?;
        check_meaning(op)?;
        let row = if op.commute() == Commute::Operands { self.row.commutes() } else { self.row };
        Ok(row.costs(op.cost() as u16).declare(op))
    }

    fn check_mnemonics(&self, op: Op) -> Result<(), String> {
        /// The assembler reads these as an encoding or a variant of another instruction.
        const SUFFIXES: [&str; 4] = ["_e32", "_e64", "_dpp", "_sdwa"];
        const MARKS: [&str; 3] = ["v_cmpx_", "v_dual_", "_rtn_"];
        require(self.row.generations != 0, "no generation has it")?;
        let prefix = if self.row.format.is_salu() { "s_" } else { "v_" };
        for (generation, name) in self.mnemonics() {
            let is_word = name.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_'));
            let cause =
                format!("{name:?} is not `{prefix}` and then lowercase letters, digits or `_`");
            require(is_word && name.starts_with(prefix) && name != prefix, &cause)?;
            let is_variant = SUFFIXES.iter().any(|it| name.ends_with(it))
                || MARKS.iter().any(|it| name.contains(it));
            require(!is_variant, &format!("`{name}` names an encoding or a variant"))?;
            let is_same = |(other, theirs): &(Op, &Instruction)| {
                *other != op && theirs.mnemonics().any(|it| it == (generation, name))
            };
            if let Some(other) = declarations().filter(is_same).map(|it| it.0).min() {
                return Err(format!("the op `{other}` is `{name}` too"));
            }
        }
        Ok(())
    }

    /// A greater number would spill into another field, or mean another encoding.
    fn check_numbers(&self) -> Result<(), String> {
        for (generation, code) in self.row.codes.into_iter().enumerate() {
            let Some(Code { family, number, .. }) = code else { continue };
            let limit = match family {
                Family::Vop2 => 62,
                Family::Sop2 => 96,
                Family::Vop1 => 128,
                Family::Sop1 => 256,
                _ if generation == Generation::Gfx7 as usize => 512,
                _ => 1024,
            };
            require(number < limit, &format!("its opcode {number} is not below {limit}"))?;
        }
        Ok(())
    }

    fn check_signature(&self, op: Op) -> Result<(), String> {
        let format = self.row.format;
        let takes = op.arity() == self.sources || format == Format::Vop3 && op.arity() == 2;
        let count = ["1 source", "2 sources", "2 or 3 sources"][self.sources - 1];
        require(takes, &format!("its encoding takes {count}, not {}", op.arity()))?;
        let (types, names): (&[Type], _) = match format.is_salu() {
            true => (&[Type::I32, Type::I64], "`I32` or `I64`"),
            false => (
                &[Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64],
                "an integer or a float of 16, 32 or 64 bits",
            ),
        };
        let is_allowed = |ty: &TypeExpr| matches!(ty, TypeExpr::Exact(ty) if types.contains(ty));
        let cause = format!("its result and each source must be {names}");
        require(op.signature().iter().all(is_allowed), &cause)?;
        let can_commute = op.arity() > 1 && op.signature()[0] == op.signature()[1];
        require(
            op.commute() == Commute::Never || op.commute() == Commute::Operands && can_commute,
            "only two sources of one type can commute",
        )?;
        let is_scalar_transcendental =
            format.is_salu() && self.row.traits.intersects(Traits::TRANSCENDENTAL);
        require(!is_scalar_transcendental, "only a vector instruction can be transcendental")
    }
}

fn check_meaning(op: Op) -> Result<(), String> {
    let is_plain = op.effect() == Effect::Pure
        && op.shape() == Shape::Lanewise
        && op.variance() == Variance::Inherited
        && !(0..op.arity()).any(|index| op.is_immediate(index));
    require(is_plain, "it can have no `effect`, `shape`, `variance`, `immediates` or `results`")?;
    let exact = |ty: &TypeExpr| if let TypeExpr::Exact(ty) = *ty { ty } else { Type::I32 };
    let mut types: Vec<Type> = op.signature().iter().map(exact).collect();
    let result = types.pop().unwrap_or(Type::I32);
    let mut zeros: Vec<Bits> = types.iter().map(|ty| Bits::new(ty.scalar_bits(), 0)).collect();
    let value = op.compute(&mut zeros, result, FloatMode::default());
    let width = value.ok_or("it needs a meaning, without `hides_poison`")?.width();
    require(
        width == result.scalar_bits(),
        &format!("its meaning gives {width} bits for `{result}`"),
    )
}

fn require(holds: bool, cause: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(cause.to_owned()) }
}

fn declarations() -> impl Iterator<Item = (Op, &'static Instruction)> {
    Op::all().filter_map(|op| Some((op, op.data()?)))
}

/// Each op that is declared as an instruction, with its row or what is wrong with it.
static ROWS: LazyLock<Vec<(Op, Result<Row, String>)>> =
    LazyLock::new(|| declarations().map(|(op, it)| (op, it.row_for(op))).collect());

/// The instruction that a user's op declares, or what is wrong with the declaration. It is `None`
/// for an op whose `data` is not an [`Instruction`].
pub(crate) fn declared(op: Op) -> Option<Result<Opcode, &'static str>> {
    op.data::<Instruction>()?;
    let (_, row) = ROWS.iter().find(|it| it.0 == op)?;
    Some(row.as_ref().map(Opcode).map_err(String::as_str))
}

impl std::fmt::Debug for Instruction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Instruction").field(&self.row.names[0]).finish()
    }
}
