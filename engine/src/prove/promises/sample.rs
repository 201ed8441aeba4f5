//! A random e-graph, with what each of its nodes comes to in a few runs.
//!
//! Each run has two copies of every value. They differ where an input is undef.

use std::fmt::Write;

use smallvec::smallvec;

use super::questions::Question;
use crate::graph::{EGraph, Graph, Id, Node, leaf};
use crate::ir::{Constant, DataLayout, Type, TypedConstant};
use crate::memory::pointer::Pointer;
use crate::op::sample::Random;
use crate::op::{Choices, Flags, Op, Scalar, Shape, TypeClass, TypeExpr};
use crate::ops::{self, typing::Built};
use crate::prove::instance::MODES;
use crate::prove::meaning::{Value, lane, pointers, vectors};
use crate::rule::{Fact, Witness};
use crate::semantics::{Bits, FloatMode};

const RUNS: usize = 4;
/// The ops from which the facts about two values are most often derived.
pub(super) const RELATING: [Op; 6] =
    [ops::icmp::OP, ops::icmp::OP, ops::and::OP, ops::or::OP, ops::add::OP, ops::select::OP];

pub(super) struct Sample {
    pub(super) random: Random,
    egraph: EGraph,
    /// The element types that generic ones stand for, and the lanes of its vectors.
    types: Vec<Type>,
    lanes: Option<u32>,
    /// By node: the two copies of each run, in turn.
    values: Vec<Vec<Value>>,
    drawn: Vec<Bits>,
}

struct AnyChoice(Random);

impl Choices for AnyChoice {
    fn choose(&mut self, width: u32) -> Bits {
        self.0.bits(width)
    }
}

fn bits_of(ty: Type) -> u32 {
    ty.scalar_bits().max(1) + if ty.is_pointer() { Pointer::OBJECT_BITS } else { 0 }
}

impl Sample {
    pub(super) fn new(seed: u64) -> Sample {
        let mut random = Random::new(seed);
        let mut graph = Graph::new(random.among(&MODES), 0);
        (graph.is_machine, graph.layout) =
            (random.one_in(3), crate::graph::KnownLayout::Stated(DataLayout::default()));
        let [usual, other] = [0; 2].map(|_| {
            let widths = [1 + random.below(4), 1 + random.below(128), 8 << random.below(5)];
            Type::int(random.among(&widths))
        });
        let [float, other_float] = [0; 2].map(|_| Type::float(16 << random.below(3)));
        let types =
            vec![usual, usual, usual, other, Type::I1, float, float, other_float, Type::pointer(0)];
        let lanes = random.one_in(4).then(|| 2 + random.below(2));
        Sample {
            random,
            egraph: EGraph::new(graph),
            types,
            lanes,
            values: Vec::new(),
            drawn: Vec::new(),
        }
    }

    /// From now on, generic types are one integer type or `i1`.
    pub(super) fn keep_one_type(&mut self) {
        self.types = vec![self.types[0], self.types[0], self.types[0], Type::I1];
    }

    fn graph(&self) -> &Graph {
        &self.egraph.analysis
    }

    fn ty(&self, id: Id) -> Type {
        self.graph().node(id).ty()
    }

    /// A node that was there already keeps its values.
    fn add(&mut self, node: Node, values: Vec<Value>) -> Id {
        let id = self.egraph.add(node);
        self.values.resize(self.graph().node_count().max(self.values.len()), Vec::new());
        let own = &mut self.values[usize::from(id)];
        if own.is_empty() {
            *own = values;
        }
        id
    }

    fn draw(&mut self, ty: Type) -> Scalar {
        let ty = ty.element();
        if ty.is_pointer() {
            let address =
                Bits::new(64, (Pointer::USUAL_BOUNDS.start + self.random.below(64)).into());
            return Scalar::new(
                ty,
                Pointer { object: Bits::new(Pointer::OBJECT_BITS, 1), address }.pack(),
            );
        }
        let bits = self.random.value(ty, &self.drawn);
        self.drawn.push(bits);
        Scalar::new(ty, bits)
    }

    fn constant(&mut self, ty: Type, bound: Option<u32>) -> Id {
        let is_splat = ty.lanes().is_none() || self.random.one_in(2);
        let (mut value, mut lanes) = (Value::new(), Vec::new());
        for at in 0..ty.lanes().unwrap_or(1) {
            let mut lane = if is_splat && at > 0 { value[0] } else { self.draw(ty) };
            if let Some(bound) = bound.filter(|_| !is_splat || at == 0) {
                lane.bits = Bits::new(lane.bits.width(), self.random.below(bound).into());
            }
            lane.poison = (!is_splat && self.random.one_in(6)).into();
            let known = Constant::Bits(lane.bits.known().unwrap_or(0));
            lanes.push(TypedConstant {
                ty: lane.ty,
                value: if lane.poison.is_true() { Constant::Poison } else { known },
            });
            value.push(lane);
        }
        let node = self.egraph.analysis.constant_node(ty, &Constant::vector(lanes));
        self.add(node, vec![value; 2 * RUNS])
    }

    /// An input, which may be declared `noundef` or to lie in a range.
    fn input(&mut self, ty: Type) -> Id {
        let is_defined = self.random.one_in(2) || ty == Type::EDGE;
        let range =
            (ty.is_int() && self.random.one_in(4)).then(|| [0; 2].map(|_| self.draw(ty).bits));
        let range = range.filter(|[low, high]| low != high);
        let mut values: Vec<Value> = Vec::new();
        for copy in 0..2 * RUNS {
            let is_undef = !is_defined && !self.graph().is_machine && self.random.one_in(4);
            let mut value = Value::new();
            for at in 0..ty.lanes().unwrap_or(1) as usize {
                let mut lane = self.draw(ty);
                lane.bits = range.map_or(lane.bits, |[low, high]| low + lane.bits.urem(high - low));
                lane.poison = (!is_defined && self.random.one_in(8)).into();
                value.push(match values.last().filter(|_| copy % 2 == 1) {
                    Some(first) if is_undef => Scalar { bits: lane.bits, ..first[at] },
                    Some(first) => first[at],
                    None => lane,
                });
            }
            values.push(value);
        }
        let id = self.add(Node::leaf(leaf::input::OP, ty, self.values.len() as u128), values);
        let graph = &mut self.egraph.analysis;
        graph
            .ranges
            .extend(range.and_then(|[low, high]| Some((id, (low.known()?, high.known()?)))));
        let facts = &mut graph.class_mut(id).facts;
        (facts.never_poison, facts.never_undef) = (is_defined, facts.never_undef || is_defined);
        id
    }

    fn ids(&self) -> impl Iterator<Item = Id> {
        (0..self.values.len()).filter(|&id| !self.values[id].is_empty()).map(Id::from)
    }

    fn operand(&mut self, ty: Type, is_immediate: bool) -> Id {
        let is_number = ty.is_int() || ty.is_float();
        let earlier: Vec<Id> = self
            .ids()
            .filter(|&id| self.ty(id) == ty && !self.graph().node(id).is_constant())
            .collect();
        match self.random.below(8) {
            _ if is_immediate => self.constant(ty, ty.is_int().then_some(16)),
            0 if ty.is_int() => self.constant(ty, Some(ty.scalar_bits() + 1)),
            1 if is_number => self.constant(ty, None),
            3..=5 if !earlier.is_empty() => earlier[earlier.len() - 1],
            6..=7 if !earlier.is_empty() => self.random.among(&earlier),
            _ => self.input(ty),
        }
    }

    /// Types at which an op can be applied, with that of its result last.
    fn typing(&mut self, op: Op) -> Option<Vec<Type>> {
        let is_generic = op.definition().module.starts_with(ops::MODULE);
        // A target's meaning may know only the widths that its hardware has.
        let pool =
            if is_generic { self.types.clone() } else { vec![Type::I32, Type::I64, Type::F32] };
        let mut types: Vec<Type> = Vec::new();
        for (index, &expected) in op.signature().iter().enumerate() {
            let fitting: Vec<Type> =
                pool.iter().copied().filter(|&ty| expected.class().contains(ty)).collect();
            let element =
                match (expected, op.signature()[..index].iter().position(|&it| it == expected)) {
                    (TypeExpr::Exact(ty), _) => ty,
                    (_, Some(first)) => types[first].element(),
                    _ => self.random.among(Some(&fitting).filter(|it| !it.is_empty())?),
                };
            let is_scalar = op.is_immediate(index)
                || !is_generic
                || element.is_compound()
                || op.shape() != Shape::Lanewise && self.random.one_in(2);
            types.push(element.with_lanes(self.lanes.filter(|_| !is_scalar)));
        }
        let (&result, operands) = types.split_last()?;
        let is_valued = |&ty: &Type| ty == Type::EDGE || !ty.is_compound() && ty != Type::VOID;
        let fits = types.iter().all(is_valued) && op.accepts(operands, result);
        (fits && op.as_built(operands, result) == Some(Built::Op(op))).then_some(types)
    }

    /// Adds a node, unless the op has no meaning here or its behaviour is undefined in some run.
    pub(super) fn apply(&mut self, op: Op) -> Option<Id> {
        let types = (0..8)
            .find_map(|_| self.typing(op))
            .filter(|_| op.arity() <= Node::SLOTS && op.results().is_none())?;
        let (&ty, operand_types) = types.split_last()?;
        let operand = |(index, &ty): (usize, &Type)| match index {
            2 if op == ops::shufflevector::OP => self.constant(ty, ty.lanes().map(|it| 2 * it)),
            1 if op == ops::getelementptr::OP && self.random.one_in(2) => {
                self.constant(ty, Some(8))
            }
            _ => self.operand(
                ty,
                op.is_immediate(index)
                    || !ty.is_int() && !ty.is_float() && !ty.is_pointer() && ty != Type::EDGE,
            ),
        };
        let operands: Vec<Id> = operand_types.iter().enumerate().map(operand).collect();
        let is_flagged = self.random.one_in(2);
        let each =
            Flags::KEYWORDS.iter().map(|it| it.0).filter(|_| is_flagged && self.random.one_in(2));
        let flags = each.fold(Flags::NONE, Flags::union) & op.flags_at(ty);

        let mut values: Vec<Value> = Vec::new();
        for run in 0..RUNS {
            let seed = self.random.bits(64).known()? as u64;
            for copy in [0, usize::from(op != ops::freeze::OP)] {
                let given: Vec<Value> = operands
                    .iter()
                    .map(|&it| self.values[usize::from(it)][2 * run + copy].clone())
                    .collect();
                values.push(self.evaluate(
                    op,
                    &given,
                    ty,
                    flags,
                    &mut AnyChoice(Random::new(seed)),
                )?);
            }
        }
        Some(self.add(Node::new(op, ty, flags, &operands), values))
    }

    fn evaluate(
        &self,
        op: Op,
        operands: &[Value],
        ty: Type,
        flags: Flags,
        choices: &mut AnyChoice,
    ) -> Option<Value> {
        let (like, count) = (
            Scalar::new(ty.element(), Bits::new(bits_of(ty), 0)),
            ty.lanes().unwrap_or(1) as usize,
        );
        match op.shape() {
            Shape::Reduce(step) => {
                let (first, rest) = operands[0].split_first()?;
                let mut fold = |sum, &next| self.on_lane(step, &[sum, next], like, flags, choices);
                Some(smallvec![rest.iter().try_fold(*first, &mut fold)?])
            }
            shape if shape == Shape::Lanewise || op == ops::phi::OP => (0..count)
                .map(|at| {
                    self.on_lane(
                        op,
                        &operands.iter().map(|it| lane(it, at)).collect::<Vec<_>>(),
                        like,
                        flags,
                        choices,
                    )
                })
                .collect(),
            _ if op.has_meaning() && count == 1 && operands.iter().all(|it| it.len() == 1) => {
                Some(smallvec![self.on_lane(
                    op,
                    &operands.iter().map(|it| it[0]).collect::<Vec<_>>(),
                    like,
                    flags,
                    choices
                )?])
            }
            _ if like.ty.is_pointer() && op == ops::reshape::OP => None,
            _ => vectors::evaluate(op, operands, like, count),
        }
    }

    fn on_lane(
        &self,
        op: Op,
        operands: &[Scalar],
        like: Scalar,
        flags: Flags,
        choices: &mut AnyChoice,
    ) -> Option<Scalar> {
        if let Some(value) = pointers::evaluate(op, operands, flags, like) {
            return Some(value);
        }
        let is_carrier =
            [ops::select::OP, ops::freeze::OP, ops::phi::OP, ops::bitcast::OP].contains(&op);
        let as_number = |it: &Scalar| match it.ty.is_pointer() {
            true if is_carrier => Scalar { ty: Type::int(it.bits.width()), ..*it },
            true => Scalar { ty: Type::I64, bits: it.bits.zext(64), ..*it },
            false => *it,
        };
        (is_carrier || !like.ty.is_pointer()).then_some(())?;
        // In IR, arithmetic need not flush, and may pass on a signalling NaN.
        let is_lax = !self.graph().is_machine
            && op.is_arithmetic()
            && op != ops::canonicalize::OP
            && choices.0.one_in(2);
        let mode = if is_lax { FloatMode::default() } else { self.graph().mode() };
        let numbers: Vec<Scalar> = operands.iter().map(as_number).collect();
        let outcome = op.evaluate(&numbers, as_number(&like).ty, flags, mode, choices)?;
        let mut value = Scalar { ty: like.ty, ..outcome.value };
        let any = choices.choose(value.bits.width());
        if op.is_arithmetic() && like.ty.is_float() && value.bits.is_nan().is_true() {
            let passed =
                operands.iter().find(|it| is_lax && it.ty == like.ty && it.bits.is_nan().is_true());
            value.bits = passed.map_or(any | Bits::float(any.width(), f64::NAN), |it| it.bits);
        }
        (!outcome.undefined.is_true()).then_some(value)
    }

    /// Nodes of the types that a question is about, one of which is `newest`.
    pub(super) fn values_for(&mut self, question: &Question, newest: Id) -> Option<Vec<Id>> {
        (self.graph().is_machine || !question.is_machine).then_some(())?;
        let (place, mut chosen) =
            (self.random.below(question.types.len() as u32) as usize, Vec::<Id>::new());
        for (index, &expected) in question.types.iter().enumerate() {
            let fits = |&id: &Id| match (expected, self.ty(id)) {
                (TypeExpr::Variable(first, _), ty) if usize::from(first) < index => {
                    ty == self.ty(chosen[usize::from(first)])
                }
                (TypeExpr::Exact(exact), ty) => ty.element() == exact,
                (_, ty) => {
                    expected.class().contains(ty)
                        && (expected.class() != TypeClass::AnyType
                            || ty.is_int()
                            || ty.is_float()
                            || ty.is_pointer())
                }
            };
            let fitting: Vec<Id> =
                self.ids().filter(|&id| index != place || id == newest).filter(fits).collect();
            chosen.push(self.random.among(Some(&fitting).filter(|it| !it.is_empty())?));
        }
        Some(chosen)
    }

    /// Whether the graph's answer keeps its promise in every run, unless the answer is a plain no.
    pub(super) fn ask(&self, fact: &Fact, ids: &[Id]) -> Option<Result<(), String>> {
        let answer =
            Some((fact.compute)(self.graph(), ids)).filter(|it| fact.is_wide || it.is_true())?;
        let lanes = ids.iter().filter_map(|&id| self.ty(id).lanes()).max().unwrap_or(1) as usize;
        let mut places = (0..2 * RUNS).flat_map(|copy| (0..lanes).map(move |at| (copy, at)));
        let broken = places.find(|&(copy, at)| {
            let witnesses: Vec<Witness> =
                ids.iter().map(|&id| self.witness(id, copy, at)).collect();
            !(fact.promise)(answer, &witnesses).is_true()
        });
        Some(broken.map_or(Ok(()), |(copy, _)| {
            Err(format!("{fact:?} of {ids:?} is {answer:?} in\n{}", self.listing(copy)))
        }))
    }

    fn witness(&self, id: Id, copy: usize, at: usize) -> Witness {
        let ([value, other], ty) =
            ([copy, copy ^ 1].map(|it| lane(&self.values[usize::from(id)][it], at)), self.ty(id));
        Witness {
            value: Scalar { bits: value.bits.zext(ty.scalar_bits()), ..value },
            undef: !value.poison & !other.poison & value.bits.differs(other.bits),
            mode: self.graph().mode(),
            bytes: (ty.scalar_bits() * ty.lanes().unwrap_or(1)).div_ceil(8),
            pointer: ty.is_pointer().then(|| Pointer::unpack(value.bits)),
        }
    }

    fn listing(&self, copy: usize) -> String {
        let kind = if self.graph().is_machine { "machine code" } else { "IR" };
        let mut text = format!("{kind}, {:?}\n", self.graph().mode());
        for id in self.ids() {
            let shown = |it: &Scalar| {
                if it.poison.is_true() { "poison".to_owned() } else { format!("{:?}", it.bits) }
            };
            let (node, lanes) =
                (self.graph().node(id), self.values[usize::from(id)][copy].iter().map(shown));
            _ = writeln!(
                text,
                "  {id}: {node} {:?} = {}",
                node.operands(),
                lanes.collect::<Vec<_>>().join(", ")
            );
        }
        text
    }
}
