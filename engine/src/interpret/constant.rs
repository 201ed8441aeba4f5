//! Converts between constants and cells, in both directions. It also takes the module's globals,
//! and gives each its address and its initial contents.

use rustc_hash::FxHashMap;

use super::access::{Operand, encode};
use super::cell::{cell_count, width_of};
use super::error::{Run, at, unsupported};
use super::memory::Byte;
use super::{Cell, Machine};
use crate::ir::{Align, Constant, ExpressionKind, GlobalId, GlobalKind, Type, TypedConstant};
use crate::transform::limbs::Wide;
use crate::transform::{MOST_ALIASES, wide_literal};

impl Machine<'_> {
    pub(super) fn constant(&mut self, ty: Type, constant: &Constant, out: &mut Vec<Cell>) -> Run {
        let count = cell_count(&self.module.types, ty)?;
        let fill = match constant {
            Constant::Bits(bits) => Cell::new(*bits),
            Constant::Poison => Cell::POISON,
            Constant::Undef => Cell::UNDEF,
            Constant::Zero => Cell::new(0),
            Constant::Global(id) => match self.globals.get(id.index()) {
                Some(&address) if !address.poison => address,
                _ => return unsupported(format_args!("the alias `@{}`", self.module[*id].name)),
            },
            Constant::Bytes(bytes) => {
                out.extend(bytes.iter().map(|&byte| Cell::new(byte.into())));
                return Ok(());
            }
            Constant::Elements(elements) => {
                return elements.iter().try_for_each(|it| self.constant(it.ty, &it.value, out));
            }
            Constant::Expression(expression) => {
                let mut rows = vec![Vec::new(); expression.operands.len()];
                for (operand, row) in expression.operands.iter().zip(&mut rows) {
                    self.constant(operand.ty, &operand.value, row)?;
                }
                let operands = expression.operands.iter().zip(&rows);
                let operands: Vec<_> =
                    operands.map(|(it, cells)| Operand { ty: it.ty, cells }).collect();
                match expression.kind {
                    ExpressionKind::Op(op) => {
                        self.compute(op, expression.flags, &operands, ty, out)?
                    }
                    ExpressionKind::GetElementPtr(source) => out.extend((0..count).map(|lane| {
                        self.element_pointer(source, expression.flags, &operands, lane)
                    })),
                }
                return Ok(());
            }
            Constant::Opaque(_) if count == 0 => return Ok(()),
            Constant::Opaque(text)
                if let Some(limbs) = wide_literal(&self.module.types, ty, text) =>
            {
                out.extend(limbs.map(Cell::new));
                return Ok(());
            }
            Constant::Opaque(text) => {
                return unsupported(format_args!("the constant `{text:.60}`"));
            }
        };
        out.resize(out.len() + count, fill);
        Ok(())
    }

    /// Reads the next cells back as a constant. A scalar stays undef only if all its bytes are.
    pub(super) fn constant_of(&mut self, ty: Type, cells: &mut std::slice::Iter<Cell>) -> Constant {
        let types = &self.module.types;
        if ty == Type::VOID || (ty.is_compound() && types.size_of(ty) == 0) {
            return Constant::Zero;
        }
        let lanes = types.lanes_of(ty).1.map(|(lanes, _)| lanes.into());
        let Some(count) = types.member_count(ty).or(lanes) else {
            if let Some(wide) = Wide::of(types, ty) {
                return self.wide_constant(wide, cells);
            }
            let (cell, width) = (*cells.next().unwrap_or(&Cell::UNDEF), width_of(types, ty));
            let width = if ty.is_compound() { types.bits_of(ty) as u32 } else { width };
            return match cell.is_undef(width) {
                true => Constant::Undef,
                false => cell
                    .settled(width, self.choices)
                    .known()
                    .map_or(Constant::Poison, Constant::Bits),
            };
        };
        let members = (0..count).filter_map(|index| types.member(ty, index));
        let members =
            members.map(|(ty, _)| TypedConstant { ty, value: self.constant_of(ty, cells) });
        match ty.lanes() {
            Some(_) => Constant::vector(members.collect()),
            None => Constant::Elements(members.collect()),
        }
    }

    /// Gives every global its address, and every variable its contents.
    pub(super) fn place_globals(&mut self) -> Run {
        let module = self.module;
        let placed: FxHashMap<_, _> = self.group_memory.variables.iter().copied().collect();
        for (id, global) in module.global_ids().zip(&module.globals) {
            let address = match &global.kind {
                _ if let Some(&address) = placed.get(&id) => address,
                GlobalKind::Variable(variable) => {
                    let align = variable.align.unwrap_or(module.types.align_of(variable.ty));
                    let size = module.types.size_of(variable.ty);
                    self.allocate(size, align, global.address_space).map_err(at(global.position))?
                }
                GlobalKind::Function(_) if !global.name.starts_with("llvm.") => {
                    let address = self.allocate(0, Align::ONE, global.address_space)?;
                    self.memory.own(address).function = Some(id);
                    address
                }
                _ => Cell::POISON,
            };
            self.globals.push(address);
        }
        // An alias may name a later one. One that cannot be followed is an error only where it is used.
        let aliases = module.global_ids().filter_map(|id| Some((id, module[id].aliasee()?)));
        let mut aliases: Vec<_> = aliases.collect();
        for _ in 0..MOST_ALIASES {
            aliases.retain(|(id, target)| {
                let mut cells = Vec::new();
                let outcome = self.constant(target.ty, &target.value, &mut cells);
                outcome.map(|()| self.globals[id.index()] = cells[0]).is_err()
            });
        }
        module.global_ids().try_for_each(|id| self.initialize(id))
    }

    pub(super) fn initialize(&mut self, id: GlobalId) -> Run {
        let (global, address) = (&self.module[id], self.globals[id.index()]);
        let Some(variable) = global.variable() else { return Ok(()) };
        let mut bytes = std::mem::take(&mut self.memory.own(address).bytes);
        let initializer = variable.initializer.as_ref().unwrap_or(&Constant::Undef);
        self.fill(variable.ty, initializer, &mut bytes).map_err(at(global.position))?;
        self.spend(bytes.len() as u64 / 64)?;
        let object = self.memory.own(address);
        (object.bytes, object.is_writable) = (bytes, !variable.is_constant);
        Ok(())
    }

    /// Works member by member, since a variable may be far larger than a value.
    fn fill(&mut self, ty: Type, constant: &Constant, bytes: &mut [Byte]) -> Run {
        let types = &self.module.types;
        let bytes = &mut bytes[..types.store_size_of(ty) as usize];
        match constant {
            Constant::Zero => bytes.fill(Byte::Known(0)),
            Constant::Undef => bytes.fill(Byte::Undef),
            Constant::Poison => bytes.fill(Byte::Poison),
            Constant::Bytes(text) => {
                bytes.iter_mut().zip(text.iter()).for_each(|(byte, &it)| *byte = Byte::Known(it));
            }
            Constant::Elements(members) if types.is_aggregate(ty) => {
                for (index, member) in (0..).zip(members.iter()) {
                    let offset = types.member(ty, index).map_or(0, |(_, offset)| offset);
                    self.fill(member.ty, &member.value, &mut bytes[offset as usize..])?;
                }
            }
            _ => {
                let mut cells = Vec::new();
                self.constant(ty, constant, &mut cells)?;
                encode(types, Operand { ty, cells: &cells }, bytes)?;
            }
        }
        Ok(())
    }
}
