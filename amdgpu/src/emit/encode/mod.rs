//! Turns one function into bytes. It takes machine code that has been through every pass, and gives
//! the words that LLVM's assembler would make of its text, with the places that await a symbol.

mod alu;
mod memory;

use eggfold_engine::text::SourceLine;

use super::layouts::{Encodings, Field, Fields, LITERAL, Layout, MINUS_ONE, ZERO};
use super::{EmitError, NOP, syntax};
use crate::target::abi::PRELOAD_HEADER_BYTES;
use crate::target::isa::{self, Code, Family, Format, INLINE_FLOATS, Traits, Ty};
use crate::target::mir::{
    Block, BlockId, Counts, Function, Inst, Operand, Reg, Relocation, SymbolId,
};
use crate::target::subtarget::{Feature, Subtarget};

/// A function's code.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encoded {
    pub(crate) words: Vec<u32>,
    pub(crate) fixups: Vec<Fixup>,
    /// The words at which the source line changes.
    pub(crate) lines: Vec<(usize, SourceLine)>,
}

/// A literal that is to hold part of an address.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fixup {
    /// Its index among the words.
    pub(crate) word: usize,
    pub(crate) symbol: SymbolId,
    pub(crate) relocation: Relocation,
    pub(crate) addend: i32,
}

/// `lines` has the places where the source line changes, counted in instructions.
pub(crate) fn function(
    function: &Function,
    lines: &[(usize, SourceLine)],
    subtarget: &Subtarget,
) -> Result<Encoded, EmitError> {
    let mut out = Encoded::default();
    out.words.reserve(function.blocks.iter().map(|block| 2 * block.insts.len()).sum());
    let (mut starts, mut branches) = (Vec::with_capacity(function.blocks.len() + 1), Vec::new());
    let end = BlockId(function.blocks.len() as u32);
    let to_end = Inst::branch(isa::s_branch::OPCODE, end, subtarget);
    let (mut lines, mut count) = (lines.iter().peekable(), 0);
    for (block, next) in function.blocks.iter().zip(1..) {
        starts.push(out.words.len());
        let mut insts = block.insts.iter();
        while let Some(inst) = insts.next() {
            let line = lines.next_if(|change| change.0 == count);
            let second = inst.modifiers.dual.then(|| insts.next()).flatten();
            count += 1 + usize::from(second.is_some());
            // A shader returns by falling into the next part.
            let inst = match inst.opcode == isa::pseudo_shader_return::OPCODE {
                true if next == end.0 => continue,
                true => &to_end,
                false => inst,
            };
            out.lines.extend(line.map(|change| (out.words.len(), change.1)));
            branches.extend(inst.target().map(|target| (out.words.len(), target, inst.opcode)));
            let refuse = |cause| EmitError::Encoding { name: inst.opcode.name(subtarget), cause };
            Encoder::write(inst, second, subtarget, &mut out).map_err(refuse)?;
        }
    }
    starts.push(out.words.len());
    for (word, target, opcode) in branches {
        let Ok(distance) = i16::try_from(starts[target.index()] as i64 - word as i64 - 1) else {
            let cause = "its target is out of reach";
            return Err(EmitError::Encoding { name: opcode.name(subtarget), cause });
        };
        out.words[word] |= u32::from(distance as u16);
    }
    Ok(out)
}

impl Encoded {
    /// The same code behind the header of a kernel with preloaded arguments, if there is one.
    pub(super) fn after(
        mut self,
        header: &[Inst],
        subtarget: &Subtarget,
    ) -> Result<Encoded, EmitError> {
        const WORDS: usize = PRELOAD_HEADER_BYTES as usize / 4;
        if header.is_empty() {
            return Ok(self);
        }
        let insts =
            [header, &[Inst::branch(isa::s_branch::OPCODE, BlockId(1), subtarget)]].concat();
        let alone = Function { blocks: vec![Block { insts }], symbols: Vec::new() };
        let mut words = function(&alone, &[], subtarget)?.words;
        // The branch skips the padding too.
        let last = words.len() - 1;
        words[last] += (WORDS - words.len()) as u32;
        words.resize(WORDS, NOP);
        self.words.splice(..0, words);
        self.fixups.iter_mut().for_each(|fixup| fixup.word += WORDS);
        // The header has the first line too.
        self.lines.iter_mut().skip(1).for_each(|line| line.0 += WORDS);
        Ok(self)
    }
}

/// One instruction on its way.
struct Encoder<'a> {
    inst: &'a Inst,
    subtarget: &'a Subtarget,
    encodings: &'static Encodings,
    code: Code,
    fields: Fields,
    /// The word of SDWA or DPP, if there is one.
    extension: Option<u32>,
    /// The last word: a constant that is cut to 32 bits, or a symbol.
    literal: Option<Operand>,
}

impl<'a> Encoder<'a> {
    /// An instruction with its fields filled in, but for its number.
    fn new(inst: &'a Inst, subtarget: &'a Subtarget) -> Result<Encoder<'a>, &'static str> {
        const UNNUMBERED: &str = "its declaration states no `opcode` for this generation";
        let (encodings, format) = (Encodings::of(subtarget), inst.opcode.format());
        let code = inst.opcode.code(subtarget).ok_or(UNNUMBERED)?;
        let (fields, extension, literal) = (Fields::ZERO, None, None);
        let mut encoder = Encoder { inst, subtarget, encodings, code, fields, extension, literal };
        match format {
            Format::Sopp => encoder.control(),
            Format::Export => encoder.export(),
            Format::Matrix => encoder.matrix(),
            _ if format.is_memory() => encoder.memory(),
            _ if format.is_valu() => encoder.vector(),
            _ => encoder.scalar(),
        }
        Ok(encoder)
    }

    /// Makes it the first half of a pair, and takes in the second.
    fn join(&mut self, mut second: Encoder<'_>) {
        self.use_variant();
        second.use_variant();
        self.code.family = Family::Vopd;
        self.fields[Field::SecondOp] = second.code.number.into();
        self.fields[Field::SecondDst] = second.fields[Field::Dst];
        self.fields[Field::Src2] = second.fields[Field::Src0];
        self.fields[Field::Src3] = second.fields[Field::Src1];
        self.literal = self.literal.or(second.literal);
    }

    /// `second` is the other half, if the instruction is the first of a pair.
    fn write(
        inst: &Inst,
        second: Option<&Inst>,
        subtarget: &Subtarget,
        out: &mut Encoded,
    ) -> Result<(), &'static str> {
        let mut encoder = Encoder::new(inst, subtarget)?;
        if let Some(second) = second {
            encoder.join(Encoder::new(second, subtarget)?);
        }
        encoder.fields[Field::Op] = encoder.code.number.into();
        let layout = encoder.layout().ok_or("the chip lacks its encoding")?;
        let bits = layout.pack(&encoder.fields);
        out.words.extend((0..layout.words).map(|word| (bits >> (32 * word)) as u32));
        out.words.extend(encoder.extension);
        if let Some(Operand::Symbol { symbol, relocation, addend }) = encoder.literal {
            out.fixups.push(Fixup { word: out.words.len(), symbol, relocation, addend });
        }
        out.words.extend(encoder.literal.map(|it| it.constant().unwrap_or(0) as u32));
        Ok(())
    }

    fn layout(&self) -> Option<&'static Layout> {
        match self.code.family == Family::Vop3 && self.inst.opcode.writes_carry() {
            true => Some(&self.encodings.with_mask),
            false => self.encodings.layout(self.code.family),
        }
    }

    /// Whether its encoding has a field on this chip.
    fn has(&self, field: Field) -> bool {
        self.layout().is_some_and(|layout| layout.width(field) > 0)
    }

    /// Makes it the other form of its row.
    fn use_variant(&mut self) {
        self.code.number = self.code.variant.unwrap_or(self.code.number);
    }

    fn set_register(&mut self, field: Field, reg: Option<Reg>) {
        self.fields[field] = reg.map_or(0, |reg| self.encodings.register_code(reg));
    }

    /// The code of a source. It notes the literal, if it takes one.
    fn source(&mut self, operand: Operand, ty: Ty) -> u32 {
        match operand {
            Operand::Reg(reg) => self.encodings.register_code(reg),
            Operand::Constant(bits) if let Some(code) = inline_code(bits, ty, self.subtarget) => {
                code
            }
            Operand::Constant(_) | Operand::Symbol { .. } => {
                self.set_literal(operand, ty);
                LITERAL
            }
            Operand::Off | Operand::Block(_) => 0,
        }
    }

    fn set_literal(&mut self, operand: Operand, ty: Ty) {
        self.literal = Some(match operand {
            Operand::Constant(bits) if ty == Ty::F64 => Operand::Constant(bits >> 32),
            Operand::Constant(bits) if ty.bits() == 16 => Operand::Constant(bits & 0xffff),
            other => other,
        });
    }

    fn control(&mut self) {
        let bits = self.inst.uses.first().and_then(|operand| operand.constant()).unwrap_or(0);
        self.fields[Field::Immediate] = match self.inst.opcode == isa::s_waitcnt::OPCODE {
            true => self.encodings.count_bits(Counts::from_bits(bits)),
            false => bits as u32,
        };
        if self.code.family == Family::Sopk {
            self.set_register(Field::Dst, Some(Reg::NULL));
        } else if syntax::names_barrier(self.inst.opcode) {
            (self.fields[Field::Src0], self.fields[Field::Immediate]) = (MINUS_ONE, u32::MAX);
        } else if self.inst.opcode.has(Traits::SCOPED) {
            self.cache_bits();
            if self.code.family == Family::Global {
                self.set_register(Field::Saddr, Some(Reg::NULL));
            }
        }
    }

    fn export(&mut self) {
        let export = self.inst.modifiers.export;
        // A compressed export names each of its two registers twice.
        let (step, lanes) = if export.compressed { (2, 3) } else { (1, 1) };
        for (index, source) in self.inst.uses.iter().step_by(step).enumerate() {
            self.set_register(Field::SOURCES[index], source.reg());
            self.fields[Field::Enabled] |= source.reg().map_or(0, |_| lanes << (index * step));
        }
        self.fields[Field::Target] = export.target.into();
        self.fields[Field::Done] = export.done.into();
        self.fields[Field::Compressed] = export.compressed.into();
        self.fields[Field::ValidMask] = export.valid_mask.into();
    }
}

/// The code of a constant that needs no literal. As the assembler does, this also finds one for a
/// pair of integers that has the bits of an inline float, which the passes count as a literal.
fn inline_code(bits: u64, ty: Ty, subtarget: &Subtarget) -> Option<u32> {
    match ty.signed(bits) {
        value @ 0..=64 => Some(ZERO + value as u32),
        value @ -16..0 => Some(ZERO + 64 + value.unsigned_abs() as u32),
        value => {
            let known = INLINE_FLOATS.len() - usize::from(!subtarget.has(Feature::InlineInv2Pi));
            let floats = if ty == Ty::I16 { &[] } else { &INLINE_FLOATS[..known] };
            floats.iter().find(|float| ty.signed(float.bits(ty)) == value).map(|float| float.code)
        }
    }
}
