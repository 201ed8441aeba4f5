//! The forms that a vector instruction can take while its encoding is still open.
//!
//! Such an instruction is legal if any of them is. The verifier lists them by itself, and does not
//! ask which one the encoder would choose.

use crate::target::isa::{self, Format, Opcode, Traits};
use crate::target::mir::{Encoding, Inst, Operand};
use crate::target::subtarget::Subtarget;

/// Each multiply-add, with its 32-bit forms that hold a literal.
const WITH_LITERAL: [(Opcode, [Opcode; 2]); 2] = [
    (isa::v_mad_f32::OPCODE, [isa::v_madak_f32::OPCODE, isa::v_madmk_f32::OPCODE]),
    (isa::v_fma_f32::OPCODE, [isa::v_fmaak_f32::OPCODE, isa::v_fmamk_f32::OPCODE]),
];

/// The most general form comes first, so its fault is the one that is reported.
pub(super) fn of(inst: &Inst, subtarget: &Subtarget) -> impl Iterator<Item = Inst> {
    let encoded = |mut form: Inst, opcode, encoding| {
        (form.opcode, form.modifiers.encoding) = (opcode, encoding);
        form
    };
    let mut forms = Vec::new();
    if !inst.opcode.has(Traits::SHORT_ONLY) {
        forms.push(encoded(with_inline_splats(inst, subtarget), inst.opcode, Encoding::E64));
    }
    let mut commuted = inst.clone();
    let is_commuted = inst.opcode.arity() >= 2 && commuted.commute(subtarget);
    for order in [Some(inst), is_commuted.then_some(&commuted)].into_iter().flatten() {
        let rows = WITH_LITERAL.iter().filter(|row| row.0 == order.opcode).flat_map(|row| row.1);
        let opcodes = [order.opcode].into_iter().chain(rows);
        forms.extend(opcodes.map(|opcode| encoded(order.clone(), opcode, Encoding::E32)));
    }
    forms.into_iter()
}

/// Both lanes of a packed instruction can read one inline constant.
fn with_inline_splats(inst: &Inst, subtarget: &Subtarget) -> Inst {
    let mut form = inst.clone();
    let sources = if inst.opcode.format() == Format::Vop3p { inst.opcode.arity() } else { 0 };
    for (index, source) in form.uses.iter_mut().enumerate().take(sources) {
        let splat = |bits| inst.source_type(index).inline_splat(bits, subtarget);
        *source = source.constant().and_then(splat).map_or(*source, Operand::Constant);
    }
    form
}
