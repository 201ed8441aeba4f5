//! Draws the inputs on which an arm is tested.
//!
//! It takes an instance, and gives a value for each input and constant: edge and random ones, and ones
//! that suit their place, such as an index within its vector or a pointer into its object.

use smallvec::smallvec;

use super::form::Kind;
use super::instance::Instance;
use super::meaning::Value;
use super::side::{Blank, Copies};
use crate::ir::Type;
use crate::memory::pointer::Pointer;
use crate::op::Scalar;
use crate::op::sample::Random;
use crate::ops;
use crate::semantics::Bits;

/// How many kinds of [`Draw::corner`] there are.
pub(super) const CORNERS: usize = 5;

/// The magnitudes at which float code tends to go wrong, each with how many steps to go from it.
const MAGNITUDES: [(f64, i32); 13] = [
    (0.0, 0),
    (0.0, 1),
    (0.5, -1),
    (0.5, 0),
    (1.0, -1),
    (1.0, 0),
    (1.0, 1),
    (2.0, 0),
    (3.0, -1),
    (3.0, 0),
    (f64::INFINITY, -1),
    (f64::INFINITY, 0),
    (f64::NAN, 0),
];
pub(super) const FLOAT_EDGES: usize = 2 * MAGNITUDES.len();

/// One of those magnitudes, with either sign.
pub(super) fn float_edge(width: u32, index: usize) -> Bits {
    let (value, steps) = MAGNITUDES[index / 2];
    let magnitude = Bits::float(width, value) + steps;
    if index % 2 == 1 { magnitude.fneg() } else { magnitude }
}

/// The drawing of one set of inputs.
pub(super) struct Draw<'a> {
    pub(super) instance: &'a Instance<'a>,
    pub(super) random: &'a mut Random,
    /// The constants that the guard mentions.
    pub(super) dictionary: &'a [Bits],
    /// By node, constants that met the guard before, perhaps at another width.
    pub(super) accepted: &'a [Option<Bits>],
    /// Every integer input is this one of zero, all ones, the least, the greatest and one.
    pub(super) corner: Option<usize>,
    /// What has been drawn so far, which later values may be akin to.
    pub(super) drawn: Vec<Bits>,
}

impl Draw<'_> {
    pub(super) fn input(&mut self, node: usize, blank: Blank) -> Copies {
        let ty = blank.lane.ty;
        let mut first = match self.instance.form.nodes[node].kind {
            Kind::Constant(_) if ty.is_pointer() => return smallvec![blank.filled(blank.lane)],
            Kind::Constant(_) => {
                return smallvec![blank.filled(Scalar::new(ty, self.constant(node, blank.lane)))];
            }
            Kind::Mask(_) => return smallvec![self.mask(node, blank)],
            _ if ty == Type::EDGE => return smallvec![self.lanes(node, blank)],
            _ => self.lanes(node, blank),
        };
        if self.corner.is_some() {
            return smallvec![first];
        }
        if ty != Type::MEMORY && self.random.one_in(if blank.count > 1 { 4 } else { 12 }) {
            first[self.random.below(blank.count as u32) as usize].poison = Bits::TRUE;
        }
        let mut copies: Copies = smallvec![first];
        if self.instance.copies() > 1 && self.random.one_in(4) {
            for _ in 1..self.instance.copies() {
                let mut other = self.lanes(node, blank);
                other
                    .iter_mut()
                    .zip(&copies[0])
                    .for_each(|(lane, first)| lane.poison = first.poison);
                copies.push(other);
            }
        }
        copies
    }

    fn lanes(&mut self, node: usize, blank: Blank) -> Value {
        (0..blank.count)
            .map(|_| Scalar { bits: self.bits(node, blank.lane), ..blank.lane })
            .collect()
    }

    fn constant(&mut self, node: usize, like: Scalar) -> Bits {
        let (width, is_number) = (like.bits.width(), like.ty.is_int() || like.ty.is_float());
        let bits = match self.accepted.get(node).copied().flatten() {
            // A constant that depends on the width tends to follow it in one of these ways.
            Some(old) if like.ty.is_int() && !self.random.one_in(8) => {
                let (same, grown) = (old.zext(width), width.wrapping_sub(old.width()));
                let high = old.reverse_bits().zext(width).reverse_bits();
                self.random.among(&[
                    same,
                    same,
                    old.sext(width),
                    same + grown,
                    high,
                    !(!old).reverse_bits().zext(width).reverse_bits(),
                ])
            }
            Some(old) if old.width() == width && self.random.one_in(2) => old,
            _ if is_number && !self.dictionary.is_empty() && self.random.one_in(2) => {
                let is_exact = self.random.one_in(2);
                if is_exact {
                    self.random.among(self.dictionary).zext(width)
                } else {
                    self.random.value(like.ty, self.dictionary)
                }
            }
            _ => {
                let corner = self.corner.take();
                let bits = self.bits(node, like);
                self.corner = corner;
                return bits;
            }
        };
        self.drawn.push(bits);
        bits
    }

    fn bits(&mut self, node: usize, like: Scalar) -> Bits {
        let (ty, width) = (like.ty, like.bits.width());
        if ty.is_compound() {
            return self.random.bits(width);
        } else if let Some(width) = self.instance.address_width(ty) {
            return self.pointer(width).pack();
        }
        let bits = match (self.fitting(node), self.corner) {
            (Some(number), _) => Bits::new(width, number as u128),
            (None, Some(corner)) if ty.is_int() => {
                let (zero, least) = (Bits::new(width, 0), Bits::sign_mask(width));
                [zero, !zero, least, !least, zero + 1][corner % CORNERS]
            }
            _ => self.random.value(ty, &self.drawn),
        };
        self.drawn.push(bits);
        bits
    }

    /// Most often a number that makes sense for the op that takes a node, if that op is choosy.
    fn fitting(&mut self, node: usize) -> Option<i64> {
        let (user, index) = self.instance.form.nodes[node].user?;
        let Kind::Apply(op, operands, _) = &self.instance.form.nodes[user].kind else {
            return None;
        };
        let is_last = index + 1 == operands.len();
        let number = match *op {
            op if is_last && (op == ops::extractelement::OP || op == ops::insertelement::OP) => {
                self.random.below(self.instance.lanes(operands[0]).unwrap_or(1)).into()
            }
            op if is_last && (op == ops::extractvalue::OP || op == ops::insertvalue::OP) => {
                self.random.below(3).into()
            }
            op if is_last && (op == ops::load::OP || op == ops::store::OP) => {
                1 << self.random.among(&[0, 0, 1, 2, 3, 4])
            }
            op if op == ops::getelementptr::OP && is_last => {
                self.random.among(&[0, 1, 1, 2, 3, 4, 4, 8, 12])
            }
            op if op == ops::getelementptr::OP => i64::from(self.random.below(12)) - 3,
            _ => return None,
        };
        (!self.random.one_in(8)).then_some(number)
    }

    fn pointer(&mut self, width: u32) -> Pointer {
        let usual = Pointer::USUAL_BOUNDS;
        let object = self.random.below(4);
        let address = match self.random.below(8) {
            0 => self.random.value(Type::int(width), &self.drawn),
            1 => Bits::new(width, self.random.among(&[0, usual.start, usual.end]).into()),
            2 | 3 => Bits::new(width, (2 * usual.start + self.random.below(12)).into()),
            _ => Bits::new(width, (usual.start * (1 + self.random.below(3))).into()),
        };
        self.drawn.push(address);
        Pointer { object: Bits::new(Pointer::OBJECT_BITS, object.into()), address }
    }

    /// Any mask, or one of the kinds that guards look for.
    fn mask(&mut self, node: usize, blank: Blank) -> Value {
        let count = self.instance.shuffled_lanes(node);
        let (kind, fixed, has_poison) =
            (self.random.below(10), self.random.below(2 * count), self.random.one_in(3));
        let lane = |at: u32| {
            let index = match kind {
                0 | 1 => at,
                2 => count + at,
                3 => (count - 1).wrapping_sub(at),
                4 => fixed,
                5 => at + count * self.random.below(2),
                6 => self.random.below(count),
                7 => count + self.random.below(count),
                _ => self.random.below(2 * count),
            };
            let poison = (has_poison && self.random.one_in(3)).into();
            Scalar { ty: Type::I32, bits: Bits::new(32, (index % (2 * count)).into()), poison }
        };
        (0..blank.count as u32).map(lane).collect()
    }
}
