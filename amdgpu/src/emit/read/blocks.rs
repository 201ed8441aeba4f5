//! Turns assembly back into machine code, so that tests of the passes can be written as text. It
//! takes a parsed program and a label, and gives that function's blocks.

use super::{Place, Program, Statement};
use crate::target::mir::{Block, BlockId, Function};

impl Program {
    /// The code from a label to the next `.size`, unless a branch leaves it.
    pub(crate) fn function(&self, name: &str) -> Option<Function> {
        let &Place::Code(start) = self.labels.get(name)? else { return None };
        let end = self.ends.iter().copied().find(|&end| end > start).unwrap_or(self.code.len());
        let mut leaders = vec![start];
        for (Statement { inst, .. }, next) in self.code[start..end].iter().zip(start + 1..) {
            leaders.extend(inst.target().map(BlockId::index));
            leaders.extend(
                (next < end && (inst.target().is_some() || inst.opcode.ends_flow()))
                    .then_some(next),
            );
        }
        leaders.sort_unstable();
        leaders.dedup();
        if leaders[0] < start || leaders[leaders.len() - 1] > end {
            return None;
        }
        let renumber = |statement: &Statement| {
            let mut inst = statement.inst.clone();
            if let Some(target) = inst.target() {
                inst.uses[0] =
                    BlockId(leaders.partition_point(|&leader| leader < target.index()) as u32)
                        .into();
            }
            inst
        };
        let ranges = leaders.iter().zip(leaders[1..].iter().chain([&end]));
        let blocks = ranges.map(|(&from, &to)| Block {
            insts: self.code[from..to].iter().map(renumber).collect(),
        });
        Some(Function { blocks: blocks.collect(), symbols: self.symbols.clone() })
    }
}
