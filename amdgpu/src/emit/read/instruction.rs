//! Reads one instruction. It takes a mnemonic and the text of its operands, finds the row of the
//! instruction table for the chip, and gives a machine instruction or the reason why there is none.

use rustc_hash::FxHashMap;

use super::{Parsed, Place, modifiers, operand, words};
use crate::emit::syntax;
use crate::target::isa::{self, Behaviour, Class, Format, Opcode, Traits, Ty};
use crate::target::mir::{
    Access, BlockId, Dpp, DppControl, Encoding, Inst, Modifiers, Operand, Policy, Reg, Sdwa,
    SymbolId,
};
use crate::target::subtarget::{Feature, Subtarget};

/// What a mnemonic says besides which row it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Plain,
    /// `v_cmpx_*`.
    SetsExec,
    /// `v_dual_*`.
    Dual,
    /// `ds_*_rtn_*`.
    Returns,
}

const SUFFIXES: [(&str, Encoding); 5] = {
    let dpp = Encoding::Dpp(Dpp {
        control: DppControl(0xe4),
        row_mask: Dpp::ALL,
        bank_mask: Dpp::ALL,
        bound_ctrl: false,
    });
    [
        ("_e32", Encoding::E32),
        ("_e64", Encoding::E64),
        ("_e64_dpp", dpp),
        ("_dpp", dpp),
        ("", Encoding::Any),
    ]
};

pub(super) struct Decoder<'a> {
    pub(super) subtarget: Subtarget,
    opcodes: FxHashMap<&'static str, Opcode>,
    labels: &'a FxHashMap<String, Place>,
    check: super::ShapeCheck,
    symbols: FxHashMap<String, SymbolId>,
    /// Where each statement is, and the end of the code. It is empty until all have been read once.
    pub(super) addresses: Vec<u64>,
    /// Set by an operand that needs those.
    pub(super) needs_addresses: bool,
}

/// The operands that are still to be read.
type Words<'a> = std::iter::Peekable<std::vec::IntoIter<&'a str>>;

fn next<'a>(words: &mut Words<'a>) -> Parsed<&'a str> {
    words.next().ok_or_else(|| "an operand is missing".to_owned())
}

fn register(words: &mut Words<'_>) -> Parsed<(Reg, bool)> {
    let word = next(words)?;
    operand::register(word).ok_or_else(|| format!("expected a register, found `{word}`"))
}

impl<'a> Decoder<'a> {
    pub(super) fn new(
        subtarget: Subtarget,
        labels: &'a FxHashMap<String, Place>,
        check: super::ShapeCheck,
    ) -> Decoder<'a> {
        let named = |opcode: Opcode| (opcode.name(&subtarget), opcode);
        let opcodes = super::real_opcodes(&subtarget).map(named).collect();
        Decoder {
            subtarget,
            opcodes,
            labels,
            check,
            symbols: FxHashMap::default(),
            addresses: Vec::new(),
            needs_addresses: false,
        }
    }

    /// Also takes the names that instructions had on earlier chips, as people write them.
    pub(super) fn with_aliases(mut self) -> Decoder<'a> {
        for opcode in super::real_opcodes(&self.subtarget) {
            for name in opcode.former_names(&self.subtarget) {
                self.opcodes.entry(name).or_insert(opcode);
            }
        }
        self
    }

    pub(super) fn into_symbols(self) -> Vec<String> {
        let mut symbols: Vec<_> = self.symbols.into_iter().collect();
        symbols.sort_unstable_by_key(|(_, id)| id.0);
        symbols.into_iter().map(|(name, _)| name).collect()
    }

    fn opcode(&self, mnemonic: &str) -> Option<(Opcode, Encoding, Form)> {
        let mut suffixes = [("_sdwa", Encoding::Sdwa(Sdwa::default()))].into_iter().chain(SUFFIXES);
        let (name, encoding) = suffixes
            .find_map(|(suffix, encoding)| Some((mnemonic.strip_suffix(suffix)?, encoding)))?;
        let forms = [
            ("v_cmpx_", "v_cmp_", Form::SetsExec),
            ("v_dual_", "v_", Form::Dual),
            ("_rtn_", "_", Form::Returns),
        ];
        let is_marked =
            |(mark, ..): &(&str, &str, Form)| name.contains(mark) && !name.starts_with("s_");
        let (opcode, form) = match forms.into_iter().find(is_marked) {
            Some((mark, plain, form)) => {
                (*self.opcodes.get(&*name.replacen(mark, plain, 1))?, form)
            }
            None => (*self.opcodes.get(name)?, Form::Plain),
        };
        let fits = match form {
            Form::Dual => opcode.has(Traits::DUAL) || opcode.has(Traits::DUAL_SECOND),
            Form::Returns => {
                opcode.format() == Format::Ds
                    && matches!(opcode.behaviour(), Behaviour::Atomic { .. })
            }
            _ => true,
        };
        (fits && (encoding == Encoding::Any || opcode.format().is_valu()))
            .then_some((opcode, encoding, form))
    }

    pub(super) fn decode(&mut self, mnemonic: &str, text: &str) -> Parsed<Inst> {
        let unknown = || format!("unknown instruction `{mnemonic}` for {}", self.subtarget.name());
        let (found, text) =
            match text.trim_end().strip_suffix(" lds").filter(|_| mnemonic.contains("_load_")) {
                Some(rest) => (self.opcode(&mnemonic.replace("_load_", "_load_lds_")), rest),
                None => (self.opcode(mnemonic), text),
            };
        let (opcode, encoding, form) = found.ok_or_else(unknown)?;
        let mut inst = Inst::new(opcode, &[], &[]);
        inst.modifiers.encoding = encoding;
        let (trailing, operands): (Vec<_>, Vec<_>) =
            words::split(text, b", \t").into_iter().partition(|word| modifiers::is_modifier(word));
        trailing
            .into_iter()
            .try_for_each(|word| modifiers::apply(&mut inst, word, &self.subtarget))?;
        let mut words = operands.into_iter().peekable();
        match opcode.format() {
            Format::Sopp => self.control(&mut inst, &mut words)?,
            Format::Export => self.export(&mut inst, &mut words)?,
            Format::Matrix => {
                inst.defs.push(register(&mut words)?.0);
                for word in words.by_ref().take(3) {
                    inst.uses.push(self.value(word, Ty::I32)?);
                }
            }
            format if format.is_memory() => self.memory(&mut inst, form, &mut words)?,
            _ => self.alu(&mut inst, form, &mut words)?,
        }
        if let Some(word) = words.next() {
            return Err(format!("unexpected `{word}`"));
        }
        (self.check)(&inst, &self.subtarget)
            .map_err(|cause| format!("`{mnemonic}` is malformed: {cause}"))?;
        Ok(inst)
    }

    fn value(&mut self, word: &str, ty: Ty) -> Parsed<Operand> {
        let plain = operand::register(word).map(|(reg, _)| Operand::Reg(reg));
        let constant = || operand::constant(word, ty).or_else(|| modifiers::named_field(word));
        let plain = plain
            .or_else(|| constant().map(Operand::Constant))
            .or((word == "off").then_some(Operand::Off));
        let operand = plain.or_else(|| self.symbol(word)).or_else(|| self.distance(word));
        operand.ok_or_else(|| format!("`{word}` is not an operand"))
    }

    /// One half of the distance between two labels, which llc adds up for a far branch.
    fn distance(&mut self, word: &str) -> Option<Operand> {
        /// It is a literal whatever its value.
        const UNKNOWN: u64 = 0x1234_5678;
        let (to, rest) = words::symbol(word.strip_prefix('(')?)?;
        let (from, rest) = words::symbol(rest.strip_prefix('-')?)?;
        let low = match rest {
            ")&4294967295" => 0,
            ")>>32" => 32,
            _ => return None,
        };
        let (&Place::Code(to), &Place::Code(from)) =
            (self.labels.get(&to)?, self.labels.get(&from)?)
        else {
            return None;
        };
        self.needs_addresses = true;
        let half = |(to, from): (&u64, &u64)| to.wrapping_sub(*from) >> low & 0xffff_ffff;
        Some(Operand::Constant(
            self.addresses.get(to).zip(self.addresses.get(from)).map_or(UNKNOWN, half),
        ))
    }

    fn symbol(&mut self, word: &str) -> Option<Operand> {
        let (name, rest) = words::symbol(word)?;
        let suffix = |&(text, relocation): &(&str, _)| Some((rest.strip_prefix(text)?, relocation));
        let (addend, relocation) = syntax::RELOCATIONS.iter().find_map(suffix)?;
        let addend = if addend.is_empty() { 0 } else { words::number(addend).ok()? };
        let fresh = SymbolId(self.symbols.len() as u32);
        Some(Operand::Symbol {
            symbol: *self.symbols.entry(name).or_insert(fresh),
            relocation,
            addend,
        })
    }

    fn control(&self, inst: &mut Inst, words: &mut Words<'_>) -> Parsed<()> {
        let opcode = inst.opcode;
        if let Behaviour::Branch(_) = opcode.behaviour() {
            let word = next(words)?;
            let Some(&Place::Code(index)) =
                words::symbol(word).and_then(|(name, _)| self.labels.get(&name))
            else {
                return Err(format!("`{word}` is not a label in the code"));
            };
            *inst = Inst::branch(opcode, BlockId(index as u32), &self.subtarget);
        } else if syntax::names_barrier(opcode) && words::integer(next(words)?) != Some(-1) {
            return Err("only the workgroup's barrier, -1, is modelled".to_owned());
        } else if opcode.arity() == 1 {
            let words: Vec<_> = words.collect();
            let bits = match words[..] {
                _ if opcode == isa::s_waitcnt::OPCODE => {
                    modifiers::counts(&words, &self.subtarget)?
                }
                _ if opcode == isa::s_waitcnt_depctr::OPCODE => modifiers::dependencies(&words)?,
                // It only says how long to stall.
                _ if opcode == isa::s_delay_alu::OPCODE => 0,
                [word] if word.starts_with("sendmsg(") => words::lookup(&syntax::MESSAGES, word)
                    .ok_or_else(|| format!("unknown message `{word}`"))?,
                ["null", word] | [word] => words::number::<u16>(word)?.into(),
                _ => return Err("expected one number".to_owned()),
            };
            inst.uses.push(Operand::Constant(bits));
        }
        Ok(())
    }

    fn export(&mut self, inst: &mut Inst, words: &mut Words<'_>) -> Parsed<()> {
        let word = next(words)?;
        let target = syntax::EXPORT_TARGETS.iter().find_map(|&(name, first, count)| {
            let digits = word.strip_prefix(name)?;
            let index = if count == 1 && digits.is_empty() { 0 } else { digits.parse().ok()? };
            (index < count).then(|| first + index)
        });
        inst.modifiers.export.target =
            target.ok_or_else(|| format!("unknown export target `{word}`"))?;
        for word in words.take(4) {
            inst.uses.push(self.value(word, Ty::I32)?);
        }
        Ok(())
    }

    fn alu(&mut self, inst: &mut Inst, form: Form, words: &mut Words<'_>) -> Parsed<()> {
        let (opcode, subtarget) = (inst.opcode, self.subtarget);
        let saves_exec = matches!(opcode.behaviour(), Behaviour::SaveExec);
        if form == Form::SetsExec {
            if !subtarget.has(Feature::CmpxWritesOnlyExec) {
                inst.defs.push(register(words)?.0);
            }
            inst.defs.push(Reg::exec(&subtarget));
        } else if opcode.result_type() != Ty::Void && opcode.result_class() != Class::Scc {
            let (reg, is_high) = register(words)?;
            inst.defs.push(reg);
            inst.modifiers.op_sel |= if is_high { Modifiers::RESULT_HIGH } else { 0 };
        }
        if opcode.writes_carry() {
            inst.defs.push(register(words)?.0);
        }
        let exec = Reg::EXEC.slice(0, opcode.result_type().registers(&subtarget));
        inst.defs.extend(
            saves_exec.then_some(exec).into_iter().chain(opcode.writes_scc().then_some(Reg::SCC)),
        );
        for index in 0..opcode.arity() {
            let source = match opcode.source_class(index) {
                Class::Mask if form == Form::Dual || words.peek().is_none() => {
                    Reg::vcc(&subtarget).into()
                }
                _ if syntax::shows_source(opcode, index) => {
                    self.source(inst, index, next(words)?)?
                }
                Class::Immediate => {
                    Operand::Constant(std::mem::take(&mut inst.modifiers.offset) as u64)
                }
                Class::Scc => Reg::SCC.into(),
                Class::Vcc => Reg::vcc(&subtarget).into(),
                _ if saves_exec => exec.into(),
                _ => inst.defs[0].into(),
            };
            inst.uses.push(source);
        }
        add_unwritten_operands(inst);
        Ok(())
    }

    fn source(&mut self, inst: &mut Inst, index: usize, word: &str) -> Parsed<Operand> {
        let (word, [neg, abs, sext]) = operand::unwrap_source(word);
        let (modifiers, bit) = (&mut inst.modifiers, |is_set: bool| u8::from(is_set) << index);
        modifiers.neg |= bit(neg);
        modifiers.abs |= bit(abs);
        modifiers.op_sel |= bit(word.ends_with(".h"));
        if let Encoding::Sdwa(sdwa) = &mut modifiers.encoding {
            sdwa.sext |= bit(sext);
        }
        let extends =
            inst.opcode.format() == Format::Sopk && !inst.opcode.has(Traits::UNSIGNED_CONSTANT);
        Ok(match self.value(word, inst.source_type(index))? {
            Operand::Constant(bits) if extends => Operand::Constant(u64::from(bits as i16 as u32)),
            other => other,
        })
    }

    fn memory(&mut self, inst: &mut Inst, form: Form, words: &mut Words<'_>) -> Parsed<()> {
        let (opcode, format) = (inst.opcode, inst.opcode.format());
        let is_lds = format == Format::Ds;
        let (returns, stores, has_second) = match opcode.behaviour() {
            Behaviour::Load { .. } => (true, false, false),
            Behaviour::Store { .. } => (false, true, false),
            Behaviour::ToLds { .. } => (false, false, false),
            Behaviour::Pair { stores, .. } => (!stores, stores, stores),
            Behaviour::Atomic { .. } if is_lds => {
                (form == Form::Returns, true, opcode.has(Traits::COMPARES))
            }
            Behaviour::Atomic { .. } => (inst.modifiers.policy.has(Policy::GLC), true, false),
            _ => (true, opcode != isa::ds_swizzle_b32::OPCODE, false),
        };
        let (vaddr, saddr, extra) = (Some(Access::VADDR), Some(Access::SADDR), Some(Access::EXTRA));
        let data = stores.then_some(Access::DATA);
        let slots = match format {
            Format::Smem if matches!(opcode.behaviour(), Behaviour::Special) => [None; 4],
            Format::Smem => [saddr, extra, None, None],
            Format::Ds if syntax::expects_first(opcode, &self.subtarget) => {
                [vaddr, extra, data, None]
            }
            Format::Ds => [vaddr, data, extra.filter(|_| has_second), None],
            Format::Flat => [vaddr, data, None, None],
            Format::Buffer => [data, vaddr, saddr, extra],
            _ => [vaddr, data, saddr, None],
        };
        let shares_data = format == Format::Buffer && stores;
        if returns && !shares_data {
            inst.defs.push(register(words)?.0);
        }
        inst.uses.resize(4, Operand::Off);
        for slot in slots.into_iter().flatten() {
            inst.uses[slot] = self.value(next(words)?, Ty::I32)?;
        }
        if let (true, Some(data)) = (returns && shares_data, inst.uses[Access::DATA].reg()) {
            inst.defs.push(data.slice(0, data.count >> u8::from(opcode.has(Traits::COMPARES))));
        }
        if opcode.has(Traits::READS_M0) {
            inst.uses[Access::DATA] = Reg::M0.into();
        }
        match inst.uses[Access::EXTRA] {
            Operand::Constant(units) if format == Format::Smem => {
                inst.modifiers.offset =
                    (units as i32).wrapping_mul(syntax::scalar_offset_unit(&self.subtarget));
                inst.uses[Access::EXTRA] = Operand::Off;
            }
            _ if is_lds && self.subtarget.has(Feature::LdsLimitInM0) => {
                inst.uses[Access::SADDR] = Reg::M0.into();
            }
            _ => {}
        }
        Ok(())
    }
}

/// Adds what an ALU instruction has after its sources, which neither its text nor its encoding shows.
pub(super) fn add_unwritten_operands(inst: &mut Inst) {
    inst.uses.extend(inst.opcode.has(Traits::READS_M0).then_some(Reg::M0.into()));
    if inst.opcode.has(Traits::SWAPS) {
        inst.defs.extend(inst.uses[0].reg());
        inst.uses.push(inst.defs[0].into());
    }
}
