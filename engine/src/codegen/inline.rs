//! Inlines calls. It takes a function of a module, and gives a body in which every call to a
//! defined function has been replaced by that function's code, but for those that the target makes
//! itself. It refuses to inline recursion.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::bulk_memory::Bulk;
use super::dynamic_stack::{DynamicStack, StackCall, dynamic_allocas};
use super::{Unsupported, check_size};
use crate::ir::{Alloca, BlockId, Body, Constant, Function, GlobalId, Kind, Module};
use crate::ir::{Type, Value, ValueId};
use crate::op::Flags;
use crate::transform::{Builder, MOST_ALIASES, rename_predecessors};

/// The flags that each string attribute of a function gives its float operations.
const FAST_MATH_ATTRIBUTES: [(&str, Flags); 5] = [
    ("no-nans-fp-math", Flags::NNAN),
    ("no-infs-fp-math", Flags::NINF),
    ("no-signed-zeros-fp-math", Flags::NSZ),
    ("approx-func-fp-math", Flags::AFN),
    ("unsafe-fp-math", Flags::AFN.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::NSZ)),
];

/// The body of a function with every call to a defined function inlined, and with `memcpy`,
/// `memmove` and `memset` written out. The fast-math attributes of each function, and the flags
/// `assumed`, go onto its arithmetic. A body that needs none of this is borrowed.
///
/// Dynamic `alloca`s and the calls that save and restore the stack become arithmetic on a stack
/// pointer. That starts at an `alloca` of `undef` bytes, which stands for the stack beyond the frame.
pub fn expand_calls<'a>(
    module: &'a Module,
    id: GlobalId,
    assumed: Flags,
) -> Result<Cow<'a, Body>, Unsupported> {
    expand_calls_except(module, id, assumed, &|_| false)
}

/// As [`expand_calls`], but the calls stay of each function for which `stays` holds.
///
/// In a body with a dynamic stack, each call that stays gets a `"stack"` bundle. Its inputs are the
/// stack pointers, beyond which the callee may have its frame. Its other bundles are dropped.
pub fn expand_calls_except<'a>(
    module: &'a Module,
    id: GlobalId,
    assumed: Flags,
    stays: &dyn Fn(GlobalId) -> bool,
) -> Result<Cow<'a, Body>, Unsupported> {
    let Some((function, body)) = definition(module, id) else {
        let what = format!("compiling `@{}`, which has no body,", module[id].name);
        return Err(Unsupported::new(what, module[id].position));
    };
    let flags = assumed | attribute_flags(function);
    let expands = |value| {
        callee(module, value).is_some_and(|it| !stays(it.0))
            || Bulk::of(module, value).is_some()
            || StackCall::of(module, body, value).is_some()
    };
    let dynamic = FxHashSet::from_iter(dynamic_allocas(body));
    if flags.is_empty() && dynamic.is_empty() && !body.values.iter().any(expands) {
        return Ok(Cow::Borrowed(body));
    }
    let mut body = body.clone();
    body.values.iter_mut().for_each(|value| assume(value, flags));
    let mut inliner = Inliner {
        module,
        builder: Builder::new(&mut body),
        assumed,
        stays,
        tasks: vec![],
        ends: vec![],
        dynamic,
        stack: DynamicStack::default(),
    };
    inliner.run(id)?;
    inliner.stack.show_to_calls(&mut inliner.builder, module);
    let Inliner { ends, stack, .. } = inliner;
    body[Body::ENTRY].instructions.splice(0..0, stack.prologue);
    rename_predecessors(&mut body, &ends);
    Ok(Cow::Owned(body))
}

fn definition(module: &Module, id: GlobalId) -> Option<(&Function, &Body)> {
    let function = module[id].function()?;
    Some((function, function.body.as_ref()?))
}

fn callee<'a>(module: &'a Module, value: &Value) -> Option<(GlobalId, &'a Function, &'a Body)> {
    let Kind::Call(call) = &value.kind else { return None };
    let aliased = |&id: &GlobalId| match module[id].aliasee()?.value {
        Constant::Global(target) => Some(target),
        _ => None,
    };
    let id = std::iter::successors(call.target(), aliased).take(MOST_ALIASES).last()?;
    definition(module, id).map(|(function, body)| (id, function, body))
}

fn attribute_flags(function: &Function) -> Flags {
    let set = FAST_MATH_ATTRIBUTES
        .iter()
        .filter(|(key, _)| function.attributes.string(key) == Some("true"));
    set.fold(Flags::NONE, |all, (_, flags)| all | *flags)
}

fn assume(value: &mut Value, flags: Flags) {
    let is_choice = |op| op == crate::ops::select::OP && value.ty.is_float();
    if let Some(op) = value.op().filter(|&op| op.is_arithmetic() || is_choice(op)) {
        value.flags |= flags & op.flags();
    }
}

enum Task {
    /// Puts the callee between `before`, which has no terminator yet, and `after`.
    Inline { call: ValueId, before: BlockId, after: BlockId },
    /// All that this function calls is inlined.
    Leave(GlobalId),
}

struct Inliner<'a> {
    module: &'a Module,
    builder: Builder<'a>,
    assumed: Flags,
    stays: &'a dyn Fn(GlobalId) -> bool,
    tasks: Vec<Task>,
    /// For each block that was split, its last part.
    ends: Vec<BlockId>,
    /// The `alloca`s that take their memory from `stack`.
    dynamic: FxHashSet<ValueId>,
    stack: DynamicStack,
}

impl Inliner<'_> {
    fn run(&mut self, root: GlobalId) -> Result<(), Unsupported> {
        let mut active = FxHashSet::from_iter([root]);
        self.split_at_calls(0)?;
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Leave(id) => _ = active.remove(&id),
                Task::Inline { call, before, after } => {
                    let site = &self.builder[call];
                    let Some((id, function, body)) = callee(self.module, site) else { continue };
                    check_size(&self.builder, site.position)?;
                    let problem = match () {
                        _ if !active.insert(id) => Some("the recursive call"),
                        _ if !self.matches(site, function) => Some("the variadic or mistyped call"),
                        _ if function.is_kernel() => Some("calling a kernel, as in the call"),
                        _ => None,
                    };
                    if let Some(problem) = problem {
                        let what = format!("{problem} to `@{}`", self.module[id].name);
                        return Err(Unsupported::new(what, site.position));
                    }
                    self.tasks.push(Task::Leave(id));
                    self.builder.block = before;
                    self.inline(call, function, body, after)?;
                }
            }
        }
        Ok(())
    }

    fn matches(&self, site: &Value, function: &Function) -> bool {
        let Kind::Call(call) = &site.kind else { return false };
        let given = site.operands[..call.arguments].iter().map(|&id| self.builder[id].ty);
        site.ty == function.result && given.eq(function.params.iter().map(|param| param.ty))
    }

    /// Goes through the blocks from `first` on.
    fn split_at_calls(&mut self, first: usize) -> Result<(), Unsupported> {
        for block in (first..self.builder.blocks.len()).map(BlockId::new) {
            for id in self.builder.restart(block) {
                let bulk = Bulk::of(self.module, &self.builder[id]);
                if let Some(bulk) = bulk.filter(|bulk| bulk.is_well_typed(&self.builder)) {
                    self.write_out(bulk, id)?;
                } else if let Some(call) =
                    StackCall::of(self.module, &self.builder, &self.builder[id])
                {
                    self.stack.write_out(&mut self.builder, call, id);
                } else if self.dynamic.contains(&id) {
                    self.stack.allocate(&mut self.builder, self.module, id);
                } else if callee(self.module, &self.builder[id])
                    .is_some_and(|it| !(self.stays)(it.0))
                {
                    let (before, after) = (self.builder.block, self.builder.add_block());
                    self.tasks.push(Task::Inline { call: id, before, after });
                    self.builder.block = after;
                    if self.builder[id].ty != Type::VOID {
                        self.builder.place(id);
                    }
                } else {
                    self.builder.place(id);
                }
            }
            self.ends.extend((self.ends.len()..block.index()).map(BlockId::new));
            self.ends.push(self.builder.block);
        }
        Ok(())
    }

    fn write_out(&mut self, bulk: Bulk, call: ValueId) -> Result<(), Unsupported> {
        check_size(&self.builder, self.builder[call].position)?;
        bulk.emit(&mut self.builder, &self.module.types);
        Ok(())
    }

    /// Copies the callee. The call becomes the phi of what it returns, and each return frees what
    /// the callee has taken from the dynamic stack.
    fn inline(
        &mut self,
        call: ValueId,
        function: &Function,
        body: &Body,
        after: BlockId,
    ) -> Result<(), Unsupported> {
        let arguments = self.arguments(call, function)?;
        let dynamic = dynamic_allocas(body);
        let saved = dynamic.first().map(|&id| {
            let top = self.stack.save(&mut self.builder, body[id].ty);
            self.builder.push(top)
        });
        let (first_value, first_block) = (self.builder.values.len(), self.builder.blocks.len());
        let new_block = |block: BlockId| BlockId::new(first_block + block.index());
        let new_value = |id: ValueId| match body[id].kind {
            Kind::Param(index) => arguments[index as usize],
            _ => ValueId::new(first_value + id.index()),
        };
        self.dynamic.extend(dynamic.into_iter().map(new_value));
        let flags = self.assumed | attribute_flags(function);
        for value in &body.values {
            let mut value = value.clone();
            assume(&mut value, flags);
            value.operands.iter_mut().for_each(|id| *id = new_value(*id));
            value.successors_mut().iter_mut().for_each(|block| *block = new_block(*block));
            if let Kind::Phi(sources) = &mut value.kind {
                sources.iter_mut().for_each(|block| *block = new_block(*block));
            }
            self.builder.add(value);
        }
        self.builder.jump(new_block(Body::ENTRY));
        self.builder[call] = Value::new(Kind::Phi(Default::default()), function.result, &[]);
        for block in &body.blocks {
            let copy = self.builder.add_block();
            self.builder[copy].instructions =
                block.instructions.iter().map(|&id| new_value(id)).collect();
            if let Some(&last) = self.builder[copy].instructions.last()
                && self.builder[last].kind == Kind::Return
            {
                if let Some(result) = self.builder[last].operands.pop() {
                    self.builder.add_incoming(call, copy, result);
                }
                self.builder[last].kind = Kind::Jump(after);
                if let Some(saved) = saved {
                    let restore = self.stack.restore(&mut self.builder, saved);
                    let (restore, end) = (self.builder.add(restore), block.instructions.len() - 1);
                    self.builder[copy].instructions.insert(end, restore);
                }
            }
        }
        self.split_at_calls(first_block)
    }

    /// The callee gets its own copy of what is passed `byval`.
    fn arguments(
        &mut self,
        call: ValueId,
        function: &Function,
    ) -> Result<Vec<ValueId>, Unsupported> {
        let types = &self.module.types;
        let mut arguments = self.builder[call].operands.to_vec();
        for (argument, param) in arguments.iter_mut().zip(&function.params) {
            if let Some(ty) = param.attributes.ty("byval") {
                let stated = param.attributes.number("align").map(crate::ir::Align::of);
                let align = stated.unwrap_or(types.align_of(ty));
                let slot = self.builder.push(Value::new(
                    Kind::Alloca(Alloca::new(ty, align)),
                    param.ty,
                    &[],
                ));
                let length = self.builder.bits(Type::I64, types.size_of(ty).into());
                self.write_out(Bulk::copy(slot, *argument, length, align), call)?;
                *argument = slot;
            }
        }
        Ok(arguments)
    }
}
