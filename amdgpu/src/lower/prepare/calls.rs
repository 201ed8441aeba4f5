//! Lowers the calls of functions that are not inlined, by LLVM's calling convention. It takes a call,
//! puts its arguments and the implicit inputs in their registers or on the stack, and emits a site.

use std::borrow::Cow;
use std::convert::Infallible;

use eggfold_engine::codegen::Leaf;
use eggfold_engine::ir::{
    Align, Attributes, Body, Call, Callee, GlobalId, Kind, Type, Value, ValueId,
};
use eggfold_engine::op::{Effect, Flags};
use eggfold_engine::op_prelude::{Ne, Uge};
use eggfold_engine::ops::{add, or, shl, sub};
use eggfold_engine::transform::{Builder, expand_each};

use super::provenance::Space;
use super::signature::Registers;
use super::sites::OutputPart;
use super::waterfall::waterfall;
use super::{Lowering, Outcome, Register, Source, data};
use crate::target::abi::call_graph::target;
use crate::target::abi::convention::{
    CALL_CLOBBERED_SGPRS, CALL_CLOBBERED_VGPRS, STACK_ALIGNMENT, WORKITEM_IDS,
};
use crate::target::abi::{self, Input, RegisterCounts, WORKITEM_ID_BITS};
use crate::target::mir::{Bank, Constraint, Content, Reg, Site};
use crate::target::ops::{self, ballot};
use crate::target::subtarget::Feature;

/// The values that outlive a call need registers that a callee keeps, so a limit is raised to these.
const LEAST_REGISTERS: RegisterCounts = RegisterCounts { sgprs: 56, vgprs: 64 };
/// How many bytes of a `byval` argument are loaded before they are stored.
const COPIED_AT_ONCE: usize = 64;

/// The arguments of one call.
struct Passed {
    free: Registers,
    words: Vec<(Reg, ValueId)>,
    /// Where the callee's frame starts, once that is needed.
    stack: Option<ValueId>,
    /// How much of that the arguments fill.
    bytes: u64,
}

/// Puts each indirect call into a loop that calls one function in each round, for the lanes that
/// name it.
pub(super) fn add_waterfalls(body: &mut Cow<'_, Body>) {
    let is_indirect =
        |value: &Value| matches!(&value.kind, Kind::Call(call) if call.callee == Callee::Indirect);
    if body.values.iter().any(is_indirect) {
        let Ok(()) = expand_each::<Infallible>(body.to_mut(), |builder, id| {
            Ok(is_indirect(&builder[id]).then(|| call_in_waterfall(builder, id)))
        });
    }
}

fn call_in_waterfall(builder: &mut Builder, id: ValueId) -> ValueId {
    let mut call = builder[id].clone();
    let last = call.operands.len() - 1;
    let address = builder.reinterpret(call.operands[last], Type::I64);
    waterfall(builder, &[address], |builder, scalars| {
        call.operands[last] = builder.reinterpret(scalars[0], builder[call.operands[last]].ty);
        builder.push(call)
    })
}

impl Lowering<'_> {
    /// Lowers a call, and gives the value that replaces it.
    pub(super) fn call(&mut self, id: ValueId) -> Outcome<ValueId> {
        let value = self.builder[id].clone();
        let Kind::Call(call) = &value.kind else { return Ok(id) };
        let callee = target(self.module, call);
        self.check_call(id, call, callee)?;
        self.note_call(callee);
        let address = match callee {
            Some(callee) => self.global_address(callee),
            None => value.operands[value.operands.len() - 1],
        };
        let tops = &value.operands[call.bundle("stack").unwrap_or_default()];
        let stack = self.greatest(tops);
        let mut inputs = vec![Constraint::Any(Bank::Scalar, 2)];
        let mut words = self.dwords(address);
        if let Some(top) = stack {
            let (start, shift) = (self.frame_address(0), self.stack_shift());
            let used = self.builder.binary(sub::OP, Flags::NONE, top, start);
            words.push(self.builder.binary_with(shl::OP, Flags::NONE, used, shift.into()));
            inputs.push(Constraint::Any(Bank::Scalar, 1));
        }

        let free = self.call_registers(WORKITEM_IDS.index);
        let mut passed = Passed { free, words: Vec::new(), stack, bytes: 0 };
        let results = self.source_leaves(id, id)?;
        let mut slot = None;
        if self.is_returned_in_memory(&results) {
            let (types, ty) = (&self.module.types, self.original_types[id.index()]);
            let address = self.frame_slot(types.size_of(ty), types.align_of(ty), id)?;
            self.pass(&mut passed, *slot.insert(address), false, id)?;
        }
        let declared = callee.and_then(|it| self.module[it].function());
        for (index, &argument) in value.operands[..call.arguments].iter().enumerate() {
            let param = declared.and_then(|it| it.params.get(index));
            let lists = [
                value.argument_attributes(index),
                param.map_or(Attributes::NONE, |it| &it.attributes),
            ];
            self.pass_argument(&mut passed, argument, lists, id)?;
        }
        self.pass_implicit_inputs(&mut passed.words, id)?;
        inputs.extend(passed.words.iter().map(|it| Constraint::Fixed(it.0)));
        words.extend(passed.words.iter().map(|it| it.1));

        let count = if slot.is_some() { 0 } else { self.word_count(&results) };
        let site = Site {
            content: Content::Call { has_dynamic_stack: stack.is_some() },
            inputs,
            outputs: (0..count).map(|index| Constraint::Fixed(Reg::vgprs(index, 1))).collect(),
            clobbers: self.call_clobbers(),
            position: value.position,
        };
        let parts = vec![OutputPart { ty: Type::I32, is_divergent: true }; count as usize];
        let words = self.emit_site(site, Effect::Writes, &words, &parts);
        let scalars = match slot {
            Some(slot) => self.load_result(slot, &results, id)?,
            None => self.result_scalars(&words, &results),
        };
        Ok(self.define_result(id, scalars))
    }

    fn check_call(&self, id: ValueId, call: &Call, callee: Option<GlobalId>) -> Outcome {
        let (has, function) =
            (|it| self.subtarget.has(it), callee.map(|it| self.module[it].function()));
        let name = callee.map_or("a pointer".into(), |it| format!("`@{}`", self.module[it].name));
        let conventions = [Some(&call.convention), function.flatten().map(|it| &it.convention)];
        let is_usual = |keyword: &&str| super::description::CALLABLE.contains(keyword);
        let unusual =
            conventions.into_iter().flatten().map(|it| it.keyword()).find(|it| !is_usual(it));
        let what = match (self.description.kind, unusual) {
            (abi::Kind::Shader(_), _) => {
                format!("in a shader, a call to {name} that is not inlined")
            }
            _ if has(Feature::FlatScratchCalls) && !has(Feature::ArchitectedFlatScratch) => {
                "a call under the target feature `+enable-flat-scratch`".into()
            }
            (_, Some(keyword)) => format!("a call with the convention `{keyword}`"),
            _ if call.variadic.is_some() => format!("the variadic call to {name}"),
            _ if function.is_some_and(|it| it.is_none()) => {
                format!("a call to {name}, which is no function,")
            }
            _ => return Ok(()),
        };
        Err(self.refuse(what, id))
    }

    /// Records what the function needs because it calls.
    fn note_call(&mut self, callee: Option<GlobalId>) {
        let description = &mut self.description;
        match callee {
            Some(callee) => description.callees.direct.push(data::symbol(&self.module[callee])),
            None => description.callees.has_indirect = true,
        }
        let limits = &mut description.register_limits;
        limits.sgprs = limits.sgprs.max(LEAST_REGISTERS.sgprs);
        limits.vgprs = limits.vgprs.max(LEAST_REGISTERS.vgprs);
        // A callee may take the flat address of its frame.
        if description.kind == abi::Kind::Kernel {
            description.inputs.insert(Input::FlatScratchInit);
        }
    }

    fn call_clobbers(&self) -> Vec<Reg> {
        let first = if self.subtarget.has(Feature::ArchitectedFlatScratch) { 0 } else { 4 };
        let sgprs = CALL_CLOBBERED_SGPRS.iter().skip(first).map(|index| Reg::sgprs(index, 1));
        let vgprs = CALL_CLOBBERED_VGPRS.iter().map(|index| Reg::vgprs(index, 1));
        sgprs.chain([Reg::VCC.unit(0), Reg::VCC.unit(1), Reg::M0]).chain(vgprs).collect()
    }

    /// An aligned address beyond these stack pointers in all active lanes, if there are any. A wave
    /// has only one stack pointer to pass, so their maximum is found bit by bit.
    fn greatest(&mut self, tops: &[ValueId]) -> Option<ValueId> {
        let builder = &mut self.builder;
        let round_up = |&top: &ValueId| {
            let top = builder.resize(top, Type::I32);
            builder.binary_with(add::OP, Flags::NONE, top, (STACK_ALIGNMENT - 1).into())
        };
        let tops: Vec<ValueId> = tops.iter().map(round_up).collect();
        let mut known = tops.first().map(|_| builder.word(0))?;
        for bit in (STACK_ALIGNMENT.ilog2()..=self.subtarget.scratch_limit().ilog2()).rev() {
            let tried = builder.binary_with(or::OP, Flags::NONE, known, 1 << bit);
            let mut reaches = builder.bits(Type::I1, 0);
            for &top in &tops {
                let own = builder.compare(Uge, top, tried);
                reaches = builder.binary(or::OP, Flags::NONE, reaches, own);
            }
            let lanes = builder.op(ballot::OP, Type::int(self.subtarget.wave_size()), &[reaches]);
            let any = builder.compare_with(Ne, lanes, 0);
            known = builder.select(any, tried, known);
        }
        Some(known)
    }

    /// `lists` has the attributes that the call and the callee give the argument.
    fn pass_argument(
        &mut self,
        passed: &mut Passed,
        argument: ValueId,
        lists: [&Attributes; 2],
        id: ValueId,
    ) -> Outcome {
        if let Some((ty, list)) = lists.into_iter().find_map(|it| Some((it.ty("byval")?, it))) {
            if Space::of(self.original_types[argument.index()]) != Some(Space::Private) {
                return Err(self.refuse("a `byval` argument outside address space 5", id));
            }
            let size = self.module.types.size_of(ty);
            let align = list.number("align").map_or(self.module.types.align_of(ty), Align::of);
            let to = self.stack_room(passed, size, align, id)?;
            self.copy_private(to, argument, size, align);
            return Ok(());
        }
        let (leaves, scalars) = (self.source_leaves(argument, id)?, self.lanes_of(argument));
        let is_scalar = lists.iter().any(|list| list.has("inreg"));
        for word in self.words(&leaves, &scalars, &lists) {
            self.pass(passed, word, is_scalar, id)?;
        }
        Ok(())
    }

    fn pass(
        &mut self,
        passed: &mut Passed,
        word: ValueId,
        is_scalar: bool,
        id: ValueId,
    ) -> Outcome {
        match passed.free.next(is_scalar, true) {
            Some(register) => passed.words.push((register.physical(), word)),
            None => {
                let address = self.stack_room(passed, 4, Align::of(4), id)?;
                self.store_private(word, address, Align::of(4));
            }
        }
        Ok(())
    }

    /// The address of that many more bytes of arguments on the stack.
    fn stack_room(
        &mut self,
        passed: &mut Passed,
        size: u64,
        align: Align,
        id: ValueId,
    ) -> Outcome<ValueId> {
        let offset = align.max(Align::of(4)).round_up(passed.bytes);
        passed.bytes = offset.saturating_add(size);
        if passed.bytes > self.subtarget.scratch_limit().into() {
            return Err(self.refuse("a call with so many bytes of arguments", id));
        }
        let start = *passed.stack.get_or_insert_with(|| self.end_of_frame());
        Ok(self.builder.binary_with(add::OP, Flags::NUW, start, offset.into()))
    }

    fn copy_private(&mut self, to: ValueId, from: ValueId, size: u64, align: Align) {
        let whole = size - size % 4;
        for start in (0..size).step_by(COPIED_AT_ONCE) {
            let offsets = (start..size.min(start + COPIED_AT_ONCE as u64))
                .filter(|&it| it % 4 == 0 || it >= whole);
            let load = |offset: u64| {
                let address = self.builder.binary_with(add::OP, Flags::NUW, from, offset.into());
                let ty = if offset < whole { Type::I32 } else { Type::I8 };
                (offset, self.load(Space::Private, ty, address, align.at_offset(offset)))
            };
            for (offset, value) in offsets.map(load).collect::<Vec<_>>() {
                let address = self.builder.binary_with(add::OP, Flags::NUW, to, offset.into());
                self.store_private(value, address, Align::of(4).at_offset(offset));
            }
        }
    }

    fn pass_implicit_inputs(&mut self, words: &mut Vec<(Reg, ValueId)>, id: ValueId) -> Outcome {
        let mut wanted =
            self.graph.inputs(self.module, &self.function.attributes, &self.builder[id]);
        // On these chips the code for a cast or a trap reads the hidden arguments or the queue.
        if !self.subtarget.has(Feature::ApertureRegisters)
            || !self.subtarget.has(Feature::QueueDoorbell)
        {
            let source = self.share_hidden_arguments();
            wanted.add_if(|input| input.op == Some(source));
        }
        let (mut ids, axes) = (Vec::new(), super::inputs::WORKITEM_IDS);
        for input in wanted.iter() {
            let value = match input.op {
                Some(op) => self.read_input(op, Type::int(32 * u32::from(input.reg.count)), id)?,
                None => self.lds_kernel_id(),
            };
            let axis = axes.iter().position(|&op| input.op == Some(op));
            let is_architected = self.subtarget.has(Feature::ArchitectedSgprs)
                && [ops::workgroup_id_x::OP, ops::workgroup_id_y::OP, ops::workgroup_id_z::OP]
                    .map(Some)
                    .contains(&input.op);
            match (value.filter(|_| !is_architected), axis) {
                (None, _) => {}
                (Some(value), Some(axis)) => ids.push((value, axis as u32 * WORKITEM_ID_BITS)),
                (Some(value), None) => {
                    words.extend((0..).map(|half| input.reg.unit(half)).zip(self.dwords(value)))
                }
            }
        }
        if !ids.is_empty() {
            let all = match self.description.kind {
                abi::Kind::Kernel => self.builder.pack(Type::I32, &ids),
                _ => self.parameter(Source::Fixed(Register::Vector(WORKITEM_IDS.index)), Type::I32),
            };
            words.push((WORKITEM_IDS, all));
        }
        Ok(())
    }

    fn result_scalars(&mut self, mut words: &[ValueId], leaves: &[Leaf]) -> Vec<ValueId> {
        let mut own = &words[..0];
        let scalar = |leaf: &Leaf| {
            let ty = self.lowered(leaf.ty);
            if !self.shares_register(leaf) {
                (own, words) = words.split_at(ty.scalar_bits().div_ceil(32) as usize);
            }
            self.passed_scalar(own, leaf, ty)
        };
        leaves.iter().map(scalar).collect()
    }

    fn load_result(
        &mut self,
        slot: ValueId,
        leaves: &[Leaf],
        id: ValueId,
    ) -> Outcome<Vec<ValueId>> {
        let ty = self.original_types[id.index()];
        let load = |leaf: &Leaf| {
            let (address, align) = self.member_of_result(slot, ty, leaf, id)?;
            Ok(self.load(Space::Private, self.lowered(leaf.ty), address, align))
        };
        leaves.iter().map(load).collect()
    }
}
