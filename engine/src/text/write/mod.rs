//! The printer. It takes a module, a body or a constant, and gives its text in LLVM 22's syntax.

mod constant;
mod global;
mod instruction;
mod names;
mod types;

pub(crate) use types::intrinsic_name;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use constant::widen_exactly;
use types::push_attributes;

use super::escape::push_quoted;
use crate::ir::{Attributes, Body, Module, Type, TypedConstant, push_number, push_type};
use crate::op::Op;

/// Writes a module as text that LLVM reads.
pub fn print(module: &Module) -> String {
    Printer::new().print(module)
}

/// Writes a constant of `module`, after its type.
pub fn print_constant(module: &Module, constant: &TypedConstant) -> String {
    let mut writer = Writer::new(module, Printer::new());
    writer.typed_constant(constant);
    writer.out
}

/// How to write IR.
///
/// Unnamed values are numbered, equal names are told apart, and the intrinsics that ops need are
/// declared. An op that LLVM lacks is written as a call to `@eggfold.` and its name.
#[derive(Clone, Copy, Debug, Default)]
pub struct Printer {
    npo: bool,
}

impl Printer {
    /// A printer of plain LLVM IR.
    pub fn new() -> Printer {
        Printer::default()
    }

    /// Whether to write the `npo` flag of `select`, which LLVM does not know.
    pub fn npo(self, npo: bool) -> Printer {
        Printer { npo }
    }

    /// Writes a module.
    pub fn print(self, module: &Module) -> String {
        let mut writer = Writer::new(module, self);
        writer.module();
        writer.out
    }

    /// Writes the blocks of a body whose types and globals are those of `module`.
    pub fn print_body(self, module: &Module, body: &Body) -> String {
        let mut writer = Writer::new(module, self);
        writer.names = names::Names::new(body);
        writer.blocks(body);
        writer.out
    }
}

struct Writer<'a> {
    module: &'a Module,
    options: Printer,
    out: String,
    names: names::Names,
    /// The attribute groups so far, and the number of each.
    groups: BTreeMap<usize, &'a Attributes>,
    next_group: usize,
    group_numbers: FxHashMap<&'a Attributes, usize>,
    /// The name of each op that was called, by the types of its operands and result.
    intrinsics: FxHashMap<(Op, smallvec::SmallVec<[Type; 4]>), Arc<str>>,
    declared: FxHashSet<Arc<str>>,
    declarations: Vec<String>,
}

impl<'a> Writer<'a> {
    fn new(module: &'a Module, options: Printer) -> Writer<'a> {
        let kept = || module.kept_groups.iter().map(|(&number, group)| (number, group));
        Writer {
            module,
            options,
            out: String::new(),
            names: names::Names::default(),
            groups: kept().collect(),
            next_group: 0,
            group_numbers: kept().map(|(number, group)| (group, number)).collect(),
            intrinsics: FxHashMap::default(),
            declared: FxHashSet::default(),
            declarations: Vec::new(),
        }
    }

    fn module(&mut self) {
        let module = self.module;
        let globals = || module.globals.iter().filter(|global| !global.spelling.is_implicit);
        self.declared = globals().map(|global| global.name.clone()).collect();
        // LLVM wants the source name and the target before anything else.
        let is_early =
            |line: &&String| line.starts_with("source_filename") || line.starts_with("target");
        self.lines(module.header.iter().filter(is_early));
        if let Some(triple) = &module.triple {
            self.push("target triple = ");
            push_quoted(&mut self.out, triple.as_bytes());
            self.push("\n");
        }
        self.paragraph();
        self.lines(module.header.iter().filter(|line| !is_early(line)));
        let mut after_variable = false;
        for global in globals() {
            let is_variable = global.function().is_none();
            if !(std::mem::replace(&mut after_variable, is_variable) && is_variable) {
                self.paragraph();
            }
            self.global(global);
        }
        for declaration in std::mem::take(&mut self.declarations) {
            self.paragraph();
            self.lines([&declaration]);
        }
        self.paragraph();
        for (number, group) in
            std::mem::take(&mut self.groups).into_iter().filter(|it| !it.1.is_empty())
        {
            self.push("attributes #").number(number as u64).push(" = { ");
            push_attributes(&mut self.out, &module.types, group, true);
            self.push(" }\n");
        }
        self.paragraph();
        self.lines(&module.footer);
        if self.out.ends_with("\n\n") {
            self.out.pop();
        }
    }

    fn lines<'l>(&mut self, lines: impl IntoIterator<Item = &'l String>) {
        for line in lines {
            self.push(line).push("\n");
        }
    }

    fn paragraph(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.push("\n");
        }
    }

    #[inline]
    fn push(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Writes a word and a space, unless the word is empty.
    fn word(&mut self, word: &str) -> &mut Self {
        if word.is_empty() { self } else { self.push(word).push(" ") }
    }

    fn word_if(&mut self, condition: bool, word: &str) -> &mut Self {
        self.word(if condition { word } else { "" })
    }

    fn number(&mut self, number: u64) -> &mut Self {
        push_number(&mut self.out, number);
        self
    }

    fn ty(&mut self, ty: Type) -> &mut Self {
        push_type(&mut self.out, &self.module.types, ty);
        self
    }

    /// Writes items with commas between them.
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.push(", ");
            }
            write(self, item);
        }
    }

    /// Writes the attributes of a value and a space, if there are any.
    fn attributes(&mut self, attributes: &Attributes) -> &mut Self {
        if !attributes.is_empty() {
            push_attributes(&mut self.out, &self.module.types, attributes, false);
            self.push(" ");
        }
        self
    }

    /// Writes a space and the number of a group, if there are any attributes.
    fn group(&mut self, attributes: &'a Attributes) {
        if !attributes.is_empty() {
            let number = *self.group_numbers.entry(attributes).or_insert_with(|| {
                while self.groups.contains_key(&self.next_group) {
                    self.next_group += 1;
                }
                self.groups.insert(self.next_group, attributes);
                self.next_group
            });
            self.push(" #").number(number as u64);
        }
    }
}
