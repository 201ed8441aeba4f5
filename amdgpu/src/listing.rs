//! Writes a function as it is between two stages, for `--print-after` and `--stop-after`. It takes
//! IR or machine code and gives text. The text is for people, and nothing reads it back.

use eggfold_engine::ir::Module;
use eggfold_engine::ir::Position;
use eggfold_engine::text::Printer as IrPrinter;
use rustc_hash::FxHashMap;

use crate::emit::print::Printer;
use crate::lower::prepare::{Prepared, Register, Source};
use crate::target::mir::Function;
use crate::target::subtarget::Subtarget;

/// IR, in which an op that LLVM lacks is a call, and each parameter says where it arrives.
pub(crate) fn ir(name: &str, prepared: &Prepared, module: &Module) -> String {
    let parameters = prepared.params.iter().zip(&prepared.body.values).enumerate();
    let parameters = parameters.map(|(number, (source, value))| {
        let place = match source {
            Source::Input(input) => format!("{input:?}"),
            Source::Argument(dword) => format!("argument dword {dword}"),
            Source::Fixed(Register::Scalar(index)) => format!("s{index}"),
            Source::Fixed(Register::Vector(index)) => format!("v{index}"),
        };
        format!("{} %{number} in {place}", value.ty)
    });
    let parameters = parameters.collect::<Vec<_>>().join(", ");
    let blocks = IrPrinter::new().npo(true).print_body(module, &prepared.body);
    format!("define @{name}({parameters}) {{\n{blocks}}}\n")
}

/// Assembly, in which `%s0` and `%v0` are virtual registers.
pub(crate) fn machine_code(name: &str, function: &Function, subtarget: &Subtarget) -> String {
    let mut printer = Printer::new(name, &function.symbols, subtarget);
    printer.out.symbol(name).put(":\n");
    printer.blocks(function);
    printer.out.0
}

/// Each position with the name of the instruction that was read there.
pub(crate) fn names_at(module: &Module, positions: &[Position]) -> Vec<(String, Position)> {
    let mut names: FxHashMap<Position, Option<String>> =
        positions.iter().filter(|&&it| it != Position::UNKNOWN).map(|&it| (it, None)).collect();
    for (_, _, body) in module.definitions().take(if positions.is_empty() { 0 } else { usize::MAX })
    {
        let mut numbers = None;
        for &id in body.blocks.iter().flat_map(|block| &block.instructions) {
            let Some(name) = names.get_mut(&body[id].position) else { continue };
            *name = Some(
                match (&body[id].name, numbers.get_or_insert_with(|| body.numbers())[id.index()]) {
                    (Some(name), _) => format!("%{name}"),
                    (None, Some(number)) => format!("%{number}"),
                    (None, None) => format!("an operand of a {}", body[id].opcode()),
                },
            );
        }
    }
    let name = |position: &Position| names.get(position).cloned().flatten();
    positions.iter().map(|it| (name(it).unwrap_or_else(|| "an argument".into()), *it)).collect()
}
