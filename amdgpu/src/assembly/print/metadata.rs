//! Writes the notes that the HSA and PAL runtimes read.

use std::collections::BTreeMap;

use super::text::Text;
use crate::abi::hidden::{self, Hidden};
use crate::abi::{Description, Kind, Mode, PixelInputs, Stage, ValueKind};
use crate::emit::Resources;
use crate::subtarget::{Feature, Subtarget};

/// A function and what its code uses.
pub(crate) type Entry<'a> = (&'a Description, &'a Resources);

pub(crate) fn write_hsa<'a>(
    out: &mut Text,
    functions: impl Iterator<Item = Entry<'a>>,
    subtarget: &Subtarget,
) {
    let mut kernels =
        functions.filter(|(description, _)| description.kind == Kind::Kernel).peekable();
    out.put("\t.amdgpu_metadata\n---\namdhsa.kernels:");
    out.put(if kernels.peek().is_none() { " []\n" } else { "\n" });
    kernels.for_each(|(description, used)| kernel(out, description, used, subtarget));
    out.put("amdhsa.target: amdgcn-amd-amdhsa--").put(subtarget.name());
    out.put("\namdhsa.version: [1, 2]\n...\n\t.end_amdgpu_metadata\n");
}

fn kernel(out: &mut Text, description: &Description, used: &Resources, subtarget: &Subtarget) {
    out.put("  - .name: ").yaml(&description.name);
    out.put("\n    .symbol: ").yaml(&(description.name.clone() + ".kd")).put("\n");
    let mut field =
        |name: &str, value: u32| _ = out.put("    .").put(name).put(": ").number(value).put("\n");
    let least_alignment = if description.uses_hidden_arguments { 8 } else { 4 };
    field("group_segment_fixed_size", description.lds_bytes);
    field("private_segment_fixed_size", description.scratch_bytes);
    field("kernarg_segment_size", description.kernarg_bytes());
    field("kernarg_segment_align", description.argument_alignment.max(least_alignment));
    field("max_flat_workgroup_size", description.max_workgroup_size);
    field("sgpr_count", used.allocated_sgprs(subtarget));
    field("vgpr_count", used.vgprs);
    field("wavefront_size", subtarget.wave_size());
    if description.uniform_workgroups {
        field("uniform_work_group_size", 1);
    }
    if subtarget.has(Feature::WorkgroupProcessors) {
        field("workgroup_processor_mode", 1);
    }
    if description.has_dynamic_stack {
        out.put("    .uses_dynamic_stack: true\n");
    }
    if let Some([x, y, z]) = description.required_workgroup_size {
        out.put("    .reqd_workgroup_size: [")
            .number(x)
            .put(", ")
            .number(y)
            .put(", ")
            .number(z)
            .put("]\n");
    }
    if description.uses_hidden_arguments || !description.arguments.is_empty() {
        out.put("    .args:\n");
        arguments(out, description, subtarget);
    }
}

fn arguments(out: &mut Text, description: &Description, subtarget: &Subtarget) {
    fn start<'a>(out: &'a mut Text, kind: &str, offset: u32, size: u32) -> &'a mut Text {
        out.put("      - { .offset: ").number(offset).put(", .size: ").number(size);
        out.put(", .value_kind: ").put(kind)
    }
    for argument in &description.arguments {
        let (kind, space) = match argument.kind {
            ValueKind::ByValue => ("by_value", ""),
            ValueKind::GlobalBuffer(0) => ("global_buffer", "generic"),
            ValueKind::GlobalBuffer(1) => ("global_buffer", "global"),
            ValueKind::GlobalBuffer(4) => ("global_buffer", "constant"),
            ValueKind::GlobalBuffer(_) => ("global_buffer", ""),
            ValueKind::DynamicSharedPointer(_) => ("dynamic_shared_pointer", "local"),
            ValueKind::Image => ("image", ""),
            ValueKind::Sampler => ("sampler", ""),
        };
        start(out, kind, argument.offset, argument.size);
        if !space.is_empty() {
            out.put(", .address_space: ").put(space);
        }
        if let ValueKind::DynamicSharedPointer(alignment) = argument.kind {
            out.put(", .pointee_align: ").number(alignment.max(1));
        }
        out.put(" }\n");
    }
    if description.uses_hidden_arguments {
        let apertures =
            hidden::APERTURES.iter().filter(|_| !subtarget.has(Feature::ApertureRegisters));
        let first = description.hidden_offset();
        for Hidden { kind, field, .. } in hidden::GRID.iter().chain(apertures) {
            start(out, kind, first + field.offset, field.size).put(" }\n");
        }
    }
}

/// How PAL configures a stage.
struct StageRegisters {
    key: &'static str,
    /// The first of its two resource registers.
    resources: u32,
    /// Their bits that order memory and choose workgroup processors, from gfx10 on.
    ordered: u32,
    /// The register and the bit that choose waves of 32.
    wave32: (u32, u32),
}

fn stage_registers(stage: Stage) -> StageRegisters {
    let (key, resources, ordered, wave32) = match stage {
        Stage::Compute => ("cs", 0x2e12, 3 << 29, (0x2e00, 1 << 15)),
        Stage::Geometry => ("gs", 0x2c8a, 1 << 25 | 1 << 27, (0xa2d5, 1 << 22)),
        Stage::Pixel => ("ps", 0x2c0a, 1 << 25, (0xa1b6, 1 << 15)),
        Stage::Vertex => ("vs", 0x2c4a, 1 << 27, (0xa2d5, 1 << 23)),
    };
    StageRegisters { key, resources, ordered, wave32 }
}

/// The two resource registers of a shader.
fn resource_words(stage: Stage, (description, used): Entry<'_>, subtarget: &Subtarget) -> [u32; 2] {
    let mode = description.float_mode;
    let vgpr_granule = if subtarget.wave_size() == 32 { 8 } else { 4 };
    let first = (used.vgprs.div_ceil(vgpr_granule) - 1)
        | Mode::denormal_field(mode.flush_f32) << 16
        | Mode::denormal_field(mode.flush_f16_f64) << 18
        | u32::from(description.clamps_nan) << 21
        | u32::from(mode.ieee) << 23
        | match subtarget.has(Feature::WorkgroupProcessors) {
            true => stage_registers(stage).ordered,
            false => (used.allocated_sgprs(subtarget).max(1).div_ceil(8) - 1) << 6,
        };
    let lds = if stage == Stage::Compute { description.lds_bytes.div_ceil(512) << 15 } else { 0 };
    [first, u32::from(description.scratch_bytes > 0) | lds]
}

/// A pipeline has one function for each stage; of several, the last counts.
pub(crate) fn write_pal<'a>(
    out: &mut Text,
    functions: impl Iterator<Item = Entry<'a>>,
    subtarget: &Subtarget,
) {
    const INPUTS_ENABLED: u32 = 0xa1b3;
    const INPUTS_PLACED: u32 = 0xa1b4;
    let stages: BTreeMap<Stage, Entry<'_>> = functions
        .filter_map(|entry| match entry.0.kind {
            Kind::Kernel => Some((Stage::Compute, entry)),
            Kind::Shader(stage) => Some((stage, entry)),
            Kind::Callable => None,
        })
        .collect();
    let mut registers = BTreeMap::<u32, u32>::new();
    out.put("\t.amdgpu_pal_metadata\n---\namdpal.pipelines:\n  - .hardware_stages:");
    out.put(if stages.is_empty() { " {}\n" } else { "\n" });
    for (&stage, &(description, used)) in &stages {
        let StageRegisters { key, resources, wave32, .. } = stage_registers(stage);
        out.put("      .").put(key).put(":\n        .entry_point: _amdgpu_").put(key).put("_main");
        out.put("\n        .entry_point_symbol: ").yaml(&description.name);
        out.put("\n        .scratch_memory_size: ")
            .number(description.scratch_bytes.next_multiple_of(16));
        out.put("\n        .sgpr_count: ").number(used.allocated_sgprs(subtarget));
        out.put("\n        .vgpr_count: ").number(used.vgprs).put("\n");
        registers.extend((resources..).zip(resource_words(stage, (description, used), subtarget)));
        if subtarget.wave_size() == 32 {
            *registers.entry(wave32.0).or_default() |= wave32.1;
        }
        if stage == Stage::Pixel {
            let PixelInputs { enabled, placed } = description.pixel_inputs;
            registers.extend([(INPUTS_ENABLED, enabled.into()), (INPUTS_PLACED, placed.into())]);
        }
    }
    out.put(if registers.is_empty() { "    .registers: {}\n" } else { "    .registers:\n" });
    for (register, value) in registers {
        out.put("      ").hex(register.into()).put(": ").hex(value.into()).put("\n");
    }
    out.put("...\n\t.end_amdgpu_pal_metadata\n");
}
