//! Finds the facts that guards ask, and at what types, by running every guard on symbolic values.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::ir::Type;
use crate::op::{Flags, TypeClass, TypeExpr};
use crate::prove::form::Form;
use crate::prove::instance::Instance;
use crate::rule::guard::{Match, Oracle, Subject};
use crate::rule::{Arm, Fact, Rule, ShuffleMask};
use crate::semantics::term::{self, variable};
use crate::semantics::{Bits, FloatMode};

const WIDTHS: [u32; 3] = [16, 32, 64];

/// A fact as some guard asks it.
pub(super) struct Question {
    pub(super) fact: &'static Fact,
    /// The type of each value. A generic one has the number of the first value that has it.
    pub(super) types: Vec<TypeExpr>,
    /// Only rules for machine code ask it.
    pub(super) is_machine: bool,
}

/// Lets a guard get as far as it can at some types, and notes what it asks.
struct Listener<'a> {
    instance: Instance<'a>,
    questions: &'a RefCell<Vec<Question>>,
}

pub(super) fn all() -> Vec<Question> {
    let questions = RefCell::new(Vec::new());
    for (rule, arm) in
        Rule::all().iter().flat_map(|rule| rule.arms().iter().map(move |it| (rule, it)))
    {
        let Some(guard) = arm.source.guard else { continue };
        let form = &Form::all(arm)[0];
        let base = Instance::new(rule, arm, form, None);
        let typings = (0..WIDTHS.len().pow(3)).map(|number| with_types(base, number));
        // Whether the lanes of an arm work out is not known here, and its guard does not depend on that.
        let mut typings: Vec<_> =
            typings.filter(|it| arm.domain().moves_lanes || it.is_well_typed()).collect();
        typings.sort_by_key(|it| it.types.map(Type::scalar_bits));
        typings.dedup_by_key(|it| it.types);
        for instance in typings {
            for (is_usual, flags) in [(true, Flags::NONE), (false, Flags::ALL)] {
                term::clear();
                let mode = FloatMode::new(!is_usual, !is_usual, is_usual);
                let listener =
                    Listener { instance: Instance { mode, ..instance }, questions: &questions };
                let mut found = Match::new(Subject::Oracle(&listener), [flags; Arm::MAX_CAPTURES]);
                // A guard is its author's code, and meets types here that it may not expect.
                _ = catch_unwind(AssertUnwindSafe(|| guard(&mut found)));
            }
        }
    }
    questions.into_inner()
}

/// Each digit of `number` chooses the width of one generic type.
fn with_types(mut instance: Instance<'_>, number: usize) -> Instance<'_> {
    for node in &instance.form.nodes {
        let TypeExpr::Variable(index, class) = node.ty else { continue };
        let width = WIDTHS[number / WIDTHS.len().pow(u32::from(index) % 3) % WIDTHS.len()];
        instance.types[usize::from(index) % Arm::MAX_TYPES] = match class {
            TypeClass::Float => Type::float(width),
            TypeClass::Pointer => Type::pointer(0),
            _ => Type::int(width),
        };
    }
    instance
}

impl Oracle for Listener<'_> {
    fn ty(&self, slot: usize) -> Type {
        self.instance.ty(self.instance.form.slots[slot])
    }

    fn width(&self, slot: usize) -> u32 {
        self.ty(slot).scalar_bits()
    }

    fn address_width(&self, _: usize) -> Option<u32> {
        Some(64)
    }

    fn constant(&self, slot: usize) -> Bits {
        variable(self.width(slot).max(1))
    }

    fn mask(&self, _: usize) -> Option<ShuffleMask> {
        Some(ShuffleMask::from_fn(2, |_| variable(32)))
    }

    fn mode(&self) -> FloatMode {
        self.instance.mode
    }

    fn fact(&self, fact: &'static Fact, slots: &[usize]) -> Bits {
        let (form, is_machine) = (self.instance.form, self.instance.is_machine);
        let written = |slot: &usize| form.nodes[form.slots[*slot]].ty;
        let general = |slot: &usize| match written(slot) {
            exact @ TypeExpr::Exact(_) => exact,
            ty => TypeExpr::Variable(
                slots.iter().take_while(|it| written(it) != ty).count() as u8,
                ty.class(),
            ),
        };
        let (types, mut questions) =
            (slots.iter().map(general).collect(), self.questions.borrow_mut());
        match questions.iter_mut().find(|it| std::ptr::eq(it.fact, fact) && it.types == types) {
            Some(again) => again.is_machine &= is_machine,
            None => questions.push(Question { fact, types, is_machine }),
        }
        variable(if fact.is_wide { self.width(slots[0]).max(1) } else { 1 })
    }

    fn assume(&self, condition: Bits) -> bool {
        !condition.is_literally(0)
    }

    fn refuse(&self) {}
}
