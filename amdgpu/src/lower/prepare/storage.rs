//! Gives global variables their addresses. It takes the constants that name variables, and replaces
//! each by an offset in LDS or by a symbol's address. It also hands out the bytes of the scratch
//! frame.

use eggfold_engine::codegen::Unsupported;
use eggfold_engine::ir::{Align, Body, Constant, GlobalId, Module, Type, ValueId};
use rustc_hash::FxHashMap;

use super::data::is_undefined;
use super::provenance::Space;
use super::{Lowering, Outcome};
use crate::target::abi::call_graph::CallGraph;
use crate::target::abi::lds::{LdsLayout, absolute_address};
use crate::target::abi::{self, Description};
use crate::target::ops::symbol_address;

/// Whether this is a callable function that uses an LDS variable with no fixed address. Only a
/// kernel of the same module could allocate that variable, and it would be pinned if such a kernel could
/// make a real call. So no valid call can reach the function's own code, which becomes a trap.
pub(super) fn is_uncallable(
    module: &Module,
    graph: &CallGraph,
    function: GlobalId,
    description: &Description,
    body: &Body,
) -> bool {
    if graph.is_entered(function) {
        return false;
    }
    let is_local = |id: &ValueId| match body[*id].constant() {
        Some(&Constant::Global(global)) => {
            space(module, global) == Some(Space::Local)
                && absolute_address(&module[global]).is_none()
        }
        _ => false,
    };
    let mut instructions = body.blocks.iter().flat_map(|block| &block.instructions);
    description.kind == abi::Kind::Callable
        && instructions.any(|&id| body[id].operands.iter().any(is_local))
}

fn space(module: &Module, id: GlobalId) -> Option<Space> {
    Space::numbered(module[id].address_space)
}

impl Lowering<'_> {
    /// The offset of that many more bytes of the frame.
    pub(super) fn reserve_scratch(
        &mut self,
        size: u64,
        align: Align,
        user: ValueId,
    ) -> Outcome<u32> {
        let offset = align.round_up(self.description.scratch_bytes.into());
        let (end, limit) =
            (Align::of(4).round_up(offset.saturating_add(size)), self.subtarget.scratch_limit());
        if end > limit.into() {
            return Err(self.refuse(format!("a frame of more than {limit} bytes"), user));
        }
        self.description.scratch_bytes = end as u32;
        Ok(offset as u32)
    }

    /// The address of a function or of a variable in device memory.
    pub(super) fn global_address(&mut self, id: GlobalId) -> ValueId {
        let known = self.symbols.iter().position(|&it| it == id);
        let index = self.builder.word(known.unwrap_or(self.symbols.len()) as u32);
        self.symbols.extend(known.is_none().then_some(id));
        let address = self.builder.op(symbol_address::OP, Type::I64, &[index]);
        match is_undefined(&self.module[id]) {
            true => self.load(Space::Constant, Type::I64, address, Align::of(8)),
            false => address,
        }
    }

    /// Replaces each of these constants by its variable's address.
    pub(super) fn place_globals(&mut self, constants: &[(GlobalId, ValueId)]) -> Outcome {
        let mut globals: Vec<GlobalId> = constants.iter().map(|constant| constant.0).collect();
        globals.sort_unstable();
        globals.dedup();
        let (mut addresses, mut locals) = (FxHashMap::default(), Vec::new());
        for id in globals {
            let global = &self.module[id];
            let refuse =
                |what| Err(Unsupported::new(format!("{what} `@{}`", global.name), global.position));
            match (global.variable(), space(self.module, id)) {
                (None, _) if global.function().is_none() => return refuse("taking the address of"),
                (Some(variable), Some(Space::Local)) => {
                    if !matches!(
                        variable.initializer,
                        None | Some(Constant::Undef | Constant::Poison)
                    ) {
                        return refuse("the initializer of the LDS variable");
                    }
                    let is_dynamic = self.module.types.size_of(variable.ty) == 0
                        && absolute_address(global).is_none();
                    if is_dynamic && self.description.kind == abi::Kind::Callable {
                        return refuse("in a function that is not inlined, the dynamic LDS");
                    }
                    locals.push(id);
                }
                (_, Some(Space::Private) | None) => return refuse("the address space of"),
                _ => _ = addresses.insert(id, self.global_address(id)),
            }
        }
        let pinned = self.graph.pinned(self.module, self.id);
        let lds =
            LdsLayout::new(self.module, self.id, &locals, pinned, self.subtarget.lds_limit())?;
        (self.description.lds_bytes, self.hidden.names_dynamic_lds) =
            (lds.bytes, lds.names_dynamic);
        for (id, offset) in lds.offsets {
            addresses.insert(id, self.builder.word(offset));
        }
        for &(id, constant) in constants {
            let ty = self.builder[constant].ty;
            let address = self.builder.resize(addresses[&id], ty);
            self.substitution.replace(constant, address);
        }
        Ok(())
    }
}
