//! Translates branches. It takes a block's terminator and the [plan](crate::lower::flow), and gives
//! the branch instructions and the code that saves, narrows and restores `exec`.

use eggfold_engine::ir::{BlockId, Kind, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Translator;
use super::condition::SccHolds;
use crate::lower::flow::Arrival;
use crate::lower::select::Selected;
use crate::target::isa::{self, Opcode};
use crate::target::mir::{self, Inst, Operand, Reg};

/// The masks that say which lanes wait where.
pub(super) struct Masks {
    /// By block: the blocks that it anchors and in which lanes wait.
    anchored: Vec<SmallVec<[BlockId; 2]>>,
    /// By block: `exec` while it ran.
    saved: Vec<Option<Reg>>,
    /// By block: the lanes that have arrived so far.
    gathered: Vec<Option<Reg>>,
    pub(super) phis: FxHashMap<ValueId, Reg>,
}

impl Masks {
    pub(super) fn new(selected: &Selected) -> Masks {
        let (plan, count) = (&selected.plan, selected.prepared.body.blocks.len());
        let mut anchored = vec![SmallVec::new(); count];
        for &block in
            plan.order.blocks.iter().filter(|&&block| plan.arrival(block) != Arrival::Direct)
        {
            anchored[plan.order.anchor(block).index()].push(block);
        }
        Masks {
            anchored,
            saved: vec![None; count],
            gathered: vec![None; count],
            phis: FxHashMap::default(),
        }
    }
}

/// The code around a block's body. Its branches name blocks of the IR until they are assembled.
#[derive(Default)]
pub(super) struct Exit {
    /// Gives the block its lanes, and skips it if there are none.
    pub(super) head: Vec<Inst>,
    /// Ends the body.
    pub(super) branch: Option<Inst>,
    /// Runs if that branch is not taken.
    pub(super) fallthrough: Vec<Inst>,
    /// Runs if it is taken, when the edge needs code of its own.
    pub(super) taken: Vec<Inst>,
}

impl Translator<'_> {
    fn exec(&self) -> Reg {
        Reg::exec(self.subtarget)
    }

    fn branch(&self, opcode: Opcode, target: BlockId) -> Inst {
        Inst::branch(opcode, mir::BlockId(target.index() as u32), self.subtarget)
    }

    /// `to = lanes & condition`, or `lanes & !condition`.
    fn restrict(&self, to: Reg, lanes: Reg, condition: Operand, truth: bool) -> Inst {
        let opcode = if truth { self.mask_ops.and } else { self.mask_ops.andn2 };
        Inst::new(opcode, &[to, Reg::SCC], &[lanes.into(), condition])
    }

    pub(super) fn leave_block(&mut self, terminator: ValueId) {
        while let Some(sum) = self.deferred.pop() {
            self.parts(sum);
        }
        let (value, block) = (&self.body[terminator], self.block);
        let copies = self.write_phis();
        let is_divergent = self.selected.plan.is_divergent(terminator);
        self.open_masks(is_divergent);
        // A uniform condition comes before the copies, which may overwrite what it reads.
        let uniform = matches!(value.kind, Kind::Branch(_) if !is_divergent)
            .then(|| self.uniform_condition(value.operands[0]));
        copies.iter().for_each(|(to, parts)| self.copy_parts(*to, parts));
        match (&value.kind, uniform) {
            (&Kind::Branch(targets), Some(opcodes)) => self.uniform_branch(targets, opcodes),
            (&Kind::Branch(targets), None) => self.divergent_branch(targets, value.operands[0]),
            (&Kind::Jump(target), _) => {
                self.exits[block.index()].fallthrough = self.whole_edge(target)
            }
            _ => self.exits[block.index()].branch = Some(self.leave_function(&value.operands)),
        }
    }

    /// Sets up the lane masks of the blocks that this one anchors and in which lanes wait. It saves
    /// `exec` for those that restore it, and clears the masks that predecessors will add to.
    fn open_masks(&mut self, is_divergent: bool) {
        for target in self.masks.anchored[self.block.index()].clone() {
            self.open_mask_phis(target);
            let arrival = self.selected.plan.arrival(target);
            if arrival == Arrival::Gathered {
                let mask = self.fresh_mask();
                self.masks.gathered[target.index()] = Some(mask);
                self.resume(target, Inst::copy(self.exec(), mask));
                if !(is_divergent && self.body.successors(self.block).contains(&target)) {
                    self.emit(Inst::copy(mask, Operand::Constant(0)));
                }
                continue;
            }
            let saved = self.masks.saved[self.block.index()].unwrap_or_else(|| self.fresh_mask());
            if self.masks.saved[self.block.index()].replace(saved).is_none() && !is_divergent {
                self.emit(Inst::copy(saved, self.exec()));
            }
            if arrival == Arrival::Anchor {
                let head = &mut self.exits[target.index()].head;
                head.reserve_exact(1);
                head.push(Inst::copy(Reg::exec(self.subtarget), saved));
            }
        }
    }

    /// Makes `block` start with `take_lanes`, which sets `exec`, and then with a branch past the
    /// block if no lane is active.
    fn resume(&mut self, block: BlockId, take_lanes: impl Into<Option<Inst>>) {
        let skip = self
            .selected
            .plan
            .first_waiting(block)
            .map(|next| self.branch(isa::s_cbranch_execz::OPCODE, next));
        self.exits[block.index()].head.reserve_exact(2);
        self.exits[block.index()].head.extend(take_lanes.into().into_iter().chain(skip));
    }

    /// The code for an edge that all active lanes take.
    fn whole_edge(&self, target: BlockId) -> Vec<Inst> {
        let add = |mask: Reg| {
            Inst::new(self.mask_ops.or, &[mask, Reg::SCC], &[mask.into(), self.exec().into()])
        };
        let jump = self.branch(isa::s_branch::OPCODE, self.selected.plan.next(self.block, target));
        match self.masks.gathered[target.index()] {
            Some(mask) => vec![add(mask), jump],
            None => vec![jump],
        }
    }

    /// Puts a condition in `scc` or `vcc`, and gives the branches for true and for false.
    fn uniform_condition(&mut self, condition: ValueId) -> [Opcode; 2] {
        if let Some(Operand::Reg(mask)) = self.mask_behind(condition).map(|mask| self.mask(mask))
            && self.is_clean(mask.into())
            && self.scc != SccHolds::Mask(mask)
        {
            self.emit(Inst::copy(Reg::vcc(self.subtarget), mask));
            return [isa::s_cbranch_vccnz::OPCODE, isa::s_cbranch_vccz::OPCODE];
        }
        self.set_scc(condition);
        [isa::s_cbranch_scc1::OPCODE, isa::s_cbranch_scc0::OPCODE]
    }

    fn uniform_branch(&mut self, targets: [BlockId; 2], opcodes: [Opcode; 2]) {
        let plan = &self.selected.plan;
        let follows = |target| {
            plan.order.position(plan.next(self.block, target))
                == plan.order.position(self.block) + 1
        };
        let mut edges = targets.map(|target| self.whole_edge(target));
        let taken = match edges.each_ref().map(|edge| edge.len() == 1) {
            [true, false] => 0,
            [false, true] => 1,
            _ => usize::from(follows(targets[0])),
        };
        let branch = self.branch(opcodes[taken], plan.next(self.block, targets[taken]));
        let exit = &mut self.exits[self.block.index()];
        exit.branch = Some(branch);
        exit.fallthrough = std::mem::take(&mut edges[1 - taken]);
        if edges[taken].len() > 1 {
            exit.taken = std::mem::take(&mut edges[taken]);
        }
    }

    fn divergent_branch(&mut self, targets: [BlockId; 2], condition: ValueId) {
        let (plan, block, exec) = (&self.selected.plan, self.block, self.exec());
        let (condition, saved) = (self.mask(condition), self.masks.saved[block.index()]);
        let position = |block| plan.order.position(block);
        let edges = [(targets[0], true), (targets[1], false)];
        for (target, truth) in edges {
            self.gather(target, condition, truth);
        }
        let falls_into = |target| {
            plan.arrival(target) == Arrival::Edge && position(target) == position(block) + 1
        };
        match saved {
            Some(saved) if falls_into(targets[0]) => {
                self.emit(Inst::new(
                    self.mask_ops.and_saveexec,
                    &[saved, exec, Reg::SCC],
                    &[condition, exec.into()],
                ));
            }
            Some(saved) => self.emit(Inst::copy(saved, exec)),
            None => {}
        }
        for (target, truth) in edges {
            if position(target) <= position(block) {
                self.emit(self.restrict(exec, exec, condition, truth));
                self.exits[block.index()].branch =
                    Some(self.branch(isa::s_cbranch_execnz::OPCODE, target));
            } else if let (Arrival::Edge, Some(saved)) = (plan.arrival(target), saved) {
                let take_lanes = (!(truth && falls_into(target)))
                    .then(|| self.restrict(exec, saved, condition, truth));
                self.resume(target, take_lanes);
            }
        }
        let forward = targets.into_iter().filter(|&target| position(target) > position(block));
        let next =
            forward.min_by_key(|&target| position(target)).map(|first| plan.next(block, first));
        self.exits[block.index()].fallthrough =
            next.map_or(Vec::new(), |next| vec![self.branch(isa::s_branch::OPCODE, next)]);
    }

    /// Adds the lanes that take an edge to the mask of its target, if the target has such a mask.
    fn gather(&mut self, target: BlockId, condition: Operand, truth: bool) {
        let Some(mask) = self.masks.gathered[target.index()] else { return };
        if self.selected.plan.order.anchor(target) == self.block {
            return self.emit(self.restrict(mask, self.exec(), condition, truth));
        }
        let mut lanes = condition;
        if !(truth && self.is_clean(condition)) {
            let share = self.fresh_mask();
            self.emit(self.restrict(share, self.exec(), condition, truth));
            lanes = share.into();
        }
        self.emit(Inst::new(self.mask_ops.or, &[mask, Reg::SCC], &[mask.into(), lanes]));
    }
}
