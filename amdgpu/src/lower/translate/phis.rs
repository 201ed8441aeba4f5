//! Translates phis into copies. Each phi has registers of its own, which every predecessor writes
//! just before it branches, so no edge needs splitting. Coalescing later removes most of the
//! copies.

use eggfold_engine::ir::{BlockId, Kind, Position, Type, ValueId};

use super::Translator;
use super::registers::{Parts, as_constant, parts_of};
use crate::lower::flow::Arrival;
use crate::rules::bank::SCALAR;
use crate::target::mir::{File, Inst, Operand, Reg};

impl<'a> Translator<'a> {
    /// The registers that a phi's predecessors write.
    fn incoming(&mut self, phi: ValueId) -> Reg {
        if let Some(&known) = self.masks.phis.get(&phi) {
            return known;
        }
        let ty = self.body[phi].ty;
        let is_scalar = ty == Type::I1 || self.selected.plan.uniformities[phi] == SCALAR;
        let reg = self.fresh(
            if is_scalar { File::VirtualSgpr } else { File::VirtualVgpr },
            self.registers(ty),
        );
        if reg.is_vector() && self.body[phi].position != Position::UNKNOWN {
            self.origins[reg.index as usize..].fill(self.body[phi].position);
        }
        self.masks.phis.insert(phi, reg);
        reg
    }

    pub(super) fn read_phi(&mut self, phi: ValueId) {
        let incoming = self.incoming(phi);
        let reg = self.fresh(incoming.file, incoming.count);
        self.copy_parts(reg, &parts_of(incoming));
        self.hold(phi, reg);
    }

    fn phis(&self, block: BlockId) -> impl Iterator<Item = (ValueId, &'a [BlockId])> + use<'a> {
        let body = self.body;
        body[block].instructions.iter().map_while(move |&id| match &body[id].kind {
            Kind::Phi(from) => Some((id, &from[..])),
            _ => None,
        })
    }

    /// Handles the phis of this block's successors. An `i1` phi that other lanes may already have
    /// written is updated at once, which clobbers `scc`. For every other phi, this returns the copy
    /// to make.
    pub(super) fn write_phis(&mut self) -> Vec<(Reg, Parts)> {
        let mut copies = Vec::new();
        for &target in self.body.successors(self.block) {
            for (phi, from) in self.phis(target) {
                let Some(index) = self.own_edge(phi, from) else {
                    continue;
                };
                let (to, value) = (self.incoming(phi), self.body[phi].operands[index]);
                let parts = self.parts(value);
                if self.body[phi].ty == Type::I1 && self.keeps_other_lanes(target, from) {
                    self.merge_mask(to, value, &parts);
                } else {
                    copies.push((to, parts));
                }
            }
        }
        copies
    }

    /// Which of a phi's predecessors this block is.
    fn own_edge(&mut self, phi: ValueId, from: &[BlockId]) -> Option<usize> {
        /// The operand for a predecessor is found by a linear search in a phi with up to this many.
        /// A larger phi gets a table.
        const MOST_SEARCHED: usize = 16;

        if from.len() <= MOST_SEARCHED {
            return from.iter().position(|&block| block == self.block);
        }
        let index =
            self.phi_edges.entry(phi).or_insert_with(|| from.iter().copied().zip(0..).collect());
        index.get(&self.block).copied()
    }

    /// Whether a write to an `i1` phi of `target` must keep the bits of inactive lanes.
    ///
    /// All lanes share the one SGPR mask of such a phi. After a divergent if-else, a plain copy in
    /// the `else` side would wipe out the bits that the `then` side wrote. So only the first
    /// predecessor may copy, and only if it is not in a loop that lanes leave one by one.
    fn keeps_other_lanes(&self, target: BlockId, from: &[BlockId]) -> bool {
        let order = &self.selected.plan.order;
        let is_first =
            from.iter().all(|&other| order.position(other) >= order.position(self.block));
        self.selected.plan.arrival(target) != Arrival::Direct
            && (!is_first || self.leaves_loop(self.block, target))
    }

    fn leaves_loop(&self, from: BlockId, to: BlockId) -> bool {
        self.selected.loops.depth(from) > self.selected.loops.depth(to)
    }

    fn merge_mask(&mut self, to: Reg, value: ValueId, parts: &[Operand]) {
        let (ops, exec) = (self.mask_ops, Operand::from(Reg::exec(self.subtarget)));
        let update = |opcode, with: Operand| Inst::new(opcode, &[to, Reg::SCC], &[to.into(), with]);
        match as_constant(parts) {
            _ if parts.contains(&Operand::Off) => {}
            Some(0) => self.emit(update(ops.andn2, exec)),
            Some(_) => self.emit(update(ops.or, exec)),
            None => {
                let mask = self.mask(value);
                let active = if self.is_clean(mask) {
                    mask
                } else {
                    self.operate(ops.and, &[mask, exec]).into()
                };
                self.emit(update(ops.andn2, exec));
                self.emit(update(ops.or, active));
            }
        }
    }

    /// Defines the `i1` phis of a loop's exit before the loop. Each iteration reads such a mask to
    /// add the lanes that leave, so it needs a definition before the first.
    pub(super) fn open_mask_phis(&mut self, target: BlockId) {
        for (phi, from) in self.phis(target) {
            if self.body[phi].ty == Type::I1
                && from.iter().any(|&block| self.leaves_loop(block, target))
            {
                let reg = self.incoming(phi);
                self.emit(Inst::undef(reg));
            }
        }
    }
}
