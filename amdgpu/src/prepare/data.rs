//! What a module's output holds: the functions that others can reach, and the variables' bytes.

use eggfold_engine::ir::{
    self, Constant, ExpressionKind, Global, GlobalId, GlobalKind, Module, Position, Type,
    TypedConstant, Variable,
};
use eggfold_engine::ops::{addrspacecast, bitcast, inttoptr, ptrtoint};
use eggfold_engine::semantics::sign_extended;
use eggfold_engine::transform::Unsupported;

use super::Outcome;
use super::provenance::Space;
use crate::abi::{Data, DataRelocation, Linkage, Visibility};

const LARGEST_VARIABLE: u64 = 1 << 28;

/// What is emitted for a module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub(crate) struct Contents {
    /// The functions to compile, in the order written. Those that only this module sees are left
    /// out, since all calls are inlined.
    pub functions: Vec<GlobalId>,
    /// The variables in device memory, with their ids, in the order written.
    pub data: Vec<(GlobalId, Data)>,
}

/// Lists what a module defines.
pub(crate) fn contents(module: &Module) -> Outcome<Contents> {
    if module.has_assembly() {
        return Err(Unsupported::new("`module asm`", Position::UNKNOWN));
    }
    let mut contents = Contents::default();
    for id in module.global_ids().filter(|&id| !module[id].name.starts_with("llvm.")) {
        let global = &module[id];
        let is_seen =
            !global.linkage.is_local() && global.linkage != ir::Linkage::AvailableExternally;
        let is_on_device =
            Space::numbered(global.address_space).is_some_and(|space| !space.is_segment());
        match &global.kind {
            GlobalKind::Function(function) if function.body.is_some() => {
                let is_entry = function.is_kernel() || function.convention.is_shader();
                contents.functions.extend((is_seen || is_entry).then_some(id));
            }
            GlobalKind::Variable(variable)
                if is_on_device && let Some(initializer) = &variable.initializer =>
            {
                contents.data.push((id, data(module, global, variable, initializer)?));
            }
            GlobalKind::Alias(_) if is_seen => {
                return Err(Unsupported::new(
                    format!("the alias `@{}`", global.name),
                    global.position,
                ));
            }
            _ => {}
        }
    }
    Ok(contents)
}

pub(crate) fn symbol(global: &Global) -> String {
    if global.is_unnamed { format!("__unnamed_{}", global.name) } else { global.name.to_string() }
}

pub(super) fn binding(global: &Global) -> (Linkage, Visibility) {
    let linkage = match global.linkage {
        ir::Linkage::External | ir::Linkage::Appending => Linkage::External,
        ir::Linkage::Private | ir::Linkage::Internal | ir::Linkage::AvailableExternally => {
            Linkage::Internal
        }
        _ => Linkage::Weak,
    };
    let visibility = match global.visibility {
        ir::Visibility::Hidden => Visibility::Hidden,
        ir::Visibility::Protected => Visibility::Protected,
        _ => Visibility::Default,
    };
    (linkage, visibility)
}

fn data(
    module: &Module,
    global: &Global,
    variable: &Variable,
    initializer: &Constant,
) -> Outcome<Data> {
    let refuse = |what| Unsupported::new(format!("{what} of `@{}`", global.name), global.position);
    let (size, align) = (
        module.types.size_of(variable.ty),
        variable.align.unwrap_or(module.types.align_of(variable.ty)),
    );
    if size.max(align.bytes()) > LARGEST_VARIABLE {
        return Err(refuse("the size"));
    }
    let (linkage, visibility) = binding(global);
    let mut data = Data {
        name: symbol(global),
        linkage,
        visibility,
        writable: !variable.is_constant,
        alignment: align.bytes().max(4) as u32,
        // Loads are widened to whole dwords.
        bytes: vec![0; size.next_multiple_of(4) as usize],
        relocations: Vec::new(),
    };
    write(module, &mut data, 0, variable.ty, initializer)
        .ok_or_else(|| refuse("the initializer"))?;
    Ok(data)
}

/// Writes a constant from a bit on. The reader bounds how deeply constants nest.
fn write(
    module: &Module,
    data: &mut Data,
    start: u64,
    ty: Type,
    constant: &Constant,
) -> Option<()> {
    let types = &module.types;
    let lane_bits = types.bits_of(ty.element());
    match constant {
        Constant::Zero | Constant::Undef | Constant::Poison | Constant::Bits(0) => {}
        Constant::Bits(bits) => {
            for lane in 0..u64::from(ty.lanes().unwrap_or(1)) {
                for bit in (0..lane_bits.min(128)).filter(|bit| bits >> bit & 1 == 1) {
                    let at = start + lane * lane_bits + bit;
                    *data.bytes.get_mut(at as usize / 8)? |= 1 << (at % 8);
                }
            }
        }
        Constant::Bytes(bytes) => {
            data.bytes.get_mut(start as usize / 8..)?.get_mut(..bytes.len())?.copy_from_slice(bytes)
        }
        Constant::Elements(elements) => {
            for (index, element) in (0..).zip(elements.iter()) {
                let offset = if ty.lanes().is_some() {
                    index * lane_bits
                } else {
                    types.member(ty, index)?.1 * 8
                };
                write(module, data, start + offset, element.ty, &element.value)?;
            }
        }
        _ => {
            let (target, addend) = address(module, constant).filter(|_| types.bits_of(ty) == 64)?;
            data.relocations.push(DataRelocation {
                offset: start as usize / 8,
                symbol: symbol(&module[target]),
                addend,
            });
        }
    }
    Some(())
}

/// The variable that a constant points into, and how far.
fn address(module: &Module, constant: &Constant) -> Option<(GlobalId, i64)> {
    let expression = match constant {
        Constant::Global(id) => {
            let is_on_device = !Space::numbered(module[*id].address_space)?.is_segment();
            return module[*id].variable().filter(|_| is_on_device).map(|_| (*id, 0));
        }
        Constant::Expression(expression) => expression,
        _ => return None,
    };
    let (base, indices) = expression.operands.split_first()?;
    let (target, mut addend) =
        address(module, &base.value).filter(|_| module.types.bits_of(base.ty) == 64)?;
    match expression.kind {
        ExpressionKind::Op(op) => {
            [addrspacecast::OP, bitcast::OP, ptrtoint::OP, inttoptr::OP]
                .contains(&op)
                .then_some(())?;
        }
        ExpressionKind::GetElementPtr(mut ty) => {
            for (depth, index) in indices.iter().enumerate() {
                let (index, offset) = (signed(index)? as u64, module.types.size_of(ty));
                let (member, offset) = if depth == 0 {
                    (ty, offset.wrapping_mul(index))
                } else {
                    module.types.member(ty, index)?
                };
                (ty, addend) = (member, addend.wrapping_add(offset as i64));
            }
        }
        _ => return None,
    }
    Some((target, addend))
}

fn signed(constant: &TypedConstant) -> Option<i64> {
    let Constant::Bits(bits) = constant.value else { return None };
    Some(sign_extended(bits, constant.ty.scalar_bits()) as i64)
}
