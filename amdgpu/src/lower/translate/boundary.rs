//! Translates a function's entry and return. On entry it copies the parameters out of the physical
//! registers that the ABI names, and on return it copies the results into theirs.

use eggfold_engine::ir::ValueId;

use super::Translator;
use crate::lower::prepare::Source;
use crate::target::abi::convention::{RETURN_ADDRESS, scratch_resource};
use crate::target::abi::{Kind, WORKITEM_ID_BITS};
use crate::target::isa::{self, Format, Opcode};
use crate::target::mir::{File, Inst, Operand, Reg};
use crate::target::ops::pseudo::Pseudo;
use crate::target::subtarget::Feature;

impl Translator<'_> {
    pub(super) fn scratch_resource(&self) -> Reg {
        scratch_resource(self.layout)
    }

    pub(super) fn enter_function(&mut self) {
        let prepared = &self.selected.prepared;
        self.layout.prologue().into_iter().for_each(|inst| self.emit(inst));
        let mut packed = None;
        for (index, &source) in prepared.params.iter().enumerate() {
            let (from, shift) = match source {
                Source::Fixed(register) => (register.physical(), None),
                Source::Argument(dword) => {
                    self.receive_argument(ValueId::new(index), dword);
                    continue;
                }
                Source::Input(input) if let Some(at) = self.layout.location(input) => {
                    (at.reg, at.shift)
                }
                Source::Input(input) => unreachable!("{input:?} is used but not preloaded"),
            };
            // Packed ids share a register, and so its copy.
            let mut reg = packed.filter(|_| shift.is_some()).unwrap_or_else(|| {
                let file = if from.is_vector() { File::VirtualVgpr } else { File::VirtualSgpr };
                let copy = self.fresh(file, from.count);
                self.emit(Inst::copy(copy, from));
                copy
            });
            packed = shift.map(|_| reg).or(packed);
            if let Some(shift) = shift {
                reg = self.operate(
                    isa::v_bfe_u32::OPCODE,
                    &[
                        reg.into(),
                        Operand::Constant(shift.into()),
                        Operand::Constant(WORKITEM_ID_BITS.into()),
                    ],
                );
            }
            self.hold(ValueId::new(index), reg);
        }
        let is_lds = |op| {
            Opcode::of(op).is_some_and(|opcode| opcode.format() == Format::Ds)
                || Pseudo::of(op) == Some(Pseudo::LocalPair)
        };
        if self.subtarget.has(Feature::LdsLimitInM0)
            && self.body.values.iter().filter_map(|value| value.op()).any(is_lds)
        {
            self.lift_lds_limit();
        }
    }

    /// The other inputs may have left no SGPR for a dword that was to be preloaded.
    fn receive_argument(&mut self, param: ValueId, dword: u8) {
        let (preloaded, reg) = (self.layout.arguments(), self.fresh(File::VirtualSgpr, 1));
        self.emit(match dword < preloaded.count {
            true => Inst::copy(reg, preloaded.unit(dword.into())),
            false => self.layout.argument_load(reg, dword.into()),
        });
        self.hold(param, reg);
    }

    /// Some chips check each LDS address against `m0`. This turns the check off by setting `m0` to
    /// all ones, which must hold wherever an LDS access may follow.
    pub(super) fn lift_lds_limit(&mut self) {
        if self.subtarget.has(Feature::LdsLimitInM0) {
            self.emit(Inst::copy(Reg::M0, Operand::Constant(u32::MAX.into())));
        }
    }

    /// Puts the results in their registers, and gives the instruction that ends the function.
    pub(super) fn leave_function(&mut self, results: &[ValueId]) -> Inst {
        let prepared = &self.selected.prepared;
        let mut end = match prepared.description.kind {
            Kind::Callable => Inst::new(isa::s_setpc_b64::OPCODE, &[], &[RETURN_ADDRESS.into()]),
            _ if results.is_empty() => Inst::new(isa::s_endpgm::OPCODE, &[], &[]),
            _ => Inst::new(isa::pseudo_shader_return::OPCODE, &[], &[]),
        };
        let values: Vec<Operand> = results.iter().map(|&result| self.parts(result)[0]).collect();
        for (value, &register) in values.into_iter().zip(&prepared.results) {
            self.copy_unit(register.physical(), value);
            end.uses.push(register.physical().into());
        }
        end
    }
}
