//! The reader's first pass. It takes the whole text and interprets the directives. It gives an
//! outline: the labels, the bytes of the globals, and the lines of instructions and descriptors,
//! which are decoded later.

use rustc_hash::FxHashMap;

use super::expression::Variables;
use super::{MAX_DATA, MAX_INSTRUCTIONS, Parsed, Place, ReadError, words};
use crate::target::abi::{Data, DataRelocation, Linkage, PRELOAD_HEADER_BYTES};
use crate::target::subtarget::Subtarget;

/// Directives that change nothing that we model.
const IGNORED: &[&str] = &[
    ".addrsig",
    ".addrsig_sym",
    ".amd_amdgpu_isa",
    ".amdhsa_code_object_version",
    ".file",
    ".global",
    ".globl",
    ".hidden",
    ".ident",
    ".loc",
    ".local",
    ".p2alignl",
    ".protected",
    ".type",
    ".weak",
];

/// A statement, or one half of a dual-issue one.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) text: &'a str,
    pub(super) offset: usize,
    pub(super) is_dual: bool,
}

/// The lines between `.amdhsa_kernel` and its end.
pub(super) struct DescriptorText<'a> {
    pub(super) name: String,
    pub(super) offset: usize,
    pub(super) fields: FxHashMap<&'a str, Line<'a>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Section {
    #[default]
    Text,
    Data {
        writable: bool,
    },
    /// It is not loaded.
    Other,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Within {
    #[default]
    Nothing,
    Descriptor,
    Metadata,
}

/// What the first pass finds.
#[derive(Default)]
pub(super) struct Outline<'a> {
    pub(super) instructions: Vec<Line<'a>>,
    pub(super) labels: FxHashMap<String, Place>,
    pub(super) globals: Vec<Data>,
    pub(super) ends: Vec<usize>,
    /// The instructions that start at a multiple of the header of a kernel with preloaded arguments.
    pub(super) aligned: Vec<usize>,
    pub(super) descriptors: Vec<DescriptorText<'a>>,
    pub(super) metadata: Vec<Line<'a>>,
    pub(super) variables: Variables<'a>,
    subtarget: Option<Subtarget>,
    section: Section,
    within: Within,
    /// Whether the last global is still being filled.
    is_open: bool,
    alignment: u32,
    data_bytes: usize,
}

impl<'a> Outline<'a> {
    pub(super) fn read(text: &'a str) -> Result<Outline<'a>, ReadError> {
        let body = text.trim_start_matches('\u{feff}');
        let (mut outline, mut start) = (Outline::default(), text.len() - body.len());
        for whole in body.split_inclusive(['\n', '\r']) {
            let offset = start + whole.len() - whole.trim_start().len();
            start += whole.len();
            outline.line(whole, offset).map_err(|message| ReadError { message, offset })?;
        }
        if outline.within != Within::Nothing {
            let message = "the file ends within a descriptor or metadata".to_owned();
            return Err(ReadError { message, offset: text.trim_end().len() });
        }
        Ok(outline)
    }

    pub(super) fn subtarget(&self) -> Result<Subtarget, ReadError> {
        let message = || "the file has no `.amdgcn_target` to name its chip".to_owned();
        self.subtarget.ok_or_else(|| ReadError { message: message(), offset: 0 })
    }

    fn line(&mut self, whole: &'a str, offset: usize) -> Parsed<()> {
        let line = |text| Line { text, offset, is_dual: false };
        let mut text = words::without_comment(whole).trim_start();
        match self.within {
            Within::Nothing => {}
            _ if text.starts_with(".end_amd") => {
                self.within = Within::Nothing;
                return Ok(());
            }
            Within::Metadata if whole.trim().is_empty() => return Ok(()),
            Within::Metadata => {
                self.metadata.push(line(whole.trim_end()));
                return Ok(());
            }
            Within::Descriptor => {
                let (name, value) = words::first_word(text);
                if let (Some(name), Some(descriptor)) =
                    (name.strip_prefix(".amdhsa_"), self.descriptors.last_mut())
                {
                    descriptor.fields.insert(name, line(value));
                } else if !text.is_empty() {
                    return Err(format!("`{name}` is not a field of a kernel descriptor"));
                }
                return Ok(());
            }
        }
        while let Some((name, rest)) = words::symbol(text).filter(|(_, rest)| rest.starts_with(':'))
        {
            self.label(name)?;
            text = rest[1..].trim_start();
        }
        if text.starts_with('.') {
            let (name, arguments) = words::first_word(text);
            return self.directive(name, arguments, offset);
        } else if text.is_empty() {
            return Ok(());
        } else if self.section != Section::Text {
            return Err("an instruction lies outside `.text`".to_owned());
        }
        if self.instructions.len() >= MAX_INSTRUCTIONS {
            return Err(format!("a file may have at most {MAX_INSTRUCTIONS} instructions"));
        }
        if let Some(at) = words::find(text, "::") {
            self.instructions.push(Line { is_dual: true, ..line(text[..at].trim_end()) });
            text = text[at + 2..].trim_start();
        }
        self.instructions.push(line(text));
        Ok(())
    }

    fn label(&mut self, name: String) -> Parsed<()> {
        let place = match self.section {
            Section::Other => return Ok(()),
            Section::Text => Place::Code(self.instructions.len()),
            Section::Data { writable } => {
                if !std::mem::replace(&mut self.is_open, true) {
                    let (name, alignment) = (name.clone(), self.alignment.max(1));
                    self.globals.push(Data {
                        name,
                        writable,
                        alignment,
                        linkage: Linkage::Internal,
                        ..Data::default()
                    });
                }
                let global = self.globals.len() - 1;
                Place::Data { global, offset: self.globals[global].bytes.len() }
            }
        };
        match self.labels.insert(name.clone(), place) {
            Some(_) => Err(format!("`{name}` is defined twice")),
            None => Ok(()),
        }
    }

    fn enter(&mut self, name: &str) {
        let is = |prefix| name.trim_start_matches('"').starts_with(prefix);
        let flags = words::split(name, b",").get(1).copied().unwrap_or_default();
        self.is_open = false;
        self.section = match () {
            _ if is(".text") => Section::Text,
            _ if is(".rodata") || is(".data.rel.ro") => Section::Data { writable: false },
            _ if is(".data") || is(".bss") => Section::Data { writable: true },
            _ if is(".note") || !flags.contains('a') => Section::Other,
            _ if flags.contains('x') => Section::Text,
            _ => Section::Data { writable: flags.contains('w') },
        };
    }

    fn directive(&mut self, name: &str, text: &'a str, offset: usize) -> Parsed<()> {
        let arguments = words::split(text, b",");
        let symbol =
            || words::symbol(text).map(|(name, _)| name).ok_or(format!("`{name}` needs a symbol"));
        match (name, &arguments[..]) {
            (".amdgcn_target", _) => {
                let target = text.trim_matches('"');
                // The chip's name may have dashes too.
                let chip = target.splitn(5, '-').nth(4);
                self.subtarget = Some(
                    Subtarget::new(chip.unwrap_or(target)).map_err(|error| error.to_string())?,
                );
            }
            (".text" | ".data" | ".bss" | ".rodata", _) => self.enter(name),
            (".section", _) => self.enter(text),
            (".set", [_, value]) => _ = self.variables.definitions.insert(symbol()?, value),
            (".amdgpu_metadata" | ".amdgpu_pal_metadata", _) => self.within = Within::Metadata,
            (".amdhsa_kernel", _) => {
                self.descriptors.push(DescriptorText {
                    name: symbol()?,
                    offset,
                    fields: FxHashMap::default(),
                });
                self.within = Within::Descriptor;
            }
            (".size", _) if self.section == Section::Text => {
                self.ends.push(self.instructions.len())
            }
            (".size", _) => self.is_open = false,
            (".comm" | ".lcomm", [_, size, ..]) => {
                let section = self.section;
                self.enter(".bss");
                self.label(symbol()?)?;
                self.append(&[0], words::number(size)?)?;
                (self.section, self.is_open) = (section, false);
            }
            (".p2align", [power, ..]) => {
                self.alignment = 1 << words::number::<u8>(power)?.min(31);
                if self.section == Section::Text && self.alignment >= PRELOAD_HEADER_BYTES {
                    self.aligned.push(self.instructions.len());
                }
                let length = self.globals.last().map_or(0, |global| global.bytes.len());
                self.append(&[0], length.next_multiple_of(self.alignment as usize) - length)?;
            }
            _ if IGNORED.contains(&name)
                || name.starts_with(".cfi_")
                || self.section == Section::Other => {}
            // This pads the end of the code.
            (".fill", _) if self.section == Section::Text => {}
            _ => return self.data(name, &arguments),
        }
        Ok(())
    }

    fn data(&mut self, name: &str, arguments: &[&str]) -> Parsed<()> {
        let sizes = [(".byte", 1), (".short", 2), (".long", 4), (".quad", 8)];
        let (bytes, count) = match (name, arguments) {
            (".zero" | ".space", [count]) => (vec![0], words::number(count)?),
            (".zero" | ".space", [count, byte]) => {
                (vec![words::number(byte)?], words::number(count)?)
            }
            (".fill", [count, size, value]) => {
                let size = words::number::<usize>(size)?.min(8);
                (words::number::<i64>(value)?.to_le_bytes()[..size].to_vec(), words::number(count)?)
            }
            (".ascii" | ".asciz", [text]) => {
                let (mut bytes, _) = words::string(text).ok_or("expected a string")?;
                bytes.extend((name == ".asciz").then_some(0));
                (bytes, 1)
            }
            _ => {
                let size = words::lookup(&sizes, name)
                    .ok_or_else(|| format!("unknown directive `{name}`"))?;
                return arguments.iter().try_for_each(|value| self.value(value, size));
            }
        };
        self.require_open()?;
        self.append(&bytes, count)
    }

    fn require_open(&self) -> Parsed<()> {
        if self.is_open {
            Ok(())
        } else {
            Err("data must follow a label in a data section".to_owned())
        }
    }

    fn value(&mut self, text: &str, size: usize) -> Parsed<()> {
        self.require_open()?;
        let is_address = |(name, _): &(String, &str)| {
            size >= 4 && !self.variables.definitions.contains_key(name)
        };
        let value = match (words::symbol(text).filter(is_address), self.globals.last_mut()) {
            (Some((symbol, rest)), Some(global)) => {
                let (relative_to, rest) = match rest.strip_prefix('-').and_then(words::symbol) {
                    Some((base, rest)) => (Some(base), rest),
                    None => (None, rest),
                };
                let addend = if rest.is_empty() { 0 } else { words::number(rest)? };
                let offset = global.bytes.len();
                global.relocations.push(DataRelocation {
                    offset,
                    size,
                    symbol,
                    relative_to,
                    addend,
                });
                0
            }
            _ => self.variables.evaluate(text)?,
        };
        self.append(&value.to_le_bytes()[..size], 1)
    }

    fn append(&mut self, bytes: &[u8], count: usize) -> Parsed<()> {
        let Some(global) = self.globals.last_mut().filter(|_| self.is_open) else { return Ok(()) };
        self.data_bytes = self.data_bytes.saturating_add(bytes.len().saturating_mul(count));
        if self.data_bytes > MAX_DATA {
            return Err(format!("the globals take more than {MAX_DATA} bytes"));
        }
        global.bytes.extend(bytes.iter().cycle().take(bytes.len() * count));
        Ok(())
    }
}
