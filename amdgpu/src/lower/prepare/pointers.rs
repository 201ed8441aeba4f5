//! Turns pointers into integers. It takes a scalarized body, refuses what cannot be compiled, and
//! rewrites address arithmetic and casts as integer ops. It records which memory each access
//! reaches, since the address no longer says so.

use eggfold_engine::codegen::{Unsupported, leaves};
use eggfold_engine::ir::{
    BlockId, Body, Constant, GlobalId, Kind, Position, Type, TypeKind, ValueId,
};
use eggfold_engine::op::{Flags, Op};
use eggfold_engine::ops::{
    add, addrspacecast, bitcast, extractelement, insertelement, inttoptr, ptrtoint,
};
use eggfold_engine::text::InlineAssembly;
use rustc_hash::FxHashMap;

use super::description::number;
use super::provenance::{Object, Origins, Space};
use super::signature::Signature;
use super::{Lowering, Outcome, Register};
use crate::target::abi::{self, Input};
use crate::target::ops::segments::{flat_to_segment, in_aperture, segment_to_flat};
use crate::target::ops::{self, join};
use crate::target::subtarget::Feature;

/// The address space of buffer resources, which are no addresses.
const RESOURCE_SPACE: u32 = 8;

const PERMLANES: [Op; 3] = [ops::permlane16::OP, ops::permlanex16::OP, ops::permlane64::OP];

/// What the sweep learns on its way.
struct Sweep<'a> {
    origins: &'a Origins,
    /// Which parameters and constants have been met as operands.
    is_used: Vec<bool>,
    globals: Vec<(GlobalId, ValueId)>,
    /// For flat pointers into LDS or scratch memory, their address there.
    segment_addresses: FxHashMap<ValueId, ValueId>,
    /// The unsupported types and constants. They are listed after the instructions, whose names
    /// tell the user more.
    bad_types: Vec<Unsupported>,
}

impl Lowering<'_> {
    pub(super) fn run(
        &mut self,
        signature: &Signature,
        origins: &Origins,
        order: &[BlockId],
    ) -> Outcome<Vec<Register>> {
        self.retype()?;
        let is_used = vec![false; self.builder.values.len()];
        let mut sweep = Sweep {
            origins,
            is_used,
            globals: Vec::new(),
            segment_addresses: FxHashMap::default(),
            bad_types: Vec::new(),
        };
        let results = self.result_registers()?;
        let instructions = order.iter().flat_map(|&block| &self.builder[block].instructions);
        let refused: Vec<_> =
            instructions.filter_map(|&id| self.inspect(id, &mut sweep).err()).collect();
        Unsupported::all(refused.into_iter().chain(sweep.bad_types.drain(..)))?;
        // Arguments on the stack come first in the frame.
        self.in_prologue(|this| {
            this.receive_arguments(signature, &sweep.is_used)?;
            this.place_globals(&sweep.globals)
        })?;
        let mut refused = Vec::new();
        for &block in order {
            for id in self.builder.restart(block) {
                match self.instruction(id, &mut sweep) {
                    Ok(Some(value)) if value != id => self.substitution.replace(id, value),
                    Ok(Some(_)) => {}
                    Ok(None) => self.builder.place(id),
                    Err(error) => refused.push(error),
                }
            }
        }
        Unsupported::all(refused)?;
        self.builder[Body::ENTRY].instructions.splice(0..0, self.prologue.drain(..));
        std::mem::take(&mut self.substitution).apply(&mut self.builder);
        Ok(results)
    }

    fn retype(&mut self) -> Outcome {
        let layout = self.module.types.layout();
        if layout.is_big_endian()
            || [0, 1, 3, 4, 5].map(|space| layout.pointer_bits(space)) != [64, 64, 32, 64, 32]
        {
            return Err(Unsupported::new("a data layout other than AMDGPU's", Position::UNKNOWN));
        }
        self.original_types = self.builder.values.iter().map(|value| value.ty).collect();
        for value in &mut self.builder.values {
            value.ty = match value.ty.kind() {
                TypeKind::Pointer(0 | 1 | 4) => Type::I64,
                TypeKind::Pointer(3 | 5 | 6) => Type::I32,
                TypeKind::Pointer(RESOURCE_SPACE) => Type::I128,
                _ => continue,
            };
        }
        Ok(())
    }

    /// Notes the parameters and globals that an instruction uses, and refuses what we lack.
    fn inspect(&self, id: ValueId, sweep: &mut Sweep) -> Outcome {
        let value = &self.builder[id];
        let is_resource =
            |it: &ValueId| self.original_types[it.index()] == Type::pointer(RESOURCE_SPACE);
        match &value.kind {
            Kind::Call(_) => self.check_intrinsic(id)?,
            Kind::GetElementPtr(_) | Kind::Load(_) | Kind::AtomicRmw(..) | Kind::CmpXchg(_)
                if is_resource(&value.operands[0]) =>
            {
                return Err(
                    self.refuse(format!("this `{}` through a buffer resource", value.opcode()), id)
                );
            }
            Kind::Store(_) if is_resource(&value.operands[1]) => {
                return Err(self.refuse("this `store` through a buffer resource", id));
            }
            Kind::Op(op)
                if *op == addrspacecast::OP && [id, value.operands[0]].iter().any(is_resource) =>
            {
                return Err(self.refuse("an `addrspacecast` of a buffer resource", id));
            }
            Kind::Other(other) => {
                let mut types =
                    [&id].into_iter().chain(&value.operands).map(|&it| self.builder[it].ty);
                let on = types
                    .find(|ty| ty.is_compound())
                    .map(|ty| format!(" on `{}`", self.type_name(ty)));
                return Err(
                    self.refuse(format!("this `{}`{}", other.opcode, on.unwrap_or_default()), id)
                );
            }
            _ => {}
        }
        // What is put together for one instruction is that instruction's to refuse.
        let is_part = value.op() == Some(insertelement::OP);
        let mut note = |operand: ValueId| {
            if !std::mem::replace(&mut sweep.is_used[operand.index()], true) {
                self.inspect_operand(id, operand, sweep);
            }
        };
        if !is_part {
            note(id);
        }
        value.operands[usize::from(is_part)..].iter().copied().for_each(note);
        Ok(())
    }

    /// The same for a value that the instruction `id` is the first to give or to use.
    #[inline]
    fn inspect_operand(&self, id: ValueId, operand: ValueId, sweep: &mut Sweep) {
        let what = match (self.builder[operand].constant(), self.builder[operand].ty) {
            (_, ty) if ty.is_pointer() => format!("`{}`", ty.element()),
            (_, ty) if ty.is_compound() && self.is_named(id) => return,
            (_, ty) if ty.is_compound() && self.is_site(id) && self.holds_numbers(ty) => return,
            (_, ty) if ty.is_compound() => format!("`{}`", self.type_name(ty)),
            (Some(Constant::Opaque(text)), _) => format!("the constant `{text}`"),
            (Some(&Constant::Global(global)), _) => {
                return sweep.globals.push((global, operand));
            }
            _ => return,
        };
        sweep.bad_types.push(self.refuse(what, id));
    }

    /// Whether a type is made of numbers, and of pointers that we know.
    fn holds_numbers(&self, ty: Type) -> bool {
        let is_known = |ty: Type| match ty.kind() {
            TypeKind::Pointer(space) => space == RESOURCE_SPACE || Space::numbered(space).is_some(),
            _ => !ty.is_compound(),
        };
        leaves(&self.module.types, ty).is_some_and(|all| all.iter().all(|leaf| is_known(leaf.ty)))
    }

    fn type_name(&self, ty: Type) -> String {
        use eggfold_engine::ir::Compound;
        match self.module.types.get(ty) {
            Some(Compound::WideInt(bits)) => format!("i{bits}"),
            Some(Compound::OtherFloat(name, _)) => name.to_string(),
            Some(Compound::Opaque(text)) => text.to_string(),
            Some(Compound::Vector { element, lanes, .. }) => {
                format!("<{lanes} x {}>", self.type_name(*element))
            }
            Some(_) => "{ ... }".into(),
            None => ty.to_string(),
        }
    }

    /// Lowers one instruction. Gives `None` if it stays as it is, its own id if it is to be
    /// dropped, and otherwise the value that replaces it.
    fn instruction(&mut self, id: ValueId, sweep: &mut Sweep) -> Outcome<Option<ValueId>> {
        match &self.builder[id].kind {
            Kind::Op(op) => return self.op(*op, id, sweep),
            Kind::Call(call) if let Some(assembly) = InlineAssembly::of(call) => {
                return self.inline_assembly(id, &assembly).map(Some);
            }
            Kind::Call(_) if self.is_site(id) => return self.call(id).map(Some),
            Kind::Call(_) => return self.call_intrinsic(id).map(Some),
            Kind::Alloca(alloca) => return self.stack_slot(id, alloca.ty, alloca.align).map(Some),
            Kind::GetElementPtr(_) => self.offset(id, sweep),
            Kind::Load(_) | Kind::AtomicRmw(..) | Kind::CmpXchg(_) => self.aim(id, 0, sweep)?,
            Kind::Store(_) => self.aim(id, 1, sweep)?,
            Kind::Return => self.return_words(id)?,
            _ => {}
        }
        Ok(None)
    }

    fn op(&mut self, op: Op, id: ValueId, sweep: &mut Sweep) -> Outcome<Option<ValueId>> {
        let ty = self.builder[id].ty;
        Ok(Some(match self.builder[id].operands[..] {
            _ if self.is_one_wave()
                && [ops::barrier::OP, ops::barrier_signal::OP, ops::barrier_wait::OP]
                    .contains(&op) =>
            {
                self.builder.op(ops::wave_barrier::OP, Type::VOID, &[])
            }
            [] if op == ops::barrier::OP && self.subtarget.has(Feature::SplitBarrier) => {
                for (half, ty) in
                    [(ops::barrier_signal::OP, Type::I32), (ops::barrier_wait::OP, Type::I16)]
                {
                    let workgroup = self.builder.bits(ty, u128::MAX);
                    self.builder.op(half, Type::VOID, &[workgroup]);
                }
                id
            }
            [] => return self.read_input(op, ty, id),
            [pointer] if op == addrspacecast::OP => self.cast(id, pointer, sweep)?,
            [source] if op == ptrtoint::OP || op == inttoptr::OP => self.builder.resize(source, ty),
            [source] if op == bitcast::OP && self.builder[source].ty == ty => source,
            [pointer] if op == ops::is_shared::OP || op == ops::is_private::OP => {
                let aperture = self.aperture(
                    if op == ops::is_shared::OP { Space::Local } else { Space::Private },
                    id,
                )?;
                let address = self.builder.resize(pointer, Type::I64);
                self.builder.op(in_aperture::OP, Type::I1, &[address, aperture])
            }
            [vector, index] if op == extractelement::OP => {
                let lane = self.lanes.get(&vector).zip(self.builder[index].bits());
                return Ok(lane.map(|(lanes, index)| lanes[index as usize]));
            }
            [_, ..] if op == ops::make_resource::OP || PERMLANES.contains(&op) => {
                let lowered = if PERMLANES.contains(&op) {
                    self.permute(op, id)
                } else {
                    self.make_resource(id)
                };
                lowered.ok_or_else(|| self.refuse(format!("`{op}` with these operands"), id))?
            }
            [_, _, _, ..] if let Some(intrinsic) = ops::MatrixIntrinsic::of(op) => {
                self.matrix_product(op, intrinsic, id)?
            }
            [_, _, _, _, _, ..] => self.pack_operands(op, id)?,
            _ => return Ok(None),
        }))
    }

    /// Whether each workgroup is a single wave, which has no other to wait for at a barrier.
    fn is_one_wave(&self) -> bool {
        self.description.kind == crate::target::abi::Kind::Kernel
            && self.description.max_workgroup_size <= self.subtarget.wave_size()
    }

    fn offset(&mut self, id: ValueId, sweep: &mut Sweep) {
        let (base, bytes, ty) =
            (self.builder[id].operands[0], self.builder[id].operands[1], self.builder[id].ty);
        self.builder[id].operands[1] = self.builder.resize(bytes, ty);
        self.builder[id].kind = Kind::Op(add::OP);
        if let Some(&inner) = sweep.segment_addresses.get(&base) {
            let bytes = self.builder.resize(bytes, Type::I32);
            sweep
                .segment_addresses
                .insert(id, self.builder.binary(add::OP, Flags::NONE, inner, bytes));
        }
    }

    fn space(&self, pointer: ValueId) -> Space {
        Space::of(self.original_types[pointer.index()]).unwrap_or(Space::Flat)
    }

    /// Records which memory an access reaches, and gives it an address of the width that this
    /// memory takes.
    fn aim(&mut self, id: ValueId, operand: usize, sweep: &Sweep) -> Outcome {
        let pointer = self.builder[id].operands[operand];
        let mut origin = sweep.origins.get(pointer, self.space(pointer));
        // Only flat instructions can update scratch memory atomically.
        let is_update = matches!(self.builder[id].kind, Kind::AtomicRmw(..) | Kind::CmpXchg(_));
        if is_update && origin.space == Space::Private {
            origin.space = Space::Flat;
        }
        let address = match sweep.segment_addresses.get(&pointer) {
            _ if self.builder.is_undefined(pointer) => {
                let ty = if origin.space.is_segment() { Type::I32 } else { Type::I64 };
                self.builder.add_constant(ty, Constant::Poison)
            }
            _ if !origin.space.is_segment() => self.full_address(pointer)?,
            Some(&inner) => inner,
            None => self.builder.resize(pointer, Type::I32),
        };
        self.builder[id].operands[operand] = address;
        self.targets.insert(id, origin);
        Ok(())
    }

    /// All 64 bits of an address in global memory. Address space 6 holds only the low half, and an
    /// attribute of the function gives the high one.
    fn full_address(&mut self, pointer: ValueId) -> Outcome<ValueId> {
        let is_short = self.builder[pointer].ty == Type::I32;
        let stated =
            if is_short { number(self.function, "amdgpu-32bit-address-high-bits")? } else { None };
        let Some(top) = stated.filter(|&top| top != 0) else {
            return Ok(self.builder.resize(pointer, Type::I64));
        };
        let top = self.builder.word(top);
        Ok(self.builder.op(join::OP, Type::I64, &[pointer, top]))
    }

    fn cast(&mut self, id: ValueId, pointer: ValueId, sweep: &mut Sweep) -> Outcome<ValueId> {
        let (from, to, ty) = (self.space(pointer), self.space(id), self.builder[id].ty);
        // The address of an object is not null.
        let is_object = matches!(
            sweep.origins.get(pointer, from).object,
            Object::Variable(_) | Object::Slot(_)
        );
        match (from, to) {
            _ if !from.is_segment() && !to.is_segment() => match ty {
                Type::I64 => self.full_address(pointer),
                _ => Ok(self.builder.resize(pointer, ty)),
            },
            (_, Space::Flat) => {
                // A callable function finds flat scratch set up.
                if from == Space::Private && self.description.kind != abi::Kind::Callable {
                    self.description.inputs.insert(Input::FlatScratchInit);
                }
                sweep.segment_addresses.insert(id, pointer);
                let aperture = self.aperture(from, id)?;
                let op = if is_object { join::OP } else { segment_to_flat::OP };
                Ok(self.builder.op(op, ty, &[pointer, aperture]))
            }
            (Space::Flat, _) if is_object => Ok(self.builder.resize(pointer, ty)),
            (Space::Flat, _) => Ok(self.builder.op(flat_to_segment::OP, ty, &[pointer])),
            _ => Err(self.refuse("an `addrspacecast` between memories that do not overlap", id)),
        }
    }
}
