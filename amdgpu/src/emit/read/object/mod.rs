//! Reads the objects and code objects that we or LLVM's tools write. It takes the bytes of an ELF
//! file, and gives a [`Program`] of decoded instructions, loaded sections and kernels.

mod alu;
pub(crate) mod decode;
mod load;
mod memory;

use rmpv::ValueRef;
use rustc_hash::{FxHashMap, FxHashSet};

use self::decode::{Decoder, Found};
use self::load::Image;
use super::kernel::{Entry, Kernel, Mapping, Scalar};
use super::{MAX_INSTRUCTIONS, Parsed, Place, Program, ReadError, Section, ShapeCheck, Statement};
use crate::emit::descriptor::{self, Packed};
use crate::target::mir::{BlockId, Inst};
use crate::target::subtarget::Subtarget;

/// The metadata nests far less deeply than this.
const MAX_DEPTH: usize = 64;

fn unplaced(message: String) -> ReadError {
    ReadError { message, offset: 0 }
}

impl Program {
    /// Reads a file that is to be loaded at `base`. `check` judges the operands of each instruction.
    pub(crate) fn read_object(
        file: &[u8],
        base: u64,
        check: ShapeCheck,
    ) -> Result<Program, ReadError> {
        let image = load::load(file, base).map_err(unplaced)?;
        let kernels = kernels(&image)?;
        // A callable function has no descriptor, and takes the wave size of a kernel beside it.
        let first = kernels.first().map_or(image.subtarget, |(kernel, _)| kernel.subtarget);
        let starts = kernels.iter().map(|(kernel, start)| (*start, kernel.subtarget)).collect();
        let mut listing = Listing {
            decoder: Decoder::new(first, check),
            starts,
            code: Vec::new(),
            ends: Vec::new(),
        };
        image.sections.iter().filter(|it| it.is_code).try_for_each(|it| listing.section(it))?;
        listing.resolve_branches()?;

        let mut labels = FxHashMap::default();
        for function in image.symbols.iter().filter(|it| it.is_function) {
            let start = listing.index(function.address).ok();
            labels.extend(start.map(|start| (function.name.to_owned(), Place::Code(start))));
            let (Ok(end) | Err(end)) =
                listing.index(function.address.saturating_add(function.size));
            listing.ends.extend((function.size > 0).then_some(end));
        }
        for (Kernel { description, .. }, start) in &kernels {
            let name = description.name.clone();
            let astray =
                |_| unplaced(format!("the descriptor of {name:?} points at no instruction"));
            let start = listing.index(*start).map_err(astray)?;
            labels.insert(name, Place::Code(start));
        }
        let Listing { code, mut ends, .. } = listing;
        ends.sort_unstable();
        let kernels = kernels.into_iter().map(|(kernel, _)| kernel).collect();
        let Image { subtarget, sections, .. } = image;
        let (symbols, globals) = (Vec::new(), Vec::new());
        Ok(Program { subtarget, code, labels, symbols, globals, sections, kernels, ends })
    }

    /// For a message: the function that has the instruction at this offset of an ELF file, how far
    /// into it that is, and the instruction's text.
    pub fn locate(&self, offset: usize) -> Option<String> {
        let index = self.code.iter().position(|statement| statement.offset == offset)?;
        let functions = self.labels.iter().filter_map(|(name, place)| match *place {
            Place::Code(start) if start <= index => Some((start, name)),
            _ => None,
        });
        let Statement { inst, address, .. } = &self.code[index];
        let (start, name) =
            functions.max().map_or((0, ""), |(at, name)| (self.code[at].address, name));
        let text = decode::text(inst, &self.subtarget);
        Some(format!("{}+{:#x}: {text}", name.escape_debug(), address - start))
    }
}

/// The code that has been decoded so far.
struct Listing {
    decoder: Decoder,
    /// The subtarget of the kernel that starts at each address.
    starts: FxHashMap<u64, Subtarget>,
    code: Vec<Statement>,
    ends: Vec<usize>,
}

impl Listing {
    fn section(&mut self, section: &Section) -> Result<(), ReadError> {
        let words: Vec<u32> =
            section.bytes.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect();
        let mut next = 0;
        while next < words.len() {
            let (address, offset) =
                (section.address + 4 * next as u64, section.offset.wrapping_add(4 * next));
            if let Some(subtarget) = self.starts.get(&address) {
                self.decoder.subtarget = *subtarget;
            }
            let Found { inst, second, words: length } = match self.decoder.decode(&words[next..]) {
                Ok(found) => found,
                // A linker fills gaps with zeros. Where those are no instruction, control stops.
                Err(_) if words[next] == 0 => {
                    self.ends.extend(
                        (self.ends.last() != Some(&self.code.len())).then_some(self.code.len()),
                    );
                    next += 1;
                    continue;
                }
                Err(message) => return Err(ReadError { message, offset }),
            };
            let is_dual = second.is_some();
            self.add(inst, address, offset, is_dual);
            second
                .into_iter()
                .for_each(|it| self.add(it, address + 4, offset.wrapping_add(4), true));
            next += length;
            if self.code.len() > MAX_INSTRUCTIONS {
                return Err(unplaced(format!(
                    "a file may have at most {MAX_INSTRUCTIONS} instructions"
                )));
            }
        }
        self.ends.push(self.code.len());
        Ok(())
    }

    fn add(&mut self, inst: Inst, address: u64, offset: usize, is_dual: bool) {
        let subtarget = &self.decoder.subtarget;
        let mnemonic = match is_dual {
            true => inst.opcode.name(subtarget).replacen("v_", "v_dual_", 1).into(),
            false => decode::text(&inst, subtarget).split(' ').next().unwrap_or_default().into(),
        };
        self.code.push(Statement { inst, mnemonic, offset, address });
    }

    /// The statement at an address, or else the first one after it.
    fn index(&self, address: u64) -> Result<usize, usize> {
        self.code.binary_search_by_key(&address, |statement| statement.address)
    }

    /// Turns each branch's distance into the index of a statement.
    fn resolve_branches(&mut self) -> Result<(), ReadError> {
        for index in 0..self.code.len() {
            let Statement { ref inst, address, offset, .. } = self.code[index];
            let Some(BlockId(distance)) = inst.target() else { continue };
            let target = match self
                .index((address + 4).wrapping_add_signed(4 * i64::from(distance as i32)))
            {
                Ok(target) => target,
                // Control that gets there runs past the end of the code.
                Err(end) if end == self.code.len() => end,
                Err(_) => {
                    return Err(ReadError {
                        message: "a branch leads to no instruction".to_owned(),
                        offset,
                    });
                }
            };
            self.code[index].inst.uses[0] = BlockId(target as u32).into();
        }
        Ok(())
    }
}

/// Each kernel that has a descriptor, with the address of its code.
fn kernels(image: &Image<'_>) -> Result<Vec<(Kernel, u64)>, ReadError> {
    let trees: Vec<_> =
        image.metadata.iter().map(|it| tree(it)).collect::<Parsed<_>>().map_err(unplaced)?;
    let entries = trees.iter().flat_map(|tree| list(tree, "amdhsa.kernels")).map(entry);
    let by_symbol: FxHashMap<_, _> = entries.map(|it| (it.own.text(".symbol"), it)).collect();
    let (mut kernels, mut seen) = (Vec::new(), FxHashSet::default());
    for symbol in image.symbols.iter().filter(|it| !it.is_function) {
        let is_described = by_symbol.contains_key(symbol.name);
        let Some(name) = symbol.name.strip_suffix(".kd") else { continue };
        if !is_described && symbol.size != descriptor::BYTES as u64 || !seen.insert(name) {
            continue;
        }
        let found = Section::find(&image.sections, symbol.address);
        let bytes =
            found.and_then(|(index, offset)| image.sections[index].bytes[offset..].first_chunk());
        let cut_off = || unplaced(format!("the descriptor of {name:?} lies outside its section"));
        let packed = Packed(*bytes.ok_or_else(cut_off)?);
        let field = |name: &str, default: Option<u32>| {
            Ok(packed.directive(name, &image.subtarget).or(default).unwrap_or(0))
        };
        let mut kernel = Kernel::new(name, image.subtarget, field)?;
        by_symbol.get(symbol.name).map_or(Ok(()), |entry| kernel.describe(entry))?;
        let distance = u64::from_le_bytes(packed.0.as_chunks().0[descriptor::ENTRY_OFFSET / 8]);
        kernels.push((kernel, symbol.address.wrapping_add(distance)));
    }
    Ok(kernels)
}

fn tree(mut packed: &[u8]) -> Parsed<ValueRef<'_>> {
    rmpv::decode::read_value_ref_with_max_depth(&mut packed, MAX_DEPTH)
        .map_err(|error| format!("the metadata is damaged: {error}"))
}

fn pairs<'a>(map: &'a ValueRef<'a>) -> impl Iterator<Item = (&'a str, &'a ValueRef<'a>)> {
    let pairs = if let ValueRef::Map(pairs) = map { &pairs[..] } else { &[] };
    pairs.iter().filter_map(|(key, value)| match key {
        ValueRef::String(key) => Some((key.as_str()?, value)),
        _ => None,
    })
}

fn list<'a>(map: &'a ValueRef<'a>, key: &str) -> &'a [ValueRef<'a>] {
    pairs(map).find(|pair| pair.0 == key).and_then(|pair| pair.1.as_array()).map_or(&[], |it| it)
}

fn number(value: &ValueRef<'_>) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

fn mapping<'a>(map: &'a ValueRef<'a>) -> Mapping<'a> {
    let scalar = |(key, value): (&'a str, &'a ValueRef<'a>)| match value {
        ValueRef::String(text) => Some((key, Scalar::Text(text.as_str()?))),
        _ => Some((key, Scalar::Number(number(value)?))),
    };
    Mapping { values: pairs(map).filter_map(scalar).collect(), offset: 0 }
}

fn entry<'a>(kernel: &'a ValueRef<'a>) -> Entry<'a> {
    Entry {
        own: mapping(kernel),
        arguments: list(kernel, ".args").iter().map(mapping).collect(),
        required_size: list(kernel, ".reqd_workgroup_size").iter().filter_map(number).collect(),
    }
}
