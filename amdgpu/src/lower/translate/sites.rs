//! Translates calls and inline assembly. It takes a site, copies its inputs to where its constraints
//! want them, and emits the pseudo instruction that stands for it until registers are allocated.

use eggfold_engine::ir::{Kind, ValueId};

use super::Translator;
use super::registers::{Parts, parts_of};
use crate::target::isa;
use crate::target::mir::{Bank, Constraint, Content, File, Inst, Operand, Reg};

/// Joins single registers into runs, and leaves out those that are among `defs`.
fn runs(clobbers: &[Reg], defs: &[Reg]) -> Vec<Reg> {
    let mut runs: Vec<Reg> =
        clobbers.iter().copied().filter(|it| !defs.iter().any(|def| def.overlaps(*it))).collect();
    runs.sort_unstable();
    runs.dedup();
    runs.dedup_by(|next, run| {
        let kind = |reg: &Reg| (reg.file, reg.is_special(), reg.is_accumulator());
        let follows = kind(run) == kind(next) && run.end() == next.index && run.count < 32;
        run.count += u8::from(follows);
        follows
    });
    runs
}

impl Translator<'_> {
    pub(super) fn site(&mut self, id: ValueId) {
        let operands = &self.body[id].operands;
        let number = self.immediate(operands[0]) as usize;
        let site = &self.selected.prepared.sites[number];
        let opcode = match site.content {
            Content::Call { .. } => isa::pseudo_call::OPCODE,
            Content::Assembly { clobbers_early: true, .. } => isa::pseudo_early_assembly::OPCODE,
            Content::Assembly { .. } => isa::pseudo_assembly::OPCODE,
        };
        let mut inst = Inst::new(opcode, &[], &[]);
        inst.modifiers.offset = number as i32;
        for &output in &site.outputs {
            inst.defs.push(match output {
                Constraint::Any(bank, count) => self.fresh(bank.virtual_file(), count),
                Constraint::Fixed(reg) => reg,
                Constraint::Tied(_) => unreachable!("only inputs are tied"),
            });
        }
        let parts: Parts = operands[1..].iter().flat_map(|&operand| self.parts(operand)).collect();
        let (mut rest, mut copies) = (&parts[..], Vec::new());
        for &input in &site.inputs {
            let mut take = |count: u8| rest.split_off(..usize::from(count)).unwrap_or_default();
            let reg = match input {
                Constraint::Any(bank, count) => {
                    inst.uses.push(self.in_file(take(count), bank.virtual_file()).into());
                    continue;
                }
                Constraint::Fixed(reg) => reg,
                Constraint::Tied(output) => inst.defs[output],
            };
            for (offset, &part) in (0..).zip(take(reg.count)) {
                let part = match reg.is_accumulator() {
                    true => self.in_file(&[part], File::VirtualVgpr).into(),
                    false => part,
                };
                copies.push((reg.unit(offset), part));
            }
            inst.uses.push(reg.into());
        }
        // These come last, so that the physical registers are taken for as short a time as can be.
        copies.into_iter().for_each(|(to, from)| self.copy_unit(to, from));
        if let Content::Call { has_dynamic_stack } = site.content {
            if !has_dynamic_stack {
                inst.uses.insert(1, Operand::Off);
            }
            // Copying again is cheaper than keeping a copy through a call.
            self.copies.clear();
        }
        let outputs = inst.defs.clone();
        inst.defs.extend(runs(&site.clobbers, &outputs).into_iter().chain([Reg::SCC]));
        self.emit(inst);
        self.held[id.index()] =
            outputs.into_iter().flat_map(|reg| parts_of(self.in_virtual(reg))).collect();
        self.lift_lds_limit();
    }

    fn in_virtual(&mut self, reg: Reg) -> Reg {
        let Some(bank) = Bank::of(reg).filter(|_| !reg.is_virtual()) else { return reg };
        let copy = self.fresh(bank.virtual_file(), reg.count);
        self.emit(Inst::copy(copy, reg));
        copy
    }

    /// One output of a site.
    pub(super) fn output(&mut self, id: ValueId) {
        let value = &self.body[id];
        let Kind::ExtractValue(path) = &value.kind else { return };
        let all = &self.held[value.operands[0].index()][path[0] as usize..];
        self.held[id.index()] = all[..self.registers(value.ty).into()].into();
    }
}
