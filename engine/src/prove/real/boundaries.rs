//! Finds the inputs at which a comparison in an arm changes its answer.
//!
//! Random inputs seldom reach a clamp at 1e30, and never a test for one value. This takes a program,
//! and gives inputs on both sides of each such boundary, which it finds by bisection.

use std::cmp::Ordering;

use super::program::{Program, Source, Step, index};
use crate::op::Scalar;
use crate::op::sample::Random;
use crate::prove::form::{Form, Kind};
use crate::prove::side::Copies;
use crate::semantics::Bits;
use crate::semantics::primitive::Primitive;
use crate::semantics::term::Term;

/// How many boundaries are crossed from one start. Staying on each meets conditions that are joined.
const CROSSINGS: usize = 6;

/// The value of each node that is given.
type Inputs = Vec<Copies>;

/// Moderate inputs, and some that are reached from them by changing one lane at a time. `start` has
/// constants that meet the guard.
pub(super) fn walk(
    program: &Program,
    form: &Form,
    start: &[Copies],
    random: &mut Random,
) -> Vec<Inputs> {
    let (mut here, mut lanes, is_whole) = (start.to_vec(), Vec::new(), random.one_in(2));
    for node in form.unknowns() {
        here[node].truncate(1);
        let (is_input, count) =
            (matches!(form.nodes[node].kind, Kind::Input(_)), here[node][0].len());
        for (at, lane) in here[node][0].iter_mut().enumerate() {
            if is_input && lane.ty.is_float() {
                let (width, whole) = (lane.bits.width(), f64::from(random.below(9)) - 4.0);
                *lane = Scalar::new(
                    lane.ty,
                    if is_whole { Bits::float(width, whole) } else { random.moderate(width) },
                );
            }
            if (lane.ty.is_float() || lane.ty.is_int()) && (is_input || count == 1) {
                lanes.push((node, at));
            }
        }
    }
    let comparisons: Vec<&Step> =
        program.steps.iter().flatten().filter(|it| is_comparison(it)).collect();
    let mut found = vec![here.clone()];
    for _ in (0..CROSSINGS).filter(|_| !comparisons.is_empty() && !lanes.is_empty()) {
        let (comparison, (node, at)) = (random.among(&comparisons), random.among(&lanes));
        let lane = here[node][0][at];
        let with = |rank: u128| {
            let mut inputs = here.clone();
            inputs[node][0][at].bits = unranked(&lane, rank);
            inputs
        };
        let (mut near, mut far) =
            (rank(&lane), rank(&Scalar { bits: far_value(&lane, random), ..lane }));
        let before = order(program, comparison, &here);
        if order(program, comparison, &with(far)) == before {
            continue;
        }
        found.push(with(far));
        while near.abs_diff(far) > 1 {
            let middle = near.midpoint(far);
            *(if order(program, comparison, &with(middle)) == before {
                &mut near
            } else {
                &mut far
            }) = middle;
        }
        let beyond = if far > near { far.wrapping_add(1) } else { far.wrapping_sub(1) };
        found.extend([near, beyond, far].map(with));
        here = with(far);
    }
    found
}

/// The comparisons of integers within an op on floats only classify them.
fn is_comparison(step: &Step) -> bool {
    use Primitive::*;
    match step.term.primitive {
        FLess | FEqual => true,
        Equal | ULess | SLess => !step.owner.reads_floats,
        _ => false,
    }
}

fn far_value(lane: &Scalar, random: &mut Random) -> Bits {
    let width = lane.bits.width();
    match lane.ty.is_float() && random.one_in(2) {
        true => (Bits::float(width, f64::INFINITY) - 1).copysign(random.bits(width)),
        false => random.value(lane.ty, &[]),
    }
}

/// A number that grows with a lane's value.
fn rank(lane: &Scalar) -> u128 {
    let (bits, sign) = (lane.bits, Bits::sign_mask(lane.bits.width()));
    let ordered = if lane.ty.is_float() { bits.sign().select(!bits, bits | sign) } else { bits };
    ordered.known().unwrap_or(0)
}

fn unranked(like: &Scalar, rank: u128) -> Bits {
    let bits = Bits::new(like.bits.width(), rank);
    if like.ty.is_float() { bits.sign().select(bits.fabs(), !bits) } else { bits }
}

/// How the operands of a comparison stand, when floats round as they do.
fn order(program: &Program, comparison: &Step, inputs: &[Copies]) -> Option<Ordering> {
    let mut values = vec![None; program.steps.len()];
    let [a, b] = [0, 1].map(|at| value(program, &comparison.term.args[at], inputs, &mut values));
    match comparison.term.primitive {
        Primitive::FLess | Primitive::FEqual => a.known_float()?.partial_cmp(&b.known_float()?),
        Primitive::SLess => a.known_signed().partial_cmp(&b.known_signed()),
        _ => a.known().partial_cmp(&b.known()),
    }
}

fn value(program: &Program, bits: &Bits, inputs: &[Copies], values: &mut [Option<Bits>]) -> Bits {
    let Some(Step { term, source, .. }) = program.step(*bits) else { return *bits };
    if let Some(known) = values[index(*bits)] {
        return known;
    }
    let found = match (source, term.primitive) {
        (&Some(Source::Bits(node, lane)), _) => inputs[node][0][lane].bits,
        (_, Primitive::Variable) => Bits::new(term.width, 0),
        (_, Primitive::Select) => {
            let holds = value(program, &term.args[0], inputs, values).is_true();
            value(program, &term.args[if holds { 1 } else { 2 }], inputs, values)
        }
        _ => {
            let args: Vec<Bits> =
                term.args.iter().map(|arg| value(program, arg, inputs, values)).collect();
            Term::build(term.primitive, term.width, &args)
        }
    };
    *values[index(*bits)].insert(found)
}
