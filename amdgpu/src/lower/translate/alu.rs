//! Translates ALU ops. It takes a value whose op is a row of the instruction table, and emits that
//! instruction with source modifiers folded in and its operands made legal.

use eggfold_engine::ir::{Operands, Type, ValueId};
use smallvec::SmallVec;

use super::condition::SccHolds;
use super::registers::{Parts, as_constant, as_run};
use super::{Key, Translator};
use crate::target::abi::Kind;
use crate::target::isa::{self, Class, Opcode, Role};
use crate::target::mir::{Encoding, File, Inst, Operand, Reg, Sdwa, Select, listed};
use crate::target::ops::pseudo::Pseudo;

/// Each sum without a carry-out, and the one that gives the same result with it.
const WITH_CARRY: [(Opcode, Opcode); 4] = [
    (isa::v_add_u32::OPCODE, isa::v_add_co_u32::OPCODE),
    (isa::v_sub_u32::OPCODE, isa::v_sub_co_u32::OPCODE),
    (isa::s_add_i32::OPCODE, isa::s_add_u32::OPCODE),
    (isa::s_sub_i32::OPCODE, isa::s_sub_u32::OPCODE),
];

/// Identifies the instruction that computes an op. The sum `a + b` and the carry of `b + a` are two
/// results of one instruction, so commutative operands are sorted.
pub(super) fn key_of(opcode: Opcode, operands: &Operands) -> Key {
    let mut operands: Operands = listed(operands, ValueId::default());
    if opcode.op(Role::Second).is_some() && opcode.commuted() == Some(opcode) {
        operands[..2].sort_unstable();
    }
    (opcode, operands)
}

impl Translator<'_> {
    pub(super) fn note_carries(&mut self) {
        for &id in &self.body[self.block].instructions {
            if let Some((opcode, Role::Second)) = self.body[id].op().and_then(Opcode::with_role) {
                self.carries.insert(key_of(opcode, &self.body[id].operands));
            }
        }
    }

    /// The instruction for a value: the form with a carry-out, if this block needs that too.
    pub(super) fn key(&self, id: ValueId, opcode: Opcode, role: Role) -> Key {
        let operands = &self.body[id].operands;
        let twin = WITH_CARRY.iter().find(|(plain, _)| {
            !self.carries.is_empty() && *plain == opcode && role == Role::Result
        });
        let twin =
            twin.map(|&(_, twin)| key_of(twin, operands)).filter(|key| self.carries.contains(key));
        twin.unwrap_or_else(|| key_of(opcode, operands))
    }

    pub(super) fn compute(&mut self, id: ValueId, opcode: Opcode, role: Role) {
        let is_scalar = opcode.format().is_salu();
        if is_scalar && (role == Role::Second || opcode.result_class() == Class::Scc) {
            // `scc` is not allocated, and many instructions overwrite it. So this instruction is
            // emitted by each user of its result, just before the use.
            return;
        }
        if opcode == isa::v_writelane_b32::OPCODE && self.inactive_lanes_hold_values() {
            return self.write_lane_if_active(id);
        }
        let key = self.key(id, opcode, role);
        if is_scalar && key.0.arity() == 2 && self.carries.contains(&key) {
            return self.deferred.push(id);
        }
        self.compute_now(id, key, role);
    }

    /// Whether a lane that is not active in this block may run again, here or in a caller.
    fn inactive_lanes_hold_values(&self) -> bool {
        self.selected.plan.first_waiting(self.block).is_some()
            || self.selected.prepared.description.kind == Kind::Callable
    }

    /// `v_writelane_b32` ignores `exec`, and in an inactive lane its result's register may hold
    /// another value. A selection by a mask of that one lane leaves such a lane alone.
    fn write_lane_if_active(&mut self, id: ValueId) {
        let operands = &self.body[id].operands;
        let [value, lane] = [0, 1].map(|index| Operand::from(self.in_sgprs(operands[index])));
        let old = self.in_vgprs(operands[2]).into();
        let shift = match self.subtarget.wave_size() {
            32 => isa::s_lshl_b32::OPCODE,
            _ => isa::s_lshl_b64::OPCODE,
        };
        let mask = self.operate(shift, &[Operand::Constant(1), lane]).into();
        let result = self.operate(isa::v_cndmask_b32::OPCODE, &[old, value, mask]);
        self.hold(id, result);
    }

    fn compute_now(&mut self, id: ValueId, key: Key, role: Role) {
        let has_two = key.0.op(Role::Second).is_some() && self.carries.contains(&key);
        let known = if has_two { self.results.get(&key).cloned() } else { None };
        let defs = known.unwrap_or_else(|| self.instruction(key, self.body[id].ty, role));
        self.hold(id, defs[usize::from(role == Role::Second)]);
        // A generic instruction's registers may be more than a narrow type needs.
        let count = self.registers(self.body[id].ty).into();
        self.held[id.index()].truncate(count);
    }

    /// Emits the code for a value that was skipped where it is defined. Either its users were
    /// expected to fold it in, or it was deferred until its carry is read.
    pub(super) fn compute_late(&mut self, id: ValueId) -> Parts {
        match self.body[id].op().and_then(Opcode::with_role) {
            Some((opcode, Role::Result)) if opcode.result_class() != Class::Scc => {
                self.compute_now(id, self.key(id, opcode, Role::Result), Role::Result);
                self.held[id.index()].clone()
            }
            _ if self.body[id].ty == Type::I1 => self.mask_from_scc(id),
            _ => self.apply_sign(id),
        }
    }

    /// Emits an instruction, and returns its defs.
    pub(super) fn instruction(&mut self, key: Key, ty: Type, role: Role) -> SmallVec<[Reg; 2]> {
        let (written, operands): &(Opcode, Operands) = &key;
        let is_mask_logic = ty == Type::I1
            && role == Role::Result
            && written.result_class() == Class::Scalar
            && written.format().is_salu();
        let opcode =
            is_mask_logic.then(|| self.mask_ops.like(*written)).flatten().unwrap_or(*written);
        let mut inst = Inst::new(opcode, &[], &[]);
        inst.modifiers.clamp = role == Role::Clamped;
        let mut condition = None;
        for (index, &operand) in operands.iter().enumerate() {
            let source = match opcode.source_class(index) {
                Class::Scc => {
                    condition = Some(operand);
                    Reg::SCC.into()
                }
                _ => self.source(&mut inst, index, operand),
            };
            inst.uses.push(source);
        }
        self.legalize_operands(&mut inst);
        self.add_defs(&mut inst);
        if let Some(condition) = condition {
            self.set_scc(condition);
        }
        let defs: SmallVec<[Reg; 2]> = listed(&inst.defs, Reg::SCC);
        let tests_mask = self.note_inactive_bits(&inst, is_mask_logic);
        let borrows_m0 =
            opcode == isa::v_writelane_b32::OPCODE && inst.uses.contains(&Reg::M0.into());
        self.emit(inst);
        if borrows_m0 {
            self.lift_lds_limit();
        }
        if tests_mask {
            self.scc = SccHolds::Mask(defs[0]);
        } else if opcode.result_class() == Class::Scc || opcode.op(Role::Second).is_some() {
            if self.carries.contains(&key) {
                self.results.insert(key.clone(), defs.clone());
            }
            if opcode.writes_scc() {
                self.scc = SccHolds::Result(key);
            }
        }
        defs
    }

    /// Gives one source as registers or a constant. A negation or an absolute value around it
    /// becomes a source modifier, if the instruction takes one there.
    pub(super) fn source(&mut self, inst: &mut Inst, index: usize, mut id: ValueId) -> Operand {
        let opcode = inst.opcode;
        // Most sources are one register as it stands. A value that is folded in has none of its own.
        if let [source @ Operand::Reg(_)] = self.held[id.index()][..]
            && opcode.source_class(index) == Class::Any
            && opcode.source_type(index).registers(self.subtarget) == 1
        {
            return source;
        }
        while let Some((sign @ (Pseudo::Negate | Pseudo::Absolute), &[inner])) = self.pseudo_of(id)
        {
            let takes = if sign == Pseudo::Negate {
                opcode.takes_neg(index)
            } else {
                opcode.takes_abs(index)
            };
            if !takes || inst.source_type(index).bits() != self.body[id].ty.scalar_bits() {
                break;
            }
            match sign {
                _ if inst.modifiers.abs >> index & 1 == 1 => {}
                Pseudo::Negate => inst.modifiers.neg ^= 1 << index,
                _ => inst.modifiers.abs |= 1 << index,
            }
            id = inner;
        }
        if let Some((Pseudo::NegateHalves, &[inner, signs])) = self.pseudo_of(id) {
            inst.modifiers.neg |= u8::from(self.immediate(signs) & 0x8000 != 0) << index;
            inst.modifiers.neg_hi |= u8::from(self.immediate(signs) >> 31 != 0) << index;
            id = inner;
        }
        if let Some((Pseudo::Swizzle, &[inner, crossed])) = self.pseudo_of(id) {
            inst.modifiers.op_sel |= (self.immediate(crossed) as u8 & 1) << index;
            inst.modifiers.op_sel_hi_flip |= (self.immediate(crossed) as u8 >> 1 & 1) << index;
            return self.in_any_register(inner);
        }
        if let Some((half @ (Pseudo::HalfSource | Pseudo::HighHalfSource), &[inner])) =
            self.pseudo_of(id)
        {
            inst.modifiers.op_sel_hi_flip |= 1 << index;
            inst.modifiers.op_sel |= u8::from(half == Pseudo::HighHalfSource) << index;
            return self.in_any_register(inner);
        }
        if let Some((Pseudo::Part { is_signed }, &[whole, offset, width])) = self.pseudo_of(id) {
            let mut sdwa = match inst.modifiers.encoding {
                Encoding::Sdwa(sdwa) => sdwa,
                _ => Sdwa::default(),
            };
            let select = Select::of_field(self.immediate(offset), self.immediate(width));
            sdwa.sources[index] = select.unwrap_or_default();
            sdwa.sext |= u8::from(is_signed) << index;
            inst.modifiers.encoding = Encoding::Sdwa(sdwa);
            return self.in_vgprs(whole).into();
        }
        let mut parts = self.parts(id);
        parts.resize(opcode.source_type(index).registers(self.subtarget).into(), Operand::Off);
        let file = match (opcode.source_class(index), as_constant(&parts)) {
            (Class::Any | Class::Scalar | Class::Immediate, Some(bits)) => {
                return Operand::Constant(bits);
            }
            (Class::Vgpr, _) => File::VirtualVgpr,
            (Class::Any, _) if let Some(run) = as_run(&parts, self.subtarget) => return run.into(),
            (Class::Any, _) if parts.iter().any(|part| part.is_vector()) => File::VirtualVgpr,
            // The constant bus may have no room for it, and a second copy would take the unused part along.
            (Class::Any, _)
                if opcode.format().is_valu()
                    && parts.contains(&Operand::Off)
                    && opcode.constant_bus_limit(self.subtarget) == 1 =>
            {
                File::VirtualVgpr
            }
            _ => File::VirtualSgpr,
        };
        self.in_file(&parts, file).into()
    }

    fn in_any_register(&mut self, id: ValueId) -> Operand {
        let parts = self.parts(id);
        as_run(&parts, self.subtarget)
            .unwrap_or_else(|| self.in_file(&parts, File::VirtualVgpr))
            .into()
    }

    pub(super) fn add_defs(&mut self, inst: &mut Inst) {
        let opcode = inst.opcode;
        let count = opcode.result_type().registers(self.subtarget);
        match opcode.result_class() {
            Class::Scc => {}
            Class::Vgpr => inst.defs.push(self.fresh(File::VirtualVgpr, count)),
            _ => inst.defs.push(self.fresh(File::VirtualSgpr, count)),
        }
        if opcode.writes_carry() {
            inst.defs.push(self.fresh_mask());
        } else if opcode.writes_scc() {
            inst.defs.push(Reg::SCC);
        }
        self.tie(inst);
    }

    /// Copies a tied source into the result's registers, and makes the instruction read it there.
    pub(super) fn tie(&mut self, inst: &mut Inst) {
        if let Some(index) = inst.tied_use() {
            let tied = inst.defs[0]
                .slice(0, inst.uses[index].reg().map_or(inst.defs[0].count, |reg| reg.count));
            self.emit(Inst::copy(tied, inst.uses[index]));
            inst.uses[index] = tied.into();
        }
    }

    /// Emits an instruction on operands that are already registers or constants.
    pub(super) fn operate(&mut self, opcode: Opcode, uses: &[Operand]) -> Reg {
        let mut inst = Inst::new(opcode, &[], uses);
        self.legalize_operands(&mut inst);
        self.add_defs(&mut inst);
        let result = inst.defs[0];
        self.emit(inst);
        result
    }
}
