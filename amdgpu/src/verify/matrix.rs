//! Checks matrix instructions. It takes one instruction, and says whether its tuples have the sizes
//! that its row gives and lie where the chip can use them.

use super::{Verdict, require};
use crate::target::isa::matrix::{Arrangement, Matrix};
use crate::target::isa::{ConstantKind, Ty};
use crate::target::mir::{Inst, Operand, Reg};
use crate::target::subtarget::Subtarget;

pub(super) fn shape(inst: &Inst, matrix: &Matrix, subtarget: &Subtarget) -> Verdict {
    let (&[result], &[Operand::Reg(a), Operand::Reg(b), c]) = (&inst.defs[..], &inst.uses[..])
    else {
        return Err("it has the wrong operands");
    };
    let arrangement = Arrangement::of(subtarget);
    let sizes = matrix.registers(arrangement);
    let fits = |reg: Reg, index: usize| reg.is_vector() && reg.count == sizes[index];
    let has_addend = match c {
        Operand::Reg(c) => fits(c, 2) && c.is_accumulator() == result.is_accumulator(),
        Operand::Constant(bits) => {
            let is_inline = Ty::I32.constant_kind(bits, subtarget) == ConstantKind::Inline;
            bits == 0 || is_inline && matrix.has_dword_sums()
        }
        _ => false,
    };
    require(
        fits(a, 0) && fits(b, 1) && fits(result, 2) && has_addend,
        "a matrix is in the wrong file or has the wrong size",
    )?;
    require(matrix.takes(inst.controls(), arrangement), "it does not take these controls")?;
    // A result of four registers is written only once CDNA has read all sources.
    let is_in_the_way = |source: Reg| source.overlaps(result) && !source.is_virtual();
    let overlaps = [a, b].into_iter().chain(c.reg().filter(|&c| c != result)).any(is_in_the_way);
    let may_overlap = arrangement == Arrangement::Cdna && result.count <= 4;
    require(may_overlap || !overlaps, "its destination overlaps a source")
}
