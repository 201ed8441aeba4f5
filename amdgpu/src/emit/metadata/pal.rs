//! Describes the metadata that PAL, AMD's graphics runtime, reads. It takes each function's
//! description and register counts, and gives the values of the hardware registers that configure
//! its pipeline stage.

use std::collections::BTreeMap;

use super::{Entry, Map, Node};
use crate::target::abi::{Input, Kind, Layout, Mode, PixelInputs, Stage};
use crate::target::subtarget::{Feature, Subtarget};

/// How PAL configures a stage.
struct StageRegisters {
    key: &'static str,
    /// The first of its two resource registers.
    resources: u32,
    /// The bits of the first resource register that order memory accesses and promise forward
    /// progress, from gfx10 on.
    ordered: u32,
    /// The bit of that register which lets a workgroup spread over a workgroup processor.
    spread: u32,
    /// The register and the bit that choose waves of 32.
    wave32: (u32, u32),
}

fn stage_registers(stage: Stage) -> StageRegisters {
    let (key, resources, ordered, spread, wave32) = match stage {
        Stage::Compute => (".cs", 0x2e12, 3 << 30, 1 << 29, (0x2e00, 1 << 15)),
        Stage::Geometry => (".gs", 0x2c8a, 1 << 25, 1 << 27, (0xa2d5, 1 << 22)),
        Stage::Pixel => (".ps", 0x2c0a, 1 << 25, 0, (0xa1b6, 1 << 15)),
        Stage::Vertex => (".vs", 0x2c4a, 1 << 27, 0, (0xa2d5, 1 << 23)),
    };
    StageRegisters { key, resources, ordered, spread, wave32 }
}

/// The two resource registers of a shader.
fn resource_words(stage: Stage, (description, used): Entry<'_>, subtarget: &Subtarget) -> [u32; 2] {
    let (mode, StageRegisters { ordered, spread, .. }) =
        (description.float_mode, stage_registers(stage));
    let has = |feature| subtarget.has(feature);
    let first = used.vgpr_granules(subtarget)
        | Mode::denormal_field(mode, 32) << 16
        | Mode::denormal_field(mode, 64) << 18
        | u32::from(description.clamps_nan && !has(Feature::NoIeeeMode)) << 21
        | u32::from(mode.ieee) << 23
        | used.sgpr_granules(subtarget) << 6
        | if has(Feature::OrderedMemoryMode) { ordered } else { 0 }
        | if has(Feature::WorkgroupProcessors) && !description.cu_mode { spread } else { 0 };
    let lds = if stage == Stage::Compute { description.lds_bytes.div_ceil(512) << 15 } else { 0 };
    let inputs = match description.kind {
        Kind::Kernel => input_fields(&Layout::new(description.inputs, subtarget)),
        _ => 0,
    };
    [first, u32::from(description.scratch_bytes > 0) | inputs | lds]
}

/// The fields of the second resource register that have hardware preload a kernel's inputs. For a
/// shader, the driver sets them.
fn input_fields(layout: &Layout) -> u32 {
    let ids = (7..).zip(Input::WORKGROUP_IDS).filter(|(_, id)| layout.inputs().contains(*id));
    ids.fold(layout.user_sgprs() << 1 | (layout.workitem_ids() - 1) << 11, |all, (bit, _)| {
        all | 1 << bit
    })
}

/// A pipeline has one function for each stage; of several, the last counts.
pub(crate) fn describe<'a>(
    functions: impl Iterator<Item = Entry<'a>>,
    subtarget: &Subtarget,
) -> Map<'a> {
    const INPUTS_ENABLED: u32 = 0xa1b3;
    const INPUTS_PLACED: u32 = 0xa1b4;
    let stages: BTreeMap<Stage, Entry<'_>> = functions
        .filter_map(|entry| match entry.0.kind {
            Kind::Kernel => Some((Stage::Compute, entry)),
            Kind::Shader(stage) => Some((stage, entry)),
            Kind::Callable => None,
        })
        .collect();
    let (mut described, mut registers) = (Map::new(), BTreeMap::<u32, u32>::new());
    for (&stage, &(description, used)) in &stages {
        let StageRegisters { key, resources, wave32, .. } = stage_registers(stage);
        let fields = vec![
            (".entry_point", Node::Word(format!("_amdgpu_{}_main", &key[1..]).into())),
            (".entry_point_symbol", Node::text(&description.name)),
            (".scratch_memory_size", Node::Number(description.scratch_bytes.next_multiple_of(16))),
            (".sgpr_count", Node::Number(used.allocated_sgprs(subtarget))),
            (".vgpr_count", Node::Number(used.vgprs)),
        ];
        described.push((key, Node::Map(fields)));
        registers.extend((resources..).zip(resource_words(stage, (description, used), subtarget)));
        if subtarget.wave_size() == 32 {
            *registers.entry(wave32.0).or_default() |= wave32.1;
        }
        if stage == Stage::Pixel {
            let PixelInputs { enabled, placed } = description.pixel_inputs;
            registers.extend([(INPUTS_ENABLED, enabled.into()), (INPUTS_PLACED, placed.into())]);
        }
    }
    let pipeline = vec![
        (".hardware_stages", Node::Map(described)),
        (".registers", Node::Registers(registers)),
    ];
    vec![("amdpal.pipelines", Node::List(vec![Node::Map(pipeline)]))]
}
