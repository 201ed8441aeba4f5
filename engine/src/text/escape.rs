//! Converts strings and names between their bytes and their text in IR, which has quotes and `\XX`
//! escapes.

use std::borrow::Cow;

use super::lexer::is_name_byte;

/// The text of a file. A byte that is not UTF-8 can only be in a comment or a string, so it
/// becomes an escape.
pub fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let mut text = String::new();
        for chunk in error.as_bytes().utf8_chunks() {
            text.push_str(chunk.valid());
            chunk.invalid().iter().for_each(|&byte| push_escape(&mut text, byte));
        }
        text
    })
}

/// The bytes that a bare name or a quoted string stands for.
pub(super) fn unquote(written: &str) -> Cow<'_, [u8]> {
    let Some(inner) = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return written.as_bytes().into();
    };
    if !inner.contains('\\') {
        return inner.as_bytes().into();
    }
    let hex = |digit: u8| char::from(digit).to_digit(16);
    let (mut rest, mut bytes) = (inner.as_bytes(), Vec::with_capacity(inner.len()));
    while let Some(&first) = rest.first() {
        let (byte, length) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match (hex(high), hex(low)) {
                (Some(high), Some(low)) => ((high * 16 + low) as u8, 3),
                _ => (first, 1),
            },
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes.into()
}

pub(super) fn push_escape(out: &mut String, byte: u8) {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    let digits = [b'\\', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]];
    out.extend(digits.map(char::from));
}

pub(super) fn push_quoted(out: &mut String, bytes: &[u8]) {
    out.push('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => out.push(byte.into()),
            _ => push_escape(out, byte),
        }
    }
    out.push('"');
}

/// Writes a name without its sigil, in quotes if it needs them.
pub(super) fn push_name(out: &mut String, name: &str) {
    match name.as_bytes() {
        bytes @ [first, ..]
            if !first.is_ascii_digit() && bytes.iter().all(|&b| is_name_byte(b)) =>
        {
            out.push_str(name);
        }
        bytes => push_quoted(out, bytes),
    }
}
