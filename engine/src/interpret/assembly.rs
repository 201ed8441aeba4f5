//! Executes the one kind of inline assembly whose meaning does not depend on a target: that without
//! instructions, which programs use to hide a value from the optimizer.

use super::error::{Run, unsupported};
use super::frame::Frame;
use super::{Cell, lanes_of};
use crate::ir::{Module, Type, Value, ValueId};
use crate::text::InlineAssembly;

/// Each output is the input that is tied to it.
pub(super) fn pass_through(
    module: &Module,
    assembly: &InlineAssembly,
    value: &Value,
    frame: &Frame,
    out: &mut Vec<Cell>,
) -> Run {
    let is_empty =
        assembly.template.lines().map(str::trim).all(|it| it.is_empty() || it.starts_with(';'));
    let constraints = assembly.constraints.split(',').filter(|it| !it.starts_with('~'));
    let (outputs, inputs): (Vec<&str>, Vec<&str>) = constraints.partition(|it| it.starts_with('='));
    let tied = |output: usize| {
        value.operands.get(inputs.iter().position(|it| it.parse() == Ok(output))?).copied()
    };
    let sources: Option<Vec<ValueId>> = (0..outputs.len()).map(tied).collect();
    let fits = |sources: &Vec<ValueId>| {
        let types = sources.iter().map(|&it| frame.body[it].ty);
        match module.types.fields(value.ty).filter(|_| sources.len() > 1) {
            Some(fields) => types.eq(fields.iter().copied()),
            None => types.eq(Some(value.ty).filter(|&ty| ty != Type::VOID)),
        }
    };
    let Some(sources) = sources.filter(|it| is_empty && fits(it)) else {
        return unsupported(
            "inline assembly with instructions, or with an output that is tied to no input,",
        );
    };
    for lane in lanes_of(frame.active) {
        sources.iter().for_each(|&source| out.extend(frame.get(source, lane)));
    }
    Ok(())
}
