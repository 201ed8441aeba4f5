//! Applies LLVM's calling conventions for kernels, shaders and callable functions. It takes a
//! function's signature, replaces each parameter by a read of its registers or memory, and splits
//! the result into the dwords that go into the return registers.

use eggfold_engine::codegen::{Leaf, Unsupported, leaves};
use eggfold_engine::ir::{
    self, Access, Align, Attributes, Function, Global, Kind, Module, Position, Type, TypeKind,
    Value, ValueId,
};
use eggfold_engine::op::Flags;
use eggfold_engine::ops;

use super::provenance::{Origin, Space};
use super::{Lowering, Outcome, Register, Source};
use crate::target::abi::convention::WORKITEM_IDS;
use crate::target::abi::{
    self, Argument, ArgumentSource, Description, Input, PixelInputs, RegisterCounts, Stage,
    ValueKind,
};
use crate::target::ops::{high, join, join128, low};
use crate::target::subtarget::Feature;

/// A call passes `inreg` arguments in the SGPRs between the inputs and the return address.
const ARGUMENT_SGPRS: std::ops::Range<u32> = 16..30;
/// On a chip that passes no scratch resource, the first SGPRs are free, and this many of them pass
/// arguments too.
const RESOURCE_SGPRS: u32 = 4;
const RESULT_VGPRS: u32 = 32;
/// The registers that a shader's arguments or results may fill.
const SHADER_REGISTERS: RegisterCounts = RegisterCounts { sgprs: 44, vgprs: 136 };
const MOST_ARGUMENT_BYTES: u64 = 1 << 16;

/// The scalars of a function's parameters.
pub(super) struct Signature {
    leaves: Vec<Leaf>,
    /// The parameter that each is part of.
    pub(super) owners: Vec<usize>,
}

impl Signature {
    /// Also describes a kernel's arguments.
    pub(super) fn new(
        module: &Module,
        global: &Global,
        function: &Function,
        description: &mut Description,
    ) -> Outcome<Signature> {
        let refuse = |what| Unsupported::new(what, Position::UNKNOWN);
        let mut signature = Signature { leaves: Vec::new(), owners: Vec::new() };
        let mut end = 0;
        for (index, param) in function.params.iter().enumerate() {
            let own =
                leaves(&module.types, param.ty).ok_or_else(|| refuse("so large a parameter"))?;
            signature.leaves.extend(own);
            signature.owners.resize(signature.leaves.len(), index);
            if description.kind != abi::Kind::Kernel {
                continue;
            }
            let (in_place, stated) =
                (param.attributes.ty("byref"), param.attributes.number("align"));
            let ty = in_place.unwrap_or(param.ty);
            let align = in_place.and(stated).map_or(module.types.align_of(ty), Align::of);
            let (offset, size) = (align.round_up(end), module.types.size_of(ty));
            end = offset.saturating_add(size);
            if end > MOST_ARGUMENT_BYTES || align.bytes() > MOST_ARGUMENT_BYTES {
                return Err(refuse("a kernel with more than 64 KiB of arguments"));
            }
            let source = ArgumentSource::of(global, index);
            let kind = match ty.kind() {
                _ if let Some(handle) = source.handle_kind(global, index) => handle,
                _ if ty.lanes().is_some() => ValueKind::ByValue,
                _ if Space::of(ty) == Some(Space::Local) => {
                    ValueKind::DynamicSharedPointer(stated.unwrap_or(1) as u32)
                }
                TypeKind::Pointer(space) => ValueKind::GlobalBuffer(space),
                _ => ValueKind::ByValue,
            };
            description.arguments.push(Argument {
                offset: offset as u32,
                size: size as u32,
                kind,
                source,
            });
            description.argument_alignment =
                description.argument_alignment.max(align.bytes() as u32);
        }
        Ok(signature)
    }
}

/// Where one dword of an argument is.
#[derive(Clone, Copy)]
enum Slot {
    Register(Register),
    Stack(u32),
}

/// Hands out the registers of a convention in order.
pub(super) struct Registers {
    scalar: std::vec::IntoIter<u32>,
    vector: std::ops::Range<u32>,
}

impl Registers {
    /// A call passes in a VGPR what is meant for an SGPR and finds none.
    pub(super) fn next(&mut self, is_scalar: bool, is_call: bool) -> Option<Register> {
        let scalar = if is_scalar { self.scalar.next().map(Register::Scalar) } else { None };
        let may_be_vector = is_call || !is_scalar;
        scalar.or_else(|| may_be_vector.then(|| self.vector.next().map(Register::Vector)).flatten())
    }
}

impl Lowering<'_> {
    /// Replaces the parameters that `is_used` marks.
    pub(super) fn receive_arguments(&mut self, signature: &Signature, is_used: &[bool]) -> Outcome {
        if self.description.kind != abi::Kind::Kernel {
            return self.receive_in_registers(signature, is_used);
        }
        for (index, (leaf, &owner)) in signature.leaves.iter().zip(&signature.owners).enumerate() {
            if is_used[index] {
                let value = self.kernel_argument(ValueId::new(index), leaf, owner);
                self.substitution.replace(ValueId::new(index), value);
            }
        }
        Ok(())
    }

    fn kernel_argument(&mut self, param: ValueId, leaf: &Leaf, owner: usize) -> ValueId {
        let offset = u64::from(self.description.arguments[owner].offset) + leaf.bit_offset / 8;
        if let Some(value) = self.preloaded(param, owner, 8 * offset + leaf.bit_offset % 8) {
            return value;
        }
        let segment = self.parameter(Source::Input(Input::KernargPtr), Type::I64);
        let address = self.builder.binary_with(ops::add::OP, Flags::NUW, segment, offset.into());
        let (ty, low) = (self.builder[param].ty, (leaf.bit_offset % 8) as u32);
        if self.function.params[owner].attributes.has("byref") {
            return self.builder.resize(address, ty);
        }
        let align = Align::of(16).at_offset(offset);
        if low != 0 {
            let bytes = self.load(
                Space::Constant,
                Type::int((low + ty.scalar_bits()).min(128)),
                address,
                align,
            );
            return self.builder.field(bytes, low, ty.scalar_bits());
        }
        let value = self.load(Space::Constant, ty, address, align);
        let param = self.builder[param].clone();
        self.builder[value].copy_metadata(&param);
        value
    }

    /// The scalar at this bit of the arguments, if hardware can put it in SGPRs. IR asks for that
    /// by marking the first parameters `inreg`.
    fn preloaded(&mut self, param: ValueId, owner: usize, start: u64) -> Option<ValueId> {
        /// Two user SGPRs hold the address of the arguments.
        const MOST_BITS: u64 = 32 * (abi::USER_SGPRS as u64 - 2);
        let (ty, platform) = (self.builder[param].ty, self.description.platform);
        let (width, low) = (ty.scalar_bits(), (start % 32) as u32);
        let is_asked = |it: &ir::Param| it.attributes.has("inreg") && !it.attributes.has("byref");
        if !self.subtarget.has(Feature::KernargPreload)
            || platform.os != abi::Os::Hsa
            || start + u64::from(width) > MOST_BITS
            || low + width > 32 && (low, width) != (0, 64)
            || !self.function.params[..=owner].iter().all(is_asked)
        {
            return None;
        }
        let mut dword =
            |index| self.parameter(Source::Argument((start / 32) as u8 + index), Type::I32);
        let bits = if width == 64 {
            let halves = [dword(0), dword(1)];
            self.builder.op(join::OP, Type::I64, &halves)
        } else {
            let whole = dword(0);
            self.builder.field(whole, low, width)
        };
        Some(self.builder.reinterpret(bits, ty))
    }

    pub(super) fn load(
        &mut self,
        space: Space,
        ty: Type,
        address: ValueId,
        align: Align,
    ) -> ValueId {
        let load = self.builder.push(Value::new(Kind::Load(Access::new(align)), ty, &[address]));
        self.targets.insert(load, Origin::anywhere_in(space));
        load
    }

    pub(super) fn store_private(&mut self, value: ValueId, address: ValueId, align: Align) {
        let store = Value::new(Kind::Store(Access::new(align)), Type::VOID, &[value, address]);
        let store = self.builder.push(store);
        self.targets.insert(store, Origin::anywhere_in(Space::Private));
    }

    /// Whether a leaf is the high half of the register that the leaf before it is in.
    pub(super) fn shares_register(&self, leaf: &Leaf) -> bool {
        let is_odd_lane = leaf.lane.is_some_and(|lane| lane % 2 == 1);
        is_odd_lane
            && self.module.types.bits_of(leaf.ty) == 16
            && self.subtarget.has(Feature::Alu16)
    }

    /// Chips without 16-bit arithmetic pass a `half` as a `float`.
    fn widens(&self, ty: Type) -> bool {
        ty == Type::F16 && !self.subtarget.has(Feature::Alu16)
    }

    fn registers(&self, callable_vgprs: u32) -> Registers {
        if self.description.kind != abi::Kind::Callable {
            let RegisterCounts { sgprs, vgprs } = SHADER_REGISTERS;
            return Registers { scalar: Vec::from_iter(0..sgprs).into_iter(), vector: 0..vgprs };
        }
        self.call_registers(callable_vgprs)
    }

    /// The registers of a call, which has this many VGPRs.
    pub(super) fn call_registers(&self, callable_vgprs: u32) -> Registers {
        let spare =
            if self.subtarget.has(Feature::ArchitectedFlatScratch) { RESOURCE_SGPRS } else { 0 };
        Registers {
            scalar: Vec::from_iter((0..spare).chain(ARGUMENT_SGPRS)).into_iter(),
            vector: 0..callable_vgprs,
        }
    }

    fn receive_in_registers(&mut self, signature: &Signature, is_used: &[bool]) -> Outcome {
        let mut registers = self.registers(WORKITEM_IDS.index);
        let results = leaves(&self.module.types, self.function.result).unwrap_or_default();
        if self.description.kind == abi::Kind::Callable && self.is_returned_in_memory(&results) {
            let first = registers.next(false, true).map(Source::Fixed);
            self.result_address = first.map(|source| self.parameter(source, Type::I32));
        }
        let absent = match self.description.kind {
            abi::Kind::Shader(Stage::Pixel) => {
                self.choose_pixel_inputs(signature, is_used, &mut registers)
            }
            _ => Vec::new(),
        };
        let mut slots = Vec::new();
        for (index, (leaf, &owner)) in signature.leaves.iter().zip(&signature.owners).enumerate() {
            if absent.get(index) == Some(&true) {
                continue;
            }
            let (param, attributes) =
                (ValueId::new(index), &self.function.params[owner].attributes);
            if let Some(ty) = attributes.ty("byval") {
                let align =
                    attributes.number("align").map_or(self.module.types.align_of(ty), Align::of);
                let offset = self.reserve_scratch(
                    self.module.types.size_of(ty),
                    align.max(Align::of(4)),
                    param,
                )?;
                let address = self.frame_address(offset);
                self.substitution.replace(param, address);
                continue;
            }
            if !self.shares_register(leaf) {
                slots.clear();
                for _ in 0..self.module.types.bits_of(leaf.ty).div_ceil(32) {
                    slots.push(self.next_slot(&mut registers, attributes.has("inreg"), param)?);
                }
            }
            if is_used[index] {
                let value = self.receive(param, leaf, &slots);
                self.substitution.replace(param, value);
            }
        }
        if self.description.kind != abi::Kind::Callable {
            let sgprs = SHADER_REGISTERS.sgprs - registers.scalar.len() as u32;
            self.description.shader_inputs =
                RegisterCounts { sgprs, vgprs: registers.vector.start };
        }
        Ok(())
    }

    /// Asks the hardware for the pixel shader inputs that are used. Returns, for each scalar of the
    /// parameters, whether it is left without a register.
    fn choose_pixel_inputs(
        &mut self,
        signature: &Signature,
        is_used: &[bool],
        registers: &mut Registers,
    ) -> Vec<bool> {
        let mut count = 0;
        let input = |(leaf, &owner): (&Leaf, &usize)| {
            if self.function.params[owner].attributes.has("inreg") {
                return 0;
            }
            count += u32::from(leaf.lane.is_none_or(|lane| lane == 0));
            1u16.checked_shl(count - 1).unwrap_or(0)
        };
        let inputs: Vec<u16> = signature.leaves.iter().zip(&signature.owners).map(input).collect();
        let used = inputs.iter().zip(is_used).filter(|(_, is_used)| **is_used);
        let used = used.fold(0, |all, (input, _)| all | input);
        let reserved = self.description.pixel_inputs.placed;
        (self.description.pixel_inputs, registers.vector.start) = PixelInputs::new(used, reserved);
        inputs.into_iter().map(|input| input & !(used | reserved) != 0).collect()
    }

    fn next_slot(
        &mut self,
        registers: &mut Registers,
        is_scalar: bool,
        param: ValueId,
    ) -> Outcome<Slot> {
        let is_callable = self.description.kind == abi::Kind::Callable;
        match registers.next(is_scalar, is_callable) {
            Some(register) => Ok(Slot::Register(register)),
            None if is_callable => self.reserve_scratch(4, Align::of(4), param).map(Slot::Stack),
            None => Err(self.refuse("a shader with so many arguments", param)),
        }
    }

    fn receive(&mut self, param: ValueId, leaf: &Leaf, slots: &[Slot]) -> ValueId {
        let word = |slot: &Slot| match *slot {
            Slot::Register(register) => self.parameter(Source::Fixed(register), Type::I32),
            Slot::Stack(offset) => {
                let address = self.frame_address(offset);
                self.load(Space::Private, Type::I32, address, Align::of(4))
            }
        };
        let words: Vec<ValueId> = slots.iter().map(word).collect();
        self.passed_scalar(&words, leaf, self.builder[param].ty)
    }

    /// A scalar from the dwords in which it is passed.
    pub(super) fn passed_scalar(&mut self, words: &[ValueId], leaf: &Leaf, ty: Type) -> ValueId {
        if self.widens(ty) {
            let float = self.builder.reinterpret(words[0], Type::F32);
            return self.builder.op(ops::fptrunc::OP, ty, &[float]);
        }
        self.scalar_in(words, if self.shares_register(leaf) { 16 } else { 0 }, ty)
    }

    /// The scalar that starts at a bit of up to four dwords.
    pub(super) fn scalar_in(&mut self, words: &[ValueId], low: u32, ty: Type) -> ValueId {
        let mut parts = words.to_vec();
        for (op, ty) in [(join::OP, Type::I64), (join128::OP, Type::I128)] {
            if parts.len() > 1 {
                let join =
                    |pair: &[ValueId]| self.builder.op(op, ty, &[pair[0], pair[pair.len() - 1]]);
                parts = parts.chunks(2).map(join).collect();
            }
        }
        let bits = self.builder.field(parts[0], low, ty.scalar_bits());
        self.builder.reinterpret(bits, ty)
    }

    /// How many registers pass these scalars.
    pub(super) fn word_count(&self, leaves: &[Leaf]) -> u32 {
        let own = leaves.iter().filter(|leaf| !self.shares_register(leaf));
        own.map(|leaf| self.module.types.bits_of(leaf.ty).div_ceil(32) as u32).sum()
    }

    /// Whether a call passes, before its arguments, the address at which the result is to be stored.
    pub(super) fn is_returned_in_memory(&self, leaves: &[Leaf]) -> bool {
        self.word_count(leaves) > RESULT_VGPRS
    }

    /// The address and the alignment of one scalar of such a result.
    pub(super) fn member_of_result(
        &mut self,
        start: ValueId,
        ty: Type,
        leaf: &Leaf,
        user: ValueId,
    ) -> Outcome<(ValueId, Align)> {
        if !leaf.bit_offset.is_multiple_of(8) {
            return Err(self.refuse("so large a result with lanes that share bytes", user));
        }
        let offset = leaf.bit_offset / 8;
        let address = self.builder.binary_with(ops::add::OP, Flags::NUW, start, offset.into());
        Ok((address, self.module.types.align_of(ty).at_offset(offset)))
    }

    /// The register of each dword of the result. A shader returns integers in SGPRs.
    pub(super) fn result_registers(&self) -> Outcome<Vec<Register>> {
        let too_large =
            || Unsupported::new("a result that does not fit in registers", Position::UNKNOWN);
        let (mut registers, mut results) = (self.registers(RESULT_VGPRS), Vec::new());
        let leaves = leaves(&self.module.types, self.function.result).ok_or_else(too_large)?;
        if self.description.kind == abi::Kind::Callable && self.is_returned_in_memory(&leaves) {
            return Ok(results);
        }
        for leaf in leaves {
            let words = if self.shares_register(&leaf) {
                0
            } else {
                self.module.types.bits_of(leaf.ty).div_ceil(32)
            };
            for _ in 0..words {
                let register = match self.description.kind {
                    abi::Kind::Shader(_) if !leaf.ty.is_float() => {
                        registers.scalar.next().map(Register::Scalar)
                    }
                    _ => registers.vector.next().map(Register::Vector),
                };
                results.push(register.ok_or_else(too_large)?);
            }
        }
        Ok(results)
    }

    /// Gives a return one operand for each of the [`Lowering::result_registers`].
    pub(super) fn return_words(&mut self, id: ValueId) -> Outcome {
        let (function, scalars) = (self.function, std::mem::take(&mut self.builder[id].operands));
        let leaves = leaves(&self.module.types, function.result).unwrap_or_default();
        let Some(start) = self.result_address else {
            self.builder[id].operands =
                self.words(&leaves, &scalars, &[&function.result_attributes]);
            return Ok(());
        };
        for (leaf, scalar) in leaves.iter().zip(scalars) {
            let (address, align) = self.member_of_result(start, function.result, leaf, id)?;
            self.store_private(scalar, address, align);
        }
        Ok(())
    }

    /// The dwords in which the scalars of an argument or a result with these attributes are passed.
    pub(super) fn words(
        &mut self,
        leaves: &[Leaf],
        scalars: &[ValueId],
        lists: &[&Attributes],
    ) -> ir::Operands {
        let (mut words, mut previous) = (ir::Operands::new(), None);
        for (leaf, &value) in leaves.iter().zip(scalars) {
            let value = if self.widens(leaf.ty) {
                self.builder.op(ops::fpext::OP, Type::F32, &[value])
            } else {
                value
            };
            let width = self.builder[value].ty.scalar_bits();
            let bits = self.builder.reinterpret(value, Type::int(width));
            let below = previous.replace(bits);
            if let Some(below) = below.filter(|_| self.shares_register(leaf)) {
                words.pop();
                let halves =
                    [(below, 0), (bits, 16)].map(|(half, low)| (self.builder.frozen(half), low));
                words.push(self.builder.pack(Type::I32, &halves));
            } else {
                let whole = self.extended(bits, Type::int(width.next_multiple_of(32)), lists);
                words.extend(self.dwords(whole));
            }
        }
        words
    }

    /// The dwords of an integer that has only whole ones.
    pub(super) fn dwords(&mut self, whole: ValueId) -> Vec<ValueId> {
        match self.builder[whole].ty.scalar_bits() {
            64 => [low::OP, high::OP].map(|op| self.builder.op(op, Type::I32, &[whole])).into(),
            width => (0..width).step_by(32).map(|low| self.builder.field(whole, low, 32)).collect(),
        }
    }

    fn extended(&mut self, value: ValueId, ty: Type, lists: &[&Attributes]) -> ValueId {
        let has = |keyword| lists.iter().any(|list| list.has(keyword));
        let op = match self.builder[value].ty {
            from if from == ty => return value,
            _ if has("signext") => ops::sext::OP,
            from if has("zeroext") || from == Type::I1 => ops::zext::OP,
            _ => ops::anyext::OP,
        };
        self.builder.op(op, ty, &[value])
    }
}
