//! Reads inline assembly. It takes a function whose registers are allocated, writes their names into
//! the text of each site, and replaces the site by the instructions that the text then says. The later
//! passes treat those like any others, so they get their waits and wait states.

use eggfold_engine::ir::Position;
use rustc_hash::FxHashMap;

use super::instruction::Decoder;
use super::{Parsed, Place, ShapeCheck, words};
use crate::emit::print::Printer;
use crate::target::isa;
use crate::target::mir::{Block, BlockId, Content, Function, Inst, Operand, Piece, Site};
use crate::target::subtarget::Subtarget;

/// Why a site could not be read.
pub(crate) struct InlineError {
    pub(crate) message: String,
    pub(crate) position: Position,
}

/// `check` judges the shape of an instruction, and `verify` whether the chip can run it.
pub(crate) fn expand(
    function: &mut Function,
    sites: &[Site],
    subtarget: &Subtarget,
    check: ShapeCheck,
    verify: ShapeCheck,
) -> Result<(), InlineError> {
    if !sites.iter().any(|site| matches!(site.content, Content::Assembly { .. })) {
        return Ok(());
    }
    // The branches of the function's own code keep their old targets until all blocks are there.
    let (mut starts, mut branches) = (Vec::new(), Vec::new());
    let blocks = &mut Vec::new();
    for block in std::mem::take(&mut function.blocks) {
        starts.push(BlockId(blocks.len() as u32));
        let mut insts = Vec::new();
        for inst in block.insts {
            let site = sites.get(inst.modifiers.offset as usize).filter(|_| inst.opcode.is_site());
            if let Some(Site { content: Content::Assembly { pieces, .. }, position, .. }) = site {
                let read = read(&text(pieces, &inst, subtarget), subtarget, check, verify);
                let mut read = read.map_err(|cause| InlineError {
                    message: format!("in inline assembly: {cause}"),
                    position: *position,
                })?;
                read.iter_mut().for_each(|it| it.modifiers.line = inst.modifiers.line);
                append(read, blocks, &mut insts);
            } else {
                branches.extend(inst.target().map(|target| (blocks.len(), insts.len(), target)));
                insts.push(inst);
            }
        }
        blocks.push(Block { insts });
    }
    for (block, index, target) in branches {
        blocks[block].insts[index].uses[0] = starts[target.index()].into();
    }
    function.blocks = std::mem::take(blocks);
    Ok(())
}

fn text(pieces: &[Piece], inst: &Inst, subtarget: &Subtarget) -> String {
    let mut printer = Printer::new("", &[], subtarget);
    for piece in pieces {
        match *piece {
            Piece::Text(ref text) => _ = printer.out.put(text),
            Piece::Output(index) => printer.register(inst.defs[index]),
            Piece::Input(index) => {
                inst.uses[index].reg().into_iter().for_each(|it| printer.register(it))
            }
        }
    }
    printer.out.0
}

/// Adds instructions, whose branches name instructions, to the `open` block and to new ones.
fn append(insts: Vec<Inst>, blocks: &mut Vec<Block>, open: &mut Vec<Inst>) {
    let mut leaders = Vec::new();
    for (inst, next) in insts.iter().zip(1..) {
        leaders.extend(inst.target().map(BlockId::index));
        leaders.extend((inst.target().is_some() || inst.opcode.ends_flow()).then_some(next));
    }
    leaders.sort_unstable();
    leaders.dedup();
    let first = blocks.len() + 1;
    let last = insts.into_iter().map(Some).chain([None]);
    for (index, inst) in last.enumerate() {
        if leaders.binary_search(&index).is_ok() {
            blocks.push(Block { insts: std::mem::take(open) });
        }
        open.extend(inst.map(|mut inst| {
            if let Some(target) = inst.target() {
                let earlier = leaders.partition_point(|&it| it < target.index());
                inst.uses[0] = BlockId((first + earlier) as u32).into();
            }
            inst
        }));
    }
}

/// A name, and the statement that it stands before.
type Label<'a> = (&'a str, usize);

/// The statements and the labels of a text.
fn outline(text: &str) -> Parsed<(Vec<&str>, Vec<Label<'_>>)> {
    let (mut statements, mut labels) = (Vec::new(), Vec::new());
    for line in text.lines() {
        let mut rest = words::without_comment(line).trim();
        let is_name = |name: &str| {
            !name.is_empty()
                && name.chars().all(|it| it.is_ascii_alphanumeric() || "_.$".contains(it))
        };
        while let Some((name, after)) = rest.split_once(':').filter(|it| is_name(it.0)) {
            labels.push((name, statements.len()));
            rest = after.trim_start();
        }
        match words::first_word(rest).0 {
            name if name.starts_with('.') => {
                return Err(format!("the directive `{name}` is not supported"));
            }
            // A later pass writes these for the code as it then is.
            "" | "s_delay_alu" | "s_clause" => {}
            _ => statements.extend(rest.split("::").map(str::trim)),
        }
    }
    Ok((statements, labels))
}

/// The target of a branch is the index of an instruction.
fn read(
    text: &str,
    subtarget: &Subtarget,
    check: ShapeCheck,
    verify: ShapeCheck,
) -> Parsed<Vec<Inst>> {
    let (statements, labels) = outline(text)?;
    if statements.is_empty() {
        return Ok(Vec::new());
    }
    let place = |&(_, index): &(&str, usize)| (format!("at{index}"), Place::Code(index));
    let places: FxHashMap<String, Place> = labels.iter().map(place).collect();
    let mut decoder = Decoder::new(*subtarget, &places, check).with_aliases();
    let mut insts = Vec::<Inst>::new();
    let mut follows_half = false;
    for (index, statement) in statements.into_iter().enumerate() {
        let (mnemonic, operands) = words::first_word(statement);
        let mnemonic = mnemonic.to_ascii_lowercase();
        let label = label(&labels, operands, index).filter(|_| mnemonic.contains("branch"));
        let operands = label.map_or(operands.to_owned(), |index| format!("at{index}"));
        let inst = decoder.decode(&(mnemonic.clone() + suffix(&mnemonic, &operands)), &operands)?;
        verify(&inst, subtarget).map_err(|cause| format!("`{statement}` is illegal: {cause}"))?;
        // The halves of a pair become two instructions, which a later pass may pair again.
        let is_half = mnemonic.starts_with("v_dual_");
        let reads_last = || {
            insts.last().is_some_and(|last| inst.used_regs().any(|it| it.overlaps(last.defs[0])))
        };
        if is_half && follows_half && reads_last() {
            return Err(
                "a half of a dual-issue instruction may not read what the other writes".into()
            );
        } else if inst.uses.iter().any(|it| matches!(it, Operand::Symbol { .. }))
            || inst.opcode == isa::s_swappc_b64::OPCODE
        {
            return Err(format!(
                "`{statement}` names a symbol or makes a call, which is not supported"
            ));
        }
        follows_half = is_half && !follows_half;
        insts.push(inst);
    }
    Ok(insts)
}

/// The statement that a branch at `from` means by a name. `1b` is the last `1:` so far, and `1f` the next.
fn label(labels: &[Label<'_>], name: &str, from: usize) -> Option<usize> {
    let named = |name| labels.iter().filter(move |it| it.0 == name).map(|it| it.1);
    match name.split_at_checked(name.len().checked_sub(1)?)? {
        (number, "b") if number.parse::<u32>().is_ok() => named(number).rfind(|&it| it <= from),
        (number, "f") if number.parse::<u32>().is_ok() => named(number).find(|&it| it > from),
        _ => named(name).next(),
    }
}

/// The suffix of an encoding that the modifiers call for, if the mnemonic lacks it.
fn suffix(mnemonic: &str, operands: &str) -> &'static str {
    let has = |words: &[&str]| words.iter().any(|word| operands.contains(word));
    match () {
        _ if mnemonic.ends_with("_dpp") || mnemonic.ends_with("_sdwa") => "",
        _ if has(&["row_", "quad_perm", "wave_sh", "wave_ro"]) => "_dpp",
        _ if has(&["dst_sel:", "src0_sel:", "src1_sel:"]) => "_sdwa",
        _ => "",
    }
}
