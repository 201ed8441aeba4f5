//! Makes an ALU instruction's operands legal. An instruction may read only one or two scalar values
//! over the constant bus, and only some encodings hold a literal. This takes an instruction with
//! any operands, and copies those that do not fit into registers that do.

use smallvec::SmallVec;

use super::Translator;
use super::registers::{Parts, parts_of};
use crate::target::isa::{self, Class, ConstantKind};
use crate::target::mir::{Encoding, File, Inst, Operand, Reg};
use crate::target::subtarget::Feature;

/// The constant bus of one instruction.
struct Bus {
    places: usize,
    has_literal_room: bool,
    reads: SmallVec<[BusRead; 2]>,
}

/// A scalar source that the instruction reads over the constant bus.
struct BusRead {
    source: Operand,
    /// The operand that replaces it: itself, or the SGPR that a constant was copied to.
    placed: Operand,
}

/// A source that needs a place on the bus. These sort by priority, highest first. A source that
/// already has a copy in VGPRs comes last, since it can do without.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    is_in_vgprs: bool,
    need: Need,
    /// A pair would take two copies.
    is_single: bool,
    index: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// A mask or a lane number, which no VGPR can stand for.
    Fixed,
    Register,
    Constant,
}

/// Whether a vector instruction reads nothing but VGPRs and at most one other register.
fn is_plainly_legal(inst: &Inst) -> bool {
    let mut others = inst.uses.iter().filter(|source| !source.is_vector());
    matches!((others.next(), others.next()), (None, _) | (Some(Operand::Reg(_)), None))
}

impl Translator<'_> {
    pub(super) fn legalize_operands(&mut self, inst: &mut Inst) {
        if inst.opcode.format().is_salu() {
            self.keep_one_literal(inst);
        } else if !is_plainly_legal(inst) && !self.takes_literal_in_short_form(inst) {
            self.fit_constant_bus(inst);
        }
    }

    fn constant_kind(&self, inst: &Inst, index: usize) -> Option<ConstantKind> {
        inst.constant_kind(index, self.subtarget)
            .filter(|_| inst.source_class(index) != Class::Immediate)
    }

    fn source_parts(&self, inst: &Inst, index: usize) -> Parts {
        let count = inst.source_type(index).registers(self.subtarget);
        match inst.uses[index] {
            Operand::Reg(reg) => parts_of(reg),
            Operand::Constant(bits) => (0..count)
                .map(|half| Operand::Constant(bits >> (32 * half) & 0xffff_ffff))
                .collect(),
            other => Parts::from_slice(&[other]),
        }
    }

    pub(super) fn move_source(&mut self, inst: &mut Inst, index: usize, file: File) {
        let parts = self.source_parts(inst, index);
        inst.uses[index] = self.in_file(&parts, file).into();
    }

    fn keep_one_literal(&mut self, inst: &mut Inst) {
        let mut literal = None;
        for index in 0..inst.uses.len() {
            match self.constant_kind(inst, index) {
                None | Some(ConstantKind::Inline) => {}
                Some(ConstantKind::Literal)
                    if *literal.get_or_insert(inst.uses[index]) == inst.uses[index] => {}
                Some(_) => self.move_source(inst, index, File::VirtualSgpr),
            }
        }
    }

    /// Tries to keep a literal in the instruction, and says whether that worked. Before gfx10 only
    /// the 32-bit encodings hold a literal, and then every other source must be a VGPR.
    fn takes_literal_in_short_form(&mut self, inst: &mut Inst) -> bool {
        let (opcode, modifiers) = (inst.opcode, inst.modifiers);
        let is_plain = modifiers.neg | modifiers.abs == 0
            && !modifiers.clamp
            && modifiers.encoding == Encoding::Any;
        let is_mad = opcode == isa::v_mad_f32::OPCODE;
        let has_form = is_mad || (opcode.has_e32(self.subtarget) && inst.uses.len() <= 2);
        if self.subtarget.has(Feature::Vop3Literal) || !is_plain || !has_form {
            return false;
        }
        let is_literal =
            |&index: &usize| self.constant_kind(inst, index) == Some(ConstantKind::Literal);
        let Some(mut literal) = (0..inst.uses.len()).find(is_literal) else { return false };
        if literal == 1 && inst.commute(self.subtarget) {
            literal = 0;
        }
        let others = (0..inst.uses.len()).filter(|&index| index != literal);
        if (literal != 0 && !is_mad)
            || others.clone().any(|index| inst.source_class(index) == Class::Scalar)
        {
            return false;
        }
        // Beside a literal addend, one factor may be an inline constant.
        let is_inline =
            |&index: &usize| self.constant_kind(inst, index) == Some(ConstantKind::Inline);
        let inline = others.clone().find(is_inline).filter(|_| is_mad && literal == 2);
        for index in others.filter(|&index| Some(index) != inline) {
            self.move_source(inst, index, File::VirtualVgpr);
        }
        if opcode.writes_carry() || opcode.result_class() == Class::Mask {
            // The mask will have to be `vcc`.
            inst.modifiers.encoding = Encoding::E32;
        }
        true
    }

    /// The sources that need a place on the constant bus. If they do not all fit, they are sorted
    /// by priority.
    fn bus_claims(&mut self, inst: &Inst, bus: &Bus) -> SmallVec<[Claim; 4]> {
        let mut claims = SmallVec::<[Claim; 4]>::new();
        for index in 0..inst.uses.len() {
            let need = match self.constant_kind(inst, index) {
                Some(ConstantKind::Inline) => continue,
                None if !inst.uses[index].reg().is_some_and(Reg::is_scalar) => continue,
                _ if inst.source_class(index) != Class::Any => Need::Fixed,
                Some(_) => Need::Constant,
                None => Need::Register,
            };
            let is_single = inst.uses[index].reg().is_none_or(|reg| reg.count == 1);
            claims.push(Claim { is_in_vgprs: false, need, is_single, index });
        }
        let has_constant = || claims.iter().any(|claim| claim.need == Need::Constant);
        if claims.len() > bus.places || (!bus.has_literal_room && has_constant()) {
            for claim in claims.iter_mut().filter(|claim| claim.need != Need::Fixed) {
                let parts = self.source_parts(inst, claim.index);
                claim.is_in_vgprs = self.shared_copy(&parts, File::VirtualVgpr).is_some();
            }
            claims.sort_unstable();
        }
        claims
    }

    /// Each different SGPR or literal takes one place on the bus. The rest move to VGPRs.
    fn fit_constant_bus(&mut self, inst: &mut Inst) {
        let mut bus = Bus {
            places: inst.opcode.constant_bus_limit(self.subtarget) as usize,
            has_literal_room: self.subtarget.has(Feature::Vop3Literal)
                && inst.opcode.takes_literal()
                && !matches!(inst.modifiers.encoding, Encoding::Sdwa(_)),
            reads: SmallVec::new(),
        };
        for Claim { is_in_vgprs, need, index, .. } in self.bus_claims(inst, &bus) {
            let (source, kind) = (inst.uses[index], self.constant_kind(inst, index));
            // The same constant may be read as 32 bits and as 64. A place is shared only at the
            // right width.
            let fits = |placed: Operand| match placed {
                Operand::Reg(reg) if kind.is_some() => {
                    reg.count == inst.source_type(index).registers(self.subtarget)
                }
                _ => kind != Some(ConstantKind::TooWide),
            };
            let shared = bus.reads.iter().find(|it| it.source == source && fits(it.placed));
            let is_full = bus.reads.len() >= bus.places;
            let stays_literal = kind == Some(ConstantKind::Literal) && bus.has_literal_room;
            let needs_copy = kind.is_some() && !stays_literal;
            if let Some(read) = shared {
                inst.uses[index] = read.placed;
            } else if is_full && need == Need::Fixed {
                // Only `v_writelane_b32` has two scalar sources, and `m0` may be its lane.
                self.emit(Inst::copy(Reg::M0, source));
                inst.uses[index] = Reg::M0.into();
            } else if is_full || (needs_copy && is_in_vgprs) {
                self.move_source(inst, index, File::VirtualVgpr);
            } else {
                if needs_copy {
                    self.move_source(inst, index, File::VirtualSgpr);
                }
                bus.has_literal_room &= !stays_literal;
                bus.reads.push(BusRead { source, placed: inst.uses[index] });
            }
        }
    }
}
