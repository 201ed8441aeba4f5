//! Reads a function's calling convention and attributes. It takes the function and the subtarget,
//! and gives the `Description` that later stages consult and complete: how the function is entered,
//! its floating-point mode, and its limits on registers and workgroup size.

use eggfold_engine::codegen::Unsupported;
use eggfold_engine::ir::{Function, Global, Module, Position, Type};

use super::{Outcome, data};
use crate::target::abi::{
    Description, KernelSource, Kind, LARGEST_WORKGROUP, Mode, Platform, RegisterCounts, Stage,
};
use crate::target::occupancy::Occupancy;
use crate::target::subtarget::{Feature, Subtarget};

/// A request for fewer registers than these is raised to them, since one instruction and the
/// inputs of a kernel may need nearly as many.
const LEAST_REGISTERS: RegisterCounts = RegisterCounts { sgprs: 40, vgprs: 16 };
/// The special SGPRs, such as `vcc`, that a request counts too.
const SPECIAL_SGPRS: u32 = 6;

/// The conventions of callable functions, which are all the same.
pub(super) const CALLABLE: [&str; 4] = ["ccc", "fastcc", "coldcc", "spir_func"];

/// The value of a string attribute that is a number, in decimal or after `0x`.
pub(super) fn number(function: &Function, key: &str) -> Outcome<Option<u32>> {
    let parse = |text: &str| {
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        u32::from_str_radix(digits, radix).map_err(|_| {
            Unsupported::new(format!("the value {text:?} of `{key}`"), Position::UNKNOWN)
        })
    };
    function.attributes.string(key).map(parse).transpose()
}

/// The registers that `"amdgpu-num-sgpr"` and `"amdgpu-num-vgpr"` allow. Zero sets no limit.
fn register_limits(function: &Function) -> Outcome<RegisterCounts> {
    let limit = |key| Ok(number(function, key)?.filter(|&count| count > 0).unwrap_or(u32::MAX));
    Ok(RegisterCounts {
        sgprs: limit("amdgpu-num-sgpr")?.saturating_sub(SPECIAL_SGPRS).max(LEAST_REGISTERS.sgprs),
        vgprs: limit("amdgpu-num-vgpr")?.max(LEAST_REGISTERS.vgprs),
    })
}

pub(super) fn describe(
    module: &Module,
    global: &Global,
    function: &Function,
    subtarget: &Subtarget,
    platform: Platform,
) -> Outcome<Description> {
    let refuse = |what: String| Err(Unsupported::new(what, global.position));
    let kind = match function.convention.keyword() {
        "amdgpu_kernel" | "spir_kernel" => Kind::Kernel,
        "amdgpu_cs" => Kind::Shader(Stage::Compute),
        "amdgpu_gs" => Kind::Shader(Stage::Geometry),
        "amdgpu_ps" => Kind::Shader(Stage::Pixel),
        "amdgpu_vs" => Kind::Shader(Stage::Vertex),
        keyword if CALLABLE.contains(&keyword) => Kind::Callable,
        other => return refuse(format!("the calling convention `{other}`")),
    };
    if function.variadic || kind == Kind::Kernel && function.result != Type::VOID {
        return refuse("a variadic function, or a kernel with a result,".into());
    }
    let has_other_stack =
        subtarget.has(Feature::FlatScratchCalls) && !subtarget.has(Feature::ArchitectedFlatScratch);
    if kind == Kind::Callable && has_other_stack {
        return refuse("the target feature `+enable-flat-scratch` in a callable function".into());
    }
    let mut description = Description::new(data::symbol(global), kind);
    description.platform = platform;
    description.section = data::section(global)?;
    let alignment = global.align().map_or(0, |align| align.bytes());
    description.alignment = description.alignment.max(alignment.min(1 << 31) as u32);
    description.cu_mode = subtarget.has(Feature::CuMode);
    if kind != Kind::Callable {
        description.register_limits = register_limits(function)?;
    }
    if kind == Kind::Kernel {
        description.source = KernelSource::of(module, global);
    }
    (description.linkage, description.visibility) = data::binding(global);
    description.float_mode = Mode::provided(function.float_mode(), description.kind);
    description.float_mode.ieee &= !subtarget.has(Feature::NoIeeeMode);
    description.clamps_nan = function.attributes.string("amdgpu-dx10-clamp") != Some("false");
    description.pixel_inputs.placed = number(function, "InitialPSInputAddr")?.unwrap_or(0) as u16;
    description.uniform_workgroups =
        function.attributes.string("uniform-work-group-size") == Some("true");
    description.required_workgroup_size = function.reqd_work_group_size;
    let range = function.attributes.string("amdgpu-flat-work-group-size");
    let stated = range.and_then(|range| range.split_once(',')?.1.trim().parse().ok());
    let required =
        function.reqd_work_group_size.map(|size| size.into_iter().fold(1, u32::saturating_mul));
    let is_graphics = matches!(kind, Kind::Shader(stage) if stage != Stage::Compute);
    let default = if is_graphics { subtarget.wave_size() } else { LARGEST_WORKGROUP };
    description.max_workgroup_size = required.or(stated).unwrap_or(default);
    if !(1..=LARGEST_WORKGROUP).contains(&description.max_workgroup_size) {
        return refuse(format!("a workgroup of {} work-items", description.max_workgroup_size));
    }
    if kind != Kind::Callable {
        ask_for_waves(function, &mut description, subtarget);
    }
    Ok(description)
}

/// Follows `"amdgpu-waves-per-eu"="LEAST,MOST"`. It is a hint, so a number that the chip cannot meet
/// is passed over, and so is zero.
fn ask_for_waves(function: &Function, description: &mut Description, subtarget: &Subtarget) {
    let Some(range) = function.attributes.string("amdgpu-waves-per-eu") else { return };
    let mut numbers = range.split(',').map(|it| it.trim().parse().ok().filter(|&waves| waves > 0));
    let (least, most) = (numbers.next().flatten(), numbers.next().flatten());
    let vgprs = least.and_then(|waves| Occupancy::new(description, subtarget).vgprs_for(waves));
    let limit = &mut description.register_limits.vgprs;
    *limit = vgprs.map_or(*limit, |vgprs| vgprs.max(LEAST_REGISTERS.vgprs).min(*limit));
    description.most_waves = most;
}
