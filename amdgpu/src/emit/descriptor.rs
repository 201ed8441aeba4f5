//! A kernel's descriptor, which tells the hardware how to start its waves. This takes the kernel's
//! description and register counts, and gives the values of its fields. Assembly states those in an
//! `.amdhsa_kernel` block, and a code object packs them into 64 bytes.

use crate::emit::Resources;
use crate::target::abi::{Description, Input, Layout, Mode};
use crate::target::subtarget::{Feature, Subtarget};

/// Its size and its alignment.
pub(super) const BYTES: usize = 64;
/// Where it holds the distance from its own start to the kernel's code, in 64 bits.
pub(super) const ENTRY_OFFSET: usize = 16;

// The bits at which its words of flags start.
const RESOURCES3: u32 = 8 * 44;
const RESOURCES1: u32 = 8 * 48;
const RESOURCES2: u32 = 8 * 52;
const PROPERTIES: u32 = 8 * 56;

/// A field, which lies within one 32-bit word.
#[derive(Clone, Copy)]
pub(super) struct Field {
    /// What follows `.amdhsa_` in its directive.
    pub(super) name: &'static str,
    low: u32,
    /// It is zero for a directive that only enters the counts of granules.
    width: u32,
}

macro_rules! fields {
    ($($constant:ident $name:literal $low:expr, $width:literal;)*) => {
        $(const $constant: Field = Field { name: $name, low: $low, width: $width };)*
        const FIELDS: &[Field] = &[$($constant),*];
    };
}

fields! {
    LDS_BYTES "group_segment_fixed_size" 0, 32;
    SCRATCH_BYTES "private_segment_fixed_size" 32, 32;
    KERNARG_BYTES "kernarg_size" 64, 32;
    ROUNDING_32 "float_round_mode_32" RESOURCES1 + 12, 2;
    ROUNDING_16_64 "float_round_mode_16_64" RESOURCES1 + 14, 2;
    DENORMALS_32 "float_denorm_mode_32" RESOURCES1 + 16, 2;
    DENORMALS_16_64 "float_denorm_mode_16_64" RESOURCES1 + 18, 2;
    DX10_CLAMP "dx10_clamp" RESOURCES1 + 21, 1;
    IEEE "ieee_mode" RESOURCES1 + 23, 1;
    SPREADS "workgroup_processor_mode" RESOURCES1 + 29, 1;
    ORDERS_MEMORY "memory_ordered" RESOURCES1 + 30, 1;
    PROGRESSES "forward_progress" RESOURCES1 + 31, 1;
    HAS_SCRATCH "enable_private_segment" RESOURCES2, 1;
    USER_SGPRS "user_sgpr_count" RESOURCES2 + 1, 5;
    LAST_WORKITEM_ID "system_vgpr_workitem_id" RESOURCES2 + 11, 2;
    WAVE32 "wavefront_size32" PROPERTIES + 10, 1;
    DYNAMIC_STACK "uses_dynamic_stack" PROPERTIES + 11, 1;
    PRELOADED "user_sgpr_kernarg_preload_length" PROPERTIES + 16, 7;
    FIRST_PRELOADED "user_sgpr_kernarg_preload_offset" PROPERTIES + 23, 9;
    VGPRS "next_free_vgpr" 0, 0;
    SGPRS "next_free_sgpr" 0, 0;
    ACCUMULATOR_OFFSET "accum_offset" 0, 0;
    RESERVES_VCC "reserve_vcc" 0, 0;
    RESERVES_FLAT_SCRATCH "reserve_flat_scratch" 0, 0;
}

// The assembler computes these.
const VGPR_GRANULES: Field = Field { name: "", low: RESOURCES1, width: 6 };
const ACCUMULATOR_QUADS: Field = Field { name: "", low: RESOURCES3, width: 6 };
const SGPR_GRANULES: Field = Field { name: "", low: RESOURCES1 + 6, width: 4 };

/// Each input in SGPRs that the chip has, with the flag that asks for it.
fn inputs(subtarget: &Subtarget) -> impl Iterator<Item = (Input, Field)> {
    Input::fields(subtarget).map(|(input, name)| {
        let low = match input {
            Input::WaveOffset => HAS_SCRATCH.low,
            _ if input < Input::WorkgroupIdX => PROPERTIES + input as u32,
            _ => RESOURCES2 + 7 + (input as u32 - Input::WorkgroupIdX as u32),
        };
        (input, Field { name, low, width: 1 })
    })
}

/// Gives `state` each field that assembly states, in order.
pub(super) fn describe(
    description: &Description,
    used: &Resources,
    subtarget: &Subtarget,
    mut state: impl FnMut(Field, u32),
) {
    let layout = Layout::new(description.inputs, subtarget);
    let mode = description.float_mode;
    state(LDS_BYTES, description.lds_bytes);
    state(SCRATCH_BYTES, description.declared_scratch_bytes());
    if description.declares_dynamic_stack() {
        state(DYNAMIC_STACK, 1);
    }
    state(KERNARG_BYTES, description.kernarg_bytes());
    state(USER_SGPRS, layout.user_sgprs());
    if layout.arguments().count > 0 {
        state(PRELOADED, layout.arguments().count.into());
    }
    for (_, field) in inputs(subtarget).filter(|(input, _)| layout.inputs().contains(*input)) {
        state(field, 1);
    }
    state(LAST_WORKITEM_ID, layout.workitem_ids() - 1);
    state(VGPRS, used.all_vgprs());
    state(SGPRS, used.sgprs);
    if subtarget.has(Feature::Accumulators) {
        state(ACCUMULATOR_OFFSET, used.accumulator_offset());
    }
    state(RESERVES_VCC, used.vcc.into());
    match subtarget.has(Feature::ArchitectedFlatScratch) {
        true => state(
            HAS_SCRATCH,
            (description.scratch_bytes > 0 || description.has_dynamic_stack).into(),
        ),
        false => state(RESERVES_FLAT_SCRATCH, used.flat_scratch.into()),
    }
    if subtarget.has(Feature::Wave32) {
        state(WAVE32, (subtarget.wave_size() == 32).into());
    }
    if subtarget.has(Feature::WorkgroupProcessors) && description.cu_mode {
        state(SPREADS, 0);
    }
    state(DENORMALS_32, Mode::denormal_field(mode, 32));
    state(DENORMALS_16_64, Mode::denormal_field(mode, 64));
    if !subtarget.has(Feature::NoIeeeMode) {
        state(DX10_CLAMP, description.clamps_nan.into());
        state(IEEE, mode.ieee.into());
    }
}

/// A descriptor as a code object holds it.
pub(super) struct Packed(pub(super) [u8; BYTES]);

impl Packed {
    /// All but the distance to the code.
    pub(super) fn new(
        description: &Description,
        used: &Resources,
        subtarget: &Subtarget,
    ) -> Packed {
        let mut packed = Packed([0; BYTES]);
        // The assembler sets these unless it is told otherwise.
        packed.set(SPREADS, subtarget.has(Feature::WorkgroupProcessors).into());
        packed.set(ORDERS_MEMORY, subtarget.has(Feature::OrderedMemoryMode).into());
        packed.set(PROGRESSES, subtarget.has(Feature::OrderedMemoryMode).into());
        describe(description, used, subtarget, |field, value| packed.set(field, value));
        packed.set(VGPR_GRANULES, used.vgpr_granules(subtarget));
        packed.set(SGPR_GRANULES, used.sgpr_granules(subtarget));
        if subtarget.has(Feature::Accumulators) {
            packed.set(ACCUMULATOR_QUADS, used.accumulator_offset() / 4 - 1);
        }
        packed
    }

    fn set(&mut self, field: Field, value: u32) {
        let word = &mut self.0.as_chunks_mut().0[field.low as usize / 32];
        let others = u32::from_le_bytes(*word) & !field.mask();
        *word = (others | value << (field.low % 32) & field.mask()).to_le_bytes();
    }

    fn get(&self, field: Field) -> u32 {
        let word = u32::from_le_bytes(self.0.as_chunks().0[field.low as usize / 32]);
        (word & field.mask()) >> (field.low % 32)
    }

    /// The value that the directive of this name would have, if the bytes tell. The counts of
    /// registers are all that its granules hold.
    pub(super) fn directive(&self, name: &str, subtarget: &Subtarget) -> Option<u32> {
        let has = |feature| subtarget.has(feature);
        if name == VGPRS.name {
            return Some((self.get(VGPR_GRANULES) + 1) * Resources::vgpr_granule(subtarget));
        } else if name == SGPRS.name {
            let (allocated, all) =
                ((self.get(SGPR_GRANULES) + 1) * Resources::SGPR_GRANULE, subtarget.sgpr_limit());
            return Some(if has(Feature::FixedSgprAllocation) { all } else { allocated.min(all) });
        } else if name == ACCUMULATOR_OFFSET.name {
            return Some((self.get(ACCUMULATOR_QUADS) + 1) * 4);
        } else if name == SPREADS.name && !has(Feature::WorkgroupProcessors) {
            return None;
        }
        let mut fields = FIELDS.iter().copied().chain(inputs(subtarget).map(|(_, field)| field));
        fields.find(|field| field.name == name && field.width > 0).map(|field| self.get(field))
    }
}

impl Field {
    fn mask(self) -> u32 {
        (((1u64 << self.width) - 1) << (self.low % 32)) as u32
    }
}
