//! One choice of the types, flags and floating-point mode at which an arm is checked.
//!
//! It takes a form of an arm with such a choice, and gives the type and the flags of each node.

use super::Model;
use super::form::{Form, Kind, Node};
use super::shapes::{Group, MAX_GROUPS};
use crate::ir::{Type, TypeKind};
use crate::memory::pointer::Pointer;
use crate::op::sample::Random;
use crate::op::{Flags, TypeClass, TypeExpr};
use crate::ops::{self, typing::Built};
use crate::pattern::{TermKind, literal_bits};
use crate::rule::domain::POINTER_WIDTHS;
use crate::rule::lanes::Lanes;
use crate::rule::predicate::owner;
use crate::rule::{Accuracy, Arm, Rule, Stage};
use crate::semantics::{Denormals, FloatMode};

/// Stands for every type that only its module can describe: a struct, an array, a very wide integer.
pub(super) const OPAQUE: Type = Type::compound(0);
/// How many bits tell such values, or the contents of memory, apart.
const OPAQUE_BITS: u32 = 8;

/// The most values of masks that are proved one by one.
const MOST_MASKS: u32 = 16;

/// Each width meets each combination of flushing and IEEE mode, and flushing on one side only.
pub(super) const MODES: [FloatMode; 7] = [
    FloatMode::new(false, false, true),
    FloatMode::new(true, false, true),
    FloatMode::new(false, true, true),
    FloatMode::new(false, false, false),
    FloatMode::new(true, true, false),
    FloatMode::with_denormals(Denormals::INPUTS_FLUSHED, Denormals::INPUTS_FLUSHED, true),
    FloatMode::with_denormals(Denormals::OUTPUTS_FLUSHED, Denormals::OUTPUTS_FLUSHED, true),
];

/// How vectors are evaluated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Vectors {
    /// Every value has these lanes, and one stands for all of them.
    Alike(Lanes),
    /// Lane by lane. Each open group of the pattern has so many; none if it is scalar.
    ByLane([u8; MAX_GROUPS]),
}

/// The data layout, as far as proofs depend on it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pointers {
    /// A bit for each address space whose pointers have the lesser of the real widths.
    Narrow(u16),
    /// All have these few bits. No target's do, but z3 can then follow the arithmetic of addresses.
    Toy(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Instance<'a> {
    pub(super) arm: &'a Arm,
    pub(super) form: &'a Form,
    pub(super) model: Option<Model>,
    /// The arm runs only on the way to machine code, which has no undef.
    pub(super) is_machine: bool,
    /// Its rule is marked `approximate` or `ulps`.
    pub(super) is_inexact: bool,
    /// The pattern is to refine the result.
    pub(super) is_reversed: bool,
    pub(super) types: [Type; Arm::MAX_TYPES],
    pub(super) vectors: Vectors,
    pub(super) pointers: Pointers,
    pub(super) captured: [Flags; Arm::MAX_CAPTURES],
    /// The ops that both sides share carry every flag that can make them poison.
    pub(super) kept_are_flagged: bool,
    pub(super) mode: FloatMode,
    /// A bit for each node that the replacement reads and that a fact relates to another value.
    pub(super) related: u64,
    /// The entries of its masks, as the digits of a number, if they are not left to the solver.
    pub(super) masks: Option<u32>,
    /// The conjunct of the guard that a mutant lacks.
    pub(super) dropped: Option<usize>,
}

impl<'a> Instance<'a> {
    /// The instance from which the others are made. It has no types yet.
    pub(super) fn new(
        rule: &Rule,
        arm: &'a Arm,
        form: &'a Form,
        model: Option<Model>,
    ) -> Instance<'a> {
        let is_machine = rule.stage() != Stage::Combine
            || owner(rule.module()).is_some()
            || form.built().any(|(op, _)| !op.is_writable());
        Instance {
            arm,
            form,
            model,
            is_machine,
            is_inexact: rule.accuracy() != Accuracy::Exact,
            is_reversed: false,
            types: [Type::VOID; Arm::MAX_TYPES],
            vectors: Vectors::Alike(None),
            pointers: Pointers::Narrow(1 << 3),
            captured: [Flags::NONE; Arm::MAX_CAPTURES],
            kept_are_flagged: false,
            mode: MODES[0],
            related: 0,
            masks: None,
            dropped: None,
        }
    }

    /// The instances with its types, and each set of flags and mode that is proved.
    pub(super) fn with_each_setting(self) -> Vec<Instance<'a>> {
        let mut all = vec![self];
        for slot in 0..Arm::MAX_CAPTURES {
            all = vary(all, |it| it.flag_sets(slot), |it, flags| it.captured[slot] = flags);
        }
        let has_kept = self.form.nodes.iter().any(|node| node.is_kept);
        let both = |_: &Instance| if has_kept { vec![false, true] } else { vec![false] };
        all = vary(all, both, |it, flagged| it.kept_are_flagged = flagged);
        let modes = |it: &Instance| {
            MODES[..if it.has_floats() && !it.has_lone_flag() { MODES.len() } else { 1 }].to_vec()
        };
        vary(all, modes, |it, mode| it.mode = mode)
    }

    /// One instance for each value of its masks, if it has floats and there are few values. Float
    /// arithmetic on lanes that the solver must first pick is too much for it.
    pub(super) fn with_each_mask(self) -> Vec<Instance<'a>> {
        let masks = self
            .form
            .unknowns()
            .filter(|&node| matches!(self.form.nodes[node].kind, Kind::Mask(_)));
        let values = masks.map(|node| {
            (2 * self.shuffled_lanes(node)).saturating_pow(self.lanes(node).unwrap_or(1))
        });
        match values.fold(1, u32::saturating_mul) {
            count @ 2..=MOST_MASKS
                if self.has_floats() && self.form.matched().any(|it| it.0.is_arithmetic()) =>
            {
                vary(vec![self], |_| (0..count).collect(), |it, number| it.masks = Some(number))
            }
            _ => vec![self],
        }
    }

    /// The lanes of each vector that a mask picks from. If it serves several shuffles, the fewest.
    pub(super) fn shuffled_lanes(&self, mask: usize) -> u32 {
        let source = |node: &Node| match &node.kind {
            Kind::Apply(op, operands, _)
                if *op == ops::shufflevector::OP && operands[2] == mask =>
            {
                self.lanes(operands[0])
            }
            _ => None,
        };
        self.form.nodes[..=self.form.pattern].iter().filter_map(source).min().unwrap_or(1)
    }

    /// An instance with its types, and any flags, mode and layout.
    pub(super) fn with_any_setting(mut self, random: &mut Random) -> Instance<'a> {
        for slot in 0..Arm::MAX_CAPTURES {
            if self.form.matched().any(|(_, flags)| flags.slots().any(|it| it == slot)) {
                let sets = self.flag_sets(slot);
                let other = if random.one_in(2) { random.among(&sets) } else { Flags::NONE };
                self.captured[slot] = random.among(&sets) | other;
            }
        }
        self.kept_are_flagged = random.one_in(2);
        self.pointers = Pointers::Narrow(random.below(1 << 16) as u16);
        Instance { mode: if self.has_floats() { random.among(&MODES) } else { MODES[0] }, ..self }
    }

    /// The element type of a node.
    pub(super) fn ty(&self, node: usize) -> Type {
        self.form.nodes[node].ty.resolve(&self.types).unwrap_or(Type::VOID)
    }

    /// The lanes of a node of the pattern.
    pub(super) fn lanes(&self, node: usize) -> Lanes {
        match (self.vectors, self.form.groups.of_node[node]) {
            (Vectors::Alike(lanes), _) => lanes,
            (Vectors::ByLane(_), Group::Fixed(lanes)) => lanes,
            (Vectors::ByLane(open), Group::Open(group)) => {
                Some(open[group].into()).filter(|&it| it > 0)
            }
        }
    }

    /// The most lanes of any value of the pattern.
    pub(super) fn most_lanes(&self) -> usize {
        (0..=self.form.pattern).filter_map(|node| self.lanes(node)).max().unwrap_or(1) as usize
    }

    pub(super) fn is_toy(&self) -> bool {
        matches!(self.pointers, Pointers::Toy(_))
    }

    pub(super) fn is_by_lane(&self) -> bool {
        matches!(self.vectors, Vectors::ByLane(_))
    }

    /// The width of a pointer's address. Machine code has no objects, so a pointer is plain bits there.
    pub(super) fn address_width(&self, ty: Type) -> Option<u32> {
        match (ty.kind(), self.pointers) {
            _ if self.is_machine && !self.arm.domain().reads_addresses => None,
            (TypeKind::Pointer(_), Pointers::Toy(width)) => Some(width),
            (TypeKind::Pointer(space), Pointers::Narrow(narrow)) => {
                Some(POINTER_WIDTHS[usize::from(narrow >> space & 1)])
            }
            _ => None,
        }
    }

    /// How many bits the prover keeps for one lane. An op without a result has one, which is clear.
    pub(super) fn bits_of(&self, ty: Type) -> u32 {
        match self.address_width(ty) {
            Some(width) => Pointer::OBJECT_BITS + width,
            None if ty.is_compound() && ty != Type::EDGE => OPAQUE_BITS,
            None => ty.scalar_bits().max(1),
        }
    }

    /// Such an instance meets the usual mode only: those with no flag and with all meet the others.
    pub(super) fn has_lone_flag(&self) -> bool {
        let required = self.form.matched().fold(Flags::NONE, |all, (_, flags)| all | flags.fixed);
        self.captured.iter().any(|set| set.without(required).keywords().count() == 1)
    }

    pub(super) fn has_floats(&self) -> bool {
        (0..self.form.nodes.len()).any(|node| self.ty(node).is_float())
    }

    /// The widest generic type, or zero. The index of a lane does not count: it is small in any type.
    pub(super) fn width(&self) -> u32 {
        let is_index = |(user, index): (usize, usize)| match &self.form.nodes[user].kind {
            Kind::Apply(op, operands, _) => {
                [ops::extractelement::OP, ops::insertelement::OP].contains(op)
                    && index + 1 == operands.len()
            }
            _ => false,
        };
        let width = |node: &Node| match (node.ty, node.ty.resolve(&self.types)) {
            (TypeExpr::Variable(_, TypeClass::Aggregate), _) => 0,
            _ if node.user.is_some_and(is_index) => 0,
            // What is only passed on vouches for no arithmetic, so it comes late.
            (TypeExpr::Variable(..), Some(OPAQUE)) => 64,
            (TypeExpr::Variable(..), Some(ty)) => {
                self.address_width(ty).unwrap_or(ty.scalar_bits())
            }
            _ => 0,
        };
        self.form.nodes.iter().map(width).max().unwrap_or(0)
    }

    /// The generic types, or else that of the root.
    pub(super) fn describe_types(&self) -> String {
        let mut names: Vec<String> = Vec::new();
        let generic = |node: &usize| matches!(self.form.nodes[*node].ty, TypeExpr::Variable(..));
        if self.is_by_lane() {
            for node in (0..=self.form.pattern).filter(generic) {
                let name = self.describe(self.ty(node).with_lanes(self.lanes(node)));
                names.extend(Some(name).filter(|name| !names.contains(name)));
            }
        } else {
            let generic = self.types.iter().filter(|&&ty| ty != Type::VOID);
            names.extend(generic.map(|ty| self.describe(ty.with_lanes(self.lanes(0)))));
        }
        match &names[..] {
            [] => self.ty(self.form.pattern).with_lanes(self.lanes(self.form.pattern)).to_string(),
            [only] => only.clone(),
            _ => format!("({})", names.join(", ")),
        }
    }

    pub(super) fn describe(&self, ty: Type) -> String {
        match self.address_width(ty) {
            Some(width) if self.arm.domain().reads_addresses => format!("{ty} of {width} bits"),
            _ if ty == OPAQUE => "struct".into(),
            _ => ty.to_string(),
        }
    }

    /// The flags that a node carries. Others on a matched op would only give the pattern more leeway.
    pub(super) fn flags(&self, id: usize) -> Flags {
        let node = &self.form.nodes[id];
        let Kind::Apply(op, _, flags) = node.kind else { return Flags::NONE };
        if id > self.form.pattern {
            return self.allowed(id, flags.evaluate(op, &self.captured));
        }
        let extra = if node.is_kept && self.kept_are_flagged { op.flags() } else { Flags::NONE };
        let fixed = flags.fixed | extra.without(Flags::NSZ);
        self.allowed(id, flags.slots().fold(fixed, |all, slot| all | self.captured[slot]))
    }

    fn allowed(&self, id: usize, flags: Flags) -> Flags {
        match self.form.nodes[id].kind {
            Kind::Apply(op, ..) => flags & op.flags_at(self.ty(id)),
            _ => Flags::NONE,
        }
    }

    /// The values of a captured set: what is required, with each other flag alone and with all.
    fn flag_sets(&self, slot: usize) -> Vec<Flags> {
        let (mut possible, mut required) = (Flags::ALL, Flags::ALL);
        for (id, node) in self.form.nodes[..=self.form.pattern].iter().enumerate() {
            if let Kind::Apply(_, _, flags) = node.kind
                && flags.slots().any(|it| it == slot)
            {
                (possible, required) = (self.allowed(id, possible), required & flags.fixed);
            }
        }
        if possible == Flags::ALL {
            return vec![Flags::NONE];
        }
        let (plain, inexact) = (possible.without(Flags::INEXACT), possible & Flags::INEXACT);
        let single = Flags::KEYWORDS.iter().map(|&(flag, _)| flag & plain);
        // A flag that allows other rounding changes no meaning, so only a guard can tell.
        let guarded = self.arm.source.guard.map(|_| [inexact, possible]);
        let mut sets: Vec<Flags> = single.chain([Flags::NONE, plain]).collect();
        sets.extend(guarded.into_iter().flatten());
        if self.is_inexact {
            // Each of them allows something else, which a guard may confuse.
            let lone = Flags::KEYWORDS.iter().map(|&(flag, _)| flag & inexact);
            sets.extend(lone.flat_map(|flag| [flag, flag | plain, possible.without(flag)]));
        }
        sets.iter_mut().for_each(|set| *set |= required);
        sets.sort();
        sets.dedup();
        sets
    }

    /// Whether the pattern can occur, and the result can be built if its lanes work out.
    pub(super) fn is_well_typed(&self) -> bool {
        let domain = self.arm.domain();
        let is_admitted =
            |(index, &ty): (usize, &Type)| ty == Type::VOID || domain.admits(index, ty);
        let exists = |id: usize| self.form.nodes[id].ty.resolve(&self.types).is_some();
        let lanes = |id: usize| if self.is_by_lane() { self.lanes(id) } else { None };
        let fits = |id: usize| match &self.form.nodes[id].kind {
            Kind::Literal(TermKind::Vector(lanes)) => lanes
                .iter()
                .all(|it| *it == TermKind::Poison || literal_bits(it, self.ty(id)).is_some()),
            Kind::Literal(literal) => literal_bits(literal, self.ty(id)).is_some(),
            Kind::Apply(op, ..) if id <= self.form.pattern => {
                self.built(id, &lanes) == Some(Built::Op(*op))
            }
            Kind::Apply(..) => self.is_by_lane() || self.built(id, &|_| None).is_some(),
            _ => true,
        };
        self.types.iter().enumerate().all(is_admitted)
            && (0..self.form.nodes.len()).all(|id| exists(id) && fits(id))
    }

    /// What the matcher makes of a node that applies an op, when the nodes have these lanes.
    pub(super) fn built(&self, id: usize, lanes: &dyn Fn(usize) -> Lanes) -> Option<Built> {
        let Kind::Apply(op, operands, _) = &self.form.nodes[id].kind else { return None };
        let ty = |&node: &usize| self.ty(node).with_lanes(lanes(node));
        if op.is_machine() {
            return Some(Built::Op(*op));
        }
        let is_null_cast =
            *op == ops::bitcast::OP && id <= self.form.pattern && ty(&operands[0]) == ty(&id);
        let types: smallvec::SmallVec<[Type; 4]> = operands.iter().map(ty).collect();
        // IR may have a `bitcast` to the same type, though no result builds one.
        if is_null_cast { Some(Built::Op(*op)) } else { op.as_built(&types, ty(&id)) }
    }
}

fn vary<'a, T>(
    all: Vec<Instance<'a>>,
    values: impl Fn(&Instance<'a>) -> Vec<T>,
    set: impl Fn(&mut Instance<'a>, T),
) -> Vec<Instance<'a>> {
    let mut varied = Vec::new();
    for mut instance in all {
        for value in values(&instance) {
            set(&mut instance, value);
            varied.push(instance);
        }
    }
    varied
}
