//! Turns machine ops into machine instructions. It takes a selected function, which is still in SSA
//! form, and gives machine code on virtual registers. In that code every operand is legal, phis are
//! copies, and the handling of `exec` and `scc` is explicit.

mod alu;
mod assemble;
mod boundary;
mod buffer;
mod condition;
mod control;
mod matrix;
mod memory;
mod operands;
mod phis;
mod pseudo;
mod registers;
mod sites;
mod wave;

use eggfold_engine::ir::{BlockId, Body, Kind, Operands, Position, ValueId};
use eggfold_engine::transform::use_counts;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::condition::SccHolds;
use self::control::{Exit, Masks};
use self::registers::{Copied, Parts, VirtualSgpr};
use crate::lower::legality::HARDWARE_REGISTERS;
use crate::lower::select::Selected;
use crate::target::abi::Layout;
use crate::target::isa::{self, Behaviour, MaskOps, Opcode};
use crate::target::mir::VirtualFunction;
use crate::target::mir::{File, Inst, LineId, Operand, Reg};
use crate::target::ops::pseudo::Pseudo;
use crate::target::subtarget::Subtarget;

/// Identifies an instruction by its opcode and operands. Two ops with the same key, such as a sum
/// and its carry, are the two results of one instruction.
type Key = (Opcode, Operands);

struct Translator<'a> {
    selected: &'a Selected,
    body: &'a Body,
    subtarget: &'a Subtarget,
    layout: &'a Layout,
    mask_ops: &'static MaskOps,
    block: BlockId,
    /// By block: its instructions, without the branches and copies on the way out of it.
    code: Vec<Vec<Inst>>,
    exits: Vec<Exit>,
    masks: Masks,
    /// For a phi with many predecessors: the index of each predecessor's operand.
    phi_edges: FxHashMap<ValueId, FxHashMap<BlockId, usize>>,
    /// By value: where it is, once it is computed.
    held: Vec<Parts>,
    /// By value: how many uses it has.
    uses: Vec<u32>,
    sgprs: Vec<VirtualSgpr>,
    vgprs: u32,
    copies: FxHashMap<(Parts, File), Copied>,
    /// Negations and absolute values that some user could not take as modifiers.
    signed: FxHashMap<ValueId, (Parts, BlockId)>,
    /// The defs of this block's instructions that have two results.
    results: FxHashMap<Key, SmallVec<[Reg; 2]>>,
    /// The instructions whose second result this block needs.
    carries: FxHashSet<Key>,
    /// Scalar sums that wait to be emitted right before whatever reads their carry.
    deferred: Vec<ValueId>,
    scc: SccHolds,
    /// Counts instructions, to tell how long ago a copy was last used.
    clock: u32,
    /// The source line of the value that is being translated.
    line: LineId,
    /// Where that value was read, and the same for the value that each VGPR was made for.
    position: Position,
    origins: Vec<Position>,
}

/// `lines` has the source line of each value, or is empty.
pub(crate) fn translate(
    selected: &Selected,
    lines: &[LineId],
    layout: &Layout,
    subtarget: &Subtarget,
) -> VirtualFunction {
    let body = &selected.prepared.body;
    let mut translator = Translator {
        selected,
        body,
        subtarget,
        layout,
        mask_ops: MaskOps::new(subtarget),
        block: Body::ENTRY,
        code: body
            .blocks
            .iter()
            .map(|block| Vec::with_capacity(block.instructions.len() * 5 / 4))
            .collect(),
        exits: body.blocks.iter().map(|_| Exit::default()).collect(),
        masks: Masks::new(selected),
        phi_edges: FxHashMap::default(),
        held: body.values.iter().map(|_| Parts::new()).collect(),
        uses: use_counts(body),
        sgprs: Vec::new(),
        vgprs: 0,
        copies: FxHashMap::default(),
        signed: FxHashMap::default(),
        results: FxHashMap::default(),
        carries: FxHashSet::default(),
        deferred: Vec::new(),
        scc: SccHolds::Nothing,
        clock: 0,
        line: LineId::default(),
        position: Position::UNKNOWN,
        origins: Vec::new(),
    };
    translator.enter_function();
    for &block in &selected.plan.order.blocks {
        translator.translate_block(block, lines);
    }
    translator.assemble()
}

impl<'a> Translator<'a> {
    fn translate_block(&mut self, block: BlockId, lines: &[LineId]) {
        let body = self.body;
        self.block = block;
        self.scc = SccHolds::Nothing;
        self.note_carries();
        for &id in &body[block].instructions {
            self.line = lines.get(id.index()).copied().unwrap_or_default();
            if body[id].position != Position::UNKNOWN {
                self.position = body[id].position;
            }
            match body[id].kind {
                Kind::Phi(_) => self.read_phi(id),
                Kind::Call(_) => self.site(id),
                Kind::ExtractValue(_) => self.output(id),
                Kind::Op(op) => match (Opcode::with_role(op), Pseudo::of(op)) {
                    (Some((opcode, _)), _) if opcode.format().is_memory() => {
                        self.access(id, opcode)
                    }
                    (Some((opcode, _)), _) if opcode.matrix().is_some() => {
                        self.matrix_product(id, opcode)
                    }
                    (Some((opcode, role)), _)
                        if matches!(opcode.behaviour(), Behaviour::Alu)
                            || opcode.format().is_valu() =>
                    {
                        self.compute(id, opcode, role)
                    }
                    (Some((opcode, _)), _) if opcode == isa::pseudo_trap_with_queue::OPCODE => {
                        let queue = self.in_sgprs(body[id].operands[0]);
                        self.emit(Inst::new(opcode, &[], &[queue.into()]));
                    }
                    (Some((opcode, _)), _) if HARDWARE_REGISTERS.contains(&opcode) => {
                        self.hardware_register(id, opcode)
                    }
                    (Some((opcode, _)), _) => self.control_instruction(id, opcode),
                    (_, Some(pseudo)) => self.pseudo(id, pseudo),
                    (None, None) => unreachable!("`{op}` is not a machine op of this target"),
                },
                _ => self.leave_block(id),
            }
        }
        // Clearing a hash table takes time in proportion to its capacity, even if it is empty.
        if !self.results.is_empty() {
            (self.results, self.carries) = Default::default();
        }
    }

    fn emit(&mut self, mut inst: Inst) {
        inst.modifiers.line = self.line;
        if inst.defs.last() == Some(&Reg::SCC) {
            self.scc = SccHolds::Nothing;
        }
        self.clock += 1;
        self.code[self.block.index()].push(inst);
    }

    /// An instruction whose operands are all constants, such as a barrier or a fence.
    fn control_instruction(&mut self, id: ValueId, opcode: Opcode) {
        let operands = self.body[id]
            .operands
            .iter()
            .map(|&operand| Operand::Constant(self.immediate(operand)));
        self.emit(Inst::new(opcode, &[], &operands.collect::<SmallVec<[_; 2]>>()));
    }

    fn immediate(&self, id: ValueId) -> u64 {
        self.body[id].bits().unwrap_or_default() as u64
    }

    /// The pseudo op that defines a value, and its operands.
    fn pseudo_of(&self, id: ValueId) -> Option<(Pseudo, &'a [ValueId])> {
        Some((Pseudo::of(self.body[id].op()?)?, &self.body[id].operands))
    }
}
