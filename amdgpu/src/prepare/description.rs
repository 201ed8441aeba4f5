//! What a function's calling convention and attributes say of how it runs.

use eggfold_engine::ir::{Function, Global, Type};
use eggfold_engine::transform::Unsupported;

use super::{Outcome, data};
use crate::abi::{Description, Kind, LARGEST_WORKGROUP, Stage};
use crate::subtarget::Subtarget;

pub(super) fn describe(
    global: &Global,
    function: &Function,
    subtarget: &Subtarget,
) -> Outcome<Description> {
    let refuse = |what: String| Err(Unsupported::new(what, global.position));
    let kind = match function.convention.keyword() {
        "amdgpu_kernel" | "spir_kernel" => Kind::Kernel,
        "amdgpu_cs" => Kind::Shader(Stage::Compute),
        "amdgpu_gs" => Kind::Shader(Stage::Geometry),
        "amdgpu_ps" => Kind::Shader(Stage::Pixel),
        "amdgpu_vs" => Kind::Shader(Stage::Vertex),
        "ccc" | "fastcc" | "coldcc" | "spir_func" => Kind::Callable,
        other => return refuse(format!("the calling convention `{other}`")),
    };
    if function.variadic || kind == Kind::Kernel && function.result != Type::VOID {
        return refuse("a variadic function, or a kernel with a result,".into());
    }
    let mut description = Description::new(data::symbol(global), kind);
    (description.linkage, description.visibility) = data::binding(global);
    description.float_mode = function.float_mode();
    description.clamps_nan = function.attributes.string("amdgpu-dx10-clamp") != Some("false");
    if let Some(text) = function.attributes.string("InitialPSInputAddr") {
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        let Ok(inputs) = u32::from_str_radix(digits, radix) else {
            return refuse(format!("the value {text:?} of `InitialPSInputAddr`"));
        };
        description.pixel_inputs.placed = inputs as u16;
    }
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
    Ok(description)
}
