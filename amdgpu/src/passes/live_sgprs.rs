//! Liveness of physical SGPRs and `scc`. It takes allocated machine code, and gives the set that is
//! live at the end of each block. The clean-up after allocation uses it to tell whether a mask is
//! still needed.

use crate::target::mir::units;
use crate::target::mir::{BlockId, File, Function, Inst, Reg};

/// A set of physical SGPRs, and `scc`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Sgprs(u128);

/// No register has this number, so it stands for `scc`.
const SCC_BIT: u32 = Reg::M0.index + 1;
/// The analysis gives no answer if it has not settled after this many sweeps, as in very deep
/// loops.
const MAX_SWEEPS: usize = 12;

impl Sgprs {
    #[inline]
    fn of(reg: Reg) -> Sgprs {
        Sgprs(match reg.file {
            File::Sgpr => ((1 << units(reg).len()) - 1) << reg.index,
            File::Scc => 1 << SCC_BIT,
            _ => 0,
        })
    }

    /// Whether it has any part of a register.
    pub(super) fn meets(self, reg: Reg) -> bool {
        self.0 & Sgprs::of(reg).0 != 0
    }

    pub(super) fn with(self, regs: impl IntoIterator<Item = Reg>) -> Sgprs {
        let scalars = regs.into_iter().filter(|reg| !reg.is_vector());
        Sgprs(scalars.fold(self.0, |all, reg| all | Sgprs::of(reg).0))
    }

    pub(super) fn without(self, regs: &[Reg]) -> Sgprs {
        Sgprs(self.0 & !Sgprs::default().with(regs.iter().copied()).0)
    }

    /// What is live before an instruction, if this is live after it.
    #[inline]
    pub(super) fn before(self, inst: &Inst) -> Sgprs {
        self.without(&inst.defs).with(inst.used_regs())
    }
}

/// By block. There is no answer for very deep loops.
pub(super) fn at_block_ends(function: &Function) -> Option<Vec<Sgprs>> {
    let summary = |insts: &[Inst]| {
        let step = |(read, written): (Sgprs, Sgprs), inst: &Inst| {
            (read.before(inst), written.with(inst.defs.iter().copied()))
        };
        insts.iter().rev().fold(Default::default(), step)
    };
    let (mut at_start, written): (Vec<Sgprs>, Vec<Sgprs>) =
        function.blocks.iter().map(|block| summary(&block.insts)).unzip();
    let edges: Vec<(usize, usize)> = (0..at_start.len())
        .rev()
        .flat_map(|from| {
            function.successors(BlockId(from as u32)).map(move |to| (from, to.index()))
        })
        .collect();
    let mut at_end = vec![Sgprs::default(); at_start.len()];
    for _ in 0..MAX_SWEEPS {
        let mut has_changed = false;
        for &(from, to) in &edges {
            let new = at_start[to].0 & !at_end[from].0;
            at_end[from].0 |= new;
            at_start[from].0 |= new & !written[from].0;
            has_changed |= new != 0;
        }
        if !has_changed {
            return Some(at_end);
        }
    }
    None
}
