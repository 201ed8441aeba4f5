//! Reads what is kept as text: debug records, and the instructions that are passed through. It
//! takes their tokens, and gives a template with a hole for each value and block that they name.

use super::{Reader, Result};
use crate::ir::{BlockId, Compound, Kind, Operands, Other, Template, Type, Value, ValueId};
use crate::op::Effect;
use crate::text::escape::push_escape;
use crate::text::lexer::{Token, TokenKind, token_at};

/// Where an instruction names a value or a block.
#[derive(Clone, Copy)]
pub(super) struct Hole {
    start: usize,
    end: usize,
    filling: Filling,
}

#[derive(Clone, Copy)]
enum Filling {
    Value(ValueId),
    Block(BlockId),
}

impl Hole {
    pub(super) fn value(start: usize, end: usize, id: ValueId) -> Hole {
        Hole { start, end, filling: Filling::Value(id) }
    }

    pub(super) fn block(start: usize, end: usize, id: BlockId) -> Hole {
        Hole { start, end, filling: Filling::Block(id) }
    }
}

const TERMINATORS: [&str; 7] =
    ["invoke", "callbr", "indirectbr", "resume", "catchswitch", "catchret", "cleanupret"];

impl<'a> Reader<'a> {
    /// The tokens that were taken from `start` on, on one line and without comments.
    pub(super) fn verbatim(&mut self, start: usize) -> Result<String> {
        let mut out = String::with_capacity(self.previous_end.saturating_sub(start));
        self.copy(start, self.previous_end, &mut out)?;
        Ok(out)
    }

    /// Copies tokens, with one space for any blank, and checks what they refer to.
    fn copy(&mut self, mut at: usize, end: usize, out: &mut String) -> Result<()> {
        while at < end {
            let token = token_at(self.text.as_bytes(), at);
            if token.start > at {
                out.push(' ');
            }
            if token.start >= end {
                break;
            }
            self.copy_token(token, out)?;
            at = token.end;
        }
        Ok(())
    }

    fn copy_token(&mut self, token: Token, out: &mut String) -> Result<()> {
        let text = self.text_of(token);
        match token.kind {
            TokenKind::Invalid => return self.complain(token, "cannot stand here"),
            TokenKind::MetadataNumber
                if !self.index.metadata.contains_key(&self.number_of(token)?) =>
            {
                return self.complain(token, "is not defined");
            }
            TokenKind::Global if !text.starts_with("@llvm.") && !self.loose_floats => {
                self.global_id(token)?;
            }

            TokenKind::Group if self.depth > 0 => return self.complain(token, "cannot stand here"),
            TokenKind::Group => {
                let group = self.group(token)?;
                self.module.kept_groups.insert(self.number_of(token)? as usize, group);
            }
            _ => {}
        }
        if !text.bytes().any(|byte| byte.is_ascii_control()) {
            out.push_str(text);
            return Ok(());
        }
        for character in text.chars() {
            match character.is_ascii_control() {
                true => push_escape(out, character as u8),
                false => out.push(character),
            }
        }
        Ok(())
    }

    /// The instruction that started at `first`, with its operands and successors.
    fn template(&mut self, first: Token) -> Result<(Template, Operands, Vec<BlockId>)> {
        let (mut text, mut operands, mut blocks) = (String::new(), Operands::new(), Vec::new());
        let mut at = first.start;
        for hole in std::mem::take(&mut self.scope.holes) {
            self.copy(at, hole.start, &mut text)?;
            match hole.filling {
                Filling::Value(id) => (operands.push(id), text.push(Template::OPERAND)),
                Filling::Block(id) => (blocks.push(id), text.push(Template::SUCCESSOR)),
            };
            at = hole.end;
        }
        self.copy(at, self.previous_end, &mut text)?;
        Ok((Template(text.into()), operands, blocks))
    }

    pub(super) fn pass_through(
        &mut self,
        first: Token,
        opcode: &'static str,
        ty: Type,
        effect: Effect,
    ) -> Result<Value> {
        let (mut template, operands, successors) = self.template(first)?;
        if opcode == "select" {
            template = Template(template.0.replacen(" npo ", " ", 1).into());
        }
        let is_terminator = TERMINATORS.contains(&opcode);
        let other = Other {
            opcode,
            successors: successors.into(),
            template,
            is_terminator,
            effect,
            operation: None,
        };
        Ok(Value { operands, ..Value::new(Kind::Other(Box::new(other)), ty, &[]) })
    }

    /// `#dbg_value(...)` and the like.
    pub(super) fn debug_record(&mut self) -> Result<Value> {
        let first = self.advance();
        self.expect(b'(')?;
        self.list(b')', Reader::metadata_operand)?;
        self.debug_value(first)
    }

    /// The record, or the call that LLVM wrote for one before version 19, that was just read.
    pub(super) fn debug_value(&mut self, first: Token) -> Result<Value> {
        let (template, operands, _) = self.template(first)?;
        Ok(Value { operands, ..Value::new(Kind::Debug(template), Type::VOID, &[]) })
    }

    /// `[label %a, label %b]`.
    pub(super) fn labels(&mut self) -> Result<()> {
        self.expect(b'[')?;
        self.list(b']', |reader| reader.label().map(drop))
    }

    /// The rest of an instruction that is always passed through.
    pub(super) fn other(&mut self, first: Token, opcode: &'static str) -> Result<Value> {
        let ty = match opcode {
            "ptrtoaddr" | "va_arg" => {
                self.typed_value()?;
                if opcode == "va_arg" {
                    self.expect(b',')?
                } else {
                    self.expect_word("to")?
                }
                self.ty()?
            }
            "indirectbr" => {
                self.typed_value()?;
                self.expect(b',')?;
                self.labels().map(|()| Type::VOID)?
            }
            "resume" => self.typed_value().map(|_| Type::VOID)?,
            "landingpad" => {
                let ty = self.ty()?;
                self.eat_word("cleanup");
                while self.eat_word("catch") || self.eat_word("filter") {
                    self.typed_value()?;
                }
                ty
            }
            _ => self.funclet(opcode)?,
        };
        let effect = if opcode == "ptrtoaddr" { Effect::Pure } else { Effect::Writes };
        self.pass_through(first, opcode, ty, effect)
    }

    /// The instructions of Windows exception handling.
    fn funclet(&mut self, opcode: &str) -> Result<Type> {
        let (token, returns) =
            (self.intern(Compound::Opaque("token".into()))?, opcode.ends_with("ret"));
        self.expect_word(if returns { "from" } else { "within" })?;
        self.value(token)?;
        match opcode {
            "catchret" => {
                self.expect_word("to")?;
                self.label()?;
            }
            "catchpad" | "cleanuppad" => {
                self.expect(b'[')?;
                self.list(b']', |reader| reader.typed_value().map(drop))?;
            }
            _ => {
                if opcode == "catchswitch" {
                    self.labels()?;
                }
                self.expect_word("unwind")?;
                if self.eat_word("to") { self.expect_word("caller")? } else { _ = self.label()? }
            }
        }
        Ok(if returns { Type::VOID } else { token })
    }
}
