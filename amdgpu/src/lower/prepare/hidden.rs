//! Lowers reads of the hidden kernel arguments, which the runtime passes after a kernel's own. It
//! gives the value or the address that is asked for and records each use, so that the kernel's
//! metadata lists the ones that the runtime must fill.

use eggfold_engine::ir::{Align, Type, ValueId};
use eggfold_engine::op::{Flags, Op};
use eggfold_engine::ops::add;

use super::description::number;
use super::provenance::Space;
use super::{Lowering, Outcome, Source};
use crate::target::abi::hidden::{Content, Hidden};
use crate::target::abi::packet::{self, Field};
use crate::target::abi::{Input, Kind, ValueKind};
use crate::target::ops;
use crate::target::subtarget::Feature;

/// How a function reads the hidden arguments.
#[derive(Default)]
pub(super) struct HiddenUse {
    /// The program has taken the address of the hidden arguments, and so may read any of them.
    pub(super) by_program: bool,
    /// Those that the code for a trap or an address space cast reads.
    by_compiler: Vec<&'static Hidden>,
    /// A variable names the dynamic LDS.
    pub(super) names_dynamic_lds: bool,
}

impl Lowering<'_> {
    /// The address of the hidden arguments.
    pub(super) fn hidden_arguments(&mut self, user: ValueId) -> Outcome<ValueId> {
        let kind = self.description.kind;
        match kind {
            Kind::Kernel => {
                let segment = self.parameter(Source::Input(Input::KernargPtr), Type::I64);
                let offset = self.description.hidden_offset().into();
                Ok(self.builder.binary_with(add::OP, Flags::NUW, segment, offset))
            }
            Kind::Callable
                if let Some(address) = self.implicit_input(Some(ops::implicitarg_ptr::OP)) =>
            {
                Ok(address)
            }
            _ => Err(self.refuse("reading hidden arguments in a shader", user)),
        }
    }

    /// The value of a hidden argument, if this version of code objects has it.
    fn hidden_argument(&mut self, content: Content, user: ValueId) -> Outcome<Option<ValueId>> {
        let Some(hidden) = self.description.platform.code_object.hidden(content) else {
            return Ok(None);
        };
        if !self.hidden.by_compiler.contains(&hidden) {
            self.hidden.by_compiler.push(hidden);
        }
        let arguments = self.hidden_arguments(user)?;
        Ok(Some(self.load_field(arguments, hidden.field)))
    }

    /// Asks for what a callee reads for a cast or a trap, and gives the op whose result it needs.
    pub(super) fn share_hidden_arguments(&mut self) -> Op {
        let contents = [Content::PrivateBase, Content::SharedBase, Content::Queue];
        let version = self.description.platform.code_object;
        self.hidden.by_compiler.extend(contents.into_iter().filter_map(|it| version.hidden(it)));
        if version.hidden(Content::Queue).is_some() {
            ops::implicitarg_ptr::OP
        } else {
            ops::queue_ptr::OP
        }
    }

    fn load_field(&mut self, record: ValueId, field: Field) -> ValueId {
        let address = self.builder.binary_with(add::OP, Flags::NUW, record, field.offset.into());
        self.load(Space::Constant, Type::int(field.size * 8), address, Align::of(4))
    }

    /// The address of the queue.
    pub(super) fn queue(&mut self, user: ValueId) -> Outcome<ValueId> {
        Ok(match (self.hidden_argument(Content::Queue, user)?, self.description.kind) {
            (Some(queue), _) => queue,
            (None, Kind::Kernel) => self.parameter(Source::Input(Input::QueuePtr), Type::I64),
            (None, Kind::Callable)
                if let Some(queue) = self.implicit_input(Some(ops::queue_ptr::OP)) =>
            {
                queue
            }
            _ => {
                return Err(self.refuse("reading the queue in a shader", user));
            }
        })
    }

    /// The high half of the flat addresses of LDS or scratch memory.
    pub(super) fn aperture(&mut self, space: Space, user: ValueId) -> Outcome<ValueId> {
        let (op, content, in_queue) = match space {
            Space::Local => {
                (ops::local_aperture::OP, Content::SharedBase, packet::QUEUE_SHARED_BASE)
            }
            _ => (ops::private_aperture::OP, Content::PrivateBase, packet::QUEUE_PRIVATE_BASE),
        };
        if self.subtarget.has(Feature::ApertureRegisters) {
            return Ok(self.builder.op(op, Type::I32, &[]));
        }
        match self.hidden_argument(content, user)? {
            Some(aperture) => Ok(aperture),
            None => self.queue(user).map(|queue| self.load_field(queue, in_queue)),
        }
    }

    /// Lists the hidden arguments that the runtime is to fill, once all the code has been seen.
    pub(super) fn declare_hidden_arguments(&mut self) -> Outcome {
        let HiddenUse { by_program, by_compiler, .. } = &self.hidden;
        if self.description.kind != Kind::Kernel || !by_program && by_compiler.is_empty() {
            return Ok(());
        }
        let code_object = self.description.platform.code_object;
        let stated = number(self.function, "amdgpu-implicitarg-num-bytes")?;
        let end = |hidden: &Hidden| hidden.field.offset + hidden.field.size;
        let least = stated.map_or(code_object.hidden_bytes(), |bytes| bytes.min(1 << 16));
        let bytes = by_compiler.iter().map(|hidden| end(hidden)).fold(least, u32::max);
        let mut declared: Vec<&Hidden> = (code_object.hidden_arguments().iter())
            .filter(|hidden| end(hidden) <= bytes)
            .filter(|hidden| by_compiler.contains(hidden) || *by_program && self.may_read(hidden))
            .collect();
        declared.dedup_by_key(|hidden| hidden.field.offset);
        (self.description.hidden_bytes, self.description.hidden) = (bytes, declared);
        Ok(())
    }

    /// Whether a program that has the address of the hidden arguments may read this one.
    fn may_read(&self, hidden: &Hidden) -> bool {
        let lacks = |attribute| self.function.attributes.string(attribute).is_none();
        let mut kinds = self.description.arguments.iter().map(|argument| argument.kind);
        match hidden.content {
            Content::PrintfBuffer => self.module.named_metadata("llvm.printf.fmts").is_some(),
            Content::Service(waiver) => lacks(waiver),
            Content::Queue => lacks("amdgpu-no-queue-ptr"),
            Content::PrivateBase | Content::SharedBase => {
                !self.subtarget.has(Feature::ApertureRegisters)
            }
            Content::DynamicLdsSize => {
                self.hidden.names_dynamic_lds
                    || kinds.any(|kind| matches!(kind, ValueKind::DynamicSharedPointer(_)))
            }
            _ => true,
        }
    }
}
