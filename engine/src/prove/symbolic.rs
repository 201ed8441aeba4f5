//! One instance of an arm as a claim for the solver.

use smallvec::SmallVec;

use super::counterexample::Counterexample;
use super::decide::{Choice, Claim, evaluate};
use super::form::Kind;
use super::instance::Instance;
use super::side::{Behaviour, Chooser, Given, Role};
use super::solver::Assignment;
use crate::semantics::term::{self, Dag, variable};
use crate::semantics::{Bits, Choices, Scalar};

/// Makes each choice a new variable.
#[derive(Default)]
struct Fresh(Vec<Bits>);

impl Choices for Fresh {
    fn choose(&mut self, width: u32) -> Bits {
        self.0.push(variable(width));
        self.0[self.0.len() - 1]
    }
}

impl Chooser for Fresh {}

/// What a run on symbolic constants shows of a guard.
pub(super) enum Guard {
    Never,
    /// It may hold, and it mentions these constants.
    Maybe(Vec<Bits>),
}

pub(super) struct Symbolic {
    pub(super) claim: Claim,
    given: Given,
    sides: [Behaviour; 2],
}

impl Instance<'_> {
    /// Starts a new arena.
    fn symbolic_start(&self) -> (Given, Bits) {
        term::clear();
        let input = |node: usize| -> SmallVec<_> {
            let ty = self.ty(node);
            let is_constant = matches!(self.form.nodes[node].kind, Kind::Constant(_));
            let (copies, poison) =
                if is_constant { (1, Bits::FALSE) } else { (self.copies(), variable(1)) };
            (0..copies)
                .map(|_| Scalar { ty, bits: variable(ty.scalar_bits().max(1)), poison })
                .collect()
        };
        let mut given = self.given(input, &mut Fresh::default());
        let assumed = self.assume(&mut given, &mut |width, _, _| variable(width));
        (given, assumed)
    }

    pub(super) fn guard(&self) -> Guard {
        if self.arm.source.guard.is_none() {
            return Guard::Maybe(Vec::new());
        }
        let (_, assumed) = self.symbolic_start();
        if assumed.is_literally(0) && !term::has_escaped() {
            return Guard::Never;
        }
        let args = Dag::of(&[assumed]).0.into_iter().flat_map(|(_, term)| term.args);
        Guard::Maybe(args.filter(|arg| arg.term().is_none() && arg.width() > 1).collect())
    }

    /// `None` if plain Rust has looked at a symbolic value.
    pub(super) fn symbolic(&self) -> Option<Symbolic> {
        let (given, assumed) = self.symbolic_start();
        let (mut theirs, mut ours) = (Fresh::default(), Fresh::default());
        let new = self.run(&given, Role::Replacement, &mut theirs);
        let old = self.run(&given, Role::Original, &mut ours);
        let goal = old.allows(&new, |a, b| a.equals(b));
        let is_last = |index: usize| ours.0[index + 1..].iter().all(|later| later.width() == 1);
        let choices = ours.0.iter().enumerate().map(|(index, &variable)| {
            let width = variable.width();
            let rank = ours.0[..index].iter().filter(|it| it.width() == width).count();
            let twin = theirs.0.iter().filter(|it| it.width() == width).nth(rank).copied();
            let mut candidates = Vec::new();
            if width > 1 && is_last(index) {
                candidates.push(new.seen[0].bits.zext(width));
            }
            // Where both sides have one shape, the original can do as the replacement does.
            candidates.extend(twin);
            if width == 1 {
                candidates.extend([Bits::FALSE, Bits::TRUE]);
            }
            candidates.extend(likely_choices(width, &given, &new, &theirs.0));
            Choice { variable, candidates }
        });
        let claim = Claim { assumed, goal, choices: choices.collect() };
        (!term::has_escaped()).then_some(Symbolic { claim, given, sides: [old, new] })
    }
}

/// The values that are worth trying for a choice of the original, given what the replacement did.
pub(super) fn likely_choices(
    width: u32,
    given: &Given,
    new: &Behaviour,
    theirs: &[Bits],
) -> Vec<Bits> {
    if width == 1 {
        return Vec::new();
    }
    let result = new.seen[0].bits.zext(width);
    let inputs = given.values.iter().flatten().map(|value| value.bits);
    let alike = theirs.iter().copied().chain(inputs).filter(|bits| bits.width() == width);
    let plain =
        [result, result.fneg(), Bits::new(width, 0), Bits::ones(width), Bits::new(width, 1)];
    plain.into_iter().chain(alike.flat_map(|bits| [bits, bits.fneg()])).collect()
}

impl Symbolic {
    pub(super) fn counterexample(
        mut self,
        instance: &Instance<'_>,
        at: &Assignment,
    ) -> Counterexample {
        let settle = |value: &mut Scalar| {
            [value.bits, value.poison] = evaluate([value.bits, value.poison], at)
        };
        self.given.values.iter_mut().flatten().for_each(settle);
        for side in &mut self.sides {
            side.seen.iter_mut().for_each(settle);
            [side.undefined, side.state] = evaluate([side.undefined, side.state], at);
        }
        Counterexample::new(instance, &self.given, &self.sides[0], &self.sides[1])
    }
}
