//! The constant operands of control instructions that are made of bit fields, such as the counts of
//! `s_waitcnt`. Each type here converts between its fields and the operand's bits.

/// Bits of a hardware register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HardwareField {
    /// The register's number.
    pub register: u8,
    /// The lowest bit.
    pub offset: u8,
    /// How many bits.
    pub width: u8,
}

impl HardwareField {
    /// The whole mode register.
    pub(crate) const MODE: HardwareField = HardwareField::whole(1);
    /// The bit of it that makes conversions to 8-bit floats saturate.
    pub(crate) const SATURATES: HardwareField = HardwareField { register: 1, offset: 23, width: 1 };
    /// The halves of the scratch base.
    pub(crate) const FLAT_SCRATCH: [HardwareField; 2] =
        [HardwareField::whole(20), HardwareField::whole(21)];

    /// All of a register.
    pub(crate) const fn whole(register: u8) -> HardwareField {
        HardwareField { register, offset: 0, width: 32 }
    }

    /// The constant operand that names it.
    pub(crate) const fn bits(self) -> u64 {
        self.register as u64 | (self.offset as u64) << 6 | (self.width as u64 - 1) << 11
    }

    /// The field that a constant operand names.
    pub(crate) const fn from_bits(bits: u64) -> HardwareField {
        let (offset, width) = ((bits >> 6 & 31) as u8, (bits >> 11 & 31) as u8 + 1);
        HardwareField { register: (bits & 63) as u8, offset, width }
    }
}

/// The operands of `s_sendmsg` and `s_sendmsg_rtn_b32`.
pub(crate) struct Message;

impl Message {
    /// Interrupts the host.
    pub(crate) const INTERRUPT: u64 = 1;
    /// Frees the wave's VGPRs while its last stores complete.
    pub(crate) const DEALLOC_VGPRS: u64 = 3;
    /// Asks for the number of the queue's doorbell.
    pub(crate) const GET_DOORBELL: u64 = 128;
}

/// How many operations `s_waitcnt` lets stay outstanding, on each counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counts {
    /// Vector memory.
    pub vm: u8,
    /// Exports.
    pub exp: u8,
    /// LDS and scalar memory.
    pub lgkm: u8,
}

impl Counts {
    /// The count that waits for nothing.
    pub(crate) const ANY: u8 = u8::MAX;
    /// Waits for nothing.
    pub(crate) const NONE: Counts = Counts { vm: Counts::ANY, exp: Counts::ANY, lgkm: Counts::ANY };

    /// The constant operand that stands for it, which is the same on every chip.
    pub(crate) const fn bits(self) -> u64 {
        u32::from_le_bytes([self.vm, self.exp, self.lgkm, 0]) as u64
    }

    /// What a constant operand stands for.
    pub(crate) const fn from_bits(bits: u64) -> Counts {
        let [vm, exp, lgkm, ..] = bits.to_le_bytes();
        Counts { vm, exp, lgkm }
    }
}

/// A field of the operand of `s_waitcnt_depctr`. Where it is zero, the instruction waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dependency(u16);

impl Dependency {
    /// The operand that waits for nothing.
    pub(crate) const NO_WAIT: u64 = 0xffff;
    /// All results in VGPRs.
    pub(crate) const VECTOR_RESULTS: Dependency = Dependency(0xf000);
    /// The scalar ALU's results in SGPRs.
    pub(crate) const SCALAR_RESULTS: Dependency = Dependency(0x0001);
    /// The vector ALU's results in `vcc`.
    pub(crate) const VECTOR_VCC: Dependency = Dependency(0x0002);
    /// The vector ALU's results in other SGPRs.
    pub(crate) const VECTOR_SGPRS: Dependency = Dependency(0x0e00);

    /// Its bits of the operand.
    pub(crate) const fn field(self) -> u64 {
        self.0 as u64
    }

    /// The operand that waits for this alone.
    pub(crate) const fn operand(self) -> u64 {
        Dependency::NO_WAIT & !self.0 as u64
    }

    pub(crate) const fn is_awaited_by(self, operand: u64) -> bool {
        operand & self.0 as u64 == 0
    }
}

/// The operand of `s_delay_alu`: what the next instruction waits for, and perhaps a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Delay {
    pub(crate) first: u8,
    /// How many instructions after the first it applies, and its dependency.
    pub(crate) second: Option<(u8, u8)>,
}

impl Delay {
    /// The most instructions by which the second may follow the first.
    pub(crate) const FURTHEST: u8 = 5;

    /// The code for the result of the vector instruction, or the transcendental one, so many back.
    pub(crate) fn dependency(is_transcendental: bool, distance: u32) -> Option<u8> {
        let (base, most) = if is_transcendental { (4, 3) } else { (0, 4) };
        (1..=most).contains(&distance).then(|| base + distance as u8)
    }

    pub(crate) fn bits(self) -> u64 {
        let (skip, second) = self.second.unwrap_or_default();
        u64::from(self.first) | u64::from(skip) << 4 | u64::from(second) << 7
    }
}
