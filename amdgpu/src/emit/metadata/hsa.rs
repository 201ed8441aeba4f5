//! Describes the metadata that the HSA runtime reads. It takes each kernel's description and
//! register counts, and gives a tree that lists its arguments and the resources that it needs.

use super::{Entry, Map, Node};
use crate::target::abi::{Argument, CodeObject, KernelSource, Kind, Phase, ValueKind};
use crate::target::subtarget::{Feature, Subtarget};

/// `printf_formats` are what the runtime needs to print the records in a kernel's `printf` buffer.
pub(in crate::emit) fn describe<'a>(
    functions: impl Iterator<Item = Entry<'a>>,
    printf_formats: &'a [String],
    subtarget: &Subtarget,
    code_object: CodeObject,
) -> Map<'a> {
    let kernels = functions.filter(|(description, _)| description.kind == Kind::Kernel);
    let kernels = kernels.map(|entry| Node::Map(kernel(entry, subtarget))).collect();
    let mut map = vec![("amdhsa.kernels", Node::List(kernels))];
    if !printf_formats.is_empty() {
        let formats = printf_formats.iter().map(|format| Node::text(format)).collect();
        map.push(("amdhsa.printf", Node::List(formats)));
    }
    let target = format!("amdgcn-amd-amdhsa--{}", subtarget.target_id());
    let minor = if code_object == CodeObject::V4 { 1 } else { 2 };
    map.push(("amdhsa.target", Node::Word(target.into())));
    map.push(("amdhsa.version", Node::Numbers(vec![1, minor])));
    map
}

fn kernel<'a>((description, used): Entry<'a>, subtarget: &Subtarget) -> Map<'a> {
    let mut map = Map::with_capacity(16);
    map.push((".name", Node::text(&description.name)));
    map.push((".symbol", Node::Text((description.name.clone() + ".kd").into())));
    let mut field = |name, value| map.push((name, Node::Number(value)));
    let least_alignment = if description.hidden_bytes > 0 { 8 } else { 4 };
    field(".group_segment_fixed_size", description.lds_bytes);
    field(".private_segment_fixed_size", description.declared_scratch_bytes());
    field(".kernarg_segment_size", description.kernarg_bytes());
    field(".kernarg_segment_align", description.argument_alignment.max(least_alignment));
    field(".max_flat_workgroup_size", description.max_workgroup_size);
    field(".sgpr_count", used.allocated_sgprs(subtarget));
    field(".vgpr_count", used.all_vgprs());
    if subtarget.has(Feature::Accumulators) {
        field(".agpr_count", used.accumulators);
    }
    field(".wavefront_size", subtarget.wave_size());
    if description.platform.code_object >= CodeObject::V5 {
        if description.uniform_workgroups {
            field(".uniform_work_group_size", 1);
        }
        if subtarget.has(Feature::WorkgroupProcessors) {
            field(".workgroup_processor_mode", (!description.cu_mode).into());
        }
    }
    if let Some(size) = description.required_workgroup_size {
        map.push((".reqd_workgroup_size", Node::Numbers(size.into())));
    }
    if description.declares_dynamic_stack() {
        map.push((".uses_dynamic_stack", Node::True));
    }
    source(&mut map, &description.source);
    let first = description.hidden_offset();
    let hidden = description.hidden.iter();
    let hidden = hidden.map(|it| place(it.kind, first + it.field.offset, it.field.size));
    let arguments: Vec<_> =
        description.arguments.iter().map(argument).chain(hidden).map(Node::Record).collect();
    if !arguments.is_empty() {
        map.push((".args", Node::List(arguments)));
    }
    map
}

fn source<'a>(map: &mut Map<'a>, source: &'a KernelSource) {
    if let Some(version) = source.opencl_version {
        map.push((".language", Node::word("OpenCL C")));
        map.push((".language_version", Node::Numbers(version.into())));
    }
    if let Some(size) = source.workgroup_size_hint {
        map.push((".workgroup_size_hint", Node::Numbers(size.into())));
    }
    if let Some(name) = &source.vector_type_hint {
        map.push((".vec_type_hint", Node::text(name)));
    }
    let names = [".max_num_workgroups_x", ".max_num_workgroups_y", ".max_num_workgroups_z"];
    for (name, limit) in names.into_iter().zip(source.max_workgroups) {
        map.extend(limit.map(|limit| (name, Node::Number(limit))));
    }
    if let Some(phase) = source.phase {
        map.push((".kind", Node::word(if phase == Phase::Init { "init" } else { "fini" })));
    }
}

/// What every argument has.
fn place<'a>(kind: &'static str, offset: u32, size: u32) -> Map<'a> {
    vec![
        (".offset", Node::Number(offset)),
        (".size", Node::Number(size)),
        (".value_kind", Node::word(kind)),
    ]
}

fn argument(argument: &Argument) -> Map<'_> {
    const QUALIFIERS: [&str; 4] = [".is_const", ".is_restrict", ".is_volatile", ".is_pipe"];
    let (kind, space) = match argument.kind {
        ValueKind::ByValue => ("by_value", None),
        ValueKind::GlobalBuffer(0) => ("global_buffer", Some("generic")),
        ValueKind::GlobalBuffer(1) => ("global_buffer", Some("global")),
        ValueKind::GlobalBuffer(4) => ("global_buffer", Some("constant")),
        ValueKind::GlobalBuffer(_) => ("global_buffer", None),
        ValueKind::DynamicSharedPointer(_) => ("dynamic_shared_pointer", Some("local")),
        ValueKind::Image => ("image", None),
        ValueKind::Sampler => ("sampler", None),
        ValueKind::Pipe => ("pipe", None),
        ValueKind::Queue => ("queue", None),
    };
    let mut map = place(kind, argument.offset, argument.size);
    map.extend(space.map(|space| (".address_space", Node::word(space))));
    if let ValueKind::DynamicSharedPointer(alignment) = argument.kind {
        map.push((".pointee_align", Node::Number(alignment.max(1))));
    }
    let source = &argument.source;
    for (key, text) in [(".name", &source.name), (".type_name", &source.type_name)] {
        map.extend(text.as_deref().map(|text| (key, Node::text(text))));
    }
    map.extend(source.access.map(|access| (".access", Node::word(access))));
    let is_written = |key: &&str| source.qualifiers.contains(&&key[".is_".len()..]);
    map.extend(QUALIFIERS.into_iter().filter(is_written).map(|key| (key, Node::True)));
    map
}
