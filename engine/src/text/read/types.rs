//! Reads types. It takes their tokens and gives a [`Type`], adding compound ones to the module's
//! table. A typed pointer is read as the opaque pointer into its address space.

use super::index::Lazy;
use super::{Reader, Result};
use crate::ir::{Compound, Signature, Type};
use crate::text::lexer::{Token, TokenKind};
use crate::text::{MAX_INT_BITS, MAX_NESTING, MAX_VECTOR_LANES, print_type};

/// A name for a type that is not a struct is replaced by that type, so such names could make the
/// output exponentially longer than the input.
const LONGEST_ALIAS: usize = 1024;

const OTHER_FLOATS: [(&str, u32); 4] =
    [("bfloat", 16), ("x86_fp80", 80), ("fp128", 128), ("ppc_fp128", 128)];

impl<'a> Reader<'a> {
    /// The type of a value.
    #[inline]
    pub(super) fn ty(&mut self) -> Result<Type> {
        let start = self.token.start;
        let ty = self.any_type()?;
        let is_function = || matches!(self.module.types.get(ty), Some(Compound::Function(_)));
        if ty == Type::VOID || ty.is_compound() && is_function() {
            return self.fail_at(start, format!("no value has the type {}", self.show(ty)));
        }
        Ok(ty)
    }

    /// A type that may also be `void` or a function's.
    #[inline]
    pub(super) fn any_type(&mut self) -> Result<Type> {
        let ty = match self.index.open_types > 0 && self.skip_pointee() {
            true => Type::I8,
            false => self.base_type()?,
        };
        match self.token.kind {
            TokenKind::Punctuation(b'*' | b'(') | TokenKind::Word => self.suffixed(ty),
            _ => Ok(ty),
        }
    }

    /// A typed pointer to `ty` or a function that returns it, if one is written.
    fn suffixed(&mut self, mut ty: Type) -> Result<Type> {
        loop {
            ty = match self.token.kind {
                TokenKind::Punctuation(b'*') => (self.advance(), Type::pointer(0)).1,
                TokenKind::Punctuation(b'(') => self.nested(|reader| reader.function_type(ty))?,
                TokenKind::Word if self.word_bytes() == b"addrspace" => {
                    let space = self.address_space()?.unwrap_or(0);
                    self.expect(b'*')?;
                    Type::pointer(space)
                }
                _ => return Ok(ty),
            };
        }
    }

    /// Skips a type if it is the pointee of a typed pointer. Only there may a type refer to the one
    /// that is being defined.
    fn skip_pointee(&mut self) -> bool {
        let start = self.previous_end;
        let mut skipped = match self.token.kind {
            TokenKind::Punctuation(open @ (b'[' | b'{' | b'<')) => self.skip_brackets(open).is_ok(),
            _ => !matches!(self.word(), "ptr" | "target") && self.advance().kind != TokenKind::End,
        };
        if skipped && self.at(b'(') {
            skipped = self.skip_brackets(b'(').is_ok();
        }
        let is_pointee = skipped && (self.at(b'*') || self.word() == "addrspace");
        if !is_pointee {
            self.seek(start);
        }
        is_pointee
    }

    fn base_type(&mut self) -> Result<Type> {
        let ty = match self.word_bytes() {
            b"i32" => Type::I32,
            b"float" => Type::F32,
            b"ptr" => {
                self.advance();
                return Ok(Type::pointer(self.address_space()?.unwrap_or(0)));
            }
            b"i64" => Type::I64,
            b"i1" => Type::I1,
            b"void" => Type::VOID,
            b"double" => Type::F64,
            b"half" => Type::F16,
            [b'i', b'0'..=b'9', ..] => match self.word()[1..].parse() {
                Ok(bits @ 1..=128) => Type::int(bits),
                Ok(bits @ 129..=MAX_INT_BITS) => self.intern(Compound::WideInt(bits))?,
                _ => return self.fail(format!("an integer has 1 to {MAX_INT_BITS} bits")),
            },
            _ => return self.nested(Reader::compound_type),
        };
        self.advance();
        Ok(ty)
    }

    #[inline(never)]
    fn compound_type(&mut self) -> Result<Type> {
        let (token, word) = (self.token, self.word());
        let compound = match token.kind {
            TokenKind::Local => {
                self.advance();
                return self.named_type(token);
            }
            _ if self.at_struct() => self.struct_type(None)?,
            TokenKind::Punctuation(b'<') => return self.vector_type(),
            TokenKind::Punctuation(b'[') => {
                self.advance();
                let length = self.unsigned("the length of an array")?;
                self.expect_word("x")?;
                let element = self.ty()?;
                self.expect(b']')?;
                Compound::Array { element, length }
            }
            _ if matches!(
                word,
                "token" | "metadata" | "label" | "x86_amx" | "x86_mmx" | "target"
            ) =>
            {
                self.advance();
                if word == "target" {
                    self.skip_brackets(b'(')?;
                }
                Compound::Opaque(self.verbatim(token.start)?.into())
            }
            _ => match self.eat_keyword(|word| OTHER_FLOATS.into_iter().find(|it| it.0 == word)) {
                Some((keyword, bits)) => Compound::OtherFloat(keyword, bits),
                None => return self.expected("a type"),
            },
        };
        self.intern(compound)
    }

    pub(super) fn intern(&mut self, compound: Compound) -> Result<Type> {
        let ty = self.module.types.intern(compound);
        if self.module.types.depth_of(ty) > MAX_NESTING { self.too_deep() } else { Ok(ty) }
    }

    pub(super) fn at_struct(&self) -> bool {
        self.at(b'{') || (self.at(b'<') && self.peek().kind == TokenKind::Punctuation(b'{'))
    }

    fn struct_type(&mut self, name: Option<&str>) -> Result<Compound> {
        let packed = self.eat(b'<');
        self.expect(b'{')?;
        let mut fields = Vec::new();
        self.list(b'}', |reader| reader.ty().map(|field| fields.push(field)))?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Compound::Struct { name: name.map(Into::into), fields: fields.into(), packed })
    }

    fn vector_type(&mut self) -> Result<Type> {
        let start = self.advance().start;
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let lanes: u64 = self.unsigned("the length of a vector")?;
        if !(1..=MAX_VECTOR_LANES.into()).contains(&lanes) {
            return self.fail_at(start, format!("a vector has 1 to {MAX_VECTOR_LANES} lanes"));
        }
        self.expect_word("x")?;
        let element = self.ty()?;
        if element.lanes().is_some()
            || !matches!(
                self.module.types.get(element),
                None | Some(Compound::WideInt(_) | Compound::OtherFloat(..) | Compound::Opaque(_))
            )
        {
            return self.fail_at(start, format!("a lane cannot be {}", self.show(element)));
        }
        self.expect(b'>')?;
        Ok(self.module.types.vector(element, Some((lanes as u32, scalable))))
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        self.advance();
        let (mut params, mut variadic) = (Vec::new(), false);
        self.list(b')', |reader| {
            variadic = reader.eat_dots()?;
            if !variadic {
                params.push(reader.ty()?);
            }
            Ok(())
        })?;
        self.intern(Compound::Function(Signature { result, params: params.into(), variadic }))
    }

    /// Takes the `...` that ends a list of parameters.
    pub(super) fn eat_dots(&mut self) -> Result<bool> {
        if self.token.kind != TokenKind::Dots {
            return Ok(false);
        }
        self.advance();
        if self.at(b')') { Ok(true) } else { self.expected("`)`") }
    }

    pub(super) fn named_type(&mut self, token: Token) -> Result<Type> {
        let name = self.name_of(token);
        let offset = match self.index.types.get(&name) {
            Some(&Lazy::Read(ty)) => return Ok(ty),
            Some(&Lazy::At(offset)) => offset,
            Some(Lazy::Reading) => return self.complain(token, "contains itself"),
            None => return self.complain(token, "is not a defined type"),
        };
        self.index.types.insert(name.clone(), Lazy::Reading);
        let ty = self.elsewhere(offset, Reader::type_definition)?;
        self.index.types.insert(name, Lazy::Read(ty));
        Ok(ty)
    }

    /// `%name = type ...`.
    pub(super) fn type_definition(&mut self) -> Result<Type> {
        let name = self.advance();
        self.expect(b'=')?;
        self.expect_word("type")?;
        self.index.open_types += 1;
        let ty = if self.eat_word("opaque") {
            self.intern(Compound::Opaque(self.text_of(name).into()))?
        } else if self.at_struct() {
            let compound = self.struct_type(Some(self.after_sigil(name)))?;
            self.intern(compound)?
        } else {
            let ty = self.any_type()?;
            if print_type(&self.module.types, ty).len() > LONGEST_ALIAS {
                return self.complain(name, "stands for too long a type; make it a struct");
            }
            ty
        };
        self.index.open_types -= 1;
        Ok(ty)
    }

    /// `addrspace(N)`, if that comes next.
    #[inline]
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if self.eat_word("addrspace") { self.space_number() } else { Ok(None) }
    }

    fn space_number(&mut self) -> Result<Option<u32>> {
        self.expect(b'(')?;
        let (token, layout) = (self.token, self.module.types.layout());
        let space = match self.text_of(token) {
            "\"A\"" => Some(layout.stack_space()),
            "\"G\"" => Some(layout.global_space()),
            "\"P\"" => Some(layout.program_space()),
            number => number.parse().ok(),
        };
        if space.is_none_or(|space| space > Type::MAX_ADDRESS_SPACE) {
            return self.expected(&format!("an address space up to {}", Type::MAX_ADDRESS_SPACE));
        }
        self.advance();
        self.expect(b')')?;
        Ok(space)
    }

    #[inline]
    pub(super) fn is_opaque(&self, ty: Type, keyword: &str) -> bool {
        matches!(self.module.types.get(ty), Some(Compound::Opaque(text)) if &**text == keyword)
    }

    /// A type as messages quote it.
    pub(super) fn show(&self, ty: Type) -> String {
        format!("`{}`", print_type(&self.module.types, ty))
    }
}
