//! Chooses the types at which an arm is proved, and the many more at which it is tested.
//!
//! It takes an instance without types, and gives one for each choice of generic types and lanes that
//! works out. Where there are too many choices, each type of each generic, and each number of lanes,
//! still occurs in some of them.

use super::form::Kind;
use super::instance::{Instance, OPAQUE, Pointers, Vectors};
use super::shapes::{Group, MAX_GROUPS};
use crate::ir::Type;
use crate::op::sample::Random;
use crate::op::{Op, TypeClass, TypeExpr};
use crate::ops;
use crate::rule::domain::{MAX_ADDRESS_SPACE, MAX_LANES};
use crate::rule::lanes::Lanes;
use crate::semantics::Bits;

/// The integer widths that are proved, for an arm with one, two, and more generic types.
const IR_WIDTHS: [&[u32]; 3] =
    [&[1, 2, 3, 4, 5, 8, 16, 32, 64, 128], &[1, 3, 4, 8, 32, 64], &[1, 3, 4, 8, 32]];
/// Legalization treats each range between register sizes differently.
const MACHINE_WIDTHS: [&[u32]; 3] = [
    &[1, 3, 8, 16, 24, 31, 32, 48, 64, 100, 112, 128],
    &[1, 3, 8, 16, 32, 48, 64, 100, 128],
    &[1, 8, 16, 32, 64],
];
/// The widths and the lanes that are proved for an arm that moves lanes. Zero is a scalar.
const BY_LANE_WIDTHS: [u32; 6] = [1, 4, 8, 16, 32, 64];
const BY_LANE_LANES: [u32; 5] = [0, 1, 2, 3, 4];
/// The most typings of such an arm that are proved, and of any arm that are tested.
const MOST_PROVED: usize = 24;
const MOST_TESTED: usize = 20_000;
/// How many typings are tested where there are too many to test them all.
const SAMPLED: usize = 1_000;
/// How often a typing is drawn again if it does not work out.
const MAX_DRAWS: usize = 60;

/// Something to choose.
#[derive(Clone, Copy)]
enum Parameter {
    Type(usize),
    Group(usize),
    AllLanes,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Type(Type),
    Lanes(u32),
}

/// Each parameter with its choices.
struct Space<'a> {
    base: Instance<'a>,
    parameters: Vec<(Parameter, Vec<Choice>)>,
    most_lanes: u32,
}

impl<'a> Instance<'a> {
    /// The typings to prove, when one lane stands for vectors of `lanes`.
    pub(super) fn proved_alike(self, lanes: Lanes) -> Vec<Instance<'a>> {
        let widths = if self.is_machine { MACHINE_WIDTHS } else { IR_WIDTHS };
        let widths = widths[self.variables().len().clamp(1, 3) - 1];
        Space::new(Instance { vectors: Vectors::Alike(lanes), ..self }, widths, &[0, 3]).all()
    }

    /// The typings to prove lane by lane, among those that `can_fire`. The vectors are short, unless
    /// the arm takes only `long` ones.
    pub(super) fn proved_by_lane(
        self,
        long: bool,
        can_fire: &dyn Fn(&Instance<'a>) -> bool,
    ) -> Vec<Instance<'a>> {
        let lanes: Vec<u32> = if long { (0..=MAX_LANES).collect() } else { BY_LANE_LANES.into() };
        let has =
            |wanted: Op| self.form.matched().chain(self.form.built()).any(|it| it.0 == wanted);
        // A pointer that is stored has whole bytes.
        let toy = if has(ops::load::OP) || has(ops::store::OP) {
            Some(8)
        } else {
            has(ops::getelementptr::OP).then_some(4)
        };
        let layouts = [Some(self.pointers), toy.map(Pointers::Toy)];
        let mut all = Vec::new();
        for pointers in layouts.into_iter().flatten() {
            let space =
                Space::new(Instance { pointers, ..self }, &BY_LANE_WIDTHS, &[0, 3]).by_lane(&lanes);
            all.extend(if space.size() <= MOST_PROVED {
                space.all()
            } else {
                space.sample(MOST_PROVED, can_fire)
            });
        }
        all
    }

    /// The typings to test: every width, and every number of lanes if the arm moves them.
    pub(super) fn tested(self) -> Vec<Instance<'a>> {
        let space = self.widest_space(&[0, 3]);
        if self.arm.domain().moves_lanes {
            return space.by_lane(&Vec::from_iter(0..=MAX_LANES)).cover();
        }
        let mut all = space.cover();
        if !self.is_machine && self.form.matched().any(|(op, _)| op == ops::select::OP) {
            // One choice of a scalar condition holds for all lanes, which one lane cannot show.
            all.extend(
                Space::new(self, &[4], &[0]).by_lane(&[0, 2]).sample(MOST_PROVED, &|_| true),
            );
        }
        all
    }

    /// The further typings to test for a guard that reads lanes or address spaces.
    pub(super) fn tested_for_guard(self) -> Vec<Instance<'a>> {
        let mut space = self.widest_space(&Vec::from_iter(0..=MAX_ADDRESS_SPACE));
        let lanes = Vec::from_iter(0..=MAX_LANES);
        if self.arm.domain().moves_lanes {
            space = space.by_lane(&lanes);
        } else {
            space
                .parameters
                .push((Parameter::AllLanes, lanes.into_iter().map(Choice::Lanes).collect()));
        }
        space.cover()
    }

    fn widest_space(self, spaces: &[u32]) -> Space<'a> {
        Space::new(self, &Vec::from_iter(1..=Bits::MAX_WIDTH), spaces)
    }

    fn variables(&self) -> Vec<(usize, TypeClass)> {
        let mut found = Vec::new();
        for node in &self.form.nodes {
            if let TypeExpr::Variable(index, class) = node.ty
                && !found.contains(&(index.into(), class))
            {
                found.push((index.into(), class));
            }
        }
        found
    }

    fn set(&mut self, parameter: Parameter, choice: Choice) {
        match (parameter, choice, &mut self.vectors) {
            (Parameter::Type(index), Choice::Type(ty), _) => self.types[index] = ty,
            (Parameter::Group(group), Choice::Lanes(lanes), Vectors::ByLane(open)) => {
                open[group] = lanes as u8
            }
            (_, Choice::Lanes(lanes), vectors) => {
                *vectors = Vectors::Alike(Some(lanes).filter(|&it| it > 0))
            }
            _ => {}
        }
    }

    /// Gives one side of each `reshape` the lanes with which it has the size of the other.
    fn fit_reshapes(&mut self, keep: Parameter, most_lanes: u32) {
        for (id, node) in self.form.nodes[..=self.form.pattern].iter().enumerate() {
            let Kind::Apply(op, operands, _) = &node.kind else { continue };
            let is_free = |&(node, _): &(usize, usize)| match (self.form.groups.of_node[node], keep)
            {
                (Group::Open(group), Parameter::Group(kept)) => group != kept,
                (group, _) => matches!(group, Group::Open(_)),
            };
            if *op == ops::reshape::OP
                && let Some((node, other)) =
                    [(id, operands[0]), (operands[0], id)].into_iter().find(is_free)
                && let Group::Open(group) = self.form.groups.of_node[node]
            {
                let size = self.ty(other).scalar_bits() * self.lanes(other).unwrap_or(1);
                let lanes = size / self.ty(node).scalar_bits().max(1);
                if lanes <= most_lanes && lanes != self.lanes(node).unwrap_or(1) {
                    self.set(
                        Parameter::Group(group),
                        Choice::Lanes(if lanes == 1 { 0 } else { lanes }),
                    );
                }
            }
        }
    }
}

impl<'a> Space<'a> {
    fn new(base: Instance<'a>, widths: &[u32], spaces: &[u32]) -> Space<'a> {
        let integers = widths.iter().map(|&width| Type::int(width));
        let pointers = spaces.iter().map(|&space| Type::pointer(space));
        let types: Vec<Type> =
            integers.chain([Type::F16, Type::F32, Type::F64, OPAQUE]).chain(pointers).collect();
        let choices = |(index, class): (usize, TypeClass)| {
            let is_member =
                |ty: &&Type| class.contains(**ty) && base.arm.domain().admits(index, **ty);
            (
                Parameter::Type(index),
                types.iter().filter(is_member).map(|&ty| Choice::Type(ty)).collect(),
            )
        };
        Space {
            base,
            parameters: base.variables().into_iter().map(choices).collect(),
            most_lanes: 0,
        }
    }

    fn by_lane(mut self, lanes: &[u32]) -> Space<'a> {
        self.base.vectors = Vectors::ByLane([0; MAX_GROUPS]);
        let choices: Vec<Choice> = lanes.iter().copied().map(Choice::Lanes).collect();
        self.most_lanes = lanes.last().copied().unwrap_or(0);
        let groups = 0..self.base.form.groups.open;
        self.parameters.extend(groups.map(|group| (Parameter::Group(group), choices.clone())));
        self
    }

    fn size(&self) -> usize {
        self.parameters.iter().map(|it| it.1.len()).fold(1, usize::saturating_mul)
    }

    fn cover(&self) -> Vec<Instance<'a>> {
        let most = if self.base.is_by_lane() { SAMPLED } else { MOST_TESTED };
        if self.size() <= most { self.all() } else { self.sample(SAMPLED, &|_| true) }
    }

    /// Every typing that works out. The last parameter changes fastest.
    fn all(&self) -> Vec<Instance<'a>> {
        let typing = |mut number: usize| {
            let mut instance = self.base;
            for (parameter, choices) in self.parameters.iter().rev() {
                instance.set(*parameter, choices[number % choices.len()]);
                number /= choices.len();
            }
            instance.is_well_typed().then_some(instance)
        };
        (0..self.size()).filter_map(typing).collect()
    }

    /// About `count` typings, shared evenly among the choices of the parameters.
    fn sample(&self, count: usize, is_wanted: &dyn Fn(&Instance<'a>) -> bool) -> Vec<Instance<'a>> {
        let total: usize = self.parameters.iter().map(|it| it.1.len()).sum();
        let (mut random, mut found) = (Random::new(0), Vec::<Instance<'a>>::new());
        for (parameter, choices) in self.parameters.iter().filter(|_| self.size() > 0) {
            for &choice in choices {
                let start = if count <= MOST_PROVED { 0 } else { found.len() };
                for _ in 0..count.div_ceil(total) {
                    let is_new = |new: &Instance<'_>| {
                        found[start..]
                            .iter()
                            .all(|old| (old.types, old.vectors) != (new.types, new.vectors))
                    };
                    let mut draws =
                        (0..MAX_DRAWS).map(|_| self.draw(&mut random, *parameter, choice));
                    match draws.find(|it| it.is_well_typed() && is_new(it) && is_wanted(it)) {
                        Some(instance) => found.push(instance),
                        None => break,
                    }
                }
            }
        }
        found
    }

    /// A typing with one choice given. The others are often common, or akin to one that is made.
    fn draw(&self, random: &mut Random, given: Parameter, choice: Choice) -> Instance<'a> {
        let (mut instance, mut made) = (self.base, vec![choice]);
        for (parameter, choices) in &self.parameters {
            let akin = match (random.below(4), random.among(&made), choices[0]) {
                (0, _, _) => None,
                (1, Choice::Type(ty), _) if ty.scalar_bits() > 0 => {
                    let (width, factor) = (ty.scalar_bits(), 2 + random.below(3));
                    let width = random.among(&[
                        width,
                        width + 1,
                        width - 1,
                        width * factor,
                        width / factor,
                    ]);
                    (1..=Bits::MAX_WIDTH).contains(&width).then(|| Choice::Type(Type::int(width)))
                }
                (1 | 2, same, _) if choices.contains(&same) => Some(same),
                (_, _, Choice::Lanes(_)) => {
                    Some(Choice::Lanes(random.among(&[0, 2, 2, 3, 4, 4, 8])))
                }
                _ => Some(Choice::Type(random.among(&[
                    Type::I1,
                    Type::I8,
                    Type::I16,
                    Type::I32,
                    Type::I64,
                    Type::F32,
                ]))),
            };
            let drawn =
                akin.filter(|it| choices.contains(it)).unwrap_or_else(|| random.among(choices));
            made.push(drawn);
            instance.set(*parameter, drawn);
        }
        instance.set(given, choice);
        if instance.is_by_lane() {
            instance.fit_reshapes(given, self.most_lanes);
        }
        instance
    }
}
