//! Describes a difference. It takes an input and what the two functions did with it, and gives a
//! counterexample that a person can read.

use super::{Run, cells_refine, wrong_memory};
use crate::interpret::trial::{Given, Observation, Trial};
use crate::interpret::{Byte, Cell, scalar_types};
use crate::ir::{Type, Types};
use crate::validate::Subject;
use crate::validate::report::{Counterexample, list, scalar_text, value_text};

/// The most bytes of a buffer, and the most calls, that are shown.
const SHOWN: usize = 16;

pub(super) fn describe(
    subject: Subject,
    trial: &Trial,
    old: &Observation,
    new: &Run,
    has_choices: bool,
) -> Counterexample {
    let (types, function) = (&subject.module.types, subject.function);
    let wrong_lane = |new: &Observation| {
        let mut results = old.results.iter().zip(&new.results);
        results.position(|(old, new)| !cells_refine(types, function.result, old, new))
    };
    let lane = new.as_ref().ok().and_then(wrong_lane).unwrap_or(0);
    let memory = new.as_ref().ok().and_then(|new| wrong_memory(subject, old, new));
    let deeds = |run: &Observation, is_new: bool| {
        let calls = run.calls.iter().filter(|call| call.lane == lane).take(SHOWN).map(|call| {
            // Compound types are numbered by module, so those of the later function are not known here.
            let argument = |(ty, cells): &(Type, Vec<Cell>)| {
                if is_new && ty.is_compound() { "..".into() } else { cells_text(types, *ty, cells) }
            };
            format!("calls @{}({})", call.callee, list(call.arguments.iter().map(argument)))
        });
        let mut deeds: Vec<String> = calls.collect();
        if let Some((object, at, new)) = memory {
            let ((name, old), start) = (&old.memory[object], at / 8 * 8);
            let bytes = &if is_new { new } else { old }[start..];
            let bytes = bytes_text(&bytes[..bytes.len().min(8)]);
            deeds.push(format!("{name} + {start} is left with the bytes {bytes}"));
        }
        deeds.push(match function.result {
            Type::VOID => "returns".into(),
            ty => format!("returns {}", cells_text(types, ty, &run.results[lane])),
        });
        deeds
    };
    let after =
        new.as_ref().map_or_else(|error| vec![format!("has {error}")], |new| deeds(new, true));
    Counterexample {
        input: input(subject, trial, lane),
        before: deeds(old, false),
        after,
        has_choices,
    }
}

fn input(subject: Subject, trial: &Trial, lane: usize) -> Vec<String> {
    let params = subject.function.params.iter().zip(&trial.arguments[lane]);
    let arguments = params.map(|(param, it)| given_text(&subject.module.types, param.ty, it));
    let place = match trial.arguments.len() {
        1 => String::new(),
        lanes => format!(" in lane {lane} of a wave of {lanes}"),
    };
    let buffers = trial.buffers.iter().enumerate().map(|(index, (_, bytes))| {
        let start: Vec<Byte> = bytes.iter().take(SHOWN).map(|&byte| Byte::Known(byte)).collect();
        format!("buffer{index} starts with the bytes {}", bytes_text(&start))
    });
    [format!("@{}({}){place}", subject.name, list(arguments))].into_iter().chain(buffers).collect()
}

fn given_text(types: &Types, ty: Type, scalars: &[Given]) -> String {
    let scalar = |(given, ty): (&Given, Type)| match given {
        Given::Buffer(index) => format!("buffer{index}"),
        Given::Scalar(cell) if cell.is_poison() => "poison".into(),
        Given::Scalar(cell) => cell.known().map_or("undef".into(), |bits| scalar_text(ty, bits)),
    };
    let typed = scalars.iter().zip(scalar_types(types, ty).unwrap_or_default());
    value_text(ty, typed.map(scalar).collect())
}

fn cells_text(types: &Types, ty: Type, cells: &[Cell]) -> String {
    given_text(types, ty, &cells.iter().map(|&it| Given::Scalar(it)).collect::<Vec<_>>())
}

fn bytes_text(bytes: &[Byte]) -> String {
    let text = |byte: &Byte| match byte {
        Byte::Known(byte) => format!("{byte:02x}"),
        Byte::Undef => "undef".into(),
        Byte::Poison => "poison".into(),
    };
    bytes.iter().map(text).collect::<Vec<_>>().join(" ")
}
