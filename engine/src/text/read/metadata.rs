//! Reads metadata. Nodes are kept as text for the printer. Only the tuples that mean something to
//! us, such as `!range`, are also read into their elements.

use super::{Reader, Result};
use crate::ir::MetadataItem::{Number, Text};
use crate::ir::{
    Attachment, Constant, Global, Metadata, MetadataItem, Tuple, Type, Unrolling, Value,
};
use crate::semantics::Bits;
use crate::text::lexer::{Token, TokenKind};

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
        let kind = self.shared(self.after_sigil(kind));
        let (node, elements) = self.node()?;
        Ok((Attachment { kind, node }, elements))
    }

    /// A node or a reference to one, and where its elements are.
    fn node(&mut self) -> Result<(Metadata, usize)> {
        let token = self.token;
        self.skip_node()?;
        if token.kind != TokenKind::MetadataNumber {
            return Ok((Metadata::Inline(self.verbatim(token.start)?.into()), token.start));
        }
        let number = self.number_of(token)?;
        Ok((Metadata::Numbered(number), self.index.metadata[&number]))
    }

    /// Reads `!kind !node` of a function or a variable, and records the node's elements.
    pub(super) fn global_attachment(&mut self, global: &mut Global) -> Result<Attachment> {
        self.count_item()?;
        let (attachment, elements) = self.attachment()?;
        global.spelling.metadata.push((attachment.kind.clone(), self.tuple(elements)));
        Ok(attachment)
    }

    /// Reads the metadata at the end of an instruction.
    pub(super) fn attach_metadata(&mut self, value: &mut Value) -> Result<()> {
        while self.eat(b',') {
            let (attachment, elements) = self.attachment()?;
            match &*attachment.kind {
                "noundef" => value.set_noundef(),
                "range" => {
                    // `!range` may list several ranges, in rising order. One range from the start
                    // of the first to the end of the last contains them all.
                    if let [Number(ty, low), .., Number(_, high)] = *self.tuple(elements)
                        && ty == value.ty.element()
                    {
                        value.set_range(low, high);
                    }
                }
                "llvm.loop" => {
                    let unrolling = self.elsewhere(elements, Reader::unrolling);
                    value.notes_mut().unrolling = unrolling.ok().flatten();
                }
                "fpmath" => {
                    if let [Number(Type::F32, bits)] = *self.tuple(elements) {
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

    /// What the nodes that a loop's node lists say of unrolling.
    fn unrolling(&mut self) -> Result<Option<Unrolling>> {
        /// Real loops have a handful, and many branches may share one node.
        const MOST_HINTS: usize = 16;
        self.eat_word("distinct");
        self.expect(b'!')?;
        self.expect(b'{')?;
        for _ in 0..MOST_HINTS {
            let (_, elements) = self.node()?;
            return Ok(Some(match &*self.tuple(elements) {
                [Text(name)] if **name == *b"llvm.loop.unroll.disable" => Unrolling::Never,
                [Text(name)] if **name == *b"llvm.loop.unroll.full" => Unrolling::Fully,
                [Text(name)] if **name == *b"llvm.loop.unroll.enable" => Unrolling::Fully,
                [Text(name), Number(_, count)] if **name == *b"llvm.loop.unroll.count" => {
                    Unrolling::By(*count as u32)
                }
                _ if self.eat(b',') => continue,
                _ => break,
            }));
        }
        Ok(None)
    }

    /// The elements of the node at an offset. A node that is no tuple has none.
    pub(super) fn tuple(&mut self, offset: usize) -> Tuple {
        if let Some(tuple) = self.index.tuples.get(&offset) {
            return tuple.clone();
        }
        // A tuple is read once, by whichever body uses it first. Its items are not counted towards
        // that body, so that the limit does not depend on the order in which threads read bodies.
        let items = std::mem::take(&mut self.items);
        let tuple: Tuple =
            self.elsewhere(offset, Reader::tuple_elements).unwrap_or_default().into();
        self.items = items;
        self.index.tuples.insert(offset, tuple.clone());
        tuple
    }

    fn tuple_elements(&mut self) -> Result<Vec<MetadataItem>> {
        self.eat_word("distinct");
        let mut elements = Vec::new();
        if self.eat(b'!') && self.eat(b'{') {
            self.list(b'}', |reader| reader.tuple_element().map(|element| elements.push(element)))?;
        }
        Ok(elements)
    }

    fn tuple_element(&mut self) -> Result<MetadataItem> {
        self.count_item()?;
        if self.at(b'!') && self.peek().kind == TokenKind::String {
            self.advance();
            return Ok(Text(self.string()?.into()));
        }
        let is_node =
            matches!(self.token.kind, TokenKind::MetadataName | TokenKind::MetadataNumber);
        if is_node || self.at(b'!') {
            return self.skip_node().map(|()| MetadataItem::Other);
        }
        if self.eat_word("null") {
            return Ok(MetadataItem::Other);
        }
        let constant = self.typed_constant()?;
        Ok(match constant.value {
            Constant::Bits(bits) if constant.ty.lanes().is_none() => Number(constant.ty, bits),
            _ => MetadataItem::Constant(constant.ty),
        })
    }

    /// Records the nodes of a line of named metadata, whose list comes next.
    pub(super) fn named_metadata(&mut self, name: Token) -> Result<()> {
        let mut nodes = Vec::new();
        self.expect(b'!')?;
        self.expect(b'{')?;
        self.list(b'}', |reader| {
            reader.count_item()?;
            let (_, elements) = reader.node()?;
            nodes.push(reader.tuple(elements));
            Ok(())
        })?;
        self.module.named_metadata.push((self.after_sigil(name).into(), nodes));
        Ok(())
    }

    /// The text of the argument that was just read from `start`. A node that names a register is
    /// written in place, where a target can read it.
    pub(super) fn metadata_argument(
        &mut self,
        start: usize,
        names_register: bool,
    ) -> Result<String> {
        if names_register
            && let Ok((_, elements)) = self.elsewhere(start, Reader::node)
            && let [Text(name)] = &*self.tuple(elements)
            && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            return Ok(format!("!{{!\"{}\"}}", String::from_utf8_lossy(name)));
        }
        self.verbatim(start)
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
