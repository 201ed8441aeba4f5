//! The types, flags and floating-point modes at which an arm is checked.

use super::Model;
use super::form::{Form, Kind};
use crate::ir::Type;
use crate::op::{Flags, TypeClass, TypeExpr};
use crate::ops;
use crate::pattern::literal_bits;
use crate::rule::predicate::owner;
use crate::rule::{Arm, Rule, Stage};
use crate::semantics::{Denormals, FloatMode};

/// Integer widths for an arm with one, two, and more generic types.
const IR_WIDTHS: [&[u32]; 3] =
    [&[1, 2, 3, 4, 8, 16, 32, 64], &[1, 3, 4, 8, 32, 64], &[1, 3, 4, 8, 32]];
/// Legalization treats each range between register sizes differently.
const MACHINE_WIDTHS: [&[u32]; 3] = [
    &[1, 3, 8, 16, 24, 31, 32, 48, 64, 100, 112, 128],
    &[1, 3, 8, 16, 32, 48, 64, 100, 128],
    &[1, 8, 16, 32, 64],
];

/// Each width meets each combination of flushing and IEEE mode, and flushing on one side only.
const MODES: [FloatMode; 7] = [
    FloatMode::new(false, false, true),
    FloatMode::new(true, false, true),
    FloatMode::new(false, true, true),
    FloatMode::new(false, false, false),
    FloatMode::new(true, true, false),
    FloatMode::with_denormals(Denormals::INPUTS_FLUSHED, Denormals::INPUTS_FLUSHED, true),
    FloatMode::with_denormals(Denormals::OUTPUTS_FLUSHED, Denormals::OUTPUTS_FLUSHED, true),
];

#[derive(Clone, Copy)]
pub(super) struct Instance<'a> {
    pub(super) arm: &'static Arm,
    pub(super) form: &'a Form,
    pub(super) model: Option<Model>,
    /// The arm runs only on the way to machine code, which has no undef.
    pub(super) is_machine: bool,
    /// The pattern is to refine the result.
    pub(super) is_reversed: bool,
    pub(super) types: [Type; Arm::MAX_TYPES],
    /// One lane stands for all of them.
    pub(super) lanes: Option<u32>,
    pub(super) captured: [Flags; Arm::MAX_CAPTURES],
    /// The ops that both sides share carry every flag that can make them poison.
    pub(super) kept_are_flagged: bool,
    pub(super) mode: FloatMode,
    /// A bit for each node that the replacement reads and that a fact relates to another value.
    pub(super) related: u64,
}

impl<'a> Instance<'a> {
    /// Every instance of a form whose types work out.
    pub(super) fn all(
        rule: &Rule,
        arm: &'static Arm,
        form: &'a Form,
        model: Option<Model>,
        lanes: Option<u32>,
    ) -> Vec<Instance<'a>> {
        let is_machine = rule.stage() != Stage::Combine
            || owner(rule.module()).is_some()
            || form.built().any(|(op, _)| !op.is_writable());
        let mut all = vec![Instance {
            arm,
            form,
            model,
            is_machine,
            is_reversed: false,
            types: [Type::VOID; Arm::MAX_TYPES],
            lanes,
            captured: [Flags::NONE; Arm::MAX_CAPTURES],
            kept_are_flagged: false,
            mode: MODES[0],
            related: 0,
        }];
        let variables = variables(form);
        let widths = if is_machine { MACHINE_WIDTHS } else { IR_WIDTHS };
        for &(index, class) in &variables {
            let types = members(class, widths[variables.len().min(3) - 1]);
            all = vary(all, |_| types.clone(), |it, ty| it.types[index] = ty);
        }
        all.retain(Instance::is_well_typed);
        for slot in 0..Arm::MAX_CAPTURES {
            all = vary(all, |it| it.flag_sets(slot), |it, flags| it.captured[slot] = flags);
        }
        let has_kept = form.nodes.iter().any(|node| node.is_kept);
        let both = |_: &Instance| if has_kept { vec![false, true] } else { vec![false] };
        all = vary(all, both, |it, flagged| it.kept_are_flagged = flagged);
        let modes = |it: &Instance| {
            MODES[..if it.has_floats() && !it.has_lone_flag() { MODES.len() } else { 1 }].to_vec()
        };
        vary(all, modes, |it, mode| it.mode = mode)
    }

    /// The element type of a node.
    pub(super) fn ty(&self, node: usize) -> Type {
        match self.form.nodes[node].ty {
            TypeExpr::Exact(ty) => ty,
            TypeExpr::Variable(index, _) => self.types[usize::from(index)],
        }
    }

    /// Such an instance meets the usual mode only: those with no flag and with all meet the others.
    fn has_lone_flag(&self) -> bool {
        let required = self.form.matched().fold(Flags::NONE, |all, (_, flags)| all | flags.fixed);
        self.captured.iter().any(|set| set.without(required).keywords().count() == 1)
    }

    fn has_floats(&self) -> bool {
        (0..self.form.nodes.len()).any(|node| self.ty(node).is_float())
    }

    /// The widest generic type, or zero.
    pub(super) fn width(&self) -> u32 {
        self.types.iter().map(|ty| ty.scalar_bits()).max().unwrap_or(0)
    }

    /// The generic types, or else that of the root.
    pub(super) fn describe_types(&self) -> String {
        let generic = self.types.iter().filter(|&&ty| ty != Type::VOID);
        let names: Vec<_> = generic.map(|ty| ty.with_lanes(self.lanes).to_string()).collect();
        match &names[..] {
            [] => self.ty(self.form.pattern).to_string(),
            [only] => only.clone(),
            _ => format!("({})", names.join(", ")),
        }
    }

    /// The flags that a node carries. Others on a matched op would only give the pattern more leeway.
    pub(super) fn flags(&self, id: usize) -> Flags {
        let node = &self.form.nodes[id];
        let Kind::Apply(op, _, flags) = node.kind else { return Flags::NONE };
        if id > self.form.pattern {
            return flags.evaluate(op, &self.captured);
        }
        let extra = if node.is_kept && self.kept_are_flagged { op.flags() } else { Flags::NONE };
        let fixed = flags.fixed | extra.without(Flags::NSZ);
        self.allowed(id, flags.slots().fold(fixed, |all, slot| all | self.captured[slot]))
    }

    fn allowed(&self, id: usize, flags: Flags) -> Flags {
        match self.form.nodes[id].kind {
            Kind::Apply(op, ..) if op == ops::select::OP && !self.ty(id).is_float() => {
                flags & Flags::NPO
            }
            Kind::Apply(op, ..) => flags & op.flags(),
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
        let (plain, licences) = (possible.without(Flags::LICENCES), possible & Flags::LICENCES);
        let single = Flags::KEYWORDS.iter().map(|&(flag, _)| flag & plain);
        // A licence changes no meaning, so only a guard can tell.
        let guarded = self.arm.source.guard.map(|_| [licences, possible]);
        let mut sets: Vec<Flags> = single.chain([Flags::NONE, plain]).collect();
        sets.extend(guarded.into_iter().flatten());
        sets.iter_mut().for_each(|set| *set |= required);
        sets.sort();
        sets.dedup();
        sets
    }

    /// Whether the pattern can occur and the result can be built.
    fn is_well_typed(&self) -> bool {
        self.form.nodes.iter().enumerate().all(|(id, node)| {
            let (ty, width) = (self.ty(id), self.ty(id).scalar_bits());
            match &node.kind {
                Kind::Literal(literal) => literal_bits(literal, ty).is_some(),
                Kind::Apply(op, operands, _) if let Some(direction) = op.resizing() => {
                    let from = self.ty(operands[0]);
                    let vanishes = from == ty && id > self.form.pattern;
                    vanishes || width.cmp(&from.scalar_bits()) == direction
                }
                Kind::Apply(op, operands, _) if *op == ops::reshape::OP => {
                    self.ty(operands[0]).scalar_bits() == width || id > self.form.pattern
                }
                Kind::Apply(op, ..) if *op == ops::bswap::OP => width % 16 == 0,
                Kind::Apply(op, ..) if [ops::ucmp::OP, ops::scmp::OP].contains(op) => width > 1,
                Kind::Apply(op, operands, _) if *op == ops::icmp::OP => {
                    !self.ty(operands[1]).is_float()
                }
                _ => true,
            }
        })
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

fn variables(form: &Form) -> Vec<(usize, TypeClass)> {
    let mut found = Vec::new();
    for node in &form.nodes {
        if let TypeExpr::Variable(index, class) = node.ty
            && !found.contains(&(index.into(), class))
        {
            found.push((index.into(), class));
        }
    }
    found
}

fn members(class: TypeClass, widths: &[u32]) -> Vec<Type> {
    let others = [Type::F16, Type::F32, Type::F64, Type::pointer(0)];
    let all = widths.iter().map(|&width| Type::int(width)).chain(others);
    let all = all.filter(|ty| class == TypeClass::Pointer || !ty.is_pointer());
    all.filter(|&ty| class.contains(ty)).collect()
}
