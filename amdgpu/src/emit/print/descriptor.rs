//! Writes a kernel's descriptor, which tells the hardware how to start its waves. It takes the
//! kernel's description and register counts, and gives an `.amdhsa_kernel` block.

use super::text::Text;
use crate::emit::Resources;
use crate::target::abi::{Description, Input, Layout, Mode};
use crate::target::subtarget::{Feature, Subtarget};

pub(crate) fn write(
    out: &mut Text,
    description: &Description,
    used: &Resources,
    subtarget: &Subtarget,
) {
    let layout = Layout::new(description.inputs, subtarget);
    let mode = description.float_mode;
    out.put("\t.section .rodata,\"a\",@progbits\n\t.p2align 6\n\t.amdhsa_kernel ");
    out.symbol(&description.name).put("\n");
    let mut field = |name: &str, value: u32| {
        _ = out.put("\t\t.amdhsa_").put(name).put(" ").number(value).put("\n")
    };
    field("group_segment_fixed_size", description.lds_bytes);
    field("private_segment_fixed_size", description.declared_scratch_bytes());
    if description.declares_dynamic_stack() {
        field("uses_dynamic_stack", 1);
    }
    field("kernarg_size", description.kernarg_bytes());
    field("user_sgpr_count", layout.user_sgprs());
    for (_, name) in Input::fields(subtarget).filter(|(input, _)| layout.inputs().contains(*input))
    {
        field(name, 1);
    }
    field("system_vgpr_workitem_id", layout.workitem_ids() - 1);
    field("next_free_vgpr", used.vgprs);
    field("next_free_sgpr", used.sgprs);
    field("reserve_vcc", used.vcc.into());
    match subtarget.has(Feature::ArchitectedFlatScratch) {
        true => field("enable_private_segment", (description.scratch_bytes > 0).into()),
        false => field("reserve_flat_scratch", used.flat_scratch.into()),
    }
    if subtarget.has(Feature::Wave32) {
        field("wavefront_size32", (subtarget.wave_size() == 32).into());
    }
    if subtarget.has(Feature::WorkgroupProcessors) && description.cu_mode {
        field("workgroup_processor_mode", 0);
    }
    field("float_denorm_mode_32", Mode::denormal_field(mode, 32));
    field("float_denorm_mode_16_64", Mode::denormal_field(mode, 64));
    field("dx10_clamp", description.clamps_nan.into());
    field("ieee_mode", mode.ieee.into());
    out.put("\t.end_amdhsa_kernel\n");
}
