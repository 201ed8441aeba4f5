//! The last step of translation. It takes each block's instructions and the code for its entry and
//! its edges, and gives the machine blocks in layout order, with branches that name them.

use super::Translator;
use super::control::Exit;
use crate::lower::select::Selected;
use crate::target::mir::{Bank, PerBank, Predecessors, Unit, VirtualFunction};
use crate::target::mir::{Block, BlockId, Function, Inst, Operand};

/// The machine blocks of one block of the IR.
#[derive(Clone, Copy)]
struct Place {
    start: BlockId,
    body: BlockId,
    /// Where its branch goes first, if that edge has code of its own.
    taken: Option<BlockId>,
}

fn append(function: &mut Function, insts: Vec<Inst>) -> BlockId {
    function.blocks.push(Block { insts });
    BlockId(function.blocks.len() as u32 - 1)
}

fn append_if_any(function: &mut Function, insts: Vec<Inst>) -> Option<BlockId> {
    (!insts.is_empty()).then(|| append(function, insts))
}

/// Makes branches name machine blocks in place of those of the IR.
fn retarget(function: &mut Function, places: &[Place]) {
    for last in function.blocks.iter_mut().filter_map(|block| block.insts.last_mut()) {
        if let Some(Operand::Block(target)) = last.uses.first_mut() {
            *target = places[target.index()].start;
        }
    }
    for place in places {
        if let (Some(edge), Some(branch)) =
            (place.taken, function.blocks[place.body.index()].insts.last_mut())
        {
            branch.uses[0] = edge.into();
        }
    }
}

impl Translator<'_> {
    pub(super) fn assemble(mut self) -> VirtualFunction {
        let Selected { plan, cfg, loops, .. } = self.selected;
        let (mut function, mut depths) = (Function::default(), Vec::new());
        let unplaced = Place { start: BlockId(0), body: BlockId(0), taken: None };
        let mut places = vec![unplaced; self.code.len()];
        for &block in &plan.order.blocks {
            let Exit { head, branch, mut fallthrough, taken } =
                std::mem::take(&mut self.exits[block.index()]);
            let mut body = std::mem::take(&mut self.code[block.index()]);
            body.extend(branch);
            let next = plan.order.blocks.get(plan.order.position(block) as usize + 1);
            let falls_there = |jump: &mut Inst| {
                taken.is_empty() && jump.target().map(|it| it.index()) == next.map(|it| it.index())
            };
            fallthrough.pop_if(falls_there);
            let head = append_if_any(&mut function, head);
            let body = append(&mut function, body);
            append_if_any(&mut function, fallthrough);
            let taken = append_if_any(&mut function, taken);
            places[block.index()] = Place { start: head.unwrap_or(body), body, taken };
            depths.resize(function.blocks.len(), loops.depth(block));
        }
        retarget(&mut function, &places);
        let mut lane_predecessors = vec![Predecessors::new(); function.blocks.len()];
        for &block in &plan.order.blocks {
            let bodies = cfg.predecessors(block).iter().map(|from| places[from.index()].body);
            lane_predecessors[places[block.index()].body.index()].extend(bodies);
        }
        let units = PerBank::new(|bank| match bank {
            Bank::Scalar => self.sgprs.len() as Unit,
            Bank::Vector => self.vgprs,
        });
        VirtualFunction { function, lane_predecessors, depths, units, origins: self.origins }
    }
}
