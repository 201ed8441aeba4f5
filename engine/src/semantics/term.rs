//! Symbolic values: the terms that [`Bits`] builds when an operand is unknown.
//!
//! Terms live in a per-thread arena, so that `Bits` stays `Copy` and meanings need no context.
//! Equal terms are stored once.

use std::cell::{Cell, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Bits;
use super::primitive::Primitive;

/// A term's place in this thread's arena. Operands come before their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(pub(crate) u32);

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub(crate) primitive: Primitive,
    pub(crate) width: u32,
    pub(crate) args: SmallVec<[Bits; 3]>,
}

impl Clone for Term {
    /// Several times as quick as the derived one, which copies operand by operand.
    fn clone(&self) -> Term {
        Term { args: SmallVec::from_slice(&self.args), ..*self }
    }
}

#[derive(Default)]
struct Arena {
    terms: Vec<Term>,
    ids: FxHashMap<Term, TermId>,
    /// Some code asked for the value of a symbolic term, so the terms do not tell all that it does.
    escaped: bool,
}

thread_local! {
    static ARENA: RefCell<Arena> = RefCell::default();
    static RUNNING: Cell<Code> = const { Cell::new(Code::Prover) };
}

/// Whose code is running. Two different terms may have one value, which only the prover knows.
#[derive(Clone, Copy)]
pub(crate) enum Code {
    Prover,
    /// A guard or a meaning.
    Rule,
}

impl Code {
    pub(crate) fn run<T>(self, work: impl FnOnce() -> T) -> T {
        let outer = RUNNING.replace(self);
        let result = work();
        RUNNING.set(outer);
        result
    }
}

impl Arena {
    fn push(&mut self, term: Term) -> TermId {
        self.terms.push(term);
        TermId(self.terms.len() as u32 - 1)
    }
}

impl Term {
    /// The value of a primitive on any operands.
    #[cold]
    pub(crate) fn build(primitive: Primitive, width: u32, args: &[Bits]) -> Bits {
        if args.iter().all(|arg| arg.term().is_none()) {
            return compute(primitive, width, args);
        }
        Code::Prover.run(|| Term::intern(primitive, width, SmallVec::from_slice(args)))
    }

    fn intern(primitive: Primitive, width: u32, mut args: SmallVec<[Bits; 3]>) -> Bits {
        if primitive.commutes() && args[0].term() < args[1].term() {
            args.swap(0, 1);
        }
        if let Some(simpler) =
            simplify(primitive, &args).or_else(|| narrow(primitive, width, &args))
        {
            return simpler;
        }
        let term = Term { primitive, width, args };
        let id = ARENA.with_borrow_mut(|arena| {
            arena.ids.get(&term).copied().unwrap_or_else(|| {
                let id = arena.push(term.clone());
                arena.ids.insert(term, id);
                id
            })
        });
        Bits::from_term(id, width)
    }
}

fn compute(primitive: Primitive, width: u32, args: &[Bits]) -> Bits {
    if let Primitive::Unknown(_) = primitive {
        let mut hasher = DefaultHasher::new();
        (primitive, args).hash(&mut hasher);
        let low = hasher.finish();
        hasher.write_u8(0);
        return Bits::new(width, u128::from(hasher.finish()) << 64 | u128::from(low));
    }
    let value = |index: usize| args.get(index).and_then(|arg| arg.known()).unwrap_or(0);
    Bits::new(width, primitive.compute([value(0), value(1), value(2)], args[0].width(), width))
}

/// Identities that let two ways of writing one meaning meet. A known operand is on the right.
fn simplify(primitive: Primitive, args: &[Bits]) -> Option<Bits> {
    use Primitive::*;
    Some(match (primitive, args) {
        (Select, &[condition, _, otherwise]) if condition.is_literally(0) => otherwise,
        (Select, &[condition, then, otherwise])
            if condition.is_literally(1) || then == otherwise =>
        {
            then
        }
        (Add | Sub | Or | Xor | Shl | LShr | AShr, &[a, b]) if b.is_literally(0) => a,
        (And | Mul, &[_, b]) if b.is_literally(0) => b,
        (And, &[a, b]) if a == b || b.is_literally(u128::MAX) => a,
        (Or, &[a, b]) if a == b || b.is_literally(u128::MAX) => b,
        (Equal, &[a, b]) if a == b => Bits::TRUE,
        (ULess | SLess, &[a, b]) if a == b => Bits::FALSE,
        (Xor | Sub, &[a, b]) if a == b => Bits::new(a.width(), 0),
        (URem, &[a, b]) if b.term().is_none() && b.is_power_of_two().is_true() => a & (b - 1),
        (UDiv, &[a, b]) if b.term().is_none() && b.is_power_of_two().is_true() => a >> b.log2(),
        (Mul, &[a, b]) if b.term().is_none() && b.is_power_of_two().is_true() => a << b.log2(),
        (Xor, &[a, b]) if b.term().is_none() => {
            let inner = get(a.term()?);
            (inner.primitive == Xor && inner.args[1] == b).then(|| inner.args[0])?
        }
        _ => return None,
    })
}

/// Does arithmetic on no more bits than it needs, and takes bits from where they come from.
fn narrow(primitive: Primitive, width: u32, args: &[Bits]) -> Option<Bits> {
    use Primitive::*;
    if !matches!(primitive, Extract { .. } | URem | SRem | UDiv | SDiv) {
        return None;
    }
    let inner = get(args[0].term()?);
    let source = *inner.args.first()?;
    let partner = || {
        let other = get(args[1].term()?);
        let other = (other.primitive == inner.primitive).then(|| other.args[0])?;
        (other.width() == source.width()).then_some(other)
    };
    Some(match (primitive, inner.primitive) {
        (Extract { low }, Extract { low: more }) => source.extract((low + more).into(), width),
        (Extract { low }, ZeroExtend | SignExtend) if u32::from(low) + width <= source.width() => {
            source.extract(low.into(), width)
        }
        (Extract { low }, Concat) => match u32::from(low).checked_sub(inner.args[1].width()) {
            Some(above) => source.extract(above, width),
            None if u32::from(low) + width <= inner.args[1].width() => {
                inner.args[1].extract(low.into(), width)
            }
            None => return None,
        },
        (Extract { low: 0 }, Mul) => source.zext(width) * inner.args[1].zext(width),
        (URem, ZeroExtend) => source.urem(partner()?).zext(width),
        (SRem, SignExtend) => source.srem(partner()?).sext(width),
        (UDiv, ZeroExtend) => {
            let divisor = partner()?;
            divisor.equals(0).select(Bits::ones(width), source.udiv(divisor).zext(width))
        }
        (SDiv, SignExtend) => {
            // The quotient of the least value and -1 needs one more bit.
            let (divisor, least) = (partner()?, Bits::sign_mask(source.width()));
            let wraps = source.equals(least) & divisor.equals(-1);
            wraps.select(least.zext(width), source.sdiv(divisor).sext(width))
        }
        _ => return None,
    })
}

impl Bits {
    /// A function that is known by its name alone, such as the contents of memory.
    ///
    /// The solver knows only that equal arguments give equal results. On known arguments it is a
    /// hash.
    pub fn unknown(name: &str, args: &[Bits], width: u32) -> Bits {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        Term::build(Primitive::Unknown(hasher.finish() as u32), width, args)
    }
}

/// A value that nothing is known of.
pub(crate) fn variable(width: u32) -> Bits {
    let term = Term { primitive: Primitive::Variable, width, args: SmallVec::new() };
    Bits::from_term(ARENA.with_borrow_mut(|arena| arena.push(term)), width)
}

pub(crate) fn get(id: TermId) -> Term {
    ARENA.with_borrow(|arena| arena.terms[id.0 as usize].clone())
}

/// Every term of this thread, by id.
pub(crate) fn with_all<T>(read: impl FnOnce(&[Term]) -> T) -> T {
    ARENA.with_borrow(|arena| read(&arena.terms))
}

/// Forgets every term of this thread.
pub(crate) fn clear() {
    // A guard may have panicked.
    RUNNING.set(Code::Prover);
    ARENA.with_borrow_mut(|arena| {
        arena.terms.clear();
        arena.ids.clear();
        arena.escaped = false;
    });
}

pub(crate) fn has_escaped() -> bool {
    ARENA.with_borrow(|arena| arena.escaped)
}

#[cold]
pub(super) fn note_escape() {
    ARENA.with_borrow_mut(|arena| arena.escaped = true);
}

#[cold]
pub(super) fn note_comparison() {
    if let Code::Rule = RUNNING.get() {
        note_escape();
    }
}

/// The terms that some values are made of, each with its own value, operands first.
pub(crate) struct Dag(pub(crate) Vec<(Bits, Term)>);

impl Dag {
    pub(crate) fn of(roots: &[Bits]) -> Dag {
        ARENA.with_borrow(|arena| {
            let mut needed = vec![false; arena.terms.len()];
            let mut found = Vec::new();
            let mark = |needed: &mut [bool], values: &[Bits]| {
                values
                    .iter()
                    .filter_map(|bits| bits.term())
                    .for_each(|id| needed[id.0 as usize] = true);
            };
            mark(&mut needed, roots);
            for (index, term) in arena.terms.iter().enumerate().rev() {
                if needed[index] {
                    mark(&mut needed, &term.args);
                    found.push((Bits::from_term(TermId(index as u32), term.width), term.clone()));
                }
            }
            found.reverse();
            Dag(found)
        })
    }

    /// Builds `roots` again from the bottom up. `replace` sees each term with its new operands.
    pub(crate) fn rebuild<const N: usize>(
        &self,
        roots: [Bits; N],
        mut replace: impl FnMut(Bits, Primitive, &[Bits]) -> Option<Bits>,
    ) -> [Bits; N] {
        let size =
            self.0.last().and_then(|(bits, _)| bits.term()).map_or(0, |id| id.0 as usize + 1);
        let mut new = vec![Bits::FALSE; size];
        let renamed = |new: &[Bits], bits: Bits| bits.term().map_or(bits, |id| new[id.0 as usize]);
        let mut args = Vec::new();
        for (old, term) in &self.0 {
            args.clear();
            args.extend(term.args.iter().map(|&arg| renamed(&new, arg)));
            let value = replace(*old, term.primitive, &args).unwrap_or_else(|| {
                if args[..] == term.args[..] {
                    *old
                } else {
                    Term::build(term.primitive, term.width, &args)
                }
            });
            new[old.term().map_or(0, |id| id.0 as usize)] = value;
        }
        roots.map(|root| renamed(&new, root))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simplified_terms_keep_their_values() {
        let shapes: [fn(Bits, Bits) -> Bits; 11] = [
            |a, b| a.urem(4) + b.udiv(2) * 8,
            |a, b| a.zext(9).udiv(b.zext(9)),
            |a, b| a.zext(9).urem(b.zext(9)),
            |a, b| a.sext(9).sdiv(b.sext(9)),
            |a, b| a.sext(9).srem(b.sext(9)),
            |a, b| (a.sext(9) * b.zext(9)).zext(3),
            |a, b| a.concat(b).extract(1, 6).extract(1, 2),
            |a, b| a.concat(b).extract(5, 2).concat(a.concat(b).extract(3, 2)),
            |a, b| a.sext(8).extract(2, 3) ^ b.zext(8).extract(1, 3),
            |a, b| (!!a & a | (b ^ 5) ^ 5) - a * Bits::new(4, 0),
            |a, b| a.equals(a).select(b << 0, a | -1),
        ];
        for shape in shapes {
            let open = [variable(4), variable(4)];
            let term = shape(open[0], open[1]);
            for both in 0..256 {
                let known = [Bits::new(4, both), Bits::new(4, both >> 4)];
                let value =
                    |old, _, _: &[Bits]| Some(known[open.iter().position(|&it| it == old)?]);
                assert_eq!(Dag::of(&[term]).rebuild([term], value), [shape(known[0], known[1])]);
            }
        }
    }
}
