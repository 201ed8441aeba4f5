//! Translates pseudo ops, the machine ops that are not one instruction each. It takes such an op
//! and renames registers, sets a modifier on another instruction, or emits a fixed sequence.

use eggfold_engine::ir::ValueId;
use eggfold_engine::semantics::Bits;
use smallvec::smallvec;

use super::Translator;
use super::registers::{Parts, parts_of};
use crate::target::isa::{self, Opcode};
use crate::target::mir::{
    Dpp, Encoding, Export, File, Inst, Omod, Operand, Reg, Relocation, SymbolId, listed,
};
use crate::target::ops::pseudo::Pseudo;
use crate::target::subtarget::Feature;

/// How far back the instruction that can take a `clamp` is looked for.
const CLAMP_REACH: usize = 32;

impl Translator<'_> {
    pub(super) fn pseudo(&mut self, id: ValueId, pseudo: Pseudo) {
        let operands = &self.body[id].operands[..];
        let mut parts = match pseudo {
            Pseudo::Reuse => self.parts(operands[0]),
            Pseudo::Subregister => {
                let (whole, first) =
                    (self.parts(operands[0]), self.immediate(operands[1]) as usize);
                let end =
                    whole.len().min(first.saturating_add(self.registers(self.body[id].ty).into()));
                listed(whole.get(first..end).unwrap_or_default(), Operand::Off)
            }
            Pseudo::Sequence => operands.iter().flat_map(|&operand| self.parts(operand)).collect(),
            Pseudo::Clamp => self.clamp(operands[0]),
            Pseudo::Scale => self.scale(operands[0], operands[1]),
            Pseudo::Dpp(opcode) => self.dpp_operation(opcode, operands),
            Pseudo::Packed(opcode, role) => {
                parts_of(self.instruction((opcode, operands.into()), self.body[id].ty, role)[0])
            }
            Pseudo::ActiveMask => self.active_mask(operands[0]),
            Pseudo::Symbol => self.symbol(SymbolId(self.immediate(operands[0]) as u32)),
            Pseudo::LocalAperture => self.aperture(Reg::SHARED_BASE),
            Pseudo::PrivateAperture => self.aperture(Reg::PRIVATE_BASE),
            Pseudo::DppMove => self.dpp_move(operands),
            Pseudo::PermuteRows => self.permute_rows(operands),
            Pseudo::SwapRows => self.swap_rows(operands),
            Pseudo::SendMessage => return self.send_message(operands),
            Pseudo::BufferRecord | Pseudo::BufferOffset => return,
            Pseudo::Export => return self.export(operands),
            Pseudo::LocalPair => return self.local_pair(id),
            // These become part of their users.
            Pseudo::Negate | Pseudo::Absolute | Pseudo::SccFromMask | Pseudo::Discard => return,
            Pseudo::HalfSource
            | Pseudo::HighHalfSource
            | Pseudo::Part { .. }
            | Pseudo::Swizzle
            | Pseudo::NegateHalves => return,
            Pseudo::BaseAndOffset | Pseudo::Displaced | Pseudo::InBuffer => return,
        };
        parts.resize(self.registers(self.body[id].ty).into(), Operand::Off);
        self.held[id.index()] = parts;
    }

    /// A negation or an absolute value as logic on the sign bit, for a user without modifiers.
    pub(super) fn apply_sign(&mut self, id: ValueId) -> Parts {
        if let Some((parts, _)) = self
            .signed
            .get(&id)
            .filter(|(_, block)| self.selected.cfg.dominates(*block, self.block))
        {
            return parts.clone();
        }
        let (mut inner, mut negates, mut clears) = (id, false, false);
        while let Some((sign @ (Pseudo::Negate | Pseudo::Absolute), &[next])) =
            self.pseudo_of(inner)
        {
            negates ^= sign == Pseudo::Negate && !clears;
            clears |= sign == Pseudo::Absolute;
            inner = next;
        }
        assert!(inner != id, "only a memory instruction uses an addressing mode");
        let bit = 1 << ((self.body[id].ty.scalar_bits() - 1) % 32);
        let (mask, forms) = match (negates, clears) {
            (true, true) => (bit, [isa::s_or_b32::OPCODE, isa::v_or_b32::OPCODE]),
            (false, true) => (bit - 1, [isa::s_and_b32::OPCODE, isa::v_and_b32::OPCODE]),
            (_, false) => {
                (bit * u64::from(negates), [isa::s_xor_b32::OPCODE, isa::v_xor_b32::OPCODE])
            }
        };
        let mut parts = self.parts(inner);
        if let Some(top) = parts.last_mut().filter(|top| **top != Operand::Off) {
            *top = self
                .operate(forms[usize::from(top.is_vector())], &[Operand::Constant(mask), *top])
                .into();
        }
        self.signed.insert(id, (parts.clone(), self.block));
        parts
    }

    /// The instruction that computes a value, if the value has one user and that instruction can
    /// still take an output modifier.
    fn modifiable(&mut self, operand: ValueId) -> Option<&mut Inst> {
        let (subtarget, held) = (self.subtarget, self.held[operand.index()].clone());
        let is_pair = self.body[operand].ty.is_int();
        let is_instruction = match self.pseudo_of(operand) {
            Some((pseudo, _)) => matches!(pseudo, Pseudo::Scale | Pseudo::Packed(..)),
            None => self.body[operand].op().and_then(Opcode::of).is_some(),
        };
        let is_own = self.uses[operand.index()] == 1 && is_instruction;
        let mut recent = self.code[self.block.index()].iter_mut().rev().take(CLAMP_REACH);
        let definition = recent
            .find(|inst| is_own && inst.defs.first().is_some_and(|&def| parts_of(def) == held));
        let has_room = |inst: &&mut Inst| {
            let needs_short_form =
                !subtarget.has(Feature::Vop3Literal) && inst.has_literal(subtarget);
            inst.opcode.format().is_valu()
                && inst.opcode.takes_clamp(subtarget)
                && (!is_pair || inst.opcode.result_type() == isa::Ty::F16x2)
                && inst.modifiers.encoding == Encoding::Any
                && !needs_short_form
        };
        definition.filter(has_room)
    }

    fn scale(&mut self, operand: ValueId, factor: ValueId) -> Parts {
        let width = self.body[operand].ty.scalar_bits();
        let is = |number: f64| self.body[factor].bits() == Bits::float(width, number).known();
        let omod = if is(2.0) {
            Omod::Mul2
        } else if is(4.0) {
            Omod::Mul4
        } else {
            Omod::Div2
        };
        let takes_it = |inst: &&mut Inst| {
            inst.opcode.takes_omod() && !inst.modifiers.clamp && inst.modifiers.omod == Omod::None
        };
        if let Some(inst) = self.modifiable(operand).filter(takes_it) {
            inst.modifiers.omod = omod;
            return self.parts(operand);
        }
        let product = match width {
            16 => isa::v_mul_f16::OPCODE,
            32 => isa::v_mul_f32::OPCODE,
            _ => isa::v_mul_f64::OPCODE,
        };
        parts_of(
            self.instruction(
                (product, smallvec![factor, operand]),
                self.body[operand].ty,
                isa::Role::Result,
            )[0],
        )
    }

    fn clamp(&mut self, operand: ValueId) -> Parts {
        if let Some(inst) = self.modifiable(operand) {
            inst.modifiers.clamp = true;
            return self.parts(operand);
        }
        let maximum = match self.body[operand].ty.scalar_bits() {
            _ if self.body[operand].ty.is_int() => isa::v_pk_max_f16::OPCODE,
            16 => isa::v_max_f16::OPCODE,
            32 => isa::v_max_f32::OPCODE,
            _ => isa::v_max_f64::OPCODE,
        };
        let key = (maximum, smallvec![operand, operand]);
        parts_of(self.instruction(key, self.body[operand].ty, isa::Role::Clamped)[0])
    }

    fn active_mask(&mut self, condition: ValueId) -> Parts {
        let active = match self.mask(condition) {
            Operand::Reg(reg) if self.is_clean(reg.into()) => reg,
            mask => self.operate(self.mask_ops.and, &[mask, Reg::exec(self.subtarget).into()]),
        };
        let mut parts = parts_of(active);
        parts.resize(4, Operand::Constant(0));
        parts
    }

    /// The relocations count from the end of `s_getpc_b64`, so the three must stay together: the
    /// scheduler moves none of them, and the allocator spills nothing between them. The result
    /// is a copy, which may be spilled like any other value.
    fn symbol(&mut self, symbol: SymbolId) -> Parts {
        let address = self.fresh(File::VirtualSgpr, 2);
        let (low, high) = (address.unit(0), address.unit(1));
        let distance = |relocation, addend| Operand::Symbol { symbol, relocation, addend };
        self.emit(Inst::new(isa::s_getpc_b64::OPCODE, &[address], &[]));
        self.emit(Inst::new(
            isa::s_add_u32::OPCODE,
            &[low, Reg::SCC],
            &[low.into(), distance(Relocation::Rel32Lo, 4)],
        ));
        let uses = [high.into(), distance(Relocation::Rel32Hi, 12), Reg::SCC.into()];
        self.emit(Inst::new(isa::s_addc_u32::OPCODE, &[high, Reg::SCC], &uses));
        let result = self.fresh(File::VirtualSgpr, 2);
        self.emit(Inst::copy(result, address));
        if self.subtarget.has(Feature::ShortProgramCounter) {
            let high = self.operate(isa::s_sext_i32_i16::OPCODE, &[result.unit(1).into()]);
            return smallvec![result.unit(0).into(), high.into()];
        }
        parts_of(result)
    }

    fn aperture(&mut self, base: Reg) -> Parts {
        smallvec![self.operate(isa::s_mov_b64::OPCODE, &[base.into()]).unit(1).into()]
    }

    fn dpp_move(&mut self, operands: &[ValueId]) -> Parts {
        let dpp = Dpp::from_bits(self.immediate(operands[2]));
        let mut inst = Inst::new(isa::v_mov_b32::OPCODE, &[], &[self.in_vgprs(operands[1]).into()]);
        inst.modifiers.encoding = Encoding::Dpp(dpp);
        if !dpp.writes_every_lane() {
            let old = self.parts(operands[0])[0];
            inst.uses.extend((old != Operand::Off).then_some(old));
        }
        self.add_defs(&mut inst);
        let moved = parts_of(inst.defs[0]);
        self.emit(inst);
        moved
    }

    fn dpp_operation(&mut self, opcode: Opcode, operands: &[ValueId]) -> Parts {
        let sources = [operands[0], operands[1]].map(|operand| self.in_vgprs(operand).into());
        let mut inst = Inst::new(opcode, &[self.fresh(File::VirtualVgpr, 1)], &sources);
        inst.modifiers.encoding = Encoding::Dpp(Dpp::from_bits(self.immediate(operands[2])));
        let result = parts_of(inst.defs[0]);
        self.emit(inst);
        result
    }

    fn export(&mut self, operands: &[ValueId]) {
        let words = self.parts(operands[0]);
        let (export, enabled) = Export::from_bits(self.immediate(operands[1]));
        let mut inst = Inst::new(isa::export::OPCODE, &[], &[]);
        inst.modifiers.export = export;
        for lane in 0..4 {
            let word = words[if export.compressed { lane / 2 } else { lane }];
            inst.uses.push(if enabled >> lane & 1 == 1 {
                self.in_file(&[word], File::VirtualVgpr).into()
            } else {
                Operand::Off
            });
        }
        self.emit(inst);
    }
}
