//! Reads the assembly that we or llc write. It takes the text of a file, and gives a [`Program`] of
//! decoded instructions, globals and kernels, or an error with its place in the text.

#[cfg(test)]
mod blocks;
mod directives;
mod expression;
mod instruction;
mod kernel;
mod modifiers;
mod operand;
mod words;

use rustc_hash::FxHashMap;

pub(crate) use kernel::Kernel;

use crate::target::abi::Data;
use crate::target::isa::Format;
use crate::target::mir::{Encoding, Inst};
use crate::target::subtarget::Subtarget;

/// Why assembly could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ReadError {
    /// The cause.
    pub message: String,
    /// The byte offset of the statement.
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
    /// Where it is in the text.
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

/// Says what is wrong with the number, kinds or sizes of an instruction's operands.
pub(crate) type ShapeCheck = fn(&Inst, &Subtarget) -> Result<(), &'static str>;

/// A file of assembly.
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
    pub(crate) globals: Vec<Data>,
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
        Ok(Program { subtarget, code, labels, symbols, globals, kernels, ends })
    }

    /// The chip, with its default wave size.
    pub fn subtarget(&self) -> Subtarget {
        self.subtarget
    }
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
