//! Writes the instructions and labels of one function. It takes machine code and a subtarget, and
//! gives text in the syntax that LLVM's assembler accepts for that chip.

use eggfold_engine::text::SourceLine;

use super::text::Text;
use crate::emit::syntax::{self, word_for};
use crate::target::isa::{self, Class, Format, Traits, Ty};
use crate::target::mir::{
    BlockId, Counts, Dpp, Encoding, File, Function, Inst, Message, Modifiers, Omod, Operand, Reg,
    Sdwa,
};
use crate::target::subtarget::{Feature, Subtarget};

/// Writes the instructions of one function.
pub(crate) struct Printer<'a> {
    pub(crate) out: Text,
    /// What its labels start with.
    prefix: String,
    symbols: &'a [String],
    pub(super) subtarget: &'a Subtarget,
    /// The instruction has an operand already.
    needs_comma: bool,
    /// The last instruction was the first half of a pair.
    is_in_pair: bool,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(name: &str, symbols: &'a [String], subtarget: &'a Subtarget) -> Printer<'a> {
        // Escaping keeps the labels of different functions apart, and free of quotes.
        let mut prefix = Text(".L".to_owned());
        for byte in name.bytes() {
            match byte.is_ascii_alphanumeric() || byte == b'_' {
                true => prefix.0.push(byte.into()),
                false => _ = prefix.put("$").number(byte).put("$"),
            }
        }
        Printer {
            out: Text::default(),
            prefix: prefix.0 + ".",
            symbols,
            subtarget,
            needs_comma: false,
            is_in_pair: false,
        }
    }

    /// The label of a block; the one after the last marks the end of the function.
    pub(crate) fn label(&mut self, block: BlockId) -> &mut Text {
        self.out.put(&self.prefix).number(block.0)
    }

    /// Gives a source line to the instructions that follow.
    pub(super) fn location(&mut self, &SourceLine { file, line, column, .. }: &SourceLine) {
        self.out.put("\t.loc ").number(file + 1).put(" ").number(line);
        self.out.put(" ").number(column).put("\n");
    }

    pub(crate) fn blocks(&mut self, function: &Function) {
        self.blocks_with_lines(function, &[]);
    }

    /// `lines` has the places where the source line changes, counted in instructions.
    pub(crate) fn blocks_with_lines(
        &mut self,
        function: &Function,
        mut lines: &[(usize, SourceLine)],
    ) {
        let mut count = 0;
        let mut is_target = vec![false; function.blocks.len()];
        let branches = function.blocks.iter().flat_map(|block| &block.insts);
        for target in branches.filter_map(Inst::target) {
            if let Some(is_target) = is_target.get_mut(target.index()) {
                *is_target = true;
            }
        }
        self.out.0.reserve(function.blocks.iter().map(|block| block.insts.len() * 36).sum());
        let end = BlockId(function.blocks.len() as u32);
        for (block, id) in function.blocks.iter().zip((0..).map(BlockId)) {
            if is_target[id.index()] {
                self.label(id).put(":\n");
            }
            for inst in &block.insts {
                if let [(start, line), rest @ ..] = lines
                    && *start == count
                {
                    self.location(line);
                    lines = rest;
                }
                count += 1;
                if self.is_in_pair {
                    self.out.put(" :: ")
                } else {
                    self.out.letter(b'\t')
                };
                if inst.opcode != isa::pseudo_shader_return::OPCODE {
                    self.instruction(inst);
                } else if id.0 + 1 == end.0 {
                    self.out.put("; falls into the next part of the shader");
                } else {
                    self.out.put("s_branch ");
                    self.label(end);
                }
                self.is_in_pair = inst.modifiers.dual;
                self.flag(!self.is_in_pair, "\n");
            }
        }
    }

    pub(crate) fn instruction(&mut self, inst: &Inst) {
        self.needs_comma = false;
        match inst.opcode.format() {
            Format::Pseudo => self.pseudo(inst),
            Format::Sopp => self.control(inst),
            Format::Export => self.export(inst),
            Format::Matrix => self.matrix(inst),
            format if format.is_memory() => self.memory(inst),
            _ => self.alu(inst),
        }
    }

    #[inline]
    pub(super) fn separate(&mut self) -> &mut Text {
        if std::mem::replace(&mut self.needs_comma, true) {
            self.out.letter(b',');
        }
        self.out.letter(b' ')
    }

    #[inline]
    pub(crate) fn register(&mut self, mut reg: Reg) {
        let prefix = match reg.file {
            File::Vgpr if reg.is_accumulator() => {
                reg.index -= Reg::FIRST_ACCUMULATOR;
                b'a'
            }
            File::Vgpr | File::VirtualVgpr => b'v',
            File::Sgpr if reg.is_special() => return self.special_register(reg),
            File::Sgpr | File::VirtualSgpr => b's',
            File::Scc => return self.flag(true, "scc"),
        };
        self.flag(reg.is_virtual(), "%");
        match reg.count {
            1 => self.out.letter(prefix).number(reg.index),
            _ => {
                let out = self.out.letter(prefix).put("[").number(reg.index);
                out.put(":").number(i64::from(reg.end()) - 1).put("]")
            }
        };
    }

    fn special_register(&mut self, reg: Reg) {
        match syntax::SPECIAL_REGISTERS.iter().find(|(_, whole)| whole.overlaps(reg)) {
            Some((name, whole)) if reg.count >= whole.count => self.out.put(name),
            Some((name, whole)) => {
                self.out.put(name).put(if reg.index == whole.index { "_lo" } else { "_hi" })
            }
            None => self.out.put("s").number(reg.index),
        };
    }

    fn constant(&mut self, bits: u64, ty: Ty) {
        if (-16..=64).contains(&ty.signed(bits)) {
            self.out.number(ty.signed(bits));
        } else if let Some(text) = ty.inline_float(bits, self.subtarget) {
            self.out.put(text);
        } else {
            self.out.hex(match ty.bits() {
                _ if ty == Ty::F64 && bits as u32 == 0 => bits >> 32,
                width @ (16 | 32) => bits & ((1 << width) - 1),
                _ => bits,
            });
        }
    }

    #[inline]
    fn value(&mut self, operand: Operand, ty: Ty) {
        match operand {
            Operand::Reg(reg) => self.register(reg),
            Operand::Constant(bits) => self.constant(bits, ty),
            Operand::Off => _ = self.out.put("off"),
            Operand::Block(block) => _ = self.label(block),
            Operand::Symbol { symbol, relocation, addend } => {
                let name = self.symbols.get(symbol.0 as usize).map_or("", String::as_str);
                self.out.quoted(name).put(word_for(&syntax::RELOCATIONS, relocation));
                self.out.put(if addend < 0 { "" } else { "+" }).number(addend);
            }
        }
    }

    pub(super) fn operand(&mut self, operand: impl Into<Operand>) {
        self.separate();
        self.value(operand.into(), Ty::I32);
    }

    fn pseudo(&mut self, inst: &Inst) {
        self.out.put(inst.opcode.name(self.subtarget));
        inst.defs.iter().for_each(|&def| self.operand(def));
        for &operand in &inst.uses {
            self.separate();
            self.value(operand, Ty::I64);
        }
    }

    fn control(&mut self, inst: &Inst) {
        self.out.put(inst.opcode.name(self.subtarget));
        match inst.uses.first() {
            Some(&Operand::Constant(bits)) if inst.opcode == isa::s_waitcnt::OPCODE => {
                let Counts { vm, exp, lgkm } = Counts::from_bits(bits);
                for (name, count) in [(" vmcnt(", vm), (" expcnt(", exp), (" lgkmcnt(", lgkm)] {
                    if count != Counts::ANY {
                        self.out.put(name).number(count).put(")");
                    }
                }
            }
            Some(&Operand::Constant(Message::INTERRUPT))
                if inst.opcode == isa::s_sendmsg::OPCODE =>
            {
                self.separate().put(word_for(&syntax::MESSAGES, Message::INTERRUPT));
            }
            Some(&Operand::Constant(bits @ 65..)) => _ = self.separate().hex(bits),
            Some(&operand) => {
                if inst.opcode == isa::s_waitcnt_vscnt::OPCODE {
                    self.operand(Reg::NULL);
                }
                self.separate();
                self.value(operand, Ty::I16);
            }
            None if inst.opcode.has(Traits::SCOPED) => self.cache_bits(inst),
            None => self.flag(syntax::names_barrier(inst.opcode), " -1"),
        }
    }

    fn export(&mut self, inst: &Inst) {
        let export = inst.modifiers.export;
        self.out.put(inst.opcode.name(self.subtarget)).put(" ");
        for (name, first, count) in syntax::EXPORT_TARGETS {
            if (first..first + count).contains(&export.target) {
                self.out.put(name);
                if count > 1 {
                    self.out.number(export.target - first);
                }
            }
        }
        inst.uses.iter().for_each(|&source| self.operand(source));
        self.flag(export.done, " done");
        self.flag(export.compressed, " compr");
        self.flag(export.valid_mask && self.subtarget.has(Feature::ExportValidMask), " vm");
    }

    #[inline]
    pub(super) fn flag(&mut self, is_set: bool, word: &str) {
        if is_set {
            self.out.put(word);
        }
    }

    fn alu(&mut self, inst: &Inst) {
        let Inst { opcode, modifiers, .. } = inst;
        let name = opcode.name(self.subtarget);
        let sets_exec = inst.compares_into_exec();
        let is_half = modifiers.dual || self.is_in_pair;
        match sets_exec {
            _ if is_half => self.out.put("v_dual").put(&name[1..]),
            true => self.out.put("v_cmpx").put(&name["v_cmp".len()..]),
            false => self.out.put(name),
        };
        self.out.put(match modifiers.encoding {
            Encoding::Sdwa(_) => "_sdwa",
            Encoding::Dpp(_) => "_dpp",
            _ if is_half || !opcode.has_e32(self.subtarget) || opcode.has(Traits::SHORT_ONLY) => "",
            Encoding::E32 => "_e32",
            Encoding::E64 => "_e64",
            Encoding::Any => "",
        });
        let shown_defs =
            if sets_exec { inst.defs.len() - 1 } else { 1 + usize::from(opcode.writes_carry()) };
        for &def in inst.defs.iter().take(shown_defs).filter(|def| def.file != File::Scc) {
            self.separate();
            self.register(def);
            self.half(inst, def);
        }
        for (index, &source) in inst.uses.iter().enumerate().take(opcode.arity()) {
            if is_half && opcode.source_class(index) == Class::Mask {
                continue;
            }
            if syntax::shows_source(*opcode, index) || source.reg().is_some_and(Reg::is_virtual) {
                self.source(inst, index, source);
                source.reg().into_iter().for_each(|reg| self.half(inst, reg));
            }
        }
        if opcode.format().is_valu() {
            self.vector_modifiers(inst);
        }
    }

    /// The assembler takes whole registers for every 16-bit instruction but the move.
    #[inline]
    fn half(&mut self, inst: &Inst, reg: Reg) {
        let names_half = inst.opcode == isa::v_mov_b16::OPCODE && reg.is_vector();
        self.flag(names_half, ".l");
    }

    #[inline]
    fn source(&mut self, inst: &Inst, index: usize, source: Operand) {
        self.separate();
        let (ty, modifiers) = (inst.source_type(index), &inst.modifiers);
        let sext = if let Encoding::Sdwa(sdwa) = modifiers.encoding { sdwa.sext } else { 0 };
        let neg = if ty.is_packed() { 0 } else { modifiers.neg };
        let [neg, abs, sext] = [neg, modifiers.abs, sext].map(|mask| mask >> index & 1 == 1);
        match source {
            Operand::Constant(Message::GET_DOORBELL)
                if inst.opcode == isa::s_sendmsg_rtn_b32::OPCODE =>
            {
                self.out.put(word_for(&syntax::MESSAGES, Message::GET_DOORBELL));
            }
            Operand::Constant(bits) if inst.opcode.source_class(index) == Class::Immediate => {
                let narrow = inst.opcode.format() == Format::Sopk || ty.bits() == 16;
                self.out.hex(bits & if narrow { 0xffff } else { 0xffff_ffff });
            }
            _ if !(neg || abs || sext) => self.value(source, ty),
            _ => {
                // A minus sign before a number would be part of the number.
                let wraps = sext || neg && !abs && source.reg().is_none();
                self.flag(wraps, if sext { "sext(" } else { "neg(" });
                self.flag(neg && !wraps, "-");
                self.flag(abs, "|");
                self.value(source, ty);
                self.flag(abs, "|");
                self.flag(wraps, ")");
            }
        }
    }

    fn bit_list(&mut self, name: &str, bits: u8, count: usize) {
        self.out.put(name);
        for index in 0..count {
            self.out.put(if index == 0 { ":[" } else { "," }).number(bits >> index & 1);
        }
        self.out.put("]");
    }

    fn vector_modifiers(&mut self, inst: &Inst) {
        let Modifiers { neg, neg_hi, op_sel, op_sel_hi_flip, clamp, omod, encoding, .. } =
            inst.modifiers;
        let arity = inst.opcode.arity();
        if inst.opcode.format() == Format::Vop3p {
            let packed = !inst.opcode.has(Traits::MIX);
            let op_sel_hi = if packed { !op_sel_hi_flip } else { op_sel_hi_flip };
            let lists = [
                (" op_sel", op_sel != 0, op_sel),
                (" op_sel_hi", op_sel_hi_flip != 0, op_sel_hi),
                (" neg_lo", packed && neg != 0, neg),
                (" neg_hi", neg_hi != 0, neg_hi),
            ];
            for (name, _, bits) in lists.into_iter().filter(|(_, shown, _)| *shown) {
                self.bit_list(name, bits, arity);
            }
        } else if op_sel != 0 && inst.opcode.tied_source() == Some(3) {
            self.bit_list(" op_sel", op_sel, 2);
        } else if op_sel != 0 {
            self.bit_list(" op_sel", op_sel & 7 | (op_sel >> 3) << arity, arity + 1);
        }
        if inst.opcode.has(Traits::SIGNS) {
            self.bit_list(" neg_lo", inst.uses[3].constant().unwrap_or(0) as u8 & 3, 3);
        }
        if inst.opcode.has(Traits::TRUTH_TABLE) {
            self.out.put(" bitop3:").hex(inst.uses[3].constant().unwrap_or(0) & 0xff);
        }
        self.flag(clamp, " clamp");
        if omod != Omod::None {
            self.out.put(" ").put(word_for(&syntax::OMODS, omod));
        }
        match encoding {
            Encoding::Sdwa(sdwa) => self.sdwa(inst, sdwa),
            Encoding::Dpp(dpp) => self.dpp(dpp),
            _ => {}
        }
    }

    fn sdwa(&mut self, inst: &Inst, sdwa: Sdwa) {
        if inst.opcode.format() != Format::Vopc {
            self.out.put(" dst_sel:").put(word_for(&syntax::SELECTS, sdwa.result));
            self.out.put(" dst_unused:").put(word_for(&syntax::UNUSED, sdwa.unused));
        }
        let fields = [" src0_sel:", " src1_sel:"].into_iter().zip(sdwa.sources);
        for (field, select) in fields.take(inst.opcode.arity()) {
            self.out.put(field).put(word_for(&syntax::SELECTS, select));
        }
    }

    fn dpp(&mut self, dpp: Dpp) {
        let (control, out) = (dpp.control.0, &mut self.out);
        if control < 0x100 {
            for (lane, before) in [" quad_perm:[", ",", ",", ","].into_iter().enumerate() {
                out.put(before).number(control >> (2 * lane) & 3);
            }
            out.put("]");
        } else {
            match word_for(&syntax::DPP_COUNTED, control & !15) {
                "" => out.put(" ").put(word_for(&syntax::DPP_FIXED, control)),
                _ if dpp.control.is_row_share() && !self.subtarget.has(Feature::DppRowShare) => {
                    out.put(" ").put(syntax::ROW_BROADCAST).put(":").number(control & 15)
                }
                name => out.put(" ").put(name).put(":").number(control & 15),
            };
        }
        out.put(" row_mask:").hex(dpp.row_mask.into());
        out.put(" bank_mask:").hex(dpp.bank_mask.into());
        self.flag(dpp.bound_ctrl, " bound_ctrl:1");
    }
}
