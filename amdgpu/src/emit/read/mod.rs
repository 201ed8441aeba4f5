//! Reads the assembly that we or llc write. It takes the text of a file, and gives a [`Program`] of
//! decoded instructions, globals and kernels, or an error with its place in the text. [`object`]
//! does the same for an ELF file.

#[cfg(test)]
mod blocks;
mod directives;
mod expression;
pub(crate) mod inline;
mod instruction;
mod kernel;
mod modifiers;
pub(crate) mod object;
mod operand;
mod words;

use rustc_hash::FxHashMap;

pub(crate) use kernel::Kernel;

use crate::target::abi::{Data, PRELOAD_HEADER_BYTES};
use crate::target::isa::{Format, Opcode};
use crate::target::mir::{Encoding, Inst};
use crate::target::subtarget::Subtarget;

/// The most bytes of all globals together.
const MAX_DATA: usize = 256 << 20;
const MAX_INSTRUCTIONS: usize = 1 << 21;

/// Why assembly or a code object could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ReadError {
    /// The cause.
    pub message: String,
    /// The byte offset of the statement. In an ELF file it is that of the instruction, or else zero.
    pub offset: usize,
}

/// The cause of a [`ReadError`].
type Parsed<T> = Result<T, String>;

/// An instruction with its position in the file. The target of a branch is the index of a
/// statement, not of a block.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub(crate) inst: Inst,
    pub(crate) mnemonic: Box<str>,
    /// Where it is in the file.
    pub(crate) offset: usize,
    /// Where it is in the code, in bytes.
    pub(crate) address: u64,
}

/// What a label stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    /// The statement of this index.
    Code(usize),
    /// A byte of a global.
    Data { global: usize, offset: usize },
}

/// A section of an ELF file, as it is in memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Section {
    pub(crate) name: String,
    /// Where it is, from the address at which the file is loaded.
    pub(crate) address: u64,
    /// Where it is in the file.
    offset: usize,
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_writable: bool,
    pub(crate) is_code: bool,
}

impl Section {
    fn end(&self) -> u64 {
        self.address + self.bytes.len() as u64
    }

    /// Which of these sections, in order of address, has a byte, and where.
    fn find(sections: &[Section], address: u64) -> Option<(usize, usize)> {
        let index = sections.partition_point(|section| section.end() <= address);
        Some((index, address.checked_sub(sections.get(index)?.address)? as usize))
    }
}

/// Says what is wrong with the number, kinds or sizes of an instruction's operands.
pub(crate) type ShapeCheck = fn(&Inst, &Subtarget) -> Result<(), &'static str>;

/// A file of assembly, or a code object.
///
/// ```
/// # mod eggfold { pub mod amdgpu { pub use eggfold_amdgpu as simulator; } }
/// use eggfold::amdgpu::simulator::Program;
///
/// let program = Program::parse(".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\nf: s_endpgm")?;
/// assert_eq!(program.subtarget().name(), "gfx900");
/// # Ok::<(), eggfold::amdgpu::simulator::ReadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) subtarget: Subtarget,
    pub(crate) code: Vec<Statement>,
    pub(crate) labels: FxHashMap<String, Place>,
    /// The names that operands refer to.
    pub(crate) symbols: Vec<String>,
    /// Assembly has globals, and an ELF file has sections.
    pub(crate) globals: Vec<Data>,
    pub(crate) sections: Vec<Section>,
    pub(crate) kernels: Vec<Kernel>,
    /// The statements at which `.size` ends a function, in order.
    pub(crate) ends: Vec<usize>,
}

impl Program {
    /// Reads a file. `check` judges the operands of each instruction.
    pub(crate) fn read(text: &str, check: ShapeCheck) -> Result<Program, ReadError> {
        if !text.contains(".amdgcn_target") {
            let message =
                "this is not AMDGPU assembly as UTF-8 text: no `.amdgcn_target` names its chip";
            return Err(ReadError { message: message.to_owned(), offset: 0 });
        }
        let outline = directives::Outline::read(text)?;
        let kernels = outline.kernels()?;
        let mut starts = FxHashMap::default();
        for kernel in &kernels {
            if let Some(&Place::Code(start)) = outline.labels.get(&kernel.description.name) {
                starts.insert(start, kernel.subtarget);
            }
        }
        // A callable function has no descriptor, and takes the wave size of a kernel beside it.
        let first = kernels.first().map_or(outline.subtarget()?, |kernel| kernel.subtarget);
        let mut decoder = instruction::Decoder::new(first, &outline.labels, check);
        let (mut code, mut address) = (Vec::with_capacity(outline.instructions.len()), 0);
        let mut unfinished = Vec::new();
        for (index, line) in outline.instructions.iter().enumerate() {
            decoder.subtarget = starts.get(&index).copied().unwrap_or(decoder.subtarget);
            let (mnemonic, inst) = decode(&mut decoder, line)?;
            if std::mem::take(&mut decoder.needs_addresses) {
                unfinished.push((index, decoder.subtarget));
            }
            if outline.aligned.binary_search(&index).is_ok() {
                address = u64::next_multiple_of(address, PRELOAD_HEADER_BYTES.into());
            }
            let size = encoded_size(&inst, &decoder.subtarget);
            code.push(Statement { inst, mnemonic: mnemonic.into(), offset: line.offset, address });
            address += size;
        }
        decoder.addresses =
            code.iter().map(|statement| statement.address).chain([address]).collect();
        for (index, subtarget) in unfinished {
            decoder.subtarget = subtarget;
            code[index].inst = decode(&mut decoder, &outline.instructions[index])?.1;
        }
        let (subtarget, symbols) = (outline.subtarget()?, decoder.into_symbols());
        let directives::Outline { labels, globals, ends, .. } = outline;
        Ok(Program {
            subtarget,
            code,
            labels,
            symbols,
            globals,
            sections: Vec::new(),
            kernels,
            ends,
        })
    }

    /// The chip, with its default wave size.
    pub fn subtarget(&self) -> Subtarget {
        self.subtarget
    }
}

/// The rows that a file for this chip can have. A user's instruction may have been added to the
/// table since it was declared. The table's rows come last, so that they count.
fn real_opcodes(subtarget: &Subtarget) -> impl Iterator<Item = Opcode> {
    let real = Opcode::all()
        .filter(|opcode| opcode.exists_on(subtarget) && opcode.format() != Format::Pseudo);
    let (built_in, declared): (Vec<_>, Vec<_>) = real.partition(|opcode| opcode.is_built_in());
    declared.into_iter().chain(built_in)
}

/// A line's mnemonic and its instruction.
fn decode<'a>(
    decoder: &mut instruction::Decoder<'_>,
    line: &directives::Line<'a>,
) -> Result<(&'a str, Inst), ReadError> {
    let (mnemonic, operands) = words::first_word(line.text);
    let located = |message| ReadError { message, offset: line.offset };
    let mut inst = decoder.decode(mnemonic, operands).map_err(located)?;
    inst.modifiers.dual = line.is_dual;
    Ok((mnemonic, inst))
}

/// The bytes of an instruction. They are exact for scalar ALU and control instructions, which are
/// those that can lie between `s_getpc_b64` and a relative literal.
fn encoded_size(inst: &Inst, subtarget: &Subtarget) -> u64 {
    let literal = 4 * u64::from(inst.has_literal(subtarget));
    match inst.opcode.format() {
        Format::Sopp | Format::Sopk => 4,
        Format::Sop => 4 + literal,
        format if format.is_valu() => {
            literal + if inst.modifiers.encoding == Encoding::E32 { 4 } else { 8 }
        }
        _ => 8,
    }
}
