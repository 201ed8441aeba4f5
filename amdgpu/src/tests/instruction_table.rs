//! Tests the instruction table against LLVM's assembler. It prints every row, in every form that
//! the verifier allows, on every generation, and checks that the assembler accepts the text.

use crate::emit::print::Printer;
use crate::emit::read::Program;
use crate::target::isa::{self, Behaviour, Class, Format, Opcode, Role, Traits, Ty};
use crate::target::mir::{
    Access, Block, BlockId, Counts, Dpp, DppControl, Encoding, Function, HardwareField, Inst, Omod,
    Operand, Policy, Reg, Sdwa,
};
use crate::target::subtarget::Subtarget;
use crate::verify::verify;
use eggfold_engine::semantics::{Bits, FloatMode};
use pretty_assertions::assert_eq;

use super::llvm;

const CHIPS: [&str; 5] = ["gfx700", "gfx900", "gfx906", "gfx1030", "gfx1100"];

fn alu(opcode: Opcode, subtarget: &Subtarget) -> Inst {
    let reg = |class, ty: Ty, index| match (class, ty.registers(subtarget)) {
        (Class::Mask | Class::Vcc, _) => Reg::vcc(subtarget),
        (Class::Scc, _) => Reg::SCC,
        (Class::Scalar, count) => {
            Reg::sgprs(if opcode.format().is_valu() { 0 } else { index }, count)
        }
        (_, count) => Reg::vgprs(index, count),
    };
    let (class, ty) = (opcode.result_class(), opcode.result_type());
    let mut inst = Inst::new(opcode, &[], &[]);
    inst.defs.extend((ty != Ty::Void).then(|| reg(class, ty, 0)));
    inst.uses.extend((0..opcode.arity()).map(|index| match opcode.source_class(index) {
        Class::Immediate if opcode == isa::s_set_gpr_idx_on::OPCODE => Operand::Constant(1),
        Class::Immediate => {
            Operand::Constant(HardwareField { register: 1, offset: 4, width: 2 }.bits())
        }
        _ if opcode.tied_source() == Some(index) => inst.defs[0].into(),
        class => reg(class, opcode.source_type(index), 2 + 2 * index as u32).into(),
    }));
    if let Behaviour::SaveExec = opcode.behaviour() {
        inst.defs.push(Reg::EXEC.slice(0, ty.registers(subtarget)));
        inst.uses[1] = inst.defs[1].into();
    } else if opcode == isa::v_swap_b32::OPCODE {
        inst.defs.extend(inst.uses[0].reg());
        inst.uses.push(inst.defs[0].into());
    }
    inst.defs.extend(opcode.writes_carry().then(|| Reg::vcc(subtarget)));
    inst.defs.extend((opcode.writes_scc() && class != Class::Scc).then_some(Reg::SCC));
    inst.uses.extend(opcode.has(Traits::READS_M0).then_some(Reg::M0.into()));
    inst
}

/// The instruction with each modifier and each kind of source in turn.
fn alu_forms(plain: Inst) -> Vec<Inst> {
    let dpp = Dpp { control: DppControl(0x111), row_mask: 3, bank_mask: 15, bound_ctrl: true };
    let encodings =
        [Encoding::E32, Encoding::E64, Encoding::Sdwa(Sdwa::default()), Encoding::Dpp(dpp)];
    let mut forms = Vec::new();
    for encoding in if plain.opcode.format().is_valu() { &encodings[..] } else { &[Encoding::Any] }
    {
        let mut add = |change: &dyn Fn(&mut Inst)| {
            let mut inst = plain.clone();
            inst.modifiers.encoding = *encoding;
            change(&mut inst);
            forms.push(inst);
        };
        add(&|_| {});
        for index in
            (0..plain.opcode.arity()).filter(|&index| plain.source_class(index) != Class::Immediate)
        {
            let ty = plain.source_type(index);
            let one = Bits::float(ty.lane_bits().max(16), 1.0).known().unwrap() as u64;
            let literal = if ty == Ty::F64 { 0x1234 << 48 } else { 0x1234 };
            add(&|inst| inst.uses[index] = Operand::Constant(one));
            add(&|inst| inst.uses[index] = Operand::Constant(literal));
            if plain.opcode.format().is_valu() && plain.source_class(index) == Class::Any {
                add(&|inst| inst.uses[index] = Reg::sgprs(8, ty.bits().div_ceil(32) as u8).into());
                add(&|inst| inst.modifiers.neg = 1 << index);
                add(&|inst| inst.modifiers.abs = 1 << index);
                add(&|inst| inst.modifiers.op_sel = 1 << index);
            }
        }
        if plain.opcode.format().is_valu() {
            add(&|inst| inst.modifiers.clamp = true);
            add(&|inst| inst.modifiers.omod = Omod::Div2);
        }
    }
    forms
}

/// Many ways to fill the slots, of which the verifier allows a few.
fn memory_forms(opcode: Opcode, subtarget: &Subtarget) -> Vec<Inst> {
    let vector =
        |index, count| if count == 0 { Operand::Off } else { Reg::vgprs(index, count).into() };
    let (off, scalar) = (Operand::Off, |count| Operand::Reg(Reg::sgprs(4, count)));
    let (size, part) = match opcode.behaviour() {
        Behaviour::Load { bytes, .. } | Behaviour::Store { bytes, .. } => (bytes.div_ceil(4), 0),
        Behaviour::Atomic { bytes, .. } | Behaviour::Pair { bytes, .. } => (bytes / 4, bytes / 4),
        _ => (1, 0),
    };
    let addresses = match opcode.format() {
        Format::Smem => {
            vec![[off, scalar(2), off], [off, scalar(4), off], [off, scalar(2), scalar(1)]]
        }
        Format::Ds => {
            let m0 = if subtarget.name() == "gfx700" { Reg::M0.into() } else { off };
            vec![[vector(8, 1), m0, off], [vector(8, 1), m0, vector(12, size)]]
        }
        Format::Buffer => {
            vec![[off, scalar(4), scalar(1)], [vector(8, 1), scalar(4), Operand::Constant(0)]]
        }
        _ => [(2, off), (1, off), (0, off), (1, scalar(2)), (1, scalar(1)), (0, scalar(1))]
            .map(|(count, saddr)| [vector(8, count), saddr, off])
            .into(),
    };
    let range = subtarget.offset_range(opcode.format());
    let offsets = if matches!(opcode.behaviour(), Behaviour::Pair { .. }) {
        [0, 512]
    } else {
        [*range.start(), range.end() & !3]
    };
    let mut forms = Vec::new();
    for [vaddr, saddr, extra] in addresses {
        for (dst, data) in
            [(size, 0), (0, size), (size, size), (2 * part, 0), (0, 2 * part), (part, 2 * part)]
        {
            let dst = if opcode.format() == Format::Smem {
                Some(Reg::sgprs(16, dst.max(1)))
            } else {
                vector(0, dst).reg()
            };
            let access =
                Access { vaddr, saddr, extra, data: vector(0, data), dst, ..Access::default() };
            forms.push(Inst::memory(opcode, Access { offset: offsets[0], ..access }));
            forms.push(Inst::memory(
                opcode,
                Access { offset: offsets[1], policy: Policy(15), ..access },
            ));
        }
    }
    forms
}

fn forms(opcode: Opcode, subtarget: &Subtarget) -> Vec<Inst> {
    match (opcode.format(), opcode.behaviour()) {
        (_, Behaviour::Branch(_)) => vec![Inst::branch(opcode, BlockId(0), subtarget)],
        (Format::Sopp, _) if opcode == isa::s_waitcnt::OPCODE => {
            vec![Inst::immediate(opcode, Counts { vm: 3, ..Counts::NONE }.bits())]
        }
        (Format::Sopp, _) => {
            vec![Inst::new(opcode, &[], &[Operand::Constant(3)][..opcode.arity()])]
        }
        (Format::Export, _) => vec![Inst::new(opcode, &[], &[Reg::vgprs(0, 1).into(); 4])],
        (format, _) if format.is_memory() => memory_forms(opcode, subtarget),
        _ => alu_forms(alu(opcode, subtarget)),
    }
}

fn every_form(subtarget: &Subtarget) -> Function {
    let rows = Opcode::all()
        .filter(|opcode| opcode.exists_on(subtarget) && opcode.format() != Format::Pseudo);
    let mut blocks = Vec::new();
    for opcode in rows {
        let alone =
            |inst| Function { blocks: vec![Block { insts: vec![inst] }], symbols: Vec::new() };
        let legal = forms(opcode, subtarget)
            .into_iter()
            .map(alone)
            .filter(|one| verify(one, subtarget).is_ok());
        let before = blocks.len();
        blocks.extend(legal.flat_map(|one| one.blocks));
        assert!(blocks.len() > before, "{opcode:?} has no legal form on {}", subtarget.name());
    }
    // Branches go first, to be within reach of their target.
    blocks.sort_by_key(|block| block.insts[0].target().is_none());
    Function { blocks, symbols: Vec::new() }
}

fn listing(function: &Function, subtarget: &Subtarget) -> String {
    let mut printer = Printer::new("", &function.symbols, subtarget);
    printer.blocks(function);
    printer.out.0
}

#[test]
fn every_form_reads_back() {
    for chip in CHIPS {
        let subtarget = Subtarget::new(chip).unwrap();
        let text = listing(&every_form(&subtarget), &subtarget);
        let whole = format!(".amdgcn_target \"amdgcn-amd-amdhsa--{chip}\"\nk:\n{text}");
        let line = |offset: usize| whole[offset..].lines().next().unwrap();
        let program = Program::parse(&whole)
            .unwrap_or_else(|error| panic!("{}: {error}", line(error.offset)));
        let again = listing(&program.function("k").unwrap(), &subtarget);
        assert_eq!(text.lines().count(), again.lines().count());
        let pairs =
            text.lines().zip(again.lines()).filter(|(line, _)| !line.contains("s_delay_alu"));
        pairs.for_each(|(line, again)| assert_eq!(line, again));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_form_assembles() {
    for chip in CHIPS {
        let subtarget = Subtarget::new(chip).unwrap();
        let arguments = ["-triple=amdgcn-amd-amdhsa", &format!("-mcpu={chip}"), "-filetype=null"];
        llvm("llvm-mc", &arguments, &listing(&every_form(&subtarget), &subtarget));
    }
}

#[test]
fn a_commuted_twin_means_the_same() {
    let samples =
        [0, 1, 5, 0x3c00, 0xbc00, 0x3f80_0000, 0x8000_0000, 0xc008_0000_4040_0000, u64::MAX];
    for (opcode, twin) in Opcode::all().filter_map(|opcode| Some((opcode, opcode.commuted()?))) {
        assert_eq!(twin.commuted(), Some(opcode));
        for role in [Role::Result, Role::Second, Role::Clamped] {
            let ty = if role == Role::Second { Ty::Bit } else { opcode.result_type() };
            let result = |opcode: Opcode, values: [u64; 4]| {
                let bits =
                    |index| Bits::new(opcode.source_type(index).lane_bits(), values[index].into());
                let mut operands: Vec<_> = (0..opcode.arity()).map(bits).collect();
                opcode.op(role)?.compute(&mut operands, ty.element(), FloatMode::default())
            };
            for (a, b) in samples.iter().flat_map(|&a| samples.map(|b| (a, b))) {
                assert_eq!(
                    result(opcode, [a, b, 5, 0]),
                    result(twin, [b, a, 5, 0]),
                    "{opcode:?} of {a:#x}, {b:#x}"
                );
            }
        }
    }
}
