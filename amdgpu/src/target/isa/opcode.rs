//! [`Opcode`], the handle by which passes refer to a row of the instruction table. It answers their
//! questions about an instruction on a given chip: its name, operand classes, encodings, modifiers
//! and cost.

use std::fmt;
use std::hash::{Hash, Hasher};

use std::sync::LazyLock;

use eggfold_engine::op::Op;

use super::matrix::Matrix;
use super::row::{Exception, Link, Row};
use super::table::*;
use super::{Behaviour, Class, Code, Family, Format, Traits, Ty, declared};
use crate::target::subtarget::{Feature, Generation, Subtarget};

/// A machine instruction, in all of its encodings.
#[derive(Clone, Copy)]
pub(crate) struct Opcode(pub(super) &'static Row);

/// What an op is of its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub(crate) enum Role {
    /// Its first def.
    Result,
    /// Its second def: a carry, a scale mask or `scc`.
    Second,
    /// Its first def when the `clamp` modifier saturates an integer.
    Clamped,
}

impl Opcode {
    /// The copy that [`Inst::copy`](crate::target::mir::Inst::copy) makes.
    pub(crate) const COPY: Opcode = pseudo_copy::OPCODE;
    /// The definition without a value.
    pub(crate) const UNDEF: Opcode = pseudo_undef::OPCODE;

    /// The instruction that an op belongs to.
    #[inline]
    pub(crate) fn of(op: Op) -> Option<Opcode> {
        Opcode::with_role(op).map(|(opcode, _)| opcode)
    }

    /// The instruction that an op belongs to, and which of its results the op stands for.
    #[inline]
    pub(crate) fn with_role(op: Op) -> Option<(Opcode, Role)> {
        static BY_OP: LazyLock<Vec<Option<(Opcode, Role)>>> = LazyLock::new(|| {
            let row = |op: Op| match op.data() {
                Some(Link(opcode, role)) => Some((opcode(), *role)),
                None => Some((declared(op)?.ok()?, Role::Result)),
            };
            Op::all().map(row).collect()
        });
        BY_OP[op.index()]
    }

    /// Every row, in no particular order.
    pub(crate) fn all() -> impl Iterator<Item = Opcode> {
        let rows = Op::all().filter_map(Opcode::with_role);
        rows.filter(|(_, role)| *role == Role::Result).map(|(opcode, _)| opcode)
    }

    /// Whether the table has it, and not a user's crate.
    pub(crate) fn is_built_in(self) -> bool {
        self.op(Role::Result).is_some_and(|op| op.data::<Link>().is_some())
    }

    /// Its op in this role.
    #[inline]
    pub(crate) fn op(self, role: Role) -> Option<Op> {
        self.0.ops[role as usize]
    }

    /// Its mnemonic on a chip, without the suffix of an encoding.
    #[inline]
    pub(crate) fn name(self, subtarget: &Subtarget) -> &'static str {
        self.exception(subtarget)
            .map_or(self.0.names[subtarget.generation() as usize], |it| it.name)
    }

    /// Its mnemonics from gfx9 up to a chip. Some of gfx7 have meant other instructions since.
    pub(crate) fn former_names(self, subtarget: &Subtarget) -> impl Iterator<Item = &'static str> {
        let names = self.0.names.iter().copied().take(subtarget.generation() as usize + 1);
        names.skip(Generation::Gfx9 as usize).chain(self.0.exception.map(|it| it.name))
    }

    #[inline]
    fn exception(self, subtarget: &Subtarget) -> Option<&'static Exception> {
        self.0.exception.filter(|it| subtarget.has(it.feature))
    }

    /// Its opcode number on a chip. A user's instruction may lack one.
    #[inline]
    pub(crate) fn code(self, subtarget: &Subtarget) -> Option<Code> {
        let usual = self.0.codes[subtarget.generation() as usize];
        self.exception(subtarget).map(|it| it.code).or(usual)
    }

    /// Whether the chip has it.
    #[inline]
    pub(crate) fn exists_on(self, subtarget: &Subtarget) -> bool {
        self.0.generations >> subtarget.generation() as u8 & 1 == 1
            && self.0.feature.is_none_or(|feature| subtarget.has(feature))
            && self.0.dropped_with.is_none_or(|feature| !subtarget.has(feature))
    }

    /// Its family of encodings.
    #[inline]
    pub(crate) fn format(self) -> Format {
        self.0.format
    }

    /// What it does.
    #[inline]
    pub(crate) fn behaviour(self) -> Behaviour {
        self.0.behaviour
    }

    /// Its shape, if it multiplies matrices.
    #[inline]
    pub(crate) fn matrix(self) -> Option<&'static Matrix> {
        if let Behaviour::Matrix(matrix) = self.0.behaviour { Some(matrix) } else { None }
    }

    /// Whether it has a property.
    #[inline]
    pub(crate) fn has(self, traits: Traits) -> bool {
        self.0.traits.intersects(traits)
    }

    /// Its rough cost, where a plain addition costs 1.
    pub(crate) fn cost(self) -> u32 {
        self.0.cost.into()
    }

    /// The number of its op's operands, which are the first uses of an ALU instruction.
    #[inline]
    pub(crate) fn arity(self) -> usize {
        self.0.arity.into()
    }

    /// The type of an ALU source. Beyond the op's operands comes the old value of a tied result,
    /// which has the result's type.
    #[inline]
    pub(crate) fn source_type(self, index: usize) -> Ty {
        if index < self.arity() { self.0.sources[index] } else { self.0.result }
    }

    /// What an ALU source may be, in the most general encoding.
    #[inline]
    pub(crate) fn source_class(self, index: usize) -> Class {
        let beyond = if self.has(Traits::READS_M0) { Class::Scalar } else { Class::Vgpr };
        self.0.classes.get(index).copied().flatten().unwrap_or(beyond)
    }

    /// The type of an ALU result.
    #[inline]
    pub(crate) fn result_type(self) -> Ty {
        self.0.result
    }

    /// What an ALU instruction's first def is: `Vgpr`, `Accumulator`, `Scalar`, `Mask` or `Scc`.
    #[inline]
    pub(crate) fn result_class(self) -> Class {
        match (self.format().is_valu(), self.0.result) {
            (true, Ty::Bit) => Class::Mask,
            (true, _) if self.has(Traits::ACCUMULATOR_RESULT) => Class::Accumulator,
            (true, _) if !self.has(Traits::SCALAR_RESULT) => Class::Vgpr,
            (false, Ty::Bit) => Class::Scc,
            _ => Class::Scalar,
        }
    }

    /// Whether its last def is `scc`.
    #[inline]
    pub(crate) fn writes_scc(self) -> bool {
        self.format().is_salu()
            && (self.has(Traits::SCC_NONZERO)
                || self.0.result == Ty::Bit
                || self.op(Role::Second).is_some())
    }

    /// Whether its second def is a lane mask.
    #[inline]
    pub(crate) fn writes_carry(self) -> bool {
        self.format().is_valu() && self.op(Role::Second).is_some()
    }

    /// The source that shares the result's register.
    #[inline]
    pub(crate) fn tied_source(self) -> Option<usize> {
        self.0.tied.map(usize::from)
    }

    /// The instruction that means the same with the first two sources swapped; often itself.
    #[inline]
    pub(crate) fn commuted(self) -> Option<Opcode> {
        if self.has(Traits::COMMUTES) { Some(self) } else { self.0.twin.map(|twin| twin()) }
    }

    /// Whether it stands for a call or for inline assembly.
    #[inline]
    pub(crate) fn is_site(self) -> bool {
        self.format() == Format::Pseudo
            && [pseudo_call::OPCODE, pseudo_assembly::OPCODE, pseudo_early_assembly::OPCODE]
                .contains(&self)
    }

    /// Whether control does not reach the next instruction.
    #[inline]
    pub(crate) fn ends_flow(self) -> bool {
        self.has(Traits::ENDS_FLOW)
    }

    /// Whether it has a 32-bit vector encoding, which takes a literal first source on every chip.
    #[inline]
    pub(crate) fn has_e32(self, subtarget: &Subtarget) -> bool {
        self.0.short >> subtarget.generation() as u8 & 1 == 1
            && self.exception(subtarget).is_none_or(|it| it.code.family != Family::Vop3)
    }

    fn has_lane_forms(self) -> bool {
        let narrow = |ty: &Ty| ty.bits() <= 32;
        !self.has(Traits::PLAIN) && narrow(&self.0.result) && self.0.sources.iter().all(narrow)
    }

    /// Whether it has an SDWA form.
    pub(crate) fn has_sdwa(self, subtarget: &Subtarget) -> bool {
        subtarget.has(Feature::Sdwa)
            && self.has_e32(subtarget)
            && self.has_lane_forms()
            && self.0.tied.is_none()
            && self.format() != Format::Vop3
    }

    /// Whether it can read a part of a register as this source, without needing a mask in `vcc`.
    pub(crate) fn reads_parts(self, index: usize, subtarget: &Subtarget) -> bool {
        self.format().is_valu()
            && self.matrix().is_none()
            && self.has_sdwa(subtarget)
            && index < self.arity()
            && self.arity() <= 2
            && !self.writes_carry()
    }

    /// Whether it has a DPP form that is based on its 32-bit encoding.
    pub(crate) fn has_dpp(self, subtarget: &Subtarget) -> bool {
        subtarget.has(Feature::Dpp)
            && self.has_e32(subtarget)
            && self.has_lane_forms()
            && matches!(self.format(), Format::Vop1 | Format::Vop2)
    }

    /// Whether a source takes `neg`.
    #[inline]
    pub(crate) fn takes_neg(self, source: usize) -> bool {
        let ty = self.source_type(source);
        self.format().is_valu()
            && source < self.arity()
            && !self.has(Traits::SHORT_ONLY)
            && self.tied_source() != Some(source)
            && (ty.is_float() || self.has(Traits::SIGN_MODIFIERS) && ty != Ty::Bit)
    }

    /// Whether a source takes `abs`.
    #[inline]
    pub(crate) fn takes_abs(self, source: usize) -> bool {
        self.takes_neg(source) && !self.source_type(source).is_packed() && !self.writes_carry()
    }

    /// Whether it takes `clamp`.
    pub(crate) fn takes_clamp(self, subtarget: &Subtarget) -> bool {
        let saturates = self.op(Role::Clamped).is_some()
            && subtarget.has(Feature::IntegerClamp)
            && !self.has(Traits::SATURATES_BY_MODE);
        // On gfx7 the second result's field takes the place of that bit.
        let has_bit = !self.writes_carry() || subtarget.generation() > Generation::Gfx7;
        let is_float = self.0.result.is_float() && self.format().is_valu();
        saturates || has_bit && is_float && !self.has(Traits::SHORT_ONLY)
    }

    /// Whether it takes an output modifier.
    pub(crate) fn takes_omod(self) -> bool {
        self.0.result.is_float()
            && self.format().is_valu()
            && self.format() != Format::Vop3p
            && !self.has(Traits::SHORT_ONLY)
            && !self.has(Traits::OP_SEL)
    }

    /// Whether its 64-bit encoding takes a literal, on chips where any does.
    pub(crate) fn takes_literal(self) -> bool {
        let names_lane = self == v_readlane_b32::OPCODE || self == v_writelane_b32::OPCODE;
        !self.has(Traits::MIX) && !names_lane
    }

    /// Whether it takes `op_sel`.
    pub(crate) fn takes_op_sel(self) -> bool {
        self.format() == Format::Vop3p && self.arity() > 1 && !self.has(Traits::DOT)
            || self.has(Traits::OP_SEL)
    }

    /// How many different SGPRs and literals it may read.
    #[inline]
    pub(crate) fn constant_bus_limit(self, subtarget: &Subtarget) -> u32 {
        if self.has(Traits::NARROW_BUS) { 1 } else { subtarget.constant_bus_limit() }
    }

    /// Whether its 16-bit result clears the high half of the register. Otherwise that half stays.
    pub(crate) fn zeroes_high_half(self, subtarget: &Subtarget) -> bool {
        subtarget.has(Feature::ZeroesHighHalf) && !self.takes_op_sel()
    }
}

impl PartialEq for Opcode {
    #[inline]
    fn eq(&self, other: &Opcode) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Opcode {}

/// By address, which differs from run to run: never iterate over a hash table of opcodes.
impl Hash for Opcode {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.names[Generation::Gfx9 as usize])
    }
}

macro_rules! mask_ops {
    ($($field:ident: $narrow:ident $wide:ident,)*) => {
        /// The scalar instructions that work on a whole lane mask.
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub(crate) struct MaskOps {
            $(
                #[doc = concat!("`", stringify!($narrow), "` or `", stringify!($wide), "`.")]
                pub $field: Opcode,
            )*
        }

        impl MaskOps {
            /// Those for the chip's wave size.
            pub(crate) fn new(subtarget: &Subtarget) -> &'static MaskOps {
                match subtarget.wave_size() {
                    32 => &MaskOps { $($field: $narrow::OPCODE,)* },
                    _ => &MaskOps { $($field: $wide::OPCODE,)* },
                }
            }

            /// The one of these that does what a 64-bit instruction does, if that is logic on masks.
            pub(crate) fn like(&self, wide: Opcode) -> Option<Opcode> {
                [$(($wide::OPCODE, self.$field),)*].iter().find(|it| it.0 == wide).map(|it| it.1)
            }
        }
    };
}

mask_ops! {
    cselect: s_cselect_b32 s_cselect_b64,
    not: s_not_b32 s_not_b64,
    and: s_and_b32 s_and_b64,
    or: s_or_b32 s_or_b64,
    xor: s_xor_b32 s_xor_b64,
    andn2: s_andn2_b32 s_andn2_b64,
    orn2: s_orn2_b32 s_orn2_b64,
    nand: s_nand_b32 s_nand_b64,
    nor: s_nor_b32 s_nor_b64,
    xnor: s_xnor_b32 s_xnor_b64,
    and_saveexec: s_and_saveexec_b32 s_and_saveexec_b64,
}
