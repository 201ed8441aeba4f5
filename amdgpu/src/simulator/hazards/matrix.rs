//! The hazards of CDNA's matrix instructions, which run on for many wait states after they issue.
//!
//! The distances are those of the manuals' table "VOP3P-Matrix Opcodes Required NOPs", by the kind
//! of the first instruction and its number of passes.

use std::collections::VecDeque;

use crate::target::mir::{Inst, Reg};
use crate::target::subtarget::{Feature, Subtarget};

/// By passes: 2, 4, 8 and 16.
type Distances = [u64; 4];

/// What must lie between one kind of MFMA and a later instruction.
#[derive(Clone, Copy)]
struct Rows {
    /// Another MFMA takes its result as the addend.
    same_addend: Distances,
    /// One on the matrix unit, or on the vector unit, has an addend that only overlaps its result.
    overlapping_addend: [Distances; 2],
    /// Anything else reads its result, or anything but an MFMA overwrites it.
    other_use: Distances,
    /// Anything but an MFMA overwrites its addend.
    addend_overwritten: Distances,
}

const CDNA2: Rows = Rows {
    same_addend: [0; 4],
    overlapping_addend: [[2, 4, 8, 16]; 2],
    other_use: [5, 7, 11, 19],
    addend_overwritten: [1, 3, 7, 15],
};
const CDNA3: Rows =
    Rows { same_addend: [2, 0, 0, 0], overlapping_addend: [[3, 5, 9, 17]; 2], ..CDNA2 };
const CDNA4: Rows = Rows {
    overlapping_addend: [[4, 6, 10, 18], [3, 6, 10, 18]],
    other_use: [5, 8, 12, 20],
    ..CDNA3
};
/// From CDNA 3 on, products of whole floats run on the vector unit.
const SINGLE_PRECISION: Rows = Rows {
    overlapping_addend: [[0; 4], [2, 4, 8, 16]],
    other_use: [4, 6, 10, 18],
    addend_overwritten: [0; 4],
    ..CDNA3
};

/// No distance is greater.
const LONGEST: u64 = 20;

struct Running {
    /// The time just after it issued.
    since: u64,
    rows: &'static Rows,
    column: usize,
    result: Reg,
    addend: Option<Reg>,
}

pub(super) struct MatrixUnit {
    subtarget: Subtarget,
    running: VecDeque<Running>,
}

impl MatrixUnit {
    pub(super) fn new(subtarget: &Subtarget) -> MatrixUnit {
        MatrixUnit { subtarget: *subtarget, running: VecDeque::new() }
    }

    fn is_on_vector_unit(&self, inst: &Inst) -> bool {
        let is_single = inst.opcode.matrix().is_some_and(|it| it.is_single_precision());
        is_single && self.subtarget.has(Feature::Cdna3Mfma)
    }

    /// The earliest time at which an instruction may issue, and why, for each MFMA that it needs.
    pub(super) fn demands(&self, inst: &Inst) -> impl Iterator<Item = (u64, &'static str)> {
        let is_matrix = inst.opcode.matrix().is_some();
        let unit = usize::from(self.is_on_vector_unit(inst));
        self.running.iter().filter_map(move |&Running { since, rows, column, result, addend }| {
            let reads = |index: usize| inst.uses[index].reg().is_some_and(|it| it.overlaps(result));
            let writes = |reg: Reg| !is_matrix && inst.defs.iter().any(|def| def.overlaps(reg));
            let (distances, why) = match () {
                _ if (0..if is_matrix { 2 } else { inst.uses.len() }).any(reads) => {
                    (rows.other_use, "it reads the result of a matrix instruction")
                }
                _ if writes(result) => {
                    (rows.other_use, "it overwrites the result of a matrix instruction")
                }
                _ if addend.is_some_and(writes) => {
                    (rows.addend_overwritten, "it overwrites the addend of a matrix instruction")
                }
                _ if is_matrix && inst.uses[2] == result.into() => {
                    (rows.same_addend, "it adds to the result of a short matrix instruction")
                }
                _ if is_matrix && reads(2) => (
                    rows.overlapping_addend[unit],
                    "it adds to part of a matrix instruction's result",
                ),
                _ => return None,
            };
            Some((since + distances[column], why))
        })
    }

    /// Moves past an instruction, after which the time is `now`.
    pub(super) fn record(&mut self, inst: &Inst, now: u64) {
        while self.running.pop_front_if(|oldest| oldest.since + LONGEST <= now).is_some() {}
        let Some(matrix) = inst.opcode.matrix() else { return };
        let rows = match () {
            _ if self.is_on_vector_unit(inst) => &SINGLE_PRECISION,
            _ if self.subtarget.has(Feature::Cdna4Mfma) => &CDNA4,
            _ if self.subtarget.has(Feature::Cdna3Mfma) => &CDNA3,
            _ => &CDNA2,
        };
        let column = matrix.passes_on(&self.subtarget).ilog2() as usize - 1;
        let (result, addend) = (inst.defs[0], inst.uses[2].reg());
        self.running.push_back(Running { since: now, rows, column, result, addend });
    }
}
