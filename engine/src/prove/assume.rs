//! Runs an arm's real guard, and collects what it lets the check assume.

use std::cell::{Cell, RefCell};

use smallvec::{SmallVec, smallvec};

use super::form::Kind;
use super::instance::Instance;
use super::meaning::{Value, lane};
use super::side::Given;
use crate::ir::Type;
use crate::memory::pointer::Pointer;
use crate::op::Scalar;
use crate::ops;
use crate::rule::guard::{Computed, Match, Oracle, Subject, is_constant_of, is_immediate_of};
use crate::rule::lanes::Settled;
use crate::rule::{Arm, Fact, ShuffleMask, Witness};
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
    /// How many conjuncts of the guard have been met.
    conjuncts: Cell<usize>,
}

impl Instance<'_> {
    /// When the arm fires, as a truth value. The values of its `const` blocks, and the lanes of its
    /// result, go into `given`.
    pub(super) fn assume(&self, given: &mut Given, answerer: &mut Answerer<'_>) -> Bits {
        let constants = self.form.unknowns().filter(|&node| self.ty(node) == Type::INT_CONDITION);
        let mut assumed = constants
            .fold(self.has_valid_immediates(given, 0..self.form.pattern + 1), |all, node| {
                all & is_constant_of(self.ty(node), given.values[node][0][0].bits)
            });
        let mut computed = SmallVec::new();
        if let Some(guard) = self.arm.source.guard.filter(|_| !assumed.is_literally(0)) {
            let mut answerer = |width, of, keeps: &dyn Fn(Bits) -> Bits| answerer(width, of, keeps);
            let questions = Questions {
                instance: self,
                given,
                answerer: RefCell::new(&mut answerer),
                asked: RefCell::default(),
                assumed: Cell::new(assumed),
                conjuncts: Cell::new(0),
            };
            let subject = Subject::Oracle(&questions);
            let mut found = Match::new(subject, self.captured);
            let holds = Code::Rule.run(|| guard(&mut found));
            (computed, assumed) = (found.computed, questions.assumed.get() & holds);
            self.form.conjuncts.set(self.form.conjuncts.get().max(questions.conjuncts.get()));
            let relations =
                questions.asked.into_inner().into_iter().filter(|it| it.slots.len() > 1);
            given.related =
                relations.flat_map(|it| it.slots).map(|it| self.form.slots[it]).collect();
        }
        if assumed.is_literally(0) || !self.settle_lanes(given, &computed) {
            return Bits::FALSE;
        }
        given.conditions =
            computed.iter().map(|it| it.to_bits(Type::I1).unwrap_or(Bits::FALSE)).collect();
        for (id, node) in self.form.nodes.iter().enumerate() {
            if let Kind::Computed(slot) = node.kind {
                let Some((value, is_valid)) =
                    self.constant(given, id, &computed[usize::from(slot)])
                else {
                    return Bits::FALSE;
                };
                (given.values[id], assumed) = (smallvec![value], assumed & is_valid);
            }
        }
        assumed & self.has_valid_immediates(given, self.form.pattern + 1..self.form.nodes.len())
    }

    /// Gives the result the lanes that the matcher would, and says whether it can then be built.
    fn settle_lanes(&self, given: &mut Given, computed: &[Computed]) -> bool {
        if !self.is_by_lane() {
            return true;
        }
        let form = self.form;
        let name = |slot: usize| self.ty(form.slots[slot]).with_lanes(self.lanes(form.slots[slot]));
        let computed = |slot: usize| match &computed[slot] {
            Computed::Mask(mask) => Some(mask.lanes().clamp(1, Type::MAX_LANES)),
            _ => None,
        };
        let table = self.arm.result_lanes(&Settled {
            generic: &self.types,
            name: &name,
            computed: &computed,
        });
        given
            .lanes
            .extend(form.nodes[form.pattern + 1..].iter().map(|node| table[node.term.index()]));
        let lanes = |node: usize| given.lanes[node].filter(|_| !self.ty(node).is_compound());
        let can_be_built = |id: usize| {
            !matches!(form.nodes[id].kind, Kind::Apply(..)) || self.built(id, &lanes).is_some()
        };
        lanes(form.result) == lanes(form.pattern)
            && (form.pattern + 1..form.nodes.len()).all(can_be_built)
    }

    /// The value of a `const` block in the place of a node, and whether IR has such a constant.
    fn constant(&self, given: &Given, node: usize, computed: &Computed) -> Option<(Value, Bits)> {
        let (ty, blank) = (self.ty(node), self.blank(given, node));
        if let Some(entries) = computed.to_mask(self.arm, ty) {
            let lane = |&bits: &Bits| Scalar { ty, bits, poison: bits.equals(ShuffleMask::POISON) };
            return Some((entries.iter().map(lane).collect(), Bits::TRUE));
        }
        let bits = computed.to_bits(ty)?;
        let lane = Scalar::new(ty, bits.zext(blank.lane.bits.width()));
        Some((blank.filled(lane), is_constant_of(ty, bits)))
    }

    /// Whether the masks, alignments and the like of some nodes are ones that IR can have.
    fn has_valid_immediates(&self, given: &Given, nodes: std::ops::Range<usize>) -> Bits {
        let mut all = Bits::TRUE;
        for node in &self.form.nodes[nodes] {
            let Kind::Apply(op, operands, _) = &node.kind else { continue };
            if *op == ops::shufflevector::OP {
                let count = 2 * given.lanes[operands[0]].unwrap_or(1);
                let mask = self.peek(given, operands[2], 0);
                all = mask
                    .iter()
                    .fold(all, |all, entry| all & (entry.poison | entry.bits.ult(count)));
            } else if !self.is_machine
                && [ops::load::OP, ops::store::OP, ops::is_fpclass::OP].contains(op)
            {
                all = all
                    & is_immediate_of(
                        *op,
                        self.peek(given, operands[operands.len() - 1], 0)[0].bits,
                    );
            }
        }
        all
    }
}

impl Questions<'_> {
    fn node(&self, slot: usize) -> usize {
        self.instance.form.slots[slot]
    }

    fn value(&self, slot: usize, copy: usize) -> Value {
        match &self.given.values[self.node(slot)][..] {
            [] => Code::Prover.run(|| self.instance.peek(self.given, self.node(slot), copy)),
            copies => copies[copy % copies.len()].clone(),
        }
    }

    /// A lane as a guard sees it. To a guard, a pointer is its address in 64 bits.
    fn plain(&self, lane: Scalar) -> Scalar {
        let address =
            self.instance.address_width(lane.ty).map(|width| lane.bits.zext(width).zext(64));
        Scalar { bits: address.unwrap_or(lane.bits), ..lane }
    }

    /// One lane of one of the copies of the value in a slot.
    fn witness(&self, slot: usize, copies: &[Value], copy: usize, at: usize) -> Witness {
        let value = lane(&copies[copy], at);
        let undef = copies
            .iter()
            .fold(Bits::FALSE, |any, other| any | lane(other, at).bits.differs(value.bits));
        let address_width = self.instance.address_width(value.ty);
        let lanes = self.instance.lanes(self.node(slot)).unwrap_or(1);
        Witness {
            value: self.plain(value),
            undef,
            mode: self.instance.mode,
            bytes: (address_width.unwrap_or(value.ty.scalar_bits()) * lanes).div_ceil(8),
            pointer: address_width.map(|_| Pointer::unpack(value.bits)),
        }
    }

    fn require(&self, condition: Bits) -> bool {
        self.assumed.set(self.assumed.get() & condition.differs(0));
        !self.assumed.get().is_literally(0)
    }
}

impl Oracle for Questions<'_> {
    fn arm(&self) -> Option<&Arm> {
        Some(self.instance.arm)
    }

    fn ty(&self, slot: usize) -> Type {
        self.instance.form.reads_types.set(true);
        self.instance.ty(self.node(slot)).with_lanes(self.instance.lanes(self.node(slot)))
    }

    fn width(&self, slot: usize) -> u32 {
        self.instance.ty(self.node(slot)).scalar_bits()
    }

    fn address_width(&self, slot: usize) -> Option<u32> {
        self.instance.address_width(self.instance.ty(self.node(slot)))
    }

    fn constant(&self, slot: usize) -> Bits {
        self.plain(self.value(slot, 0)[0]).bits
    }

    fn mask(&self, slot: usize) -> Option<ShuffleMask> {
        (self.instance.arm.domain().masks >> slot & 1 == 1).then_some(())?;
        let entry = |lane: &Scalar| lane.poison.select(ShuffleMask::POISON, lane.bits);
        Some(ShuffleMask(self.value(slot, 0).iter().map(entry).collect()))
    }

    fn mode(&self) -> FloatMode {
        self.instance.mode
    }

    fn fact(&self, fact: &'static Fact, slots: &[usize]) -> Bits {
        let is_same = |it: &&Asked| std::ptr::eq(it.fact, fact) && it.slots[..] == *slots;
        if let Some(asked) = self.asked.borrow().iter().find(is_same) {
            return asked.answer;
        }
        let count = self.instance.copies();
        let copies = |&slot: &usize| (0..count).map(|copy| self.value(slot, copy)).collect();
        let values: Vec<Vec<Value>> = slots.iter().map(copies).collect();
        let lanes = values.iter().map(|copies| copies[0].len()).max().unwrap_or(1);
        // A fact holds of every lane of every copy.
        let together = |index: usize| -> SmallVec<[Witness; 2]> {
            let each = slots.iter().zip(&values);
            each.map(|(&slot, copies)| self.witness(slot, copies, index % count, index / count))
                .collect()
        };
        let witnesses: Vec<_> = (0..count * lanes).map(together).collect();
        let keeps =
            |answer| witnesses.iter().fold(Bits::TRUE, |all, it| all & (fact.promise)(answer, it));
        let first = witnesses[0][0].value;
        let width = if fact.is_wide { first.ty.scalar_bits().max(1) } else { 1 };
        // The e-graph knows nothing of the bits of a struct.
        let answer = if fact.is_wide && first.ty.is_compound() {
            self.refuse();
            Bits::FALSE
        } else {
            let answer = (self.answerer.borrow_mut())(width, first.bits, &keeps);
            self.require(keeps(answer));
            answer
        };
        self.asked.borrow_mut().push(Asked { fact, slots: slots.into(), answer });
        answer
    }

    fn assume(&self, condition: Bits) -> bool {
        let is_dropped =
            self.instance.dropped == Some(self.conjuncts.replace(self.conjuncts.get() + 1));
        self.require(if is_dropped { Bits::TRUE } else { condition })
    }

    fn refuse(&self) {
        self.require(Bits::FALSE);
    }
}
