//! Finds the source line of each instruction in a module's debug information. It takes the metadata
//! that the reader has kept as text, and gives a table for a back end's line tables.

use rustc_hash::FxHashMap;

use super::escape::unquote;
use super::lexer::{TokenKind, token_at};
use crate::ir::{Attachment, Metadata, Module, Position};

/// A place in a program's source. The default stands for code that comes from no line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SourceLine {
    /// An index of [`SourceLines::files`].
    pub file: u32,
    /// It counts from 1.
    pub line: u32,
    /// It counts from 1, and is 0 if it is not known.
    pub column: u16,
}

/// What a module's `!dbg` metadata says about where its functions and instructions came from.
///
/// Passes keep the [`Position`] of what they rewrite, so that is the key.
#[derive(Clone, Debug, Default)]
pub struct SourceLines {
    files: Vec<String>,
    lines: FxHashMap<Position, SourceLine>,
}

impl SourceLines {
    /// It is empty for a module without debug information. What is malformed there is left out.
    pub fn of(module: &Module) -> SourceLines {
        if module.named_metadata("llvm.dbg.cu").is_none() {
            return SourceLines::default();
        }
        let numbered = module.footer.iter().filter_map(|text| {
            let (name, node) = text.split_once('=')?;
            Some((reference(name.trim())?, Node::read(node)))
        });
        let nodes: FxHashMap<u32, Node<'_>> = numbered.collect();
        if nodes.values().all(|node| matches!(node.emission, "" | "NoDebug")) {
            return SourceLines::default();
        }
        let (found, by_node, by_path) = Default::default();
        let mut finder = Finder { nodes: &nodes, found, by_node, by_path };
        for (id, function, body) in module.definitions() {
            finder.add(module[id].position, &function.metadata);
            for value in body.values.iter().filter(|value| !value.is_debug_record()) {
                value.notes.iter().for_each(|notes| finder.add(value.position, &notes.metadata));
            }
        }
        finder.found
    }

    /// The paths of the source files, in the order of their first use.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// Where the function or the instruction that was read at this position came from.
    pub fn get(&self, position: Position) -> Option<SourceLine> {
        self.lines.get(&position).copied()
    }
}

/// The fields of a node such as `!DILocation(line: 3, scope: !7)` that lines depend on.
#[derive(Clone, Copy, Default)]
struct Node<'a> {
    line: &'a str,
    column: &'a str,
    scope: &'a str,
    file: &'a str,
    filename: &'a str,
    directory: &'a str,
    emission: &'a str,
}

impl<'a> Node<'a> {
    fn read(text: &'a str) -> Node<'a> {
        let (mut node, mut at, mut depth, mut label) = (Node::default(), 0, 0, "");
        loop {
            let token = token_at(text.as_bytes(), at);
            let Some(word) = text.get(token.start..token.end) else { return node };
            at = token.end;
            match (token.kind, std::mem::take(&mut label)) {
                (TokenKind::End | TokenKind::Invalid, _) => return node,
                (TokenKind::Punctuation(b'('), _) => depth += 1,
                (TokenKind::Punctuation(b')'), _) => depth -= 1,
                (TokenKind::Label, _) if depth == 1 => label = word,
                (TokenKind::Number, "line:") => node.line = word,
                (TokenKind::Number, "column:") => node.column = word,
                (TokenKind::MetadataNumber, "scope:") => node.scope = word,
                (TokenKind::MetadataNumber, "file:") => node.file = word,
                (TokenKind::String, "filename:") => node.filename = word,
                (TokenKind::String, "directory:") => node.directory = word,
                (TokenKind::Word, "emissionKind:") => node.emission = word,
                _ => {}
            }
        }
    }

    /// The path that a `!DIFile` names, if it is one that a line table can hold.
    fn path(&self) -> Option<String> {
        let text = |quoted: &str| match quoted {
            "" => String::new(),
            _ => String::from_utf8_lossy(&unquote(quoted)).into_owned(),
        };
        let (directory, name) = (text(self.directory), text(self.filename));
        let is_whole = name.is_empty() || directory.is_empty() || name.starts_with('/');
        let path =
            if is_whole { name } else { format!("{}/{name}", directory.trim_end_matches('/')) };
        (!path.is_empty() && !path.contains('\0')).then_some(path)
    }
}

fn reference(word: &str) -> Option<u32> {
    word.strip_prefix('!')?.parse().ok()
}

struct Finder<'a> {
    nodes: &'a FxHashMap<u32, Node<'a>>,
    found: SourceLines,
    /// The index of each file, by the number of its node and by its path.
    by_node: FxHashMap<u32, Option<u32>>,
    by_path: FxHashMap<String, u32>,
}

impl Finder<'_> {
    fn add(&mut self, position: Position, metadata: &[Attachment]) {
        let location = metadata.iter().find(|it| &*it.kind == "dbg");
        if position != Position::UNKNOWN
            && let Some(line) = location.and_then(|it| self.line(&it.node))
        {
            self.found.lines.insert(position, line);
        }
    }

    /// A subprogram names its file, and a location has a scope that does. Line 0 is no line.
    fn line(&mut self, location: &Metadata) -> Option<SourceLine> {
        let node = match location {
            Metadata::Numbered(number) => *self.nodes.get(number)?,
            Metadata::Inline(text) => Node::read(text),
        };
        let line = node.line.parse().ok().filter(|&line| line > 0)?;
        let of_scope = || reference(self.nodes.get(&reference(node.scope)?)?.file);
        let file = self.file(reference(node.file).or_else(of_scope)?)?;
        Some(SourceLine { file, line, column: node.column.parse().unwrap_or(0) })
    }

    fn file(&mut self, number: u32) -> Option<u32> {
        *self.by_node.entry(number).or_insert_with(|| {
            let index =
                self.by_path.entry(self.nodes.get(&number)?.path()?).or_insert_with_key(|path| {
                    self.found.files.push(path.clone());
                    self.found.files.len() as u32 - 1
                });
            Some(*index)
        })
    }
}
