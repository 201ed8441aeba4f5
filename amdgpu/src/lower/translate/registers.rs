//! Tracks which virtual registers or constants hold each value. It takes a value and the register
//! file in which an instruction needs it, and gives an operand there. It emits a copy if it must,
//! and reuses a recent one if it can.

use eggfold_engine::ir::{BlockId, Type, ValueId};
use eggfold_engine::semantics::Bits;
use smallvec::{SmallVec, smallvec};

use super::Translator;
use super::condition::InactiveBits;
use crate::target::isa::v_readfirstlane_b32;
use crate::target::mir::{File, Inst, Operand, Reg, listed};
use crate::target::subtarget::Subtarget;

/// A value, dword by dword: a register, a constant, or `Off` where any bits will do.
pub(super) type Parts = SmallVec<[Operand; 2]>;

#[derive(Clone, Copy)]
pub(super) struct VirtualSgpr {
    defined_in: BlockId,
    /// What is known of it as a mask.
    pub(super) inactive_bits: InactiveBits,
}

/// A copy that later users may share.
#[derive(Clone, Copy)]
pub(super) struct Copied {
    reg: Reg,
    block: BlockId,
    last_used: u32,
}

/// A copy in a VGPR is not reused after this many instructions without a use. Copying again is
/// cheaper than keeping the register occupied.
const VGPR_COPY_LIFE: u32 = 96;
/// The same for an SGPR.
const SGPR_COPY_LIFE: u32 = 1024;

pub(super) fn parts_of(reg: Reg) -> Parts {
    match reg.count {
        1 => smallvec![reg.into()],
        count => (0..count.into()).map(|offset| reg.unit(offset).into()).collect(),
    }
}

/// The registers that these parts are, if an instruction can name them as one operand.
pub(super) fn as_run(parts: &[Operand], subtarget: &Subtarget) -> Option<Reg> {
    let run = parts.first()?.reg()?.slice(0, parts.len() as u8);
    let is_in_order = (0..).zip(parts).all(|(offset, &part)| part == run.unit(offset).into());
    (is_in_order && run.index.is_multiple_of(run.alignment(subtarget))).then_some(run)
}

/// The bits of one or two parts, none of which is a register.
pub(super) fn as_constant(parts: &[Operand]) -> Option<u64> {
    let dword = |part: &Operand| if *part == Operand::Off { Some(0) } else { part.constant() };
    match parts {
        [only] => dword(only),
        [low, high] => Some(dword(low)? | dword(high)? << 32),
        _ => None,
    }
}

impl Translator<'_> {
    /// How many registers hold a value of this type.
    pub(super) fn registers(&self, ty: Type) -> u8 {
        match ty {
            Type::I1 => self.subtarget.mask_registers(),
            _ => (ty.scalar_bits() * ty.lanes().unwrap_or(1)).div_ceil(32) as u8,
        }
    }

    /// New virtual registers. Tuples are numbered as they must be aligned.
    pub(super) fn fresh(&mut self, file: File, count: u8) -> Reg {
        let mut reg = Reg { file, index: self.vgprs, count };
        let alignment = reg.alignment(self.subtarget);
        if reg.is_vector() {
            reg.index = self.vgprs.next_multiple_of(alignment);
            self.vgprs = reg.end();
            self.origins.resize(reg.end() as usize, self.position);
        } else {
            reg.index = (self.sgprs.len() as u32).next_multiple_of(alignment);
            let new = VirtualSgpr { defined_in: self.block, inactive_bits: InactiveBits::Unknown };
            self.sgprs.resize(reg.end() as usize, new);
        }
        reg
    }

    pub(super) fn fresh_mask(&mut self) -> Reg {
        self.fresh(File::VirtualSgpr, self.subtarget.mask_registers())
    }

    pub(super) fn hold(&mut self, id: ValueId, reg: Reg) {
        self.held[id.index()] = parts_of(reg);
    }

    /// The registers or constants that hold a value. If the value was skipped in the hope that its
    /// users would fold it in, its code is emitted now.
    pub(super) fn parts(&mut self, id: ValueId) -> Parts {
        if !self.held[id.index()].is_empty() {
            return listed(&self.held[id.index()], Operand::Off);
        }
        let value = &self.body[id];
        let count = usize::from(self.registers(value.ty));
        match (value.bits(), value.op()) {
            (_, Some(_)) => self.compute_late(id),
            (None, _) => smallvec![Operand::Off; count],
            (Some(bits), _) => {
                // Sign extension keeps small negative numbers inline, and makes `true` a full mask.
                let bits = if value.ty.is_int() {
                    Bits::new(value.ty.scalar_bits(), bits)
                        .known_signed()
                        .map_or(bits, |it| it as u128)
                } else {
                    bits
                };
                let stride = if value.ty.lanes().is_some() { 0 } else { 32 };
                (0..count)
                    .map(|index| Operand::Constant(u64::from((bits >> (stride * index)) as u32)))
                    .collect()
            }
        }
    }

    pub(super) fn in_vgprs(&mut self, id: ValueId) -> Reg {
        let parts = self.parts(id);
        self.in_file(&parts, File::VirtualVgpr)
    }

    /// For a uniform value.
    pub(super) fn in_sgprs(&mut self, id: ValueId) -> Reg {
        let parts = self.parts(id);
        self.in_file(&parts, File::VirtualSgpr)
    }

    /// Gives the parts as consecutive registers of `file`. It copies them there unless they already
    /// are, or a recent copy can be reused.
    pub(super) fn in_file(&mut self, parts: &[Operand], file: File) -> Reg {
        if let Some(reg) = as_run(parts, self.subtarget)
            .filter(|run| run.file == file)
            .or_else(|| self.shared_copy(parts, file))
        {
            return reg;
        }
        let (user, home) = (self.block, self.outermost_block_for(parts));
        self.block = home;
        let reg = self.fresh(file, parts.len() as u8);
        if let (Some(bits), 2, File::VirtualSgpr) = (as_constant(parts), parts.len(), file) {
            self.emit(Inst::copy(reg, Operand::Constant(bits)));
        } else {
            for (offset, &part) in (0..).zip(parts) {
                self.copy_unit(reg.unit(offset), part);
            }
        }
        // Only copies from another file, and scalar ones, are remembered for reuse. A copy between
        // VGPRs mostly vanishes in coalescing, so reusing it would only lengthen a live range.
        if parts.iter().all(|part| part.reg().is_none_or(|from| from.file != file))
            || reg.is_scalar()
        {
            self.copies
                .insert((parts.into(), file), Copied { reg, block: home, last_used: self.clock });
        }
        self.block = user;
        reg
    }

    pub(super) fn shared_copy(&mut self, parts: &[Operand], file: File) -> Option<Reg> {
        let copied = self.copies.get_mut(&(parts.into(), file))?;
        let life = if copied.reg.is_vector() { VGPR_COPY_LIFE } else { SGPR_COPY_LIFE };
        // A copy that was made outside the current loop is live throughout the loop anyway.
        let loops = &self.selected.loops;
        let is_near = self.clock - copied.last_used <= life
            || loops.depth(copied.block) < loops.depth(self.block);
        if !is_near || !self.selected.cfg.dominates(copied.block, self.block) {
            return None;
        }
        copied.last_used = self.clock;
        Some(copied.reg)
    }

    /// The current block, or the preheader of the outermost loop in which the parts do not change.
    fn outermost_block_for(&self, parts: &[Operand]) -> BlockId {
        let (loops, mut block) = (&self.selected.loops, self.block);
        while let Some(inner) = loops.innermost(block) {
            let is_invariant = |reg: Reg| {
                reg.file == File::VirtualSgpr
                    && !loops.contains(inner, self.sgprs[reg.index as usize].defined_in)
            };
            if !parts.iter().all(|part| part.reg().is_none_or(is_invariant)) {
                break;
            }
            block = self.selected.plan.order.anchor(loops.header(inner));
        }
        block
    }

    pub(super) fn copy_unit(&mut self, to: Reg, from: Operand) {
        self.emit(match from {
            Operand::Off => Inst::undef(to),
            _ if from.is_vector() && !to.is_vector() => {
                Inst::new(v_readfirstlane_b32::OPCODE, &[to], &[from])
            }
            _ => Inst::copy(to, from),
        });
    }

    /// Copies parts into given registers, a pair of SGPRs at a time where that is possible.
    pub(super) fn copy_parts(&mut self, to: Reg, parts: &[Operand]) {
        let whole = as_run(parts, self.subtarget)
            .filter(|run| run.is_scalar())
            .map(Operand::Reg)
            .or(as_constant(parts).map(Operand::Constant));
        match whole {
            Some(whole) if to.is_scalar() && !parts.contains(&Operand::Off) => {
                self.emit(Inst::copy(to, whole))
            }
            _ => (0..).zip(parts).for_each(|(offset, &part)| self.copy_unit(to.unit(offset), part)),
        }
    }
}
