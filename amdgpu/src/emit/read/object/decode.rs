//! Reads one instruction from its words. It finds the row of the instruction table by the chip's
//! opcode numbers, and gives the machine instruction that the reader of text would.

use rustc_hash::FxHashMap;

use crate::emit::layouts::{
    Encodings, FIRST_VGPR, Field, Fields, LITERAL, Layout, MINUS_ONE, ZERO,
};
use crate::emit::print::Printer;
use crate::emit::read::{Parsed, ShapeCheck, real_opcodes};
use crate::emit::syntax;
use crate::target::isa::{
    self, Behaviour, Code, Family, Format, INLINE_FLOATS, Opcode, Traits, Ty,
};
use crate::target::mir::{BlockId, Counts, Inst, Operand, Reg};
use crate::target::subtarget::Subtarget;

/// Why words are not an instruction.
pub(super) type Decoded<T> = Result<T, &'static str>;

pub(super) const UNKNOWN_BITS: &str = "it has a modifier that is not modelled";
const UNKNOWN_OPCODE: &str = "the instruction table has no such opcode";

pub(crate) struct Decoder {
    pub(crate) subtarget: Subtarget,
    /// Each row by its numbers, with whether the number is that of its other form.
    rows: FxHashMap<(Family, u32), (Opcode, bool)>,
    check: ShapeCheck,
}

/// What some words hold.
pub(crate) struct Found {
    /// For a branch, the target is its distance in words from the next instruction, as an `i32`.
    pub(crate) inst: Inst,
    /// The instruction that issues together with it.
    pub(crate) second: Option<Inst>,
    pub(crate) words: usize,
}

impl Decoder {
    pub(crate) fn new(subtarget: Subtarget, check: ShapeCheck) -> Decoder {
        let (encodings, mut rows) = (Encodings::of(&subtarget), FxHashMap::default());
        for opcode in real_opcodes(&subtarget) {
            let Some(code) = opcode.code(&subtarget) else { continue };
            let long = opcode.has_e32(&subtarget).then(|| encodings.lengthen(code));
            for Code { family, number, variant } in long.into_iter().chain([code]) {
                rows.insert((family, number.into()), (opcode, false));
                let is_dual = matches!(family, Family::Vop1 | Family::Vop2);
                let family = if is_dual { Family::Vopd } else { family };
                rows.extend(variant.map(|number| ((family, number.into()), (opcode, true))));
            }
        }
        Decoder { subtarget, rows, check }
    }

    /// Reads the instruction that `words` start with.
    pub(crate) fn decode(&self, words: &[u32]) -> Parsed<Found> {
        self.find(words).map_err(|cause| {
            let (word, chip) = (words.first().unwrap_or(&0), self.subtarget.name());
            format!("cannot read the instruction {word:#010x} for {chip}: {cause}")
        })
    }

    fn find(&self, words: &[u32]) -> Decoded<Found> {
        let (subtarget, encodings) = (&self.subtarget, Encodings::of(&self.subtarget));
        let first = *words.first().ok_or(Reader::CUT_OFF)?;
        let (family, layout) = encodings.recognize(first).ok_or("its encoding is not modelled")?;
        let own = words.get(..layout.words).ok_or(Reader::CUT_OFF)?;
        let bits = own.iter().rfold(0, |bits, &word| bits << 32 | u128::from(word));
        let mut fields = Fields::ZERO;
        let mut is_known = layout.unpack(bits, &mut fields);
        let row = |number| self.rows.get(&(*family, number)).copied().ok_or(UNKNOWN_OPCODE);
        let (opcode, is_variant) = row(fields[Field::Op])?;
        if *family == Family::Vop3 && opcode.writes_carry() {
            fields = Fields::ZERO;
            is_known = encodings.with_mask.unpack(bits, &mut fields);
        }
        if !is_known {
            return Err(UNKNOWN_BITS);
        }
        let (rest, family) = (&words[own.len()..], *family);
        let mut reader = Reader {
            subtarget,
            encodings,
            family,
            layout,
            fields,
            is_variant,
            rest,
            has_literal: false,
        };
        let (mut inst, mut second) = (Inst::new(opcode, &[], &[]), None);
        match opcode.format() {
            Format::Sopp => reader.control(&mut inst)?,
            Format::Export => reader.export(&mut inst),
            _ if let Some(matrix) = opcode.matrix() => reader.matrix(&mut inst, matrix)?,
            format if format.is_memory() => reader.memory(&mut inst)?,
            _ => reader.alu(&mut inst)?,
        }
        if family == Family::Vopd {
            inst.modifiers.dual = true;
            let fields = &mut reader.fields;
            let half = second.insert(Inst::new(row(fields[Field::SecondOp])?.0, &[], &[]));
            // One destination is even and the other odd.
            fields[Field::Dst] = fields[Field::SecondDst] | !fields[Field::Dst] & 1;
            (fields[Field::Src0], fields[Field::Src1]) = (fields[Field::Src2], fields[Field::Src3]);
            reader.alu(half)?;
        }
        [&inst].into_iter().chain(&second).try_for_each(|inst| (self.check)(inst, subtarget))?;
        let words = words.len() - reader.rest.len() + usize::from(reader.has_literal);
        Ok(Found { inst, second, words })
    }
}

/// The text of an instruction, for messages and counts.
pub(in crate::emit::read) fn text(inst: &Inst, subtarget: &Subtarget) -> String {
    let mut printer = Printer::new("", &[], subtarget);
    printer.instruction(inst);
    printer.out.0
}

/// The fields of one instruction, and the words after them.
pub(super) struct Reader<'a> {
    pub(super) subtarget: &'a Subtarget,
    pub(super) encodings: &'static Encodings,
    pub(super) family: Family,
    pub(super) layout: &'static Layout,
    pub(super) fields: Fields,
    /// It is the other form of its row.
    pub(super) is_variant: bool,
    rest: &'a [u32],
    has_literal: bool,
}

impl Reader<'_> {
    const CUT_OFF: &'static str = "its section ends within it";

    pub(super) fn is_set(&self, field: Field) -> bool {
        self.fields[field] != 0
    }

    /// Adds the fields of the next word, which has the first source.
    pub(super) fn extend(&mut self, layout: &Layout) -> Decoded<()> {
        let (&word, rest) = self.rest.split_first().ok_or(Self::CUT_OFF)?;
        (self.rest, self.fields[Field::Src0]) = (rest, 0);
        if layout.unpack(word.into(), &mut self.fields) { Ok(()) } else { Err(UNKNOWN_BITS) }
    }

    pub(super) fn literal(&mut self) -> Decoded<u32> {
        self.has_literal = true;
        self.rest.first().copied().ok_or(Self::CUT_OFF)
    }

    pub(super) fn register(&self, code: u32, count: u8) -> Decoded<Reg> {
        self.encodings.register(code, count).ok_or("it has an operand that is not modelled")
    }

    /// The registers in a field that holds only VGPRs.
    pub(super) fn vgprs(&self, field: Field, count: u8) -> Decoded<Reg> {
        self.register(FIRST_VGPR + self.fields[field], count)
    }

    /// The same run among the accumulator registers, if a bit says that it is there.
    pub(super) fn accumulators_if(is_there: bool, reg: Reg) -> Reg {
        if is_there && reg.is_vector() { Reg::accumulators(reg.index, reg.count) } else { reg }
    }

    /// What a source of this type reads for a code.
    pub(super) fn source(&mut self, code: u32, ty: Ty, opcode: Opcode) -> Decoded<Operand> {
        let bits = match code {
            ZERO..MINUS_ONE => u64::from(code - ZERO),
            MINUS_ONE.. if code < MINUS_ONE + 16 => !u64::from(code - MINUS_ONE),
            LITERAL if ty == Ty::F64 => u64::from(self.literal()?) << 32,
            LITERAL if opcode.name(self.subtarget).contains("_i64") => {
                self.literal()? as i32 as u64
            }
            LITERAL => self.literal()?.into(),
            _ => match INLINE_FLOATS.iter().find(|float| float.code == code) {
                Some(float) => float.bits(ty),
                None => return self.register(code, ty.registers(self.subtarget)).map(Operand::Reg),
            },
        };
        Ok(Operand::Constant(match ty.bits() {
            width @ (16 | 32) => bits & ((1 << width) - 1),
            _ => bits,
        }))
    }

    fn control(&self, inst: &mut Inst) -> Decoded<()> {
        let (opcode, bits) = (inst.opcode, self.fields[Field::Immediate]);
        if let Behaviour::Branch(_) = opcode.behaviour() {
            *inst = Inst::branch(opcode, BlockId(bits as i16 as u32), self.subtarget);
        } else if opcode == isa::s_waitcnt::OPCODE {
            inst.uses.push(Operand::Constant(Counts::bits(self.encodings.counts(bits))));
        } else if opcode.arity() == 1 {
            inst.uses.push(Operand::Constant(bits.into()));
        } else if opcode.has(Traits::SCOPED) {
            inst.modifiers.policy = self.policy();
        } else if syntax::names_barrier(opcode)
            && self.fields[Field::Src0] != MINUS_ONE
            && bits != 0xffff
        {
            return Err("only the workgroup's barrier is modelled");
        }
        Ok(())
    }

    fn export(&self, inst: &mut Inst) {
        let export = &mut inst.modifiers.export;
        export.target = self.fields[Field::Target] as u8;
        [export.done, export.compressed, export.valid_mask] =
            [Field::Done, Field::Compressed, Field::ValidMask].map(|field| self.is_set(field));
        for lane in 0..4 {
            let field = Field::SOURCES[lane >> u32::from(export.compressed)];
            let is_sent = self.fields[Field::Enabled] >> lane & 1 == 1;
            inst.uses.push(if is_sent {
                Reg::vgprs(self.fields[field], 1).into()
            } else {
                Operand::Off
            });
        }
    }
}
