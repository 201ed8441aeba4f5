//! Runs an arm's real guard, and collects what it lets the check assume.

use std::cell::{Cell, RefCell};

use smallvec::{SmallVec, smallvec};

use super::form::Kind;
use super::instance::Instance;
use super::side::Given;
use crate::ir::Type;
use crate::op::{Scalar, conditions};
use crate::rule::guard::{Match, Oracle, Subject};
use crate::rule::{Fact, Witness};
use crate::semantics::term::Code;
use crate::semantics::{Bits, FloatMode};

/// Answers a fact of some width about a value, given the test of whether an answer keeps its promise.
pub(super) type Answerer<'a> = dyn FnMut(u32, Bits, &dyn Fn(Bits) -> Bits) -> Bits + 'a;

struct Asked {
    fact: &'static Fact,
    slots: SmallVec<[usize; 2]>,
    answer: Bits,
}

struct Questions<'a> {
    instance: &'a Instance<'a>,
    given: &'a Given,
    answerer: RefCell<&'a mut Answerer<'a>>,
    asked: RefCell<Vec<Asked>>,
    assumed: Cell<Bits>,
}

impl Instance<'_> {
    /// When the arm fires, as a truth value. The values of its `const` blocks go into `given`.
    pub(super) fn assume(&self, given: &mut Given, answerer: &mut Answerer<'_>) -> Bits {
        let valid = self.form.unknowns().fold(Bits::TRUE, |all, node| {
            all & is_valid(self.ty(node), given.values[node][0].bits)
        });
        let Some(guard) = self.arm.source.guard.filter(|_| !valid.is_literally(0)) else {
            return valid;
        };
        let mut answerer = |width, of, keeps: &dyn Fn(Bits) -> Bits| answerer(width, of, keeps);
        let questions = Questions {
            instance: self,
            given,
            answerer: RefCell::new(&mut answerer),
            asked: RefCell::default(),
            assumed: Cell::new(valid),
        };
        let subject = Subject::Oracle(&questions);
        let mut found = Match::new(subject, self.captured);
        if !Code::Rule.run(|| guard(&mut found)) {
            return Bits::FALSE;
        }
        let (computed, assumed) = (found.computed, questions.assumed.get());
        let relations = questions.asked.into_inner().into_iter().filter(|it| it.slots.len() > 1);
        given.related = relations.flat_map(|it| it.slots).map(|it| self.form.slots[it]).collect();
        for (id, node) in self.form.nodes.iter().enumerate() {
            if let Kind::Computed(slot) = node.kind {
                let Some(bits) = computed[usize::from(slot)].to_bits(self.ty(id)) else {
                    return Bits::FALSE;
                };
                given.values[id] = smallvec![Scalar::new(self.ty(id), bits)];
            }
        }
        assumed
    }
}

/// Not every four bits are an integer predicate.
fn is_valid(ty: Type, bits: Bits) -> Bits {
    if ty != Type::INT_CONDITION {
        return Bits::TRUE;
    }
    conditions(ty).fold(Bits::FALSE, |any, (code, _)| any | bits.equals(code))
}

impl Questions<'_> {
    fn value(&self, slot: usize, copy: usize) -> Scalar {
        let node = self.instance.form.slots[slot];
        match &self.given.values[node][..] {
            [] => Code::Prover.run(|| self.instance.peek(self.given, node, copy)),
            copies => copies[copy % copies.len()],
        }
    }

    fn witness(&self, slot: usize, copy: usize) -> Witness {
        let value = self.value(slot, copy);
        let others = (0..self.instance.copies()).filter(|&other| other != copy);
        let undef = others
            .fold(Bits::FALSE, |any, other| any | self.value(slot, other).bits.differs(value.bits));
        Witness { value, undef, mode: self.instance.mode }
    }
}

impl Oracle for Questions<'_> {
    fn ty(&self, slot: usize) -> Type {
        self.instance.ty(self.instance.form.slots[slot]).with_lanes(self.instance.lanes)
    }

    fn constant(&self, slot: usize) -> Bits {
        self.value(slot, 0).bits
    }

    fn mode(&self) -> FloatMode {
        self.instance.mode
    }

    fn fact(&self, fact: &'static Fact, slots: &[usize]) -> Bits {
        let is_same = |it: &&Asked| std::ptr::eq(it.fact, fact) && it.slots[..] == *slots;
        if let Some(asked) = self.asked.borrow().iter().find(is_same) {
            return asked.answer;
        }
        let of_copy = |copy| slots.iter().map(|&slot| self.witness(slot, copy)).collect();
        let copies: Vec<Vec<Witness>> = (0..self.instance.copies()).map(of_copy).collect();
        let keeps =
            |answer| copies.iter().fold(Bits::TRUE, |all, it| all & (fact.promise)(answer, it));
        let first = copies[0][0].value.bits;
        let width = if fact.is_wide { first.width() } else { 1 };
        let answer = (self.answerer.borrow_mut())(width, first, &keeps);
        self.assume(keeps(answer));
        self.asked.borrow_mut().push(Asked { fact, slots: slots.into(), answer });
        answer
    }

    fn assume(&self, condition: Bits) -> bool {
        self.assumed.set(self.assumed.get() & condition.differs(0));
        !self.assumed.get().is_literally(0)
    }
}
