//! The layouts of each generation's encodings. Bits that no part names, such as `gds` and `tfe`, are
//! written as zeros, and an instruction that sets one is not read.

use super::Field::{self, *};
use super::{Encodings, Layout, Part};
use crate::target::isa::Family;
use crate::target::mir::Reg;

/// A whole field, or its low bits.
const fn at(field: Field, low: u8, width: u8) -> Part {
    above(field, 0, low, width)
}

/// The bits of a field's value from `skipped` on.
const fn above(field: Field, skipped: u8, low: u8, width: u8) -> Part {
    Part { field, low, width, skipped }
}

const fn flag(field: Field, low: u8) -> Part {
    at(field, low, 1)
}

/// An encoding whose first word has `marker` in its bits from `low` up.
const fn layout(words: usize, marker: u32, low: u32, parts: &'static [&'static [Part]]) -> Layout {
    Layout { words, mask: u32::MAX << low, marker: marker << low, parts }
}

const fn unmarked(parts: &'static [&'static [Part]]) -> Layout {
    Layout { words: 1, mask: 0, marker: 0, parts }
}

/// A flat encoding, with the two bits at `low` that choose its segment.
const fn segment(segment: u32, low: u32, parts: &'static [&'static [Part]]) -> Layout {
    let flat = layout(2, 0x37, 26, parts);
    Layout { mask: flat.mask | 3 << low, marker: flat.marker | segment << low, ..flat }
}

const SOP1: Layout = layout(1, 0x17d, 23, &[&[at(Src0, 0, 8), at(Op, 8, 8), at(Dst, 16, 7)]]);
const SOPC: Layout = layout(1, 0x17e, 23, &[&[at(Src0, 0, 8), at(Src1, 8, 8), at(Op, 16, 7)]]);
const SOPP: Layout = layout(1, 0x17f, 23, &[&[at(Immediate, 0, 16), at(Op, 16, 7)]]);
const SOPK: Layout = layout(1, 0xb, 28, &[&[at(Immediate, 0, 16), at(Dst, 16, 7), at(Op, 23, 5)]]);
const SOP2: Layout =
    layout(1, 2, 30, &[&[at(Src0, 0, 8), at(Src1, 8, 8), at(Dst, 16, 7), at(Op, 23, 7)]]);

const VOP1: Layout = layout(1, 0x3f, 25, &[&[at(Src0, 0, 9), at(Op, 9, 8), at(Dst, 17, 8)]]);
const VOPC: Layout = layout(1, 0x3e, 25, &[&[at(Src0, 0, 9), at(Src1, 9, 8), at(Op, 17, 8)]]);
const VOP2: Layout =
    layout(1, 0, 31, &[&[at(Src0, 0, 9), at(Src1, 9, 8), at(Dst, 17, 8), at(Op, 25, 6)]]);
const VOPD: Layout = layout(2, 0x32, 26, &[&[
    at(Src0, 0, 9), at(Src1, 9, 8), at(SecondOp, 17, 5), at(Op, 22, 4),
    at(Src2, 32, 9), at(Src3, 41, 8), above(SecondDst, 1, 49, 7), at(Dst, 56, 8),
]]);

/// What all 64-bit vector encodings have.
const LONG: &[Part] =
    &[at(Dst, 0, 8), at(Src0, 32, 9), at(Src1, 41, 9), at(Src2, 50, 9), at(Neg, 61, 3)];
const VOP3: &[Part] = &[at(Op, 16, 10), flag(Clamp, 15), at(Omod, 59, 2)];
const VOP3A: &[&[Part]] = &[LONG, VOP3, &[at(Abs, 8, 3), at(OpSel, 11, 4)]];
const VOP3B: &[&[Part]] = &[LONG, VOP3, &[at(MaskDst, 8, 7)]];
const VOP3P: &[&[Part]] = &[LONG, &[
    at(NegHi, 8, 3), at(OpSel, 11, 3), above(OpSelHi, 2, 14, 1), flag(Clamp, 15), at(Op, 16, 7),
    at(OpSelHi, 59, 2),
]];

const SDWA_SOURCES: &[Part] = &[
    at(Src0, 0, 8),
    at(Select0, 16, 3), flag(Sext, 19), flag(Neg, 20), flag(Abs, 21), flag(Scalars, 23),
    at(Select1, 24, 3), above(Sext, 1, 27, 1), above(Neg, 1, 28, 1), above(Abs, 1, 29, 1),
    above(Scalars, 1, 31, 1),
];
pub(in crate::emit) const SDWA_WORD: Layout = unmarked(&[
    SDWA_SOURCES, &[at(DstSelect, 8, 3), at(DstUnused, 11, 2), flag(Clamp, 13), at(Omod, 14, 2)],
]);
pub(in crate::emit) const SDWA_COMPARE_WORD: Layout =
    unmarked(&[SDWA_SOURCES, &[at(MaskDst, 8, 7), flag(HasMaskDst, 15)]]);
pub(in crate::emit) const DPP_WORD: Layout = unmarked(&[&[
    at(Src0, 0, 8), at(Control, 8, 9), flag(BoundCtrl, 19),
    flag(Neg, 20), flag(Abs, 21), above(Neg, 1, 22, 1), above(Abs, 1, 23, 1),
    at(BankMask, 24, 4), at(RowMask, 28, 4),
]]);

const SMEM: &[Part] = &[
    above(Saddr, 1, 0, 6), at(Dst, 6, 7), at(Op, 18, 8), at(Offset, 32, 21), at(Soffset, 57, 7),
];
const DS: &[Part] =
    &[at(Offset, 0, 16), at(Vaddr, 32, 8), at(Data0, 40, 8), at(Data1, 48, 8), at(Dst, 56, 8)];
const FLAT: &[Part] = &[at(Op, 18, 7), at(Vaddr, 32, 8), at(Data0, 40, 8), at(Dst, 56, 8)];
const BUFFER: &[Part] = &[
    at(Offset, 0, 12), flag(Glc, 14), at(Op, 18, 7),
    at(Vaddr, 32, 8), at(Data0, 40, 8), above(Saddr, 2, 48, 5), at(Soffset, 56, 8),
];
const EXPORT: &[Part] = &[
    at(Enabled, 0, 4), at(Target, 4, 6), flag(Done, 11),
    at(Src0, 32, 8), at(Src1, 40, 8), at(Src2, 48, 8), at(Src3, 56, 8),
];
const OLD_EXPORT: &[&[Part]] = &[EXPORT, &[flag(Compressed, 10), flag(ValidMask, 12)]];

pub(super) static GFX7: Encodings = Encodings {
    families: &[
        (Family::Vop1, VOP1), (Family::Vopc, VOPC), (Family::Vop2, VOP2),
        (Family::Sop1, SOP1), (Family::Sopc, SOPC), (Family::Sopp, SOPP), (Family::Sopk, SOPK),
        (Family::Sop2, SOP2),
        (Family::Vop3, layout(2, 0x34, 26, &[
            LONG, &[at(Abs, 8, 3), flag(Clamp, 11), at(Op, 17, 9), at(Omod, 59, 2)],
        ])),
        (Family::Smem, layout(1, 0x18, 27, &[&[
            at(Offset, 0, 8), flag(HasOffset, 8), above(Saddr, 1, 9, 6), at(Dst, 15, 7),
            at(Op, 22, 5),
        ]])),
        (Family::Ds, layout(2, 0x36, 26, &[DS, &[at(Op, 18, 8)]])),
        (Family::Flat, layout(2, 0x37, 26, &[FLAT, &[flag(Glc, 16), flag(Slc, 17)]])),
        (Family::Buffer, layout(2, 0x38, 26, &[
            BUFFER, &[flag(Offen, 12), flag(Idxen, 13), flag(Addr64, 15), flag(Slc, 54)],
        ])),
        (Family::Exp, layout(2, 0x3e, 26, OLD_EXPORT)),
    ],
    with_mask: layout(2, 0x34, 26, &[LONG, &[at(MaskDst, 8, 7), at(Op, 17, 9), at(Omod, 59, 2)]]),
    vop1_base: 384,
    renumbered: &[(Reg::FLAT_SCRATCH, 104), (Reg::TTMP2, 114), (Reg::M0, 124)],
    counters: unmarked(&[&[at(Vm, 0, 4), at(Exp, 4, 3), at(Lgkm, 8, 4)]]),
};

/// The flag that sends a load to LDS, as the top bit of its number.
const GLOBAL_TO_LDS: Part = above(Op, 7, 13, 1);
const BUFFER_TO_LDS: Part = above(Op, 7, 16, 1);

const FLAT9: &[&[Part]] =
    &[FLAT, &[at(Offset, 0, 13), GLOBAL_TO_LDS, flag(Glc, 16), flag(Slc, 17), at(Saddr, 48, 7)]];

pub(super) const GFX9: Encodings = Encodings {
    families: &[
        (Family::Vop1, VOP1), (Family::Vopc, VOPC), (Family::Vop2, VOP2),
        (Family::Sop1, SOP1), (Family::Sopc, SOPC), (Family::Sopp, SOPP), (Family::Sopk, SOPK),
        (Family::Sop2, SOP2),
        (Family::Vop3p, layout(2, 0x1a7, 23, VOP3P)),
        (Family::Vop3, layout(2, 0x34, 26, VOP3A)),
        (Family::Smem, layout(2, 0x30, 26, &[
            SMEM, &[flag(HasSoffset, 14), flag(Glc, 16), flag(HasOffset, 17)],
        ])),
        (Family::Ds, layout(2, 0x36, 26, &[DS, &[at(Op, 17, 8)]])),
        (Family::Flat, segment(0, 14, FLAT9)),
        (Family::Scratch, segment(1, 14, FLAT9)),
        (Family::Global, segment(2, 14, FLAT9)),
        (Family::Buffer, layout(2, 0x38, 26, &[
            BUFFER, &[flag(Offen, 12), flag(Idxen, 13), BUFFER_TO_LDS, flag(Slc, 17)],
        ])),
        (Family::Exp, layout(2, 0x31, 26, OLD_EXPORT)),
    ],
    with_mask: layout(2, 0x34, 26, VOP3B),
    vop1_base: 320,
    renumbered: &[
        (Reg::FLAT_SCRATCH, 102), (Reg::TTMP2, 110), (Reg::M0, 124),
        (Reg::SHARED_BASE, 235), (Reg::PRIVATE_BASE, 237),
    ],
    counters: unmarked(&[&[at(Vm, 0, 4), at(Exp, 4, 3), at(Lgkm, 8, 4), above(Vm, 4, 14, 2)]]),
};

const CDNA_FLAT: &[Part] =
    &[at(Offset, 0, 13), flag(Glc, 16), flag(Slc, 17), at(Saddr, 48, 7), flag(Accumulates, 55)];
const CDNA_BUFFER: &[Part] =
    &[flag(Offen, 12), flag(Idxen, 13), BUFFER_TO_LDS, flag(Slc, 17), flag(Accumulates, 55)];
const CDNA_DS: Layout = layout(2, 0x36, 26, &[DS, &[at(Op, 17, 8), flag(Accumulates, 25)]]);
const CDNA_SMEM: Layout =
    layout(2, 0x30, 26, &[SMEM, &[flag(HasSoffset, 14), flag(Glc, 16), flag(HasOffset, 17)]]);

pub(super) static CDNA2: Encodings = Encodings {
    families: &[
        (Family::Vop1, VOP1), (Family::Vopc, VOPC), (Family::Vop2, VOP2),
        (Family::Sop1, SOP1), (Family::Sopc, SOPC), (Family::Sopp, SOPP), (Family::Sopk, SOPK),
        (Family::Sop2, SOP2),
        (Family::Vop3p, layout(2, 0x1a7, 23, VOP3P)),
        (Family::Vop3, layout(2, 0x34, 26, VOP3A)),
        (Family::Smem, CDNA_SMEM),
        (Family::Ds, CDNA_DS),
        (Family::Flat, segment(0, 14, &[FLAT, CDNA_FLAT])),
        (Family::Scratch, segment(1, 14, &[FLAT, CDNA_FLAT])),
        (Family::Global, segment(2, 14, &[FLAT, CDNA_FLAT, &[GLOBAL_TO_LDS]])),
        (Family::Buffer, layout(2, 0x38, 26, &[BUFFER, CDNA_BUFFER])),
    ],
    ..GFX9
};

pub(super) static CDNA3: Encodings = Encodings {
    families: &[
        (Family::Vop1, VOP1), (Family::Vopc, VOPC), (Family::Vop2, VOP2),
        (Family::Sop1, SOP1), (Family::Sopc, SOPC), (Family::Sopp, SOPP), (Family::Sopk, SOPK),
        (Family::Sop2, SOP2),
        (Family::Vop3p, layout(2, 0x1a7, 23, VOP3P)),
        (Family::Vop3, layout(2, 0x34, 26, VOP3A)),
        (Family::Smem, CDNA_SMEM),
        (Family::Ds, CDNA_DS),
        (Family::Flat, segment(0, 14, &[FLAT, CDNA_FLAT, &[flag(Scope, 25)]])),
        (Family::Scratch, segment(1, 14, &[FLAT, CDNA_FLAT, &[flag(Scope, 25), flag(HasVaddr, 13)]])),
        (Family::Global, segment(2, 14, &[FLAT, CDNA_FLAT, &[flag(Scope, 25)]])),
        (Family::Buffer, layout(2, 0x38, 26, &[BUFFER, CDNA_BUFFER, &[flag(Scope, 15)]])),
    ],
    ..GFX9
};

const FLAT10: &[&[Part]] =
    &[FLAT, &[GLOBAL_TO_LDS], &[at(Offset, 0, 12), flag(Dlc, 12), flag(Glc, 16), flag(Slc, 17), at(Saddr, 48, 7)]];

pub(super) static GFX10: Encodings = Encodings {
    families: &[
        (Family::Vop1, VOP1), (Family::Vopc, VOPC), (Family::Vop2, VOP2),
        (Family::Sop1, SOP1), (Family::Sopc, SOPC), (Family::Sopp, SOPP), (Family::Sopk, SOPK),
        (Family::Sop2, SOP2),
        (Family::Vop3, layout(2, 0x35, 26, VOP3A)),
        (Family::Vop3p, layout(2, 0x33, 26, VOP3P)),
        (Family::Smem, layout(2, 0x3d, 26, &[SMEM, &[flag(Dlc, 14), flag(Glc, 16)]])),
        (Family::Ds, layout(2, 0x36, 26, &[DS, &[at(Op, 18, 8)]])),
        (Family::Flat, segment(0, 14, FLAT10)),
        (Family::Scratch, segment(1, 14, FLAT10)),
        (Family::Global, segment(2, 14, FLAT10)),
        (Family::Buffer, layout(2, 0x38, 26, &[
            BUFFER, &[flag(Offen, 12), flag(Idxen, 13), flag(Dlc, 15), BUFFER_TO_LDS, flag(Slc, 54)],
        ])),
        (Family::Exp, layout(2, 0x3e, 26, OLD_EXPORT)),
    ],
    with_mask: layout(2, 0x35, 26, VOP3B),
    vop1_base: 384,
    renumbered: &[
        (Reg::TTMP2, 110), (Reg::M0, 124), (Reg::NULL, 125),
        (Reg::SHARED_BASE, 235), (Reg::PRIVATE_BASE, 237),
    ],
    counters: unmarked(&[&[at(Vm, 0, 4), at(Exp, 4, 3), at(Lgkm, 8, 6), above(Vm, 4, 14, 2)]]),
};

const FLAT11: &[Part] =
    &[at(Offset, 0, 13), flag(Dlc, 13), flag(Glc, 14), flag(Slc, 15), at(Saddr, 48, 7)];

pub(super) const GFX11: Encodings = Encodings {
    families: &[
        (Family::Vop1, VOP1), (Family::Vopc, VOPC), (Family::Vop2, VOP2),
        (Family::Sop1, SOP1), (Family::Sopc, SOPC), (Family::Sopp, SOPP), (Family::Sopk, SOPK),
        (Family::Sop2, SOP2),
        (Family::Vop3, layout(2, 0x35, 26, VOP3A)),
        (Family::Vop3p, layout(2, 0xcc, 24, VOP3P)),
        (Family::Vopd, VOPD),
        (Family::Smem, layout(2, 0x3d, 26, &[SMEM, &[flag(Dlc, 13), flag(Glc, 14)]])),
        (Family::Ds, layout(2, 0x36, 26, &[DS, &[at(Op, 18, 8)]])),
        (Family::Flat, segment(0, 16, &[FLAT, FLAT11])),
        (Family::Scratch, segment(1, 16, &[FLAT, FLAT11, &[flag(HasVaddr, 55)]])),
        (Family::Global, segment(2, 16, &[FLAT, FLAT11])),
        (Family::Buffer, layout(2, 0x38, 26, &[
            BUFFER, &[flag(Slc, 12), flag(Dlc, 13), flag(Offen, 54), flag(Idxen, 55)],
        ])),
        (Family::Exp, layout(2, 0x3e, 26, &[EXPORT])),
    ],
    with_mask: layout(2, 0x35, 26, VOP3B),
    vop1_base: 384,
    renumbered: &[
        (Reg::TTMP2, 110), (Reg::NULL, 124), (Reg::M0, 125),
        (Reg::SHARED_BASE, 235), (Reg::PRIVATE_BASE, 237),
    ],
    counters: unmarked(&[&[at(Exp, 0, 3), at(Lgkm, 4, 6), at(Vm, 10, 6)]]),
};

/// What all vector memory but LDS has on gfx12. The three cache bits are its temporal hint.
const VMEM12: &[Part] = &[
    at(Op, 14, 8), at(Scope, 50, 2), flag(Glc, 52), flag(Slc, 53), flag(Dlc, 54),
    at(Vaddr, 64, 8), at(Offset, 72, 24),
];
const FLAT12: &[Part] = &[at(Saddr, 0, 7), at(Dst, 32, 8), at(Data0, 55, 8)];

pub(super) static GFX12: Encodings = Encodings {
    families: &[
        (Family::Vop1, VOP1), (Family::Vopc, VOPC), (Family::Vop2, VOP2),
        (Family::Sop1, SOP1), (Family::Sopc, SOPC), (Family::Sopp, SOPP), (Family::Sopk, SOPK),
        (Family::Sop2, SOP2),
        (Family::Vop3, layout(2, 0x35, 26, VOP3A)),
        (Family::Vop3p, layout(2, 0xcc, 24, VOP3P)),
        (Family::Vopd, VOPD),
        (Family::Smem, layout(2, 0x3d, 26, &[&[
            above(Saddr, 1, 0, 6), at(Dst, 6, 7), at(Op, 13, 6), at(Scope, 21, 2), flag(Glc, 23),
            flag(Slc, 24), at(Offset, 32, 24), at(Soffset, 57, 7),
        ]])),
        (Family::Ds, layout(2, 0x36, 26, &[DS, &[at(Op, 18, 8)]])),
        (Family::Flat, layout(3, 0xec, 24, &[VMEM12, FLAT12])),
        (Family::Scratch, layout(3, 0xed, 24, &[VMEM12, FLAT12, &[flag(HasVaddr, 49)]])),
        (Family::Global, layout(3, 0xee, 24, &[VMEM12, FLAT12])),
        (Family::Buffer, layout(3, 0x31, 26, &[VMEM12, &[
            at(Soffset, 0, 7), at(Data0, 32, 8), at(Saddr, 41, 7), flag(IsUntyped, 55),
            flag(Offen, 62), flag(Idxen, 63),
        ]])),
        (Family::Exp, layout(2, 0x3e, 26, &[EXPORT])),
    ],
    renumbered: &[
        (Reg::TTMP2, 110), (Reg::TTMP7, 115), (Reg::TTMP8, 116), (Reg::TTMP9, 117),
        (Reg::NULL, 124), (Reg::M0, 125), (Reg::SHARED_BASE, 235), (Reg::PRIVATE_BASE, 237),
    ],
    ..GFX11
};
