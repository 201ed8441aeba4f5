//! The source lines of machine code. An instruction has a small number, and its function's
//! description has the table of what those stand for.

use eggfold_engine::text::SourceLine;

use super::{Block, Inst};

/// Which of its function's source lines an instruction came from. The default is none.
///
/// It takes no part in comparisons, so that debug information never changes the code.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub(crate) struct LineId(u16);

impl PartialEq for LineId {
    fn eq(&self, _: &LineId) -> bool {
        true
    }
}

impl std::hash::Hash for LineId {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

/// The source lines of one function. It is empty without debug information.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lines {
    /// Where the function is declared.
    pub(crate) start: Option<SourceLine>,
    table: Vec<SourceLine>,
}

impl Lines {
    /// Numbers a line. Once the numbers have run out, it gets none.
    pub(crate) fn add(&mut self, line: SourceLine) -> LineId {
        let Ok(number) = u16::try_from(self.table.len() + 1) else { return LineId::default() };
        self.table.push(line);
        LineId(number)
    }

    fn of(&self, inst: &Inst) -> Option<SourceLine> {
        Some(self.table[usize::from(inst.modifiers.line.0.checked_sub(1)?)])
    }

    /// Each place where the line changes: the number of instructions before it, and the new line.
    ///
    /// An instruction without a line, such as a wait or a copy, counts with the next one in its
    /// block that has one, or else with the one before it.
    pub(crate) fn changes(&self, blocks: &[Block]) -> Vec<(usize, SourceLine)> {
        let mut changes: Vec<_> = self.start.map(|line| (0, line)).into_iter().collect();
        if self.table.is_empty() {
            return changes;
        }
        let mut count = 0;
        for block in blocks {
            // What comes first in a function sets it up, and so counts with its declaration.
            let mut unclaimed = (count > 0).then_some(count);
            let mut is_second_half = false;
            for inst in &block.insts {
                if std::mem::replace(&mut is_second_half, inst.modifiers.dual) {
                    unclaimed = unclaimed.map(|first| first + usize::from(first == count));
                } else if let Some(line) = self.of(inst) {
                    let start = unclaimed.unwrap_or(count);
                    changes.pop_if(|last| last.0 == start);
                    if changes.last().is_none_or(|last| last.1 != line) {
                        changes.push((start, line));
                    }
                    unclaimed = Some(count + 1);
                }
                count += 1;
            }
        }
        changes
    }
}
