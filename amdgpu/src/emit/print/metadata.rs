//! Writes the metadata note that the HSA runtime reads. It takes each kernel's description and
//! register counts, and gives YAML that lists its arguments and the resources that it needs.

use super::text::Text;
use crate::emit::Resources;
use crate::target::abi::{Argument, CodeObject, Description, KernelSource, Kind, Phase, ValueKind};
use crate::target::subtarget::{Feature, Subtarget};

/// A function and what its code uses.
pub(crate) type Entry<'a> = (&'a Description, &'a Resources);

/// `printf_formats` are what the runtime needs to print the records in a kernel's `printf` buffer.
pub(crate) fn write<'a>(
    out: &mut Text,
    functions: impl Iterator<Item = Entry<'a>>,
    printf_formats: &[String],
    subtarget: &Subtarget,
    code_object: CodeObject,
) {
    let mut kernels =
        functions.filter(|(description, _)| description.kind == Kind::Kernel).peekable();
    out.put("\t.amdgpu_metadata\n---\namdhsa.kernels:");
    out.put(if kernels.peek().is_none() { " []\n" } else { "\n" });
    kernels.for_each(|(description, used)| kernel(out, description, used, subtarget));
    if !printf_formats.is_empty() {
        out.put("amdhsa.printf:\n");
        printf_formats.iter().for_each(|format| _ = out.put("  - ").yaml(format).put("\n"));
    }
    out.put("amdhsa.target: amdgcn-amd-amdhsa--").put(subtarget.name());
    out.put("\namdhsa.version: ");
    out.put(if code_object == CodeObject::V4 { "[1, 1]" } else { "[1, 2]" });
    out.put("\n...\n\t.end_amdgpu_metadata\n");
}

fn key<'a>(out: &'a mut Text, name: &str) -> &'a mut Text {
    out.put("    .").put(name).put(": ")
}

fn list(out: &mut Text, name: &str, numbers: &[u32]) {
    key(out, name);
    for (index, &number) in numbers.iter().enumerate() {
        out.put(if index == 0 { "[" } else { ", " }).number(number);
    }
    out.put("]\n");
}

fn kernel(out: &mut Text, description: &Description, used: &Resources, subtarget: &Subtarget) {
    out.put("  - .name: ").yaml(&description.name);
    out.put("\n    .symbol: ").yaml(&(description.name.clone() + ".kd")).put("\n");
    let mut field = |name: &str, value: u32| _ = key(out, name).number(value).put("\n");
    let least_alignment = if description.hidden_bytes > 0 { 8 } else { 4 };
    field("group_segment_fixed_size", description.lds_bytes);
    field("private_segment_fixed_size", description.declared_scratch_bytes());
    field("kernarg_segment_size", description.kernarg_bytes());
    field("kernarg_segment_align", description.argument_alignment.max(least_alignment));
    field("max_flat_workgroup_size", description.max_workgroup_size);
    field("sgpr_count", used.allocated_sgprs(subtarget));
    field("vgpr_count", used.vgprs);
    field("wavefront_size", subtarget.wave_size());
    if description.platform.code_object >= CodeObject::V5 {
        if description.uniform_workgroups {
            field("uniform_work_group_size", 1);
        }
        if subtarget.has(Feature::WorkgroupProcessors) {
            field("workgroup_processor_mode", (!description.cu_mode).into());
        }
    }
    if let Some(size) = description.required_workgroup_size {
        list(out, "reqd_workgroup_size", &size);
    }
    if description.declares_dynamic_stack() {
        key(out, "uses_dynamic_stack").put("true\n");
    }
    source(out, &description.source);
    if !description.hidden.is_empty() || !description.arguments.is_empty() {
        out.put("    .args:\n");
    }
    description.arguments.iter().for_each(|it| argument(out, it));
    let first = description.hidden_offset();
    for hidden in &description.hidden {
        open_argument(out, hidden.kind, first + hidden.field.offset, hidden.field.size).put(" }\n");
    }
}

fn source(out: &mut Text, source: &KernelSource) {
    if let Some(version) = source.opencl_version {
        key(out, "language").put("OpenCL C\n");
        list(out, "language_version", &version);
    }
    if let Some(size) = source.workgroup_size_hint {
        list(out, "workgroup_size_hint", &size);
    }
    if let Some(name) = &source.vector_type_hint {
        key(out, "vec_type_hint").yaml(name).put("\n");
    }
    let names = ["max_num_workgroups_x", "max_num_workgroups_y", "max_num_workgroups_z"];
    for (name, limit) in names.into_iter().zip(source.max_workgroups) {
        limit.inspect(|&limit| _ = key(out, name).number(limit).put("\n"));
    }
    if let Some(phase) = source.phase {
        key(out, "kind").put(if phase == Phase::Init { "init\n" } else { "fini\n" });
    }
}

fn open_argument<'a>(out: &'a mut Text, kind: &str, offset: u32, size: u32) -> &'a mut Text {
    out.put("      - { .offset: ").number(offset).put(", .size: ").number(size);
    out.put(", .value_kind: ").put(kind)
}

fn argument(out: &mut Text, argument: &Argument) {
    let (kind, space) = match argument.kind {
        ValueKind::ByValue => ("by_value", ""),
        ValueKind::GlobalBuffer(0) => ("global_buffer", "generic"),
        ValueKind::GlobalBuffer(1) => ("global_buffer", "global"),
        ValueKind::GlobalBuffer(4) => ("global_buffer", "constant"),
        ValueKind::GlobalBuffer(_) => ("global_buffer", ""),
        ValueKind::DynamicSharedPointer(_) => ("dynamic_shared_pointer", "local"),
        ValueKind::Image => ("image", ""),
        ValueKind::Sampler => ("sampler", ""),
        ValueKind::Pipe => ("pipe", ""),
        ValueKind::Queue => ("queue", ""),
    };
    open_argument(out, kind, argument.offset, argument.size);
    if !space.is_empty() {
        out.put(", .address_space: ").put(space);
    }
    if let ValueKind::DynamicSharedPointer(alignment) = argument.kind {
        out.put(", .pointee_align: ").number(alignment.max(1));
    }
    let source = &argument.source;
    for (key, text) in [(", .name: ", &source.name), (", .type_name: ", &source.type_name)] {
        text.iter().for_each(|text| _ = out.put(key).yaml(text));
    }
    source.access.inspect(|access| _ = out.put(", .access: ").put(access));
    source.qualifiers.iter().for_each(|word| _ = out.put(", .is_").put(word).put(": true"));
    out.put(" }\n");
}
