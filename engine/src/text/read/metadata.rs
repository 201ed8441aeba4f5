//! Metadata. Nodes stay text; only the few whose numbers mean something here are looked into.

use std::sync::Arc;

use super::{Reader, Result};
use crate::ir::{Attachment, Constant, Metadata, Type, Value};
use crate::semantics::Bits;
use crate::text::lexer::TokenKind;

/// The elements of a tuple that are plain numbers.
pub(super) type Numbers = Arc<[(Type, u128)]>;

impl<'a> Reader<'a> {
    /// Skips `!7`, `!"text"`, `!{...}` or `!DIThing(...)`.
    pub(super) fn skip_node(&mut self) -> Result<()> {
        self.eat_word("distinct");
        match self.token.kind {
            TokenKind::MetadataNumber => {
                let token = self.advance();
                match self.index.metadata.contains_key(&self.number_of(token)?) {
                    true => Ok(()),
                    false => self.complain(token, "is not defined"),
                }
            }
            TokenKind::MetadataName => {
                self.advance();
                self.skip_brackets(b'(')
            }
            TokenKind::Punctuation(b'!') => {
                self.advance();
                match self.token.kind {
                    TokenKind::String => self.string().map(drop),
                    _ => self.skip_brackets(b'{'),
                }
            }
            _ => self.expected("metadata"),
        }
    }

    /// `!kind !node`, and where the node's elements are.
    pub(super) fn attachment(&mut self) -> Result<(Attachment, usize)> {
        let kind = self.take(TokenKind::MetadataName, "metadata")?;
        let (kind, token) = (self.shared(self.after_sigil(kind)), self.token);
        self.skip_node()?;
        if token.kind != TokenKind::MetadataNumber {
            let node = Metadata::Inline(self.verbatim(token.start)?.into());
            return Ok((Attachment { kind, node }, token.start));
        }
        let number = self.number_of(token)?;
        Ok((Attachment { kind, node: Metadata::Numbered(number) }, self.index.metadata[&number]))
    }

    /// Reads the metadata at the end of an instruction.
    pub(super) fn attach_metadata(&mut self, value: &mut Value) -> Result<()> {
        while self.eat(b',') {
            let (attachment, elements) = self.attachment()?;
            match &*attachment.kind {
                "noundef" => value.set_noundef(),
                "range" => {
                    // Several ranges come in order, so one from the first to the last holds them.
                    if let [(ty, low), .., (_, high)] = *self.numbers(elements)
                        && ty == value.ty.element()
                    {
                        value.set_range(low, high);
                    }
                }
                "fpmath" => {
                    if let [(Type::F32, bits)] = *self.numbers(elements) {
                        let ulps = Bits::new(32, bits).known_float();
                        value.notes_mut().fpmath = ulps.map(|ulps| ulps as f32);
                    }
                }
                _ => {}
            }
            value.notes_mut().metadata.push(attachment);
        }
        Ok(())
    }

    /// The tuple at an offset, or nothing if it has other elements than numbers.
    pub(super) fn numbers(&mut self, offset: usize) -> Numbers {
        if let Some(numbers) = self.index.tuples.get(&offset) {
            return numbers.clone();
        }
        // Which body comes to a tuple first must not change what the bodies count for.
        let items = std::mem::take(&mut self.items);
        let numbers: Numbers =
            self.elsewhere(offset, Reader::number_tuple).unwrap_or_default().into();
        self.items = items;
        self.index.tuples.insert(offset, numbers.clone());
        numbers
    }

    fn number_tuple(&mut self) -> Option<Vec<(Type, u128)>> {
        self.eat_word("distinct");
        let mut numbers = Vec::new();
        let mut more = self.eat(b'!') && self.eat(b'{');
        while more {
            numbers.push(self.number_element()?);
            more = self.eat(b',');
        }
        Some(numbers)
    }

    fn number_element(&mut self) -> Option<(Type, u128)> {
        if self.token.kind != TokenKind::Word || self.word() == "null" {
            return None;
        }
        match self.typed_constant().map(|it| (it.ty, it.value)).ok()? {
            (ty, Constant::Bits(bits)) => Some((ty, bits)),
            _ => None,
        }
    }

    /// Records the entries of `!llvm.module.flags`, whose list comes next, that are integers.
    pub(super) fn module_flags(&mut self) -> Result<()> {
        self.expect(b'!')?;
        self.expect(b'{')?;
        self.list(b'}', |reader| {
            let token = reader.token;
            reader.skip_node()?;
            if token.kind == TokenKind::MetadataNumber {
                let offset = reader.index.metadata[&reader.number_of(token)?];
                let flag = reader.elsewhere(offset, Reader::module_flag);
                reader.module.flags.extend(flag);
            }
            Ok(())
        })
    }

    fn module_flag(&mut self) -> Option<(Arc<str>, u64)> {
        (self.eat(b'!') && self.eat(b'{')).then(|| self.number_element())??;
        let has_name = self.eat(b',') && self.eat(b'!') && self.token.kind == TokenKind::String;
        let name = has_name.then(|| self.string().ok())??;
        let (_, value) = self.eat(b',').then(|| self.number_element())??;
        Some((String::from_utf8_lossy(&name).into(), value as u64))
    }

    /// An operand of a debug record, or an argument after `metadata`. It may name values.
    pub(super) fn metadata_operand(&mut self) -> Result<()> {
        match self.token.kind {
            TokenKind::MetadataName if self.text_of(self.token) == "!DIArgList" => {
                self.advance();
                self.expect(b'(')?;
                self.list(b')', |reader| reader.typed_value().map(drop))
            }
            TokenKind::MetadataName | TokenKind::MetadataNumber | TokenKind::Punctuation(b'!') => {
                self.skip_node()
            }
            _ => self.typed_value().map(drop),
        }
    }
}
