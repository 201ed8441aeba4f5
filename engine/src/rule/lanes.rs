//! Works out how many lanes each term of a result has.
//!
//! Rules name only element types. This takes an arm and the types of what its pattern matched, and
//! gives the lanes of each term. The matcher builds, and the prover checks, just what it gives.

use smallvec::{SmallVec, smallvec};

use super::Arm;
use crate::op::{Op, Shape};
use crate::ops;
use crate::pattern::{TermId, TermKind};
use crate::types::Type;

/// A vector's number of lanes, or `None` for a scalar.
pub(crate) type Lanes = Option<u32>;

/// By term. Those that are not part of the result are scalars.
pub(crate) type LaneTable = SmallVec<[Lanes; 32]>;

/// What a match has settled.
pub(crate) struct Settled<'a> {
    pub(crate) generic: &'a [Type],
    /// The type of the name in a slot.
    pub(crate) name: &'a dyn Fn(usize) -> Type,
    /// The lanes of the `const` block in a slot, if it is a mask.
    pub(crate) computed: &'a dyn Fn(usize) -> Lanes,
}

struct Inference<'a> {
    arm: &'a Arm,
    settled: &'a Settled<'a>,
    /// By term: the lanes that it has whatever its user wants. A constant takes its user's.
    own: SmallVec<[Option<Lanes>; 32]>,
}

impl Arm {
    pub(crate) fn result_lanes(&self, settled: &Settled<'_>) -> LaneTable {
        let mut inference = Inference { arm: self, settled, own: SmallVec::new() };
        for index in 0..self.terms.len() {
            let own = inference.own_lanes(TermId(index as u16));
            inference.own.push(own);
        }
        // Users come after their operands, so one pass from the end hands each term its user's wish.
        let mut table: SmallVec<[Option<Lanes>; 32]> = smallvec![None; self.terms.len()];
        table[self.result.index()] = Some((settled.name)(0).lanes());
        for (index, term) in self.terms.iter().enumerate().rev() {
            let Some(wanted) = table[index] else { continue };
            let lanes = inference.own[index].unwrap_or(wanted);
            table[index] = Some(lanes);
            match &term.kind {
                TermKind::Either(first, _) => table[first.index()] = Some(lanes),
                TermKind::Apply { op, operands, .. } => {
                    for (at, operand) in operands.iter().enumerate() {
                        let ty = inference.element(TermId(index as u16)).with_lanes(lanes);
                        table[operand.index()] = Some(inference.wanted(*op, operands, at, ty));
                    }
                }
                _ => {}
            }
        }
        table.into_iter().map(Option::flatten).collect()
    }
}

impl Inference<'_> {
    fn element(&self, id: TermId) -> Type {
        self.arm.term(id).ty.resolve(self.settled.generic).unwrap_or(Type::VOID)
    }

    fn own(&self, id: TermId) -> Option<Lanes> {
        self.own[id.index()]
    }

    fn own_lanes(&self, id: TermId) -> Option<Lanes> {
        let (op, operands) = match &self.arm.term(id).kind {
            &TermKind::Variable(slot) => return Some((self.settled.name)(slot.into()).lanes()),
            &TermKind::Computed(slot) => return (self.settled.computed)(slot.into()).map(Some),
            TermKind::Vector(lanes) => return Some(Some(lanes.len() as u32)),
            &TermKind::Either(first, _) => return self.own(first),
            TermKind::Apply { op, operands, .. } => (*op, operands),
            _ => return None,
        };
        match op.shape() {
            _ if op == ops::phi::OP => self.own(operands[1]).or(self.own(operands[2])),
            _ if op == ops::reshape::OP => {
                let from = self.element(operands[0]).with_lanes(self.own(operands[0])?);
                // One lane may be a scalar or a vector, which is for the user to say.
                lanes_in(from, self.element(id)).map(Some)
            }
            Shape::Lanewise => {
                // A scalar condition may choose between vectors.
                let data = operands.iter().enumerate().skip(usize::from(op == ops::select::OP));
                let mut data = data.filter(|&(index, _)| !op.is_immediate(index));
                let lanes = data.find_map(|(_, &operand)| self.own(operand));
                lanes.or_else(|| self.own(*operands.first()?).filter(Option::is_some))
            }
            Shape::LikeOperand(index) => self.own(operands[usize::from(index)]),
            Shape::Whole => None,
            _ => Some(None),
        }
    }

    /// The lanes that an op whose result has type `ty` would have one of its operands take.
    fn wanted(&self, op: Op, operands: &[TermId], at: usize, ty: Type) -> Lanes {
        let is_read_by_lane =
            op == ops::extractelement::OP || matches!(op.shape(), Shape::Reduce(_));
        match op.shape() {
            _ if op.is_immediate(at) => None,
            _ if op == ops::phi::OP => ty.lanes(),
            _ if op == ops::reshape::OP => lanes_in(ty, self.element(operands[0])),
            _ if op == ops::shufflevector::OP && at < 2 => {
                self.own(operands[0]).or(self.own(operands[1])).unwrap_or(ty.lanes())
            }
            _ if is_read_by_lane && at == 0 => {
                (0..self.arm.source.names.len()).find_map(|slot| (self.settled.name)(slot).lanes())
            }
            Shape::Lanewise => ty.lanes(),
            shape => ty.lanes().filter(|_| shape == Shape::LikeOperand(at as u8)),
        }
    }
}

/// How many elements have the size of `whole`, if that is more than one.
fn lanes_in(whole: Type, element: Type) -> Lanes {
    let size = whole.scalar_bits() * whole.lanes().unwrap_or(1);
    size.checked_div(element.scalar_bits()).filter(|lanes| (2..=Type::MAX_LANES).contains(lanes))
}
