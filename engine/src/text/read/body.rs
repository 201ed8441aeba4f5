//! Reads a function's body. It takes the tokens between the braces, and gives a [`Body`] in which
//! all local names, forward references included, have become ids.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::global::Definition;
use super::index::Name;
use super::locals::{Binding, Local, Locals};
use super::verbatim::Hole;
use super::{Reader, Result};
use crate::ir::{Block, BlockId, Body, Constant, Kind, Position, Type, Value, ValueId};
use crate::text::lexer::{Token, TokenKind};
use crate::verify;

/// The most entries that a table keeps room for between bodies. Clearing a table takes time in
/// proportion to its capacity, so one huge function would slow down all later ones.
pub(super) const KEPT: usize = 1024;

/// A body that has been read and verified.
pub(super) struct ReadBody {
    pub(super) body: Body,
    /// Each unnamed block with its number, in order.
    pub(super) numbered_blocks: Vec<(u32, BlockId)>,
}

/// The state of the body being read. Its tables are kept from one body to the next.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub(super) body: Body,
    /// Where the current instruction names values and blocks.
    pub(super) holes: Vec<Hole>,
    locals: Locals<'a>,
    constants: FxHashMap<(Type, u128), ValueId>,
    /// The first mention of each name that came before its definition.
    forward: VecDeque<Token>,
    /// The final id of each block, in the order of first mention.
    places: Vec<BlockId>,
    numbered_blocks: Vec<(u32, BlockId)>,
    instructions: Vec<ValueId>,
    next_number: u32,
}

impl Scope<'_> {
    /// Starts on a body of so many bytes.
    fn reset(&mut self, length: usize) {
        self.locals.reset(length / 8);
        self.constants.clear();
        self.constants.shrink_to(KEPT);
        self.forward.clear();
        self.places.clear();
        self.next_number = 0;
    }

    fn place_blocks(&mut self) {
        let Body { values, blocks } = &mut self.body;
        for id in blocks.iter().flat_map(|block| &block.instructions) {
            let value = &mut values[id.index()];
            let blocks = match &mut value.kind {
                Kind::Phi(predecessors) => predecessors,
                _ => value.successors_mut(),
            };
            blocks.iter_mut().for_each(|block| *block = self.places[block.index()]);
        }
    }
}

impl<'a> Reader<'a> {
    /// How many bytes a body takes.
    pub(super) fn length_of(&self, definition: &Definition) -> usize {
        self.index.braces[&definition.start] - definition.start
    }

    pub(super) fn body(&mut self, definition: &Definition) -> Result<ReadBody> {
        const BYTES_PER_VALUE: usize = 40;
        let length = self.length_of(definition);
        self.scope.reset(length);
        self.scope.body.values.reserve((length / BYTES_PER_VALUE).min(1 << 18));
        self.seek(definition.start + 1);
        self.define_params(definition)?;
        loop {
            self.block()?;
            while self.word() == "uselistorder" {
                self.skip_use_list_order()?;
            }
            if self.at(b'}') {
                break;
            }
        }
        while let Some(token) = self.scope.forward.pop_front() {
            if !self.scope.locals.entry(self.name_of(token)).is_some_and(|it| it.is_defined) {
                return self.complain(token, "is not defined");
            }
        }
        self.scope.place_blocks();
        let body = std::mem::take(&mut self.scope.body);
        let function = self.module[definition.id].function().expect("it has a header");
        if let Err(error) = verify::verify_body(&self.module, function, &body) {
            return self
                .fail_at(error.position.offset().unwrap_or(definition.start), error.message);
        }
        Ok(ReadBody { body, numbered_blocks: std::mem::take(&mut self.scope.numbered_blocks) })
    }

    fn define_params(&mut self, definition: &Definition) -> Result<()> {
        for (index, &name) in definition.param_names.iter().enumerate() {
            let global = &self.module[definition.id];
            let param = &global.function().expect("it has a header").params[index];
            let mut value = Value::new(Kind::Param(index as u32), param.ty, &[]);
            value.position = name.map_or(global.position, |token| Position::new(token.start));
            value.promise(&param.attributes);
            self.define(name, value)?;
        }
        Ok(())
    }

    fn block(&mut self) -> Result<()> {
        let label = (self.token.kind == TokenKind::Label).then(|| self.advance());
        let written = label.map(|token| Name::new(&self.text[token.start..token.end - 1]));
        let (name, id) =
            (self.next_name(written, label)?, BlockId::new(self.scope.body.blocks.len()));
        if let Name::Number(number) = name {
            self.scope.numbered_blocks.push((number, id));
        }
        let mut block = Block { name: text_of(&name), instructions: Vec::new() };
        let fresh = Local::Block(BlockId::new(self.scope.places.len()));
        match self.bind(name, fresh, label)? {
            None => self.scope.places.push(id),
            Some(Local::Block(mention)) => self.scope.places[mention.index()] = id,
            Some(_) => return self.complain(label.unwrap_or(self.token), "was used as a value"),
        }
        loop {
            let id = self.statement()?;
            self.scope.instructions.push(id);
            if self.scope.body[id].is_terminator() {
                block.instructions.append(&mut self.scope.instructions);
                self.scope.body.blocks.push(block);
                return Ok(());
            }
        }
    }

    fn statement(&mut self) -> Result<ValueId> {
        let first = self.token;
        let name = (first.kind == TokenKind::Local).then(|| self.advance());
        if name.is_some() {
            self.expect(b'=')?;
        } else if first.kind == TokenKind::Label || self.at(b'}') {
            return self.expected("an instruction that ends the block, such as `ret` or `br`");
        }
        self.count_item()?;
        if self.scope.body.values.len() > Body::MAX_VALUES {
            return self.too_many("values in one function", Body::MAX_VALUES);
        }
        self.scope.holes.clear();
        let mut value = self.instruction()?;
        value.position = Position::new(first.start);
        if self.at(b',') {
            self.attach_metadata(&mut value)?;
        }
        match name {
            _ if value.ty != Type::VOID => self.define(name, value),
            Some(name) => self.complain(name, "names an instruction that has no result"),
            None => Ok(self.scope.body.add(value)),
        }
    }

    /// The written name, or else the next number.
    #[inline]
    fn next_name(&mut self, written: Option<Name<'a>>, token: Option<Token>) -> Result<Name<'a>> {
        let next = self.scope.next_number;
        let name = written.unwrap_or(Name::Number(next));
        if let Name::Number(number) = name {
            if number < next {
                let predicate = format!("must have a number from {next} on");
                return self.complain(token.unwrap_or(self.token), &predicate);
            }
            self.scope.next_number = number.saturating_add(1);
        }
        Ok(name)
    }

    /// Defines a name as `fresh`. If the name was used before its definition, this gives the
    /// placeholder that it got then.
    #[inline]
    fn bind(
        &mut self,
        name: Name<'a>,
        fresh: Local,
        token: Option<Token>,
    ) -> Result<Option<Local>> {
        match self.scope.locals.entry(name) {
            unbound @ None => {
                *unbound = Some(Binding { local: fresh, is_defined: true });
                Ok(None)
            }
            Some(Binding { local, is_defined: is_defined @ false }) => {
                *is_defined = true;
                Ok(Some(*local))
            }
            Some(_) => self.complain(token.unwrap_or(self.token), "is defined twice"),
        }
    }

    #[inline]
    fn define(&mut self, token: Option<Token>, mut value: Value) -> Result<ValueId> {
        let name = self.next_name(token.map(|token| self.name_of(token)), token)?;
        value.name = text_of(&name);
        let fresh = Local::Value(ValueId::new(self.scope.body.values.len()));
        let at = value.position.offset().unwrap_or(0);
        match self.bind(name, fresh, token)? {
            None => Ok(self.scope.body.add(value)),
            Some(Local::Value(id)) if self.scope.body[id].ty == value.ty => {
                self.scope.body[id] = value;
                Ok(id)
            }
            Some(Local::Value(id)) => {
                let Value { ty, position, .. } = self.scope.body[id];
                self.seek(position.offset().unwrap_or(at));
                self.mismatch(self.token, value.ty, ty)
            }
            Some(Local::Block(_)) => self.fail_at(at, "this value was used as a block"),
        }
    }

    /// What a name stands for. If it is not defined yet, `placeholder` makes that.
    #[inline]
    fn mention(&mut self, token: Token, placeholder: impl FnOnce(&mut Scope) -> Local) -> Local {
        if let Some(binding) = self.scope.locals.entry(self.name_of(token)) {
            return binding.local;
        }
        let local = placeholder(&mut self.scope);
        *self.scope.locals.entry(self.name_of(token)) = Some(Binding { local, is_defined: false });
        self.scope.forward.push_back(token);
        local
    }

    pub(super) fn value(&mut self, ty: Type) -> Result<ValueId> {
        let token = self.token;
        let id = if token.kind == TokenKind::Local {
            self.advance();
            self.local_value(token, ty)?
        } else {
            match self.constant(ty)? {
                Constant::Bits(bits) => self.bits(ty, bits),
                constant => self.scope.body.add_constant(ty, constant),
            }
        };
        self.scope.holes.push(Hole::value(token.start, self.previous_end, id));
        Ok(id)
    }

    pub(super) fn local_value(&mut self, token: Token, ty: Type) -> Result<ValueId> {
        let placeholder = |scope: &mut Scope| {
            let position = Position::new(token.start);
            Local::Value(
                scope.body.add(Value { position, ..Value::new(Kind::Unreachable, ty, &[]) }),
            )
        };
        match self.mention(token, placeholder) {
            Local::Value(id) if self.type_of(id) == ty => Ok(id),
            Local::Value(id) => self.mismatch(token, self.type_of(id), ty),
            Local::Block(_) => self.complain(token, "is a block, not a value"),
        }
    }

    pub(super) fn bits(&mut self, ty: Type, bits: u128) -> ValueId {
        let Scope { constants, body, .. } = &mut self.scope;
        *constants.entry((ty, bits)).or_insert_with(|| body.add_constant(ty, Constant::Bits(bits)))
    }

    #[inline]
    pub(super) fn typed_value(&mut self) -> Result<ValueId> {
        let ty = self.ty()?;
        self.value(ty)
    }

    /// A comma, a type and a value.
    pub(super) fn next_operand(&mut self) -> Result<ValueId> {
        self.expect(b',')?;
        self.typed_value()
    }

    #[inline]
    pub(super) fn type_of(&self, id: ValueId) -> Type {
        self.scope.body[id].ty
    }

    /// `label %name`.
    pub(super) fn label(&mut self) -> Result<BlockId> {
        self.expect_word("label")?;
        self.block_name()
    }

    pub(super) fn block_name(&mut self) -> Result<BlockId> {
        let token = self.take(TokenKind::Local, "the name of a block")?;
        let placeholder = |scope: &mut Scope| {
            scope.places.push(Body::ENTRY);
            Local::Block(BlockId::new(scope.places.len() - 1))
        };
        let Local::Block(id) = self.mention(token, placeholder) else {
            return self.complain(token, "is a value, not a block");
        };
        self.scope.holes.push(Hole::block(token.start, token.end, id));
        Ok(id)
    }
}

#[inline]
fn text_of(name: &Name) -> Option<Arc<str>> {
    match name {
        Name::Text(bytes) if !bytes.is_empty() => Some(match str::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(_) => String::from_utf8_lossy(bytes).into(),
        }),
        _ => None,
    }
}
