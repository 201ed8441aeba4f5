//! Encodes the calls that are not ops. It takes a call, and gives an unknown function of its
//! arguments. A call with an effect is also recorded as an *event*, which the other function must
//! have too.

use std::sync::Arc;

use super::{Encoded, Encoder, Lane, Moment, Seen, obstacle};
use crate::interpret::Promises;
use crate::ir::{Attributes, Call, Value};
use crate::op::Effect;
use crate::semantics::Bits;

/// The most calls of one function. Each is compared with all the others.
const MAX_CALLS: usize = 100;

/// A call that the outside can see.
pub(in crate::validate) struct Event {
    pub(in crate::validate) callee: Arc<str>,
    /// Whether it is reached, with no undefined behaviour on the way.
    pub(in crate::validate) happens: Bits,
    /// How many events came before it.
    pub(in crate::validate) number: Bits,
    pub(in crate::validate) arguments: Vec<Seen>,
    pub(in crate::validate) result: Vec<Lane>,
}

impl Encoder<'_> {
    /// A pure op without a meaning. As for a call, equal operands give equal results.
    pub(super) fn uninterpreted(&mut self, name: &str, value: &Value) -> Encoded<Seen> {
        self.spend(super::MAX_WORK / MAX_CALLS)?;
        self.behaviour.is_abstract = true;
        let mut seen = Seen { lanes: self.filled(value.ty, Lane::poison)?, ..Seen::default() };
        let (mut inputs, mut name) =
            (Vec::new(), format!("{:?} @{name} {}", value.flags, value.ty));
        for (index, &operand) in value.operands.iter().enumerate() {
            let site =
                value.notes.as_ref().map_or(Attributes::NONE, |it| it.attributes.argument(index));
            let argument = self.promised(operand, &[Promises::of_attributes(site, true)])?;
            (seen.varies, seen.inexact) =
                (seen.varies | argument.varies, seen.inexact | argument.inexact);
            inputs.extend(argument.lanes.iter().flat_map(|it| [it.bits, it.poison]));
            name += &format!(" {}", self.body[operand].ty);
        }
        for (index, lane) in seen.lanes.iter_mut().enumerate() {
            let name = format!("{index} {name}");
            *lane = self.world.unknown(&name, &inputs, lane.ty, lane.bits.width());
        }
        Ok(seen)
    }

    pub(super) fn call(&mut self, value: &Value, call: &Call, moment: Moment) -> Encoded<Seen> {
        let target = call.target().map(|id| &self.subject.module[id]);
        let Some((callee, function)) = target.and_then(|it| Some((&it.name, it.function()?)))
        else {
            return obstacle("an indirect call or inline assembly");
        };
        if !call.bundles.is_empty() {
            return obstacle("an operand bundle");
        }
        if let ("llvm.assume", &[condition]) = (&**callee, &value.operands[..]) {
            let holds = self.deciding(condition)?.differs(0);
            self.undefined_if(!holds);
            return Ok(Seen::default());
        }
        if callee.starts_with("llvm.") && call.effect != Effect::Pure {
            return obstacle(format_args!("`{callee}`"));
        }
        self.spend(super::MAX_WORK / MAX_CALLS)?;
        let mut arguments = Vec::new();
        for (index, &operand) in value.operands.iter().enumerate() {
            let site =
                value.notes.as_ref().map_or(Attributes::NONE, |it| it.attributes.argument(index));
            let declared = function.params.get(index).map_or(Attributes::NONE, |it| &it.attributes);
            let promises = [site, declared].map(|it| Promises::of_attributes(it, true));
            arguments.push(match value.has_side_effects() {
                true => self.observed(operand, &promises)?,
                false => self.promised(operand, &promises)?,
            });
        }
        self.behaviour.is_abstract |= !value.has_side_effects()
            || function.body.is_some()
            || function.attributes.only_reads_memory();
        let mut seen = Seen { lanes: self.filled(value.ty, Lane::poison)?, ..Seen::default() };
        let mut inputs = match call.effect {
            Effect::Pure => Vec::new(),
            _ => vec![moment.epoch],
        };
        if !value.has_side_effects() {
            if call.effect != Effect::Pure && moment.writes > 0 {
                return obstacle("a call that may read what it has stored");
            }
            inputs.extend(
                arguments.iter().flat_map(|it| &it.lanes).flat_map(|it| [it.bits, it.poison]),
            );
            seen.varies = arguments.iter().any(|it| it.varies);
        }
        let flags: String = value.flags.keywords().collect();
        for (index, lane) in seen.lanes.iter_mut().enumerate() {
            let name = format!("{index} {flags} @{callee}");
            *lane = self.world.unknown(&name, &inputs, lane.ty, lane.bits.width());
        }
        if value.has_side_effects() {
            let (reached, number) = (self.guard(), moment.epoch);
            let (happens, result) = (reached & !self.behaviour.undefined, seen.lanes.clone());
            self.behaviour.events.push(Event {
                callee: callee.clone(),
                happens,
                number,
                arguments,
                result,
            });
            self.behaviour.event_count = number + reached.zext(number.width());
        }
        Ok(seen)
    }
}
