//! Reads Rust source for the layering tests.
//!
//! It takes the files of a crate, and gives the paths that each names. It works on tokens, so it also
//! sees into macros, attributes and test modules, and never into comments or strings.

use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// One file of a crate.
pub(super) struct File {
    /// Its path below `src`.
    pub(super) name: String,
    pub(super) text: String,
}

/// A path in the source. A `use` tree gives one for each of its leaves.
pub(super) struct Mention {
    /// The module that it stands in.
    pub(super) module: Vec<String>,
    pub(super) segments: Vec<String>,
    /// The name after `as`, if there is one.
    pub(super) alias: Option<String>,
}

/// Every Rust file below a directory of the repository.
pub(super) fn files(directory: &str) -> Vec<File> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(directory);
    let (mut open, mut files) = (vec![root.clone()], Vec::new());
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
            files.push(File { name, text: std::fs::read_to_string(&path).unwrap() });
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files
}

impl File {
    /// The path of its module, which is empty for the crate's root.
    pub(super) fn module(&self) -> Vec<String> {
        let parts = self.name.trim_end_matches(".rs").split('/');
        parts.filter(|&part| self.name != "lib.rs" && part != "mod").map(String::from).collect()
    }

    pub(super) fn syntax(&self) -> syn::File {
        syn::parse_file(&self.text).unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }

    /// Calls `visit` on each list of tokens, with the module that the list is in.
    pub(super) fn walk(&self, visit: &mut impl FnMut(&[String], &[TokenTree])) {
        walk(self.text.parse().unwrap(), &self.module(), visit);
    }

    /// Every path of two or more segments.
    pub(super) fn mentions(&self) -> Vec<Mention> {
        let mut mentions = Vec::new();
        self.walk(&mut |module, tokens| {
            for at in 0..tokens.len() {
                let continues = at >= 3 && word(&tokens[at - 3]).is_some() && joins(tokens, at - 2);
                let is_rooted = continues && word(&tokens[at - 3]).is_some_and(|it| it == "use");
                if (!continues || is_rooted) && word(&tokens[at]).is_some() && joins(tokens, at + 1)
                {
                    leaves(&tokens[at..], Vec::new(), &mut |segments, alias| {
                        mentions.push(Mention { module: module.to_vec(), segments, alias });
                    });
                }
            }
        });
        mentions
    }
}

pub(super) fn word(token: &TokenTree) -> Option<String> {
    match token {
        TokenTree::Ident(name) => Some(name.to_string()),
        _ => None,
    }
}

pub(super) fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

/// Whether `::` starts at this token.
fn joins(tokens: &[TokenTree], at: usize) -> bool {
    tokens.get(at..at + 2).is_some_and(|pair| pair.iter().all(|token| is_punct(token, ':')))
}

fn walk(stream: TokenStream, module: &[String], visit: &mut impl FnMut(&[String], &[TokenTree])) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    visit(module, &tokens);
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        // The braces of a `use` tree are read with the path before them.
        if at >= 2 && joins(&tokens, at - 2) {
            continue;
        }
        let is_module = at >= 2 && word(&tokens[at - 2]).is_some_and(|it| it == "mod");
        let inner = is_module.then(|| tokens[at - 1].to_string());
        walk(group.stream(), &[module, inner.as_slice()].concat(), visit);
    }
}

/// Gives each path that the tokens start with, after the segments in `path`.
fn leaves(
    tokens: &[TokenTree],
    mut path: Vec<String>,
    found: &mut dyn FnMut(Vec<String>, Option<String>),
) {
    match tokens.first() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
            let inner: Vec<TokenTree> = group.stream().into_iter().collect();
            let items = inner.split(|token| is_punct(token, ',')).filter(|it| !it.is_empty());
            return items.for_each(|item| leaves(item, path.clone(), found));
        }
        Some(TokenTree::Ident(name)) if name != "self" || path.is_empty() => {
            path.push(name.to_string());
            if joins(tokens, 1) {
                return leaves(&tokens[3..], path, found);
            }
        }
        Some(token) if is_punct(token, '*') => path.push("*".into()),
        _ => {}
    }
    let is_renamed = tokens.get(1).and_then(word).is_some_and(|it| it == "as");
    found(path, tokens.get(2).filter(|_| is_renamed).and_then(word));
}

impl Mention {
    /// The path from the root of its own crate, if it starts with `crate`, `self` or `super`.
    pub(super) fn absolute(&self) -> Option<Vec<String>> {
        let (mut base, mut rest) = (&self.module[..], &self.segments[..]);
        while let [first, others @ ..] = rest {
            base = match first.as_str() {
                "crate" => &[],
                "self" => base,
                "super" => &base[..base.len().saturating_sub(1)],
                _ => break,
            };
            rest = others;
        }
        (rest.len() < self.segments.len()).then(|| [base, rest].concat())
    }
}
