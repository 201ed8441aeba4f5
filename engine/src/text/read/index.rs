//! The reader's first pass. It takes the whole text, and gives an index of where each type, global,
//! attribute group and metadata node is defined, so that any of them may be used before its
//! definition.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Reader, Result};
use crate::ir::{Attributes, DataLayout, GlobalId, Tuple, Type};
use crate::op::Candidates;
use crate::text::lexer::{Token, TokenKind};
use crate::text::{MAX_GLOBALS, escape};

/// What follows a sigil. `%7` and `%"7"` are different names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl<'a> Name<'a> {
    #[inline]
    pub(super) fn new(written: &'a str) -> Name<'a> {
        match written.as_bytes() {
            [b'"', ..] => Name::Text(escape::unquote(written)),
            digits @ [_, ..] if digits.len() < 10 && digits.iter().all(u8::is_ascii_digit) => {
                Name::Number(digits.iter().fold(0, |sum, digit| 10 * sum + u32::from(digit - b'0')))
            }
            bytes @ [b'0'..=b'9', ..] => {
                written.parse().map_or(Name::Text(bytes.into()), Name::Number)
            }
            bytes => Name::Text(bytes.into()),
        }
    }
}

/// A definition that is read when it is first needed.
#[derive(Clone)]
pub(super) enum Lazy<T> {
    At(usize),
    Reading,
    Read(T),
}

#[derive(Clone, Default)]
pub(super) struct Index<'a> {
    pub(super) types: FxHashMap<Name<'a>, Lazy<Type>>,
    /// How many type definitions are being read.
    pub(super) open_types: u32,
    pub(super) globals: FxHashMap<Name<'a>, GlobalId>,
    pub(super) groups: FxHashMap<u32, Lazy<Attributes>>,
    /// Where the node of each number starts.
    pub(super) metadata: FxHashMap<u32, usize>,
    /// The elements of the nodes that have been looked into.
    pub(super) tuples: FxHashMap<usize, Tuple>,
    /// The ops that an intrinsic's name may stand for.
    pub(super) intrinsics: FxHashMap<&'a str, Candidates>,
    /// Where each `{` outside all brackets is closed.
    pub(super) braces: FxHashMap<usize, usize>,
}

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn name_of(&self, token: Token) -> Name<'a> {
        Name::new(self.after_sigil(token))
    }

    pub(super) fn build_index(&mut self) -> Result<()> {
        let (mut layout, mut wants_function) = (None, false);
        loop {
            if let TokenKind::Punctuation(open @ (b'(' | b'[' | b'{')) = self.token.kind {
                let start = self.token.start;
                self.skip_brackets(open)?;
                if open == b'{' && !self.text[..start].ends_with('!') {
                    self.index.braces.insert(start, self.previous_end);
                }
                continue;
            }
            if self.token.kind == TokenKind::Invalid {
                return self.expected("a definition");
            }
            let token = self.advance();
            match (token.kind, self.text_of(token)) {
                (TokenKind::End, _) => break,
                (TokenKind::Word, "define" | "declare") => wants_function = true,
                (TokenKind::Word, "target") => self.target(&mut layout)?,
                (TokenKind::Global, _) if std::mem::take(&mut wants_function) => {
                    self.record(token)?;
                }
                _ if self.at(b'=') => self.record(token)?,
                _ => {}
            }
        }
        let triple = self.module.triple.as_deref();
        if let Some(layout) = layout.or_else(|| Some(DataLayout::for_triple(Some(triple?)))) {
            self.module.types.set_layout(layout);
        }
        Ok(())
    }

    fn target(&mut self, layout: &mut Option<DataLayout>) -> Result<()> {
        let property = self.word();
        if let "triple" | "datalayout" = property {
            self.advance();
            self.expect(b'=')?;
            let token = self.token;
            let value = String::from_utf8_lossy(&self.string()?).into_owned();
            match (property, value.as_str()) {
                (_, "") => {}
                ("triple", _) => self.module.triple = Some(value),
                _ => match DataLayout::parse(&value) {
                    None => return self.fail_at(token.start, "this data layout is malformed"),
                    parsed => *layout = parsed,
                },
            }
        }
        Ok(())
    }

    /// Notes a name that is being defined, whose `=` is the current token.
    fn record(&mut self, token: Token) -> Result<()> {
        self.count_item()?;
        let start = self.token.end;
        let is_new = match token.kind {
            TokenKind::Global if self.index.globals.len() == MAX_GLOBALS => {
                return self.too_many("functions and variables", MAX_GLOBALS);
            }
            TokenKind::Local => {
                self.index.types.insert(self.name_of(token), Lazy::At(token.start)).is_none()
            }
            TokenKind::Global => {
                let id = GlobalId::new(self.index.globals.len());
                self.index.globals.insert(self.name_of(token), id).is_none()
            }
            TokenKind::Group => {
                // LLVM lets a later group of the same number add to an earlier one.
                let number = self.number_of(token)?;
                let earlier = self.index.groups.insert(number, Lazy::At(start));
                return earlier.map_or(Ok(()), |earlier| self.merge_group(token, earlier));
            }
            TokenKind::MetadataNumber => {
                self.index.metadata.insert(self.number_of(token)?, start).is_none()
            }
            _ => true,
        };
        if is_new { Ok(()) } else { self.complain(token, "is defined twice") }
    }
}
