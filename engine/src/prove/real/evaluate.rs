//! Evaluates both sides of an arm over the reals.
//!
//! It takes a program and its inputs, and says whether the sides can agree. They are compared in one
//! of two ways. With no rounding at all, they agree if the arm is an identity. With rounding that is
//! made visible, they agree if the flags allow the arm too: each op that must round is scaled by a
//! factor of its own, which the replacement can match only by doing that op on the same operands.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::interval::{Interval, Unsure};
use super::number::{Number, Origin, Parts};
use super::program::{Output, Owner, Program, Source, Step, index};
use crate::op::Flags;
use crate::prove::form::{Form, Kind};
use crate::prove::side::Given;
use crate::semantics::Bits;
use crate::semantics::primitive::Primitive;

/// How many of the original's ways of choosing are tried.
const MOST_WAYS: usize = 256;
/// Far above the error of a rounded constant, even in a half.
const VISIBLE: f64 = 1.0 / 32.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rounding {
    Absent,
    Visible,
}

/// How the two sides differ.
pub(super) struct Difference {
    /// The original's value and the replacement's, if they are floats and not poison.
    pub(super) values: Option<[Interval; 2]>,
    /// Some op made a NaN of an infinity, or both sides left the real numbers.
    pub(super) is_singular: bool,
}

/// One set of inputs.
pub(super) struct Case<'a> {
    pub(super) program: &'a Program,
    pub(super) form: &'a Form,
    pub(super) given: &'a Given,
    /// The replacement's choices are taken from these bits.
    pub(super) adversary: u128,
}

impl Case<'_> {
    /// How the sides differ, if they do whatever the original chooses.
    pub(super) fn compare(&self, rounding: Rounding) -> Result<Option<Difference>, Unsure> {
        let (mut path, mut first) = (Vec::new(), None);
        let has_free = self.program.has(Owner::is_free);
        for _ in 0..MOST_WAYS {
            let values = vec![None; self.program.steps.len()];
            let (rounded, singular) = (Vec::new(), [false; 2]);
            let mut run =
                Run { case: self, rounding, has_free, values, path, decided: 0, rounded, singular };
            let Some(difference) = run.difference()? else { return Ok(None) };
            first.get_or_insert(difference);
            path = run.path;
            while path.pop_if(|&mut last| last).is_some() {}
            match path.last_mut() {
                Some(last) => *last = true,
                None => return Ok(first),
            }
        }
        Err(Unsure)
    }
}

type Operands = SmallVec<[Interval; 3]>;

/// One evaluation, with one way of choosing.
struct Run<'a> {
    case: &'a Case<'a>,
    rounding: Rounding,
    /// Some op lets the replacement round in new places.
    has_free: bool,
    /// By term.
    values: Vec<Option<Result<Number, Unsure>>>,
    /// The choices, of which the first `decided` have been asked for.
    path: Vec<bool>,
    decided: usize,
    /// The original's ops that must round.
    rounded: Vec<(Primitive, Operands)>,
    /// Whether the original and the replacement have left the real numbers.
    singular: [bool; 2],
}

impl Run<'_> {
    fn difference(&mut self) -> Result<Option<Difference>, Unsure> {
        let program = self.case.program;
        let Some(old) = self.output(&program.original)? else { return Ok(None) };
        let new = self.output(&program.replacement)?.unwrap_or(vec![None; old.len()]);
        let is_singular = self.singular == [true; 2];
        for ((old, new), lane) in old.into_iter().zip(new).zip(&program.original.lanes) {
            let values = match (old, new) {
                (None, _) => continue,
                (Some(old), Some(new)) if lane.ty.is_float() => Some([old.real()?, new.real()?]),
                (Some(old), Some(new)) if old.bits()? == new.bits()? => continue,
                _ => None,
            };
            if !values.is_some_and(|[old, new]| old.meets(new)) {
                return Ok(Some(Difference { values, is_singular }));
            }
        }
        Ok(None)
    }

    /// The lanes of a side, unless its behaviour is undefined. One that is poison has no value.
    fn output(&mut self, side: &Output) -> Result<Option<Vec<Option<Number>>>, Unsure> {
        if self.holds(side.undefined)? {
            return Ok(None);
        }
        let mut lanes = Vec::new();
        for lane in &side.lanes {
            lanes.push(if self.holds(lane.poison)? { None } else { Some(self.value(lane.bits)?) });
        }
        Ok(Some(lanes))
    }

    fn decide(&mut self) -> bool {
        self.decided += 1;
        self.path.resize(self.path.len().max(self.decided), false);
        self.path[self.decided - 1]
    }

    fn holds(&mut self, condition: Bits) -> Result<bool, Unsure> {
        Ok(self.value(condition)?.bits()?.is_true())
    }

    fn value(&mut self, bits: Bits) -> Result<Number, Unsure> {
        let Some(step) = self.case.program.step(bits) else {
            return Ok(Number::known(bits, Origin::Literal));
        };
        if let Some(known) = self.values[index(bits)] {
            return known;
        }
        let value = self.compute(step, index(bits));
        *self.values[index(bits)].insert(value)
    }

    /// Only what matters is evaluated, so that no choice is made in vain.
    fn compute(&mut self, step: &Step, id: usize) -> Result<Number, Unsure> {
        use Primitive::*;
        let (term, args) = (&step.term, &step.term.args);
        match term.primitive {
            Variable => return self.variable(step, id),
            Select => {
                let chosen = if self.holds(args[0])? { args[1] } else { args[2] };
                return self.value(chosen);
            }
            And | Or if term.width == 1 => {
                // A choice is newer than its condition, and the newer operand comes first.
                let (decisive, older) = (term.primitive == Or, self.holds(args[1]));
                let is_decided =
                    older.is_ok_and(|it| it == decisive) || self.holds(args[0])? == decisive;
                return Ok(Number::known(
                    if is_decided { decisive } else { older? }.into(),
                    Origin::Input,
                ));
            }
            _ => {}
        }
        let operands = args.iter().map(|&arg| self.value(arg));
        let operands = operands.collect::<Result<SmallVec<[Number; 3]>, Unsure>>()?;
        let origin = Number::origin_of(&operands);
        match term.primitive {
            FLess | FEqual => {
                let wanted = if term.primitive == FLess { Ordering::Less } else { Ordering::Equal };
                let order = operands[0].real()?.compare(operands[1].real()?)?;
                Ok(Number::known((order == Some(wanted)).into(), origin))
            }
            Round(_) | FRem => {
                let reals = operands.iter().map(Number::real).collect::<Result<Operands, _>>()?;
                Ok(Number::of_real(self.exactly(step, term.primitive, &reals)?, term.width, origin))
            }
            Scale => {
                let exponent = operands[1].bits()?.known_signed().filter(|it| it.abs() < 1000);
                let power = Interval::point(2f64.powi(exponent.ok_or(Unsure)? as i32));
                Ok(Number::of_real(
                    Interval::apply(FMul, &[operands[0].real()?, power])?,
                    term.width,
                    origin,
                ))
            }
            ConvertFloat if term.width > args[0].width() => {
                let mut wider = Number::of_real(operands[0].real()?, term.width, origin);
                wider.parts = operands[0].parts;
                Ok(wider)
            }
            FAdd | FMul | FDiv | Fma | Sqrt | Real(_) | Pow | ConvertFloat => {
                self.arithmetic(step, &operands)
            }
            _ => Number::on_bits(term, &operands),
        }
    }

    fn variable(&mut self, step: &Step, id: usize) -> Result<Number, Unsure> {
        let Case { form, given, adversary, .. } = *self.case;
        let bit = match step.source.ok_or(Unsure)? {
            Source::Bits(node, lane) => {
                let origin = match form.nodes[node].kind {
                    Kind::Input(_) => Origin::Input,
                    Kind::Computed(_) => Origin::Computed,
                    _ => Origin::Constant,
                };
                return Ok(Number::known(given.values[node][0][lane].bits, origin));
            }
            Source::Poison(node, lane) => given.values[node][0][lane].poison.is_true(),
            _ if step.owner.is_original => self.decide(),
            // What a function leaves open is its accuracy.
            Source::Choice if step.owner.is_function => false,
            _ => adversary >> (id % 127) & 1 == 1,
        };
        Ok(Number::known(bit.into(), Origin::Input))
    }

    /// An op that rounds. `contract` and `arcp` let the original's be computed in another way.
    fn arithmetic(&mut self, step: &Step, operands: &[Number]) -> Result<Number, Unsure> {
        use Primitive::*;
        let reals = operands.iter().map(Number::factor).collect::<Result<Operands, _>>()?;
        let (primitive, origin, one) =
            (step.term.primitive, Number::origin_of(operands), Interval::point(1.0));
        let has_ways =
            self.rounding == Rounding::Visible && step.owner.is_original && !step.owner.is_free();
        let [may_fuse, may_invert] =
            [Flags::CONTRACT, Flags::ARCP].map(|it| step.owner.flags.contains(it));
        let mut value = None;
        for (at, operand) in operands.iter().enumerate().filter(|_| has_ways && operands.len() == 2)
        {
            let other = reals[1 - at];
            value = Some(match (primitive, operand.parts) {
                (FAdd, Some(Parts::Product(a, b))) if may_fuse && self.decide() => {
                    self.round(step, Fma, &[a, b, other])?
                }
                (FMul, Some(Parts::Quotient(c, b))) if may_invert && self.decide() => {
                    let is_reciprocal = c.meets(one) || c.negated().meets(one);
                    let divisor = match is_reciprocal && self.decide() {
                        true => Interval::apply(FDiv, &[b, c])?,
                        false => self.round(step, FDiv, &[b, c])?,
                    };
                    self.round(step, FDiv, &[other, divisor])?
                }
                (FDiv, parts) if at == 1 && may_invert && self.decide() => {
                    let inverse = match parts {
                        Some(Parts::Quotient(b, c)) if self.decide() => {
                            self.round(step, FDiv, &[c, b])?
                        }
                        _ if operand.origin != Origin::Input => {
                            self.exactly(step, FDiv, &[one, reals[1]])?
                        }
                        _ => self.round(step, FDiv, &[one, reals[1]])?,
                    };
                    let mut product = Number::of_real(
                        self.round(step, FMul, &[other, inverse])?,
                        step.term.width,
                        origin,
                    );
                    product.parts = may_fuse.then_some(Parts::Product(other, inverse));
                    return Ok(product);
                }
                _ => continue,
            });
            break;
        }
        let value = match value {
            Some(value) => value,
            None if origin == Origin::Constant => self.exactly(step, primitive, &reals)?,
            None => self.round(step, primitive, &reals)?,
        };
        let mut number = Number::of_real(value, step.term.width, origin);
        number.parts = match primitive {
            FMul if may_fuse => Some(Parts::Product(reals[0], reals[1])),
            FDiv if may_invert => Some(Parts::Quotient(reals[0], reals[1])),
            _ => None,
        };
        Ok(number)
    }

    fn exactly(
        &mut self,
        step: &Step,
        primitive: Primitive,
        operands: &[Interval],
    ) -> Result<Interval, Unsure> {
        let value = Interval::apply(primitive, operands)?;
        let is_pole = primitive == Primitive::FDiv && operands[1].is_zero();
        if is_pole || !value.is_finite() && operands.iter().all(|it| it.is_finite()) {
            self.singular[usize::from(!step.owner.is_original)] = true;
        } else if value.is_nan() && !operands.iter().any(|it| it.is_nan()) {
            self.singular = [true; 2];
        }
        Ok(value)
    }

    fn round(
        &mut self,
        step: &Step,
        primitive: Primitive,
        operands: &[Interval],
    ) -> Result<Interval, Unsure> {
        let value = self.exactly(step, primitive, operands)?;
        if self.rounding == Rounding::Absent || step.owner.is_original && step.owner.is_free() {
            return Ok(value);
        }
        let is_same = |(other, theirs): &(Primitive, Operands)| {
            *other == primitive && are_alike(primitive, operands, theirs)
        };
        let is_coarser =
            primitive == Primitive::ConvertFloat && step.term.width < self.case.program.narrowest;
        let rank = match self.rounded.iter().position(is_same) {
            Some(rank) if step.owner.is_original || !self.has_free || !self.decide() => {
                rank as f64 + 1.0
            }
            None if step.owner.is_original => {
                self.rounded.push((primitive, operands.into()));
                self.rounded.len() as f64
            }
            _ if self.has_free && !is_coarser => return Ok(value),
            // Nothing allows a new rounding here.
            _ => -1.3,
        };
        // The roots keep any product of factors from being another.
        Interval::apply(
            Primitive::FMul,
            &[value, Interval::point(1.0 + VISIBLE * rank * (rank.abs() + 1.0).sqrt())],
        )
    }
}

/// Whether two lists of operands are the same but for their order and signs, which change no error.
fn are_alike(primitive: Primitive, ours: &[Interval], theirs: &[Interval]) -> bool {
    let meet = |a: usize, b: usize| ours[a].meets(theirs[b]) || ours[a].negated().meets(theirs[b]);
    (0..ours.len()).all(|at| meet(at, at))
        || primitive.commutes()
            && meet(0, 1)
            && meet(1, 0)
            && (2..ours.len()).all(|at| meet(at, at))
}
