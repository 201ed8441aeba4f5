//! Lowers atomic orderings. It takes an atomic access or a `fence`, and emits the atomic op with
//! the release fence before it and the acquire fence after it that its ordering and scope need. A
//! later pass turns those fences into waits and cache invalidations.

use eggfold_engine::ir::{Access, Kind, Ordering, Type, Value, ValueId};
use eggfold_engine::transform::Builder;

use crate::lower::prepare::atomics::{merged_orderings, native};
use crate::lower::prepare::provenance::Space;
use crate::target::abi::{Description, Os};
use crate::target::isa::memory_fence;
use crate::target::mir::{Fence, Policy};
use crate::target::ops::*;
use crate::target::subtarget::Subtarget;

/// How an instruction is ordered, if it is atomic or a fence.
pub(super) fn access_of(value: &Value) -> Option<Access> {
    match &value.kind {
        Kind::Load(access) | Kind::Store(access) if access.ordering == Ordering::NotAtomic => None,
        Kind::Load(access)
        | Kind::Store(access)
        | Kind::AtomicRmw(_, access)
        | Kind::Fence(access) => Some(access.clone()),
        Kind::CmpXchg(exchange) => Some(merged_orderings(exchange)),
        _ => None,
    }
}

/// A scope that we do not know is taken as the widest.
fn reach(access: &Access) -> Fence {
    match access.scope.as_deref().map(|scope| scope.trim_end_matches("-one-as")) {
        Some("singlethread" | "wavefront") => Fence::default(),
        Some("workgroup") => Fence::LOCAL | Fence::WORKGROUP,
        Some("agent") => Fence::LOCAL | Fence::DEVICE,
        _ => Fence::LOCAL | Fence::DEVICE | Fence::SYSTEM,
    }
}

/// Whether it is an atomic that reads.
pub(in crate::lower::prepare) fn reads_atomically(value: &Value) -> bool {
    !matches!(value.kind, Kind::Fence(_) | Kind::Store(_)) && access_of(value).is_some()
}

/// Whether an instruction may make visible a store that does not precede it in the control-flow
/// graph.
///
/// One wave may store data and set a flag in the `then` side of a branch, while another acquires
/// that flag in the `else` side. So an acquire at device scope can expose any store. At workgroup
/// scope the same holds only if the function has an atomic read. Without one, the fence can
/// synchronize only through a barrier, and the stores that it exposes precede that barrier.
pub(super) fn shows_other_stores(value: &Value, has_atomic_reads: bool) -> bool {
    access_of(value).is_some_and(|access| {
        let reach = reach(&access);
        access.ordering.acquires()
            && (reach.has(Fence::DEVICE) || reach.has(Fence::WORKGROUP) && has_atomic_reads)
    })
}

/// Emits the fence that goes before an access.
pub(super) fn release(builder: &mut Builder, access: &Access) {
    if access.ordering.releases() {
        emit_fence(builder, reach(access) | Fence::RELEASE);
    }
}

/// Emits the fence that goes after an access. For a `fence` it is the release too.
pub(super) fn acquire(
    builder: &mut Builder,
    access: &Access,
    is_fence: bool,
    description: &Description,
) {
    if !access.ordering.acquires() {
        return;
    }
    let reach = reach(access);
    // The waves of a workgroup on one compute unit share their caches.
    let invalidates =
        reach.has(Fence::DEVICE) || reach.has(Fence::WORKGROUP) && !description.cu_mode;
    let invalidation = match description.platform.os {
        _ if !invalidates => Fence::default(),
        Os::Hsa => Fence::ACQUIRE,
        Os::Pal => Fence::ACQUIRE | Fence::UNMARKED,
    };
    let releases = is_fence && access.ordering.releases();
    emit_fence(builder, reach | invalidation | if releases { Fence::RELEASE } else { Fence(0) });
}

fn emit_fence(builder: &mut Builder, fence: Fence) {
    let bits = builder.word(fence.0.into());
    builder.op(memory_fence::OP, Type::VOID, &[bits]);
}

/// Emits an `atomicrmw` or `cmpxchg` that is one instruction, and gives its result if that is used. A
/// third operand of an `atomicrmw` is the [`atomic`](mod@atomic) operation that has been chosen for it.
pub(super) fn atomic(
    builder: &mut Builder,
    id: ValueId,
    space: Space,
    is_used: bool,
    subtarget: &Subtarget,
) -> Option<ValueId> {
    let [returning, silent, compare_swap] = match space {
        Space::Local => [atomic_local::OP, update_local::OP, compare_swap_local::OP],
        Space::Flat | Space::Private => [atomic_flat::OP, update_flat::OP, compare_swap_flat::OP],
        Space::Global | Space::Constant => {
            [atomic_global::OP, update_global::OP, compare_swap_global::OP]
        }
    };
    let (ty, mut operands) = (builder[id].ty, builder[id].operands.clone());
    let word = Type::int(ty.scalar_bits());
    let is_update = matches!(builder[id].kind, Kind::AtomicRmw(..));
    let chosen = if is_update && operands.len() == 3 { operands.pop() } else { None };
    operands[1..].iter_mut().for_each(|data| *data = builder.reinterpret(*data, word));
    let scope = reach(&access_of(&builder[id])?).scope();
    operands.push(builder.word(Policy::of_atomic(scope, subtarget).0.into()));
    let mut op = compare_swap;
    if let Kind::AtomicRmw(operation, _) = builder[id].kind {
        let chosen = chosen.and_then(|it| builder[it].bits()).map(|it| it as u32);
        let operation = chosen.or_else(|| native(operation))?;
        operands.insert(0, builder.word(operation));
        let always_returns = operation == atomic::SWAP && space == Space::Local;
        if !is_used && !always_returns {
            builder.op(silent, Type::VOID, &operands);
            return None;
        }
        op = returning;
    }
    let old = builder.op(op, word, &operands);
    builder[old].set_noundef();
    Some(builder.reinterpret(old, ty))
}
