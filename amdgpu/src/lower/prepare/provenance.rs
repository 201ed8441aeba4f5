//! A simple alias analysis. It takes a scalarized body, and gives each pointer's origin: the kind
//! of memory that it points into and, where that is evident, the parameter or variable that it
//! derives from.

use eggfold_engine::ir::{
    BlockId, Body, Constant, Function, GlobalId, Kind, Module, Type, TypeKind, ValueId,
};
use eggfold_engine::ops;

/// The origins of pointers in loops settle within a few sweeps. After this many, the origins of
/// phis are taken to be unknown.
const MOST_SWEEPS: usize = 8;

/// The kinds of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Space {
    Flat,
    Global,
    /// Global memory that nothing writes.
    Constant,
    Local,
    Private,
}

impl Space {
    pub(super) fn numbered(address_space: u32) -> Option<Space> {
        match address_space {
            0 => Some(Space::Flat),
            1 => Some(Space::Global),
            3 => Some(Space::Local),
            4 | 6 => Some(Space::Constant),
            5 => Some(Space::Private),
            _ => None,
        }
    }

    pub(super) fn of(ty: Type) -> Option<Space> {
        match ty.kind() {
            TypeKind::Pointer(address_space) => Space::numbered(address_space),
            _ => None,
        }
    }

    /// Whether an address in it has 32 bits.
    pub(super) fn is_segment(self) -> bool {
        matches!(self, Space::Local | Space::Private)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Object {
    Unknown,
    /// What some parameter without `noalias` points to.
    Argument,
    /// What this `noalias` parameter points to.
    Exclusive(u32),
    Variable(GlobalId),
    Slot(ValueId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Origin {
    pub(super) space: Space,
    pub(super) object: Object,
}

impl Origin {
    pub(super) const fn anywhere_in(space: Space) -> Origin {
        Origin { space, object: Object::Unknown }
    }

    /// Whether a write through one pointer may change what is read or written through the other.
    pub(super) fn may_alias(self, other: Origin) -> bool {
        let spaces_meet = match (self.space, other.space) {
            (Space::Constant, _) | (_, Space::Constant) => false,
            (Space::Flat, _) | (_, Space::Flat) => true,
            (a, b) => a == b,
        };
        spaces_meet
            && match (self.object, other.object) {
                (Object::Unknown, _) | (_, Object::Unknown) => true,
                (Object::Argument, Object::Variable(_))
                | (Object::Variable(_), Object::Argument) => true,
                (a, b) => a == b,
            }
    }

    fn meet(self, other: Origin) -> Origin {
        let space = match (self.space, other.space) {
            (a, b) if a == b => a,
            (Space::Global, Space::Constant) | (Space::Constant, Space::Global) => Space::Global,
            _ => Space::Flat,
        };
        Origin {
            space,
            object: if self.object == other.object { self.object } else { Object::Unknown },
        }
    }
}

/// The origin of each pointer of a scalarized body.
pub(super) struct Origins(Vec<Option<Origin>>);

impl Origins {
    /// `owners` says which of the function's parameters each of the body's is part of.
    pub(super) fn new(
        module: &Module,
        function: &Function,
        owners: &[usize],
        body: &Body,
        order: &[BlockId],
    ) -> Origins {
        let mut origins = Origins(vec![None; body.values.len()]);
        for (origin, value) in origins.0.iter_mut().zip(&body.values) {
            let Some(space) = Space::of(value.ty) else { continue };
            *origin = match value.kind {
                Kind::Param(index) => Some(parameter(function, owners[index as usize], space)),
                Kind::Constant(Constant::Global(id)) => Some(variable(module, id, space)),
                Kind::Constant(Constant::Undef | Constant::Poison) => None,
                Kind::Constant(_) => Some(Origin::anywhere_in(space)),
                _ => None,
            };
        }
        let instructions = order.iter().flat_map(|&block| &body[block].instructions);
        let pointers: Vec<ValueId> =
            instructions.copied().filter(|&id| body[id].ty.is_pointer()).collect();
        let has_phis = pointers.iter().any(|&id| matches!(body[id].kind, Kind::Phi(_)));
        if !(0..MOST_SWEEPS).any(|_| !origins.sweep(body, &pointers, true) || !has_phis) {
            origins.sweep(body, &pointers, false);
        }
        origins
    }

    fn sweep(&mut self, body: &Body, pointers: &[ValueId], sees_through_phis: bool) -> bool {
        let mut changed = false;
        for &id in pointers {
            let value = &body[id];
            let Some(space) = Space::of(value.ty) else { continue };
            let sources = match value.kind {
                Kind::Phi(_) if sees_through_phis => &value.operands[..],
                Kind::GetElementPtr(_) => &value.operands[..1],
                Kind::Op(op) if op == ops::select::OP => &value.operands[1..],
                Kind::Op(op) if [ops::addrspacecast::OP, ops::bitcast::OP].contains(&op) => {
                    &value.operands[..]
                }
                _ => &[],
            };
            let origin = match value.kind {
                Kind::Alloca(_) => Some(Origin { space: Space::Private, object: Object::Slot(id) }),
                _ if sources.is_empty() => Some(Origin::anywhere_in(space)),
                _ => {
                    sources.iter().filter_map(|source| self.0[source.index()]).reduce(Origin::meet)
                }
            };
            let origin = origin.map(|origin| match (space, origin.space) {
                (Space::Flat, _) | (Space::Global, Space::Constant) => origin,
                _ => Origin { space, ..origin },
            });
            changed |= std::mem::replace(&mut self.0[id.index()], origin) != origin;
        }
        changed
    }

    /// The origin of a pointer into `space`.
    pub(super) fn get(&self, pointer: ValueId, space: Space) -> Origin {
        self.0.get(pointer.index()).copied().flatten().unwrap_or(Origin::anywhere_in(space))
    }
}

fn parameter(function: &Function, index: usize, space: Space) -> Origin {
    let attributes = &function.params[index].attributes;
    // The host cannot make flat pointers into LDS or scratch memory.
    let space = if space == Space::Flat && function.is_kernel() { Space::Global } else { space };
    let object =
        if attributes.has("noalias") { Object::Exclusive(index as u32) } else { Object::Argument };
    Origin { space, object }
}

/// LDS variables without a size all name the same memory.
fn variable(module: &Module, id: GlobalId, space: Space) -> Origin {
    let space = if space == Space::Flat { Space::Global } else { space };
    match module[id].variable() {
        Some(it) if it.is_constant && space == Space::Global => {
            Origin::anywhere_in(Space::Constant)
        }
        Some(it) if module.types.size_of(it.ty) > 0 => {
            Origin { space, object: Object::Variable(id) }
        }
        _ => Origin::anywhere_in(space),
    }
}
