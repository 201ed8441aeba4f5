//! Lays out the memory that the work-items of one workgroup share. It takes a kernel and its
//! launch, and gives an address to each variable and local argument.
//!
//! If the target gives a [`GroupLayout`], the variables get the very addresses that compiled code
//! uses, counted from zero. The launch's dynamic memory follows them, and then its local arguments.

use rustc_hash::FxHashSet;

use super::error::Run;
use super::memory::Byte;
use super::{Cell, GroupLayout, Machine};
use crate::ir::{Align, Constant, GlobalId, GlobalKind, Kind, Module};
use crate::launch::{Argument, Launch};

/// The address at which a wide pointer sees the start of the workgroup's memory. It is not zero, so
/// that a pointer to the first byte differs from null.
const APERTURE: u128 = 0x7e00_0000_0000;
/// The narrow addresses that are kept for the workgroup.
const WINDOW: u64 = 1 << 24;
/// The least alignment of a local argument.
const ARGUMENT_ALIGNMENT: u64 = 16;

/// The workgroup's memory in one launch.
#[derive(Default)]
pub(super) struct GroupMemory {
    /// Whether the target has laid it out.
    is_laid_out: bool,
    /// The variables that have their address already.
    pub(super) variables: Vec<(GlobalId, Cell)>,
    /// The object that all variables without a size name. It holds the local arguments too.
    dynamic: Option<Cell>,
    /// Where the variables end.
    pub(super) fixed_bytes: u64,
    /// Where the last local argument so far ends.
    pub(super) bytes: u64,
}

impl Machine<'_> {
    /// Places the variables that a kernel can reach. Nothing may have been allocated yet.
    pub(super) fn lay_out_group(&mut self, kernel: GlobalId, launch: &Launch) -> Run {
        let module = self.module;
        let mut variables = reached_from(module, kernel);
        variables.retain(|&id| {
            module[id].variable().is_some()
                && self.target.is_per_workgroup(module[id].address_space)
        });
        let Some(GroupLayout { offsets, bytes }) =
            self.target.group_layout(module, kernel, &variables)
        else {
            return Ok(());
        };
        self.memory.reserve_narrow(WINDOW);
        let end = u64::from(bytes) + u64::from(launch.dynamic_lds);
        let mut group = GroupMemory {
            is_laid_out: true,
            fixed_bytes: bytes.into(),
            bytes: end,
            ..<_>::default()
        };
        for (id, offset) in offsets {
            let (space, offset) = (module[id].address_space, u64::from(offset));
            let size = module[id].variable().map_or(0, |it| module.types.size_of(it.ty));
            let address = match group.dynamic {
                _ if size > 0 => self.memory.allocate_at(offset, size, space)?,
                Some(dynamic) => dynamic.with_bits(offset.into()),
                None => {
                    let size = end.saturating_sub(offset);
                    *group.dynamic.insert(self.memory.allocate_at(offset, size, space)?)
                }
            };
            group.variables.push((id, address));
        }
        self.group_memory = group;
        Ok(())
    }

    /// The memory of a local argument.
    pub(super) fn allocate_local(&mut self, size: u64, align: Align, space: u32) -> Run<Cell> {
        let group = &mut self.group_memory;
        let offset = align.max(Align::of(ARGUMENT_ALIGNMENT)).round_up(group.bytes);
        if !group.is_laid_out || offset.saturating_add(size) > WINDOW {
            return self.allocate(size, align, space);
        }
        group.bytes = offset + size;
        match group.dynamic {
            Some(dynamic) => {
                self.memory.extend_to(dynamic, offset + size);
                Ok(dynamic.with_bits(offset.into()))
            }
            None => self.memory.allocate_at(offset, size, space),
        }
    }

    /// Makes the dynamic memory and the local arguments undefined, for the next workgroup.
    pub(super) fn clear_dynamic_memory(
        &mut self,
        arguments: &[Argument],
        addresses: impl Iterator<Item = Option<Cell>>,
    ) -> Run {
        let locals = arguments.iter().zip(addresses);
        let locals = locals.filter(|(argument, _)| matches!(argument, Argument::Local { .. }));
        let objects: Vec<Cell> = match self.group_memory.dynamic {
            Some(dynamic) => vec![dynamic],
            None => locals.filter_map(|(_, address)| address).collect(),
        };
        objects.into_iter().try_for_each(|address| {
            let bytes = &mut self.memory.own(address).bytes;
            bytes.fill(Byte::Undef);
            let size = bytes.len() as u64;
            self.spend(size / 64)
        })
    }

    /// What a pointer of this width adds to the addresses of an object in this space.
    pub(super) fn aperture(&self, pointer_width: u32, object_space: u32) -> u128 {
        let is_shifted = self.group_memory.is_laid_out
            && pointer_width > 32
            && self.target.is_per_workgroup(object_space);
        if is_shifted { APERTURE } else { 0 }
    }
}

impl GroupMemory {
    /// Converts a wide pointer to the address that its object has in
    /// [`Memory`](super::memory::Memory). Gives `None` if the pointer is so near null that it would
    /// be mistaken for a narrow one.
    pub(super) fn locate(&self, pointer: Cell) -> Option<Cell> {
        match pointer.known().filter(|_| self.is_laid_out) {
            Some(address) if address >> 32 == APERTURE >> 32 => {
                Some(pointer.with_bits(address - APERTURE))
            }
            Some(address) if address < WINDOW.into() => None,
            _ => Some(pointer),
        }
    }
}

/// The globals that a function names, and those that they name in turn, in the module's order.
fn reached_from(module: &Module, root: GlobalId) -> Vec<GlobalId> {
    let (mut reached, mut pending) = (FxHashSet::default(), vec![root]);
    while let Some(id) = pending.pop() {
        if !reached.insert(id) {
            continue;
        }
        let mut constants: Vec<&Constant> = Vec::new();
        match &module[id].kind {
            GlobalKind::Variable(variable) => constants.extend(&variable.initializer),
            GlobalKind::Alias(alias) => constants.push(&alias.target.value),
            GlobalKind::Function(function) => {
                for value in function.body.iter().flat_map(|body| &body.values) {
                    match &value.kind {
                        Kind::Constant(constant) => constants.push(constant),
                        Kind::Call(call) => pending.extend(call.target()),
                        _ => {}
                    }
                }
            }
        }
        while let Some(constant) = constants.pop() {
            match constant {
                Constant::Global(id) => pending.push(*id),
                Constant::Elements(all) => constants.extend(all.iter().map(|it| &it.value)),
                Constant::Expression(it) => {
                    constants.extend(it.operands.iter().map(|it| &it.value))
                }
                _ => {}
            }
        }
    }
    module.global_ids().filter(|id| reached.contains(id)).collect()
}
