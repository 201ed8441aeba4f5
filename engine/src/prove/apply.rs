//! Applies one op of an arm to whole values.
//!
//! It takes the op's node and gives its value, by the op's own meaning lane by lane, by a meaning for
//! whole values, or by the target's model. An op that has none of those is an unknown function.

use smallvec::{SmallVec, smallvec};

use super::form::Kind;
use super::instance::{Instance, Vectors};
use super::meaning::{Value, aggregates, lane, memory, pick, pointers, vectors};
use super::side::{Blank, Chooser, Role, Side};
use crate::ir::Type;
use crate::memory::pointer::Pointer;
use crate::op::{Choices, Effect, Flags, Op, Outcome, Scalar, Shape};
use crate::ops;
use crate::semantics::term::Code;
use crate::semantics::{Bits, FloatMode};

type Operands = SmallVec<[Scalar; 4]>;

/// These give one of their operands as it is, so they need not know what its bits mean.
const CARRIERS: [Op; 4] = [ops::select::OP, ops::freeze::OP, ops::phi::OP, ops::bitcast::OP];

/// Whether it is one of LLVM's ops. Each has a meaning, of its own or for whole values.
fn is_generic(op: Op) -> bool {
    op.definition().module.starts_with(ops::MODULE) && op.results().is_none()
}

impl Instance<'_> {
    /// An op of which nothing is known: it has no meaning, and the model gives it none.
    pub(super) fn opaque_op(&self) -> Option<Op> {
        self.form.nodes.iter().enumerate().find_map(|(id, node)| {
            let Kind::Apply(op, operands, _) = &node.kind else { return None };
            let zero = |&id: &usize| {
                Scalar::new(self.ty(id), Bits::new(self.ty(id).scalar_bits().max(1), 0))
            };
            let operands: Vec<Scalar> = operands.iter().map(zero).collect();
            let is_modelled =
                || self.modelled(*op, &operands, self.ty(id), &mut Bits::new(64, 0)).is_some();
            (!op.has_meaning() && !is_generic(*op) && !is_modelled()).then_some(*op)
        })
    }

    fn modelled(&self, op: Op, operands: &[Scalar], ty: Type, state: &mut Bits) -> Option<Bits> {
        let lanes = if let Vectors::Alike(lanes) = self.vectors { lanes } else { None };
        let widen = |it: &Scalar| Scalar { ty: it.ty.with_lanes(it.ty.lanes().or(lanes)), ..*it };
        let operands: Operands = operands.iter().map(widen).collect();
        let result = if ty == Type::VOID { ty } else { ty.with_lanes(ty.lanes().or(lanes)) };
        let bits = (self.model?)(op, &operands, result, self.mode, state)?;
        Some(bits.zext(ty.scalar_bits().max(1)))
    }
}

impl Side<'_> {
    pub(super) fn apply(&mut self, id: usize, op: Op, nodes: &[usize], blank: Blank) -> Value {
        // Nothing says that a target's op passes on poison: `update_dpp(Poison, x, ..)` does not. If it
        // were taken to, a pattern with a poison operand would allow any result.
        let read = |&it: &usize| {
            let is_poison = matches!(self.instance.form.nodes[it].kind, Kind::Poison);
            let is_arbitrary = is_poison && !op.has_meaning() && !is_generic(op);
            if op.is_machine() || is_arbitrary { self.register(it) } else { self.value(it) }
        };
        let operands: SmallVec<[Value; 3]> = nodes.iter().map(read).collect();
        let is_cast = op.resizing().is_some() || op == ops::addrspacecast::OP;
        if is_cast && operands[0][0].ty == blank.lane.ty {
            return operands[0].clone();
        }
        let by_lane = self.instance.is_by_lane();
        if by_lane && let Some(value) = self.on_whole_values(id, op, nodes, &operands, blank) {
            return value;
        }
        let one = |at: usize| {
            let lanes: Operands = operands.iter().map(|it| lane(it, at)).collect();
            self.with_flags(id, op, &lanes, blank.lane)
        };
        (0..blank.count).map(one).collect()
    }

    /// The value of an op that is not applied lane by lane.
    fn on_whole_values(
        &mut self,
        id: usize,
        op: Op,
        nodes: &[usize],
        operands: &[Value],
        blank: Blank,
    ) -> Option<Value> {
        let (instance, given) = (self.instance, self.given);
        let Blank { lane: like, count } = blank;
        let indices = || -> Vec<Bits> {
            let earlier = instance.member_ops().take_while(|&(node, _)| node <= id);
            earlier.map(|(_, index)| instance.peek(given, index, 0)[0].bits).collect()
        };
        let ty = |&node: &usize| instance.ty(node).with_lanes(given.lanes[node]);
        let types: SmallVec<[Type; 4]> = nodes.iter().map(ty).collect();
        let has_vectors = types.iter().chain([&ty(&id)]).any(|ty| ty.lanes().is_some());
        let (value, is_undefined) = match operands {
            [before, pointer, align] if op == ops::load::OP => {
                memory::load(before, pointer[0], align[0].bits, like, count)
            }
            [before, pointer, value, align] if op == ops::store::OP => {
                memory::store(before, pointer[0], value, align[0].bits)
            }
            [whole, _] if op == ops::extractvalue::OP => {
                return Some(aggregates::extract(
                    whole,
                    instance.most_lanes(),
                    &indices(),
                    like,
                    count,
                ));
            }
            [whole, member, _] if op == ops::insertvalue::OP => {
                return Some(aggregates::insert(whole, instance.most_lanes(), &indices(), member));
            }
            [vector] if let Shape::Reduce(step) = op.shape() => {
                let lanes = vector[1..].iter();
                return Some(smallvec![lanes.fold(vector[0], |sum, &next| self.with_flags(
                    id,
                    step,
                    &[sum, next],
                    like
                ))]);
            }
            _ if op.shape() == Shape::Lanewise || op == ops::phi::OP => return None,
            _ => {
                let fits =
                    |it: &Op| it.accepts(&types, ty(&id)) && it.as_built(&types, ty(&id)).is_some();
                let generic =
                    op.definition().on_vectors.filter(|it| has_vectors && fits(it)).unwrap_or(op);
                let moved = vectors::evaluate(generic, operands, like, count);
                return moved.or_else(|| {
                    has_vectors.then(|| self.on_digests(op, operands, &types, ty(&id), blank))
                });
            }
        };
        self.undefined = self.undefined | is_undefined;
        Some(value)
    }

    /// An op that takes or gives a vector whole, and whose meaning, if any, is for scalars. Each lane of
    /// the result is an unknown function of all the lanes of the operands.
    fn on_digests(
        &mut self,
        op: Op,
        operands: &[Value],
        types: &[Type],
        ty: Type,
        blank: Blank,
    ) -> Value {
        let digest = |(value, &ty): (&Value, &Type)| {
            let lanes: Vec<Bits> = value.iter().flat_map(observable).collect();
            let bits = || Bits::unknown("lanes", &lanes, ty.scalar_bits().max(1));
            if ty.lanes().is_some() { Scalar::new(ty, bits()) } else { value[0] }
        };
        let digests: Operands = operands.iter().zip(types).map(digest).collect();
        let whole =
            self.by_model(op, &digests, ty).unwrap_or_else(|| self.unknown(op, &digests, ty));
        let width = blank.lane.bits.width();
        let part = |at: usize| {
            let bits = Bits::unknown("lane", &[whole.bits, Bits::new(16, at as u128)], width);
            Scalar { ty: blank.lane.ty, bits, ..whole }
        };
        (0..blank.count).map(part).collect()
    }

    /// One lane, under the flags of a node, some of which may hang on conditions.
    fn with_flags(&mut self, id: usize, op: Op, operands: &[Scalar], like: Scalar) -> Scalar {
        let instance = self.instance;
        let further = &instance.arm.term(instance.form.nodes[id].term).flags_if;
        let mut value = None;
        for subset in 0..1u32 << further.len().min(8) {
            let (mut flags, mut applies) = (instance.flags(id), Bits::TRUE);
            for (index, (slot, more)) in further.iter().enumerate() {
                let holds = self.given.conditions[usize::from(*slot)];
                if subset >> index & 1 == 1 {
                    flags |= more.evaluate(op, &instance.captured) & op.flags_at(like.ty);
                }
                applies = applies & holds.equals(subset >> index & 1);
            }
            if !applies.is_literally(0) {
                let found = self.on_one_lane(op, operands, flags, like);
                value = Some(value.map_or(found, |other| pick(applies, found, other)));
            }
        }
        value.unwrap_or(like)
    }

    fn on_one_lane(&mut self, op: Op, operands: &[Scalar], flags: Flags, like: Scalar) -> Scalar {
        let instance = self.instance;
        let is_special =
            |it: &Scalar| it.ty.is_compound() || instance.address_width(it.ty).is_some();
        if !is_special(&like) && !operands.iter().any(is_special) {
            return self.on_numbers(op, operands, flags, like.ty);
        }
        if let Some(value) = pointers::evaluate(op, operands, flags, like) {
            return value;
        }
        // A meaning is written for numbers. A carrier gets all the bits as one, and others the address.
        let is_carrier = CARRIERS.contains(&op);
        let as_number = |it: &Scalar| match instance.address_width(it.ty) {
            Some(width) if op == ops::icmp::OP => {
                Scalar { ty: Type::int(width), bits: it.bits.zext(width), ..*it }
            }
            Some(width) if !is_carrier => Scalar { bits: it.bits.zext(width).zext(64), ..*it },
            _ if is_special(it) => Scalar { ty: Type::int(it.bits.width()), ..*it },
            _ => *it,
        };
        let numbers: Operands = operands.iter().map(as_number).collect();
        let Scalar { mut bits, poison, .. } =
            self.on_numbers(op, &numbers, flags, as_number(&like).ty);
        if let Some(width) = instance.address_width(like.ty).filter(|_| !is_carrier) {
            let made = Pointer::at(bits.zext(width));
            let source = operands.iter().find(|it| it.ty.is_pointer());
            bits = Pointer {
                object: source.map_or(made, |it| Pointer::unpack(it.bits)).object,
                ..made
            }
            .pack();
        }
        Scalar { ty: like.ty, bits, poison }
    }

    fn on_numbers(&mut self, op: Op, operands: &[Scalar], flags: Flags, ty: Type) -> Scalar {
        self.choices.begin(op, operands);
        if let Some(value) = self.by_model(op, operands, ty) {
            return value;
        }
        let Some(Outcome { mut value, undefined }) = self.evaluate(op, operands, ty, flags) else {
            return self.unknown(op, operands, ty);
        };
        self.undefined = self.undefined | undefined;
        if op.is_arithmetic() && ty.is_float() {
            value.bits = self.loosen_nan(op, operands, value.bits);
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

    fn by_model(&mut self, op: Op, operands: &[Scalar], ty: Type) -> Option<Scalar> {
        let bits = self.instance.modelled(op, operands, ty, &mut self.state)?;
        let poison = operands.iter().fold(Bits::FALSE, |any, it| any | it.poison);
        if op.effect() == Effect::Writes {
            self.undefined = self.undefined | poison;
        }
        Some(Scalar { ty, bits, poison })
    }

    /// An op of which nothing is known, not even when it is poison.
    fn unknown(&mut self, op: Op, operands: &[Scalar], ty: Type) -> Scalar {
        let args: Vec<Bits> = operands.iter().flat_map(observable).chain([self.state]).collect();
        if op.effect() == Effect::Writes {
            self.state = Bits::unknown(&format!("after {op}"), &args, 64);
        }
        let bits = if ty == Type::VOID {
            Bits::FALSE
        } else {
            Bits::unknown(op.name(), &args, ty.scalar_bits().max(1))
        };
        Scalar { ty, bits, poison: Bits::unknown(&format!("{op} is poison"), &args, 4).equals(0) }
    }
}

/// All that an op can tell of a lane. The bits of poison mean nothing.
fn observable(lane: &Scalar) -> [Bits; 2] {
    [lane.poison, (!lane.poison).select(lane.bits, 0)]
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
