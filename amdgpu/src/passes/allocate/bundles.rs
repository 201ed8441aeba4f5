//! Groups virtual registers into bundles. A bundle is a set of registers whose places are fixed
//! relative to each other, because they form a tuple or because a copy between them is coalesced.
//! This takes the code and its live ranges, and gives the bundles that assignment places as wholes.

use smallvec::SmallVec;

use super::lane::Lane;
use crate::passes::liveness::{Liveness, Segment, virtual_copy};
use crate::target::abi::BankRow;
use crate::target::mir::Reg;
use crate::target::mir::{VirtualFunction, units};

/// Coalescing makes no bundle wider than this, unless one of its tuples is.
const MAX_WIDTH: usize = 4;

#[derive(Clone, Default)]
pub(super) struct Bundle {
    /// The live range of each of its consecutive registers. It is empty once the bundle has been
    /// merged into another.
    pub(super) lanes: SmallVec<[Lane; 1]>,
    /// The position of its first lane.
    first: i32,
    /// The alignment of its first register. Bit `n` is set if that register's number may be `n`
    /// modulo 4.
    remainders: u8,
}

pub(super) struct Bundles {
    /// A union-find forest over the virtual registers. Each has its parent, and its position
    /// relative to that parent.
    parents: Vec<(u32, i32)>,
    /// By the register at the root.
    pub(super) bundles: Vec<Bundle>,
    sizes: Vec<u32>,
}

/// The remainders that remain allowed when everything moves up by `shift`.
fn shifted(remainders: u8, shift: i32) -> u8 {
    (remainders * 0x11).rotate_right(shift.rem_euclid(4) as u32) & 0xf
}

impl Bundle {
    /// Whether its first lane may be this register.
    #[inline]
    pub(super) fn is_aligned_at(&self, register: u32) -> bool {
        self.remainders >> (register as i32 - self.first).rem_euclid(4) & 1 == 1
    }

    fn end(&self) -> i32 {
        self.first + self.lanes.len() as i32
    }

    fn lane(&self, position: i32) -> Option<&Lane> {
        self.lanes.get(usize::try_from(position - self.first).ok()?)
    }
}

impl Bundles {
    pub(super) fn new(code: &VirtualFunction, row: &BankRow, liveness: &Liveness) -> Bundles {
        let bank = row.bank;
        let alone = |segments: &[Segment]| Bundle {
            lanes: SmallVec::from_buf([Lane::new(segments)]),
            first: 0,
            remainders: 0xf,
        };
        let count = code.unit_count(bank);
        let parents = (0..count as u32).map(|unit| (unit, 0)).collect();
        let mut bundles = Bundles {
            parents,
            bundles: liveness.segments.iter().map(alone).collect(),
            sizes: vec![1; count],
        };
        let mut copies = Vec::new();
        for (block, &depth) in code.function.blocks.iter().zip(&code.depths) {
            for inst in &block.insts {
                let is_tuple = |reg: &Reg| reg.count > 1 && reg.file == bank.virtual_file();
                let mut bind = |tuple: Reg| bundles.bind(tuple, row.alignment.of(tuple.count));
                inst.defs.iter().copied().filter(is_tuple).for_each(&mut bind);
                inst.used_regs().filter(is_tuple).for_each(bind);
                // A sum that stays in its registers leaves no holes between the other wide tuples.
                let addend = inst.opcode.matrix().and_then(|_| inst.uses[2].reg()).filter(is_tuple);
                let sum = addend.map(|addend| (inst.defs[0], addend));
                if let Some((to, from)) = virtual_copy(inst, bank).or(sum) {
                    copies.push((depth, to, from));
                }
            }
        }
        copies.sort_by_key(|&(depth, ..)| std::cmp::Reverse(depth));
        for (_, to, from) in copies {
            units(to).zip(units(from)).for_each(|(to, from)| bundles.coalesce(to, from));
        }
        bundles
    }

    pub(super) fn lanes(&self) -> impl Iterator<Item = &Lane> {
        self.bundles.iter().flat_map(|bundle| &bundle.lanes)
    }

    /// The root of a register's bundle, and the register's position in it.
    #[inline]
    fn find(&self, mut unit: usize) -> (usize, i32) {
        let mut position = 0;
        while self.parents[unit].0 as usize != unit {
            position += self.parents[unit].1;
            unit = self.parents[unit].0 as usize;
        }
        (unit, position)
    }

    /// The root of a register's bundle, and the index of its lane.
    #[inline]
    pub(super) fn place(&self, unit: usize) -> (usize, u32) {
        let (root, position) = self.find(unit);
        (root, (position - self.bundles[root].first) as u32)
    }

    /// Keeps the registers of an operand in sequence, and aligned.
    fn bind(&mut self, tuple: Reg, alignment: u32) {
        let first = tuple.index as usize;
        for (offset, unit) in units(tuple).enumerate().skip(1) {
            let ((root, position), (other, other_position)) = (self.find(first), self.find(unit));
            if root != other {
                self.merge(root, other, position + offset as i32 - other_position);
            }
        }
        let (root, position) = self.find(first);
        self.bundles[root].remainders &=
            shifted([0, 0xf, 0x5, 0, 0x1][alignment as usize], position);
    }

    fn coalesce(&mut self, to: usize, from: usize) {
        let ((root, position), (other, other_position)) = (self.find(to), self.find(from));
        let (a, b, shift) = (&self.bundles[root], &self.bundles[other], position - other_position);
        let width = (a.end().max(b.end() + shift) - a.first.min(b.first + shift)) as usize;
        let fits = root != other
            && width <= MAX_WIDTH.max(a.lanes.len()).max(b.lanes.len())
            && a.remainders & shifted(b.remainders, shift) != 0
            && (b.first + shift..).zip(&b.lanes).all(|(position, lane)| {
                a.lane(position).is_none_or(|other| !lane.conflicts(other))
            });
        if fits {
            self.merge(root, other, shift);
        }
    }

    /// Puts position zero of `other` at position `shift` of `root`.
    fn merge(&mut self, root: usize, other: usize, shift: i32) {
        if self.sizes[root] < self.sizes[other] {
            return self.merge(other, root, -shift);
        }
        self.sizes[root] += self.sizes[other];
        self.parents[other] = (root as u32, shift);
        let absorbed = std::mem::take(&mut self.bundles[other]);
        let kept = &mut self.bundles[root];
        kept.remainders &= shifted(absorbed.remainders, shift);
        while kept.first > absorbed.first + shift {
            kept.lanes.insert(0, Lane::default());
            kept.first -= 1;
        }
        let width = kept.end().max(absorbed.end() + shift) - kept.first;
        kept.lanes.resize(width as usize, Lane::default());
        let lanes = kept.lanes.iter_mut().skip((absorbed.first + shift - kept.first) as usize);
        lanes.zip(absorbed.lanes).for_each(|(lane, other)| lane.absorb(other));
    }
}
