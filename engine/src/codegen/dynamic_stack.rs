//! Writes out dynamic `alloca`s, `llvm.stacksave` and `llvm.stackrestore` while calls are inlined.
//!
//! The stack pointer need not be in any particular register, nor the
//! same in all lanes. It is an ordinary variable, kept in a slot that promotion turns into SSA
//! values. It starts at an `alloca` of `undef` bytes, which stands for all the stack that lies
//! beyond the frame. That is the only `alloca` without a constant size that a back end sees.

use crate::cfg::reverse_postorder;
use crate::ir::{Access, Align, Alloca, Body, Bundle, Callee, Kind, Module, Type, Value, ValueId};
use crate::op::Flags;
use crate::ops;
use crate::transform::Builder;

/// The stack pointer is always a multiple of this many bytes.
const UNIT: u64 = 4;

/// The `alloca`s that can have no fixed place in a frame: those of variable size, and those that
/// may be in a cycle, where each pass needs new memory.
pub(super) fn dynamic_allocas(body: &Body) -> Vec<ValueId> {
    let (mut dynamic, mut in_cycles) = (Vec::new(), None);
    for block in body.block_ids() {
        for &id in
            body[block].instructions.iter().filter(|&&id| matches!(body[id].kind, Kind::Alloca(_)))
        {
            let is_variable = body[id].operands.iter().any(|&count| body[count].bits().is_none());
            let is_repeated = block != Body::ENTRY
                && in_cycles.get_or_insert_with(|| may_be_in_cycles(body))[block.index()];
            dynamic.extend((is_variable || is_repeated).then_some(id));
        }
    }
    dynamic
}

/// By block: whether some edge goes back to it or over it, in reverse postorder.
fn may_be_in_cycles(body: &Body) -> Vec<bool> {
    let order = reverse_postorder(body);
    let (mut positions, mut spanned) = (vec![0; body.blocks.len()], vec![false; body.blocks.len()]);
    order.iter().enumerate().for_each(|(position, block)| positions[block.index()] = position);
    let mut earliest_target = usize::MAX;
    for (position, &block) in order.iter().enumerate().rev() {
        let targets = body.successors(block).iter().map(|target| positions[target.index()]);
        earliest_target = targets.fold(earliest_target, usize::min);
        spanned[block.index()] = earliest_target <= position;
    }
    spanned
}

/// A call that reads or sets the stack pointer.
#[derive(Clone, Copy)]
pub(crate) enum StackCall {
    Save(Type),
    Restore(ValueId),
}

impl StackCall {
    pub(crate) fn of(module: &Module, body: &Body, value: &Value) -> Option<StackCall> {
        let name = module.callee_name(value).or_else(|| value.op()?.users_intrinsic())?;
        let name = name.strip_prefix("llvm.stack")?.split('.').next()?;
        let is_pointer = |ty: Type| ty.is_pointer() && ty.lanes().is_none();
        match (name, &value.operands[..]) {
            ("save", []) if is_pointer(value.ty) => Some(StackCall::Save(value.ty)),
            ("restore", &[saved]) if is_pointer(body[saved].ty) && value.ty == Type::VOID => {
                Some(StackCall::Restore(saved))
            }
            _ => None,
        }
    }
}

/// The stack pointers of one body: one for each address space that has a stack.
#[derive(Default)]
pub(super) struct DynamicStack {
    slots: Vec<ValueId>,
    /// The instructions that set them up, which go first in the entry block.
    pub(super) prologue: Vec<ValueId>,
}

impl DynamicStack {
    fn slot(&mut self, builder: &mut Builder, ty: Type) -> ValueId {
        if let Some(&known) = self.slots.iter().find(|&&slot| builder[slot].ty == ty) {
            return known;
        }
        let (alloca, unknown) =
            (|ty| Kind::Alloca(Alloca::new(ty, Align::of(UNIT))), builder.undef(Type::I32));
        let rest = builder.add(Value::new(alloca(Type::I8), ty, &[unknown]));
        let slot = builder.add(Value::new(alloca(ty), ty, &[]));
        self.prologue.extend([rest, slot, builder.add(store(rest, slot))]);
        self.slots.push(slot);
        slot
    }

    /// A load of the stack pointer, which is not yet in a block.
    pub(super) fn save(&mut self, builder: &mut Builder, ty: Type) -> Value {
        Value::new(Kind::Load(Access::new(Align::of(UNIT))), ty, &[self.slot(builder, ty)])
    }

    /// A store to the stack pointer, which is not yet in a block.
    pub(super) fn restore(&mut self, builder: &mut Builder, saved: ValueId) -> Value {
        store(saved, self.slot(builder, builder[saved].ty))
    }

    /// Gives the stack pointers to each call of a function.
    pub(super) fn show_to_calls(&mut self, builder: &mut Builder, module: &Module) {
        let types: Vec<Type> = self.slots.iter().map(|&slot| builder[slot].ty).collect();
        let is_function = |value: &Value| match &value.kind {
            Kind::Call(call) if matches!(call.callee, Callee::Asm(_)) => false,
            Kind::Call(_) => !module.callee_name(value).is_some_and(|it| it.starts_with("llvm.")),
            _ => false,
        };
        for block in builder.block_ids().filter(|_| !types.is_empty()) {
            for id in builder.restart(block) {
                if is_function(&builder[id]) {
                    let load = |&ty: &Type| {
                        let top = self.save(builder, ty);
                        builder.push(top)
                    };
                    let tops: Vec<ValueId> = types.iter().map(load).collect();
                    let Value { kind: Kind::Call(call), operands, .. } = &mut builder[id] else {
                        continue;
                    };
                    let bundled: usize = call.bundles.iter().map(|it| it.inputs).sum();
                    call.bundles = vec![Bundle { tag: "stack".into(), inputs: tops.len() }];
                    operands.drain(call.arguments..call.arguments + bundled);
                    operands.insert_many(call.arguments, tops);
                }
                builder.place(id);
            }
        }
    }

    /// Appends the instruction that a call stands for, under the call's id.
    pub(super) fn write_out(&mut self, builder: &mut Builder, call: StackCall, id: ValueId) {
        builder[id] = match call {
            StackCall::Save(ty) => self.save(builder, ty),
            StackCall::Restore(saved) => self.restore(builder, saved),
        };
        builder.place(id);
    }

    /// Appends the code that takes an `alloca`'s memory from the stack. Its id becomes the address.
    pub(super) fn allocate(&mut self, builder: &mut Builder, module: &Module, id: ValueId) {
        let (ty, count) = (builder[id].ty, builder[id].operands.first().copied());
        let alloca = match &builder[id].kind {
            Kind::Alloca(alloca) if count.is_none_or(|it| builder[it].ty.is_int()) => {
                alloca.clone()
            }
            _ => return builder.place(id),
        };
        let (integer, none) = (Type::int(module.types.bits_of(ty).min(64) as u32), Flags::NONE);
        let top = self.save(builder, ty);
        let (top, zero) = (builder.push(top), builder.bits(integer, 0));
        let mut padding = zero;
        if alloca.align.bytes() > UNIT {
            let address = builder.reinterpret(top, integer);
            let negated = builder.binary(ops::sub::OP, none, zero, address);
            padding =
                builder.binary_with(ops::and::OP, none, negated, (alloca.align.bytes() - 1).into());
        }
        builder[id] =
            Value::new(Kind::GetElementPtr(Type::I8), ty, &[top, padding]).with_flags(Flags::NUW);
        builder.place(id);

        let element = module.types.size_of(alloca.ty);
        let mut size = builder.bits(integer, element.into());
        if let Some(count) = count {
            let count = builder.resize(count, integer);
            size = builder.binary(ops::mul::OP, none, count, size);
        }
        if !element.is_multiple_of(UNIT) {
            size = builder.binary_with(ops::add::OP, none, size, (UNIT - 1).into());
            size = builder.binary_with(ops::and::OP, none, size, !u128::from(UNIT - 1));
        }
        let end = builder.offset(id, size, Flags::NUW);
        let update = self.restore(builder, end);
        builder.push(update);
    }
}

fn store(pointer: ValueId, slot: ValueId) -> Value {
    Value::new(Kind::Store(Access::new(Align::of(UNIT))), Type::VOID, &[pointer, slot])
}
