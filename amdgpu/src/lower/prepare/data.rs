//! Decides what a module's output holds. It takes the module, and gives the functions to compile
//! and the bytes and relocations of the variables in device memory.

use eggfold_engine::codegen::Unsupported;
use eggfold_engine::ir::{
    self, Constant, Global, GlobalId, GlobalKind, Module, Position, TypedConstant, Variable,
};
use rustc_hash::FxHashMap;

use super::Outcome;
use super::initializer::{self, Sum};
use super::provenance::Space;
use crate::target::abi::call_graph::{CallGraph, is_for_llvm};
use crate::target::abi::{Data, DataRelocation, Linkage, Visibility};

const LARGEST_VARIABLE: u64 = 1 << 28;

/// What is emitted for a module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub(crate) struct Contents {
    /// The functions to compile, in the order written. Those that only this module sees are left
    /// out if all calls to them are inlined and their addresses are not taken.
    pub functions: Vec<GlobalId>,
    /// The variables in device memory and the aliases, with their ids, in the order written.
    pub data: Vec<(GlobalId, Data)>,
    /// What the runtime needs to print the records that kernels put in their `printf` buffer.
    pub printf_formats: Vec<String>,
}

/// Lists what a module defines.
pub(crate) fn contents(module: &Module, graph: &CallGraph) -> Outcome<Contents> {
    if module.has_assembly() {
        return Err(Unsupported::new("`module asm`", Position::UNKNOWN));
    }
    let mut contents = Contents { printf_formats: printf_formats(module)?, ..Contents::default() };
    let is_seen =
        |it: &Global| !it.linkage.is_local() && it.linkage != ir::Linkage::AvailableExternally;
    let is_root = |id: GlobalId| {
        let is_entry =
            module[id].function().is_some_and(|it| it.is_kernel() || it.convention.is_shader());
        is_entry || is_seen(&module[id]) || graph.is_addressed(id)
    };
    let is_reached = graph.reached(module.global_ids().filter(|&id| is_root(id)));
    for id in module.global_ids().filter(|&id| !is_for_llvm(&module[id])) {
        let global = &module[id];

        let is_on_device =
            Space::numbered(global.address_space).is_some_and(|space| !space.is_segment());
        match &global.kind {
            GlobalKind::Function(function) if function.body.is_some() => {
                let is_called = is_reached[id.index()] && graph.stays(id);
                contents.functions.extend((is_root(id) || is_called).then_some(id));
            }
            GlobalKind::Variable(variable)
                if is_on_device && let Some(initializer) = &variable.initializer =>
            {
                contents.data.push((id, data(module, global, variable, initializer)?));
            }
            GlobalKind::Alias(_) if is_seen(global) => {
                contents.data.push((id, alias(module, global)?))
            }
            _ => {}
        }
    }
    check_distances(module, &contents.data)?;
    Ok(contents)
}

/// Whether another module is to define it.
pub(super) fn is_undefined(global: &Global) -> bool {
    global.function().is_some_and(|it| it.body.is_none())
        || global.variable().is_some_and(|it| it.initializer.is_none())
}

/// The symbol that code names for a global. Its distance to another module is not known, so for an
/// undefined global it names a slot that the linker or the loader fills with the address.
pub(crate) fn reference(global: &Global) -> String {
    symbol(global) + if is_undefined(global) { "$address" } else { "" }
}

/// Those slots, for the references that `is_used` marks.
pub(crate) fn address_slots(
    module: &Module,
    is_used: impl Fn(&String) -> bool,
) -> impl Iterator<Item = Data> {
    let slot = |global: &Global| {
        let address = DataRelocation {
            offset: 0,
            size: 8,
            symbol: symbol(global),
            relative_to: None,
            addend: 0,
        };
        let (name, linkage) = (reference(global), Linkage::Internal);
        Data {
            name,
            linkage,
            alignment: 8,
            bytes: vec![0; 8],
            relocations: vec![address],
            ..Data::default()
        }
    };
    module
        .globals
        .iter()
        .filter(|it| is_undefined(it) && !is_for_llvm(it))
        .map(slot)
        .filter(move |it| is_used(&it.name))
}

fn alias(module: &Module, global: &Global) -> Outcome<Data> {
    let address = |TypedConstant { ty, value }: &_| initializer::evaluate(module, value, *ty);
    let Some(Sum { number, plus: Some(target), minus: None }) = global.aliasee().and_then(address)
    else {
        return Err(Unsupported::new(
            format!("the target of the alias `@{}`", global.name),
            global.position,
        ));
    };
    let ((linkage, visibility), aliasee) =
        (binding(global), Some((symbol(&module[target]), number as i64)));
    Ok(Data { name: symbol(global), linkage, visibility, aliasee, ..Data::default() })
}

/// Refuses an initializer `a - b` that an object file cannot express. A relocation can express it
/// if `b` lies in the same section as the initializer. The assembler can compute it if `a` and `b`
/// share a section and no other module may replace them.
fn check_distances(module: &Module, variables: &[(GlobalId, Data)]) -> Outcome {
    fn section_of(data: &Data) -> &str {
        data.section.as_deref().unwrap_or(data.usual_section().name())
    }
    let mut relocations = variables.iter().flat_map(|(_, data)| &data.relocations);
    if relocations.all(|relocation| relocation.relative_to.is_none()) {
        return Ok(());
    }
    let replaceable = |data: &Data| data.linkage == Linkage::Weak;
    let fixed = variables.iter().map(|(_, data)| data).filter(|data| !replaceable(data));
    let sections: FxHashMap<&String, &str> =
        fixed.map(|data| (&data.name, section_of(data))).collect();
    for (id, data) in variables {
        let own = section_of(data);
        let is_expressible = |DataRelocation { symbol, relative_to, .. }: &_| {
            relative_to.as_ref().filter(|&base| *base != data.name).is_none_or(|base| {
                sections.get(base).is_some_and(|it| *it == own || sections.get(symbol) == Some(it))
            })
        };
        if !data.relocations.iter().all(is_expressible) {
            let what = format!(
                "a distance between sections in the initializer of `@{}`",
                module[*id].name
            );
            return Err(Unsupported::new(what, module[*id].position));
        }
    }
    Ok(())
}

fn printf_formats(module: &Module) -> Outcome<Vec<String>> {
    let nodes = module.named_metadata("llvm.printf.fmts").into_iter().flatten();
    let formats = nodes.filter_map(|node| node.first()?.text());
    formats.map(|bytes| str::from_utf8(bytes).map(str::to_owned)).collect::<Result<_, _>>().map_err(
        |_| {
            Unsupported::new("a format in `!llvm.printf.fmts` that is not UTF-8", Position::UNKNOWN)
        },
    )
}

pub(super) fn symbol(global: &Global) -> String {
    if global.is_unnamed { format!("__unnamed_{}", global.name) } else { global.name.to_string() }
}

/// The section that a global asks for, unless the linker would merge it with the usual one anyway.
pub(super) fn section(global: &Global) -> Outcome<Option<String>> {
    let Some(name) = global.section().map(String::from_utf8_lossy) else { return Ok(None) };
    let usual: &[&str] =
        if global.function().is_some() { &["text"] } else { &["data", "rodata", "bss"] };
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_.$-".contains(letter);
    match name.strip_prefix('.').and_then(|rest| rest.split('.').next()) {
        _ if name.is_empty() => Ok(None),
        Some(stem) if usual.contains(&stem) => Ok(None),
        // Other names with a dot first have a meaning to the assembler or the loader.
        None if name.chars().all(is_plain) => Ok(Some(name.into_owned())),
        _ => Err(Unsupported::new(format!("the section {name:?}"), global.position)),
    }
}

pub(super) fn binding(global: &Global) -> (Linkage, Visibility) {
    let linkage = match global.linkage {
        ir::Linkage::External | ir::Linkage::Appending => Linkage::External,
        ir::Linkage::Private | ir::Linkage::Internal | ir::Linkage::AvailableExternally => {
            Linkage::Internal
        }
        _ => Linkage::Weak,
    };
    let visibility = match global.visibility {
        ir::Visibility::Hidden => Visibility::Hidden,
        ir::Visibility::Protected => Visibility::Protected,
        _ => Visibility::Default,
    };
    (linkage, visibility)
}

fn data(
    module: &Module,
    global: &Global,
    variable: &Variable,
    initializer: &Constant,
) -> Outcome<Data> {
    let refuse = |what| Unsupported::new(format!("{what} of `@{}`", global.name), global.position);
    let (size, align) = (
        module.types.size_of(variable.ty),
        variable.align.unwrap_or(module.types.align_of(variable.ty)),
    );
    if size.max(align.bytes()) > LARGEST_VARIABLE {
        return Err(refuse("the size"));
    }
    let (linkage, visibility) = binding(global);
    let mut data = Data {
        name: symbol(global),
        linkage,
        visibility,
        writable: !variable.is_constant,
        alignment: align.bytes().max(4) as u32,
        section: section(global)?,
        // Loads are widened to whole dwords.
        bytes: vec![0; size.next_multiple_of(4) as usize],
        ..Data::default()
    };
    initializer::write(module, &mut data, 0, variable.ty, initializer)
        .ok_or_else(|| refuse("the initializer"))?;
    Ok(data)
}
