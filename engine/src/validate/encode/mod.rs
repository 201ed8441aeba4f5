//! Encodes a function symbolically. It takes a function without loops, and gives its behaviour as
//! terms over its inputs and its choices. A *choice* is anything that IR leaves open, such as the
//! value of an undef.
//!
//! Every block is encoded once, under the condition that it is reached. A value that depends on
//! undef may differ at each use, so each use but the first computes it again.

mod calls;
mod compute;
mod memory;
mod nans;
mod world;

use rustc_hash::FxHashMap;

pub(super) use calls::Event;
pub(super) use memory::{Write, read_byte};
pub(super) use world::{Argument, Lane, Role, World};

use super::{Side, Subject};
use crate::cfg::Cfg;
use crate::interpret::{Promises, RunError, scalar_types, width_of};
use crate::ir::{BlockId, Body, Kind, Type, Types, Value, ValueId};
use crate::op::Op;
use crate::semantics::{Bits, FloatMode, term};

/// The most scalars that one function may compute, counting each time.
const MAX_WORK: usize = 40_000;
/// The longest chain of values that is computed again for one use.
const MAX_DEPTH: u32 = 48;

/// What keeps a function from being encoded, as in "it has a loop".
#[derive(Debug)]
pub(super) struct Obstacle(pub(super) String);

type Encoded<T = ()> = Result<T, Obstacle>;

fn obstacle<T>(what: impl std::fmt::Display) -> Encoded<T> {
    Err(Obstacle(format!("it has {what}")))
}

impl From<Box<RunError>> for Obstacle {
    fn from(error: Box<RunError>) -> Obstacle {
        Obstacle(error.message)
    }
}

/// What a choice comes from. Two choices with the same origin in the two functions often
/// correspond, so the search tries that first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// A use of this scalar of this parameter, in case it is undef.
    Parameter(usize, usize),
    Undef,
    Nan,
    Op(Op),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub(super) variable: Bits,
    pub(super) origin: Origin,
}

/// A value as one use sees it.
#[derive(Clone, Default)]
pub(super) struct Seen {
    pub(super) lanes: Vec<Lane>,
    /// It depends on undef.
    varies: bool,
    /// It depends on an op whose fast-math flags allow a different rounding.
    pub(super) inexact: bool,
}

/// All that a function does.
pub(super) struct Behaviour {
    pub(super) undefined: Bits,
    pub(super) result: Seen,
    pub(super) events: Vec<Event>,
    pub(super) event_count: Bits,
    pub(super) writes: Vec<Write>,
    pub(super) choices: Vec<Choice>,
    /// The computed NaN that each user of one reads, in order.
    pub(super) nans: Vec<Bits>,
    /// Every scalar that it computes.
    pub(super) values: Vec<Bits>,
    /// Some call is modelled as able to do more than it really can, so a counterexample may be
    /// spurious.
    pub(super) is_abstract: bool,
    /// A branch or memory depends on an inexact value.
    pub(super) has_inexact_effects: bool,
}

/// When an instruction runs.
#[derive(Clone, Copy)]
struct Moment {
    block: BlockId,
    /// How many events came before it.
    epoch: Bits,
    /// How many of the writes may have come before it.
    writes: usize,
}

struct Definition {
    first: Seen,
    is_used: bool,
    moment: Moment,
}

struct Encoder<'a> {
    subject: Subject<'a>,
    body: &'a Body,
    types: &'a Types,
    mode: FloatMode,
    side: Side,
    world: &'a mut World,
    definitions: Vec<Option<Definition>>,
    /// By value, the choices that its op made. They are the same for all of its uses.
    made: Vec<Vec<Bits>>,
    edges: FxHashMap<(BlockId, BlockId), Bits>,
    /// By block, whether it is reached.
    reached: Vec<Bits>,
    block: BlockId,
    work: usize,
    depth: u32,
    behaviour: Behaviour,
}

pub(super) fn encode(subject: Subject, side: Side, world: &mut World) -> Encoded<Behaviour> {
    let body = subject.body;
    let mut encoder = Encoder {
        subject,
        body,
        types: &subject.module.types,
        mode: subject.function.float_mode(),
        side,
        world,
        definitions: body.values.iter().map(|_| None).collect(),
        made: vec![Vec::new(); body.values.len()],
        edges: FxHashMap::default(),
        reached: vec![Bits::FALSE; body.blocks.len()],
        block: Body::ENTRY,
        work: 0,
        depth: 0,
        behaviour: Behaviour {
            undefined: Bits::FALSE,
            result: Seen::default(),
            events: Vec::new(),
            event_count: Bits::new(16, 0),
            writes: Vec::new(),
            choices: Vec::new(),
            nans: Vec::new(),
            values: Vec::new(),
            is_abstract: false,
            has_inexact_effects: false,
        },
    };
    encoder.function()?;
    Ok(encoder.behaviour)
}

impl Encoder<'_> {
    fn function(&mut self) -> Encoded {
        let (body, cfg) = (self.body, Cfg::new(self.body));
        let blocks = cfg.reverse_postorder();
        let goes_back = |&from: &BlockId| {
            body.successors(from).iter().any(|&to| cfg.position(to) <= cfg.position(from))
        };
        if blocks.iter().any(goes_back) {
            return obstacle("a loop");
        }
        self.reached[Body::ENTRY.index()] = Bits::TRUE;
        let lanes = self.filled(self.subject.function.result, Lane::poison)?;
        self.behaviour.result.lanes = lanes.repeat(self.world.looks);
        for index in 0..self.subject.function.params.len() {
            self.define(ValueId::new(index))?;
            self.dereference(index)?;
        }
        for &block in blocks {
            self.block = block;
            body[block].instructions.iter().try_for_each(|&id| self.instruction(id))?;
        }
        Ok(())
    }

    fn instruction(&mut self, id: ValueId) -> Encoded {
        let value = &self.body[id];
        match &value.kind {
            Kind::Debug(_) => {}
            Kind::Unreachable => self.undefined_if(Bits::TRUE),
            Kind::Jump(target) => self.edge(*target, Bits::TRUE),
            Kind::Branch([then, otherwise]) => {
                let condition = self.deciding(value.operands[0])?;
                self.edge(*then, condition);
                self.edge(*otherwise, !condition);
            }
            Kind::Switch(targets) => {
                let (subject, mut is_default) = (self.deciding(value.operands[0])?, Bits::TRUE);
                for (&case, &target) in value.operands[1..].iter().zip(&targets[1..]) {
                    let matches = subject.equals(self.deciding(case)?);
                    is_default = is_default & !matches;
                    self.edge(target, matches);
                }
                self.edge(targets[0], is_default);
            }
            Kind::Return => self.leave(value)?,
            Kind::Store(access) => self.store(value, access)?,
            _ => self.define(id)?,
        }
        Ok(())
    }

    fn guard(&self) -> Bits {
        self.reached[self.block.index()]
    }

    fn edge(&mut self, to: BlockId, condition: Bits) {
        let taken = self.guard() & condition;
        let edge = self.edges.entry((self.block, to)).or_insert(Bits::FALSE);
        *edge = *edge | taken;
        self.reached[to.index()] = self.reached[to.index()] | taken;
    }

    /// Makes the behaviour undefined under a condition. An instruction that is being encoded again
    /// for another use has done so already, and is skipped.
    fn undefined_if(&mut self, condition: Bits) {
        if self.depth == 0 {
            self.behaviour.undefined = self.behaviour.undefined | (self.guard() & condition);
        }
    }

    fn leave(&mut self, ret: &Value) -> Encoded {
        let Some(&result) = ret.operands.first() else { return Ok(()) };
        let promises = Promises::of_attributes(&self.subject.function.result_attributes, true);
        let (seen, guard) = (self.observed(result, &[promises])?, self.guard());
        let result = &mut self.behaviour.result;
        result.inexact |= seen.inexact;
        result.lanes.iter_mut().zip(seen.lanes).for_each(|(old, new)| *old = new.or(guard, *old));
        Ok(())
    }

    fn define(&mut self, id: ValueId) -> Encoded {
        let Behaviour { event_count: epoch, writes, .. } = &self.behaviour;
        let moment = Moment { block: self.block, epoch: *epoch, writes: writes.len() };
        let mut first = self.compute(id, moment)?;
        if self.promises(id).iter().any(|it| it.noundef) {
            let second = first.varies.then(|| self.compute_again(id, moment)).transpose()?;
            self.require_one_value(&mut first, second);
        }
        self.behaviour.values.extend(first.lanes.iter().map(|lane| lane.bits));
        self.definitions[id.index()] = Some(Definition { first, is_used: false, moment });
        Ok(())
    }

    fn compute_again(&mut self, id: ValueId, moment: Moment) -> Encoded<Seen> {
        if self.depth == MAX_DEPTH {
            return obstacle("too long a chain of values that may be undef");
        }
        self.depth += 1;
        let seen = self.compute(id, moment);
        self.depth -= 1;
        seen
    }

    /// One use of a value.
    fn operand(&mut self, id: ValueId) -> Encoded<Seen> {
        if let Some(constant) = self.body[id].constant() {
            return self.constant(self.body[id].ty, constant);
        }
        let definition = self.definitions[id.index()].as_mut().expect("definitions dominate uses");
        let (was_used, moment) =
            (std::mem::replace(&mut definition.is_used, true), definition.moment);
        match was_used && definition.first.varies {
            true => self.compute_again(id, moment),
            false => Ok(definition.first.clone()),
        }
    }

    /// Encodes a use of a value that has attributes or metadata. With `noundef`, poison and undef
    /// are undefined behaviour.
    fn promised(&mut self, id: ValueId, promises: &[Promises]) -> Encoded<Seen> {
        let mut seen = self.operand(id)?;
        self.keep(promises, &mut seen);
        if promises.iter().any(|it| it.noundef) {
            let second = seen.varies.then(|| self.operand(id)).transpose()?;
            self.require_one_value(&mut seen, second);
        }
        Ok(seen)
    }

    /// A scalar that steers a branch or an access.
    fn deciding(&mut self, id: ValueId) -> Encoded<Bits> {
        let mut noundef = Promises::default();
        noundef.noundef = true;
        let seen = self.promised(id, &[noundef])?;
        self.behaviour.has_inexact_effects |= seen.inexact;
        seen.lanes.first().map_or_else(|| obstacle("an operand without bits"), |it| Ok(it.bits))
    }

    /// A value that leaves the function. It is encoded once for each use that the caller may make
    /// of it, because an undef may differ between them.
    fn observed(&mut self, id: ValueId, promises: &[Promises]) -> Encoded<Seen> {
        let mut seen = self.promised(id, promises)?;
        self.settle_observed(&mut seen);
        if self.world.looks == 2 {
            let mut second = if seen.varies { self.promised(id, promises)? } else { seen.clone() };
            self.settle_observed(&mut second);
            seen.lanes.extend(second.lanes);
        }
        Ok(seen)
    }

    /// Settles the NaNs in an observed value. A NaN of the earlier function whose payload is still
    /// free matches any NaN, so it needs no choice.
    fn settle_observed(&mut self, seen: &mut Seen) {
        if self.side == Side::After {
            for lane in &mut seen.lanes {
                *lane = self.settle_nan(*lane);
                self.behaviour.values.push(lane.bits);
                self.behaviour.values.extend(lane.ty.is_float().then(|| lane.bits.fneg()));
            }
        }
    }

    fn require_one_value(&mut self, seen: &mut Seen, second: Option<Seen>) {
        seen.lanes.iter().for_each(|lane| self.undefined_if(lane.poison));
        for (one, other) in seen.lanes.iter().zip(second.iter().flat_map(|it| &it.lanes)) {
            self.undefined_if(one.bits.differs(other.bits));
        }
        seen.varies = false;
    }

    fn keep(&mut self, promises: &[Promises], seen: &mut Seen) {
        for lane in &mut seen.lanes {
            for promise in promises {
                lane.poison = lane.poison | promise.exclude(lane.ty, lane.bits);
            }
        }
    }

    /// What a parameter, an instruction or the declaration of its callee says of its value.
    fn promises(&self, id: ValueId) -> [Promises; 2] {
        let (value, Subject { module, function, .. }) = (&self.body[id], self.subject);
        let declared = match &value.kind {
            Kind::Param(index) => Some(&function.params[*index as usize].attributes),
            Kind::Call(call) => {
                call.target().and_then(|it| module[it].function()).map(|it| &it.result_attributes)
            }
            _ => None,
        };
        let declared = declared.map(|attributes| Promises::of_attributes(attributes, true));
        [Promises::of_result(value, true), declared.unwrap_or_default()]
    }

    fn choose(&mut self, width: u32, origin: Origin) -> Bits {
        let variable = term::variable(width);
        self.behaviour.choices.push(Choice { variable, origin });
        variable
    }

    /// A value with a lane for each scalar of a type, made from the scalar's type and width.
    fn filled(&self, ty: Type, lane: impl Fn(Type, u32) -> Lane) -> Encoded<Vec<Lane>> {
        let scalars = scalar_types(self.types, ty)?.into_iter();
        Ok(scalars.map(|ty| lane(ty, width_of(self.types, ty))).collect())
    }

    fn spend(&mut self, work: usize) -> Encoded {
        self.work += work;
        if self.work > MAX_WORK { obstacle("too many operations") } else { Ok(()) }
    }
}
