//! Where a kernel's variables lie in LDS. The compiler and the interpreter both ask here.
//!
//! Variables that `!absolute_symbol` has placed stay where they are, and the others follow them.
//! Those that real calls may reach are *pinned*: they have one address in all kernels that make calls.
//! Those without a size all name the dynamic LDS, which the launch adds at the end.

use std::cmp::Reverse;

use eggfold_engine::codegen::Unsupported;
use eggfold_engine::ir::{Align, Global, GlobalId, MetadataItem, Module};

pub(crate) const ADDRESS_SPACE: u32 = 3;

/// The LDS variables of one kernel.
#[derive(Default)]
pub(crate) struct LdsLayout {
    pub(crate) offsets: Vec<(GlobalId, u32)>,
    /// Where the dynamic LDS starts.
    pub(crate) bytes: u32,
    /// Whether a variable names the dynamic LDS.
    pub(crate) names_dynamic: bool,
}

/// The address that `!absolute_symbol` gives a variable. There is none if its range has more than
/// one address.
pub(crate) fn absolute_address(global: &Global) -> Option<u64> {
    let &[MetadataItem::Number(_, low), MetadataItem::Number(_, high)] =
        global.metadata("absolute_symbol")?
    else {
        return None;
    };
    (high.checked_sub(low) == Some(1)).then(|| low.try_into().unwrap_or(u64::MAX))
}

struct Variable {
    id: GlobalId,
    size: u64,
    align: Align,
    address: Option<u64>,
}

impl Variable {
    fn of(module: &Module, id: GlobalId) -> Option<Variable> {
        let ty = module[id].variable()?.ty;
        let size = module.types.size_of(ty);
        let align = module[id].align().unwrap_or(module.types.align_of(ty));
        // Where it needs no padding, a variable is aligned for the widest access.
        let align =
            if size > 0 { Align::of(WIDEST_ACCESS).at_offset(size).max(align) } else { align };
        Some(Variable { id, size, align, address: absolute_address(&module[id]) })
    }

    /// The most aligned go first, so that there is little padding.
    fn order(&self) -> impl Ord + use<> {
        let is_ragged = !self.size.is_multiple_of(self.align.bytes());
        (self.size == 0, self.address.is_none(), Reverse(self.align), is_ragged)
    }
}

/// The size and alignment of the widest LDS access.
pub(crate) const WIDEST_ACCESS: u64 = 16;

/// Addresses for these variables, after all that `!absolute_symbol` has placed. Those without a size
/// get none, since each kernel has its dynamic LDS elsewhere.
pub(super) fn pin(module: &Module, variables: &[GlobalId]) -> Vec<(GlobalId, u64)> {
    let described = |id| Variable::of(module, id).filter(|it| it.size > 0);
    let mut variables: Vec<_> = variables.iter().copied().filter_map(described).collect();
    variables.sort_by_key(Variable::order);
    let all = module.global_ids().filter(|&id| module[id].address_space == ADDRESS_SPACE);
    let ends = all.filter_map(described).filter_map(|it| Some(it.address?.saturating_add(it.size)));
    let mut end = ends.max().unwrap_or(0);
    let place = |Variable { id, size, align, address }| {
        let address = address.unwrap_or_else(|| align.round_up(end));
        end = end.max(address.saturating_add(size));
        (id, address)
    };
    variables.into_iter().map(place).collect()
}

impl LdsLayout {
    /// Lays out `variables` and those that are `pinned` for `function`, in at most `limit` bytes.
    pub(crate) fn new(
        module: &Module,
        function: GlobalId,
        variables: &[GlobalId],
        pinned: &[(GlobalId, u64)],
        limit: u32,
    ) -> Result<LdsLayout, Unsupported> {
        let refuse = |what: String, id: GlobalId| {
            Err(Unsupported::new(format!("{what} `@{}`,", module[id].name), module[id].position))
        };
        let is_free = |id: &&GlobalId| pinned.iter().all(|it| it.0 != **id);
        let at = |&(id, address): &(GlobalId, u64)| {
            Some(Variable { address: Some(address), ..Variable::of(module, id)? })
        };
        let free = variables.iter().filter(is_free).filter_map(|&id| Variable::of(module, id));
        let mut variables: Vec<_> = pinned.iter().filter_map(at).chain(free).collect();
        variables.sort_by_key(Variable::order);
        let mut end = reserved_bytes(&module[function])?;
        let mut layout = LdsLayout::default();
        for Variable { id, size, align, address } in variables {
            let offset = address.unwrap_or_else(|| align.round_up(end));
            if size == 0 && (offset < end || layout.names_dynamic && offset != end) {
                let what = "dynamic LDS that cannot start at its `!absolute_symbol`, as with";
                return refuse(what.into(), id);
            }
            end = end.max(offset.saturating_add(size));
            if end > limit.into() {
                return refuse(format!("using more than {limit} bytes of LDS, as with"), id);
            }
            layout.offsets.push((id, offset as u32));
            layout.names_dynamic |= size == 0;
        }
        Ok(LdsLayout { bytes: end as u32, ..layout })
    }
}

/// The bytes from address zero on that LLVM has already handed out.
fn reserved_bytes(function: &Global) -> Result<u64, Unsupported> {
    let stated = function.function().and_then(|it| it.attributes.string("amdgpu-lds-size"));
    let least = stated.map_or("0", |text| text.split(',').next().unwrap_or(text));
    least.trim().parse::<u32>().map(u64::from).map_err(|_| {
        Unsupported::new(format!("the value {least:?} of `amdgpu-lds-size`"), function.position)
    })
}
