//! Reads constants and constant expressions. It takes the expected type and the tokens, and gives a
//! [`Constant`] of that type.

use std::sync::Arc;

use super::index::Name;
use super::number::Format;
use super::opcode::Opcode;
use super::{Reader, Result, number};
use crate::ir::{Compound, Constant, Expression, ExpressionKind, GlobalId};
use crate::ir::{Type, TypeKind, TypedConstant};
use crate::op::Flags;
use crate::text::lexer::{Token, TokenKind};
use crate::verify;

impl<'a> Reader<'a> {
    pub(super) fn typed_constant(&mut self) -> Result<TypedConstant> {
        let ty = self.ty()?;
        Ok(TypedConstant { ty, value: self.constant(ty)? })
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<Constant> {
        self.count_item()?;
        let token = self.token;
        let constant = match (token.kind, self.text_of(token)) {
            (TokenKind::Number, text) => return self.literal(text, ty),
            (TokenKind::Global, _) => Constant::Global(self.address(token, ty)?),
            (TokenKind::Punctuation(b'[' | b'{' | b'<'), _) => {
                return self.nested(|reader| reader.elements(ty));
            }
            (_, "poison") => Constant::Poison,
            (_, "undef") => Constant::Undef,
            (_, "zeroinitializer") => Constant::zero(ty),
            (_, "true") if ty == Type::I1 => Constant::Bits(1),
            (_, "false") if ty == Type::I1 => Constant::Bits(0),
            (_, "null") if ty.is_pointer() && ty.lanes().is_none() => Constant::Bits(0),
            (_, "none") if self.is_opaque(ty, "token") => Constant::Opaque("none".into()),
            (_, "c") => return self.bytes(ty),
            (_, "splat") => return self.nested(|reader| reader.splat(ty)),
            (_, "blockaddress") if ty.is_pointer() => return self.block_address(),
            (_, "dso_local_equivalent" | "no_cfi") if ty.is_pointer() => {
                self.advance();
                self.take(TokenKind::Global, "a function")?;
                return self.opaque_constant(token.start);
            }
            (TokenKind::Word, "ptrauth") => {
                self.advance();
                self.skip_brackets(b'(')?;
                return self.opaque_constant(token.start);
            }
            (TokenKind::Word, word) => match Opcode::find(word) {
                Some((_, opcode)) => return self.nested(|reader| reader.expression(opcode, ty)),
                None => return self.literal(word, ty),
            },
            _ => return self.expected_value(ty),
        };
        self.advance();
        Ok(constant)
    }

    fn expected_value<T>(&self, ty: Type) -> Result<T> {
        self.expected(&format!("a value of type {}", self.show(ty)))
    }

    fn opaque_constant(&mut self, start: usize) -> Result<Constant> {
        Ok(Constant::Opaque(self.verbatim(start)?.into()))
    }

    fn literal(&mut self, text: &str, ty: Type) -> Result<Constant> {
        let bits = match ty.kind() {
            _ if ty.lanes().is_some() => None,
            TypeKind::Int(width) => number::integer(text).map(|it| it & u128::MAX >> (128 - width)),
            TypeKind::Float(width) => {
                return self.float(ty, Format::Ieee(width)).map(Constant::Bits);
            }
            _ if self.module.types.is_bfloat(ty) => {
                return Ok(Constant::Opaque(
                    format!("0xR{:04X}", self.float(ty, Format::BFloat)?).into(),
                ));
            }
            _ => {
                let fits = match self.module.types.get(ty) {
                    Some(Compound::WideInt(_)) => number::integer(text).is_some(),
                    Some(Compound::OtherFloat(..)) => {
                        self.token.kind == TokenKind::Number || text.starts_with("f0x")
                    }
                    _ => false,
                };
                if fits {
                    self.advance();
                    return Ok(Constant::Opaque(text.into()));
                }
                None
            }
        };
        let Some(bits) = bits else { return self.expected_value(ty) };
        self.advance();
        Ok(Constant::Bits(bits))
    }

    fn float(&mut self, ty: Type, format: Format) -> Result<u128> {
        let (token, text) = (self.token, self.text_of(self.token));
        let has_payload = text.ends_with("nan") && self.text[token.end..].starts_with('(');
        if has_payload {
            self.advance();
            self.expect(b'(')?;
            let digits = self.take(TokenKind::Number, "the payload of a NaN")?;
            self.expect(b')')?;
            let payload = self.text_of(digits).strip_prefix("0x").and_then(number::hexadecimal);
            return match payload.and_then(|it| number::named_float(text, Some(it), format)) {
                Some(bits) => Ok(bits),
                None => self.complain(digits, "is not the payload of such a NaN"),
            };
        }
        let loose = || self.loose_floats.then(|| number::loose_float(text, format)).flatten();
        match number::float(text, format).or_else(loose) {
            Some(bits) => Ok((self.advance(), bits).1),
            None if text.starts_with("0x") && number::float(text, Format::Ieee(64)).is_some() => {
                self.complain(token, &format!("is not exactly a {}", self.show(ty)))
            }
            None => self.expected_value(ty),
        }
    }

    pub(super) fn global_id(&self, token: Token) -> Result<GlobalId> {
        match self.index.globals.get(&self.name_of(token)) {
            Some(&id) => Ok(id),
            None => self.complain(token, "is not defined"),
        }
    }

    fn address(&mut self, token: Token, ty: Type) -> Result<GlobalId> {
        let id = self.global_id(token)?;
        match id.index() < self.module.globals.len() {
            true => self.check_address(id, ty, token)?,
            false => self.early_uses.push((id, ty, token)),
        }
        Ok(id)
    }

    pub(super) fn check_address(&self, id: GlobalId, ty: Type, token: Token) -> Result<()> {
        match self.module.globals.get(id.index()).map(|it| Type::pointer(it.address_space)) {
            Some(actual) if actual == ty => Ok(()),
            Some(actual) => self.mismatch(token, actual, ty),
            None => self.complain(token, "is not defined"),
        }
    }

    pub(super) fn mismatch<T>(&self, token: Token, actual: Type, wanted: Type) -> Result<T> {
        self.complain(token, &format!("has type {}, not {}", self.show(actual), self.show(wanted)))
    }

    fn bytes(&mut self, ty: Type) -> Result<Constant> {
        let start = self.advance().start;
        let bytes = self.string()?;
        let actual = Compound::Array { element: Type::I8, length: bytes.len() as u64 };
        if self.module.types.get(ty) != Some(&actual) {
            let message = format!("{} bytes are not a {}", bytes.len(), self.show(ty));
            return self.fail_at(start, message);
        }
        Ok(Constant::Bytes(bytes.into()))
    }

    fn member(&mut self, wanted: Type) -> Result<TypedConstant> {
        let start = self.token.start;
        let ty = self.ty()?;
        if ty != wanted {
            let message = format!("expected {}, found {}", self.show(wanted), self.show(ty));
            return self.fail_at(start, message);
        }
        Ok(TypedConstant { ty, value: self.constant(ty)? })
    }

    fn elements(&mut self, ty: Type) -> Result<Constant> {
        let start = self.token.start;
        let (brackets, count): (&[u8], u64) = match (self.module.types.get(ty), ty.lanes()) {
            (Some(Compound::Array { length, .. }), _) => (b"[", *length),
            (Some(Compound::Struct { fields, packed, .. }), _) => {
                (if *packed { b"<{" } else { b"{" }, fields.len() as u64)
            }
            (Some(&Compound::Vector { lanes, scalable: false, .. }), _) | (_, Some(lanes)) => {
                (b"<", lanes.into())
            }
            _ => return self.expected_value(ty),
        };
        if !brackets.iter().all(|&open| self.eat(open)) {
            return self.expected_value(ty);
        }
        let miscounted = |reader: &Self| format!("a {} has {count} elements", reader.show(ty));
        let mut elements = Vec::new();
        // In ASCII, `]`, `}` and `>` each come two characters after their opening bracket.
        self.list(brackets[brackets.len() - 1] + 2, |reader| {
            let index = elements.len() as u64;
            match reader.module.types.member(ty, index).filter(|_| index < count) {
                Some((member, _)) => reader.member(member).map(|member| elements.push(member)),
                None => reader.fail(miscounted(reader)),
            }
        })?;
        if brackets.len() == 2 {
            self.expect(b'>')?;
        }
        match ty.lanes() {
            _ if elements.len() as u64 != count => self.fail_at(start, miscounted(self)),
            Some(_) => Ok(Constant::vector(elements)),
            None => Ok(Constant::Elements(elements.into())),
        }
    }

    fn splat(&mut self, ty: Type) -> Result<Constant> {
        let (element, Some(_)) = self.module.types.lanes_of(ty) else {
            return self.expected_value(ty);
        };
        let start = self.advance().start;
        self.expect(b'(')?;
        let lane = self.member(element)?;
        self.expect(b')')?;
        match (&lane.value, ty.lanes()) {
            (Constant::Bits(_) | Constant::Poison | Constant::Undef, Some(_)) => Ok(lane.value),
            (Constant::Global(_) | Constant::Expression(_), Some(lanes)) if lanes <= 64 => {
                Ok(Constant::vector(vec![lane; lanes as usize]))
            }
            (Constant::Opaque(bits), _) if self.module.types.is_bfloat(element) => {
                Ok(Constant::Opaque(format!("splat (bfloat {bits})").into()))
            }
            _ => self.opaque_constant(start),
        }
    }

    fn block_address(&mut self) -> Result<Constant> {
        self.advance();
        self.expect(b'(')?;
        let function = self.take(TokenKind::Global, "a function")?;
        self.expect(b',')?;
        let block = self.take(TokenKind::Local, "a block")?;
        self.expect(b')')?;
        let id = self.global_id(function)?;
        let label = match self.name_of(block) {
            Name::Number(number) => {
                self.addressed_blocks.push((id, number));
                format!("%\"{number}\"")
            }
            Name::Text(_) => self.text_of(block).to_owned(),
        };
        Ok(Constant::Opaque(format!("blockaddress({}, {label})", self.text_of(function)).into()))
    }

    fn expression(&mut self, opcode: Opcode, wanted: Type) -> Result<Constant> {
        let token = self.token;
        let (ty, constant) = self.untyped_expression(opcode)?;
        match ty {
            Some(ty) if ty != wanted => self.mismatch(token, ty, wanted),
            _ => Ok(constant),
        }
    }

    /// An expression, with its type unless it is only passed through.
    pub(super) fn untyped_expression(
        &mut self,
        opcode: Opcode,
    ) -> Result<(Option<Type>, Constant)> {
        let token = self.advance();
        let mut flags = Flags::NONE;
        let mut operands = Vec::new();
        let mut operand = |reader: &mut Self| reader.typed_constant().map(|it| operands.push(it));
        let (kind, ty) = match opcode {
            Opcode::GetElementPtr => {
                flags = self.address_flags()?;
                if self.word() == "inrange" || self.has_old_inrange() {
                    return self.opaque_expression(token);
                }
                self.expect(b'(')?;
                let source = self.ty()?;
                self.expect(b',')?;
                self.list(b')', operand)?;
                let types: Vec<Type> = operands.iter().map(|it| it.ty).collect();
                let steps = operands.iter().skip(1).map(|it| (it.ty, Some(&it.value)));
                verify::check_indices(&self.module.types, source, steps)
                    .or_else(|message| self.fail_at(token.start, message))?;
                (ExpressionKind::GetElementPtr(source), self.address_type(token, &types)?)
            }
            Opcode::Cast(op) => {
                self.expect(b'(')?;
                operand(self)?;
                self.expect_word("to")?;
                let ty = self.ty()?;
                self.expect(b')')?;
                (ExpressionKind::Op(Opcode::cast(op, operands[0].ty, ty)), ty)
            }
            Opcode::Binary(op) => {
                flags = self.flags(op.flags())?;
                self.expect(b'(')?;
                operand(self)?;
                self.expect(b',')?;
                operand(self)?;
                self.expect(b')')?;
                (ExpressionKind::Op(op), operands[0].ty)
            }
            Opcode::Compare(_) | Opcode::Lanes(_) | Opcode::Select | Opcode::PtrToAddr => {
                return self.opaque_expression(token);
            }
            _ => return self.complain(token, "is not a constant"),
        };
        let types: Vec<Type> = operands.iter().map(|it| it.ty).collect();
        if let ExpressionKind::Op(op) = kind {
            verify::check_op(&self.module.types, op, &types, ty)
                .or_else(|message| self.fail_at(token.start, message))?;
            if types == [ty] {
                return Ok((Some(ty), operands.swap_remove(0).value));
            }
        }
        let constant = match types.iter().chain([&ty]).any(|ty| ty.is_compound()) {
            true => self.opaque_constant(token.start)?,
            false => Constant::Expression(Arc::new(Expression { kind, flags, operands })),
        };
        Ok((Some(ty), constant))
    }

    /// Before LLVM 19, `inrange` stood before an index.
    fn has_old_inrange(&mut self) -> bool {
        let start = self.token.start;
        let end = self.elsewhere(start, |it| it.skip_brackets(b'(').map(|()| it.previous_end));
        end.is_ok_and(|end| self.text[start..end].contains(", inrange i"))
    }

    fn opaque_expression(&mut self, opcode: Token) -> Result<(Option<Type>, Constant)> {
        if self.eat_word("inrange") {
            self.skip_brackets(b'(')?;
        } else if self.token.kind == TokenKind::Word {
            self.advance();
        }
        self.skip_brackets(b'(')?;
        Ok((None, self.opaque_constant(opcode.start)?))
    }
}
