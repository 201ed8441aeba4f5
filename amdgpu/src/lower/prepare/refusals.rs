//! Checks a module and its functions for attributes and metadata that change what llc emits in a
//! way that we do not implement.
//!
//! Ignoring one of them would give code that seems right and is not, so each is refused by name.
//! `docs/attributes.md` lists them beside those that are honoured or harmless.

use eggfold_engine::codegen::Unsupported;
use eggfold_engine::ir::{Constant, Function, Global, Module, Position};

use super::Outcome;

/// Keyword attributes of a function.
const KEYWORDS: [&str; 2] = ["naked", "safestack"];

/// String attributes of a function, each with the values that ask for nothing.
const STRINGS: [(&str, &[&str]); 10] = [
    ("amdgpu-gds-size", &["0"]),
    ("amdgpu-ps-wqm-outputs", &[]),
    ("enqueued-block", &[]),
    ("runtime-handle", &[]),
    ("instrument-function-entry-inlined", &[""]),
    ("instrument-function-exit-inlined", &[""]),
    ("patchable-function-entry", &["0"]),
    ("patchable-function-prefix", &["0"]),
    ("split-stack", &[]),
    ("zero-call-used-regs", &["skip"]),
];

/// Metadata of a function. It ties a kernel to the handle by which others enqueue it.
const METADATA: [&str; 1] = ["associated"];

/// Named metadata that holds PAL's pipeline settings, which llc merges with its own.
const NAMED_METADATA: [&str; 2] = ["amdgpu.pal.metadata", "amdgpu.pal.metadata.msgpack"];

/// The lists from which llc makes kernels that the loader runs.
const LOADER_LISTS: [&str; 2] = ["llvm.global_ctors", "llvm.global_dtors"];

pub(crate) fn check_module(module: &Module) -> Outcome {
    let has_nodes = |name: &&str| module.named_metadata(name).is_some_and(|it| it.count() > 0);
    if let Some(name) = NAMED_METADATA.into_iter().find(has_nodes) {
        return Err(Unsupported::new(format!("the metadata `!{name}`"), Position::UNKNOWN));
    }
    for global in &module.globals {
        let initializer = global.variable().and_then(|variable| variable.initializer.as_ref());
        let has_entries = matches!(initializer, Some(Constant::Elements(all)) if !all.is_empty());
        let what = match &*global.name {
            name if has_entries && LOADER_LISTS.contains(&name) => format!("`@{name}`"),
            name if global.is_thread_local() => format!("the `thread_local` variable `@{name}`"),
            _ => continue,
        };
        return Err(Unsupported::new(what, global.position));
    }
    Ok(())
}

pub(super) fn check_function(global: &Global, function: &Function) -> Outcome {
    let attributes = &function.attributes;
    let asks = |&(key, idle): &(&str, &[&str])| {
        attributes.string(key).is_some_and(|value| !idle.contains(&value))
    };
    let hidden = "amdgpu-hidden-argument";
    let attribute = (KEYWORDS.into_iter().find(|keyword| attributes.has(keyword)))
        .or_else(|| STRINGS.into_iter().find(asks).map(|(key, _)| key))
        .or_else(|| {
            function.params.iter().find_map(|it| it.attributes.string(hidden)).map(|_| hidden)
        });
    let what = match (attribute, METADATA.into_iter().find(|kind| global.metadata(kind).is_some()))
    {
        (Some(name), _) => format!("the attribute `{name}`"),
        (_, Some(kind)) => format!("the metadata `!{kind}`"),
        _ if global.has_prefix_or_prologue() => "`prefix` or `prologue` data".into(),
        _ => return Ok(()),
    };
    Err(Unsupported::new(what, global.position))
}
