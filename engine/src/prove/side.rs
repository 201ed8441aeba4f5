//! Evaluates one side of an arm, on known or symbolic inputs alike.
//!
//! An undef input is a set of values. Each use by the replacement sees a copy of its own, and each
//! use by the original chooses among those copies: no smaller set could explain them.
//! A fact relates the like copies of several inputs, as they would be if one undef lay behind all.
//! The replacement cannot count on that, so it sees unlike copies.

use smallvec::SmallVec;

use super::form::Kind;
use super::instance::Instance;
use crate::ir::Type;
use crate::op::{Choices, Effect, FirstChoice, Flags, Op, Outcome, Scalar};
use crate::ops;
use crate::pattern::literal_bits;
use crate::semantics::term::Code;
use crate::semantics::{Bits, FloatMode};

const MAX_COPIES: usize = 4;

pub(super) trait Chooser: Choices {
    /// The sign and payload of a NaN.
    fn choose_nan(&mut self, width: u32) -> Bits {
        self.choose(width)
    }

    /// Whether an op leaves its denormals alone.
    fn keep_denormals(&mut self) -> Bits {
        self.choose(1)
    }
}

impl Chooser for FirstChoice {}

/// What both sides start from.
pub(super) struct Given {
    /// By node: the copies of each input, constant and kept op, and the value of each `const` block.
    pub(super) values: Vec<SmallVec<[Scalar; 1]>>,
    /// A kept op's behaviour is undefined.
    pub(super) undefined: Bits,
    /// The nodes that the guard asks about together.
    pub(super) related: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// What is replaced. It is enough that some choice of its own explains the other side.
    Original,
    /// What replaces it, whatever it chooses.
    Replacement,
    /// An op that both use, on this copy of the inputs.
    Shared(usize),
}

/// What a side does.
#[derive(Clone, Copy)]
pub(super) struct Behaviour {
    /// What two uses see. They differ only if the result can be undef.
    pub(super) seen: [Scalar; 2],
    pub(super) undefined: Bits,
    /// A digest of its side effects.
    pub(super) state: Bits,
}

impl Behaviour {
    /// Whether `other` may stand for this, when `same` says which bits may.
    pub(super) fn allows(&self, other: &Behaviour, same: impl Fn(Bits, Bits) -> Bits) -> Bits {
        let [first, second] = [0, 1].map(|index| {
            let (old, new) = (self.seen[index], other.seen[index]);
            old.poison | (!new.poison & same(old.bits, new.bits))
        });
        self.undefined | (!other.undefined & self.state.equals(other.state) & first & second)
    }
}

impl Instance<'_> {
    fn root(&self, role: Role) -> usize {
        let is_pattern = (role == Role::Original) != self.is_reversed;
        if is_pattern { self.form.pattern } else { self.form.result }
    }

    /// A frozen value is the same at two uses, which one use cannot show.
    fn observations(&self) -> usize {
        let mut ops = self.form.matched().chain(self.form.built());
        1 + usize::from(!self.is_machine && ops.any(|(op, _)| op == ops::freeze::OP))
    }

    /// How many values of an undef input matter.
    pub(super) fn copies(&self) -> usize {
        if self.is_machine {
            return 1;
        }
        let uses = self.form.most_uses(self.root(Role::Replacement), MAX_COPIES);
        (uses * self.observations()).max(self.related.count_ones() as usize).clamp(1, MAX_COPIES)
    }

    /// The same instance, once it is known which nodes the guard relates.
    pub(super) fn relating(self, nodes: &[usize]) -> Self {
        let uses = self.form.uses(self.root(Role::Replacement), 1);
        let read = nodes.iter().filter(|&&node| uses[node] > 0);
        Instance { related: read.fold(0, |set, &node| set | bit(node)), ..self }
    }

    /// Gives each input its copies, and evaluates the ops that both sides use.
    pub(super) fn given(
        &self,
        mut input: impl FnMut(usize) -> SmallVec<[Scalar; 1]>,
        choices: &mut dyn Chooser,
    ) -> Given {
        let nodes = &self.form.nodes;
        let mut given = Given {
            values: vec![SmallVec::new(); nodes.len()],
            undefined: Bits::FALSE,
            related: Vec::new(),
        };
        self.form.unknowns().for_each(|node| given.values[node] = input(node));
        for node in (0..nodes.len()).filter(|&node| nodes[node].is_kept) {
            let mut side = Side::new(self, &given, Role::Shared(0), choices);
            let mut copies = SmallVec::new();
            for copy in 0..self.copies() {
                side.role = Role::Shared(copy);
                side.forget();
                copies.push(side.value(node));
            }
            given.undefined = given.undefined | side.undefined;
            given.values[node] = copies;
        }
        given
    }

    pub(super) fn run(&self, given: &Given, role: Role, choices: &mut dyn Chooser) -> Behaviour {
        let mut side = Side::new(self, given, role, choices);
        let mut seen = [side.value(self.root(role)); 2];
        let state = side.state;
        if self.observations() > 1 {
            side.forget();
            seen[1] = side.value(self.root(role));
        }
        let shared = if role == Role::Original { given.undefined } else { Bits::FALSE };
        Behaviour { seen, undefined: side.undefined | shared, state }
    }

    /// One value that a node of the pattern can have.
    pub(super) fn peek(&self, given: &Given, node: usize, copy: usize) -> Scalar {
        Side::new(self, given, Role::Shared(copy), &mut FirstChoice).value(node)
    }

    /// An op that neither has a meaning nor is known to the model.
    pub(super) fn opaque_op(&self) -> Option<Op> {
        self.form.nodes.iter().enumerate().find_map(|(id, node)| {
            let Kind::Apply(op, operands, _) = &node.kind else { return None };
            let zero = |&id: &usize| Scalar::new(self.ty(id), Bits::new(width(self.ty(id)), 0));
            let operands: Vec<Scalar> = operands.iter().map(zero).collect();
            let is_modelled = || self.modelled(*op, &operands, id, &mut Bits::new(64, 0)).is_some();
            (!op.has_meaning() && !is_modelled()).then_some(*op)
        })
    }

    fn modelled(&self, op: Op, operands: &[Scalar], node: usize, state: &mut Bits) -> Option<Bits> {
        let widen = |it: &Scalar| Scalar { ty: it.ty.with_lanes(self.lanes), ..*it };
        let operands: SmallVec<[Scalar; 4]> = operands.iter().map(widen).collect();
        let lanes = self.lanes.filter(|_| self.ty(node) != Type::VOID);
        let bits = (self.model?)(op, &operands, self.ty(node).with_lanes(lanes), self.mode, state)?;
        Some(bits.zext(width(self.ty(node))))
    }
}

fn bit(node: usize) -> u64 {
    1u64.checked_shl(node as u32).unwrap_or(0)
}

/// An op without a result has one bit, which is clear.
fn width(ty: Type) -> u32 {
    ty.scalar_bits().max(1)
}

#[derive(Clone, Copy, Default)]
struct Known {
    value: Option<Scalar>,
    /// What a machine instruction reads of it where it is poison.
    garbage: Option<Bits>,
}

struct Side<'a> {
    instance: &'a Instance<'a>,
    given: &'a Given,
    role: Role,
    choices: &'a mut dyn Chooser,
    /// By node.
    known: Vec<Known>,
    uses: Vec<usize>,
    /// Each use of an op's result sees copies of its own.
    repeats: bool,
    undefined: Bits,
    state: Bits,
}

impl<'a> Side<'a> {
    fn new(
        instance: &'a Instance<'a>,
        given: &'a Given,
        role: Role,
        choices: &'a mut dyn Chooser,
    ) -> Side<'a> {
        let count = instance.form.nodes.len();
        let repeats = role == Role::Replacement && given.values.iter().any(|it| it.len() > 1);
        let (known, uses) = (vec![Known::default(); count], vec![0; count]);
        let (undefined, state) = (Bits::FALSE, Bits::new(64, 0));
        Side { instance, given, role, choices, known, uses, repeats, undefined, state }
    }

    fn is_frozen(&self, id: usize) -> bool {
        matches!(self.instance.form.nodes[id].kind, Kind::Apply(op, ..) if op == ops::freeze::OP)
    }

    fn forget(&mut self) {
        for id in 0..self.known.len() {
            if !self.is_frozen(id) {
                self.known[id] = Known::default();
            }
        }
    }

    fn value(&mut self, id: usize) -> Scalar {
        if !self.given.values[id].is_empty() {
            return self.copy(id);
        }
        if let Some(value) = self.known[id].value
            && (!self.repeats || self.is_frozen(id))
        {
            return value;
        }
        let (instance, ty) = (self.instance, self.instance.ty(id));
        let zero = Bits::new(width(ty), 0);
        let value = match &instance.form.nodes[id].kind {
            Kind::Literal(literal) => {
                Scalar::new(ty, zero | literal_bits(literal, ty).unwrap_or(0))
            }
            Kind::Undef => Scalar::new(ty, self.choices.choose(width(ty))),
            Kind::Apply(op, operands, _) => self.apply(id, *op, operands),
            _ => Scalar { ty, bits: zero, poison: Bits::TRUE },
        };
        self.known[id].value = Some(value);
        value
    }

    fn copy(&mut self, id: usize) -> Scalar {
        let copies = &self.given.values[id];
        self.uses[id] += 1;
        match self.role {
            Role::Shared(copy) => copies[copy % copies.len()],
            Role::Replacement => {
                let rank = (self.instance.related & bit(id).wrapping_sub(1)).count_ones() as usize;
                let first = if self.instance.related & bit(id) == 0 { 0 } else { rank };
                copies[(first + self.uses[id] - 1) % copies.len()]
            }
            Role::Original => copies[1..].iter().fold(copies[0], |chosen, &other| {
                if other == chosen { chosen } else { pick(self.choices.choose(1), other, chosen) }
            }),
        }
    }

    /// An instruction reads a register, which holds some one value even if that is poison.
    fn register(&mut self, id: usize) -> Scalar {
        let value = self.value(id);
        let is_input = matches!(self.instance.form.nodes[id].kind, Kind::Input(_));
        if is_input || value.poison.is_literally(0) {
            return Scalar::new(value.ty, value.bits);
        }
        let garbage =
            self.known[id].garbage.unwrap_or_else(|| self.choices.choose(value.bits.width()));
        self.known[id].garbage = Some(garbage);
        Scalar::new(value.ty, value.poison.select(garbage, value.bits))
    }

    fn apply(&mut self, id: usize, op: Op, operands: &[usize]) -> Scalar {
        let read = |&it: &usize| if op.is_machine() { self.register(it) } else { self.value(it) };
        let operands: SmallVec<[Scalar; 4]> = operands.iter().map(read).collect();
        let (ty, flags) = (self.instance.ty(id), self.instance.flags(id));
        if op.resizing().is_some() && operands[0].ty == ty {
            return operands[0];
        }
        let modelled = self.instance.modelled(op, &operands, id, &mut self.state);
        let outcome =
            if modelled.is_none() { self.evaluate(op, &operands, ty, flags) } else { None };
        let Some(Outcome { mut value, undefined }) = outcome else {
            return self.without_meaning(op, &operands, ty, modelled);
        };
        self.undefined = self.undefined | undefined;
        if op.is_arithmetic() && ty.is_float() {
            value.bits = self.loosen_nan(op, &operands, value.bits);
        }
        value
    }

    /// Whether an op takes the liberties of IR: to keep a denormal, and to pass on a signalling NaN.
    fn is_lax(&self, op: Op) -> bool {
        let is_ir = self.role == Role::Original || !self.instance.is_machine;
        is_ir && op.is_arithmetic() && !op.is_machine() && op != ops::canonicalize::OP
    }

    fn evaluate(&mut self, op: Op, operands: &[Scalar], ty: Type, flags: Flags) -> Option<Outcome> {
        let (mode, is_lax) = (self.instance.mode, self.is_lax(op));
        let mut choices = Replay { choices: self.choices, made: SmallVec::new(), next: 0 };
        let flushed = Code::Rule.run(|| op.evaluate(operands, ty, flags, mode, &mut choices))?;
        let flushes = |ty: Type| ty.is_float() && mode.flushes(ty.scalar_bits());
        if !is_lax || !(flushes(ty) || operands.iter().any(|it| flushes(it.ty))) {
            return Some(flushed);
        }
        choices.next = 0;
        let mode = FloatMode::new(false, false, mode.ieee);
        let kept = op.evaluate(operands, ty, flags, mode, &mut choices)?.value;
        if kept == flushed.value {
            return Some(flushed);
        }
        Some(Outcome { value: pick(self.choices.keep_denormals(), kept, flushed.value), ..flushed })
    }

    fn loosen_nan(&mut self, op: Op, operands: &[Scalar], bits: Bits) -> Bits {
        if bits.is_nan().is_literally(0) {
            return bits;
        }
        let floats = operands.iter().filter(|it| it.ty.is_float() && self.is_lax(op));
        let may_signal = floats.fold(Bits::FALSE, |any, it| any | it.bits.is_signalling());
        let other = self.choices.choose_nan(bits.width());
        (bits.is_nan() & other.is_nan() & other.is_signalling().implies(may_signal))
            .select(other, bits)
    }

    fn without_meaning(
        &mut self,
        op: Op,
        operands: &[Scalar],
        ty: Type,
        bits: Option<Bits>,
    ) -> Scalar {
        let bits = bits.unwrap_or_else(|| {
            let args: Vec<Bits> = operands.iter().map(|it| it.bits).chain([self.state]).collect();
            if op.effect() == Effect::Writes {
                self.state = Bits::unknown(&format!("after {op}"), &args, 64);
            }
            if ty == Type::VOID { Bits::FALSE } else { Bits::unknown(op.name(), &args, width(ty)) }
        });
        let poison = operands.iter().fold(Bits::FALSE, |any, it| any | it.poison);
        if op.effect() == Effect::Writes {
            self.undefined = self.undefined | poison;
        }
        Scalar { ty, bits, poison }
    }
}

fn pick(condition: Bits, then: Scalar, otherwise: Scalar) -> Scalar {
    let bits = condition.select(then.bits, otherwise.bits);
    Scalar { ty: then.ty, bits, poison: condition.select(then.poison, otherwise.poison) }
}

/// Lets two evaluations, of which only one counts, share their choices.
struct Replay<'a> {
    choices: &'a mut dyn Chooser,
    made: SmallVec<[Bits; 4]>,
    next: usize,
}

impl Replay<'_> {
    fn again_or(&mut self, width: u32, new: impl FnOnce(&mut dyn Chooser) -> Bits) -> Bits {
        let again = self.made.get(self.next).copied().filter(|bits| bits.width() == width);
        self.next += 1;
        again.unwrap_or_else(|| {
            self.made.push(new(self.choices));
            self.made[self.made.len() - 1]
        })
    }
}

impl Choices for Replay<'_> {
    fn choose(&mut self, width: u32) -> Bits {
        self.again_or(width, |choices| choices.choose(width))
    }

    fn flip_zero(&mut self) -> Bits {
        self.again_or(1, |choices| choices.flip_zero())
    }
}
