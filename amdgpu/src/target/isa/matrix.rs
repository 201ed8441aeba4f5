//! What a matrix instruction computes: `D = A * B + C`, with each matrix spread over the registers
//! of a whole wave.
//!
//! A [`Matrix`] has the shape and the types that an instruction's row gives, and an [`Arrangement`]
//! says where a chip keeps each element. [`Matrix::multiply`] takes the dwords of the three sources
//! and gives those of the result. The interpreter and the simulator both call it.

use eggfold_engine::semantics::Bits;

use crate::target::subtarget::{Feature, Generation, Subtarget};

/// The type of a matrix's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    F32,
    /// A float of whose fraction only ten bits count.
    Xf32,
    F16,
    Bf16,
    /// Four bits of exponent and three of fraction.
    Fp8,
    /// Five and two.
    Bf8,
    I32,
    I8,
    I4,
}

/// The shape and the types of one instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matrix {
    /// The result has this many rows, and as many columns.
    pub(crate) size: u32,
    /// The number of products in each of its elements.
    pub(crate) depth: u32,
    /// How many independent products it computes.
    pub(crate) blocks: u32,
    /// Those of A, of B, and of C and D.
    pub(crate) elements: [Element; 3],
    /// How many times four cycles it takes on CDNA 2 and on later chips. RDNA's have none.
    pub(crate) passes: Option<[u8; 2]>,
}

/// How a family of chips spreads matrices over lanes and registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arrangement {
    Cdna,
    /// With this many lanes. Each run of 16 has all of A and B, and each sum has a register.
    Rdna3(u32),
    /// With this many lanes. Each element is there once.
    Rdna4(u32),
}

/// The fields that change what an instruction reads and writes. They are a constant operand of its
/// op, and the `offset` of its machine instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Controls(pub(crate) u32);

/// A field of [`Controls`]: its lowest bit and its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Control(pub(crate) u32, pub(crate) u32);

impl Control {
    /// `cbsz`: the blocks share their A in groups of two to this power.
    pub(crate) const GROUP: Control = Control(0, 3);
    /// `abid`: the block of each group whose A that is.
    pub(crate) const SHARED_BLOCK: Control = Control(3, 4);
    /// `blgp`: a pattern by which lanes take their B from others.
    pub(crate) const LANE_PATTERN: Control = Control(7, 3);
    /// On RDNA, the integers of A are signed.
    pub(crate) const SIGNED_A: Control = Control(10, 1);
    pub(crate) const SIGNED_B: Control = Control(11, 1);
    /// On RDNA 3, 16-bit sums are in the high halves of their registers.
    pub(crate) const HIGH_HALF: Control = Control(12, 1);
    /// On RDNA, integer sums saturate.
    pub(crate) const CLAMP: Control = Control(13, 1);
}

impl Controls {
    pub(crate) fn get(self, Control(low, width): Control) -> u32 {
        self.0 >> low & ((1 << width) - 1)
    }

    /// With as many bits of `value` as the field has added to it.
    pub(crate) fn with(self, Control(low, width): Control, value: u32) -> Controls {
        Controls(self.0 | (value & ((1 << width) - 1)) << low)
    }
}

impl Arrangement {
    pub(crate) fn of(subtarget: &Subtarget) -> Arrangement {
        match subtarget.generation() {
            Generation::Gfx11 => Arrangement::Rdna3(subtarget.wave_size()),
            Generation::Gfx12 => Arrangement::Rdna4(subtarget.wave_size()),
            _ => Arrangement::Cdna,
        }
    }

    pub(crate) fn lanes(self) -> u32 {
        match self {
            Arrangement::Cdna => 64,
            Arrangement::Rdna3(lanes) | Arrangement::Rdna4(lanes) => lanes,
        }
    }
}

impl Element {
    fn bits(self) -> u32 {
        match self {
            Element::F32 | Element::Xf32 | Element::I32 => 32,
            Element::F16 | Element::Bf16 => 16,
            Element::Fp8 | Element::Bf8 | Element::I8 => 8,
            Element::I4 => 4,
        }
    }

    /// The number that these bits stand for. A double holds each exactly.
    fn value(self, bits: u32, is_signed: bool, has_unsigned_zero: bool) -> f64 {
        let spare = 32 - self.bits();
        match self {
            Element::F32 => f32::from_bits(bits).into(),
            Element::Xf32 => f32::from_bits(bits & !0x1fff).into(),
            Element::Bf16 => f32::from_bits(bits << 16).into(),
            Element::Fp8 | Element::Bf8 if has_unsigned_zero && bits == 0x80 => f64::NAN,
            Element::Fp8 if has_unsigned_zero => finite(bits, 4, 3, 8),
            Element::Bf8 if has_unsigned_zero => finite(bits, 5, 2, 16),
            Element::Fp8 if bits & 0x7f == 0x7f => f64::NAN,
            Element::Fp8 => finite(bits, 4, 3, 7),
            Element::Bf8 => Element::F16.value(bits << 8, false, false),
            Element::F16 if bits & 0x7fff > 0x7c00 => f64::NAN,
            Element::F16 if bits & 0x7fff == 0x7c00 => finite(bits, 5, 10, 15) * f64::INFINITY,
            Element::F16 => finite(bits, 5, 10, 15),
            _ if is_signed => ((bits << spare) as i32 >> spare).into(),
            _ => bits.into(),
        }
    }

    /// The bits of the nearest sum.
    fn rounded(self, sum: f64, saturates: bool) -> u32 {
        let single = (sum as f32).to_bits();
        match self {
            Element::I32 if saturates => sum as i32 as u32,
            Element::I32 => sum as i64 as u32,
            Element::F16 => Bits::float(16, sum).known().unwrap_or_default() as u32,
            Element::Bf16 if sum.is_nan() => 0x7fc0,
            Element::Bf16 => (single + 0x7fff + (single >> 16 & 1)) >> 16,
            _ if sum.is_nan() => f32::NAN.to_bits(),
            _ => single,
        }
    }
}

/// The value of a float with fields of these widths, none of whose exponents is special.
fn finite(bits: u32, exponent_bits: u32, fraction_bits: u32, bias: i32) -> f64 {
    let exponent = bits >> fraction_bits & ((1 << exponent_bits) - 1);
    let significand = bits & ((1 << fraction_bits) - 1) | u32::from(exponent > 0) << fraction_bits;
    let scale = 2f64.powi(exponent.max(1) as i32 - bias - fraction_bits as i32);
    let sign = if bits >> (exponent_bits + fraction_bits) & 1 == 1 { -1.0 } else { 1.0 };
    sign * f64::from(significand) * scale
}

/// Where an element is: its lane, and its lowest bit in that lane's registers.
type Place = (u32, u32);

/// How one run of an instruction reads its operands.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub(crate) arrangement: Arrangement,
    pub(crate) controls: Controls,
    /// See [`Feature::UnsignedZeroFp8`].
    pub(crate) has_unsigned_zero: bool,
}

impl Matrix {
    /// The fields that it has, in the order of its intrinsic's operands.
    pub(crate) fn controls(&self) -> &'static [Control] {
        match self.elements[2] {
            _ if self.passes.is_some() => {
                &[Control::GROUP, Control::SHARED_BLOCK, Control::LANE_PATTERN]
            }
            Element::I32 => &[Control::SIGNED_A, Control::SIGNED_B, Control::CLAMP],
            Element::F16 | Element::Bf16 => &[Control::HIGH_HALF],
            _ => &[],
        }
    }

    /// Whether it can have these controls.
    pub(crate) fn takes(&self, controls: Controls, arrangement: Arrangement) -> bool {
        let keep = |kept: Controls, &field| kept.with(field, controls.get(field));
        let group = 1 << controls.get(Control::GROUP);
        self.controls().iter().fold(Controls(0), keep) == controls
            && group <= self.blocks
            && controls.get(Control::SHARED_BLOCK) < group
            && (controls.get(Control::HIGH_HALF) == 0
                || matches!(arrangement, Arrangement::Rdna3(_)))
    }

    /// How many times four cycles it keeps a chip's matrix unit busy, on CDNA.
    pub(crate) fn passes_on(&self, subtarget: &Subtarget) -> u8 {
        self.passes.map_or(0, |passes| passes[usize::from(subtarget.has(Feature::Cdna3Mfma))])
    }

    /// Whether its factors are whole floats. From CDNA 3 on, those run on the vector unit.
    pub(crate) fn is_single_precision(&self) -> bool {
        self.elements[0] == Element::F32
    }

    /// Whether each sum fills a register, so that any inline constant can stand for all of C.
    pub(crate) fn has_dword_sums(&self) -> bool {
        self.elements[2].bits() == 32
    }

    /// How many elements of a row of A, or of a column of B, lie side by side in one lane.
    fn run(&self, arrangement: Arrangement) -> u32 {
        match arrangement {
            Arrangement::Cdna => self.depth * self.size * self.blocks / 64,
            Arrangement::Rdna3(_) => self.depth,
            Arrangement::Rdna4(lanes) => {
                (self.depth * 16 / lanes).max(32 / self.elements[0].bits())
            }
        }
    }

    /// The bits from one sum in a lane to the next.
    fn stride(&self, arrangement: Arrangement) -> u32 {
        if let Arrangement::Rdna4(_) = arrangement { self.elements[2].bits() } else { 32 }
    }

    /// The number of registers in A, in B, and in C and D.
    pub(crate) fn registers(&self, arrangement: Arrangement) -> [u8; 3] {
        let factor = self.run(arrangement) * self.elements[0].bits() / 32;
        let sums = self.size * self.size * self.blocks / arrangement.lanes();
        [factor, factor, sums * self.stride(arrangement) / 32].map(|count| count as u8)
    }

    /// Where element `k` of a row of A or a column of B is.
    fn factor_place(&self, arrangement: Arrangement, block: u32, line: u32, k: u32) -> Place {
        let run = self.run(arrangement);
        (line + self.size * (block + self.blocks * (k / run)), k % run * self.elements[0].bits())
    }

    /// Where an element of C or D is.
    fn sum_place(&self, reading: Reading, block: u32, row: u32, column: u32) -> Place {
        let (group, item) = match reading.arrangement {
            // Four rows lie in consecutive registers, and the next four in the next lanes.
            Arrangement::Cdna => {
                let (quad, groups) = (block * self.size / 4 + row / 4, 64 / self.size);
                (quad % groups, quad / groups * 4 + row % 4)
            }
            Arrangement::Rdna3(lanes) => (row % (lanes / 16), row / (lanes / 16)),
            Arrangement::Rdna4(32) => (row / 8, row % 8),
            Arrangement::Rdna4(_) => (row / 8 + row / 4 % 2 * 2, row % 4),
        };
        let half = 16 * reading.controls.get(Control::HIGH_HALF);
        (group * self.size + column, item * self.stride(reading.arrangement) + half)
    }

    /// The dwords of the result, by register and lane. `dword` gives one of a source's by the
    /// source's number, the register and the lane. What depends on an unknown one is unknown.
    ///
    /// Floats are accumulated by a chain of fused multiply-adds. The products of narrower types are
    /// summed in a double and rounded once, where hardware keeps fewer bits.
    pub(crate) fn multiply(
        &self,
        reading: Reading,
        dword: impl Fn(usize, u32, u32) -> Option<u32>,
    ) -> Vec<[Option<u32>; 64]> {
        let Reading { arrangement, controls, has_unsigned_zero } = reading;
        let is_signed = [Control::SIGNED_A, Control::SIGNED_B]
            .map(|field| arrangement == Arrangement::Cdna || controls.get(field) == 1);
        let read = |source: usize, (lane, bit): Place| {
            let element = self.elements[source];
            let bits =
                dword(source, bit / 32, lane)? >> (bit % 32) & u32::MAX >> (32 - element.bits());
            Some(element.value(bits, source == 2 || is_signed[source], has_unsigned_zero))
        };
        let lines = |source: usize, block: u32, copy: u32| -> Vec<Option<Vec<f64>>> {
            let element = |line, k| {
                let (lane, bit) = self.factor_place(arrangement, block, line, k);
                let lane = if source == 1 { patterned_lane(controls, lane) } else { lane };
                read(source, (lane + 16 * copy, bit))
            };
            (0..self.size).map(|line| (0..self.depth).map(|k| element(line, k)).collect()).collect()
        };
        // A sum of 16 bits leaves the other half of its register as C has it.
        let keeps_half = self.stride(arrangement) > self.elements[2].bits();
        let start = |register, lane| if keeps_half { dword(2, register, lane) } else { Some(0) };
        let lanes = |register| {
            std::array::from_fn(|lane| start(register, lane as u32 % arrangement.lanes()))
        };
        let mut result: Vec<_> = (0..self.registers(arrangement)[2].into()).map(lanes).collect();
        // On RDNA 3 each run of 16 lanes computes its sums from its own copy of the factors.
        let copies = if let Arrangement::Rdna3(lanes) = arrangement { lanes / 16 } else { 1 };
        for (block, copy) in pairs(self.blocks, copies) {
            let group = controls.get(Control::GROUP);
            let shared = (block >> group << group) + controls.get(Control::SHARED_BLOCK);
            let (a, b) = (lines(0, shared, copy), lines(1, block, copy));
            for (row, column) in pairs(self.size, self.size).filter(|it| it.0 % copies == copy) {
                let place @ (lane, bit) = self.sum_place(reading, block, row, column);
                let factors = a[row as usize].as_ref().zip(b[column as usize].as_ref());
                let sum = factors.zip(read(2, place)).map(|((a, b), c)| self.dot(a, b, c));
                let bits =
                    sum.map(|it| self.elements[2].rounded(it, controls.get(Control::CLAMP) == 1));
                let mask = u32::MAX >> (32 - self.elements[2].bits()) << (bit % 32);
                let slot = &mut result[bit as usize / 32][lane as usize];
                *slot = slot.zip(bits).map(|(old, bits)| old & !mask | bits << (bit % 32));
            }
        }
        result
    }

    fn dot(&self, a: &[f64], b: &[f64], addend: f64) -> f64 {
        let terms = a.iter().zip(b);
        match self.is_single_precision() {
            true => {
                terms.fold(addend as f32, |sum, (&a, &b)| (a as f32).mul_add(b as f32, sum)).into()
            }
            false => terms.fold(addend, |sum, (a, b)| a * b + sum),
        }
    }
}

fn pairs(first: u32, second: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..first * second).map(move |index| (index / second, index % second))
}

/// The lane whose B takes the place of this lane's.
fn patterned_lane(controls: Controls, lane: u32) -> u32 {
    match controls.get(Control::LANE_PATTERN) {
        0 => lane,
        1 => lane % 32,
        2 => lane % 32 + 32,
        3 => (lane + 16) % 64,
        row => lane % 16 + 16 * (row - 4),
    }
}
