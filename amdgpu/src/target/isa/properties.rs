//! The enums and flags with which the instruction table describes an instruction: its encoding
//! format, operand classes, behaviour and traits. Rows set them, and the passes, the verifier and
//! the simulator read them.

use eggfold_engine::semantics::Bits;

use super::matrix::Matrix;

/// A family of encodings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// A product of matrices, in the encoding of packed math.
    Matrix,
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
        matches!(
            self,
            Format::Vop1
                | Format::Vop2
                | Format::Vopc
                | Format::Vop3
                | Format::Vop3p
                | Format::Matrix
        )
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
pub(crate) enum Class {
    /// A VGPR, an SGPR or a constant.
    Any,
    /// A VGPR.
    Vgpr,
    /// An accumulator register.
    Accumulator,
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
    /// It loads, and each lane writes that to its place in LDS, after `m0` and the offset. The slot
    /// of the data holds `m0`.
    ToLds {
        /// How much.
        bytes: u8,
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
    /// It multiplies matrices, in all lanes whatever `exec` is.
    Matrix(&'static Matrix),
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

    /// Its floats come in pairs, each in two registers.
    pub(crate) const PACKED_F32: Traits = Traits(1 << 31);
    /// Its result is an accumulator register.
    pub(crate) const ACCUMULATOR_RESULT: Traits = Traits(1 << 30);
    /// It acts on a cache, and takes a scope as a memory instruction does.
    pub(crate) const SCOPED: Traits = Traits(1 << 29);
    /// Its last source is a table of truth values, which assembly writes as a modifier.
    pub(crate) const TRUTH_TABLE: Traits = Traits(1 << 28);

    /// Its last source says which factors are signed, which assembly writes as `neg_lo`.
    pub(crate) const SIGNS: Traits = Traits(1 << 27);
    /// It saturates if the mode register says so, and has no `clamp` for that.
    pub(crate) const SATURATES_BY_MODE: Traits = Traits(1 << 26);
    /// It is a dot product.
    pub(crate) const DOT: Traits = Traits(1 << 25);
    /// Its defs are two VGPRs, and its uses the same two in the other order.
    pub(crate) const SWAPS: Traits = Traits(1 << 24);

    pub(super) const NONE: Traits = Traits(0);

    pub(super) const fn union(self, other: Traits) -> Traits {
        Traits(self.0 | other.0)
    }

    pub(super) const fn without(self, other: Traits) -> Traits {
        Traits(self.0 & !other.0)
    }

    pub(super) const fn intersects(self, other: Traits) -> bool {
        self.0 & other.0 != 0
    }
}
