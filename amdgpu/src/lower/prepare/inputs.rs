//! Lowers the intrinsics that read what a wave is given when it starts, such as the work-item id.
//! It takes such an op, and gives a value read from the register in which the hardware or the
//! caller passes it.

use eggfold_engine::ir::{Type, ValueId};
use eggfold_engine::op::{Flags, Op};
use eggfold_engine::ops::{add, and, lshr};

use super::{Lowering, Outcome, Register, Source};
use crate::target::abi::convention::{self, STACK_POINTER, implicit_register};
use crate::target::abi::{Input, Kind, WORKITEM_ID_BITS};
use crate::target::mir::Reg;
use crate::target::ops::{self, join};
use crate::target::subtarget::Feature;

/// Each op with its input in a kernel.
const SCALAR_INPUTS: [(Op, Input); 7] = [
    (ops::workgroup_id_x::OP, Input::WorkgroupIdX),
    (ops::workgroup_id_y::OP, Input::WorkgroupIdY),
    (ops::workgroup_id_z::OP, Input::WorkgroupIdZ),
    (ops::dispatch_ptr::OP, Input::DispatchPtr),
    (ops::queue_ptr::OP, Input::QueuePtr),
    (ops::dispatch_id::OP, Input::DispatchId),
    (ops::kernarg_segment_ptr::OP, Input::KernargPtr),
];
pub(super) const WORKITEM_IDS: [Op; 3] =
    [ops::workitem_id_x::OP, ops::workitem_id_y::OP, ops::workitem_id_z::OP];

impl Lowering<'_> {
    /// The value of an op without operands, if it is an input.
    pub(super) fn read_input(&mut self, op: Op, ty: Type, id: ValueId) -> Outcome<Option<ValueId>> {
        let kind = self.description.kind;
        let scalar = SCALAR_INPUTS.iter().find(|row| row.0 == op);
        let axis = WORKITEM_IDS.iter().position(|&known| known == op);
        // The hidden arguments can be reached from the explicit ones too.
        let waives_hidden = self.function.attributes.string("amdgpu-no-implicitarg-ptr").is_some();
        self.hidden.by_program |=
            op == ops::implicitarg_ptr::OP || op == ops::kernarg_segment_ptr::OP && !waives_hidden;
        let value = match (kind, scalar, axis) {
            _ if op == ops::wavefrontsize::OP => self.builder.word(self.subtarget.wave_size()),
            _ if op == ops::wave_id::OP && self.subtarget.has(Feature::ArchitectedSgprs) => {
                let all = self.passed(Reg::TTMP8.index, Type::I32);
                let shifted = self.builder.binary_with(lshr::OP, Flags::NONE, all, 25);
                self.builder.binary_with(and::OP, Flags::NONE, shifted, 31)
            }
            _ if op == ops::implicitarg_ptr::OP => self.hidden_arguments(id)?,
            (_, None, None) => return Ok(None),
            (Kind::Kernel | Kind::Callable, _, Some(axis)) => self.workitem_id(axis),
            (Kind::Kernel | Kind::Callable, Some(&(_, input)), _)
                if self.subtarget.has(Feature::ArchitectedSgprs)
                    && Input::WORKGROUP_IDS.contains(&input) =>
            {
                self.architected_workgroup_id(input)
            }
            (Kind::Kernel, Some(&(_, input)), _) => {
                let is_word = Input::WORKGROUP_IDS.contains(&input);
                self.parameter(Source::Input(input), if is_word { Type::I32 } else { Type::I64 })
            }
            (Kind::Callable, ..) if let Some(value) = self.implicit_input(Some(op)) => value,
            _ => return Err(self.refuse(format!("`{op}` in this kind of function"), id)),
        };
        Ok(Some(self.builder.resize(value, ty)))
    }

    /// Hardware provides a coordinate only if the kernel asks for it, wherever it puts it.
    fn architected_workgroup_id(&mut self, input: Input) -> ValueId {
        if self.description.kind == Kind::Kernel {
            self.description.inputs.insert(input);
        }
        let (op, operand) = match input {
            Input::WorkgroupIdX => return self.passed(Reg::TTMP9.index, Type::I32),
            Input::WorkgroupIdY => (and::OP, 0xffff),
            _ => (lshr::OP, 16),
        };
        let both = self.passed(Reg::TTMP7.index, Type::I32);
        self.builder.binary_with(op, Flags::NONE, both, operand)
    }

    /// What a caller passes for an op, or for `None` as the kernel's row in the tables of LDS.
    pub(super) fn implicit_input(&mut self, op: Option<Op>) -> Option<ValueId> {
        implicit_register(op)
            .map(|reg| self.passed(reg.index, Type::int(32 * u32::from(reg.count))))
    }

    /// The `i32` or `i64` in the SGPRs from `first` on.
    fn passed(&mut self, first: u32, ty: Type) -> ValueId {
        let mut word = |number| self.parameter(Source::Fixed(Register::Scalar(number)), Type::I32);
        if ty == Type::I32 {
            return word(first);
        }
        let halves = [word(first), word(first + 1)];
        self.builder.op(join::OP, Type::I64, &halves)
    }

    /// The row that is this kernel's in LLVM's tables of LDS addresses.
    pub(super) fn lds_kernel_id(&mut self) -> Option<ValueId> {
        match self.description.kind {
            Kind::Callable => self.implicit_input(None),
            _ => {
                let row = self.module[self.id].metadata("llvm.amdgcn.lds.kernel.id")?.first()?;
                Some(self.builder.word(row.number()? as u32))
            }
        }
    }

    fn workitem_id(&mut self, axis: usize) -> ValueId {
        let required = self.description.required_workgroup_size.map(|size| size[axis]);
        let bound = required.unwrap_or(self.description.max_workgroup_size);
        if bound == 1 {
            return self.builder.word(0);
        }
        if self.description.kind == Kind::Callable {
            let all = self.parameter(
                Source::Fixed(Register::Vector(convention::WORKITEM_IDS.index)),
                Type::I32,
            );
            let (low, mask) = (axis as u32 * WORKITEM_ID_BITS, (1 << WORKITEM_ID_BITS) - 1);
            let shifted = self.builder.binary_with(lshr::OP, Flags::NONE, all, low.into());
            return self.builder.binary_with(and::OP, Flags::NONE, shifted, mask);
        }
        let id = self.parameter(Source::Input(Input::WORKITEM_IDS[axis]), Type::I32);
        self.builder[id].set_range(0, bound.into());
        id
    }

    /// How far a lane's scratch address is shifted in the stack pointer. Unless scratch is architected,
    /// that counts the bytes of all lanes.
    pub(super) fn stack_shift(&self) -> u32 {
        self.subtarget.stack_scale().ilog2()
    }

    /// The scratch address `offset` bytes into the function's frame.
    pub(super) fn frame_address(&mut self, offset: u32) -> ValueId {
        if self.description.kind != Kind::Callable {
            return self.builder.word(offset);
        }
        let (pointer, shift) = (self.passed(STACK_POINTER.index, Type::I32), self.stack_shift());
        let base = self.builder.binary_with(lshr::OP, Flags::NONE, pointer, shift.into());
        self.builder.binary_with(add::OP, Flags::NUW, base, offset.into())
    }
}
