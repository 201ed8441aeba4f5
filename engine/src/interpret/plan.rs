//! Prepares a function for running. It takes a body, and gives a plan that all its calls share:
//! where each value lives in a frame, and the order in which waiting lanes run.

use std::sync::{Arc, OnceLock};

use super::cell::cell_count;
use super::error::{Run, at, limit};
use super::promise::Contract;
use super::{Cell, Machine};
use crate::cfg::{Cfg, Loops};
use crate::ir::{BlockId, Body, GlobalId, Kind};
use crate::semantics::FloatMode;

/// The most cells of all frames together, and of one function's constants.
pub(super) const MAX_CELLS: usize = 1 << 24;

/// A value's cells: among the constants, or in each lane's part of a frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub(super) start: u32,
    pub(super) count: u32,
    pub(super) is_constant: bool,
}

pub(super) struct Plan {
    pub(super) slots: Vec<Slot>,
    pub(super) constants: Vec<Cell>,
    /// By value.
    pub(super) contracts: Vec<Option<Box<Contract>>>,
    pub(super) cells_per_lane: usize,
    pub(super) mode: FloatMode,
    /// A single lane needs none.
    pub(super) schedule: OnceLock<Schedule>,
}

impl Machine<'_> {
    pub(super) fn plan(&mut self, id: GlobalId, body: &Body, mode: FloatMode) -> Run<Arc<Plan>> {
        let mut slots = vec![None; body.values.len()];
        let (mut constants, mut cells_per_lane) = (Vec::new(), 0);
        let params = body.values.iter().take_while(|value| matches!(value.kind, Kind::Param(_)));
        let instructions = body.blocks.iter().flat_map(|block| &block.instructions);
        for index in (0..params.count()).chain(instructions.map(|id| id.index())) {
            let value = &body.values[index];
            if value.is_debug_record() {
                continue;
            }
            self.check_wide(body, value).map_err(at(value.position))?;
            let count = cell_count(&self.module.types, value.ty).map_err(at(value.position))?;
            slots[index] = Some(Slot {
                start: cells_per_lane as u32,
                count: count as u32,
                is_constant: false,
            });
            cells_per_lane += count;
            for &operand in &value.operands {
                if let (Some(constant), None) = (body[operand].constant(), slots[operand.index()]) {
                    let start = constants.len() as u32;
                    self.constant(body[operand].ty, constant, &mut constants)
                        .map_err(at(value.position))?;
                    let count = constants.len() as u32 - start;
                    slots[operand.index()] = Some(Slot { start, count, is_constant: true });
                }
                check_size(constants.len())?;
            }
            check_size(cells_per_lane)?;
        }
        let contracts =
            body.values.iter().map(|it| Contract::of(it, self.checks_noundef)).collect();
        let slots = slots.into_iter().map(Option::unwrap_or_default).collect();
        let plan = Arc::new(Plan {
            slots,
            constants,
            contracts,
            cells_per_lane,
            mode,
            schedule: OnceLock::new(),
        });
        self.plans.insert(id, plan.clone());
        Ok(plan)
    }
}

pub(super) fn check_size(cells: usize) -> Run {
    match cells {
        ..=MAX_CELLS => Ok(()),
        _ => limit(format!("a run may have at most {MAX_CELLS} scalars at a time")),
    }
}

/// Gives each edge a number, its *turn*. Of the lanes that wait, those whose edge has the lowest
/// turn run first.
///
/// The turns follow a topological order of the blocks in which each loop is contiguous, and a back
/// edge comes after all the blocks of its loop. So lanes meet again as soon as they can, and leave
/// a loop together.
pub(super) struct Schedule {
    forward: Vec<u32>,
    /// For a loop's header, its turn when it is reached from within the loop.
    backward: Vec<u32>,
}

impl Schedule {
    pub(super) fn new(body: &Body) -> Schedule {
        let cfg = Cfg::new(body);
        let loops = Loops::new(body, &cfg);
        // The function itself counts as the last loop.
        let outermost = loops.ids().len();
        let index = |id: Option<crate::cfg::LoopId>| id.map_or(outermost, |id| id.index());
        let headed_by = |block| loops.innermost(block).filter(|&id| loops.header(id) == block);
        let mut sizes = vec![1; outermost + 1];
        for &block in cfg.reverse_postorder().iter().rev() {
            sizes[index(loops.innermost(block))] += 1;
            if let Some(id) = headed_by(block) {
                sizes[index(loops.parent(id))] += sizes[id.index()];
            }
        }
        let (mut next, mut forward) = (vec![0; outermost + 1], vec![0; body.blocks.len()]);
        let mut backward = forward.clone();
        for &block in cfg.reverse_postorder() {
            let home = index(loops.innermost(block));
            if let Some(id) = headed_by(block) {
                next[home] = next[index(loops.parent(id))];
                next[index(loops.parent(id))] += sizes[home];
            }
            forward[block.index()] = next[home];
            backward[block.index()] = next[home] + headed_by(block).map_or(0, |_| sizes[home] - 1);
            next[home] += 1;
        }
        Schedule { forward, backward }
    }

    pub(super) fn turn(&self, from: BlockId, to: BlockId) -> u32 {
        let goes_back = self.forward[to.index()] <= self.forward[from.index()];
        if goes_back { self.backward[to.index()] } else { self.forward[to.index()] }
    }
}
