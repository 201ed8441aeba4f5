//! Lays a function before and after allocation side by side.
//!
//! It takes both versions, and gives for each block a list of steps that each concern one dword. On
//! the way it checks what one instruction can show: that it is the original one, that its tuples are
//! aligned, and that it writes only registers which it may.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Finding;
use crate::target::abi::Banks;
use crate::target::abi::convention::RETURN_ADDRESS;
use crate::target::isa::{self, Behaviour, Format, Opcode};
use crate::target::mir::{Bank, Function, Inst, Operand, PerBank, Policy, Reg, RegisterSet};
use crate::target::subtarget::Subtarget;

/// The position of an allocated instruction.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) block: u32,
    pub(super) index: u32,
}

/// One dword of storage in the allocated code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    Reg(Reg),
    /// The spill slot at this offset in the frame.
    Slot(u32),
}

/// A cell, or one lane of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) cell: Cell,
    pub(super) lane: Option<u8>,
}

impl Place {
    pub(super) fn whole(cell: Cell) -> Place {
        Place { cell, lane: None }
    }

    fn of(reg: Reg) -> Place {
        Place::whole(Cell::Reg(reg))
    }
}

/// What a copy reads. `T` is a register in the original code, and a place in the allocated code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Content<T> {
    In(T),
    Constant(u32),
    /// Arbitrary bits.
    Undefined,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// An instruction reads a register in the original code, and a place in the allocated code.
    Read(Reg, Place, Site),
    /// An instruction writes the same new value to both.
    Write(Reg, Place),
    /// A copy in the original code.
    Rename(Reg, Content<Reg>),
    /// A copy, spill or reload in the allocated code.
    Move(Place, Content<Place>),
}

type Verdict<T = ()> = Result<T, &'static str>;

const NOT_ORIGINAL: &str = "it is not the instruction that stood here";
const NOT_SPILL_CODE: &str = "it is neither an original instruction nor spill code";

pub(super) fn dwords(reg: Reg) -> impl DoubleEndedIterator<Item = Reg> {
    (0..u32::from(reg.count)).map(move |offset| reg.unit(offset))
}

/// A name for the value that a physical register has on entry. No instruction writes it.
fn on_entry(reg: Reg) -> Reg {
    Reg { count: 0, ..reg }
}

/// Whether an instruction makes no new value, so that the allocator may drop it or add it.
fn is_copy(inst: &Inst) -> bool {
    inst.opcode == Opcode::UNDEF
        || inst.opcode == Opcode::COPY
            && match inst.uses[0] {
                Operand::Reg(from) => from.is_scc() == inst.defs[0].is_scc(),
                Operand::Constant(_) => !inst.defs[0].is_scc(),
                _ => false,
            }
}

/// The dwords of a copy, in an order in which none overwrites the source of a later one.
fn copied_dwords(inst: &Inst) -> impl Iterator<Item = (Reg, Content<Reg>)> {
    let (to, from) = (inst.defs[0], inst.uses.first().copied().unwrap_or_default());
    let (count, goes_up) = (u32::from(to.count), from.reg().is_some_and(|it| it.index < to.index));
    (0..count).map(move |step| {
        let offset = if goes_up { count - 1 - step } else { step };
        let content = match from {
            Operand::Reg(from) => Content::In(from.unit(offset)),
            Operand::Constant(bits) => Content::Constant(bits.unbounded_shr(32 * offset) as u32),
            _ => Content::Undefined,
        };
        (to.unit(offset), content)
    })
}

pub(super) struct Pairing<'a> {
    original: &'a Function,
    banks: &'a Banks,
    subtarget: &'a Subtarget,
    /// The part of the frame that is for spill slots.
    slots: Range<u32>,
    assignable: PerBank<RegisterSet>,
    /// The physical registers that the original code writes itself, and `exec`.
    fixed: FxHashSet<Reg>,
    /// The registers in which spill code has put an offset into the frame, since the last original
    /// instruction.
    offsets: FxHashMap<Reg, u32>,
    /// The value that spill code has given `exec` for the time being.
    forced_exec: Option<u64>,
    /// The registers that the allocated code writes as wholes, and that its caller expects it to keep.
    kept: Vec<Reg>,
    steps: Vec<Step>,
}

impl<'a> Pairing<'a> {
    pub(super) fn new(
        original: &'a Function,
        banks: &'a Banks,
        slots: Range<u32>,
        subtarget: &'a Subtarget,
    ) -> Pairing<'a> {
        let defs = original.blocks.iter().flat_map(|it| &it.insts).flat_map(|inst| &inst.defs);
        let fixed = defs.copied().filter(|def| !def.is_virtual()).chain([Reg::EXEC]);
        Pairing {
            original,
            banks,
            subtarget,
            slots,
            assignable: PerBank::new(|bank| banks[bank].assignable()),
            fixed: fixed.flat_map(dwords).collect(),
            offsets: FxHashMap::default(),
            forced_exec: None,
            kept: Vec::new(),
            steps: Vec::new(),
        }
    }

    /// By block: its steps, in the order in which they run.
    pub(super) fn steps(mut self, allocated: &Function) -> Finding<Vec<Vec<Step>>> {
        if allocated.blocks.len() != self.original.blocks.len() {
            return Err((Site { block: 0, index: 0 }, "the number of blocks has changed"));
        }
        self.kept = self.kept_registers(allocated);
        let blocks = (0..).zip(self.original.blocks.iter().zip(&allocated.blocks));
        blocks.map(|(block, (old, new))| self.block(block, &old.insts, &new.insts)).collect()
    }

    fn kept_registers(&self, allocated: &Function) -> Vec<Reg> {
        let insts = || allocated.blocks.iter().flat_map(|block| &block.insts);
        let is_divider = |inst: &&Inst| {
            inst.opcode == isa::v_writelane_b32::OPCODE
                && !inst.modifiers.policy.has(Policy::ORIGINAL)
        };
        let divided: FxHashSet<Reg> = insts().filter(is_divider).map(|inst| inst.defs[0]).collect();
        let is_kept = |reg: &Reg| {
            Bank::of(*reg).is_some_and(|bank| !self.banks[bank].call_clobbered.contains(reg.index))
                && !(reg.is_special() || reg.is_accumulator() || divided.contains(reg))
        };
        let written = insts().flat_map(|inst| &inst.defs).copied().flat_map(dwords);
        written.filter(is_kept).collect::<BTreeSet<Reg>>().into_iter().collect()
    }

    fn block(&mut self, block: u32, old: &[Inst], new: &[Inst]) -> Finding<Vec<Step>> {
        let mut old = old.iter();
        for (index, inst) in (0..).zip(new) {
            let site = Site { block, index };
            let verdict = if is_copy(inst) {
                self.copy(inst);
                Ok(())
            } else if inst.modifiers.policy.has(Policy::ORIGINAL) {
                let twin = self.past_copies(&mut old).ok_or(NOT_ORIGINAL);
                twin.and_then(|twin| self.pair(twin, inst, site))
            } else {
                self.spill_code(inst)
            };
            verdict.and_then(|()| self.check_registers(inst)).map_err(|cause| (site, cause))?;
        }
        let end = Site { block, index: new.len().saturating_sub(1) as u32 };
        if self.past_copies(&mut old).is_some() {
            return Err((end, "an instruction after it is missing"));
        }
        self.settle(end);
        Ok(std::mem::take(&mut self.steps))
    }

    /// The next original instruction that is no copy.
    fn past_copies<'i>(&mut self, old: &mut impl Iterator<Item = &'i Inst>) -> Option<&'i Inst> {
        for inst in old {
            if !is_copy(inst) {
                return Some(inst);
            }
            self.steps.extend(copied_dwords(inst).map(|(to, from)| Step::Rename(to, from)));
        }
        None
    }

    /// Ends a run of copies and spill code, which must have left `exec` as the original code has it.
    fn settle(&mut self, site: Site) {
        self.offsets.clear();
        self.forced_exec = None;
        let exec = dwords(Reg::exec(self.subtarget));
        self.steps.extend(exec.map(|half| Step::Read(half, Place::of(half), site)));
    }

    fn pair(&mut self, old: &Inst, new: &Inst, site: Site) -> Verdict {
        let fits = |old: Reg, new: Reg| match Bank::of_virtual(old) {
            Some(bank) => new.file == bank.physical_file() && new.count == old.count,
            None => new == old,
        };
        let is_same = (old.opcode, &old.modifiers) == (new.opcode, &new.modifiers)
            && (old.defs.len(), old.uses.len()) == (new.defs.len(), new.uses.len())
            && old.defs.iter().zip(&new.defs).all(|(&old, &new)| fits(old, new))
            && old.uses.iter().zip(&new.uses).all(|pair| match pair {
                (&Operand::Reg(old), &Operand::Reg(new)) => fits(old, new),
                (old, new) => old == new,
            });
        if !is_same {
            return Err(NOT_ORIGINAL);
        }
        self.settle(site);
        let returns = old.opcode == isa::s_setpc_b64::OPCODE;
        let uses = old.used_regs().flat_map(dwords).zip(new.used_regs().flat_map(dwords));
        let uses = uses.filter(|it| !(returns && it.0.overlaps(RETURN_ADDRESS)));
        self.steps.extend(uses.map(|(old, new)| Step::Read(old, Place::of(new), site)));
        if returns {
            let kept = self.kept.iter().copied().chain(dwords(RETURN_ADDRESS));
            self.steps.extend(kept.map(|reg| Step::Read(on_entry(reg), Place::of(reg), site)));
        } else if old.opcode == isa::pseudo_call::OPCODE {
            let spoilt =
                dwords(RETURN_ADDRESS).map(|it| Step::Move(Place::of(it), Content::Undefined));
            self.steps.extend(spoilt);
        }
        let is_written = |all: &Inst, reg: Reg| all.defs.iter().any(|def| def.overlaps(reg));
        if old
            .late_uses()
            .zip(new.late_uses())
            .any(|it| is_written(new, it.1) && !is_written(old, it.0))
        {
            return Err("it may overwrite a source before it has read it");
        }
        for (&old, &new) in old.defs.iter().zip(&new.defs) {
            let defs = dwords(old).zip(dwords(new));
            self.steps.extend(defs.map(|(old, new)| Step::Write(old, Place::of(new))));
        }
        Ok(())
    }

    fn copy(&mut self, inst: &Inst) {
        if inst.defs[0].overlaps(Reg::EXEC) && !inst.modifiers.policy.has(Policy::ORIGINAL) {
            self.forced_exec = inst.uses.first().and_then(|mask| mask.constant());
        }
        for (to, from) in copied_dwords(inst) {
            self.offsets.remove(&to);
            let from = match from {
                Content::In(from) => Content::In(Place::of(from)),
                Content::Constant(bits) => {
                    self.offsets.insert(to, bits);
                    Content::Constant(bits)
                }
                Content::Undefined => Content::Undefined,
            };
            self.steps.push(Step::Move(Place::of(to), from));
        }
    }

    fn spill_code(&mut self, inst: &Inst) -> Verdict {
        let in_lane = |reg: Reg, lane: u64| Place { cell: Cell::Reg(reg), lane: Some(lane as u8) };
        let (to, from) = match (&inst.defs[..], &inst.uses[..]) {
            (&[to], &[Operand::Reg(from), Operand::Constant(lane)])
                if inst.opcode == isa::v_readlane_b32::OPCODE =>
            {
                (Place::of(to), in_lane(from, lane))
            }
            (&[to], &[Operand::Reg(from), Operand::Constant(lane), _])
                if inst.opcode == isa::v_writelane_b32::OPCODE =>
            {
                (in_lane(to, lane), Place::of(from))
            }
            // Spill code adds a large offset to the stack pointer. On a chip without `scratch_*`
            // instructions, that offset counts the bytes of all lanes.
            (&[sum, scc], &[_, Operand::Constant(bytes)])
                if inst.opcode == isa::s_add_u32::OPCODE =>
            {
                self.offsets.insert(sum, bytes as u32 / self.subtarget.stack_scale());
                self.steps
                    .extend([sum, scc].map(|it| Step::Move(Place::of(it), Content::Undefined)));
                return Ok(());
            }
            _ => self.frame_access(inst)?,
        };
        for def in &inst.defs {
            self.offsets.remove(def);
        }
        self.steps.push(Step::Move(to, Content::In(from)));
        Ok(())
    }

    /// The destination and the source of a spill or a reload.
    fn frame_access(&self, inst: &Inst) -> Verdict<(Place, Place)> {
        if !matches!(inst.opcode.format(), Format::Scratch | Format::Buffer) {
            return Err(NOT_SPILL_CODE);
        }
        let access = inst.access();
        let offset_in = |operand: Operand| self.offsets.get(&operand.reg()?).copied();
        if access.vaddr != Operand::Off && offset_in(access.vaddr).is_none() {
            return Err("its address is not known");
        }
        let parts = [access.vaddr, access.saddr, access.extra].into_iter().filter_map(offset_in);
        let offset = parts.fold(access.offset as u32, u32::wrapping_add);
        if !self.slots.contains(&offset) || !offset.is_multiple_of(4) {
            return Err("its address is not that of a spill slot");
        }
        let lane = match self.forced_exec {
            None | Some(u64::MAX) => None,
            Some(mask) if mask.is_power_of_two() => Some(mask.ilog2() as u8),
            Some(_) => return Err("it runs in the wrong lanes"),
        };
        let (slot, of) =
            (Place { cell: Cell::Slot(offset), lane }, |reg| Place { cell: Cell::Reg(reg), lane });
        match (inst.opcode.behaviour(), access.dst, access.data.reg()) {
            (Behaviour::Load { bytes: 4, .. }, Some(to), None) => Ok((of(to), slot)),
            (Behaviour::Store { bytes: 4, .. }, None, Some(from)) => Ok((slot, of(from))),
            _ => Err(NOT_SPILL_CODE),
        }
    }

    fn check_registers(&self, inst: &Inst) -> Verdict {
        for reg in inst.defs.iter().copied().chain(inst.used_regs()) {
            let alignment = Bank::of(reg).map_or(1, |it| self.banks[it].alignment.of(reg.count));
            if reg.is_virtual() {
                return Err("it still has a virtual register");
            } else if inst.opcode.format() != Format::Pseudo && !reg.index.is_multiple_of(alignment)
            {
                return Err("a tuple is misaligned");
            }
        }
        for (position, &def) in inst.defs.iter().enumerate() {
            let is_free = |reg: Reg| {
                Bank::of(reg).is_none_or(|bank| self.assignable[bank].contains(reg.index))
                    || self.fixed.contains(&reg)
                    || reg.overlaps(RETURN_ADDRESS) && self.banks[Bank::Scalar].makes_calls
                    || reg.is_accumulator()
                        && reg.index
                            < Reg::FIRST_ACCUMULATOR + self.banks[Bank::Vector].accumulators
            };
            if !dwords(def).all(is_free) {
                return Err("it writes a register that the function may not change");
            } else if !def.is_null() && inst.defs[..position].iter().any(|it| it.overlaps(def)) {
                return Err("its results overlap");
            } else if position == 0
                && inst.clobbers_early(self.subtarget)
                && inst.used_regs().any(|source| source.overlaps(def))
            {
                return Err("its result overlaps a source");
            }
        }
        Ok(())
    }
}
