//! The lexical level of the assembly reader. It takes a line and splits it into words, minding
//! quotes and brackets, and gives the numbers, names and strings that they spell.

use super::Parsed;

/// The bytes of `text` that lie outside quotes, each with its offset.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    text.bytes().enumerate().filter(move |&(_, byte)| {
        let was_quoted = is_quoted;
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = is_quoted && byte == b'\\' && !is_escaped;
        !was_quoted && !is_quoted
    })
}

/// Where `pattern`, which is ASCII, first starts outside quotes.
pub(super) fn find(text: &str, pattern: &str) -> Option<usize> {
    let starts_at = |&at: &usize| text.as_bytes()[at..].starts_with(pattern.as_bytes());
    unquoted(text).map(|(at, _)| at).find(starts_at)
}

pub(super) fn without_comment(line: &str) -> &str {
    let line = &line[..find(line, ";").unwrap_or(line.len())];
    line[..find(line, "//").unwrap_or(line.len())].trim_end()
}

pub(super) fn first_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Splits at the separators that lie outside quotes and brackets. Empty parts are dropped.
pub(super) fn split<'a>(text: &'a str, separators: &[u8]) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, byte) in unquoted(text) {
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            _ if depth == 0 && separators.contains(&byte) => {
                parts.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    parts.retain(|part| !part.is_empty());
    parts
}

/// A decimal, hexadecimal, binary or octal integer, wrapped to 64 bits.
pub(super) fn integer(word: &str) -> Option<i64> {
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
    let prefixed = |&(prefix, radix): &(&str, u32)| {
        Some((digits.strip_prefix(prefix).filter(|it| !it.is_empty())?, radix))
    };
    let (digits, radix) = [("0x", 16), ("0X", 16), ("0b", 2), ("0", 8)]
        .iter()
        .find_map(prefixed)
        .unwrap_or((digits, 10));
    let magnitude = u64::from_str_radix(digits, radix).ok()? as i64;
    Some(if word.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}

pub(super) fn number<T: TryFrom<i64>>(word: &str) -> Parsed<T> {
    let value = integer(word.trim()).ok_or_else(|| format!("expected a number, found `{word}`"))?;
    T::try_from(value).map_err(|_| format!("{word} is out of range"))
}

/// What is between the parentheses of `name(..)`.
pub(super) fn call<'a>(word: &'a str, name: &str) -> Option<&'a str> {
    word.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')')
}

/// The bytes of the quoted string that `text` starts with, and the rest.
pub(super) fn string(text: &str) -> Option<(Vec<u8>, &str)> {
    let (body, mut bytes, mut at) = (text.strip_prefix('"')?, Vec::new(), 0);
    let byte = |at: usize| body.as_bytes().get(at).copied();
    let digits = |from: usize, radix: u32, most: usize| {
        let values = (from..from + most).map_while(|at| char::from(byte(at)?).to_digit(radix));
        values.fold((0, from), |(value, end), digit| (value * radix + digit, end + 1))
    };
    loop {
        let (value, next) = match (byte(at)?, byte(at + 1)) {
            (b'"', _) => return Some((bytes, &body[at + 1..])),
            (b'\\', Some(b'0'..=b'7')) => digits(at + 1, 8, 3),
            (b'\\', Some(b'x')) => digits(at + 2, 16, 2),
            (b'\\', Some(letter)) => {
                let control = b"btn\0fr".iter().position(|&known| known == letter);
                (control.map_or(letter.into(), |index| index as u32 + 8), at + 2)
            }
            (plain, _) => (plain.into(), at + 1),
        };
        bytes.push(value as u8);
        at = next;
    }
}

/// The plain or quoted symbol that `text` starts with, and the rest.
pub(super) fn symbol(text: &str) -> Option<(String, &str)> {
    if text.starts_with('"') {
        return string(text)
            .map(|(bytes, rest)| (String::from_utf8_lossy(&bytes).into_owned(), rest));
    }
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || "_.$".contains(letter);
    let (name, rest) = text.split_at(text.find(|letter| !is_letter(letter)).unwrap_or(text.len()));
    name.starts_with(|first: char| !first.is_ascii_digit()).then(|| (name.to_owned(), rest))
}

pub(super) fn lookup<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(known, _)| *known == word).map(|&(_, value)| value)
}
