//! Tests the instruction table against LLVM's assembler. It prints every row, in every form that
//! the verifier allows, on every generation, and checks that the assembler makes the same bytes of
//! that text as the encoder does, and that the decoder reads them back.

use crate::emit::encode;
use crate::emit::print::Printer;
use crate::emit::read::Program;
use crate::emit::read::object::decode::Decoder;
use crate::target::isa::matrix::{Arrangement, Control, Matrix};
use crate::target::isa::{self, Behaviour, Class, Format, Opcode, Role, Traits, Ty};
use crate::target::mir::{
    Access, Block, BlockId, BufferMode, Counts, Dpp, DppControl, Encoding, Export, Function,
    HardwareField, Inst, Message, Modifiers, Omod, Operand, Policy, Reg, Scope, Sdwa, Select,
    Unused,
};
use crate::target::subtarget::{Feature, Subtarget};
use crate::verify::{check_shape, verify};
use eggfold_engine::semantics::{Bits, FloatMode};
use pretty_assertions::assert_eq;

use super::llvm;

const CHIPS: [&str; 9] =
    ["gfx700", "gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1150", "gfx1201"];

fn alu(opcode: Opcode, subtarget: &Subtarget) -> Inst {
    let reg = |class, ty: Ty, index| match (class, ty.registers(subtarget)) {
        (Class::Mask | Class::Vcc, _) => Reg::vcc(subtarget),
        (Class::Scc, _) => Reg::SCC,
        (Class::Accumulator, count) => Reg::accumulators(index, count),
        (Class::Scalar, count) => {
            Reg::sgprs(if opcode.format().is_valu() { 6 } else { index }, count)
        }
        (_, count) => Reg::vgprs(index, count),
    };
    let (class, ty) = (opcode.result_class(), opcode.result_type());
    let mut inst = Inst::new(opcode, &[], &[]);
    inst.defs.extend((ty != Ty::Void).then(|| reg(class, ty, 20)));
    inst.uses.extend((0..opcode.arity()).map(|index| match opcode.source_class(index) {
        Class::Immediate if opcode == isa::s_set_gpr_idx_on::OPCODE => Operand::Constant(1),
        Class::Immediate if opcode == isa::s_sendmsg_rtn_b32::OPCODE => {
            Operand::Constant(Message::GET_DOORBELL)
        }
        Class::Immediate if opcode.has(Traits::SIGNS) => Operand::Constant(2),
        Class::Immediate if opcode.has(Traits::TRUTH_TABLE) => Operand::Constant(0xca),
        Class::Immediate => {
            Operand::Constant(HardwareField { register: 1, offset: 4, width: 2 }.bits())
        }
        _ if opcode.tied_source() == Some(index) => inst.defs[0].into(),
        class => reg(class, opcode.source_type(index), 2 + 2 * index as u32).into(),
    }));
    if let Behaviour::SaveExec = opcode.behaviour() {
        inst.defs.push(Reg::EXEC.slice(0, ty.registers(subtarget)));
        inst.uses[1] = inst.defs[1].into();
    } else if opcode.has(Traits::SWAPS) {
        inst.defs.extend(inst.uses[0].reg());
        inst.uses.push(inst.defs[0].into());
    }
    inst.defs.extend(opcode.writes_carry().then(|| Reg::vcc(subtarget)));
    inst.defs.extend((opcode.writes_scc() && class != Class::Scc).then_some(Reg::SCC));
    inst.uses.extend(opcode.has(Traits::READS_M0).then_some(Reg::M0.into()));
    inst
}

/// The instruction with each modifier and each kind of source in turn.
fn alu_forms(plain: Inst, subtarget: &Subtarget) -> Vec<Inst> {
    let dpp = Dpp { control: DppControl(0x111), row_mask: 3, bank_mask: 15, bound_ctrl: true };
    let mut sdwa = Sdwa { sources: [Select::Byte1, Select::Dword], ..Sdwa::default() };
    if plain.opcode.arity() > 1 {
        sdwa.sources[1] = Select::Word1;
    }
    if plain.opcode.format() != Format::Vopc {
        (sdwa.result, sdwa.unused) = (Select::Byte3, Unused::Sext);
    }
    let encodings = [Encoding::E32, Encoding::E64, Encoding::Sdwa(sdwa), Encoding::Dpp(dpp)];
    let mask = Reg::sgprs(10, subtarget.mask_registers());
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
            add(&|inst| inst.uses[index] = Operand::Constant(-3i64 as u64 >> (64 - ty.bits())));
            if plain.source_class(index) == Class::Mask {
                add(&|inst| inst.uses[index] = mask.into());
            }
            if plain.opcode.format().is_valu() && plain.source_class(index) == Class::Any {
                add(&|inst| inst.uses[index] = Reg::sgprs(8, ty.bits().div_ceil(32) as u8).into());
                add(&|inst| inst.modifiers.neg = 1 << index);
                add(&|inst| inst.modifiers.abs = 1 << index);
                add(&|inst| inst.modifiers.op_sel = 1 << index);
                add(&|inst| inst.modifiers.neg_hi = 1 << index);
                add(&|inst| inst.modifiers.op_sel_hi_flip = 1 << index);
                if *encoding == Encoding::Sdwa(sdwa) {
                    let sdwa = Sdwa { sext: 1 << index, ..sdwa };
                    add(&|inst| inst.modifiers.encoding = Encoding::Sdwa(sdwa));
                }
            }
        }
        if plain.opcode.format().is_valu() {
            add(&|inst| inst.modifiers.clamp = true);
            add(&|inst| inst.modifiers.omod = Omod::Div2);
        }
        if plain.opcode.has(Traits::OP_SEL) && plain.opcode.result_type().bits() == 16 {
            add(&|inst| inst.modifiers.op_sel = Modifiers::RESULT_HIGH);
        }
        if plain.opcode.writes_carry() {
            add(&|inst| inst.defs[1] = mask);
        } else if plain.opcode.format() == Format::Vopc {
            let keeps = usize::from(!subtarget.has(Feature::CmpxWritesOnlyExec));
            add(&|inst| inst.defs[0] = mask);
            add(&|inst| inst.defs = [&inst.defs[..keeps], &[Reg::exec(subtarget)]].concat().into());
        }
    }
    forms
}

/// A move of each named register, and of each kind of constant at each width.
fn moves() -> Vec<Inst> {
    let named = [Reg::VCC, Reg::EXEC, Reg::FLAT_SCRATCH, Reg::SHARED_BASE, Reg::PRIVATE_BASE];
    let halves = named[..3].iter().flat_map(|reg| [reg.unit(0), reg.unit(1)]);
    let narrow =
        halves.chain([Reg::M0, Reg::NULL, Reg::TTMP2, Reg::TTMP7, Reg::TTMP9]).map(Operand::Reg);
    let floats = |ty| isa::INLINE_FLOATS.iter().map(move |it| Operand::Constant(it.bits(ty)));
    let integers = [64, 65, -16i32 as u32, -17i32 as u32].map(|it| Operand::Constant(it.into()));
    let narrow = narrow.chain(floats(Ty::I32)).chain(integers);
    let wide = named.into_iter().map(Operand::Reg).chain(floats(Ty::I64));
    let narrow = narrow.map(|it| Inst::new(isa::s_mov_b32::OPCODE, &[Reg::M0], &[it]));
    narrow.chain(wide.map(|it| Inst::new(isa::s_mov_b64::OPCODE, &[Reg::VCC], &[it]))).collect()
}

/// With each operand in each file, and each control set.
fn matrix_forms(opcode: Opcode, matrix: &Matrix, subtarget: &Subtarget) -> Vec<Inst> {
    let sizes = matrix.registers(Arrangement::of(subtarget));
    let form = |in_accumulators: u32| {
        let reg = |index: usize, first: u32| {
            Reg::vgprs(
                first + (in_accumulators >> index & 1) * Reg::FIRST_ACCUMULATOR,
                sizes[index],
            )
        };
        Inst::new(opcode, &[reg(2, 32)], &[reg(0, 8), reg(1, 16), reg(2, 64)].map(Operand::Reg))
    };
    let mut forms = Vec::from([0, 1, 2, 4].map(form));
    for bits in [0, 0x3f80_0000] {
        forms.push(form(0));
        forms.last_mut().unwrap().uses[2] = Operand::Constant(bits);
    }
    let mut inst = form(0);
    for &field in matrix.controls() {
        let most = match field {
            Control::GROUP => matrix.blocks.ilog2(),
            Control::SHARED_BLOCK => matrix.blocks - 1,
            _ => u32::MAX,
        };
        inst.set_control(field, most);
        forms.push(inst.clone());
    }
    forms
}

fn exports(opcode: Opcode) -> Vec<Inst> {
    let [a, b] = [1, 2].map(|index| Operand::Reg(Reg::vgprs(index, 1)));
    let export = |uses: [Operand; 4], export| {
        let mut inst = Inst::new(opcode, &[], &uses);
        inst.modifiers.export = export;
        inst
    };
    let (plain, off) = (Export::default(), Operand::Off);
    vec![
        export([a, b, b, a], Export { target: 12, done: true, ..plain }),
        export([off, a, off, b], Export { target: 33, ..plain }),
        export([a, off, b, off], Export { valid_mask: true, ..plain }),
        export([a, a, b, b], Export { compressed: true, ..plain }),
        export([off, off, b, b], Export { compressed: true, ..plain }),
    ]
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
        Format::Smem if matches!(opcode.behaviour(), Behaviour::Special) => {
            return vec![Inst::memory(
                opcode,
                Access { dst: scalar(2).reg(), ..Access::default() },
            )];
        }
        Format::Smem => {
            vec![
                [off, scalar(2), off],
                [off, scalar(4), off],
                [off, scalar(2), Reg::sgprs(9, 1).into()],
            ]
        }
        Format::Ds => {
            let m0 = if subtarget.name() == "gfx700" { Reg::M0.into() } else { off };
            vec![[vector(8, 1), m0, off], [vector(8, 1), m0, vector(12, size)]]
        }
        Format::Buffer => {
            let indexed = [vector(8, 2), scalar(4), Operand::Constant(7)];
            vec![
                [off, scalar(4), scalar(1)],
                [vector(8, 1), scalar(4), Operand::Constant(0)],
                indexed,
            ]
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
                vector(if opcode.format() == Format::Buffer { 16 } else { 24 }, dst).reg()
            };
            let is_copy = opcode.has(Traits::READS_M0);
            let data = if is_copy { Reg::M0.into() } else { vector(16, data) };
            let access = Access { vaddr, saddr, extra, data, dst, ..Access::default() };
            forms.push(Inst::memory(opcode, Access { offset: offsets[0], ..access }));
            forms.push(Inst::memory(
                opcode,
                Access { offset: offsets[1], policy: Policy(15), ..access },
            ));
            let offset = if opcode.format() == Format::Ds { offsets[1] } else { 0 };
            let single = Access { offset: offset.max(offsets[1].min(8)), ..access };
            let policies = [Policy::GLC, Policy::SLC | Policy::SC1, Policy(3).with_scope(2)];
            forms.extend(policies.map(|policy| Inst::memory(opcode, Access { policy, ..single })));
        }
    }
    let changed = |change: &dyn Fn(&mut Modifiers)| {
        let mut forms = forms.clone();
        forms.iter_mut().for_each(|inst| change(&mut inst.modifiers));
        forms
    };
    let further = match (opcode.format(), opcode.behaviour()) {
        (_, Behaviour::Pair { .. }) => changed(&|it| it.offset1 = 1024),
        (Format::Buffer, _) => {
            [BufferMode::Index, BufferMode::IndexAndOffset, BufferMode::Address64]
                .map(|mode| changed(&|it| it.buffer = mode))
                .concat()
        }
        _ => Vec::new(),
    };
    let to_accumulators = |inst: &Inst| {
        let moved = |reg: Reg| Reg::accumulators(reg.index, reg.count);
        let Access { dst, data, .. } = inst.access();
        let data = data.reg().map_or(data, |reg| moved(reg).into());
        Inst::memory(opcode, Access { dst: dst.map(moved), data, ..inst.access() })
    };
    // The assembler refuses them for some atomics.
    let is_plain = |_: &&Inst| !matches!(opcode.behaviour(), Behaviour::Atomic { .. });
    let in_accumulators = forms.iter().step_by(5).filter(is_plain).map(to_accumulators).collect();
    [forms, further, in_accumulators].concat()
}

fn forms(opcode: Opcode, subtarget: &Subtarget) -> Vec<Inst> {
    match (opcode.format(), opcode.behaviour()) {
        (_, Behaviour::Branch(_)) => vec![Inst::branch(opcode, BlockId(0), subtarget)],
        (Format::Sopp, _) if opcode == isa::s_waitcnt::OPCODE => {
            let vm = if subtarget.name() == "gfx700" { 3 } else { 35 };
            let counts =
                [Counts { vm, ..Counts::NONE }, Counts { exp: 2, lgkm: 5, ..Counts::NONE }];
            counts.map(|counts| Inst::immediate(opcode, counts.bits())).into()
        }
        (Format::Sopp, _) if opcode.has(Traits::SCOPED) => {
            let mut inst = Inst::new(opcode, &[], &[]);
            inst.modifiers.policy = Policy::reaching(Scope::System, subtarget);
            vec![inst]
        }
        (Format::Sopp, _) => {
            vec![Inst::new(opcode, &[], &[Operand::Constant(3)][..opcode.arity()])]
        }
        (Format::Export, _) => exports(opcode),
        (_, Behaviour::Matrix(matrix)) => matrix_forms(opcode, matrix, subtarget),
        _ if opcode == isa::s_mov_b32::OPCODE => moves(),
        (format, _) if format.is_memory() => memory_forms(opcode, subtarget),
        _ => alu_forms(alu(opcode, subtarget), subtarget),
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

/// Each form, with its text and its words.
fn encoded_forms(subtarget: &Subtarget) -> Vec<(String, Vec<u32>)> {
    let encoded = |block| {
        let alone = Function { blocks: vec![block], symbols: Vec::new() };
        (listing(&alone, subtarget), encode::function(&alone, &[], subtarget).unwrap().words)
    };
    every_form(subtarget).blocks.into_iter().map(encoded).collect()
}

/// Fails with a sample of the complaints.
#[track_caller]
fn assert_none(complaints: &[String]) {
    let shown: Vec<_> = complaints.iter().step_by(complaints.len().div_ceil(60).max(1)).collect();
    assert!(complaints.is_empty(), "{} forms differ, such as {shown:#?}", complaints.len());
}

#[test]
fn every_form_is_decoded_from_its_words() {
    let mut complaints = Vec::new();
    for chip in CHIPS {
        let subtarget = Subtarget::new(chip).unwrap();
        let decoder = Decoder::new(subtarget, check_shape);
        for (text, words) in encoded_forms(&subtarget) {
            let again = decoder.decode(&words).map(|mut found| {
                if let Some(BlockId(distance)) = found.inst.target() {
                    found.inst.uses[0] = BlockId(distance.wrapping_add(1)).into();
                }
                let blocks = vec![Block { insts: vec![found.inst] }];
                (listing(&Function { blocks, symbols: Vec::new() }, &subtarget), found.words)
            });
            if again != Ok((text.clone(), words.len())) {
                complaints.push(format!("{chip}: {} became {again:?}", text.trim()));
            }
        }
    }
    assert_none(&complaints);
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_form_is_encoded_as_llvm_encodes_it() {
    let mut complaints = Vec::new();
    for chip in CHIPS {
        let forms = encoded_forms(&Subtarget::new(chip).unwrap());
        // Each branch goes to itself.
        let text: String =
            forms.iter().map(|it| it.0.replace(".L.0:", "").replace(".L.0", "-1")).collect();
        let arguments = ["-triple=amdgcn-amd-amdhsa", &format!("-mcpu={chip}"), "-show-encoding"];
        let output = llvm("llvm-mc", &arguments, &text);
        let lists: Vec<_> = output.lines().filter_map(|it| it.split_once("encoding: ")).collect();
        assert_eq!(lists.len(), forms.len());
        for ((text, words), (_, theirs)) in forms.iter().zip(lists) {
            let bytes = words.iter().flat_map(|word| word.to_le_bytes());
            let ours = bytes.map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(",");
            if theirs != format!("[{ours}]") {
                complaints.push(format!("{chip}: {} is {theirs}, not [{ours}]", text.trim()));
            }
        }
    }
    assert_none(&complaints);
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
