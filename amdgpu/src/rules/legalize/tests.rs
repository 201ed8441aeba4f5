//! Tests legalization and selection together. Each test selects one op, runs the machine ops that
//! come out on edge cases and random inputs, and compares the result with the op's own meaning.

use std::sync::LazyLock;

use eggfold_engine::cfg::{Cfg, Loops};
use eggfold_engine::codegen::{Selector, select_instructions};
use eggfold_engine::egraph::{Graph, Id, Node, Settings};
use eggfold_engine::graph::Uniformity;
use eggfold_engine::ir::{Body, Kind, Type, Value, ValueId};
use eggfold_engine::op::{Choices, FirstChoice, Flags, Op, Scalar};
use eggfold_engine::rule::{RuleFilter, RuleSet};
use eggfold_engine::semantics::{Denormals, FloatMode};
use eggfold_engine::transform::Builder;

use crate::rules::prelude::*;
use crate::rules::{bank, cost};
use crate::target::subtarget::Subtarget;

const WIDTHS: [u32; 9] = [1, 3, 16, 31, 32, 48, 64, 97, 128];
const FLOATS: [Type; 3] = [Type::F16, Type::F32, Type::F64];

static CHIPS: LazyLock<[(Subtarget, RuleSet); 2]> = LazyLock::new(|| {
    ["gfx700", "gfx900"].map(|name| {
        let chip = Subtarget::new(name).unwrap();
        (chip, RuleSet::for_subtarget(&chip, &RuleFilter::new()).unwrap())
    })
});

struct Random(fastrand::Rng);

impl Random {
    fn next(&mut self) -> u128 {
        self.0.u32(..).into()
    }

    /// Favours the values near the edges of a type.
    fn value(&mut self, ty: Type) -> Bits {
        let width = ty.scalar_bits();
        let (any, some_bit, nudge) =
            (self.choose(width), (self.next() % u128::from(width)) as u32, self.next() as i32 & 3);
        let sign = any & Bits::sign_mask(width);
        let infinity = || Bits::float(width, f64::INFINITY);
        match (ty.is_float(), self.next() % 8) {
            (false, 0) => Bits::new(width, 1 << some_bit) + (nudge - 2),
            (false, 1) => sign + (nudge - 2),
            (true, 0) => sign | (infinity() + (nudge - 2)),
            (true, 1) => sign | (nudge / 2),
            (true, 2) => {
                sign | (Bits::float(width, 2f64.powi(some_bit as i32 * 2 - 1)) + (nudge - 2))
            }
            (true, 3) => Bits::float(width, (self.next() % 1200) as f64 / 4.0 - 160.0),
            (true, 4) => sign | (Bits::float(width, 0.5) + (any >> (width / 8 + 2))),
            (_, 2..6) => any.ashr(some_bit) ^ (sign & i32::from(ty.is_float()).wrapping_neg()),
            _ => any,
        }
    }
}

/// Fills the bits above a narrow value with garbage.
impl Choices for Random {
    fn choose(&mut self, width: u32) -> Bits {
        Bits::new(width, (0..4).fold(0, |bits, _| bits << 32 | self.next()))
    }
}

#[derive(Clone, Copy, Debug)]
enum Operand {
    Any(Type),
    /// Known to be an extension, by this op, of so many bits.
    Extended(Type, Op, u32),
    Constant(Type, u128),
}

#[derive(Clone, Debug)]
struct Case {
    op: Op,
    result: Type,
    operands: Vec<Operand>,
    flags: Flags,
    mode: FloatMode,
    ulps: u128,
    rounds: usize,
}

struct Target<'a>(&'a Subtarget, FloatMode, Vec<Uniformity>);

impl Selector for Target<'_> {
    fn cost(&self, graph: &Graph, node: Id) -> Option<u32> {
        Some(cost::Prices { subtarget: self.0, is_crowded: false }.of(graph, node))
    }

    fn mode(&self) -> FloatMode {
        self.1
    }

    fn uniformities(&self) -> &[Uniformity] {
        &self.2
    }

    fn uniformity_rule(&self) -> fn(&Node, Uniformity) -> Uniformity {
        bank::node_uniformity
    }
}

impl Case {
    fn new(op: Op, result: Type, operands: &[Operand]) -> Case {
        Case {
            op,
            result,
            operands: operands.into(),
            flags: Flags::NONE,
            mode: FloatMode::default(),
            ulps: 0,
            rounds: 30,
        }
    }

    /// The op on operands of its result's type.
    fn uniform(op: Op, ty: Type) -> Case {
        Case::new(op, ty, &vec![Operand::Any(ty); op.arity()])
    }

    fn body(&self) -> Body {
        let mut body = Body::default();
        body.add_block();
        for (index, operand) in (0..).zip(&self.operands) {
            let ty = match *operand {
                Operand::Any(ty) | Operand::Constant(ty, _) => ty,
                Operand::Extended(_, _, bits) => Type::int(bits),
            };
            body.add(Value::new(Kind::Param(index), ty, &[]));
        }
        let mut builder = Builder::new(&mut body);
        let operand = |(index, operand): (usize, &Operand)| match *operand {
            Operand::Any(_) => ValueId::new(index),
            Operand::Extended(ty, op, _) => builder.op(op, ty, &[ValueId::new(index)]),
            Operand::Constant(ty, bits) => builder.bits(ty, bits),
        };
        let operands: Vec<_> = self.operands.iter().enumerate().map(operand).collect();
        let result = builder
            .push(Value::new(Kind::Op(self.op), self.result, &operands).with_flags(self.flags));
        builder.push(Value::new(Kind::Return, Type::VOID, &[result]));
        body
    }

    /// The result, unless it is poison or undefined.
    fn run(&self, body: &Body, arguments: &[Bits], choices: &mut dyn Choices) -> Option<Bits> {
        let given = |value: &Value| {
            let bits = match value.kind {
                Kind::Param(index) => arguments[index as usize],
                _ => Bits::new(value.ty.scalar_bits().max(1), value.bits().unwrap_or(0)),
            };
            Scalar::new(value.ty, bits)
        };
        let mut values: Vec<Scalar> = body.values.iter().map(given).collect();
        for &id in &body[Body::ENTRY].instructions {
            let value = &body[id];
            let operands: Vec<Scalar> =
                value.operands.iter().map(|id| values[id.index()]).collect();
            let Some(op) = value.op() else {
                return (!operands[0].poison.is_true()).then_some(operands[0].bits);
            };
            let outcome =
                op.evaluate(&operands, value.ty, value.flags, self.mode, choices).unwrap();
            values[id.index()] = (!outcome.undefined.is_true()).then_some(outcome.value)?;
        }
        None
    }

    fn agrees(&self, found: Bits, expected: Bits) -> bool {
        if !self.result.is_float() {
            return found == expected;
        }
        let distance = found.known().unwrap().abs_diff(expected.known().unwrap());
        if (found.is_nan() | expected.is_nan()).is_true() {
            found.is_nan() == expected.is_nan()
        } else {
            distance <= self.ulps
        }
    }

    fn check(&self) {
        let source = self.body();
        let cfg = Cfg::new(&source);
        let mut random = Random(fastrand::Rng::with_seed(1));
        let [old, new] = &*CHIPS;
        for ((chip, rules), uniformity) in
            [(old, bank::DIVERGENT), (new, bank::SCALAR), (new, bank::DIVERGENT)]
        {
            let (mut body, target) =
                (source.clone(), Target(chip, self.mode, vec![uniformity; self.operands.len()]));
            select_instructions(
                &mut body,
                &cfg,
                &Loops::new(&source, &cfg),
                &target,
                rules,
                Settings::default(),
            )
            .unwrap_or_else(|error| panic!("{error} on {}: {self:?}", chip.name()));
            for _ in 0..self.rounds {
                let params = &source.values[..self.operands.len()];
                let arguments: Vec<Bits> =
                    params.iter().map(|param| random.value(param.ty)).collect();
                let Some(expected) = self.run(&source, &arguments, &mut FirstChoice) else {
                    continue;
                };
                let found = self.run(&body, &arguments, &mut random);
                assert!(
                    found.is_some_and(|found| self.agrees(found, expected)),
                    "{arguments:?} gave {found:?}, not {expected:?}, on {} with {uniformity:?} operands: {self:?}",
                    chip.name(),
                );
            }
        }
    }
}

fn integers() -> impl Iterator<Item = Type> {
    WIDTHS.into_iter().map(Type::int)
}

const DIVISIONS: [Op; 4] = [udiv::OP, urem::OP, sdiv::OP, srem::OP];
fn one_sided_modes() -> [FloatMode; 2] {
    let sides = [Denormals::INPUTS_FLUSHED, Denormals::OUTPUTS_FLUSHED];
    sides.map(|side| FloatMode::with_denormals(side, side, true))
}

const FLUSHING: FloatMode = FloatMode::with_denormals(Denormals::FLUSHED, Denormals::FLUSHED, true);

#[test]
fn integer_arithmetic_is_right_at_every_width() {
    let ops = [
        add::OP,
        sub::OP,
        mul::OP,
        and::OP,
        or::OP,
        xor::OP,
        shl::OP,
        lshr::OP,
        ashr::OP,
        umin::OP,
        umax::OP,
        smin::OP,
        smax::OP,
        umul_high::OP,
        smul_high::OP,
        fshl::OP,
        fshr::OP,
        uadd_sat::OP,
        usub_sat::OP,
        sadd_sat::OP,
        ssub_sat::OP,
        ushl_sat::OP,
        sshl_sat::OP,
        ctpop::OP,
        bitreverse::OP,
    ];
    for ty in integers() {
        for op in ops {
            Case::uniform(op, ty).check();
        }
        for (op, flag) in
            [ctlz::OP, cttz::OP, abs::OP].into_iter().flat_map(|op| [(op, 0), (op, 1)])
        {
            Case::new(op, ty, &[Operand::Any(ty), Operand::Constant(Type::I1, flag)]).check();
        }
        if ty.scalar_bits() % 16 == 0 {
            Case::uniform(bswap::OP, ty).check();
        }
    }
}

#[test]
fn shifts_are_right_for_small_and_constant_amounts() {
    for ty in integers().filter(|ty| ty.scalar_bits() >= 8) {
        let width = u128::from(ty.scalar_bits());
        let constants =
            [0, 1, width / 2, width / 2 + 1, width - 1].map(|amount| Operand::Constant(ty, amount));
        for amount in constants.into_iter().chain([Operand::Extended(ty, zext::OP, 7)]) {
            for op in [shl::OP, lshr::OP, ashr::OP] {
                Case::new(op, ty, &[Operand::Any(ty), amount]).check();
            }
            for op in [fshl::OP, fshr::OP] {
                Case::new(op, ty, &[Operand::Any(ty), Operand::Any(ty), amount]).check();
            }
        }
    }
}

#[test]
fn comparisons_and_overflow_are_right_at_every_width() {
    for ty in integers() {
        let operands = [Operand::Any(ty); 2];
        let signed = [Eq, Sgt, Sge, Slt, Sle, Ne].map(|it| it.code());
        for code in signed.into_iter().chain([Ugt, Uge, Ult, Ule].map(|it| it.code())) {
            Case::new(
                icmp::OP,
                Type::I1,
                &[Operand::Constant(Type::INT_CONDITION, code), operands[0], operands[1]],
            )
            .check();
        }
        for op in [
            uadd_overflows::OP,
            usub_overflows::OP,
            sadd_overflows::OP,
            ssub_overflows::OP,
            umul_overflows::OP,
            smul_overflows::OP,
        ] {
            Case::new(op, Type::I1, &operands).check();
        }
        for op in [ucmp::OP, scmp::OP] {
            Case::new(op, Type::I8, &operands).check();
        }
    }
}

#[test]
fn integers_extend_between_all_widths() {
    for (from, to) in integers().flat_map(|from| integers().map(move |to| (from, to))) {
        let ops: &[Op] = if from.scalar_bits() < to.scalar_bits() {
            &[zext::OP, sext::OP]
        } else {
            &[trunc::OP]
        };
        ops.iter()
            .filter(|_| from != to)
            .for_each(|&op| Case::new(op, to, &[Operand::Any(from)]).check());
    }
}

#[test]
fn division_by_a_variable_is_exact() {
    for (op, ty) in DIVISIONS.into_iter().flat_map(|op| integers().map(move |ty| (op, ty))) {
        let width = ty.scalar_bits();
        if width <= 64 {
            Case { rounds: 150, ..Case::uniform(op, ty) }.check();
        }
        let known =
            [(zext::OP, 21), (sext::OP, 22), (sext::OP, 31), (zext::OP, 32), (sext::OP, 32)];
        for (extend, bits) in
            known.into_iter().filter(|known| known.1 < width && matches!(width, 32 | 64))
        {
            let narrow = Operand::Extended(ty, extend, bits);
            Case { rounds: 100, ..Case::new(op, ty, &[narrow, narrow]) }.check();
            Case::new(op, ty, &[narrow, Operand::Any(ty)]).check();
        }
    }
}

#[test]
fn division_by_a_constant_is_exact() {
    let divisors = [
        1,
        2,
        3,
        7,
        14,
        64,
        641,
        -1,
        -2,
        -5,
        -7,
        0x7fff_ffff,
        0x8000_0000,
        i128::from(i64::MIN) + 3,
    ];
    for (op, divisor) in
        DIVISIONS.into_iter().flat_map(|op| divisors.map(|divisor| (op, divisor as u128)))
    {
        for ty in [Type::I16, Type::I32, Type::I64] {
            let divisor = Operand::Constant(ty, divisor);
            let case = Case::new(op, ty, &[Operand::Any(ty), divisor]);
            case.check();
            Case { flags: Exact & op.flags(), ..case }.check();
            Case::new(op, ty, &[Operand::Extended(ty, zext::OP, 15), divisor]).check();
        }
    }
    for op in DIVISIONS {
        Case::new(
            op,
            Type::I128,
            &[Operand::Any(Type::I128), Operand::Constant(Type::I128, 1 << 70)],
        )
        .check();
    }
}

#[test]
fn conversions_round_and_saturate_correctly() {
    for (float, integer) in
        FLOATS.into_iter().flat_map(|float| integers().map(move |integer| (float, integer)))
    {
        for op in [uitofp::OP, sitofp::OP] {
            Case::new(op, float, &[Operand::Any(integer)]).check();
        }
        for op in [fptoui::OP, fptosi::OP, fptoui_sat::OP, fptosi_sat::OP] {
            Case::new(op, integer, &[Operand::Any(float)]).check();
        }
        Case::new(ldexp::OP, float, &[Operand::Any(float), Operand::Any(integer)]).check();
    }
    Case { rounds: 1000, ..Case::new(fptrunc::OP, Type::F16, &[Operand::Any(Type::F64)]) }.check();
}

#[test]
fn division_and_square_root_round_correctly_without_a_flag() {
    for (ty, op) in FLOATS.into_iter().flat_map(|ty| [(ty, fdiv::OP), (ty, sqrt::OP)]) {
        for mode in [FloatMode::default(), FLUSHING].into_iter().chain(one_sided_modes()) {
            Case { mode, rounds: 1000, ..Case::uniform(op, ty) }.check();
        }
    }
}

#[test]
fn division_and_square_root_keep_to_the_bound_of_fpmath() {
    let (any, one) = (Operand::Any(Type::F32), Operand::Constant(Type::F32, 1f32.to_bits().into()));
    let third = Operand::Constant(Type::F32, 3f32.to_bits().into());
    let cases = [
        (fdiv::OP, &[any, any][..], 2),
        (fdiv::OP, &[any, third], 1),
        (fdiv::OP, &[one, any], 1),
        (sqrt::OP, &[any], 1),
    ];
    for (op, operands, ulps) in cases {
        Case { flags: FpMath1 | FpMath2, ulps, rounds: 1500, ..Case::new(op, Type::F32, operands) }
            .check();
    }
}

#[test]
fn exact_float_functions_are_exact() {
    for ty in FLOATS {
        for op in [
            fround::OP,
            minimum::OP,
            maximum::OP,
            minimumnum::OP,
            maximumnum::OP,
            fma::OP,
            fadd::OP,
            fmul::OP,
            frexp_mantissa::OP,
        ] {
            Case { rounds: 100, ..Case::uniform(op, ty) }.check();
        }
        Case::new(frexp_exponent::OP, Type::I32, &[Operand::Any(ty)]).check();
        for class in 0..10 {
            Case::new(
                is_fpclass::OP,
                Type::I1,
                &[Operand::Any(ty), Operand::Constant(Type::I32, 1 << class)],
            )
            .check();
        }
    }
}

#[test]
fn exponentials_and_logarithms_keep_to_their_bounds() {
    let bounds = [
        (exp2::OP, 1),
        (log2::OP, 1),
        (exp::OP, 2),
        (exp10::OP, 2),
        (log::OP, 2),
        (log10::OP, 2),
        (pow::OP, 256),
    ];
    for (op, ulps) in bounds {
        Case { ulps, rounds: 500, ..Case::uniform(op, Type::F32) }.check();
        Case { ulps: 1, rounds: 200, ..Case::uniform(op, Type::F16) }.check();
    }
}
