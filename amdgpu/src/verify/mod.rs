//! The machine verifier. It takes a function and a subtarget, and gives the first instruction that
//! the chip cannot run, with the reason. It knows the instruction table and the chip, and nothing
//! of the passes.

mod allocation;
mod alu;
mod forms;
mod matrix;
mod memory;

pub(crate) use self::allocation::Original;
use crate::emit::print::Printer;
use crate::target::isa::{self, Behaviour, Branch, Format, Opcode};
use crate::target::mir::{Encoding, File, Function, Inst, Operand, Reg};
use crate::target::subtarget::{Feature, Subtarget};

/// An instruction that the chip cannot run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{instruction}` in block {block} is illegal on {chip}: {cause}")]
#[non_exhaustive]
pub(crate) struct VerifyError {
    /// The number of its block.
    pub block: usize,
    /// Its text.
    pub instruction: String,
    /// The chip.
    pub chip: &'static str,
    /// What is wrong with it.
    pub cause: &'static str,
}

/// Success, or the cause of a failure.
type Verdict = Result<(), &'static str>;

#[inline]
fn require(holds: bool, cause: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(cause) }
}

/// Checks machine code at any stage. What allocation has yet to settle is given the benefit of the
/// doubt: a virtual register may be tied, aligned, or `vcc`.
pub(crate) fn verify(function: &Function, subtarget: &Subtarget) -> Result<(), VerifyError> {
    Verifier { function, subtarget, is_allocated: false }.run()
}

/// Checks machine code that is about to be printed.
pub(crate) fn verify_allocated(
    function: &Function,
    subtarget: &Subtarget,
) -> Result<(), VerifyError> {
    Verifier { function, subtarget, is_allocated: true }.run()
}

/// Checks one instruction on physical registers, apart from the targets of branches.
pub(crate) fn verify_alone(inst: &Inst, subtarget: &Subtarget) -> Verdict {
    let verifier = Verifier { function: &Function::default(), subtarget, is_allocated: true };
    let is_local = |source: &Operand| !matches!(source, Operand::Block(_) | Operand::Symbol { .. });
    if inst.uses.iter().all(is_local) { verifier.instruction(inst) } else { Ok(()) }
}

/// Checks only that an instruction has operands of the number, kinds and sizes that its row says.
pub(crate) fn check_shape(inst: &Inst, subtarget: &Subtarget) -> Verdict {
    require(inst.opcode.exists_on(subtarget), "the chip lacks this instruction")?;
    match inst.opcode.format() {
        Format::Pseudo => pseudo(inst),
        Format::Sopp => control(inst, subtarget),
        Format::Export => export_shape(inst),
        _ if let Some(shape) = inst.opcode.matrix() => matrix::shape(inst, shape, subtarget),
        format if format.is_memory() => memory::shape(inst, subtarget),
        _ => alu::shape(inst, subtarget),
    }
}

struct Verifier<'a> {
    function: &'a Function,
    subtarget: &'a Subtarget,
    is_allocated: bool,
}

impl Verifier<'_> {
    fn run(&self) -> Result<(), VerifyError> {
        for (index, block) in self.function.blocks.iter().enumerate() {
            let mut previous = None;
            for inst in &block.insts {
                self.placement(previous, inst)
                    .and_then(|()| self.instruction(inst))
                    .map_err(|cause| self.error(index, inst, cause))?;
                previous = Some(inst);
            }
        }
        Ok(())
    }

    #[cold]
    fn error(&self, block: usize, inst: &Inst, cause: &'static str) -> VerifyError {
        let mut printer = Printer::new("", &self.function.symbols, self.subtarget);
        printer.instruction(inst);
        VerifyError { block, instruction: printer.out.0, chip: self.subtarget.name(), cause }
    }

    #[inline]
    fn placement(&self, previous: Option<&Inst>, inst: &Inst) -> Verdict {
        let Some(previous) = previous else { return Ok(()) };
        require(!previous.opcode.ends_flow(), "it follows the end of its block")?;
        let is_terminator = inst.target().is_some() || inst.opcode.ends_flow();
        require(previous.target().is_none() || is_terminator, "it follows a branch in its block")
    }

    fn instruction(&self, inst: &Inst) -> Verdict {
        let format = inst.opcode.format();
        if format.is_valu() && format != Format::Matrix && inst.modifiers.encoding == Encoding::Any
        {
            check_shape(inst, self.subtarget)?;
            let verdicts = forms::of(inst, self.subtarget).map(|form| self.instruction(&form));
            return verdicts.reduce(|first, other| other.or(first)).unwrap_or(Ok(()));
        }
        check_shape(inst, self.subtarget)?;
        let needs_alignment = format != Format::Pseudo;
        for &def in &inst.defs {
            self.register(def, needs_alignment)?;
        }
        for &source in &inst.uses {
            match source {
                Operand::Reg(reg) => self.register(reg, needs_alignment)?,
                Operand::Block(block) => {
                    require(block.index() < self.function.blocks.len(), "no such block")?
                }
                Operand::Symbol { symbol, .. } => {
                    require((symbol.0 as usize) < self.function.symbols.len(), "no such symbol")?;
                }
                Operand::Off | Operand::Constant(_) => {}
            }
        }
        if let Some(&def) = inst.defs.first().filter(|def| !def.is_virtual()) {
            if let Some(tied) = inst.tied_use().map(|index| inst.uses[index].reg()) {
                let agrees =
                    tied.is_some_and(|tied| tied.is_virtual() || tied.unit(0) == def.unit(0));
                require(agrees, "its tied source is not its destination")?;
            }
            let is_swapped = || inst.used_regs().eq(inst.defs.iter().rev().copied());
            require(
                !inst.opcode.has(isa::Traits::SWAPS) || is_swapped(),
                "it must write the registers that it reads",
            )?;
            let overlaps = inst.clobbers_early(self.subtarget)
                && !matches!(format, Format::Smem | Format::Matrix)
                && inst.used_regs().any(|reg| reg.overlaps(def));
            require(!overlaps, "its destination overlaps a source")?;
        }
        match format {
            Format::Export => export_limits(inst, self.subtarget),
            Format::Matrix => Ok(()),
            _ if format.is_memory() => memory::limits(inst, self.subtarget),
            _ if format.is_valu() => alu::vector_limits(inst, self.subtarget),
            _ if format.is_salu() => alu::scalar_limits(inst, self.subtarget),
            _ => Ok(()),
        }
    }

    #[inline]
    fn register(&self, reg: Reg, needs_alignment: bool) -> Verdict {
        match reg {
            Reg { file: File::Vgpr, index: ..256, count: 1 } => Ok(()),
            _ => self.other_register(reg, needs_alignment),
        }
    }

    fn other_register(&self, reg: Reg, needs_alignment: bool) -> Verdict {
        let has = |feature| self.subtarget.has(feature);
        let exists = match reg.file {
            File::Vgpr if reg.is_accumulator() => has(Feature::Accumulators) && reg.end() <= 512,
            File::Vgpr => reg.end() <= 256,
            File::Sgpr if !reg.is_special() => reg.end() <= self.subtarget.sgpr_limit(),
            File::Sgpr if reg.is_null() => has(Feature::NullRegister),
            File::Sgpr if reg == Reg::SHARED_BASE || reg == Reg::PRIVATE_BASE => {
                has(Feature::ApertureRegisters)
            }
            File::Sgpr => {
                let within = |whole: Reg| whole.index <= reg.index && reg.end() <= whole.end();
                [Reg::VCC, Reg::EXEC, Reg::M0, Reg::TTMP2].into_iter().any(within)
                    || [Reg::TTMP7, Reg::TTMP8, Reg::TTMP9].contains(&reg)
                        && has(Feature::ArchitectedSgprs)
                    || within(Reg::FLAT_SCRATCH) && has(Feature::FlatScratchRegister)
            }
            File::Scc => true,
            _ => return require(!self.is_allocated, "it still has a virtual register"),
        };
        require(exists && reg.count > 0, "the chip has no such register")?;
        require(
            !needs_alignment || reg.index & (reg.alignment(self.subtarget) - 1) == 0,
            if reg.is_scalar() {
                "a tuple of SGPRs is misaligned"
            } else {
                "a tuple of VGPRs is misaligned"
            },
        )
    }
}

fn pseudo(inst: &Inst) -> Verdict {
    const ORDERS: [Opcode; 2] = [isa::memory_fence::OPCODE, isa::track_copies::OPCODE];
    const TRAPS: [Opcode; 2] = [isa::pseudo_trap::OPCODE, isa::pseudo_end_wave::OPCODE];
    match (&inst.defs[..], &inst.uses[..]) {
        (&[to], &[from]) if inst.opcode == Opcode::COPY => {
            require(Inst::can_copy(to, from), "no move copies that source to that destination")
        }
        (&[], &[Operand::Constant(_)]) if ORDERS.contains(&inst.opcode) => Ok(()),
        (&[], &[]) if TRAPS.contains(&inst.opcode) => Ok(()),
        (&[], &[Operand::Reg(queue)]) if inst.opcode == isa::pseudo_trap_with_queue::OPCODE => {
            require(!queue.is_vector() && queue.count == 2, "the queue must be in two SGPRs")
        }
        _ => {
            let takes_any =
                inst.opcode == Opcode::UNDEF || inst.opcode.is_site() || inst.opcode.ends_flow();
            require(takes_any, "it has the wrong operands")
        }
    }
}

fn control(inst: &Inst, subtarget: &Subtarget) -> Verdict {
    let fits = match (inst.opcode.behaviour(), &inst.uses[..]) {
        (Behaviour::Branch(Branch::Always), [Operand::Block(_)]) => true,
        (Behaviour::Branch(condition), &[Operand::Block(_), Operand::Reg(reg)]) => {
            match condition {
                Branch::Always => false,
                Branch::Scc(_) => reg.is_scc(),
                Branch::Vcc(_) => reg == Reg::vcc(subtarget) || reg.file == File::VirtualSgpr,
                Branch::Exec(_) => reg == Reg::exec(subtarget),
            }
        }
        (Behaviour::Branch(_), _) => false,
        (_, uses) => {
            uses.len() == inst.opcode.arity() && uses.iter().all(|one| one.constant().is_some())
        }
    };
    require(fits && inst.defs.is_empty(), "it has the wrong operands")
}

fn export_shape(inst: &Inst) -> Verdict {
    let is_source = |source: &Operand| match *source {
        Operand::Reg(reg) => reg.is_vector() && reg.count == 1,
        other => other == Operand::Off,
    };
    require(inst.uses.len() == 4 && inst.uses.iter().all(is_source), "it takes four VGPRs or `off`")
}

fn export_limits(inst: &Inst, subtarget: &Subtarget) -> Verdict {
    let (export, has) = (inst.modifiers.export, |feature| subtarget.has(feature));
    require(
        !export.compressed || has(Feature::CompressedExport),
        "the chip has no compressed exports",
    )?;
    let exists = match export.target {
        0..=8 | 12..=15 => true,
        9 => has(Feature::NullExport),
        16 => has(Feature::FifthPositionExport),
        20 => has(Feature::PrimitiveExport),
        32..=63 => has(Feature::ParameterExports),
        _ => false,
    };
    require(exists, "the chip has no such export target")
}
