//! Each crate is a stack of layers, and imports point down it.
//!
//! The tests take the tables below and the crates' sources, and give each import that goes against
//! its table. There is no list of exceptions: move the item down, or move its user up.

mod public;
mod source;

use std::collections::{BTreeMap, BTreeSet};

use source::{File, files, word};

/// A top-level module of a crate.
#[derive(Clone, Copy)]
enum Layer {
    /// It may import from any layer before it.
    Any(&'static str),
    /// It may import only from these, which must also come before it. An entry may be a path, such
    /// as `emit::read`, which allows just that part of a layer.
    Only(&'static str, &'static [&'static str]),
}

use Layer::{Any, Only};

const ENGINE: &[Layer] = &[
    Any("keyword"),
    Any("types"),
    Any("semantics"),
    Only("dialect", &[]),
    Any("op"),
    Any("pattern"),
    Any("op_prelude"),
    Any("ops"),
    Only("memory", &["keyword", "types", "semantics", "op", "dialect"]),
    Any("ir"),
    Any("cfg"),
    Any("verify"),
    Any("text"),
    Any("transform"),
    Only("graph", &["types", "semantics", "op", "op_prelude", "ops", "ir"]),
    Any("rule"),
    Any("analysis"),
    Any("prelude"),
    Any("trace"),
    Any("egraph"),
    Any("folds"),
    Any("codegen"),
    Any("launch"),
    Any("interpret"),
    Any("prove"),
    Any("validate"),
    Any("inspect"),
    Any("mine"),
    Any("tests"),
];

/// The verifier, the simulator and the interpreter judge the code, so they use nothing that makes it.
const AMDGPU: &[Layer] = &[
    Any("target"),
    Any("rules"),
    Any("lower"),
    Only("passes", &["target"]),
    Only("emit", &["target"]),
    Only("interpret", &["target"]),
    Only("verify", &["target", "emit::print"]),
    Only("simulator", &["target", "emit::read", "verify"]),
    Any("job"),
    Any("listing"),
    Any("pipeline"),
    Any("compile"),
    Any("tests"),
];

/// Each crate's sources, with its layers from the bottom up.
const CRATES: &[(&str, &[Layer])] = &[("engine/src", ENGINE), ("amdgpu/src", AMDGPU)];

impl Layer {
    fn name(self) -> &'static str {
        let (Any(name) | Only(name, _)) = self;
        name
    }

    fn allows(self, path: &[String]) -> bool {
        let Only(_, allowed) = self else { return true };
        allowed.iter().any(|it| format!("{}::", path.join("::")).starts_with(&format!("{it}::")))
    }
}

/// The top-level modules that a crate has, as files or inside its root.
fn modules(files: &[File]) -> BTreeSet<String> {
    let mut modules = BTreeSet::new();
    files
        .iter()
        .for_each(|file| file.walk(&mut |module, _| modules.extend(module.first().cloned())));
    modules
}

/// Where each name at a crate's root comes from: its re-exports, and the macros that it exports.
/// The path is empty for a name from another crate.
fn root_names(files: &[File], modules: &BTreeSet<String>) -> BTreeMap<String, Vec<String>> {
    let mut names = BTreeMap::new();
    for file in files {
        file.walk(&mut |module, tokens| {
            let words: Vec<String> = tokens.iter().filter_map(word).collect();
            let macros = words.windows(2).filter(|pair| pair[0] == "macro_rules");
            names.extend(macros.map(|pair| (pair[1].clone(), module.to_vec())));
        });
    }
    for root in files.iter().filter(|file| file.module().is_empty()) {
        for item in root.syntax().items {
            let syn::Item::Use(import) = item else { continue };
            if let syn::UseTree::Name(other_crate) = &import.tree {
                names.insert(other_crate.ident.to_string(), Vec::new());
            }
            for mention in file("lib.rs", &quote::quote!(#import).to_string()).mentions() {
                let path = mention.absolute().unwrap_or(mention.segments);
                let name = mention.alias.unwrap_or(path[path.len() - 1].clone());
                names.insert(name, if modules.contains(&path[0]) { path } else { Vec::new() });
            }
        }
    }
    names
}

/// What a crate does against its table.
fn faults(layers: &[Layer], files: &[File]) -> Vec<String> {
    let (modules, mut faults) = (modules(files), Vec::new());
    let listed: BTreeSet<String> = layers.iter().map(|layer| layer.name().into()).collect();
    faults.extend(modules.difference(&listed).map(|it| format!("`{it}` is not in the table")));
    faults.extend(listed.difference(&modules).map(|it| format!("`{it}` is not in the crate")));
    let rank = |name: &String| layers.iter().position(|layer| layer.name() == name);
    let names = root_names(files, &modules);
    for file in files {
        for mention in file.mentions() {
            let own = mention.module.first().and_then(rank);
            let (Some(own), Some(mut path)) = (own, mention.absolute()) else { continue };
            let shown = path.join("::");
            let first = path.first().cloned().unwrap_or_default();
            if !modules.contains(&first) {
                match names.get(&first).filter(|_| first != "*") {
                    Some(source) => path = source.clone(),
                    None => faults.push(format!("{}: `crate::{shown}` is in no layer", file.name)),
                }
            }
            let Some(used) = path.first().and_then(rank) else { continue };
            if used > own || used < own && !layers[own].allows(&path) {
                faults.push(format!(
                    "{}: `{}` may not use `{shown}`",
                    file.name,
                    layers[own].name()
                ));
            }
        }
    }
    faults
}

fn file(name: &str, text: &str) -> File {
    File { name: name.into(), text: text.into() }
}

#[test]
fn imports_point_down_the_layers() {
    for (directory, layers) in CRATES {
        let faults = faults(layers, &files(directory));
        assert!(faults.is_empty(), "in {directory}: {faults:#?}");
    }
}

#[test]
fn the_architecture_page_lists_the_layers_of_the_engine_in_order() {
    let page = include_str!("../../docs/architecture.md");
    let section = page.split("\n## ").find(|it| it.starts_with("`engine`")).unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let shown: Vec<&str> = cells.flat_map(|cell| cell.split('`').step_by(2)).collect();
    assert_eq!(shown, ENGINE.iter().map(|layer| layer.name()).collect::<Vec<_>>());
}

/// The faults of a small crate, one of whose files has this text.
fn faults_with(name: &str, text: &str) -> Vec<String> {
    let layers = [Any("low"), Any("middle"), Any("high"), Only("judge", &["low::open"])];
    let files = [
        file("lib.rs", "pub use high::Top as Peak; pub use low::Base; pub use egg;"),
        file("low.rs", ""),
        file("middle/mod.rs", ""),
        file("high.rs", "#[macro_export] macro_rules! lofty { () => {} }"),
        file("judge.rs", ""),
        file(name, text),
    ];
    faults(&layers, &files)
}

#[test]
fn an_import_against_the_order_is_found_however_it_is_written() {
    for text in [
        "use crate::high::Top;",
        "use crate::{low::Base, high::{self}};",
        "pub use super::super::high::*;",
        "use crate::Peak;",
        "use crate::*;",
        "fn f() { crate::lofty!(); }",
        "fn f() { assert!(crate::high::is_up()); }",
        "macro_rules! m { () => { $crate::high::Top } }",
        "#[cfg(test)] mod tests { use super::super::super::high::Top; }",
        "#[op(data = crate::high::Top)] fn f() {}",
    ] {
        assert_eq!(faults_with("middle/part.rs", text).len(), 1, "{text}");
    }
    let allowed =
        "use crate::{Base, egg, low::X}; use super::high; mod tests { use super::super::*; }
        /// See [`crate::high`].
        pub(crate) const NAME: &str = \"crate::high\";";
    assert_eq!(faults_with("middle/part.rs", allowed), [""; 0]);
}

#[test]
fn a_layer_can_be_kept_to_some_of_those_below_it() {
    assert_eq!(faults_with("judge/part.rs", "use crate::low::open::Door;"), [""; 0]);
    assert_eq!(faults_with("judge/part.rs", "use crate::{low::opener, middle::X};").len(), 2);
}

#[test]
fn a_module_that_the_table_lacks_is_found() {
    assert_eq!(faults_with("stray.rs", ""), ["`stray` is not in the table"]);
    assert_eq!(faults_with("lib.rs", "mod inline {}"), ["`inline` is not in the table"]);
}
