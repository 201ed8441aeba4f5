//! Writes function bodies. It takes a body, and appends its blocks and instructions. An op that is
//! an intrinsic becomes a call, and is recorded so that it gets a declaration.

use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::Writer;
use super::types::intrinsic_name;
use crate::ir::print_type;
use crate::ir::{Access, BlockId, Body, Call, CallAttributes, Callee, Kind, Ordering, Template};
use crate::ir::{Type, Value, ValueId};
use crate::op::{Commute, Flags, Op, Spelling, conditions};
use crate::ops;
use crate::text::escape::push_quoted;

impl<'a> Writer<'a> {
    pub(super) fn blocks(&mut self, body: &'a Body) {
        for id in body.block_ids() {
            if id != Body::ENTRY {
                self.push("\n");
            }
            if id != Body::ENTRY || body[id].name.is_some() {
                self.out.extend([self.names.block(id), ":\n"]);
            }
            for &instruction in &body[id].instructions {
                let value = &body[instruction];
                self.push("  ");
                if value.ty != Type::VOID {
                    self.value(body, instruction).push(" = ");
                }
                self.instruction(body, value);
                if let Some(notes) = &value.notes {
                    self.attachments(&notes.metadata, ", ");
                }
                self.push("\n");
            }
        }
    }

    pub(super) fn value(&mut self, body: &Body, id: ValueId) -> &mut Self {
        match (body[id].constant(), self.names.value(id)) {
            (Some(constant), _) => return self.constant(body[id].ty, constant),
            (None, "") => self.out.push_str("<removed>"),
            (None, name) => self.out.extend(["%", name]),
        }
        self
    }

    fn typed(&mut self, body: &Body, id: ValueId) -> &mut Self {
        self.ty(body[id].ty).push(" ").value(body, id)
    }

    fn operands(&mut self, body: &Body, ids: &[ValueId]) -> &mut Self {
        self.list(ids, |writer, &id| _ = writer.typed(body, id));
        self
    }

    fn block(&mut self, id: BlockId) -> &mut Self {
        self.out.extend(["%", self.names.block(id)]);
        self
    }

    fn label(&mut self, id: BlockId) -> &mut Self {
        self.push(", label ").block(id)
    }

    pub(super) fn flags(&mut self, flags: Flags) -> &mut Self {
        let mut hidden = Flags::FPMATH1 | Flags::FPMATH2;
        if !self.options.npo {
            hidden |= Flags::NPO;
        }
        if flags.contains(Flags::INBOUNDS) {
            hidden |= Flags::NUSW;
        }
        if flags.contains(Flags::FAST_MATH) {
            self.word("fast");
            hidden |= Flags::FAST_MATH;
        }
        if !flags.is_empty() {
            flags.without(hidden).keywords().for_each(|keyword| _ = self.word(keyword));
        }
        self
    }

    fn instruction(&mut self, body: &'a Body, value: &'a Value) {
        let operands = &value.operands[..];
        match &value.kind {
            Kind::Op(op) if !matches!(op.spelling(), Spelling::Instruction(_)) => {
                return self.intrinsic(body, value, *op);
            }
            Kind::Call(call) => return self.call(body, value, call),
            Kind::Debug(template) => return self.template(body, value, template),
            Kind::Other(other) => return self.template(body, value, &other.template),
            Kind::Unreachable => return self.out.push_str("unreachable"),
            _ => self.word(value.opcode()).flags(value.flags),
        };
        match &value.kind {
            Kind::Op(op) => self.operation(body, value, *op),
            Kind::Phi(blocks) => {
                self.ty(value.ty).push(" ").list(
                    operands.iter().zip(blocks),
                    |writer, (&id, &from)| {
                        writer.push("[ ").value(body, id).push(", ").block(from).push(" ]");
                    },
                );
                self
            }
            Kind::Jump(target) => self.push("label ").block(*target),
            Kind::Branch([then, otherwise]) => {
                self.operands(body, operands).label(*then).label(*otherwise)
            }
            Kind::Switch(targets) => {
                self.typed(body, operands[0]).label(targets[0]).push(" [\n");
                for (&case, &target) in operands.iter().zip(targets).skip(1) {
                    self.push("    ").typed(body, case).label(target).push("\n");
                }
                self.push("  ]")
            }
            Kind::Return if operands.is_empty() => self.push("void"),
            Kind::GetElementPtr(source) => self.ty(*source).push(", ").operands(body, operands),
            Kind::ExtractValue(indices) | Kind::InsertValue(indices) => {
                self.operands(body, operands);
                indices.iter().fold(self, |writer, &index| writer.push(", ").number(index.into()))
            }
            _ => self.memory(body, value),
        };
    }

    fn operation(&mut self, body: &Body, value: &Value, op: Op) -> &mut Self {
        match value.operands[..] {
            [predicate, a, b] if op.commute() == Commute::Comparison => {
                let predicate = &body[predicate];
                let row = conditions(predicate.ty).find(|row| Some(row.0) == predicate.bits());
                self.word(row.map_or("<invalid>", |row| row.1));
                self.typed(body, a).push(", ").value(body, b)
            }
            [a, b] if op != ops::extractelement::OP => {
                self.typed(body, a).push(", ").value(body, b)
            }
            [a] if op != ops::fneg::OP && op != ops::freeze::OP => {
                self.typed(body, a).push(" to ").ty(value.ty)
            }
            _ => self.operands(body, &value.operands),
        }
    }

    fn memory(&mut self, body: &Body, value: &Value) -> &mut Self {
        let operands = &value.operands[..];
        match &value.kind {
            Kind::Load(access) => {
                self.markers(access).ty(value.ty).push(", ").operands(body, operands);
                self.ordering(access).align(access, value.ty)
            }
            Kind::Store(access) => {
                self.markers(access).operands(body, operands);
                self.ordering(access).align(access, body[operands[0]].ty)
            }
            Kind::AtomicRmw(op, access) => {
                self.word_if(access.volatile, "volatile").word(op.keyword());
                self.operands(body, operands).ordering(access).align(access, value.ty)
            }
            Kind::CmpXchg(exchange) => {
                let access = &exchange.access;
                self.word_if(exchange.weak, "weak").word_if(access.volatile, "volatile");
                self.operands(body, operands).ordering(access).push(" ");
                self.push(exchange.failure.keyword()).align(access, body[operands[1]].ty)
            }
            Kind::Fence(access) => {
                self.out.pop();
                self.ordering(access)
            }
            Kind::Alloca(slot) => {
                self.ty(slot.ty);
                if let [count] = *operands {
                    self.push(", ").typed(body, count);
                }
                if !slot.align_is_implied || slot.align != self.module.types.align_of(slot.ty) {
                    self.push(", align ").number(slot.align.bytes());
                }
                match value.ty.kind() {
                    crate::ir::TypeKind::Pointer(space @ 1..) => {
                        self.push(", addrspace(").number(space.into()).push(")")
                    }
                    _ => self,
                }
            }
            _ => self.operands(body, operands),
        }
    }

    fn markers(&mut self, access: &Access) -> &mut Self {
        self.word_if(access.ordering != Ordering::NotAtomic, "atomic");
        self.word_if(access.volatile, "volatile")
    }

    fn ordering(&mut self, access: &Access) -> &mut Self {
        if let Some(scope) = &access.scope {
            push_quoted(&mut self.push(" syncscope(").out, scope.as_bytes());
            self.push(")");
        }
        match access.ordering {
            Ordering::NotAtomic => self,
            ordering => self.push(" ").push(ordering.keyword()),
        }
    }

    fn align(&mut self, access: &Access, ty: Type) -> &mut Self {
        if access.align_is_implied && access.align == self.module.types.implied_align(access, ty) {
            return self;
        }
        self.push(", align ").number(access.align.bytes())
    }

    fn template(&mut self, body: &Body, value: &Value, template: &Template) {
        let (mut operands, mut successors) = (value.operands.iter(), value.successors().iter());
        for character in template.0.chars() {
            match character {
                Template::OPERAND => _ = operands.next().map(|&id| self.value(body, id)),
                Template::SUCCESSOR => _ = successors.next().map(|&id| self.block(id)),
                _ => self.out.push(character),
            }
        }
    }

    fn call(&mut self, body: &Body, value: &'a Value, call: &Call) {
        self.word(value.tail.keyword())
            .word("call")
            .flags(value.flags)
            .convention(&call.convention);
        self.attributes(&attributes_of(value).result)
            .ty(call.variadic.unwrap_or(value.ty))
            .push(" ");
        match (&call.callee, value.operands.last()) {
            (Callee::Global(id), _) => self.global_name(&self.module[*id]),
            (Callee::Asm(text), _) => self.push(text),
            (Callee::Indirect, Some(&callee)) => self.value(body, callee),
            (Callee::Indirect, None) => self.push("<removed>"),
        };
        let (arguments, mut rest) = value.operands.split_at(call.arguments);
        self.arguments(body, value, arguments);
        if !call.bundles.is_empty() {
            self.push(" [ ").list(&call.bundles, |writer, bundle| {
                let inputs;
                (inputs, rest) = rest.split_at(bundle.inputs);
                push_quoted(&mut writer.out, bundle.tag.as_bytes());
                writer.push("(").operands(body, inputs).push(")");
            });
            self.push(" ]");
        }
    }

    fn arguments(&mut self, body: &Body, value: &'a Value, arguments: &[ValueId]) {
        let attributes = attributes_of(value);
        self.push("(").list(arguments.iter().enumerate(), |writer, (index, &id)| {
            writer.ty(body[id].ty).push(" ").attributes(attributes.argument(index)).value(body, id);
        });
        self.push(")").group(&attributes.function);
    }

    fn intrinsic(&mut self, body: &Body, value: &'a Value, op: Op) {
        let types = value.operands.iter().map(|&id| body[id].ty).chain([value.ty]);
        let key = (op, types.collect::<SmallVec<_>>());
        let name = self.intrinsics.get(&key).cloned().unwrap_or_else(|| {
            let name = self.declare(op, &key.1[..key.1.len() - 1], value.ty);
            self.intrinsics.insert(key, name.clone());
            name
        });
        self.word(value.tail.keyword()).word("call").flags(value.flags);
        self.attributes(&attributes_of(value).result).ty(value.ty).push(" @").push(&name);
        self.arguments(body, value, &value.operands);
    }

    /// The name of an op at these types, which is declared unless it already is.
    fn declare(&mut self, op: Op, operands: &[Type], result: Type) -> Arc<str> {
        let types = &self.module.types;
        let name: Arc<str> = intrinsic_name(types, op, operands, result).into();
        if self.declared.insert(name.clone()) {
            let params: Vec<_> = operands.iter().map(|&ty| print_type(types, ty)).collect();
            let result = print_type(types, result);
            self.declarations.push(format!("declare {result} @{name}({})", params.join(", ")));
        }
        name
    }
}

fn attributes_of(value: &Value) -> &CallAttributes {
    static NONE: LazyLock<CallAttributes> = LazyLock::new(CallAttributes::default);
    value.notes.as_ref().map_or(&NONE, |notes| &notes.attributes)
}
