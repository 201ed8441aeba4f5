//! Assembly text and code objects, written and read.
//!
//! Writing takes functions that have been through every pass. [`Finished`] is one function's text
//! or bytes, and [`join`] makes a module of those, with its descriptors, data and metadata. [`read`]
//! takes such a file, ours or LLVM's, and gives the program that the simulator runs.

// What the writers and the readers share.
mod debug;
mod descriptor;
mod layouts;
mod metadata;
mod resources;
mod sections;
mod summary;
mod symbols;
mod syntax;

mod callees;
pub(crate) mod encode;
mod object;
pub(crate) mod print;
pub(crate) mod read;

pub(crate) use callees::include_callees;
pub(crate) use resources::Resources;
use sections::Sections;
pub use summary::{LoopSummary, SpilledValue, Summary};

use rustc_hash::FxHashSet;

use self::encode::Encoded;
use self::metadata::Map;
use self::print::module::Labels;
use crate::target::abi::{Data, Description, Kind, Layout, Os, Platform, Visibility};
use crate::target::isa;
use crate::target::mir::Function;
use crate::target::subtarget::{Feature, Subtarget};

/// A kind of file that the compiler writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileType {
    /// Text for LLVM's assembler.
    #[default]
    Assembly,
    /// An ELF object for a linker.
    Relocatable,
    /// An ELF code object for a runtime to load, which is often called `.hsaco`.
    Loadable,
}

/// What is to be made of a module.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outputs {
    pub(crate) file_type: FileType,
    /// Assembly is wanted beside a binary file.
    pub(crate) keeps_assembly: bool,
}

impl Outputs {
    fn has_text(self) -> bool {
        self.keeps_assembly || !self.has_bytes()
    }

    fn has_bytes(self) -> bool {
        self.file_type != FileType::Assembly
    }
}

/// Why machine code could not be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub(crate) enum EmitError {
    /// The chip has too little of something.
    #[error("it needs {needed} {resource}, and {chip} allows {limit}")]
    Exceeds {
        /// What.
        resource: &'static str,
        /// How much is needed.
        needed: u32,
        /// How much there is.
        limit: u32,
        /// On which chip.
        chip: &'static str,
    },
    /// A function or a variable cannot have its name.
    #[error("the name {name:?} cannot be a symbol: {cause}")]
    Name {
        /// The name.
        name: String,
        /// Why not.
        cause: &'static str,
    },
    /// The user has put a function and a variable in one section.
    #[error("code and data together in the section {0:?} are not supported")]
    MixedSection(String),
    /// An instruction cannot be turned into bytes.
    #[error("the instruction `{name}` cannot be in a code object: {cause}")]
    Encoding {
        /// Its mnemonic.
        name: &'static str,
        /// Why not.
        cause: &'static str,
    },
    /// A reference to a symbol cannot be settled.
    #[error("the reference to `{name}` cannot be in this kind of file: {cause}")]
    Link {
        /// The symbol.
        name: String,
        /// Why not.
        cause: &'static str,
    },
    /// The module does not fit an ELF file.
    #[error("cannot write the object: {0}")]
    Elf(String),
}

/// A function as text or bytes, ready for [`join`]. The one that is not wanted is empty.
#[derive(Clone, Debug)]
pub(crate) struct Finished {
    code: String,
    labels: Labels,
    encoded: Encoded,
    has_lines: bool,
    description: Description,
    used: Resources,
    /// The globals whose addresses its code takes.
    symbols: Vec<String>,
    instructions: usize,
    pub(crate) summary: Summary,
}

impl Finished {
    /// `instructions` is their number without waits and nops.
    pub(crate) fn new(
        function: &Function,
        description: &Description,
        used: Resources,
        instructions: usize,
        outputs: Outputs,
        subtarget: &Subtarget,
    ) -> Result<Finished, EmitError> {
        let mut lines = description.lines.changes(&function.blocks);
        lines.pop_if(|last| last.0 >= written_instructions(function));
        let header = Layout::new(description.inputs, subtarget).preload_header();
        let code = match outputs.has_text() {
            true => print::module::function(&header, function, description, &lines, subtarget),
            false => String::new(),
        };
        let encoded = match outputs.has_bytes() {
            true => encode::function(function, &lines, subtarget)?.after(&header, subtarget)?,
            false => Encoded::default(),
        };
        let summary = Summary::new(function, description, &used, subtarget);
        let (description, symbols) = (description.clone(), function.symbols.clone());
        let (labels, has_lines) = (Labels::of(function), !lines.is_empty());
        Ok(Finished {
            code,
            labels,
            encoded,
            has_lines,
            description,
            used,
            instructions,
            symbols,
            summary,
        })
    }

    pub(crate) fn symbols(&self) -> &[String] {
        &self.symbols
    }

    pub(crate) fn instructions(&self) -> usize {
        self.instructions
    }

    /// Its symbol's directives and its instructions.
    #[cfg(test)]
    pub(crate) fn code(&self) -> &str {
        &self.code
    }
}

/// A shader's last return is no instruction, since it falls into the next part.
fn written_instructions(function: &Function) -> usize {
    let last = function.blocks.last().and_then(|block| block.insts.last());
    let falls = last.is_some_and(|it| it.opcode == isa::pseudo_shader_return::OPCODE);
    function.blocks.iter().map(|block| block.insts.len()).sum::<usize>() - usize::from(falls)
}

fn check_names(functions: &[Finished], globals: &[Data], os: Os) -> Result<(), EmitError> {
    let descriptions = functions.iter().map(|one| &one.description);
    let defined = descriptions.clone().map(|it| (&*it.name, it.linkage));
    let by_data = globals.iter().flat_map(|it| &it.relocations).map(|it| &it.symbol);
    let sections =
        descriptions.clone().map(|it| &it.section).chain(globals.iter().map(|it| &it.section));
    let mut sections: FxHashSet<&str> = sections.flatten().map(String::as_str).collect();
    if functions.iter().any(|one| one.has_lines) {
        let mut names = debug::SECTIONS.into_iter().map(|id| id.name());
        if let Some(name) = names.find(|name| !sections.insert(name)) {
            let cause = "the debug information has a section of that name";
            return Err(EmitError::Name { name: name.to_owned(), cause });
        }
    }
    symbols::check(
        defined.chain(globals.iter().map(|it| (&*it.name, it.linkage))),
        functions.iter().flat_map(|one| &one.symbols).chain(by_data).map(String::as_str),
        descriptions.filter(|it| os == Os::Hsa && it.kind == Kind::Kernel).map(|it| &*it.name),
        sections,
    )
}

/// All that goes into a file, whether as text or as bytes.
struct Unit<'a> {
    functions: &'a [Finished],
    globals: &'a [Data],
    sections: Sections<'a>,
    metadata: Map<'a>,
    /// The paths of the source files. There are none if no code has a line.
    files: &'a [String],
    /// The symbols whose addresses code takes.
    addressed: FxHashSet<&'a String>,
    subtarget: &'a Subtarget,
    platform: Platform,
}

impl Unit<'_> {
    /// Code addresses a function relative to the program counter. That distance is not known at
    /// link time if the symbol can be preempted.
    fn must_protect(&self, function: &Description) -> bool {
        function.visibility == Visibility::Default && self.addressed.contains(&function.name)
    }

    fn has_descriptor(&self, function: &Description) -> bool {
        self.platform.os == Os::Hsa && function.kind == Kind::Kernel
    }
}

/// `s_nop 0`, which fills gaps in code.
const NOP: u32 = 0xbf80_0000;

/// Some chips prefetch past the last instruction. There the code is padded with one instruction to
/// a whole cache line, and then for some lines more.
struct Padding {
    word: u32,
    line_bytes: u32,
    words: u32,
}

impl Padding {
    fn of(subtarget: &Subtarget) -> Option<Padding> {
        const CODE_END: u32 = 0xbf9f_0000;
        let (word, line_bytes, lines) = match isa::s_code_end::OPCODE.exists_on(subtarget) {
            true => (CODE_END, 128, 3),
            false => (NOP, 64, 16),
        };
        let padding = Padding { word, line_bytes, words: lines * line_bytes / 4 };
        subtarget.has(Feature::InstructionPrefetch).then_some(padding)
    }
}

/// The strings that a module's code refers to by number.
#[derive(Clone, Copy, Default)]
pub(crate) struct Strings<'a> {
    pub(crate) printf_formats: &'a [String],
    /// The paths of the source files.
    pub(crate) files: &'a [String],
}

/// A module's files.
pub(crate) struct Joined {
    /// It is empty if it was not wanted.
    pub(crate) assembly: String,
    pub(crate) object: Option<Vec<u8>>,
}

/// Makes a module, with the descriptors and metadata that its runtime reads.
pub(crate) fn join(
    functions: &[Finished],
    globals: &[Data],
    Strings { printf_formats, files }: Strings<'_>,
    subtarget: &Subtarget,
    platform: Platform,
    outputs: Outputs,
) -> Result<Joined, EmitError> {
    check_names(functions, globals, platform.os)?;
    let sections = Sections::new(functions.iter().map(|one| &one.description), globals)?;
    let entries = functions.iter().map(|one| (&one.description, &one.used));
    let metadata = match platform.os {
        Os::Hsa => {
            metadata::hsa::describe(entries, printf_formats, subtarget, platform.code_object)
        }
        Os::Pal => metadata::pal::describe(entries, subtarget),
    };
    let addressed = functions.iter().flat_map(|one| &one.symbols).collect();
    let files = if functions.iter().any(|one| one.has_lines) { files } else { &[] };
    let unit =
        Unit { functions, globals, sections, metadata, files, addressed, subtarget, platform };
    let object = match outputs.file_type {
        FileType::Assembly => None,
        FileType::Relocatable => Some(object::relocatable(&unit)?),
        FileType::Loadable => Some(object::loadable(&unit)?),
    };
    let assembly = if outputs.has_text() { print::module::write(&unit) } else { String::new() };
    Ok(Joined { assembly, object })
}
