//! Writes the globals of a module. It takes a variable, an alias or a function, and appends its
//! definition or declaration.

use super::Writer;
use super::names::Names;
use crate::ir::{Alias, Attachment, Constant, Convention, Function, Global, GlobalKind, Linkage};
use crate::ir::{Metadata, ValueId, Variable, Visibility};
use crate::text::escape::push_name;

impl<'a> Writer<'a> {
    pub(super) fn global(&mut self, global: &'a Global) {
        match &global.kind {
            GlobalKind::Function(function) => self.function(global, function),
            GlobalKind::Variable(variable) => self.variable(global, variable),
            GlobalKind::Alias(alias) => self.alias(global, alias),
        }
        self.push("\n");
    }

    pub(super) fn global_name(&mut self, global: &Global) -> &mut Self {
        self.push("@");
        match &global.spelling.name {
            Some(written) => self.out.push_str(written),
            None if global.is_unnamed => self.out.push_str(&global.name),
            None => push_name(&mut self.out, &global.name),
        }
        self
    }

    fn qualifiers(&mut self, global: &Global) -> &mut Self {
        let is_declared = global.variable().is_some_and(|it| it.initializer.is_none());
        self.word_if(is_declared || global.linkage != Linkage::External, global.linkage.keyword())
            .word_if(global.dso_local, "dso_local")
            .word_if(global.visibility != Visibility::Default, global.visibility.keyword())
            .word(&global.spelling.storage)
    }

    fn variable(&mut self, global: &Global, variable: &Variable) {
        self.global_name(global).push(" = ").qualifiers(global).word(global.spelling.unnamed_addr);
        if global.address_space != 0 {
            self.push("addrspace(").number(global.address_space.into()).push(") ");
        }
        self.word_if(variable.externally_initialized, "externally_initialized");
        self.word(if variable.is_constant { "constant" } else { "global" }).ty(variable.ty);
        if let Some(initializer) = &variable.initializer {
            self.push(" ").constant(variable.ty, initializer);
        }
        if let Some(align) = variable.align {
            self.push(", align ").number(align.bytes());
        }
        self.push(&global.spelling.trailer);
    }

    fn alias(&mut self, global: &Global, alias: &Alias) {
        self.global_name(global).push(" = ").qualifiers(global).word(global.spelling.unnamed_addr);
        self.word(if alias.is_ifunc { "ifunc" } else { "alias" }).ty(alias.ty).push(", ");
        if !matches!(alias.target.value, Constant::Expression(_) | Constant::Opaque(_)) {
            self.ty(alias.target.ty).push(" ");
        }
        self.constant(alias.target.ty, &alias.target.value).push(&global.spelling.trailer);
    }

    pub(super) fn convention(&mut self, convention: &Convention) -> &mut Self {
        self.word_if(*convention != Convention::C, convention.keyword())
    }

    fn function(&mut self, global: &Global, function: &'a Function) {
        match &function.body {
            Some(body) => self.push("define").names = Names::new(body),
            None => self.push("declare").attachments(&function.metadata, " "),
        }
        self.push(" ").qualifiers(global).convention(&function.convention);
        self.attributes(&function.result_attributes).ty(function.result).push(" ");
        self.global_name(global).params(function);
        if !global.spelling.unnamed_addr.is_empty() {
            self.push(" ").push(global.spelling.unnamed_addr);
        }
        if global.address_space != self.module.types.layout().program_space() {
            self.push(" addrspace(").number(global.address_space.into()).push(")");
        }
        self.group(&function.attributes);
        if !global.spelling.trailer.is_empty() {
            self.push(" ").push(&global.spelling.trailer);
        }
        if let Some(body) = &function.body {
            self.attachments(&function.metadata, " ");
            self.push(" {\n").blocks(body);
            self.push("}");
        }
    }

    fn params(&mut self, function: &Function) {
        self.push("(").list(function.params.iter().enumerate(), |writer, (index, param)| {
            writer.ty(param.ty).push(" ").attributes(&param.attributes);
            match &function.body {
                Some(body) => _ = writer.value(body, ValueId::new(index)),
                None => _ = writer.out.pop(),
            }
        });
        if function.variadic {
            self.push(if function.params.is_empty() { "..." } else { ", ..." });
        }
        self.push(")");
    }

    pub(super) fn attachments(&mut self, attachments: &[Attachment], separator: &str) {
        for Attachment { kind, node } in attachments {
            self.push(separator).push("!").word(kind);
            match node {
                Metadata::Numbered(number) => self.push("!").number((*number).into()),
                Metadata::Inline(text) => self.push(text),
            };
        }
    }
}
