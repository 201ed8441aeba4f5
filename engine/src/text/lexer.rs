//! The lexer. It takes the text of a module, and gives one token at a time. A token is only a kind
//! and a range of that text, so nothing is copied.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// A keyword or a type.
    Word,
    /// `name:`, `"name":` or `7:`.
    Label,
    /// `%name`, `%"name"` or `%7`.
    Local,
    /// The same with `@`.
    Global,
    /// `$name`.
    Comdat,
    /// `!name`.
    MetadataName,
    /// `!7`.
    MetadataNumber,
    /// `#7`.
    Group,
    /// `#dbg_value`.
    Record,
    /// `^7`.
    Summary,
    /// An integer or a float, in any base.
    Number,
    /// `"text"`.
    String,
    /// `...`.
    Dots,
    Punctuation(u8),
    /// A stray character, or a string that never ends.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) kind: TokenKind,
    pub(super) start: usize,
    pub(super) end: usize,
}

const NAME_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

#[inline]
pub(super) fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[usize::from(byte)]
}

#[inline]
fn skip_while(text: &[u8], at: usize, accepts: impl Fn(u8) -> bool) -> usize {
    let rest = text.get(at..).unwrap_or_default();
    at + rest.iter().position(|&byte| !accepts(byte)).unwrap_or(rest.len())
}

#[inline]
fn skip_blanks(text: &[u8], mut at: usize) -> usize {
    loop {
        match text.get(at) {
            Some(b' ' | b'\n' | b'\t' | b'\r') => at += 1,
            Some(b';') => at = skip_while(text, at, |byte| !matches!(byte, b'\n' | b'\r')),
            Some(b'/') if text.get(at + 1) == Some(&b'*') => {
                match text[at + 2..].windows(2).position(|pair| pair == b"*/") {
                    Some(length) => at += length + 4,
                    None => return at,
                }
            }
            _ => return at,
        }
    }
}

/// The end of the string that starts at `at`.
fn string_end(text: &[u8], at: usize) -> Option<usize> {
    let quote = skip_while(text, at + 1, |byte| byte != b'"');
    (quote < text.len()).then_some(quote + 1)
}

/// The first token from `at` on.
pub(super) fn token_at(text: &[u8], at: usize) -> Token {
    // Most tokens are of these few kinds, and follow nothing but spaces and line ends.
    let start = skip_while(text, at, |byte| byte == b' ' || byte == b'\n');
    let end = || skip_while(text, start + 1, is_name_byte);
    let (kind, end) = match text.get(start) {
        Some(b'a'..=b'z') => match end() {
            end if text.get(end) == Some(&b':') => (TokenKind::Label, end + 1),
            end => (TokenKind::Word, end),
        },
        Some(b'%') if text.get(start + 1).is_some_and(|&next| is_name_byte(next)) => {
            (TokenKind::Local, end())
        }
        Some(&first @ (b',' | b'=' | b'(' | b')')) => (TokenKind::Punctuation(first), start + 1),
        _ => return any_token_at(text, start),
    };
    Token { kind, start, end }
}

#[inline(never)]
fn any_token_at(text: &[u8], at: usize) -> Token {
    use TokenKind::*;
    let start = skip_blanks(text, at);
    let Some(&first) = text.get(start) else { return Token { kind: End, start, end: start } };
    let next = text.get(start + 1).copied().unwrap_or(0);
    let name_end = |from| skip_while(text, from, is_name_byte);
    let or_label = |kind, end| match text.get(end) {
        Some(b':') => (Label, end + 1),
        _ => (kind, end),
    };
    let unterminated = (Invalid, text.len());
    let named = |kind| match next {
        b'"' => string_end(text, start + 1).map_or(unterminated, |end| (kind, end)),
        _ if is_name_byte(next) => (kind, name_end(start + 1)),
        _ => (Invalid, start + 1),
    };
    let (kind, end) = match first {
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => or_label(Word, name_end(start + 1)),
        b',' | b'=' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*' | b'|'
        | b':' => (Punctuation(first), start + 1),
        b'%' => named(Local),
        b'@' => named(Global),
        b'0'..=b'9' | b'-' | b'+' => match name_end(start + 1) {
            end if text.get(end) == Some(&b'+') && matches!(text[end - 1] | 0x20, b'e' | b'p') => {
                (Number, name_end(end + 1))
            }
            end => or_label(Number, end),
        },
        b'!' if next.is_ascii_digit() => (MetadataNumber, name_end(start + 1)),
        b'!' => match skip_while(text, start + 1, |byte| is_name_byte(byte) || byte == b'\\') {
            end if end == start + 1 => (Punctuation(b'!'), end),
            end => (MetadataName, end),
        },
        b'#' if next.is_ascii_digit() => named(Group),
        b'#' => named(Record),
        b'^' => named(Summary),
        b'$' => {
            let (kind, end) = named(Comdat);
            or_label(kind, end)
        }
        b'"' => string_end(text, start).map_or(unterminated, |end| or_label(String, end)),
        b'.' => match name_end(start) {
            end if &text[start..end] == b"..." => or_label(Dots, end),
            end => or_label(Invalid, end),
        },
        b'/' if next == b'*' => unterminated,
        _ => (Invalid, skip_while(text, start + 1, |byte| byte & 0xc0 == 0x80)),
    };
    Token { kind, start, end }
}

/// The end of the bracket that closes the `(`, `[`, `{` or `<` at `start`.
pub(super) fn bracket_end(text: &[u8], start: usize) -> Option<usize> {
    let open = text[start];
    let close = if open == b'(' { b')' } else { open + 2 };
    let matters = |byte: u8| {
        (byte == open) | (byte == close) | (byte == b'"') | (byte == b';') | (byte == b'/')
    };
    let (mut at, mut depth) = (start, 0usize);
    loop {
        // Without a branch for each byte, a whole chunk is tested at once.
        let is_plain = |chunk: &&[u8; 16]| !chunk.iter().fold(false, |any, &it| any | matters(it));
        at += 16 * text[at..].as_chunks().0.iter().take_while(is_plain).count();
        at = skip_while(text, at, |byte| !matters(byte));
        at = match *text.get(at)? {
            b'"' => string_end(text, at)?,
            b';' | b'/' => {
                let token = token_at(text, at);
                if token.start == at { token.end } else { token.start }
            }
            byte => {
                depth = depth + usize::from(byte == open) - usize::from(byte == close);
                if depth == 0 {
                    return Some(at + 1);
                }
                at + 1
            }
        };
    }
}
