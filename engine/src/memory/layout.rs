//! The data layout: how wide pointers are, and how scalars and vectors are aligned.
//!
//! It takes a `target datalayout` string and gives widths and alignments.

use std::sync::LazyLock;

use super::Align;
use crate::dialect;
use crate::types::Type;

const MAX_ENTRIES: usize = 256;
const DEFAULT: &str = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128";

/// One entry of the layout string. `key` is a width, or a pointer's address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Entry {
    letter: char,
    key: u32,
    bits: u32,
    index_bits: u32,
    align: Align,
}

/// What a `target datalayout` string says. [`Types`](crate::ir::Types) gives sizes by it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    entries: Vec<Entry>,
    big_endian: bool,
    stack_space: u32,
    program_space: u32,
    global_space: u32,
}

/// That of a module with neither a layout nor a triple, which a linked target may set.
impl Default for DataLayout {
    fn default() -> DataLayout {
        static LAYOUT: LazyLock<DataLayout> = LazyLock::new(|| DataLayout::for_triple(None));
        LAYOUT.clone()
    }
}

impl DataLayout {
    /// The layout of a module that states none: its target's, or else LLVM's default.
    pub(crate) fn for_triple(triple: Option<&str>) -> DataLayout {
        DataLayout::parse(dialect::default_layout(triple)).expect("a dialect's layout is valid")
    }

    /// Reads a layout string, unless it is malformed.
    pub(crate) fn parse(text: &str) -> Option<DataLayout> {
        let mut layout = DataLayout {
            entries: Vec::with_capacity(32),
            big_endian: false,
            stack_space: 0,
            program_space: 0,
            global_space: 0,
        };
        for part in DEFAULT.split('-').chain(text.split('-')).filter(|part| !part.is_empty()) {
            layout.add(part)?;
        }
        Some(layout)
    }

    fn add(&mut self, part: &str) -> Option<()> {
        let letter = part.chars().next().filter(char::is_ascii_alphabetic)?;
        let mut fields = part[1..].split(':');
        let key = fields.next()?.trim_start_matches(char::is_alphabetic);
        let key = key.split('(').next()?;
        let key = || if key.is_empty() { Some(0) } else { key.parse::<u32>().ok() };
        let space = || key().filter(|&space| space <= Type::MAX_ADDRESS_SPACE);
        let mut number = || fields.next()?.parse::<u32>().ok().filter(|&bits| bits != 0);
        match letter {
            'e' | 'E' => self.big_endian = letter == 'E',
            'A' => self.stack_space = space()?,
            'P' => self.program_space = space()?,
            'G' => self.global_space = space()?,
            'p' | 'i' | 'f' | 'v' => {
                let key = key()?;
                let bits = if letter == 'p' { number()? } else { key };
                let align = Align::of(number()?.div_ceil(8).into());
                let _preferred = number();
                let index_bits = number().unwrap_or(bits);
                self.entries.retain(|entry| (entry.letter, entry.key) != (letter, key));
                self.entries.push(Entry { letter, key, bits, index_bits, align });
                return (self.entries.len() <= MAX_ENTRIES).then_some(());
            }
            _ => {}
        }
        Some(())
    }

    fn find(&self, letter: char, key: u32) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.letter == letter && entry.key == key)
    }

    fn pointer(&self, address_space: u32) -> &Entry {
        let entry = self.find('p', address_space).or_else(|| self.find('p', 0));
        entry.expect("every layout has the default pointer")
    }

    /// The width in memory of a pointer into this address space.
    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    /// The width in which `getelementptr` computes offsets in this address space.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    /// Whether the most significant byte comes first.
    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// The address space of stack slots.
    pub(crate) fn stack_space(&self) -> u32 {
        self.stack_space
    }

    /// The address space of functions.
    pub(crate) fn program_space(&self) -> u32 {
        self.program_space
    }

    /// The address space where new variables go.
    pub(crate) fn global_space(&self) -> u32 {
        self.global_space
    }

    pub(crate) fn pointer_align(&self, address_space: u32) -> Align {
        self.pointer(address_space).align
    }

    /// That of the next integer that is listed, or else of the widest.
    pub(crate) fn int_align(&self, bits: u32) -> Align {
        let integers = || self.entries.iter().filter(|entry| entry.letter == 'i');
        let next = integers().filter(|entry| entry.key >= bits).min_by_key(|entry| entry.key);
        let entry = next.or_else(|| integers().max_by_key(|entry| entry.key));
        entry.map_or(Align::ONE, |entry| entry.align)
    }

    /// That of the float (`f`) or vector (`v`) of this width, or else its size rounded up.
    pub(crate) fn exact_align(&self, letter: char, bits: u64) -> Align {
        let listed = u32::try_from(bits).ok().and_then(|bits| self.find(letter, bits));
        listed.map_or(Align::of(bits.div_ceil(8).next_power_of_two()), |entry| entry.align)
    }
}
