//! Validation by testing. It takes two functions, runs both in the interpreter on seeded inputs,
//! and gives a verdict. A function with convergent ops runs as a whole wave.

mod choices;
mod describe;

pub(super) use self::choices::SEE_SIGNALS;
use self::choices::{Odometer, Script, may_see_into_nans};
use self::describe::describe;
use super::inputs::Inputs;
use super::{Subject, Verdict, is_inexact};
use crate::interpret::trial::{Given, Observation, Trial};
use crate::interpret::{Byte, Cell, Interpreter, RunError, RunErrorKind, Target};
use crate::interpret::{scalar_types, width_of};
use crate::ir::{Constant, Kind, Type, TypeKind, Types};
use crate::op::{Choices, FirstChoice};
use crate::semantics::Bits;

const BUFFER_BYTES: usize = 4096;
const STEPS_PER_LANE: u64 = 20_000;
/// The most runs of the earlier function that are spent looking for choices under which it matches
/// one run of the later function.
const MAX_ATTEMPTS: usize = 1 << 10;
/// The most such searches that may end without an answer.
const MAX_DOUBTS: usize = 4;

type Run = Result<Observation, RunError>;

pub(super) fn check(
    subjects: [Subject; 2],
    target: &dyn Target,
    samples: usize,
    why: String,
) -> Verdict {
    let is_wave = subjects.iter().any(|subject| {
        let is_op = |kind: &Kind| matches!(kind, Kind::Op(_));
        subject.function.is_kernel()
            || subject.instructions().any(|it| is_op(&it.kind) && it.is_convergent())
    });
    let lanes = if is_wave { target.wave_size(subjects[0].function).clamp(1, 64) } else { 1 };
    let [mut before, mut after] = subjects.map(|it| {
        Interpreter::new(it.module).target(target).step_limit(STEPS_PER_LANE * u64::from(lanes))
    });
    // The interpreter fixes the value of an undef at its first use, which allows fewer behaviours
    // than LLVM does. So in a function with undef, a difference that depends on a choice is not
    // reported as a counterexample.
    let uses_undef = subjects[0].body.values.iter().any(|it| it.constant().is_some_and(has_undef))
        || subjects[0].instructions().any(|it| matches!(it.kind, Kind::Alloca(_)));
    let sees_nans = may_see_into_nans(subjects[0]);
    let (mut inputs, mut compared, mut doubts) = (Inputs::new(subjects), 0, 0);
    let mut fault = "every input that was tried has undefined behaviour".to_owned();
    for index in 0..samples.div_ceil(4 * lanes.isqrt() as usize) {
        let trial = match draw(subjects[0], lanes as usize, index, &mut inputs) {
            Ok(trial) => trial,
            Err(error) => return Verdict::Undecided(error.message),
        };
        let old = match before.observe(subjects[0].id, &trial, &mut FirstChoice) {
            Ok(old) => old,
            Err(error) if error.kind == RunErrorKind::Undefined => continue,
            Err(error) if error.kind == RunErrorKind::Limit => {
                fault = error.message;
                continue;
            }
            Err(error) => return Verdict::Undecided(error.message),
        };
        let source: &mut dyn Choices = if uses_undef { &mut FirstChoice } else { &mut inputs };
        let mut script = Script::new(source);
        let mut new = after.observe(subjects[1].id, &trial, &mut script);
        if let (Ok(new), true) = (&mut new, uses_undef) {
            settle_like(&old, new);
        }
        if let Some(error) = new.as_ref().err().filter(|it| it.kind != RunErrorKind::Undefined) {
            return Verdict::Undecided(format!("in the later function, {error}"));
        }
        let mut allows =
            |choices: &mut dyn Choices| match before.observe(subjects[0].id, &trial, choices) {
                Ok(old) => refines(subjects[0], &old, &new),
                Err(error) => error.kind == RunErrorKind::Undefined,
            };
        if refines(subjects[0], &old, &new) || allows(script.rewind()) {
            compared += 1;
            continue;
        }
        let (mut odometer, mut attempts) = (Odometer::new(sees_nans), 0);
        let is_allowed = loop {
            attempts += 1;
            if allows(&mut odometer) {
                break Some(true);
            } else if !odometer.advance() {
                break (!odometer.is_partial).then_some(false);
            } else if attempts >= MAX_ATTEMPTS / lanes as usize {
                break None;
            }
        };
        match is_allowed {
            Some(true) => compared += 1,
            None => doubts += 1,
            Some(false) if uses_undef && attempts > 1 => {
                return Verdict::Undecided("the results differ, but undef may allow that".into());
            }
            Some(false) if subjects[0].instructions().any(is_inexact) => {
                let why = "the results differ, but its flags allow another rounding";
                return Verdict::Undecided(why.into());
            }
            Some(false) => {
                return Verdict::Refuted(describe(subjects[0], &trial, &old, &new, attempts > 1));
            }
        }
        if doubts == MAX_DOUBTS {
            break;
        }
    }
    match (compared, doubts) {
        (_, 1..) => Verdict::Undecided("it has too many choices to try them all".into()),
        (0, _) => Verdict::Undecided(fault),
        _ if lanes > 1 => {
            Verdict::Tested { inputs: compared, why: format!("it ran as a wave of {lanes} lanes") }
        }
        _ => Verdict::Tested { inputs: compared, why },
    }
}

/// Gives each undef of one run the value that another run has in its place.
fn settle_like(model: &Observation, run: &mut Observation) {
    let settle = |model: &[Cell], cells: &mut [Cell]| {
        let open =
            cells.iter_mut().zip(model).filter(|it| !it.0.is_poison() && it.0.known().is_none());
        open.for_each(|(cell, model)| *cell = *model);
    };
    model.results.iter().zip(&mut run.results).for_each(|(model, cells)| settle(model, cells));
    for (model, call) in model.calls.iter().zip(&mut run.calls) {
        model
            .arguments
            .iter()
            .zip(&mut call.arguments)
            .for_each(|(model, it)| settle(&model.1, &mut it.1));
    }
    for (model, object) in model.memory.iter().zip(&mut run.memory).filter(|it| it.0.0 == it.1.0) {
        let open = object.1.iter_mut().zip(&model.1).filter(|it| *it.0 == Byte::Undef);
        open.for_each(|(byte, model)| *byte = *model);
    }
}

fn has_undef(constant: &Constant) -> bool {
    match constant {
        Constant::Elements(elements) => elements.iter().any(|it| has_undef(&it.value)),
        _ => *constant == Constant::Undef,
    }
}

/// Every other input is tame. Some have poison, and some have pointers that alias.
fn draw(
    subject: Subject,
    lanes: usize,
    index: usize,
    inputs: &mut Inputs,
) -> Result<Trial, Box<RunError>> {
    let (types, function) = (&subject.module.types, subject.function);
    let (is_tame, has_poison, aliases) = (index.is_multiple_of(2), index % 8 == 7, index % 3 == 2);
    let scalar = |inputs: &mut Inputs, ty: Type| match width_of(types, ty) {
        width if is_tame => inputs.tame(ty, width),
        width => inputs.any(ty, width),
    };
    let accessed = subject
        .instructions()
        .filter(|it| matches!(it.kind, Kind::Load(_)))
        .map(|it| it.ty.element());
    let accessed: Vec<Type> = accessed.filter(|ty| ty.is_int() || ty.is_float()).collect();
    let mut trial = Trial { arguments: vec![Vec::new(); lanes], ..Trial::default() };
    let mut shared: Option<(u32, usize)> = None;
    inputs.restart();
    for param in &function.params {
        let is_uniform = function.is_kernel() || param.attributes.has("inreg");
        trial.arguments.iter_mut().for_each(|arguments| arguments.push(Vec::new()));
        for ty in scalar_types(types, param.ty)? {
            let mut given = Given::Scalar(Cell::POISON);
            if let TypeKind::Pointer(space) = ty.kind() {
                let may_alias = !param.attributes.has("noalias");
                let buffer = shared
                    .filter(|it| aliases && may_alias && it.0 == space)
                    .map_or(trial.buffers.len(), |it| it.1);
                if buffer == trial.buffers.len() {
                    let ty = inputs.pick(&accessed).unwrap_or(Type::I64);
                    let size = types.store_size_of(ty) as usize;
                    let elements = (0..BUFFER_BYTES / size)
                        .flat_map(|_| scalar(inputs, ty).to_le_bytes().into_iter().take(size));
                    trial.buffers.push((space, elements.collect()));
                }
                (given, shared) =
                    (Given::Buffer(buffer), if may_alias { Some((space, buffer)) } else { shared });
            }
            for (lane, arguments) in trial.arguments.iter_mut().enumerate() {
                if !ty.is_pointer() && (lane == 0 || !is_uniform) {
                    let is_poison = has_poison && !function.is_kernel() && inputs.below(3) == 0;
                    given = Given::Scalar(if is_poison {
                        Cell::POISON
                    } else {
                        Cell::new(scalar(inputs, ty))
                    });
                }
                arguments.last_mut().expect("it was just added").push(given);
            }
        }
    }
    trial.answers = (0..61).map(|_| scalar(inputs, Type::I64)).collect();
    Ok(trial)
}

fn cells_refine(types: &Types, ty: Type, old: &[Cell], new: &[Cell]) -> bool {
    let refines = |(ty, (old, new)): (Type, (&Cell, &Cell))| match (old.known(), new.known()) {
        (None, _) => old.is_poison() || !new.is_poison(),
        (Some(old), Some(new)) => {
            old == new || ty.is_float() && are_nans(ty.scalar_bits(), [old, new])
        }
        (Some(_), None) => false,
    };
    old.len() == new.len()
        && scalar_types(types, ty)
            .unwrap_or_default()
            .into_iter()
            .zip(old.iter().zip(new))
            .all(refines)
}

fn are_nans(width: u32, values: [u128; 2]) -> bool {
    values.iter().all(|&bits| Bits::new(width, bits).is_nan().is_true())
}

/// The first byte of memory in which the later function differs from the earlier one in a way that
/// is not allowed. `floats` has the sizes of the floats that are stored, because one NaN may stand
/// for any other.
fn first_wrong_byte(old: &[Byte], new: &[Byte], floats: &[usize]) -> Option<usize> {
    let number = |bytes: &[Byte]| {
        bytes.iter().rev().try_fold(0u128, |high, byte| match byte {
            Byte::Known(low) => Some(high << 8 | u128::from(*low)),
            _ => None,
        })
    };
    let is_in_nans = |at: usize, size: usize| {
        let [old, new] =
            [old, new].map(|bytes| number(bytes.get(at / size * size..)?.get(..size)?));
        old.zip(new).is_some_and(|both| are_nans(8 * size as u32, both.into()))
    };
    (0..old.len().min(new.len())).find(|&at| match (old[at], new[at]) {
        (Byte::Poison, _) | (Byte::Undef, Byte::Known(_)) => false,
        (old, new) => old != new && !floats.iter().any(|&size| is_in_nans(at, size)),
    })
}

/// The place in the earlier function's memory of the first wrong byte, and its object afterwards.
fn wrong_memory<'a>(
    subject: Subject,
    old: &Observation,
    new: &'a Observation,
) -> Option<(usize, usize, &'a [Byte])> {
    let stores = subject.instructions().filter(|it| matches!(it.kind, Kind::Store(_)));
    let stored = stores.map(|it| subject.body[it.operands[0]].ty).filter(|ty| ty.is_float());
    let floats: Vec<usize> = stored.map(|ty| ty.scalar_bits() as usize / 8).collect();
    old.memory.iter().enumerate().find_map(|(object, (name, old))| {
        let (_, new) = new.memory.iter().find(|it| it.0 == *name)?;
        Some((object, first_wrong_byte(old, new, &floats)?, &new[..]))
    })
}

fn refines(subject: Subject, old: &Observation, new: &Run) -> bool {
    let (Ok(new), types) = (new, &subject.module.types) else { return false };
    let calls_agree = old.calls.iter().zip(&new.calls).all(|(old, new)| {
        let mut arguments = old.arguments.iter().zip(&new.arguments);
        (&old.callee, old.lane, old.arguments.len()) == (&new.callee, new.lane, new.arguments.len())
            && arguments.all(|((ty, old), (_, new))| cells_refine(types, *ty, old, new))
    });
    let mut results = old.results.iter().zip(&new.results);
    old.calls.len() == new.calls.len()
        && calls_agree
        && results.all(|(old, new)| cells_refine(types, subject.function.result, old, new))
        && wrong_memory(subject, old, new).is_none()
}
