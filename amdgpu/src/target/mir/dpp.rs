//! Data-parallel primitives (DPP), by which an instruction reads its first source from another
//! lane. This holds the fields of that encoding. Given a lane, it says which lane is read and
//! whether the result is written.

use crate::target::subtarget::{Feature, Subtarget};

/// The fields of a data-parallel primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Dpp {
    /// Which lane each lane reads.
    pub control: DppControl,
    /// The rows of 16 lanes that are written.
    pub row_mask: u8,
    /// The banks of 4 lanes, in each row, that are written.
    pub bank_mask: u8,
    /// A lane without a valid source reads zero. Otherwise it is not written.
    pub bound_ctrl: bool,
}

/// Which lane each lane reads, as the `dpp_ctrl` field encodes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DppControl(pub u16);

impl Dpp {
    /// The mask of all rows, or of all banks.
    pub(crate) const ALL: u8 = 0xf;

    /// The `fields` operand of [`dpp_move`](crate::target::ops::dpp_move()).
    pub(crate) fn bits(self) -> u32 {
        u32::from(self.control.0)
            | u32::from(self.row_mask & Dpp::ALL) << 16
            | u32::from(self.bank_mask & Dpp::ALL) << 20
            | u32::from(self.bound_ctrl) << 24
    }

    pub(crate) fn from_bits(bits: u64) -> Dpp {
        Dpp {
            control: DppControl(bits as u16),
            row_mask: (bits >> 16) as u8 & Dpp::ALL,
            bank_mask: (bits >> 20) as u8 & Dpp::ALL,
            bound_ctrl: bits >> 24 & 1 == 1,
        }
    }

    /// From the last four operands of the intrinsics.
    pub(crate) fn from_operands([control, rows, banks, bound]: [u128; 4]) -> Dpp {
        let (row_mask, bank_mask) = (rows as u8 & Dpp::ALL, banks as u8 & Dpp::ALL);
        Dpp { control: DppControl(control as u16), row_mask, bank_mask, bound_ctrl: bound != 0 }
    }

    /// Whether the masks let this lane be written.
    pub(crate) fn enables(self, lane: usize) -> bool {
        self.row_mask >> (lane / 16) & 1 == 1 && self.bank_mask >> (lane / 4 % 4) & 1 == 1
    }

    pub(crate) fn writes_every_lane(self) -> bool {
        self.bound_ctrl && self.row_mask & self.bank_mask == Dpp::ALL
    }
}

impl DppControl {
    /// Whether the chip has this control.
    pub(crate) fn exists_on(self, subtarget: &Subtarget) -> bool {
        self.feature().is_some_and(|feature| subtarget.has(feature))
            || self.is_row_share() && subtarget.has(Feature::DppRowBroadcast)
    }

    /// Whether all lanes of a row read one of them.
    pub(crate) fn is_row_share(self) -> bool {
        self.0 & !15 == 0x150
    }

    /// What a chip needs for it, if it is a control at all.
    pub(crate) fn feature(self) -> Option<Feature> {
        Some(match self.0 {
            0..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141 => {
                Feature::Dpp
            }
            0x130 | 0x134 | 0x138 | 0x13c | 0x142 | 0x143 => Feature::DppBroadcasts,
            0x150..=0x16f => Feature::DppRowShare,
            _ => return None,
        })
    }

    /// The lane that `lane` reads in a wave of `size`, if there is one.
    pub(crate) fn source_lane(self, lane: u32, size: u32) -> Option<u32> {
        let (control, row, column) = (u32::from(self.0), lane & !15, lane & 15);
        let count = control & 15;
        match control {
            0..=0xff => Some(lane & !3 | control >> (2 * (lane & 3)) & 3),
            0x100..=0x10f => (column + count < 16).then_some(lane + count),
            0x110..=0x11f => column.checked_sub(count).map(|column| row + column),
            0x120..=0x12f => Some(row + (column + 16 - count) % 16),
            0x130 => (lane + 1 < size).then_some(lane + 1),
            0x134 => Some((lane + 1) % size),
            0x138 => lane.checked_sub(1),
            0x13c => Some((lane + size - 1) % size),
            0x140 => Some(lane ^ 15),
            0x141 => Some(lane ^ 7),
            0x142 => row.checked_sub(1),
            0x143 => (lane >= 32).then_some(31),
            0x150..=0x15f => Some(row + count),
            0x160..=0x16f => Some(lane ^ count),
            _ => None,
        }
    }
}
