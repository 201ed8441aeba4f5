//! Adds to each function's figures what its callees need, since a kernel's descriptor must cover all
//! that may run. It takes the finished functions of a module, and changes them in place.

use rustc_hash::FxHashMap;

use super::{EmitError, Finished, Resources};
use crate::target::abi::call_graph::components;
use crate::target::abi::{Kind, LARGEST_WORKGROUP};
use crate::target::subtarget::{Feature, Subtarget};

/// What a function needs with all that it calls.
#[derive(Clone, Copy)]
struct Needs {
    used: Resources,
    scratch_bytes: u32,
    has_dynamic_stack: bool,
    /// It may reach a function of another module.
    is_open: bool,
}

/// `points_outside` says that the module takes the address of a function that it does not define. An
/// error comes with the index of the function that needs too much.
pub(crate) fn include_callees(
    functions: &mut [Finished],
    points_outside: bool,
    subtarget: &Subtarget,
) -> Result<(), (usize, EmitError)> {
    if !functions.iter().any(|it| it.description.makes_calls()) {
        return Ok(());
    }
    // Two more nodes stand for any function of another module, and for what a pointer may lead to.
    let (foreign, pointed) = (functions.len(), functions.len() + 1);
    let descriptions = || functions.iter().map(|it| &it.description);
    let indices: FxHashMap<&String, usize> = descriptions().map(|it| &it.name).zip(0..).collect();
    let mut edges: Vec<Vec<usize>> = descriptions()
        .map(|it| {
            let direct =
                it.callees.direct.iter().map(|name| *indices.get(name).unwrap_or(&foreign));
            direct.chain(it.callees.has_indirect.then_some(pointed)).collect()
        })
        .collect();
    let addressed =
        descriptions().zip(0..).filter(|(it, _)| it.is_addressed && it.kind == Kind::Callable);
    let mut targets: Vec<usize> = addressed.map(|it| it.1).collect();
    targets.extend((points_outside || targets.is_empty()).then_some(foreign));
    edges.extend([Vec::new(), targets]);

    let own = |it: &Finished| Needs {
        used: it.used,
        scratch_bytes: it.description.scratch_bytes,
        has_dynamic_stack: it.description.has_dynamic_stack,
        is_open: false,
    };
    let added = |is_open| Needs {
        used: Resources::default(),
        scratch_bytes: 0,
        has_dynamic_stack: is_open,
        is_open,
    };
    let mut needs: Vec<Needs> = functions.iter().map(own).chain([true, false].map(added)).collect();
    for members in components(&edges.iter().map(Vec::as_slice).collect::<Vec<_>>()) {
        let callees = || members.iter().flat_map(|&it| &edges[it]);
        let all = || members.iter().chain(callees()).map(|&it| needs[it]);
        let is_recursive = members.len() > 1 || edges[members[0]].contains(&members[0]);
        let deepest = callees().map(|&it| needs[it].scratch_bytes).max().unwrap_or(0);
        let used = all().map(|it| it.used).fold(needs[members[0]].used, Resources::union);
        let has_dynamic_stack = is_recursive || all().any(|it| it.has_dynamic_stack);
        let is_open = all().any(|it| it.is_open);
        for &member in &members {
            let scratch_bytes = needs[member].scratch_bytes.saturating_add(deepest);
            needs[member] = Needs { used, scratch_bytes, has_dynamic_stack, is_open };
        }
    }
    for (index, (function, needs)) in functions.iter_mut().zip(needs).enumerate() {
        let Finished { description, used, summary, .. } = function;
        (*used, description.scratch_bytes) = (needs.used, needs.scratch_bytes);
        description.has_dynamic_stack = needs.has_dynamic_stack;
        if needs.is_open {
            *used = with_any_callee(*used, description.max_workgroup_size, subtarget);
        }
        used.check(description, subtarget).map_err(|error| (index, error))?;
        summary.count(description, used, subtarget);
    }
    Ok(())
}

/// Adds the registers of a function that may be called from a workgroup of any size.
///
/// Where there are accumulator registers, such a function may have half its share in those. A large
/// workgroup has no room for both cases, and gets the one that llc chooses for its functions.
fn with_any_callee(own: Resources, workgroup: u32, subtarget: &Subtarget) -> Resources {
    let share = subtarget.vgpr_limit(LARGEST_WORKGROUP);
    let (sgprs, flat_scratch) =
        (subtarget.sgpr_limit(), subtarget.has(Feature::FlatScratchRegister));
    let with = |vgprs, accumulators| {
        own.union(Resources { vgprs, accumulators, sgprs, vcc: true, flat_scratch })
    };
    let fits = |it: &Resources| {
        subtarget.has(Feature::Accumulators)
            && it.all_vgprs() <= subtarget.vector_register_limit(workgroup)
    };
    [with(share, share / 2), with(share / 2, share / 2)]
        .into_iter()
        .find(fits)
        .unwrap_or(with(share, 0))
}
