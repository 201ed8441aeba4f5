//! The string that assembly is written into. It takes words, numbers and names, and quotes or
//! escapes each name as its place in the output requires.

use crate::target::abi::{Linkage, Visibility};

/// Assembly being written.
#[derive(Default)]
pub(crate) struct Text(pub(crate) String);

fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.')
}

impl Text {
    #[inline]
    pub(crate) fn put(&mut self, text: &str) -> &mut Text {
        self.0.push_str(text);
        self
    }

    /// An ASCII character.
    #[inline]
    pub(crate) fn letter(&mut self, letter: u8) -> &mut Text {
        self.0.push(char::from(letter & 0x7f));
        self
    }

    #[inline]
    pub(crate) fn number(&mut self, value: impl Into<i64>) -> &mut Text {
        match value.into() {
            digit @ 0..10 => self.letter(b'0' + digit as u8),
            two @ 10..100 => self.letter(b'0' + two as u8 / 10).letter(b'0' + two as u8 % 10),
            value @ ..0 => self.letter(b'-').digits::<10>(value.unsigned_abs()),
            value => self.digits::<10>(value.unsigned_abs()),
        }
    }

    pub(crate) fn hex(&mut self, value: u64) -> &mut Text {
        self.put("0x").digits::<16>(value)
    }

    fn digits<const BASE: u64>(&mut self, mut value: u64) -> &mut Text {
        let (mut digits, mut start) = ([0; 20], 20);
        while start == digits.len() || value != 0 {
            start -= 1;
            digits[start] = b"0123456789abcdef"[(value % BASE) as usize];
            value /= BASE;
        }
        digits[start..].iter().for_each(|&digit| self.0.push(char::from(digit & 0x7f)));
        self
    }

    /// A symbol, in quotes if it needs them.
    pub(crate) fn symbol(&mut self, name: &str) -> &mut Text {
        if is_plain(name) { self.put(name) } else { self.quoted(name) }
    }

    /// A symbol in quotes, where it could otherwise be taken for a register.
    pub(crate) fn quoted(&mut self, name: &str) -> &mut Text {
        self.put("\"").put(name).put("\"")
    }

    /// A string for the assembler, with octal escapes.
    pub(crate) fn string(&mut self, text: &str) -> &mut Text {
        self.put("\"");
        for byte in text.bytes() {
            if byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\') || byte == b' ' {
                self.0.push(byte.into());
            } else {
                self.put("\\").number(byte >> 6).number(byte >> 3 & 7).number(byte & 7);
            }
        }
        self.put("\"")
    }

    /// A YAML string. The assembler's lexer sees it first, so all punctuation is escaped.
    pub(crate) fn yaml(&mut self, text: &str) -> &mut Text {
        self.put("!str \"");
        for letter in text.chars() {
            if letter.is_alphanumeric() || !letter.is_ascii() || matches!(letter, '_' | '.') {
                self.0.push(letter);
            } else {
                self.put(if letter < '\x10' { "\\x0" } else { "\\x" }).digits::<16>(letter.into());
            }
        }
        self.put("\"")
    }

    /// The directives that say who sees a symbol.
    pub(crate) fn bind(&mut self, symbol: &Symbol<'_>) {
        let visibility = match (symbol.linkage, symbol.visibility) {
            (Linkage::Internal, _) | (_, Visibility::Default) => None,
            (_, Visibility::Protected) => Some("\t.protected "),
            (_, Visibility::Hidden) => Some("\t.hidden "),
        };
        let linkage = match symbol.linkage {
            Linkage::External => Some("\t.globl "),
            Linkage::Weak => Some("\t.weak "),
            Linkage::Internal => None,
        };
        for directive in [visibility, linkage].into_iter().flatten() {
            self.put(directive).symbol(symbol.name).put("\n");
        }
    }

    /// The directives that introduce a symbol, and its label.
    pub(crate) fn define(&mut self, symbol: &Symbol<'_>) {
        self.bind(symbol);
        self.put("\t.p2align ").number(symbol.alignment.max(1).ilog2());
        self.put("\n\t.type ").symbol(symbol.name).put(",").put(symbol.kind).put("\n");
        self.symbol(symbol.name).put(":\n");
    }
}

/// A function or a global, as the symbol table sees it.
pub(crate) struct Symbol<'a> {
    pub(crate) name: &'a str,
    pub(crate) linkage: Linkage,
    pub(crate) visibility: Visibility,
    pub(crate) alignment: u32,
    pub(crate) kind: &'static str,
}
