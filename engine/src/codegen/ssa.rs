//! Builds SSA form for the passes that introduce variables. It takes the variables and the blocks
//! that define them, and places phis at the iterated dominance frontiers. A walk of the dominator
//! tree then gives the caller each variable's value in each block.

use smallvec::SmallVec;

use super::{Unsupported, check_size};
use crate::cfg::Cfg;
use crate::ir::{BlockId, Body, Kind, Position, Type, Value, ValueId};
use crate::transform::Builder;

/// Something that has different values in different places.
pub(super) struct Variable {
    ty: Type,
    initial: ValueId,
    /// It is only read in the blocks that this one dominates.
    scope: BlockId,
    /// The blocks that set it.
    pub(super) writes: Vec<BlockId>,
    /// Blocks that get a phi for it, needed or not.
    pub(super) phis: Vec<BlockId>,
}

impl Variable {
    pub(super) fn new(ty: Type, initial: ValueId, scope: BlockId) -> Variable {
        Variable { ty, initial, scope, writes: Vec::new(), phis: Vec::new() }
    }
}

/// Each variable's value at one point of the walk.
pub(super) struct Scope {
    values: Vec<ValueId>,
    undo: Vec<(usize, ValueId)>,
}

impl Scope {
    pub(super) fn get(&self, variable: usize) -> ValueId {
        self.values[variable]
    }

    pub(super) fn set(&mut self, variable: usize, value: ValueId) {
        self.undo.push((variable, std::mem::replace(&mut self.values[variable], value)));
    }
}

/// Variables whose phis are placed, and have yet to get their operands.
pub(super) struct Renaming {
    scope: Scope,
    phis: Vec<Vec<(usize, ValueId)>>,
}

impl Renaming {
    pub(super) fn new(
        body: &mut Body,
        cfg: &Cfg,
        variables: &[Variable],
    ) -> Result<Renaming, Unsupported> {
        let frontiers = frontiers(body, cfg);
        let mut phis: Vec<Vec<(usize, ValueId)>> = vec![Vec::new(); body.blocks.len()];
        let mut wanted = Vec::new();
        for (index, variable) in variables.iter().enumerate() {
            check_size(body, Position::UNKNOWN)?;
            wanted.extend(&variable.phis);
            wanted.extend(variable.writes.iter().flat_map(|block| &frontiers[block.index()]));
            while let Some(block) = wanted.pop() {
                let in_scope = block != variable.scope && cfg.dominates(variable.scope, block);
                let here = &mut phis[BlockId::index(block)];
                if in_scope && here.last().is_none_or(|last| last.0 != index) {
                    let phi = Value::new(Kind::Phi(SmallVec::new()), variable.ty, &[]);
                    here.push((index, body.add(phi)));
                    wanted.extend(&frontiers[block.index()]);
                }
            }
        }
        let values = variables.iter().map(|variable| variable.initial).collect();
        Ok(Renaming { scope: Scope { values, undo: Vec::new() }, phis })
    }

    /// Calls `visit` at each reachable block, with the values at its start, to read and set them.
    pub(super) fn run(
        mut self,
        body: &mut Body,
        cfg: &Cfg,
        mut visit: impl FnMut(&mut Builder, &mut Scope),
    ) {
        let mut children = vec![SmallVec::<[BlockId; 4]>::new(); body.blocks.len()];
        for &block in cfg.reverse_postorder().iter().rev() {
            if let Some(parent) = cfg.immediate_dominator(block) {
                children[parent.index()].push(block);
            }
        }
        let mut builder = Builder::new(body);
        let mut pending = vec![(Body::ENTRY, 0)];
        while let Some((block, mark)) = pending.pop() {
            for (variable, value) in self.scope.undo.drain(mark..).rev() {
                self.scope.values[variable] = value;
            }
            let phis = &self.phis[block.index()];
            phis.iter().for_each(|&(variable, phi)| self.scope.set(variable, phi));
            builder.block = block;
            visit(&mut builder, &mut self.scope);
            builder[block].instructions.splice(0..0, phis.iter().map(|entry| entry.1));
            for edge in 0..builder.successors(block).len() {
                for &(variable, phi) in &self.phis[builder.successors(block)[edge].index()] {
                    builder.add_incoming(phi, block, self.scope.get(variable));
                }
            }
            let mark = self.scope.undo.len();
            pending.extend(children[block.index()].iter().map(|&child| (child, mark)));
        }
    }
}

fn frontiers(body: &Body, cfg: &Cfg) -> Vec<SmallVec<[BlockId; 4]>> {
    let mut frontiers = vec![SmallVec::new(); body.blocks.len()];
    for &block in cfg.reverse_postorder() {
        let stop = cfg.immediate_dominator(block);
        for &source in cfg.predecessors(block) {
            let mut runner = Some(source);
            while let Some(at) = runner.filter(|_| runner != stop)
                && frontiers[at.index()].last() != Some(&block)
            {
                frontiers[at.index()].push(block);
                runner = cfg.immediate_dominator(at);
            }
        }
    }
    frontiers
}
