//! Lays out a module's functions, descriptors and globals in sections. It takes the module, and
//! gives an [`Object`] with its symbols and the relocations that are left for a linker.

use std::borrow::Cow;

use gimli::SectionId;
use object::elf::{STT_FUNC, STT_NOTYPE, STT_OBJECT};
use rustc_hash::FxHashMap;

use super::elf::RelocationType;
use super::line_table::LineTable;
use super::{Contents, Object, Place, Relocation, Section, Symbol, note};
use crate::emit::debug::{self, Field};
use crate::emit::descriptor::{self, Packed};
use crate::emit::sections::Holds;
use crate::emit::{EmitError, Finished, NOP, Padding, Unit};
use crate::target::abi::{Data, DataRelocation, Linkage, Os, UsualSection, Visibility};

/// An object's sections take less than this together, so that 32 bits reach across it.
const MAX_BYTES: usize = 1 << 31;

pub(super) fn object<'a>(unit: &'a Unit<'_>) -> Result<Object<'a>, EmitError> {
    let sizes = unit.globals.iter().map(|it| it.bytes.len() + it.alignment as usize);
    let code = |it: &Finished| 4 * it.encoded.words.len() + it.description.alignment as usize;
    if sizes.chain(unit.functions.iter().map(code)).sum::<usize>() >= MAX_BYTES {
        return Err(EmitError::Elf("its code and data take 2 GiB or more".to_owned()));
    }
    let (object, sections, symbols) = Default::default();
    let mut assembler = Assembler { unit, object, sections, symbols };
    let text = assembler.section(None, UsualSection::Code);
    assembler.object.sections[text].alignment = 4;
    unit.functions.iter().for_each(|function| assembler.function(function));
    if let Some(Padding { word, line_bytes, words }) = Padding::of(unit.subtarget) {
        let bytes = word.to_le_bytes().repeat(words as usize);
        assembler.append(text, line_bytes as usize, word, &bytes);
    }
    let variables = unit.globals.iter().filter(|it| it.aliasee.is_none());
    let places: Vec<_> = variables.map(|global| (global, assembler.variable(global))).collect();
    assembler.aliases()?;
    for (global, place) in places {
        global.relocations.iter().try_for_each(|it| assembler.address_in_data(place, it))?;
    }
    let contents = if unit.platform.os == Os::Hsa { Contents::Note } else { Contents::FileNote };
    let note = assembler.named_section(".note", contents);
    assembler.append(note, note::ALIGNMENT, 0, &note::pack(&unit.metadata)?);
    if let Some(main) = unit.files.first() {
        assembler.line_table();
        assembler.debug_unit(main);
    }
    Ok(assembler.object)
}

struct Assembler<'a> {
    unit: &'a Unit<'a>,
    object: Object<'a>,
    /// The indices of the object's sections and symbols, by name.
    sections: FxHashMap<&'a str, usize>,
    symbols: FxHashMap<Cow<'a, str>, usize>,
}

impl<'a> Assembler<'a> {
    /// The section of this name, or the `usual` one if there is no name.
    fn section(&mut self, name: Option<&'a str>, usual: UsualSection) -> usize {
        let contents = match (name.map(|name| self.unit.sections.holds(name)), usual) {
            (Some(Holds::Code), _) | (None, UsualSection::Code) => Contents::Code,
            (Some(Holds::Constants), _) | (None, UsualSection::Constants) => Contents::Constants,
            (Some(Holds::Variables), _) | (None, UsualSection::Variables) => Contents::Variables,
            (None, UsualSection::Relocated) => Contents::Relocated,
            (None, UsualSection::Zeros) => Contents::Zeros,
        };
        self.named_section(name.unwrap_or(usual.name()), contents)
    }

    fn named_section(&mut self, name: &'a str, contents: Contents) -> usize {
        let sections = &mut self.object.sections;
        *self.sections.entry(name).or_insert_with(|| {
            let (bytes, relocations) = (Vec::new(), Vec::new());
            sections.push(Section { name, contents, alignment: 1, bytes, size: 0, relocations });
            sections.len() - 1
        })
    }

    /// Pads a section with the word `filler` up to an alignment, and adds the bytes there.
    fn append(&mut self, index: usize, alignment: usize, filler: u32, bytes: &[u8]) -> Place {
        let (section, alignment) = (&mut self.object.sections[index], alignment.max(1));
        let start = section.size.next_multiple_of(alignment);
        if section.contents != Contents::Zeros {
            section.bytes.extend(filler.to_le_bytes().iter().cycle().take(start - section.size));
            section.bytes.extend(bytes);
        }
        (section.size, section.alignment) = (start + bytes.len(), section.alignment.max(alignment));
        Place { section: index, offset: start as i64 }
    }

    /// The symbol of this name, which is another module's until it is defined.
    fn symbol(&mut self, name: Cow<'a, str>) -> usize {
        let symbols = &mut self.object.symbols;
        *self.symbols.entry(name).or_insert_with_key(|name| {
            let (linkage, visibility) = (Linkage::External, Visibility::Default);
            let name = name.clone();
            symbols.push(Symbol {
                name,
                place: None,
                size: 0,
                ty: STT_NOTYPE,
                linkage,
                visibility,
            });
            symbols.len() - 1
        })
    }

    fn define(&mut self, symbol: Symbol<'a>) {
        let index = self.symbol(symbol.name.clone());
        self.object.symbols[index] = symbol;
    }

    fn relocate(&mut self, at: Place, ty: RelocationType, symbol: &'a str, addend: i64) {
        let (offset, symbol) = (at.offset as usize, self.symbol(symbol.into()));
        self.object.sections[at.section].relocations.push(Relocation {
            offset,
            ty,
            symbol,
            addend,
        });
    }

    fn function(&mut self, function: &'a Finished) {
        let Finished { description, encoded, used, symbols, .. } = function;
        let (name, linkage) = (&*description.name, description.linkage);
        let section = self.section(description.section.as_deref(), UsualSection::Code);
        let bytes: Vec<u8> = encoded.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let start = self.append(section, description.alignment as usize, NOP, &bytes);
        for fixup in &encoded.fixups {
            let (ty, symbol) = (RelocationType::of_literal(fixup.relocation), fixup.symbol.0);
            self.relocate(
                start.plus(4 * fixup.word),
                ty,
                &symbols[symbol as usize],
                fixup.addend.into(),
            );
        }
        let mut visibility = match self.unit.must_protect(description) {
            true => Visibility::Protected,
            false => stated(linkage, description.visibility),
        };
        if self.unit.has_descriptor(description) {
            let Packed(packed) = Packed::new(description, used, self.unit.subtarget);
            let section = self.section(None, UsualSection::Constants);
            let place = self.append(section, descriptor::BYTES, 0, &packed);
            let offset = descriptor::ENTRY_OFFSET;
            self.relocate(place.plus(offset), RelocationType::REL64, name, offset as i64);
            let (name, place, size) = (format!("{name}.kd").into(), Some(place), packed.len());
            self.define(Symbol { name, place, size, ty: STT_OBJECT, linkage, visibility });
            // The descriptor holds the distance to the code, so nothing may preempt that.
            if visibility == Visibility::Default {
                visibility = Visibility::Protected;
            }
        }
        let (name, place, size) = (name.into(), Some(start), bytes.len());
        self.define(Symbol { name, place, size, ty: STT_FUNC, linkage, visibility });
    }

    fn variable(&mut self, global: &'a Data) -> Place {
        let section = self.section(global.section.as_deref(), global.usual_section());
        let place = self.append(section, global.alignment as usize, 0, &global.bytes);
        self.define_global(global, place, global.bytes.len(), STT_OBJECT);
        place
    }

    fn define_global(&mut self, global: &'a Data, place: Place, size: usize, ty: u8) {
        let (name, linkage) = (global.name.as_str().into(), global.linkage);
        let visibility = stated(linkage, global.fixed_visibility());
        self.define(Symbol { name, place: Some(place), size, ty, linkage, visibility });
    }

    /// An alias has the type and the size of what it points into, which is never another alias.
    fn aliases(&mut self) -> Result<(), EmitError> {
        for global in self.unit.globals {
            let Some((target, addend)) = &global.aliasee else { continue };
            let index = self.symbol(target.into());
            let Symbol { place: Some(place), size, ty, .. } = self.object.symbols[index] else {
                let cause = "the target of an alias must be defined in its module";
                return Err(EmitError::Link { name: target.clone(), cause });
            };
            let place = Place { offset: place.offset.wrapping_add(*addend), ..place };
            self.define_global(global, place, size, ty);
        }
        Ok(())
    }

    /// An address, or the distance between two, in the global that starts at `start`.
    fn address_in_data(
        &mut self,
        start: Place,
        value: &'a DataRelocation,
    ) -> Result<(), EmitError> {
        let DataRelocation { offset, size, symbol, relative_to, addend } = value;
        let at = start.plus(*offset);
        let (absolute, relative) = match size {
            8 => (RelocationType::ABS64, RelocationType::REL64),
            _ => (RelocationType::ABS32, RelocationType::REL32),
        };
        // The global's own bytes do not count where an address goes.
        self.fill(at, *size, 0);
        let Some(base_name) = relative_to else {
            self.relocate(at, absolute, symbol, *addend);
            return Ok(());
        };
        match [symbol, base_name].map(|name| self.object.symbols[*self.symbols.get(&**name)?].place)
        {
            [Some(target), Some(base)] if target.section == base.section => {
                self.fill(at, *size, addend.wrapping_add(target.offset.wrapping_sub(base.offset)));
            }
            [_, Some(base)] if base.section == at.section => {
                let addend = addend.wrapping_add(at.offset.wrapping_sub(base.offset));
                self.relocate(at, relative, symbol, addend);
            }
            _ => {
                let cause = "it is subtracted from an address in another section";
                return Err(EmitError::Link { name: base_name.clone(), cause });
            }
        }
        Ok(())
    }

    /// The assembler makes one sequence of rows for each section, in the order of their first rows.
    fn line_table(&mut self) {
        let (mut sequences, mut indices) = (Vec::new(), FxHashMap::default());
        for function in self.unit.functions.iter().filter(|it| it.has_lines) {
            let start = self.start_of(function);
            let index = *indices.entry(start.section).or_insert_with(|| {
                sequences.push((start, Vec::new()));
                sequences.len() - 1
            });
            let rows = function.encoded.lines.iter();
            let row = |&(word, line)| (start.plus(4 * word).offset as usize, line);
            sequences[index].1.extend(rows.map(row));
        }
        let mut table = LineTable::new(self.unit.files);
        let section = self.named_section(SectionId::DebugLine.name(), Contents::Debug);
        for (start, rows) in sequences {
            let offset = table.sequence(&rows, self.object.sections[start.section].size) as i64;
            self.refer(Place { section, offset }, RelocationType::ABS64, start);
        }
        self.append(section, 1, 0, &table.finish());
    }

    fn debug_unit(&mut self, main: &'a str) {
        for (id, fields) in debug::unit(self.unit.functions, main) {
            let section = self.named_section(id.name(), Contents::Debug);
            for field in fields {
                let at = self.append(section, 1, 0, &vec![0; field.bytes()]);
                let size = |function: &Finished| 4 * function.encoded.words.len();
                match field {
                    Field::Number(value, bytes) => self.fill(at, bytes, value.into()),
                    Field::String(text) => {
                        let bytes = &mut self.object.sections[section].bytes[at.offset as usize..];
                        bytes[..text.len()].copy_from_slice(text.as_bytes());
                    }
                    Field::Section(id) => {
                        let section = self.named_section(id.name(), Contents::Debug);
                        self.refer(at, RelocationType::ABS32, Place { section, offset: 0 });
                    }
                    Field::Start(it) => self.refer(at, RelocationType::ABS64, self.start_of(it)),
                    Field::End(it) => {
                        self.refer(at, RelocationType::ABS64, self.start_of(it).plus(size(it)));
                    }
                    Field::Size(it) => self.fill(at, field.bytes(), size(it) as i64),
                }
            }
        }
    }

    fn start_of(&self, function: &Finished) -> Place {
        let symbol = &self.object.symbols[self.symbols[&*function.description.name]];
        symbol.place.expect("every function has been placed")
    }

    /// Relocates to a place, by way of a label that no symbol table lists.
    fn refer(&mut self, at: Place, ty: RelocationType, target: Place) {
        let (symbol, offset) = (self.object.symbols.len(), at.offset as usize);
        self.object.symbols.push(Symbol {
            name: ".L".into(),
            place: Some(target),
            size: 0,
            ty: STT_NOTYPE,
            linkage: Linkage::Internal,
            visibility: Visibility::Default,
        });
        let relocation = Relocation { offset, ty, symbol, addend: 0 };
        self.object.sections[at.section].relocations.push(relocation);
    }

    fn fill(&mut self, at: Place, size: usize, value: i64) {
        let bytes = &mut self.object.sections[at.section].bytes[at.offset as usize..];
        bytes[..size].copy_from_slice(&value.to_le_bytes()[..size]);
    }
}

/// Assembly states no visibility for a symbol that only its own module sees.
fn stated(linkage: Linkage, visibility: Visibility) -> Visibility {
    if linkage == Linkage::Internal { Visibility::Default } else { visibility }
}

impl Place {
    fn plus(self, bytes: usize) -> Place {
        Place { offset: self.offset + bytes as i64, ..self }
    }
}
