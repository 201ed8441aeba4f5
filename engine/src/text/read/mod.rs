//! The reader. It takes the text of a module, and gives a verified [`Module`] or the first error.
//!
//! It goes over the text three times: to find where each name is defined, to read the globals, and
//! to read the function bodies. So only a body's own names are forward references.

mod ahead;
mod attribute;
mod body;
mod call;
mod constant;
mod cursor;
mod global;
mod index;
mod instruction;
mod locals;
mod memory;
mod metadata;
mod number;
mod opcode;
mod types;
mod verbatim;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use opcode::op_named;

use super::lexer::{Token, TokenKind, token_at};
use super::{MAX_ITEMS, MAX_TEXT_BYTES, ParseError, escape};
use crate::ir::{GlobalId, Module, Type, TypedConstant};

/// Boxed, so that the results on the hot path stay small.
type Result<T> = std::result::Result<T, Box<ParseError>>;

struct Reader<'a> {
    text: &'a str,
    token: Token,
    /// Where the token before this one ended.
    previous_end: usize,
    depth: u32,
    /// How many things that take memory have been read.
    items: usize,
    module: Module,
    index: index::Index<'a>,
    scope: body::Scope<'a>,
    /// Shared copies of the words that recur, such as kinds of metadata.
    words: FxHashMap<&'a str, Arc<str>>,
    /// Each use of a global before its definition: its id, the type given, and where.
    early_uses: Vec<(GlobalId, Type, Token)>,
    /// The unnamed blocks that a `blockaddress` refers to.
    addressed_blocks: Vec<(GlobalId, u32)>,
    /// Floats may be written as people write them, and are rounded.
    loose_floats: bool,
}

/// Reads a module, and verifies it. A long one is read in parallel, on the current rayon pool.
pub fn parse(text: &str) -> std::result::Result<Module, ParseError> {
    let mut reader = Reader::new(text);
    match reader.module() {
        Ok(()) => Ok(reader.module),
        Err(error) => Err(*error),
    }
}

/// Reads a call to a function of `module`, such as `f(1, poison, <i8 1, i8 2>)`.
///
/// The arguments have no types before them. A float may also be `3`, `0.1`, `nan` or `-inf`.
pub fn parse_call(
    module: &Module,
    text: &str,
) -> std::result::Result<(GlobalId, Vec<TypedConstant>), ParseError> {
    let mut reader = Reader::new(text);
    reader.module.types = module.types.clone();
    reader.loose_floats = true;
    reader.call_of(module).map_err(|error| *error)
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Reader<'a> {
        Reader {
            text,
            token: token_at(text.as_bytes(), 0),
            previous_end: 0,
            depth: 0,
            items: 0,
            module: Module::default(),
            index: index::Index::default(),
            scope: body::Scope::default(),
            words: FxHashMap::default(),
            early_uses: Vec::new(),
            addressed_blocks: Vec::new(),
            loose_floats: false,
        }
    }

    fn module(&mut self) -> Result<()> {
        if self.text.len() > MAX_TEXT_BYTES {
            return self
                .fail_at(0, format!("the text is longer than {} MiB", MAX_TEXT_BYTES >> 20));
        }
        let start = if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        self.seek(start);
        self.check_start()?;
        self.build_index()?;
        self.seek(start);
        let mut definitions = Vec::new();
        while self.token.kind != TokenKind::End {
            definitions.extend(self.top_level()?);
        }
        for (id, ty, token) in std::mem::take(&mut self.early_uses) {
            self.check_address(id, ty, token)?;
        }
        self.bodies(&definitions)
    }

    fn bodies(&mut self, definitions: &[global::Definition]) -> Result<()> {
        let mut numbered_blocks = FxHashMap::default();
        for (definition, draft) in definitions.iter().zip(self.read_ahead(definitions)) {
            let read = match draft.filter(|draft| self.items + draft.items <= MAX_ITEMS) {
                Some(draft) => {
                    self.items += draft.items;
                    draft.read
                }
                None => self.body(definition)?,
            };
            numbered_blocks.insert(definition.id, read.numbered_blocks);
            let function = self.module[definition.id].function_mut();
            function.expect("it has a header").body = Some(read.body);
        }
        // The printer renumbers blocks, so a `blockaddress` gives its block's number as a name.
        for (function, number) in &self.addressed_blocks {
            let blocks = numbered_blocks.get(function).map_or(&[][..], Vec::as_slice);
            let found = blocks.binary_search_by_key(number, |it| it.0);
            if let (Some(body), Ok(index)) = (self.module.body_mut(*function), found) {
                body[blocks[index].1].name = Some(number.to_string().into());
            }
        }
        Ok(())
    }

    fn call_of(&mut self, module: &Module) -> Result<(GlobalId, Vec<TypedConstant>)> {
        let token = self.advance();
        let name = escape::unquote(self.text_of(token).trim_start_matches('@'));
        let name = String::from_utf8_lossy(&name);
        let Some((id, function)) =
            module.find(&name).and_then(|id| Some((id, module[id].function()?)))
        else {
            return self.fail_at(token.start, format!("there is no function `{name}`"));
        };
        self.expect(b'(')?;
        let mut arguments = Vec::new();
        for param in &function.params {
            if self.at(b')') {
                break;
            }
            if !arguments.is_empty() {
                self.expect(b',')?;
            }
            arguments.push(TypedConstant { ty: param.ty, value: self.constant(param.ty)? });
        }
        if arguments.len() < function.params.len() || self.at(b',') {
            return self.fail(format!("`{name}` takes {} arguments", function.params.len()));
        }
        self.expect(b')')?;
        self.take(TokenKind::End, "the end of the call")?;
        Ok((id, arguments))
    }
}
