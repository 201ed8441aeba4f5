//! The ways in which a pattern can match: one for each choice of alternative and operand order.

use smallvec::{SmallVec, smallvec};

use super::arm::Arm;
use crate::graph::leaf;
use crate::ir::Type;
use crate::op::{Commute, Flags, Op, TypeExpr};
use crate::pattern::{FlagsExpr, TermId, TermKind};
use crate::semantics::Bits;

/// A place in a pattern. The root is 0, and each op that is found numbers its operands next.
pub(crate) type Place = u8;

/// The most places in one pattern.
pub(crate) const MAX_PLACES: usize = 48;

/// One step of matching. Variants that begin with the same steps share them in the tree.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    /// The class at `place` has a node of this op; its operands take the places from `operands` on.
    Op {
        place: Place,
        op: Op,
        operands: Place,
    },
    /// The class is this literal.
    Literal(Place, TermKind),
    /// The class's element type is this one.
    Type(Place, Type),
    /// The node that was found here has these flags.
    Flags(Place, Flags),
    Same(Place, Place),
    /// Two predicates are each other's mirror image.
    Swapped(Place, Place),
}

/// Where a name gets its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Source {
    pub(crate) place: Place,
    /// It is the predicate of a comparison that was matched the other way round.
    pub(crate) swapped: bool,
}

/// An op below the root that the pattern looks through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Inner {
    pub(crate) place: Place,
    pub(crate) parent: Place,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Variant {
    pub(crate) tests: Vec<Test>,
    pub(crate) sources: SmallVec<[Option<Source>; 8]>,
    pub(crate) captures: SmallVec<[(u8, Place); 2]>,
    /// The places whose types bind or must agree with generic types.
    pub(crate) typed: SmallVec<[(Place, TypeExpr); 4]>,
    /// Parents come first.
    pub(crate) inner: SmallVec<[Inner; 3]>,
    pub(crate) places: Place,
}

#[derive(Clone, Copy)]
struct Pending {
    term: TermId,
    source: Source,
    parent: Place,
    /// An op's signature already ties this place's type to one that has been checked.
    implied: bool,
}

/// A variant that is being worked out, with the terms that it has yet to visit.
#[derive(Clone)]
struct Partial {
    variant: Variant,
    pending: SmallVec<[Pending; 8]>,
}

impl Arm {
    /// Every variant of the pattern.
    pub(crate) fn variants(&self) -> Vec<Variant> {
        let source = Source { place: 0, swapped: false };
        let mut sources: SmallVec<_> = smallvec![None; self.source.names.len()];
        sources[0] = Some(source);
        let variant = Variant { sources, places: 1, ..Variant::default() };
        let root = Pending { term: self.pattern, source, parent: 0, implied: false };
        let mut open = vec![Partial { variant, pending: smallvec![root] }];
        let mut done = Vec::new();
        while let Some(mut partial) = open.pop() {
            while let Some(next) = partial.pending.pop() {
                self.visit(&mut partial, next, &mut open);
            }
            if !done.contains(&partial.variant) {
                done.push(partial.variant);
            }
        }
        done
    }

    /// Adds one term's tests. Each choice that it leaves goes to `open`.
    fn visit(&self, partial: &mut Partial, at: Pending, open: &mut Vec<Partial>) {
        let (term, place) = (self.term(at.term), at.source.place);
        let variant = &mut partial.variant;
        let found = |op: Op| Test::Op { place, op, operands: variant.places };
        let test = match &term.kind {
            &TermKind::Both(name, pattern) => {
                partial.pending.push(Pending { term: name, implied: true, ..at });
                return partial.pending.push(Pending { term: pattern, ..at });
            }
            &TermKind::Either(first, second) => {
                open.push(partial.clone());
                open.last_mut()
                    .into_iter()
                    .for_each(|other| other.pending.push(Pending { term: second, ..at }));
                return partial.pending.push(Pending { term: first, ..at });
            }
            TermKind::Apply { op, operands, flags } => {
                return self.visit_op(partial, at, (*op, operands, *flags), open);
            }
            &TermKind::Variable(slot) => match *variant.sources[usize::from(slot)]
                .get_or_insert(at.source)
            {
                first if first == at.source => None,
                first if first.swapped == at.source.swapped => Some(Test::Same(first.place, place)),
                first => Some(Test::Swapped(first.place, place)),
            },
            &TermKind::Int(code) if at.source.swapped => {
                Some(Test::Literal(place, TermKind::Int(swapped(code))))
            }
            TermKind::Int(_) | TermKind::Float(_) | TermKind::Vector(_) => {
                Some(Test::Literal(place, term.kind.clone()))
            }
            TermKind::AnyConstant => Some(found(leaf::constant::OP)),
            TermKind::Poison => Some(found(leaf::poison::OP)),
            TermKind::Undef => Some(found(leaf::undef::OP)),
            TermKind::Wildcard | TermKind::Computed(_) => None,
        };
        variant.tests.extend(test);
        variant.check_type(at, term.ty);
    }

    fn visit_op(
        &self,
        partial: &mut Partial,
        at: Pending,
        (op, operands, flags): (Op, &[TermId], FlagsExpr),
        open: &mut Vec<Partial>,
    ) {
        let (variant, place) = (&mut partial.variant, at.source.place);
        let first = variant.places;
        variant.tests.push(Test::Op { place, op, operands: first });
        variant.places = first.saturating_add(operands.len() as Place);
        variant.check_type(at, self.term(at.term).ty);
        if !flags.fixed.is_empty() {
            variant.tests.push(Test::Flags(place, flags.fixed));
        }
        variant.captures.extend(flags.slots().map(|slot| (slot as u8, place)));
        if place != 0 {
            variant.inner.push(Inner { place, parent: at.parent });
        }
        let push = |partial: &mut Partial, swap: Option<usize>| {
            for index in (0..operands.len()).rev() {
                let written = match swap {
                    Some(left) if index == left || index == left + 1 => 2 * left + 1 - index,
                    _ => index,
                };
                let (signature, swapped) = (op.signature(), index == 0 && swap == Some(1));
                let implied = matches!(signature[index], TypeExpr::Exact(_))
                    || signature[..index].contains(&signature[index])
                    || signature[index] == signature[operands.len()];
                let source = Source { place: first.saturating_add(index as Place), swapped };
                partial.pending.push(Pending {
                    term: operands[written],
                    source,
                    parent: place,
                    implied,
                });
            }
        };
        let left = match op.commute() {
            Commute::Never => return push(partial, None),
            Commute::Operands => 0,
            Commute::Comparison => 1,
        };
        // The e-graph keeps a constant on the right, so it need not be looked for on the left.
        match [left, left + 1].map(|index| self.is_constant(operands[index])) {
            [true, false] => return push(partial, Some(left)),
            [false, true] => {}
            _ if self.is_symmetric(operands, left) => {}
            _ => {
                let mut mirrored = partial.clone();
                push(&mut mirrored, Some(left));
                open.push(mirrored);
            }
        }
        push(partial, None);
    }

    fn is_constant(&self, id: TermId) -> bool {
        match self.term(id).kind {
            TermKind::AnyConstant | TermKind::Int(_) | TermKind::Float(_) => true,
            TermKind::Both(_, pattern) => self.is_constant(pattern),
            TermKind::Either(first, second) => self.is_constant(first) && self.is_constant(second),
            _ => false,
        }
    }

    /// Whether the mirrored form matches exactly where this one does, so that one of them will do.
    fn is_symmetric(&self, operands: &[TermId], left: usize) -> bool {
        let is_free = |id: TermId| match self.term(id).kind {
            TermKind::Wildcard => true,
            TermKind::Variable(slot) => {
                self.source.read >> slot & 1 == 0 && self.mentions(self.pattern, id) == 1
            }
            _ => false,
        };
        let predicate_is_free = || match self.term(operands[0]).kind {
            TermKind::Int(code) => swapped(code) == code,
            TermKind::Both(name, pattern) => {
                is_free(name) && self.term(pattern).kind == TermKind::AnyConstant
            }
            _ => is_free(operands[0]),
        };
        is_free(operands[left]) && is_free(operands[left + 1]) && (left == 0 || predicate_is_free())
    }

    /// Whether the result uses the name in a slot more often than the pattern does.
    pub(crate) fn repeats(&self, slot: usize) -> bool {
        let name = TermId(slot as u16);
        self.mentions(self.result, name) > self.mentions(self.pattern, name)
    }

    /// How often one match of the pattern `within` meets the term `wanted`.
    fn mentions(&self, within: TermId, wanted: TermId) -> usize {
        let count = |id: &TermId| self.mentions(*id, wanted);
        match &self.term(within).kind {
            TermKind::Both(name, pattern) => count(name) + count(pattern),
            TermKind::Either(first, second) => count(first).max(count(second)),
            TermKind::Apply { operands, .. } => operands.iter().map(count).sum(),
            _ => usize::from(within == wanted),
        }
    }
}

impl Variant {
    fn check_type(&mut self, at: Pending, ty: TypeExpr) {
        match ty {
            _ if at.implied => {}
            TypeExpr::Exact(exact) => self.tests.push(Test::Type(at.source.place, exact)),
            _ => self.typed.push((at.source.place, ty)),
        }
    }
}

pub(crate) fn swapped(code: i128) -> i128 {
    Bits::new(4, code as u128).swapped().known().unwrap_or_default() as i128
}
