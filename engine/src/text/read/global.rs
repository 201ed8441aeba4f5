//! Reads the top level of a module. It takes the lines outside function bodies, and gives the
//! variables, aliases and function headers. Lines that we do not model are kept as text.

use super::attribute::Place;
use super::index::Name;
use super::opcode::Opcode;
use super::{Reader, Result};
use crate::ir::MetadataItem::Number;
use crate::ir::struct_body;
use crate::ir::{Alias, Attributes, Compound, Function, Global, GlobalId, GlobalKind, Linkage};
use crate::ir::{Param, Position, Type, TypeKind, TypedConstant, Variable, Visibility};
use crate::text::lexer::{Token, TokenKind};

/// A function whose body is still to be read.
pub(super) struct Definition {
    pub(super) id: GlobalId,
    pub(super) param_names: Vec<Option<Token>>,
    /// Where its `{` is.
    pub(super) start: usize,
}

impl<'a> Reader<'a> {
    /// A file that does not even start as a module does is some other kind of file.
    pub(super) fn check_start(&self) -> Result<()> {
        use TokenKind::*;
        match (self.token.kind, self.word()) {
            (Global | Local | MetadataNumber | MetadataName | Summary | Comdat | End, _)
            | (_, "define" | "declare" | "target" | "source_filename" | "module" | "attributes")
            | (_, "uselistorder" | "uselistorder_bb") => Ok(()),
            _ => self.expected("a definition").map_err(|mut error| {
                error.message.insert_str(0, "this is not LLVM IR as UTF-8 text: ");
                error
            }),
        }
    }

    pub(super) fn top_level(&mut self) -> Result<Option<Definition>> {
        let token = self.token;
        match (token.kind, self.word()) {
            (_, "define" | "declare") => return self.function(),
            (TokenKind::Global, _) => self.variable()?,
            (TokenKind::Local, _) => self.type_line()?,
            (TokenKind::MetadataNumber | TokenKind::MetadataName | TokenKind::Summary, _) => {
                self.metadata_line()?;
            }
            (TokenKind::Comdat, _) | (_, "target" | "source_filename" | "module") => {
                self.header_line()?;
            }
            (_, "attributes") => {
                self.advance();
                let group = self.take(TokenKind::Group, "a group such as `#0`")?;
                self.group(group)?;
                self.expect(b'=')?;
                self.skip_brackets(b'{')?;
            }
            (_, "uselistorder" | "uselistorder_bb") => self.skip_use_list_order()?,
            _ => return self.expected("a definition"),
        }
        Ok(None)
    }

    /// The order of uses changes no meaning, and no rewrite would keep it right.
    pub(super) fn skip_use_list_order(&mut self) -> Result<()> {
        while !(self.at(b',') && self.peek().kind == TokenKind::Punctuation(b'{')) {
            if self.advance().kind == TokenKind::End {
                return self.expected("the order of uses");
            }
        }
        self.advance();
        self.skip_brackets(b'{')
    }

    fn header_line(&mut self) -> Result<()> {
        let first = self.advance();
        match self.text_of(first) {
            "module" => {
                self.expect_word("asm")?;
                self.module.has_assembly = true;
            }
            "target" if !self.eat_word("triple") && !self.eat_word("datalayout") => {
                return self.expected("`triple` or `datalayout`");
            }
            _ => self.expect(b'=')?,
        }
        if first.kind == TokenKind::Comdat {
            self.expect_word("comdat")?;
            self.take(TokenKind::Word, "a kind of comdat")?;
        } else {
            self.string()?;
        }
        let line = self.verbatim(first.start)?;
        if !line.starts_with("target triple") {
            self.module.header.push(line);
        }
        Ok(())
    }

    fn type_line(&mut self) -> Result<()> {
        let name = self.token;
        if self.peek().kind != TokenKind::Punctuation(b'=') {
            return self.expected("a definition");
        }
        let ty = self.named_type(name)?;
        self.type_definition()?;
        let line = match self.module.types.get(ty) {
            Some(Compound::Struct { name: Some(own), fields, packed })
                if &**own == self.after_sigil(name) =>
            {
                format!("%{own} = type {}", struct_body(&self.module.types, fields, *packed))
            }
            _ => self.verbatim(name.start)?,
        };
        self.module.header.push(line);
        Ok(())
    }

    fn metadata_line(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect(b'=')?;
        if name.kind == TokenKind::MetadataName {
            self.named_metadata(name)?;
        } else if name.kind == TokenKind::Summary {
            self.take(TokenKind::Label, "a summary entry")?;
            if self.at(b'(') { self.skip_brackets(b'(')? } else { _ = self.advance() }
        } else {
            self.skip_node()?;
        }
        let line = self.verbatim(name.start)?;
        self.module.footer.push(line);
        Ok(())
    }

    /// A global with the linkage, visibility and storage that come next, and whether the linkage
    /// is written. Its name and kind are still to be set.
    fn qualifiers(&mut self) -> Result<(Global, bool)> {
        let mut global = Global::new("", GlobalKind::Variable(Variable::new(Type::VOID, None)));
        let linkage = self.eat_keyword(Linkage::from_keyword);
        global.linkage = linkage.unwrap_or_default();
        global.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        global.visibility = self.eat_keyword(Visibility::from_keyword).unwrap_or_default();
        let start = self.token.start;
        let _ = self.eat_word("dllimport") || self.eat_word("dllexport");
        if self.eat_word("thread_local") && self.at(b'(') {
            self.skip_brackets(b'(')?;
        }
        global.spelling.storage = self.verbatim(start)?;
        Ok((global, linkage.is_some()))
    }

    fn unnamed_addr(&mut self) -> &'static str {
        let keywords = ["unnamed_addr", "local_unnamed_addr"];
        self.eat_keyword(|word| keywords.into_iter().find(|&it| it == word)).unwrap_or("")
    }

    fn add_global(&mut self, mut global: Global, name: Token) -> Result<GlobalId> {
        match self.name_of(name) {
            Name::Number(number) => {
                (global.name, global.is_unnamed) = (number.to_string().into(), true)
            }
            Name::Text(bytes) => match str::from_utf8(&bytes) {
                Ok(text) => global.name = text.into(),
                Err(_) => {
                    global.name = String::from_utf8_lossy(&bytes).into();
                    global.spelling.name = Some(self.after_sigil(name).to_owned());
                }
            },
        }
        global.position = Position::new(name.start);
        match self.global_id(name)? == self.module.add(global) {
            true => self.global_id(name),
            false => self.complain(name, "follows a malformed definition"),
        }
    }

    fn variable(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect(b'=')?;
        let (mut global, has_linkage) = self.qualifiers()?;
        global.spelling.unnamed_addr = self.unnamed_addr();
        if let word @ ("alias" | "ifunc") = self.word() {
            self.advance();
            let (ty, target) = (self.any_type()?, self.aliasee()?);
            let TypeKind::Pointer(space) = target.ty.kind() else {
                return self.complain(name, "must stand for a pointer");
            };
            global.address_space = space;
            global.kind = GlobalKind::Alias(Alias { ty, target, is_ifunc: word == "ifunc" });
        } else {
            global.address_space = self.address_space()?.unwrap_or(0);
            let is_declared =
                has_linkage && matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
            global.kind = GlobalKind::Variable(self.contents(is_declared)?);
        }
        self.variable_trailer(&mut global)?;
        self.add_global(global, name).map(drop)
    }

    /// An expression here has no type before it.
    fn aliasee(&mut self) -> Result<TypedConstant> {
        self.expect(b',')?;
        let Some((_, opcode)) = Opcode::find(self.word()) else { return self.typed_constant() };
        let (ty, value) = self.untyped_expression(opcode)?;
        Ok(TypedConstant { ty: ty.unwrap_or(Type::pointer(0)), value })
    }

    fn contents(&mut self, is_declared: bool) -> Result<Variable> {
        let externally_initialized = self.eat_word("externally_initialized");
        let is_constant = self.eat_word("constant");
        if !is_constant && !self.eat_word("global") {
            return self.expected("`global` or `constant`");
        }
        let ty = self.ty()?;
        let initializer = if is_declared { None } else { Some(self.constant(ty)?) };
        Ok(Variable { ty, initializer, is_constant, externally_initialized, align: None })
    }

    fn variable_trailer(&mut self, global: &mut Global) -> Result<()> {
        while self.eat(b',') {
            let start = self.token.start;
            if let (GlobalKind::Variable(variable), "align") = (&mut global.kind, self.word()) {
                variable.align = Some(self.alignment()?);
                continue;
            }
            match self.word() {
                "" => _ = self.global_attachment(global)?,
                word if word.contains("sanitize_") => _ = self.advance(),
                _ if self.placement(global)? => {}
                _ => return self.expected("a property of a variable"),
            }
            global.spelling.trailer += &format!(", {}", self.verbatim(start)?);
        }
        if let TokenKind::Group | TokenKind::String = self.token.kind {
            let start = self.token.start;
            self.function_attributes()?;
            global.spelling.trailer += &format!(" {}", self.verbatim(start)?);
        }
        Ok(())
    }

    /// Reads one property that only a back end, a linker or a runtime looks at.
    fn placement(&mut self, global: &mut Global) -> Result<bool> {
        match self.word() {
            "section" => {
                self.advance();
                global.spelling.section = Some(self.string()?.into());
            }
            "partition" | "code_model" | "gc" => {
                self.advance();
                self.string()?;
            }
            word @ ("prefix" | "prologue" | "personality") => {
                global.spelling.has_code_data |= word != "personality";
                self.advance();
                self.typed_constant()?;
            }
            "comdat" => {
                self.advance();
                if self.at(b'(') {
                    self.skip_brackets(b'(')?;
                }
            }
            "align" => global.spelling.code_align = Some(self.alignment()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn function(&mut self) -> Result<Option<Definition>> {
        let is_definition = self.word() == "define";
        self.advance();
        let mut function = Function::new(&[], Type::VOID);
        // A declaration's metadata comes first, and no back end asks about it.
        while self.token.kind == TokenKind::MetadataName {
            function.metadata.push(self.attachment()?.0);
        }
        let (mut global, _) = self.qualifiers()?;
        function.convention = self.convention()?;
        function.result_attributes = self.value_attributes(Place::Result)?;
        function.result = if self.word() == "void" { self.any_type()? } else { self.ty()? };
        let name = self.take(TokenKind::Global, "the function's name")?;
        let param_names = self.params(&mut function)?;
        global.spelling.unnamed_addr = self.unnamed_addr();
        let program_space = self.module.types.layout().program_space();
        global.address_space = self.address_space()?.unwrap_or(program_space);
        function.attributes = self.function_attributes()?;
        let trailer = self.token.start;
        while self.placement(&mut global)? {
            let late = self.function_attributes()?;
            if !late.is_empty() {
                function.attributes =
                    function.attributes.iter().chain(late.iter()).cloned().collect::<Attributes>();
            }
            if function.attributes.iter().len() > Attributes::MAX_LENGTH {
                return self.complain(name, "has too many attributes");
            }
        }
        global.spelling.trailer = self.verbatim(trailer)?;
        if is_definition {
            self.function_metadata(&mut global, &mut function)?;
        }
        global.kind = GlobalKind::Function(function);
        let (id, start) = (self.add_global(global, name)?, self.token.start);
        if !is_definition {
            return Ok(None);
        }
        match self.index.braces.get(&start) {
            Some(&end) => self.seek(end),
            None => return self.expected("`{`"),
        }
        Ok(Some(Definition { id, param_names, start }))
    }

    fn params(&mut self, function: &mut Function) -> Result<Vec<Option<Token>>> {
        let mut names = Vec::new();
        self.expect(b'(')?;
        self.list(b')', |reader| {
            function.variadic = reader.eat_dots()?;
            if !function.variadic {
                reader.count_item()?;
                let ty = reader.ty()?;
                function
                    .params
                    .push(Param { ty, attributes: reader.value_attributes(Place::Parameter)? });
                names.push((reader.token.kind == TokenKind::Local).then(|| reader.advance()));
            }
            Ok(())
        })?;
        Ok(names)
    }

    fn function_metadata(&mut self, global: &mut Global, function: &mut Function) -> Result<()> {
        while self.token.kind == TokenKind::MetadataName {
            function.metadata.push(self.global_attachment(global)?);
        }
        if let Some(&[Number(_, x), Number(_, y), Number(_, z)]) =
            global.metadata("reqd_work_group_size")
        {
            function.reqd_work_group_size = Some([x, y, z].map(|size| size as u32));
        }
        Ok(())
    }
}
