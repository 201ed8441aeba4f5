//! A target crate uses only what an outside one could.
//!
//! These tests take the sources of the facade, the engine and the back end, and give each use of an
//! engine item that the facade's documentation does not show.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::{Attribute, ImplItem, Item, TraitItem};

use super::file;
use super::source::{File, files, is_punct, word};

const ENGINE: &str = "eggfold_engine";

fn is_hidden(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|it| it.meta.to_token_stream().to_string() == "doc (hidden)")
}

/// The items of a file, with those of its inline modules.
fn items(list: Vec<Item>) -> Vec<Item> {
    let flatten = |item| match item {
        Item::Mod(module) if !is_hidden(&module.attrs) => {
            items(module.content.map(|(_, inner)| inner).unwrap_or_default())
        }
        other => vec![other],
    };
    list.into_iter().flat_map(flatten).collect()
}

/// The paths into the engine that a file names, without the crate. A path that goes through an
/// imported name, as `ir::Body` does after `use eggfold_engine::ir`, counts too.
fn engine_paths(file: &File) -> Vec<Vec<String>> {
    let (direct, others): (Vec<_>, Vec<_>) =
        file.mentions().into_iter().partition(|it| it.segments[0] == ENGINE);
    let mut paths: Vec<Vec<String>> = direct.iter().map(|it| it.segments[1..].to_vec()).collect();
    for import in &direct {
        let name = import.alias.as_ref().or(import.segments.last());
        let through = others.iter().filter(|it| it.segments.first() == name);
        paths.extend(through.map(|it| [&import.segments[1..], &it.segments[1..]].concat()));
    }
    paths
}

/// What the facade shows of the engine: each path that it re-exports without hiding it.
fn exported(facade: &File) -> Vec<Vec<String>> {
    let shown = items(facade.syntax().items).into_iter().filter_map(|item| match item {
        Item::Use(it) if !is_hidden(&it.attrs) && matches!(it.vis, syn::Visibility::Public(_)) => {
            Some(it.to_token_stream().to_string())
        }
        _ => None,
    });
    let mut paths = engine_paths(&file("lib.rs", &shown.collect::<String>()));
    paths.iter_mut().for_each(|path| path.retain(|segment| segment != "*"));
    paths
}

/// What the engine marks `#[doc(hidden)]` inside its types and traits.
#[derive(Default)]
struct Hidden {
    /// Methods and fields, which a dot leads to.
    members: BTreeSet<String>,
    /// The methods of traits, which a target might define.
    provided: BTreeSet<String>,
    /// Functions and constants, each after the name of its type.
    paths: BTreeSet<[String; 2]>,
}

impl Hidden {
    fn of(engine: &[File]) -> Hidden {
        let mut hidden = Hidden::default();
        engine.iter().flat_map(|file| items(file.syntax().items)).for_each(|it| hidden.add(&it));
        hidden
    }

    fn add(&mut self, item: &Item) {
        match item {
            Item::Impl(block) => {
                let owner = block.self_ty.to_token_stream().into_iter().next().unwrap().to_string();
                for member in &block.items {
                    let (attributes, name, is_method) = match member {
                        ImplItem::Fn(it) => (&it.attrs, &it.sig.ident, it.sig.receiver().is_some()),
                        ImplItem::Const(it) => (&it.attrs, &it.ident, false),
                        _ => continue,
                    };
                    if is_hidden(attributes) || is_hidden(&block.attrs) && block.trait_.is_none() {
                        self.paths.insert([owner.clone(), name.to_string()]);
                        self.members.extend(is_method.then(|| name.to_string()));
                    }
                }
            }
            Item::Trait(declared) => {
                for member in &declared.items {
                    if let TraitItem::Fn(method) = member
                        && is_hidden(&method.attrs)
                    {
                        self.provided.insert(method.sig.ident.to_string());
                        self.members.insert(method.sig.ident.to_string());
                    }
                }
            }
            Item::Struct(declared) => {
                let fields = declared.fields.iter().filter(|field| is_hidden(&field.attrs));
                self.members.extend(fields.filter_map(|it| Some(it.ident.as_ref()?.to_string())));
            }
            _ => {}
        }
    }

    /// Each hidden item that a file uses. Types are not known here, so a member counts by its name.
    fn uses(&self, file: &File) -> Vec<String> {
        let mut found = Vec::new();
        file.walk(&mut |_, tokens| {
            for pair in tokens.windows(2) {
                let Some(name) = word(&pair[1]) else { continue };
                let defines = word(&pair[0]).is_some_and(|it| it == "fn");
                if is_punct(&pair[0], '.') && self.members.contains(&name)
                    || defines && self.provided.contains(&name)
                {
                    found.push(name);
                }
            }
        });
        for mention in file.mentions() {
            let pairs = mention.segments.windows(2).map(|it| [it[0].clone(), it[1].clone()]);
            found.extend(pairs.filter(|it| self.paths.contains(it)).map(|it| it.join("::")));
        }
        found
    }
}

/// Each use that `target` makes of the engine and that an outside crate could not make.
fn private_uses(facade: &File, engine: &[File], target: &[File]) -> Vec<String> {
    let (exported, hidden) = (exported(facade), Hidden::of(engine));
    // The preludes have the same names in both crates, and the facade lists one item by item.
    let is_public = |path: &[String]| {
        let module = path.strip_suffix(&["*".to_owned()]).filter(|it| it == &["prelude"]);
        let path = module.unwrap_or(path);
        !path.iter().any(|segment| segment.starts_with("__"))
            && exported.iter().any(|it| path.starts_with(it) || it.starts_with(path))
    };
    let mut faults = Vec::new();
    for file in target {
        let private = engine_paths(file).into_iter().filter(|path| !is_public(path));
        faults
            .extend(private.map(|it| format!("{}: {} is not exported", file.name, it.join("::"))));
        faults.extend(hidden.uses(file).iter().map(|it| format!("{}: {it} is hidden", file.name)));
    }
    faults
}

fn facade() -> File {
    files("src").into_iter().find(|it| it.name == "lib.rs").unwrap()
}

#[test]
fn the_back_end_uses_only_what_the_facade_shows() {
    let faults = private_uses(&facade(), &files("engine/src"), &files("amdgpu/src"));
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The back end imports the engine's prelude whole, but the facade shows only some of its questions.
#[test]
fn the_back_end_asks_only_the_questions_that_the_facade_shows() {
    let (exported, engine) = (exported(&facade()), files("engine/src"));
    let prelude = engine.iter().find(|it| it.name == "prelude.rs").unwrap();
    let (mut count, mut private) = (0, Vec::new());
    for path in prelude.mentions().iter().filter_map(|it| it.absolute()) {
        let Some(module) = path.strip_suffix(&["*".to_owned()]) else { continue };
        let sources = engine.iter().filter(|it| module[0] == "analysis" && it.module() == module);
        for item in sources.flat_map(|it| items(it.syntax().items)) {
            if let Item::Fn(function) = item
                && matches!(function.vis, syn::Visibility::Public(_))
            {
                let name = function.sig.ident.to_string();
                let is_shown = exported.contains(&vec!["prelude".to_owned(), name.clone()]);
                private.extend((!is_shown).then_some(name));
                count += 1;
            }
        }
    }
    assert!(count > 10);
    for file in files("amdgpu/src") {
        let used = private.iter().find(|name| file.text.contains(&format!("{name}(")));
        assert_eq!(used, None, "in {}", file.name);
    }
}

#[test]
fn private_uses_are_found() {
    let facade = file(
        "lib.rs",
        "pub mod ir { pub use eggfold_engine::ir::Body; #[doc(hidden)] pub use eggfold_engine::ir::Notes; }",
    );
    let engine = [file(
        "ir.rs",
        "impl Body { #[doc(hidden)] pub fn trim(&self) {} #[doc(hidden)] pub const MAX: u8 = 0; }
         pub trait Selector { #[doc(hidden)] fn secret(&self) {} }",
    )];
    let faults = |text| private_uses(&facade, &engine, &[file("a.rs", text)]);
    assert!(
        faults("use eggfold_engine::ir::{self, Body}; fn f() { ir::Body::new().len(); }")
            .is_empty()
    );
    for text in [
        "use eggfold_engine::ir::{Body, Tail};",
        "use eggfold_engine::ir::Notes;",
        "use eggfold_engine::ir::*;",
        "use eggfold_engine::ir as code; fn f() { code::helper(); }",
        "fn f(body: Body) { assert!(body.trim()); }",
        "const N: u8 = Body::MAX;",
        "impl Selector for Core { fn secret(&self) {} }",
    ] {
        assert_eq!(faults(text).len(), 1, "{text}");
    }
}

#[test]
fn the_engine_does_not_name_the_back_end() {
    for file in files("engine/src").iter().chain(&files("macros/src")) {
        let text = file.text.to_lowercase();
        assert!(!["amdg", "gfx"].iter().any(|name| text.contains(name)), "{}", file.name);
    }
}

#[test]
fn the_facade_links_the_dialect_of_the_back_end() {
    let local_bits =
        |source: &str| eggfold::text::parse(source).unwrap().types.layout().pointer_bits(3);
    assert_eq!(local_bits(""), 32);
    assert_eq!(local_bits("target triple = \"amdgcn-amd-amdhsa\""), 32);
    assert_eq!(local_bits("target triple = \"x86_64-linux\""), 64);

    let is_ieee = |source: &str| {
        let module = eggfold::text::parse(source).unwrap();
        module.globals[0].function().unwrap().float_mode().ieee
    };
    assert!(is_ieee("declare amdgpu_kernel void @f()"));
    assert!(!is_ieee("declare amdgpu_ps void @f()"));
    assert!(is_ieee("declare amdgpu_ps void @f() \"amdgpu-ieee\"=\"true\""));
}
