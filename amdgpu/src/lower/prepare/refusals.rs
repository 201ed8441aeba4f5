//! Checks a module and its functions for attributes and metadata that change what llc emits in a
//! way that we do not implement.
//!
//! Ignoring one of them would give code that seems right and is not, so each is refused by name.
//! `docs/attributes.md` lists them beside those that are honoured or harmless.

use eggfold_engine::codegen::{Unsupported, leaves};
use eggfold_engine::ir::{Compound, Constant, Function, Global, Module, Position, Type};

use super::Outcome;
use crate::target::subtarget::{Feature, Subtarget};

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

pub(crate) fn check_module(module: &Module, subtarget: &Subtarget) -> Outcome {
    let has_nodes = |name: &&str| module.named_metadata(name).is_some_and(|it| it.count() > 0);
    let metadata = (NAMED_METADATA.into_iter().filter(has_nodes))
        .map(|name| Unsupported::new(format!("the metadata `!{name}`"), Position::UNKNOWN));
    let refuse = |global: &Global| {
        let initializer = global.variable().and_then(|variable| variable.initializer.as_ref());
        let has_entries = matches!(initializer, Some(Constant::Elements(all)) if !all.is_empty());
        let what = match &*global.name {
            name if has_entries && LOADER_LISTS.contains(&name) => format!("`@{name}`"),
            name if global.is_thread_local() => format!("the `thread_local` variable `@{name}`"),
            name if passes_bfloat_as_float(module, global, subtarget) => {
                format!("`bfloat` in the signature of `@{name}` on {}", subtarget.name())
            }
            _ => return None,
        };
        Some(Unsupported::new(what, global.position))
    };
    Unsupported::all(metadata.chain(module.globals.iter().filter_map(refuse)))
}

/// We pass a `bfloat` as an `i16`. llc does not where a shader returns one, nor on chips without
/// 16-bit arithmetic.
fn passes_bfloat_as_float(module: &Module, global: &Global, subtarget: &Subtarget) -> bool {
    let is_exported = |it: &&Function| it.body.is_some() && !global.linkage.is_local();
    let Some(function) = global.function().filter(is_exported).filter(|it| !it.is_kernel()) else {
        return false;
    };
    let is_bfloat = |ty| matches!(module.types.get(ty), Some(Compound::OtherFloat("bfloat", _)));
    let has_bfloat = |ty: Type| match module.types.get(ty) {
        None => false,
        Some(&Compound::Vector { element, .. }) => is_bfloat(element),
        Some(_) => {
            leaves(&module.types, ty).is_some_and(|all| all.iter().any(|it| is_bfloat(it.ty)))
        }
    };
    let widens = !subtarget.has(Feature::Alu16);
    (widens || function.convention.is_shader()) && has_bfloat(function.result)
        || widens && function.params.iter().any(|param| has_bfloat(param.ty))
}

pub(super) fn check_function(global: &Global, function: &Function) -> Outcome {
    let attributes = &function.attributes;
    let asks = |&(key, idle): &(&str, &[&str])| {
        attributes.string(key).is_some_and(|value| !idle.contains(&value))
    };
    let hidden = "amdgpu-hidden-argument";
    let has_hidden = function.params.iter().any(|it| it.attributes.string(hidden).is_some());
    let attributes = (KEYWORDS.into_iter().filter(|keyword| attributes.has(keyword)))
        .chain(STRINGS.into_iter().filter(asks).map(|(key, _)| key))
        .chain(has_hidden.then_some(hidden))
        .map(|name| format!("the attribute `{name}`"));
    let metadata = (METADATA.into_iter().filter(|kind| global.metadata(kind).is_some()))
        .map(|kind| format!("the metadata `!{kind}`"));
    let data = global.has_prefix_or_prologue().then(|| "`prefix` or `prologue` data".into());
    let all = attributes.chain(metadata).chain(data);
    Unsupported::all(all.map(|what| Unsupported::new(what, global.position)))
}
