//! States refinement as a term. It takes the encodings of two functions, and gives the condition
//! under which a run of the later one is not allowed by a run of the earlier. It also describes
//! such a run as a counterexample.

use super::encode::{Behaviour, Event, Lane, Obstacle, Seen, World, encode, read_byte};
use super::report::{Counterexample, list, scalar_text, value_text};
use super::tape::Tape;
use super::{Side, Subject};
use crate::semantics::Bits;

/// How closely two values must agree, if the earlier function's fast-math flags allow a different
/// rounding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    Exact,
    Close,
    Ignored,
}

/// Two functions on the same inputs.
pub(super) struct Pair {
    pub(super) world: World,
    pub(super) before: Behaviour,
    pub(super) after: Behaviour,
    /// Each byte that either may write.
    bytes: Vec<FinalByte>,
}

struct FinalByte {
    is_written: Bits,
    epoch: Bits,
    address: Bits,
    /// By side.
    contents: [Lane; 2],
}

impl Pair {
    pub(super) fn new(
        [before, after]: [Subject; 2],
        may_be_undef: &[usize],
    ) -> Result<Pair, Obstacle> {
        let mut world = World::new(before, may_be_undef)?;
        // The later function is encoded first, so that none of its terms can depend on the choices
        // of the earlier one.
        let after = encode(after, Side::After, &mut world)?;
        let before = encode(before, Side::Before, &mut world)?;
        let mut bytes = Vec::new();
        for write in before.writes.iter().chain(&after.writes) {
            for offset in 0..write.bytes.len() {
                let (epoch, address) = (write.epoch, write.address + offset);
                let contents =
                    [&before, &after].map(|it| read_byte(&mut world, &it.writes, epoch, address));
                bytes.push(FinalByte { is_written: write.guard, epoch, address, contents });
            }
        }
        Ok(Pair { world, before, after, bytes })
    }

    /// Whether the later function does something that the earlier does not, with these choices.
    pub(super) fn differs(&self, rounding: Rounding) -> Bits {
        let Pair { before, after, .. } = self;
        let keeps_byte =
            |byte: &FinalByte| !byte.is_written | refines(byte.contents[0], byte.contents[1]);
        let ends_alike = !after.undefined
            & before.event_count.equals(after.event_count)
            & value_refines(&before.result, &after.result, rounding)
            & all(self.bytes.iter().map(keeps_byte));
        // A call need not return, so undefined behaviour does not excuse the calls before it.
        let is_kept = |old: &Event| {
            let is_it = |new: &Event| event_refines(old, new, rounding);
            !old.happens | after.events.iter().map(is_it).fold(Bits::FALSE, |any, it| any | it)
        };
        !(all(before.events.iter().map(is_kept)) & (before.undefined | ends_alike))
    }

    /// The run whose values are on the tape.
    pub(super) fn describe(&self, subject: Subject, tape: &Tape) -> Counterexample {
        let argument = |(argument, param): (&super::encode::Argument, &crate::ir::Param)| {
            let lane =
                |(lane, &undef): (&Lane, _)| match tape.holds(undef) && !tape.holds(lane.poison) {
                    true => "undef".into(),
                    false => lane_text(lane, tape),
                };
            value_text(param.ty, argument.lanes.iter().zip(&argument.undef).map(lane).collect())
        };
        let arguments = self.world.arguments.iter().zip(&subject.function.params).map(argument);
        let mut input = vec![format!("@{}({})", subject.name, list(arguments))];
        let mut read: Vec<_> = self
            .world
            .bytes
            .iter()
            .map(|(epoch, address, byte)| {
                (tape.get(*epoch), tape.get(*address), byte_text(byte, tape))
            })
            .collect();
        input.extend(memory_text(&mut read, "holds"));
        let forbidden = self.world.accesses.iter().filter(|it| tape.holds(it.1));
        input.extend(
            forbidden.map(|it| format!("{:#x} may not be accessed so", tape.get(it.0))).take(1),
        );
        let [before, after] =
            [Side::Before, Side::After].map(|side| self.deeds(side, subject, tape));
        Counterexample { input, before, after, has_choices: !self.before.choices.is_empty() }
    }

    fn deeds(&self, side: Side, subject: Subject, tape: &Tape) -> Vec<String> {
        let behaviour = [&self.before, &self.after][side as usize];
        let text = |seen: &Seen| {
            let looks = seen.lanes.chunks((seen.lanes.len() / self.world.looks).max(1));
            let mut looks: Vec<_> = looks.map(|lanes| lanes_text(lanes, tape)).collect();
            looks.dedup();
            looks.join(" at one use, and at another ")
        };
        let call = |event: &Event| {
            let result = Some(lanes_text(&event.result, tape)).filter(|_| !event.result.is_empty());
            let result = result.map_or(String::new(), |result| format!(", which returns {result}"));
            format!("calls @{}({}){result}", event.callee, list(event.arguments.iter().map(text)))
        };
        let mut deeds: Vec<_> =
            behaviour.events.iter().filter(|it| tape.holds(it.happens)).map(call).collect();
        if tape.holds(behaviour.undefined) {
            deeds.push("has undefined behaviour".into());
            return deeds;
        }
        let mut written: Vec<_> = self
            .bytes
            .iter()
            .filter(|it| tape.holds(it.is_written))
            .map(|it| {
                (
                    tape.get(it.epoch),
                    tape.get(it.address),
                    byte_text(&it.contents[side as usize], tape),
                )
            })
            .collect();
        deeds.extend(memory_text(&mut written, "is left with"));
        let returns_value = subject.function.result != crate::ir::Type::VOID;
        deeds.push(if returns_value {
            format!("returns {}", text(&behaviour.result))
        } else {
            "returns".into()
        });
        deeds
    }
}

fn all(truths: impl Iterator<Item = Bits>) -> Bits {
    truths.fold(Bits::TRUE, |all, it| all & it)
}

fn refines(old: Lane, new: Lane) -> Bits {
    let mut agrees = old.bits.equals(new.bits);
    if old.ty.is_float() {
        agrees = agrees | (old.open_nan & old.bits.is_nan() & new.bits.is_nan());
    }
    old.poison | (!new.poison & agrees)
}

/// Whether two floats agree to within 1% and a small absolute error. Results from small inputs do,
/// however their arithmetic is rounded and regrouped.
fn is_close(old: Lane, new: Lane) -> Bits {
    let [a, b] = [old, new].map(|lane| lane.bits.convert_float(64));
    !a.is_finite() | (!new.poison & a.fsub(b).fabs().fle(a.fabs().fadd(1.0).fmul(0.01)))
}

fn value_refines(old: &Seen, new: &Seen, rounding: Rounding) -> Bits {
    let rounding = if old.inexact { rounding } else { Rounding::Exact };
    let lane = |(&old, &new): (&Lane, &Lane)| match rounding {
        _ if old.bits.width() != new.bits.width() => Bits::FALSE,
        Rounding::Ignored => Bits::TRUE,
        Rounding::Close if old.ty.is_float() => refines(old, new) | is_close(old, new),
        _ => refines(old, new),
    };
    all(old.lanes.iter().zip(&new.lanes).map(lane)) & (old.lanes.len() == new.lanes.len())
}

fn event_refines(old: &Event, new: &Event, rounding: Rounding) -> Bits {
    let is_same = new.happens & old.number.equals(new.number);
    if old.callee != new.callee
        || old.arguments.len() != new.arguments.len()
        || is_same.is_literally(0)
    {
        return Bits::FALSE;
    }
    is_same
        & all(old
            .arguments
            .iter()
            .zip(&new.arguments)
            .map(|(old, new)| value_refines(old, new, rounding)))
}

fn lane_text(lane: &Lane, tape: &Tape) -> String {
    if tape.holds(lane.poison) {
        "poison".into()
    } else {
        scalar_text(lane.ty, tape.get(lane.bits))
    }
}

fn lanes_text(lanes: &[Lane], tape: &Tape) -> String {
    let texts = list(lanes.iter().map(|lane| lane_text(lane, tape)));
    if lanes.len() == 1 { texts } else { format!("<{texts}>") }
}

fn byte_text(byte: &Lane, tape: &Tape) -> String {
    if tape.holds(byte.poison) { "poison".into() } else { format!("{:02x}", tape.get(byte.bits)) }
}

/// A line for each run of adjacent bytes, given the epoch, address and text of each.
fn memory_text(bytes: &mut Vec<(u128, u128, String)>, verb: &str) -> Vec<String> {
    bytes.sort();
    bytes.dedup();
    let line = |run: &[(u128, u128, String)]| {
        let (epoch, address, _) = run[0];
        let when = if epoch == 0 { String::new() } else { format!(" after call {epoch}") };
        let contents: Vec<&str> = run.iter().map(|byte| &*byte.2).collect();
        format!("{address:#x} {verb} the bytes {}{when}", contents.join(" "))
    };
    bytes.chunk_by(|a, b| a.0 == b.0 && a.1 + 1 == b.1).map(line).collect()
}
