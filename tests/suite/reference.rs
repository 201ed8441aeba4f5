//! Generates `docs/reference.md`, and fails when that is stale.
//!
//! Ops come from their registry. The other names come from the facade's preludes, and each is then
//! looked up in the source, where a macro may be what declares it.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use eggfold::op::{Flags, Op, Spelling};
use eggfold_engine::ir::Type;
use eggfold_engine::op::conditions;
use fancy_regex::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// The preludes have these too, and `docs/rules.md` describes them.
const ATTRIBUTES: [&str; 5] = ["combine", "fragment", "legalize", "predicate", "select"];

/// The text of a file, or of those in a directory.
fn read(path: impl AsRef<Path>) -> String {
    let path = Path::new(ROOT).join(path);
    let Ok(entries) = path.read_dir() else { return fs::read_to_string(path).unwrap() };
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(read).collect()
}

fn captures<const N: usize>(regex: &str, text: &str) -> Vec<[String; N]> {
    let regex = Regex::new(regex).unwrap();
    let groups = |found: fancy_regex::Captures<'_>| {
        std::array::from_fn(|at| found.get(at + 1).map_or("", |it| it.as_str()).to_owned())
    };
    regex.captures_iter(text).map(|found| groups(found.unwrap())).collect()
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Without the targets of its links, which only rustdoc can follow.
fn first_sentence(doc: &str) -> String {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[`([^`]*?)(?:\(\))?`\](?:\([\w:]+(?:\(\))?\))?").unwrap());
    let doc = one_line(&LINK.replace_all(&doc.replace("///", ""), "`$1`"));
    doc.split_inclusive(". ").next().unwrap_or("").trim_end().to_owned()
}

fn table(page: &mut String, title: &str, heads: &[&str], rows: Vec<Vec<String>>) {
    assert!(!rows.is_empty(), "{title}");
    _ = writeln!(
        page,
        "\n### {title}\n\n| {} |\n|{}",
        heads.join(" | "),
        "---|".repeat(heads.len())
    );
    for row in rows {
        let cells: Vec<String> = row.iter().map(|cell| cell.replace('|', "\\|")).collect();
        _ = writeln!(page, "| {} |", cells.join(" | "));
    }
}

/// The names that a file's `pub mod prelude` takes one by one from a module.
fn exported(file: &str, module: &str) -> Vec<String> {
    let text = read(file);
    let prelude = &text[text.find("pub mod prelude").unwrap()..];
    let lists = captures::<1>(&format!(r"pub use {module}::\{{([^}}]*)\}}"), prelude);
    let mut names: Vec<String> =
        lists.iter().flat_map(|[list]| list.split(',')).map(|it| it.trim().to_owned()).collect();
    names.retain(|name| !name.is_empty() && !ATTRIBUTES.contains(&name.as_str()));
    names.sort();
    names
}

/// The declaration that follows a doc comment and has this name, with that comment's first sentence.
fn declared(name: &str, source: &str) -> Option<(String, String)> {
    let mut doc = String::new();
    for line in source.split_inclusive('\n') {
        let text = line.trim_start();
        let item = text.trim_start_matches("pub fn ").trim_start_matches("pub struct ");
        let rest = item.strip_prefix(name).filter(|it| it.starts_with(['(', '<', ' ', ',', ';']));
        if text.starts_with("///") {
            doc += text;
        } else if rest.is_some() && !doc.is_empty() {
            let start = item.as_ptr().addr() - source.as_ptr().addr();
            let head = source[start..].split(['{', '=', ';']).next()?;
            return Some((one_line(head).replace("<'_>", ""), first_sentence(&doc)));
        } else if !text.starts_with("#[") {
            doc.clear();
        }
    }
    None
}

/// The facts, the fragments and the types among some names.
fn items(names: &[String], source: &str) -> [Vec<Vec<String>>; 3] {
    let mut kinds: [Vec<Vec<String>>; 3] = Default::default();
    for name in names {
        let (head, doc) = declared(name, source).unwrap_or_else(|| panic!("where is `{name}`?"));
        let (kind, signature) = match head.strip_prefix(name.as_str()).unwrap() {
            _ if name.starts_with(char::is_uppercase) => (2, name.clone()),
            rest if rest.contains("->") => (usize::from(!rest.contains("Matched")), head.clone()),
            // A macro declares these, and each of their operands is a matched value.
            "" => (0, format!("{name}(x: Matched) -> Bits")),
            _ => (0, head.replace(',', ": Matched,").replace(')', ": Matched) -> Bits")),
        };
        kinds[kind].push(vec![format!("`{signature}`"), doc]);
    }
    kinds
}

fn ops(page: &mut String, title: &str, is_wanted: impl Fn(&str) -> bool) {
    let mut ops: Vec<Op> = Op::all().filter(|op| is_wanted(op.declaration()[0])).collect();
    ops.sort_by_key(|op| (op.declaration()[0], op.name()));
    let row = |op: &Op| {
        let [_, signature, doc] = op.declaration();
        let spelling = match op.spelling() {
            Spelling::Instruction(name) | Spelling::Intrinsic(name) => format!("`{name}`"),
            _ => String::new(),
        };
        let is_fast = op.flags().contains(Flags::FAST_MATH);
        let others = op.flags().without(if is_fast { Flags::FAST_MATH } else { Flags::NONE });
        let flags: Vec<&str> = others.keywords().chain(is_fast.then_some("fast")).collect();
        vec![format!("`{op}{signature}`"), first_sentence(doc), spelling, flags.join(", ")]
    };
    let mut rows: Vec<Vec<String>> = ops.iter().map(row).collect();
    let count = if rows.iter().all(|row| row[2].is_empty() && row[3].is_empty()) { 2 } else { 4 };
    rows.iter_mut().for_each(|row| row.truncate(count));
    table(page, title, &["Op", "Gives", "In IR", "Flags"][..count], rows);
}

fn generic(page: &mut String) {
    ops(page, "Ops", |module| module.starts_with("eggfold_engine::ops"));
    let flags =
        captures::<3>(r#"((?: */// .*\n)+) *\w+ (\w+) "(\w+)" ="#, &read("engine/src/op/flags.rs"));
    let row = |[doc, name, keyword]: &[String; 3]| {
        vec![format!("`{name}`"), format!("`{keyword}`"), first_sentence(doc)]
    };
    let all = ["`FastMath`", "`fast`", "Every fast-math flag."].map(String::from).to_vec();
    table(page, "Flags", &["Flag", "In IR", "Means"], flags.iter().map(row).chain([all]).collect());

    let names = captures::<2>(r#"(\w+) "(\w+)" = \d+,"#, &read("engine/src/op/condition.rs"));
    let row = |(op, ty): (&str, Type)| {
        let own = names.iter().filter(|[_, keyword]| conditions(ty).any(|it| it.1 == keyword));
        vec![
            format!("`{op}`"),
            own.map(|[name, _]| format!("`{name}`")).collect::<Vec<_>>().join(", "),
        ]
    };
    let rows = [("icmp", Type::INT_CONDITION), ("fcmp", Type::FLOAT_CONDITION)].map(row);
    table(page, "Comparisons", &["Op", "First operand"], rows.into());

    let source =
        ["analysis", "rule/fragments.rs", "pattern"].map(|it| read(format!("engine/src/{it}")));
    let [facts, fragments, types] =
        items(&exported("src/lib.rs", "eggfold_engine::prelude"), &source.concat());
    table(page, "Facts", &["Fact", "Gives"], facts);
    table(page, "Fragments", &["Fragment", "Stands for"], fragments);
    table(page, "Computed types, and constants", &["Name", "Is"], types);
}

fn amdgpu(page: &mut String) {
    let (own, features) =
        (read("amdgpu/src/rules/predicates.rs"), read("amdgpu/src/target/subtarget/feature.rs"));
    let row = |name: &String| {
        let is_it = |function: &str| function.replace('_', "") == name.to_lowercase();
        let mut declarations = captures::<3>(r"pub fn (\w+)|(\w+) = (\w+),", &own).into_iter();
        let found = declarations.find_map(|[function, short, feature]| match is_it(&function) {
            true => declared(&function, &own),
            false => declared(is_it(&short).then_some(&feature)?, &features),
        });
        vec![format!("`{name}`"), found.unwrap_or_else(|| panic!("where is `{name}`?")).1]
    };
    let predicates = exported("src/amdgpu.rs", "eggfold_amdgpu::predicates");
    table(
        page,
        "Predicates",
        &["Predicate", "Holds of a chip with this"],
        predicates.iter().map(row).collect(),
    );
    let [facts, ..] =
        items(&exported("src/amdgpu.rs", "eggfold_amdgpu::prelude"), &read("amdgpu/src/rules"));
    table(page, "Facts", &["Fact", "Gives"], facts);

    fn part<'a>(module: &'a str, parent: &str) -> Option<&'a str> {
        module.strip_prefix("eggfold_amdgpu::target::")?.strip_prefix(parent)
    }
    let is_stable_op =
        |module: &str| matches!(part(module, "ops::"), Some("arithmetic" | "intrinsics"));
    let computes = |module: &str| {
        part(module, "isa::table::").is_some_and(|it| it != "control" && it != "memory")
    };
    ops(page, "Ops", is_stable_op);
    ops(page, "Instructions", computes);
    ops(page, "The back end's own forms, which are not stable", |module| {
        part(module, "").is_some() && !is_stable_op(module) && !computes(module)
    });
}

#[test]
fn the_reference_is_up_to_date() {
    let mut page = "# Reference\n\nThe names that [rules](rules.md) are written with. This page is generated from the code by\n\
        `EGGFOLD_BLESS=1 cargo test --test suite reference`.\n\n## Generic\n\nThese are in `eggfold::prelude`.\n"
        .to_owned();
    generic(&mut page);
    page += "\n## AMDGPU\n\n`eggfold::amdgpu::prelude` adds these.\n";
    amdgpu(&mut page);
    let path = Path::new(ROOT).join("docs/reference.md");
    if std::env::var_os("EGGFOLD_BLESS").is_some_and(|value| value == "1") {
        fs::write(&path, &page).unwrap();
    }
    pretty_assertions::assert_eq!(
        fs::read_to_string(path).unwrap(),
        page,
        "EGGFOLD_BLESS=1 accepts this"
    );
}
