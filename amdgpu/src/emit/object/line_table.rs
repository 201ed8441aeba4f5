//! Writes `.debug_line`. It takes the paths of the source files and the rows of each section of
//! code, and gives the very bytes that LLVM's assembler makes of our `.file` and `.loc`.
//!
//! DWARF has many ways to say one thing, so a general writer of it would not do.

use eggfold_engine::text::SourceLine;
use gimli::constants::*;
use gimli::leb128::write::Leb128;

use crate::emit::debug::{VERSION, split_path};

/// Addresses advance in words.
const WORD_BYTES: usize = 4;
/// A *special* opcode adds a row, after it has advanced the address and the line. Those from
/// `FIRST_SPECIAL` on count through so many steps of the line, from the least, for each word.
const FIRST_SPECIAL: u8 = 13;
const LEAST_LINE_STEP: i8 = -5;
const LINE_STEPS: u8 = 14;
/// How far `DW_LNS_const_add_pc` advances.
const LONG_STEP: usize = ((u8::MAX - FIRST_SPECIAL) / LINE_STEPS) as usize;
/// The number of operands of each standard opcode.
const OPERAND_COUNTS: [u8; FIRST_SPECIAL as usize - 1] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];

pub(super) struct LineTable(Vec<u8>);

impl LineTable {
    pub(super) fn new(paths: &[String]) -> LineTable {
        let (mut directories, mut files) = (Vec::new(), Vec::new());
        for (directory, name) in paths.iter().map(|path| split_path(path)) {
            let number = directory.map_or(0, |directory| {
                1 + directories.iter().position(|&it| it == directory).unwrap_or_else(|| {
                    directories.push(directory);
                    directories.len() - 1
                })
            });
            // The last two say that its time and its size are not known.
            let number = Leb128::unsigned(number as u64);
            files.extend([name.as_bytes(), &[0], number.bytes(), &[0, 0]].concat());
        }
        let (operations_per_instruction, is_statement) = (1, 1);
        let mut header = vec![WORD_BYTES as u8, operations_per_instruction, is_statement];
        header.extend([LEAST_LINE_STEP as u8, LINE_STEPS, FIRST_SPECIAL]);
        header.extend(OPERAND_COUNTS);
        header.extend(directories.iter().flat_map(|it| it.bytes().chain([0])).chain([0]));
        header.extend(files.into_iter().chain([0]));
        let size = (header.len() as u32).to_le_bytes();
        LineTable([&[0; 4][..], &VERSION.to_le_bytes(), &size, &header].concat())
    }

    /// Adds the rows of a section, each with its offset there, and an end at its `size`. Gives the
    /// place in the table that is to hold the address of the first row.
    pub(super) fn sequence(&mut self, rows: &[(usize, SourceLine)], size: usize) -> usize {
        let (mut file, mut line, mut column) = (0, 1, 0);
        let (mut address, mut place) = (None, 0);
        for &(offset, row) in rows {
            if std::mem::replace(&mut file, row.file) != row.file {
                self.standard(DW_LNS_set_file, Leb128::unsigned(u64::from(file) + 1));
            }
            if std::mem::replace(&mut column, row.column) != row.column {
                self.standard(DW_LNS_set_column, Leb128::unsigned(column.into()));
            }
            if address.is_none() {
                self.extended(DW_LNE_set_address, &[0; 8]);
                place = self.0.len() - 8;
            }
            let words = (offset - address.replace(offset).unwrap_or(offset)) / WORD_BYTES;
            self.row(
                i64::from(row.line) - i64::from(std::mem::replace(&mut line, row.line)),
                words,
            );
        }
        match (size - address.unwrap_or(size)) / WORD_BYTES {
            0 => {}
            LONG_STEP => self.0.push(DW_LNS_const_add_pc.0),
            words => self.standard(DW_LNS_advance_pc, Leb128::unsigned(words as u64)),
        }
        self.extended(DW_LNE_end_sequence, &[]);
        place
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        let length = self.0.len() as u32 - 4;
        self.0[..4].copy_from_slice(&length.to_le_bytes());
        self.0
    }

    /// Adds a row so many lines and words after the last.
    fn row(&mut self, mut lines: i64, words: usize) {
        let least = i64::from(LEAST_LINE_STEP);
        let is_far = !(least..least + i64::from(LINE_STEPS)).contains(&lines);
        if is_far {
            self.standard(DW_LNS_advance_line, Leb128::signed(std::mem::take(&mut lines)));
        }
        let in_place = FIRST_SPECIAL + (lines - least) as u8;
        let special =
            |words| u8::try_from(words).ok()?.checked_mul(LINE_STEPS)?.checked_add(in_place);
        if (lines, words) == (0, 0) {
            self.0.push(DW_LNS_copy.0);
        } else if let Some(opcode) = special(words) {
            self.0.push(opcode);
        } else if let Some(opcode) = words.checked_sub(LONG_STEP).and_then(special) {
            self.0.extend([DW_LNS_const_add_pc.0, opcode]);
        } else {
            self.standard(DW_LNS_advance_pc, Leb128::unsigned(words as u64));
            self.0.push(if is_far { DW_LNS_copy.0 } else { in_place });
        }
    }

    fn standard(&mut self, opcode: DwLns, operand: Leb128) {
        self.0.push(opcode.0);
        self.0.extend(operand.bytes());
    }

    fn extended(&mut self, opcode: DwLne, operand: &[u8]) {
        self.0.extend([0, 1 + operand.len() as u8, opcode.0]);
        self.0.extend(operand);
    }
}
